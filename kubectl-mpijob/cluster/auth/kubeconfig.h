#ifndef PLUGIN_CLUSTER_AUTH_KUBECONFIG_H
#define PLUGIN_CLUSTER_AUTH_KUBECONFIG_H

/* Finds the kubeconfig files, merges them and applies the flags, as kubectl does. */

#include "core/document/node.h"
#include "kubectl-mpijob/cli/options.h"

enum { KUBECONFIG_MAX_BYTES = 16 * 1024 * 1024 };

/* The chosen entries, under the file's own field names; paths start from the working directory. */
struct kubeconfig {
	struct node *cluster, *user;
	const char *namespace;
	const char *user_name; /* or NULL */
	bool user_is_defined;
	string_list files; /* those that were read */
};

/* On success the cluster has a `server`. */
bool kubeconfig_load(struct arena *arena, const struct arguments *arguments,
                     struct kubeconfig *config, struct failure *failure);
/* A string field, or NULL if it is absent or empty. */
const char *kubeconfig_text(const struct node *entry, const char *field);
/* The text of a file that the kubeconfig names. NULL on failure. */
const char *kubeconfig_read_file(struct arena *arena, const char *path, struct failure *failure);
/* The text that base64 stands for; empty if it is not base64. */
const char *kubeconfig_decode(struct arena *arena, const char *base64);
/* The PEM text of a field such as client-key, from its file or its -data twin; NULL if unset. */
bool kubeconfig_pem(struct arena *arena, const struct node *entry, const char *field,
                    const char **pem, struct failure *failure);

#endif
