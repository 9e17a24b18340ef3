#ifndef DIAGNOSE_RELEASE_RANGES_H
#define DIAGNOSE_RELEASE_RANGES_H

/* The releases to try for a Volcano whose image names none. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* Releases in a row that behave alike. */
struct release_range {
	struct version first, last;
	struct question question; /* as it is asked of them */
	diagnosis_list diagnoses;
};
typedef LIST(struct release_range) release_range_list;

/* Oldest first, and never empty. `world` is the question's. */
release_range_list plausible_release_ranges(const struct question *question,
                                            const struct world *world);
/* "v1.4.0 and v1.11.0 to v1.12.4" */
const char *release_ranges_text(struct arena *arena, release_range_list ranges,
                                const bool *included);

#endif
