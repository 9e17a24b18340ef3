#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/findings/units.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/defects.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"
#include "rules/model/scheduler.h"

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
	                    owner, units_text(arena, resource, dimension_units(d, stop->limit)));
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

static struct cause *add_stop_cause(struct findings *findings, const struct refusal *refusal)
{
	const struct stop *stop = &examined_scheduler(findings)->session->stop;
	const struct defect *defect = defect_of(stop->defect);
	const char *what = stop_text(findings->arena, &findings->world->dimensions, stop);
	struct cause *cause;
	if (stop->reason == STOP_CRASH)
		cause = add_cause(findings, refusal, "the scheduler crashes because %s", what);
	else if (defect && stop->queue)
		cause = add_cause(findings, refusal,
		                  "every queue is stopped by a false alarm over queue \"%s\"",
		                  stop->queue->meta.name);
	else
		cause = add_cause(findings, refusal, "every queue is stopped because %s", what);
	cause->heading = volcano_heading(findings, refusal->rule);
	if (findings->in_depth)
		propose_for_stop(findings, cause, stop);
	if (defect)
		blame_defect(findings->arena, cause, defect, examined_scheduler(findings)->release);
	return cause;
}

void require_components(struct findings *findings)
{
	gap_list *unread = &findings->diagnosis->unread;
	if (was_read(findings, unread, KIND_DEPLOYMENT, true) &&
	    !components_are_read(findings->world->snapshot))
		was_read(findings, unread, KIND_STATEFUL_SET, true);
}

struct cause *add_down_cause(struct findings *findings, const struct refusal *refusal,
                             const struct deployment *deployment, const char *name)
{
	struct cause *cause = add_cause(
		findings, refusal, deployment ? "%s has no ready replica" : "%s is not installed", name);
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

static struct cause *add_fatal_cause(struct findings *findings, const struct outage *outage)
{
	const struct fatal_setting *fatal = &examined_scheduler(findings)->config.fatal;
	const struct deployment *deployment = examined_scheduler(findings)->deployment;
	const struct object *map =
		deployment && !findings->world->premises->scheduler_config
			? snapshot_find(findings->world->snapshot, KIND_CONFIG_MAP, deployment->meta.namespace,
	                        deployment->config_map)
			: NULL;
	struct cause *cause =
		add_cause(findings, &outage->refusal, "%s exits whenever it starts, because %s",
	              scheduler_title(findings), fatal->what);
	cause->heading = volcano_heading(findings, NULL);
	if (map)
		add_detail(findings, cause, "its configuration is in %s",
		           object_title(findings->arena, map));
	if (outage->may_predate)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether the scheduler has started since that argument was set",
		        "it reads that one only then, and works until it restarts");
	add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", fatal->remedy)->command =
		map ? command_on(findings->question, "edit", map) : NULL;
	return cause;
}

static struct cause *add_no_nodes_cause(struct findings *findings, const struct refusal *refusal)
{
	const struct node_scope *scope = &examined_scheduler(findings)->scope;
	size_t nodes = findings->world->node_states.count;
	struct cause *cause = add_cause(findings, refusal, "%s runs with %s, which no node matches",
	                                scheduler_title(findings), scope_text(findings, scope));
	cause->heading = say(findings, "%zu node%s → 0 seen by Volcano", nodes, plural(nodes));
	propose_wider_scope(findings, cause, scope);
	return cause;
}

struct cause *add_action_cause(struct findings *findings, const struct outage *outage,
                               const char *effect)
{
	struct cause *cause = add_cause(findings, &outage->refusal, "Volcano's actions lack \"%s\", %s",
	                                outage->action, effect);
	if (findings->world->volcano->schedulers.count > 1)
		add_detail(findings, cause, "these are the actions of %s", scheduler_title(findings));
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "add \"%s\" to the actions in the scheduler's configuration; the usual ones are "
	           "\"enqueue, allocate, backfill\"",
	           outage->action);
	return cause;
}

struct cause *add_outage_cause(struct findings *findings, const struct outage *outage)
{
	switch (outage->reason) {
	case OUTAGE_FATAL_SETTING:
		return add_fatal_cause(findings, outage);
	case OUTAGE_STOP:
		return add_stop_cause(findings, &outage->refusal);
	case OUTAGE_NOT_RUNNING:
		return add_down_cause(findings, &outage->refusal, examined_scheduler(findings)->deployment,
		                      scheduler_title(findings));
	case OUTAGE_NO_NODES:
		return add_no_nodes_cause(findings, &outage->refusal);
	case OUTAGE_NO_ACTION:
		return add_action_cause(findings, outage,
		                        outage->refusal.stage == STAGE_ENQUEUE
		                            ? "so no group leaves Pending"
		                            : "which places pods");
	default:
		return NULL;
	}
}
