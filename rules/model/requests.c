#include "rules/model/requests.h"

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

resources containers_share(struct arena *arena, const struct pod_spec *spec, bool limits_fill_gaps)
{
	resources share = {0};
	EACH_AT(container, spec->containers)
		share = resources_add(arena, share,
		                      limits_fill_gaps || !container->requests.count
		                          ? container_requests(arena, container)
		                          : container->requests);
	return share;
}
