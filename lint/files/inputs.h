#ifndef LINT_FILES_INPUTS_H
#define LINT_FILES_INPUTS_H

/* Finding the files of a run, and reading them. */

#include "core/base/buffer.h"
#include "lint/files/config.h"
#include "lint/files/result.h"

/* What a program printed from a folder. */
struct rendering {
	const char *name, *folder, *text;
};

/* What a run is to check. */
struct sources {
	string_list paths;
	const char *stdin_name; /* the file that standard input stands for, or NULL */
	LIST(struct rendering) renderings;
};

/*
 * Fills `inputs` and `excluded`: the paths in their order, each folder's files by name, the
 * renderings and then the context. A path that cannot be listed becomes an input with its trouble.
 * The caller frees the list's items.
 */
void find_inputs(struct arena *arena, const struct lint_config *config,
                 const struct sources *sources, struct lint_result *result);
/* The input's bytes, held or read into the buffer. None after trouble, which goes in the arena. */
struct text_range input_read(struct arena *arena, struct input *input, struct buffer *buffer);
/* The path, or "<stdin>". */
const char *input_name(const struct input *input);

#endif
