#include "core/objects/network_policy.h"

#include "core/base/text.h"

static struct policy_port decode_port(struct decoder *decoder, const struct node *node)
{
	int64_t number = node_integer(node_get(node, "port"), 0);
	return (struct policy_port){
		text_or(decode_text(decoder, node, "protocol"), "TCP"), decode_text(decoder, node, "port"),
		number, number ? node_integer(node_get(node, "endPort"), number) : UINT16_MAX};
}

static struct policy_rule decode_rule(struct decoder *decoder, const struct node *node,
                                      enum direction direction)
{
	LIST(struct policy_peer) peers = {0};
	LIST(struct policy_port) ports = {0};
	EACH_CHILD(peer, node_get(node, direction == INGRESS ? "from" : "to"))
		PUSH(decoder->scratch, peers,
		     (struct policy_peer){decode_selector(decoder, node_get(peer, "podSelector")),
		                          decode_selector(decoder, node_get(peer, "namespaceSelector")),
		                          node_get(peer, "ipBlock") != NULL});
	EACH_CHILD(port, node_get(node, "ports"))
		PUSH(decoder->scratch, ports, decode_port(decoder, port));
	struct policy_rule rule;
	POOL_LIST(decoder->pool, rule.peers, peers);
	POOL_LIST(decoder->pool, rule.ports, ports);
	return rule;
}

void decode_network_policy(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct network_policy *policy = (struct network_policy *)object;
	const struct node *spec = node_get(node, "spec");
	struct strings types = decode_strings(decoder, node_get(spec, "policyTypes"));
	policy->pods = decode_selector(decoder, node_get(spec, "podSelector"));
	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		LIST(struct policy_rule) rules = {0};
		EACH_CHILD(rule, node_get(spec, direction == INGRESS ? "ingress" : "egress"))
			PUSH(decoder->scratch, rules, decode_rule(decoder, rule, direction));
		POOL_LIST(decoder->pool, policy->rules[direction], rules);
		policy->isolates[direction] =
			types.count ? strings_have(types, direction == INGRESS ? "Ingress" : "Egress")
						: direction == INGRESS || rules.count;
	}
}
