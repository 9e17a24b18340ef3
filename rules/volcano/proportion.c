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
static bool settle_by_raw_capability(struct ledger *ledger, struct account *account)
{
	struct vector *deserved = &account->deserved, capped = *deserved;
	vector_cap_listed(&capped, &account->capability);
	bool lacks_key = account->capability.scalars & ~deserved->scalars &&
	                 volcano_suffers(ledger->rules, CAPABILITY_NEEDS_EVERY_KEY);
	if (account->has_capability && (lacks_key || !vector_within(deserved, &capped))) {
		*deserved = capped;
		if (volcano_suffers(ledger->rules, OMITTED_CAPABILITY_IS_ZERO))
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

static bool settle(struct ledger *ledger, struct account *account, const struct vector *before)
{
	bool guarantee_comes_last = volcano_has(ledger->rules, GUARANTEE_AFTER_MET);
	vector_cap_listed(&account->deserved, &account->real_capability);
	vector_cap_all(&account->deserved, &account->request);
	if (!guarantee_comes_last)
		account_honour_guarantee(ledger, account);
	bool met = vector_within(&account->request, &account->deserved) ||
	           vector_equal(&account->deserved, before);
	if (guarantee_comes_last)
		account_honour_guarantee(ledger, account);
	return met;
}

static bool take_share(struct ledger *ledger, struct account *account, struct share_round *round,
                       struct vector *gained, struct vector *returned)
{
	struct vector before = account->deserved;
	vector_add(&account->deserved, &round->remaining,
	           (double)account->weight / (double)round->weight_sum);
	bool met = volcano_has(ledger->rules, HAS_GUARANTEE)
	               ? settle(ledger, account, &before)
	               : settle_by_raw_capability(ledger, account);
	struct vector more = vector_excess(&account->deserved, &before);
	struct vector less = vector_excess(&before, &account->deserved);
	vector_add(gained, &more, 1);
	vector_add(returned, &less, 1);
	return met;
}

share_rounds proportion_share_out(struct ledger *ledger, const struct account *traced)
{
	share_rounds trace = {0};
	LIST(struct account *) unmet = {0};
	EACH(account, ledger->accounts) {
		account->deserved = (struct vector){0};
		if (account->is_in_use)
			PUSH(ledger->arena, unmet, account);
	}
	struct share_round round = {.remaining = ledger->total};
	for (int rounds = 0; unmet.count && rounds < MOST_ROUNDS; rounds++) {
		struct vector gained = {0}, returned = {0};
		round.weight_sum = 0;
		EACH(account, unmet)
			round.weight_sum += account->weight;
		size_t kept = 0;
		EACH(account, unmet) {
			round.met = take_share(ledger, account, &round, &gained, &returned);
			if (!round.met)
				unmet.items[kept++] = account;
			if (account == traced) {
				round.deserved = account->deserved;
				PUSH(ledger->arena, trace, round);
			}
		}
		unmet.count = kept;
		ledger_may_crash(ledger, SHARING_CAN_CRASH, &gained, &round.remaining, NULL);
		vector_add(&returned, &round.remaining, 1);
		struct vector remaining = vector_excess(&returned, &gained);
		if (vector_is_empty(&remaining) || vector_equal(&remaining, &round.remaining))
			break;
		round.remaining = remaining;
	}
	EACH(account, ledger->accounts)
		account_update_share(account);
	return trace;
}

static bool deserves(struct ledger *ledger, struct account *account, int64_t weight, int dimension,
                     double amount)
{
	account->weight = weight;
	proportion_share_out(ledger, NULL);
	return account->deserved.at[dimension] >= amount;
}

int64_t proportion_weight_for(struct ledger *ledger, struct account *account, int dimension,
                              double amount)
{
	struct halt halt = ledger->halt;
	int64_t too_light = account->queue->weight, enough = too_light;
	bool found = false;
	while (!found && enough < HEAVIEST) {
		too_light = enough;
		enough = LESSER(enough * 2, HEAVIEST);
		found = deserves(ledger, account, enough, dimension, amount);
	}
	while (found && enough - too_light > 1) {
		int64_t middle = (enough + too_light) / 2;
		*(deserves(ledger, account, middle, dimension, amount) ? &enough : &too_light) = middle;
	}
	deserves(ledger, account, account->queue->weight, dimension, amount);
	ledger->halt = halt;
	return found ? enough : 0;
}
