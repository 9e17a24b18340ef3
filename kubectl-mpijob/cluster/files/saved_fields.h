#ifndef PLUGIN_CLUSTER_FILES_SAVED_FIELDS_H
#define PLUGIN_CLUSTER_FILES_SAVED_FIELDS_H

/* The allow-list of --save: the fields of each kind that may leave the cluster. */

#include "core/objects/kind.h"

enum treatment {
	DROP_OTHERS,
	BLANK_OTHERS,   /* they keep their structure and numbers, and so stay valid or invalid */
	BLANK_SETTINGS, /* the same, but numbers keep only their type */
	LABELS,
	READ_ANNOTATIONS,
	TEMPLATE_ANNOTATIONS, /* also what the API server would refuse in a pod */
	PLUGIN_FLAGS,
	COMMAND_WORDS, /* blanked, but for the count of ranks, which a fix may change */
};

struct saved_part {
	const char *keys; /* space-separated, or "*" for any; NULL ends the parts */
	const struct saved_fields *saved_fields;
};

/* Of a map, or of each item of a list. */
struct saved_fields {
	enum treatment treatment;
	const char *kept; /* space-separated keys that are copied whole; but see withhold.h */
	const struct saved_part *parts;
};

/* Of the whole object. NULL for a kind that is not saved this way. */
const struct saved_fields *saved_fields_of(enum kind kind);
/* Of the configuration files of Volcano, Kueue and kube-scheduler alike. */
extern const struct saved_fields config_file_fields;

#endif
