#include "rules/model/populate.h"

#include <string.h>

#include "core/base/text.h"
#include "core/objects/runtimes.h"

static int by_name(const void *left, const void *right)
{
	const struct node_state *a = *(struct node_state *const *)left,
							*b = *(struct node_state *const *)right;
	return strcmp(a->node->meta.name, b->node->meta.name);
}

static void add_nodes(struct world *world)
{
	EACH_OBJECT(cluster_node, node, world->snapshot, KIND_NODE) {
		struct node_state *node_state = NEW(world->arena, struct node_state);
		node_state->node = node;
		node_state->allocatable = vector_of(&world->dimensions, node->allocatable);
		if (!resources_find(node->allocatable, "pods"))
			vector_set(&node_state->allocatable, DIM_PODS, INT32_MAX);
		PUSH(world->arena, world->node_states, node_state);
		map_put(world->arena, &world->nodes_by_name, node->meta.name, node_state);
	}
	/* Ties between nodes go to the first, and must not depend on the order of a file. */
	SORT(world->node_states, by_name);
	for (size_t i = 0; i < world->node_states.count; i++)
		world->node_states.items[i]->index = i;
}

static const struct object *owning_job(const struct world *world, const struct object *object)
{
	const struct owner *owner = object->owner;
	enum kind kind = owner ? kind_named(owner->api_version, owner->kind) : KIND_COUNT;
	if (!kind_is_job(kind))
		return NULL;
	const struct object *job = snapshot_find(world->snapshot, kind, object->namespace, owner->name);
	return job && object_is_owned_by(object, job) ? job : NULL;
}

static struct job_state *add_job(struct world *world, const struct object *job)
{
	struct job_state *job_state = world_add_job(world, job);
	/* An answer quotes it, and outlives the world. */
	job_state->job = snapshot_resolve_job(world->premises->memo->arena, world->snapshot,
	                                      &world->premises->releases, job_state->job);
	if (&job_state->job->meta != job)
		map_put_at(world->arena, &world->jobs_by_object, job_state->job, job_state);
	return job_state;
}

static void add_jobs(struct world *world)
{
	for (enum kind kind = 0; kind_is_job(kind); kind++) {
		EACH(job, world->snapshot->shelves[kind].objects) {
			/* mpi-operator's launcher is a batch Job, and part of its MPIJob. */
			struct job_state *job_state =
				kind_info(kind)->is_often_a_child && owning_job(world, job)
					? world_job_of(world, owning_job(world, job))
					: NULL;
			map_put_at(world->arena, &world->jobs_by_object, job,
			           job_state ? job_state : add_job(world, job));
		}
	}
	EACH(job, world->premises->submitted)
		map_put_at(world->arena, &world->jobs_by_object, job, add_job(world, job));
}

/* A job's child may not have been read, but its pod and group still name it. */
static struct job_state *job_of_child(const struct world *world, const struct object *object)
{
	const struct owner *owner = object->owner;
	for (enum kind kind = 0; kind_is_job(kind); kind++) {
		const struct job_type *type = job_types[kind];
		if (!type->child || !text_equal(owner->kind, type->child->kind.name) ||
		    !text_ends(owner->name, type->child_suffix))
			continue;
		char *name = arena_strndup(world->arena, owner->name,
		                           strlen(owner->name) - strlen(type->child_suffix));
		const struct object *job = snapshot_find(world->snapshot, kind, object->namespace, name);
		if (job)
			return world_job_of(world, job);
	}
	return NULL;
}

/* The Jobs of other namespaces are not read, but a step's pods bear the name of the set. */
static struct job_state *job_of_step(const struct world *world, const struct object *pod)
{
	for (enum kind kind = 0; kind_is_job(kind); kind++) {
		const struct job_type *type = job_types[kind];
		const struct object *job =
			type->has_steps && !type->runtime
				? snapshot_find(world->snapshot, kind, pod->namespace,
		                        label_value(pod->labels, type->pods.name_labels[0]))
				: NULL;
		if (job)
			return world_job_of(world, job);
	}
	return NULL;
}

