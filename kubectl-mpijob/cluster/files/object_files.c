#include "kubectl-mpijob/cluster/files/object_files.h"

#include "core/base/file.h"
#include "core/base/invisible.h"
#include "core/base/text.h"
#include "core/document/pasted.h"
#include "rules/schema/choice.h"
#include "rules/schema/rules.h"

struct inspection {
	struct arena *arena;
	const struct node *object;
	const char *path;
	struct failure *failure;
};

/* What was read as JSON has no lines. */
static bool fail_at(struct failure *failure, const char *path, struct position at,
                    const char *message, const char *hint)
{
	if (at.line)
		fail(failure, "%s:%d: %s", path, at.line, message);
	else
		fail(failure, "%s: %s", path, message);
	return fail_hint(failure, "%s", hint);
}

static bool fail_as_invisible(struct failure *failure, const char *path, struct position at,
                              const char *subject, const char *found)
{
	struct arena scratch = {0};
	fail_at(failure, path, at,
	        arena_printf(&scratch, "%s holds %s", subject, invisible_name(&scratch, found)),
	        invisible_advice(found));
	arena_release(&scratch);
	return false;
}

bool file_reads_whole(const struct manifest *manifest, const char *path, struct failure *failure)
{
	if (!manifest_is_sound(manifest, path, failure))
		return false;
	if (manifest->notes.unread_at.line)
		return fail_at(failure, path, manifest->notes.unread_at,
		               "a --- is missing: the document has ended, and this text follows it",
		               "put a --- line before it, or check its indentation");
	EACH_AT(repeat, manifest->notes.repeats)
		if (!repeat->kept->parent->parent && text_among(repeat->kept->key, "metadata items"))
			return fail_at(failure, path, repeat->kept->key_at,
			               "this key is written twice, so an earlier object would be lost",
			               "put a --- line between objects, each with its apiVersion and kind");
	EACH(document, manifest->documents) {
		const struct node *indented = invisible_indent(document);
		if (indented)
			return fail_as_invisible(failure, path, indented->key_at, "the indentation",
			                         indented->key);
	}
	return true;
}

static bool has_plain_names(const struct inspection *inspection)
{
	static const char *const paths[] = {"apiVersion", "kind", "metadata.name",
	                                    "metadata.namespace"};
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		const struct node *name = node_find(inspection->object, paths[i]);
		const char *found = invisible_in(node_string(name));
		if (found)
			return fail_as_invisible(inspection->failure, inspection->path, name->at, paths[i],
			                         found);
	}
	return true;
}

static bool has_key(const struct inspection *inspection, const char *key)
{
	const struct node *object = inspection->object;
	struct arena *arena = inspection->arena;
	if (!text_empty(node_text(object, key)))
		return true;
	const struct node *misspelt = node_member(object, key) ? NULL : member_meant(object, key);
	if (misspelt)
		return fail_at(inspection->failure, inspection->path, misspelt->key_at,
		               arena_printf(arena, "unknown field \"%.80s\"", misspelt->key),
		               arena_printf(arena, "did you mean \"%s\"?", key));
	return fail_at(inspection->failure, inspection->path, object->at,
	               arena_printf(arena, "the object \"%.80s\" has no %s",
	                            text_or(node_text(object, "metadata.name"), ""), key),
	               "every object needs an apiVersion and a kind");
}

static bool has_exact_kind(const struct inspection *inspection)
{
	const char *typed = node_text(inspection->object, "kind");
	string_list words = text_split(inspection->arena, typed, " .");
	for (enum kind kind = 0; words.count == 1 && kind < KIND_COUNT; kind++) {
		const char *name = kind_info(kind)->name;
		if (text_equal_ignoring_case(words.items[0], name) &&
		    kind_named(node_text(inspection->object, "apiVersion"), name) == kind) {
			fail(inspection->failure, "\"%s\" holds an object of unknown kind \"%s\"",
			     inspection->path, typed);
			return fail_hint(inspection->failure, "did you mean \"%s\"?", name);
		}
	}
	return true;
}

/* The server may be of another release, and it fills in what a change leaves out. */
static bool is_sure_refusal(const struct finding *finding)
{
	bool varies = text_among(finding->rule->id, "unknown-field unknown-api-version invalid-value");
	return finding->severity == SEVERITY_ERROR && !text_equal(finding->rule->id, "missing-field") &&
	       (!varies || finding->repair.action != REPAIR_NONE);
}

static bool passes_schema(const struct inspection *inspection, bool is_known)
{
	const struct setting setting = {0};
	struct review review = {.arena = inspection->arena,
	                        .setting = &setting,
	                        .root = node_copy(inspection->arena, inspection->object)};
	check_schema(&review, builtin_tables());
	EACH(finding, review.findings)
		if (!is_known || is_sure_refusal(finding))
			return fail_at(inspection->failure, inspection->path, finding->at, finding->message,
			               finding->hint);
	return true;
}

/* What an API server has stored is of a real kind, however near to a known one. */
static bool is_no_near_miss(const struct inspection *inspection)
{
	const struct node *object = inspection->object;
	struct table_choice choice;
	return node_find(object, "metadata.uid") ||
	       choose_table(builtin_tables(), &(struct releases){0}, node_text(object, "apiVersion"),
	                    node_text(object, "kind"), &choice) ||
	       passes_schema(inspection, false);
}

bool object_is_identified(struct arena *scratch, const struct node *object, const char *path,
                          struct failure *failure)
{
	const struct inspection inspection = {scratch, object, path, failure};
	if (!has_plain_names(&inspection))
		return false;
	if (kind_of(object) != KIND_COUNT || !node_is(object, NODE_MAP) ||
	    !member_meant(object, "metadata"))
		return true;
	return has_key(&inspection, "apiVersion") && has_key(&inspection, "kind") &&
	       has_exact_kind(&inspection) && is_no_near_miss(&inspection);
}

bool load_file_to_apply(struct arena *arena, const char *path, struct manifest *manifest,
                        struct failure *failure)
{
	struct buffer contents = {0};
	bool read = file_read(path, MANIFEST_MAX_BYTES, &contents, failure);
	size_t length = read ? contents.length : 0;
	*manifest = manifest_parse_all(arena, buffer_finish(&contents, arena), length);
	if (!read || !file_reads_whole(manifest, path, failure))
		return false;
	if (manifest->appended.count)
		return fail_at(failure, path, manifest->appended.items[0]->at,
		               "a --- is missing before this line, so kubectl would drop the object above",
		               "put a --- line between the two");
	EACH(object, manifest->objects) {
		/* A job's own faults are its diagnosis. */
		bool is_setting = kind_of(object) != KIND_COUNT && !kind_is_job(kind_of(object));
		if (!object_is_identified(arena, object, path, failure) ||
		    (is_setting &&
		     !passes_schema(&(struct inspection){arena, object, path, failure}, true)))
			return false;
	}
	return true;
}
