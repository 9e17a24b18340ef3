#include "rules/volcano/ledger.h"

#include <math.h>

struct ledger *ledger_open(struct arena *arena, struct volcano_rules *rules,
                           const struct snapshot *snapshot, const struct vector *total)
{
	struct ledger *ledger = NEW(arena, struct ledger);
	*ledger = (struct ledger){.arena = arena, .rules = rules, .total = *total};
	EACH_OBJECT(queue, queue, snapshot, KIND_QUEUE) {
		struct account *account = NEW(arena, struct account);
		account->queue = queue;
		account->weight = queue->weight;
		account->has_capability = queue->capability.count;
		account->capability = volcano_vector(rules, queue->capability);
		account->deserved = volcano_vector(rules, queue->deserved);
		if (volcano_has(rules, HAS_GUARANTEE))
			account->guarantee = volcano_vector(rules, queue->guarantee);
		vector_add(&ledger->guaranteed, &account->guarantee, 1);
		PUSH(arena, ledger->accounts, account);
		map_put(arena, &ledger->by_name, queue->meta.name, account);
	}
	return ledger;
}

struct account *ledger_account(const struct ledger *ledger, const char *queue)
{
	return ledger ? map_get(&ledger->by_name, queue) : NULL;
}

void ledger_halt(struct ledger *ledger, struct halt halt)
{
	if (!ledger->halt.reason)
		ledger->halt = halt;
}

static const struct queue *most_guaranteed(const struct ledger *ledger, int dimension)
{
	const struct account *most = NULL;
	EACH(account, ledger->accounts)
		if (!most || account->guarantee.at[dimension] > most->guarantee.at[dimension])
			most = account;
	return most ? most->queue : NULL;
}

void ledger_may_crash(struct ledger *ledger, enum volcano_switch defect, const struct vector *taken,
                      const struct vector *from, const struct queue *queue)
{
	int dimension = vector_first_above(taken, from);
	if (dimension != NO_DIMENSION && volcano_suffers(ledger->rules, defect))
		ledger_halt(ledger,
		            (struct halt){.reason = HALT_CRASH,
		                          .defect = defect,
		                          .queue = queue ? queue : most_guaranteed(ledger, dimension),
		                          .dimension = dimension,
		                          .wanted = taken->at[dimension],
		                          .limit = from->at[dimension]});
}

static void apply_capability(struct ledger *ledger, struct account *account)
{
	struct vector *limit = &account->real_capability;
	EACH_DIMENSION(d, ALWAYS_PRESENT)
		if (account->capability.at[d] <= 0)
			account->capability.at[d] = UNLIMITED;
	if (!volcano_suffers(ledger->rules, CAPABILITY_ZEROES_OTHER_SCALARS)) {
		vector_cap_listed(limit, &account->capability);
		return;
	}
	vector_cap_all(limit, &account->capability);
	if (!account->capability.scalars)
		vector_drop_zeros(limit);
}

/* v1.4 has no real capability: it compares with the capability as it is written. */
static void use_raw_capability(struct ledger *ledger, struct account *account)
{
	EACH_DIMENSION(d, ALWAYS_PRESENT)
		if (account->capability.at[d] <= 0 &&
		    (!account->has_capability ||
		     !volcano_suffers(ledger->rules, OMITTED_CAPABILITY_IS_ZERO)))
			account->capability.at[d] = UNLIMITED;
	account->real_capability = account->capability;
}

void ledger_set_flat_limits(struct ledger *ledger)
{
	struct vector unpromised = vector_excess(&ledger->total, &ledger->guaranteed);
	/* The releases that subtract plainly keep a scalar that comes to zero. */
	if (volcano_has(ledger->rules, GUARANTEES_CAN_CRASH))
		unpromised.scalars |= ledger->total.scalars;
	EACH(account, ledger->accounts) {
		if (!volcano_has(ledger->rules, HAS_GUARANTEE)) {
			use_raw_capability(ledger, account);
			continue;
		}
		if (account->is_in_use)
			ledger_may_crash(ledger, GUARANTEES_CAN_CRASH, &ledger->guaranteed, &ledger->total,
			                 NULL);
		account->real_capability = unpromised;
		vector_add(&account->real_capability, &account->guarantee, 1);
		if (account->has_capability)
			apply_capability(ledger, account);
	}
}

void account_honour_guarantee(struct ledger *ledger, struct account *account)
{
	vector_raise(&account->deserved, &account->guarantee);
	if (volcano_has(ledger->rules, MAXIMUM_DROPS_ZEROS))
		vector_drop_zeros(&account->deserved);
}

void account_update_share(struct account *account)
{
	account->share = 0;
	EACH_DIMENSION(d, vector_keys(&account->deserved))
		if (account->deserved.at[d] >= EPSILON)
			account->share =
				fmax(account->share, account->allocated.at[d] / account->deserved.at[d]);
}
