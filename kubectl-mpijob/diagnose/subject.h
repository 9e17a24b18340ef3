#ifndef DIAGNOSE_SUBJECT_H
#define DIAGNOSE_SUBJECT_H

/* Finds the object that NAME or KIND/NAME stands for. A NULL namespace means whichever has it. */

#include "kubectl-mpijob/diagnose/findings/question.h"

/* False, with the reason, for a target that no cluster could have. */
bool target_is_valid(struct arena *arena, const char *target, struct failure *failure);
const struct object *find_subject(const struct snapshot *snapshot, const char *target,
                                  const char *namespace);
/* The same, among the submitted jobs too; or NULL, with why it is not there. */
const struct object *require_subject(const struct question *question, const char *text,
                                     const char *namespace, struct failure *failure);
/* False, with the reason, if the kind is not installed or could not be read there. */
bool require_kind(struct arena *arena, const struct snapshot *snapshot, enum kind kind,
                  const char *namespace, struct failure *failure);

/* Whether the target is of a kind that is FETCH_IF_ASKED. */
bool target_names_rare_job(const char *target);
/* Whether what was read leaves that open, or shows the target to be a part of such a job. */
bool target_leads_to_rare_job(const struct snapshot *snapshot, const char *target,
                              const char *namespace);

#endif
