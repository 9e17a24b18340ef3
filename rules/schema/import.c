#include "rules/schema/import.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/objects/kind.h"
#include "rules/schema/table.h"

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
	if (text_empty(text))
		buffer_add_text(out, "%00");
	for (; !text_empty(text); text++) {
		if ((unsigned char)*text <= ' ' || *text == '%' || strchr(special, *text))
			buffer_printf(out, "%%%02X", (unsigned char)*text);
		else
			buffer_add_char(out, *text);
	}
}

static void add_word(struct buffer *out, const char *before, const char *text)
{
	buffer_add_text(out, before);
	add_escaped(out, text, "");
}

static void add_words(struct importer *importer, struct buffer *out, const char *before,
                      const struct node *list)
{
	EACH_CHILD(item, list) {
		buffer_add_text(out, item == list->first ? before : ",");
		add_escaped(out, node_scalar(importer->arena, item), ",");
	}
}

static bool is_on(const struct node *schema, const char *keyword)
{
	return node_boolean(node_get(schema, keyword), false);
}

/* An exclusive bound becomes the next number inside it. */
static void add_bound(struct buffer *out, const char *name, const struct node *bound, double inward)
{
	if (!node_is(bound, NODE_INT) && !node_is(bound, NODE_FLOAT))
		return;
	double value = bound->type == NODE_INT ? (double)bound->integer : bound->real;
	buffer_printf(out, " %s=%.17g", name, inward == 0 ? value : nextafter(value, inward));
}

static void add_bounds(struct buffer *out, const struct node *schema)
{
	add_bound(out, "min", node_get(schema, "minimum"),
	          is_on(schema, "exclusiveMinimum") ? INFINITY : 0);
	add_bound(out, "max", node_get(schema, "maximum"),
	          is_on(schema, "exclusiveMaximum") ? -INFINITY : 0);
	EACH_CHILD(member, schema) {
		if (text_among(member->key, "minLength minItems minProperties"))
			add_bound(out, "min-size", member, 0);
		if (text_among(member->key, "maxLength maxItems maxProperties"))
			add_bound(out, "max-size", member, 0);
	}
}

static const char *pattern_name(struct importer *importer, const char *source)
{
	const char *name = map_get(&importer->pattern_names, source);
	if (name)
		return name;
	name = arena_printf(importer->arena, "%zu", importer->pattern_names.count + 1);
	map_put(importer->arena, &importer->pattern_names, arena_strdup(importer->arena, source), name);
	buffer_printf(&importer->patterns, "pattern %s", name);
	add_word(&importer->patterns, " ", source);
	buffer_add_char(&importer->patterns, '\n');
	return name;
}

/* Spaces stay as they are, so that a rule can be read in the table. */
static void add_sentence(struct buffer *out, const char *text)
{
	for (; *text; text++) {
		if ((unsigned char)*text < ' ' || *text == '%')
			buffer_printf(out, "%%%02X", (unsigned char)*text);
		else
			buffer_add_char(out, *text);
	}
}

static const char *rule_name(struct importer *importer, const struct node *validation)
{
	struct buffer out = {0};
	add_sentence(&out, node_text(validation, "rule"));
	if (importer->keeps_messages && node_text(validation, "message")) {
		buffer_add_char(&out, '\t');
		add_sentence(&out, node_text(validation, "message"));
	}
	const char *line = buffer_finish(&out, importer->arena),
			   *name = map_get(&importer->rule_names, line);
	if (name)
		return name;
	name = arena_printf(importer->arena, "%zu", importer->rule_names.count + 1);
	map_put(importer->arena, &importer->rule_names, line, name);
	buffer_printf(&importer->rules, "rule %s %s\n", name, line);
	return name;
}

static void add_attributes(struct importer *importer, struct buffer *out, const struct node *schema)
{
	const char *list_type = node_text(schema, "x-kubernetes-list-type");
	if (is_on(schema, "nullable"))
		buffer_add_text(out, " nullable");
	if (text_equal(list_type, "set"))
		buffer_add_text(out, " unique");
	if (text_equal(list_type, "map"))
		add_words(importer, out, " keys=", node_get(schema, "x-kubernetes-list-map-keys"));
	if (node_text(schema, "format"))
		add_word(out, " format=", node_text(schema, "format"));
	if (!text_empty(node_text(schema, "pattern")))
		add_word(out, " pattern=", pattern_name(importer, node_text(schema, "pattern")));
	add_words(importer, out, " enum=", node_get(schema, "enum"));
	add_bounds(out, schema);
	/* A rule that speaks of the old value is for updates. */
	EACH_CHILD(validation, node_get(schema, "x-kubernetes-validations"))
		if (node_text(validation, "rule") &&
		    !text_contains(node_text(validation, "rule"), "oldSelf"))
			add_word(out, " rule=", rule_name(importer, validation));
	if (node_get(schema, "default"))
		add_word(out, " default=", json_text(importer->arena, node_get(schema, "default")));
}

/* Objects are named after the first field that held them, and numbered. */
static const char *object_name(struct importer *importer, const char *field, const char *lines)
{
	const char *name = map_get(&importer->object_names, lines);
	if (name)
		return name;
	struct buffer escaped = {0};
	add_word(&escaped, "", field);
	const char *stem = buffer_finish(&escaped, importer->arena);
	size_t *count = map_get(&importer->name_counts, stem);
	if (!count) {
		count = NEW(importer->arena, size_t);
		map_put(importer->arena, &importer->name_counts, stem, count);
	}
	name = arena_printf(importer->arena, "%s.%zu", stem, ++*count);
	map_put(importer->arena, &importer->object_names, lines, name);
	buffer_printf(&importer->objects, "object %s\n%s", name, lines);
	return name;
}

