#include "kubectl-mpijob/diagnose/halts.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/defects.h"
#include "kubectl-mpijob/diagnose/funnel.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"

static const char *excess_text(struct arena *arena, const struct halt *halt, const char *resource,
                               const char *claim)
{
	int d = halt->dimension;
	bool is_root = !halt->queue || text_equal(halt->queue->meta.name, "root") ||
	               (halt->reason == HALT_CRASH && halt->defect != TREE_GUARANTEES_CAN_CRASH);
	const char *owner =
		is_root ? "the cluster" : arena_printf(arena, "queue \"%s\"", halt->queue->meta.name);
	if (halt->wanted <= 0)
		return arena_printf(arena, "%s %s, which %s does not", claim, resource, owner);
	return arena_printf(arena, "%s %s %s and %s has %s", claim,
	                    amount_text(arena, resource, dimension_units(d, halt->wanted)), resource,
	                    owner, amount_text(arena, resource, dimension_units(d, halt->limit)));
}

const char *halt_text(struct arena *arena, const struct dimensions *dimensions,
                      const struct halt *halt)
{
	const char *name = halt->queue ? halt->queue->meta.name : "";
	const char *resource =
		halt->dimension == NO_DIMENSION ? "" : text_or(dimensions->names[halt->dimension], "");
	const char *children = text_equal(name, "root")
	                           ? "the top-level queues"
	                           : arena_printf(arena, "the children of \"%s\"", name);
	switch (halt->reason) {
	case HALT_PARENT_MISSING:
		return arena_printf(arena, "the parent of queue \"%s\", \"%s\", does not exist", name,
		                    halt->queue ? halt->queue->parent : "");
	case HALT_PARENT_CYCLE:
		return arena_printf(arena, "the parents of queue \"%s\" form a cycle", name);
	case HALT_GROUP_IN_PARENT:
		return arena_printf(arena, "%s is in queue \"%s\", which has children",
		                    object_title(arena, halt->gang->work->subject), name);
	case HALT_CHILD_CAPABILITY:
		return excess_text(
			arena, halt, resource,
			arena_printf(arena, "the capability of \"%s\" lists", halt->child->meta.name));
	case HALT_CHILDREN_DESERVE_MORE:
		return excess_text(
			arena, halt, resource,
			arena_printf(arena, "%s %s", children, halt->wanted > 0 ? "deserve" : "list"));
	case HALT_CHILDREN_GUARANTEED_MORE:
		return excess_text(arena, halt, resource,
		                   arena_printf(arena, "%s are guaranteed", children));
	default:
		break;
	}
	if (halt->defect == QUOTA_PLUGIN_CAN_CRASH)
		return arena_printf(arena, "namespace \"%s\" has a group and no ResourceQuota",
		                    halt->gang->work->namespace);
	return excess_text(arena, halt, resource,
	                   halt->defect == OVERCOMMIT_CAN_CRASH ? "pods use"
	                   : halt->defect == SHARING_CAN_CRASH  ? "one round of sharing hands out"
	                                                        : "the queues are guaranteed");
}

struct cause *add_halt_cause(struct inquiry *inquiry, enum stage stage, const struct halt *halt)
{
	const struct dimensions *dimensions = &inquiry->world->dimensions;
	const struct defect *defect = defect_of(halt->defect);
	const char *resource =
		halt->dimension == NO_DIMENSION ? NULL : dimensions->names[halt->dimension];
	const char *object = halt->queue ? object_reference(inquiry->arena, &halt->queue->meta) : NULL;
	const char *what = halt_text(inquiry->arena, dimensions, halt);
	bool is_false_alarm = defect && halt->reason != HALT_CRASH && halt->queue;
	struct cause *cause = add_cause(
		inquiry, defect ? CAUSE_SCHEDULER_DEFECT : CAUSE_QUEUE_HIERARCHY, stage, object, resource,
		"%s",
		halt->reason == HALT_CRASH ? say(inquiry, "the scheduler crashes because %s", what)
		: is_false_alarm ? say(inquiry, "every queue is stopped by a false alarm over queue \"%s\"",
	                           halt->queue->meta.name)
						 : say(inquiry, "every queue is stopped because %s", what));
	cause->heading = volcano_heading(
		inquiry, halt->reason == HALT_CRASH ? NULL : "capacity with enableHierarchy");
	if (halt->reason == HALT_GROUP_IN_PARENT && halt->gang->work != inquiry->work)
		PUSH(inquiry->arena, cause->holders, holder_of(inquiry, halt->gang->work, 0));
	if (inquiry->in_depth)
		propose_for_halt(inquiry, cause, halt);
	if (defect)
		blame_defect(inquiry->arena, cause, defect, examined_scheduler(inquiry)->release);
	return cause;
}

