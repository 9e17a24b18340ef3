#ifndef LINT_TEMPLATE_READING_H
#define LINT_TEMPLATE_READING_H

/* A file as trees: every branch of its templates, and every manifest inside its text. */

#include "lint/files/result.h"
#include "lint/template/embedded.h"
#include "lint/template/variant.h"

struct reading {
	struct template template;
	variant_list variants; /* none unless the piece is YAML */
	bool has_all_branches;
	piece_list inner; /* the pieces in it, each of which has a reading of its own */
};

typedef LIST(struct reading) reading_list;

/* The file's own comes first. The text is decoded, and `values` are those of struct marker. */
reading_list read_pieces(struct arena *arena, const struct input *input,
                         const struct manifest *decoded, const struct map *values);
/* Whether the file is a manifest by its name, and not just a file that may hold one. */
bool is_plain_manifest(const struct input *input);

#endif
