#ifndef RULES_REVIEW_KNOWN_H
#define RULES_REVIEW_KNOWN_H

/* Looks among the objects around the one under review. */

#include "core/objects/kubernetes_objects.h"
#include "rules/review/rule.h"

/* A bound on walks through parents, which may form a cycle. */
enum { LONGEST_WALK = 64 };

/* The known object, unless it is absent or ambiguous. */
const struct object *review_trusted(const struct review *review, enum kind kind,
                                    const char *namespace, const char *name);
/* The text of the one such entry in all the ConfigMaps, or NULL. */
const char *only_config(const struct snapshot *known, bool (*is_wanted)(const struct label *));
/* Adds to the key's object_list, and returns how many objects that now has. */
size_t file_under(struct arena *arena, struct map *map, const char *key,
                  const struct object *object);

#endif
