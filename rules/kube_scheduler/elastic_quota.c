#include "rules/kube_scheduler/elastic_quota.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/kube_scheduler/profiles.h"

/* A max that is set allows no cpu, memory or storage that it omits, but any amount of a device. */
static struct vector ceiling_of(struct world *world, const struct elastic_quota *quota)
{
	struct vector most = vector_of(&world->dimensions, quota->max);
	for (int d = 0; d < MAX_DIMENSIONS; d++) {
		bool is_native = text_among(world->dimensions.names[d], "cpu memory ephemeral-storage");
		if (!quota->max.items || !(is_native || most.scalars & BIT(d)))
			most.at[d] = INFINITY;
	}
	return most;
}

struct elastic_budget elastic_budget_for(struct world *world, const struct task *task)
{
	const struct snapshot *snapshot = world->snapshot;
	struct elastic_budget budget = {.knows_all =
	                                    snapshot_covers(snapshot, KIND_ELASTIC_QUOTA, NULL)};
	if (kube_profile_of(world, task).capacity_scheduling < PLUGIN_LIKELY)
		return budget;
	struct map counted = {0};
	EACH_OBJECT(elastic_quota, quota, snapshot, KIND_ELASTIC_QUOTA) {
		const char *namespace = quota->meta.namespace;
		/* The plugin keeps the first quota that it meets in a namespace. */
		if (map_get(&counted, namespace))
			continue;
		map_put(&world->cycle, &counted, namespace, quota);
		struct vector used = world_tenancy(world, namespace)->held;
		struct vector least = vector_of(&world->dimensions, quota->min);
		vector_add(&budget.all_used, &used, 1);
		vector_add(&budget.all_least, &least, 1);
		if (!text_equal(namespace, task->job_state->namespace))
			continue;
		budget.quota = quota;
		budget.used = used;
		budget.least = least;
		budget.most = ceiling_of(world, quota);
	}
	return budget;
}

/* Of several that are short, one that the pods ask for, and of those a device, which comes last. */
static struct elastic_excess worst_excess(struct elastic_excess kind, uint64_t dimensions,
                                          const struct vector *wanted, const struct vector *used,
                                          const struct vector *limit)
{
	struct elastic_excess worst = {0};
	EACH_DIMENSION(d, dimensions & ~BIT(DIM_PODS))
		if (used->at[d] + wanted->at[d] > limit->at[d] && (wanted->at[d] > 0 || !worst.reason))
			worst =
				(struct elastic_excess){kind.reason, d, wanted->at[d], used->at[d], limit->at[d]};
	return worst;
}

struct elastic_excess elastic_excess(const struct elastic_budget *budget, task_list tasks)
{
	if (!budget->quota)
		return (struct elastic_excess){0};
	struct vector wanted = {0};
	EACH(task, tasks)
		vector_add_demand(&wanted, task->shape->demand, 1);
	struct elastic_excess over =
		worst_excess((struct elastic_excess){.reason = OVER_OWN_MAX}, vector_keys(&wanted), &wanted,
	                 &budget->used, &budget->most);
	if (over.reason || !budget->knows_all)
		return over;
	return worst_excess((struct elastic_excess){.reason = OVER_ALL_MINS},
	                    vector_keys(&wanted) | budget->all_used.scalars, &wanted, &budget->all_used,
	                    &budget->all_least);
}

void elastic_spend(struct elastic_budget *budget, const struct task *task)
{
	vector_add_demand(&budget->used, task->shape->demand, 1);
	vector_add_demand(&budget->all_used, task->shape->demand, 1);
}
