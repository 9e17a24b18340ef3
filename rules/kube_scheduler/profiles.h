#ifndef RULES_KUBE_SCHEDULER_PROFILES_H
#define RULES_KUBE_SCHEDULER_PROFILES_H

/* Which kube-scheduler answers to a schedulerName, and with which of the plugins of
 * scheduler-plugins. */

#include "rules/model/scheduler.h"

/* The middle two are guesses, for a scheduler whose configuration was not read. */
enum plugin_use { PLUGIN_OFF, PLUGIN_UNLIKELY, PLUGIN_LIKELY, PLUGIN_ON };

struct kube_profile {
	enum {
		PROFILE_DEFAULT, /* of the control plane's scheduler */
		PROFILE_SECOND,  /* of another kube-scheduler, such as that of scheduler-plugins */
		PROFILE_FOREIGN, /* a guess, for something else that answers to the name */
		PROFILE_MISSING,
	} kind;
	const struct deployment *deployment; /* as in struct scheduler */
	enum plugin_use coscheduling, capacity_scheduling;
	bool preempts;
};

struct kube_profile find_kube_profile(struct world *world, const char *name);
/* Has no plugin on for a pod that another type of scheduler serves. */
struct kube_profile kube_profile_of(struct world *world, const struct task *task);
/* The names in a second kube-scheduler's configuration; none if that was not read. */
string_list profile_names(struct arena *arena, const struct snapshot *snapshot,
                          const struct deployment *deployment);

#endif
