#include "core/objects/webhook_objects.h"

#include "core/base/text.h"

static struct webhook decode_webhook(struct decoder *decoder, const struct node *node)
{
	struct webhook webhook = {
		.name = text_or(decode_text(decoder, node, "name"), ""),
		.service_namespace =
			text_or(decode_text(decoder, node, "clientConfig.service.namespace"), ""),
		.service = decode_text(decoder, node, "clientConfig.service.name"),
		.namespace_selector = decode_selector(decoder, node_get(node, "namespaceSelector")),
		.object_selector = decode_selector(decoder, node_get(node, "objectSelector")),
		.fails_open = text_equal(node_text(node, "failurePolicy"), "Ignore"),
		.matches_exactly = text_equal(node_text(node, "matchPolicy"), "Exact"),
	};
	LIST(struct webhook_rule) rules = {0};
	EACH_CHILD(rule, node_get(node, "rules"))
		PUSH(decoder->scratch, rules,
		     (struct webhook_rule){decode_strings(decoder, node_get(rule, "operations")),
		                           decode_strings(decoder, node_get(rule, "apiGroups")),
		                           decode_strings(decoder, node_get(rule, "apiVersions")),
		                           decode_strings(decoder, node_get(rule, "resources")),
		                           decode_text(decoder, rule, "scope")});
	POOL_LIST(decoder->pool, webhook.rules, rules);
	string_list conditions = {0};
	EACH_CHILD(condition, node_get(node, "matchConditions"))
		PUSH(decoder->scratch, conditions,
		     text_or(decode_text(decoder, condition, "expression"), ""));
	POOL_LIST(decoder->pool, webhook.conditions, conditions);
	return webhook;
}

void decode_webhook_configuration(struct decoder *decoder, const struct node *node,
                                  struct object *object)
{
	LIST(struct webhook) webhooks = {0};
	EACH_CHILD(item, node_get(node, "webhooks"))
		PUSH(decoder->scratch, webhooks, decode_webhook(decoder, item));
	POOL_LIST(decoder->pool, ((struct webhook_configuration *)object)->webhooks, webhooks);
}

void decode_service(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct service *service = (struct service *)object;
	service->pod_labels = decode_labels(decoder, node_find(node, "spec.selector"));
	service->is_external_name = text_equal(node_text(node, "spec.type"), "ExternalName");
}

void decode_endpoint_slice(struct decoder *decoder, const struct node *node, struct object *object)
{
	(void)decoder;
	/* An endpoint that does not say counts as ready. */
	EACH_CHILD(endpoint, node_get(node, "endpoints"))
		((struct endpoint_slice *)object)->has_ready_endpoint |=
			node_boolean(node_find(endpoint, "conditions.ready"), true);
}
