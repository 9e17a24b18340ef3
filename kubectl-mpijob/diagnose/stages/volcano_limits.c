#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "rules/admission/resource_quota.h"
#include "rules/volcano/enqueue.h"

enum { MOST_RIVALS = 20 };

static double free_of(const struct test_row *row)
{
	return row->limit - row->allocated - row->reserved + row->elastic;
}

static bool is_share(const struct limit_test *test, enum stage stage)
{
	return stage == STAGE_ALLOCATE && text_equal(test->plugin, "proportion");
}

struct table limit_table(struct findings *findings, const struct limit_test *test, enum stage stage,
                         bool only_short)
{
	struct arena *arena = findings->arena;
	struct table table = {0};
	bool has_elastic = false;
	EACH_AT(row, test->rows)
		has_elastic = has_elastic || (row->elastic > 0 && (row->is_short || !only_short));
	table_row(arena, &table, "resource", "job", test->queue ? "allocated" : "in use", NULL);
	if (stage == STAGE_ENQUEUE)
		table_cell(arena, &table, "inqueue");
	if (has_elastic)
		table_cell(arena, &table, "elastic");
	table_cell(arena, &table, is_share(test, stage) ? "deserved" : "limit");
	EACH_AT(row, test->rows) {
		if (only_short && !row->is_short)
			continue;
		table_row(arena, &table, row->resource, NULL);
		table_amount(arena, &table, row->resource, row->wanted);
		table_amount(arena, &table, row->resource, row->allocated);
		if (stage == STAGE_ENQUEUE)
			table_amount(arena, &table, row->resource, row->reserved);
		if (has_elastic)
			table_amount(arena, &table, row->resource, -row->elastic);
		table_amount(arena, &table, row->resource, row->limit);
		if (row->is_short)
			table_cell(arena, &table,
			           row->wanted > free_of(row)
			               ? say(findings, "%s short",
			                     say_number(findings, row->resource, row->wanted - free_of(row)))
			               : "refused");
	}
	return table;
}

static const char *shortage_text(struct findings *findings, const struct test_row *row,
                                 const char *whose)
{
	if (row->wanted <= 0)
		return say(findings, "%s refuses it over %s, which it does not ask for", whose,
		           row->resource);
	bool never = row->wanted > row->limit;
	return say(findings,
	           never ? "it needs %s and %s is limited to %s" : "it needs %s and %s has %s free",
	           say_amount(findings, row->resource, row->wanted), whose,
	           say_number(findings, row->resource, never ? row->limit : free_of(row)));
}

static void add_queue_holder(struct findings *findings, struct cause *cause,
                             const struct account *account, double units, const char *state)
{
	if (cause->holders.count >= MOST_RIVALS)
		cause->more_holders++;
	else
		PUSH(findings->arena, cause->holders,
		     (struct holder){.kind = "Queue",
		                     .name = account->queue->meta.name,
		                     .title = object_title(findings->arena, &account->queue->meta),
		                     .amount = units,
		                     .state = state});
}

/* Where the limit is below the queue's own capability: the cluster, an ancestor, or guarantees. */
static void explain_limit(struct findings *findings, struct cause *cause,
                          const struct limit_test *test, const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(findings)->session;
	const struct queue_sums *queue_sums = session_queue_sums(session, test->plugin);
	const struct account *account = test->account, *top = account;
	const struct amount *written = resources_find(account->queue->capability, row->resource);
	if ((written && quantity_real(written->value) <= row->limit) ||
	    !volcano_has(session->rules, HAS_GUARANTEE))
		return;
	while (top->parent && top->parent->parent &&
	       top->parent->real_capability.at[d] <= top->capability.at[d] &&
	       !resources_find(top->parent->queue->capability, row->resource))
		top = top->parent;
	double promised = 0;
	for (const struct account *level = account; level;
	     level = level == top ? NULL : level->parent) {
		EACH(other, queue_sums->accounts) {
			double units = dimension_units(d, other->guarantee.at[d]);
			if (other == level || other->parent != level->parent || units <= 0)
				continue;
			promised += units;
			add_queue_holder(findings, cause, other, units, "guaranteed, used or not");
		}
	}
	bool is_nested = top->parent && top->parent->parent;
	double whole =
		dimension_units(d, top->parent ? top->parent->real_capability.at[d] : session->total.at[d]);
	if (whole < UNLIMITED / 1e4 && fabs(fmax(whole - promised, 0) - row->limit) < 1e-3)
		add_detail(findings, cause, "the limit is the %s of %s%s",
		           say_number(findings, row->resource, whole),
		           is_nested ? say(findings, "queue \"%s\"", top->parent->queue->meta.name)
		                     : "the cluster",
		           promised > 0 ? say(findings, ", less %s guaranteed to other queues",
		                              say_number(findings, row->resource, promised))
		                        : "");
}

