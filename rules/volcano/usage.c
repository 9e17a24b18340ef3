#include "rules/volcano/usage.h"

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/model/requests.h"

resources volcano_pod_request(struct arena *arena, const struct volcano_rules *rules,
                              const struct pod_spec *spec)
{
	struct pod_spec counted = *spec;
	if (!volcano_has(rules, COUNTS_POD_LEVEL_REQUESTS))
		counted.pod_requests = counted.pod_limits = (resources){0};
	if (volcano_has(rules, COUNTS_SIDECARS))
		return pod_requests(arena, &counted);
	counted.init_containers = (container_span){0};
	if (!volcano_has(rules, COUNTS_OVERHEAD))
		counted.overhead = (resources){0};
	resources request = pod_requests(arena, &counted);
	EACH_AT(container, spec->init_containers)
		request = resources_max(arena, request, container_requests(arena, container));
	return request;
}

struct demand volcano_demand(struct volcano_scheduler *scheduler, struct pod_shape *shape)
{
	struct world *world = scheduler->world;
	if (!shape->volcano_demands)
		shape->volcano_demands =
			NEW_ARRAY(world->arena, struct demand, world->volcano->schedulers.count);
	struct demand *demand = &shape->volcano_demands[scheduler->index];
	if (!demand->items) {
		const struct volcano_rules *rules = &scheduler->rules;
		struct vector request =
			volcano_vector(rules, volcano_pod_request(world->arena, rules, shape->spec));
		if (volcano_has(rules, COUNTS_PODS))
			vector_set(&request, DIM_PODS, 1);
		*demand = demand_of(world->arena, &request);
	}
	return *demand;
}

bool task_is_best_effort(struct volcano_scheduler *scheduler, const struct task *task)
{
	struct demand demand = volcano_demand(scheduler, task->shape);
	EACH_AT(part, demand)
		if (part->dimension != DIM_PODS && part->amount >= EPSILON)
			return false;
	return true;
}

bool scheduler_sees_pending(const struct volcano_scheduler *scheduler, const struct task *task)
{
	return task->state == TASK_PENDING && string_list_has(scheduler->names, task_scheduler(task));
}

bool volcano_sees_pending(const struct world *world, const struct task *task)
{
	return task->state == TASK_PENDING && volcano_scheduler_named(world, task_scheduler(task));
}

bool gang_is_volcanos(const struct world *world, const struct gang *gang)
{
	bool has_its_pods = !gang->tasks.count;
	EACH(task, gang->tasks)
		has_its_pods = has_its_pods || volcano_scheduler_named(world, task_scheduler(task));
	return has_its_pods && gang->group->meta.kind == KIND_POD_GROUP && gang->phase != GANG_GONE;
}

const char *gang_queue(struct world *world, const struct gang *gang)
{
	const struct pod_group *group = gang->group;
	const char *stored = text_empty(group->queue) && group->meta.proposed
	                         ? volcano_fallback_queue(world, gang->job_state->namespace)
	                         : group->queue;
	return text_empty(stored) ? volcano_for_gang(world, gang)->default_queue : stored;
}

struct vector gang_minimum(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	struct volcano_rules *rules = &scheduler->rules;
	if (volcano_has(rules, COUNTS_OBJECT_COUNTS))
		EACH_AT(amount, gang->group->min_resources)
			if (text_starts(amount->name, "count/"))
				volcano_suffers(rules, COUNTS_OBJECT_COUNTS);
	return volcano_vector(rules, gang->group->min_resources);
}

static struct vector less_gated(struct volcano_scheduler *scheduler, const struct gang *gang,
                                struct vector amounts)
{
	struct vector gated = {0};
	EACH(task, gang->tasks)
		if (task->state == TASK_PENDING && task->shape->spec->scheduling_gates.count &&
		    volcano_has(&scheduler->rules, DEDUCTS_GATED_PODS))
			vector_add_demand(&gated, volcano_demand(scheduler, task->shape), 1);
	return vector_is_empty(&gated) ? amounts : vector_excess(&amounts, &gated);
}

struct vector gang_ungated_minimum(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return less_gated(scheduler, gang, gang_minimum(scheduler, gang));
}

/* The part of minResources that the group does not hold yet, with the quirks of its units. */
static struct vector unheld_minimum(struct volcano_scheduler *scheduler, const struct gang *gang,
                                    const struct vector *allocated)
{
	struct volcano_rules *rules = &scheduler->rules;
	struct vector minimum = gang_minimum(scheduler, gang);
	bool whole_units = volcano_has(rules, REST_IN_WHOLE_UNITS);
	EACH_AT(amount, gang->group->min_resources) {
		int dimension = NO_DIMENSION;
		if (text_equal(amount->name, "ephemeral-storage") ||
		    (whole_units && text_equal(amount->name, "pods")))
			dimension = dimension_of(rules->dimensions, amount->name);
		if (dimension != NO_DIMENSION)
			vector_unset(&minimum, dimension);
		bool is_uncounted =
			!resource_is_extended(amount->name) && !text_among(amount->name, "cpu memory");
		if (is_uncounted && volcano_suffers(rules, REST_KEEPS_EVERY_NAME))
			vector_set(&minimum, dimension_of(rules->dimensions, amount->name),
			           quantity_millis(amount->value));
	}
	EACH_DIMENSION(d, whole_units ? minimum.scalars : 0)
		minimum.at[d] /= 1000;
	return vector_excess(&minimum, allocated);
}

