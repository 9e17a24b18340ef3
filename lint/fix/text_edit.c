#include "lint/fix/text_edit.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "lint/fix/meaning.h"

enum { INDENT_STEP = 2 };

struct source source_of(struct arena *arena, const struct manifest *manifest)
{
	line_list lines = lines_of(arena, manifest->text, manifest->length);
	bool crlf = lines.count > 1 && *lines.items[0].end == '\r';
	return (struct source){arena, manifest, lines, crlf ? "\r\n" : "\n"};
}

static bool is_flow(const struct node *node)
{
	return node->flags & NODE_FLOW;
}

static const char *key_start(const struct source *source, const struct node *member)
{
	return lines_locate(source->lines, member->key_at);
}

/* The parser ends a block scalar on the line after it. */
static const char *value_end(const struct source *source, const struct node *node)
{
	const char *end = lines_locate(source->lines, node->end);
	while (end > source->manifest->text && strchr(" \t\r\n", end[-1]))
		end--;
	return end;
}

static const char *line_end(const struct source *source, const char *at)
{
	const char *end = source->manifest->text + source->manifest->length;
	while (at < end && *at != '\r' && *at != '\n')
		at++;
	return at;
}

static const char *skip_space(const struct source *source, const char *at)
{
	const char *end = source->manifest->text + source->manifest->length;
	while (at < end && strchr(" \t\r\n", *at))
		at++;
	return at;
}

static bool starts_line(const struct source *source, const struct node *member)
{
	const struct line *line = line_at(source->lines, member->key_at.line);
	return skip_blanks(line->start, line->end) == key_start(source, member);
}

static const char *new_line(const struct source *source, int column)
{
	return arena_printf(source->arena, "%s%*s", source->line_break, GREATER(column, 1) - 1, "");
}

/* The text, with each line after its first moved to the right, or the left. */
static const char *shifted(const struct source *source, const char *at, const char *end, int by)
{
	struct buffer out = {0};
	while (at < end) {
		buffer_add_char(&out, *at);
		if (*at++ != '\n' || at == end || *at == '\r' || *at == '\n')
			continue;
		buffer_printf(&out, "%*s", GREATER(by, 0), "");
		for (int left = by; left < 0 && at < end && *at == ' '; left++)
			at++;
	}
	return buffer_finish(&out, source->arena);
}

static bool plan_rename(const struct source *source, const struct finding *finding,
                        struct splice *splice)
{
	const char *start = key_start(source, finding->node), *end = line_end(source, start);
	start += start < end && strchr("\"'", *start);
	size_t length = strlen(finding->node->key);
	*splice =
		(struct splice){start, start + LESSER(length, (size_t)(end - start)), finding->repair.text};
	return find_text(start, splice->end, finding->node->key) == start &&
	       !node_member(finding->node->parent, finding->repair.text);
}

static struct node *replacement(struct arena *arena, const struct finding *finding)
{
	struct yaml_notes notes = {0};
	const char *text = finding->repair.text;
	if (finding->repair.action == REPAIR_QUOTE)
		return node_new_string(arena, finding->node->text);
	return yaml_tree_parse(arena, (struct yaml_text){.bytes = text, .length = strlen(text)},
	                       &notes);
}

/* Past the value's anchor, which stays. NULL if a tag says how the value is to be read. */
static const char *value_start(const struct source *source, const struct node *node)
{
	const char *at = lines_locate(source->lines, node->at), *end = line_end(source, at);
	if (!(node->flags & NODE_ANCHORED))
		return at;
	if (*at != '&')
		return NULL;
	while (at < end && *at != ' ')
		at++;
	at = skip_blanks(at, end);
	return at == end || strchr("!#", *at) ? NULL : at;
}

static bool plan_value(const struct source *source, const struct finding *finding,
                       struct splice *splice)
{
	const struct node *node = finding->node, *value = replacement(source->arena, finding);
	const char *start = value_start(source, node), *text = finding->repair.text;
	if (!value || !start)
		return false;
	bool keeps_quotes =
		node->flags & NODE_QUOTED && value->type == NODE_STRING && !(value->flags & NODE_QUOTED);
	if (source->manifest->is_json || finding->repair.action == REPAIR_QUOTE)
		text = json_text(source->arena, value);
	else if (keeps_quotes)
		text = arena_printf(source->arena, "%c%s%c", *start, text, *start);
	else if (node->key && node->at.line > node->key_at.line &&
	         node->at.column <= node->key_at.column)
		text = arena_printf(source->arena, "%*s%s", INDENT_STEP, "", text);
	*splice = (struct splice){start, value_end(source, node), text};
	return true;
}

