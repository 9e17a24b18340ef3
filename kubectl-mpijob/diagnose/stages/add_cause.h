#ifndef DIAGNOSE_STAGES_ADD_CAUSE_H
#define DIAGNOSE_STAGES_ADD_CAUSE_H

/* The one way to a cause: a refusal, and its words. */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Never NULL: a repeat of a cause that is listed already is simply not listed. */
struct cause *add_cause(struct findings *findings, const struct refusal *refusal,
                        const char *format, ...) PRINTF_LIKE(3, 4);

#endif
