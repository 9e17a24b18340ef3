/* What could keep a job's pods off the nodes, and is not recomputed. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/placement.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/nodes/reports.h"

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
	const struct node_query query = {.world = findings->world, .task = task};
	if (task->shape->spec->claims.count)
		was_read(findings, &findings->diagnosis->unmodelled, KIND_CLAIM, false);
	if (task->shape->spec->claims.count && task->pod && !claim_filter.lacks(&query).name &&
	    scheduler_blames_volumes(findings->world, findings->job_state))
		note_unmodelled(findings, "the binding of its volumes");
	if (task->shape->spec->device_claims.count)
		note_unmodelled(findings, "the allocation of its ResourceClaims");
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
