#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"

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
	table_cell(arena, &table, tests_share(test, stage) ? "deserved" : "limit");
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
			           row_lacking(row) > 0
			               ? say(findings, "%s short",
			                     say_number(findings, row->resource, row_lacking(row)))
			               : "refused");
	}
	return table;
}

static struct cause *add_shortage_cause(struct findings *findings,
                                        const struct limit_refusal *refused, const char *whose)
{
	const struct refusal *refusal = &refused->refusal;
	const struct shortage *shortage = &refusal->shortage;
	const char *resource = refused->row->resource;
	if (shortage->wanted <= 0)
		return add_cause(findings, refusal, "%s refuses it over %s, which it does not ask for",
		                 whose, resource);
	bool never = shortage_never_fits(shortage);
	return add_cause(findings, refusal,
	                 never ? "it needs %s and %s is limited to %s"
	                       : "it needs %s and %s has %s free",
	                 say_amount(findings, resource, shortage->wanted), whose,
	                 say_units(findings, resource, never ? shortage->limit : shortage->free));
}

static struct cause *add_small_cluster_cause(struct findings *findings,
                                             const struct refusal *refusal, double in_cluster)
{
	const struct shortage *shortage = &refusal->shortage;
	return add_cause(findings, refusal, "it needs %s and the cluster has %s",
	                 say_amount(findings, shortage->resource, shortage->wanted),
	                 say_units(findings, shortage->resource, in_cluster));
}

static struct cause *over_capability(struct findings *findings, const struct limit_refusal *refused)
{
	const struct account *account = refused->account;
	const struct limit_origin *origin = &refused->origin;
	const char *queue = say(findings, "%squeue \"%s\"", account->children.count ? "parent " : "",
	                        account->queue->meta.name);
	bool is_clusters = origin->is_known && !origin->ancestor;
	struct cause *cause = is_clusters && refused->refusal.shortage.wanted > origin->whole &&
	                              origin->whole == refused->in_cluster
	                          ? add_small_cluster_cause(findings, &refused->refusal, origin->whole)
	                          : add_shortage_cause(findings, refused, queue);
	cause->is_clusters_limit = is_clusters;
	if (origin->is_known)
		add_detail(findings, cause, "%s can have at most the %s of %s%s", queue,
		           say_units(findings, cause->resource, origin->whole),
		           origin->ancestor ? say(findings, "queue \"%s\"", origin->ancestor->meta.name)
		                            : "the cluster",
		           origin->guaranteed > 0
		               ? say(findings, ", less %s guaranteed to other queues",
		                     say_units(findings, cause->resource, origin->guaranteed))
		               : "");
	if (findings->in_depth)
		propose_for_capability(findings, cause, refused->test);
	return cause;
}

static struct cause *over_share(struct findings *findings, const struct limit_refusal *refused)
{
	const struct shortage *shortage = &refused->refusal.shortage;
	const char *name = refused->account->queue->meta.name, *resource = shortage->resource;
	bool is_own_use = shortage->used > 0 && !shortage_never_fits(shortage);
	struct cause *cause =
		add_cause(findings, &refused->refusal,
	              is_own_use ? "it needs %s and queue \"%s\" has %s of its share left"
	                         : "it needs %s and the share of queue \"%s\" is %s",
	              say_amount(findings, resource, shortage->wanted), name,
	              say_units(findings, resource, is_own_use ? shortage->free : shortage->limit));
	if (examined_scheduler(findings)->session->total_is_known)
		add_detail(findings, cause,
		           "the queues that ask share the cluster's %s by weight; \"%s\" has "
		           "weight %" PRId64,
		           say_units(findings, resource, refused->in_cluster), name,
		           refused->account->weight);
	if (findings->in_depth)
		propose_for_deserved(findings, cause, refused->test);
	return cause;
}

