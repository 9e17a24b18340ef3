#include "kubectl-mpijob/diagnose/answer.h"

#include <assert.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/assess.h"
#include "kubectl-mpijob/diagnose/find_fixes.h"
#include "kubectl-mpijob/diagnose/find_wait.h"
#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "kubectl-mpijob/diagnose/release_ranges.h"
#include "rules/simulation/simulation.h"

/* Whether the release is all that a diagnosis of Volcano lacks. */
static bool lacks_only_release(const struct diagnosis *diagnosis)
{
	return diagnosis->unread.count == 1 &&
	       text_equal(diagnosis->unread.items[0].what, VOLCANO_RELEASE_GAP);
}

/* NULL if it blames none. */
static const char *defect_blamed(const struct diagnosis *diagnosis)
{
	EACH(cause, diagnosis->causes)
		if (cause->id == CAUSE_SCHEDULER_DEFECT)
			return text_or(cause->upstream, "unreported");
	return NULL;
}

/* An older release may find more, as long as it also finds what the newest leads with. */
static bool agree(const struct diagnosis *older, const struct diagnosis *newest)
{
	const struct cause *lead = newest->lead;
	bool shares_lead = !lead && !older->lead;
	EACH(cause, older->causes)
		shares_lead |= lead && cause->id == lead->id && text_equal(cause->object, lead->object);
	const char *defect = defect_blamed(newest);
	return shares_lead && older->verdict == newest->verdict &&
	       (!defect || text_equal(defect, defect_blamed(older)));
}

/* The cluster shows a job that is stuck, and through its group's phase at which stage. */
static bool matches_cluster(const struct world *world, const struct diagnosis *diagnosis)
{
	const struct job_state *job_state = world_job_of(world, diagnosis->subject);
	const char *phase =
		job_state && job_state->gangs.count ? job_state->gangs.items[0]->group->phase : NULL;
	if (diagnosis->subject->proposed)
		return true;
	if (!diagnosis->causes.count)
		return false;
	return !text_equal(phase, "Pending") || diagnosis->causes.items[0]->stage <= STAGE_ENQUEUE;
}

/* A job that is only new may be about to start, and so says nothing of the release. */
static bool was_turned_down(const struct world *world, const struct diagnosis *diagnosis)
{
	const struct job_state *job_state = world_job_of(world, diagnosis->subject);
	if (diagnosis->subject->proposed || !job_state)
		return false;
	EACH(gang, job_state->gangs)
		if (object_is(&gang->group->meta, "Unschedulable"))
			return true;
	return diagnosis->evidence.count ||
	       world->snapshot->time - diagnosis->subject->created >= PATIENCE_SECONDS;
}

/*
 * Of the ranges that match the cluster, the newest; but a defect is shown only if they all blame
 * it. NULL if none matches.
 */
static struct release_range *range_to_show(const struct world *world, release_range_list ranges,
                                           const bool *matches, size_t index)
{
	struct release_range *newest = NULL, *blameless = NULL;
	bool is_settled = true;
	for (size_t i = 0; i < ranges.count; i++) {
		if (!matches[i])
			continue;
		const struct diagnosis *diagnosis = ranges.items[i].diagnoses.items[index];
		const char *defect = defect_blamed(diagnosis);
		is_settled = is_settled && defect && was_turned_down(world, diagnosis) &&
		             (!newest || text_equal(defect, defect_blamed(newest->diagnoses.items[index])));
		newest = &ranges.items[i];
		blameless = defect ? blameless : newest;
	}
	if (blameless || !newest)
		return blameless;
	if (!is_settled) {
		newest->diagnoses.items[index]->causes.count = 0;
		newest->diagnoses.items[index]->lead = NULL;
	}
	return newest;
}

/* Returns the range whose answer, the one at `index`, is to be shown, having amended that answer.
 */
static struct release_range *reconcile(const struct question *question, const struct world *world,
                                       release_range_list ranges, size_t index)
{
	assert(ranges.count && ranges.items);
	struct arena *arena = question->arena;
	bool *matches = NEW_ARRAY(arena, bool, ranges.count), all_agree = true;
	struct release_range *newest = &ranges.items[ranges.count - 1];
	for (size_t i = 0; i < ranges.count; i++) {
		const struct diagnosis *diagnosis = ranges.items[i].diagnoses.items[index];
		all_agree = all_agree && agree(diagnosis, newest->diagnoses.items[index]);
		matches[i] = matches_cluster(world, diagnosis);
	}
	struct release_range *shown = all_agree ? NULL : range_to_show(world, ranges, matches, index);
	struct release_range *range = shown ? shown : newest;
	struct diagnosis *diagnosis = range->diagnoses.items[index];
	const char *used = version_text(arena, range->last);
	if (all_agree) {
		PUSH(arena, diagnosis->warnings,
		     (struct warning){.id = "release-not-read",
		                      .message = arena_printf(
								  arena,
								  "Volcano's release cannot be read from its image; every release "
								  "gives this answer, and the numbers are those of %s",
								  used)});
		return range;
	}
	diagnosis->verdict = VERDICT_UNKNOWN;
	diagnosis->place = (struct place_in_line){0};
	const char *matching = !shown ? "none of them matches what the cluster shows"
	                       : diagnosis->subject->proposed
	                           ? arena_printf(arena, "this is the answer of %s", used)
	                           : arena_printf(arena, "what the cluster shows matches %s",
	                                          release_ranges_text(arena, ranges, matches));
	PUSH(arena, diagnosis->unread,
	     (struct gap){.what = arena_printf(arena, "%s, on which the answer depends; %s",
	                                       VOLCANO_RELEASE_GAP, matching),
	                  .kind = KIND_COUNT,
	                  .hint = arena_printf(
						  arena,
						  "name it with --release volcano=%s; `vc-scheduler --version` prints it",
						  used)});
	return range;
}

