#ifndef PLUGIN_CLUSTER_CREDENTIALS_H
#define PLUGIN_CLUSTER_CREDENTIALS_H

#include "kubectl-mpijob/cluster/connection.h"

/* Fills `connection->credentials`, unless those it has are still good. May run a plugin. */
bool credentials_refresh(struct arena *arena, struct connection *connection,
                         struct failure *failure);
bool credentials_are_set(const struct credentials *credentials);

#endif
