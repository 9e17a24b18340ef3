#ifndef EXPLAIN_FIELD_H
#define EXPLAIN_FIELD_H

/* Offline explanations of field paths, such as mpijob.spec.runPolicy, from the field tables. */

#include "core/base/failure.h"
#include "core/base/release.h"

struct field_request {
	const char *path;
	const char *api_version; /* as kubectl explain's --api-version; NULL for the preferred one */
	const struct releases *releases;
	bool as_json;
};

/* Whether the word starts with a kind that has a table, or holds a dot as only a path does. */
bool is_field_path(struct arena *arena, const char *word);
/* Prints on standard output. A mistyped path fails, with a suggestion. */
bool explain_field(struct arena *arena, const struct field_request *request,
                   struct failure *failure);
/* The whole paths that continue `prefix` by one step. One that has fields of its own ends in a dot.
 */
string_list field_path_completions(struct arena *arena, const char *prefix);

#endif
