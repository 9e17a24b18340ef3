#ifndef DIAGNOSE_ANSWER_H
#define DIAGNOSE_ANSWER_H

/* The whole answer to a question, even where Volcano's release cannot be read. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* With its fixes. */
struct diagnosis *answer_one(const struct question *question, const struct object *subject);
/* As assess_all, which see. */
diagnosis_list answer_all(const struct question *question, const char *namespace);

#endif
