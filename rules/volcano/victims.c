#include "rules/volcano/victims.h"

#include "core/base/text.h"
#include "core/objects/component.h"

static struct opinion spared(enum ground ground, const struct account *account, const char *setting)
{
	return (struct opinion){.grounds = {.ground = ground,
	                                    .queue = name_of(account ? &account->queue->meta : NULL),
	                                    .setting = setting}};
}

static bool is_marked_safe(const char *mark, bool by_default)
{
	return mark ? !text_among(mark, TRUE_WORDS) : by_default;
}

static bool is_preemptable(const struct bid *bid, const struct task *task)
{
	const struct object *group = &task->gang->group->meta;
	return !is_marked_safe(task_setting(task, PREEMPTABLE_KEY),
	                       !volcano_has(&bid->scheduler->rules, PREEMPTABLE_BY_DEFAULT)) &&
	       !(bid->action->weighs_gangs &&
	         is_marked_safe(text_or(label_value(group->annotations, PREEMPTABLE_KEY),
	                                label_value(group->labels, PREEMPTABLE_KEY)),
	                        false));
}

struct opinion screen_pod(const struct bid *bid, struct task *task)
{
	const struct party *party = party_of(bid->draft, task->gang), *own = bid->party;
	bool crosses = bid->action->crosses_queues;
	if (!party)
		return spared(GROUND_SETTING, NULL, "no PodGroup of Volcano's");
	if (crosses == (party->account == own->account))
		return spared(crosses ? GROUND_IN_SAME_QUEUE : GROUND_IN_OTHER_QUEUE, party->account, NULL);
	if (crosses && !party->account->queue->reclaimable)
		return spared(GROUND_SETTING, party->account, UNRECLAIMABLE);
	if (!is_preemptable(bid, task))
		return spared(GROUND_SETTING, NULL,
		              volcano_has(&bid->scheduler->rules, PREEMPTABLE_BY_DEFAULT)
		                  ? PREEMPTABLE_KEY ": \"false\""
		                  : "no " PREEMPTABLE_KEY ": \"true\"");
	const struct pod *pod = task->was_evicted ? NULL : task->pod;
	if (crosses && pod && pod->node_name && pod->phase != POD_RUNNING)
		return spared(GROUND_SETTING, NULL, "pods that do not run yet, which reclaim passes over");
	if (party == own || task->state != TASK_BOUND || task->job_state->is_parked ||
	    (own->gang && !may_evict(bid->scheduler->world, own->gang->job_state, task->job_state)))
		return spared(GROUND_NONE, NULL, NULL);
	if (crosses || !bid->action->weighs_gangs)
		return (struct opinion){.allows = true};
	return compare_priorities(party, own);
}

void add_candidates(struct bid *bid, const struct node_state *node_state, candidate_list *found)
{
	EACH(task, node_state->tasks) {
		struct opinion opinion = task->gang ? screen_pod(bid, task) : (struct opinion){0};
		if (opinion.allows)
			PUSH(
				bid->scratch, *found,
				(struct candidate){task, party_of(bid->draft, task->gang), opinion.grounds, false});
	}
}

static size_t shared_depth(const struct account *a, const struct account *b)
{
	size_t depth = 0;
	for (const struct account *above = a ? a->parent : NULL; above; above = above->parent)
		for (const struct account *other = b->parent; other; other = other->parent)
			depth += above == other;
	return depth;
}

int compare_victim_queues(const struct bid *bid, const struct account *a, const struct account *b)
{
	/* In a tree, the bidder's nearest relatives give first. */
	int kinship =
		COMPARE(shared_depth(bid->party->account, b), shared_depth(bid->party->account, a));
	return kinship ? kinship : compare_queues(bid->draft->session, b, a);
}

static bool goes_before(const struct bid *bid, const struct candidate *a, const struct candidate *b)
{
	int order = 0;
	if (a->party->account != b->party->account &&
	    actions_have(bid->scheduler, VICTIM_QUEUES_ARE_ORDERED))
		order = compare_victim_queues(bid, a->party->account, b->party->account);
	if (!order && a->party != b->party)
		order = compare_ranks(party_rank(bid->draft, b->party), party_rank(bid->draft, a->party));
	if (!order && !actions_have(bid->scheduler, VICTIM_JOBS_TIE_BY_POD))
		order = object_compare_age(&b->party->gang->group->meta, &a->party->gang->group->meta);
	return (order ? order : compare_tasks(bid->scheduler, b->task, a->task)) < 0;
}

static void swap(struct candidate *a, struct candidate *b)
{
	struct candidate kept = *a;
	*a = *b;
	*b = kept;
}

/* The order is not transitive, so it is not one for qsort. */
void bring_forward(const struct bid *bid, struct candidate *candidates, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (goes_before(bid, &candidates[i], candidates))
			swap(&candidates[i], candidates);
}

/* The scheduler keeps a node's pods in a hash table. */
static void shuffle(const struct bid *bid, candidate_list *candidates)
{
	for (size_t i = 1; i < candidates->count && bid->luck.pods; i++) {
		size_t index =
			i + (candidates->items[i].task->node_state->index + bid->draft->moves.count) *
					candidates->count;
		swap(&candidates->items[i], &candidates->items[by_luck(bid->luck.pods, index) % (i + 1)]);
	}
}

static int weight_of(enum ground ground)
{
	if (ground == GROUND_BEYOND_GANG_MINIMUM || ground == GROUND_AT_GANG_MINIMUM)
		return 2;
	if (ground == GROUND_KEEPS_LARGER_SHARE || ground == GROUND_LOSES_SHARE)
		return 1;
	return ground ? 3 : 0;
}

