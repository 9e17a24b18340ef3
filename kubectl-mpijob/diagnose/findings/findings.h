#ifndef DIAGNOSE_FINDINGS_FINDINGS_H
#define DIAGNOSE_FINDINGS_FINDINGS_H

/* One look at one piece of work in a settled world. The stages write their findings through it. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

struct findings {
	struct arena *arena; /* the question's */
	const struct question *question;
	struct world *world;
	struct job_state *job_state;
	struct diagnosis *diagnosis;
	bool in_depth;       /* one job was asked about: remedies, notes and workings are wanted */
	bool is_after_drain; /* all the work that ends has ended */
	unsigned waiver;     /* what to waive to get past the gate that closed; 0 if nothing can be */
	struct volcano_scheduler *scheduler; /* see examined_scheduler */
};

/* The one whose decision is being examined; by default, the one that the work names. */
struct volcano_scheduler *examined_scheduler(const struct findings *findings);

void add_detail(struct findings *findings, struct cause *cause, const char *format, ...)
	PRINTF_LIKE(3, 4);
void add_note(struct findings *findings, enum stage stage, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* NULL if one of that id is listed already. */
struct warning *add_warning(struct findings *findings, const char *id, const char *format, ...)
	PRINTF_LIKE(3, 4);
void add_working(struct findings *findings, struct working working);
/* Returns false, so that a stage can `return close_gate(...)`. */
bool close_gate(struct findings *findings, unsigned waiver);

void push_gap(struct findings *findings, gap_list *gaps, struct gap gap);
void add_gap(struct findings *findings, gap_list *gaps, const char *what, const char *hint);
/* Whether the kind was read, in the work's namespace or everywhere; if not, lists the gap. */
bool was_read(struct findings *findings, gap_list *gaps, enum kind kind, bool cluster_wide);

struct remedy *add_remedy(struct findings *findings, struct cause *cause, enum actor actor,
                          const char *format, ...) PRINTF_LIKE(4, 5);
void add_edit(struct findings *findings, struct remedy *remedy, enum edit_action action,
              const struct object *target, const char *pointer, const struct node *value);

const char *say(const struct findings *findings, const char *format, ...) PRINTF_LIKE(2, 3);
/* "4 nvidia.com/gpu"; "4 GPUs", once the resource has been named; and for a table, "4". */
const char *say_amount(const struct findings *findings, const char *resource, double units);
const char *say_units(const struct findings *findings, const char *resource, double units);
const char *say_number(const struct findings *findings, const char *resource, double units);
/* "Queue/research" */
const char *reference_to(const struct findings *findings, enum kind kind, const char *name);
/* "kubectl VERB KIND NAME -n NAMESPACE", quoted for a shell. */
const char *command_on(const struct question *question, const char *verb,
                       const struct object *object);
/* "worker", or "pod" for one that has no role. */
const char *task_noun(const struct findings *findings, const struct task *task);
/* "Volcano v1.15.1, proportion", of the examined scheduler. */
const char *volcano_heading(const struct findings *findings, const char *plugin);

#endif
