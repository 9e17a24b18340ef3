#include "rules/kube_scheduler/victims.h"

#include "core/base/text.h"
#include "rules/model/eviction.h"

enum { FEWEST_CANDIDATES = 100, CANDIDATE_PERCENTAGE = 10 };

/* What nodes are compared by, in this order. Less is better. */
enum cost { COST_BUDGETS, COST_TOP_PRIORITY, COST_PRIORITIES, COST_PODS, COST_AGE, COST_COUNT };

struct candidate {
	struct node_state *node_state;
	victim_pod_list victims;
	int64_t costs[COST_COUNT];
};
typedef LIST(struct candidate) candidate_list;

static int64_t priority_of(const struct task *task)
{
	return task->shape->spec->priority;
}

/* A pod that has not started counts as the newest. */
static int64_t start_of(const struct task *task)
{
	return task->pod && task->pod->started && !task->was_evicted ? task->pod->started : INT64_MAX;
}

static int compare_importance(const struct task *a, const struct task *b)
{
	return priority_of(a) != priority_of(b) ? COMPARE(priority_of(b), priority_of(a))
	                                        : COMPARE(start_of(a), start_of(b));
}

static int by_importance(const void *left, const void *right)
{
	const struct task *a = ((const struct victim_pod *)left)->task,
					  *b = ((const struct victim_pod *)right)->task;
	int order = compare_importance(a, b);
	return order ? order : object_compare_age(a->job_state->subject, b->job_state->subject);
}

/* The most important first. Equals are in whichever order the scheduler happens to hold them. */
static void rank(struct dice *dice, victim_pod_list pods)
{
	SORT(pods, by_importance);
	for (size_t i = 1, first = 0; i < pods.count; i++) {
		if (compare_importance(pods.items[first].task, pods.items[i].task))
			first = i;
		size_t other = i - roll(dice, i - first + 1);
		struct victim_pod swapped = pods.items[other];
		pods.items[other] = pods.items[i];
		pods.items[i] = swapped;
	}
}

bool budget_covers(const struct disruption_budget *budget, const struct task *task)
{
	return budget->pods.count && task->labels.count &&
	       text_equal(budget->meta.namespace, task->job_state->namespace) &&
	       selector_matches(budget->pods, task->labels) &&
	       !(task->pod && label_value(budget->disrupted, task->pod->meta.name));
}

/* Each pod uses up the budgets as if all the more important ones went too, whether or not they do.
 */
static void mark_broken_budgets(struct pod_turn *turn, victim_pod_list pods, task_list charged)
{
	struct packing *packing = &turn->attempt.packing;
	struct map left = {0};
	EACH_AT(pod, pods) {
		budget_list budgets = budgets_in(packing->world, pod->task->job_state->namespace);
		EACH(budget, budgets) {
			if (!budget_covers(budget, pod->task))
				continue;
			int64_t *allowed = map_get_at(&left, budget);
			if (!allowed) {
				allowed = arena_copy(packing->arena, &budget->allowed, sizeof(*allowed));
				map_put_at(packing->arena, &left, budget, allowed);
				EACH(gone, charged)
					*allowed -= budget_covers(budget, gone);
			}
			if (--*allowed < 0)
				pod->broken = budget;
		}
	}
}

static bool is_evictable(const struct pod_turn *turn, const struct task *other)
{
	return priority_of(other) < turn->priority &&
	       may_evict(turn->attempt.packing.world, turn->task->job_state, other->job_state);
}

/* The resources alone rule out most nodes, and need no sketch. */
static bool could_have_room(struct pod_turn *turn, const struct node_state *node_state)
{
	struct demand wanted = turn->task->shape->demand;
	turn->tests += node_state->tasks.count;
	for (size_t i = wanted.count; i--;) {
		int d = wanted.items[i].dimension;
		double lacking = wanted.items[i].amount - node_room(node_state, d, false) - EPSILON;
		for (size_t at = 0; lacking > 0 && at < node_state->tasks.count; at++)
			if (priority_of(node_state->tasks.items[at]) < turn->priority)
				lacking -= demand_amount(node_state->tasks.items[at]->shape->demand, d);
		if (lacking > 0 && wanted.items[i].amount > 0)
			return false;
	}
	return true;
}

/* Puts the pods back one by one, those under a spent budget first. What then does not fit goes. */
static victim_pod_list spare_what_fits(struct sketch *sketch, victim_pod_list pods)
{
	victim_pod_list victims = {0};
	for (int is_protected = 1; is_protected >= 0; is_protected--) {
		EACH(pod, pods) {
			if ((pod.broken != NULL) != is_protected)
				continue;
			sketch_add(sketch, pod.task);
			if (sketch_fits(sketch))
				continue;
			sketch_remove(sketch, pod.task);
			PUSH(sketch->turn->attempt.packing.arena, victims, pod);
		}
	}
	return victims;
}

