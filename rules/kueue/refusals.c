#include "rules/kueue/refusals.h"

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/provisioning.h"
#include "rules/kueue/shortages.h"

static const struct {
	enum cause_id cause;
	enum outlook outlook;
	unsigned waiver;
} gates[] = {
	[KIND_NOT_INTEGRATED] = {CAUSE_OPERATOR_NOT_WATCHING, PERMANENT, WAIVE_ADMISSION},
	[NAMESPACE_NOT_MANAGED] = {CAUSE_NAMESPACE_NOT_SELECTED, PERMANENT, WAIVE_ADMISSION},
	[WORKLOAD_PRIORITY_MISSING] = {CAUSE_PRIORITY_CLASS_MISSING, PERMANENT, WAIVE_CLASS},
	[KUEUE_IS_DOWN] = {CAUSE_OPERATOR_DOWN, PERMANENT, WAIVE_LINE},
	[WORKLOAD_CANNOT_START] = {CAUSE_INVALID_JOB, PERMANENT, WAIVE_ADMISSION},
	[WORKLOAD_DEACTIVATED] = {CAUSE_EVICTED, PERMANENT, WAIVE_ADMISSION},
	[WORKLOAD_GATED] = {CAUSE_ADMISSION_CHECK, PERMANENT, WAIVE_ADMISSION},
	[WORKLOAD_BACKING_OFF] = {CAUSE_EVICTED, MAY_CLEAR, WAIVE_LINE},
	[LOCAL_QUEUE_MISSING] = {CAUSE_QUEUE_MISSING, PERMANENT, WAIVE_ADMISSION},
	[LOCAL_QUEUE_STOPPED] = {CAUSE_QUEUE_INACTIVE, PERMANENT, WAIVE_ADMISSION},
	[CLUSTER_QUEUE_MISSING] = {CAUSE_QUEUE_MISSING, PERMANENT, WAIVE_ADMISSION},
	[CLUSTER_QUEUE_INACTIVE] = {CAUSE_QUEUE_INACTIVE, PERMANENT, WAIVE_ADMISSION},
	[NAMESPACE_NOT_SELECTED] = {CAUSE_NAMESPACE_NOT_SELECTED, PERMANENT, WAIVE_ADMISSION},
	[BEHIND_ANOTHER] = {CAUSE_HEAD_OF_LINE, MAY_CLEAR, WAIVE_LINE},
	[BREAKS_LIMIT_RANGE] = {CAUSE_POD_REJECTED, PERMANENT, WAIVE_ADMISSION},
	[DOES_NOT_FIT] = {CAUSE_KUEUE_QUOTA, MAY_CLEAR, WAIVE_ADMISSION},
	[FINDS_NO_DOMAIN] = {CAUSE_NO_TOPOLOGY_DOMAIN, MAY_CLEAR, WAIVE_ADMISSION},
	[BEHIND_LENDER] = {CAUSE_HEAD_OF_LINE, MAY_CLEAR, WAIVE_LINE},
	[BEHIND_UNREADY_WORKLOAD] = {CAUSE_HEAD_OF_LINE, MAY_CLEAR, WAIVE_LINE},
	[AWAITS_CHECK] = {CAUSE_ADMISSION_CHECK, MAY_CLEAR, WAIVE_ADMISSION},
};

static struct refusal refusal_at(const struct job_state *job_state, enum standing standing,
                                 struct object_name object)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = gates[standing].cause,
	                        .stage =
	                            standing == WORKLOAD_PRIORITY_MISSING ? STAGE_JOB : STAGE_ADMISSION,
	                        .object = object,
	                        .outlook = gates[standing].outlook,
	                        .waiver = gates[standing].waiver};
}

struct object_name cluster_queue_of(const struct workload_state *workload_state)
{
	const char *name = workload_state->queue         ? workload_state->queue->name
	                   : workload_state->local_queue ? workload_state->local_queue->cluster_queue
	                                                 : NULL;
	return (struct object_name){KIND_CLUSTER_QUEUE, name};
}

