#include "rules/operator/reconcile.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "rules/admission/limit_range.h"
#include "rules/admission/priority.h"
#include "rules/admission/resource_quota.h"
#include "rules/kueue/pods.h"
#include "rules/operator/children.h"
#include "rules/operator/derive.h"
#include "rules/operator/partitions.h"
#include "rules/operator/steps.h"
#include "rules/volcano/usage.h"

static const struct hold go_on;

static bool has(const struct controller *controller, enum operator_switch which)
{
	return operator_has(controller->project, controller->release, which);
}

static struct hold check_manager(const struct job *job)
{
	if (!job->managed_by || text_equal(job->managed_by, job->type->manager))
		return go_on;
	return (struct hold){.reason = text_equal(job->managed_by, KUEUE_MULTIKUEUE)
	                                   ? HOLD_RUNS_ELSEWHERE
	                                   : HOLD_FOREIGN_MANAGER,
	                     .name = job->type->manager};
}

static struct hold check_job(struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	struct hold hold = check_manager(job);
	/* The operator skips such a job before it validates it, but a webhook sees it first. */
	if (hold.reason == HOLD_FOREIGN_MANAGER &&
	    !(job_flaws(world, job)->refusal.rule &&
	      job_flaws(world, job)->refusal.stage < AT_OPERATOR))
		return hold;
	/* A controller that has made pods has accepted the job, whatever the rules say. */
	if (!job_state->tasks.count && job_flaws(world, job)->refusal.rule)
		return (struct hold){.reason = HOLD_INVALID};
	if (job->suspended && !job_state->workload_state)
		return (struct hold){.reason = HOLD_SUSPENDED};
	EACH_AT(role, job->roles)
		if (job_missing_pods(job_state, role) &&
		    snapshot_lacks(world->snapshot, KIND_PRIORITY_CLASS, NULL, role->spec->priority_class))
			return (struct hold){.reason = HOLD_PRIORITY_CLASS_MISSING,
			                     .role = role,
			                     .name = role->spec->priority_class};
	return go_on;
}

/* What the job itself shows comes before a runtime that was merely not read. */
static struct hold check_job_and_runtime(struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	struct hold hold = job_state->waived & WAIVE_JOB ? go_on : check_job(world, job_state);
	if (job_awaits_runtime(job) && (!hold.reason || snapshot_lacks_runtime(world->snapshot, job)))
		return (struct hold){.reason = HOLD_RUNTIME_MISSING};
	return hold;
}

static struct hold check_controller(struct world *world, const struct job_state *job_state)
{
	const struct controller *controller = controller_in_turn(world, job_state->job);
	enum gang_scheduler gang = gang_scheduler_of(world, job_state);
	enum kind group_kind = gang == GANG_VOLCANO ? KIND_POD_GROUP : KIND_COSCHEDULING_GROUP;
	if (controller->ignores_kind ||
	    (controller->watches && !text_equal(controller->watches, job_state->namespace)))
		return (struct hold){.reason = HOLD_NOT_WATCHING};
	if (gang >= GANG_VOLCANO && snapshot_serves(world->snapshot, group_kind, NULL) == ANSWER_NO)
		return (struct hold){.reason = HOLD_GROUP_API_MISSING,
		                     .name = kind_resource(world->arena, group_kind)};
	if (controller_is_down(controller))
		return (struct hold){.reason = HOLD_CONTROLLER_DOWN};
	return go_on;
}

static struct hold check_claims(const struct world *world, const struct job_state *job_state)
{
	EACH(name, job_state->job->claims)
		if (!job_state->tasks.count &&
		    snapshot_lacks(world->snapshot, KIND_CLAIM, job_state->namespace, name))
			return (struct hold){.reason = HOLD_CLAIM_MISSING, .name = name};
	return go_on;
}

/* A step's Jobs are counted as they are made. */
static const char *quota_names_of_first_objects(const struct job *job)
{
#define SERVICES "services count/services"
#define FILES " configmaps count/configmaps secrets count/secrets"
	if (job->type->has_steps)
		return job_has_launcher(job) ? SERVICES FILES : SERVICES;
	return job_project(job) == PROJECT_MPI_OPERATOR ? SERVICES FILES " count/jobs.batch" : NULL;
}

