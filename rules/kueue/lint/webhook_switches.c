#include "rules/kueue/lint/webhook_switches.h"

static const char *const releases_with[] = {
	[CHECKS_TOPOLOGY_REQUESTS] = "0.14+",
	[CHECKS_POD_SET_GROUPS] = "0.14.2+",
	[CHECKS_ON_FLAVORS] = "0.16.6-0.16 0.17.1+",
	[LIMITS_QUOTA_TOTALS] = "0.14+",
};

bool kueue_webhook_has(const struct review *review, enum kueue_webhook_switch which)
{
	return version_within(review_release(review, PROJECT_KUEUE), releases_with[which]);
}
