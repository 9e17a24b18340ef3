#ifndef RULES_SCHEMA_VALIDATION_WORDING_H
#define RULES_SCHEMA_VALIDATION_WORDING_H

/* What it means when a CEL rule of a built-in table is broken, and how to mend it. */

struct validation_wording {
	const char *fragment; /* of the rules that it is for */
	const char *message, *advice;
};

/* NULL if the rule has to speak for itself. */
const struct validation_wording *wording_of_validation(const char *rule);

#endif
