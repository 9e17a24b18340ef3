#include "rules/volcano/evictions.h"

#include "core/base/text.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/failed_asks.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/gang_eviction.h"
#include "rules/volcano/network.h"
#include "rules/volcano/pod_eviction.h"
#include "rules/volcano/predicates.h"
#include "rules/volcano/victims.h"

static const struct evicting_action all_actions[] = {
	{"preempt", false, false},
	{"reclaim", true, false},
	{"gangpreempt", false, true},
	{"gangreclaim", true, true},
};

/*
 * The scheduler throws the dice anew in each cycle for the order of a node's pods. It keeps to the
 * order of the nodes more often than not, so the throws that change it only show what may differ.
 */
enum { LIKELY_THROWS = 12, ALL_THROWS = 24 };

const struct evicting_action *evicting_action_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_actions); i++)
		if (text_equal(all_actions[i].name, name))
			return &all_actions[i];
	return NULL;
}

evicting_action_list evicting_actions(const struct volcano_scheduler *scheduler)
{
	evicting_action_list actions = {0};
	EACH(name, scheduler->config.actions)
		if (evicting_action_named(name))
			PUSH(&scheduler->world->cycle, actions, evicting_action_named(name));
	return actions;
}

struct bid bid_open(struct draft *draft, const struct evicting_action *action,
                    struct arena *scratch)
{
	struct volcano_scheduler *scheduler = draft->session->scheduler;
	return (struct bid){.draft = draft,
	                    .scheduler = scheduler,
	                    .scratch = scratch,
	                    .action = action,
	                    .voters = voters_of(scheduler, action),
	                    .unmodelled = unmodelled_in(scheduler, action)};
}

void bid_for(struct bid *bid, struct gang *gang)
{
	bid->party = party_of(bid->draft, gang);
	bid->policy = volcano_node_policy(bid->scheduler, gang);
	bid->pending =
		tasks_by_index(bid->scratch, gang_pending_tasks(bid->scratch, bid->scheduler, gang));
}

struct grounds bar_to_bid(const struct bid *bid)
{
	const struct evicting_action *action = bid->action;
	if (action->weighs_gangs)
		return action->crosses_queues ? bar_to_reclaim(bid, bid->pending) : (struct grounds){0};
	if (!action->crosses_queues && actions_have(bid->scheduler, PREEMPT_SKIPS_TOPOLOGY) &&
	    gang_has_topology(bid->scheduler, bid->party->gang))
		return (struct grounds){.ground = GROUND_SETTING, .setting = HAS_TOPOLOGY};
	struct grounds bar = {0};
	EACH(task, bid->pending) {
		bar = bar_to_pod(bid, task);
		if (!bar.ground)
			break;
	}
	return bar;
}

bool bid_try(struct bid *bid)
{
	size_t kept = bid->draft->moves.count;
	bid->stuck = bid->task = NULL;
	if (bid->action->weighs_gangs)
		evict_by_gangs(bid);
	else
		evict_pod_by_pod(bid);
	bool needs_no_gang = bid->action->crosses_queues && !bid->action->weighs_gangs &&
	                     actions_have(bid->scheduler, RECLAIM_IGNORES_GANG);
	return bid->draft->moves.count > kept &&
	       (needs_no_gang || gang_is_promised(bid->scheduler, bid->party->gang));
}

/* Pods that are yet to be created tie on age, and their uids then decide which kind goes first. */
static void set_luck(struct bid *bid, task_list pending, unsigned throw)
{
	bid->luck = (struct luck){.pods = throw, .nodes = throw < LIKELY_THROWS ? 0 : throw};
	bid->pending = pending;
	struct task *last = pending.items[pending.count - 1];
	if (!bid->luck.nodes || throw % 2 || last->pod ||
	    task_priority(last) != task_priority(pending.items[0]))
		return;
	bid->pending = (task_list){0};
	PUSH(bid->scratch, bid->pending, last);
	for (size_t i = 0; i + 1 < pending.count; i++)
		PUSH(bid->scratch, bid->pending, pending.items[i]);
}

/* The same for the same set of jobs, and never 0. */
static uint64_t digest_of_victims(const struct bid *bid, size_t first)
{
	struct map seen = {0};
	uint64_t digest = 1;
	for (size_t i = first; i < bid->draft->moves.count; i++) {
		const struct task *task = bid->draft->moves.items[i].task;
		if (task->trial_node || map_get_at(&seen, task->job_state))
			continue;
		map_put_at(bid->scratch, &seen, task->job_state, task);
		digest += by_luck(1, (uintptr_t)task->job_state);
	}
	return digest;
}

struct outcome {
	bool succeeds, may_differ;
};

/* Leaves the likeliest outcome in the draft, if it is a success. */
static struct outcome try_luck(struct bid *bid)
{
	const struct world *world = bid->scheduler->world;
	bool is_sampled = bid->scheduler->scope.seen.count > ALWAYS_TESTED_NODES;
	size_t kept = bid->draft->moves.count;
	task_list pending = bid->pending;
	uint64_t digests[ALL_THROWS] = {0};
	unsigned best = 0, most = 0, throw = 0;
	for (; throw < ALL_THROWS && (throw < LIKELY_THROWS || most); throw ++) {
		set_luck(bid, pending, throw);
		bool succeeds = bid_try(bid);
		/* Once other work has ended, nobody is told who the victims are. */
		if (succeeds && (is_sampled || world->round))
			return (struct outcome){true, true};
		digests[throw] = succeeds ? digest_of_victims(bid, kept) : 0;
		draft_undo(bid->draft, kept);
		if (!succeeds && !most && (is_sampled || !bid->met_chance))
			break;
		unsigned alike = 0;
		for (unsigned earlier = 0; succeeds && earlier <= throw &&throw < LIKELY_THROWS; earlier++)
			alike += digests[earlier] == digests[throw];
		best = alike > most ? throw : best;
		most = GREATER(most, alike);
	}
	struct outcome outcome = {.succeeds = most};
	for (unsigned i = 0; i < ALL_THROWS; i++)
		outcome.may_differ |= digests[i] && digests[i] != digests[best];
	set_luck(bid, pending, best);
	if (outcome.succeeds)
		bid_try(bid);
	return outcome;
}

