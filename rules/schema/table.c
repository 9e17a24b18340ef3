#include "rules/schema/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"

/* The text comes from the importer alone, so it is trusted. It is cut into words in place. */
struct loader {
	struct arena *arena;
	struct tables *tables;
	const struct tables *base;
	struct map patterns, validations, shapes;
	struct record *record; /* the one that field lines add to */
	struct field *next_field;
};

const char *shape_type_word(enum shape_type type)
{
	static const char *const words[] = {"any",           "string", "integer", "number", "boolean",
	                                    "int-or-string", "list",   "map",     "object"};
	return words[type];
}

static char *cut(char **rest, char separator)
{
	char *piece = *rest, *end = strchr(piece, separator);
	*rest = end ? end + 1 : piece + strlen(piece);
	if (end)
		*end = '\0';
	return piece;
}

static char *unescape(char *word)
{
	char *to = strchr(word, '%');
	if (!to)
		return word;
	for (const char *from = to; *from;) {
		bool escaped = *from == '%';
		*to++ = (char)(escaped ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
		from += escaped ? strlen("%20") : 1;
	}
	*to = '\0';
	return word;
}

static string_list read_words(struct arena *arena, char *text)
{
	string_list words = {0};
	while (*text)
		PUSH(arena, words, unescape(cut(&text, ',')));
	return words;
}

static void read_attribute(struct loader *loader, struct shape *shape, char *value)
{
	const char *name = cut(&value, '=');
	shape->nullable |= text_equal(name, "nullable");
	shape->open |= text_equal(name, "open");
	shape->unique |= text_equal(name, "unique");
	if (text_equal(name, "format"))
		shape->format = unescape(value);
	else if (text_equal(name, "default") && unescape(value))
		shape->default_value = json_parse(loader->arena, value, strlen(value));
	else if (text_equal(name, "enum"))
		shape->choices = read_words(loader->arena, value);
	else if (text_equal(name, "keys"))
		shape->keys = read_words(loader->arena, value);
	else if (text_equal(name, "pattern"))
		shape->pattern = map_get(&loader->patterns, value);
	else if (text_equal(name, "rule"))
		PUSH(loader->arena, shape->validations, map_get(&loader->validations, value));
	else if (text_equal(name, "min"))
		shape->value.least = strtod(value, NULL);
	else if (text_equal(name, "max"))
		shape->value.most = strtod(value, NULL);
	else if (text_equal(name, "min-size"))
		shape->size.least = strtod(value, NULL);
	else if (text_equal(name, "max-size"))
		shape->size.most = strtod(value, NULL);
}

/* Most lines repeat a few shapes, so each text is read once. */
static const struct shape *read_shape(struct loader *loader, const char *text)
{
	struct shape *shape = map_get(&loader->shapes, text);
	if (shape)
		return shape;
	shape = NEW(loader->arena, struct shape);
	shape->value = shape->size = (struct bounds){-INFINITY, INFINITY};
	map_put(loader->arena, &loader->shapes, text, shape);
	char *rest = arena_strdup(loader->arena, text);
	const char *type = cut(&rest, ' ');
	if (*type == '@') {
		shape->type = SHAPE_OBJECT;
		shape->record = map_get(&loader->tables->records, type + 1);
		if (!shape->record)
			shape->record = map_get(&loader->base->records, type + 1);
	}
	while (shape->type < SHAPE_OBJECT && !text_equal(type, shape_type_word(shape->type)))
		shape->type++;
	while (*rest && !text_starts(rest, "of "))
		read_attribute(loader, shape, cut(&rest, ' '));
	if (*rest)
		shape->element = read_shape(loader, rest + strlen("of "));
	shape->limits_size = !isinf(shape->size.least) || !isinf(shape->size.most);
	shape->is_quantity = shape->type == SHAPE_INT_OR_STRING && shape->pattern &&
	                     text_contains(shape->pattern->source, "[KMGTPE]i");
	return shape;
}

static bool take_word(char **rest, const char *word_and_space)
{
	bool present = text_starts(*rest, word_and_space);
	*rest += present ? strlen(word_and_space) : 0;
	return present;
}

static void read_field(struct loader *loader, char *line)
{
	struct field *field = loader->next_field++;
	field->name = unescape(cut(&line, ' '));
	field->required = take_word(&line, "required ");
	field->shape = read_shape(loader, line);
	loader->record->count++;
	map_put(loader->arena, &loader->record->by_name, field->name, field);
	if (field->required && !field->shape->default_value)
		PUSH(loader->arena, loader->record->needed, field->name);
}

static void add_table(struct loader *loader, const struct kind_table *table)
{
	table_list *same = map_get(&loader->tables->by_kind, table->kind);
	if (!same) {
		same = NEW(loader->arena, table_list);
		map_put(loader->arena, &loader->tables->by_kind, table->kind, same);
	}
	PUSH(loader->arena, *same, table);
	PUSH(loader->arena, loader->tables->kinds, table);
}

static void read_kind(struct loader *loader, char *line)
{
	struct kind_table *table = NEW(loader->arena, struct kind_table);
	table->project = project_named(cut(&line, ' '));
	const char *release = cut(&line, ' ');
	if (table->project != PROJECT_COUNT)
		version_parse(table->project, release, &table->release);
	table->api_version = unescape(cut(&line, ' '));
	table->group =
		arena_strndup(loader->arena, table->api_version, strcspn(table->api_version, "/"));
	table->kind = unescape(cut(&line, ' '));
	table->plural = unescape(cut(&line, ' '));
	table->namespaced = take_word(&line, "namespaced ");
	table->drops_status = take_word(&line, "status ");
	table->deprecated = take_word(&line, "deprecated ");
	table->shape = read_shape(loader, line);
	add_table(loader, table);
}

static void read_line(struct loader *loader, char *line)
{
	if (*line == '\t' && loader->record) {
		read_field(loader, line + 1);
	} else if (take_word(&line, "object ")) {
		loader->record = NEW(loader->arena, struct record);
		loader->record->items = loader->next_field;
		map_put(loader->arena, &loader->tables->records, line, loader->record);
	} else if (take_word(&line, "pattern ")) {
		struct pattern *pattern = NEW(loader->arena, struct pattern);
		map_put(loader->arena, &loader->patterns, cut(&line, ' '), pattern);
		pattern->source = unescape(line);
		PUSH(loader->arena, loader->tables->patterns, pattern);
	} else if (take_word(&line, "rule ")) {
		struct validation *validation = NEW(loader->arena, struct validation);
		map_put(loader->arena, &loader->validations, cut(&line, ' '), validation);
		validation->rule = unescape(cut(&line, '\t'));
		validation->message = text_or(unescape(line), NULL);
	} else if (take_word(&line, "kind ")) {
		read_kind(loader, line);
	}
}

struct tables *tables_load(struct arena *arena, const struct tables *base, const char *text)
{
	static const struct tables none;
	size_t field_count = 0;
	for (const char *tab = strchr(text, '\t'); tab; tab = strchr(tab + 1, '\t'))
		field_count++;
	struct loader loader = {.arena = arena,
	                        .tables = NEW(arena, struct tables),
	                        .base = base ? base : &none,
	                        .next_field = NEW_ARRAY(arena, struct field, field_count)};
	EACH(table, loader.base->kinds)
		add_table(&loader, table);
	for (char *rest = arena_strdup(arena, text); *rest;)
		read_line(&loader, cut(&rest, '\n'));
	return loader.tables;
}

table_list tables_of_kind(const struct tables *tables, const char *kind)
{
	const table_list *same = map_get(&tables->by_kind, kind);
	return same ? *same : (table_list){0};
}

void tables_release(struct tables *tables)
{
	EACH(pattern, tables->patterns)
		pattern_release(pattern);
}

const struct field *shape_field(const struct shape *shape, const char *name)
{
	return shape && shape->record ? map_get(&shape->record->by_name, name) : NULL;
}

FLATTENED const struct shape *shape_member(const struct shape *shape, const struct node *member)
{
	if (!shape->record)
		return shape_child(shape, member->key);
	const struct field *field =
		map_get_bytes(&shape->record->by_name, member->key, member->key_length);
	return field ? field->shape : NULL;
}

const struct shape *shape_child(const struct shape *shape, const char *key)
{
	if (shape && shape->type == (key ? SHAPE_MAP : SHAPE_LIST))
		return shape->element;
	const struct field *field = shape_field(shape, key);
	return field ? field->shape : NULL;
}

const struct shape *shape_at(const struct shape *top, const struct node *root,
                             const struct node *node)
{
	return node == root ? top : shape_child(shape_at(top, root, node->parent), node->key);
}

const char *bounds_text(struct arena *arena, struct bounds bounds)
{
	if (bounds.least == bounds.most)
		return arena_printf(arena, "exactly %.15g", bounds.least);
	if (isinf(bounds.most))
		return arena_printf(arena, "at least %.15g", bounds.least);
	if (isinf(bounds.least))
		return arena_printf(arena, "at most %.15g", bounds.most);
	return arena_printf(arena, "from %.15g to %.15g", bounds.least, bounds.most);
}
