#ifndef LINT_FILES_CONFIG_H
#define LINT_FILES_CONFIG_H

/* How to lint: the contents of .mpijob.yaml, with the flags on top. */

#include "core/base/failure.h"
#include "lint/files/paths.h"
#include "rules/review/rule.h"

#define CONFIG_FILE_NAME ".mpijob.yaml"
#define GANG_SCHEDULER_NAMES "none volcano scheduler-plugins"

typedef LIST(struct path_pattern) pattern_list;

struct rule_level {
	const struct rule *rule; /* NULL makes it a ceiling for every rule */
	pattern_list paths;      /* where it holds; none for everywhere */
	bool off;
	enum severity severity;
};

struct lint_config {
	struct releases releases;
	enum gang_scheduler gang_scheduler;
	bool strict;
	LIST(struct rule_level) levels; /* each is applied in turn */
	pattern_list exclusions;
	string_list context_paths, crd_paths;
	const char *baseline; /* its path, or NULL */
	struct map values;    /* of placeholders, by name */
};

/* The nearest file in or above the folder, within its git repository; or NULL. */
const char *config_find(struct arena *arena, const char *start);
bool config_load(struct arena *arena, const char *path, struct lint_config *config,
                 struct failure *failure);

bool config_set_gang_scheduler(struct lint_config *config, const char *name,
                               struct failure *failure);
/* The level is off, note, warning or error. */
bool config_set_level(struct arena *arena, struct lint_config *config, const char *rule_id,
                      const char *level, struct failure *failure);
void config_exclude(struct arena *arena, struct lint_config *config, const char *folder,
                    const char *pattern);

/* Both take a real path, or NULL for a stream. */
bool config_excludes(const struct lint_config *config, const char *real);
/* Gives the finding the severity that is set for it there. False if it is turned off. */
bool config_adjust(const struct lint_config *config, const char *real, struct finding *finding);
/* The id that a mistyped one most likely means, or NULL. */
const char *rule_id_like(const char *typed);

#endif
