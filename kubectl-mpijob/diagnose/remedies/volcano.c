#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/operator/installation.h"
#include "rules/volcano/hierarchy.h"
#include "rules/volcano/proportion.h"

enum { MOST_OTHER_QUEUES = 2 };

static const struct queue *queue_named(const struct findings *findings, const char *name)
{
	return AS(queue, snapshot_find(findings->world->snapshot, KIND_QUEUE, NULL, name));
}

static const struct queue *parent_of(const struct findings *findings, const struct queue *queue)
{
	return text_equal(queue_parent_name(queue), "root")
	           ? NULL
	           : queue_named(findings, queue_parent_name(queue));
}

static bool is_leaf(const struct findings *findings, const char *name)
{
	EACH_OBJECT(queue, queue, findings->world->snapshot, KIND_QUEUE)
		if (text_equal(queue->parent, name))
			return false;
	return !text_equal(name, "root");
}

void propose_other_queue(struct findings *findings, struct cause *cause, const char *name)
{
	const struct queue *queue = queue_named(findings, name);
	const struct job_state *job_state = findings->job_state;
	if (queue && job_state->job && is_leaf(findings, name) &&
	    gang_scheduler_of(findings->world, job_state) == GANG_VOLCANO)
		edit_policy(findings, add_remedy(findings, cause, BY_OWNER, "use queue \"%s\"", name),
		            "queue", node_new_string(findings->arena, queue->meta.name));
}

/* Only queues that the namespace already uses, since others are likely another team's. */
static void propose_familiar_queues(struct findings *findings, struct cause *cause,
                                    const char *current)
{
	string_list names = {0};
	EACH(gang, findings->world->gangs) {
		const char *name = gang_queue(findings->world, gang);
		if (gang->job_state != findings->job_state &&
		    text_equal(gang->job_state->namespace, findings->job_state->namespace) &&
		    !text_equal(name, current) && names.count < MOST_OTHER_QUEUES)
			string_list_add_once(findings->arena, &names, name);
	}
	if (!text_equal(current, examined_scheduler(findings)->default_queue))
		string_list_add_once(findings->arena, &names, examined_scheduler(findings)->default_queue);
	size_t first = cause->remedies.count;
	EACH(name, names)
		propose_other_queue(findings, cause, name);
	for (size_t i = first; i < cause->remedies.count; i++)
		cause->remedies.items[i].is_guess = true;
}

void propose_opening(struct findings *findings, struct cause *cause, const struct queue *queue)
{
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "open the queue");
	const char *name = queue->meta.name;
	LIST(const struct queue *) closed = {0};
	/* The controller closes a queue again while its parent is closed. */
	for (const struct queue *next = queue;
	     next && !text_equal(next->state, "Open") && closed.count < DEEPEST_QUEUE;
	     next = parent_of(findings, next))
		PUSH(findings->arena, closed, next);
	while (closed.count--)
		add_edit(findings, remedy, EDIT_PATCH_STATUS, &closed.items[closed.count]->meta,
		         "/status/state", node_new_string(findings->arena, "Open"));
	if (findings->job_state->hold)
		edit_retry(findings, remedy);
	propose_familiar_queues(findings, cause, name);
}

void edit_queue(struct findings *findings, struct remedy *remedy, const struct queue *queue,
                const char *field, const char *resource, double units)
{
	add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
	         pointer_below(findings->arena, say(findings, "/spec/%s", field), resource),
	         units < 0 ? NULL : quantity_value(findings, resource, units));
}

static bool caps_below(const struct queue *queue, const struct test_row *row)
{
	const struct amount *written = resources_find(queue->capability, row->resource);
	return written && quantity_real(written->value) < row_needed(row) &&
	       (written->value || !text_among(row->resource, "cpu memory"));
}

/* Ancestors first, since the webhook refuses a child above its parent. */
static void propose_raising(struct findings *findings, struct cause *cause,
                            const struct limit_test *test)
{
	const struct session *session = examined_scheduler(findings)->session;
	bool omits_as_zero = test->queue->capability.count &&
	                     (volcano_has(session->rules, OMITTED_CAPABILITY_IS_ZERO) ||
	                      volcano_has(session->rules, CAPABILITY_ZEROES_OTHER_SCALARS));
	struct remedy remedy = {.actor = BY_ADMINISTRATOR};
	string_list amounts = {0}, names = {0};
	LIST(const struct queue *) chain = {0};
	for (const struct queue *queue = test->queue; queue && chain.count < DEEPEST_QUEUE;
	     queue = parent_of(findings, queue))
		PUSH(findings->arena, chain, queue);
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
				fmax(row_needed(row), gets_all ? dimension_units(d, session->total.at[d]) : 0);
			edit_queue(findings, &remedy, queue, "capability", row->resource, units);
			string_list_add_once(findings->arena, &amounts,
			                     say(findings, "%s %s",
			                         quantity_value(findings, row->resource, units)->text,
			                         row->resource));
			string_list_add_once(findings->arena, &names,
			                     say(findings, "\"%s\"", queue->meta.name));
		}
	}
	remedy.summary = say(findings, "raise the capability of %s to %s",
	                     text_join(findings->arena, names, " and ", 4),
	                     text_join(findings->arena, amounts, " and ", 4));
	if (remedy.edits.count)
		PUSH(findings->arena, cause->remedies, remedy);
}

