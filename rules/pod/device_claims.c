/* A pod's ResourceClaims, beside the claims and templates that the files define. */

#include <inttypes.h>

#include "core/base/text.h"
#include "core/objects/device_objects.h"
#include "rules/pod/parts.h"
#include "rules/review/references.h"

#define CLAIMING(source, claims) \
	"resourceClaims:\n- {name: gpu, " source ": two-gpus}\n" \
	"containers:\n- name: main\n  image: train:1\n  resources: {" claims "}\n"

#define REQUESTING(request) \
	"apiVersion: resource.k8s.io/v1\nkind: ResourceClaimTemplate\nmetadata: {name: gpus}\n" \
	"spec:\n  spec:\n    devices:\n      requests:\n" \
	"      - {name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}\n---\n" \
	"apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: train}\n" \
	"spec:\n  tasks:\n  - name: worker\n    replicas: 2\n    template:\n      spec:\n" \
	"        resourceClaims: [{name: devices, resourceClaimTemplateName: gpus}]\n" \
	"        containers:\n        - name: main\n          image: train:1\n" \
	"          resources:\n            claims: [{name: devices, request: " request "}]\n"

static const struct rule unused_device_claim = {
	.id = "unused-device-claim",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a pod claims GPUs, and no container asks for the claim",
	.why =
		"resourceClaims only reserves the devices. A container sees them if it lists the claim "
		"under resources.claims, so without that the job holds GPUs and finds none. A claim that "
		"does not look like one for GPUs is left alone, since a network device serves the whole "
		"pod.",
	.frame = IN_WORKER_POD,
	.bad = CLAIMING("resourceClaimTemplateName", ""),
	.good = CLAIMING("resourceClaimTemplateName", "claims: [{name: gpu}]"),
};

static const struct rule shared_device_claim = {
	.id = "shared-device-claim",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "all the pods of a role name one ResourceClaim for GPUs",
	.why =
		"resourceClaimName is one allocation. Every pod that names it gets the same GPUs, and so "
		"must fit on the node that has them. With a template, each pod gets devices of its own.",
	.frame = IN_WORKER_POD,
	.bad = CLAIMING("resourceClaimName", "claims: [{name: gpu}]"),
	.good = CLAIMING("resourceClaimTemplateName", "claims: [{name: gpu}]"),
};

static const struct rule unknown_claim_request = {
	.id = "unknown-claim-request",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a container names a request that its claim does not have",
	.why =
		"The API server does not compare the two. The pod is placed, and the container gets none "
		"of the claim's devices.",
	.frame = IN_FILE,
	.bad = REQUESTING("gpus"),
	.good = REQUESTING("gpu"),
};

rule_set device_claim_rules = {&unused_device_claim, &shared_device_claim, &unknown_claim_request,
                               NULL};

static const struct device_claim *known_claim(const struct review *review, enum kind kind,
                                              const char *name)
{
	return AS(device_claim,
	          snapshot_find(review->setting->known, kind, review->object->namespace, name));
}

static bool is_for_gpus(const struct node *entry, const struct device_claim *source)
{
	bool found = false;
	for (size_t i = 0; source && i < source->spec->requests.count; i++)
		EACH_AT(option, source->spec->requests.items[i].options)
			found = found || text_contains(option->class_name, "gpu");
	EACH_CHILD(member, source ? NULL : entry)
		found = found || text_contains(node_string(member), "gpu");
	return found;
}

static void check_request(struct review *review, const struct node *request,
                          const struct device_claim *source)
{
	string_list names = {0};
	if (text_empty(node_string(request)) || !source || source->meta.ambiguous)
		return;
	EACH_AT(known, source->spec->requests)
		PUSH(review->arena, names, known->name);
	if (!names.count || string_list_has(names, request->text))
		return;
	report(review, &unknown_claim_request, request, "%s \"%s\" has no request \"%s\"",
	       kind_info(source->meta.kind)->name, source->meta.name, request->text);
	hint(review, "use %s, or leave the request out to get all its devices",
	     text_join(review->arena, names, " or ", 4));
}

/* Returns whether some container lists the claim, or may in a template. */
static bool check_uses(struct pod_check *check, const char *name, const struct device_claim *source)
{
	bool is_used = false;
	EACH_CHILD(list, check->spec) {
		EACH_CHILD(container, text_among(list->key, "containers initContainers") ? list : NULL) {
			const struct node *amounts = node_nearest(container, "resources.claims");
			is_used = is_used || (list->flags | amounts->flags) & (NODE_OPEN | NODE_ASSUMED);
			EACH_CHILD(use, node_find(container, "resources.claims")) {
				bool is_it = text_equal(node_text(use, "name"), name);
				is_used = is_used || is_it || use->flags & NODE_TEMPLATED;
				if (is_it)
					check_request(check->review, node_get(use, "request"), source);
			}
		}
	}
	return is_used;
}

static void check_source(struct review *review, const struct node *name, enum kind kind)
{
	enum kind other = kind == KIND_DEVICE_CLAIM ? KIND_DEVICE_CLAIM_TEMPLATE : KIND_DEVICE_CLAIM;
	if (!known_claim(review, other, node_string(name))) {
		check_reference(review, name, kind);
		return;
	}
	report(review, &near_miss_reference, name, "\"%s\" is a %s, but a %s is needed here",
	       name->text, kind_info(other)->name, kind_info(kind)->name);
	hint(review, "name it with %s",
	     other == KIND_DEVICE_CLAIM ? "resourceClaimName" : "resourceClaimTemplateName");
}

void check_device_claim_uses(struct pod_check *check)
{
	struct review *review = check->review;
	EACH_CHILD(entry, node_get(check->spec, "resourceClaims")) {
		const char *own_name = node_text(entry, "name");
		const struct node *shared = node_get(entry, "resourceClaimName");
		const struct node *name = shared ? shared : node_get(entry, "resourceClaimTemplateName");
		enum kind kind = shared ? KIND_DEVICE_CLAIM : KIND_DEVICE_CLAIM_TEMPLATE;
		const struct device_claim *source = known_claim(review, kind, node_string(name));
		size_t before = review->findings.count;
		if (!source)
			check_source(review, name, kind);
		if (!own_name || !name || before < review->findings.count)
			continue;
		if (!check_uses(check, own_name, source) && is_for_gpus(entry, source)) {
			report(review, &unused_device_claim, node_get(entry, "name"),
			       "no container asks for claim \"%s\", so none sees its GPUs", own_name);
			hint(review, "add claims: [{name: %s}] to the container's resources", own_name);
		} else if (shared && check->role->replicas > 1 && is_for_gpus(entry, source)) {
			report_key(review, &shared_device_claim, shared,
			           "all %" PRId64 " pods share the GPUs of this one claim, on one node",
			           check->role->replicas);
			hint(review, "use resourceClaimTemplateName, so that each pod gets its own");
		}
	}
}
