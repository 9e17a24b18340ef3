#ifndef DIAGNOSE_STAGES_GROUNDS_H
#define DIAGNOSE_STAGES_GROUNDS_H

/* The words for why a holder may be evicted or not. In them, "it" is the holder. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/model/grounds.h"

/* "its priority, 10, is below 100" */
const char *grounds_text(const struct findings *findings, const struct grounds *grounds);
/* "the lowest priority goes first", or NULL. */
const char *preference_text(enum preference preference);

#endif
