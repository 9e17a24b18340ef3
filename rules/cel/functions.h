#ifndef RULES_CEL_FUNCTIONS_H
#define RULES_CEL_FUNCTIONS_H

/* The operators and functions whose operands are all worked out first. */

#include "rules/cel/value.h"

struct cel_call {
	struct arena *arena;
	const char *name;    /* a function's, or an operator's sign */
	cel_values operands; /* a method's receiver first; none is an error or unknown */
	long *steps;         /* left to spend */
};

const struct cel_value *cel_operate(const struct cel_call *call);
const struct cel_value *cel_apply(const struct cel_call *call);

#endif
