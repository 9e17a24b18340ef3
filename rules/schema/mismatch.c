/* A value of the wrong type, and the form that its author most likely meant. */

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/scalar.h"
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
	return shape->is_quantity ? "a quantity" : names[shape->type];
}

static bool is_name(const char *text)
{
	static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
	return !text[strspn(text, safe)];
}

/* A name, plain where that is safe, and otherwise in quotes. */
static const char *yaml_word(struct arena *arena, const char *text)
{
	bool plain = scalar_resolve(arena, text)->type == NODE_STRING;
	return plain ? text : json_text(arena, node_new_string(arena, text));
}

/* A comparison such as "gpus>=2" or "pool!=a100" is no pair. */
static bool add_pair(struct arena *arena, struct buffer *pairs, const char *key, const char *value)
{
	if (!key || !value || !is_name(key) || !is_name(value))
		return false;
	buffer_printf(pairs, "%s%s: %s", pairs->length ? ", " : "", yaml_word(arena, key),
	              yaml_word(arena, value));
	return true;
}

/* A scalar as its author spelt it, since YAML reads 010 as 8 and 1.10 as 1.1. NULL for the rest. */
static const char *as_written(struct arena *arena, const struct node *node)
{
	const char *value = node_scalar(arena, node);
	return value ? text_or(node->text, value) : NULL;
}

/* Reads "a=b,c=d", "a:b", {a: b}, {key: a, value: b} and lists of them. */
static bool add_pairs(struct arena *arena, struct buffer *pairs, const struct node *node)
{
	bool whole = node->count || node->type == NODE_STRING;
	const char *named = text_or(node_text(node, "key"), node_text(node, "name"));
	if (named)
		return node->count == 2 &&
		       add_pair(arena, pairs, named, as_written(arena, node_get(node, "value")));
	EACH_CHILD(child, node)
		whole = whole && (child->key ? add_pair(arena, pairs, child->key, as_written(arena, child))
		                             : add_pairs(arena, pairs, child));
	string_list terms = text_split(arena, node_string(node), ",");
	EACH(term, terms) {
		string_list sides = text_split(arena, term, "=:");
		whole = whole && sides.count == 2 && add_pair(arena, pairs, sides.items[0], sides.items[1]);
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

static bool is_file_mode(const struct node *node)
{
	return text_among(node->key, "mode defaultMode");
}

/*
 * How a quoted number or boolean is written bare with the same meaning, or NULL if that is in
 * doubt. YAML reads a leading zero as octal, which only a file's mode means.
 */
static const char *bare_spelling(struct arena *arena, const struct node *node)
{
	const char *text = node->text, *digits = text + (*text == '-' || *text == '+');
	const struct node *value = scalar_resolve(arena, text);
	if (!*digits || digits[strspn(digits, "0123456789")]) {
		bool is_exact = text_equal(node_scalar(arena, value), text) ||
		                (value->type == NODE_INT && text_ends(text, ".0"));
		return is_exact || value->type == NODE_BOOL ? text : NULL;
	}
	if (is_file_mode(node))
		return *text == '0' && !strpbrk(text, "89") ? text : NULL;
	while (*digits == '0' && digits[1])
		digits++;
	return *text == '-' ? arena_printf(arena, "-%s", digits) : digits;
}

static void advise_on_scalar(struct walk *walk, struct finding *finding, const struct shape *shape)
{
	struct arena *arena = walk->arena;
	const struct node *node = finding->node;
	const char *text = as_written(arena, node);
	bool is_string = node->type == NODE_STRING;
	const char *bare = is_string ? bare_spelling(arena, node) : NULL;
	if (bare && walk_fits(walk, scalar_resolve(arena, bare), shape)) {
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = bare};
		hint(walk->review, text_equal(bare, text) ? "remove the quotes: %s" : "write it as %s",
		     bare);
	} else if (!is_string && walk_fits(walk, node_new_string(arena, text), shape)) {
		finding->repair = (struct repair){.action = REPAIR_QUOTE, .text = text};
		hint(walk->review, "put it in quotes: \"%s\"", text);
	} else if (is_file_mode(node) && shape->type == SHAPE_INTEGER) {
		hint(walk->review, "write the mode with no quotes, and in octal after a zero, as in 0644");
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
		const char *wanted = node->type == NODE_FLOAT && shape->is_quantity
		                         ? "an integer or a string in a custom resource"
		                         : wanted_type(shape);
		struct finding *finding = (is_collection(node) ? report_key : report)(
			walk->review, &rule_wrong_type, node, "%s must be %s, not %s", walk_subject(walk, node),
			wanted, node_type_name(node->type));
		advise(walk, finding, shape);
	}
}
