#ifndef DIAGNOSE_STAGES_TOPOLOGY_H
#define DIAGNOSE_STAGES_TOPOLOGY_H

/* Puts into words why no topology domain takes a gang, whichever system looks for one. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/model/topology.h"

/* Proposes fewer pods. A looser level is for the caller to propose, in its system's terms. */
struct cause *add_topology_cause(struct findings *findings, const struct topology_refusal *refused);

#endif
