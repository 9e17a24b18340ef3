#include "kubectl-mpijob/diagnose/stages/inactive_queue.h"

const char *inactivity_text(struct arena *arena, struct inactivity why)
{
	static const char *const reasons[] = {
		[QUEUE_TERMINATING] = "it is being deleted",
		[QUEUE_STOPPED] = "its stopPolicy is",
		[QUEUE_FLAVOR_MISSING] = "there is no ResourceFlavor",
		[QUEUE_TOPOLOGY_MISSING] = "there is no Topology",
		[QUEUE_CHECK_MISSING] = "there is no AdmissionCheck",
		[QUEUE_CHECK_INACTIVE] = "nothing has activated AdmissionCheck",
		[QUEUE_IN_COHORT_CYCLE] = "there is a cycle above cohort",
		[QUEUE_REPORTED_INACTIVE] = "Kueue says",
	};
	return why.reason == QUEUE_TERMINATING
	           ? reasons[why.reason]
	           : arena_printf(arena, "%s \"%s\"", reasons[why.reason], why.name);
}

struct inactivity inactivity_of(const struct world *world, const char *name)
{
	const struct quota_node *queue =
		world->kueue->tree ? quota_queue(world->kueue->tree, name) : NULL;
	return queue ? cluster_queue_inactivity(world, queue) : (struct inactivity){0};
}

const char *local_queue_obstacle(struct arena *arena, const struct world *world,
                                 const struct local_queue *queue)
{
	const char *name = queue->cluster_queue;
	const struct object *target = snapshot_find(world->snapshot, KIND_CLUSTER_QUEUE, NULL, name);
	if (queue->stop_policy)
		return arena_printf(arena, "its stopPolicy is \"%s\"", queue->stop_policy);
	if (snapshot_lacks(world->snapshot, KIND_CLUSTER_QUEUE, NULL, name))
		return "its ClusterQueue does not exist";
	if (inactivity_of(world, name).reason)
		return "its ClusterQueue admits nothing";
	if (target && namespace_matches(world->snapshot, AS(cluster_queue, target)->namespace_selector,
	                                queue->meta.namespace) == ANSWER_NO)
		return "its ClusterQueue does not select its namespace";
	return NULL;
}
