#ifndef RULES_KUEUE_FLAVORS_H
#define RULES_KUEUE_FLAVORS_H

/* Kueue's flavor assigner: which flavor each pod set takes, or why none will do. */

#include "core/base/release.h"
#include "rules/kueue/quota.h"
#include "rules/kueue/topology_request.h"
#include "rules/model/vector.h"

/* From the worst to the best. */
enum flavor_fit {
	RESOURCE_NOT_COVERED,
	FLAVOR_MISMATCH,
	QUOTA_NEVER_FITS,
	QUOTA_IN_USE,
	FITS_BY_BORROWING,
	FITS_IN_QUOTA,
};

/* What it takes to get the quota, from the worst to the best. */
enum grade {
	GRADE_OUT, /* nothing does */
	GRADE_NO_VICTIMS,
	GRADE_PREEMPTS,
	GRADE_RECLAIMS, /* its victims are all in other queues */
	GRADE_FITS,
};

struct flavor_rank {
	enum grade grade;
	int distance; /* see borrowing_distance; once any victims have gone */
};

/* Pods of one template, and what they ask for together. */
struct pod_set {
	const struct role *role;
	resources total;
	const struct topology_request *topology; /* or NULL */
	struct demand each;                      /* on a node; filled once it is to be placed */
};
typedef LIST(struct pod_set) pod_set_list;

struct quota_claim {
	struct quota_cell *cell;
	const struct role *role;
	quantity amount;
	bool is_short;
};
typedef LIST(struct quota_claim) claim_list;

struct assignment {
	enum flavor_fit fit;
	struct flavor_rank rank; /* the worst grade and the greatest distance */
	claim_list claims;       /* where it does not fit, those of the closest flavors */
	/* Of the first pod set that does not fit: */
	const struct role *role;
	const char *resource;
	const struct resource_flavor *flavor;
	const char *mismatch;      /* such as "it does not tolerate the taint spot=true:NoSchedule" */
	const struct taint *taint; /* if that is the mismatch */
	bool is_about_topology;    /* likewise */
	const struct quota_cell *short_cell;
};

struct flavor_search {
	struct arena *arena;
	const struct snapshot *snapshot; /* a flavor that it lacks matches any pod */
	struct version release;
	struct quota_tree *tree;
	struct quota_node *queue;
	bool ignores_uncovered, shares_fairly;
	enum answer places_topology;
	/* Searches for victims for this amount alone. Without it there are none. */
	struct flavor_rank (*try_evicting)(const struct flavor_search *search, struct quota_cell *cell,
	                                   quantity wanted);
	/*
	 * For each pod set and resource group, the flavor to start at; or NULL for the first. Each is
	 * left at where the next attempt would start.
	 */
	size_t *starts;
};

/* Changes no usage. */
struct assignment assign_flavors(const struct flavor_search *search, pod_set_list pod_sets);
/* Whether Kueue looks for victims at all, for a Workload that lacks that much. */
bool may_evict_for(const struct flavor_search *search, const struct quota_cell *cell,
                   quantity wanted);
/* Whether it places all the queue's pods in a topology, even those that ask for none. */
bool topology_is_implied(const struct flavor_search *search);
/* What the claims take of one cell. */
quantity claimed_of(claim_list claims, const struct quota_cell *cell);
/* One claim for each cell. */
claim_list claims_by_cell(struct arena *arena, claim_list claims);
/* A sign of -1 gives them back. */
void charge_claims(claim_list claims, int sign);

#endif
