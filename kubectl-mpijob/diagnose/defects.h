#ifndef DIAGNOSE_DEFECTS_H
#define DIAGNOSE_DEFECTS_H

/* Volcano's known defects, which are recognised by their effect on the model. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"
#include "rules/volcano/switches.h"

struct defect {
	enum volcano_switch behaviour;
	const char *upstream; /* NULL if nobody has reported it */
	const char *effect;
	const char *workaround;
};

/* NULL for a switch that is no defect. */
const struct defect *defect_of(enum volcano_switch behaviour);
/* Turns a cause into `scheduler-defect`, keeping its numbers. */
void blame_defect(struct arena *arena, struct cause *cause, const struct defect *defect,
                  struct version release);
/* Blames a defect for each stuck job that starts without it. `felt` are those that had any effect.
 */
void attribute_defects(const struct question *question, diagnosis_list diagnoses, uint64_t felt);

#endif
