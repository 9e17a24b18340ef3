#ifndef PLUGIN_CLUSTER_HTTP_TRANSFER_H
#define PLUGIN_CLUSTER_HTTP_TRANSFER_H

/* One attempt at one GET: the only place where libcurl is told what to send and whom to trust. */

#include "core/base/buffer.h"
#include "kubectl-mpijob/cluster/auth/connection.h"
#include "kubectl-mpijob/cluster/net/libcurl.h"

/* Stricter ones than the connection's. Zeroed for none. */
struct request_limits {
	double seconds;
	size_t bytes;
};

struct transfer {
	CURL *handle; /* NULL unless it is under way */
	struct arena arena;
	struct buffer body;
	string_list warnings; /* the texts of Warning headers */
	size_t most_bytes;
	int64_t date; /* of the Date header; not positive if there was none */
	char error[CURL_ERROR_SIZE];
};

/* Makes the handle. `path` is escaped already, and may have a query. */
CURLcode transfer_prepare(struct transfer *transfer, const struct connection *connection,
                          const char *path, struct request_limits limits);
void transfer_release(struct transfer *transfer);
/* Words a transfer that ended with no reply. */
void transfer_explain(struct transfer *transfer, const struct connection *connection, CURLcode code,
                      struct failure *failure);

#endif
