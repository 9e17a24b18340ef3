#include "rules/kueue/admission.h"

#include "core/text.h"
#include "rules/kueue/preemption.h"
#include "rules/kueue/switches.h"
#include "rules/pod/limit_range.h"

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
static enum standing before_workload(struct world *world, const struct applicant *applicant)
{
	const struct kueue *kueue = world->kueue;
	if (!kueue_integrates(kueue->config, applicant->work->job))
		return KIND_NOT_INTEGRATED;
	if (kueue_has(kueue->release, RESPECTS_MANAGED_NAMESPACES) &&
	    kueue_manages_namespace(world, applicant->work->namespace) == ANSWER_NO)
		return NAMESPACE_NOT_MANAGED;
	/* A copy of an admitted job still names its old Workload, which the new one conflicts with. */
	EACH_AT(role, applicant->work->job->roles)
		if (kueue->places_topology && applicant->work->subject->proposed &&
		    label_value(role->annotations, KUEUE_WORKLOAD_ANNOTATION))
			return WORKLOAD_CANNOT_START;
	return snapshot_lacks(world->snapshot, applicant->class_kind, NULL, applicant->class_name) &&
	               !(applicant->work->waived & WAIVE_CLASS)
	           ? WORKLOAD_PRIORITY_MISSING
	           : ADMITTED;
}

static enum standing of_workload(const struct world *world, const struct applicant *applicant)
{
	const struct workload *workload = applicant->workload;
	if (object_is(&workload->meta, "Finished"))
		return WORKLOAD_CANNOT_START;
	if (!workload->active)
		return WORKLOAD_DEACTIVATED;
	if (label_value(workload->meta.annotations, "kueue.x-k8s.io/admission-gated-by"))
		return WORKLOAD_GATED;
	bool backs_off = !world->round && workload->requeue_at > world->snapshot->time;
	return backs_off && !(applicant->work->waived & WAIVE_LINE) ? WORKLOAD_BACKING_OFF : ADMITTED;
}

static enum standing of_queues(const struct world *world, const struct applicant *applicant)
{
	const struct snapshot *snapshot = world->snapshot;
	const char *namespace = applicant->work->namespace;
	if (!applicant->local_queue)
		return snapshot_covers(snapshot, KIND_LOCAL_QUEUE, namespace) ? LOCAL_QUEUE_MISSING
		                                                              : STANDING_UNREAD;
	if (applicant->local_queue->stop_policy)
		return LOCAL_QUEUE_STOPPED;
	if (!applicant->queue)
		return snapshot_covers(snapshot, KIND_CLUSTER_QUEUE, NULL) ? CLUSTER_QUEUE_MISSING
		                                                           : STANDING_UNREAD;
	if (cluster_queue_inactivity(world, applicant->queue).reason)
		return CLUSTER_QUEUE_INACTIVE;
	if (namespace_matches(snapshot, applicant->queue->object->namespace_selector, namespace) ==
	    ANSWER_NO)
		return NAMESPACE_NOT_SELECTED;
	/* What it could borrow is unknown without the rest of its cohort. */
	bool tree_is_read = snapshot_covers(snapshot, KIND_CLUSTER_QUEUE, NULL) &&
	                    snapshot_covers(snapshot, KIND_COHORT, NULL);
	return applicant->queue->parent && !tree_is_read && !snapshot->assembled ? STANDING_UNREAD
	                                                                         : ADMITTED;
}

static enum standing before_the_line(struct world *world, const struct applicant *applicant)
{
	const struct deployment *deployment = world->kueue->deployment;
	enum standing standing =
		applicant->workload ? of_workload(world, applicant) : before_workload(world, applicant);
	if (standing == ADMITTED && deployment && !deployment->ready_replicas &&
	    !(applicant->work->waived & WAIVE_LINE))
		return KUEUE_IS_DOWN;
	return standing == ADMITTED ? of_queues(world, applicant) : standing;
}

static bool breaks_limit_range(struct world *world, struct applicant *applicant)
{
	const char *namespace = applicant->work->namespace;
	EACH_AT(set, applicant->pod_sets) {
		const struct pod_spec *spec = limit_range_defaulted(
			&world->cycle, world->snapshot, namespace, set->role->spec, LIMITS_BY_KUEUE);
		applicant->breach =
			limit_range_breach(&world->cycle, world->snapshot, namespace, spec, LIMITS_BY_KUEUE);
		if (applicant->breach)
			return true;
	}
	return false;
}

static const struct applicant *first_unready(const struct world *world)
{
	if (kueue_blocks_admission(world->kueue))
		EACH(other, world->kueue->admitted)
			if (other->standing == ADMITTED && other->work->started == NOT_STARTED)
				return other;
	return NULL;
}

static const char *check_to_await(const struct applicant *applicant)
{
	EACH_AT(rule, applicant->queue->object->checks) {
		bool applies = !rule->flavors.count;
		EACH_AT(claim, applicant->held)
			applies = applies || strings_have(rule->flavors, claim->cell->flavor);
		if (applies)
			return rule->name;
	}
	return NULL;
}

