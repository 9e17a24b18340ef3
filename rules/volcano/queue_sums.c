#include "rules/volcano/queue_sums.h"

#include <math.h>

struct queue_sums *queue_sums_open(struct arena *arena, struct volcano_rules *rules,
                                   const struct snapshot *snapshot, const struct vector *total)
{
	struct queue_sums *queue_sums = NEW(arena, struct queue_sums);
	*queue_sums = (struct queue_sums){.arena = arena, .rules = rules, .total = *total};
	EACH_OBJECT(queue, queue, snapshot, KIND_QUEUE) {
		struct account *account = NEW(arena, struct account);
		account->queue = queue;
		account->weight = queue->weight;
		account->has_capability = queue->capability.count;
		account->capability = volcano_vector(rules, queue->capability);
		account->deserved = volcano_vector(rules, queue->deserved);
		if (volcano_has(rules, HAS_GUARANTEE))
			account->guarantee = volcano_vector(rules, queue->guarantee);
		vector_add(&queue_sums->guaranteed, &account->guarantee, 1);
		PUSH(arena, queue_sums->accounts, account);
		map_put(arena, &queue_sums->by_name, queue->meta.name, account);
	}
	return queue_sums;
}

struct account *queue_account(const struct queue_sums *queue_sums, const char *queue)
{
	return queue_sums ? map_get(&queue_sums->by_name, queue) : NULL;
}

void queue_sums_stop(struct queue_sums *queue_sums, struct stop stop)
{
	if (!queue_sums->stop.reason)
		queue_sums->stop = stop;
}

static const struct queue *most_guaranteed(const struct queue_sums *queue_sums, int dimension)
{
	const struct account *most = NULL;
	EACH(account, queue_sums->accounts)
		if (!most || account->guarantee.at[dimension] > most->guarantee.at[dimension])
			most = account;
	return most ? most->queue : NULL;
}

void queue_sums_may_crash(struct queue_sums *queue_sums, enum volcano_switch defect,
                          const struct vector *taken, const struct vector *from,
                          const struct queue *queue)
{
	int dimension = vector_first_above(taken, from);
	if (dimension != NO_DIMENSION && volcano_suffers(queue_sums->rules, defect))
		queue_sums_stop(
			queue_sums,
			(struct stop){.reason = STOP_CRASH,
		                  .defect = defect,
		                  .queue = queue ? queue : most_guaranteed(queue_sums, dimension),
		                  .dimension = dimension,
		                  .wanted = taken->at[dimension],
		                  .limit = from->at[dimension]});
}

static void apply_capability(struct queue_sums *queue_sums, struct account *account)
{
	struct vector *limit = &account->real_capability;
	EACH_DIMENSION(d, ALWAYS_PRESENT)
		if (account->capability.at[d] <= 0)
			account->capability.at[d] = UNLIMITED;
	if (!volcano_suffers(queue_sums->rules, CAPABILITY_ZEROES_OTHER_SCALARS)) {
		vector_cap_listed(limit, &account->capability);
		return;
	}
	vector_cap_all(limit, &account->capability);
	if (!account->capability.scalars)
		vector_drop_zeros(limit);
}

/* v1.4 has no real capability: it compares with the capability as it is written. */
static void use_raw_capability(struct queue_sums *queue_sums, struct account *account)
{
	EACH_DIMENSION(d, ALWAYS_PRESENT)
		if (account->capability.at[d] <= 0 &&
		    (!account->has_capability ||
		     !volcano_suffers(queue_sums->rules, OMITTED_CAPABILITY_IS_ZERO)))
			account->capability.at[d] = UNLIMITED;
	account->real_capability = account->capability;
}

void queue_sums_set_flat_limits(struct queue_sums *queue_sums)
{
	struct vector unpromised = vector_excess(&queue_sums->total, &queue_sums->guaranteed);
	/* The releases that subtract plainly keep a scalar that comes to zero. */
	if (volcano_has(queue_sums->rules, GUARANTEES_CAN_CRASH))
		unpromised.scalars |= queue_sums->total.scalars;
	EACH(account, queue_sums->accounts) {
		if (!volcano_has(queue_sums->rules, HAS_GUARANTEE)) {
			use_raw_capability(queue_sums, account);
			continue;
		}
		if (account->is_in_use)
			queue_sums_may_crash(queue_sums, GUARANTEES_CAN_CRASH, &queue_sums->guaranteed,
			                     &queue_sums->total, NULL);
		account->real_capability = unpromised;
		vector_add(&account->real_capability, &account->guarantee, 1);
		if (account->has_capability)
			apply_capability(queue_sums, account);
	}
}

void account_honour_guarantee(struct queue_sums *queue_sums, struct account *account)
{
	vector_raise(&account->deserved, &account->guarantee);
	if (volcano_has(queue_sums->rules, MAXIMUM_DROPS_ZEROS))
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
