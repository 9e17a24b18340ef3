#include "core/document/yaml_tree.h"

#include <math.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "core/document/scalar.h"
#include "core/document/yaml_compat.h"
#include "core/document/yaml_syntax.h"

/* Larger maps find their repeated keys through a hash table, to stay linear. */
enum { SMALL_MAP = 24 };
/* A copy shares its text, but whoever reads the tree pays for each copy's length. */
enum { BYTES_PER_ALIASED_NODE = 64 };

struct builder {
	struct arena *arena;
	struct yaml_text text;
	struct yaml_notes *notes;
	yaml_parser_t parser;
	yaml_event_t event;
	struct map anchors;
	int depth, flow_depth;
	struct position last_end;
	struct yaml_cursor cursor;
	bool may_need_compat, is_rewritten;
};

/* Stands for an anchored node that is still being read. */
static const struct node unfinished;

RARELY_CALLED static struct node *refuse(struct builder *builder, enum yaml_fault_class category,
                                         struct position at, const char *message, const char *hint)
{
	if (!builder->notes->fault.message)
		builder->notes->fault = (struct yaml_fault){message, hint, at, category};
	return NULL;
}

RARELY_CALLED static bool note_syntax_fault(struct builder *builder)
{
	const char *problem = builder->parser.problem;
	builder->may_need_compat =
		text_contains(problem, "unexpected ':'") || text_contains(problem, "unknown escape");
	builder->notes->fault = yaml_syntax_fault(builder->arena, &builder->text, &builder->parser);
	return false;
}

static bool ends_collection(const yaml_event_t *event)
{
	return event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT;
}

/* Two events in five start or end a plain collection, and can skip yaml_event_delete. */
static bool owns_memory(const yaml_event_t *event)
{
	if (event->type == YAML_MAPPING_START_EVENT)
		return event->data.mapping_start.anchor || event->data.mapping_start.tag;
	if (event->type == YAML_SEQUENCE_START_EVENT)
		return event->data.sequence_start.anchor || event->data.sequence_start.tag;
	return !ends_collection(event);
}

static inline bool advance(struct builder *builder)
{
	if (owns_memory(&builder->event))
		yaml_event_delete(&builder->event);
	return yaml_parser_parse(&builder->parser, &builder->event) || note_syntax_fault(builder);
}

static bool escapes_slash(struct builder *builder)
{
	size_t start = yaml_offset(&builder->text, &builder->cursor, builder->event.start_mark);
	size_t end = yaml_offset(&builder->text, &builder->cursor, builder->event.end_mark);
	for (size_t at = start; at + 1 < end; at++)
		if (builder->text.bytes[at] == '\\' && builder->text.bytes[++at] == '/')
			return true;
	return false;
}