static struct hold check_object_quotas(struct world *world, const struct job_state *job_state)
{
	const struct object *job = job_state->subject;
	const char *made = quota_names_of_first_objects(job_state->job);
	if (!made || job_state->tasks.count || job_state->waived & WAIVE_QUOTA)
		return go_on;
	/* What is in use may be the job's own, unless the job is new. */
	bool is_new =
		job->proposed && !snapshot_find(world->snapshot, job->kind, job->namespace, job->name);
	const struct tenancy *tenancy = world_tenancy(world, job_state->namespace);
	EACH_AT(account, tenancy->quotas)
		EACH_AT(hard, account->quota->hard)
			if (text_among(hard->name, made) &&
			    quota_refuses(hard, is_new ? resources_get(account->quota->used, hard->name) : 0,
			                  QUANTITY_ONE))
				return (struct hold){
					.reason = HOLD_OBJECT_QUOTA, .name = hard->name, .quota = account};
	return go_on;
}

/* What Volcano's webhooks say of the queue, where `refusing` is the webhook's switch. */
static struct hold check_queue(const struct world *world, const struct job_state *job_state,
                               const char *name, bool refusing)
{
	const struct queue *queue = AS(queue, snapshot_find(world->snapshot, KIND_QUEUE, NULL, name));
	if (!refusing || job_state->waived & WAIVE_ENQUEUE)
		return go_on;
	if (snapshot_lacks(world->snapshot, KIND_QUEUE, NULL, name))
		return (struct hold){.reason = HOLD_QUEUE_MISSING, .name = name};
	if (queue && !text_equal(queue->state, "Open"))
		return (struct hold){.reason = HOLD_QUEUE_CLOSED, .name = name};
	return go_on;
}

static struct pod_group *wanted_group(struct world *world, const struct job_state *job_state)
{
	const struct job *job = job_state->job;
	struct pod_group *group =
		derive_pod_group(world->arena, world->snapshot, job, controller_of(world, job)->release);
	if (gang_scheduler_of(world, job_state) == GANG_COSCHEDULING)
		group->meta.kind = KIND_COSCHEDULING_GROUP;
	group->queue = text_or(group->queue, job_always_has_group(job)
	                                         ? "default"
	                                         : volcano_fallback_queue(world, job_state->namespace));
	/* A group that is late keeps no place in line. */
	group->meta.created = world->snapshot->time;
	return group;
}

static bool same_amounts(resources a, resources b)
{
	EACH_AT(amount, a)
		if (!resources_find(b, amount->name) || resources_get(b, amount->name) != amount->value)
			return false;
	return a.count == b.count;
}

/* The controllers copy later edits of the job's policy into its group. */
static void refresh_group(struct world *world, const struct job_state *job_state, struct gang *gang)
{
	const struct controller *controller = controller_of(world, job_state->job);
	const struct scheduling_policy *policy = &job_state->job->policy;
	const struct pod_group *old = gang->group;
	if (!job_always_has_group(job_state->job) && !has(controller, REWRITES_GROUP))
		return;
	bool moves = policy->queue && old->meta.kind == KIND_POD_GROUP &&
	             !text_equal(policy->queue, old->queue) && has(controller, REWRITES_GROUP_QUEUE);
	if (!moves && (policy->min_available <= 0 || policy->min_available == old->min_member) &&
	    (!policy->min_resources.items || same_amounts(policy->min_resources, old->min_resources)))
		return;
	if (check_controller(world, job_state).reason)
		return;
	struct pod_group *group = wanted_group(world, job_state);
	group->meta = old->meta;
	group->phase = old->phase;
	group->queue = moves ? group->queue : old->queue;
	gang->group = group;
	world->changes++;
}

static struct hold ensure_group(struct world *world, struct job_state *job_state)
{
	const struct volcano_rules *rules = &world->volcano->rules;
	enum gang_scheduler scheduler = gang_scheduler_of(world, job_state);
	struct gang *gang = job_own_gang(job_state);
	if (!gang && scheduler >= GANG_VOLCANO) {
		struct pod_group *group = wanted_group(world, job_state);
		bool is_checked = volcano_has(rules, GROUP_NEEDS_OPEN_QUEUE) ||
		                  (job_always_has_group(job_state->job) && job_state->job->meta.proposed);
		struct hold hold =
			check_queue(world, job_state, group->queue, scheduler == GANG_VOLCANO && is_checked);
		if (hold.reason)
			return hold;
		gang = world_add_gang(world, job_state, group);
		EACH(task, job_state->tasks)
			if (!task->gang)
				world_join_gang(world, task, gang);
	}
	if (!gang || scheduler != GANG_VOLCANO)
		return go_on;
	bool waits = job_always_has_group(job_state->job) ||
	             has(controller_of(world, job_state->job), WAITS_FOR_ENQUEUE) ||
	             volcano_has(rules, POD_NEEDS_ENQUEUED_GROUP);
	if (waits && gang->phase == GANG_PENDING)
		return (struct hold){.reason = HOLD_GROUP_PENDING};
	return check_queue(world, job_state, gang_queue(world, gang),
	                   volcano_has(rules, POD_NEEDS_OPEN_QUEUE));
}

