/* What could keep a job's pods off the nodes, and is not recomputed. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/placement.h"
#include "kubectl-mpijob/diagnose/scheduler_plugins.h"
#include "rules/nodes/kube_scheduler.h"
#include "rules/volcano/installation.h"
#include "rules/volcano/usage.h"

static bool asks_for(const struct task *task, const char *prefix)
{
	EACH_AT(container, task->shape->spec->containers)
		EACH_AT(amount, container->limits)
			if (text_starts(amount->name, prefix))
				return true;
	return false;
}

static bool any_node_is_revocable(const struct world *world)
{
	EACH(host, world->hosts)
		if (label_value(host->node->meta.labels, "volcano.sh/revocable-zone"))
			return true;
	return false;
}

static bool could_refuse(const struct world *world, const struct plugin *plugin,
                         const struct task *task)
{
	const char *name = plugin->name;
	if (text_among(name, "extender usage"))
		return true;
	if (text_equal(name, "deviceshare"))
		return asks_for(task, "volcano.sh/");
	if (text_equal(name, "numa-aware"))
		return task_annotation(task, "volcano.sh/numa-topology-policy");
	if (text_equal(name, "tdm"))
		return any_node_is_revocable(world);
	if (text_equal(name, "resource-strategy-fit"))
		return plugin_argument(plugin, "proportional");
	return text_equal(name, "drf") && plugin_is_hierarchical(plugin);
}

static void doubt(struct inquiry *inquiry, const char *what)
{
	push_gap(inquiry, &inquiry->diagnosis->doubts,
	         (struct gap){.what = say(inquiry, "%s is not modelled", what),
	                      .kind = KIND_COUNT,
	                      .is_unmodelled = true});
}

static void doubt_volcano(struct inquiry *inquiry, const struct task *task)
{
	const struct world *world = inquiry->world;
	const struct volcano_scheduler *scheduler =
		volcano_scheduler_named(world, task_scheduler(task));
	EACH_AT(plugin, scheduler->config.plugins)
		if (could_refuse(world, plugin, task))
			doubt(inquiry, say(inquiry, "Volcano's %s plugin", plugin->name));
	if (task->gang && task->gang->group->has_network_topology)
		doubt(inquiry, "its networkTopology");
	if (scheduler->deployment &&
	    deployment_flag(&inquiry->world->cycle, scheduler->deployment, "plugins-dir"))
		doubt(inquiry, "whatever Volcano loads from --plugins-dir");
	if (scheduler->is_sharded)
		doubt(inquiry, "Volcano's sharding of the nodes");
}

static void doubt_volumes(struct inquiry *inquiry, const struct task *task)
{
	const char *message = task->pod ? scheduler_message(inquiry) : NULL;
	if (task->shape->spec->claims.count)
		was_read(inquiry, &inquiry->diagnosis->doubts, KIND_CLAIM, false);
	if (task->shape->spec->claims.count && !missing_claim(inquiry->world, task) &&
	    (text_contains(message, "olume") || text_contains(message, "laim")))
		doubt(inquiry, "the binding of its volumes");
	if (task->shape->spec->device_claims.count)
		doubt(inquiry, "the allocation of its ResourceClaims");
}

void doubt_placement(struct inquiry *inquiry)
{
	struct world *world = inquiry->world;
	const struct pod_shape *last = NULL;
	EACH(task, inquiry->work->tasks) {
		if ((task->pod && task->pod->node_name) || task->shape == last)
			continue;
		last = task->shape;
		struct scheduler_match match = scheduler_of(world, task);
		was_read(inquiry, &inquiry->diagnosis->unread, KIND_NODE, true);
		was_read(inquiry, &inquiry->diagnosis->unread, KIND_POD, true);
		doubt_volumes(inquiry, task);
		doubt_scheduler_plugins(inquiry, task);
		if (match.kind == SCHEDULER_VOLCANO)
			doubt_volcano(inquiry, task);
		if (match.kind == SCHEDULER_FOREIGN && !coscheduled_gang(world, task) &&
		    !missing_coscheduling_group(world, task))
			add_gap(inquiry, &inquiry->diagnosis->unread,
			        say(inquiry, "scheduler \"%s\" is not modelled", task_scheduler(task)), NULL);
	}
	if (last && world->dimensions.overflowed)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "resources past the first %d names are not modelled", MAX_DIMENSIONS),
		        NULL);
}
