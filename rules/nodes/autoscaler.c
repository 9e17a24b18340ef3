#include "rules/nodes/autoscaler.h"

#include "core/base/text.h"
#include "core/objects/component.h"

static enum autoscaling trace_on(const struct cluster_node *node)
{
	enum autoscaling found = NO_SIGN_OF_AUTOSCALER;
	EACH_AT(taint, node->taints)
		if (text_ends(taint->key, "ClusterAutoscaler"))
			return AUTOSCALER_SEEN;
	EACH_AT(label, node->meta.labels) {
		if (text_starts(label->key, "karpenter.sh/"))
			return AUTOSCALER_SEEN;
		if (text_among(label->key, "cloud.google.com/gke-nodepool eks.amazonaws.com/nodegroup "
		                           "kubernetes.azure.com/agentpool alibabacloud.com/nodepool-id "
		                           "cce.cloud.com/cce-nodepool doks.digitalocean.com/node-pool"))
			found = POOLS_ARE_MANAGED;
	}
	return found;
}

enum autoscaling cluster_autoscaling(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	enum autoscaling *found = map_get(&world->of_cycle, "autoscaling");
	if (found)
		return *found;
	found = NEW(&world->cycle, enum autoscaling);
	map_put(&world->cycle, &world->of_cycle, "autoscaling", found);
	if (component_deployment(snapshot, COMPONENT_AUTOSCALER) ||
	    snapshot_find(snapshot, KIND_CONFIG_MAP, AUTOSCALER_STATUS_NAMESPACE,
	                  AUTOSCALER_STATUS_NAME))
		*found = AUTOSCALER_SEEN;
	EACH_OBJECT(cluster_node, node, snapshot, KIND_NODE) {
		enum autoscaling trace = trace_on(node);
		*found = GREATER(*found, trace);
	}
	return *found;
}
