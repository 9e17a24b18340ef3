#include "rules/admission/webhooks.h"

#include "core/base/text.h"
#include "rules/admission/match_conditions.h"

#define EACH_CONFIGURATION(name, snapshot) \
	for (enum kind name##_kind = KIND_MUTATING_WEBHOOKS; name##_kind <= KIND_VALIDATING_WEBHOOKS; \
	     name##_kind++) \
		EACH_OBJECT(webhook_configuration, name, snapshot, name##_kind)

static bool needs_its_service(const struct webhook *webhook)
{
	/* The server reaches default/kubernetes, itself, without looking for endpoints. */
	bool is_loopback = text_equal(webhook->service_namespace, "default") &&
	                   text_equal(webhook->service, "kubernetes");
	return webhook->service && !webhook->fails_open && !is_loopback;
}

string_list guarding_service_names(struct arena *arena, const struct snapshot *snapshot)
{
	string_list names = {0};
	EACH_CONFIGURATION(configuration, snapshot)
	EACH_AT(webhook, configuration->webhooks)
		if (needs_its_service(webhook))
			string_list_add_once(arena, &names, webhook->service);
	return names;
}

enum endpoints { NO_SLICE, NONE_READY, SOME_READY };

static enum endpoints endpoints_of(const struct snapshot *snapshot, const struct webhook *webhook)
{
	enum endpoints found = NO_SLICE;
	EACH_OBJECT(endpoint_slice, slice, snapshot, KIND_ENDPOINT_SLICE)
		if (text_equal(slice->meta.namespace, webhook->service_namespace) &&
		    text_equal(label_value(slice->meta.labels, SERVICE_NAME_LABEL), webhook->service))
			found = GREATER(found, slice->has_ready_endpoint ? SOME_READY : NONE_READY);
	return found;
}

dead_webhook_list dead_webhooks(struct arena *arena, const struct snapshot *snapshot)
{
	dead_webhook_list dead = {0};
	EACH_CONFIGURATION(configuration, snapshot)
	{
		/* One that is only supposed may well come with its server. */
		if (configuration->meta.proposed)
			continue;
		EACH_AT(webhook, configuration->webhooks) {
			const char *namespace = webhook->service_namespace;
			if (!needs_its_service(webhook) ||
			    !snapshot_covers(snapshot, KIND_ENDPOINT_SLICE, namespace))
				continue;
			enum endpoints endpoints = endpoints_of(snapshot, webhook);
			const struct service *service =
				AS(service, snapshot_find(snapshot, KIND_SERVICE, namespace, webhook->service));
			if (endpoints == SOME_READY || (service && service->is_external_name))
				continue;
			PUSH(arena, dead,
			     (struct dead_webhook){&configuration->meta, webhook, service,
			                           service || endpoints == NONE_READY ||
			                               snapshot_covers(snapshot, KIND_SERVICE, namespace)});
		}
	}
	return dead;
}

struct api_request request_on(const char *operation, const struct object *object)
{
	return (struct api_request){operation, object->kind, api_version_suffix(object->api_version),
	                            object->namespace, object->labels};
}

static bool takes_in(struct strings listed, const char *name)
{
	return strings_have(listed, name) || strings_have(listed, "*");
}

/* A wildcard for the subresource takes in the resource itself too. */
static bool takes_in_resource(struct strings listed, const char *resource)
{
	size_t length = strlen(resource);
	EACH(name, listed)
		if (text_equal(name, "*/*") ||
		    (text_starts(name, resource) && text_equal(name + length, "/*")))
			return true;
	return takes_in(listed, resource);
}

static bool takes_in_version(const struct snapshot *snapshot, const struct webhook *webhook,
                             const struct webhook_rule *rule, const struct api_request *request)
{
	EACH(version, rule->versions)
		if (!webhook->matches_exactly && kind_info(request->kind)->custom &&
		    snapshot_serves(snapshot, request->kind, version) == ANSWER_YES)
			return true;
	return takes_in(rule->versions, request->version);
}

static bool has_matching_rule(const struct snapshot *snapshot, const struct webhook *webhook,
                              const struct api_request *request)
{
	const struct kind_info *info = kind_info(request->kind);
	EACH_AT(rule, webhook->rules)
		if (takes_in(rule->operations, request->operation) && takes_in(rule->groups, info->group) &&
		    takes_in_resource(rule->resources, info->plural) &&
		    takes_in_version(snapshot, webhook, rule, request) &&
		    !text_equal(rule->scope, info->namespaced ? "Cluster" : "Namespaced"))
			return true;
	return false;
}

static enum answer is_called(const struct snapshot *snapshot, const struct webhook *webhook,
                             const struct api_request *request)
{
	if (!has_matching_rule(snapshot, webhook, request) ||
	    (webhook->object_selector.count &&
	     !selector_matches(webhook->object_selector, request->labels)))
		return ANSWER_NO;
	enum answer selected =
		webhook->namespace_selector.count && *request->namespace
			? namespace_matches(snapshot, webhook->namespace_selector, request->namespace)
			: ANSWER_YES;
	enum answer matched =
		selected == ANSWER_NO ? ANSWER_NO : conditions_match(webhook->conditions, request);
	return matched == ANSWER_YES ? selected : matched;
}

struct webhook_refusal webhook_refusal(const struct snapshot *snapshot, dead_webhook_list dead,
                                       struct api_request request)
{
	struct webhook_refusal possible = {0};
	EACH_AT(candidate, dead) {
		enum answer called = is_called(snapshot, candidate->webhook, &request);
		if (called == ANSWER_YES && candidate->is_certain)
			return (struct webhook_refusal){candidate, request, true};
		if (called != ANSWER_NO && !possible.by)
			possible = (struct webhook_refusal){candidate, request, false};
	}
	return possible;
}
