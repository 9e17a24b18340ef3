#include "core/jobs/additions.h"

#include "core/base/text.h"

static bool is_added(const struct added_volume *volume, const struct node *root,
                     const struct role *role)
{
	return (!volume->role || text_equal(volume->role, role->name)) &&
	       (!volume->plugin || node_member(node_find(root, "spec.plugins"), volume->plugin));
}

static bool is_named(const struct added_volume *volume, const struct job *job, const char *name)
{
	return volume->plugin ? text_starts(name, job->meta.name) && text_ends(name, volume->name)
	                      : text_equal(name, volume->name);
}

bool job_adds_volume(const struct job *job, const struct node *root, const struct role *role,
                     const char *name)
{
	for (const struct added_volume *volume = job->type->adds.volumes; volume && volume->name;
	     volume++)
		if (is_named(volume, job, name) && is_added(volume, root, role))
			return true;
	EACH_CHILD(policy, job->type->has_steps ? node_find(root, "spec.volumeClaimPolicies") : NULL)
		EACH_CHILD(template, node_get(policy, "templates"))
			if (text_equal(node_text(template, "metadata.name"), name))
				return true;
	return false;
}

const struct added_volume *job_mount_at(const struct job *job, const struct node *root,
                                        const struct role *role, bool is_first, const char *path)
{
	for (const struct added_volume *volume = job->type->adds.volumes; volume && volume->name;
	     volume++) {
		const char *own = text_or(node_string(job_field(root, volume->path_pointer)), volume->path);
		if (text_equal(path, own) && (is_first || volume->plugin) && is_added(volume, root, role))
			return volume;
	}
	return NULL;
}
