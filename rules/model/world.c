#include "rules/model/world.h"

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"

struct tenancy *world_tenancy(struct world *world, const char *namespace)
{
	struct tenancy *tenancy = map_get(&world->tenancies, namespace);
	if (!tenancy) {
		tenancy = NEW(world->arena, struct tenancy);
		map_put(world->arena, &world->tenancies, namespace, tenancy);
	}
	return tenancy;
}

struct pod_shape *world_shape(struct world *world, const struct pod_spec *spec)
{
	struct pod_shape *shape = map_get_at(&world->shapes, spec);
	if (shape)
		return shape;
	struct vector wanted = {0};
	resources requests = pod_requests(world->arena, spec);
	EACH_AT(request, requests) {
		/* Slices of a shared GPU are the deviceshare plugin's to fit, not the node's. */
		if (text_starts(request->name, "volcano.sh/vgpu-") && !text_ends(request->name, "-number"))
			continue;
		int dimension = dimension_of(&world->dimensions, request->name);
		vector_set(&wanted, dimension, dimension_amount(dimension, request->value));
	}
	vector_set(&wanted, DIM_PODS, 1);
	shape = NEW(world->arena, struct pod_shape);
	*shape = (struct pod_shape){.spec = spec, .demand = demand_of(world->arena, &wanted)};
	map_put_at(world->arena, &world->shapes, spec, shape);
	return shape;
}

resources shape_quota_usage(struct world *world, struct pod_shape *shape)
{
	if (!shape->quota_usage.items)
		shape->quota_usage = quota_usage_of_pod(world->arena, shape->spec);
	return shape->quota_usage;
}

struct job_state *world_add_job(struct world *world, const struct object *subject)
{
	struct job_state *job_state = NEW(world->arena, struct job_state);
	*job_state = (struct job_state){
		.subject = subject,
		.job = kind_is_job(subject->kind) ? AS(job, subject) : NULL,
		.namespace = subject->namespace,
		.tenancy = world_tenancy(world, subject->namespace),
		.started = NOT_STARTED,
		.pods_are_unread = !subject->proposed &&
	                       (world->snapshot->assembled ||
	                        !snapshot_covers(world->snapshot, KIND_POD, subject->namespace))};
	PUSH(world->arena, world->job_states, job_state);
	return job_state;
}

struct job_state *world_job_of(const struct world *world, const struct object *object)
{
	if (!object || object->kind != KIND_POD)
		return map_get_at(&world->jobs_by_object, object);
	const struct tenancy *tenancy = map_get(&world->tenancies, object->namespace);
	for (size_t i = 0; tenancy && i < tenancy->tasks.count; i++)
		if (tenancy->tasks.items[i]->pod == AS(pod, object))
			return tenancy->tasks.items[i]->job_state;
	return NULL;
}

static struct gang *gang_of(const struct world *world, const struct object *group)
{
	const struct job_state *job_state = world_job_of(world, group);
	for (size_t i = 0; job_state && i < job_state->gangs.count; i++) {
		const struct object *meta = &job_state->gangs.items[i]->group->meta;
		if (meta->kind == group->kind && text_equal(meta->name, group->name))
			return job_state->gangs.items[i];
	}
	return NULL;
}

struct gang *world_gang_named_by(const struct world *world, const char *namespace,
                                 label_set annotations, label_set labels)
{
	const struct object *group = snapshot_find(world->snapshot, KIND_POD_GROUP, namespace,
	                                           label_value(annotations, VOLCANO_GROUP_ANNOTATION));
	if (!group)
		group = snapshot_find(world->snapshot, KIND_COSCHEDULING_GROUP, namespace,
		                      label_value(labels, COSCHEDULING_GROUP_LABEL));
	return group ? gang_of(world, group) : NULL;
}

static enum gang_phase phase_named(const char *phase)
{
	if (text_among(phase, "Running Unknown"))
		return GANG_RUNNING;
	if (text_among(phase, "Completed Finished"))
		return GANG_COMPLETED;
	return text_equal(phase, "Inqueue") ? GANG_INQUEUE : GANG_PENDING;
}