/* In what the cluster really has, which Volcano's limit is a multiple of. */
static struct cause *add_cluster_cause(struct findings *findings,
                                       const struct limit_refusal *refused)
{
	const struct refusal *refusal = &refused->refusal;
	const struct shortage *shortage = &refusal->shortage;
	const char *resource = shortage->resource,
			   *wanted = say_amount(findings, resource, shortage->wanted);
	double unused = refused->in_cluster - refused->row->allocated,
		   unpromised = unused - refused->row->reserved;
	if (shortage->wanted <= 0)
		return add_shortage_cause(findings, refused, "Volcano");
	if (shortage->wanted > refused->in_cluster)
		return add_small_cluster_cause(findings, refusal, refused->in_cluster);
	if (shortage->wanted > unused)
		return add_cause(findings, refusal, "it needs %s and the cluster has %s free", wanted,
		                 say_units(findings, resource, unused));
	if (shortage->wanted > unpromised)
		return add_cause(findings, refusal,
		                 "it needs %s and the cluster has %s free, but other jobs were promised %s",
		                 wanted, say_units(findings, resource, unused),
		                 say_units(findings, resource, refused->row->reserved));
	return add_cause(
		findings, refusal,
		"it needs %s and the cluster has %s free, but Volcano is set to use only %s in all", wanted,
		say_units(findings, resource, unused), say_units(findings, resource, shortage->limit));
}

static struct cause *over_cluster(struct findings *findings, const struct limit_refusal *refused)
{
	const struct shortage *shortage = &refused->refusal.shortage;
	struct cause *cause = add_cluster_cause(findings, refused);
	add_detail(findings, cause,
	           "the cluster has %s; the limit is that times an overcommit-factor of %g",
	           say_units(findings, cause->resource, refused->in_cluster),
	           examined_scheduler(findings)->session->overcommit_factor);
	if (findings->in_depth) {
		propose_setting_aside(findings, cause, shortage_lacking(shortage));
		propose_shrinking(findings, cause, shortage->wanted,
		                  LESSER(shortage->free, refused->in_cluster));
	}
	return cause;
}

static struct cause *over_quota(struct findings *findings, const struct limit_refusal *refused)
{
	const struct object *quota = &refused->test->quota->meta;
	struct cause *cause =
		add_shortage_cause(findings, refused, say(findings, "ResourceQuota \"%s\"", quota->name));
	if (count_tasks(findings->job_state->tasks, TASK_PENDING))
		add_detail(findings, cause, "its own pods exist already, so this plugin counts them twice");
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "raise the quota");
	EACH_AT(row, refused->test->rows)
		if (row->is_short)
			add_edit(findings, remedy, EDIT_PATCH, quota,
			         pointer_below(findings->arena, "/spec/hard", row->resource),
			         quantity_value(findings, row->resource, row_needed(row)));
	return cause;
}

struct cause *add_limit_cause(struct findings *findings, const struct limit_refusal *refused)
{
	const struct refusal *refusal = &refused->refusal;
	struct cause *cause;
	if (refusal->cause == CAUSE_QUEUE_CAPABILITY)
		cause = over_capability(findings, refused);
	else if (refusal->cause == CAUSE_QUEUE_DESERVED)
		cause = over_share(findings, refused);
	else if (refusal->cause == CAUSE_NAMESPACE_QUOTA)
		cause = over_quota(findings, refused);
	else
		cause = over_cluster(findings, refused);
	if (findings->in_depth && refusal->stage == STAGE_ENQUEUE)
		propose_true_minimum(findings, cause);
	cause->heading = volcano_heading(findings, refusal->rule);
	cause->table = limit_table(findings, refused->test, refusal->stage, true);
	return cause;
}

struct cause *add_closed_cause(struct findings *findings, const struct refusal *refusal,
                               const struct queue *queue)
{
	const struct deployment *controller = findings->world->volcano->controller;
	bool lacks_controller = text_empty(queue->state) && controller && !controller->ready_replicas;
	struct cause *cause =
		add_cause(findings, refusal, "queue \"%s\" %s", queue->meta.name,
	              text_empty(queue->state) ? "has no state, and so is not open"
	                                       : say(findings, "is %s", queue->state));
	cause->heading = volcano_heading(findings, NULL);
	if (lacks_controller) {
		add_detail(findings, cause,
		           "Volcano's controller, which opens new queues, has no ready replica");
		propose_start(findings, cause, controller);
	}
	if (findings->in_depth)
		propose_opening(findings, cause, queue);
	return cause;
}

void note_scope(struct findings *findings, size_t first)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct node_scope *scope = &scheduler->scope;
	cause_list causes = findings->diagnosis->causes;
	for (size_t i = first; i < causes.count; i++) {
		struct cause *cause = causes.items[i];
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
