#ifndef DIAGNOSE_ANSWER_H
#define DIAGNOSE_ANSWER_H

/* The whole answer to a question, even where Volcano's release cannot be read. */

#include "kubectl-mpijob/diagnose/assess.h"

/* With its fixes. */
struct diagnosis *answer_one(const struct question *question, const struct object *subject);
/* As assess_all, which see. */
diagnosis_list answer_all(const struct question *question, const char *namespace);
/* As assess_these. */
diagnosis_list answer_these(const struct question *question, object_list subjects,
                            enum horizon horizon);

#endif
