#ifndef RULES_KUEUE_FLAVORS_H
#define RULES_KUEUE_FLAVORS_H

/* Kueue's flavor assigner: which flavor each pod set takes, or why none will do. */

#include "core/base/release.h"
#include "rules/kueue/quota.h"

/* From the worst to the best. */
enum flavor_fit {
	RESOURCE_NOT_COVERED,
	FLAVOR_MISMATCH,
	QUOTA_NEVER_FITS,
	QUOTA_IN_USE,
	FITS_BY_BORROWING,
	FITS_IN_QUOTA,
};

/* Pods of one template, and what they ask for together. */
struct pod_set {
	const struct role *role;
	resources total;
};
typedef LIST(struct pod_set) pod_set_list;

struct quota_claim {
	struct quota_cell *cell;
	const struct role *role;
	quantity amount;
};
typedef LIST(struct quota_claim) claim_list;

struct assignment {
	enum flavor_fit fit;
	claim_list claims; /* where it does not fit, those of the closest flavors */
	/* Of the first pod set that does not fit: */
	const struct role *role;
	const char *resource;
	const struct resource_flavor *flavor;
	const char *mismatch;      /* such as "it does not tolerate the taint spot=true:NoSchedule" */
	const struct taint *taint; /* if that is the mismatch */
	const struct quota_cell *short_cell;
};

struct flavor_search {
	struct arena *arena;
	const struct snapshot *snapshot; /* a flavor that it lacks matches any pod */
	struct version release;
	struct quota_tree *tree;
	struct quota_node *queue;
	bool ignores_uncovered, places_topology;
};

/* Changes no usage. */
struct assignment assign_flavors(const struct flavor_search *search, pod_set_list pod_sets);
/* What the claims take of one cell. */
quantity claimed_of(claim_list claims, const struct quota_cell *cell);

#endif
