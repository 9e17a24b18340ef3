#ifndef LINT_FILES_HELD_H
#define LINT_FILES_HELD_H

/* Keeps files' texts between two passes, since opening a small file again is costly. */

#include <stdatomic.h>

#include "lint/files/result.h"

/* Threads may share it. */
struct held_texts {
	char *bytes;
	atomic_size_t offered;
};

void held_begin(struct held_texts *held, size_t files);
/* A copy that ends in a NUL, or no text once there is no room. */
struct text_range held_copy(struct held_texts *held, struct text_range text);
void held_release(struct held_texts *held);

#endif