static struct node *typed_scalar(struct builder *builder, const char *text, struct position at)
{
	const char *tag = (const char *)builder->event.data.scalar.tag;
	if (!tag && builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
		return scalar_resolve(builder->arena, text);
	if (!tag || !text_starts(tag, "tag:yaml.org,2002:"))
		return node_new_string(builder->arena, text);
	tag = strrchr(tag, ':') + 1;
	struct node *node = scalar_resolve_tagged(builder->arena, text, tag);
	if (node)
		return node;
	return refuse(builder, YAML_DIALECT, at,
	              arena_printf(builder->arena, "the value is not a valid !!%s", tag),
	              "remove the tag");
}

static inline const char *scalar_text(struct builder *builder)
{
	const char *value = (const char *)builder->event.data.scalar.value;
	size_t length = builder->event.data.scalar.length;
	/* Only an escape can make a NUL. */
	bool is_double = builder->event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
	const char *text = is_double && strlen(value) != length
	                       ? utf8_text(builder->arena, value, length)
	                       : arena_strndup(builder->arena, value, length);
	return builder->is_rewritten ? compat_restore(builder->arena, text, is_double) : text;
}

static struct node *build_scalar(struct builder *builder, struct position at)
{
	yaml_scalar_style_t style = builder->event.data.scalar.style;
	const char *text = scalar_text(builder);
	if (style == YAML_PLAIN_SCALAR_STYLE && builder->flow_depth && strchr(text, '?'))
		return refuse(builder, YAML_DIALECT, at, "kubectl refuses a bare '?' inside [] or {}",
		              "put the value in quotes");
	if (style == YAML_DOUBLE_QUOTED_SCALAR_STYLE && !builder->text.is_json && strchr(text, '/') &&
	    escapes_slash(builder))
		return refuse(builder, YAML_DIALECT, at, "kubectl refuses the escape \\/ in YAML",
		              "remove the backslash");
	struct node *node = typed_scalar(builder, text, at);
	if (!node)
		return NULL;
	if (node->type == NODE_FLOAT && !isfinite(node->real))
		return refuse(builder, YAML_DIALECT, at,
		              arena_printf(builder->arena, "%s has no JSON form", text),
		              "put it in quotes");
	if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
		node->flags |= NODE_BLOCK_SCALAR;
	else if (style != YAML_PLAIN_SCALAR_STYLE)
		node->flags |= NODE_QUOTED;
	node->end = builder->last_end;
	return node;
}

static struct node *refuse_depth(struct builder *builder, struct position at)
{
	return refuse(
		builder, YAML_LIMIT, at,
		arena_printf(builder->arena, "nested deeper than the limit of %d levels", YAML_MAX_DEPTH),
		"flatten the document");
}

/* False if the copy reaches too deep. */
static bool mark_aliased(struct builder *builder, struct node *node, int depth)
{
	size_t bytes = strlen(text_or(node->key, "")) + strlen(text_or(node->text, ""));
	node->flags |= NODE_ALIASED;
	builder->notes->aliased_nodes += 1 + bytes / BYTES_PER_ALIASED_NODE;
	for (struct node *child = node->first; child; child = child->next)
		if (!mark_aliased(builder, child, depth + 1))
			return false;
	return depth <= YAML_MAX_DEPTH;
}

static struct node *copy_within_limits(struct builder *builder, const struct node *source,
                                       struct position at)
{
	struct node *copy = node_copy(builder->arena, source);
	if (!mark_aliased(builder, copy, builder->depth))
		return refuse_depth(builder, at);
	if (builder->notes->aliased_nodes > YAML_MAX_ALIASED_NODES)
		return refuse(builder, YAML_LIMIT, at,
		              arena_printf(builder->arena, "aliases expand past the limit of %d values",
		                           YAML_MAX_ALIASED_NODES),
		              "use fewer nested aliases");
	copy->key_at = (struct position){0};
	return copy;
}

RARELY_CALLED static struct node *expand_alias(struct builder *builder, struct position at)
{
	const char *name = (const char *)builder->event.data.alias.anchor;
	const struct node *source = map_get(&builder->anchors, name);
	if (!source)
		return refuse(
			builder, YAML_SYNTAX, at,
			arena_printf(builder->arena, "no anchor is named \"%s\"", name),
			"define it earlier in the same document, or quote a value that starts with *");
	if (source == &unfinished)
		return refuse(builder, YAML_DIALECT, at,
		              arena_printf(builder->arena, "the anchor \"%s\" contains itself", name),
		              "move the alias out of its own anchor");
	return copy_within_limits(builder, source, at);
}

static struct node *build_node(struct builder *builder);

static struct node *existing_member(struct builder *builder, struct node *map, struct map *index,
                                    const char *key)
{
	if (map->count < SMALL_MAP)
		return (struct node *)node_member(map, key);
	if (!index->count)
		EACH_CHILD(member, map)
			map_put(builder->arena, index, member->key, member);
	return map_get(index, key);
}

/* Copies a member that is about to be overwritten, and hands its children to the copy. */
static struct node *set_aside(struct arena *arena, const struct node *member)
{
	struct node *copy = arena_copy(arena, member, sizeof(*member));
	for (struct node *child = copy->first; child; child = child->next)
		child->parent = copy;
	return copy;
}

static inline void put_member(struct builder *builder, struct node *map, struct map *index,
                              const char *key, size_t length, struct node *value)
{
	struct node *old = existing_member(builder, map, index, key);
	if (!old) {
		node_add_measured(map, key, length, value);
		if (index->count)
			map_put(builder->arena, index, key, value);
		return;
	}
	if (!(old->flags & NODE_MERGED) && !(value->flags & NODE_MERGED))
		PUSH(builder->arena, builder->notes->repeats,
		     (struct repeated_key){old, old->key_at,
		                           builder->depth == 1 ? set_aside(builder->arena, old) : NULL});
	node_overwrite(old, value);
}

RARELY_CALLED static bool merge_into(struct builder *builder, struct node *map, struct map *index,
                                     struct node *value)
{
	LIST(struct node *) sources = {0};
	if (value->type == NODE_LIST && !(value->flags & NODE_ALIASED)) {
		for (struct node *item = value->first; item; item = item->next)
			PUSH(builder->arena, sources, item);
	} else {
		PUSH(builder->arena, sources, value);
	}
	/* Backwards, because the first of several sources wins. */
	while (sources.count) {
		struct node *source = sources.items[--sources.count];
		if (source->type != NODE_MAP)
			return refuse(builder, YAML_DIALECT, source->at, "<< needs a map or a list of maps",
			              "point it at an anchored map");
		/* The members are moved, so no anchor may still hold them. */
		if (!(source->flags & NODE_ALIASED) || value->flags & NODE_ANCHORED)
			source = copy_within_limits(builder, source, source->at);
		if (!source)
			return false;
		for (struct node *member = source->first, *next; member; member = next) {
			next = member->next;
			member->flags |= NODE_MERGED;
			put_member(builder, map, index, member->key, member->key_length, member);
		}
	}
	return true;
}

static bool is_merge_key(const yaml_event_t *event)
{
	if (event->type != YAML_SCALAR_EVENT || event->data.scalar.length != strlen("<<") ||
	    !text_equal((char *)event->data.scalar.value, "<<"))
		return false;
	return event->data.scalar.plain_implicit ||
	       text_equal((char *)event->data.scalar.tag, "tag:yaml.org,2002:merge");
}

/* Nearly every key is a bare word, which needs no node of its own. NULL for any other. */
FLATTENED static const char *bare_key(struct builder *builder)
{
	const yaml_event_t *event = &builder->event;
	if (event->type != YAML_SCALAR_EVENT || event->data.scalar.anchor || event->data.scalar.tag ||
	    event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE || builder->is_rewritten)
		return NULL;
	const char *text = (const char *)event->data.scalar.value;
	if (!scalar_is_surely_text(text) || (builder->flow_depth && strchr(text, '?')))
		return NULL;
	return arena_strndup(builder->arena, text, event->data.scalar.length);
}

static bool build_member(struct builder *builder, struct node *map, struct map *index)
{
	struct position key_at = yaml_position(&builder->text, builder->event.start_mark);
	bool merges = is_merge_key(&builder->event);
	const char *name = bare_key(builder);
	size_t length = name ? builder->event.data.scalar.length : 0;
	const struct node *key = name ? NULL : build_node(builder);
	struct node *value = (name || key) && advance(builder) ? build_node(builder) : NULL;
	if (!value)
		return false;
	if (merges)
		return merge_into(builder, map, index, value);
	name = key ? node_scalar(builder->arena, key) : name;
	if (key && !name)
		return refuse(builder, YAML_DIALECT, key_at,
		              arena_printf(builder->arena, "a key is %s", node_type_name(key->type)),
		              "put the key, or a value that starts with {, in quotes");
	value->key_at = key_at;
	value->flags &= ~(unsigned)NODE_MERGED;
	put_member(builder, map, index, name, key ? strlen(name) : length, value);
	return true;
}

static struct node *build_collection(struct builder *builder, enum node_type type, bool flow,
                                     struct position at)
{
	if (++builder->depth > YAML_MAX_DEPTH)
		return refuse_depth(builder, at);
	struct node *node = node_new(builder->arena, type);
	struct map index = {0};
	node->flags = flow ? NODE_FLOW : 0;
	builder->flow_depth += flow;
	while (advance(builder)) {
		if (ends_collection(&builder->event)) {
			builder->depth--;
			builder->flow_depth -= flow;
			if (flow)
				builder->last_end = yaml_position(&builder->text, builder->event.end_mark);
			node->end = builder->last_end;
			return node;
		}
		struct node *item = type == NODE_LIST ? build_node(builder) : NULL;
		if (item)
			node_add(node, NULL, item);
		else if (type == NODE_LIST || !build_member(builder, node, &index))
			break;
	}
	return NULL;
}

static struct node *build_node(struct builder *builder)
{
	const yaml_event_t *event = &builder->event;
	struct position at = yaml_position(&builder->text, event->start_mark);
	builder->last_end = yaml_position(&builder->text, event->end_mark);
	if (event->type == YAML_ALIAS_EVENT)
		return expand_alias(builder, at);