static enum standing reserve(struct world *world, struct applicant *applicant)
{
	EACH(claim, applicant->assignment.claims) {
		quota_charge(claim.cell, claim.amount);
		PUSH(world->arena, applicant->held, claim);
	}
	applicant->assignment.claims = applicant->held;
	world->changes++;
	applicant->check = applicant->queue ? check_to_await(applicant) : NULL;
	return applicant->check ? AWAITS_CHECK : ADMITTED;
}

static enum standing try_to_admit(struct world *world, struct applicant *applicant)
{
	const struct kueue *kueue = world->kueue;
	struct flavor_search search = {&world->cycle,         world->snapshot,
	                               kueue->release,        kueue->tree,
	                               applicant->queue,      kueue_ignores_uncovered(kueue),
	                               kueue->places_topology};
	if (breaks_limit_range(world, applicant))
		return BREAKS_LIMIT_RANGE;
	applicant->assignment = assign_flavors(&search, applicant->pod_sets);
	if (applicant->assignment.fit == QUOTA_IN_USE && preempt_for(world, &search, applicant))
		applicant->assignment = assign_flavors(&search, applicant->pod_sets);
	if (applicant->assignment.fit < FITS_BY_BORROWING)
		return DOES_NOT_FIT;
	applicant->ahead = applicant->work->waived & WAIVE_LINE ? NULL : first_unready(world);
	return applicant->ahead ? BEHIND_UNREADY_WORKLOAD : reserve(world, applicant);
}

static int by_place_in_line(const void *left, const void *right)
{
	const struct applicant *a = *(struct applicant *const *)left,
						   *b = *(struct applicant *const *)right;
	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	if (a->since != b->since)
		return COMPARE(a->since, b->since);
	/* Within one second, the Workload that Kueue has tried is the one that it saw first. */
	bool a_tried = a->workload && object_condition(&a->workload->meta, "QuotaReserved");
	bool b_tried = b->workload && object_condition(&b->workload->meta, "QuotaReserved");
	return a_tried != b_tried ? COMPARE(b_tried, a_tried)
	                          : object_compare_age(a->work->subject, b->work->subject);
}

static void take_turn(struct world *world, struct applicant *applicant, struct map *stuck_heads)
{
	applicant->assignment = (struct assignment){0};
	applicant->standing = before_the_line(world, applicant);
	if (applicant->standing == STANDING_UNREAD && breaks_limit_range(world, applicant))
		applicant->standing = BREAKS_LIMIT_RANGE;
	if (applicant->standing != ADMITTED)
		return;
	applicant->ahead =
		applicant->work->waived & WAIVE_LINE ? NULL : map_get_at(stuck_heads, applicant->queue);
	/* It must not count as admitted while it is being tried. */
	applicant->standing = BEHIND_ANOTHER;
	if (applicant->ahead)
		return;
	applicant->standing = try_to_admit(world, applicant);
	if (applicant->standing < AWAITS_CHECK && applicant->queue->object->strict_fifo &&
	    !map_get_at(stuck_heads, applicant->queue))
		map_put_at(&world->cycle, stuck_heads, applicant->queue, applicant);
}

void kueue_cycle(struct world *world)
{
	LIST(struct applicant *) line = {0};
	struct map stuck_heads = {0};
	struct kueue *kueue = world->kueue;
	kueue->admitted.count = 0;
	kueue->victimless = (struct map){0};
	EACH(applicant, kueue->applicants) {
		if (applicant->standing < ADMITTED)
			PUSH(&world->cycle, line, applicant);
		else if (applicant->standing == ADMITTED)
			PUSH(world->arena, kueue->admitted, applicant);
	}
	SORT(line, by_place_in_line);
	EACH(applicant, line) {
		if (applicant->standing < AWAITS_CHECK)
			take_turn(world, applicant, &stuck_heads);
		if (applicant->standing != ADMITTED && applicant->work->waived & WAIVE_ADMISSION) {
			if (applicant->standing < AWAITS_CHECK)
				reserve(world, applicant);
			applicant->standing = ADMITTED;
			world->changes++;
		}
		if (applicant->standing == ADMITTED)
			PUSH(world->arena, kueue->admitted, applicant);
	}
}

bool kueue_admits(const struct work *work)
{
	return !work->applicant || work->applicant->standing >= ADMITTED;
}

bool kueue_waits_for(const struct world *world, const struct work *work)
{
	const struct applicant *applicant = work->applicant;
	if (!applicant || work->started != NOT_STARTED)
		return false;
	if (applicant->standing == ADMITTED)
		return kueue_blocks_admission(world->kueue);
	return applicant->standing > BEHIND_ANOTHER && applicant->standing < AWAITS_CHECK &&
	       applicant->queue && applicant->queue->object->strict_fifo;
}

void kueue_release(struct work *work)
{
	struct applicant *applicant = work->applicant;
	if (!applicant)
		return;
	EACH_AT(claim, applicant->held)
		quota_charge(claim->cell, -claim->amount);
	applicant->held.count = 0;
	applicant->standing = FINISHED;
}