/* A queue that sets no limit of its own inherits one, which is then the one to name. */
static const struct account *limit_setter(const struct account *account, const struct test_row *row)
{
	for (const struct account *above = account; above->parent; above = above->parent) {
		const struct amount *own = resources_find(above->queue->capability, row->resource);
		if (own)
			return quantity_real(own->value) == row->limit && row->wanted > row->limit ? above
			                                                                           : account;
	}
	return account;
}

static struct cause *over_capability(struct findings *findings, enum stage stage,
                                     const struct limit_test *test, const struct test_row *row,
                                     int d)
{
	const struct account *account = limit_setter(test->account, row);
	struct cause *cause = add_cause(
		findings, CAUSE_QUEUE_CAPABILITY, stage,
		object_reference(findings->arena, &account->queue->meta), row->resource, "%s",
		shortage_text(findings, row,
	                  say(findings, "%squeue \"%s\"", account->children.count ? "parent " : "",
	                      account->queue->meta.name)));
	cause->is_permanent = row->wanted > row->limit && examined_scheduler(findings)->config_is_known;
	explain_limit(findings, cause, test, row, d);
	if (row->wanted <= row->limit)
		name_holders(findings, cause, holders_in_queue(findings, account, d));
	if (findings->in_depth)
		propose_for_capability(findings, cause, test);
	return cause;
}

static struct cause *over_share(struct findings *findings, const struct limit_test *test,
                                const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(findings)->session;
	const struct account *account = test->account;
	const char *name = account->queue->meta.name;
	bool is_own_use = row->allocated > 0 && row->wanted <= row->limit;
	struct cause *cause =
		add_cause(findings, CAUSE_QUEUE_DESERVED, STAGE_ALLOCATE,
	              reference_to(findings, KIND_QUEUE, name), row->resource,
	              is_own_use ? "it needs %s and queue \"%s\" has %s of its share left"
	                         : "it needs %s and the share of queue \"%s\" is %s",
	              say_amount(findings, row->resource, row->wanted), name,
	              say_number(findings, row->resource, is_own_use ? free_of(row) : row->limit));
	if (row->allocated > 0)
		name_holders(findings, cause, holders_in_queue(findings, account, d));
	EACH(other, session_queue_sums(session, "proportion")->accounts)
		if (other != account && other->deserved.at[d] >= EPSILON)
			add_queue_holder(
				findings, cause, other, dimension_units(d, other->deserved.at[d]),
				say(findings, "weight %" PRId64 ", asks for %s, uses %s", other->weight,
			        say_number(findings, row->resource, dimension_units(d, other->request.at[d])),
			        say_number(findings, row->resource,
			                   dimension_units(d, other->allocated.at[d]))));
	EACH(other, session_queue_sums(session, "proportion")->accounts)
		if (other != account && other->allocated.at[d] > other->deserved.at[d] &&
		    cause->holders.count < MOST_RIVALS)
			name_holders(findings, cause, holders_in_queue(findings, other, d));
	if (session->total_is_known)
		add_detail(findings, cause,
		           "the cluster's %s are shared by weight among the queues that ask; \"%s\" has "
		           "weight %" PRId64,
		           say_number(findings, row->resource, dimension_units(d, session->total.at[d])),
		           name, account->weight);
	if (findings->in_depth)
		propose_for_deserved(findings, cause, test);
	return cause;
}

