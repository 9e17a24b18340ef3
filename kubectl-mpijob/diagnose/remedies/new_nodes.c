#include "kubectl-mpijob/diagnose/remedies/new_nodes.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/operator/reconcile.h"

/* A larger role gets larger nodes. */
enum { MOST_NODES = 256 };

static struct node *labels_for(struct arena *arena, const struct pod_spec *spec, const char *name)
{
	struct node *labels = node_new(arena, NODE_MAP);
	node_set(labels, "kubernetes.io/hostname", node_new_string(arena, name));
	EACH_AT(label, spec->node_selector)
		node_set(labels, label->key, node_new_string(arena, label->value));
	selector required = spec->node_terms.count ? spec->node_terms.items[0].labels : (selector){0};
	EACH_AT(requirement, required)
		if (text_among(requirement->operator_name, "In Exists"))
			node_set(labels, requirement->key,
			         node_new_string(arena, requirement->values.count ? requirement->values.items[0]
			                                                          : ""));
	return labels;
}

static struct node *node_for(struct findings *findings, const struct pod_spec *spec,
                             const char *name, int64_t pods)
{
	struct arena *arena = findings->arena;
	struct node *allocatable = node_new(arena, NODE_MAP);
	resources requests = pod_requests(arena, spec);
	EACH_AT(request, requests)
		node_set(
			allocatable, say(findings, "%s", request->name),
			quantity_value(findings, request->name, quantity_real(request->value) * (double)pods));
	return json_value(arena,
	                  "{\"apiVersion\":\"v1\",\"kind\":\"Node\",\"metadata\":{\"name\":%s,"
	                  "\"labels\":%s},\"status\":{\"allocatable\":%s}}",
	                  json_quoted(arena, name), json_text(arena, labels_for(arena, spec, name)),
	                  json_text(arena, allocatable));
}

void suppose_new_nodes(struct findings *findings, struct remedy *remedy, const char *resource)
{
	const struct job *job = findings->job_state->job;
	EACH_AT(role, job->roles) {
		const struct pod_spec *spec =
			predicted_shape(findings->world, findings->job_state, role)->spec;
		if (!resources_get(pod_requests(findings->arena, spec), resource))
			continue;
		for (int64_t i = 0; i < LESSER(role->replicas, MOST_NODES); i++)
			add_edit(findings, remedy, EDIT_SUPPOSE, NULL, NULL,
			         node_for(findings, spec,
			                  say(findings, "new-node-%td-%" PRId64, role - job->roles.items, i),
			                  (role->replicas - 1) / MOST_NODES + 1));
	}
}
