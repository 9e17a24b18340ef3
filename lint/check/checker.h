#ifndef LINT_CHECK_CHECKER_H
#define LINT_CHECK_CHECKER_H

#include "lint/files/config.h"
#include "rules/schema/table.h"

/* What every file of a run is checked against. Read-only, and shared by threads. */
struct checker {
	const struct lint_config *config;
	const struct tables *tables;
	/* Where a template leaves the amounts of a queue or a quota unknown, they are large here. */
	struct setting setting;
	const struct setting *scant; /* the same with those amounts small; or NULL if there are none */
};

#endif
