#include "kubectl-mpijob/diagnose/limits.h"

#include <inttypes.h>
#include <math.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/funnel.h"
#include "kubectl-mpijob/diagnose/halts.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/quota.h"
#include "rules/volcano/enqueue.h"

enum { MOST_RIVALS = 20 };

struct volcano_scheduler *examined_scheduler(const struct inquiry *inquiry)
{
	return inquiry->scheduler ? inquiry->scheduler
	                          : volcano_for_work(inquiry->world, inquiry->work);
}

const char *volcano_heading(const struct inquiry *inquiry, const char *plugin)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const char *heading =
		scheduler->release_is_known
			? say(inquiry, "Volcano %s", version_text(inquiry->arena, scheduler->release))
			: "Volcano";
	if (inquiry->world->volcano->schedulers.count > 1)
		heading = say(inquiry, "%s, scheduler \"%s\"", heading, scheduler->names.items[0]);
	return plugin ? say(inquiry, "%s, %s", heading, plugin) : heading;
}

static double free_of(const struct test_row *row)
{
	return row->limit - row->allocated - row->reserved + row->elastic;
}

static bool is_share(const struct limit_test *test, enum stage stage)
{
	return stage == STAGE_ALLOCATE && text_equal(test->plugin, "proportion");
}

struct table limit_table(struct inquiry *inquiry, const struct limit_test *test, enum stage stage,
                         bool only_short)
{
	struct arena *arena = inquiry->arena;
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
			               ? say(inquiry, "%s short",
			                     say_number(inquiry, row->resource, row->wanted - free_of(row)))
			               : "refused");
	}
	return table;
}

static const char *shortage_text(struct inquiry *inquiry, const struct test_row *row,
                                 const char *whose)
{
	if (row->wanted <= 0)
		return say(inquiry, "%s refuses it over %s, which it does not ask for", whose,
		           row->resource);
	bool never = row->wanted > row->limit;
	return say(inquiry,
	           never ? "it needs %s and %s is limited to %s" : "it needs %s and %s has %s free",
	           say_amount(inquiry, row->resource, row->wanted), whose,
	           say_number(inquiry, row->resource, never ? row->limit : free_of(row)));
}

static void add_queue_holder(struct inquiry *inquiry, struct cause *cause,
                             const struct account *account, double units, const char *state)
{
	if (cause->holders.count >= MOST_RIVALS)
		cause->more_holders++;
	else
		PUSH(inquiry->arena, cause->holders,
		     (struct holder){.kind = "Queue",
		                     .name = account->queue->meta.name,
		                     .title = object_title(inquiry->arena, &account->queue->meta),
		                     .amount = units,
		                     .state = state});
}

