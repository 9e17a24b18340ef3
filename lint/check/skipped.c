#include "lint/check/skipped.h"

#include "core/base/text.h"
#include "lint/check/headings.h"
#include "rules/schema/choice.h"

static const struct rule not_checked = {.id = "not checked"};

/* Of the API groups whose jobs and queues train models or run batch work. */
static const char *const makers[] = {"kubeflow", "volcano", "kueue",  "jobset",
                                     "ray.io",   "kubedl",  "run.ai", "codeflare"};
/* What these hold is a record of an object, or its schema. */
static const char record_keys[] = "annotations status openAPIV3Schema";

static bool is_of_a_maker(const char *api_version)
{
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++)
		if (text_contains(api_version, makers[i]))
			return true;
	return false;
}

/* In a template, either may be a placeholder, which is given as NULL. */
static bool is_job_or_queue(const struct tables *tables, const char *api_version, const char *kind)
{
	bool is_job = text_ends(kind, "Job") || text_ends(kind, "JobSet") || text_ends(kind, "Queue");
	if (is_of_a_maker(api_version) && (is_job || !kind))
		return true;
	EACH(table, tables->kinds)
		if (text_equal(kind, table->kind) &&
		    (!api_version || api_version_in_group(api_version, table->group)))
			return true;
	return kind_is_job(kind_named(api_version, kind));
}

static void skip(const struct skipper *skipper, struct heading heading, const char *reason)
{
	if (is_job_or_queue(skipper->tables, heading.api_version, heading.kind))
		add_file_finding(
			skipper->arena, skipper->skipped, &not_checked, (struct position){heading.line, 1},
			arena_printf(skipper->arena, "the %.80s %s", text_or(heading.kind, "object"), reason),
			NULL);
}

void skip_unparsed(const struct skipper *skipper, const struct manifest *manifest,
                   const char *reason)
{
	heading_list headings = headings_of(skipper->arena, manifest->text, manifest->length);
	size_t next = 0;
	EACH_AT(heading, headings) {
		struct node *const *documents = manifest->documents.items;
		while (next < manifest->documents.count && documents[next]->end.line < heading->line)
			next++;
		if (next == manifest->documents.count || heading->line < documents[next]->at.line)
			skip(skipper, *heading, reason);
	}
}

void skip_object(const struct skipper *skipper, const struct node *root, const char *reason)
{
	struct heading heading = {node_text(root, "apiVersion"), node_text(root, "kind"),
	                          root->at.line};
	if (heading.api_version && heading.kind)
		skip(skipper, heading, reason);
}

static void skip_in_string(const struct skipper *skipper, const struct node *string)
{
	heading_list headings = headings_of(skipper->arena, string->text, strlen(string->text));
	EACH_AT(heading, headings) {
		heading->line = string->at.line + (string->flags & NODE_BLOCK_SCALAR ? heading->line : 0);
		skip(skipper, *heading, "is inside a string; lint it as a file of its own");
	}
}

static void skip_below(const struct skipper *skipper, const struct node *node)
{
	EACH_CHILD(child, node) {
		if (text_among(child->key, record_keys))
			continue;
		if (text_contains(node_string(child), "kind"))
			skip_in_string(skipper, child);
		if (node_get(child, "kind") && (node_get(child, "spec") || node_get(child, "metadata")))
			skip_object(skipper, child, "is inside another document; lint it as a file of its own");
		skip_below(skipper, child);
	}
}

void skip_other_document(const struct skipper *skipper, const struct node *root)
{
	/* A controller made it from its owner, as it does a launcher's Job. */
	if (node_first(node_find(root, "metadata.ownerReferences")))
		return;
	size_t count = skipper->skipped->count;
	skip_object(
		skipper, root,
		arena_printf(skipper->arena, "of %.80s is a kind that lint has %s",
	                 text_or(node_text(root, "apiVersion"), ""),
	                 kind_is_job(kind_of(root)) ? "only launch rules for" : "no rules for"));
	if (skipper->skipped->count == count)
		skip_below(skipper, root);
}

static int by_line(const void *left, const void *right)
{
	const struct finding *a = *(const struct finding *const *)left;
	const struct finding *b = *(const struct finding *const *)right;
	return a->at.line != b->at.line ? COMPARE(a->at.line, b->at.line)
	                                : text_compare(a->message, b->message);
}

size_t settle_skipped(const struct skipper *skipper, const struct manifest *manifest)
{
	finding_list *skipped = skipper->skipped;
	size_t hidden = skipped->count ? apply_ignores(skipper->arena, manifest, skipped) : 0, kept = 0;
	SORT(*skipped, by_line);
	EACH(entry, *skipped)
		if (entry->rule == &not_checked)
			skipped->items[kept++] = entry;
	skipped->count = kept;
	return hidden;
}
