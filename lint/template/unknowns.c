#include "lint/template/unknowns.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/document/scalar.h"
#include "core/document/yaml_tree.h"
#include "lint/template/supplied.h"

/* What a placeholder is in a container's command, where the launch rules know of variables. */
#define COMMAND_VARIABLE "${_}"

/* No object has more, and looking through a longer map for each insertion would be slow. */
enum { MOST_FIELDS = 64 };

struct filling {
	const char *text;
	bool is_unknown; /* a placeholder is left in it */
	bool is_supplied, is_quoted;
	bool is_one_hole;
};

static struct filling fill_holes(const struct marker *marker, const char *masked, bool in_command)
{
	struct filling filling = {0};
	struct buffer out = {0};
	const struct action *action;
	for (const char *hole, *end; (hole = mask_find_hole(marker->actions, masked, &action, &end));
	     masked = end) {
		filling.is_one_hole = !out.data && hole == masked && !*end;
		buffer_add(&out, masked, (size_t)(hole - masked));
		const char *value = value_for(marker->arena, marker->values, action, &filling.is_quoted);
		filling.is_supplied |= value != NULL;
		filling.is_unknown |= !value && !(in_command && action->is_variable);
		if (value || (in_command && !action->is_variable))
			buffer_add_text(&out, value ? value : COMMAND_VARIABLE);
		else
			buffer_add(&out, action->start, (size_t)(action->end - action->start));
	}
	if (!out.data)
		return filling;
	buffer_add_text(&out, masked);
	filling.text = buffer_finish(&out, marker->arena);
	return filling;
}

static void make_unknown(struct node *node)
{
	node->type = NODE_UNKNOWN;
	node->flags |= NODE_ASSUMED | NODE_TEMPLATED;
}

static void place_all(struct node *node, const struct node *at)
{
	for (struct node *child = node->first; child; child = child->next) {
		child->parent = node;
		child->at = child->key_at = at->at;
		child->end = at->end;
		child->flags |= NODE_TEMPLATED;
		place_all(child, at);
	}
}

/* A bare value is read as YAML, as it will be once the template has printed it. */
static void retype(struct arena *arena, struct node *node)
{
	struct yaml_notes notes = {0};
	struct yaml_text text = {.bytes = node->text, .length = strlen(node->text)};
	const struct node *value = *node->text && strchr("[{\"'", *node->text)
	                               ? yaml_tree_parse(arena, text, &notes)
	                               : scalar_resolve(arena, node->text);
	if (!value) {
		make_unknown(node);
		return;
	}
	struct node place = *node;
	node_overwrite(node, value);
	node->flags = place.flags;
	node->key_at = place.key_at;
	node->at = place.at;
	node->end = place.end;
	place_all(node, node);
}

static bool is_command_field(const struct node *node)
{
	return node && text_among(node->key, "command args");
}

static void fill_value(const struct marker *marker, struct node *node)
{
	struct filling filling = fill_holes(marker, node->text, false);
	if (!filling.text)
		return;
	bool in_command =
		node->key ? is_command_field(node) && !filling.is_one_hole : is_command_field(node->parent);
	if (in_command)
		filling = fill_holes(marker, node->text, true);
	node->text = filling.text;
	if (filling.is_unknown || filling.is_supplied)
		node->flags |= NODE_TEMPLATED;
	if (filling.is_unknown && !in_command)
		make_unknown(node);
	else if (filling.is_supplied && !filling.is_unknown && !filling.is_quoted &&
	         !(node->flags & (NODE_QUOTED | NODE_BLOCK_SCALAR)))
		retype(marker->arena, node);
}

static bool has_marked_name(const char *text, const char *open, const char *close, bool any_case)
{
	for (const char *at = text; (at = strstr(at, open));) {
		const char *start = at += strlen(open);
		while (*at && !text_starts(at, close) &&
		       (isupper((unsigned char)*at) || isdigit((unsigned char)*at) || *at == '_' ||
		        (any_case && *at != *open)))
			at++;
		if (at > start && text_starts(at, close))
			return true;
	}
	return false;
}

static bool is_left_to_fill(const struct piece *piece, const char *text)
{
	if (piece->is_prose && (has_marked_name(text, "<", ">", true) || text_among(text, "... …")))
		return true;
	return piece->is_unfinished &&
	       (text_contains(text, "PLACEHOLDER") || has_marked_name(text, "__", "__", false));
}

bool may_have_names_to_fill(const struct piece *piece)
{
	return piece->is_prose || (piece->is_unfinished &&
	                           (strstr(piece->text, "PLACEHOLDER") || strstr(piece->text, "__")));
}

/* A blank line in the place of an action would change what a script means. */
static bool is_interrupted(const struct mask *mask, const struct node *node)
{
	bool was_blanked = false;
	if (mask->lines[LESSER(node->at.line, mask->line_count)].is_blanked &&
	    text_contains(node->text, "    "))
		return true;
	for (int line = node->at.line + 1; line <= LESSER(last_line_of(node), mask->line_count);
	     line++) {
		was_blanked |= mask->lines[line].is_blanked;
		if (was_blanked && mask->lines[line].has_content)
			return true;
	}
	return false;
}

