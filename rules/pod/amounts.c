/* Requests and limits, of a container or of the whole pod. */

#include <string.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"
#include "rules/review/plausible.h"

#define MILLI (QUANTITY_ONE / 1000)

static const struct rule invalid_resource_name = {
	.id = "invalid-resource-name",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a request or a limit names a resource that a pod cannot have",
	.why =
		"A container asks for cpu, memory, ephemeral-storage, hugepages-SIZE, or a device whose "
		"name has a domain, such as nvidia.com/gpu. The pod as a whole asks only for cpu, memory "
		"and huge pages. The CRD takes any key, so the job is stored and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  limits: {mem: 4Gi}\n",
	.good = "resources:\n  limits: {memory: 4Gi}\n",
};

static const struct rule invalid_resource_amount = {
	.id = "invalid-resource-amount",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a request or a limit has an amount that is refused",
	.why = "No amount can be negative, devices come in whole numbers, and huge pages come in whole "
		   "pages and only beside cpu or memory. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  limits: {nvidia.com/gpu: 500m}\n",
	.good = "resources:\n  limits: {nvidia.com/gpu: 1}\n",
};

static const struct rule request_above_limit = {
	.id = "request-above-limit",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a request is larger than its limit",
	.why = "A container cannot request more than its limit, and the containers cannot need more "
		   "than the pod's own \"resources\" allow. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  requests: {memory: 8Gi}\n  limits: {memory: 8G}\n",
	.good = "resources:\n  requests: {memory: 8Gi}\n  limits: {memory: 8Gi}\n",
};

static const struct rule device_limit_mismatch = {
	.id = "device-limit-mismatch",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a request for devices or huge pages has no equal limit",
	.why = "Devices and huge pages cannot be overcommitted, so a request for them needs a limit of "
		   "the same amount. A limit alone is enough. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  requests: {nvidia.com/gpu: 1}\n",
	.good = "resources:\n  limits: {nvidia.com/gpu: 1}\n",
};

static const struct rule misspelt_device = {
	.id = "misspelt-device",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a container asks for a device whose name is close to a well-known one",
	.why = "Any name with a domain is a valid resource, so the pod is created. No node offers a "
		   "misspelt one, and the pod stays Pending.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  limits: {nvidia.com/gpus: 1}\n",
	.good = "resources:\n  limits: {nvidia.com/gpu: 1}\n",
};

rule_set amount_rules = {&invalid_resource_name, &invalid_resource_amount, &request_above_limit,
                         &device_limit_mismatch, &misspelt_device,         NULL};

static const char *written(const struct pod_check *check, const struct node *amount)
{
	return node_scalar(check->review->arena, amount);
}

bool check_quantity(struct pod_check *check, const struct node *node, quantity *value)
{
	bool parsed = quantity_of_node(node, value);
	if (parsed && *value >= 0)
		return true;
	if (written(check, node)) {
		refuse(check, node, "%s \"%s\" is %s", node->key, written(check, node),
		       parsed ? "negative" : "not a quantity");
		hint(check->review, "write zero or more, with an optional suffix: 2, 500m or 4Gi");
	}
	return false;
}

/* The API server rounds each amount up to a thousandth before it compares them. */
static quantity rounded(quantity value)
{
	return (value + MILLI - 1) / MILLI * MILLI;
}

static bool is_huge_pages(const char *name)
{
	return text_starts(name, "hugepages-");
}

static bool is_exclusive(const char *name)
{
	return is_huge_pages(name) || resource_is_extended(name);
}

static const char *resource_fault(const struct pod_check *check, const char *name)
{
	if (text_among(name, "cpu memory"))
		return NULL;
	const char *fault = qualified_name_fault(name);
	if (fault || (is_huge_pages(name) && !strchr(name, '/')))
		return fault;
	if (!check->container)
		return "cannot be set for the pod as a whole";
	if (!strchr(name, '/'))
		return text_equal(name, "ephemeral-storage") ? NULL : "is not one that Kubernetes knows";
	bool is_quota_key = text_starts(name, "requests.") && !text_contains(name, "kubernetes.io/");
	return is_quota_key ? "is written as in a ResourceQuota" : NULL;
}

static void suggest_name(struct pod_check *check, struct finding *finding, const char *meant)
{
	const struct node *amount = finding->node;
	hint(check->review, "write \"%s\"", meant);
	if (!resource_is_guess(amount->key, meant) && !node_member(amount->parent, meant))
		finding->repair = (struct repair){.action = REPAIR_RENAME, .text = meant};
}

