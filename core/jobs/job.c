#include "core/jobs/job.h"

#include "core/base/text.h"

const struct node *job_field(const struct node *root, const char *pointer)
{
	return pointer ? node_at_pointer(root, pointer) : NULL;
}

bool job_has_one_template(const struct job *job)
{
	return !job->type->layout && !job->type->role_list;
}

const char *job_child_name(struct arena *arena, const struct job *job)
{
	return arena_printf(arena, "%s%s", job->meta.name, job->type->child_suffix);
}

role_span job_known_roles(const struct job *job)
{
	return (role_span){job->roles.items, job->roles.count - job->extra_roles};
}

const struct role *job_role(const struct job *job, const char *name)
{
	EACH_AT(role, job->roles)
		if (text_equal(role->name, name))
			return role;
	return NULL;
}

int64_t job_pod_count(const struct job *job)
{
	int64_t count = 0;
	EACH_AT(role, job->roles)
		count += role->replicas;
	return count;
}

static bool role_is(const struct role *role, const char *name)
{
	return role && (text_equal(name, EVERY_ROLE) || text_equal(name, role->name));
}

bool role_is_launcher(const struct job *job, const struct role *role)
{
	return job_has_launcher(job) && role_is(role, job->type->launch.launcher);
}

bool role_runs_as_batch_job(const struct job *job, const struct role *role)
{
	return role_is(role, job->type->pods.batch_role);
}

const char *role_place(struct arena *arena, const struct job *job, const struct role *role)
{
	if (job->type->role_noun)
		return arena_printf(arena, "%s \"%s\"", job->type->role_noun, role->name);
	return job_has_one_template(job) ? "the pod template" : role->name;
}

const char *role_default_restart_policy(const struct job *job, const struct role *role)
{
	return role_is(role, job->type->pods.retried_role) ? "OnFailure" : "Never";
}

int64_t role_minimum(const struct role *role)
{
	if (role->min_available != UNSET)
		return role->min_available;
	const struct partitions *partitions = role->partitions;
	return partitions && partitions->minimum
	           ? LESSER(partitions->minimum * partitions->size, role->replicas)
	           : role->replicas;
}
