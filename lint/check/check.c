#include "lint/check/check.h"

#include "core/base/invisible.h"
#include "core/base/text.h"
#include "lint/check/context.h"
#include "lint/check/invisible_findings.h"
#include "lint/check/skipped.h"
#include "lint/check/template.h"
#include "lint/files/kustomize.h"
#include "lint/files/lines.h"
#include "rules/catalog/catalog.h"
#include "rules/launch/rules.h"
#include "rules/schema/rules.h"

struct file_check {
	struct arena *arena;
	const struct checker *checker;
	struct checked *checked;
	struct map reviewed; /* the objects that were checked, by address */
	struct skipper skipper;
	line_list lines; /* only if the file has an invisible character */
	bool is_ours;    /* set with them: it names a known API group */
};

static bool names_a_known_group(const struct file_check *file)
{
	const struct manifest *manifest = &file->checked->manifest;
	const char *searched = NULL;
	EACH(table, file->checker->tables->kinds) {
		if (!text_equal(table->group, searched) &&
		    find_text(manifest->text, manifest->text + manifest->length, table->group))
			return true;
		searched = table->group;
	}
	return false;
}

static void check_object(struct file_check *file, const struct node *root)
{
	struct checked *checked = file->checked;
	struct review review = review_begin(file->arena, &file->checker->setting, root);
	bool is_known = check_schema(&review, file->checker->tables) || is_context(review.object);
	bool is_garbled = (is_known ? file->lines.count > 0 : file->is_ours) &&
	                  report_invisible_structure(&review, is_known);
	if (!is_known && !is_garbled) {
		checked->counts.other_documents++;
		skip_other_document(&file->skipper, root);
		/* A batch Job has no table to check its fields against, and its launch needs none. */
		check_launch(&review);
		EACH(finding, review.findings)
			PUSH(file->arena, checked->findings, finding);
		return;
	}
	if (!node_is_sound(root) && has_patch_directive(root)) {
		checked->counts.patches++;
		skip_object(&file->skipper, root, SKIPPED_PATCH);
		return;
	}
	if (!is_garbled) {
		review_later_stages(&review);
		if (file->lines.count && checked->findings.count <= MOST_FINDINGS)
			report_invisible_text(&review, file->lines);
	}
	checked->counts.objects++;
	if (checked->manifest.notes.repeats.count && !is_garbled)
		map_put_at(file->arena, &file->reviewed, root, root);
	EACH(finding, review.findings)
		PUSH(file->arena, checked->findings, finding);
}

static void report_repeats(struct file_check *file)
{
	struct arena *arena = file->arena;
	EACH_AT(repeat, file->checked->manifest.notes.repeats) {
		const struct node *owner = repeat->kept;
		while (owner && !map_get_at(&file->reviewed, owner))
			owner = owner->parent;
		if (!owner)
			continue;
		add_file_finding(arena, &file->checked->findings, &rule_repeated_key, repeat->kept->key_at,
		                 arena_printf(arena,
		                              "\"%.80s\" is written twice, so the one on line %d is lost",
		                              repeat->kept->key, repeat->earlier.line),
		                 "merge the two, or remove one")
			->node = repeat->kept;
	}
}

/* Other tools read YAML that kubectl would not, and keep comments in .json files. */
static void report_fault(struct file_check *file, const struct input *input)
{
	struct checked *checked = file->checked;
	const struct yaml_fault *fault = &checked->manifest.notes.fault;
	bool may_be_foreign =
		fault->category == YAML_DIALECT || (!input->is_named && text_ends(input->path, ".json"));
	if (may_be_foreign && !names_a_known_group(file))
		checked->counts.other_documents++;
	else
		add_file_finding(file->arena, &checked->findings,
		                 fault->category == YAML_LIMIT ? &rule_limit_exceeded : &rule_invalid_yaml,
		                 fault->at, fault->message, fault->hint);
}

static bool is_template(struct arena *arena, const struct checked *checked)
{
	const struct manifest *manifest = &checked->manifest;
	if (manifest->notes.fault.message && fault_comes_from_template(arena, manifest))
		return true;
	EACH(finding, checked->findings)
		if (finding_comes_from_template(finding))
			return true;
	return checked->findings.count && has_template_comments(manifest);
}

