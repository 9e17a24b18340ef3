/*
 * Changed bytes mostly break the syntax, and so never reach a rule or a model. This changes values
 * in the tree instead, and leaves some turns to libFuzzer's own mutations.
 */

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/manifest.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { TEXT_ROOM = 64, SEARCH_TRIES = 200 };

static const char ODD_VALUES[] =
	"[null, true, false, 0, 1, 2, 3, 9, -1, 0.5, 2147483647, 9007199254740992, -9e18, 1e300, {},"
	" [], [null], [[]], [{}], {\"a\": null}, \"\", \"0\", \"-1\", \"1n\", \"64\", \"9Ei\", "
	"\"root\","
	" \"default\", \"\\u001b[2J\\n$(x)'\\\"]]>\"]";

struct mutation {
	struct arena *arena;
	LIST(struct node *) nodes;
	unsigned seed;
};

static size_t roll(struct mutation *mutation, size_t sides)
{
	return (size_t)rand_r(&mutation->seed) % sides;
}

static void collect(struct mutation *mutation, struct node *parent)
{
	for (struct node *child = parent->first; child; child = child->next) {
		PUSH(mutation->arena, mutation->nodes, child);
		collect(mutation, child);
	}
}

static struct node *any_node(struct mutation *mutation)
{
	return mutation->nodes.items[roll(mutation, mutation->nodes.count)];
}

/* Another node under the same key, if one turns up, since its value is a likely one. */
static const struct node *namesake(struct mutation *mutation, const struct node *node)
{
	const struct node *other = any_node(mutation);
	for (int i = 0; i < SEARCH_TRIES && (other == node || !text_equal(other->key, node->key)); i++)
		other = any_node(mutation);
	return other;
}

static const char *mutated_text(struct arena *arena, const char *text)
{
	size_t length = strlen(text);
	char *copy = memcpy(arena_alloc(arena, length + TEXT_ROOM + 1), text, length + 1);
	copy[LLVMFuzzerMutate((uint8_t *)copy, length, length + TEXT_ROOM)] = '\0';
	return copy;
}

static void replace(struct arena *arena, struct node *node, const struct node *value)
{
	node_add(node->parent, node->key, node_copy(arena, value));
	node_remove(node);
}

static void mutate_node(struct mutation *mutation)
{
	struct arena *arena = mutation->arena;
	struct node *node = any_node(mutation);
	const struct node *odd = json_parse(arena, ODD_VALUES, strlen(ODD_VALUES));
	size_t choice = roll(mutation, 8);
	if (choice == 0)
		node_remove(node);
	else if (choice == 1 && node->key)
		node_rename(node, mutated_text(arena, node->key));
	else if (choice <= 2)
		node_add(node->parent, node->key ? mutated_text(arena, node->key) : NULL,
		         node_copy(arena, node));
	else if (choice <= 4 && node->type == NODE_STRING)
		node->text = mutated_text(arena, node->text);
	else if (choice == 5)
		replace(arena, node, namesake(mutation, node));
	else
		replace(arena, node, node_item(odd, roll(mutation, odd->count)));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	struct arena arena = {0};
	struct mutation mutation = {.arena = &arena, .seed = seed};
	struct manifest manifest = manifest_parse(&arena, (const char *)data, size);
	EACH(document, manifest.documents)
		collect(&mutation, document);
	struct buffer text = {0};
	if (mutation.nodes.count && roll(&mutation, 4)) {
		mutate_node(&mutation);
		EACH(document, manifest.documents)
			json_write(&text, document, JSON_COMPACT);
	}
	if (text.length && text.length <= room) {
		size = text.length;
		memcpy(data, text.data, size);
	} else {
		size = LLVMFuzzerMutate(data, size, room);
	}
	buffer_release(&text);
	arena_release(&arena);
	return size;
}
