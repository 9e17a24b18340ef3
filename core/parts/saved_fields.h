#ifndef CORE_PARTS_SAVED_FIELDS_H
#define CORE_PARTS_SAVED_FIELDS_H

/* The allow-list of --save: the fields of each kind that may leave the cluster. */

#include <stddef.h>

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

/* clang-format off */
#define SAVED_PARTS(...) (const struct saved_part[]){__VA_ARGS__, {0}}
/* clang-format on */
#define SAVED(treatment, kept, ...) \
	(&(const struct saved_fields){treatment, kept, SAVED_PARTS(__VA_ARGS__)})
#define TREATED_AS(treatment) (&(const struct saved_fields){treatment, "", NULL})
#define ONLY(kept) (&(const struct saved_fields){DROP_OTHERS, kept, NULL})
#define WITHIN(...) SAVED(DROP_OTHERS, "", __VA_ARGS__)
#define BLANK_BUT(kept) (&(const struct saved_fields){BLANK_OTHERS, kept, NULL})
#define SAVED_OBJECT(kept, ...) \
	SAVED(DROP_OTHERS, "apiVersion kind " kept, {"metadata", &saved_metadata}, __VA_ARGS__)

/* The fields of a pod's spec that decide where it goes. */
#define SAVED_PLACEMENT \
	"nodeName nodeSelector affinity tolerations topologySpreadConstraints schedulerName " \
	"schedulingGates priority priorityClassName preemptionPolicy runtimeClassName overhead " \
	"resources resourceClaims hostNetwork dnsPolicy restartPolicy activeDeadlineSeconds "

extern const struct saved_fields saved_labels, saved_metadata, saved_condition, saved_pod_template,
	saved_template_spec;

#endif
