#ifndef LINT_FILES_LINES_H
#define LINT_FILES_LINES_H

/* A text by lines, to turn the positions of its nodes into bytes. */

#include "core/document/node.h"

struct line {
	const char *start;
	const char *end; /* before the line break, and before the CR of a CRLF */
	bool ascii;
};

/* Never empty: the last line is what follows the last break. */
typedef LIST(struct line) line_list;

line_list lines_of(struct arena *arena, const char *text, size_t length);
/* By its one-based number; the first or the last for one out of range. */
const struct line *line_at(line_list lines, int number);
/* At most the end of the position's line. */
const char *lines_locate(line_list lines, struct position position);
/* The first byte that is no space or tab, at most `end`. */
const char *skip_blanks(const char *at, const char *end);
int count_line_breaks(const char *at, const char *end);
/* The first place in the range that holds the text, or NULL. */
const char *find_text(const char *start, const char *end, const char *text);

#endif
