#include "lint/baseline.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/manifest.h"
#include "lint/files/inputs.h"
#include "lint/files/paths.h"

enum { BASELINE_VERSION = 1 };
#define SKIPPED_RULE "skipped"

struct entry {
	const char *file, *rule, *subject;
	int64_t count;
};

struct baseline {
	struct arena *arena;
	const char *folder; /* real; the entries' files start from it */
	LIST(struct entry *) entries;
	struct map by_key, files;
};

static struct baseline baseline_at(struct arena *arena, const char *path)
{
	const char *folder = path_real(arena, path_folder(arena, path));
	return (struct baseline){.arena = arena, .folder = text_or(folder, "/")};
}

static struct entry *entry_for(struct baseline *baseline, struct entry wanted)
{
	struct arena *arena = baseline->arena;
	const char *key = arena_printf(arena, "%s\n%s\n%s", wanted.file, wanted.rule, wanted.subject);
	struct entry *entry = map_get(&baseline->by_key, key);
	if (!entry) {
		entry = arena_copy(arena, &wanted, sizeof(wanted));
		map_put(arena, &baseline->by_key, key, entry);
		PUSH(arena, baseline->entries, entry);
	}
	return entry;
}

/* The same whichever folder lint is run from, and however the file is named. */
static const char *file_in_entry(struct baseline *baseline, const char *name)
{
	struct arena *arena = baseline->arena;
	const char *file = map_get(&baseline->files, name);
	if (!file) {
		const char *real = path_real(arena, name);
		file = real ? path_relative(arena, baseline->folder, real) : name;
		map_put(arena, &baseline->files, name, file);
	}
	return file;
}

static struct entry *entry_of_finding(struct baseline *baseline, const struct diagnostic *finding)
{
	return entry_for(baseline, (struct entry){file_in_entry(baseline, finding->file),
	                                          finding->rule->id, finding->subject, 0});
}

static struct entry *entry_of_skipped(struct baseline *baseline, const struct skipped *skipped)
{
	/* "the MPIJob", without the reason, which may name a line. */
	const char *kind = skipped->reason + strlen("the ");
	return entry_for(baseline,
	                 (struct entry){file_in_entry(baseline, skipped->file), SKIPPED_RULE,
	                                arena_strndup(baseline->arena, kind, strcspn(kind, " ")), 0});
}

static bool load(struct baseline *baseline, const char *path, struct failure *failure)
{
	struct manifest manifest;
	if (!manifest_load(baseline->arena, path, &manifest, failure))
		return path_exists(path) ? false : fail_hint(failure, "--write-baseline makes the file");
	const struct node *root = manifest.documents.count == 1 ? manifest.documents.items[0] : NULL;
	const struct node *findings = node_get(root, "findings");
	if (node_integer(node_get(root, "version"), 0) != BASELINE_VERSION ||
	    !node_is(findings, NODE_LIST)) {
		fail(failure, "\"%s\" is not a baseline of version %d", path, BASELINE_VERSION);
		return fail_hint(failure, "name another file, or remove it and use --write-baseline");
	}
	EACH_CHILD(item, findings) {
		struct entry entry = {node_text(item, "file"), node_text(item, "rule"),
		                      node_text(item, "subject"), 0};
		int64_t count = node_integer(node_get(item, "count"), 0);
		if (!entry.file || !entry.rule || !entry.subject || count < 1 || count > INT32_MAX) {
			fail(failure, "%s:%d: the entry needs a file, a rule, a subject and a count", path,
			     item->at.line);
			return fail_hint(failure, "mend the line, or remove it");
		}
		entry_for(baseline, entry)->count += count;
	}
	return true;
}

static struct map files_checked(struct baseline *baseline, const struct lint_result *result)
{
	struct map files = {0};
	EACH_AT(input, result->inputs) {
		if (input->is_context || input->trouble)
			continue;
		map_put(baseline->arena, &files, file_in_entry(baseline, input_name(input)), input);
		EACH(source, input->sources)
			map_put(baseline->arena, &files, file_in_entry(baseline, source), input);
	}
	return files;
}