/* v1.4.0 wants every device of the capability named by some group in the queue. */
static void propose_naming(struct findings *findings, struct cause *cause,
                           const struct limit_test *test, const char *resource)
{
	const struct job *job = findings->job_state->job;
	const struct gang *gang = job_own_gang(findings->job_state);
	if (job && gang && job->roles.count) {
		const struct role *role = &job->roles.items[0];
		EACH_AT(other, job->roles)
			if (other->spec->containers.count &&
			    resources_find(other->spec->containers.items[0].limits, resource))
				role = other;
		quantity limit = role->spec->containers.count
		                     ? resources_get(role->spec->containers.items[0].limits, resource)
		                     : 0;
		const struct node *value = quantity_value(findings, resource, quantity_real(limit));
		struct remedy *remedy =
			add_remedy(findings, cause, BY_OWNER, "submit it again with a request of %s %s",
		               value->text, resource);
		edit_template(
			findings, remedy, role,
			pointer_below(findings->arena, "/spec/containers/0/resources/requests", resource),
			value);
		edit_template(
			findings, remedy, role,
			pointer_below(findings->arena, "/spec/containers/0/resources/limits", resource), value);
		remedy->is_guess = true;
	}
	struct remedy *remedy = add_remedy(
		findings, cause, BY_ADMINISTRATOR,
		"remove %s from the capability, though jobs in this queue may then get none", resource);
	edit_queue(findings, remedy, test->queue, "capability", resource, -1);
	remedy->is_guess = true;
}

static void propose_freeing_guarantees(struct findings *findings, struct cause *cause,
                                       const struct limit_test *test, const struct test_row *row)
{
	const struct session *session = examined_scheduler(findings)->session;
	const struct queue_sums *queue_sums = session_queue_sums(session, test->plugin);
	int d = dimension_of(session->rules->dimensions, row->resource);
	for (const struct account *level = test->account; level; level = level->parent) {
		double promised = 0,
			   whole = level->parent ? level->parent->real_capability.at[d] : session->total.at[d];
		EACH(other, queue_sums->accounts)
			promised +=
				other != level && other->parent == level->parent ? other->guarantee.at[d] : 0;
		double excess = row_needed(row) - dimension_units(d, whole - promised);
		if (excess <= 0 || promised <= 0 || (queue_sums->hierarchical && !level->parent))
			continue;
		propose_lower_guarantees(findings, cause, queue_sums, level->parent, level, d, excess);
		return;
	}
}

static void propose_job_changes(struct findings *findings, struct cause *cause,
                                const struct test_row *row)
{
	const struct job *job = findings->job_state->job;
	const struct gang *gang = job_own_gang(findings->job_state);
	double room = row_free(row);
	if (row->wanted <= row->limit)
		propose_setting_aside(findings, cause, row->wanted - room);
	if (job && !job->own_group && job->policy.min_resources.items) {
		struct remedy *remedy =
			add_remedy(findings, cause, BY_OWNER,
		               "remove minResources, so that it is worked out from the pods");
		edit_policy(findings, remedy, "minResources", NULL);
		remedy->is_guess = true;
	}
	propose_shrinking(findings, cause, row->wanted, room);
	if (gang)
		propose_familiar_queues(findings, cause, gang_queue(findings->world, gang));
}

void propose_for_capability(struct findings *findings, struct cause *cause,
                            const struct limit_test *test)
{
	const struct test_row *row = worst_row(test);
	if (row_needed(row) <= row->limit) {
		propose_naming(findings, cause, test, cause->resource);
		return;
	}
	propose_raising(findings, cause, test);
	propose_freeing_guarantees(findings, cause, test, row);
	propose_job_changes(findings, cause, row);
}

void propose_for_deserved(struct findings *findings, struct cause *cause,
                          const struct limit_test *test)
{
	struct session *session = examined_scheduler(findings)->session;
	struct queue_sums *queue_sums = session_queue_sums(session, "proportion");
	struct account *account = queue_account(queue_sums, test->queue->meta.name);
	int64_t weight = 0;
	bool reachable = true;
	EACH_AT(row, test->rows) {
		int d = dimension_of(session->rules->dimensions, row->resource);
		if (!row->is_short)
			continue;
		int64_t enough = proportion_weight_for(
			queue_sums, account, d, dimension_amount(d, quantity_of_units(row_needed(row))));
		reachable = reachable && enough;
		weight = GREATER(weight, enough);
	}
	if (reachable)
		add_edit(findings,
		         add_remedy(findings, cause, BY_ADMINISTRATOR,
		                    "raise the weight of \"%s\" to %" PRId64, test->queue->meta.name,
		                    weight),
		         EDIT_PATCH, &test->queue->meta, "/spec/weight",
		         node_new_integer(findings->arena, weight));
	else
		propose_freeing_guarantees(findings, cause, test, worst_row(test));
	propose_raising(findings, cause, test);
	propose_job_changes(findings, cause, worst_row(test));
}
