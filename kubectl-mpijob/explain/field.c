#include "kubectl-mpijob/explain/field.h"

#include <math.h>

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/explain/field_notes.h"
#include "kubectl-mpijob/explain/field_path.h"

enum { INDENT = 2, LABEL_WIDTH = 12, EXAMPLE_INDENT = 4, WIDEST_NAME = 32 };

static const char *type_text(struct arena *arena, const struct shape *shape)
{
	if (shape->element)
		return arena_printf(arena, "%s of %s", shape_type_word(shape->type),
		                    type_text(arena, shape->element));
	return shape->is_quantity ? "quantity" : shape_type_word(shape->type);
}

static void add_bounds(struct arena *arena, struct node *limits, const char *what,
                       struct bounds bounds)
{
	if (!isinf(bounds.least) || !isinf(bounds.most))
		node_add(
			limits, NULL,
			node_new_string(arena, arena_printf(arena, "%s%s", bounds_text(arena, bounds), what)));
}

static struct node *limits_of(struct arena *arena, const struct shape *shape)
{
	struct node *limits = node_new(arena, NODE_LIST);
	add_bounds(arena, limits, "", shape->value);
	add_bounds(arena, limits, shape->type == SHAPE_STRING ? " characters" : " items", shape->size);
	const char *limit = NULL;
	if (shape->pattern && !shape->is_quantity)
		limit = arena_printf(arena, "matches %s", shape->pattern->source);
	else if (shape->unique)
		limit = "no item twice";
	else if (shape->keys.count)
		limit = arena_printf(arena, "no two items with the same %s",
		                     text_join(arena, shape->keys, " and ", SIZE_MAX));
	if (limit)
		node_add(limits, NULL, node_new_string(arena, limit));
	return limits;
}

/* The releases whose tables have the field, as a range for each API version. */
static struct node *releases_of(struct arena *arena, const struct field_path *path)
{
	struct node *ranges = node_new(arena, NODE_LIST);
	struct map by_name = {0};
	EACH(table, builtin_tables()->kinds) {
		if (!text_equal(table->kind, path->table->kind) ||
		    !text_equal(table->group, path->table->group) || !table_has_path(arena, table, path))
			continue;
		const char *name =
			arena_printf(arena, "%s %s", project_name(table->project), table->api_version);
		const char *release = version_text(arena, table->release);
		struct node *range = map_get(&by_name, name);
		if (!range) {
			range = node_add(ranges, NULL, node_new(arena, NODE_MAP));
			map_put(arena, &by_name, name, range);
			node_add(range, "project", node_new_string(arena, project_name(table->project)));
			node_add(range, "apiVersion", node_new_string(arena, table->api_version));
			node_add(range, "first", node_new_string(arena, release));
		}
		node_set(range, "last", node_new_string(arena, release));
	}
	return ranges;
}

static struct node *fields_of(struct arena *arena, const struct shape *shape)
{
	struct node *fields = node_new(arena, NODE_LIST);
	const struct record *record = innermost_shape(shape)->record;
	for (size_t i = 0; record && i < record->count; i++) {
		const struct field *field = &record->items[i];
		struct node *item = node_add(fields, NULL, node_new(arena, NODE_MAP));
		node_add(item, "name", node_new_string(arena, field->name));
		node_add(item, "type", node_new_string(arena, type_text(arena, field->shape)));
		node_add(item, "required", node_new_boolean(arena, field->required));
	}
	return fields;
}

/* The JSON form, which the text form is then written from. */
static struct node *describe(struct arena *arena, const struct field_path *path)
{
	struct field_note note =
		field_note_for(path->table->api_version, path->table->kind, path->general);
	const struct shape *shape = path->shape;
	const char *const texts[][2] = {
		{"kind", path->table->kind},
		{"apiVersion", path->table->api_version},
		{"release", table_origin(arena, path->table)},
		{"path", path->exact},
		{"type", type_text(arena, shape)},
		{"meaning", note.meaning},
		{"pitfall", note.pitfall},
		{"example", note.example},
	};
	struct node *field = node_new(arena, NODE_MAP);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		node_add(field, texts[i][0], node_new_string(arena, texts[i][1]));
	node_add(field, "required", node_new_boolean(arena, path->required));
	node_add(field, "default",
	         shape->default_value ? node_copy(arena, shape->default_value)
	                              : node_new(arena, NODE_NULL));
	struct node *allowed = node_add(field, "allowed", node_new(arena, NODE_LIST));
	EACH(choice, innermost_shape(shape)->choices)
		node_add(allowed, NULL, node_new_string(arena, choice));
	node_add(field, "limits", limits_of(arena, shape));
	node_add(field, "releases", releases_of(arena, path));
	node_add(field, "fields", fields_of(arena, shape));
	return field;
}

