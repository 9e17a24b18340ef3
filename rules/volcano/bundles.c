#include "rules/volcano/bundles.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/victims.h"

static int by_priority_and_uid(const void *left, const void *right)
{
	const struct task *a = ((const struct candidate *)left)->task,
					  *b = ((const struct candidate *)right)->task;
	if (task_priority(a) != task_priority(b))
		return COMPARE(task_priority(a), task_priority(b));
	return text_compare(a->pod ? a->pod->meta.uid : NULL, b->pod ? b->pod->meta.uid : NULL);
}

static double worth_to(const struct vector *wanted, const struct vector *amounts, double most)
{
	double worth = 0;
	EACH_DIMENSION(d, vector_keys(wanted))
		if (wanted->at[d] >= EPSILON)
			worth += fmin(amounts->at[d] / wanted->at[d], most);
	return worth;
}

static double yield_of(const struct bundle *bundle, const struct vector *wanted)
{
	struct vector freed = {0}, lost = {0};
	EACH_AT(candidate, bundle->candidates)
		vector_add_demand(&freed, candidate->task->shape->demand, 1);
	EACH(task, bundle->party->gang->tasks)
		vector_add_demand(&lost, task->shape->demand, task->state != TASK_GONE);
	return worth_to(wanted, &freed, 1) / worth_to(wanted, &lost, INFINITY);
}

/* A pod can be spared if its gang is as whole without it as it was before. */
static struct bundle *split_off_rest(struct bid *bid, struct bundle *spare)
{
	struct party *party = spare->party;
	int64_t minimum = party->gang->group->min_member, placed = party->placed;
	struct bundle *rest = NEW(bid->scratch, struct bundle);
	*rest = (struct bundle){.bid = bid, .party = party, .breaks_gang = true};
	size_t kept = 0;
	SORT(spare->candidates, by_priority_and_uid);
	EACH(candidate, spare->candidates) {
		candidate.task->state = TASK_RELEASING;
		bool is_spare = party->placed < minimum ||
		                (placed > minimum && gang_is_whole(bid->scheduler, party->gang));
		if (is_spare) {
			spare->candidates.items[kept++] = candidate;
			placed--;
		} else {
			candidate.task->state = TASK_BOUND;
			PUSH(bid->scratch, rest->candidates, candidate);
		}
	}
	spare->candidates.count = kept;
	EACH_AT(candidate, spare->candidates)
		candidate->task->state = TASK_BOUND;
	return rest;
}

static int by_turn(const void *left, const void *right)
{
	const struct bundle *a = *(struct bundle *const *)left, *b = *(struct bundle *const *)right;
	const struct bid *bid = a->bid;
	const struct object *a_group = &a->party->gang->group->meta,
						*b_group = &b->party->gang->group->meta;
	if (a->breaks_gang != b->breaks_gang)
		return COMPARE(a->breaks_gang, b->breaks_gang);
	if (!bid->action->crosses_queues) {
		int order =
			compare_ranks(party_rank(bid->draft, b->party), party_rank(bid->draft, a->party));
		return order ? order : object_compare_age(b_group, a_group);
	}
	if (a->party->account != b->party->account)
		return compare_victim_queues(bid, a->party->account, b->party->account);
	if (a->yield != b->yield)
		return COMPARE(b->yield, a->yield);
	int order = text_compare(a_group->namespace, b_group->namespace);
	return order ? order : text_compare(a_group->name, b_group->name);
}

static bundle_list bundles_by_job(struct bid *bid, const struct network_domain *domain)
{
	bundle_list bundles = {0};
	struct map by_party = {0};
	bid->candidates.count = 0;
	EACH(node_state, domain->node_states)
		if (!map_get_at(&bid->scheduler->scope.unseen, node_state))
			add_candidates(bid, node_state, &bid->candidates);
	EACH(candidate, bid->candidates) {
		struct bundle *bundle = map_get_at(&by_party, candidate.party);
		if (!bundle) {
			bundle = NEW(bid->scratch, struct bundle);
			*bundle = (struct bundle){.bid = bid, .party = candidate.party};
			map_put_at(bid->scratch, &by_party, candidate.party, bundle);
			PUSH(bid->scratch, bundles, bundle);
		}
		PUSH(bid->scratch, bundle->candidates, candidate);
	}
	return bundles;
}

/* A gang is broken only if the plugins allow every pod of the bundle. */
static bundle_list allowed_bundles(struct bid *bid, bundle_list bundles)
{
	const struct plugin *settings = action_settings(&bid->scheduler->config, bid->action->name);
	bool may_break = plugin_flag(settings, "allowWholeBundle", bid->scheduler->release, true);
	candidate_list *allowed = &bid->candidates;
	allowed->count = 0;
	EACH(bundle, bundles)
		EACH(candidate, bundle->candidates)
			PUSH(bid->scratch, *allowed, candidate);
	poll_plugins(bid, allowed);
	bundle_list kept = {0};
	size_t next = 0;
	EACH(bundle, bundles) {
		size_t count = 0;
		EACH(candidate, bundle->candidates)
			if (next < allowed->count && allowed->items[next].task == candidate.task)
				bundle->candidates.items[count++] = allowed->items[next++];
		if (count && (!bundle->breaks_gang || (may_break && count == bundle->candidates.count)))
			PUSH(bid->scratch, kept, bundle);
		bundle->candidates.count = count;
	}
	return kept;
}

bundle_list bundles_in(struct bid *bid, const struct network_domain *domain,
                       const struct vector *wanted)
{
	bundle_list bundles = bundles_by_job(bid, domain);
	for (size_t i = bundles.count; i--;) {
		struct bundle *rest = split_off_rest(bid, bundles.items[i]);
		rest->yield = yield_of(rest, wanted);
		PUSH(bid->scratch, bundles, rest);
	}
	SORT(bundles, by_turn);
	return allowed_bundles(bid, bundles);
}
