#include "lint/fix/text_edit.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/document/json.h"

enum { INDENT_STEP = 2 };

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

/* The entries from `first` to `last` of a collection in brackets, with one of their commas. */
static struct splice cut_in_brackets(const struct source *source, const struct node *first,
                                     const struct node *last)
{
	if (last->next)
		return (struct splice){entry_start(source, first), entry_start(source, last->next), ""};
	struct splice cut = {entry_start(source, first), value_end(source, last), ""};
	EACH_CHILD(sibling, first->parent)
		if (sibling->next == first)
			cut.start = value_end(source, sibling);
	return cut;
}

/* `taken` is the member's text, comments included, which `cut` removes with its separator. */
static bool plan_cut(const struct source *source, const struct node *member, struct splice *cut,
                     struct splice *taken)
{
	*taken = (struct splice){key_start(source, member), value_end(source, member), ""};
	*cut = *taken;
	if (is_flow(member->parent)) {
		*cut = cut_in_brackets(source, member, member);
		return true;
	}
	cut->end = taken->end = line_end(source, taken->end);
	if (!starts_line(source, member)) {
		cut->end = skip_space(source, cut->end);
		return member->next;
	}
	int first = first_line_about(source, member->key_at);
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
	if (is_flow(into) && member->parent == into) {
		edit->splices[0] =
			(struct splice){taken.start, taken.end, paste.text + strspn(paste.text, ", \r\n")};
		return true;
	}
	*edit = paste.start <= cut.start ? (struct text_edit){{paste, cut}}
	                                 : (struct text_edit){{cut, paste}};
	return true;
}

static struct splice plan_removal(const struct source *source, const struct finding *finding)
{
	const struct node *entry = finding->node, *last = entry;
	for (size_t i = 0; i < finding->repair.more; i++)
		last = last->next;
	if (is_flow(entry->parent))
		return cut_in_brackets(source, entry, last);
	struct splice cut = {entry_start(source, entry), value_end(source, last), ""};
	int line = entry_at(source, entry).line;
	const char *end = line_end(source, cut.end);
	cut.end = skip_blanks(cut.end, end);
	bool is_alone = skip_blanks(line_at(source->lines, line)->start, end) == cut.start;
	if (cut.end == end && is_alone && line > 1)
		cut.start = line_at(source->lines, line - 1)->end;
	else if (cut.end == end)
		cut.end = skip_space(source, end);
	return cut;
}

static struct splice plan_insertion(const struct source *source, const struct finding *finding)
{
	const struct node *next = finding->node, *value = finding->repair.into;
	struct arena *arena = source->arena;
	bool is_json = source->manifest->is_json;
	const char *at = annotated_start(source, next);
	const char *space = starts_line(source, next) || !is_flow(next->parent)
	                        ? new_line(source, next->key_at.column)
	                        : " ";
	return (struct splice){
		at, at,
		arena_printf(arena, is_json ? "\"%s\": %s%s%s" : "%s: %s%s%s", finding->repair.text,
	                 is_json ? json_text(arena, value) : node_scalar(arena, value),
	                 is_flow(next->parent) ? "," : "", space)};
}

static struct text_edit plan_swap(const struct source *source, const struct finding *finding)
{
	const struct node *items[] = {finding->repair.into, finding->node};
	struct text_edit edit;
	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		const char *start = annotated_start(source, items[i]), *end = value_end(source, items[i]);
		end = is_flow(items[i]->parent) ? end : line_end(source, end);
		edit.splices[i].start = start;
		edit.splices[i].end = end;
		edit.splices[1 - i].text = shifted(source, start, end, 0);
	}
	return edit;
}

/* The words and the blanks after them; their whole line, if they are alone on it. */
static bool plan_erasure(const char *start, const char *end, const char *words, struct splice *cut)
{
	const char *found = find_text(start, end, words);
	if (!found)
		return false;
	const char *before = found, *after = skip_blanks(found + strlen(words), end);
	while (before > start && strchr(" \t", before[-1]))
		before--;
	bool ends_line = after == end || strchr("\r\n", *after);
	*cut = (struct splice){ends_line ? before : found, after, ""};
	if (ends_line && after < end && (before == start || before[-1] == '\n'))
		cut->end += *after == '\r' ? 2 : 1;
	return true;
}