static bool plan_flatten(const struct source *source, const struct node *map, struct splice *splice)
{
	const char *start = key_start(source, map), *end = value_end(source, map);
	if (!map->first || map->flags & NODE_ANCHORED)
		return false;
	int by = map->key_at.column - map->first->key_at.column;
	if (!is_flow(map)) {
		const char *colon = find_text(start, line_end(source, start), ":");
		*splice = (struct splice){
			start, end, colon ? shifted(source, skip_space(source, colon + 1), end, by) : NULL};
		return colon;
	}
	bool one_line = is_flow(map->parent) && map->at.line == map->end.line;
	const char *separator =
		one_line ? ", "
				 : arena_printf(source->arena, "%s%s", is_flow(map->parent) ? "," : "",
	                            new_line(source, map->key_at.column));
	struct buffer out = {0};
	EACH_CHILD(member, map)
		buffer_printf(&out, "%s%s", member == map->first ? "" : separator,
		              shifted(source, key_start(source, member), value_end(source, member), by));
	*splice = (struct splice){start, end, buffer_finish(&out, source->arena)};
	return true;
}

/* The first of the comment lines that stand directly over a member, or its own line. */
static int first_line_about(const struct source *source, const struct node *member)
{
	int number = member->key_at.line;
	for (; number > 2; number--) {
		const struct line *above = line_at(source->lines, number - 1);
		const char *start = skip_blanks(above->start, above->end);
		if (start == above->end || *start != '#' ||
		    start - above->start != member->key_at.column - 1)
			break;
	}
	return number;
}

/* `taken` is the member's text, comments included, which `cut` removes with its separator. */
static bool plan_cut(const struct source *source, const struct node *member, struct splice *cut,
                     struct splice *taken)
{
	*taken = (struct splice){key_start(source, member), value_end(source, member), ""};
	*cut = *taken;
	if (is_flow(member->parent)) {
		if (member->next)
			cut->end = key_start(source, member->next);
		EACH_CHILD(sibling, member->next ? NULL : member->parent)
			if (sibling->next == member)
				cut->start = value_end(source, sibling);
		return true;
	}
	cut->end = taken->end = line_end(source, taken->end);
	if (!starts_line(source, member)) {
		cut->end = skip_space(source, cut->end);
		return member->next;
	}
	int first = first_line_about(source, member);
	taken->start = lines_locate(source->lines, (struct position){first, member->key_at.column});
	cut->start = line_at(source->lines, first - 1)->end;
	return first > 1;
}

/* Where a member goes: a map that is written, and the levels still to be written under it. */
struct destination {
	const struct node *map;
	string_list levels;
};

static struct destination destination_of(struct arena *arena, const struct node *into)
{
	if (into->at.line)
		return (struct destination){.map = into};
	struct destination above = destination_of(arena, into->parent);
	PUSH(arena, above.levels, into->key);
	return above;
}

/* A member that moves out goes right after the one that held it. Any other goes last. */
static const struct node *new_neighbour(const struct node *member, const struct node *into)
{
	const struct node *last = NULL;
	for (; member; member = member->parent)
		if (member->parent == into)
			return member;
	EACH_CHILD(child, into)
		if (!(child->flags & NODE_MERGED) && (!last || child->key_at.line >= last->key_at.line))
			last = child;
	return last;
}

