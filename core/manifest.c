#include "core/manifest.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "core/escape.h"
#include "core/file.h"
#include "core/json.h"
#include "core/text.h"

static bool begins(const char *bytes, size_t length, const char *prefix)
{
	return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static void decode_utf16(struct arena *arena, struct manifest *manifest)
{
	size_t left = manifest->length, room = left * 2;
	char *in = (char *)manifest->text, *text = arena_alloc(arena, room + 1), *out = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1 || iconv(converter, &in, &left, &out, &room) == (size_t)-1)
		manifest->notes.fault = (struct yaml_fault){
			"the file starts as UTF-16 and is not", "save it as UTF-8", {1, 1}, YAML_SYNTAX};
	if ((intptr_t)converter != -1)
		iconv_close(converter);
	manifest->text = text;
	manifest->length = (size_t)(out - text);
	manifest->transcoded = true;
}

static bool is_utf8(const char *text, size_t length)
{
	uint32_t character;
	for (size_t at = 0, size; at < length; at += size) {
		size = text[at] & 0x80 ? utf8_next(text + at, length - at, &character) : 1;
		if (size == 1 && text[at] & 0x80)
			return false;
	}
	return true;
}

struct manifest manifest_decode(struct arena *arena, const char *bytes, size_t length)
{
	struct manifest manifest = {.text = bytes ? bytes : "", .length = length};
	if (begins(manifest.text, length, "\xFF\xFE") || begins(manifest.text, length, "\xFE\xFF")) {
		decode_utf16(arena, &manifest);
	} else if (begins(manifest.text, length, "\xEF\xBB\xBF")) {
		manifest.text += 3;
		manifest.length -= 3;
	}
	if (!is_utf8(manifest.text, manifest.length)) {
		struct buffer replaced = {0};
		buffer_add_utf8(&replaced, manifest.text, manifest.length);
		manifest.length = replaced.length;
		manifest.text = buffer_finish(&replaced, arena);
		manifest.transcoded = true;
	}
	size_t at = 0;
	while (at < manifest.length && manifest.text[at] && strchr(" \t\r\n", manifest.text[at]))
		at++;
	manifest.is_json = at < manifest.length && manifest.text[at] == '{';
	return manifest;
}

static void add_objects(struct arena *arena, struct manifest *manifest, struct node *node)
{
	const struct node *items = node_get(node, "items");
	if (!node_is(items, NODE_LIST)) {
		PUSH(arena, manifest->objects, node);
		return;
	}
	for (struct node *item = items->first; item; item = item->next) {
		node_inherit_kind(arena, item, node);
		add_objects(arena, manifest, item);
	}
}

static void add_document(struct arena *arena, struct manifest *manifest, struct yaml_text piece)
{
	/* kubectl ends the last line, which a block scalar at the end of the file shows. */
	if (piece.length && piece.bytes[piece.length - 1] != '\n') {
		char *ended = arena_alloc(arena, piece.length + 1);
		memcpy(ended, piece.bytes, piece.length);
		ended[piece.length++] = '\n';
		piece.bytes = ended;
	}
	struct node *root = yaml_tree_parse(arena, piece, &manifest->notes);
	if (root) {
		PUSH(arena, manifest->documents, root);
		add_objects(arena, manifest, root);
	}
}

static bool only_comment(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
		at++;
	return at == end || *at == '#';
}

/* kubectl cuts at every line that starts with three dashes, before it parses anything. */
static void parse_yaml_stream(struct arena *arena, struct manifest *manifest)
{
	const char *end = manifest->text + manifest->length, *next;
	struct yaml_text piece = {.bytes = manifest->text, .start = {1, 1}};
	struct yaml_fault *fault = &manifest->notes.fault;
	int number = 1;
	bool has_content = false;
	for (const char *line = manifest->text; line < end && !fault->message; line = next, number++) {
		next = memchr(line, '\n', (size_t)(end - line));
		next = next ? next + 1 : end;
		if (!has_content && *line == '%') {
			*fault = (struct yaml_fault){
				"kubectl refuses YAML directives", "remove this line", {number, 1}, YAML_DIALECT};
		} else if (*line != '-' || !begins(line, (size_t)(next - line), "---")) {
			has_content = has_content || !only_comment(line, next);
		} else if (!only_comment(line + 3, next)) {
			*fault = (struct yaml_fault){"kubectl allows only a comment after ---",
			                             "start the document on the next line",
			                             {number, 4},
			                             YAML_DIALECT};
		} else {
			piece.length = (size_t)(line - piece.bytes);
			add_document(arena, manifest, piece);
			piece = (struct yaml_text){.bytes = next, .start = {number + 1, 1}};
			has_content = false;
		}
	}
	piece.length = (size_t)(end - piece.bytes);
	if (!fault->message)
		add_document(arena, manifest, piece);
}

