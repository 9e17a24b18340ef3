#include "core/parts/pod_spec.h"

#include "core/base/text.h"

#define REQUIRED ".requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

static container_span decode_containers(struct decoder *decoder, const struct node *list)
{
	LIST(struct container) found = {0};
	EACH_CHILD(item, list) {
		const struct node *amounts = node_get(item, "resources");
		PUSH(decoder->scratch, found,
		     (struct container){decode_text(decoder, item, "name"),
		                        decode_text(decoder, item, "image"),
		                        decode_resources(decoder, node_get(amounts, "requests")),
		                        decode_resources(decoder, node_get(amounts, "limits")),
		                        decode_text(decoder, item, "restartPolicy")});
	}
	container_span containers;
	POOL_LIST(decoder->pool, containers, found);
	return containers;
}

struct taint decode_taint(struct decoder *decoder, const struct node *node)
{
	return (struct taint){text_or(decode_text(decoder, node, "key"), ""),
	                      decode_text(decoder, node, "value"),
	                      text_or(decode_text(decoder, node, "effect"), "")};
}

taint_span decode_taints(struct decoder *decoder, const struct node *list)
{
	LIST(struct taint) found = {0};
	EACH_CHILD(item, list)
		PUSH(decoder->scratch, found, decode_taint(decoder, item));
	taint_span taints;
	POOL_LIST(decoder->pool, taints, found);
	return taints;
}

toleration_span decode_tolerations(struct decoder *decoder, const struct node *list)
{
	LIST(struct toleration) found = {0};
	EACH_CHILD(item, list)
		PUSH(decoder->scratch, found,
		     (struct toleration){
				 decode_text(decoder, item, "key"), decode_text(decoder, item, "operator"),
				 decode_text(decoder, item, "value"), decode_text(decoder, item, "effect")});
	toleration_span tolerations;
	POOL_LIST(decoder->pool, tolerations, found);
	return tolerations;
}

node_term_span decode_node_terms(struct decoder *decoder, const struct node *required)
{
	node_term_span terms = {0};
	LIST(struct node_term) found = {0};
	EACH_CHILD(term, node_get(required, "nodeSelectorTerms"))
		PUSH(decoder->scratch, found,
		     (struct node_term){decode_requirements(decoder, node_get(term, "matchExpressions")),
		                        decode_requirements(decoder, node_get(term, "matchFields"))});
	if (required)
		POOL_LIST(decoder->pool, terms, found);
	return terms;
}

static pod_term_span decode_pod_terms(struct decoder *decoder, const struct node *list)
{
	LIST(struct pod_term) found = {0};
	EACH_CHILD(term, list)
		PUSH(decoder->scratch, found,
		     (struct pod_term){decode_selector(decoder, node_get(term, "labelSelector")),
		                       decode_selector(decoder, node_get(term, "namespaceSelector")),
		                       decode_strings(decoder, node_get(term, "namespaces")),
		                       decode_strings(decoder, node_get(term, "matchLabelKeys")),
		                       decode_strings(decoder, node_get(term, "mismatchLabelKeys")),
		                       text_or(decode_text(decoder, term, "topologyKey"), "")});
	pod_term_span terms;
	POOL_LIST(decoder->pool, terms, found);
	return terms;
}

static void decode_spreads(struct decoder *decoder, const struct node *list, struct pod_spec *spec)
{
	LIST(struct spread) found = {0};
	EACH_CHILD(item, list) {
		if (!text_equal(node_text(item, "whenUnsatisfiable"), "DoNotSchedule")) {
			spec->has_preferences = true;
			continue;
		}
		PUSH(decoder->scratch, found,
		     (struct spread){decode_selector(decoder, node_get(item, "labelSelector")),
		                     decode_strings(decoder, node_get(item, "matchLabelKeys")),
		                     text_or(decode_text(decoder, item, "topologyKey"), ""),
		                     decode_text(decoder, item, "nodeAffinityPolicy"),
		                     decode_text(decoder, item, "nodeTaintsPolicy"),
		                     node_integer(node_get(item, "maxSkew"), 1),
		                     node_integer(node_get(item, "minDomains"), 0)});
	}
	POOL_LIST(decoder->pool, spec->spreads, found);
}

