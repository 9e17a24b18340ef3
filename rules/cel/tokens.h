#ifndef RULES_CEL_TOKENS_H
#define RULES_CEL_TOKENS_H

#include "rules/cel/value.h"

struct cel_token {
	enum { TOKEN_END, TOKEN_NAME, TOKEN_SIGN, TOKEN_LITERAL } type;
	const char *text;                /* of a name or a sign */
	const struct cel_value *literal; /* an error if it is malformed, unknown if it is not read */
	size_t start, end;
};

/* The first token at or after that offset. */
struct cel_token cel_next_token(struct arena *arena, const char *text, size_t offset);

#endif
