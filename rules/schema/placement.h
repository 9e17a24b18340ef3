#ifndef RULES_SCHEMA_PLACEMENT_H
#define RULES_SCHEMA_PLACEMENT_H

/* Where a field that is unknown in its own map would be known. */

#include "rules/schema/walk.h"

struct placement {
	const struct node *into; /* the nearest map that exists; NULL if there is no such place */
	const char *within;      /* dot-separated maps still to be written under it, or empty */
	int distance;
	bool is_near; /* a slip of one or two levels */
	bool certain; /* no other place is as likely, and the value is right there */
};

struct placement find_placement(const struct walk *walk, const struct node *member);

#endif
