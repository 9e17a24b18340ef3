#ifndef RULES_NODES_AUTOSCALER_H
#define RULES_NODES_AUTOSCALER_H

/* Whether something adds nodes for pending pods. It may run outside the cluster, and leave traces.
 */

#include "rules/model/world.h"

/* The ConfigMap that cluster-autoscaler keeps, wherever it runs. */
#define AUTOSCALER_STATUS_NAMESPACE "kube-system"
#define AUTOSCALER_STATUS_NAME "cluster-autoscaler-status"

enum autoscaling {
	NO_SIGN_OF_AUTOSCALER,
	POOLS_ARE_MANAGED, /* by a cloud, whose autoscaler may be on */
	AUTOSCALER_SEEN,
};

enum autoscaling cluster_autoscaling(struct world *world);

#endif