/* Where the limit is below the queue's own capability: the cluster, an ancestor, or guarantees. */
static void explain_limit(struct inquiry *inquiry, struct cause *cause,
                          const struct limit_test *test, const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	const struct ledger *ledger = session_ledger(session, test->plugin);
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
		EACH(other, ledger->accounts) {
			double units = dimension_units(d, other->guarantee.at[d]);
			if (other == level || other->parent != level->parent || units <= 0)
				continue;
			promised += units;
			add_queue_holder(inquiry, cause, other, units, "guaranteed, used or not");
		}
	}
	bool is_nested = top->parent && top->parent->parent;
	double whole =
		dimension_units(d, top->parent ? top->parent->real_capability.at[d] : session->total.at[d]);
	if (whole < UNLIMITED / 1e4 && fabs(fmax(whole - promised, 0) - row->limit) < 1e-3)
		add_detail(inquiry, cause, "the limit is the %s of %s%s",
		           say_number(inquiry, row->resource, whole),
		           is_nested ? say(inquiry, "queue \"%s\"", top->parent->queue->meta.name)
		                     : "the cluster",
		           promised > 0 ? say(inquiry, ", less %s guaranteed to other queues",
		                              say_number(inquiry, row->resource, promised))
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

static struct cause *over_capability(struct inquiry *inquiry, enum stage stage,
                                     const struct limit_test *test, const struct test_row *row,
                                     int d)
{
	const struct account *account = limit_setter(test->account, row);
	struct cause *cause = add_cause(
		inquiry, CAUSE_QUEUE_CAPABILITY, stage,
		object_reference(inquiry->arena, &account->queue->meta), row->resource, "%s",
		shortage_text(inquiry, row,
	                  say(inquiry, "%squeue \"%s\"", account->children.count ? "parent " : "",
	                      account->queue->meta.name)));
	cause->is_permanent = row->wanted > row->limit && examined_scheduler(inquiry)->config_is_known;
	explain_limit(inquiry, cause, test, row, d);
	if (row->wanted <= row->limit)
		name_holders(inquiry, cause, holders_in_queue(inquiry, account, d));
	if (inquiry->in_depth)
		propose_for_capability(inquiry, cause, test);
	return cause;
}

static struct cause *over_share(struct inquiry *inquiry, const struct limit_test *test,
                                const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	const struct account *account = test->account;
	const char *name = account->queue->meta.name;
	bool is_own_use = row->allocated > 0 && row->wanted <= row->limit;
	struct cause *cause =
		add_cause(inquiry, CAUSE_QUEUE_DESERVED, STAGE_ALLOCATE,
	              reference_to(inquiry, KIND_QUEUE, name), row->resource,
	              is_own_use ? "it needs %s and queue \"%s\" has %s of its share left"
	                         : "it needs %s and the share of queue \"%s\" is %s",
	              say_amount(inquiry, row->resource, row->wanted), name,
	              say_number(inquiry, row->resource, is_own_use ? free_of(row) : row->limit));
	if (row->allocated > 0)
		name_holders(inquiry, cause, holders_in_queue(inquiry, account, d));
	EACH(other, session_ledger(session, "proportion")->accounts)
		if (other != account && other->deserved.at[d] >= EPSILON)
			add_queue_holder(
				inquiry, cause, other, dimension_units(d, other->deserved.at[d]),
				say(inquiry, "weight %" PRId64 ", asks for %s, uses %s", other->weight,
			        say_number(inquiry, row->resource, dimension_units(d, other->request.at[d])),
			        say_number(inquiry, row->resource,
			                   dimension_units(d, other->allocated.at[d]))));
	EACH(other, session_ledger(session, "proportion")->accounts)
		if (other != account && other->allocated.at[d] > other->deserved.at[d] &&
		    cause->holders.count < MOST_RIVALS)
			name_holders(inquiry, cause, holders_in_queue(inquiry, other, d));
	if (session->total_is_known)
		add_detail(inquiry, cause,
		           "the cluster's %s are shared by weight among the queues that ask; \"%s\" has "
		           "weight %" PRId64,
		           say_number(inquiry, row->resource, dimension_units(d, session->total.at[d])),
		           name, account->weight);
	if (inquiry->in_depth)
		propose_for_deserved(inquiry, cause, test);
	return cause;
}

static struct cause *over_cluster(struct inquiry *inquiry, const struct test_row *row, int d)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	struct cause *cause =
		add_cause(inquiry, CAUSE_CLUSTER_OVERCOMMITTED, STAGE_ENQUEUE, NULL, row->resource, "%s",
	              shortage_text(inquiry, row, "Volcano's allowance for the cluster"));
	cause->is_permanent = row->wanted > row->limit;
	add_detail(inquiry, cause, "the limit is the cluster's %s times an overcommit-factor of %g",
	           say_number(inquiry, row->resource, dimension_units(d, session->total.at[d])),
	           session->overcommit_factor);
	if (!cause->is_permanent)
		name_holders(inquiry, cause, holders_in_cluster(inquiry, d));
	if (inquiry->in_depth) {
		propose_removal(inquiry, cause, row->wanted - free_of(row));
		propose_shrinking(inquiry, cause, row->wanted,
		                  fmin(free_of(row), dimension_units(d, session->total.at[d])));
	}
	return cause;
}

static struct cause *over_quota(struct inquiry *inquiry, const struct limit_test *test,
                                const struct test_row *row)
{
	const struct object *quota = &test->quota->meta;
	struct cause *cause =
		add_cause(inquiry, CAUSE_NAMESPACE_QUOTA, STAGE_ENQUEUE,
	              object_reference(inquiry->arena, quota), quota_resource(row->resource), "%s",
	              shortage_text(inquiry, row, say(inquiry, "ResourceQuota \"%s\"", quota->name)));
	if (count_tasks(inquiry->work->tasks, TASK_PENDING))
		add_detail(inquiry, cause, "its own pods exist already, so this plugin counts them twice");
	struct remedy *remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR, "raise the quota");
	EACH_AT(each, test->rows)
		if (each->is_short)
			add_edit(inquiry, remedy, EDIT_PATCH, quota,
			         pointer_below(inquiry->arena, "/spec/hard", each->resource),
			         quantity_value(inquiry, each->resource,
			                        each->wanted + each->allocated + each->reserved));
	return cause;
}

