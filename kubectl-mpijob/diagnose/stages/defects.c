#include "kubectl-mpijob/diagnose/stages/defects.h"

#include "core/base/text.h"

const struct defect defects[] = {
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

const size_t defect_count = ARRAY_SIZE(defects);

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