struct gang *world_add_gang(struct world *world, struct job_state *job_state,
                            const struct pod_group *group)
{
	struct gang *gang = NEW(world->arena, struct gang);
	*gang =
		(struct gang){.group = group, .job_state = job_state, .phase = phase_named(group->phase)};
	PUSH(world->arena, world->gangs, gang);
	PUSH(world->arena, job_state->gangs, gang);
	world->changes++;
	return gang;
}

static void charge_quotas(struct world *world, const struct task *task, int64_t pods)
{
	EACH_AT(account, task->job_state->tenancy->quotas)
		if (quota_applies(&world->cycle, account->quota, task->shape->spec))
			account->used = resources_add(
				world->arena, account->used,
				resources_times(world->arena, shape_quota_usage(world, task->shape), pods));
}

struct task *world_add_task(struct world *world, struct job_state *job_state, struct task model)
{
	struct task *task = arena_copy(world->arena, &model, sizeof(model));
	task->job_state = job_state;
	PUSH(world->arena, world->tasks, task);
	PUSH(world->arena, job_state->tasks, task);
	PUSH(world->arena, job_state->tenancy->tasks, task);
	if (task_holds_room(task))
		vector_add_demand(&job_state->tenancy->held, task->shape->demand, 1);
	if (!task->pod)
		charge_quotas(world, task, 1);
	world->changes++;
	return task;
}

void world_join_gang(struct world *world, struct task *task, struct gang *gang)
{
	task->gang = gang;
	PUSH(world->arena, gang->tasks, task);
	if (gang->job_state == task->job_state)
		return;
	/* One group may span several jobs, as under a JobSet. Each side then sees the other. */
	if (!gang->job_state->job)
		PUSH(world->arena, gang->job_state->tasks, task);
	EACH(known, task->job_state->gangs)
		if (known == gang)
			return;
	PUSH(world->arena, task->job_state->gangs, gang);
}

void world_bind(struct world *world, struct task *task, struct node_state *node_state)
{
	if (!task_holds_room(task))
		vector_add_demand(&task->job_state->tenancy->held, task->shape->demand, 1);
	if (!task->was_placed)
		PUSH(world->arena, world->ever_placed, task);
	task->was_placed = true;
	if (!task->pod || !task->pod->node_name)
		task->job_state->placed_at = ++world->placements;
	task->node_state = node_state;
	task->state = task->state == TASK_RELEASING ? TASK_RELEASING : TASK_BOUND;
	vector_add_demand(&node_state->used, task->shape->demand, 1);
	PUSH(world->arena, node_state->tasks, task);
}

void world_free_room(struct world *world, struct node_state *node_state,
                     const struct pod_shape *shape)
{
	vector_add_demand(&node_state->used, shape->demand, -1);
	world->vacancies++;
}

void world_unbind(struct world *world, struct task *task)
{
	struct node_state *node_state = task->node_state;
	if (task_holds_room(task))
		vector_add_demand(&task->job_state->tenancy->held, task->shape->demand, -1);
	task->node_state = NULL;
	task->state = TASK_PENDING;
	if (!node_state)
		return;
	world_free_room(world, node_state, task->shape);
	for (size_t i = node_state->tasks.count; i--;) {
		if (node_state->tasks.items[i] == task) {
			node_state->tasks.items[i] = node_state->tasks.items[--node_state->tasks.count];
			break;
		}
	}
}

void world_end_task(struct world *world, struct task *task)
{
	if (task->state == TASK_GONE)
		return;
	if (task->state == TASK_PENDING || task_holds_room(task))
		charge_quotas(world, task, -1);
	world_unbind(world, task);
	task->state = TASK_GONE;
	world->changes++;
	world->releases++;
}

void world_end_job(struct world *world, struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		world_end_task(world, task);
	EACH(gang, job_state->gangs)
		if (gang->job_state == job_state)
			gang->phase = GANG_GONE;
	job_state->ended = true;
	world->changes++;
}

bool task_holds_room(const struct task *task)
{
	return task->state == TASK_BOUND || task->state == TASK_RELEASING;
}

