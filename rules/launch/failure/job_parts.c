#include "rules/launch/failure/job_parts.h"

#include "core/base/text.h"
#include "rules/launch/log/signature.h"
#include "rules/model/startup.h"

/* What people call the role that leads, where the job's type does not say. */
static const char *const LEADERS[] = {"launcher", "master", "mpimaster", "chief"};

bool pod_is_unready(const struct pod *pod)
{
	/* A pod keeps that condition only while it does not hold. */
	return object_condition(&pod->meta, "Ready");
}

bool task_is_launcher(const struct task *task)
{
	return task->job_state->job && role_is_launcher(task->job_state->job, task->role);
}

static bool is_named_as_leader(const struct role *role)
{
	for (size_t i = 0; i < ARRAY_SIZE(LEADERS); i++)
		if (text_equal_ignoring_case(role->name, LEADERS[i]))
			return true;
	return false;
}

const struct role *leading_role(const struct job *job)
{
	if (!job || !job->roles.count)
		return NULL;
	EACH_AT(role, job->roles)
		if (role_is_launcher(job, role) || is_named_as_leader(role))
			return role;
	return working_role(job);
}

bool role_runs_ranks(const struct job *job, const struct role *role)
{
	return role->replicas > 0 && (!role_is_launcher(job, role) || job->launcher_is_worker);
}

const struct role *working_role(const struct job *job)
{
	const struct role *largest = NULL;
	for (size_t i = 0; job && i < job->roles.count; i++) {
		const struct role *role = &job->roles.items[i];
		if (role_runs_ranks(job, role) &&
		    (!largest || role->replicas > largest->replicas ||
		     (role->replicas == largest->replicas && is_named_as_leader(largest))))
			largest = role;
	}
	return largest;
}

/* A launcher that is replaced has a new name; the others are numbered from 0. */
static bool leads(const struct job *job, const struct task *task, const struct task *other)
{
	const struct object *a = &task->pod->meta, *b = &other->pod->meta;
	if (task_is_launcher(task) && a->created != b->created)
		return a->created > b->created;
	if ((task->state == TASK_FAILED) != (other->state == TASK_FAILED) && job &&
	    role_runs_as_batch_job(job, task->role))
		return other->state == TASK_FAILED;
	return strlen(a->name) != strlen(b->name) ? strlen(a->name) < strlen(b->name)
	                                          : strcmp(a->name, b->name) < 0;
}

const struct task *leading_task(const struct job_state *job_state)
{
	const struct role *role = leading_role(job_state->job);
	const struct task *leader = NULL;
	EACH(task, job_state->tasks)
		if (task->pod && task->role == role && (!leader || leads(job_state->job, task, leader)))
			leader = task;
	return leader;
}

/* A pod that a batch Job makes has its host's name, and then a random ending. */
static bool is_host(const struct pod *pod, const char *host)
{
	enum { RANDOM_ENDING = sizeof("-x7k2p") - 1 };
	size_t length = strcspn(host, ".");
	const char *name = pod->meta.name;
	return same_host(host, name) || (!pod->spec->host_network && text_equal(host, pod->address)) ||
	       (strlen(name) == length + RANDOM_ENDING && name[length] == '-' &&
	        !strncmp(name, host, length));
}

const struct task *task_of_host(const struct job_state *job_state, const char *host)
{
	const struct task *found = NULL;
	EACH(task, job_state->tasks)
		if (host && task->pod && is_host(task->pod, host) &&
		    (!found || task->pod->meta.created > found->pod->meta.created))
			found = task;
	return found;
}

size_t main_container(const struct job *job, const struct pod_spec *spec)
{
	const char *wanted = job && job_layout(job) ? job_layout(job)->container : NULL;
	for (size_t i = 0; i < spec->containers.count; i++) {
		const char *name = spec->containers.items[i].name;
		if (wanted ? text_equal(name, wanted) : !text_equal(name, injected_sidecar(spec)))
			return i;
	}
	return 0;
}

const struct node *role_pod(struct arena *arena, const struct node *root, const struct role *role)
{
	return role ? node_at_pointer(root, arena_printf(arena, "%s/template/spec", role->pointer))
	            : NULL;
}

const struct node *role_container(struct arena *arena, const struct job *job,
                                  const struct node *root, const struct role *role)
{
	const struct node *containers = node_get(role_pod(arena, root, role), "containers");
	return containers ? node_item(containers, main_container(job, role->spec)) : NULL;
}
