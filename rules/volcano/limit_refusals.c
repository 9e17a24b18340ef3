#include "rules/volcano/limit_refusals.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/holders.h"
#include "rules/volcano/refusals.h"

bool tests_share(const struct limit_test *test, enum stage stage)
{
	return stage == STAGE_ALLOCATE && text_equal(test->plugin, "proportion");
}

static bool exceeds_capability(const struct account *account, const struct test_row *row, int d)
{
	return row->wanted + row->allocated > dimension_units(d, account->real_capability.at[d]);
}

/* A share that is held down by the queue's own limit, and not by the cluster's size. */
static bool share_is_capped(const struct session *session, const struct account *account,
                            const struct test_row *row, int d)
{
	return d != NO_DIMENSION && vector_keys(&account->real_capability) & BIT(d) &&
	       account->real_capability.at[d] < session->total.at[d] &&
	       exceeds_capability(account, row, d);
}

/* A queue that sets no limit of its own inherits one, which is then the one to name. */
static const struct account *limit_setter(const struct account *account,
                                          const struct shortage *shortage)
{
	for (const struct account *above = account; above->parent; above = above->parent) {
		const struct amount *own = resources_find(above->queue->capability, shortage->resource);
		if (own)
			return quantity_real(own->value) == shortage->limit && shortage_never_fits(shortage)
			           ? above
			           : account;
	}
	return account;
}

/* Where the limit is below the queue's own capability: the cluster, an ancestor, or guarantees. */
static void trace_limit(const struct session *session, struct limit_refusal *refused, int d)
{
	const struct shortage *shortage = &refused->refusal.shortage;
	const struct account *account = refused->test->account, *top = account;
	const struct amount *written = resources_find(account->queue->capability, shortage->resource);
	if ((written && quantity_real(written->value) <= shortage->limit) ||
	    !volcano_has(session->rules, HAS_GUARANTEE))
		return;
	while (top->parent && top->parent->parent &&
	       top->parent->real_capability.at[d] <= top->capability.at[d] &&
	       !resources_find(top->parent->queue->capability, shortage->resource))
		top = top->parent;
	const struct tally *guarantees = guarantees_beside(
		session->world, session_queue_sums(session, refused->test->plugin), account, top, d);
	add_holders(session->world, &refused->refusal, HELD_AS_GUARANTEE, guarantees);
	struct limit_origin *origin = &refused->origin;
	EACH(holding, guarantees->entries)
		origin->guaranteed += holding->amount;
	origin->ancestor = top->parent && top->parent->parent ? top->parent->queue : NULL;
	origin->whole =
		dimension_units(d, top->parent ? top->parent->real_capability.at[d] : session->total.at[d]);
	origin->is_known = origin->whole < UNLIMITED / 1e4 &&
	                   fabs(fmax(origin->whole - origin->guaranteed, 0) - shortage->limit) < 1e-3;
}

static void over_capability(struct volcano_scheduler *scheduler, struct limit_refusal *refused,
                            int d)
{
	struct refusal *refusal = &refused->refusal;
	bool never_fits = shortage_never_fits(&refusal->shortage);
	refused->account = limit_setter(refused->account, &refusal->shortage);
	refused->is_guess = false;
	refusal->cause = CAUSE_QUEUE_CAPABILITY;
	refusal->object = name_of(&refused->account->queue->meta);
	refusal->outlook = permanent_if(never_fits && scheduler->config_is_known);
	trace_limit(scheduler->session, refused, d);
	if (!never_fits)
		add_holders(scheduler->world, refusal, HELD_IN_USE,
		            holders_in_queue(scheduler, refused->account, d));
}

static void over_share(struct volcano_scheduler *scheduler, struct limit_refusal *refused, int d)
{
	struct world *world = scheduler->world;
	struct refusal *refusal = &refused->refusal;
	const struct queue_sums *queue_sums = session_queue_sums(scheduler->session, "proportion");
	const struct account *account = refused->account;
	refusal->cause = CAUSE_QUEUE_DESERVED;
	refusal->object = name_of(&account->queue->meta);
	if (refusal->shortage.used > 0)
		add_holders(world, refusal, HELD_IN_USE, holders_in_queue(scheduler, account, d));
	add_holders(world, refusal, HELD_AS_SHARE, shares_beside(world, queue_sums, account, d));
	EACH(other, queue_sums->accounts)
		if (other != account && other->allocated.at[d] > other->deserved.at[d])
			add_holders(world, refusal, HELD_BEYOND_SHARE, holders_in_queue(scheduler, other, d));
}

static void over_cluster(struct volcano_scheduler *scheduler, struct refusal *refusal, int d)
{
	refusal->cause = CAUSE_CLUSTER_OVERCOMMITTED;
	refusal->outlook = permanent_if(shortage_never_fits(&refusal->shortage));
	if (refusal->outlook != PERMANENT)
		add_holders(scheduler->world, refusal, HELD_IN_USE, holders_in_cluster(scheduler, d));
}

static void over_quota(const struct limit_test *test, struct refusal *refusal)
{
	refusal->cause = CAUSE_NAMESPACE_QUOTA;
	refusal->object = name_of(&test->quota->meta);
	refusal->shortage.resource = quota_resource(refusal->shortage.resource);
}

/* The sla plugin may yet let it past; taking work away, which also lets time pass, will tell. */
static bool awaits_sla(const struct volcano_scheduler *scheduler, const struct job_state *job_state)
{
	EACH(gang, job_state->gangs)
		if (sla_deadline(scheduler, gang) > scheduler->world->snapshot->time)
			return true;
	return false;
}

struct limit_refusal limit_refusal(struct volcano_scheduler *scheduler,
                                   const struct job_state *job_state, enum stage stage,
                                   const struct limit_test *test)
{
	const struct session *session = scheduler->session;
	struct test_row row = *worst_row(test);
	int d = test->quota ? NO_DIMENSION : dimension_of(session->rules->dimensions, row.resource);
	bool is_share = test->account && tests_share(test, stage);
	if (is_share && share_is_capped(session, test->account, &row, d)) {
		is_share = false;
		row.limit = dimension_units(d, test->account->real_capability.at[d]);
	}
	struct limit_refusal refused = {
		.refusal = {.job_state = job_state,
	                .stage = stage,
	                .rule = scheduler->config_is_known ? test->plugin : NULL,
	                .shortage = {row.resource, row.wanted, row.allocated, row_free(&row),
	                             row.limit}},
		.test = test,
		.row = worst_row(test),
		.account = test->account,
		.is_guess = !scheduler->config_is_known,
		.exceeds_capability =
			test->account && (!is_share || exceeds_capability(test->account, &row, d)),
		.in_cluster = test->quota ? 0 : dimension_units(d, session->total.at[d])};
	if (test->quota)
		over_quota(test, &refused.refusal);
	else if (is_share)
		over_share(scheduler, &refused, d);
	else if (test->account)
		over_capability(scheduler, &refused, d);
	else
		over_cluster(scheduler, &refused.refusal, d);
	if (stage == STAGE_ENQUEUE && awaits_sla(scheduler, job_state))
		refused.refusal.outlook = MAY_CLEAR;
	allow_for_stand_in(scheduler, &refused.refusal);
	return refused;
}
