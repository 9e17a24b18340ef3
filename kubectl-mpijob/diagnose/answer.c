#include "kubectl-mpijob/diagnose/answer.h"

#include <assert.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/assess.h"
#include "kubectl-mpijob/diagnose/fixes.h"
#include "rules/model/simulation.h"
#include "rules/volcano/installation.h"

/* Releases in a row that behave alike. */
struct era {
	struct version first, last;
	struct question question;
	diagnosis_list diagnoses;
};
typedef LIST(struct era) era_list;

/* Whether the release is all that a diagnosis of Volcano lacks. */
static bool lacks_only_release(const struct diagnosis *diagnosis)
{
	return diagnosis->unread.count == 1 &&
	       text_equal(diagnosis->unread.items[0].what, VOLCANO_RELEASE_GAP);
}

static size_t names_understood(struct arena *arena, const char *config, struct version release)
{
	struct scheduler_config parsed = scheduler_config_parse(arena, config, release);
	return parsed.refusal ? 0 : parsed.plugins.count + parsed.actions.count;
}

/* A release that lacks a plugin or an action of the configuration is not the one that runs. */
static era_list plausible_eras(const struct question *question)
{
	struct arena *arena = question->arena;
	const char *config = volcano_config_text(question->snapshot, &question->premises);
	version_list releases = release_list(arena, PROJECT_VOLCANO);
	size_t most = 0;
	EACH(release, releases) {
		size_t understood = names_understood(arena, config, release);
		most = GREATER(most, understood);
	}
	era_list eras = {0};
	EACH(release, releases) {
		if (names_understood(arena, config, release) < most)
			continue;
		if (!eras.count ||
		    volcano_switches(eras.items[eras.count - 1].last) != volcano_switches(release))
			PUSH(arena, eras, (struct era){.first = release, .question = *question});
		struct era *era = &eras.items[eras.count - 1];
		era->last = era->question.premises.releases.chosen[PROJECT_VOLCANO] = release;
	}
	return eras;
}

/* An older release may find more, as long as it also finds what the newest leads with. */
static bool agree(const struct diagnosis *older, const struct diagnosis *newest)
{
	const struct cause *lead = newest->lead;
	bool shares_lead = !lead && !older->lead;
	EACH(cause, older->causes)
		shares_lead |= lead && cause->id == lead->id && text_equal(cause->object, lead->object);
	return shares_lead && older->verdict == newest->verdict;
}

/* The cluster shows a job that is stuck, and through its group's phase at which stage. */
static bool matches_cluster(const struct world *world, const struct diagnosis *diagnosis)
{
	const struct work *work = world_work_of(world, diagnosis->subject);
	const char *phase = work && work->gangs.count ? work->gangs.items[0]->group->phase : NULL;
	if (diagnosis->subject->proposed)
		return true;
	if (!diagnosis->causes.count)
		return false;
	return !text_equal(phase, "Pending") || diagnosis->causes.items[0]->stage <= STAGE_ENQUEUE;
}

static const char *ranges_text(struct arena *arena, era_list eras, const bool *included)
{
	string_list ranges = {0};
	for (size_t i = 0; i < eras.count; i++) {
		if (!included[i])
			continue;
		struct version first = eras.items[i].first;
		while (i + 1 < eras.count && included[i + 1])
			i++;
		struct version last = eras.items[i].last;
		PUSH(arena, ranges,
		     version_compare(first, last)
		         ? arena_printf(arena, "%s to %s", version_text(arena, first),
		                        version_text(arena, last))
		         : version_text(arena, first));
	}
	return text_join(arena, ranges, " and ", ranges.count);
}

/* Returns the era whose answer, the one at `index`, is to be shown, having amended that answer. */
static struct era *reconcile(const struct question *question, const struct world *world,
                             era_list eras, size_t index)
{
	assert(eras.count && eras.items);
	struct arena *arena = question->arena;
	bool *matches = NEW_ARRAY(arena, bool, eras.count), all_agree = true;
	struct era *newest = &eras.items[eras.count - 1], *shown = NULL;
	for (size_t i = 0; i < eras.count; i++) {
		const struct diagnosis *diagnosis = eras.items[i].diagnoses.items[index];
		all_agree = all_agree && agree(diagnosis, newest->diagnoses.items[index]);
		matches[i] = matches_cluster(world, diagnosis);
		shown = matches[i] ? &eras.items[i] : shown;
	}
	struct era *era = all_agree || !shown ? newest : shown;
	struct diagnosis *diagnosis = era->diagnoses.items[index];
	const char *used = version_text(arena, era->last);
	if (all_agree) {
		PUSH(arena, diagnosis->warnings,
		     (struct warning){.id = "release-not-read",
		                      .message = arena_printf(
								  arena,
								  "Volcano's release cannot be read from its image; every release "
								  "gives this answer, and the numbers are those of %s",
								  used)});
		return era;
	}
	diagnosis->verdict = VERDICT_UNKNOWN;
	const char *matching = !shown ? "none of them matches what the cluster shows"
	                       : diagnosis->subject->proposed
	                           ? arena_printf(arena, "this is the answer of %s", used)
	                           : arena_printf(arena, "what the cluster shows matches %s",
	                                          ranges_text(arena, eras, matches));
	PUSH(arena, diagnosis->unread,
	     (struct gap){.what = arena_printf(arena, "%s, on which the answer depends; %s",
	                                       VOLCANO_RELEASE_GAP, matching),
	                  .kind = KIND_COUNT,
	                  .hint = arena_printf(
						  arena,
						  "name it with --release volcano=%s; `vc-scheduler --version` prints it",
						  used)});
	return era;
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

struct diagnosis *answer_one(const struct question *question, const struct object *subject)
{
	struct diagnosis *diagnosis = assess_one(question, subject);
	if (is_cleared_by_change(question, diagnosis) &&
	    snapshot_find(question->before->snapshot, subject->kind, subject->namespace,
	                  subject->name) == subject)
		keep_stall(question->arena, diagnosis, assess_now(question->before, subject));
	if (!lacks_only_release(diagnosis)) {
		find_fixes(question, diagnosis);
		return diagnosis;
	}
	era_list eras = plausible_eras(question);
	version_list releases = {0};
	EACH_AT(era, eras) {
		PUSH(question->arena, era->diagnoses, assess_one(&era->question, subject));
		PUSH(question->arena, releases, era->last);
	}
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, question->snapshot, &question->premises);
	struct era *era = reconcile(question, world, eras, 0);
	world_close(world);
	arena_release(&scratch);
	era->question.volcano_releases = releases;
	find_fixes(&era->question, era->diagnoses.items[0]);
	return era->diagnoses.items[0];
}

diagnosis_list answer_all(const struct question *question, const char *namespace)
{
	diagnosis_list diagnoses = assess_all(question, namespace);
	keep_stalls(question, diagnoses, namespace);
	bool any_lacks_release = false;
	EACH(diagnosis, diagnoses)
		any_lacks_release = any_lacks_release || lacks_only_release(diagnosis);
	if (!any_lacks_release)
		return diagnoses;
	era_list eras = plausible_eras(question);
	EACH_AT(era, eras)
		era->diagnoses = assess_all(&era->question, namespace);
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, question->snapshot, &question->premises);
	for (size_t i = 0; i < diagnoses.count; i++)
		if (lacks_only_release(diagnoses.items[i]))
			diagnoses.items[i] = reconcile(question, world, eras, i)->diagnoses.items[i];
	world_close(world);
	arena_release(&scratch);
	return diagnoses;
}
