#ifndef EXPLAIN_FIELD_PATH_H
#define EXPLAIN_FIELD_PATH_H

/* A path as kubectl explain takes it: lists and maps are stepped through, and a map's key may be
 * given. */

#include "kubectl-mpijob/explain/field.h"
#include "rules/schema/choice.h"

struct field_path {
	const struct kind_table *table;
	const struct shape *shape;
	bool required;
	const char *exact;   /* below the kind, as it was typed */
	const char *general; /* the same, with * for each map's key */
};

bool field_path_resolve(struct arena *arena, const struct field_request *request,
                        struct field_path *path, struct failure *failure);
bool table_has_path(struct arena *arena, const struct kind_table *table,
                    const struct field_path *path);
/* What is left after stepping through lists and maps. */
const struct shape *innermost_shape(const struct shape *shape);

#endif