const char *task_scheduler(const struct task *task)
{
	return text_or(task->shape->spec->scheduler_name, "default-scheduler");
}

const char *task_annotation(const struct task *task, const char *key)
{
	return label_value(task->pod ? task->pod->meta.annotations : task->role->annotations, key);
}

size_t count_tasks(task_list tasks, enum task_state state)
{
	size_t count = 0;
	EACH(task, tasks)
		count += task->state == state;
	return count;
}

task_list tasks_in_state(struct arena *arena, task_list tasks, enum task_state state)
{
	task_list found = {0};
	EACH(task, tasks)
		if (task->state == state)
			PUSH(arena, found, task);
	return found;
}

int64_t job_missing_pods(const struct job_state *job_state, const struct role *role)
{
	bool replaces = role_runs_as_batch_job(job_state->job, role);
	int64_t missing = role->is_done ? 0 : role->replicas;
	EACH(task, job_state->tasks) {
		bool stands =
			task->state == TASK_PENDING || task->state == TASK_BOUND ||
			(task->state == TASK_SUCCEEDED && !job_state->job->type->pods.may_take_turns) ||
			(task->state == TASK_FAILED && !replaces);
		missing -= task->role == role && stands;
	}
	return GREATER(missing, 0);
}

struct gang *job_own_gang(const struct job_state *job_state)
{
	EACH(gang, job_state->gangs)
		if (gang->job_state == job_state && !text_starts(gang->group->meta.name, "podgroup-"))
			return gang;
	return NULL;
}

bool job_is_leftover(const struct world *world, const struct job_state *job_state)
{
	const struct object *group = job_state->subject;
	const struct owner *owner = group->owner;
	if (job_state->job || !job_state->gangs.count || job_state->tasks.count ||
	    job_state->pods_are_unread || group->proposed || group->deleting)
		return false;
	/* Had its job been there, the group would be a part of that job's work. */
	enum kind kind = owner ? kind_named(owner->api_version, owner->kind) : KIND_COUNT;
	return !owner ||
	       (kind_is_job(kind) && snapshot_covers(world->snapshot, kind, job_state->namespace));
}

size_t count_running_pods(const struct job_state *job_state)
{
	size_t count = 0;
	EACH(task, job_state->tasks)
		count += task->pod && task->pod->phase == POD_RUNNING;
	return count;
}

bool job_runs_at_minimum(const struct job_state *job_state)
{
	return !job_state->job || job_state->job->type->pods.run_at_minimum;
}

bool job_is_placed(const struct job_state *job_state)
{
	size_t placed =
		count_tasks(job_state->tasks, TASK_BOUND) + count_tasks(job_state->tasks, TASK_SUCCEEDED);
	size_t pending = count_tasks(job_state->tasks, TASK_PENDING);
	const struct gang *gang = job_own_gang(job_state);
	const struct job *job = job_state->job;
	for (size_t i = 0; job && i < job->roles.count; i++) {
		const struct role *role = &job->roles.items[i];
		if (role->depends_on.count && role->replicas &&
		    job_missing_pods(job_state, role) == role->replicas && placed)
			return false;
	}
	if (gang && placed && job_runs_at_minimum(job_state) &&
	    (int64_t)placed >= gang->group->min_member)
		return true;
	if (job && job->state == JOB_RUNNING && job_state->pods_are_unread)
		return !pending;
	for (size_t i = 0; job && i < job->roles.count; i++)
		if (job_missing_pods(job_state, &job->roles.items[i]))
			return false;
	return placed && !pending;
}

void job_found_no_room(const struct world *world, struct job_state *job_state)
{
	job_state->failed_at = world->releases + job_state->tasks.count;
	/* A pod that waits to be near another gains from any placement. */
	EACH(task, job_state->tasks)
		if (task->shape->spec->affinity.count || task->shape->spec->spreads.count)
			job_state->failed_at = 0;
}

bool job_may_find_room(const struct world *world, const struct job_state *job_state)
{
	return job_state->failed_at != world->releases + job_state->tasks.count ||
	       job_state->gangs.count > 1;
}
