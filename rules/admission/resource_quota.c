#include "rules/admission/resource_quota.h"

#include <string.h>

#include "core/base/text.h"

static const char COMPUTE[] = "cpu memory ephemeral-storage";

static resources charge(struct arena *arena, resources usage, const char *prefix,
                        const struct amount *amount)
{
	const char *name = arena_printf(arena, "%s%s", prefix, amount->name);
	return resources_add(arena, usage, resources_of(arena, name, amount->value));
}

resources quota_usage(struct arena *arena, resources requests, resources limits)
{
	resources usage = resources_add(arena, resources_of(arena, "count/pods", QUANTITY_ONE),
	                                resources_of(arena, "pods", QUANTITY_ONE));
	EACH_AT(request, requests) {
		usage = charge(arena, usage, "requests.", request);
		if (text_among(request->name, COMPUTE) || text_starts(request->name, "hugepages-"))
			usage = charge(arena, usage, "", request);
	}
	EACH_AT(limit, limits)
		if (text_among(limit->name, COMPUTE))
			usage = charge(arena, usage, "limits.", limit);
	return usage;
}

resources quota_usage_of_pod(struct arena *arena, const struct pod_spec *spec)
{
	return quota_usage(arena, pod_requests(arena, spec), pod_limits(arena, spec));
}

static bool is_in_scope(struct arena *arena, const struct requirement *scope,
                        const struct pod_spec *spec)
{
	if (text_equal(scope->key, "PriorityClass"))
		return requirement_holds(scope, text_or(spec->priority_class, NULL));
	resources requests = pod_requests(arena, spec);
	bool best_effort = !resources_get(requests, "cpu") && !resources_get(requests, "memory");
	return text_equal(scope->key, best_effort ? "BestEffort" : "NotBestEffort") ||
	       text_equal(scope->key, spec->deadline ? "Terminating" : "NotTerminating");
}

bool quota_applies(struct arena *arena, const struct resource_quota *quota,
                   const struct pod_spec *spec)
{
	EACH_AT(scope, quota->scopes)
		if (!is_in_scope(arena, scope, spec))
			return false;
	return true;
}

const char *quota_resource(const char *name)
{
	return text_starts(name, "requests.") || text_starts(name, "limits.") ? strchr(name, '.') + 1
	                                                                      : name;
}

static bool all_state(container_span containers, const char *name)
{
	const char *resource = quota_resource(name);
	EACH_AT(container, containers)
		if (!resources_find(container->limits, resource) &&
		    (text_starts(name, "limits.") || !resources_find(container->requests, resource)))
			return false;
	return true;
}

bool quota_refuses(const struct amount *hard, quantity used, quantity wanted)
{
	return hard && wanted > 0 && used + wanted > hard->value;
}

const char *quota_unstated_name(const struct resource_quota *quota, const struct pod_spec *spec)
{
	if (spec->pod_requests.count || spec->pod_limits.count)
		return NULL;
	EACH_AT(limit, quota->hard)
		if (text_among(quota_resource(limit->name), "cpu memory") &&
		    !(all_state(spec->containers, limit->name) &&
		      all_state(spec->init_containers, limit->name)))
			return limit->name;
	return NULL;
}
