#ifndef LINT_FILES_CONFIG_H
#define LINT_FILES_CONFIG_H

/* How to lint: the contents of .mpijob.yaml, with the flags on top. */

#include "core/base/failure.h"
#include "rules/review/rule.h"

#define CONFIG_FILE_NAME ".mpijob.yaml"
#define GANG_SCHEDULER_NAMES "none volcano scheduler-plugins"

struct rule_level {
	const struct rule *rule;
	bool off;
	enum severity severity;
};

/* A pattern of paths, relative to a folder given by its real path. */
struct exclusion {
	const char *folder, *pattern;
};

struct lint_config {
	struct releases releases;
	enum gang_scheduler gang_scheduler;
	bool strict;
	LIST(struct rule_level) levels; /* the last one for a rule holds */
	LIST(struct exclusion) exclusions;
	string_list context_paths, crd_paths;
	struct map values; /* of placeholders, by name */
};

/* The nearest file in or above the current folder, within its git repository; or NULL. */
const char *config_find(struct arena *arena);
bool config_load(struct arena *arena, const char *path, struct lint_config *config,
                 struct failure *failure);

bool config_set_gang_scheduler(struct lint_config *config, const char *name,
                               struct failure *failure);
/* The level is off, note, warning or error. */
bool config_set_level(struct arena *arena, struct lint_config *config, const char *rule_id,
                      const char *level, struct failure *failure);
void config_exclude(struct arena *arena, struct lint_config *config, const char *folder,
                    const char *pattern);

/* NULL if the configuration leaves the rule as it is. */
const struct rule_level *config_level(const struct lint_config *config, const struct rule *rule);
/* The id that a mistyped one most likely means, or NULL. */
const char *rule_id_like(const char *typed);

#endif
