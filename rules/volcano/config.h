#ifndef RULES_VOLCANO_CONFIG_H
#define RULES_VOLCANO_CONFIG_H

/* volcano-scheduler.conf, as a given release reads it. */

#include "core/base/release.h"
#include "core/document/node.h"

struct plugin {
	const char *name;
	size_t tier;
	const struct node *entry; /* its switches and arguments */
};

/* A setting over which the scheduler exits, as often as it is started. */
struct fatal_setting {
	const struct node *node;
	const char *what, *remedy; /* NULL if there is no such setting */
	bool is_read_once;         /* a scheduler that runs already goes on until it restarts */
};

struct scheduler_config {
	string_list actions;
	const char *written_actions;  /* as one string */
	LIST(struct plugin) plugins;  /* in order; only those that the release has */
	LIST(struct plugin) settings; /* of actions, which take arguments as plugins do */
	/* Why the scheduler refuses the text, or NULL. The rest is then its built-in configuration. */
	const char *refusal;
	struct fatal_setting fatal;
};

/* NULL text gives the built-in configuration. */
struct scheduler_config scheduler_config_parse(struct arena *arena, const char *text,
                                               struct version release);
const struct plugin *config_plugin(const struct scheduler_config *config, const char *name);
/* The action's entry under `configurations`, or NULL. */
const struct plugin *action_settings(const struct scheduler_config *config, const char *action);
/* A switch such as enableJobEnqueued, which is on unless it says otherwise. False for NULL. */
bool plugin_enables(const struct plugin *plugin, const char *hook);
bool plugin_is_hierarchical(const struct plugin *plugin);
const struct node *plugin_argument(const struct plugin *plugin, const char *name);

/* A name, and the releases that have it. Each table ends in a NULL name. */
struct released_name {
	const char *name, *releases;
};
extern const struct released_name volcano_actions[], volcano_plugins[], plugin_fields[];
bool release_has_name(const struct released_name *table, const char *name, struct version release);

#endif
