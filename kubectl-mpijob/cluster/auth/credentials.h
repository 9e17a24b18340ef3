#ifndef PLUGIN_CLUSTER_AUTH_CREDENTIALS_H
#define PLUGIN_CLUSTER_AUTH_CREDENTIALS_H

#include "kubectl-mpijob/cluster/auth/connection.h"

/* Fills `connection->credentials`, unless those it has are still good. May run a plugin. */
bool credentials_refresh(struct arena *arena, struct connection *connection,
                         struct failure *failure);
/* After a 401: gets them afresh, and tells whether they are others now. May run a plugin. */
bool credentials_renew(struct arena *arena, struct connection *connection, bool *are_new,
                       struct failure *failure);
bool credentials_are_set(const struct credentials *credentials);
/* The hint for a server that does not know who we are. */
const char *credentials_advice(struct arena *arena, const struct connection *connection);

#endif
