#include "lint/check/check.h"

#include "core/base/invisible.h"
#include "core/base/text.h"
#include "lint/check/branches.h"
#include "lint/check/context.h"
#include "lint/check/skipped.h"
#include "lint/check/trials.h"
#include "rules/catalog/with_runtime.h"
#include "rules/schema/rules.h"

struct text_check {
	struct arena *arena;
	const struct input *input;
	struct file_check file;
	struct checked checked;
	struct skipper skipper;
};

/* Other tools read YAML that kubectl would not, and keep comments in .json files. */
static void report_fault(struct text_check *check, const struct manifest *manifest, bool is_plain)
{
	const struct yaml_fault *fault = &manifest->notes.fault;
	const struct input *input = check->input;
	bool may_be_foreign = !is_plain || fault->category == YAML_DIALECT ||
	                      (!input->is_named && text_ends(input->path, ".json"));
	if (may_be_foreign &&
	    !names_a_known_group(check->file.checker->tables, manifest->text, manifest->length))
		check->checked.counts.other_documents++;
	else
		add_file_finding(check->arena, &check->checked.findings,
		                 fault->category == YAML_LIMIT ? &rule_limit_exceeded : &rule_invalid_yaml,
		                 fault->at, fault->message, fault->hint);
}

static bool has_template_syntax(const struct template *template)
{
	EACH_AT(action, template->actions)
		if (!action->is_variable)
			return true;
	return false;
}

static void report_faults(struct text_check *check, const struct reading *reading)
{
	const struct piece *piece = &reading->template.piece;
	EACH_AT(variant, reading->variants) {
		if (!variant->manifest.notes.fault.message)
			continue;
		if (!piece->is_unfinished || piece->is_manifest || starts_as_manifest(check->arena, piece))
			report_fault(check, &variant->manifest,
			             !piece->is_unfinished && !has_template_syntax(&reading->template));
		return;
	}
}

/* An object that is outside the conditions is in every variant. */
static bool is_new(struct arena *arena, const struct reading *reading, struct map *seen,
                   const struct node *root)
{
	if (reading->variants.count == 1)
		return true;
	const struct node *kind = node_nearest(root, "kind");
	void **slot = map_slot_bytes(arena, seen, &kind->at, sizeof(kind->at));
	bool was_empty = !*slot;
	*slot = (void *)root;
	return was_empty;
}

static void count_objects(struct text_check *check, const struct reading *reading,
                          const struct outcome *outcome, struct map *seen)
{
	struct counts *counts = &check->checked.counts;
	const struct piece *piece = &reading->template.piece;
	EACH(root, outcome->checked) {
		if (!is_new(check->arena, reading, seen, root))
			continue;
		const char *unchecked =
			is_partial_object(piece, root)
				? NULL
				: why_runtime_is_unchecked(check->arena, &check->file.checker->setting, root);
		if (unchecked)
			skip_object(&check->skipper, root, unchecked);
		counts->objects++;
		counts->partly_checked += has_unknown(root) || root->flags & NODE_CONDITIONAL;
	}
	EACH(root, outcome->others) {
		if (!is_new(check->arena, reading, seen, root))
			continue;
		*(is_partial_object(piece, root) && !piece->depth ? &counts->patches
		                                                  : &counts->other_documents) += 1;
		skip_other_document(&check->skipper, root);
	}
}

/* An edit is made by its position in the file, and is spelt for the file's own language. */
static bool can_be_edited(const struct reading *reading, const struct variant *variant)
{
	const struct piece *piece = &reading->template.piece;
	const char *text = variant->manifest.text;
	bool looks_like_json = text[strspn(text, " \t\r\n")] == '{';
	if (piece->depth)
		return !piece->pin.line && !looks_like_json;
	return !reading->template.actions.count || variant->manifest.is_json || !looks_like_json;
}

