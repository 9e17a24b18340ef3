#ifndef DIAGNOSE_STAGES_DEFECTS_H
#define DIAGNOSE_STAGES_DEFECTS_H

/* Volcano's known defects, in words. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "rules/volcano/switches.h"

struct defect {
	enum volcano_switch behaviour;
	const char *upstream; /* NULL if nobody has reported it */
	const char *effect;
	const char *workaround;
};

extern const struct defect defects[];
extern const size_t defect_count;

/* NULL for a switch that is no defect. */
const struct defect *defect_of(enum volcano_switch behaviour);
/* Turns a cause into `scheduler-defect`, keeping its numbers. */
void blame_defect(struct arena *arena, struct cause *cause, const struct defect *defect,
                  struct version release);

#endif
