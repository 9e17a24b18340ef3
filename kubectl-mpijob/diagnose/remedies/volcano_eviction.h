#ifndef DIAGNOSE_REMEDIES_VOLCANO_EVICTION_H
#define DIAGNOSE_REMEDIES_VOLCANO_EVICTION_H

/* Changes that would let Volcano evict for a job: one for each thing that protects the holders. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/protections.h"

void propose_for_futility(struct findings *findings, struct cause *cause, const struct gang *gang,
                          const struct futility *futility);

#endif
