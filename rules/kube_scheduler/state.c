#include "rules/kube_scheduler/state.h"

/* About a tenth of a second. */
enum { ALLOWANCE = 4000000 };

const struct node_policy kube_scheduler_policy = {.filters = EVERY_FILTER};

static void index_budgets(struct world *world, struct kube_state *state)
{
	EACH_OBJECT(disruption_budget, budget, world->snapshot, KIND_DISRUPTION_BUDGET) {
		budget_list *budgets = map_get(&state->budgets, budget->meta.namespace);
		if (!budgets) {
			budgets = NEW(world->arena, budget_list);
			map_put(world->arena, &state->budgets, budget->meta.namespace, budgets);
		}
		PUSH(world->arena, *budgets, budget);
	}
}

struct kube_state *kube_state_of(struct world *world)
{
	struct kube_state *state = map_get(&world->installations, KUBE_SCHEDULER_NAME);
	if (state)
		return state;
	state = NEW(world->arena, struct kube_state);
	*state = (struct kube_state){.allowance = ALLOWANCE, .lowest = INT64_MAX};
	index_budgets(world, state);
	map_put(world->arena, &world->installations, KUBE_SCHEDULER_NAME, state);
	return state;
}

budget_list budgets_in(struct world *world, const char *namespace)
{
	const budget_list *budgets = map_get(&kube_state_of(world)->budgets, namespace);
	return budgets ? *budgets : (budget_list){0};
}

static int64_t lowest_priority(struct world *world)
{
	struct kube_state *state = kube_state_of(world);
	for (; state->seen < world->ever_placed.count; state->seen++)
		state->lowest =
			LESSER(state->lowest, world->ever_placed.items[state->seen]->shape->spec->priority);
	return state->lowest;
}

/*
 * Of each resource, the most that one node has for a pod of some priority, or of any lower one.
 * Only freed room can raise it.
 */
struct reach {
	struct vector amounts;
	int64_t priority;
	size_t releases;
};

static void measure_reach(const struct world *world, const node_state_list *node_states,
                          int64_t priority, struct reach *reach)
{
	*reach = (struct reach){.priority = priority, .releases = world->releases};
	EACH(node_state, *node_states) {
		struct vector room = node_state->allocatable;
		EACH(other, node_state->tasks)
			if (other->shape->spec->priority >= priority)
				vector_add_demand(&room, other->shape->demand, -1);
		vector_raise(&reach->amounts, &room);
	}
}

static bool is_within(const struct reach *reach, const struct task *task)
{
	EACH_AT(part, task->shape->demand)
		if (part->amount > reach->amounts.at[part->dimension] + EPSILON)
			return false;
	return true;
}

bool eviction_may_help(struct world *world, const struct task *task, int64_t priority)
{
	if (priority <= lowest_priority(world))
		return false;
	struct kube_state *state = kube_state_of(world);
	const node_state_list *node_states =
		matching_nodes(&(struct node_query){world, &kube_scheduler_policy, task});
	struct reach *reach = map_get_at(&state->reaches, node_states);
	bool is_current = reach && reach->releases == world->releases;
	if (is_current && priority <= reach->priority && !is_within(reach, task))
		return false;
	if (!reach) {
		reach = NEW(world->arena, struct reach);
		map_put_at(world->arena, &state->reaches, node_states, reach);
	}
	if (!is_current || priority != reach->priority)
		measure_reach(world, node_states, priority, reach);
	return is_within(reach, task);
}
