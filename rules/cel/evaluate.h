#ifndef RULES_CEL_EVALUATE_H
#define RULES_CEL_EVALUATE_H

/* Runs a parsed expression, as far as the subset and a limit on cost allow. */

#include "rules/cel/program.h"

enum { CEL_MOST_STEPS = 200000 };

struct cel_result {
	enum { CEL_HOLDS, CEL_DOES_NOT_HOLD, CEL_FAILS, CEL_CANNOT_TELL } outcome;
	const char *problem; /* for the last two */
	/* Of the first clause, among those joined by &&, that keeps it from holding: */
	const char *clause;
	const char *asked;        /* the last literal that it compares with, or NULL */
	const struct node *place; /* the source of the deepest value that it looked at last, or NULL */
	cel_values read;          /* the labelled values that it looked at */
};

/* `variables` is a map by name. A name that it lacks is unknown. */
struct cel_result cel_test(struct arena *arena, const struct cel_program *program,
                           const struct cel_value *variables);

#endif