static const char *erased(struct arena *arena, const char *text, const char *words)
{
	struct splice cut;
	if (!plan_erasure(text, text + strlen(text), words, &cut))
		return text;
	return arena_printf(arena, "%.*s%s", (int)(cut.start - text), text, cut.end);
}

/* Between quotation marks the words may be escaped, so the string is written anew. */
static bool plan_shorter_string(const struct source *source, const struct finding *finding,
                                struct splice *splice)
{
	const struct node *node = finding->node;
	const char *start = lines_locate(source->lines, node->at), *end = value_end(source, node);
	if (!(node->flags & NODE_QUOTED))
		return plan_erasure(start, end, finding->repair.text, splice);
	const char *text = erased(source->arena, node->text, finding->repair.text);
	*splice = (struct splice){start, end, json_quoted(source->arena, text)};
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
	case REPAIR_REMOVE:
		edit->splices[0] = plan_removal(source, finding);
		return true;
	case REPAIR_INSERT:
		edit->splices[0] = plan_insertion(source, finding);
		return true;
	case REPAIR_SWAP:
		*edit = plan_swap(source, finding);
		return true;
	case REPAIR_ERASE:
		return plan_shorter_string(source, finding, &edit->splices[0]);
	default:
		return false;
	}
}

bool plan_edit(const struct source *source, const struct finding *finding, struct text_edit *edit)
{
	*edit = (struct text_edit){0};
	if (!finding->node || !finding->node->at.line || !plan_splices(source, finding, edit))
		return false;
	struct splice *first = &edit->splices[0], *second = &edit->splices[1];
	if (!second->text)
		*second = (struct splice){first->end, first->end, ""};
	/* An alias puts a node's parts in different places. */
	return first->start <= first->end && first->end <= second->start &&
	       second->start <= second->end;
}

void add_edited(struct buffer *out, const char **copied, const struct text_edit *edit)
{
	for (size_t i = 0; i < ARRAY_SIZE(edit->splices); i++) {
		const struct splice *splice = &edit->splices[i];
		buffer_add(out, *copied, (size_t)(splice->start - *copied));
		buffer_add_text(out, splice->text);
		*copied = splice->end;
	}
}

bool same_documents(const struct manifest *a, const struct manifest *b)
{
	if (a->is_json != b->is_json || a->documents.count != b->documents.count)
		return false;
	for (size_t i = 0; i < a->documents.count; i++)
		if (!node_equal(a->documents.items[i], b->documents.items[i]))
			return false;
	return true;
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

static void swap_in_tree(struct arena *arena, struct node *item, struct node *other)
{
	node_replace(item, node_copy(arena, other));
	node_replace(other, node_copy(arena, item));
}

void repair_tree(struct arena *arena, const struct finding *finding)
{
	struct node *node = (struct node *)finding->node;
	if (finding->repair.action == REPAIR_RENAME) {
		node_rename(node, finding->repair.text);
	} else if (finding->repair.action == REPAIR_MOVE) {
		move_in_tree(arena, node, &finding->repair);
	} else if (finding->repair.action == REPAIR_REMOVE) {
		for (size_t i = 0; i < finding->repair.more; i++)
			node_remove(node->next);
		node_remove(node);
	} else if (finding->repair.action == REPAIR_INSERT) {
		node_add(node->parent, finding->repair.text, node_copy(arena, finding->repair.into));
	} else if (finding->repair.action == REPAIR_SWAP) {
		swap_in_tree(arena, node, (struct node *)finding->repair.into);
	} else if (finding->repair.action == REPAIR_ERASE) {
		node->text = erased(arena, node->text, finding->repair.text);
	} else if (finding->repair.action == REPAIR_FLATTEN) {
		node_remove(node);
		EACH_CHILD(member, node)
			node_add(node->parent, member->key, node_copy(arena, member));
	} else {
		node_overwrite(node, replacement(arena, finding));
	}
}
