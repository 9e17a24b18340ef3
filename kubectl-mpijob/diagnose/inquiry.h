#ifndef DIAGNOSE_INQUIRY_H
#define DIAGNOSE_INQUIRY_H

/* One look at one piece of work in a settled world. The stages write their findings through it. */

#include "kubectl-mpijob/diagnose/diagnosis.h"
#include "kubectl-mpijob/diagnose/question.h"

/* Controllers, schedulers and probes react within seconds; what lasts this long is stuck. */
enum { PATIENCE_SECONDS = 120 };

struct inquiry {
	struct arena *arena; /* the question's */
	const struct question *question;
	struct world *world;
	struct work *work;
	struct diagnosis *diagnosis;
	bool in_depth;   /* one job was asked about: remedies, notes and workings are wanted */
	unsigned waiver; /* what to waive to get past the gate that closed; 0 if nothing can be */
	struct volcano_scheduler *scheduler; /* see examined_scheduler */
	struct map *shared; /* what the inquiries into this state of the world have worked out */
};

/* Each returns whether its gate is open. One that is not has added a cause or a gap. */
bool examine_job(struct inquiry *inquiry);
bool examine_admission(struct inquiry *inquiry);
bool examine_operator(struct inquiry *inquiry);
bool examine_enqueue(struct inquiry *inquiry);
bool examine_allocate(struct inquiry *inquiry);
bool examine_start(struct inquiry *inquiry);
/* The stages in order, up to the first that is closed. */
bool examine(struct inquiry *inquiry);

/* Never NULL: a repeat of a cause that is listed already is simply not listed. */
struct cause *add_cause(struct inquiry *inquiry, enum cause_id id, enum stage stage,
                        const char *object, const char *resource, const char *format, ...)
	PRINTF_LIKE(6, 7);
void add_detail(struct inquiry *inquiry, struct cause *cause, const char *format, ...)
	PRINTF_LIKE(3, 4);
void add_note(struct inquiry *inquiry, enum stage stage, const char *format, ...) PRINTF_LIKE(3, 4);
/* NULL if one of that id is listed already. */
struct warning *add_warning(struct inquiry *inquiry, const char *id, const char *format, ...)
	PRINTF_LIKE(3, 4);
void add_working(struct inquiry *inquiry, struct working working);
/* Returns false, so that a stage can `return close_gate(...)`. */
bool close_gate(struct inquiry *inquiry, unsigned waiver);

void push_gap(struct inquiry *inquiry, gap_list *gaps, struct gap gap);
void add_gap(struct inquiry *inquiry, gap_list *gaps, const char *what, const char *hint);
/* Whether the kind was read, in the work's namespace or everywhere; if not, lists the gap. */
bool was_read(struct inquiry *inquiry, gap_list *gaps, enum kind kind, bool cluster_wide);

struct remedy *add_remedy(struct inquiry *inquiry, struct cause *cause, enum actor actor,
                          const char *format, ...) PRINTF_LIKE(4, 5);
void add_edit(struct inquiry *inquiry, struct remedy *remedy, enum edit_action action,
              const struct object *target, const char *pointer, const struct node *value);

const char *say(const struct inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2, 3);
/* "4 nvidia.com/gpu", and the number alone. */
const char *say_amount(const struct inquiry *inquiry, const char *resource, double units);
const char *say_number(const struct inquiry *inquiry, const char *resource, double units);
/* "Queue/research" */
const char *reference_to(const struct inquiry *inquiry, enum kind kind, const char *name);
const char *subject_reference(const struct inquiry *inquiry);
/* "kubectl VERB KIND NAME -n NAMESPACE", quoted for a shell. */
const char *command_on(const struct question *question, const char *verb,
                       const struct object *object);
/* "worker", or "pod" for one that has no role. */
const char *task_noun(const struct inquiry *inquiry, const struct task *task);

#endif