static bool check_name(struct pod_check *check, const struct node *amount)
{
	const char *fault = resource_fault(check, amount->key);
	if (!fault)
		return true;
	check->rule = &invalid_resource_name;
	struct finding *finding = refuse_key(check, amount, "resource \"%s\" %s", amount->key, fault);
	const char *meant = resource_meant(amount->key);
	if (meant && !resource_fault(check, meant))
		suggest_name(check, finding, meant);
	else if (!check->container)
		hint(check->review, "indent \"resources\" so that it belongs to a container");
	else
		hint(check->review,
		     "use cpu, memory, ephemeral-storage, or a device such as nvidia.com/gpu");
	return false;
}

static bool check_whole_pages(struct pod_check *check, const struct node *amount, quantity value)
{
	const char *size = strchr(amount->key, '-') + 1;
	quantity page;
	if (!quantity_parse(size, &page) || page <= 0 || rounded(page) % QUANTITY_ONE) {
		refuse_key(check, amount, "resource \"%s\" has no valid page size", amount->key);
		hint(check->review, "write hugepages-2Mi or hugepages-1Gi");
		return false;
	}
	quantity bytes = (value + QUANTITY_ONE - 1) / QUANTITY_ONE * QUANTITY_ONE;
	if (bytes % rounded(page) == 0)
		return true;
	refuse(check, amount, "%s \"%s\" is not a whole number of pages", amount->key,
	       written(check, amount));
	hint(check->review, "give the total size, a multiple of %s, and not a count of pages", size);
	return false;
}

static bool check_value(struct pod_check *check, const struct node *amount)
{
	check->rule = &invalid_resource_amount;
	quantity value;
	if (!check_quantity(check, amount, &value))
		return false;
	if (is_huge_pages(amount->key))
		return check_whole_pages(check, amount, value);
	if (!resource_is_extended(amount->key) || rounded(value) % QUANTITY_ONE == 0)
		return true;
	refuse(check, amount, "%s \"%s\" is not a whole number", amount->key, written(check, amount));
	hint(check->review, "ask for whole devices");
	return false;
}

/* Null members are dropped when the job is stored. */
#define EACH_AMOUNT(name, map) \
	EACH_CHILD(name, node_is(map, NODE_MAP) ? (map) : NULL) \
		if ((name)->type != NODE_NULL)

static bool check_each(struct pod_check *check, const struct node *amounts)
{
	bool valid = true;
	EACH_AMOUNT(amount, amounts)
	valid &= check_name(check, amount) && check_value(check, amount);
	return valid;
}

static quantity value_of(const struct node *amount)
{
	quantity value = 0;
	return quantity_of_node(amount, &value) ? rounded(value) : 0;
}

static void refuse_lone_request(struct pod_check *check, const struct node *request,
                                const struct map *limits)
{
	check->rule = &device_limit_mismatch;
	struct finding *finding =
		refuse_key(check, request, "the request for %s has no limit", request->key);
	const char *meant = resource_meant(request->key);
	if (map_get(limits, meant))
		suggest_name(check, finding, meant);
	else
		hint(check->review, "put \"%s: %s\" under \"limits\"", request->key,
		     written(check, request));
}

static void check_against_limits(struct pod_check *check, const struct node *requests,
                                 const struct node *limits)
{
	struct map by_name = {0};
	EACH_AMOUNT(limit, requests ? limits : NULL)
	seen_before(check, &by_name, limit->key, limit);
	EACH_AMOUNT(request, requests)
	{
		const struct node *limit = map_get(&by_name, request->key);
		bool exclusive = is_exclusive(request->key);
		if (!limit) {
			if (exclusive && !resources_find(check->defaults->limits, request->key))
				refuse_lone_request(check, request, &by_name);
		} else if (exclusive ? value_of(request) != value_of(limit)
		                     : value_of(request) > value_of(limit)) {
			check->rule = exclusive ? &device_limit_mismatch : &request_above_limit;
			refuse(check, request, "the %s request of %s %s its limit of %s", request->key,
			       written(check, request), exclusive ? "differs from" : "is above",
			       written(check, limit));
			hint(check->review, "%s",
			     exclusive ? "make them equal, or keep only the limit"
			               : "lower the request, or raise the limit");
		}
	}
}

