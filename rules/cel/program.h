#ifndef RULES_CEL_PROGRAM_H
#define RULES_CEL_PROGRAM_H

/* An expression of the Common Expression Language, parsed. docs/lint.md gives the subset. */

#include "rules/cel/value.h"

enum { CEL_MOST_BYTES = 10 * 1024, CEL_MOST_DEPTH = 100 };

struct cel_expression {
	enum cel_form {
		CEL_LITERAL,
		CEL_NAME,
		CEL_SELECT,   /* operand.name */
		CEL_INDEX,    /* operand[operand] */
		CEL_OPERATOR, /* `name` is its sign, and "?" for the conditional */
		CEL_FUNCTION,
		CEL_METHOD, /* its first operand is the receiver */
		CEL_LIST_OF,
		CEL_MAP_OF, /* keys and values in turn */
	} form;
	const char *name;
	const struct cel_value *literal;
	LIST(const struct cel_expression *) operands;
	bool is_optional; /* .? or [? */
	size_t start, end, depth;
};

struct cel_program {
	const char *text;
	const struct cel_expression *root; /* NULL if it could not be parsed */
	const char *problem;               /* then why */
	size_t problem_offset;
	bool is_invalid; /* the problem is certain to be one for Kubernetes too */
};

/* Keeps a pointer to the text. */
struct cel_program cel_parse(struct arena *arena, const char *text);

#endif
