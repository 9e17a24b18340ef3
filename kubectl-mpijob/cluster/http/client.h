#ifndef PLUGIN_CLUSTER_HTTP_CLIENT_H
#define PLUGIN_CLUSTER_HTTP_CLIENT_H

/* GET requests to the API server: several at once, on one thread, each tried a few times. */

#include "kubectl-mpijob/cluster/auth/connection.h"
#include "kubectl-mpijob/cluster/http/progress.h"
#include "kubectl-mpijob/cluster/http/transfer.h"

enum http_status {
	HTTP_NO_REPLY = 0,
	HTTP_OK = 200,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_GONE = 410,
	HTTP_TOO_MANY_REQUESTS = 429,
	HTTP_SERVER_ERROR = 500,
};

/* Why a request was given up. */
struct http_refusal {
	long status;
	const char *reason; /* a few words, such as "forbidden" */
	const char *body;
	struct failure failure; /* in full, for when the command cannot go on */
};

/* One of the two ends each request, and may make more. Their arguments last until they return. */
struct reply_handler {
	/* For a 200. False means that the body is not what was asked for; it is then asked again. */
	bool (*read)(void *context, const char *body, size_t length);
	void (*refused)(void *context, const struct http_refusal *refusal); /* may be NULL */
};

struct client;
struct request;

struct client *client_open(struct connection *connection);
/* Sends the request as soon as there is room. `path` is escaped already, and is copied. */
struct request *client_get(struct client *client, const char *path,
                           const struct reply_handler *handler, void *context);
/* For what the API server relays from a node: it is tried once, and a 401 is then the node's. */
void client_get_once(struct client *client, const char *path, struct request_limits limits,
                     const struct reply_handler *handler, void *context);
/* Its handler is then never called. */
void client_cancel(struct client *client, struct request *request);
/* Until no request is left. A 401 that new credentials do not cure ends them all, and is the only
 * failure. */
bool client_run(struct client *client, struct progress *progress, struct failure *failure);
/* The hint for a server that does not know who we are. */
const char *client_login_advice(struct client *client);
/* The time of the latest reply by the server's clock, which stamps its objects; else by ours. */
int64_t client_time(const struct client *client);
void client_close(struct client *client);

#endif