static struct cause *over_cluster(struct findings *findings, const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(findings)->session;
	struct cause *cause =
		add_cause(findings, CAUSE_CLUSTER_OVERCOMMITTED, STAGE_ENQUEUE, NULL, row->resource, "%s",
	              shortage_text(findings, row, "Volcano's allowance for the cluster"));
	cause->is_permanent = row->wanted > row->limit;
	add_detail(findings, cause, "the limit is the cluster's %s times an overcommit-factor of %g",
	           say_number(findings, row->resource, dimension_units(d, session->total.at[d])),
	           session->overcommit_factor);
	if (!cause->is_permanent)
		name_holders(findings, cause, holders_in_cluster(findings, d));
	if (findings->in_depth) {
		propose_setting_aside(findings, cause, row->wanted - free_of(row));
		propose_shrinking(findings, cause, row->wanted,
		                  fmin(free_of(row), dimension_units(d, session->total.at[d])));
	}
	return cause;
}

static struct cause *over_quota(struct findings *findings, const struct limit_test *test,
                                const struct test_row *row)
{
	const struct object *quota = &test->quota->meta;
	struct cause *cause =
		add_cause(findings, CAUSE_NAMESPACE_QUOTA, STAGE_ENQUEUE,
	              object_reference(findings->arena, quota), quota_resource(row->resource), "%s",
	              shortage_text(findings, row, say(findings, "ResourceQuota \"%s\"", quota->name)));
	if (count_tasks(findings->job_state->tasks, TASK_PENDING))
		add_detail(findings, cause, "its own pods exist already, so this plugin counts them twice");
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "raise the quota");
	EACH_AT(each, test->rows)
		if (each->is_short)
			add_edit(findings, remedy, EDIT_PATCH, quota,
			         pointer_below(findings->arena, "/spec/hard", each->resource),
			         quantity_value(findings, each->resource,
			                        each->wanted + each->allocated + each->reserved));
	return cause;
}

/* A group that is over its queue's limit at enqueue is over it again when its pods are tried. */
static bool was_said(const struct findings *findings, const struct limit_test *test)
{
	EACH(known, findings->diagnosis->causes)
		EACH_AT(row, test->rows)
			if (known->id == CAUSE_QUEUE_CAPABILITY && row->is_short &&
			    text_equal(known->resource, row->resource))
				return true;
	return false;
}

/* A share that is held down by the queue's own limit, and not by the cluster's size. */
static bool share_is_capped(const struct session *session, const struct account *account,
                            const struct test_row *row, int d)
{
	if (d < 0)
		return false;
	double limit = account->real_capability.at[d];
	bool is_listed = vector_keys(&account->real_capability) & BIT(d);
	return is_listed && limit < session->total.at[d] &&
	       row->wanted + row->allocated > dimension_units(d, limit);
}

struct cause *add_limit_cause(struct findings *findings, enum stage stage,
                              const struct limit_test *test)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct test_row *row = worst_row(test);
	if (stage == STAGE_ALLOCATE && was_said(findings, test))
		return NULL;
	int d = test->quota ? NO_DIMENSION : dimension_of(&findings->world->dimensions, row->resource);
	bool is_capability =
		test->account &&
		(!is_share(test, stage) || share_is_capped(scheduler->session, test->account, row, d));
	if (!scheduler->config_is_known && !is_capability)
		return NULL;
	struct cause *cause;
	if (test->quota) {
		cause = over_quota(findings, test, row);
	} else if (is_capability) {
		struct test_row capped = *row;
		if (is_share(test, stage))
			capped.limit = dimension_units(d, test->account->real_capability.at[d]);
		cause = over_capability(findings, stage, test, &capped, d);
	} else {
		cause = test->account ? over_share(findings, test, row, d) : over_cluster(findings, row, d);
	}
	if (findings->in_depth && stage == STAGE_ENQUEUE)
		propose_true_minimum(findings, cause);
	/* The sla plugin may yet let it past; taking work away, which also lets time pass, will tell.
	 */
	EACH(gang, findings->job_state->gangs)
		if (stage == STAGE_ENQUEUE &&
		    sla_deadline(scheduler, gang) > findings->world->snapshot->time)
			cause->is_permanent = false;
	cause->heading = volcano_heading(findings, scheduler->config_is_known ? test->plugin : NULL);
	cause->table = limit_table(findings, test, stage, true);
	return cause;
}

