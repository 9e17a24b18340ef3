#include "rules/volcano/pod_eviction.h"

#include "rules/nodes/packing.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/scores.h"
#include "rules/volcano/victims.h"

static bool has(const struct bid *bid, enum action_switch which)
{
	return actions_have(bid->scheduler, which);
}

static bool is_reclaim(const struct bid *bid)
{
	return bid->action->crosses_queues;
}

/* With `from_room`, the candidates need only make up what the node lacks. */
static bool would_free_enough(const struct bid *bid, const struct node_state *node_state,
                              const struct candidate *candidates, size_t count, bool from_room)
{
	EACH_AT(part, bid->task->shape->demand) {
		int d = part->dimension;
		double room =
			from_room ? node_room(node_state, d, false) + draft_freeing(bid->draft, node_state, d)
					  : 0;
		for (size_t i = 0; i < count; i++)
			room += demand_amount(candidates[i].task->shape->demand, d);
		if (part->amount > 0 && part->amount > room + EPSILON)
			return false;
	}
	return true;
}

/* Leaves in bid->candidates those that may be evicted. False if the node is no use even so. */
static bool find_victims(struct bid *bid, const struct node_state *node_state)
{
	candidate_list *candidates = &bid->candidates;
	candidates->count = 0;
	if (!bid->spares_all)
		add_candidates(bid, node_state, candidates);
	if ((is_reclaim(bid) && !candidates->count) ||
	    !would_free_enough(bid, node_state, candidates->items, candidates->count, true))
		return false;
	poll_plugins(bid, candidates);
	return would_free_enough(bid, node_state, candidates->items, candidates->count, true);
}

static bool is_satisfied(const struct bid *bid, const struct node_state *node_state, size_t evicted)
{
	if (is_reclaim(bid) && has(bid, RECLAIM_IGNORES_IDLE))
		return would_free_enough(bid, node_state, bid->candidates.items, evicted, false);
	if (is_reclaim(bid) && has(bid, RECLAIM_ALWAYS_EVICTS) && !evicted && bid->candidates.count)
		return false;
	return draft_has_room(bid->draft, node_state, bid->task) &&
	       (is_reclaim(bid) || queue_takes(bid->draft->session, bid->party->gang, bid->task));
}

/* Returns how many it took. The scheduler's heap has chosen the next before one is evicted. */
static size_t evict_until_satisfied(struct bid *bid, const struct node_state *node_state)
{
	struct candidate *candidates = bid->candidates.items;
	size_t evicted = 0, count = bid->candidates.count;
	bring_forward(bid, candidates, count);
	for (; evicted < count && !is_satisfied(bid, node_state, evicted); evicted++) {
		bring_forward(bid, &candidates[evicted + 1], count - evicted - 1);
		draft_evict(bid->draft, candidates[evicted].task, candidates[evicted].grounds);
	}
	return evicted;
}

static bool take_node(struct bid *bid, struct task *task, struct node_state *node_state)
{
	size_t kept = bid->draft->moves.count;
	if (!find_victims(bid, node_state))
		return false;
	size_t evicted = evict_until_satisfied(bid, node_state);
	if (is_satisfied(bid, node_state, evicted)) {
		draft_promise(bid->draft, task, node_state, evicted);
		return true;
	}
	if (!has(bid, FAILED_NODE_KEEPS_EVICTIONS))
		draft_undo(bid->draft, kept);
	return false;
}

/* enableTopologyAwarePreemption: evicts only those that the pod cannot do without, if any. */
static size_t evict_sparingly(struct bid *bid, const struct node_state *node_state)
{
	size_t kept = bid->draft->moves.count;
	if (!find_victims(bid, node_state))
		return 0;
	struct candidate *candidates = bid->candidates.items;
	size_t count = evict_until_satisfied(bid, node_state);
	for (size_t tried = count; tried--;) {
		draft_undo(bid->draft, kept);
		for (size_t i = 0; i < count; i++)
			if (i != tried && candidates[i].is_allowed)
				draft_evict(bid->draft, candidates[i].task, candidates[i].grounds);
		candidates[tried].is_allowed = !is_satisfied(bid, node_state, 0);
		if (candidates[tried].is_allowed)
			draft_evict(bid->draft, candidates[tried].task, candidates[tried].grounds);
	}
	return bid->draft->moves.count - kept;
}

