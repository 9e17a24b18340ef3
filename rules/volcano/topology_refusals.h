#ifndef RULES_VOLCANO_TOPOLOGY_REFUSALS_H
#define RULES_VOLCANO_TOPOLOGY_REFUSALS_H

/* Why no HyperNode takes a group, or one of its subgroups. */

#include "rules/model/topology.h"
#include "rules/volcano/network.h"

struct network_refusal {
	struct topology_refusal topology;
	const struct subgroup_policy *policy; /* whose subgroups fail; NULL for the whole group */
	const struct network_topology *asked;
	int64_t next_tier;     /* the lowest above the one allowed, or NO_TIER */
	string_list outside;   /* nodes that suit the pods and are in no allowed domain */
	bool is_tied;          /* to the branch where its first pods are */
	bool counts_every_pod; /* those beyond its minimum too */
};

/* For a confined group that allocate has left pending. False if no topology is to blame. */
bool find_network_refusal(struct volcano_scheduler *scheduler, const struct job_state *job_state,
                          const struct gang *gang, struct network_refusal *refused);

#endif