/* A group that is over its queue's limit at enqueue is over it again when its pods are tried. */
static bool was_said(const struct inquiry *inquiry, const struct limit_test *test)
{
	EACH(known, inquiry->diagnosis->causes)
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

struct cause *add_limit_cause(struct inquiry *inquiry, enum stage stage,
                              const struct limit_test *test)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const struct test_row *row = worst_row(test);
	if (stage == STAGE_ALLOCATE && was_said(inquiry, test))
		return NULL;
	int d = test->quota ? NO_DIMENSION : dimension_of(&inquiry->world->dimensions, row->resource);
	bool is_capability =
		test->account &&
		(!is_share(test, stage) || share_is_capped(scheduler->session, test->account, row, d));
	if (!scheduler->config_is_known && !is_capability)
		return NULL;
	struct cause *cause;
	if (test->quota) {
		cause = over_quota(inquiry, test, row);
	} else if (is_capability) {
		struct test_row capped = *row;
		if (is_share(test, stage))
			capped.limit = dimension_units(d, test->account->real_capability.at[d]);
		cause = over_capability(inquiry, stage, test, &capped, d);
	} else {
		cause = test->account ? over_share(inquiry, test, row, d) : over_cluster(inquiry, row, d);
	}
	if (inquiry->in_depth && stage == STAGE_ENQUEUE)
		propose_true_minimum(inquiry, cause);
	/* The sla plugin may yet let it past; taking work away, which also lets time pass, will tell.
	 */
	EACH(gang, inquiry->work->gangs)
		if (stage == STAGE_ENQUEUE &&
		    sla_deadline(scheduler, gang) > inquiry->world->snapshot->time)
			cause->is_permanent = false;
	cause->heading = volcano_heading(inquiry, scheduler->config_is_known ? test->plugin : NULL);
	cause->table = limit_table(inquiry, test, stage, true);
	return cause;
}

struct cause *add_closed_cause(struct inquiry *inquiry, const struct queue *queue)
{
	const struct deployment *controller = inquiry->world->volcano->controller;
	bool lacks_controller = text_empty(queue->state) && controller && !controller->ready_replicas;
	struct cause *cause = add_cause(inquiry, CAUSE_QUEUE_CLOSED, STAGE_ENQUEUE,
	                                object_reference(inquiry->arena, &queue->meta), NULL,
	                                "queue \"%s\" %s", queue->meta.name,
	                                text_empty(queue->state) ? "has no state, and so is not open"
	                                                         : say(inquiry, "is %s", queue->state));
	cause->heading = volcano_heading(inquiry, NULL);
	cause->is_permanent = true;
	if (lacks_controller) {
		add_detail(inquiry, cause,
		           "Volcano's controller, which opens new queues, has no ready replica");
		propose_start(inquiry, cause, controller);
	}
	if (inquiry->in_depth)
		propose_opening(inquiry, cause, queue);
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

void note_scope(struct inquiry *inquiry, size_t first)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const struct node_scope *scope = &scheduler->scope;
	cause_list causes = inquiry->diagnosis->causes;
	for (size_t i = first; i < causes.count; i++) {
		struct cause *cause = causes.items[i];
		cause->is_permanent = cause->is_permanent && !has_stand_in(scheduler);
		if (inquiry->world->volcano->schedulers.count > 1)
			add_detail(inquiry, cause, "its scheduler is \"%s\", %s", scheduler->names.items[0],
			           object_title(inquiry->arena, &scheduler->deployment->meta));
		bool is_about_amounts = cause->resource && cause->id != CAUSE_NAMESPACE_QUOTA;
		if (!is_about_amounts || !scope->any_of.count || !scope->unseen.count)
			continue;
		add_detail(inquiry, cause, "with %s, the scheduler counts only %zu of the %zu nodes",
		           scope_text(inquiry, scope), scope->seen.count, inquiry->world->hosts.count);
		if (cause->id == CAUSE_NODES_TOO_SMALL)
			propose_wider_scope(inquiry, cause, scope);
	}
}

void require_volcano_inputs(struct inquiry *inquiry)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	gap_list *unread = &inquiry->diagnosis->unread;
	was_read(inquiry, unread, KIND_QUEUE, true);
	was_read(inquiry, unread, KIND_POD_GROUP, true);
	was_read(inquiry, unread, KIND_POD, true);
	was_read(inquiry, unread, KIND_NODE, true);
	if (!scheduler->config_is_known) {
		if (!scheduler->deployment)
			require_components(inquiry);
		push_gap(inquiry, unread,
		         (struct gap){.what = "Volcano's scheduler configuration",
		                      .kind = KIND_CONFIG_MAP,
		                      .hint = "pass a copy of it with --scheduler-config FILE"});
	}
	if (!scheduler->release_is_known)
		add_gap(inquiry, unread, VOLCANO_RELEASE_GAP, "name it with --release volcano=VERSION");
}