/* Owners are pooled, so siblings share one address. */
static struct job_state *job_of_owner(struct world *world, const struct object *object)
{
	if (!object->owner)
		return NULL;
	struct job_state *job_state = map_get_at(&world->jobs_by_object, object->owner);
	if (job_state && text_equal(job_state->namespace, object->namespace))
		return job_state;
	const struct object *job = owning_job(world, object);
	job_state = job ? world_job_of(world, job) : job_of_child(world, object);
	job_state = job_state ? job_state : job_of_step(world, object);
	if (job_state)
		map_put_at(world->arena, &world->jobs_by_object, object->owner, job_state);
	return job_state;
}

struct job_state *world_job_for(struct world *world, const struct object *object)
{
	struct job_state *job_state =
		object->owner ? job_of_owner(world, object) : map_get_at(&world->jobs_by_object, object);
	if (!job_state && object->owner && text_equal(object->owner->kind, "Pod") &&
	    object->kind != KIND_POD)
		job_state = world_job_of(world, snapshot_find(world->snapshot, KIND_POD, object->namespace,
		                                              object->owner->name));
	if (!job_state) {
		job_state = world_add_job(world, object);
		if (object->owner)
			map_put_at(world->arena, &world->jobs_by_object, object->owner, job_state);
	}
	if (object->kind != KIND_POD)
		map_put_at(world->arena, &world->jobs_by_object, object, job_state);
	return job_state;
}

static const struct role *role_of(const struct job_state *job_state, const struct pod *pod)
{
	if (!job_state->job)
		return NULL;
	const char *name = job_state->job->type->has_steps
	                       ? NULL
	                       : label_value(pod->meta.annotations, VOLCANO_ROLE_KEY);
	for (const char *const *key = job_state->job->type->pods.role_labels; key && *key && !name;
	     key++)
		name = label_value(pod->meta.labels, *key);
	if (!name)
		name = label_value(pod->meta.labels, VOLCANO_ROLE_KEY);
	EACH_AT(role, job_state->job->roles)
		if (job_state->job->roles.count == 1 || text_equal_ignoring_case(role->name, name))
			return role;
	return NULL;
}

static enum task_state state_of(const struct pod *pod)
{
	if (pod->phase == POD_SUCCEEDED || pod->phase == POD_FAILED)
		return pod->phase == POD_FAILED ? TASK_FAILED : TASK_SUCCEEDED;
	if (pod->meta.deleting)
		return TASK_RELEASING;
	return pod->node_name ? TASK_BOUND : TASK_PENDING;
}

static void add_pod(struct world *world, const struct pod *pod)
{
	struct gang *gang =
		world_gang_named_by(world, pod->meta.namespace, pod->meta.annotations, pod->meta.labels);
	struct job_state *job_state = job_of_owner(world, &pod->meta);
	if (gang && (!job_state || !job_state->job))
		job_state = gang->job_state;
	if (!job_state)
		job_state = world_job_for(world, &pod->meta);
	struct task *task = world_add_task(world, job_state,
	                                   (struct task){.pod = pod,
	                                                 .role = role_of(job_state, pod),
	                                                 .shape = world_shape(world, pod->spec),
	                                                 .labels = pod->meta.labels,
	                                                 .state = state_of(pod)});
	struct node_state *node_state = map_get(&world->nodes_by_name, pod->node_name);
	if (node_state && task_holds_room(task))
		world_bind(world, task, node_state);
	if (gang)
		world_join_gang(world, task, gang);
}

void world_populate(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	world->dead_webhooks = dead_webhooks(world->arena, snapshot);
	add_nodes(world);
	EACH_OBJECT(resource_quota, quota, snapshot, KIND_RESOURCE_QUOTA) {
		struct tenancy *tenancy = world_tenancy(world, quota->meta.namespace);
		PUSH(world->arena, tenancy->quotas, (struct quota_account){quota, quota->used});
	}
	add_jobs(world);
	for (enum kind kind = KIND_POD_GROUP; kind <= KIND_COSCHEDULING_GROUP; kind++)
		EACH_OBJECT(pod_group, group, snapshot, kind)
			world_add_gang(world, world_job_for(world, &group->meta), group);
	EACH_OBJECT(pod, pod, snapshot, KIND_POD)
		add_pod(world, pod);
}
