#include "kubectl-mpijob/diagnose/rivals.h"

#include "core/base/text.h"

static const char WHOLE_CLUSTER[] = "cluster";

static const char *pool_named(struct arena *arena, enum kind kind, const char *name)
{
	return arena_printf(arena, "%s/%s", kind_info(kind)->name, name);
}

string_list pools_of(struct arena *arena, const struct queues *queues, const char *namespace)
{
	string_list pools = {0};
	PUSH(arena, pools, WHOLE_CLUSTER);
	PUSH(arena, pools, pool_named(arena, KIND_NAMESPACE, namespace));
	EACH(queue, queues->volcano)
		PUSH(arena, pools, pool_named(arena, KIND_QUEUE, queue));
	if (queues->cluster_queue)
		PUSH(arena, pools, pool_named(arena, KIND_CLUSTER_QUEUE, queues->cluster_queue));
	if (queues->cohort)
		PUSH(arena, pools, pool_named(arena, KIND_COHORT, queues->cohort));
	return pools;
}

/* NULL for one that every job takes, such as a count of pods. */
static const char *contested_resource(const struct diagnosis *diagnosis, const char *resource)
{
	if (text_starts(resource, "requests.") || text_starts(resource, "limits."))
		resource = strchr(resource, '.') + 1;
	return resource && resources_get(diagnosis->requests, resource) ? resource : NULL;
}

static const char *pool_of_cause(struct arena *arena, const struct diagnosis *diagnosis,
                                 const struct cause *cause)
{
	const char *cluster_queue = diagnosis->queues.cluster_queue;
	if (cause->id == CAUSE_NAMESPACE_QUOTA)
		return pool_named(arena, KIND_NAMESPACE, diagnosis->subject->namespace);
	if (cause->id == CAUSE_QUEUE_CAPABILITY && cause->object && !cause->is_clusters_limit)
		return cause->object;
	/* It waits for whatever its head does, which may be to borrow. */
	if (cause->id == CAUSE_HEAD_OF_LINE && diagnosis->queues.cohort)
		return pool_named(arena, KIND_COHORT, diagnosis->queues.cohort);
	if (cause->stage == STAGE_ADMISSION && cause->id != CAUSE_NO_TOPOLOGY_DOMAIN && cluster_queue)
		return pool_named(arena, KIND_CLUSTER_QUEUE, cluster_queue);
	return WHOLE_CLUSTER;
}

static bool is_contested(const struct cause *cause)
{
	return cause->resource || cause->holders.count || cause->stage == STAGE_ALLOCATE ||
	       cause->id == CAUSE_HEAD_OF_LINE || cause->id == CAUSE_NO_TOPOLOGY_DOMAIN;
}

/* Of the first stage that holds it. Where its own queue is full, that the cluster is says less. */
static const struct cause *contested_cause(struct arena *arena, const struct diagnosis *diagnosis)
{
	const struct cause *first = NULL;
	EACH(cause, diagnosis->causes) {
		if (!is_contested(cause) || (first && cause->stage != first->stage))
			continue;
		if (pool_of_cause(arena, diagnosis, cause) != WHOLE_CLUSTER)
			return cause;
		first = first ? first : cause;
	}
	return first;
}

bool find_contest(struct arena *arena, const struct diagnosis *diagnosis, struct contest *contest)
{
	const struct cause *cause = contested_cause(arena, diagnosis);
	if (!cause)
		return false;
	const char *pool = pool_of_cause(arena, diagnosis, cause);
	*contest =
		(struct contest){.pool = pool,
	                     .resource = contested_resource(diagnosis, cause->resource),
	                     .limit = cause->limit,
	                     .is_whole_cluster = pool == WHOLE_CLUSTER,
	                     .is_over_nodes = pool == WHOLE_CLUSTER && cause->stage != STAGE_ENQUEUE &&
	                                      cause->id != CAUSE_QUEUE_DESERVED};
	EACH_AT(holder, cause->holders)
		contest->limit -= holder->stays ? holder->amount : 0;
	return true;
}

struct contest wider_contest(struct arena *arena, const struct diagnosis *diagnosis,
                             struct contest contest)
{
	const char *cohort = diagnosis->queues.cohort;
	contest.pool = cohort ? pool_named(arena, KIND_COHORT, cohort) : WHOLE_CLUSTER;
	contest.is_whole_cluster = contest.is_over_nodes = !cohort;
	return contest;
}

bool asks_for_contested(const struct contest *contest, resources requests)
{
	return !contest->resource || resources_get(requests, contest->resource);
}
