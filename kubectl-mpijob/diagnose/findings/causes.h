#ifndef DIAGNOSE_FINDINGS_CAUSES_H
#define DIAGNOSE_FINDINGS_CAUSES_H

/* Why a job may not be running. Scripts match on the ids, so none is ever reused. */

#include "core/base/memory.h"
#include "rules/model/cause_ids.h"

struct cause_info {
	const char *id;
	const char *stages; /* space-separated */
	const char *summary, *why, *remedy;
	const char *bad, *good; /* a case of it, and the same case put right */
};

extern const struct cause_info launch_causes[CAUSE_COUNT - FIRST_LAUNCH_CAUSE];

const struct cause_info *cause_info(enum cause_id id);
/* CAUSE_COUNT for an unknown id. */
enum cause_id cause_named(const char *id);
/* The general remedy, worded as a fix is: lower case, with no full stop. */
const char *cause_remedy(struct arena *arena, enum cause_id id);
const char *stage_name(enum stage stage);

#endif