static victim_pod_list victims_on(struct pod_turn *turn, const struct node_state *node_state,
                                  task_list charged)
{
	victim_pod_list pods = {0}, victims = {0};
	if (!could_have_room(turn, node_state))
		return victims;
	EACH(other, node_state->tasks)
		if (is_evictable(turn, other))
			PUSH(turn->attempt.packing.arena, pods, (struct victim_pod){.task = other});
	if (!pods.count)
		return victims;
	struct sketch sketch;
	sketch_open(&sketch, turn, node_state);
	EACH_AT(pod, pods)
		sketch_remove(&sketch, pod->task);
	if (sketch_fits(&sketch)) {
		rank(turn->dice, pods);
		mark_broken_budgets(turn, pods, charged);
		victims = spare_what_fits(&sketch, pods);
	}
	sketch_close(&sketch);
	return victims;
}

static struct candidate costed(struct node_state *node_state, victim_pod_list victims)
{
	struct candidate candidate = {node_state, victims, {0}};
	const struct task *top = victims.items[0].task;
	EACH_AT(victim, victims) {
		candidate.costs[COST_BUDGETS] += victim->broken != NULL;
		/* Lifted so that no priority is negative, which makes each pod weigh more than most. */
		candidate.costs[COST_PRIORITIES] += priority_of(victim->task) - INT32_MIN;
		top = compare_importance(victim->task, top) < 0 ? victim->task : top;
	}
	candidate.costs[COST_TOP_PRIORITY] = priority_of(top);
	candidate.costs[COST_PODS] = (int64_t)victims.count;
	candidate.costs[COST_AGE] = -start_of(top);
	return candidate;
}

/* Keeps the candidates that cost least. Returns one that did not, or no node if all are equal. */
static struct candidate keep_cheapest(candidate_list *candidates, enum cost cost)
{
	int64_t least = INT64_MAX;
	EACH_AT(candidate, *candidates)
		least = LESSER(least, candidate->costs[cost]);
	struct candidate dearer = {0};
	size_t kept = 0;
	EACH(candidate, *candidates) {
		if (candidate.costs[cost] == least)
			candidates->items[kept++] = candidate;
		else
			dearer = candidate;
	}
	candidates->count = kept;
	return dearer;
}

static struct room_plan cheapest(struct dice *dice, candidate_list candidates)
{
	static const enum preference preferences[COST_COUNT] = {
		[COST_BUDGETS] = PREFERS_SPARING_BUDGETS,
		[COST_TOP_PRIORITY] = PREFERS_LOWEST_PRIORITY,
		[COST_PRIORITIES] = PREFERS_LOWEST_PRIORITY,
		[COST_PODS] = PREFERS_FEWEST_PODS,
		[COST_AGE] = PREFERS_NEWEST};
	enum preference preference = PREFERS_NOTHING;
	for (enum cost cost = 0; cost < COST_COUNT; cost++) {
		struct candidate dearer = keep_cheapest(&candidates, cost);
		if (!dearer.node_state)
			continue;
		bool is_by_count =
			cost == COST_PRIORITIES && dearer.victims.count > candidates.items[0].victims.count;
		preference = is_by_count ? PREFERS_FEWEST_PODS : preferences[cost];
	}
	const struct candidate *chosen = &candidates.items[roll(dice, candidates.count)];
	return (struct room_plan){chosen->node_state, chosen->victims, preference, false};
}

struct room_plan plan_room(struct pod_turn *turn, task_list charged)
{
	const node_state_list *all = turn->node_states;
	size_t enough = GREATER(FEWEST_CANDIDATES, all->count * CANDIDATE_PERCENTAGE / 100);
	size_t first = all->count > enough ? roll(turn->dice, all->count) : 0, tried = 0;
	candidate_list candidates = {0};
	bool any_spares_budgets = false;
	for (; tried < all->count && (candidates.count < enough || !any_spares_budgets); tried++) {
		struct node_state *node_state = all->items[(first + tried) % all->count];
		victim_pod_list victims = victims_on(turn, node_state, charged);
		if (!victims.count)
			continue;
		struct candidate candidate = costed(node_state, victims);
		any_spares_budgets = any_spares_budgets || !candidate.costs[COST_BUDGETS];
		PUSH(turn->attempt.packing.arena, candidates, candidate);
	}
	if (!candidates.count)
		return (struct room_plan){0};
	struct room_plan plan = cheapest(turn->dice, candidates);
	plan.is_from_sample = tried < all->count;
	return plan;
}
