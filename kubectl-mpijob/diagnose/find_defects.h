#ifndef DIAGNOSE_FIND_DEFECTS_H
#define DIAGNOSE_FIND_DEFECTS_H

/* Recognises Volcano's known defects by their effect on the model. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* Blames a defect for each stuck job that starts without it. `felt` are those with any effect. */
void attribute_defects(const struct question *question, diagnosis_list diagnoses, uint64_t felt);

#endif