static void plan_paste(const struct source *source, const struct finding *finding,
                       struct destination to, struct splice taken, struct splice *paste)
{
	const struct node *member = finding->node, *into = to.map;
	const struct node *neighbour = new_neighbour(member, into);
	int column = neighbour ? neighbour->key_at.column : into->key_at.column + INDENT_STEP;
	const char *at = value_end(source, neighbour ? neighbour : into);
	const char *replaced_end = NULL;
	struct buffer out = {0};
	bool spelt_null = into->type == NODE_NULL && !text_empty(into->text);
	bool flow = is_flow(into) || spelt_null;
	if (spelt_null) {
		replaced_end = at;
		at = lines_locate(source->lines, into->at);
		buffer_add_char(&out, '{');
	} else if (!flow) {
		at = line_end(source, at);
		buffer_add_text(&out, new_line(source, column));
	} else if (neighbour) {
		buffer_printf(&out, ",%s", starts_line(source, neighbour) ? new_line(source, column) : " ");
	} else {
		at--;
	}
	EACH(level, to.levels) {
		column += INDENT_STEP;
		if (flow)
			buffer_printf(&out, source->manifest->is_json ? "\"%s\": {" : "%s: {", level);
		else
			buffer_printf(&out, "%s:%s", level, new_line(source, column));
	}
	int by = column - member->key_at.column;
	struct splice key = {taken.start, taken.start, ""};
	if (finding->repair.text)
		plan_rename(source, finding, &key);
	buffer_printf(&out, "%s%s%s", shifted(source, taken.start, key.start, by), key.text,
	              shifted(source, key.end, taken.end, by));
	for (size_t i = 0; flow && i < to.levels.count + spelt_null; i++)
		buffer_add_char(&out, '}');
	*paste =
		(struct splice){at, spelt_null ? replaced_end : at, buffer_finish(&out, source->arena)};
}

static bool plan_move(const struct source *source, const struct finding *finding,
                      struct text_edit *edit)
{
	struct destination to = destination_of(source->arena, finding->repair.into);
	const struct node *member = finding->node, *into = to.map;
	struct splice cut, taken, paste;
	bool is_block = (member->first && !is_flow(member)) || member->flags & NODE_BLOCK_SCALAR;
	if ((into->type != NODE_MAP && into->type != NODE_NULL) || (is_block && is_flow(into)) ||
	    !plan_cut(source, member, &cut, &taken))
		return false;
	plan_paste(source, finding, to, taken, &paste);
	*edit = paste.start <= cut.start ? (struct text_edit){{paste, cut}}
	                                 : (struct text_edit){{cut, paste}};
	return true;
}

static bool plan_splices(const struct source *source, const struct finding *finding,
                         struct text_edit *edit)
{
	const struct node *node = finding->node;
	switch (finding->repair.action) {
	case REPAIR_RENAME:
		return node->key && plan_rename(source, finding, &edit->splices[0]);
	case REPAIR_QUOTE:
	case REPAIR_REPLACE:
		return plan_value(source, finding, &edit->splices[0]);
	case REPAIR_FLATTEN:
		return node->key && plan_flatten(source, node, &edit->splices[0]);
	case REPAIR_MOVE:
		return node->key && finding->repair.into && plan_move(source, finding, edit);
	default:
		return false;
	}
}

bool plan_edit(const struct source *source, const struct finding *finding, struct text_edit *edit)
{
	*edit = (struct text_edit){0};
	/* What the later stages make of a refused node is a guess. */
	if (finding->stage != AT_APPLY && !node_is_sound(finding->node))
		return false;
	if (!finding->node || !finding->node->at.line || !plan_splices(source, finding, edit) ||
	    repair_changes_meaning(source->arena, finding))
		return false;
	struct splice *first = &edit->splices[0], *second = &edit->splices[1];
	if (!second->text)
		*second = (struct splice){first->end, first->end, ""};
	/* An alias puts a node's parts in different places. */
	return first->start <= first->end && first->end <= second->start &&
	       second->start <= second->end;
}

static void move_in_tree(struct arena *arena, struct node *member, const struct repair *repair)
{
	struct destination to = destination_of(arena, repair->into);
	struct node *from = member->parent, *into = (struct node *)to.map;
	node_remove(member);
	if (!from->count && !is_flow(from))
		from->type = NODE_NULL;
	into->type = NODE_MAP;
	EACH(level, to.levels)
		into = node_add(into, level, node_new(arena, NODE_MAP));
	node_add(into, text_or(repair->text, member->key), member);
}

void repair_tree(struct arena *arena, const struct finding *finding)
{
	struct node *node = (struct node *)finding->node;
	if (finding->repair.action == REPAIR_RENAME) {
		node->key = finding->repair.text;
	} else if (finding->repair.action == REPAIR_MOVE) {
		move_in_tree(arena, node, &finding->repair);
	} else if (finding->repair.action == REPAIR_FLATTEN) {
		node_remove(node);
		EACH_CHILD(member, node)
			node_add(node->parent, member->key, node_copy(arena, member));
	} else {
		struct node value = *replacement(arena, finding);
		value.key = node->key;
		value.parent = node->parent;
		value.next = node->next;
		*node = value;
	}
}