static bool take(struct entry *entry, struct lint_result *result)
{
	bool is_listed = entry->count > 0;
	entry->count -= is_listed;
	result->baselined += is_listed;
	return is_listed;
}

bool baseline_apply(struct arena *arena, const char *path, struct lint_result *result,
                    struct failure *failure)
{
	struct baseline baseline = baseline_at(arena, path);
	if (!load(&baseline, path, failure))
		return false;
	EACH_AT(input, result->inputs) {
		size_t findings = 0, skips = 0;
		EACH_AT(diagnostic, input->diagnostics)
			if (!take(entry_of_finding(&baseline, diagnostic), result))
				input->diagnostics.items[findings++] = *diagnostic;
		EACH_AT(skipped, input->skipped)
			if (!take(entry_of_skipped(&baseline, skipped), result))
				input->skipped.items[skips++] = *skipped;
		input->diagnostics.count = findings;
		input->skipped.count = skips;
	}
	struct map checked = files_checked(&baseline, result);
	size_t mended = 0;
	EACH(entry, baseline.entries)
		mended += map_get(&checked, entry->file) ? (size_t)entry->count : 0;
	if (mended)
		PUSH(arena, result->notes,
		     arena_printf(
				 arena,
				 "the baseline lists %zu finding%s that %s gone; --write-baseline updates it",
				 mended, plural(mended), mended == 1 ? "is" : "are"));
	return true;
}

static int by_key(const void *left, const void *right)
{
	const struct entry *a = *(const struct entry *const *)left,
					   *b = *(const struct entry *const *)right;
	int order = strcmp(a->file, b->file);
	order = order ? order : strcmp(a->subject, b->subject);
	return order ? order : strcmp(a->rule, b->rule);
}

/* An entry on a line, so that a diff shows which came and went. */
static const char *baseline_text(struct baseline *baseline)
{
	struct arena *arena = baseline->arena;
	struct buffer out = {0};
	const char *separator = "\n";
	SORT(baseline->entries, by_key);
	buffer_printf(&out, "{\"version\":%d,\"findings\":[", BASELINE_VERSION);
	EACH(entry, baseline->entries) {
		if (!entry->count)
			continue;
		struct node *item = node_new(arena, NODE_MAP);
		node_add_text(arena, item, "file", entry->file);
		node_add_text(arena, item, "subject", entry->subject);
		node_add_text(arena, item, "rule", entry->rule);
		node_add(item, "count", node_new_integer(arena, entry->count));
		buffer_printf(&out, "%s%s", separator, json_text(arena, item));
		separator = ",\n";
	}
	buffer_add_text(&out, "\n]}\n");
	return buffer_finish(&out, arena);
}

bool baseline_write(struct arena *arena, const char *path, const struct lint_result *result,
                    struct failure *failure)
{
	struct baseline baseline = baseline_at(arena, path), found = baseline;
	if (path_exists(path) && !load(&baseline, path, failure))
		return false;
	struct map checked = files_checked(&baseline, result);
	EACH(entry, baseline.entries)
		if (map_get(&checked, entry->file) ||
		    (*entry->file != '<' && !path_exists(path_join(arena, baseline.folder, entry->file))))
			entry->count = 0;
	EACH_AT(input, result->inputs) {
		EACH_AT(diagnostic, input->diagnostics)
			entry_of_finding(&found, diagnostic)->count++;
		EACH_AT(skipped, input->skipped)
			entry_of_skipped(&found, skipped)->count++;
	}
	EACH(entry, found.entries)
		entry_for(&baseline, *entry)->count = entry->count;
	const char *text = baseline_text(&baseline);
	return file_replace(path, text, strlen(text), failure);
}