bool require_components(struct inquiry *inquiry)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	gap_list *unread = &inquiry->diagnosis->unread;
	if (!was_read(inquiry, unread, KIND_DEPLOYMENT, true))
		return false;
	/* Files that do not mention StatefulSets say nothing against their Deployments. */
	return !snapshot->shelves[KIND_STATEFUL_SET].why_unread ||
	       was_read(inquiry, unread, KIND_STATEFUL_SET, true);
}

struct cause *add_down_cause(struct inquiry *inquiry, const struct deployment *deployment,
                             const char *name)
{
	struct cause *cause =
		add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
	              deployment ? object_reference(inquiry->arena, &deployment->meta) : NULL, NULL,
	              deployment ? "%s has no ready replica" : "%s is not installed", name);
	cause->is_permanent = true;
	if (deployment)
		propose_start(inquiry, cause, deployment);
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "install it, or have the job use another scheduler");
	return cause;
}

static const char *scheduler_title(const struct inquiry *inquiry)
{
	return inquiry->world->volcano->schedulers.count > 1
	           ? say(inquiry, "Volcano's scheduler \"%s\"",
	                 examined_scheduler(inquiry)->names.items[0])
	           : "Volcano's scheduler";
}

static struct cause *add_fatal_cause(struct inquiry *inquiry, const struct fatal_setting *fatal)
{
	const struct deployment *deployment = examined_scheduler(inquiry)->deployment;
	const struct object *map =
		deployment && !inquiry->world->premises->scheduler_config
			? snapshot_find(inquiry->world->snapshot, KIND_CONFIG_MAP, deployment->meta.namespace,
	                        deployment->config_map)
			: NULL;
	struct cause *cause =
		add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
	              deployment ? object_reference(inquiry->arena, &deployment->meta) : NULL, NULL,
	              "%s exits whenever it starts, because %s", scheduler_title(inquiry), fatal->what);
	cause->heading = volcano_heading(inquiry, NULL);
	if (map)
		add_detail(inquiry, cause, "its configuration is in %s", object_title(inquiry->arena, map));
	bool may_predate = fatal->is_read_once && !(deployment && !deployment->ready_replicas);
	if (may_predate)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        "whether the scheduler has started since that argument was set",
		        "it reads that one only then, and works until it restarts");
	cause->is_permanent = !may_predate && examined_scheduler(inquiry)->release_is_known;
	add_remedy(inquiry, cause, BY_ADMINISTRATOR, "%s", fatal->remedy)->command =
		map ? command_on(inquiry->question, "edit", map) : NULL;
	return cause;
}

struct cause *add_outage_cause(struct inquiry *inquiry, enum stage stage)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const struct halt *halt = &scheduler->session->halt;
	bool is_meant_to_run = scheduler->deployment ? scheduler->deployment->replicas > 0
	                                             : inquiry->world->volcano->installed != ANSWER_NO;
	bool is_down = volcano_scheduler_is_down(scheduler);
	bool tree_may_crash = halt->reason == HALT_PARENT_CYCLE ||
	                      (halt->reason && volcano_has(&scheduler->rules, TREE_FAULT_CAN_CRASH));
	if (is_meant_to_run && scheduler->config.fatal.what)
		return add_fatal_cause(inquiry, &scheduler->config.fatal);
	if (is_meant_to_run && scheduler->config_is_known &&
	    (halt->reason == HALT_CRASH || (tree_may_crash && is_down)))
		return add_halt_cause(inquiry, stage, halt);
	return is_down ? add_down_cause(inquiry, scheduler->deployment, scheduler_title(inquiry))
	               : NULL;
}

struct cause *add_blindness_cause(struct inquiry *inquiry)
{
	const struct node_scope *scope = &examined_scheduler(inquiry)->scope;
	const struct world *world = inquiry->world;
	if (!scope->any_of.count || !snapshot_covers(world->snapshot, KIND_NODE, NULL))
		return NULL;
	EACH(host, world->hosts)
		if (scope_selects(scope, host))
			return NULL;
	struct cause *cause =
		add_cause(inquiry, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE,
	              object_reference(inquiry->arena, &examined_scheduler(inquiry)->deployment->meta),
	              NULL, "%s runs with %s, which no node matches", scheduler_title(inquiry),
	              scope_text(inquiry, scope));
	cause->heading = say(inquiry, "%zu node%s → 0 seen by Volcano", world->hosts.count,
	                     plural(world->hosts.count));
	cause->is_permanent = true;
	propose_wider_scope(inquiry, cause, scope);
	return cause;
}

struct cause *add_action_cause(struct inquiry *inquiry, enum stage stage, const char *action,
                               const char *effect)
{
	struct cause *cause = add_cause(inquiry, CAUSE_SCHEDULER_DOWN, stage, NULL, NULL,
	                                "Volcano's actions lack \"%s\", %s", action, effect);
	if (inquiry->world->volcano->schedulers.count > 1)
		add_detail(inquiry, cause, "these are the actions of %s", scheduler_title(inquiry));
	add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	           "add \"%s\" to the actions in the scheduler's configuration; the usual ones are "
	           "\"enqueue, allocate, backfill\"",
	           action);
	return cause;
}
