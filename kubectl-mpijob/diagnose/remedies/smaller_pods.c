#include "kubectl-mpijob/diagnose/remedies/smaller_pods.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/operator/derive.h"

enum { MOST_PARTS = 64 };
/* Of a node's cpu or memory. The rest is for the pods that run on every node. */
static const double USABLE_SHARE = 0.9;

/* Multiplies each container's request and limit: of one resource, or for NULL of them all. */
static void scale(struct findings *findings, struct remedy *remedy, const struct role *role,
                  const char *resource, double factor)
{
	EACH_AT(container, role->spec->containers) {
		for (int is_limit = 0; is_limit <= 1; is_limit++) {
			resources amounts = is_limit ? container->limits : container->requests;
			const char *map =
				say(findings, "/spec/containers/%td/resources/%s",
			        container - role->spec->containers.items, is_limit ? "limits" : "requests");
			EACH_AT(amount, amounts)
				if (!resource || text_equal(amount->name, resource))
					edit_template(findings, remedy, role,
					              pointer_below(findings->arena, map, amount->name),
					              quantity_value(findings, amount->name,
					                             quantity_real(amount->value) * factor));
		}
	}
}

static double usable(const char *resource, double most)
{
	return resource_is_extended(resource) ? most : most * USABLE_SHARE;
}

/* The fewest equal parts that fit, and leave the devices whole. 0 if there are none. */
static int64_t parts_that_fit(const char *resource, double each, double most)
{
	for (int64_t parts = 2; parts <= MOST_PARTS; parts++)
		if (each / (double)parts <= usable(resource, most) &&
		    (!resource_is_extended(resource) || fmod(each, (double)parts) == 0))
			return parts;
	return 0;
}

/* A pod with one GPU gets one in each part, so that the parts would need more than the whole. */
static bool gpus_divide(struct arena *arena, const struct role *role, int64_t parts)
{
	resources requests = pod_requests(arena, role->spec);
	EACH_AT(request, requests)
		if (text_ends(request->name, "/gpu") &&
		    fmod(quantity_real(request->value), (double)parts) != 0)
			return false;
	return true;
}

static void propose_splitting(struct findings *findings, struct cause *cause,
                              const struct role *role, double each, int64_t parts)
{
	struct arena *arena = findings->arena;
	const struct job *job = findings->job_state->job;
	int64_t count = role->replicas * parts, pods = job_pod_count(job);
	struct remedy remedy = {.actor = BY_OWNER};
	if (!edit_replicas(findings, &remedy, role, &count) || count != role->replicas * parts)
		return;
	scale(findings, &remedy, role, NULL, 1 / (double)parts);
	if (role->min_available != UNSET)
		add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta,
		         pointer_below(arena, role->pointer, "minAvailable"),
		         node_new_integer(arena, role->min_available * parts));
	if (job->policy.min_available >= pods)
		edit_policy(findings, &remedy, "minAvailable",
		            node_new_integer(arena, pods - role->replicas + count));
	bool keeps_ranks = job_has_launcher(job) && job->type->launch.slots && !job->type->runtime &&
	                   !job->launcher_is_worker && job->slots_per_worker >= parts &&
	                   job->slots_per_worker % parts == 0;
	if (keeps_ranks)
		add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta, job->type->launch.slots,
		         node_new_integer(arena, job->slots_per_worker / parts));
	else
		edit_ranks(findings, &remedy, role->replicas, count);
	remedy.summary =
		say(findings, "submit it again with %" PRId64 " %s pods of %s each, the same in all%s",
	        count, derive_role_name(arena, job, role),
	        say_amount(findings, cause->resource, each / (double)parts),
	        keeps_ranks ? "" : ", and set the program's counts of nodes and processes to match");
	PUSH(arena, cause->remedies, remedy);
}

static void propose_asking_less(struct findings *findings, struct cause *cause,
                                const struct role *role, double each, double most)
{
	const char *resource = cause->resource;
	double step = resource_is_bytes(resource) ? 0x1p30 : 1, room = usable(resource, most),
		   less = room >= step ? floor(room / step) * step : room;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER,
	               "submit it again with %s for each %s pod, if the program can run on that",
	               say_amount(findings, resource, less),
	               derive_role_name(findings->arena, findings->job_state->job, role));
	scale(findings, remedy, role, resource, less / each);
}

void propose_smaller_pods(struct findings *findings, struct cause *cause, const struct role *role,
                          double each, double most)
{
	int64_t parts = parts_that_fit(cause->resource, each, most);
	if (parts && !role_is_launcher(findings->job_state->job, role) &&
	    gpus_divide(findings->arena, role, parts))
		propose_splitting(findings, cause, role, each, parts);
	propose_asking_less(findings, cause, role, each, most);
}