static const struct plugin *preempt_settings(const struct bid *bid)
{
	return action_settings(&bid->scheduler->config, "preempt");
}

static size_t nodes_to_compare(const struct bid *bid, size_t nodes)
{
	const struct plugin *settings = preempt_settings(bid);
	int64_t percent = node_integer(plugin_argument(settings, "minCandidateNodesPercentage"), 10);
	int64_t least = node_integer(plugin_argument(settings, "minCandidateNodesAbsolute"), 1);
	int64_t most = node_integer(plugin_argument(settings, "maxCandidateNodesAbsolute"), 100);
	int64_t share = (int64_t)nodes * GREATER(0, LESSER(percent, 100)) / 100;
	return (size_t)GREATER(LESSER(GREATER(share, least), most), 1);
}

/* The highest priority, the number and the sum of priorities of the pods evicted since then. */
struct harm {
	int64_t highest, pods, sum;
};

static struct harm harm_since(const struct draft *draft, size_t first)
{
	struct harm harm = {.highest = INT64_MIN};
	for (size_t i = first; i < draft->moves.count; i++) {
		int64_t priority = draft->moves.items[i].task->shape->spec->priority;
		harm = (struct harm){GREATER(harm.highest, priority), harm.pods + 1, harm.sum + priority};
	}
	return harm;
}

static bool is_less_harm(struct harm a, struct harm b)
{
	if (a.highest != b.highest)
		return a.highest < b.highest;
	return a.pods != b.pods ? a.pods < b.pods : a.sum < b.sum;
}

static bool take_least_harmful(struct bid *bid, struct task *task, node_state_list node_states)
{
	size_t kept = bid->draft->moves.count, wanted = nodes_to_compare(bid, node_states.count);
	size_t start = by_luck(bid->luck.pods, kept) % GREATER(node_states.count, 1);
	struct node_state *best = NULL;
	struct harm least = {0};
	for (size_t i = 0; i < node_states.count && wanted; i++) {
		struct node_state *node_state = node_states.items[(start + i) % node_states.count];
		if (!evict_sparingly(bid, node_state))
			continue;
		struct harm harm = harm_since(bid->draft, kept);
		if (!best || is_less_harm(harm, least)) {
			best = node_state;
			least = harm;
		}
		draft_undo(bid->draft, kept);
		wanted--;
	}
	if (!best)
		return false;
	bid->met_chance = true;
	evict_sparingly(bid, best);
	draft_promise(bid->draft, task, best, true);
	return true;
}

struct rated_node {
	struct node_state *node_state;
	double score;
	uint64_t order;
};

static int by_falling_score(const void *left, const void *right)
{
	const struct rated_node *a = left, *b = right;
	return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->order, b->order);
}

static node_state_list in_order_of_trial(const struct bid *bid, node_state_list node_states)
{
	unsigned luck =
		is_reclaim(bid) && has(bid, RECLAIM_NODES_ARE_UNORDERED) ? bid->luck.pods : bid->luck.nodes;
	bool is_scored =
		!is_reclaim(bid) && (!luck || scores_are_complete(bid->scheduler, bid->task, node_states));
	LIST(struct rated_node) rated = {0};
	EACH(node_state, node_states)
		PUSH(bid->scratch, rated,
		     (struct rated_node){
				 node_state, is_scored ? node_score(bid->draft, bid->task, node_state) : 0,
				 by_luck(luck, node_state->index + bid->draft->moves.count * ALWAYS_TESTED_NODES)});
	SORT(rated, by_falling_score);
	node_state_list ordered = {0};
	EACH_AT(entry, rated)
		PUSH(bid->scratch, ordered, entry->node_state);
	return ordered;
}

