#ifndef PLUGIN_CLUSTER_AUTH_EXEC_PLUGIN_H
#define PLUGIN_CLUSTER_AUTH_EXEC_PLUGIN_H

/* The kubeconfig's `exec`: a program that prints credentials, as EKS, GKE and AKS use. */

#include "kubectl-mpijob/cluster/auth/connection.h"

bool exec_plugin_run(struct arena *arena, const struct connection *connection,
                     struct credentials *credentials, struct failure *failure);

#endif
