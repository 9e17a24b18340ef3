#include "core/document/manifest.h"

#include <iconv.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/document/json.h"
#include "core/document/pasted.h"
#include "core/document/yaml_compat.h"
#include "core/document/yaml_syntax.h"

#define GZIP_MARK "\x1F\x8B"

/* libyaml compares each %TAG line with all those before it. */
enum { MAX_DIRECTIVES = 100 };

static bool begins(const char *bytes, size_t length, const char *prefix)
{
	return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
		at++;
	return at;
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
	for (const char *end = text + length; (text = skip_ascii(text, end)) < end;) {
		size_t size = utf8_next(text, (size_t)(end - text), &character);
		if (size == 1)
			return false;
		text += size;
	}
	return true;
}

static bool starts_with_brace(const char *text, size_t length)
{
	const char *first = skip_blanks(text, text + length);
	return first < text + length && *first == '{';
}

struct manifest manifest_decode(struct arena *arena, const char *bytes, size_t length)
{
	struct manifest manifest = {.text = bytes ? bytes : "", .length = length};
	if (begins(manifest.text, length, GZIP_MARK))
		return (struct manifest){.text = "",
		                         .transcoded = true,
		                         .notes.fault = {"the file is compressed with gzip",
		                                         "unpack it first, or pipe it through gunzip",
		                                         {1, 1},
		                                         YAML_SYNTAX}};
	if (begins(manifest.text, length, "\xFF\xFE") || begins(manifest.text, length, "\xFE\xFF")) {
		decode_utf16(arena, &manifest);
	} else if (begins(manifest.text, length, BYTE_ORDER_MARK)) {
		manifest.text += 3;
		manifest.length -= 3;
	}
	const char *nul = memchr(manifest.text, '\0', manifest.length);
	if (nul)
		manifest.notes.fault = (struct yaml_fault){
			"the file holds NUL bytes: it is binary, or UTF-16 with no byte order mark",
			"save it as UTF-8",
			position_after((struct position){1, 1}, manifest.text, (size_t)(nul - manifest.text)),
			YAML_SYNTAX};
	if (!is_utf8(manifest.text, manifest.length)) {
		manifest.text = utf8_text(arena, manifest.text, manifest.length);
		manifest.length = strlen(manifest.text);
		manifest.transcoded = true;
	}
	manifest.is_json = starts_with_brace(manifest.text, manifest.length);
	return manifest;
}

/* The list's kind and apiVersion alone, so that each item need not search a long map for them. */
static const struct node *list_heading(struct arena *arena, const struct node *list)
{
	struct node *heading = node_new(arena, NODE_MAP);
	node_add(heading, "kind", node_new_string(arena, node_text(list, "kind")));
	node_add(heading, "apiVersion", node_new_string(arena, node_text(list, "apiVersion")));
	return heading;
}

static void add_objects(struct arena *arena, struct manifest *manifest, struct node *node)
{
	const struct node *items = node_member(node, "items");
	if (!node_is(items, NODE_LIST) && !node_is(items, NODE_NULL)) {
		PUSH(arena, manifest->objects, node);
		return;
	}
	const struct node *heading = list_heading(arena, node);
	for (struct node *item = items->first; item; item = item->next) {
		node_inherit_kind(arena, item, heading);
		add_objects(arena, manifest, item);
	}
}

static void add_document(struct arena *arena, struct manifest *manifest, struct yaml_text piece)
{
	/* Files joined by cat keep their marks. */
	if (begins(piece.bytes, piece.length, BYTE_ORDER_MARK)) {
		piece.bytes += strlen(BYTE_ORDER_MARK);
		piece.length -= strlen(BYTE_ORDER_MARK);
	}
	/* kubectl ends the last line, which a block scalar at the end of the file shows. */
	if (piece.length && piece.bytes[piece.length - 1] != '\n') {
		char *ended = arena_alloc(arena, piece.length + 1);
		memcpy(ended, piece.bytes, piece.length);
		ended[piece.length++] = '\n';
		piece.bytes = ended;
	}
	size_t first_repeat = manifest->notes.repeats.count;
	struct node *root = yaml_tree_parse(arena, piece, &manifest->notes);
	if (!piece.is_json)
		explain_paste(arena, piece, root, &manifest->notes.fault);
	if (!root || manifest->notes.fault.message)
		return;
	document_list roots = {&root, 1, 1};
	if (manifest->separates && manifest->notes.repeats.count > first_repeat)
		roots = appended_documents(arena, root, &manifest->notes, first_repeat);
	EACH(document, roots) {
		PUSH(arena, manifest->documents, document);
		add_objects(arena, manifest, document);
		if (document != roots.items[0])
			PUSH(arena, manifest->appended, document);
	}
}

static bool only_comment(const char *at, const char *end)
{
	at = skip_blanks(at, end);
	while (begins(at, (size_t)(end - at), NO_BREAK_SPACE))
		at = skip_blanks(at + strlen(NO_BREAK_SPACE), end);
	return at == end || *at == '#';
}

static void refuse_line(struct manifest *manifest, struct position at, const char *message,
                        const char *hint)
{
	manifest->notes.fault = (struct yaml_fault){message, hint, at, YAML_DIALECT};
}