/* The first insertion that comes after the line, or right before it. */
static size_t first_insertion(const struct mask *mask, int line)
{
	size_t low = 0;
	for (size_t high = mask->insertions.count; low < high;) {
		size_t middle = (low + high) / 2;
		int before = mask->insertions.items[middle].before;
		if (before && before < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A list may be as far left as its key. What is amid its items, or named after it, is for it. */
static bool is_for_list_of(const struct insertion *insertion, const struct node *map)
{
	const struct node *list = NULL;
	for (const struct node *member = map->count <= MOST_FIELDS ? map->first : NULL;
	     member && member->key_at.line <= insertion->after; member = member->next)
		list = member;
	if (!list || (list->type != NODE_LIST && list->type != NODE_NULL) || list->flags & NODE_FLOW)
		return false;
	return (insertion->before && insertion->before <= last_line_of(list)) ||
	       (*list->key && action_mentions(insertion->action, list->key + 1));
}

static bool lands_in(const struct insertion *insertion, const struct node *node)
{
	int column = node->at.column - 1;
	if (node->type == NODE_MAP && is_for_list_of(insertion, node))
		return false;
	if (node->type >= NODE_LIST) {
		column = node->first && node->first->key ? node->first->key_at.column - 1 : column;
		return node->flags & NODE_FLOW ? insertion->after < node->end.line
		                               : insertion->least <= column && column <= insertion->most;
	}
	if (insertion->after < (node->key ? node->key_at : node->at).line)
		return false;
	column = (node->key ? node->key_at : node->parent ? node->parent->at : node->at).column - 1;
	/* A list may be as far left as its key. */
	return node->type == NODE_NULL ? insertion->most >= column
	                               : insertion->least > column && insertion->most != ANY_COLUMN;
}

static const struct insertion *insertion_into(const struct mask *mask, const struct node *node)
{
	int first = node->key && node->type < NODE_LIST ? node->key_at.line : node->at.line;
	for (size_t i = first_insertion(mask, first); i < mask->insertions.count; i++) {
		if (mask->insertions.items[i].after > last_line_of(node))
			break;
		if (lands_in(&mask->insertions.items[i], node))
			return &mask->insertions.items[i];
	}
	return NULL;
}

/* The words before it keep their meaning, so its place matters. */
static void insert_variable(struct arena *arena, struct node *command, int after_line)
{
	struct node *word = node_new_string(arena, COMMAND_VARIABLE), *item = command->first;
	word->flags = NODE_TEMPLATED;
	word->at = word->end = command->at;
	command->first = command->last = NULL;
	command->count = 0;
	command->flags |= NODE_TEMPLATED;
	for (struct node *next; item || word; item = next) {
		if (word && (!item || item->at.line > after_line)) {
			node_add(command, NULL, word);
			word = NULL;
		}
		next = item ? item->next : NULL;
		if (item)
			node_add(command, NULL, item);
	}
}

static void fill_key(const struct marker *marker, struct node *member)
{
	struct filling filling = fill_holes(marker, member->key, false);
	if (filling.text) {
		node_rename(member, filling.text);
		member->flags |= NODE_TEMPLATED;
	}
	if (filling.is_unknown || is_left_to_fill(marker->piece, member->key)) {
		member->flags |= NODE_ASSUMED_KEY | NODE_TEMPLATED;
		member->parent->flags |= NODE_OPEN;
	}
}

static bool is_touched(const struct mask *mask, const struct node *node)
{
	int first = LESSER((node->key ? node->key_at : node->at).line, mask->line_count);
	return mask->lines[LESSER(node->end.line, mask->line_count)].touches >
	       mask->lines[GREATER(first, 1) - 1].touches;
}

void mark_unknowns(const struct marker *marker, struct node *root)
{
	const struct mask *mask = marker->mask;
	for (struct node *child = root->first; child; child = child->next) {
		if (!marker->looks_everywhere && !is_touched(mask, child))
			continue;
		if (child->key)
			fill_key(marker, child);
		mark_unknowns(marker, child);
		root->flags |= child->flags & NODE_TEMPLATED;
	}
	const struct insertion *insertion = mask ? insertion_into(mask, root) : NULL;
	if (root->type == NODE_STRING)
		fill_value(marker, root);
	if (insertion && root->type == NODE_LIST && is_command_field(root))
		insert_variable(marker->arena, root, insertion->after);
	else if (root->type >= NODE_LIST)
		root->flags |= insertion ? NODE_OPEN | NODE_TEMPLATED : 0;
	else if (insertion || (mask && is_interrupted(mask, root)) ||
	         (root->type == NODE_STRING && !is_command_field(root->key ? NULL : root->parent) &&
	          is_left_to_fill(marker->piece, root->text)))
		make_unknown(root);
}

void mark_partial(struct node *node)
{
	node->flags |= node->type >= NODE_LIST ? NODE_OPEN : 0;
	for (struct node *child = node->first; child; child = child->next)
		mark_partial(child);
}

bool is_telling(const struct node *node)
{
	return !text_among(node->key, "image imagePullSecrets");
}

static bool finds_unknown(const struct node *node, bool only_telling)
{
	EACH_CHILD(child, node)
		if (child->flags & NODE_TEMPLATED && (!only_telling || is_telling(child)) &&
		    finds_unknown(child, only_telling))
			return true;
	return node->flags & (NODE_ASSUMED | NODE_OPEN);
}

bool has_unknown(const struct node *node)
{
	return finds_unknown(node, false);
}

bool has_telling_unknown(const struct node *node)
{
	return finds_unknown(node, true);
}

bool has_unknown_identity(const struct node *root)
{
	const struct node *version = node_get(root, "apiVersion"), *kind = node_get(root, "kind");
	return node_is(version, NODE_UNKNOWN) || node_is(kind, NODE_UNKNOWN) ||
	       (root->flags & NODE_OPEN && (!version || !kind));
}
