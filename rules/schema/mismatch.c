/* A value of the wrong type, and the form that its author most likely meant. */

#include <string.h>

#include "core/buffer.h"
#include "core/json.h"
#include "core/scalar.h"
#include "core/text.h"
#include "rules/schema/walk.h"

static bool is_collection(const struct node *node)
{
	return node->type == NODE_LIST || node->type == NODE_MAP;
}

static const char *wanted_type(const struct shape *shape)
{
	static const char *const names[] = {"anything", "a string",      "an integer",
	                                    "a number", "true or false", "an integer or a string",
	                                    "a list",   "a map",         "a map"};
	return shape_is_quantity(shape) ? "a quantity" : names[shape->type];
}

/* Plain where that is safe, and otherwise in quotes. */
static const char *yaml_word(struct arena *arena, const char *text)
{
	static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
	bool plain = !text[strspn(text, safe)] && scalar_resolve(arena, text)->type == NODE_STRING;
	return plain ? text : json_text(arena, node_new_string(arena, text));
}

static bool add_pair(struct arena *arena, struct buffer *pairs, const char *key, const char *value)
{
	if (key && value)
		buffer_printf(pairs, "%s%s: %s", pairs->length ? ", " : "", yaml_word(arena, key),
		              yaml_word(arena, value));
	return key && value;
}

/* Reads "a=b,c=d", "a:b", {a: b}, {key: a, value: b} and lists of them. */
static bool add_pairs(struct arena *arena, struct buffer *pairs, const struct node *node)
{
	bool whole = node->count || node->type == NODE_STRING;
	const char *named = text_or(node_text(node, "key"), node_text(node, "name"));
	if (named)
		return node->count == 2 &&
		       add_pair(arena, pairs, named, node_scalar(arena, node_get(node, "value")));
	EACH_CHILD(child, node)
		whole = whole && (child->key ? !is_collection(child) &&
		                                   add_pair(arena, pairs, child->key, child->text)
		                             : add_pairs(arena, pairs, child));
	string_list terms = text_split(arena, node_string(node), ",");
	EACH(term, terms) {
		string_list sides = text_split(arena, term, "=:");
		whole = whole && sides.count == 2 && !strchr(term, '!') &&
		        add_pair(arena, pairs, sides.items[0], sides.items[1]);
	}
	return whole && pairs->length;
}

/* The flow map that a list or a string of pairs stands for, or NULL. */
static const char *pairs_as_map(struct arena *arena, const struct node *node)
{
	struct buffer pairs = {0};
	bool whole = add_pairs(arena, &pairs, node);
	const char *text = buffer_finish(&pairs, arena);
	return whole ? arena_printf(arena, "{%s}", text) : NULL;
}

static void report_node_selector(struct walk *walk, const struct node *node)
{
	const char *map = pairs_as_map(walk->arena, node);
	struct finding *finding =
		report_key(walk->review, &rule_node_selector_form, node,
	               "\"%s\" must be a map of labels, not %s", node->key, node_type_name(node->type));
	if (map)
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = map};
	hint(walk->review, "write it as %s: %.200s", node->key, text_or(map, "{LABEL: VALUE}"));
}

static bool can_flatten(const struct node *map)
{
	EACH_CHILD(member, map)
		if (is_collection(member) || node_member(map->parent, member->key))
			return false;
	return map->count > 0;
}

/* With both requests and limits in it, the author must choose. */
static void report_nested_resources(struct walk *walk, const struct node *node)
{
	size_t nested = 0;
	const struct node *first = NULL;
	EACH_CHILD(sibling, node->parent)
		if (sibling->type == NODE_MAP && !nested++)
			first = sibling;
	if (node != first) {
		walk_flag(walk, node);
		return;
	}
	struct finding *finding = report_key(
		walk->review, &rule_nested_min_resources, node,
		"minResources maps each resource to its amount, so \"%.80s\" cannot hold a map", node->key);
	if (nested == 1 && can_flatten(node))
		finding->repair.action = REPAIR_FLATTEN;
	hint(walk->review, "remove the \"%.80s:\" level%s, and write minResources: %.200s", node->key,
	     text_among(node->key, "requests limits") ? "" : " (\"requests:\" is refused too)",
	     text_or(pairs_as_map(walk->arena, node), "{nvidia.com/gpu: 3}"));
}

