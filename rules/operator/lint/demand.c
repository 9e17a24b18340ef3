#include "rules/operator/lint/demand.h"

#include "core/objects/volcano_objects.h"
#include "rules/review/survey.h"

const struct node *next_role_node(const struct review *review, const struct role *role,
                                  const struct node *previous)
{
	return previous && !previous->key ? previous->next : review_role_node(review, role);
}

bool pod_count_is_known(const struct review *review)
{
	const struct job *job = review->job;
	const struct node *node = NULL;
	EACH_AT(role, job->roles) {
		node = next_role_node(review, role, node);
		const struct node *count = node_get(node, "replicas");
		if (count ? node_integer(count, -1) < 0 : !node_is_sound(node) || !role->replicas)
			return false;
	}
	/* A role that is indented wrongly is refused as a field of something else. */
	bool may_hide_role = job->api == JOB_VOLCANO || !job_role(job, "Worker");
	if (may_hide_role && !node_is_sound(node_get(review->root, "spec")))
		return false;
	return job->api == JOB_BATCH || (node && node->parent->count == job->roles.count &&
	                                 (!job_is_mpi(job) || job_role(job, "Launcher")));
}

enum severity gang_severity(struct review *review)
{
	bool is_certain =
		review_gang(review) != GANG_UNKNOWN || !review->job || review->job->api == JOB_VOLCANO;
	return is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
}

const struct node *queue_node(const struct review *review)
{
	const struct job *job = review->job;
	if (job->policy.queue)
		return node_get(node_at_pointer(review->root, job->policy.pointer), "queue");
	const struct node *annotation =
		node_get(node_find(review->root, "metadata.annotations"), VOLCANO_QUEUE_ANNOTATION);
	return job->api == JOB_MPI_V2 && node_string(annotation) ? annotation : NULL;
}

int64_t gang_size(const struct job *job)
{
	if (job->policy.min_available > 0)
		return job->policy.min_available;
	int64_t size = 0;
	EACH_AT(role, job->roles)
		size += role_minimum(role);
	return size;
}

resources job_demand(struct arena *arena, const struct job *job)
{
	resources total = {0};
	EACH_AT(role, job->roles)
		total = resources_add(
			arena, total, resources_times(arena, pod_requests(arena, role->spec), role->replicas));
	return total;
}

struct priced_role {
	resources requests;
	quantity price; /* one pod's request for the resource in hand */
	int64_t replicas;
};

static int by_price(const void *left, const void *right)
{
	const struct priced_role *a = left, *b = right;
	return COMPARE(a->price, b->price);
}

resources least_demand(struct arena *arena, const struct job *job, int64_t size)
{
	resources total = job_demand(arena, job), least = {0};
	if (size >= job_pod_count(job))
		return total;
	LIST(struct priced_role) roles = {0};
	EACH_AT(role, job->roles)
		PUSH(arena, roles,
		     (struct priced_role){pod_requests(arena, role->spec), 0, role->replicas});
	EACH_AT(amount, total) {
		EACH_AT(role, roles)
			role->price = resources_get(role->requests, amount->name);
		SORT(roles, by_price);
		int64_t left = size;
		resources sum = {0};
		EACH_AT(role, roles) {
			int64_t taken = LESSER(left, role->replicas);
			resources one = resources_of(arena, amount->name, role->price);
			sum = resources_add(arena, sum, resources_times(arena, one, taken));
			left -= taken;
		}
		least = resources_add(arena, least, sum);
	}
	return least;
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
	return node_nearest(node, "replicas");
}