/* Of the filters that go by other pods, it heeds only one that no eviction could satisfy. */
static node_state_list nodes_to_try(const struct bid *bid)
{
	struct world *world = bid->scheduler->world;
	node_state_list matching =
		*matching_nodes(&(struct node_query){world, &bid->policy, bid->task});
	if (!bid->task->shape->spec->affinity.count)
		return matching;
	struct node_policy policy = bid->policy;
	struct packing packing = {.arena = bid->scratch, .world = world, .policy = &policy};
	policy.filters &= filter_bit(&pod_affinity_filter);
	EACH(task, bid->party->gang->tasks)
		if (task->trial_node)
			PUSH(bid->scratch, packing.on_trial, task);
	constraint_list constraints = constraints_for(&packing, bid->task);
	node_state_list near = {0};
	EACH(node_state, matching)
		if (!constraint_against(constraints, node_state))
			PUSH(bid->scratch, near, node_state);
	return near;
}

/* Each queue's search of a large cluster goes on from the node where its last one ended. */
static bool take_next_node(struct bid *bid, struct task *task, node_state_list node_states)
{
	struct draft *draft = bid->draft;
	size_t *next = map_get_at(&draft->next_nodes, bid->party->account);
	if (!next) {
		next = NEW(draft->session->arena, size_t);
		map_put_at(draft->session->arena, &draft->next_nodes, bid->party->account, next);
	}
	for (size_t i = 0; i < node_states.count; i++, ++*next)
		if (take_node(bid, task, node_states.items[*next % node_states.count]))
			return true;
	return false;
}

static bool find_node(struct bid *bid, struct task *task)
{
	bid->task = task;
	node_state_list node_states = nodes_to_try(bid);
	if (!is_reclaim(bid) && has(bid, PREEMPT_CAN_REPRIEVE) &&
	    plugin_flag(preempt_settings(bid), "enableTopologyAwarePreemption", bid->scheduler->release,
	                false))
		return take_least_harmful(bid, task, node_states);
	if (node_states.count > ALWAYS_TESTED_NODES)
		return take_next_node(bid, task, node_states);
	node_states = in_order_of_trial(bid, node_states);
	EACH(node_state, node_states)
		if (take_node(bid, task, node_state))
			return true;
	return false;
}

struct grounds bar_to_pod(const struct bid *bid, struct task *task)
{
	if (task->shape->spec->never_preempts && has(bid, HONOURS_NEVER))
		return (struct grounds){.ground = GROUND_SETTING,
		                        .queue = {KIND_PRIORITY_CLASS, task->shape->spec->priority_class},
		                        .setting = NEVER_PREEMPTS};
	if (is_reclaim(bid))
		return bar_to_reclaim(bid, (task_list){&task, 1, 1});
	if (task_is_nominated(task) && has(bid, NOMINATION_ENDS_PREEMPTION))
		return (struct grounds){.ground = GROUND_SETTING, .setting = IS_NOMINATED};
	return (struct grounds){0};
}

static bool wants_more(const struct bid *bid)
{
	const struct party *party = bid->party;
	return (is_reclaim(bid) && has(bid, RECLAIM_SERVES_EVERY_POD)) ||
	       gang_is_starving(bid->scheduler, party->gang, party->placed + party->promised);
}

void evict_pod_by_pod(struct bid *bid)
{
	const struct pod_shape *failed = NULL;
	EACH(task, bid->pending) {
		if (!wants_more(bid))
			break;
		if (task->shape == failed)
			continue;
		struct grounds bar = bar_to_pod(bid, task);
		if (!bar.ground && find_node(bid, task))
			continue;
		if (!bid->stuck) {
			bid->stuck = task;
			bid->bar = bar;
		}
		failed = bar.ground ? NULL : task->shape;
		if (is_reclaim(bid) && has(bid, RECLAIM_IGNORES_GANG))
			break;
	}
}

void promise_free_room(struct bid *bid)
{
	bid->spares_all = true;
	EACH(task, bid->pending)
		if (bar_to_pod(bid, task).ground ||
		    !queue_takes(bid->draft->session, bid->party->gang, task) || !find_node(bid, task)) {
			bid->stuck = task;
			break;
		}
}