/* Whether the text, which follows a line break, may have a line that starts with --- or %. */
static bool may_have_marked_line(const char *start, const char *end)
{
	for (const char *at = start; (at = memchr(at, '-', (size_t)(end - at))); at++)
		if (at[-1] == '\n' && begins(at, (size_t)(end - at), "---"))
			return true;
	return memchr(start, '%', (size_t)(end - start));
}

/* kubectl cuts at every line that starts with three dashes, before it parses anything. */
static void parse_yaml_stream(struct arena *arena, struct manifest *manifest,
                              struct yaml_text piece)
{
	const char *end = piece.bytes + piece.length, *next;
	const struct yaml_fault *fault = &manifest->notes.fault;
	int number = piece.start.line, directives = 0;
	bool has_content = false, has_lines = false;
	for (const char *line = piece.bytes; line < end && !fault->message; line = next, number++) {
		next = memchr(line, '\n', (size_t)(end - line));
		next = next ? next + 1 : end;
		if (*line == '%' && !begins(line, (size_t)(next - line), "% ") &&
		    (!has_content || ++directives > MAX_DIRECTIVES)) {
			refuse_line(manifest, (struct position){number, 1}, "kubectl refuses YAML directives",
			            "remove this line");
		} else if (*line != '-' || !begins(line, (size_t)(next - line), "---")) {
			bool is_first = !has_content && !only_comment(line, next);
			/* The lines of the last document need not be counted. */
			if (is_first && !may_have_marked_line(next, end))
				break;
			has_content |= is_first;
			has_lines = true;
		} else if (!only_comment(line + 3, next)) {
			refuse_line(manifest, (struct position){number, 4},
			            "kubectl allows only a comment after ---",
			            "start the document on the next line");
		} else if (!has_lines && begins(line, (size_t)(next - line), "---#")) {
			refuse_line(manifest, (struct position){number, 4},
			            "kubectl needs a space between --- and this comment", "add the space");
		} else {
			piece.length = (size_t)(line - piece.bytes);
			add_document(arena, manifest, piece);
			piece = (struct yaml_text){.bytes = next, .start = {number + 1, 1}};
			has_content = false;
			/* A separator with nothing before it stays, as the first line of the next piece. */
			has_lines = !has_lines;
		}
	}
	piece.length = (size_t)(end - piece.bytes);
	if (!fault->message)
		add_document(arena, manifest, piece);
}

static void skip_to(struct yaml_text *rest, const char *at)
{
	size_t length = (size_t)(at - rest->bytes);
	rest->start = position_after(rest->start, rest->bytes, length);
	rest->bytes = at;
	rest->length -= length;
}

/* cJSON finds where the value ends; libyaml then reads it again, for the positions. */
static bool take_json_value(struct arena *arena, struct manifest *manifest, struct yaml_text *rest)
{
	struct arena scratch = {0};
	size_t used;
	bool parsed = json_parse_value(&scratch, rest->bytes, rest->length, &used);
	if (parsed) {
		struct yaml_text value = {rest->bytes, used, rest->start, true};
		add_document(arena, manifest, json_compat(&scratch, value));
		skip_to(rest, rest->bytes + used);
	}
	arena_release(&scratch);
	return parsed;
}

/* What is not JSON is tried as YAML, unless two JSON values came before it. */
static void parse_json_stream(struct arena *arena, struct manifest *manifest,
                              struct yaml_text whole)
{
	const char *end = whole.bytes + whole.length;
	struct yaml_text rest = whole;
	size_t values = 0;
	for (;; values++) {
		skip_to(&rest, skip_blanks(rest.bytes, end));
		if (!rest.length || manifest->notes.fault.message)
			return;
		if (!take_json_value(arena, manifest, &rest))
			break;
	}
	if (values > 1 || (values && strchr(",]}", *rest.bytes))) {
		if (!explain_paste_in_json(arena, rest, &manifest->notes.fault))
			refuse_line(manifest, rest.start, "not valid JSON: this is not a whole value",
			            "check the commas and the closing brackets");
		return;
	}
	manifest->is_json = false;
	parse_yaml_stream(arena, manifest, values ? rest : whole);
}

static struct manifest parse(struct arena *arena, struct manifest manifest, bool separates)
{
	manifest.separates = separates;
	if (manifest.notes.fault.message)
		return manifest;
	struct yaml_text whole = {manifest.text, manifest.length, {1, 1}, false};
	if (manifest.is_json)
		parse_json_stream(arena, &manifest, whole);
	else
		parse_yaml_stream(arena, &manifest, whole);
	return manifest;
}

struct manifest manifest_parse(struct arena *arena, const char *bytes, size_t length)
{
	return parse(arena, manifest_decode(arena, bytes, length), false);
}

struct manifest manifest_parse_all(struct arena *arena, const char *bytes, size_t length)
{
	return parse(arena, manifest_decode(arena, bytes, length), true);
}

struct manifest manifest_parse_decoded(struct arena *arena, const char *text, size_t length)
{
	return parse(arena,
	             (struct manifest){
					 .text = text, .length = length, .is_json = starts_with_brace(text, length)},
	             true);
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
