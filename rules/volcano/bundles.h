#ifndef RULES_VOLCANO_BUNDLES_H
#define RULES_VOLCANO_BUNDLES_H

/* What the gang actions evict in one step: the pods that a job can spare, or else the rest of it.
 */

#include "rules/volcano/bid.h"
#include "rules/volcano/network.h"

struct bundle {
	const struct bid *bid;
	struct party *party;
	candidate_list candidates;
	bool breaks_gang;
	double yield; /* what it frees of the need, against what its whole job would lose */
};
typedef LIST(struct bundle *) bundle_list;

/* Those that the plugins allow, in the order that they are evicted. */
bundle_list bundles_in(struct bid *bid, const struct network_domain *domain,
                       const struct vector *wanted);

#endif