const char *predicted_scheduler_name(struct world *world, const struct job_state *job_state,
                                     const struct role *role)
{
	const struct controller *controller = controller_of(world, job_state->job);
	const char *written = role->spec->scheduler_name;
	if (job_state->job->type->paths.scheduler_name)
		return text_or(written,
		               text_or(job_state->job->scheduler_name, world->volcano->job_scheduler_name));
	bool is_set = gang_scheduler_of(world, job_state) >= GANG_VOLCANO &&
	              (has(controller, OVERWRITES_SCHEDULER_NAME) ||
	               (text_empty(written) && has(controller, FILLS_SCHEDULER_NAME)));
	return is_set ? text_or(controller->gang_scheduler_name, "volcano") : written;
}

static bool gets_kueues_changes(struct world *world, const struct job_state *job_state,
                                const struct role *role)
{
	const struct job *job = job_state->job;
	return job_state->workload_state &&
	       !(job->type->child && !job->type->has_steps && role_runs_as_batch_job(job, role) &&
	         !has(controller_of(world, job), REFRESHES_SUSPENDED_LAUNCHER));
}

struct pod_shape *predicted_shape(struct world *world, const struct job_state *job_state,
                                  const struct role *role)
{
	const struct controller *controller = controller_of(world, job_state->job);
	struct pod_spec *spec = derive_pod_spec(world->arena, world->snapshot, job_state->job, role);
	spec->scheduler_name = predicted_scheduler_name(world, job_state, role);
	if (job_project(job_state->job) == PROJECT_VOLCANO &&
	    action_switches(controller->release) & BIT(PODS_TAKE_JOB_CLASS))
		spec->priority_class = text_or(spec->priority_class, job_state->job->policy.priority_class);
	spec->priority = priority_of_class(world->snapshot, spec->priority_class);
	spec->never_preempts = class_never_preempts(world->snapshot, spec->priority_class);
	if (gets_kueues_changes(world, job_state, role))
		kueue_amend_pod(world, job_state, role, spec);
	return world_shape(world,
	                   limit_range_defaulted(world->arena, world->snapshot, job_state->namespace,
	                                         spec, LIMITS_BY_API_SERVER));
}

static struct hold check_quotas(struct world *world, const struct job_state *job_state,
                                const struct role *role, struct pod_shape *shape)
{
	const struct tenancy *tenancy = world_tenancy(world, job_state->namespace);
	EACH_AT(account, tenancy->quotas) {
		if (job_state->waived & WAIVE_QUOTA ||
		    !quota_applies(&world->cycle, account->quota, shape->spec))
			continue;
		const char *unstated = quota_unstated_name(account->quota, shape->spec);
		if (unstated)
			return (struct hold){
				.reason = HOLD_QUOTA_UNSTATED, .role = role, .name = unstated, .quota = account};
		resources usage = shape_quota_usage(world, shape);
		/* Backwards, so that of several names a device comes first. */
		for (size_t i = usage.count; i--;) {
			const struct amount *amount = &usage.items[i];
			const struct amount *hard = resources_find(account->quota->hard, amount->name);
			if (quota_refuses(hard, resources_get(account->used, amount->name), amount->value))
				return (struct hold){
					.reason = HOLD_QUOTA, .role = role, .name = amount->name, .quota = account};
		}
	}
	return go_on;
}

/* A pod that is refused is tried again in every cycle. */
static struct task model_of(struct world *world, struct job_state *job_state,
                            const struct role *role)
{
	if (!job_state->models)
		job_state->models = NEW_ARRAY(world->arena, struct task, job_state->job->roles.count);
	struct task *model = &job_state->models[role - job_state->job->roles.items];
	if (!model->role)
		*model = (struct task){.role = role,
		                       .shape = predicted_shape(world, job_state, role),
		                       .labels = derive_pod_labels(world->arena, job_state->job, role)};
	return *model;
}

