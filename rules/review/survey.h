#ifndef RULES_REVIEW_SURVEY_H
#define RULES_REVIEW_SURVEY_H

/* What the rules look up among the known objects, indexed once so that a run stays linear. */

#include "core/objects/component.h"
#include "core/objects/kubernetes_objects.h"
#include "rules/kueue/quota.h"
#include "rules/review/rule.h"
#include "rules/volcano/config.h"
#include "rules/volcano/queue_sums.h"

/* A bound on walks through parents, which may form a cycle. */
enum { LONGEST_WALK = 64 };

/* The amounts that a parent queue shares out among its children. */
struct shares {
	resources deserved, guarantee;
};

struct family {
	LIST(const struct queue *) children;
	struct shares total;
};

/* Ambiguous objects are left out of all but `local_queues`. */
struct survey {
	struct map families;     /* by the parent's name */
	struct map shares_ahead; /* by a child's name: those of its siblings that are applied first */
	struct map quotas;       /* by namespace: an object_list */
	struct map local_queues; /* by name: one of them, in any namespace */
	struct map cohorts;      /* by name: an object_list of the members */
	string_list cohort_names;
	/* Has the cell of every ClusterQueue's quota, so threads only read it. NULL if too large. */
	const struct quota_tree *quota_tree;
	enum gang_scheduler gang[PROJECT_COUNT];  /* from an operator's one Deployment */
	const struct node *kueue_config;          /* NULL unless exactly one is known */
	const struct scheduler_config *scheduler; /* NULL unless exactly one is known, and valid */
	struct stop stop;                         /* what the queue tree does to the chosen release */
	struct dimensions dimensions;             /* the stop's */
};

const struct survey *survey_make(struct arena *arena, const struct setting *setting);
/* The setting's, or else a new one. */
const struct survey *review_survey(struct review *review);

/* The setting's; else what the known Deployment of the job's operator shows. */
enum gang_scheduler review_gang(struct review *review);

/* Whether the ConfigMap configures Volcano's scheduler or Kueue. */
bool survey_reads(const struct config_map *map);
/* Whether the key of a ConfigMap holds the Volcano scheduler's configuration. */
bool is_scheduler_config_key(const char *key);
/* Whether the capacity plugin runs with its hierarchy on. */
enum answer survey_has_hierarchy(const struct survey *survey);
/* The known object, unless it is absent or ambiguous. */
const struct object *review_trusted(const struct review *review, enum kind kind,
                                    const char *namespace, const char *name);

#endif
