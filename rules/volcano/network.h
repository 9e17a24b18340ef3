#ifndef RULES_VOLCANO_NETWORK_H
#define RULES_VOLCANO_NETWORK_H

/* The tree of HyperNodes, and the domains in it that a networkTopology allows. */

#include "rules/volcano/subgroups.h"

/* The tier of the whole cluster, which is above every HyperNode. */
#define TOP_TIER INT64_MAX

struct network_domain {
	const struct hyper_node *hyper_node; /* NULL for the whole cluster */
	int64_t tier;
	struct network_domain *parent;
	LIST(struct network_domain *) children;
	node_state_list node_states; /* in the world's order */
};
typedef LIST(struct network_domain *) network_domain_list;

struct network {
	bool is_known;
	struct network_domain top;
	network_domain_list domains;   /* the HyperNodes, by tier and name */
	const struct hyper_node *knot; /* one that has two parents, or is its own ancestor; or NULL */
};

struct network *network_of(struct world *world);

/* How a scheduler takes one networkTopology. */
struct confinement {
	enum {
		UNCONFINED,
		CONFINED,
		IGNORED_BY_RELEASE,
		IGNORED_WITHOUT_PLUGIN,
		IGNORED_WITHOUT_TIER, /* it names none, or one that no HyperNode has */
	} state;
	int64_t tier; /* TOP_TIER if the whole cluster will do */
};
struct confinement confinement_of(const struct volcano_scheduler *scheduler,
                                  const struct network_topology *topology);
/* Whether the group, or one of its subgroups, has a networkTopology that this release reads. */
bool gang_has_topology(const struct volcano_scheduler *scheduler, const struct gang *gang);
/* Whether the scheduler places it domain by domain. False if the HyperNodes are unread. */
bool gang_is_confined(const struct volcano_scheduler *scheduler, const struct gang *gang);

/*
 * Where in `outer` the pods may go, the lowest tier first. Any of them that is on a node already
 * ties the rest to its branch.
 */
network_domain_list allowed_domains(struct arena *arena, struct network *network,
                                    struct network_domain *outer, struct confinement confinement,
                                    task_list tasks);
bool domain_has_node(const struct network_domain *domain, const struct node_state *node_state);
/* Whether its nodes have that much between them: free, or in all. */
bool domain_holds(const struct network_domain *domain, const struct vector *wanted, bool on_empty);
struct node_policy policy_within(struct node_policy policy, const struct network_domain *domain);

#endif