static struct hold create_role(struct world *world, struct job_state *job_state,
                               const struct role *role)
{
	int64_t missing = job_missing_pods(job_state, role);
	if (!missing)
		return go_on;
	if (awaited_role(job_state, role))
		return (struct hold){.reason = HOLD_DEPENDENCY, .role = role};
	struct task model = model_of(world, job_state, role);
	struct hold hold = check_role_pods(world, job_state, &model);
	if (hold.reason)
		return hold;
	struct gang *gang =
		gang_scheduler_of(world, job_state) >= GANG_VOLCANO ? job_own_gang(job_state) : NULL;
	if (!gang)
		gang = world_gang_named_by(world, job_state->namespace, role->annotations, role->labels);
	struct partition_filler filler = partition_filler(world, job_state, &model);
	shape_list pinned = {0};
	if (gets_kueues_changes(world, job_state, role))
		pinned = kueue_pinned_shapes(world, job_state, role, model.shape);
	for (size_t made = 0; made < (size_t)missing; made++) {
		hold = check_quotas(world, job_state, role, model.shape);
		if (hold.reason)
			return hold;
		model.labels = next_partition_labels(world, &filler);
		struct task made_pod = model;
		made_pod.shape = made < pinned.count ? pinned.items[made] : model.shape;
		struct task *task = world_add_task(world, job_state, made_pod);
		if (gang)
			world_join_gang(world, task, gang);
	}
	return go_on;
}

static bool is_within(const char *pointer, const char *outer)
{
	return text_starts(pointer, outer) && strchr("/", pointer[strlen(outer)]);
}

static struct hold create_pods(struct world *world, struct job_state *job_state)
{
	const struct job *job = job_state->job;
	const struct flaw *flaw = &job_flaws(world, job)->pod_refusal;
	struct hold waiting = go_on;
	/* Both MPI operators create the workers first, and stop at the first pod that is refused. */
	for (size_t i = 0; i < job->roles.count; i++) {
		const struct role *role =
			&job->roles
				 .items[job_has_launcher(job) && job_layout(job) ? job->roles.count - 1 - i : i];
		bool is_flawed = flaw->rule && is_within(flaw->pointer, role->pointer);
		if (is_flawed && job_missing_pods(job_state, role) == role->replicas && role->replicas)
			return (struct hold){.reason = HOLD_POD_INVALID, .role = role};
		struct hold hold = create_role(world, job_state, role);
		if (hold.reason && hold.reason != HOLD_DEPENDENCY)
			return hold;
		/* Of a chain of steps, the first that waits is the one to tell of. */
		if (hold.reason && !(waiting.reason && job->type->has_steps))
			waiting = hold;
	}
	return waiting;
}

static struct hold reconcile(struct world *world, struct job_state *job_state)
{
	const struct job *job = job_state->job;
	struct gang *gang = job_own_gang(job_state);
	end_preludes(world, job_state, job_state->waived & WAIVE_STEPS);
	if (gang)
		refresh_group(world, job_state, gang);
	bool lacks_something = !gang && gang_scheduler_of(world, job_state) >= GANG_VOLCANO;
	EACH_AT(role, job->roles)
		lacks_something = lacks_something || job_missing_pods(job_state, role);
	if (!lacks_something && job_state->tasks.count)
		return go_on;
	if (controller_of(world, job)->stranger)
		return (struct hold){.reason = HOLD_STRANGE_OPERATOR};
	if (job_pod_count(job) > MOST_PREDICTED_PODS)
		return (struct hold){.reason = HOLD_TOO_LARGE};
	struct hold hold = job->meta.proposed ? check_job_write(world, job_state, "CREATE") : go_on;
	if (!hold.reason)
		hold = check_job_and_runtime(world, job_state);
	if (!hold.reason && job_state->workload_state && !kueue_admits(job_state))
		hold.reason = HOLD_NOT_ADMITTED;
	if (!hold.reason && job_state->workload_state && (job->suspended || job->meta.proposed))
		hold = check_job_write(world, job_state, "UPDATE");
	if (!hold.reason && check_manager(job).reason == HOLD_RUNS_ELSEWHERE)
		hold.reason = HOLD_RUNS_ELSEWHERE;
	if (!hold.reason && !(job_state->waived & WAIVE_OPERATOR))
		hold = check_controller(world, job_state);
	if (!hold.reason)
		hold = check_claims(world, job_state);
	if (!hold.reason)
		hold = check_object_quotas(world, job_state);
	if (!hold.reason)
		hold = check_first_children(world, job_state);
	if (!hold.reason)
		hold = ensure_group(world, job_state);
	return hold.reason ? hold : create_pods(world, job_state);
}

void operators_reconcile(struct world *world)
{
	EACH(job_state, world->job_states) {
		job_state->hold = NULL;
		if (!job_state->job || job_state->ended || job_state->started != NOT_STARTED ||
		    job_state->job->state >= JOB_SUCCEEDED || job_state->subject->deleting)
			continue;
		/* Where pods were not read, the ones that seem to be missing may well exist. */
		if (job_state->pods_are_unread && job_state->job->state != JOB_NEW &&
		    !job_state->job->suspended && !world->snapshot->assembled)
			continue;
		struct hold hold = reconcile(world, job_state);
		if (hold.reason)
			job_state->hold = arena_copy(&world->cycle, &hold, sizeof(hold));
	}
}
