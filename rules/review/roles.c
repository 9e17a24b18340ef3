#include "rules/review/roles.h"

const struct node *next_role_node(const struct review *review, const struct role *role,
                                  const struct node *previous)
{
	if (previous && review->job->type->has_steps)
		return node_find(previous->parent->parent->next, "template.spec");
	return previous && !previous->key ? previous->next : review_role_node(review, role);
}

bool pod_count_is_known(const struct review *review)
{
	const struct job *job = review->job;
	const struct node *node = NULL;
	if (job->type->has_steps)
		return job->roles.count && node_is_sound(node_get(review->root, "spec"));
	EACH_AT(role, job->roles) {
		node = next_role_node(review, role, node);
		const struct node *count = node_get(node, "replicas");
		if (count ? node_integer(count, -1) < 0 : !node_is_sound(node) || !role->replicas)
			return false;
	}
	/* A role that is indented wrongly is refused as a field of something else. */
	bool may_hide_role = job->type->role_list || !job_role(job, "Worker");
	if (may_hide_role && !node_is_sound(node_get(review->root, "spec")))
		return false;
	const char *required = job_layout(job) ? job_layout(job)->required_role : NULL;
	return job_has_one_template(job) || (node && node->parent->count == job->roles.count &&
	                                     (!required || job_role(job, required)));
}

static const struct role *largest_role(const struct review *review, const char *resource)
{
	const struct role *largest = NULL;
	double most = -1;
	EACH_AT(role, review->job->roles) {
		quantity each = resources_get(pod_requests(review->arena, role->spec), resource);
		double amount = (each ? (double)each : 1) * (double)role->replicas;
		if (amount > most) {
			most = amount;
			largest = role;
		}
	}
	return largest;
}

const struct node *demand_node(const struct review *review, const struct role *role,
                               const char *resource)
{
	const struct node *node =
		review_role_node(review, role ? role : largest_role(review, resource));
	EACH_CHILD(container, node_find(node, "template.spec.containers")) {
		const struct node *request = node_get(node_find(container, "resources.requests"), resource);
		const struct node *limit = node_get(node_find(container, "resources.limits"), resource);
		if (request || limit)
			return request ? request : limit;
	}
	return node_nearest(node, review->job->type->has_steps ? "parallelism" : "replicas");
}
