#include "lint/files/kustomize.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/manifest.h"
#include "lint/files/paths.h"

static void add_listed(struct arena *arena, struct patch_index *index, const char *folder,
                       const struct node *list)
{
	EACH_CHILD(item, list) {
		const char *name = text_or(node_string(item), node_text(item, "path"));
		const char *real = name ? path_real(arena, path_join(arena, folder, name)) : NULL;
		if (!real)
			continue;
		map_put(arena, &index->files, real, real);
		const char *target =
			node_get(item, "target") ? json_text(arena, node_get(item, "target")) : NULL;
		if (target)
			map_put(arena, &index->targets, real, json_parse(arena, target, strlen(target)));
	}
}

void patch_index_add(struct arena *arena, struct patch_index *index, const char *real_folder)
{
	static const char *const names[] = {"kustomization.yaml", "kustomization.yml", "Kustomization"};
	if (map_get(&index->folders, real_folder))
		return;
	map_put(arena, &index->folders, real_folder, real_folder);
	struct arena scratch = {0};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct manifest manifest;
		struct failure ignored;
		if (!manifest_load(&scratch, path_join(&scratch, real_folder, names[i]), &manifest,
		                   &ignored))
			continue;
		EACH(root, manifest.documents) {
			add_listed(arena, index, real_folder, node_get(root, "patches"));
			add_listed(arena, index, real_folder, node_get(root, "patchesJson6902"));
			add_listed(arena, index, real_folder, node_get(root, "patchesStrategicMerge"));
		}
	}
	arena_release(&scratch);
	patch_index_add(arena, index, path_folder(arena, real_folder));
}

bool has_patch_directive(const struct node *node)
{
	EACH_CHILD(child, node)
		if (child->flags & NODE_TEMPLATED &&
		    (text_among(child->key, "$patch $retainKeys") ||
		     text_starts(child->key, "$setElementOrder/") || has_patch_directive(child)))
			return true;
	return false;
}
