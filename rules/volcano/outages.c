#include "rules/volcano/outages.h"

#include "core/base/text.h"
#include "rules/model/scheduler.h"
#include "rules/volcano/cycle.h"

struct outage stop_outage(const struct volcano_scheduler *scheduler,
                          const struct job_state *job_state, enum stage stage)
{
	struct world *world = scheduler->world;
	const struct stop *stop = &scheduler->session->stop;
	struct refusal refusal = {
		.job_state = job_state,
		.cause =
			stop->defect == VOLCANO_SWITCH_COUNT ? CAUSE_QUEUE_HIERARCHY : CAUSE_SCHEDULER_DEFECT,
		.stage = stage,
		.rule = stop->reason == STOP_CRASH ? NULL : "capacity with enableHierarchy",
		.object = name_of(stop->queue ? &stop->queue->meta : NULL),
		.shortage.resource =
			stop->dimension == NO_DIMENSION ? NULL : world->dimensions.names[stop->dimension],
		.waiver = WAIVE_SCHEDULER | WAIVE_ENQUEUE};
	if (stop->reason == STOP_GROUP_IN_PARENT)
		add_holders(world, &refusal, HELD_IN_USE, tally_of_one(world, stop->gang->job_state));
	return (struct outage){.refusal = refusal, .reason = OUTAGE_STOP};
}

struct outage action_outage(const struct job_state *job_state, const char *action)
{
	bool is_enqueue = text_equal(action, "enqueue");
	return (struct outage){.refusal = {.job_state = job_state,
	                                   .cause = CAUSE_SCHEDULER_DOWN,
	                                   .stage = is_enqueue ? STAGE_ENQUEUE : STAGE_ALLOCATE,
	                                   .waiver = is_enqueue ? WAIVE_ENQUEUE : 0},
	                       .reason = OUTAGE_NO_ACTION,
	                       .action = action};
}

static struct outage fatal_outage(const struct volcano_scheduler *scheduler,
                                  const struct job_state *job_state)
{
	const struct deployment *deployment = scheduler->deployment;
	struct outage outage = {.refusal = scheduler_down(job_state, deployment),
	                        .reason = OUTAGE_FATAL_SETTING,
	                        .may_predate = scheduler->config.fatal.is_read_once &&
	                                       !(deployment && !deployment->ready_replicas)};
	outage.refusal.outlook = permanent_if(!outage.may_predate && scheduler->release_is_known);
	outage.refusal.waiver = WAIVE_SCHEDULER;
	return outage;
}

struct outage process_outage(const struct volcano_scheduler *scheduler,
                             const struct job_state *job_state, enum stage stage)
{
	const struct stop *stop = &scheduler->session->stop;
	bool is_meant_to_run = scheduler->deployment
	                           ? scheduler->deployment->replicas > 0
	                           : scheduler->world->volcano->installed != ANSWER_NO;
	bool is_down = volcano_scheduler_is_down(scheduler);
	bool tree_may_crash = stop->reason == STOP_PARENT_CYCLE ||
	                      (stop->reason && volcano_has(&scheduler->rules, TREE_FAULT_CAN_CRASH));
	if (is_meant_to_run && scheduler->config.fatal.what)
		return fatal_outage(scheduler, job_state);
	if (is_meant_to_run && scheduler->config_is_known &&
	    (stop->reason == STOP_CRASH || (tree_may_crash && is_down)))
		return stop_outage(scheduler, job_state, stage);
	if (!is_down)
		return (struct outage){0};
	struct refusal refusal = scheduler_down(job_state, scheduler->deployment);
	refusal.waiver |= scheduler->config.fatal.what ? WAIVE_SCHEDULER : 0;
	return (struct outage){.refusal = refusal, .reason = OUTAGE_NOT_RUNNING};
}

struct outage scope_outage(const struct volcano_scheduler *scheduler,
                           const struct job_state *job_state)
{
	const struct world *world = scheduler->world;
	if (!scheduler->scope.any_of.count || !snapshot_covers(world->snapshot, KIND_NODE, NULL))
		return (struct outage){0};
	EACH(node_state, world->node_states)
		if (scope_selects(&scheduler->scope, node_state))
			return (struct outage){0};
	return (struct outage){.refusal = {.job_state = job_state,
	                                   .cause = CAUSE_NO_MATCHING_NODE,
	                                   .stage = STAGE_ALLOCATE,
	                                   .object = name_of_deployment(scheduler->deployment),
	                                   .outlook = PERMANENT},
	                       .reason = OUTAGE_NO_NODES};
}

/* Such as an old install that was scaled to 0. */
static bool is_superseded(const struct volcano_scheduler *scheduler)
{
	EACH(name, scheduler->names)
		if (volcano_scheduler_named(scheduler->world, name) == scheduler)
			return false;
	return volcano_scheduler_is_down(scheduler);
}

static bool sums_are_known(const struct snapshot *snapshot)
{
	return snapshot_covers(snapshot, KIND_QUEUE, NULL) &&
	       snapshot_covers(snapshot, KIND_NODE, NULL) &&
	       snapshot_covers(snapshot, KIND_POD_GROUP, NULL) &&
	       snapshot_covers(snapshot, KIND_POD, NULL);
}

struct outage any_outage(const struct volcano_scheduler *scheduler,
                         const struct job_state *job_state)
{
	const struct stop *stop = &scheduler->session->stop;
	if (scheduler->world->volcano->installed == ANSWER_NO || is_superseded(scheduler))
		return (struct outage){0};
	struct outage outage = volcano_scheduler_is_down(scheduler)
	                           ? process_outage(scheduler, job_state, STAGE_ENQUEUE)
	                           : scope_outage(scheduler, job_state);
	if (outage.reason || !scheduler->config_is_known)
		return outage;
	if (stop->reason &&
	    (stop->dimension == NO_DIMENSION || sums_are_known(scheduler->world->snapshot)))
		return stop_outage(scheduler, job_state, STAGE_ENQUEUE);
	if (!volcano_runs(scheduler, "allocate"))
		return action_outage(job_state, "allocate");
	return volcano_can_enqueue(scheduler) ? (struct outage){0}
	                                      : action_outage(job_state, "enqueue");
}