	/* Scalars and both collections begin with the same two members, the anchor and the tag. */
	const char *anchor = arena_strdup(builder->arena, (const char *)event->data.scalar.anchor);
	bool decorated = anchor || event->data.scalar.tag;
	if (anchor)
		map_put(builder->arena, &builder->anchors, anchor, &unfinished);
	struct node *node;
	if (event->type == YAML_SCALAR_EVENT)
		node = build_scalar(builder, at);
	else if (event->type == YAML_SEQUENCE_START_EVENT)
		node = build_collection(builder, NODE_LIST,
		                        event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE, at);
	else
		node = build_collection(builder, NODE_MAP,
		                        event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE, at);
	if (!node)
		return NULL;
	node->at = at;
	node->flags |= decorated ? NODE_ANCHORED : 0;
	/* A shallow copy, since a repeated key overwrites the node that it replaces. */
	if (anchor && map_get(&builder->anchors, anchor) == &unfinished)
		map_put(builder->arena, &builder->anchors, anchor,
		        arena_copy(builder->arena, node, sizeof(*node)));
	return node;
}

static void note_unread_rest(struct builder *builder)
{
	yaml_event_delete(&builder->event);
	bool parsed = yaml_parser_parse(&builder->parser, &builder->event);
	if ((!parsed || builder->event.type != YAML_STREAM_END_EVENT) &&
	    !builder->notes->unread_at.line)
		builder->notes->unread_at = yaml_position(
			&builder->text, parsed ? builder->event.start_mark : builder->parser.problem_mark);
}

static struct node *build_document(struct builder *builder)
{
	do {
		if (!advance(builder) || builder->event.type == YAML_STREAM_END_EVENT)
			return NULL;
	} while (builder->event.type != YAML_DOCUMENT_START_EVENT);
	struct node *root = advance(builder) ? build_node(builder) : NULL;
	if (!root || !advance(builder))
		return NULL;
	note_unread_rest(builder);
	return root->type == NODE_NULL ? NULL : root;
}

static struct node *parse(struct builder *builder)
{
	const struct yaml_text *text = &builder->text;
	if (!yaml_parser_initialize(&builder->parser))
		return refuse(builder, YAML_LIMIT, text->start, "out of memory", "split the file");
	yaml_parser_set_input_string(&builder->parser, (const unsigned char *)text->bytes,
	                             text->length);
	yaml_parser_set_encoding(&builder->parser, YAML_UTF8_ENCODING);
	struct node *root = build_document(builder);
	yaml_event_delete(&builder->event);
	yaml_parser_delete(&builder->parser);
	return root;
}

struct node *yaml_tree_parse(struct arena *arena, struct yaml_text text, struct yaml_notes *notes)
{
	struct yaml_notes before = *notes;
	struct builder builder = {.arena = arena, .text = text, .notes = notes};
	struct node *root = text.length ? parse(&builder) : NULL;
	if (!builder.may_need_compat)
		return root;
	*notes = before;
	builder = (struct builder){
		.arena = arena, .text = yaml_compat(arena, text), .notes = notes, .is_rewritten = true};
	return parse(&builder);
}
