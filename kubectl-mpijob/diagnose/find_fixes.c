#include "kubectl-mpijob/diagnose/find_fixes.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/assess.h"
#include "kubectl-mpijob/diagnose/remedies/commands.h"
#include "kubectl-mpijob/diagnose/try_fix.h"

enum {
	MOST_FIXES = 4,
	MOST_STEPS = 10,
	/* Each trial builds a world, so a larger cluster gets fewer of them. */
	MOST_TRIALS = 60,
	MOST_BRIEF_TRIALS = 12,
	FEWEST_TRIALS = 6,
	PODS_PER_SEARCH = 400000,
	MOST_COUNTED_PODS = 1000, /* of one job, which may be too large to model */
};

typedef LIST(const struct remedy *) plan;

struct search {
	const struct question *question;
	struct arena *arena;
	struct diagnosis *diagnosis;
	size_t trials_left;
	bool may_mix;            /* different people, or different ideas, in one fix */
	struct map never_starts; /* of other work, as far as it has been asked */
};

static plan extended(struct arena *arena, plan steps, const struct remedy *remedy)
{
	steps.capacity = steps.count;
	PUSH(arena, steps, remedy);
	return steps;
}

/* Commands are made from the objects as they are in the cluster, not as a trial left them. */
static const struct object *as_stored(const struct search *search, const struct object *target)
{
	const struct object *subject = search->diagnosis->subject;
	if (!target || (target->kind == subject->kind && text_equal(target->name, subject->name) &&
	                text_equal(target->namespace, subject->namespace)))
		return target ? subject : NULL;
	const struct object *stored =
		snapshot_find(search->question->snapshot, target->kind, target->namespace, target->name);
	return stored ? stored : target;
}

static edit_list edits_of(const struct search *search, plan steps)
{
	edit_list edits = {0};
	EACH(remedy, steps) {
		EACH(edit, remedy->edits) {
			edit.target = as_stored(search, edit.target);
			PUSH(search->arena, edits, edit);
		}
	}
	return edits;
}

static struct diagnosis *try_plan(struct search *search, plan steps)
{
	if (!search->trials_left)
		return NULL;
	search->trials_left--;
	return try_fix(search->question, search->diagnosis->subject, edits_of(search, steps));
}

static bool never_starts(struct search *search, const struct object *other)
{
	const struct diagnosis *known = map_get_at(&search->never_starts, other);
	if (!known) {
		known = assess_one(search->question, other);
		map_put_at(search->arena, &search->never_starts, other, known);
	}
	return known->verdict == VERDICT_BLOCKED;
}

/* Work that is only waiting its turn is not pushed aside. */
static bool can_be_tried(struct search *search, const struct remedy *remedy)
{
	if (!search->trials_left || !remedy->edits.count || remedy->is_unverifiable)
		return false;
	EACH_AT(edit, remedy->edits)
		if (edit->action == EDIT_SUSPEND && !never_starts(search, as_stored(search, edit->target)))
			return false;
	return true;
}

static bool repeats(plan steps, const struct remedy *remedy)
{
	EACH(step, steps)
		if (text_equal(step->summary, remedy->summary))
			return true;
	return false;
}

/* Remedies, and the answer once they are applied. */
struct outcome {
	plan steps;
	const struct diagnosis *result;
};

/* Adds remedies for whatever stops the job next. No steps if that leads nowhere. */
static struct outcome complete(struct search *search, plan steps, const struct diagnosis *result)
{
	if (result && result->verdict == VERDICT_STARTS)
		return (struct outcome){steps, result};
	if (!result || !result->causes.count || steps.count == MOST_STEPS)
		return (struct outcome){0};
	/* A fix stays with one person and one idea, unless nothing else works. */
	for (int may_stray = 0; may_stray <= search->may_mix; may_stray++) {
		EACH_AT(remedy, result->causes.items[0]->remedies) {
			bool strays = remedy->is_guess || steps.items[0]->is_guess ||
			              remedy->actor != steps.items[0]->actor;
			if (strays != may_stray || repeats(steps, remedy) || !can_be_tried(search, remedy))
				continue;
			plan longer = extended(search->arena, steps, remedy);
			struct outcome whole = complete(search, longer, try_plan(search, longer));
			if (whole.steps.count)
				return whole;
		}
	}
	return (struct outcome){0};
}

static bool works_on_every_release(const struct search *search, edit_list edits)
{
	struct question question = *search->question;
	EACH(release, search->question->volcano_releases) {
		question.premises.releases.chosen[PROJECT_VOLCANO] = release;
		const struct diagnosis *result = try_fix(&question, search->diagnosis->subject, edits);
		if (!result || result->verdict != VERDICT_STARTS)
			return false;
	}
	return true;
}