struct tally_of_votes {
	size_t allowed;  /* by this plugin */
	size_t standing; /* by it, and by those before it */
};

/* With `is_first`, what earlier plugins said is forgotten. */
static struct tally_of_votes ask_voter(struct bid *bid, const struct voter *voter,
                                       candidate_list *candidates, bool is_first)
{
	struct tally_of_votes votes = {0};
	for (size_t i = 0; voter->sorts && i < candidates->count; i++)
		bring_forward(bid, &candidates->items[i], candidates->count - i);
	bid->first_tried = bid->draft->moves.count;
	EACH_AT(candidate, *candidates) {
		struct opinion opinion = voter->judge(bid, candidate);
		candidate->is_allowed = opinion.allows && (is_first || candidate->is_allowed);
		if (opinion.allows &&
		    weight_of(opinion.grounds.ground) > weight_of(candidate->grounds.ground))
			candidate->grounds = opinion.grounds;
		votes.allowed += opinion.allows;
		votes.standing += candidate->is_allowed;
		if (voter->keeps_count && (opinion.allows || voter->counts_refused))
			draft_evict(bid->draft, candidate->task, opinion.grounds);
	}
	draft_undo(bid->draft, bid->first_tried);
	bid->met_chance |= voter->keeps_count && !voter->sorts && !bid->action->weighs_gangs &&
	                   votes.allowed && votes.allowed < candidates->count;
	return votes;
}

/*
 * The first tier that leaves any pod decides. A plugin that allows none ends its tier. If two allow
 * different pods, the scheduler takes the empty result for no result, and the next plugin has the
 * say alone.
 */
void poll_plugins(struct bid *bid, candidate_list *candidates)
{
	bool is_final = actions_have(bid->scheduler, EMPTIED_TIER_IS_FINAL), has_begun = false;
	size_t standing = 0, tier = 0, ended_tier = SIZE_MAX;
	if (!bid->action->weighs_gangs)
		shuffle(bid, candidates);
	EACH_AT(voter, bid->voters) {
		if (!candidates->count || (standing && voter->tier != tier))
			break;
		tier = voter->tier;
		if (tier == ended_tier || (is_final && has_begun && !standing))
			continue;
		EACH_AT(candidate, *candidates)
			if (!standing && !bid->action->weighs_gangs)
				candidate->grounds = (struct grounds){0};
		struct tally_of_votes votes = ask_voter(bid, voter, candidates, !standing);
		standing = votes.standing;
		has_begun = has_begun || votes.allowed;
		ended_tier = votes.allowed ? ended_tier : tier;
	}
	size_t kept = 0;
	EACH_AT(candidate, *candidates)
		if (standing && candidate->is_allowed)
			candidates->items[kept++] = *candidate;
	candidates->count = kept;
}

struct opinion opinion_on(struct bid *bid, struct task *task)
{
	struct opinion screened = screen_pod(bid, task);
	struct candidate candidate = {task, party_of(bid->draft, task->gang), screened.grounds, false};
	candidate_list alone = {&candidate, 1, 1};
	if (!screened.allows)
		return screened;
	poll_plugins(bid, &alone);
	if (alone.count)
		return (struct opinion){true, candidate.grounds};
	struct opinion weightiest = spared(GROUND_SETTING, NULL, "no plugin's vote to evict it");
	int most = 0;
	EACH_AT(voter, bid->voters) {
		struct opinion opinion = voter->judge(bid, &candidate);
		if (!opinion.allows && weight_of(opinion.grounds.ground) > most) {
			most = weight_of(opinion.grounds.ground);
			weightiest = opinion;
		}
	}
	return weightiest;
}

static bool any_node_of(struct bid *bid, const struct gang *gang, struct map *polled)
{
	EACH(task, gang->tasks) {
		if (task->state != TASK_BOUND || !task->node_state || map_get_at(polled, task->node_state))
			continue;
		map_put_at(bid->scratch, polled, task->node_state, task);
		bid->candidates.count = 0;
		add_candidates(bid, task->node_state, &bid->candidates);
		/* A plugin that is not modelled may allow anything. Old releases allow no more than new. */
		if (!bid->unmodelled || !actions_have(bid->scheduler, EVICTION_IS_MODELLED))
			poll_plugins(bid, &bid->candidates);
		if (bid->candidates.count)
			return true;
	}
	return false;
}

bool has_any_victim(const struct bid *bid)
{
	struct session *session = bid->draft->session;
	bool crosses = bid->action->crosses_queues;
	struct party anyone = {.account = crosses ? NULL : bid->party->account,
	                       .priority = crosses ? 0 : bid->party->priority};
	const int64_t key[] = {(intptr_t)bid->action, (intptr_t)anyone.account, anyone.priority};
	const bool *known = map_get_bytes(&bid->draft->has_victims, key, sizeof(key));
	if (known)
		return *known;
	struct bid supposed = *bid;
	supposed.party = &anyone;
	supposed.task = NULL;
	supposed.candidates = (candidate_list){0};
	struct map polled = {0};
	bool found = false;
	EACH(account, session->main->accounts)
		for (size_t i = 0;
		     !found && (crosses || account == anyone.account) && i < account->gangs.count; i++)
			found = any_node_of(&supposed, account->gangs.items[i], &polled);
	*map_slot_bytes(session->arena, &bid->draft->has_victims,
	                arena_copy(session->arena, key, sizeof(key)), sizeof(key)) =
		arena_copy(session->arena, &found, sizeof(found));
	return found;
}
