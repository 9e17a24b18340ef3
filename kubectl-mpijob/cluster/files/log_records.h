#ifndef PLUGIN_CLUSTER_FILES_LOG_RECORDS_H
#define PLUGIN_CLUSTER_FILES_LOG_RECORDS_H

/* The way of a log's conclusion into a snapshot, and into and out of a saved one. */

#include "core/objects/snapshot.h"

/* Adds a copy, with its lines capped, printable and free of credentials. */
void log_record_add(struct snapshot *snapshot, const struct pod_log *log);
/* With the signatures and their captured names, and no text. */
struct node *log_records_write(struct arena *arena, const struct snapshot *snapshot);
void log_records_read(const struct node *list, struct snapshot *snapshot);

#endif
