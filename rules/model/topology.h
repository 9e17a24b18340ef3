#ifndef RULES_MODEL_TOPOLOGY_H
#define RULES_MODEL_TOPOLOGY_H

/* The refusal of pods that must share a rack, a block or the like, when none can take them. */

#include "rules/model/refusal.h"

/* One domain of the level that fails. */
struct domain_room {
	const char *name;
	size_t nodes;           /* that suit the pods */
	size_t pods;            /* that it has room for now */
	size_t pods_when_empty; /* and if nothing else ran there */
	double free;            /* of the shortage's resource */
};

/* The nodes that are in no domain, since they lack the label of one level. */
struct unlabelled {
	const char *label;
	string_list nodes;
};

struct topology_refusal {
	/* Its object is the topology. Its shortage is what the pods want, and the best domain has. */
	struct refusal refusal;
	const char *level;       /* a node label, or "tier 1" */
	const char *part;        /* what must stay together, such as `pod set "worker"`; NULL for all */
	const struct role *role; /* of those pods, if they have one */
	size_t pods;             /* that one domain must take */
	bool may_span;           /* or else all the domains together must */
	LIST(struct domain_room) domains; /* the roomiest first, once concluded */
	LIST(struct unlabelled) unlabelled;
};

/* Starts one, to which the caller adds the rest. It lasts until the world's next cycle. */
struct topology_refusal topology_refusal(const struct job_state *job_state, enum stage stage,
                                         const char *level, size_t pods);
/* Notes that the node lacks the label. */
void add_unlabelled(struct world *world, struct topology_refusal *refused, const char *label,
                    const struct node_state *node_state);
/* The most pods that it could place, now or if nothing else ran. */
size_t topology_room(const struct topology_refusal *refused, bool when_empty);
/* Sorts the domains, and sets what is free and the outlook. */
void conclude_topology(struct topology_refusal *refused);

#endif
