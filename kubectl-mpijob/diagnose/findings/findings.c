#include "kubectl-mpijob/diagnose/findings/findings.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/findings/built_edits.h"
#include "kubectl-mpijob/diagnose/findings/units.h"
#include "rules/operator/derive.h"
#include "rules/volcano/installation.h"

/* Formats the arguments that follow `format` into a new string. */
#define FORMATTED(text, arena, format) \
	va_list arguments; \
	va_start(arguments, format); \
	const char *(text) = arena_vprintf(arena, format, arguments); \
	va_end(arguments)

struct volcano_scheduler *examined_scheduler(const struct findings *findings)
{
	return findings->scheduler ? findings->scheduler
	                           : volcano_for_job(findings->world, findings->job_state);
}

void add_detail(struct findings *findings, struct cause *cause, const char *format, ...)
{
	FORMATTED(detail, findings->arena, format);
	PUSH(findings->arena, cause->details, detail);
}

void add_note(struct findings *findings, enum stage stage, const char *format, ...)
{
	if (findings->diagnosis->notes[stage] || !findings->in_depth)
		return;
	FORMATTED(note, findings->arena, format);
	findings->diagnosis->notes[stage] = note;
}

struct warning *add_warning(struct findings *findings, const char *id, const char *format, ...)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	FORMATTED(message, findings->arena, format);
	EACH_AT(known, diagnosis->warnings)
		if (text_equal(known->id, id))
			return NULL;
	PUSH(findings->arena, diagnosis->warnings, (struct warning){.id = id, .message = message});
	return &diagnosis->warnings.items[diagnosis->warnings.count - 1];
}

void add_working(struct findings *findings, struct working working)
{
	EACH_AT(known, findings->diagnosis->workings)
		if (known->stage == working.stage && text_equal(known->title, working.title))
			return;
	PUSH(findings->arena, findings->diagnosis->workings, working);
}

bool close_gate(struct findings *findings, unsigned waiver)
{
	findings->waiver = waiver;
	return false;
}

void push_gap(struct findings *findings, gap_list *gaps, struct gap gap)
{
	EACH_AT(known, *gaps)
		if (gap.cluster_wide && known->kind == gap.kind)
			*known = gap;
	if (!gaps_include(*gaps, &gap))
		PUSH(findings->arena, *gaps, gap);
}

void add_gap(struct findings *findings, gap_list *gaps, const char *what, const char *hint)
{
	push_gap(findings, gaps, (struct gap){.what = what, .kind = KIND_COUNT, .hint = hint});
}

bool was_read(struct findings *findings, gap_list *gaps, enum kind kind, bool cluster_wide)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *namespace = findings->job_state->namespace;
	cluster_wide = cluster_wide || !kind_info(kind)->namespaced;
	if (snapshot_covers(snapshot, kind, cluster_wide ? NULL : namespace))
		return true;
	const char *what = kind_resource(findings->arena, kind),
			   *why = snapshot->shelves[kind].why_unread;
	if (kind_info(kind)->namespaced && snapshot_covers(snapshot, kind, namespace))
		what = say(findings, "%s in other namespaces", what);
	push_gap(findings, gaps,
	         (struct gap){.what = why ? say(findings, "%s (%s)", what, why) : what,
	                      .kind = kind,
	                      .cluster_wide = cluster_wide});
	return false;
}

struct remedy *add_remedy(struct findings *findings, struct cause *cause, enum actor actor,
                          const char *format, ...)
{
	FORMATTED(summary, findings->arena, format);
	PUSH(findings->arena, cause->remedies, (struct remedy){.summary = summary, .actor = actor});
	return &cause->remedies.items[cause->remedies.count - 1];
}

void add_edit(struct findings *findings, struct remedy *remedy, enum edit_action action,
              const struct object *target, const char *pointer, const struct node *value)
{
	struct edit edit = {action, target, pointer, value};
	if (!add_built_edit(findings->arena, findings->world, remedy, edit))
		PUSH(findings->arena, remedy->edits, edit);
}

const char *say(const struct findings *findings, const char *format, ...)
{
	FORMATTED(text, findings->arena, format);
	return text;
}

const char *say_amount(const struct findings *findings, const char *resource, double units)
{
	return say(findings, "%s %s", say_number(findings, resource, units), resource);
}

const char *say_units(const struct findings *findings, const char *resource, double units)
{
	return units_text(findings->arena, resource, units);
}

const char *say_number(const struct findings *findings, const char *resource, double units)
{
	return amount_text(findings->arena, resource, GREATER(units, 0));
}

const char *reference_to(const struct findings *findings, enum kind kind, const char *name)
{
	return say(findings, "%s/%s", kind_info(kind)->name, name);
}

const char *command_on(const struct question *question, const char *verb,
                       const struct object *object)
{
	struct arena *arena = question->arena;
	const char *resource = kind_resource(arena, object->kind);
	/* Joined by a slash, a name that starts with a dash cannot pass for a flag. */
	const char *named =
		*object->name == '-' || text_equal(verb, "logs")
			? shell_word(arena, arena_printf(arena, "%s/%s", resource, object->name))
			: arena_printf(arena, "%s %s", resource, shell_word(arena, object->name));
	return arena_printf(arena, "%s %s %s%s%s", question->kubectl, verb, named,
	                    *object->namespace ? " -n " : "",
	                    *object->namespace ? shell_word(arena, object->namespace) : "");
}

const char *task_noun(const struct findings *findings, const struct task *task)
{
	const struct job *job = task->job_state->job;
	if (!task->role || job_has_one_template(job))
		return "pod";
	const char *name = derive_role_name(findings->arena, job, task->role);
	return text_among(name, "worker launcher master") ? name : say(findings, "%s pod", name);
}

const char *volcano_heading(const struct findings *findings, const char *plugin)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const char *heading =
		scheduler->release_is_known
			? say(findings, "Volcano %s", version_text(findings->arena, scheduler->release))
			: "Volcano";
	if (findings->world->volcano->schedulers.count > 1)
		heading = say(findings, "%s, scheduler \"%s\"", heading, scheduler->names.items[0]);
	return plugin ? say(findings, "%s, %s", heading, plugin) : heading;
}
