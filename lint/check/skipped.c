#include "lint/check/skipped.h"

#include "core/base/text.h"
#include "lint/template/headings.h"
#include "rules/schema/choice.h"

#define NOT_READ "is in text that kubectl would not read"

static const struct rule not_checked = {.id = "not checked"};

/* Of the API groups whose jobs and queues train models or run batch work. */
static const char *const makers[] = {"kubeflow", "volcano", "kueue",     "ray.io",
                                     "kubedl",   "run.ai",  "codeflare", "sagemaker"};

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
	bool is_job = text_ends(kind, "Job") || text_ends(kind, "Queue");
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

static void mark_lines(bool *is_read, int count, int first, int last)
{
	for (int line = GREATER(first, 1); line <= LESSER(last, count); line++)
		is_read[line] = true;
}

/* By the piece's own lines: whether each is in a document or in a piece of its own. */
static const bool *lines_read(struct arena *arena, const struct reading *reading)
{
	const struct piece *piece = &reading->template.piece;
	int count = 1 + count_line_breaks(piece->text, piece->text + piece->length);
	bool *is_read = NEW_ARRAY(arena, bool, (size_t)count + 1);
	EACH_AT(variant, reading->variants)
		EACH(root, variant->manifest.documents)
			if (root->type >= NODE_LIST)
				mark_lines(is_read, count,
				           piece->pin.line ? 1 : root->at.line - piece->lines_before,
				           piece->pin.line ? count : root->end.line - piece->lines_before);
	EACH_AT(inner, reading->inner) {
		int above = inner->lines_before - piece->lines_before;
		if (inner->pin.line == piece->pin.line)
			mark_lines(is_read, count, above + 1,
			           above + count_line_breaks(inner->text, inner->text + inner->length));
	}
	return is_read;
}

/* NULL if the variants hold all that there is. */
static const char *reason_unread(struct arena *arena, const struct reading *reading)
{
	if (!reading->variants.count)
		return "is in text that lint cannot read as a manifest; lint it as a file of its own";
	bool has_text = false;
	EACH_AT(variant, reading->variants) {
		const struct yaml_notes *notes = &variant->manifest.notes;
		if (variant->unread_line)
			return arena_printf(arena,
			                    "is in a template that cannot be read at line %d until it is "
			                    "rendered; lint the rendered text",
			                    variant->unread_line);
		if (notes->fault.message || notes->unread_at.line)
			return NOT_READ;
		EACH(root, variant->manifest.documents)
			has_text |= root->type < NODE_LIST;
	}
	if (!reading->has_all_branches)
		return TOO_MANY_CONDITIONS;
	return has_text ? NOT_READ : NULL;
}

void skip_unread(const struct skipper *skipper, const struct reading *reading)
{
	const struct piece *piece = &reading->template.piece;
	const char *reason = reason_unread(skipper->arena, reading);
	if (!reason)
		return;
	heading_list headings = headings_of(skipper->arena, piece->text, piece->length);
	const bool *is_read = lines_read(skipper->arena, reading);
	EACH_AT(heading, headings) {
		if (is_read[heading->line])
			continue;
		heading->line = piece->pin.line ? piece->pin.line : heading->line + piece->lines_before;
		skip(skipper, *heading, reason);
	}
}

void skip_undecoded(const struct skipper *skipper, const struct manifest *manifest)
{
	heading_list headings = headings_of(skipper->arena, manifest->text, manifest->length);
	EACH_AT(heading, headings)
		skip(skipper, *heading, NOT_READ);
}

void skip_object(const struct skipper *skipper, const struct node *root, const char *reason)
{
	struct heading heading = {node_text(root, "apiVersion"), node_text(root, "kind"),
	                          root->at.line};
	if ((heading.api_version && heading.kind) || has_unknown_identity(root))
		skip(skipper, heading, reason);
}

static void skip_below(const struct skipper *skipper, const struct node *node)
{
	EACH_CHILD(child, node) {
		if (is_record_key(child->key))
			continue;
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
		has_unknown_identity(root)
			? "leaves its apiVersion or kind open; lint the finished text"
			: arena_printf(skipper->arena, "of %.80s is a kind that lint has %s",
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
		if (entry->rule == &not_checked && (!kept || by_line(&entry, &skipped->items[kept - 1])))
			skipped->items[kept++] = entry;
	skipped->count = kept;
	return hidden;
}
