#include "lint/run.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "lint/baseline.h"
#include "lint/check/context.h"
#include "lint/check/diagnostic.h"
#include "lint/fix/fix.h"
#include "rules/schema/choice.h"
#include "rules/schema/import.h"

/* A fixed queue changes what the other files are compared with, so they are checked again. */
enum { MOST_PASSES = 4 };

static bool load_tables(struct lint_run *run, struct failure *failure)
{
	run->checker.tables = builtin_tables();
	if (!run->config->crd_paths.count)
		return true;
	struct arena scratch = {0};
	struct importer importer = {.arena = &scratch};
	struct manifest manifest;
	bool loaded = true;
	EACH(path, run->config->crd_paths)
		loaded = loaded && manifest_load(&scratch, path, &manifest, failure) &&
		         import_definitions(&importer, NULL, path, manifest.objects.items,
		                            manifest.objects.count, failure);
	run->given_tables = tables_load(run->arena, builtin_tables(), import_finish(&importer));
	run->checker.tables = run->given_tables;
	arena_release(&scratch);
	return loaded;
}

static struct text_range copy_text(struct arena *arena, struct text_range text)
{
	return (struct text_range){arena_strndup(arena, text.bytes, text.length), text.length};
}

static void scan_input(void *context, struct worker *worker, size_t index)
{
	struct lint_run *run = context;
	struct input *input = &run->result.inputs.items[index];
	struct text_range text = input_read(&worker->kept, input, &worker->buffer);
	input->has_context =
		text.bytes && !keeps_to_itself(input) && may_hold_context(&worker->scratch, text);
	if (text.bytes && !input->held.bytes)
		input->held = held_copy(&run->held, text);
}

static void refuse_to_fix(struct arena *arena, struct input *input, const char *reason,
                          const char *advice)
{
	struct failure *trouble = NEW(arena, struct failure);
	fail(trouble, "cannot fix \"%s\": %s", input_name(input), reason);
	fail_hint(trouble, "%s", advice);
	input->trouble = trouble;
}

/* Returns whether the input now holds a new text. */
static bool fix_input(struct lint_run *run, struct worker *worker, struct input *input,
                      struct text_range text, const struct checked *checked)
{
	if (run->mode == FIX_NOTHING || !has_repairs(checked))
		return false;
	if (checked->manifest.transcoded) {
		refuse_to_fix(&worker->kept, input, "it is not UTF-8", "save it as UTF-8 first");
		return false;
	}
	if (input->is_stream && run->mode == FIX_FILES) {
		refuse_to_fix(&worker->kept, input, "it is not a file", "--diff shows the changes");
		return false;
	}
	struct text_range fixed = text;
	size_t fixes = fix_text(&worker->kept, &run->checker, input, &fixed);
	if (!fixes)
		return false;
	if (!input->fixes)
		input->original = copy_text(&worker->kept, text);
	input->fixes += fixes;
	input->held = fixed;
	return true;
}

static void keep_outcome(struct lint_run *run, struct worker *worker, struct input *input,
                         struct text_range text, const struct checked *checked)
{
	keep_diagnostics(&worker->kept, &worker->scratch, checked, input);
	mark_fixable(&worker->scratch, &run->checker, input, text, checked);
}

static void check_input(void *context, struct worker *worker, size_t index)
{
	struct lint_run *run = context;
	struct input *input = &run->result.inputs.items[index];
	if (input->is_context)
		return;
	struct text_range text = input_read(&worker->kept, input, &worker->buffer);
	if (!text.bytes)
		return;
	struct checked checked = check_text(&worker->scratch, &run->checker, input, text);
	if (fix_input(run, worker, input, text, &checked)) {
		text = input->held;
		checked = check_text(&worker->scratch, &run->checker, input, text);
	}
	keep_outcome(run, worker, input, text, &checked);
}

/* A file of the context is faulted only for what the checked files do to it. */
static void check_effect(void *context, struct worker *worker, size_t index)
{
	struct lint_run *run = context;
	struct input *input = &run->result.inputs.items[index];
	if (!input->is_context || keeps_to_itself(input) ||
	    config_excludes(run->config, input->real_path))
		return;
	struct text_range text = input_read(&worker->kept, input, &worker->buffer);
	if (!text.bytes)
		return;
	struct checked now = check_text(&worker->scratch, &run->checker, input, text);
	if (!now.findings.count)
		return;
	struct checked apart = check_text(&worker->scratch, run->of_context, input, text);
	keep_new_findings(&worker->scratch, &now, &apart);
	keep_diagnostics(&worker->kept, &worker->scratch, &now, input);
	input->is_empty = false;
}

static void check_effects(struct lint_run *run)
{
	input_list context = {0};
	bool has_effect = false;
	EACH_AT(input, run->result.inputs) {
		has_effect |= input->has_context && !input->is_context;
		if (input->is_context)
			PUSH(run->arena, context, *input);
	}
	if (!has_effect || !context.count)
		return;
	run->of_context = arena_copy(run->arena, &run->checker, sizeof(run->checker));
	gather_context(run->arena, run->of_context, context);
	threads_run(&run->threads, run->result.inputs.count, check_effect, run);
}

static bool holds(const struct buffer *file, struct text_range text)
{
	return file->length == text.length && memcmp(file->data, text.bytes, text.length) == 0;
}

