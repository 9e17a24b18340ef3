#ifndef PLUGIN_CLUSTER_AUTH_CONNECTION_H
#define PLUGIN_CLUSTER_AUTH_CONNECTION_H

/* Where the API server is, how to trust it, and who we are to it. Nothing here may be printed. */

#include "kubectl-mpijob/cluster/auth/kubeconfig.h"
#include "kubectl-mpijob/cluster/net/url.h"

struct credentials {
	const char *token;
	const char *username, *password;
	const char *certificate, *key; /* PEM */
	int64_t expires;               /* 0 for never */
};

struct connection {
	const struct arguments *arguments;
	struct kubeconfig config;
	struct url server;
	const char *address; /* the server's URL, fit to print */
	struct url proxy;    /* with no host if there is none */
	const char *tls_name;
	const char *authority; /* PEM, as the kubeconfig has it; or NULL */
	const char *roots;     /* PEM of the only authorities to trust; NULL for libcurl's own */
	bool insecure, compressed;
	bool is_logged;            /* -v asks for a line for each request */
	double timeout;            /* seconds for a request; 0 if none was given */
	string_list impersonation; /* header lines */
	struct credentials credentials;
};

/* Reads files alone; `credentials` is filled by credentials_refresh. */
bool connection_configure(struct arena *arena, const struct arguments *arguments,
                          struct connection *connection, struct failure *failure);
/* "kubectl", and those of the given flags that choose the cluster and are no secret. */
const char *connection_kubectl(struct arena *arena, const struct connection *connection);
/* A line on standard error, if -v asks for it. */
void connection_log(const struct connection *connection, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether the text could not end its header line. */
bool fits_in_header(const char *text);

#endif
