#ifndef RULES_KUEUE_BLIND_SPOTS_H
#define RULES_KUEUE_BLIND_SPOTS_H

/* What Kueue's configuration turns on, and the model leaves out. */

#include "rules/kueue/admission.h"

/* Those that bear on a Workload that the cluster has not admitted, as noun phrases. */
string_list kueue_blind_spots(struct world *world, const struct workload_state *workload_state);
/* Whether a flavor that it takes, or came closest to taking, has a topology. */
bool takes_topology_flavor(const struct world *world, const struct workload_state *workload_state);
/* Whether it evicts, or would if its search found victims. */
bool seeks_victims(const struct workload_state *workload_state);

#endif
