#ifndef PLUGIN_CLUSTER_SHAPES_H
#define PLUGIN_CLUSTER_SHAPES_H

/* The allow-list of --save: the fields of each kind that may leave the cluster. */

#include "core/kind.h"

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

struct shape_part {
	const char *keys; /* space-separated, or "*" for any; NULL ends the parts */
	const struct shape *shape;
};

/* Of a map, or of each item of a list. */
struct shape {
	enum treatment treatment;
	const char *kept; /* space-separated keys that are copied whole; but see withhold.h */
	const struct shape_part *parts;
};

/* Of the whole object. NULL for a kind that is not saved this way. */
const struct shape *shape_of(enum kind kind);
/* Of the configuration files of Volcano, Kueue and kube-scheduler alike. */
extern const struct shape config_file_shape;

#endif
