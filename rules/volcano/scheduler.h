#ifndef RULES_VOLCANO_SCHEDULER_H
#define RULES_VOLCANO_SCHEDULER_H

/* One Volcano scheduler: its release, flags, configuration and nodes, as far as they can be read.
 */

#include "core/objects/component.h"
#include "rules/nodes/filters.h"
#include "rules/volcano/action_switches.h"
#include "rules/volcano/config.h"
#include "rules/volcano/switches.h"

/* Above this many nodes the scheduler tests a sample, and the outcome is a matter of luck. */
enum { ALWAYS_TESTED_NODES = 100 };

struct volcano_scheduler {
	struct world *world;
	size_t index;                        /* among the cluster's */
	const struct deployment *deployment; /* NULL if it was not found */
	struct version release;              /* the newest, unless it is known */
	bool release_is_known, config_is_known;
	const char *config_text;        /* or NULL */
	struct scheduler_config config; /* the built-in one, unless it is known */
	struct volcano_rules rules;
	uint64_t action_switches;
	string_list names;
	const char *default_queue; /* of a group that was stored with none */
	struct node_scope scope;
	bool reads_priority_classes;
	bool is_sharded; /* it shares the nodes out among its replicas, or with other schedulers */
	const struct vector *total; /* of the nodes that it sees; NULL before its first cycle */
	struct parked_sums *parked; /* or NULL */
	struct session *session;    /* of the latest cycle, or NULL */
};

struct volcano_scheduler *volcano_scheduler_open(struct world *world,
                                                 const struct deployment *deployment);
/* From the image's tag or the version label; zeroed if neither tells, or for NULL. */
struct version volcano_release_of(const struct deployment *deployment);
/* The values of --scheduler-name, which all of Volcano's programs take; by default "volcano". */
string_list volcano_names_of(struct arena *arena, const struct deployment *deployment);

struct node_selector_flag {
	label_set labels;
	const char *ignored; /* an item that is not key:value, such as key=value; or NULL */
};
struct node_selector_flag node_selector_flag(struct arena *arena,
                                             const struct deployment *deployment);

/* It is not installed, has no ready replica, or dies of its configuration. */
bool volcano_scheduler_is_down(const struct volcano_scheduler *scheduler);
bool volcano_runs(const struct volcano_scheduler *scheduler, const char *action);
/* The plugin, if it is configured and that switch of it is on. */
const struct plugin *volcano_plugin(const struct volcano_scheduler *scheduler, const char *name,
                                    const char *hook);

static inline bool actions_have(const struct volcano_scheduler *scheduler, enum action_switch which)
{
	return scheduler->action_switches & BIT(which);
}

#endif
