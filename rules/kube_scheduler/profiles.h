#ifndef RULES_KUBE_SCHEDULER_PROFILES_H
#define RULES_KUBE_SCHEDULER_PROFILES_H

/* Who answers to a pod's schedulerName, and with which of the plugins of scheduler-plugins. */

#include "core/objects/component.h"
#include "rules/model/world.h"

/* The middle two are guesses, for a scheduler whose configuration was not read. */
enum plugin_use { PLUGIN_OFF, PLUGIN_UNLIKELY, PLUGIN_LIKELY, PLUGIN_ON };

struct scheduler_match {
	enum {
		SCHEDULER_DEFAULT,
		SCHEDULER_VOLCANO,
		SCHEDULER_SECOND,  /* another kube-scheduler, such as that of scheduler-plugins */
		SCHEDULER_FOREIGN, /* something answers to the name, and is not modelled */
		SCHEDULER_NOBODY,
	} kind;
	/* Of a second scheduler; for nobody, one that may have the name, since its profiles are unread.
	 */
	const struct deployment *deployment;
	enum plugin_use coscheduling, capacity_scheduling;
};

struct scheduler_match scheduler_of(struct world *world, const struct task *task);
/* The names in a second kube-scheduler's configuration; none if that was not read. */
string_list profile_names(struct arena *arena, const struct snapshot *snapshot,
                          const struct deployment *deployment);

#endif
