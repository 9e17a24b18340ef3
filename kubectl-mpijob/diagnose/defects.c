#include "kubectl-mpijob/diagnose/defects.h"

#include "core/base/text.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/installation.h"

static const struct defect defects[] = {
	{CAPABILITY_NEEDS_EVERY_KEY, "volcano#2014",
     "it refuses any job while the queue's capability names a device that nothing in the queue "
     "asks for",
     "have each job request that device, if only 0 of it"},
	{OMITTED_CAPABILITY_IS_ZERO, "volcano#1851",
     "it reads a resource that the queue's capability omits as none at all",
     "list every resource in the capability"},
	{CAPABILITY_ZEROES_OTHER_SCALARS, "volcano#3448",
     "a capability that names one device leaves the queue none of any other",
     "list every device that the queue's jobs use in its capability"},
	{DESERVED_CLAMPED_TO_REQUEST, "volcano#4227",
     "it cuts an idle parent's deserved down to what is asked of it, then finds the children above "
     "it",
     "keep devices out of the deserved of nested queues, or guarantee each parent a little of "
     "them"},
	{MAXIMUM_DROPS_ZEROS, "volcano#4346",
     "it drops a parent's deserved of 0, then takes the missing entry for a shortfall",
     "remove the entries of 0 from deserved"},
	{CHILD_NEEDS_PARENT_SCALARS, "volcano#4504",
     "it reads a device that a parent's capability omits as 0, not as unlimited",
     "list the device in every parent's capability"},
	{COUNTS_OBJECT_COUNTS, "volcano#1345",
     "it takes count/ names in minResources for resources that no node has",
     "remove those names from minResources"},
	{REST_KEEPS_EVERY_NAME, "volcano#1345",
     "it reserves names such as pods in a running group's minResources, which no node has",
     "remove those names from minResources"},
	{GUARANTEES_CAN_CRASH, "volcano#3127", "it panics when the guarantees exceed the cluster",
     "lower the guarantees"},
	{SHARING_CAN_CRASH, "volcano#4273",
     "it panics when guarantees lift one round of sharing above what is left",
     "lower the guarantees, or set PANIC_ON_ERROR=false on the scheduler"},
	{TREE_GUARANTEES_CAN_CRASH, "volcano#4179",
     "it panics when children are guaranteed more than their parent can have",
     "lower the guarantees"},
	{OVERCOMMIT_CAN_CRASH, "volcano#3352",
     "overcommit panics when pods use devices that their nodes no longer report",
     "remove the overcommit plugin, or the pods on the lost devices"},
	{QUOTA_PLUGIN_CAN_CRASH, "volcano#2488",
     "resourcequota panics in a namespace that has no quota", "remove the resourcequota plugin"},
	{COMPARES_UNREQUESTED, "volcano#3522",
     "it holds a job for a resource that the job does not ask for",
     "keep such jobs in a queue of their own, or remove the overcommit plugin"},
	{ELASTIC_IS_ALL_OR_NOTHING, "volcano#3106",
     "it overlooks what running jobs hold above their minimum", "wait for those jobs"},
	{DROPS_OVERFULL_NODES, "volcano#2998",
     "it drops a whole node whose pods use more than it reports, as after a GPU fails",
     "remove the pod that holds the lost device"},
	{INQUEUE_RESERVES_IN_FULL, "volcano#5100", "it counts the bound pods of an Inqueue group twice",
     "delete the groups that are stuck half placed"},
	{REJECTED_GROUP_RESERVES, "volcano#5387",
     "a group that one plugin permits and the next refuses still takes up room in its queue",
     "list the refusing plugin before the queue plugin"},
	{FAILED_GROUP_RESERVES, "volcano@9ac1c8c4f",
     "a group whose pods have failed reserves its minResources for ever", "delete that group"},
	{ZERO_ROLE_MINIMUM_IS_INVALID, "volcano#2176",
     "it wants a pod of every task, even one whose minimum is 0",
     "remove the task that has no pods"},
	{FIRST_MISFIT_ENDS_TURN, "volcano#3430",
     "one pod that fits nowhere ends the job's turn, though the rest would do",
     "give the pods that are needed a higher priority"},
	{PODS_SHARE_NODE_FAILURES, "volcano#3527",
     "pods with no role skip every node that another pod of the job did not fit",
     "put a different volcano.sh/task-spec annotation on each pod template"},
	{COMPARES_EXACTLY, NULL, "a share that rounds to just under a whole pod refuses it",
     "change the queues' weights a little"},
};

const struct defect *defect_of(enum volcano_switch behaviour)
{
	for (size_t i = 0; i < ARRAY_SIZE(defects); i++)
		if (defects[i].behaviour == behaviour)
			return &defects[i];
	return NULL;
}

static struct version fixed_in(struct arena *arena, const struct defect *defect,
                               struct version release)
{
	version_list releases = release_list(arena, PROJECT_VOLCANO);
	EACH(later, releases)
		if (version_compare(later, release) > 0 &&
		    !(volcano_switches(later) & BIT(defect->behaviour)))
			return later;
	return (struct version){0};
}

void blame_defect(struct arena *arena, struct cause *cause, const struct defect *defect,
                  struct version release)
{
	struct version fixed = fixed_in(arena, defect, release);
	const char *when = version_known(fixed)
	                       ? arena_printf(arena, "fixed in %s", version_text(arena, fixed))
	                       : "not fixed in any release yet";
	cause->id = CAUSE_SCHEDULER_DEFECT;
	cause->upstream = defect->upstream;
	cause->message = arena_printf(arena, "%s (a Volcano defect, %s)", cause->message, when);
	PUSH(arena, cause->details,
	     arena_printf(arena, "%s: %s", text_or(defect->upstream, "unreported"), defect->effect));
	PUSH(arena, cause->remedies,
	     (struct remedy){
			 .actor = BY_ADMINISTRATOR,
			 .summary = version_known(fixed)
	                        ? arena_printf(arena, "upgrade Volcano to %s or later; until then, %s",
	                                       version_text(arena, fixed), defect->workaround)
	                        : defect->workaround});
}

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
		for (size_t i = 0; i < ARRAY_SIZE(defects) && suspects.count; i++) {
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
