#include "rules/kueue/admission.h"

#include "core/base/text.h"

static struct inactivity flavor_inactivity(const struct world *world, const char *name)
{
	const struct snapshot *snapshot = world->snapshot;
	const struct resource_flavor *flavor =
		AS(resource_flavor, snapshot_find(snapshot, KIND_RESOURCE_FLAVOR, NULL, name));
	if (!flavor && snapshot_covers(snapshot, KIND_RESOURCE_FLAVOR, NULL))
		return (struct inactivity){QUEUE_FLAVOR_MISSING, name};
	if (flavor && flavor->topology && world->kueue->places_topology == ANSWER_YES &&
	    snapshot_lacks(snapshot, KIND_TOPOLOGY, NULL, flavor->topology))
		return (struct inactivity){QUEUE_TOPOLOGY_MISSING, flavor->topology};
	return (struct inactivity){0};
}

struct inactivity cluster_queue_inactivity(const struct world *world,
                                           const struct quota_node *queue)
{
	const struct cluster_queue *object = queue->object;
	if (object->meta.deleting || object->stop_policy)
		return (struct inactivity){object->meta.deleting ? QUEUE_TERMINATING : QUEUE_STOPPED,
		                           object->stop_policy};
	EACH_AT(group, object->groups) {
		EACH_AT(quota, group->flavors) {
			struct inactivity why = flavor_inactivity(world, quota->flavor);
			if (why.reason)
				return why;
		}
	}
	EACH_AT(rule, object->checks) {
		const struct object *check =
			snapshot_find(world->snapshot, KIND_ADMISSION_CHECK, NULL, rule->name);
		if (check ? !object_is(check, "Active")
		          : snapshot_lacks(world->snapshot, KIND_ADMISSION_CHECK, NULL, rule->name))
			return (struct inactivity){check ? QUEUE_CHECK_INACTIVE : QUEUE_CHECK_MISSING,
			                           rule->name};
	}
	if (queue->in_cycle)
		return (struct inactivity){QUEUE_IN_COHORT_CYCLE, object->parent};
	const struct condition *active = object_condition(&object->meta, "Active");
	bool was_recomputed =
		active && (text_equal(active->reason, "Stopped") ||
	               (text_equal(active->reason, "FlavorNotFound") &&
	                snapshot_covers(world->snapshot, KIND_RESOURCE_FLAVOR, NULL)) ||
	               (text_equal(active->reason, "TopologyNotFound") &&
	                world->kueue->places_topology == ANSWER_YES &&
	                snapshot_covers(world->snapshot, KIND_TOPOLOGY, NULL)) ||
	               (text_starts(active->reason, "AdmissionCheck") &&
	                snapshot_covers(world->snapshot, KIND_ADMISSION_CHECK, NULL)));
	if (active && text_equal(active->status, "False") && !was_recomputed)
		return (struct inactivity){QUEUE_REPORTED_INACTIVE,
		                           text_or(active->message, text_or(active->reason, ""))};
	return (struct inactivity){0};
}

/* Each of these returns ADMITTED when it finds nothing in the way. */
static enum standing before_workload(struct world *world,
                                     const struct workload_state *workload_state)
{
	const struct kueue *kueue = world->kueue;
	if (!kueue_integrates(kueue->config, workload_state->job_state->job))
		return KIND_NOT_INTEGRATED;
	if (kueue_has(kueue->release, RESPECTS_MANAGED_NAMESPACES) &&
	    kueue_manages_namespace(world, workload_state->job_state->namespace) == ANSWER_NO)
		return NAMESPACE_NOT_MANAGED;
	/* A copy of an admitted job still names its old Workload, which the new one conflicts with. */
	EACH_AT(role, workload_state->job_state->job->roles)
		if (kueue->places_topology == ANSWER_YES && workload_state->job_state->subject->proposed &&
		    label_value(role->annotations, KUEUE_WORKLOAD_ANNOTATION))
			return WORKLOAD_CANNOT_START;
	return snapshot_lacks(world->snapshot, workload_state->class_kind, NULL,
	                      workload_state->class_name) &&
	               !(workload_state->job_state->waived & WAIVE_CLASS)
	           ? WORKLOAD_PRIORITY_MISSING
	           : ADMITTED;
}

