#include "rules/volcano/refusals.h"

#include "core/base/text.h"

void allow_for_stand_in(const struct volcano_scheduler *scheduler, struct refusal *refusal)
{
	if (refusal->outlook == PERMANENT && scheduler->scope.has_stand_in)
		refusal->outlook = MAY_CLEAR;
}

struct refusal queue_missing(const struct job_state *job_state, const char *name)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = CAUSE_QUEUE_MISSING,
	                        .stage = STAGE_ENQUEUE,
	                        .object = {KIND_QUEUE, name},
	                        .outlook = PERMANENT,
	                        .waiver = WAIVE_ENQUEUE};
}

struct refusal queue_closed(const struct volcano_scheduler *scheduler,
                            const struct job_state *job_state, const struct queue *queue)
{
	struct refusal refusal = queue_missing(job_state, queue->meta.name);
	refusal.cause = CAUSE_QUEUE_CLOSED;
	if (scheduler)
		allow_for_stand_in(scheduler, &refusal);
	return refusal;
}

struct refusal failures_shared(const struct job_state *job_state)
{
	return refusal_of_job(job_state, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE, MAY_CLEAR);
}

static struct ungrouped left_by_controller(const struct job_state *job_state,
                                           const struct deployment *controller,
                                           const struct task *task)
{
	bool is_down = !controller->ready_replicas;
	return (struct ungrouped){{.job_state = job_state,
	                           .cause = is_down ? CAUSE_OPERATOR_DOWN : CAUSE_OPERATOR_NOT_WATCHING,
	                           .stage = STAGE_OPERATOR,
	                           .object = name_of_deployment(controller),
	                           .outlook = PERMANENT,
	                           .waiver = WAIVE_OPERATOR},
	                          is_down ? GROUPER_IS_DOWN : GROUPER_IGNORES_NAME,
	                          task};
}

struct ungrouped find_ungrouped(const struct world *world, const struct job_state *job_state)
{
	const struct deployment *controller = world->volcano->controller;
	const struct task *first = NULL;
	EACH(task, job_state->tasks) {
		if (task->gang || !volcano_sees_pending(world, task))
			continue;
		bool awaits_controller = controller && !task_annotation(task, VOLCANO_GROUP_ANNOTATION);
		if (awaits_controller && (!first || !controller->ready_replicas))
			return left_by_controller(job_state, controller, task);
		first = first ? first : task;
	}
	if (!first)
		return (struct ungrouped){0};
	const char *name = text_or(task_annotation(first, VOLCANO_GROUP_ANNOTATION), "");
	return (struct ungrouped){{.job_state = job_state,
	                           .cause = CAUSE_GANG_INCOMPLETE,
	                           .stage = STAGE_ALLOCATE,
	                           .object = {KIND_POD_GROUP, name},
	                           .outlook = PERMANENT},
	                          GROUP_IS_MISSING,
	                          first};
}
