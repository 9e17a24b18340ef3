#ifndef LINT_FILES_KUSTOMIZE_H
#define LINT_FILES_KUSTOMIZE_H

/* kustomize patches, which look like objects and are only parts of them. */

#include "core/base/map.h"
#include "core/document/node.h"

/* All are keyed by real paths. */
struct patch_index {
	struct map folders, files;
	struct map targets; /* of the files that have one: its node */
};

/* Adds the patches that the kustomizations in and above a folder list. */
void patch_index_add(struct arena *arena, struct patch_index *index, const char *real_folder);
/* Whether the object holds a directive such as $patch, which is read as a placeholder. */
bool has_patch_directive(const struct node *node);

#endif
