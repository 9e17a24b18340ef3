#include "rules/launch/failure/policies.h"

#include "core/base/text.h"

/* A range this wide may be the one that the job is set to choose its ports from. */
enum { DNS_PORT = 53, WIDE_RANGE = 100 };

struct attempt {
	const struct snapshot *snapshot;
	const char *namespace, *protocol;
	label_set pod;
	const label_set *peer; /* in the same namespace; NULL for one anywhere */
	int64_t port;
};

static bool allows_port(const struct policy_rule *rule, const struct attempt *attempt)
{
	EACH_AT(port, rule->ports) {
		bool covers = attempt->port == ANY_PORT
		                  ? !port->name && port->last - port->first >= WIDE_RANGE
		                  : port->first <= attempt->port && attempt->port <= port->last;
		if ((covers || attempt->port == SOME_PORT) && text_equal(port->protocol, attempt->protocol))
			return true;
	}
	return !rule->ports.count;
}

static bool allows_peer(const struct policy_rule *rule, const struct attempt *attempt)
{
	if (!attempt->peer)
		return true;
	EACH_AT(peer, rule->peers) {
		bool is_here =
			!peer->namespaces.items ||
			namespace_matches(attempt->snapshot, peer->namespaces, attempt->namespace) != ANSWER_NO;
		if (peer->is_address_block ||
		    (is_here && (!peer->pods.items || selector_matches(peer->pods, *attempt->peer))))
			return true;
	}
	return !rule->peers.count;
}

static const struct object *blocker(const struct attempt *attempt, enum direction direction)
{
	const struct object *isolating = NULL;
	if (!snapshot_covers(attempt->snapshot, KIND_NETWORK_POLICY, attempt->namespace))
		return NULL;
	EACH_OBJECT(network_policy, policy, attempt->snapshot, KIND_NETWORK_POLICY) {
		if (!policy->isolates[direction] ||
		    !text_equal(policy->meta.namespace, attempt->namespace) ||
		    (policy->pods.items && !selector_matches(policy->pods, attempt->pod)))
			continue;
		EACH_AT(rule, policy->rules[direction])
			if (allows_port(rule, attempt) && allows_peer(rule, attempt))
				return NULL;
		if (!isolating || text_compare(policy->meta.name, isolating->name) < 0)
			isolating = &policy->meta;
	}
	return isolating;
}

const struct object *blocking_policy(const struct snapshot *snapshot, const struct traffic *traffic,
                                     enum direction direction)
{
	bool is_in = direction == INGRESS;
	return blocker(&(struct attempt){snapshot, traffic->namespace, "TCP",
	                                 is_in ? traffic->to : traffic->from,
	                                 is_in ? &traffic->from : &traffic->to, traffic->port},
	               direction);
}

const struct object *policy_blocking_dns(const struct snapshot *snapshot, const char *namespace,
                                         label_set pod)
{
	/* OpenShift's DNS pods listen on 5353. */
	static const int64_t ports[] = {DNS_PORT, 5353};
	const struct object *policy = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		if (!(policy = blocker(&(struct attempt){snapshot, namespace, "UDP", pod, NULL, ports[i]},
		                       EGRESS)))
			break;
	return policy;
}
