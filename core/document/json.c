#include "core/document/json.h"

#include <cJSON.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"

/* cJSON's allocator is global, so each call names its thread's arena here first. */
static _Thread_local struct arena *cjson_arena;

static void *cjson_allocate(size_t size)
{
	return arena_alloc(cjson_arena, size);
}

static void cjson_free(void *pointer)
{
	(void)pointer;
}

static void install_allocator(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){cjson_allocate, cjson_free});
}

static void cjson_use(struct arena *arena)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, install_allocator);
	cjson_arena = arena;
}

static struct node *from_cjson(struct arena *arena, const cJSON *value)
{
	if (cJSON_IsString(value))
		return node_new_string(arena, value->valuestring);
	if (cJSON_IsNumber(value))
		return node_new_number(arena, value->valuedouble);
	if (cJSON_IsBool(value))
		return node_new_boolean(arena, cJSON_IsTrue(value));
	if (cJSON_IsNull(value))
		return node_new(arena, NODE_NULL);
	struct node *node = node_new(arena, cJSON_IsArray(value) ? NODE_LIST : NODE_MAP);
	for (const cJSON *child = value->child; child; child = child->next)
		if (!text_equal(child->string, "managedFields"))
			node_add(node, child->string, from_cjson(arena, child));
	return node;
}

struct node *json_parse_value(struct arena *arena, const char *text, size_t length, size_t *used)
{
	const char *end = text;
	cjson_use(arena);
	const cJSON *value = cJSON_ParseWithLengthOpts(text, length, &end, false);
	*used = (size_t)(end - text);
	return value ? from_cjson(arena, value) : NULL;
}

struct scanner {
	const char *text;
	size_t at, length;
};

static char peek(struct scanner *scanner)
{
	for (; scanner->at < scanner->length; scanner->at++) {
		char next = scanner->text[scanner->at];
		if (next != ' ' && next != '\n' && next != '\r' && next != '\t')
			return next;
	}
	return '\0';
}

static bool take(struct scanner *scanner, char wanted)
{
	bool found = peek(scanner) == wanted;
	scanner->at += found;
	return found;
}

static struct node *take_value(struct scanner *scanner, struct arena *arena)
{
	size_t used = 0, left = scanner->length - scanner->at;
	struct node *value = json_parse_value(arena, scanner->text + scanner->at, left, &used);
	scanner->at += used;
	return value;
}

struct node *json_parse(struct arena *arena, const char *text, size_t length)
{
	struct scanner scanner = {text, 0, length};
	struct node *value = length ? take_value(&scanner, arena) : NULL;
	peek(&scanner);
	return scanner.at == length ? value : NULL;
}

static bool take_items(struct scanner *scanner, const struct node *list, json_item_visitor *visit,
                       void *context)
{
	if (take(scanner, ']'))
		return true;
	struct arena scratch = {0};
	struct node *item;
	do {
		arena_reset(&scratch);
		item = take_value(scanner, &scratch);
		if (item) {
			node_inherit_kind(&scratch, item, list);
			visit(context, item, &scratch);
		}
	} while (item && take(scanner, ','));
	arena_release(&scratch);
	return item && take(scanner, ']');
}

static bool take_member(struct scanner *scanner, struct arena *arena, struct node *object,
                        json_item_visitor *visit, void *context)
{
	const char *key = node_string(take_value(scanner, arena));
	if (!key || !take(scanner, ':'))
		return false;
	if (text_equal(key, "items") && take(scanner, '[')) {
		node_add(object, key, node_new(arena, NODE_LIST));
		return take_items(scanner, object, visit, context);
	}
	struct node *value = take_value(scanner, arena);
	return value && node_add(object, key, value);
}

struct node *json_parse_list(struct arena *arena, const char *text, size_t length, size_t *used,
                             json_item_visitor *visit, void *context)
{
	struct scanner scanner = {text, 0, length};
	struct node *object = node_new(arena, NODE_MAP);
	bool sound = take(&scanner, '{');
	if (sound && !take(&scanner, '}')) {
		do
			sound = take_member(&scanner, arena, object, visit, context);
		while (sound && take(&scanner, ','));
		sound = sound && take(&scanner, '}');
	}
	if (sound)
		peek(&scanner);
	*used = scanner.at;
	return sound ? object : NULL;
}

static cJSON *to_cjson(struct arena *arena, const struct node *node)
{
	if (node->type == NODE_STRING)
		return cJSON_CreateStringReference(node->text);
	if (node->type == NODE_NULL || (node->type == NODE_FLOAT && !isfinite(node->real)))
		return cJSON_CreateNull();
	/* Raw, because cJSON would round an integer above 2^53. */
	if (node->type != NODE_LIST && node->type != NODE_MAP)
		return cJSON_CreateRaw(node_scalar(arena, node));
	cJSON *collection = node->type == NODE_LIST ? cJSON_CreateArray() : cJSON_CreateObject();
	EACH_CHILD(child, node) {
		if (node->type == NODE_MAP)
			cJSON_AddItemToObjectCS(collection, child->key, to_cjson(arena, child));
		else
			cJSON_AddItemToArray(collection, to_cjson(arena, child));
	}
	return collection;
}

/* cJSON passes on bad UTF-8 and the controls above ASCII; they occur only inside strings. */
static void add_escaping_the_rest(struct buffer *out, const char *text)
{
	for (size_t left = strlen(text); left;) {
		size_t size = 0;
		while (size < left && (unsigned char)text[size] < 0x7F)
			size++;
		uint32_t character = 0;
		if (!size)
			size = utf8_next(text, left, &character);
		if (character && (character == REPLACEMENT_CHARACTER || steers_terminal(character)))
			buffer_printf(out, "\\u%04x", character);
		else
			buffer_add(out, text, size);
		text += size;
		left -= size;
	}
}

void json_write(struct buffer *out, const struct node *node, enum json_layout layout)
{
	struct arena scratch = {0};
	cjson_use(&scratch);
	const char *text = cJSON_PrintBuffered(to_cjson(&scratch, node), 4096, layout == JSON_INDENTED);
	add_escaping_the_rest(out, text ? text : "null");
	arena_release(&scratch);
}

const char *json_text(struct arena *arena, const struct node *node)
{
	struct buffer text = {0};
	json_write(&text, node, JSON_COMPACT);
	return buffer_finish(&text, arena);
}

void json_print(const struct node *node, enum json_layout layout)
{
	struct buffer text = {0};
	json_write(&text, node, layout);
	puts(buffer_text(&text));
	buffer_release(&text);
}

struct node *json_value(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return json_parse(arena, text, strlen(text));
}

const char *json_quoted(struct arena *arena, const char *text)
{
	return json_text(arena, node_new_string(arena, text));
}
