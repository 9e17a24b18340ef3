#ifndef RULES_SCHEMA_IMPORT_H
#define RULES_SCHEMA_IMPORT_H

/* Turns CRDs into the text of a field table, in which equal objects are written once. */

#include "core/base/buffer.h"
#include "core/base/failure.h"
#include "core/base/map.h"
#include "core/document/node.h"

/* Set the arena, import each CRD, then finish. */
struct importer {
	struct arena *arena;
	struct buffer patterns, rules, objects, kinds;
	struct map pattern_names, rule_names, object_names, name_counts;
	bool keeps_messages;
};

/*
 * Imports every served version of the CRDs in a file's objects. `origin` is "PROJECT RELEASE", or
 * NULL for a CRD that the user gave. Fails if there is no CRD with a schema.
 */
bool import_definitions(struct importer *importer, const char *origin, const char *file,
                        struct node *const *objects, size_t count, struct failure *failure);
/* The table's text, in the arena. */
const char *import_finish(struct importer *importer);

#endif