static struct vector elastic_part(struct volcano_scheduler *scheduler, const struct gang *gang,
                                  const struct vector *allocated)
{
	struct volcano_rules *rules = &scheduler->rules;
	struct vector minimum = gang_minimum(scheduler, gang),
				  beyond = vector_excess(allocated, &minimum);
	if (!volcano_has(rules, HAS_ELASTIC) || vector_is_empty(&beyond))
		return (struct vector){0};
	bool is_at_minimum = minimum.scalars & ~allocated->scalars;
	EACH_DIMENSION(d, vector_keys(allocated))
		is_at_minimum = is_at_minimum || beyond.at[d] < EPSILON;
	return is_at_minimum && volcano_suffers(rules, ELASTIC_IS_ALL_OR_NOTHING) ? (struct vector){0}
	                                                                          : beyond;
}

static bool has_only_failed(const struct gang *gang)
{
	size_t failed = count_tasks(gang->tasks, TASK_FAILED);
	return failed &&
	       (int64_t)(failed + count_tasks(gang->tasks, TASK_SUCCEEDED)) >= gang->group->min_member;
}

static void add_reservations(struct volcano_scheduler *scheduler, const struct gang *gang,
                             size_t bound, struct gang_usage *usage)
{
	struct volcano_rules *rules = &scheduler->rules;
	if (gang->phase == GANG_RUNNING && volcano_has(rules, RUNNING_RESERVES_REST) &&
	    (int64_t)bound >= gang->group->min_member) {
		usage->reserved =
			less_gated(scheduler, gang, unheld_minimum(scheduler, gang, &usage->allocated));
		usage->reserved_cluster_wide = usage->reserved;
	}
	if (gang->phase != GANG_INQUEUE)
		return;
	if (has_only_failed(gang) && !volcano_suffers(rules, FAILED_GROUP_RESERVES))
		return;
	usage->reserved = usage->reserved_cluster_wide = gang_ungated_minimum(scheduler, gang);
	if (!(bound ? volcano_suffers(rules, INQUEUE_RESERVES_IN_FULL)
	            : volcano_has(rules, INQUEUE_RESERVES_IN_FULL)))
		usage->reserved =
			less_gated(scheduler, gang, unheld_minimum(scheduler, gang, &usage->allocated));
}

bool gang_is_in_session(const struct gang *gang)
{
	return gang->phase != GANG_GONE && gang->group->meta.kind == KIND_POD_GROUP;
}

struct vector volcano_used_by(struct volcano_scheduler *scheduler, task_list tasks)
{
	struct vector used = {0};
	EACH(task, tasks)
		if (task->node_state && !map_get_at(&scheduler->scope.unseen, task->node_state))
			vector_add_demand(&used, volcano_demand(scheduler, task->shape), 1);
	return used;
}

struct gang_usage gang_usage(struct volcano_scheduler *scheduler, const struct gang *gang)
{
	struct gang_usage usage = {0};
	size_t bound = 0;
	EACH(task, gang->tasks) {
		bound += task->state == TASK_BOUND;
		if (task->state == TASK_BOUND || scheduler_sees_pending(scheduler, task))
			vector_add_demand(task->state == TASK_BOUND ? &usage.allocated : &usage.pending,
			                  volcano_demand(scheduler, task->shape), 1);
	}
	if (gang->group->min_resources.items)
		add_reservations(scheduler, gang, bound, &usage);
	if (bound)
		usage.elastic = elastic_part(scheduler, gang, &usage.allocated);
	return usage;
}

static container_span without_limits(struct arena *arena, container_span containers)
{
	struct container *copy = arena_copy(arena, containers.items, containers.count * sizeof(*copy));
	for (size_t i = 0; i < containers.count; i++)
		copy[i].limits = (resources){0};
	return (container_span){copy, containers.count};
}

resources volcano_pod_minimum(struct arena *arena, const struct pod_spec *spec,
                              struct version volcano)
{
	uint64_t switches = volcano_switches(volcano);
	if (!(switches & BIT(MINIMUM_IS_QUOTA_USAGE)))
		return containers_share(arena, spec, false);
	/* The controller reads the template as it is, where no limit stands in for a request. */
	struct pod_spec literal = *spec;
	literal.containers = without_limits(arena, spec->containers);
	literal.init_containers = without_limits(arena, spec->init_containers);
	resources requests = pod_requests(arena, &literal);
	resources usage = quota_usage(arena, requests, pod_limits(arena, spec));
	return switches & BIT(MINIMUM_NAMES_DEVICES) ? resources_fill(arena, usage, requests) : usage;
}
