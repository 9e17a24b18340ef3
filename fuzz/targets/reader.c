/* The YAML and JSON readers alone, which is far faster than through lint. */

#include <string.h>

#include "core/document/json.h"
#include "core/document/manifest.h"
#include "fuzz/harness.h"

static void require_links(const struct node *node, int depth)
{
	size_t count = 0;
	REQUIRE(depth <= YAML_MAX_DEPTH + 1);
	EACH_CHILD(child, node) {
		REQUIRE(child->parent == node && (child->key != NULL) == (node->type == NODE_MAP));
		REQUIRE(child->next || child == node->last);
		require_links(child, depth + 1);
		count++;
	}
	REQUIRE(count == node->count);
}

static void visit(void *context, struct node *item, struct arena *scratch)
{
	(void)context;
	json_text(scratch, item);
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	struct manifest manifest = manifest_parse_all(arena, text, length);
	const struct yaml_fault *fault = &manifest.notes.fault;
	REQUIRE(!fault->message || (fault->hint && fault->at.line > 0 && fault->at.column > 0));
	EACH(document, manifest.documents) {
		require_links(document, 0);
		const char *json = json_text(arena, document);
		REQUIRE(json_parse(arena, json, strlen(json)));
	}
	size_t used;
	json_parse_list(arena, text, length, &used, visit, NULL);
	REQUIRE(used <= length);
}
