#ifndef PLUGIN_CLUSTER_AUTH_KUBERC_H
#define PLUGIN_CLUSTER_AUTH_KUBERC_H

/* kubectl's preferences file, for its policy on credential plugins. */

#include "kubectl-mpijob/cli/options.h"

/* Fails if the policy bans the command, or cannot be understood. */
bool kuberc_allows(struct arena *arena, const struct arguments *arguments, const char *command,
                   struct failure *failure);

#endif
