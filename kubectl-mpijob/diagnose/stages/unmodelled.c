/* What could keep a job's pods off the nodes, and is not recomputed. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/placement.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/nodes/reports.h"
#include "rules/nodes/volumes.h"

static void note_unmodelled(struct findings *findings, const char *what)
{
	push_gap(findings, &findings->diagnosis->unmodelled,
	         (struct gap){.what = say(findings, "%s is not modelled", what),
	                      .kind = KIND_COUNT,
	                      .is_unmodelled = true});
}

static void note_blind_spots(struct findings *findings, const struct task *task)
{
	blind_spot_list spots = scheduler_blind_spots(findings->arena, findings->world, task);
	EACH(spot, spots) {
		if (spot.what)
			note_unmodelled(findings, spot.what);
		else
			was_read(findings, &findings->diagnosis->unmodelled, spot.kind,
			         spot.in_every_namespace);
	}
}

static void note_unmodelled_volumes(struct findings *findings, const struct task *task)
{
	struct world *world = findings->world;
	gap_list *gaps = &findings->diagnosis->unmodelled;
	if (task->shape->spec->claims.count)
		was_read(findings, gaps, KIND_CLAIM, false);
	binding_list bindings = bindings_of(world, task);
	EACH(binding, bindings) {
		const struct storage_driver *driver = binding_driver(world, binding);
		if (!binding->volume)
			was_read(findings, gaps, KIND_VOLUME, true);
		if (binding->state == BINDING_UNREAD)
			was_read(findings, gaps, KIND_STORAGE_CLASS, true);
		if (binding->state == BINDING_FIRST_CONSUMER && driver && driver->tracks_capacity)
			note_unmodelled(findings, "the free space that its storage driver reports");
	}
}

/* What the scheduler said is then out of date. */
static bool changes_storage(const struct findings *findings)
{
	const struct question *before = findings->question->before;
	bool changes = false;
	for (enum kind kind = KIND_CLAIM; before && kind <= KIND_STORAGE_DRIVER; kind++)
		changes = changes || !findings->world->snapshot->shelves[kind].borrowed;
	return changes || (before && !findings->world->snapshot->shelves[KIND_NODE].borrowed);
}

/* The scheduler also counts each node's attached volumes, and knows of drivers' limits. */
void note_unexplained_volumes(struct findings *findings)
{
	bool has_volumes = false;
	EACH(cause, findings->diagnosis->causes)
		if (cause->id == CAUSE_VOLUME_MISSING || cause->id == CAUSE_VOLUME_UNBOUND ||
		    cause->id == CAUSE_VOLUME_CONFLICT)
			return;
	EACH(task, findings->job_state->tasks)
		has_volumes = has_volumes || (task->pod && !task->pod->node_name && task_has_volumes(task));
	if (!has_volumes || changes_storage(findings) ||
	    !scheduler_blames_volumes(findings->world, findings->job_state))
		return;
	push_gap(findings, &findings->diagnosis->unmodelled,
	         (struct gap){.what = "the scheduler's refusal over its volumes is not explained",
	                      .kind = KIND_COUNT,
	                      .is_unmodelled = true});
}

void note_unmodelled_placement(struct findings *findings)
{
	struct world *world = findings->world;
	const struct pod_shape *last = NULL;
	EACH(task, findings->job_state->tasks) {
		if ((task->pod && task->pod->node_name) || task->shape == last)
			continue;
		last = task->shape;
		was_read(findings, &findings->diagnosis->unread, KIND_NODE, true);
		was_read(findings, &findings->diagnosis->unread, KIND_POD, true);
		if (task_has_volumes(task))
			note_unmodelled_volumes(findings, task);
		note_blind_spots(findings, task);
		if (scheduler_of(world, task)->identity == SCHEDULER_FOREIGN &&
		    !coscheduled_gang(world, task) && !missing_coscheduling_group(world, task))
			add_gap(findings, &findings->diagnosis->unread,
			        say(findings, "scheduler \"%s\" is not modelled", task_scheduler(task)), NULL);
	}
	if (last && world->dimensions.overflowed)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "resources past the first %d names are not modelled", MAX_DIMENSIONS),
		        NULL);
}
