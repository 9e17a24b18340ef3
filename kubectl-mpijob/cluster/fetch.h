#ifndef PLUGIN_CLUSTER_FETCH_H
#define PLUGIN_CLUSTER_FETCH_H

/* What the requests of one read of a live cluster share. */

#include "kubectl-mpijob/cluster/files/intake.h"
#include "kubectl-mpijob/cluster/http/client.h"

struct fetch {
	struct client *client;
	struct intake *intake;
	struct snapshot *snapshot; /* the intake's */
	object_list expected;      /* see source_expect */
	const char *subject;       /* likewise */
	bool reads_rare_jobs;      /* the kinds that are FETCH_IF_ASKED */
	struct progress progress;
	struct arena arena; /* lasts for the read */
	struct failure *failure;
};

/* The kind's API versions that the decoders know and the cluster may serve, best first. */
string_list fetch_versions(struct fetch *fetch, enum kind kind);
/* "/apis/apps/v1/namespaces/ml/deployments"; a NULL namespace means all. */
const char *fetch_path(struct fetch *fetch, enum kind kind, const char *version,
                       const char *namespace);
void fetch_note_unread(struct fetch *fetch, enum kind kind, const char *reason);
/* Whether a 404 is the API server's own, and not that of a proxy in front of it. */
bool fetch_is_absent(const struct http_refusal *refusal);
/* Requests one object. If it cannot be read, the kind gets a reason unless it has one. */
void fetch_object(struct fetch *fetch, enum kind kind, const char *namespace, const char *name);
/* The same for a mere hint, which nothing misses if it cannot be read. */
void fetch_hint(struct fetch *fetch, enum kind kind, const char *namespace, const char *name);
/* Runs the requests made so far, and those that they lead to. */
bool fetch_wait(struct fetch *fetch);

#endif