static void add_row(struct page *page, const char *label, const char *text)
{
	if (text_empty(text))
		return;
	page_pad(page, INDENT);
	page_add(page, TONE_FAINT, "%s", label);
	page_pad(page, LABEL_WIDTH);
	page_wrap(page, TONE_PLAIN, LABEL_WIDTH, "%s", text);
	page_end_line(page);
}

static const char *joined(struct arena *arena, const struct node *list, const char *last)
{
	string_list words = {0};
	EACH_CHILD(item, list)
		PUSH(arena, words, item->text);
	return text_join(arena, words, last, SIZE_MAX);
}

static void add_facts(struct arena *arena, struct page *page, const struct node *field)
{
	add_row(page, "type",
	        arena_printf(arena, "%s%s", node_text(field, "type"),
	                     node_get(field, "required")->boolean ? ", required" : ""));
	if (node_get(field, "default"))
		add_row(page, "default", json_text(arena, node_get(field, "default")));
	add_row(page, "allowed", joined(arena, node_get(field, "allowed"), " or "));
	add_row(page, "limits", joined(arena, node_get(field, "limits"), "; "));
	EACH_CHILD(range, node_get(field, "releases")) {
		const char *first = node_text(range, "first"), *last = node_text(range, "last");
		bool single = text_equal(first, last);
		add_row(page, range == range->parent->first ? "releases" : "",
		        arena_printf(arena, "%s %s%s%s, as %s", node_text(range, "project"), first,
		                     single ? "" : " to ", single ? "" : last,
		                     node_text(range, "apiVersion")));
	}
}

static void add_heading(struct page *page, const char *heading)
{
	page_end_line(page);
	page_add(page, TONE_STRONG, "%s", heading);
}

static void add_paragraph(struct page *page, const char *heading, const char *text)
{
	if (!text)
		return;
	add_heading(page, heading);
	page_wrap(page, TONE_PLAIN, 0, "%s", text);
	page_end_line(page);
}

static void print_text(struct arena *arena, const struct node *field)
{
	struct page page = page_for(stdout);
	page_wrap(&page, TONE_STRONG, INDENT, "%s %s", node_text(field, "kind"),
	          node_text(field, "path"));
	page_end_line(&page);
	add_row(&page, "from",
	        arena_printf(arena, "%s, in %s", node_text(field, "apiVersion"),
	                     node_text(field, "release")));
	add_facts(arena, &page, field);
	add_paragraph(&page, "", node_text(field, "meaning"));
	add_paragraph(&page, "Pitfall: ", node_text(field, "pitfall"));
	if (node_text(field, "example")) {
		add_heading(&page, "Example:");
		page_end_line(&page);
		page_block(&page, TONE_PLAIN, EXAMPLE_INDENT, node_text(field, "example"));
	}
	EACH_CHILD(inner, node_get(field, "fields")) {
		if (inner == inner->parent->first) {
			add_heading(&page, "Fields:");
			page_end_line(&page);
		}
		page_pad(&page, INDENT);
		page_add(&page, TONE_PLAIN, "%-*s ", WIDEST_NAME, node_text(inner, "name"));
		page_add(&page, TONE_FAINT, "%s%s", node_text(inner, "type"),
		         node_get(inner, "required")->boolean ? ", required" : "");
		page_end_line(&page);
	}
	page_print(&page, stdout);
}

bool explain_field(struct arena *arena, const struct field_request *request,
                   struct failure *failure)
{
	struct field_path path;
	if (!field_path_resolve(arena, request, &path, failure))
		return false;
	struct node *document = node_new(arena, NODE_MAP);
	const struct node *field = node_add(document, "field", describe(arena, &path));
	if (!request->as_json) {
		print_text(arena, field);
		return true;
	}
	json_print(document, JSON_INDENTED);
	return true;
}
