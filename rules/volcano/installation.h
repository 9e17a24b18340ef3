#ifndef RULES_VOLCANO_INSTALLATION_H
#define RULES_VOLCANO_INSTALLATION_H

/* The cluster's Volcano: its release, flags and configuration, as far as they can be read. */

#include "core/component.h"
#include "rules/model/world.h"
#include "rules/volcano/config.h"
#include "rules/volcano/switches.h"

struct volcano {
	enum answer installed;
	const struct deployment *scheduler, *controller; /* NULL if not found */
	struct version release;                          /* the newest, unless it is known */
	bool release_is_known, config_is_known;
	struct scheduler_config config; /* the built-in one, unless it is known */
	struct volcano_rules rules;
	string_list scheduler_names;
	const char *default_queue;
	bool reads_priority_classes;
	bool survives_bad_sums;
	struct session *session; /* of the latest cycle, or NULL */
};

struct volcano *volcano_open(struct world *world);
/* From --release or the scheduler's image; zeroed if neither tells. */
struct version volcano_release(const struct snapshot *snapshot, const struct releases *releases);
/* From --scheduler-config or the ConfigMap; NULL if neither has it. */
const char *volcano_config_text(const struct snapshot *snapshot, const struct premises *premises);
bool volcano_scheduler_is_down(const struct volcano *volcano);
bool volcano_runs(const struct volcano *volcano, const char *action);
/* The plugin, if it is configured and that switch of it is on. */
const struct plugin *volcano_plugin(const struct volcano *volcano, const char *name,
                                    const char *hook);
/* The queue that a group gets when its creator names none. */
const char *volcano_fallback_queue(const struct world *world, const char *namespace);

#endif
