#include "rules/kueue/pods.h"

#include "core/base/text.h"

#define TOPOLOGY_GATE "kueue.x-k8s.io/topology"

static bool is_pod_set_of(const struct job *job, const struct role *role,
                          const struct role *pod_set)
{
	return pod_set &&
	       ((job && job->roles.count == 1) || text_equal_ignoring_case(pod_set->name, role->name));
}

const struct role *role_of_pod_set(const struct job *job, const struct role *pod_set)
{
	for (size_t i = 0; job && i < job->roles.count; i++)
		if (is_pod_set_of(job, &job->roles.items[i], pod_set))
			return &job->roles.items[i];
	return NULL;
}

static void add_to_selector(struct arena *arena, struct pod_spec *spec, label_set labels)
{
	EACH(label, labels)
		if (!text_equal(label_value(spec->node_selector, label.key), label.value))
			SPAN_APPEND(arena, spec->node_selector, label);
}

void kueue_amend_pod(struct world *world, const struct job_state *job_state,
                     const struct role *role, struct pod_spec *spec)
{
	EACH_AT(claim, job_state->workload_state->held) {
		const struct resource_flavor *flavor =
			AS(resource_flavor,
		       snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, claim->cell->flavor));
		if (!flavor || !is_pod_set_of(job_state->job, role, claim->role))
			continue;
		add_to_selector(world->arena, spec, flavor->node_labels);
		EACH(toleration, flavor->tolerations)
			SPAN_APPEND(world->arena, spec->tolerations, toleration);
	}
}

static struct pod_shape *pinned_to(struct world *world, const struct pod_shape *shape,
                                   const struct domain *leaf)
{
	struct pod_spec *spec = arena_copy(world->arena, shape->spec, sizeof(*spec));
	add_to_selector(&world->cycle, spec, leaf->selector);
	/* Equal selectors at one address are matched against the nodes once. */
	label_set written = spec->node_selector;
	POOL_LIST(&world->pool, spec->node_selector, written);
	return world_shape(world, spec);
}

static bool is_ungated(const struct task *task)
{
	return !strings_have(task->shape->spec->scheduling_gates, TOPOLOGY_GATE);
}

/* By leaf, how many of the role's pods are pinned there. */
static struct map count_pinned(struct world *world, const struct job_state *job_state,
                               const struct role *role, const struct domain_tree *tree)
{
	struct map counts = {0};
	EACH(task, job_state->tasks) {
		bool stands =
			task->role == role && (task->state == TASK_PENDING || task->state == TASK_BOUND);
		const struct domain *leaf =
			stands && is_ungated(task)
				? leaf_with(&world->cycle, tree, task->shape->spec->node_selector)
				: NULL;
		if (!leaf)
			continue;
		if (!map_get_at(&counts, leaf))
			map_put_at(&world->cycle, &counts, leaf, NEW(&world->cycle, int64_t));
		++*(int64_t *)map_get_at(&counts, leaf);
	}
	return counts;
}

shape_list kueue_pinned_shapes(struct world *world, const struct job_state *job_state,
                               const struct role *role, const struct pod_shape *shape)
{
	shape_list shapes = {0};
	struct map pinned = {0};
	const struct domain_tree *tree = NULL;
	EACH_AT(spot, job_state->workload_state->spots) {
		if (!is_pod_set_of(job_state->job, role, spot->role))
			continue;
		if (!tree)
			pinned = count_pinned(world, job_state, role, tree = spot->tree);
		const int64_t *there = map_get_at(&pinned, spot->leaf);
		int64_t missing = LESSER(spot->pods - (there ? *there : 0), role->replicas);
		struct pod_shape *its = missing > 0 ? pinned_to(world, shape, spot->leaf) : NULL;
		for (; missing > 0; missing--)
			PUSH(&world->cycle, shapes, its);
	}
	return shapes;
}

void pin_gated_pods(struct world *world, const struct job_state *job_state)
{
	for (size_t i = 0; job_state->job && i < job_state->job->roles.count; i++) {
		const struct role *role = &job_state->job->roles.items[i];
		task_list gated = {0};
		EACH(task, job_state->tasks)
			if (task->role == role && task->state == TASK_PENDING && !is_ungated(task))
				PUSH(&world->cycle, gated, task);
		if (!gated.count)
			continue;
		struct pod_spec *spec =
			arena_copy(world->arena, gated.items[0]->shape->spec, sizeof(*spec));
		spec->scheduling_gates = (struct strings){0};
		EACH(gate, gated.items[0]->shape->spec->scheduling_gates)
			if (!text_equal(gate, TOPOLOGY_GATE))
				SPAN_APPEND(world->arena, spec->scheduling_gates, gate);
		shape_list shapes = kueue_pinned_shapes(world, job_state, role, world_shape(world, spec));
		for (size_t pod = 0; pod < LESSER(gated.count, shapes.count); pod++)
			gated.items[pod]->shape = shapes.items[pod];
	}
}
