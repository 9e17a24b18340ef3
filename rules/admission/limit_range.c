#include "rules/admission/limit_range.h"

#include "core/base/text.h"

/* Follows the LimitRanger admission plugin of Kubernetes 1.34. */

static bool applies(const struct limit_range *range, const char *namespace)
{
	return !range->meta.ambiguous && text_compare(range->meta.namespace, namespace) == 0;
}

/* A stored LimitRange has these filled in; one from a manifest does not yet. */
static resources default_limits(struct arena *arena, const struct limit_item *item)
{
	return resources_fill(arena, item->default_limits, item->max);
}

static resources default_requests(struct arena *arena, const struct limit_item *item)
{
	resources requests = resources_fill(arena, item->default_requests, default_limits(arena, item));
	return resources_fill(arena, requests, item->min);
}

static container_span with_defaults(struct arena *arena, container_span containers,
                                    const struct container *defaults, enum limit_reader reader)
{
	if (!containers.count)
		return containers;
	struct container *filled =
		arena_copy(arena, containers.items, containers.count * sizeof(*filled));
	for (size_t i = 0; i < containers.count; i++) {
		if (reader == LIMITS_BY_API_SERVER)
			filled[i].requests = container_requests(arena, &filled[i]);
		filled[i].requests = resources_fill(arena, filled[i].requests, defaults->requests);
		filled[i].limits = resources_fill(arena, filled[i].limits, defaults->limits);
	}
	return (container_span){filled, containers.count};
}

const struct pod_spec *limit_range_defaulted(struct arena *arena, const struct snapshot *snapshot,
                                             const char *namespace, const struct pod_spec *spec,
                                             enum limit_reader reader)
{
	struct container defaults = {0};
	EACH_OBJECT(limit_range, range, snapshot, KIND_LIMIT_RANGE) {
		if (!applies(range, namespace))
			continue;
		EACH_AT(item, range->limits) {
			if (!text_equal(item->type, "Container"))
				continue;
			defaults.limits = resources_fill(arena, defaults.limits, default_limits(arena, item));
			defaults.requests =
				resources_fill(arena, defaults.requests, default_requests(arena, item));
		}
	}
	if (!defaults.requests.count)
		return spec;
	struct pod_spec *filled = arena_copy(arena, spec, sizeof(*spec));
	filled->containers = with_defaults(arena, spec->containers, &defaults, reader);
	filled->init_containers = with_defaults(arena, spec->init_containers, &defaults, reader);
	return filled;
}

const struct limit_range *limit_range_adding(struct arena *arena, const struct snapshot *snapshot,
                                             const char *namespace, const struct pod_spec *spec,
                                             const char *resource)
{
	if (resources_find(pod_requests(arena, spec), resource))
		return NULL;
	EACH_OBJECT(limit_range, range, snapshot, KIND_LIMIT_RANGE)
		EACH_AT(item, range->limits)
			if (applies(range, namespace) && text_equal(item->type, "Container") &&
			    resources_find(default_requests(arena, item), resource))
				return range;
	return NULL;
}

/* One container, or one whole pod, against one item of a LimitRange. */
struct trial {
	struct arena *arena;
	enum limit_reader reader;
	const struct limit_range *range;
	const struct limit_item *item;
	const char *container;
	resources requests, limits;
};

static struct limit_breach *breach(const struct trial *trial, const char *resource, bool in_limits,
                                   const char *problem, const char *remedy)
{
	struct limit_breach found = {trial->range, trial->container, resource,
	                             in_limits,    problem,          remedy};
	return arena_copy(trial->arena, &found, sizeof(found));
}

/* The API server wants a request for each minimum, and a limit for each maximum. */
static struct limit_breach *breach_of_bound(const struct trial *trial, const struct amount *bound,
                                            bool is_max, bool in_limits)
{
	struct arena *arena = trial->arena;
	const char *name = bound->name, *side = in_limits ? "limit" : "request";
	const struct amount *amount = resources_find(in_limits ? trial->limits : trial->requests, name);
	bool broken = amount ? (is_max ? amount->value > bound->value : amount->value < bound->value)
	                     : is_max == in_limits && trial->reader == LIMITS_BY_API_SERVER;
	if (!broken)
		return NULL;
	const char *edge = quantity_text(arena, name, bound->value);
	const char *problem =
		amount ? arena_printf(arena, "has a %s %s of %s, %s of %s", name, side,
	                          quantity_text(arena, name, amount->value),
	                          is_max ? "above the maximum" : "below the minimum", edge)
			   : arena_printf(arena, "has no %s %s, despite the %s of %s", name, side,
	                          is_max ? "maximum" : "minimum", edge);
	return breach(trial, name, in_limits, problem,
	              arena_printf(arena, "set the %s %s to at %s %s", name, side,
	                           is_max ? "most" : "least", edge));
}

