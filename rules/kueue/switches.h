#ifndef RULES_KUEUE_SWITCHES_H
#define RULES_KUEUE_SWITCHES_H

/* How Kueue's releases differ in what they admit. */

#include "core/base/release.h"

enum kueue_switch {
	READS_QUEUE_NAME_ANNOTATION,
	DEFAULTS_LOCAL_QUEUE,
	RESPECTS_MANAGED_NAMESPACES,
	FLAVOR_TOLERATES_OWN_TAINTS,
	MATCHES_OWN_LABEL_KEYS_ONLY,
	IGNORES_ZERO_REQUESTS,
	PLACES_TOPOLOGY_BY_DEFAULT,
	KUEUE_SWITCH_COUNT
};

bool kueue_has(struct version release, enum kueue_switch which);

#endif
