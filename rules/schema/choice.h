#ifndef RULES_SCHEMA_CHOICE_H
#define RULES_SCHEMA_CHOICE_H

/* Which table judges an object, given the releases in use. */

#include "rules/schema/table.h"

struct table_choice {
	enum project project;
	struct version release;         /* the nearest one with tables of this kind */
	const struct kind_table *table; /* NULL if that release does not serve the apiVersion */
	/* For a release between two that have tables: the older one's, which may be right instead. */
	const struct kind_table *fallback;
	bool approximate; /* the release may have fields and versions that no table knows */
};

bool api_version_in_group(const char *api_version, const char *group);
/* False if no table has the kind in the apiVersion's group. */
bool choose_table(const struct tables *tables, const struct releases *releases,
                  const char *api_version, const char *kind, struct table_choice *choice);
/* The API versions that serve the table's kind under these releases, the preferred one first. */
string_list served_versions(struct arena *arena, const struct tables *tables,
                            const struct releases *releases, const struct kind_table *table);
/* "volcano v1.15.1", or "the given CRD". */
const char *table_origin(struct arena *arena, const struct kind_table *table);
/* For each chosen release that has no table of its own, a sentence that says what stands in. */
string_list stand_in_notes(struct arena *arena, const struct tables *tables,
                           const struct releases *releases);

#endif
