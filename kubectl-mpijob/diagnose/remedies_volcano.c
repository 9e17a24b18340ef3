#include <inttypes.h>
#include <math.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/installation.h"
#include "rules/volcano/hierarchy.h"
#include "rules/volcano/proportion.h"

enum { MOST_OTHER_QUEUES = 2 };

static const struct queue *queue_named(const struct inquiry *inquiry, const char *name)
{
	return AS(queue, snapshot_find(inquiry->world->snapshot, KIND_QUEUE, NULL, name));
}

static const struct queue *parent_of(const struct inquiry *inquiry, const struct queue *queue)
{
	return text_equal(queue_parent_name(queue), "root")
	           ? NULL
	           : queue_named(inquiry, queue_parent_name(queue));
}

static bool is_leaf(const struct inquiry *inquiry, const char *name)
{
	EACH_OBJECT(queue, queue, inquiry->world->snapshot, KIND_QUEUE)
		if (text_equal(queue->parent, name))
			return false;
	return !text_equal(name, "root");
}

void propose_other_queue(struct inquiry *inquiry, struct cause *cause, const char *name)
{
	const struct queue *queue = queue_named(inquiry, name);
	const struct work *work = inquiry->work;
	if (queue && work->job && is_leaf(inquiry, name) &&
	    gang_scheduler_of(inquiry->world, work) == GANG_VOLCANO)
		edit_policy(inquiry, add_remedy(inquiry, cause, BY_OWNER, "use queue \"%s\"", name),
		            "queue", node_new_string(inquiry->arena, queue->meta.name));
}

/* Only queues that the namespace already uses, since others are likely another team's. */
static void propose_familiar_queues(struct inquiry *inquiry, struct cause *cause,
                                    const char *current)
{
	string_list names = {0};
	EACH(gang, inquiry->world->gangs) {
		const char *name = gang_queue(inquiry->world, gang);
		if (gang->work != inquiry->work &&
		    text_equal(gang->work->namespace, inquiry->work->namespace) &&
		    !text_equal(name, current) && names.count < MOST_OTHER_QUEUES)
			string_list_add_once(inquiry->arena, &names, name);
	}
	if (!text_equal(current, examined_scheduler(inquiry)->default_queue))
		string_list_add_once(inquiry->arena, &names, examined_scheduler(inquiry)->default_queue);
	size_t first = cause->remedies.count;
	EACH(name, names)
		propose_other_queue(inquiry, cause, name);
	for (size_t i = first; i < cause->remedies.count; i++)
		cause->remedies.items[i].is_guess = true;
}

void propose_opening(struct inquiry *inquiry, struct cause *cause, const struct queue *queue)
{
	struct remedy *remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR, "open the queue");
	const char *name = queue->meta.name;
	LIST(const struct queue *) closed = {0};
	/* The controller closes a queue again while its parent is closed. */
	for (const struct queue *next = queue;
	     next && !text_equal(next->state, "Open") && closed.count < DEEPEST_QUEUE;
	     next = parent_of(inquiry, next))
		PUSH(inquiry->arena, closed, next);
	while (closed.count--)
		add_edit(inquiry, remedy, EDIT_PATCH_STATUS, &closed.items[closed.count]->meta,
		         "/status/state", node_new_string(inquiry->arena, "Open"));
	if (inquiry->work->hold)
		edit_retry(inquiry, remedy);
	propose_familiar_queues(inquiry, cause, name);
}

void edit_queue(struct inquiry *inquiry, struct remedy *remedy, const struct queue *queue,
                const char *field, const char *resource, double units)
{
	add_edit(inquiry, remedy, EDIT_PATCH, &queue->meta,
	         pointer_below(inquiry->arena, say(inquiry, "/spec/%s", field), resource),
	         units < 0 ? NULL : quantity_value(inquiry, resource, units));
}

static double needed_of(const struct test_row *row)
{
	return row->wanted + row->allocated + row->reserved - row->elastic;
}

static bool caps_below(const struct queue *queue, const struct test_row *row)
{
	const struct amount *written = resources_find(queue->capability, row->resource);
	return written && quantity_real(written->value) < needed_of(row) &&
	       (written->value || !text_among(row->resource, "cpu memory"));
}

/* Ancestors first, since the webhook refuses a child above its parent. */
static void propose_raising(struct inquiry *inquiry, struct cause *cause,
                            const struct limit_test *test)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	bool omits_as_zero = test->queue->capability.count &&
	                     (volcano_has(session->rules, OMITTED_CAPABILITY_IS_ZERO) ||
	                      volcano_has(session->rules, CAPABILITY_ZEROES_OTHER_SCALARS));
	struct remedy remedy = {.actor = BY_ADMINISTRATOR};
	string_list amounts = {0}, names = {0};
	LIST(const struct queue *) chain = {0};
	for (const struct queue *queue = test->queue; queue && chain.count < DEEPEST_QUEUE;
	     queue = parent_of(inquiry, queue))
		PUSH(inquiry->arena, chain, queue);
	while (chain.count--) {
		const struct queue *queue = chain.items[chain.count];
		EACH_AT(row, test->rows) {
			bool is_omitted = omits_as_zero && queue == test->queue && row->limit <= 0 &&
			                  !resources_get(queue->capability, row->resource);
			if (!row->is_short || !(is_omitted || caps_below(queue, row)))
				continue;
			/* What was omitted was meant to be unlimited, so it gets all that the cluster has. */
			int d = dimension_of(session->rules->dimensions, row->resource);
			bool gets_all = is_omitted && session->total_is_known &&
			                !resources_find(queue->capability, row->resource);
			double units =
				fmax(needed_of(row), gets_all ? dimension_units(d, session->total.at[d]) : 0);
			edit_queue(inquiry, &remedy, queue, "capability", row->resource, units);
			string_list_add_once(inquiry->arena, &amounts,
			                     say(inquiry, "%s %s",
			                         quantity_value(inquiry, row->resource, units)->text,
			                         row->resource));
			string_list_add_once(inquiry->arena, &names, say(inquiry, "\"%s\"", queue->meta.name));
		}
	}
	remedy.summary = say(inquiry, "raise the capability of %s to %s",
	                     text_join(inquiry->arena, names, " and ", 4),
	                     text_join(inquiry->arena, amounts, " and ", 4));
	if (remedy.edits.count)
		PUSH(inquiry->arena, cause->remedies, remedy);
}

