#ifndef LINT_TEMPLATE_HEADINGS_H
#define LINT_TEMPLATE_HEADINGS_H

/* Finds objects by their lines alone, in text that need not parse. */

#include "core/base/list.h"

struct heading {
	const char *api_version, *kind; /* NULL if absent, or a placeholder */
	int line;                       /* of whichever comes first */
};

typedef LIST(struct heading) heading_list;

/* Each `kind` that has a `metadata` or `spec` beside it, which a mere reference lacks. */
heading_list headings_of(struct arena *arena, const char *text, size_t length);

#endif
