#ifndef CORE_BASE_FAILURE_H
#define CORE_BASE_FAILURE_H

#include <stdbool.h>

#include "core/base/memory.h"

/* Why some work could not be done: the problem first, lower case, no full stop; then a way out. */
struct failure {
	char message[1024];
	char hint[1024];
};

/* Both return false, so that a caller can `return fail(...)`. `fail` clears the hint. */
bool fail(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_hint(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
