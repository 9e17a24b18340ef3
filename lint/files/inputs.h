#ifndef LINT_FILES_INPUTS_H
#define LINT_FILES_INPUTS_H

/* Finding the files of a run, and reading them. */

#include "core/base/buffer.h"
#include "lint/files/config.h"
#include "lint/files/result.h"

/*
 * Fills `inputs` and `excluded`: the operands in their order, each folder's files by name, and then
 * the context. A path that cannot be listed becomes an input with its trouble.
 */
void find_inputs(struct arena *arena, const struct lint_config *config, string_list operands,
                 struct lint_result *result);
/* The input's bytes, held or read into the buffer. None after trouble, which goes in the arena. */
struct text_range input_read(struct arena *arena, struct input *input, struct buffer *buffer);
/* The path, or "<stdin>". */
const char *input_name(const struct input *input);

#endif