static void check_pages_have_company(struct pod_check *check, const struct node *requests,
                                     const struct node *limits)
{
	resources given = check->defaults->requests;
	if (!check->container || resources_find(given, "cpu") || resources_find(given, "memory") ||
	    node_get(limits, "cpu") || node_get(limits, "memory") || node_get(requests, "cpu") ||
	    node_get(requests, "memory"))
		return;
	EACH_AMOUNT(amount, limits)
	{
		if (is_huge_pages(amount->key)) {
			check->rule = &invalid_resource_amount;
			refuse_key(check, amount, "%s is asked for without cpu or memory", amount->key);
			hint(check->review, "add a cpu or a memory request");
			return;
		}
	}
}

static void check_plausible(struct pod_check *check, const struct node *amounts)
{
	EACH_AMOUNT(amount, amounts)
	{
		const char *meant = strchr(amount->key, '/') ? resource_meant(amount->key) : NULL;
		if (!meant) {
			check_amount(check->review, amount->key, amount);
			continue;
		}
		check->rule = &misspelt_device;
		suggest_name(
			check, refuse_key(check, amount, "resource \"%s\" looks misspelt", amount->key), meant);
	}
}

/* Each step trusts the one before it. */
static void check_requirements(struct pod_check *check, const struct node *map)
{
	const struct node *requests = node_get(map, "requests"), *limits = node_get(map, "limits");
	bool requests_valid = check_each(check, requests);
	if (!check_each(check, limits) || !requests_valid)
		return;
	size_t findings = check->review->findings.count;
	check_against_limits(check, requests, limits);
	check_pages_have_company(check, requests, limits);
	if (check->review->findings.count > findings)
		return;
	check_plausible(check, requests);
	check_plausible(check, limits);
}

static void check_claim_exists(struct pod_check *check, const struct node *name)
{
	if (!node_string(name) || map_get(&check->device_claims, name->text) || is_refused(check))
		return;
	refuse(check, name, "claim \"%s\" is not among the pod's resourceClaims", name->text);
	hint(check->review, "add it there, or use one of their names");
}

static const struct shape claim_use_shape = {
	.noun = "claim",
	.fields = FIELDS({"name", REQUIRED, .check = check_claim_exists},
                     {"request", .format = &format_dns_label}),
};

const struct shape container_resources_shape = {
	.rule = &invalid_resource_name,
	.fields = FIELDS({"claims", .shape = &claim_use_shape}),
	.relate = check_requirements,
};

static void check_covers(struct pod_check *check, const struct node *amount, quantity needed,
                         const char *who)
{
	if (needed <= value_of(amount))
		return;
	const char *text = quantity_text(check->review->arena, amount->key, needed);
	check->rule = &request_above_limit;
	refuse(check, amount, "the pod's %s of %s is below the %s that %s", amount->key,
	       written(check, amount), text, who);
	hint(check->review, "raise it to %s, or lower the containers' amounts", text);
}

static void relate_pod_resources(struct pod_check *check, const struct node *map)
{
	check_requirements(check, map);
	if (is_refused(check))
		return;
	struct arena *arena = check->review->arena;
	struct pod_spec bare = {.containers = check->defaulted->containers,
	                        .init_containers = check->defaulted->init_containers};
	resources requested = pod_requests(arena, &bare);
	const struct node *requests = node_get(map, "requests"), *limits = node_get(map, "limits");
	EACH_AMOUNT(request, requests)
	check_covers(check, request, resources_get(requested, request->key), "its containers request");
	if (is_refused(check))
		return;
	EACH_AMOUNT(limit, limits)
	{
		quantity all = resources_get(requested, limit->key);
		quantity one = 0;
		EACH_AT(container, bare.containers)
			one = GREATER(one, resources_get(container->limits, limit->key));
		check_covers(check, limit, GREATER(all, one),
		             all >= one ? "its containers request" : "a container may use");
	}
}

static void refuse_pod_claims(struct pod_check *check, const struct node *claims)
{
	refuse(check, claims, "claims cannot be set for the pod as a whole");
	hint(check->review, "move them to a container's resources");
}

const struct shape pod_resources_shape = {
	.rule = &invalid_resource_name,
	.fields = FIELDS({"claims", .check = refuse_pod_claims}),
	.relate = relate_pod_resources,
};