struct cause *add_closed_cause(struct findings *findings, const struct queue *queue)
{
	const struct deployment *controller = findings->world->volcano->controller;
	bool lacks_controller = text_empty(queue->state) && controller && !controller->ready_replicas;
	struct cause *cause = add_cause(
		findings, CAUSE_QUEUE_CLOSED, STAGE_ENQUEUE,
		object_reference(findings->arena, &queue->meta), NULL, "queue \"%s\" %s", queue->meta.name,
		text_empty(queue->state) ? "has no state, and so is not open"
								 : say(findings, "is %s", queue->state));
	cause->heading = volcano_heading(findings, NULL);
	cause->is_permanent = true;
	if (lacks_controller) {
		add_detail(findings, cause,
		           "Volcano's controller, which opens new queues, has no ready replica");
		propose_start(findings, cause, controller);
	}
	if (findings->in_depth)
		propose_opening(findings, cause, queue);
	return cause;
}

/* Whether another scheduler that runs may place the same pods. */
static bool has_stand_in(const struct volcano_scheduler *scheduler)
{
	EACH(other, scheduler->world->volcano->schedulers)
		EACH(name, other->names)
			if (other != scheduler && string_list_has(scheduler->names, name) &&
			    !volcano_scheduler_is_down(other))
				return true;
	return false;
}

void note_scope(struct findings *findings, size_t first)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct node_scope *scope = &scheduler->scope;
	cause_list causes = findings->diagnosis->causes;
	for (size_t i = first; i < causes.count; i++) {
		struct cause *cause = causes.items[i];
		cause->is_permanent = cause->is_permanent && !has_stand_in(scheduler);
		if (findings->world->volcano->schedulers.count > 1)
			add_detail(findings, cause, "its scheduler is \"%s\", %s", scheduler->names.items[0],
			           object_title(findings->arena, &scheduler->deployment->meta));
		bool is_about_amounts = cause->resource && cause->id != CAUSE_NAMESPACE_QUOTA;
		if (!is_about_amounts || !scope->any_of.count || !scope->unseen.count)
			continue;
		add_detail(findings, cause, "with %s, the scheduler counts only %zu of the %zu nodes",
		           scope_text(findings, scope), scope->seen.count,
		           findings->world->node_states.count);
		if (cause->id == CAUSE_NODES_TOO_SMALL)
			propose_wider_scope(findings, cause, scope);
	}
}

void require_volcano_inputs(struct findings *findings)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	gap_list *unread = &findings->diagnosis->unread;
	was_read(findings, unread, KIND_QUEUE, true);
	was_read(findings, unread, KIND_POD_GROUP, true);
	was_read(findings, unread, KIND_POD, true);
	was_read(findings, unread, KIND_NODE, true);
	if (!scheduler->config_is_known) {
		if (!scheduler->deployment)
			require_components(findings);
		push_gap(findings, unread,
		         (struct gap){.what = "Volcano's scheduler configuration",
		                      .kind = KIND_CONFIG_MAP,
		                      .hint = "pass a copy of it with --scheduler-config FILE"});
	}
	if (!scheduler->release_is_known)
		add_gap(findings, unread, VOLCANO_RELEASE_GAP, "name it with --release volcano=VERSION");
}
