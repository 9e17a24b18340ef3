#include "kubectl-mpijob/diagnose/inquiry.h"

#include "core/escape.h"
#include "core/text.h"
#include "rules/operator/derive.h"

/* Formats the arguments that follow `format` into a new string. */
#define FORMATTED(text, arena, format) \
	va_list arguments; \
	va_start(arguments, format); \
	const char *(text) = arena_vprintf(arena, format, arguments); \
	va_end(arguments)

bool examine(struct inquiry *inquiry)
{
	inquiry->waiver = 0;
	return examine_job(inquiry) && examine_admission(inquiry) && examine_operator(inquiry) &&
	       examine_enqueue(inquiry) && examine_allocate(inquiry) && examine_start(inquiry);
}

struct cause *add_cause(struct inquiry *inquiry, enum cause_id id, enum stage stage,
                        const char *object, const char *resource, const char *format, ...)
{
	FORMATTED(message, inquiry->arena, format);
	struct cause *cause = NEW(inquiry->arena, struct cause);
	*cause = (struct cause){.id = id,
	                        .stage = stage,
	                        .object = object,
	                        .resource = arena_strdup(inquiry->arena, resource),
	                        .message = message};
	EACH(known, inquiry->diagnosis->causes)
		if (causes_match(known, cause))
			return cause;
	PUSH(inquiry->arena, inquiry->diagnosis->causes, cause);
	return cause;
}

void add_detail(struct inquiry *inquiry, struct cause *cause, const char *format, ...)
{
	FORMATTED(detail, inquiry->arena, format);
	PUSH(inquiry->arena, cause->details, detail);
}

void add_note(struct inquiry *inquiry, enum stage stage, const char *format, ...)
{
	if (inquiry->diagnosis->notes[stage] || !inquiry->in_depth)
		return;
	FORMATTED(note, inquiry->arena, format);
	inquiry->diagnosis->notes[stage] = note;
}

struct warning *add_warning(struct inquiry *inquiry, const char *id, const char *format, ...)
{
	struct diagnosis *diagnosis = inquiry->diagnosis;
	FORMATTED(message, inquiry->arena, format);
	EACH_AT(known, diagnosis->warnings)
		if (text_equal(known->id, id))
			return NULL;
	PUSH(inquiry->arena, diagnosis->warnings, (struct warning){.id = id, .message = message});
	return &diagnosis->warnings.items[diagnosis->warnings.count - 1];
}

void add_working(struct inquiry *inquiry, struct working working)
{
	EACH_AT(known, inquiry->diagnosis->workings)
		if (known->stage == working.stage && text_equal(known->title, working.title))
			return;
	PUSH(inquiry->arena, inquiry->diagnosis->workings, working);
}

bool close_gate(struct inquiry *inquiry, unsigned waiver)
{
	inquiry->waiver = waiver;
	return false;
}

void push_gap(struct inquiry *inquiry, gap_list *gaps, struct gap gap)
{
	EACH_AT(known, *gaps)
		if (gap.cluster_wide && known->kind == gap.kind)
			*known = gap;
	if (!gaps_include(*gaps, &gap))
		PUSH(inquiry->arena, *gaps, gap);
}

void add_gap(struct inquiry *inquiry, gap_list *gaps, const char *what, const char *hint)
{
	push_gap(inquiry, gaps, (struct gap){.what = what, .kind = KIND_COUNT, .hint = hint});
}

bool was_read(struct inquiry *inquiry, gap_list *gaps, enum kind kind, bool cluster_wide)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	const char *namespace = inquiry->work->namespace;
	cluster_wide = cluster_wide || !kind_info(kind)->namespaced;
	if (snapshot_covers(snapshot, kind, cluster_wide ? NULL : namespace))
		return true;
	const char *what = kind_resource(inquiry->arena, kind),
			   *why = snapshot->shelves[kind].why_unread;
	if (kind_info(kind)->namespaced && snapshot_covers(snapshot, kind, namespace))
		what = say(inquiry, "%s in other namespaces", what);
	push_gap(inquiry, gaps,
	         (struct gap){.what = why ? say(inquiry, "%s (%s)", what, why) : what,
	                      .kind = kind,
	                      .cluster_wide = cluster_wide});
	return false;
}

struct remedy *add_remedy(struct inquiry *inquiry, struct cause *cause, enum actor actor,
                          const char *format, ...)
{
	FORMATTED(summary, inquiry->arena, format);
	PUSH(inquiry->arena, cause->remedies, (struct remedy){.summary = summary, .actor = actor});
	return &cause->remedies.items[cause->remedies.count - 1];
}

void add_edit(struct inquiry *inquiry, struct remedy *remedy, enum edit_action action,
              const struct object *target, const char *pointer, const struct node *value)
{
	PUSH(inquiry->arena, remedy->edits, (struct edit){action, target, pointer, value});
}

const char *say(const struct inquiry *inquiry, const char *format, ...)
{
	FORMATTED(text, inquiry->arena, format);
	return text;
}

const char *say_amount(const struct inquiry *inquiry, const char *resource, double units)
{
	return say(inquiry, "%s %s", say_number(inquiry, resource, units), resource);
}

const char *say_number(const struct inquiry *inquiry, const char *resource, double units)
{
	return amount_text(inquiry->arena, resource, GREATER(units, 0));
}

const char *reference_to(const struct inquiry *inquiry, enum kind kind, const char *name)
{
	return say(inquiry, "%s/%s", kind_info(kind)->name, name);
}

const char *subject_reference(const struct inquiry *inquiry)
{
	return object_reference(inquiry->arena, inquiry->work->subject);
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

const char *task_noun(const struct inquiry *inquiry, const struct task *task)
{
	const struct job *job = task->work->job;
	if (!task->role || job->api == JOB_BATCH)
		return "pod";
	const char *name = derive_role_name(inquiry->arena, job, task->role);
	return text_among(name, "worker launcher master") ? name : say(inquiry, "%s pod", name);
}
