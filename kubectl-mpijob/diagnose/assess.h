#ifndef DIAGNOSE_ASSESS_H
#define DIAGNOSE_ASSESS_H

/* From a question to verdicts: settle the world, run the stages, then let running work end. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* AT_ONCE calls a job `blocked` even if it only waits. */
enum horizon { AT_ONCE, UNTIL_WORK_ENDS };

/* One job in depth: every gate that would stop it, with remedies but no fixes yet. */
struct diagnosis *assess_one(const struct question *question, const struct object *subject);
/* Every job in the namespace, or for NULL in the cluster, that is not running or finished. */
diagnosis_list assess_all(const struct question *question, const char *namespace);
/* Likewise, for work that is known not to run; in the same order. */
diagnosis_list assess_these(const struct question *question, object_list subjects,
                            enum horizon horizon);
/* Only what stops the job now. Its verdict is `starts`, `unknown` or, whatever may end, `blocked`.
 */
struct diagnosis *assess_now(const struct question *question, const struct object *subject);

#endif
