#ifndef RULES_CEL_SEMVER_H
#define RULES_CEL_SEMVER_H

/* Semantic versions, strictly: three numbers, and no v in front. */

#include <stdbool.h>
#include <stdint.h>

bool semver_is_valid(const char *text);
/* Both must be valid. */
int semver_compare(const char *a, const char *b);
/* 0 is the major, 1 the minor and 2 the patch. */
int64_t semver_part(const char *text, int index);

#endif