/* Its victim's new pod has taken the room back, and would do so again and again. */
static bool goes_in_circles(const struct bid *bid, size_t first)
{
	const struct world *world = bid->scheduler->world;
	for (size_t i = first; i < bid->draft->moves.count; i++) {
		const struct task *task = bid->draft->moves.items[i].task;
		EACH(loss, task->job_state->losses)
			if (!task->trial_node && (task->was_evicted || !task->pod) &&
			    loss->round == world->round && loss->beneficiary == bid->party->gang->job_state)
				return true;
	}
	return false;
}

static enum preference preference_of(const struct evicting_action *action)
{
	if (action->weighs_gangs)
		return PREFERS_SPARE_PODS;
	return action->crosses_queues ? PREFERS_FIRST_NODE : PREFERS_BEST_NODE;
}

static void let_stand(struct bid *bid, size_t first, bool may_differ)
{
	struct draft *draft = bid->draft;
	struct eviction *terms = NEW(draft->session->arena, struct eviction);
	*terms = (struct eviction){.beneficiary = bid->pending.items[0]->job_state,
	                           .stage = STAGE_ALLOCATE,
	                           .by = "Volcano",
	                           .rule = bid->action->name,
	                           .preference = preference_of(bid->action),
	                           .may_differ = may_differ};
	for (size_t i = first; i < draft->moves.count; i++)
		if (!draft->moves.items[i].task->trial_node)
			draft->moves.items[i].terms = terms;
}

static bool may_bid(const struct bid *bid, struct gang *gang)
{
	const struct party *party = party_of(bid->draft, gang);
	bool serves_any =
		bid->action->crosses_queues && actions_have(bid->scheduler, RECLAIM_SERVES_EVERY_POD);
	return (serves_any ||
	        gang_is_starving(bid->scheduler, gang, party->placed + party->promised)) &&
	       session_serves(bid->draft->session, gang) && !queue_is_shut(bid->draft->session, gang) &&
	       !gang_invalidity(bid->scheduler, gang).reason;
}

/* `serve` returns false if it got nothing. The template is that of the action. */
static void serve_each(const struct bid *template, gang_list gangs, const void *purpose,
                       bool (*serve)(struct bid *bid))
{
	struct world *world = template->scheduler->world;
	EACH(gang, gangs) {
		struct bid bid = *template;
		if (!may_bid(&bid, gang))
			continue;
		arena_reset(bid.scratch);
		bid_for(&bid, gang);
		if (!bid.pending.count)
			continue;
		struct ask ask = ask_of(world, &bid.policy, gang, bid.pending);
		ask_list *failed = failed_asks(world, purpose, bid.party->account, bid.party->priority);
		if (!ask_is_hopeless(failed, &ask) && !serve(&bid))
			note_failed_ask(world, failed, ask);
	}
}

static bool evict_for(struct bid *bid)
{
	struct draft *draft = bid->draft;
	size_t kept = draft->moves.count;
	if (bar_to_bid(bid).ground || !(draft->precedes_allocate || has_any_victim(bid)))
		return false;
	struct outcome outcome = try_luck(bid);
	if (outcome.succeeds && goes_in_circles(bid, kept))
		draft_undo(draft, kept);
	else if (outcome.succeeds)
		let_stand(bid, kept, outcome.may_differ);
	return outcome.succeeds;
}

static bool hold_free_room_for(struct bid *bid)
{
	size_t kept = bid->draft->moves.count;
	if (!bar_to_bid(bid).ground)
		promise_free_room(bid);
	return bid->draft->moves.count > kept;
}

static bool await_for(struct bid *bid)
{
	size_t kept = bid->draft->moves.count;
	promise_whole_gang(bid);
	return bid->draft->moves.count > kept;
}

void await_terminating_pods(struct draft *draft, bool (*takes_part)(const struct gang *gang))
{
	if (!draft->has_terminating_pods)
		return;
	struct arena scratch = {0};
	struct bid template = bid_open(draft, all_actions, &scratch);
	struct lineup lineup = lineup_of(draft->session, takes_part);
	for (gang_list gangs; (gangs = lineup_next_queue(&lineup)).count;)
		serve_each(&template, gangs, draft, await_for);
	arena_release(&scratch);
}

void run_evicting_action(struct draft *draft, const struct evicting_action *action,
                         bool (*takes_part)(const struct gang *gang))
{
	struct session *session = draft->session;
	struct arena scratch = {0};
	struct bid template = bid_open(draft, action, &scratch);
	struct lineup lineup = lineup_of(session, takes_part);
	for (gang_list gangs; !template.unmodelled && (gangs = lineup_next_queue(&lineup)).count;) {
		if (action->crosses_queues && queue_is_overused(session, gangs.items[0]))
			continue;
		serve_each(&template, gangs, action, evict_for);
		if (!action->crosses_queues && !action->weighs_gangs)
			serve_each(&template, gangs, &template, hold_free_room_for);
	}
	arena_release(&scratch);
}
