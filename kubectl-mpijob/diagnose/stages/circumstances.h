#ifndef DIAGNOSE_STAGES_CIRCUMSTANCES_H
#define DIAGNOSE_STAGES_CIRCUMSTANCES_H

/* What the objects add to a fault in a log, in words. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/launch/failure/failure.h"

const char *circumstance_text(const struct findings *findings, const struct circumstance *known);

#endif
