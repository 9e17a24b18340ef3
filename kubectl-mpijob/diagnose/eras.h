#ifndef DIAGNOSE_ERAS_H
#define DIAGNOSE_ERAS_H

/* The releases to try for a Volcano whose image names none. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* Releases in a row that behave alike. */
struct era {
	struct version first, last;
	struct question question; /* as it is asked of them */
	diagnosis_list diagnoses;
};
typedef LIST(struct era) era_list;

/* Oldest first, and never empty. `world` is the question's. */
era_list plausible_eras(const struct question *question, const struct world *world);
/* "v1.4.0 and v1.11.0 to v1.12.4" */
const char *era_ranges_text(struct arena *arena, era_list eras, const bool *included);

#endif