typedef LIST(struct host_port) host_port_list;

static void add_host_ports(struct decoder *decoder, const struct node *container,
                           const struct pod_spec *spec, host_port_list *found)
{
	/* On the host's network every container port is a host port. */
	const char *field = spec->host_network ? "containerPort" : "hostPort";
	EACH_CHILD(port, node_get(container, "ports")) {
		int64_t number = node_integer(node_get(port, field), 0);
		if (number > 0)
			PUSH(decoder->scratch, *found,
			     (struct host_port){text_or(decode_text(decoder, port, "protocol"), "TCP"),
			                        text_or(decode_text(decoder, port, "hostIP"), "0.0.0.0"),
			                        number});
	}
}

static void decode_host_ports(struct decoder *decoder, const struct node *node,
                              struct pod_spec *spec)
{
	host_port_list found = {0};
	EACH_CHILD(container, node_get(node, "initContainers"))
		if (text_equal(node_text(container, "restartPolicy"), "Always"))
			add_host_ports(decoder, container, spec, &found);
	EACH_CHILD(container, node_get(node, "containers"))
		add_host_ports(decoder, container, spec, &found);
	POOL_LIST(decoder->pool, spec->host_ports, found);
}

static void decode_claims(struct decoder *decoder, const struct node *node, struct pod_spec *spec)
{
	LIST(struct claim_use) uses = {0};
	LIST(struct own_claim) own = {0};
	EACH_CHILD(item, node_get(node, "resourceClaims"))
		PUSH(decoder->scratch, uses,
		     (struct claim_use){text_or(decode_text(decoder, item, "name"), ""),
		                        decode_text(decoder, item, "resourceClaimName"),
		                        decode_text(decoder, item, "resourceClaimTemplateName")});
	EACH_CHILD(volume, node_get(node, "volumes")) {
		const struct node *request = node_find(volume, "ephemeral.volumeClaimTemplate.spec");
		if (request)
			PUSH(decoder->scratch, own,
			     (struct own_claim){text_or(decode_text(decoder, volume, "name"), ""),
			                        decode_volume_request(decoder, request)});
	}
	if (uses.count)
		POOL_LIST(decoder->pool, spec->device_claims, uses);
	if (own.count)
		POOL_LIST(decoder->pool, spec->own_claims, own);
}

const struct pod_spec *decode_pod_spec(struct decoder *decoder, const struct node *node)
{
	const struct node *affinity = node_get(node, "affinity");
	struct pod_spec spec = {
		.containers = decode_containers(decoder, node_get(node, "containers")),
		.init_containers = decode_containers(decoder, node_get(node, "initContainers")),
		.overhead = decode_resources(decoder, node_get(node, "overhead")),
		.pod_requests = decode_resources(decoder, node_find(node, "resources.requests")),
		.pod_limits = decode_resources(decoder, node_find(node, "resources.limits")),
		.node_selector = decode_labels(decoder, node_get(node, "nodeSelector")),
		.tolerations = decode_tolerations(decoder, node_get(node, "tolerations")),
		.affinity = decode_pod_terms(decoder, node_find(affinity, "podAffinity" REQUIRED)),
		.anti_affinity = decode_pod_terms(decoder, node_find(affinity, "podAntiAffinity" REQUIRED)),
		.claims =
			decode_plucked(decoder, node_get(node, "volumes"), "persistentVolumeClaim.claimName"),
		.scheduling_gates = decode_plucked(decoder, node_get(node, "schedulingGates"), "name"),
		.node_terms = decode_node_terms(decoder, node_find(affinity, "nodeAffinity" REQUIRED)),
		.scheduler_name = decode_text(decoder, node, "schedulerName"),
		.priority_class = decode_text(decoder, node, "priorityClassName"),
		.restart_policy = decode_text(decoder, node, "restartPolicy"),
		.runtime_class = decode_text(decoder, node, "runtimeClassName"),
		.dns_policy = decode_text(decoder, node, "dnsPolicy"),
		.priority = node_integer(node_get(node, "priority"), 0),
		.deadline = node_integer(node_get(node, "activeDeadlineSeconds"), 0),
		.host_network = node_boolean(node_get(node, "hostNetwork"), false),
		.never_preempts = text_equal(node_text(node, "preemptionPolicy"), "Never"),
	};
	EACH_CHILD(kind, affinity)
		spec.has_preferences = spec.has_preferences || node_count(node_get(kind, PREFERRED));
	decode_claims(decoder, node, &spec);
	decode_spreads(decoder, node_get(node, "topologySpreadConstraints"), &spec);
	decode_host_ports(decoder, node, &spec);
	return pool_bytes(decoder->pool, &spec, sizeof(spec));
}

