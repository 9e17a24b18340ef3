#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/defects.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"

static const char *excess_text(struct arena *arena, const struct stop *stop, const char *resource,
                               const char *claim)
{
	int d = stop->dimension;
	bool is_root = !stop->queue || text_equal(stop->queue->meta.name, "root") ||
	               (stop->reason == STOP_CRASH && stop->defect != TREE_GUARANTEES_CAN_CRASH);
	const char *owner =
		is_root ? "the cluster" : arena_printf(arena, "queue \"%s\"", stop->queue->meta.name);
	if (stop->wanted <= 0)
		return arena_printf(arena, "%s %s, which %s does not", claim, resource, owner);
	return arena_printf(arena, "%s %s %s and %s has %s", claim,
	                    amount_text(arena, resource, dimension_units(d, stop->wanted)), resource,
	                    owner, amount_text(arena, resource, dimension_units(d, stop->limit)));
}

const char *stop_text(struct arena *arena, const struct dimensions *dimensions,
                      const struct stop *stop)
{
	const char *name = stop->queue ? stop->queue->meta.name : "";
	const char *resource =
		stop->dimension == NO_DIMENSION ? "" : text_or(dimensions->names[stop->dimension], "");
	const char *children = text_equal(name, "root")
	                           ? "the top-level queues"
	                           : arena_printf(arena, "the children of \"%s\"", name);
	switch (stop->reason) {
	case STOP_PARENT_MISSING:
		return arena_printf(arena, "the parent of queue \"%s\", \"%s\", does not exist", name,
		                    stop->queue ? stop->queue->parent : "");
	case STOP_PARENT_CYCLE:
		return arena_printf(arena, "the parents of queue \"%s\" form a cycle", name);
	case STOP_GROUP_IN_PARENT:
		return arena_printf(arena, "%s is in queue \"%s\", which has children",
		                    object_title(arena, stop->gang->job_state->subject), name);
	case STOP_CHILD_CAPABILITY:
		return excess_text(
			arena, stop, resource,
			arena_printf(arena, "the capability of \"%s\" lists", stop->child->meta.name));
	case STOP_CHILDREN_DESERVE_MORE:
		return excess_text(
			arena, stop, resource,
			arena_printf(arena, "%s %s", children, stop->wanted > 0 ? "deserve" : "list"));
	case STOP_CHILDREN_GUARANTEED_MORE:
		return excess_text(arena, stop, resource,
		                   arena_printf(arena, "%s are guaranteed", children));
	default:
		break;
	}
	if (stop->defect == QUOTA_PLUGIN_CAN_CRASH)
		return arena_printf(arena, "namespace \"%s\" has a group and no ResourceQuota",
		                    stop->gang->job_state->namespace);
	return excess_text(arena, stop, resource,
	                   stop->defect == OVERCOMMIT_CAN_CRASH ? "pods use"
	                   : stop->defect == SHARING_CAN_CRASH  ? "one round of sharing hands out"
	                                                        : "the queues are guaranteed");
}

struct cause *add_scheduler_stopped_cause(struct findings *findings, enum stage stage,
                                          const struct stop *stop)
{
	const struct dimensions *dimensions = &findings->world->dimensions;
	const struct defect *defect = defect_of(stop->defect);
	const char *resource =
		stop->dimension == NO_DIMENSION ? NULL : dimensions->names[stop->dimension];
	const char *object = stop->queue ? object_reference(findings->arena, &stop->queue->meta) : NULL;
	const char *what = stop_text(findings->arena, dimensions, stop);
	bool is_false_alarm = defect && stop->reason != STOP_CRASH && stop->queue;
	struct cause *cause = add_cause(
		findings, defect ? CAUSE_SCHEDULER_DEFECT : CAUSE_QUEUE_HIERARCHY, stage, object, resource,
		"%s",
		stop->reason == STOP_CRASH ? say(findings, "the scheduler crashes because %s", what)
		: is_false_alarm
			? say(findings, "every queue is stopped by a false alarm over queue \"%s\"",
	              stop->queue->meta.name)
			: say(findings, "every queue is stopped because %s", what));
	cause->heading = volcano_heading(
		findings, stop->reason == STOP_CRASH ? NULL : "capacity with enableHierarchy");
	if (stop->reason == STOP_GROUP_IN_PARENT && stop->gang->job_state != findings->job_state)
		PUSH(findings->arena, cause->holders, holder_of(findings, stop->gang->job_state, 0));
	if (findings->in_depth)
		propose_for_stop(findings, cause, stop);
	if (defect)
		blame_defect(findings->arena, cause, defect, examined_scheduler(findings)->release);
	return cause;
}