static void advise_on_scalar(struct walk *walk, struct finding *finding, const struct shape *shape)
{
	struct arena *arena = walk->arena;
	const struct node *node = finding->node;
	const char *text = text_or(node->text, node_scalar(arena, node));
	bool quoted = node->type == NODE_STRING;
	struct node *other = quoted ? scalar_resolve(arena, text) : node_new_string(arena, text);
	if (other->type != NODE_NULL && walk_fits(walk, other, shape)) {
		finding->repair =
			(struct repair){.action = quoted ? REPAIR_REPLACE : REPAIR_QUOTE, .text = text};
		hint(walk->review, quoted ? "remove the quotes: %s" : "put it in quotes: \"%s\"", text);
	} else if (shape->choices.count) {
		hint(walk->review, "use %s", text_join(arena, shape->choices, " or ", SIZE_MAX));
	} else if (text_starts(text, "$(")) {
		hint(walk->review, "write the value itself: only command, args and env expand $(NAME)");
	} else {
		hint(walk->review, "replace \"%.80s\" with %s", text, wanted_type(shape));
	}
}

static void advise_on_list(struct walk *walk, const struct node *node, const struct shape *shape)
{
	if (node->type == NODE_STRING && text_among(node->key, "command args"))
		hint(walk->review, "give each word its own item, or run the line through a shell: "
		                   "command: [sh, -c, \"...\"]");
	else if (node->type == NODE_MAP && text_equal(node->key, "env") && !node_get(node, "name"))
		hint(walk->review, "write each variable as an item: - {name: NAME, value: \"VALUE\"}");
	else if (is_collection(node) || !shape->element->record)
		hint(walk->review, "start each item with \"- \", or put the items in [ ]");
	else
		hint(walk->review, "write each item as a map, on a line that starts with \"- \"");
}

static const char *sample_field(const struct shape *shape)
{
	if (!shape->record || !shape->record->count)
		return "KEY";
	if (shape_field(shape, "name"))
		return "name";
	return shape->record->needed.count ? shape->record->needed.items[0]
	                                   : shape->record->items[0].name;
}

static void advise(struct walk *walk, struct finding *finding, const struct shape *shape)
{
	const struct node *node = finding->node;
	bool wants_map = shape->type == SHAPE_MAP || shape->type == SHAPE_OBJECT;
	if (node->type == NODE_NULL) {
		hint(walk->review, "remove the empty item%s",
		     wants_map ? "" : ", or put a bare null or ~ in quotes");
	} else if (shape->type == SHAPE_LIST) {
		advise_on_list(walk, node, shape);
	} else if (wants_map && node->type == NODE_LIST) {
		hint(walk->review, "write its fields with no \"- \" before them");
	} else if (wants_map) {
		hint(walk->review, "write it as fields, such as \"%s: ...\", with a space after each colon",
		     sample_field(shape));
	} else if (!is_collection(node)) {
		advise_on_scalar(walk, finding, shape);
	} else if (node->type == NODE_MAP && !node->key) {
		hint(walk->review, "put the whole item in quotes, since \": \" makes it a map");
	} else if (node->type == NODE_MAP && text_among(node->key, "matchLabels requests limits") &&
	           can_flatten(node)) {
		if (node->parent->count == 1 && text_equal(node->key, "matchLabels"))
			finding->repair.action = REPAIR_FLATTEN;
		hint(walk->review, "remove the \"%s:\" level, and put its entries directly under %s",
		     node->key, walk_subject(walk, node->parent));
	} else {
		hint(walk->review, "give it a single value, and check the indentation of what follows");
	}
}

void report_wrong_type(struct walk *walk, const struct node *node, const struct shape *shape)
{
	if (node->type == NODE_MAP && text_equal(node->parent->key, "minResources") &&
	    !text_contains(node->key, ".")) {
		report_nested_resources(walk, node);
	} else if (shape->type == SHAPE_MAP && text_among(node->key, "nodeSelector nodeLabels")) {
		report_node_selector(walk, node);
	} else {
		const char *wanted = node->type == NODE_FLOAT && shape_is_quantity(shape)
		                         ? "an integer or a string in a custom resource"
		                         : wanted_type(shape);
		struct finding *finding = (is_collection(node) ? report_key : report)(
			walk->review, &rule_wrong_type, node, "%s must be %s, not %s", walk_subject(walk, node),
			wanted, node_type_name(node->type));
		advise(walk, finding, shape);
	}
}
