#ifndef PLUGIN_CLUSTER_SOURCE_H
#define PLUGIN_CLUSTER_SOURCE_H

/* Where a snapshot comes from: the cluster of the kubeconfig, or the files of --from. */

#include "core/objects/snapshot.h"
#include "kubectl-mpijob/cli/options.h"

extern const struct option source_options[];     /* --from, --save */
extern const struct option connection_options[]; /* -n and kubectl's other flags */

/* How much of a live cluster to read. Files are always read whole. */
enum depth {
	DEPTH_JOBS,      /* the jobs of every kind in the namespace, and the components */
	DEPTH_NAMESPACE, /* and the other namespaced kinds there */
	DEPTH_CLUSTER,   /* and everything else that the models read */
};

struct source;

/* Reads the flags and the kubeconfig. Nothing is fetched yet. NULL on failure. */
struct source *source_open(struct arena *arena, const struct arguments *arguments,
                           struct failure *failure);
/* -n, else the context's. NULL for files read without -n. */
const char *source_namespace(const struct source *source);
/* "kubectl", with the --kubeconfig and --context that make a printed command reach this cluster. */
const char *source_kubectl(const struct source *source);
bool source_is_live(const struct source *source);
/* What the next question will suppose, and the name that it asks about or NULL. These may call for
 * kinds that are read only on demand. */
void source_expect(struct source *source, object_list objects, const char *subject);
/* Later reads take in the kinds that are FETCH_IF_ASKED. Returns whether that adds any. */
bool source_ask_for_rare_jobs(struct source *source);

/*
 * Fills the snapshot to that depth; a second call with the same snapshot fetches only what is
 * missing, and a new snapshot starts afresh. A NULL namespace means all. A list that is forbidden
 * or keeps failing leaves its kind unread, and is no failure; no answer at all, or a 401, is.
 */
bool source_read(struct source *source, const char *namespace, enum depth depth,
                 struct snapshot *snapshot, struct failure *failure);
/* After source_read, for one piece of work: see logs_read. Files have no more to give. */
bool source_read_logs(struct source *source, const struct object *subject, struct failure *failure);
/* After source_read: adds an object as if it had been read. */
const struct object *source_add(struct source *source, struct node *node);
/* Writes the latest snapshot to the file of --save, if there is one. */
bool source_save(struct source *source, struct failure *failure);
void source_close(struct source *source);

#endif