static void write_input(struct lint_run *run, struct worker *worker, struct input *input)
{
	struct buffer *now = &worker->buffer;
	struct failure failure;
	bool read = file_read(input->path, MANIFEST_MAX_BYTES, now, &failure);
	/* A hard link to a file that came earlier. */
	if (read && holds(now, input->held))
		return;
	if (read && !holds(now, input->original))
		refuse_to_fix(&worker->kept, input, "it changed during the run", "run lint again");
	else if (!read || !file_replace(input->path, input->held.bytes, input->held.length, &failure))
		input->trouble = arena_copy(&worker->kept, &failure, sizeof(failure));
	else
		return;
	struct checked unfixed = check_text(&worker->scratch, &run->checker, input, input->original);
	keep_outcome(run, worker, input, input->original, &unfixed);
	arena_reset(&worker->scratch);
	input->fixes = 0;
}

/* One at a time, since two names may be one file. */
static void write_inputs(struct lint_run *run)
{
	EACH_AT(input, run->result.inputs)
		if (input->fixes)
			write_input(run, &run->threads.workers[0], input);
}

static size_t fixes_to_context(input_list inputs)
{
	size_t fixes = 0;
	EACH_AT(input, inputs)
		fixes += input->has_context ? input->fixes : 0;
	return fixes;
}

static void add_up(struct lint_result *result)
{
	EACH_AT(input, result->inputs) {
		result->files += !input->is_context && (!input->trouble || input->diagnostics.count) &&
		                 (is_plain_manifest(input) || input->is_named || input->counts.documents);
		result->troubles += input->trouble != NULL;
		result->skipped += input->skipped.count;
		result->counts.documents += input->counts.documents;
		result->counts.objects += input->counts.objects;
		result->counts.partly_checked += input->counts.partly_checked;
		result->counts.other_documents += input->counts.other_documents;
		result->counts.templates += input->counts.templates;
		result->counts.patches += input->counts.patches;
		result->counts.ignored += input->counts.ignored;
		result->fixes += input->fixes;
		result->fixed_files += input->fixes > 0;
		EACH_AT(diagnostic, input->diagnostics) {
			result->by_severity[diagnostic->severity]++;
			result->fixable += diagnostic->fixable;
		}
	}
}

/* A command that fails before a pipe or a redirection leaves such input. */
static void note_empty_input(struct arena *arena, struct lint_result *result)
{
	EACH_AT(input, result->inputs) {
		if (input->is_empty)
			PUSH(arena, result->notes,
			     arena_printf(arena, "%s holds no document", input_name(input)));
		result->lacks_documents |= input->is_empty;
	}
	if (result->lacks_documents || result->counts.documents || result->excluded || result->troubles)
		return;
	PUSH(arena, result->notes, "no YAML or JSON document was found");
	result->lacks_documents = true;
}

static bool use_baseline(struct lint_run *run, struct failure *failure)
{
	struct lint_result *result = &run->result;
	const char *path = text_or(run->new_baseline, run->config->baseline);
	if (run->new_baseline && !baseline_write(run->arena, path, result, failure))
		return false;
	return !path || baseline_apply(run->arena, path, result, failure);
}

/* Without the annotation, a finding is at a line of a text that nobody sees. */
static void note_untraced(struct arena *arena, struct lint_result *result)
{
	EACH_AT(input, result->inputs)
		if (input->rendered_from && input->diagnostics.count && !input->sources.count)
			string_list_add_once(
				arena, &result->notes,
				"with \"buildMetadata: [originAnnotations]\" in the kustomization, "
				"findings name the files that they come from");
}

static void keep_failing(struct lint_result *result)
{
	EACH_AT(input, result->inputs) {
		size_t kept = 0;
		EACH_AT(diagnostic, input->diagnostics)
			if (diagnostic->severity >= result->failing)
				input->diagnostics.items[kept++] = *diagnostic;
		input->diagnostics.count = kept;
	}
}

bool lint_paths(struct lint_run *run, const struct sources *sources, struct failure *failure)
{
	const struct lint_config *config = run->config;
	struct lint_result *result = &run->result;
	run->checker.config = config;
	run->checker.setting.releases = config->releases;
	run->checker.setting.gang_scheduler = config->gang_scheduler;
	if (!load_tables(run, failure))
		return false;
	find_inputs(run->arena, config, sources, result);
	held_begin(&run->held, result->inputs.count);
	for (size_t pass = 0; pass < MOST_PASSES; pass++) {
		size_t fixes = fixes_to_context(result->inputs);
		threads_run(&run->threads, result->inputs.count, scan_input, run);
		gather_context(run->arena, &run->checker, result->inputs);
		threads_run(&run->threads, result->inputs.count, check_input, run);
		if (fixes_to_context(result->inputs) == fixes)
			break;
	}
	if (run->mode == FIX_FILES)
		write_inputs(run);
	check_effects(run);
	result->notes = stand_in_notes(run->arena, run->checker.tables, &config->releases);
	if (!use_baseline(run, failure))
		return false;
	add_up(result);
	result->is_quiet = run->is_quiet;
	result->strict = config->strict;
	result->failing = config->strict ? SEVERITY_WARNING : SEVERITY_ERROR;
	note_empty_input(run->arena, result);
	note_untraced(run->arena, result);
	if (run->is_quiet)
		keep_failing(result);
	return true;
}

void lint_release(struct lint_run *run)
{
	threads_release(&run->threads);
	held_release(&run->held);
	free(run->result.inputs.items);
	if (run->given_tables)
		tables_release(run->given_tables);
}
