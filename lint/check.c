#include "lint/check.h"

#include "core/text.h"
#include "lint/kustomize.h"
#include "lint/lines.h"
#include "lint/surroundings.h"
#include "lint/template.h"
#include "rules/catalog.h"
#include "rules/schema/rules.h"

struct file_check {
	struct arena *arena;
	const struct checker *checker;
	struct checked *checked;
	struct map reviewed; /* the objects that were checked, by address */
};

static void check_object(struct file_check *file, const struct node *root)
{
	struct checked *checked = file->checked;
	struct review review = review_begin(file->arena, &file->checker->setting, root);
	if (!check_schema(&review, file->checker->tables) && !is_surrounding(review.object)) {
		checked->counts.other_documents++;
		return;
	}
	if (!node_is_sound(root) && has_patch_directive(root)) {
		checked->counts.patches++;
		return;
	}
	review_later_stages(&review);
	checked->counts.objects++;
	if (checked->manifest.notes.repeats.count)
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

struct checked check_text(struct arena *arena, const struct checker *checker,
                          const struct input *input, struct text_range text)
{
	if (input->is_patch)
		return (struct checked){.counts.patches = 1};
	struct checked checked = {.manifest = manifest_parse(arena, text.bytes, text.length)};
	struct file_check file = {.arena = arena, .checker = checker, .checked = &checked};
	const struct yaml_notes *notes = &checked.manifest.notes;
	EACH(root, checked.manifest.objects)
		check_object(&file, root);
	if (is_template(arena, &checked))
		return (struct checked){.counts.templates = 1};
	report_repeats(&file);
	if (notes->unread_at.line && names_a_known_group(&file))
		add_file_finding(arena, &checked.findings, &rule_unread_document, notes->unread_at,
		                 "kubectl ignores the text from here to the next ---",
		                 "put a --- line before it, or check its indentation");
	if (notes->fault.message)
		report_fault(&file, input);
	EACH(finding, checked.findings)
		checked.refusals += finding->stage == AT_APPLY && finding->severity == SEVERITY_ERROR;
	checked.counts.ignored = apply_ignores(arena, &checked.manifest, &checked.findings);
	apply_levels(checker->config, &checked.findings);
	SORT(checked.findings, by_position);
	return checked;
}
