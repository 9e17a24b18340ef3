#ifndef CORE_BASE_TERMINAL_H
#define CORE_BASE_TERMINAL_H

/* Text for people, built in a buffer: coloured, wrapped, and free of control characters. */

#include <stdbool.h>
#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/failure.h"

enum { PAGE_WIDTH = 100 };

enum tone { TONE_PLAIN, TONE_STRONG, TONE_FAINT, TONE_GOOD, TONE_WARNING, TONE_BAD, TONE_NOTE };

struct page {
	struct buffer text;
	bool coloured;
	size_t column; /* characters on the current line */
};

/* Coloured if the stream is a terminal, NO_COLOR is unset and TERM is not "dumb". */
struct page page_for(FILE *stream);
/* Adds to the current line. Control characters in the result, line breaks too, are escaped. */
void page_add(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, breaking between words at PAGE_WIDTH; later lines start at column `indent`. */
void page_wrap(struct page *page, enum tone tone, size_t indent, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* Pads to `indent`, wraps there, and ends the line. */
void page_line(struct page *page, enum tone tone, size_t indent, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* Adds spaces up to a zero-based column. */
void page_pad(struct page *page, size_t column);
void page_end_line(struct page *page);
/* Each line of the text on a line of its own, indented and not wrapped. */
void page_block(struct page *page, enum tone tone, size_t indent, const char *text);
/* Writes the page and releases it. main checks the stream for errors before it exits. */
void page_print(struct page *page, FILE *stream);

/* "error: ..." and "hint: ..." on standard error. */
void print_failure(const struct failure *failure);

#endif