static struct limit_breach *breach_of_bounds(const struct trial *trial, resources bounds,
                                             bool is_max)
{
	struct limit_breach *found = NULL;
	EACH_AT(bound, bounds) {
		found = found ? found : breach_of_bound(trial, bound, is_max, is_max);
		found = found ? found : breach_of_bound(trial, bound, is_max, !is_max);
	}
	return found;
}

static struct limit_breach *breach_of_ratio(const struct trial *trial)
{
	struct arena *arena = trial->arena;
	EACH_AT(ratio, trial->item->max_ratio) {
		double request = quantity_millis(resources_get(trial->requests, ratio->name));
		double limit = quantity_millis(resources_get(trial->limits, ratio->name));
		if (request > 0 && limit > 0 && limit * 1000 <= request * quantity_millis(ratio->value))
			continue;
		const char *most = amount_text(arena, "", quantity_millis(ratio->value) / 1000);
		return breach(
			trial, ratio->name, true,
			arena_printf(arena, "breaks the %s limit-to-request ratio of %s", ratio->name, most),
			arena_printf(arena, "set a %s request, and a limit of at most %s times that",
		                 ratio->name, most));
	}
	return NULL;
}

/* A request alone passes every bound, and the default limit then makes the pod invalid. */
static struct limit_breach *breach_of_default(const struct trial *trial)
{
	struct arena *arena = trial->arena;
	resources defaults = default_limits(arena, trial->item);
	EACH_AT(limit, defaults) {
		quantity request = resources_get(trial->requests, limit->name);
		if (request <= limit->value || resources_get(trial->limits, limit->name) != limit->value)
			continue;
		const char *asked = quantity_text(arena, limit->name, request);
		return breach(trial, limit->name, false,
		              arena_printf(arena, "has a %s request of %s, above the default limit of %s",
		                           limit->name, asked,
		                           quantity_text(arena, limit->name, limit->value)),
		              arena_printf(arena, "set a %s limit of at least %s", limit->name, asked));
	}
	return NULL;
}

static struct limit_breach *breach_of_item(const struct trial *trial)
{
	struct limit_breach *found = breach_of_bounds(trial, trial->item->max, true);
	found = found ? found : breach_of_bounds(trial, trial->item->min, false);
	if (!found && trial->container)
		found = breach_of_default(trial);
	return found || trial->reader == LIMITS_BY_KUEUE ? found : breach_of_ratio(trial);
}

static struct limit_breach *breach_by_containers(struct trial trial, container_span containers)
{
	EACH_AT(container, containers) {
		trial.container = text_or(container->name, "");
		trial.requests = container_requests(trial.arena, container);
		trial.limits = container->limits;
		struct limit_breach *found = breach_of_item(&trial);
		if (found)
			return found;
	}
	return NULL;
}

static struct limit_breach *breach_by_pod(struct trial trial, const struct pod_spec *spec)
{
	if (text_equal(trial.item->type, "Container")) {
		struct limit_breach *found = breach_by_containers(trial, spec->containers);
		return found ? found : breach_by_containers(trial, spec->init_containers);
	}
	if (!text_equal(trial.item->type, "Pod"))
		return NULL;
	struct pod_spec counted = *spec;
	if (trial.reader == LIMITS_BY_API_SERVER) {
		counted.overhead = (resources){0};
		trial.limits = pod_limits(trial.arena, spec);
	}
	trial.requests = pod_requests(trial.arena, &counted);
	return breach_of_item(&trial);
}

const struct limit_breach *limit_range_breach(struct arena *arena, const struct snapshot *snapshot,
                                              const char *namespace, const struct pod_spec *spec,
                                              enum limit_reader reader)
{
	EACH_OBJECT(limit_range, range, snapshot, KIND_LIMIT_RANGE) {
		if (!applies(range, namespace))
			continue;
		EACH_AT(item, range->limits) {
			struct trial trial = {.arena = arena, .reader = reader, .range = range, .item = item};
			struct limit_breach *found = breach_by_pod(trial, spec);
			if (found)
				return found;
		}
	}
	return NULL;
}
