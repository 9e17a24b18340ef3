#ifndef RULES_KUEUE_LINT_WEBHOOK_SWITCHES_H
#define RULES_KUEUE_LINT_WEBHOOK_SWITCHES_H

/* How the rules of Kueue's webhooks differ between releases, with the default feature gates. */

#include "rules/review/rule.h"

enum kueue_webhook_switch {
	CHECKS_TOPOLOGY_REQUESTS,
	CHECKS_POD_SET_GROUPS,
	CHECKS_ON_FLAVORS,
	LIMITS_QUOTA_TOTALS,
};

bool kueue_webhook_has(const struct review *review, enum kueue_webhook_switch which);

#endif