static void apply_levels(const struct lint_config *config, finding_list *findings)
{
	size_t kept = 0;
	EACH(finding, *findings) {
		const struct rule_level *level = config_level(config, finding->rule);
		if (level)
			finding->severity = level->severity;
		if (!level || !level->off)
			findings->items[kept++] = finding;
	}
	findings->count = kept;
}

static int by_position(const void *left, const void *right)
{
	const struct finding *a = *(const struct finding *const *)left;
	const struct finding *b = *(const struct finding *const *)right;
	if (a->at.line != b->at.line)
		return COMPARE(a->at.line, b->at.line);
	if (a->at.column != b->at.column)
		return COMPARE(a->at.column, b->at.column);
	if (a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	int order = text_compare(a->rule->id, b->rule->id);
	return order ? order : text_compare(a->message, b->message);
}

/* What kubectl would not read, or not apply. */
static void report_dropped_text(struct file_check *file, const struct input *input)
{
	struct checked *checked = file->checked;
	const struct manifest *manifest = &checked->manifest;
	const struct yaml_notes *notes = &manifest->notes;
	bool drops = (manifest->appended.count || notes->unread_at.line) && names_a_known_group(file);
	for (size_t i = 0; drops && i < manifest->appended.count; i++)
		add_file_finding(file->arena, &checked->findings, &rule_repeated_key,
		                 manifest->appended.items[i]->at,
		                 "a --- is missing before this line, so kubectl drops the object above",
		                 "put a --- line between the two");
	if (drops && notes->unread_at.line)
		add_file_finding(file->arena, &checked->findings, &rule_unread_document, notes->unread_at,
		                 "kubectl ignores the text from here to the next ---",
		                 "put a --- line before it, or check its indentation");
	if (notes->fault.message)
		report_fault(file, input);
	if (notes->fault.message || notes->unread_at.line)
		skip_unparsed(&file->skipper, manifest, "is in text that kubectl would not read");
}

/* Leaves nothing of the file but its counts, and the jobs and queues in it. */
static struct checked pass_over(struct arena *arena, const struct checker *checker,
                                struct text_range text, struct counts counts, const char *reason)
{
	struct checked checked = {.counts = counts};
	const struct skipper skipper = {arena, checker->tables, &checked.skipped};
	struct manifest unparsed = manifest_decode(arena, text.bytes, text.length);
	skip_unparsed(&skipper, &unparsed, reason);
	checked.counts.ignored = settle_skipped(&skipper, &unparsed);
	checked.counts.documents = 1;
	return checked;
}

struct checked check_text(struct arena *arena, const struct checker *checker,
                          const struct input *input, struct text_range text)
{
	if (input->is_patch)
		return pass_over(arena, checker, text, (struct counts){.patches = 1}, SKIPPED_PATCH);
	struct checked checked = {.manifest = manifest_parse_all(arena, text.bytes, text.length)};
	const struct manifest *manifest = &checked.manifest;
	struct file_check file = {.arena = arena,
	                          .checker = checker,
	                          .checked = &checked,
	                          .skipper = {arena, checker->tables, &checked.skipped}};
	if (invisible_find(manifest->text, manifest->text + manifest->length)) {
		file.lines = lines_of(arena, manifest->text, manifest->length);
		file.is_ours = names_a_known_group(&file);
	}
	EACH(root, manifest->objects)
		check_object(&file, root);
	if (is_template(arena, &checked))
		return pass_over(arena, checker, text, (struct counts){.templates = 1}, SKIPPED_TEMPLATE);
	report_repeats(&file);
	report_dropped_text(&file, input);
	EACH(finding, checked.findings)
		checked.refusals += finding->stage == AT_APPLY && finding->severity == SEVERITY_ERROR;
	checked.counts.documents = manifest->documents.count + (manifest->notes.fault.message != NULL);
	checked.counts.ignored =
		apply_ignores(arena, manifest, &checked.findings) + settle_skipped(&file.skipper, manifest);
	apply_levels(checker->config, &checked.findings);
	SORT(checked.findings, by_position);
	return checked;
}