static enum standing of_workload(const struct world *world,
                                 const struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	if (object_is(&workload->meta, "Finished"))
		return WORKLOAD_CANNOT_START;
	if (!workload->active)
		return WORKLOAD_DEACTIVATED;
	if (label_value(workload->meta.annotations, "kueue.x-k8s.io/admission-gated-by"))
		return WORKLOAD_GATED;
	bool backs_off = !world->round && workload->requeue_at > world->snapshot->time;
	return backs_off && !(workload_state->job_state->waived & WAIVE_LINE) ? WORKLOAD_BACKING_OFF
	                                                                      : ADMITTED;
}

static enum standing of_queues(const struct world *world,
                               const struct workload_state *workload_state)
{
	const struct snapshot *snapshot = world->snapshot;
	const char *namespace = workload_state->job_state->namespace;
	if (!workload_state->local_queue)
		return snapshot_covers(snapshot, KIND_LOCAL_QUEUE, namespace) ? LOCAL_QUEUE_MISSING
		                                                              : STANDING_UNREAD;
	if (workload_state->local_queue->stop_policy)
		return LOCAL_QUEUE_STOPPED;
	if (!workload_state->queue)
		return snapshot_covers(snapshot, KIND_CLUSTER_QUEUE, NULL) ? CLUSTER_QUEUE_MISSING
		                                                           : STANDING_UNREAD;
	if (cluster_queue_inactivity(world, workload_state->queue).reason)
		return CLUSTER_QUEUE_INACTIVE;
	if (namespace_matches(snapshot, workload_state->queue->object->namespace_selector, namespace) ==
	    ANSWER_NO)
		return NAMESPACE_NOT_SELECTED;
	/* What it could borrow is unknown without the rest of its cohort. */
	bool tree_is_read = snapshot_covers(snapshot, KIND_CLUSTER_QUEUE, NULL) &&
	                    snapshot_covers(snapshot, KIND_COHORT, NULL);
	return workload_state->queue->parent && !tree_is_read && !snapshot->assembled ? STANDING_UNREAD
	                                                                              : ADMITTED;
}

enum standing standing_before_the_line(struct world *world,
                                       const struct workload_state *workload_state)
{
	const struct deployment *deployment = world->kueue->deployment;
	enum standing standing = workload_state->workload ? of_workload(world, workload_state)
	                                                  : before_workload(world, workload_state);
	if (standing == ADMITTED && deployment && !deployment->ready_replicas &&
	    !(workload_state->job_state->waived & WAIVE_LINE))
		return KUEUE_IS_DOWN;
	return standing == ADMITTED ? of_queues(world, workload_state) : standing;
}

bool may_be_admitted_in_part(const struct workload_state *workload_state)
{
	if (!workload_state->workload)
		return label_value(workload_state->job_state->subject->annotations,
		                   "kueue.x-k8s.io/job-min-parallelism");
	EACH_AT(set, workload_state->pod_sets)
		if (role_minimum(set->role) < set->role->replicas)
			return true;
	return false;
}

bool kueue_admits(const struct job_state *job_state)
{
	return !job_state->workload_state || job_state->workload_state->standing >= ADMITTED;
}

bool task_is_gated(const struct task *task)
{
	EACH(gate, task->shape->spec->scheduling_gates)
		if (!text_contains(gate, "volcano.sh/") &&
		    !(text_starts(gate, "kueue.x-k8s.io/") && kueue_admits(task->job_state)))
			return true;
	return false;
}

bool kueue_waits_for(const struct world *world, const struct job_state *job_state)
{
	const struct workload_state *workload_state = job_state->workload_state;
	if (!workload_state || job_state->started != NOT_STARTED)
		return false;
	if (workload_state->standing == ADMITTED)
		return kueue_blocks_admission(world->kueue);
	return workload_state->standing > BEHIND_ANOTHER && workload_state->standing < AWAITS_CHECK &&
	       workload_state->queue && workload_state->queue->object->strict_fifo;
}

void charge_holding(const struct workload_state *workload_state, int sign)
{
	charge_claims(workload_state->held, sign);
	charge_spots(workload_state->spots, sign);
}

void kueue_release(struct job_state *job_state)
{
	struct workload_state *workload_state = job_state->workload_state;
	if (!workload_state)
		return;
	charge_holding(workload_state, -1);
	workload_state->held.count = workload_state->spots.count = 0;
	workload_state->is_being_evicted = false;
	workload_state->standing = FINISHED;
}

void kueue_requeue(struct job_state *job_state)
{
	kueue_release(job_state);
	if (!job_state->ended)
		job_state->workload_state->standing = DOES_NOT_FIT;
}
