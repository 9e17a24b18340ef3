#ifndef LINT_FIX_SOURCE_H
#define LINT_FIX_SOURCE_H

/* Where the nodes of a manifest stand in its text, and how that text is laid out. */

#include "core/document/manifest.h"
#include "lint/files/lines.h"

struct source {
	struct arena *arena;
	const struct manifest *manifest;
	line_list lines;
	const char *line_break;
};

struct source source_of(struct arena *arena, const struct manifest *manifest);
bool is_flow(const struct node *node);
const char *key_start(const struct source *source, const struct node *member);
/* The parser ends a block scalar on the line after it. */
const char *value_end(const struct source *source, const struct node *node);
const char *line_end(const struct source *source, const char *at);
const char *skip_space(const struct source *source, const char *at);
bool starts_line(const struct source *source, const struct node *member);
const char *new_line(const struct source *source, int column);
/* The text, with each line after its first moved to the right, or the left. */
const char *shifted(const struct source *source, const char *at, const char *end, int by);
/* The first of the comment lines that stand directly over a member, or its own line. */
int first_line_about(const struct source *source, struct position member);
/* Where a member or an item is written: at its key, its dash, or in brackets its value. */
struct position entry_at(const struct source *source, const struct node *entry);
const char *entry_start(const struct source *source, const struct node *entry);
/* Its start, or that of the comments directly over it. */
const char *annotated_start(const struct source *source, const struct node *entry);

#endif
