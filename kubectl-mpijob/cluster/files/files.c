#include "kubectl-mpijob/cluster/files/files.h"

#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/manifest.h"
#include "core/document/yaml_syntax.h"
#include "core/objects/kubernetes_objects.h"
#include "kubectl-mpijob/cluster/files/coverage.h"
#include "kubectl-mpijob/cluster/files/object_files.h"
#include "rules/schema/rules.h"

#define JSON_MAX_BYTES ((size_t)4000 * 1024 * 1024)
#define WHAT_TO_GIVE "give it what \"kubectl get -o json\" or -o yaml prints, or what --save wrote"

struct reader {
	struct intake *intake;
	const char *namespace;
	struct failure *failure;
	bool listed[KIND_COUNT]; /* by a file that is no saved snapshot */
	bool has_saved_snapshot;

	/* The file being read. */
	const char *path;
	struct arena arena;
	bool seen[KIND_COUNT + 1];
	bool is_saved_snapshot;
	const struct node *list; /* set to read again the items that came before their list's kind */
	bool awaits_list_kind;
	bool has_kindless_items;
	bool has_mistyped_object; /* the failure is then filled */
};

static void add_item(void *context, struct node *item, struct arena *scratch)
{
	struct reader *reader = context;
	node_inherit_kind(scratch, item, reader->list);
	const struct node *items = node_get(item, "items");
	const char *kind_name = node_text(item, "kind");
	if (node_is(items, NODE_LIST)) {
		/* An empty PodList says that there are no pods. */
		struct node *typical = node_new(scratch, NODE_MAP);
		node_inherit_kind(scratch, typical, item);
		reader->seen[kind_of(typical)] |= kind_name != NULL;
		for (struct node *inner = items->first; inner; inner = inner->next) {
			node_inherit_kind(scratch, inner, item);
			add_item(reader, inner, scratch);
		}
		return;
	}
	if (!kind_name && reader->awaits_list_kind) {
		reader->has_kindless_items = true;
		return;
	}
	if (reader->has_mistyped_object ||
	    !object_is_identified(scratch, item, reader->path, reader->failure)) {
		reader->has_mistyped_object = true;
		return;
	}
	enum kind kind = kind_of(item);
	reader->seen[kind] |= kind_name != NULL;
	if (kind == KIND_COUNT)
		return;
	struct node *metadata = (struct node *)node_get(item, "metadata");
	if (kind_info(kind)->namespaced && text_empty(node_text(metadata, "namespace")))
		node_set(metadata, "namespace", node_new_string(scratch, reader->namespace));
	intake_add(reader->intake, item, scratch);
}

static bool fail_as_truncated(struct reader *reader)
{
	fail(reader->failure, "\"%s\" is cut short", reader->path);
	return fail_hint(reader->failure, "save or copy it again, to the end");
}

static bool add_document(struct reader *reader, struct node *document)
{
	/* kubectl prints a list's kind after its items, so YAML that was cut has none. */
	if (node_member(document, "items") && !member_meant(document, "kind"))
		return fail_as_truncated(reader);
	add_item(reader, document, &reader->arena);
	const struct node *key = node_get(document, "snapshot");
	if (!key || !node_member(document, "items"))
		return true;
	reader->is_saved_snapshot = true;
	return coverage_read(key, reader->path, reader->intake->snapshot, reader->failure);
}

static bool read_yaml(struct reader *reader, const struct manifest *text)
{
	if (text->length > MANIFEST_MAX_BYTES) {
		fail(reader->failure, "cannot read \"%s\": it is larger than the limit of %d MiB for YAML",
		     reader->path, MANIFEST_MAX_BYTES >> 20);
		return fail_hint(reader->failure, "save it with \"kubectl get -o json\"");
	}
	struct manifest manifest = manifest_parse_all(&reader->arena, text->text, text->length);
	if (!file_reads_whole(&manifest, reader->path, reader->failure))
		return false;
	EACH(document, manifest.documents)
		if (!add_document(reader, document))
			return false;
	return true;
}

static bool ends_inside_a_value(const char *text, size_t length)
{
	int64_t depth = 0;
	bool quoted = false;
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\\')
			i++;
		else if (text[i] == '"')
			quoted = !quoted;
		else if (!quoted)
			depth += (text[i] == '{' || text[i] == '[') - (text[i] == '}' || text[i] == ']');
	}
	return depth > 0;
}

static int line_of(const struct manifest *text, size_t offset)
{
	return position_after((struct position){1, 1}, text->text, offset).line;
}