static struct object_name object_at_fault(const struct world *world,
                                          const struct workload_state *workload_state)
{
	const struct job_state *job_state = workload_state->job_state;
	switch (workload_state->standing) {
	case KIND_NOT_INTEGRATED:
	case KUEUE_IS_DOWN:
		return name_of_deployment(world->kueue->deployment);
	case NAMESPACE_NOT_MANAGED:
		return (struct object_name){KIND_NAMESPACE, job_state->namespace};
	case WORKLOAD_PRIORITY_MISSING:
		return (struct object_name){workload_state->class_kind, workload_state->class_name};
	case WORKLOAD_CANNOT_START:
	case WORKLOAD_GATED:
	case BREAKS_LIMIT_RANGE:
		return name_of(job_state->subject);
	case WORKLOAD_DEACTIVATED:
	case WORKLOAD_BACKING_OFF:
		return name_of(&workload_state->workload->meta);
	case LOCAL_QUEUE_MISSING:
	case LOCAL_QUEUE_STOPPED:
		return text_empty(workload_state->queue_name)
		           ? name_of(job_state->subject)
		           : (struct object_name){KIND_LOCAL_QUEUE, workload_state->queue_name};
	case BEHIND_LENDER:
		return cluster_queue_of(workload_state->ahead);
	case AWAITS_CHECK:
		return (struct object_name){KIND_ADMISSION_CHECK, workload_state->check};
	default:
		return cluster_queue_of(workload_state);
	}
}

static void explain_misfit(struct world *world, const struct workload_state *workload_state,
                           struct refusal *refusal)
{
	const struct assignment *assignment = &workload_state->assignment;
	const struct workload *workload = workload_state->workload;
	if (assignment->fit == RESOURCE_NOT_COVERED) {
		refusal->cause = CAUSE_RESOURCE_NOT_COVERED;
		refusal->shortage.resource = assignment->resource;
		/* A configuration that was not read may leave the resource out of its sums. */
		refusal->outlook =
			permanent_if(world->kueue->config || (workload && workload->requests.count));
	} else if (assignment->fit == FLAVOR_MISMATCH) {
		refusal->cause = CAUSE_FLAVOR_MISMATCH;
		refusal->object = name_of(&assignment->flavor->meta);
		refusal->outlook = PERMANENT;
	} else if (assignment->fit == QUOTA_NEVER_FITS) {
		refusal->shortage = assignment_shortage(assignment);
		refusal->outlook =
			permanent_if((!assignment->short_cell->parent || !world->snapshot->assembled) &&
		                 !may_be_admitted_in_part(workload_state));
	} else {
		refusal->shortage = assignment_shortage(assignment);
		add_holders(world, refusal, HELD_IN_USE, holders_of_cell(world, assignment->short_cell));
	}
}

static void explain_provisioning(struct world *world, const struct workload_state *workload_state,
                                 struct refusal *refusal)
{
	refusal->outlook = permanent_if(provisioning_of(world, workload_state).cannot_succeed);
	/* What would stop it next cannot be told from the nodes that there are now. */
	refusal->waiver = 0;
}

struct refusal standing_refusal(struct world *world, const struct workload_state *workload_state)
{
	struct refusal refusal = refusal_at(workload_state->job_state, workload_state->standing,
	                                    object_at_fault(world, workload_state));
	if (workload_state->standing == DOES_NOT_FIT)
		explain_misfit(world, workload_state, &refusal);
	else if (workload_state->standing == BREAKS_LIMIT_RANGE)
		refusal.shortage.resource = workload_state->breach->resource;
	else if (awaits_provisioning(world, workload_state))
		explain_provisioning(world, workload_state, &refusal);
	else if (refusal.cause == CAUSE_HEAD_OF_LINE)
		add_holders(world, &refusal, HELD_IN_USE,
		            tally_of_one(world, workload_state->ahead->job_state));
	return refusal;
}

struct refusal kueue_down(const struct world *world, const struct job_state *job_state)
{
	return refusal_at(job_state, KUEUE_IS_DOWN, name_of_deployment(world->kueue->deployment));
}

bool find_scheduling_gate(const struct job_state *job_state, struct refusal *refusal)
{
	EACH(task, job_state->tasks) {
		if (task->state != TASK_PENDING || !task_is_gated(task))
			continue;
		*refusal = refusal_of_job(job_state, CAUSE_SUSPENDED, STAGE_JOB, MAY_CLEAR);
		refusal->rule = task->shape->spec->scheduling_gates.items[0];
		return true;
	}
	return false;
}
