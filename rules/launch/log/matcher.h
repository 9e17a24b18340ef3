#ifndef RULES_LAUNCH_LOG_MATCHER_H
#define RULES_LAUNCH_LOG_MATCHER_H

/* Finds the signatures of a line. A pattern runs only on a line that holds one of its clues. */

#include "rules/launch/log/signature.h"

struct slice {
	const char *start;
	size_t length;
};

struct match {
	const struct signature *signature;
	size_t offset;                        /* of the first byte that it matched */
	struct slice captures[CAPTURE_COUNT]; /* empty where there is none */
};

/* The signatures that a line may match, by index. */
struct candidates {
	uint64_t words[MOST_SIGNATURES / 64];
};

/* It lives in the arena, and belongs to one thread. */
struct matcher *matcher_open(struct arena *arena);
void matcher_close(struct matcher *matcher);

struct candidates matcher_candidates(const struct matcher *matcher, struct slice line,
                                     bool ends_traceback);
/* Takes the first of them, or returns NULL. */
const struct signature *matcher_next(struct matcher *matcher, struct candidates *candidates);
/* Tries the pattern of the signature that was taken last. */
bool matcher_try(struct matcher *matcher, struct slice line, struct match *match);
bool matcher_try_more(struct matcher *matcher, const struct signature *signature, struct slice line,
                      struct match *match);
/* Whether it reads like a program's own output, with no hint of trouble or of waiting. */
bool matcher_finds_ordinary(struct matcher *matcher, struct slice line);

#endif