static bool is_cleared_by_change(const struct question *question, const struct diagnosis *diagnosis)
{
	return question->before && diagnosis->verdict == VERDICT_STARTS &&
	       !diagnosis->subject->proposed;
}

/* A change cannot be said to start a job that is stuck now for no reason that the model knows. */
static void keep_stall(struct arena *arena, struct diagnosis *after, const struct diagnosis *before)
{
	EACH(gap, before->unread) {
		if (gap.is_stall) {
			PUSH(arena, after->unread, gap);
			after->verdict = VERDICT_UNKNOWN;
		}
	}
}

static void keep_stalls(const struct question *question, diagnosis_list diagnoses,
                        const char *namespace)
{
	struct map cleared = {0};
	EACH(diagnosis, diagnoses)
		if (is_cleared_by_change(question, diagnosis))
			map_put_at(question->arena, &cleared, diagnosis->subject, diagnosis);
	diagnosis_list earlier =
		cleared.count ? assess_all(question->before, namespace) : (diagnosis_list){0};
	EACH(before, earlier)
		if (map_get_at(&cleared, before->subject))
			keep_stall(question->arena, map_get_at(&cleared, before->subject), before);
}

static struct diagnosis *with_way_out(const struct question *question, struct diagnosis *diagnosis)
{
	if (diagnosis->verdict == VERDICT_WAITING && !question->is_brief)
		find_wait(question, diagnosis);
	find_fixes(question, diagnosis);
	return diagnosis;
}

struct diagnosis *answer_one(const struct question *question, const struct object *subject)
{
	struct diagnosis *diagnosis = assess_one(question, subject);
	if (is_cleared_by_change(question, diagnosis) &&
	    snapshot_find(question->before->snapshot, subject->kind, subject->namespace,
	                  subject->name) == subject)
		keep_stall(question->arena, diagnosis, assess_now(question->before, subject));
	if (!lacks_only_release(diagnosis))
		return with_way_out(question, diagnosis);
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, question->snapshot, &question->premises);
	release_range_list ranges = plausible_release_ranges(question, world);
	version_list releases = {0};
	EACH_AT(range, ranges) {
		PUSH(question->arena, range->diagnoses, assess_one(&range->question, subject));
		PUSH(question->arena, releases, range->last);
	}
	struct release_range *range = reconcile(question, world, ranges, 0);
	world_close(world);
	arena_release(&scratch);
	range->question.volcano_releases = releases;
	return with_way_out(&range->question, range->diagnoses.items[0]);
}

/* Which jobs are asked about: these, or with none those of the namespace. */
struct scope {
	object_list subjects;
	enum horizon horizon;
	const char *namespace;
};

static diagnosis_list assess_scope(const struct question *question, const struct scope *scope)
{
	return scope->subjects.count ? assess_these(question, scope->subjects, scope->horizon)
	                             : assess_all(question, scope->namespace);
}

static diagnosis_list across_releases(const struct question *question, const struct scope *scope,
                                      diagnosis_list diagnoses)
{
	bool any_lacks_release = false;
	EACH(diagnosis, diagnoses)
		any_lacks_release = any_lacks_release || lacks_only_release(diagnosis);
	if (!any_lacks_release)
		return diagnoses;
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, question->snapshot, &question->premises);
	release_range_list ranges = plausible_release_ranges(question, world);
	EACH_AT(range, ranges)
		range->diagnoses = assess_scope(&range->question, scope);
	for (size_t i = 0; i < diagnoses.count; i++)
		if (lacks_only_release(diagnoses.items[i]))
			diagnoses.items[i] = reconcile(question, world, ranges, i)->diagnoses.items[i];
	world_close(world);
	arena_release(&scratch);
	return diagnoses;
}

diagnosis_list answer_all(const struct question *question, const char *namespace)
{
	diagnosis_list diagnoses = assess_all(question, namespace);
	keep_stalls(question, diagnoses, namespace);
	return across_releases(question, &(struct scope){.namespace = namespace}, diagnoses);
}

diagnosis_list answer_these(const struct question *question, object_list subjects,
                            enum horizon horizon)
{
	struct scope scope = {.subjects = subjects, .horizon = horizon};
	return subjects.count ? across_releases(question, &scope, assess_scope(question, &scope))
	                      : (diagnosis_list){0};
}
