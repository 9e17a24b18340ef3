#include "rules/kueue/switches.h"

static const char *const releases_with[KUEUE_SWITCH_COUNT] = {
	[READS_QUEUE_NAME_ANNOTATION] = "-0.14",
	[DEFAULTS_LOCAL_QUEUE] = "0.12+",
	[RESPECTS_MANAGED_NAMESPACES] = "0.15+",
	[FLAVOR_TOLERATES_OWN_TAINTS] = "0.9.2+",
	[MATCHES_OWN_LABEL_KEYS_ONLY] = "0.17.6-0.17 0.18.2+",
	[IGNORES_ZERO_REQUESTS] = "0.16+",
	[PLACES_TOPOLOGY_BY_DEFAULT] = "0.14+",
};

bool kueue_has(struct version release, enum kueue_switch which)
{
	return version_within(release_nearest(PROJECT_KUEUE, release), releases_with[which]);
}