static void check_reading(struct text_check *check, const struct reading *reading)
{
	struct arena *arena = check->arena;
	struct checked *checked = &check->checked;
	const struct template *template = &reading->template;
	struct map seen = {0};
	bool is_unread = false;
	EACH_AT(variant, reading->variants) {
		const struct manifest *manifest = &variant->manifest;
		struct outcome outcome = check_objects(arena, &check->file, &template->piece, manifest);
		if (!drop_conditional(arena, &check->file, template, variant, &outcome.findings) ||
		    !reading->has_all_branches)
			EACH(root, outcome.checked)
				skip_object(&check->skipper, root, TOO_MANY_CONDITIONS);
		count_objects(check, reading, &outcome, &seen);
		EACH(finding, outcome.findings) {
			if (!can_be_edited(reading, variant))
				finding->repair.action = REPAIR_NONE;
			PUSH(arena, checked->findings, finding);
		}
		EACH(root, manifest->documents)
			PUSH(arena, checked->manifest.documents, root);
		EACH_AT(repeat, manifest->notes.repeats)
			PUSH(arena, checked->manifest.notes.repeats, *repeat);
		checked->counts.documents += manifest->documents.count + !!manifest->notes.fault.message;
		is_unread |= variant->unread_line > 0;
	}
	checked->counts.templates += is_unread;
	size_t skipped = checked->skipped.count;
	skip_unread(&check->skipper, reading);
	/* Inside other text, only a job or a queue is lint's to find fault with. */
	if (!template->piece.depth || checked->skipped.count > skipped)
		report_faults(check, reading);
}

/* Rendered text takes the settings of the file that it came from. */
static void apply_settings(struct text_check *check, finding_list *findings, bool has_levels)
{
	const struct lint_config *config = check->file.checker->config;
	size_t kept = 0;
	EACH(finding, *findings) {
		const struct origin *origin = origin_at(check->checked.origins, finding->at.line);
		const char *real = origin ? origin->real_path : check->input->real_path;
		if (!(origin && config_excludes(config, real)) &&
		    (!has_levels || config_adjust(config, real, finding)))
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

static void check_readings(struct text_check *check)
{
	struct checked *checked = &check->checked;
	struct manifest *manifest = &checked->manifest;
	if (invisible_find(manifest->text, manifest->text + manifest->length)) {
		check->file.lines = lines_of(check->arena, manifest->text, manifest->length);
		check->file.is_ours =
			names_a_known_group(check->file.checker->tables, manifest->text, manifest->length);
	}
	variant_list variants = checked->readings.items[0].variants;
	manifest->is_json = variants.count && variants.items[0].manifest.is_json;
	EACH_AT(reading, checked->readings)
		check_reading(check, reading);
}

struct checked check_text(struct arena *arena, const struct checker *checker,
                          const struct input *input, struct text_range text)
{
	struct text_check check = {.arena = arena, .input = input, .file.checker = checker};
	struct checked *checked = &check.checked;
	const struct manifest *manifest = &checked->manifest;
	check.skipper = (struct skipper){arena, checker->tables, &checked->skipped};
	checked->manifest = manifest_decode(arena, text.bytes, text.length);
	checked->readings = read_pieces(arena, input, manifest, &checker->config->values);
	struct checker apart;
	if (keeps_to_itself(input) && checked->readings.count > 1) {
		struct input own = {
			.path = input->path, .type = input->type, .has_context = true, .held = text};
		apart = *checker;
		gather_context(arena, &apart, (input_list){&own, 1, 1});
		check.file.checker = &apart;
	}
	if (checked->readings.count) {
		check_readings(&check);
	} else if (is_plain_manifest(input)) {
		report_fault(&check, manifest, true);
		skip_undecoded(&check.skipper, manifest);
		checked->counts.documents = 1;
	}
	checked->counts.documents += checked->counts.templates + checked->skipped.count;
	EACH(finding, checked->findings)
		checked->refusals += finding->stage == AT_APPLY && finding->severity == SEVERITY_ERROR;
	checked->counts.ignored = apply_ignores(arena, manifest, &checked->findings) +
	                          settle_skipped(&check.skipper, manifest);
	checked->origins = origins_of(arena, input, checked->readings);
	apply_settings(&check, &checked->findings, true);
	apply_settings(&check, &checked->skipped, false);
	SORT(checked->findings, by_position);
	return *checked;
}

void keep_new_findings(struct arena *arena, struct checked *checked, const struct checked *other)
{
	struct map known = index_findings(arena, other->findings);
	size_t kept = 0;
	EACH(finding, checked->findings) {
		const struct finding *same = same_finding(arena, &known, finding);
		if (!same || same->severity < finding->severity)
			checked->findings.items[kept++] = finding;
	}
	checked->findings.count = kept;
	checked->skipped.count = 0;
	checked->counts = (struct counts){0};
}