static bool overrides(const struct remedy *later, const struct remedy *earlier)
{
	EACH_AT(old, earlier->edits) {
		bool is_overridden = false;
		EACH_AT(edit, later->edits)
			is_overridden |= edit->pointer && text_equal(edit->pointer, old->pointer) &&
			                 !text_ends(edit->pointer, "/-") &&
			                 text_equal(edit->target->name, old->target->name);
		if (!is_overridden && old->action != EDIT_RETRY)
			return false;
	}
	return true;
}

static void add_fix(struct search *search, struct fix fix)
{
	struct diagnosis *diagnosis = search->diagnosis;
	EACH_AT(known, diagnosis->fixes)
		if (text_equal(known->summary, fix.summary))
			return;
	PUSH(search->arena, diagnosis->fixes, fix);
}

/* "submit it again with A" and "submit it again with B" are one submission. */
static const char *without_repeat(string_list earlier, const char *summary)
{
	static const char opening[] = "submit it again ";
	bool repeats_opening = earlier.count && text_starts(summary, opening) &&
	                       text_starts(earlier.items[earlier.count - 1], opening);
	return repeats_opening ? summary + sizeof(opening) - 1 : summary;
}

static bool resubmits(edit_list edits)
{
	EACH_AT(edit, edits)
		if (edit->action == EDIT_RESUBMIT && !edit->target->proposed)
			return true;
	return false;
}

/* What a fix ends is the first thing that it says. */
static const char *cost_text(const struct search *search, const struct fix *fix)
{
	struct arena *arena = search->arena;
	size_t ended = fix->resubmits ? search->diagnosis->running_pods : 0;
	string_list costs = {0};
	if (fix->victims.count)
		PUSH(arena, costs,
		     arena_printf(arena, "evicts %s%s", victims_text(arena, fix->victims),
		                  victims_may_differ(fix->victims) ? " (the victims may differ)" : ""));
	if (ended)
		PUSH(arena, costs, arena_printf(arena, "ends its %zu running pod%s", ended, plural(ended)));
	return costs.count ? arena_printf(arena, "this %s: ", text_join(arena, costs, ", and ", 2))
	                   : "";
}

/* `result` is NULL for a plan that was not tried. */
static void add_plan(struct search *search, plan steps, const struct diagnosis *result,
                     const char *afterword)
{
	string_list summaries = {0};
	bool starts = result && result->verdict == VERDICT_STARTS;
	struct fix fix = {.victims = result ? result->victims : (victim_list){0},
	                  .falls_short = *afterword};
	for (size_t i = 0; i < steps.count; i++) {
		bool is_overridden = false;
		for (size_t later = i + 1; later < steps.count; later++)
			is_overridden = is_overridden || overrides(steps.items[later], steps.items[i]);
		if (!is_overridden)
			PUSH(search->arena, summaries, without_repeat(summaries, steps.items[i]->summary));
		fix.actor |= steps.items[i]->actor;
	}
	edit_list edits = edits_of(search, steps);
	fix.resubmits = resubmits(edits);
	fix.summary =
		arena_printf(search->arena, "%s%s%s", cost_text(search, &fix),
	                 text_join(search->arena, summaries, ", and ", summaries.count), afterword);
	fix.commands = commands_for(search->question, edits);
	fix.manifest = fix.commands.count ? NULL : steps.items[0]->manifest;
	fix.dockerfile = steps.items[0]->dockerfile;
	if (steps.items[0]->command)
		PUSH(search->arena, fix.commands, steps.items[0]->command);
	fix.checked = starts && fix.commands.count && works_on_every_release(search, edits);
	add_fix(search, fix);
}

/* One that evicts is no reason to stop looking. */
static bool has_checked_fix(const struct diagnosis *diagnosis)
{
	EACH_AT(fix, diagnosis->fixes)
		if (fix->checked && !fix->victims.count)
			return true;
	return false;
}

/* Nodes that have become large enough, and are only full, are another matter. */
static bool still_has(const struct diagnosis *result, const struct cause *cause)
{
	EACH(left, result->causes)
		if (left->stage == cause->stage &&
		    (cause->id != CAUSE_NODES_TOO_SMALL || left->id != CAUSE_NODES_FULL) &&
		    text_equal(left->object, cause->object) && text_equal(left->resource, cause->resource))
			return true;
	return false;
}

