#ifndef RULES_KUEUE_INSTALLATION_H
#define RULES_KUEUE_INSTALLATION_H

/* The cluster's Kueue: its release and configuration, as far as they can be read. */

#include "core/objects/component.h"
#include "rules/kueue/flavors.h"
#include "rules/kueue/switches.h"
#include "rules/model/world.h"

/* Which evictions between queues fair sharing allows. */
struct fair_sharing {
	bool is_on;
	bool by_final_share, by_initial_share; /* the strategies, which are tried in this order */
};

struct kueue {
	enum answer installed;
	const struct deployment *deployment; /* or NULL */
	struct version release;              /* the newest, unless it is known */
	bool release_is_known;
	const struct node *config;     /* NULL if it was not read */
	string_list gates;             /* of --feature-gates, such as "PriorityBoost=true" */
	bool does[KUEUE_SWITCH_COUNT]; /* see kueue_does */
	enum answer places_topology;
	struct fair_sharing fair_sharing;
	struct quota_tree *tree;
	LIST(struct workload_state *) workload_states;
	LIST(struct workload_state *) admitted; /* during a cycle; some may since have been evicted */
	struct map holders;                     /* likewise: see candidates.c */
	struct map failures, trials;            /* likewise: what one search spares the next */
	size_t others_evicted;                  /* pods that it did not place in a topology */
	struct map domain_trees, node_loads;    /* see domains.c */
};

/* As its release has the switch, unless a feature gate says otherwise. */
static inline bool kueue_does(const struct kueue *kueue, enum kueue_switch which)
{
	return kueue->does[which];
}

struct kueue *kueue_installation(struct world *world);
/* From --release or the image; zeroed if neither tells. */
struct version kueue_installed_release(const struct snapshot *snapshot,
                                       const struct releases *releases);
/* Whether the release has an integration for the job, turned on or not. */
bool kueue_can_manage(struct version release, const struct job *job);
/* Each of these takes the stock setting where the configuration was not read. */
bool kueue_integrates(const struct node *config, const struct job *job);
enum answer kueue_manages_namespace(struct world *world, const char *namespace);
bool kueue_takes_unlabelled_jobs(const struct kueue *kueue);
/* Whether one admitted Workload that is not ready holds up all the others. */
bool kueue_blocks_admission(const struct kueue *kueue);
bool kueue_gate_is_on(const struct kueue *kueue, const char *gate, bool by_default);
/* Admission fair sharing, which puts the LocalQueues that have used least first. */
bool orders_by_past_usage(const struct kueue *kueue, const struct quota_node *queue);
bool kueue_ignores_uncovered(const struct node *config);
/* What the role's pods count for together, after LimitRanges, exclusions and transformations. */
resources kueue_role_total(struct arena *arena, const struct snapshot *snapshot,
                           const struct node *config, const char *namespace,
                           const struct role *role);

#endif
