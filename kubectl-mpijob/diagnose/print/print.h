#ifndef DIAGNOSE_PRINT_PRINT_H
#define DIAGNOSE_PRINT_PRINT_H

/* Diagnoses on standard output. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"
#include "kubectl-mpijob/diagnose/scheduler_health.h"

/* "MPIJob ml/train is waiting: ...", wrapped, with its line ended. */
void print_headline(struct page *page, const struct question *question,
                    const struct diagnosis *diagnosis);
/* "Owner" */
const char *actor_name(enum actor actor);
void print_fix(struct page *page, struct arena *arena, const struct fix *fix, const char *label);
void print_access(struct page *page, const struct question *question, gap_list gaps);
void print_diagnosis(const struct question *question, const struct diagnosis *diagnosis,
                     bool with_workings);
/* Grouped by the cause to act on. `where` is a filter_text. */
void print_job_list(const struct question *question, diagnosis_list diagnoses,
                    const struct scheduler_health *health, const char *where);
/* The members of `more`, a map or NULL, follow the list's own. */
void print_job_list_json(const struct question *question, diagnosis_list diagnoses,
                         const struct scheduler_health *health, const struct node *more);
void print_prometheus(const struct question *question, diagnosis_list diagnoses,
                      const struct scheduler_health *health);
void print_json(const struct question *question, diagnosis_list diagnoses, bool with_workings,
                bool on_one_line);

#endif
