#include "rules/kueue/admission.h"

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/preemption.h"
#include "rules/kueue/switches.h"

struct inactivity cluster_queue_inactivity(const struct world *world,
                                           const struct quota_node *queue)
{
	const struct cluster_queue *object = queue->object;
	if (object->meta.deleting || object->stop_policy)
		return (struct inactivity){object->meta.deleting ? QUEUE_TERMINATING : QUEUE_STOPPED,
		                           object->stop_policy};
	EACH_AT(group, object->groups)
		EACH_AT(quota, group->flavors)
			if (snapshot_lacks(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, quota->flavor))
				return (struct inactivity){QUEUE_FLAVOR_MISSING, quota->flavor};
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
		if (kueue->places_topology && workload_state->job_state->subject->proposed &&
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

static enum standing before_the_line(struct world *world,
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

static bool breaks_limit_range(struct world *world, struct workload_state *workload_state)
{
	const char *namespace = workload_state->job_state->namespace;
	EACH_AT(set, workload_state->pod_sets) {
		const struct pod_spec *spec = limit_range_defaulted(
			&world->cycle, world->snapshot, namespace, set->role->spec, LIMITS_BY_KUEUE);
		workload_state->breach =
			limit_range_breach(&world->cycle, world->snapshot, namespace, spec, LIMITS_BY_KUEUE);
		if (workload_state->breach)
			return true;
	}
	return false;
}

static const struct workload_state *first_unready(const struct world *world)
{
	if (kueue_blocks_admission(world->kueue))
		EACH(other, world->kueue->admitted)
			if (other->standing == ADMITTED && other->job_state->started == NOT_STARTED)
				return other;
	return NULL;
}

static const char *check_to_await(const struct workload_state *workload_state)
{
	EACH_AT(rule, workload_state->queue->object->checks) {
		bool applies = !rule->flavors.count;
		EACH_AT(claim, workload_state->held)
			applies = applies || strings_have(rule->flavors, claim->cell->flavor);
		if (applies)
			return rule->name;
	}
	return NULL;
}

static enum standing reserve(struct world *world, struct workload_state *workload_state)
{
	EACH(claim, workload_state->assignment.claims) {
		quota_charge(claim.cell, claim.amount);
		PUSH(world->arena, workload_state->held, claim);
	}
	workload_state->assignment.claims = workload_state->held;
	world->changes++;
	workload_state->check = workload_state->queue ? check_to_await(workload_state) : NULL;
	return workload_state->check ? AWAITS_CHECK : ADMITTED;
}

static enum standing try_to_admit(struct world *world, struct workload_state *workload_state)
{
	const struct kueue *kueue = world->kueue;
	struct flavor_search search = {&world->cycle,         world->snapshot,
	                               kueue->release,        kueue->tree,
	                               workload_state->queue, kueue_ignores_uncovered(kueue->config),
	                               kueue->places_topology};
	if (breaks_limit_range(world, workload_state))
		return BREAKS_LIMIT_RANGE;
	workload_state->assignment = assign_flavors(&search, workload_state->pod_sets);
	if (workload_state->assignment.fit == QUOTA_IN_USE &&
	    preempt_for(world, &search, workload_state))
		workload_state->assignment = assign_flavors(&search, workload_state->pod_sets);
	if (workload_state->assignment.fit < FITS_BY_BORROWING)
		return DOES_NOT_FIT;
	workload_state->ahead =
		workload_state->job_state->waived & WAIVE_LINE ? NULL : first_unready(world);
	return workload_state->ahead ? BEHIND_UNREADY_WORKLOAD : reserve(world, workload_state);
}

static int by_place_in_line(const void *left, const void *right)
{
	const struct workload_state *a = *(struct workload_state *const *)left,
								*b = *(struct workload_state *const *)right;
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	if (a->since != b->since)
		return COMPARE(a->since, b->since);
	/* Within one second, the Workload that Kueue has tried is the one that it saw first. */
	bool a_tried = a->workload && object_condition(&a->workload->meta, "QuotaReserved");
	bool b_tried = b->workload && object_condition(&b->workload->meta, "QuotaReserved");
	return a_tried != b_tried ? COMPARE(b_tried, a_tried)
	                          : object_compare_age(a->job_state->subject, b->job_state->subject);
}

static void take_turn(struct world *world, struct workload_state *workload_state,
                      struct map *stuck_heads)
{
	workload_state->assignment = (struct assignment){0};
	workload_state->standing = before_the_line(world, workload_state);
	if (workload_state->standing == STANDING_UNREAD && breaks_limit_range(world, workload_state))
		workload_state->standing = BREAKS_LIMIT_RANGE;
	if (workload_state->standing != ADMITTED)
		return;
	workload_state->ahead = workload_state->job_state->waived & WAIVE_LINE
	                            ? NULL
	                            : map_get_at(stuck_heads, workload_state->queue);
	/* It must not count as admitted while it is being tried. */
	workload_state->standing = BEHIND_ANOTHER;
	if (workload_state->ahead)
		return;
	workload_state->standing = try_to_admit(world, workload_state);
	if (workload_state->standing < AWAITS_CHECK && workload_state->queue->object->strict_fifo &&
	    !map_get_at(stuck_heads, workload_state->queue))
		map_put_at(&world->cycle, stuck_heads, workload_state->queue, workload_state);
}

void kueue_cycle(struct world *world)
{
	LIST(struct workload_state *) line = {0};
	struct map stuck_heads = {0};
	struct kueue *kueue = world->kueue;
	kueue->admitted.count = 0;
	kueue->victimless = (struct map){0};
	EACH(workload_state, kueue->workload_states) {
		if (workload_state->standing < ADMITTED)
			PUSH(&world->cycle, line, workload_state);
		else if (workload_state->standing == ADMITTED)
			PUSH(world->arena, kueue->admitted, workload_state);
	}
	SORT(line, by_place_in_line);
	EACH(workload_state, line) {
		if (workload_state->standing < AWAITS_CHECK)
			take_turn(world, workload_state, &stuck_heads);
		if (workload_state->standing != ADMITTED &&
		    workload_state->job_state->waived & WAIVE_ADMISSION) {
			if (workload_state->standing < AWAITS_CHECK)
				reserve(world, workload_state);
			workload_state->standing = ADMITTED;
			world->changes++;
		}
		if (workload_state->standing == ADMITTED)
			PUSH(world->arena, kueue->admitted, workload_state);
	}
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

void kueue_release(struct job_state *job_state)
{
	struct workload_state *workload_state = job_state->workload_state;
	if (!workload_state)
		return;
	EACH_AT(claim, workload_state->held)
		quota_charge(claim->cell, -claim->amount);
	workload_state->held.count = 0;
	workload_state->standing = FINISHED;
}