bool require_components(struct findings *findings)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	gap_list *unread = &findings->diagnosis->unread;
	if (!was_read(findings, unread, KIND_DEPLOYMENT, true))
		return false;
	/* Files that do not mention StatefulSets say nothing against their Deployments. */
	return !snapshot->shelves[KIND_STATEFUL_SET].why_unread ||
	       was_read(findings, unread, KIND_STATEFUL_SET, true);
}

struct cause *add_down_cause(struct findings *findings, const struct deployment *deployment,
                             const char *name)
{
	struct cause *cause =
		add_cause(findings, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
	              deployment ? object_reference(findings->arena, &deployment->meta) : NULL, NULL,
	              deployment ? "%s has no ready replica" : "%s is not installed", name);
	cause->is_permanent = true;
	if (deployment)
		propose_start(findings, cause, deployment);
	else
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "install it, or have the job use another scheduler");
	return cause;
}

static const char *scheduler_title(const struct findings *findings)
{
	return findings->world->volcano->schedulers.count > 1
	           ? say(findings, "Volcano's scheduler \"%s\"",
	                 examined_scheduler(findings)->names.items[0])
	           : "Volcano's scheduler";
}

static struct cause *add_fatal_cause(struct findings *findings, const struct fatal_setting *fatal)
{
	const struct deployment *deployment = examined_scheduler(findings)->deployment;
	const struct object *map =
		deployment && !findings->world->premises->scheduler_config
			? snapshot_find(findings->world->snapshot, KIND_CONFIG_MAP, deployment->meta.namespace,
	                        deployment->config_map)
			: NULL;
	struct cause *cause = add_cause(
		findings, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
		deployment ? object_reference(findings->arena, &deployment->meta) : NULL, NULL,
		"%s exits whenever it starts, because %s", scheduler_title(findings), fatal->what);
	cause->heading = volcano_heading(findings, NULL);
	if (map)
		add_detail(findings, cause, "its configuration is in %s",
		           object_title(findings->arena, map));
	bool may_predate = fatal->is_read_once && !(deployment && !deployment->ready_replicas);
	if (may_predate)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether the scheduler has started since that argument was set",
		        "it reads that one only then, and works until it restarts");
	cause->is_permanent = !may_predate && examined_scheduler(findings)->release_is_known;
	add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", fatal->remedy)->command =
		map ? command_on(findings->question, "edit", map) : NULL;
	return cause;
}

struct cause *add_outage_cause(struct findings *findings, enum stage stage)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct stop *stop = &scheduler->session->stop;
	bool is_meant_to_run = scheduler->deployment ? scheduler->deployment->replicas > 0
	                                             : findings->world->volcano->installed != ANSWER_NO;
	bool is_down = volcano_scheduler_is_down(scheduler);
	bool tree_may_crash = stop->reason == STOP_PARENT_CYCLE ||
	                      (stop->reason && volcano_has(&scheduler->rules, TREE_FAULT_CAN_CRASH));
	if (is_meant_to_run && scheduler->config.fatal.what)
		return add_fatal_cause(findings, &scheduler->config.fatal);
	if (is_meant_to_run && scheduler->config_is_known &&
	    (stop->reason == STOP_CRASH || (tree_may_crash && is_down)))
		return add_scheduler_stopped_cause(findings, stage, stop);
	return is_down ? add_down_cause(findings, scheduler->deployment, scheduler_title(findings))
	               : NULL;
}

struct cause *add_blindness_cause(struct findings *findings)
{
	const struct node_scope *scope = &examined_scheduler(findings)->scope;
	const struct world *world = findings->world;
	if (!scope->any_of.count || !snapshot_covers(world->snapshot, KIND_NODE, NULL))
		return NULL;
	EACH(node_state, world->node_states)
		if (scope_selects(scope, node_state))
			return NULL;
	struct cause *cause = add_cause(
		findings, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE,
		object_reference(findings->arena, &examined_scheduler(findings)->deployment->meta), NULL,
		"%s runs with %s, which no node matches", scheduler_title(findings),
		scope_text(findings, scope));
	cause->heading = say(findings, "%zu node%s → 0 seen by Volcano", world->node_states.count,
	                     plural(world->node_states.count));
	cause->is_permanent = true;
	propose_wider_scope(findings, cause, scope);
	return cause;
}

struct cause *add_action_cause(struct findings *findings, enum stage stage, const char *action,
                               const char *effect)
{
	struct cause *cause = add_cause(findings, CAUSE_SCHEDULER_DOWN, stage, NULL, NULL,
	                                "Volcano's actions lack \"%s\", %s", action, effect);
	if (findings->world->volcano->schedulers.count > 1)
		add_detail(findings, cause, "these are the actions of %s", scheduler_title(findings));
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "add \"%s\" to the actions in the scheduler's configuration; the usual ones are "
	           "\"enqueue, allocate, backfill\"",
	           action);
	return cause;
}