/* An empty line stands for each that was read, so that messages count from the top of the file. */
static bool read_rest_as_yaml(struct reader *reader, const struct manifest *text, size_t start)
{
	size_t lines = (size_t)line_of(text, start) - 1, length = text->length - start;
	char *rest = arena_alloc(&reader->arena, lines + length + 1);
	memset(rest, '\n', lines);
	memcpy(rest + lines, text->text + start, length);
	return read_yaml(reader, &(struct manifest){.text = rest, .length = lines + length});
}

static bool read_what_is_not_json(struct reader *reader, const struct manifest *text, size_t start,
                                  size_t fault)
{
	if ((!start || text->text[start] == '{') &&
	    ends_inside_a_value(text->text + start, text->length - start))
		return fail_as_truncated(reader);
	if (start && !strchr("{[,]}", text->text[start]) && text->length - start <= MANIFEST_MAX_BYTES)
		return read_rest_as_yaml(reader, text, start);
	/* YAML too may start with a brace. */
	if (text->length <= MANIFEST_MAX_BYTES)
		return read_yaml(reader, text);
	fail(reader->failure, "%s:%d: this is not valid JSON", reader->path, line_of(text, fault));
	return fail_hint(reader->failure, WHAT_TO_GIVE);
}

static bool read_json(struct reader *reader, const struct manifest *text)
{
	for (size_t at = 0, used = 0; at < text->length; at += used) {
		const char *start = text->text + at;
		reader->has_kindless_items = false;
		reader->awaits_list_kind = true;
		struct node *document =
			json_parse_list(&reader->arena, start, text->length - at, &used, add_item, reader);
		reader->awaits_list_kind = false;
		if (!document)
			return read_what_is_not_json(reader, text, at, at + used);
		if (reader->has_kindless_items) {
			reader->list = document;
			json_parse_list(&reader->arena, start, used, &used, add_item, reader);
			reader->list = NULL;
		}
		if (!add_document(reader, document))
			return false;
	}
	return true;
}

static bool read_bytes(struct reader *reader, const struct buffer *bytes)
{
	memset(reader->seen, 0, sizeof(reader->seen));
	reader->is_saved_snapshot = false;
	struct manifest text = manifest_decode(&reader->arena, bytes->data, bytes->length);
	if (!manifest_is_sound(&text, reader->path, reader->failure) ||
	    !(text.is_json ? read_json : read_yaml)(reader, &text) || reader->has_mistyped_object)
		return false;
	if (!memchr(reader->seen, true, sizeof(reader->seen))) {
		fail(reader->failure, "\"%s\" holds no Kubernetes objects", reader->path);
		return fail_hint(reader->failure, WHAT_TO_GIVE);
	}
	reader->has_saved_snapshot |= reader->is_saved_snapshot;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		reader->listed[kind] |= reader->seen[kind] && !reader->is_saved_snapshot;
	return true;
}

static int64_t latest_timestamp(const struct snapshot *snapshot)
{
	int64_t latest = 0;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		EACH(object, snapshot->shelves[kind].objects) {
			latest = GREATER(latest, object->created);
			EACH_AT(condition, object->conditions)
				latest = GREATER(latest, condition->since);
		}
	}
	EACH_OBJECT(pod, pod, snapshot, KIND_POD)
		latest = GREATER(latest, pod->started);
	EACH_OBJECT(event, event, snapshot, KIND_EVENT)
		latest = GREATER(latest, event->last_seen);
	return latest;
}

static bool finish(struct reader *reader, struct snapshot *snapshot)
{
	if (!reader->has_saved_snapshot && !memchr(reader->listed, true, sizeof(reader->listed))) {
		fail(reader->failure, "\"%s\" holds no jobs, pods, queues or nodes", reader->path);
		return fail_hint(reader->failure, WHAT_TO_GIVE);
	}
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		struct shelf *shelf = &snapshot->shelves[kind];
		if (reader->listed[kind] && shelf->extent != EXTENT_ALL) {
			shelf->extent = EXTENT_ALL;
			shelf->why_unread = NULL;
			snapshot->assembled = true;
		}
	}
	if (!snapshot->time)
		snapshot->time = latest_timestamp(snapshot);
	return true;
}

bool files_read(string_list paths, const char *namespace, struct intake *intake,
                struct failure *failure)
{
	struct reader reader = {.intake = intake, .namespace = namespace, .failure = failure};
	EACH(path, paths) {
		struct buffer bytes = {0};
		reader.path = text_equal(path, "-") ? "standard input" : path;
		bool read = file_read(path, JSON_MAX_BYTES, &bytes, failure) && read_bytes(&reader, &bytes);
		buffer_release(&bytes);
		arena_release(&reader.arena);
		if (!read)
			return false;
	}
	return finish(&reader, intake->snapshot);
}
