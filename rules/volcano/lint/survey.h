#ifndef RULES_VOLCANO_LINT_SURVEY_H
#define RULES_VOLCANO_LINT_SURVEY_H

/* What Volcano's rules look up among the known objects. Ambiguous ones are left out. */

#include "rules/review/known.h"
#include "rules/volcano/config.h"
#include "rules/volcano/queue_sums.h"

/* The amounts that a parent queue shares out among its children. */
struct shares {
	resources deserved, guarantee;
};

struct family {
	LIST(const struct queue *) children;
	struct shares total;
};

struct volcano_survey {
	struct map families;     /* by the parent's name */
	struct map shares_ahead; /* by a child's name: those of its siblings that are applied first */
	const struct scheduler_config *scheduler; /* NULL unless exactly one is known, and valid */
	/* What stands in for it: the usual plugin, and if a queue has children the hierarchy. */
	const struct scheduler_config *flat, *with_tree;
	struct stop stop;             /* what the queue tree does to the chosen release */
	struct dimensions dimensions; /* the stop's */
};

const struct volcano_survey *volcano_survey_make(struct arena *arena,
                                                 const struct setting *setting);
/* The setting's, or else a new one. */
const struct volcano_survey *volcano_survey(struct review *review);

/* Whether the key of a ConfigMap holds the Volcano scheduler's configuration. */
bool is_scheduler_config_key(const char *key);
bool is_scheduler_config(const struct label *entry);
/* Whether the capacity plugin runs with its hierarchy on. */
enum answer survey_has_hierarchy(const struct volcano_survey *survey);

#endif
