/* Puts into words what stops Volcano for the whole cluster. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/defects.h"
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
		blame_defect(inquiry->arena, cause, defect, inquiry->world->volcano->release);
	return cause;
}
