#include "rules/model/requests.h"

request_batches job_requests(struct arena *arena, const struct job *job)
{
	request_batches batches = {0};
	EACH_AT(role, job->roles)
		PUSH(arena, batches,
		     (struct request_batch){pod_requests(arena, role->spec), role->replicas});
	return batches;
}

resources total_demand(struct arena *arena, request_batches batches)
{
	resources total = {0};
	EACH(batch, batches)
		total = resources_add(arena, total, resources_times(arena, batch.each, batch.pods));
	return total;
}

resources job_demand(struct arena *arena, const struct job *job)
{
	return total_demand(arena, job_requests(arena, job));
}

struct priced_batch {
	struct request_batch batch;
	quantity price; /* one pod's request for the resource in hand */
};

static int by_price(const void *left, const void *right)
{
	const struct priced_batch *a = left, *b = right;
	return COMPARE(a->price, b->price);
}

resources least_demand(struct arena *arena, request_batches batches, int64_t size)
{
	resources total = total_demand(arena, batches), least = {0};
	LIST(struct priced_batch) priced = {0};
	int64_t pods = 0;
	EACH(batch, batches) {
		PUSH(arena, priced, (struct priced_batch){batch, 0});
		pods += batch.pods;
	}
	if (size >= pods)
		return total;
	EACH_AT(amount, total) {
		EACH_AT(entry, priced)
			entry->price = resources_get(entry->batch.each, amount->name);
		SORT(priced, by_price);
		int64_t left = GREATER(size, 0);
		resources sum = {0};
		EACH_AT(entry, priced) {
			int64_t taken = LESSER(left, entry->batch.pods);
			resources one = resources_of(arena, amount->name, entry->price);
			sum = resources_add(arena, sum, resources_times(arena, one, taken));
			left -= taken;
		}
		least = resources_add(arena, least, sum);
	}
	return least;
}

int64_t sum_of_role_minimums(const struct job *job)
{
	int64_t sum = 0;
	EACH_AT(role, job->roles)
		sum += role_minimum(role);
	return sum;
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