static void follow(struct search *search, const struct cause *cause, const struct remedy *remedy)
{
	plan steps = extended(search->arena, (plan){0}, remedy);
	const struct diagnosis *result = try_plan(search, steps);
	struct outcome whole = complete(search, steps, result);
	if (whole.steps.count)
		add_plan(search, whole.steps, whole.result, "");
	else if (result && !remedy->is_guess && !search->may_mix && cause == search->diagnosis->lead &&
	         !still_has(result, cause) && !result->victims.count)
		add_plan(search, steps, result,
		         result->causes.count ? arena_printf(search->arena, " (not enough: %s)",
		                                             result->causes.items[0]->message)
		                              : "");
}

static void follow_all(struct search *search, const struct cause *cause)
{
	EACH_AT(remedy, cause->remedies)
		if (can_be_tried(search, remedy) &&
		    !(search->may_mix && has_checked_fix(search->diagnosis)))
			follow(search, cause, remedy);
}

/* A job that only has to wait its turn for the nodes needs no elaborate fix. */
static bool deserves_mixed_fixes(const struct diagnosis *diagnosis)
{
	enum cause_id first = diagnosis->causes.items[0]->id;
	return diagnosis->verdict == VERDICT_BLOCKED ||
	       (diagnosis->verdict == VERDICT_WAITING &&
	        (first == CAUSE_QUEUE_CAPABILITY || first == CAUSE_QUEUE_DESERVED ||
	         first == CAUSE_KUEUE_QUOTA));
}

/*
 * Those that evict come last. Otherwise the owner's own come first; then those that are checked;
 * then those that keep the job.
 */
static int place_of(const struct fix *fix)
{
	return (fix->victims.count ? 16 : 0) + 4 * (int)fix->actor +
	       (fix->checked ? fix->resubmits : 2);
}

static int worth_of(const struct fix *fix)
{
	return fix->checked ? 1 + !fix->victims.count : 0;
}

static void keep_best(struct arena *arena, struct diagnosis *diagnosis)
{
	LIST(struct fix) best = {0};
	bool any_checked = has_checked_fix(diagnosis);
	for (int worth = 2; worth >= 0; worth--)
		EACH(fix, diagnosis->fixes)
			if (worth_of(&fix) == worth && best.count < MOST_FIXES &&
			    !(any_checked && fix.falls_short))
				PUSH(arena, best, fix);
	diagnosis->fixes.count = 0;
	for (int place = 0; diagnosis->fixes.count < best.count; place++)
		EACH(fix, best)
			if (place_of(&fix) == place)
				PUSH(arena, diagnosis->fixes, fix);
}

size_t pods_in_a_world(const struct snapshot *snapshot)
{
	size_t wanted = 0;
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		EACH_OBJECT(job, job, snapshot, kind)
			if (job->state < JOB_SUCCEEDED)
				wanted += (size_t)LESSER(job_pod_count(job), MOST_COUNTED_PODS);
	return GREATER(wanted, snapshot->shelves[KIND_POD].objects.count);
}

struct fix general_fix(struct arena *arena, const struct cause *cause)
{
	return (struct fix){
		.summary = cause_remedy(arena, cause->id), .actor = BY_ADMINISTRATOR, .is_general = true};
}

void find_fixes(const struct question *question, struct diagnosis *diagnosis)
{
	if (!diagnosis->lead)
		return;
	const struct cause *lead = diagnosis->lead, *first = diagnosis->causes.items[0];
	size_t affordable =
		PODS_PER_SEARCH / (pods_in_a_world(question->snapshot) + diagnosis->eviction_effort + 1);
	size_t most = question->is_brief ? MOST_BRIEF_TRIALS : MOST_TRIALS;
	size_t trials = GREATER(FEWEST_TRIALS, LESSER(affordable, most));
	struct search search = {.question = question,
	                        .arena = question->arena,
	                        .diagnosis = diagnosis,
	                        .trials_left = trials};
	for (int pass = 0; pass < 2; pass++) {
		follow_all(&search, lead);
		if (first != lead && !has_checked_fix(diagnosis))
			follow_all(&search, first);
		if (has_checked_fix(diagnosis) || !deserves_mixed_fixes(diagnosis))
			break;
		search.may_mix = true;
		search.trials_left = trials;
	}
	EACH_AT(remedy, lead->remedies)
		if (!remedy->edits.count || remedy->is_unverifiable)
			add_plan(&search, extended(search.arena, (plan){0}, remedy), NULL, "");
	if (!diagnosis->fixes.count && diagnosis->verdict != VERDICT_WAITING)
		add_fix(&search, general_fix(search.arena, lead));
	keep_best(search.arena, diagnosis);
}
