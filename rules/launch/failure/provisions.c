/* The memory, /dev/shm, slots, GPUs and images that the manifest gives the ranks. */

#include "core/base/text.h"
#include "rules/launch/failure/circumstances.h"
#include "rules/launch/launch.h"

static const struct container *container_of(const struct job *job, const struct role *role)
{
	return role && role->spec->containers.count
	           ? &role->spec->containers.items[main_container(job, role->spec)]
	           : NULL;
}

static void ask_about_shared_memory(const struct inquiry *inquiry, const struct role *role)
{
	struct arena *arena = inquiry->world->arena;
	const struct node *pod = role_pod(arena, inquiry->root, role);
	const char *name = NULL;
	EACH_CHILD(mount,
	           node_get(role_container(arena, inquiry->job, inquiry->root, role), "volumeMounts"))
		if (text_among(node_text(mount, "mountPath"), "/dev/shm /dev/shm/ /dev"))
			name = node_text(mount, "name");
	if (pod && !name && !node_boolean(node_get(pod, "hostIPC"), false))
		note_circumstance(inquiry, (struct circumstance){HAS_DEFAULT_SHM, .role = role});
	struct circumstance mounted = {HAS_SHM_VOLUME, .role = role, .name = name};
	EACH_CHILD(volume, node_get(pod, "volumes")) {
		if (name && text_equal(node_text(volume, "name"), name)) {
			quantity_of_node(node_find(volume, "emptyDir.sizeLimit"), &mounted.amount);
			note_circumstance(inquiry, mounted);
		}
		mounted.number++;
	}
}

static int64_t gpus_of(const struct container *container)
{
	EACH_AT(limit, container->limits)
		if (resource_is_gpu(limit->name) || text_contains(limit->name, "/mig-") ||
		    text_contains(limit->name, "gpu"))
			return (int64_t)quantity_units(limit->value);
	return 0;
}

static int64_t count_hosts(const struct job *job)
{
	int64_t hosts = 0;
	EACH_AT(role, job->roles)
		hosts += role_runs_ranks(job, role) ? role->replicas : 0;
	return hosts;
}

void ask_about_provisions(const struct inquiry *inquiry)
{
	const struct job *job = inquiry->job;
	const struct launch_failure *failure = inquiry->failure;
	const struct task *task = failure->task || job_has_launcher(job)
	                              ? failure->task
	                              : task_of_host(inquiry->job_state, failure->run.root->pod);
	const struct role *role = task && task->role ? task->role : working_role(job);
	const struct container *container = container_of(job, role);
	const struct container *leader = container_of(job, leading_role(job));
	enum cause_id cause = failure->refusal.cause;
	if (!container)
		return;
	if (cause == CAUSE_SHARED_MEMORY)
		EACH_AT(each, job->roles)
			if (role_runs_ranks(job, each))
				ask_about_shared_memory(inquiry, each);
	if (cause == CAUSE_RANK_KILLED && !failure->circumstances.count)
		note_circumstance(inquiry, (struct circumstance){HAS_MEMORY_LIMIT, .role = role,
		                                                 .name = container->name,
		                                                 .amount = memory_limit(container)});
	if (cause == CAUSE_GPU_UNAVAILABLE || cause == CAUSE_GPU_SHARED)
		note_circumstance(
			inquiry, (struct circumstance){HAS_GPUS, .role = role, .number = gpus_of(container)});
	if ((cause == CAUSE_NOT_ENOUGH_SLOTS || cause == CAUSE_GPU_SHARED) && job_has_launcher(job))
		note_circumstance(inquiry, (struct circumstance){HAS_SLOTS, .number = count_hosts(job)});
	bool is_of_image = cause == CAUSE_MPI_MISSING || cause == CAUSE_MPI_MISMATCH ||
	                   cause == CAUSE_PROGRAM_MISSING || cause == CAUSE_LIBRARY_MISSING;
	if (is_of_image && leader && !text_equal(leader->image, container->image))
		note_circumstance(inquiry,
		                  (struct circumstance){IMAGES_DIFFER, .name = text_or(leader->image, ""),
		                                        .reason = text_or(container->image, "")});
}