/* v1.4.0 wants every device of the capability named by some group in the queue. */
static void propose_naming(struct inquiry *inquiry, struct cause *cause,
                           const struct limit_test *test, const char *resource)
{
	const struct job *job = inquiry->work->job;
	const struct gang *gang = work_own_gang(inquiry->work);
	if (job && gang && job->roles.count) {
		const struct role *role = &job->roles.items[0];
		EACH_AT(other, job->roles)
			if (other->spec->containers.count &&
			    resources_find(other->spec->containers.items[0].limits, resource))
				role = other;
		quantity limit = role->spec->containers.count
		                     ? resources_get(role->spec->containers.items[0].limits, resource)
		                     : 0;
		const struct node *value = quantity_value(inquiry, resource, quantity_real(limit));
		struct remedy *remedy =
			add_remedy(inquiry, cause, BY_OWNER, "submit it again with a request of %s %s",
		               value->text, resource);
		edit_template(
			inquiry, remedy, role,
			pointer_below(inquiry->arena, "/spec/containers/0/resources/requests", resource),
			value);
		edit_template(
			inquiry, remedy, role,
			pointer_below(inquiry->arena, "/spec/containers/0/resources/limits", resource), value);
		remedy->is_guess = true;
	}
	struct remedy *remedy = add_remedy(
		inquiry, cause, BY_ADMINISTRATOR,
		"remove %s from the capability, though jobs in this queue may then get none", resource);
	edit_queue(inquiry, remedy, test->queue, "capability", resource, -1);
	remedy->is_guess = true;
}

static void propose_freeing_guarantees(struct inquiry *inquiry, struct cause *cause,
                                       const struct limit_test *test, const struct test_row *row)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	const struct ledger *ledger = session_ledger(session, test->plugin);
	int d = dimension_of(session->rules->dimensions, row->resource);
	for (const struct account *level = test->account; level; level = level->parent) {
		double promised = 0,
			   whole = level->parent ? level->parent->real_capability.at[d] : session->total.at[d];
		EACH(other, ledger->accounts)
			promised +=
				other != level && other->parent == level->parent ? other->guarantee.at[d] : 0;
		double excess = needed_of(row) - dimension_units(d, whole - promised);
		if (excess <= 0 || promised <= 0 || (ledger->hierarchical && !level->parent))
			continue;
		propose_lower_guarantees(inquiry, cause, ledger, level->parent, level, d, excess);
		return;
	}
}

static void propose_job_changes(struct inquiry *inquiry, struct cause *cause,
                                const struct test_row *row)
{
	const struct job *job = inquiry->work->job;
	const struct gang *gang = work_own_gang(inquiry->work);
	double room = row->limit - needed_of(row) + row->wanted;
	if (row->wanted <= row->limit)
		propose_removal(inquiry, cause, row->wanted - room);
	if (job && job->policy.min_resources.items) {
		struct remedy *remedy =
			add_remedy(inquiry, cause, BY_OWNER,
		               "remove minResources, so that it is worked out from the pods");
		edit_policy(inquiry, remedy, "minResources", NULL);
		remedy->is_guess = true;
	}
	propose_shrinking(inquiry, cause, row->wanted, room);
	if (gang)
		propose_familiar_queues(inquiry, cause, gang_queue(inquiry->world, gang));
}

void propose_for_capability(struct inquiry *inquiry, struct cause *cause,
                            const struct limit_test *test)
{
	const struct test_row *row = worst_row(test);
	if (needed_of(row) <= row->limit) {
		propose_naming(inquiry, cause, test, cause->resource);
		return;
	}
	propose_raising(inquiry, cause, test);
	propose_freeing_guarantees(inquiry, cause, test, row);
	propose_job_changes(inquiry, cause, row);
}

void propose_for_deserved(struct inquiry *inquiry, struct cause *cause,
                          const struct limit_test *test)
{
	struct session *session = examined_scheduler(inquiry)->session;
	struct ledger *ledger = session_ledger(session, "proportion");
	struct account *account = ledger_account(ledger, test->queue->meta.name);
	int64_t weight = 0;
	bool reachable = true;
	EACH_AT(row, test->rows) {
		int d = dimension_of(session->rules->dimensions, row->resource);
		if (!row->is_short)
			continue;
		int64_t enough = proportion_weight_for(
			ledger, account, d, dimension_amount(d, quantity_of_units(needed_of(row))));
		reachable = reachable && enough;
		weight = GREATER(weight, enough);
	}
	if (reachable)
		add_edit(inquiry,
		         add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		                    "raise the weight of \"%s\" to %" PRId64, test->queue->meta.name,
		                    weight),
		         EDIT_PATCH, &test->queue->meta, "/spec/weight",
		         node_new_integer(inquiry->arena, weight));
	else
		propose_freeing_guarantees(inquiry, cause, test, worst_row(test));
	propose_raising(inquiry, cause, test);
	propose_job_changes(inquiry, cause, worst_row(test));
}
