#ifndef EXPLAIN_CAUSE_H
#define EXPLAIN_CAUSE_H

/* Offline explanations of diagnose's causes, on standard output. */

#include <stdbool.h>

#include "kubectl-mpijob/diagnose/findings/causes.h"

/* As JSON: {"causes": [...]}, with one cause or all of them. */
void explain_cause(struct arena *arena, enum cause_id id, bool as_json);
void explain_cause_list(struct arena *arena, bool as_json);

#endif
