#include "rules/volcano/protections.h"

#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/gang_eviction.h"
#include "rules/volcano/victims.h"

bool may_evict_past(const struct volcano_scheduler *scheduler, enum cause_id gate)
{
	return (gate == CAUSE_NODES_FULL || gate == CAUSE_QUEUE_DESERVED ||
	        gate == CAUSE_QUEUE_CAPABILITY || gate == CAUSE_NO_TOPOLOGY_DOMAIN ||
	        gate == CAUSE_CLUSTER_OVERCOMMITTED) &&
	       evicting_actions(scheduler).count;
}

/* Empty between questions, which share what it has learnt. */
static struct draft *draft_to_ask(struct session *session)
{
	struct draft *draft = map_get_at(&session->world->of_cycle, session);
	if (!draft) {
		draft = draft_open(session);
		map_put_at(session->arena, &session->world->of_cycle, session, draft);
	}
	return draft;
}

typedef LIST(struct bid) bid_list;

static bid_list bids_for(struct session *session, struct gang *gang)
{
	evicting_action_list actions = evicting_actions(session->scheduler);
	bid_list bids = {0};
	EACH(action, actions) {
		struct bid bid = bid_open(draft_to_ask(session), action, session->arena);
		bid_for(&bid, gang);
		if (bid.party)
			PUSH(session->arena, bids, bid);
	}
	return bids;
}

bool has_pods_to_evict(struct session *session, struct gang *gang)
{
	bid_list bids = bids_for(session, gang);
	EACH_AT(bid, bids)
		if (has_any_victim(bid))
			return true;
	return false;
}

const char *unmodelled_eviction(struct session *session, struct gang *gang)
{
	evicting_action_list actions = evicting_actions(session->scheduler);
	bool is_modelled = true;
	EACH(action, actions)
		is_modelled = is_modelled && !unmodelled_in(session->scheduler, action);
	bid_list bids = is_modelled ? (bid_list){0} : bids_for(session, gang);
	EACH_AT(bid, bids)
		if (bid->unmodelled && has_any_victim(bid))
			return arena_printf(session->arena, "Volcano's %s %s", bid->action->name,
			                    bid->unmodelled);
	return NULL;
}

static task_list pods_in_the_way(const struct bid *bid, const char *resource)
{
	struct world *world = bid->scheduler->world;
	int dimension = resource ? dimension_of(&world->dimensions, resource) : DIM_PODS;
	struct map seen = {0};
	task_list holders = {0};
	EACH(task, bid->pending) {
		if (demand_amount(task->shape->demand, dimension) <= 0)
			continue;
		const node_state_list *node_states =
			matching_nodes(&(struct node_query){world, &bid->policy, task});
		if (map_get_at(&seen, node_states))
			continue;
		map_put_at(bid->scratch, &seen, node_states, task);
		EACH(node_state, *node_states) {
			if (map_get_at(&seen, node_state))
				continue;
			map_put_at(bid->scratch, &seen, node_state, task);
			EACH(other, node_state->tasks)
				if (other->state == TASK_BOUND && other->job_state != task->job_state &&
				    demand_amount(other->shape->demand, dimension) > 0)
					PUSH(bid->scratch, holders, other);
		}
	}
	return holders;
}

/* Room that is too small for a pod counts for nothing. */
static double lacking_of(const struct bid *bid, const char *resource)
{
	struct world *world = bid->scheduler->world;
	int dimension = resource ? dimension_of(&world->dimensions, resource) : DIM_PODS;
	struct packing packing = {.arena = bid->scratch, .world = world, .policy = &bid->policy};
	batch_list batches = batches_of(&packing, bid->pending);
	double lacking = 0;
	EACH_AT(batch, batches)
		lacking += (double)(batch->tasks.count -
		                    attempt_alone(&(struct attempt){.packing = packing}, batch)) *
		           demand_amount(batch->shape->demand, dimension);
	return dimension_units(dimension, lacking);
}

static bool reaches(const struct bid *bid, struct task *task)
{
	const struct party *party = party_of(bid->draft, task->gang);
	return party && bid->action->crosses_queues == (party->account != bid->party->account);
}

/* Plays the action, and keeps in the bid what stopped it. */
static void play(struct bid *bid)
{
	bid->bar = bar_to_bid(bid);
	if (!bid->bar.ground)
		bid_try(bid);
	draft_undo(bid->draft, 0);
	bid->task = bid->stuck ? bid->stuck : bid->pending.items[0];
}

/* No ground, and no leave, if every action that reaches the pod is barred. */
static struct opinion opinion_of_all(bid_list bids, struct task *task)
{
	struct opinion found = {0};
	bool is_reached = false;
	EACH_AT(bid, bids) {
		is_reached = is_reached || reaches(bid, task);
		if (reaches(bid, task) && !bid->bar.ground && !found.allows)
			found = opinion_on(bid, task);
	}
	return is_reached ? found : screen_pod(bids.items, task);
}

static void add_bars(struct futility *futility, bid_list bids, task_list holders)
{
	EACH_AT(bid, bids) {
		bool has_holders = false;
		EACH(task, holders)
			has_holders = has_holders || reaches(bid, task);
		if (has_holders && bid->bar.ground)
			PUSH(bid->scratch, futility->bars, (struct barred_action){bid->action, bid->bar});
	}
}

/* One after another, since each eviction brings its gang and its queue nearer to their floors. */
static void count_evictable(struct futility *futility, bid_list bids, task_list holders)
{
	struct draft *draft = bids.items[0].draft;
	const struct task *stuck = NULL;
	EACH(task, holders)
		if (opinion_of_all(bids, task).allows)
			draft_evict(draft, task, (struct grounds){0});
	futility->futile.evictable_pods = draft->moves.count;
	EACH_AT(bid, bids)
		stuck = stuck || bid->bar.ground ? stuck : bid->stuck;
	if (draft->moves.count)
		promise_whole_gang(bids.items);
	if (draft->moves.count > futility->futile.evictable_pods)
		futility->stuck = stuck;
	draft_undo(draft, 0);
}

struct futility find_futility(struct session *session, struct gang *gang, const char *resource)
{
	struct futility futility = {.futile.by = "Volcano"};
	bid_list bids = bids_for(session, gang);
	if (!bids.count || !bids.items[0].pending.count)
		return futility;
	futility.is_at_minimum =
		bids.items[0].party->placed &&
		!gang_is_starving(session->scheduler, gang, bids.items[0].party->placed);
	if (futility.is_at_minimum)
		return futility;
	task_list holders = pods_in_the_way(bids.items, resource);
	EACH_AT(bid, bids)
		play(bid);
	add_bars(&futility, bids, holders);
	futility.lacking = lacking_of(bids.items, resource);
	futility.lowest_priority = INT64_MAX;
	EACH(task, holders) {
		const struct party *party = party_of(bids.items[0].draft, task->gang);
		if (party && party->account == bids.items[0].party->account)
			futility.lowest_priority = LESSER(futility.lowest_priority, party->priority);
		struct opinion opinion = opinion_of_all(bids, task);
		if (!opinion.allows && opinion.grounds.ground)
			add_protection(session->world, &futility.futile,
			               (struct protection){task->job_state, opinion.grounds, 1});
	}
	count_evictable(&futility, bids, holders);
	return futility;
}
