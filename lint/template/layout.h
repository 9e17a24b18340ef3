#ifndef LINT_TEMPLATE_LAYOUT_H
#define LINT_TEMPLATE_LAYOUT_H

/* Tells from indentation alone which lines of a template continue a scalar, such as a script. */

#include <stdbool.h>

/* Start with `next` at the top of a text that ends in a NUL, and all else zeroed. */
struct layout {
	const char *next;   /* the first line that has not been read */
	const char *opener; /* the line on which the current scalar starts, or NULL */
	long column;        /* of its key or dash */
};

/* The line that starts the scalar which this line continues, or NULL. Ask in the text's order. */
const char *layout_scalar_at(struct layout *layout, const char *line);

#endif
