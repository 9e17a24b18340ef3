#include "kubectl-mpijob/diagnose/find_defects.h"

#include "kubectl-mpijob/diagnose/stages/defects.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/installation.h"

struct suspect {
	struct diagnosis *diagnosis;
	bool starts;
	struct version release; /* of its scheduler; zeroed if that is not known */
};
typedef LIST(struct suspect) suspect_list;

/* Where pods were not read, no job is seen to start, and being enqueued is all that can be shown.
 */
static bool gets_as_far_as_is_known(const struct world *world, const struct diagnosis *diagnosis)
{
	const struct job_state *job_state = world_job_of(world, diagnosis->subject);
	return diagnosis->lead->stage == STAGE_ENQUEUE && !job_state->tasks.count &&
	       job_state->gangs.count && job_state->gangs.items[0]->phase == GANG_INQUEUE &&
	       !snapshot_covers(world->snapshot, KIND_POD, job_state->namespace);
}

/* Sets whether each job starts without these defects: at once, or ever if it is blocked. */
static uint64_t try_without(const struct question *question, uint64_t mended, suspect_list suspects)
{
	struct arena arena = {0};
	struct premises premises = question->premises;
	/* The fix for counting twice came with the one for counting in the wrong unit. */
	premises.mended =
		mended | (mended & BIT(INQUEUE_RESERVES_IN_FULL) ? BIT(REST_IN_WHOLE_UNITS) : 0);
	struct world *world = world_open(&arena, question->snapshot, &premises);
	world_settle(world);
	bool any_blocked = false;
	EACH_AT(suspect, suspects)
		any_blocked = any_blocked || suspect->diagnosis->verdict == VERDICT_BLOCKED;
	while (any_blocked && world_drain(world))
		;
	EACH_AT(suspect, suspects) {
		const struct job_state *job_state = world_job_of(world, suspect->diagnosis->subject);
		const struct volcano_scheduler *scheduler = volcano_for_job(world, job_state);
		int round = job_state->started;
		suspect->release = scheduler->release_is_known ? scheduler->release : (struct version){0};
		suspect->starts =
			round == 0 ||
			(round != NOT_STARTED && suspect->diagnosis->verdict == VERDICT_BLOCKED) ||
			gets_as_far_as_is_known(world, suspect->diagnosis);
	}
	uint64_t felt = volcano_felt(world);
	world_close(world);
	arena_release(&arena);
	return felt;
}

static suspect_list those_that_start(struct arena *arena, suspect_list suspects)
{
	suspect_list kept = {0};
	EACH(suspect, suspects)
		if (suspect.starts && suspect.diagnosis->lead->id != CAUSE_SCHEDULER_DEFECT)
			PUSH(arena, kept, suspect);
	return kept;
}

static void blame_lead(const struct question *question, const struct suspect *suspect,
                       const struct defect *defect)
{
	struct cause *lead = suspect->diagnosis->lead;
	if (lead->id != CAUSE_SCHEDULER_DEFECT && version_known(suspect->release))
		blame_defect(question->arena, lead, defect, suspect->release);
}

static bool is_known_to_be_held(const struct diagnosis *diagnosis)
{
	if (!diagnosis->lead || diagnosis->lead->is_reported)
		return false;
	return diagnosis->verdict == VERDICT_WAITING || diagnosis->verdict == VERDICT_BLOCKED ||
	       (diagnosis->unread.count == 1 && diagnosis->unread.items[0].kind == KIND_POD &&
	        diagnosis->lead->stage == STAGE_ENQUEUE);
}

void attribute_defects(const struct question *question, diagnosis_list diagnoses, uint64_t felt)
{
	suspect_list suspects = {0};
	EACH(diagnosis, diagnoses)
		if (felt && is_known_to_be_held(diagnosis) &&
		    (diagnosis->lead->stage == STAGE_ENQUEUE || diagnosis->lead->stage == STAGE_ALLOCATE))
			PUSH(question->arena, suspects,
			     (struct suspect){.diagnosis = diagnosis, .starts = true});
	suspects = those_that_start(question->arena, suspects);
	/* Mending one defect can bring the model as far as the next. */
	for (uint64_t more = felt; suspects.count && more; felt |= more)
		more = try_without(question, felt, suspects) & ~felt;
	suspects = those_that_start(question->arena, suspects);
	/* First a defect that is enough by itself, then one without whose mending the rest is in vain.
	 */
	for (int alone = 1; alone >= 0; alone--) {
		for (size_t i = 0; i < defect_count && suspects.count; i++) {
			uint64_t bit = BIT(defects[i].behaviour);
			if (!(felt & bit))
				continue;
			if (!alone || felt != bit)
				try_without(question, alone ? bit : felt & ~bit, suspects);
			EACH_AT(suspect, suspects) {
				if (suspect->starts == alone)
					blame_lead(question, suspect, &defects[i]);
				suspect->starts = true;
			}
			suspects = those_that_start(question->arena, suspects);
		}
	}
}