resources container_requests(struct arena *arena, const struct container *container)
{
	return resources_fill(arena, container->requests, container->limits);
}

/* What a run of containers keeps using once they have started, and the most that they need on the
 * way. */
struct footprint {
	resources lasting, peak;
};

/* In halves, so that the cost stays near linear even if every container has names of its own. */
static struct footprint footprint_of(struct arena *arena, container_span containers, bool are_init,
                                     bool limits)
{
	if (containers.count < 2) {
		const struct container *only = containers.items;
		resources amounts = !containers.count ? (resources){0}
		                    : limits          ? only->limits
		                                      : container_requests(arena, only);
		bool stays = containers.count && (!are_init || text_equal(only->restart_policy, "Always"));
		return (struct footprint){stays ? amounts : (resources){0},
		                          are_init ? amounts : (resources){0}};
	}
	size_t half = containers.count / 2;
	struct footprint first =
		footprint_of(arena, (container_span){containers.items, half}, are_init, limits);
	struct footprint then =
		footprint_of(arena, (container_span){containers.items + half, containers.count - half},
	                 are_init, limits);
	return (struct footprint){
		resources_add(arena, first.lasting, then.lasting),
		are_init ? resources_max(arena, first.peak, resources_add(arena, first.lasting, then.peak))
				 : first.peak};
}

static resources containers_total(struct arena *arena, const struct pod_spec *spec, bool limits)
{
	struct footprint init = footprint_of(arena, spec->init_containers, true, limits);
	resources running = footprint_of(arena, spec->containers, false, limits).lasting;
	return resources_max(arena, resources_add(arena, running, init.lasting), init.peak);
}

resources pod_requests(struct arena *arena, const struct pod_spec *spec)
{
	resources total =
		resources_fill(arena, spec->pod_requests, containers_total(arena, spec, false));
	return resources_add(arena, resources_fill(arena, total, spec->pod_limits), spec->overhead);
}

resources pod_limits(struct arena *arena, const struct pod_spec *spec)
{
	return resources_fill(arena, spec->pod_limits, containers_total(arena, spec, true));
}

bool pod_uses_node_dns(const struct pod_spec *spec)
{
	const char *policy = text_or(spec->dns_policy, "ClusterFirst");
	return text_equal(policy, "Default") ||
	       (spec->host_network && text_equal(policy, "ClusterFirst"));
}

static bool tolerates(const struct toleration *toleration, const struct taint *taint)
{
	if (!text_empty(toleration->effect) && !text_equal(toleration->effect, taint->effect))
		return false;
	if (!text_empty(toleration->key) && !text_equal(toleration->key, taint->key))
		return false;
	return text_equal(toleration->operator_name, "Exists") ||
	       text_compare(toleration->value, taint->value) == 0;
}

const struct taint *untolerated_taint(taint_span taints, toleration_span tolerations)
{
	EACH_AT(taint, taints) {
		bool tolerated = !text_among(taint->effect, "NoSchedule NoExecute");
		EACH_AT(toleration, tolerations)
			tolerated = tolerated || tolerates(toleration, taint);
		if (!tolerated)
			return taint;
	}
	return NULL;
}

const char *taint_text(struct arena *arena, const struct taint *taint)
{
	return arena_printf(arena, "%s%s%s:%s", taint->key, text_empty(taint->value) ? "" : "=",
	                    text_or(taint->value, ""), taint->effect);
}
