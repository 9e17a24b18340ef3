#include "rules/volcano/proportion.h"

/* The CRD's limit. */
enum { HEAVIEST = 65535 };
/* Rounding can keep tiny amounts moving long after the result is settled. */
enum { MOST_ROUNDS = 500 };

static void cap_or_forget_scalars(struct vector *vector, const struct vector *ceiling)
{
	vector_cap_all(vector, ceiling);
	if (!ceiling->scalars)
		vector_drop_zeros(vector);
}

/* v1.4, which has no guarantee. Both of these return whether the queue is met. */
static bool settle_by_raw_capability(struct queue_sums *queue_sums, struct account *account)
{
	struct vector *deserved = &account->deserved, capped = *deserved;
	vector_cap_listed(&capped, &account->capability);
	bool lacks_key = account->capability.scalars & ~deserved->scalars &&
	                 volcano_suffers(queue_sums->rules, CAPABILITY_NEEDS_EVERY_KEY);
	if (account->has_capability && (lacks_key || !vector_within(deserved, &capped))) {
		*deserved = capped;
		if (volcano_suffers(queue_sums->rules, OMITTED_CAPABILITY_IS_ZERO))
			cap_or_forget_scalars(deserved, &account->capability);
		cap_or_forget_scalars(deserved, &account->request);
		return true;
	}
	if (vector_within(&account->request, deserved)) {
		cap_or_forget_scalars(deserved, &account->request);
		return true;
	}
	if (account->request.scalars)
		vector_cap_listed(deserved, &account->request);
	else
		vector_cap_all(deserved, &account->request);
	return false;
}

static bool settle(struct queue_sums *queue_sums, struct account *account,
                   const struct vector *before)
{
	bool guarantee_comes_last = volcano_has(queue_sums->rules, GUARANTEE_AFTER_MET);
	vector_cap_listed(&account->deserved, &account->real_capability);
	vector_cap_all(&account->deserved, &account->request);
	if (!guarantee_comes_last)
		account_honour_guarantee(queue_sums, account);
	bool met = vector_within(&account->request, &account->deserved) ||
	           vector_equal(&account->deserved, before);
	if (guarantee_comes_last)
		account_honour_guarantee(queue_sums, account);
	return met;
}

static bool take_share(struct queue_sums *queue_sums, struct account *account,
                       struct share_round *round, struct vector *gained, struct vector *returned)
{
	struct vector before = account->deserved;
	vector_add(&account->deserved, &round->remaining,
	           (double)account->weight / (double)round->weight_sum);
	bool met = volcano_has(queue_sums->rules, HAS_GUARANTEE)
	               ? settle(queue_sums, account, &before)
	               : settle_by_raw_capability(queue_sums, account);
	struct vector more = vector_excess(&account->deserved, &before);
	struct vector less = vector_excess(&before, &account->deserved);
	vector_add(gained, &more, 1);
	vector_add(returned, &less, 1);
	return met;
}

share_rounds proportion_share_out(struct queue_sums *queue_sums, const struct account *traced)
{
	share_rounds trace = {0};
	LIST(struct account *) unmet = {0};
	EACH(account, queue_sums->accounts) {
		account->deserved = (struct vector){0};
		if (account->is_in_use)
			PUSH(queue_sums->arena, unmet, account);
	}
	struct share_round round = {.remaining = queue_sums->total};
	for (int rounds = 0; unmet.count && rounds < MOST_ROUNDS; rounds++) {
		struct vector gained = {0}, returned = {0};
		round.weight_sum = 0;
		EACH(account, unmet)
			round.weight_sum += account->weight;
		size_t kept = 0;
		EACH(account, unmet) {
			round.met = take_share(queue_sums, account, &round, &gained, &returned);
			if (!round.met)
				unmet.items[kept++] = account;
			if (account == traced) {
				round.deserved = account->deserved;
				PUSH(queue_sums->arena, trace, round);
			}
		}
		unmet.count = kept;
		queue_sums_may_crash(queue_sums, SHARING_CAN_CRASH, &gained, &round.remaining, NULL);
		vector_add(&returned, &round.remaining, 1);
		struct vector remaining = vector_excess(&returned, &gained);
		if (vector_is_empty(&remaining) || vector_equal(&remaining, &round.remaining))
			break;
		round.remaining = remaining;
	}
	EACH(account, queue_sums->accounts)
		account_update_share(account);
	return trace;
}

static bool deserves(struct queue_sums *queue_sums, struct account *account, int64_t weight,
                     int dimension, double amount)
{
	account->weight = weight;
	proportion_share_out(queue_sums, NULL);
	return account->deserved.at[dimension] >= amount;
}

int64_t proportion_weight_for(struct queue_sums *queue_sums, struct account *account, int dimension,
                              double amount)
{
	struct stop stop = queue_sums->stop;
	int64_t too_light = account->queue->weight, enough = too_light;
	bool found = false;
	while (!found && enough < HEAVIEST) {
		too_light = enough;
		enough = LESSER(enough * 2, HEAVIEST);
		found = deserves(queue_sums, account, enough, dimension, amount);
	}
	while (found && enough - too_light > 1) {
		int64_t middle = (enough + too_light) / 2;
		*(deserves(queue_sums, account, middle, dimension, amount) ? &enough : &too_light) = middle;
	}
	deserves(queue_sums, account, account->queue->weight, dimension, amount);
	queue_sums->stop = stop;
	return found ? enough : 0;
}