/* JSON writes a character past U+FFFF as two \u escapes, and YAML as one \U. */
static void join_surrogates(struct arena *arena, struct yaml_text *piece)
{
	struct buffer joined = {0};
	for (const char *at = piece->bytes, *end = at + piece->length; at < end;) {
		size_t size = *at == '\\' && at + 1 < end ? 2 : 1;
		if (end - at >= 12 && begins(at, 2, "\\u") && begins(at + 6, 2, "\\u")) {
			unsigned long high = strtoul(arena_strndup(arena, at + 2, 4), NULL, 16);
			unsigned long low = strtoul(arena_strndup(arena, at + 8, 4), NULL, 16);
			if (high >> 10 == 0xD800 >> 10) {
				buffer_printf(&joined, "\\U%08lX",
				              0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
				at += 12;
				continue;
			}
		}
		buffer_add(&joined, at, size);
		at += size;
	}
	piece->length = joined.length;
	piece->bytes = buffer_finish(&joined, arena);
}

static void move_past(struct position *position, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		position->line += text[i] == '\n';
		position->column = text[i] == '\n' ? 1 : position->column + ((text[i] & 0xC0) != 0x80);
	}
}

/* cJSON finds where each value ends; libyaml then reads it again, for the positions. */
static bool parse_json_stream(struct arena *arena, struct manifest *manifest)
{
	LIST(struct yaml_text) pieces = {0};
	struct position position = {1, 1};
	for (const char *at = manifest->text, *end = at + manifest->length; at < end;) {
		size_t used = 1;
		if (!*at || !strchr(" \t\r\n", *at)) {
			struct arena scratch = {0};
			bool parsed = json_parse_value(&scratch, at, (size_t)(end - at), &used);
			arena_release(&scratch);
			if (!parsed)
				return false;
			PUSH(arena, pieces, (struct yaml_text){at, used, position, true});
		}
		move_past(&position, at, used);
		at += used;
	}
	EACH_AT(piece, pieces) {
		if (memchr(piece->bytes, '\\', piece->length))
			join_surrogates(arena, piece);
		if (!manifest->notes.fault.message)
			add_document(arena, manifest, *piece);
	}
	return true;
}

struct manifest manifest_parse(struct arena *arena, const char *bytes, size_t length)
{
	struct manifest manifest = manifest_decode(arena, bytes, length);
	if (manifest.notes.fault.message)
		return manifest;
	manifest.is_json = manifest.is_json && parse_json_stream(arena, &manifest);
	if (!manifest.is_json)
		parse_yaml_stream(arena, &manifest);
	return manifest;
}

bool manifest_is_sound(const struct manifest *manifest, const char *path, struct failure *failure)
{
	const struct yaml_fault *fault = &manifest->notes.fault;
	if (!fault->message)
		return true;
	fail(failure, "%s:%d:%d: %s", path, fault->at.line, fault->at.column, fault->message);
	return fail_hint(failure, "%s", fault->hint);
}

bool manifest_load(struct arena *arena, const char *path, struct manifest *manifest,
                   struct failure *failure)
{
	struct buffer contents = {0};
	if (!file_read(path, MANIFEST_MAX_BYTES, &contents, failure)) {
		buffer_release(&contents);
		return false;
	}
	size_t length = contents.length;
	*manifest = manifest_parse(arena, buffer_finish(&contents, arena), length);
	return manifest_is_sound(manifest, path, failure);
}
