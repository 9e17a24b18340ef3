#include "rules/model/populate.h"

#include <string.h>

#include "core/text.h"

static int by_name(const void *left, const void *right)
{
	const struct host *a = *(struct host *const *)left, *b = *(struct host *const *)right;
	return strcmp(a->node->meta.name, b->node->meta.name);
}

static void add_hosts(struct world *world)
{
	EACH_OBJECT(cluster_node, node, world->snapshot, KIND_NODE) {
		struct host *host = NEW(world->arena, struct host);
		host->node = node;
		host->allocatable = vector_of(&world->dimensions, node->allocatable);
		if (!resources_find(node->allocatable, "pods"))
			vector_set(&host->allocatable, DIM_PODS, INT32_MAX);
		PUSH(world->arena, world->hosts, host);
		map_put(world->arena, &world->hosts_by_name, node->meta.name, host);
	}
	/* Ties between nodes go to the first, and must not depend on the order of a file. */
	SORT(world->hosts, by_name);
	for (size_t i = 0; i < world->hosts.count; i++)
		world->hosts.items[i]->index = i;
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

static void add_jobs(struct world *world)
{
	for (enum kind kind = 0; kind_is_job(kind); kind++) {
		EACH(job, world->snapshot->shelves[kind].objects) {
			/* mpi-operator's launcher is a batch Job, and part of its MPIJob. */
			struct work *work = kind == KIND_BATCH_JOB && owning_job(world, job)
			                        ? world_work_of(world, owning_job(world, job))
			                        : NULL;
			map_put_at(world->arena, &world->works_by_object, job,
			           work ? work : world_add_work(world, job));
		}
	}
	EACH(job, world->premises->submitted)
		map_put_at(world->arena, &world->works_by_object, job, world_add_work(world, job));
}

/* The launcher's batch Job may not have been read, but its pod and group still name it. */
static struct work *work_of_launcher(const struct world *world, const struct object *object)
{
	const struct owner *owner = object->owner;
	if (!text_equal(owner->kind, "Job") || !text_ends(owner->name, "-launcher"))
		return NULL;
	char *name =
		arena_strndup(world->arena, owner->name, strlen(owner->name) - strlen("-launcher"));
	const struct object *job = snapshot_find(world->snapshot, KIND_MPIJOB, object->namespace, name);
	return job ? world_work_of(world, job) : NULL;
}

/* Owners are pooled, so siblings share one address. */
static struct work *work_of_owner(struct world *world, const struct object *object)
{
	if (!object->owner)
		return NULL;
	struct work *work = map_get_at(&world->works_by_object, object->owner);
	if (work && text_equal(work->namespace, object->namespace))
		return work;
	const struct object *job = owning_job(world, object);
	work = job ? world_work_of(world, job) : work_of_launcher(world, object);
	if (work)
		map_put_at(world->arena, &world->works_by_object, object->owner, work);
	return work;
}

struct work *world_work_for(struct world *world, const struct object *object)
{
	struct work *work = work_of_owner(world, object);
	if (!work && object->owner && text_equal(object->owner->kind, "Pod") &&
	    object->kind != KIND_POD)
		work = world_work_of(world, snapshot_find(world->snapshot, KIND_POD, object->namespace,
		                                          object->owner->name));
	if (!work) {
		work = world_add_work(world, object);
		if (object->owner)
			map_put_at(world->arena, &world->works_by_object, object->owner, work);
	}
	if (object->kind != KIND_POD)
		map_put_at(world->arena, &world->works_by_object, object, work);
	return work;
}

static const struct role *role_of(const struct work *work, const struct pod *pod)
{
	static const char *const keys[] = {"training.kubeflow.org/replica-type",
	                                   "training.kubeflow.org/job-role",
	                                   "mpi-job-role",
	                                   "replica-type",
	                                   "pytorch-replica-type",
	                                   "tf-replica-type",
	                                   VOLCANO_ROLE_KEY};
	if (!work->job)
		return NULL;
	const char *name = label_value(pod->meta.annotations, VOLCANO_ROLE_KEY);
	for (size_t i = 0; i < ARRAY_SIZE(keys) && !name; i++)
		name = label_value(pod->meta.labels, keys[i]);
	EACH_AT(role, work->job->roles)
		if (work->job->roles.count == 1 || text_equal_ignoring_case(role->name, name))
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
	struct work *work = work_of_owner(world, &pod->meta);
	if (gang && (!work || !work->job))
		work = gang->work;
	if (!work)
		work = world_work_for(world, &pod->meta);
	struct task *task = world_add_task(world, work,
	                                   (struct task){.pod = pod,
	                                                 .role = role_of(work, pod),
	                                                 .shape = world_shape(world, pod->spec),
	                                                 .labels = pod->meta.labels,
	                                                 .state = state_of(pod)});
	struct host *host = map_get(&world->hosts_by_name, pod->node_name);
	if (host && task_holds_room(task))
		world_bind(world, task, host);
	if (gang)
		world_join_gang(world, task, gang);
}

void world_populate(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	world->dead_webhooks = dead_webhooks(world->arena, snapshot);
	add_hosts(world);
	EACH_OBJECT(resource_quota, quota, snapshot, KIND_RESOURCE_QUOTA) {
		struct tenancy *tenancy = world_tenancy(world, quota->meta.namespace);
		PUSH(world->arena, tenancy->quotas, (struct quota_account){quota, quota->used});
	}
	add_jobs(world);
	for (enum kind kind = KIND_POD_GROUP; kind <= KIND_COSCHEDULING_GROUP; kind++)
		EACH_OBJECT(pod_group, group, snapshot, kind)
			world_add_gang(world, world_work_for(world, &group->meta), group);
	EACH_OBJECT(pod, pod, snapshot, KIND_POD)
		add_pod(world, pod);
}