struct field_line {
	const char *name, *shape;
	bool required;
};

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct field_line *)left)->name,
	              ((const struct field_line *)right)->name);
}

static const char *import_shape(struct importer *importer, const char *name,
                                const struct node *schema, bool resource, bool open);

/* The API server reads the three fields of every resource itself, whatever the schema says. */
static const char *import_object(struct importer *importer, const char *name,
                                 const struct node *schema, bool resource)
{
	struct arena *arena = importer->arena;
	struct map required = {0};
	EACH_CHILD(item, node_get(schema, "required"))
		if (node_string(item))
			map_put(arena, &required, item->text, item);
	LIST(struct field_line) fields = {0};
	if (resource) {
		PUSH(arena, fields, (struct field_line){"apiVersion", "string", false});
		PUSH(arena, fields, (struct field_line){"kind", "string", false});
		PUSH(arena, fields, (struct field_line){"metadata", "@ObjectMeta", false});
	}
	EACH_CHILD(property, node_get(schema, "properties")) {
		if (!property->key || (resource && text_among(property->key, "apiVersion kind metadata")))
			continue;
		const char *shape = import_shape(importer, property->key, property, false, false);
		PUSH(arena, fields,
		     (struct field_line){property->key, shape, map_get(&required, property->key)});
	}
	SORT(fields, by_name);
	struct buffer lines = {0};
	EACH_AT(field, fields) {
		add_word(&lines, "\t", field->name);
		buffer_printf(&lines, " %s%s\n", field->required ? "required " : "", field->shape);
	}
	return object_name(importer, name, buffer_finish(&lines, arena));
}

static enum shape_type type_of(const struct node *schema)
{
	const char *word = node_text(schema, "type");
	if (is_on(schema, "x-kubernetes-int-or-string"))
		return SHAPE_INT_OR_STRING;
	if (text_equal(word, "array"))
		return SHAPE_LIST;
	if (text_equal(word, "object"))
		return node_is(node_get(schema, "additionalProperties"), NODE_MAP) ? SHAPE_MAP
		                                                                   : SHAPE_OBJECT;
	enum shape_type type = SHAPE_BOOLEAN;
	while (type > SHAPE_ANY && !text_equal(word, shape_type_word(type)))
		type--;
	return type;
}

static const char *import_shape(struct importer *importer, const char *name,
                                const struct node *schema, bool resource, bool open)
{
	enum shape_type type = resource ? SHAPE_OBJECT : type_of(schema);
	resource = resource || is_on(schema, "x-kubernetes-embedded-resource");
	open = open || is_on(schema, "x-kubernetes-preserve-unknown-fields") ||
	       is_on(schema, "additionalProperties");
	struct buffer out = {0};
	if (type == SHAPE_OBJECT)
		buffer_printf(&out, "@%s%s", import_object(importer, name, schema, resource),
		              open ? " open" : "");
	else
		buffer_add_text(&out, shape_type_word(type));
	add_attributes(importer, &out, schema);
	if (type == SHAPE_LIST || type == SHAPE_MAP) {
		const struct node *element =
			node_get(schema, type == SHAPE_LIST ? "items" : "additionalProperties");
		buffer_printf(&out, " of %s",
		              import_shape(importer, name, element, false, open && type == SHAPE_LIST));
	}
	return buffer_finish(&out, importer->arena);
}

static bool import_version(struct importer *importer, const char *origin, const struct node *spec,
                           const struct node *version)
{
	const struct node *schema = node_find(version, "schema.openAPIV3Schema");
	const char *group = node_text(spec, "group"), *kind = node_text(spec, "names.kind");
	const char *name = node_text(version, "name");
	if (!node_is(schema, NODE_MAP) || !group || !kind || !name || !is_on(version, "served"))
		return false;
	const char *shape = import_shape(importer, kind, schema, true, false);
	struct buffer *out = &importer->kinds;
	buffer_printf(out, "kind %s", text_or(origin, "custom -"));
	add_word(out, " ", group);
	add_word(out, "/", name);
	add_word(out, " ", kind);
	add_word(out, " ", node_text(spec, "names.plural"));
	buffer_printf(out, " %s%s%s%s\n",
	              text_equal(node_text(spec, "scope"), "Cluster") ? "" : "namespaced ",
	              node_find(version, "subresources.status") ? "status " : "",
	              is_on(version, "deprecated") ? "deprecated " : "", shape);
	return true;
}

bool import_definitions(struct importer *importer, const char *origin, const char *file,
                        struct node *const *objects, size_t count, struct failure *failure)
{
	bool imported = false;
	importer->keeps_messages = !origin;
	for (size_t i = 0; i < count; i++) {
		const struct node *spec = node_get(objects[i], "spec");
		if (kind_of(objects[i]) == KIND_CRD)
			EACH_CHILD(version, node_get(spec, "versions"))
				imported |= import_version(importer, origin, spec, version);
	}
	if (imported)
		return true;
	fail(failure, "\"%s\" holds no CustomResourceDefinition with a served schema", file);
	return fail_hint(failure, "save one with: kubectl get crd NAME -o yaml");
}

const char *import_finish(struct importer *importer)
{
	struct arena *arena = importer->arena;
	return arena_printf(arena, "%s\n%s\n%s\n%s", buffer_finish(&importer->patterns, arena),
	                    buffer_finish(&importer->rules, arena),
	                    buffer_finish(&importer->objects, arena),
	                    buffer_finish(&importer->kinds, arena));
}
