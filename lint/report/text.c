#include <string.h>
#include <unistd.h>

#include "core/base/escape.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "lint/files/inputs.h"
#include "lint/files/lines.h"
#include "lint/files/paths.h"
#include "lint/fix/diff.h"
#include "lint/report/report.h"

enum { HINT_INDENT = 3, WRAP_INDENT = 4, MOST_SKIPPED_SHOWN = 5, MOST_REPEATS_SHOWN = 4 };

static enum tone tone_of(enum severity severity)
{
	static const enum tone tones[] = {TONE_NOTE, TONE_WARNING, TONE_BAD};
	return tones[severity];
}

static void add_excerpt(struct page *page, const struct diagnostic *diagnostic)
{
	page_add(page, TONE_FAINT, "%5d | ", diagnostic->at.line);
	size_t margin = page->column;
	page_add(page, TONE_PLAIN, "%s", diagnostic->before);
	size_t caret = page->column;
	page_add(page, TONE_PLAIN, "%s%s", diagnostic->marked, diagnostic->after);
	page_end_line(page);
	page_pad(page, margin - strlen("| "));
	page_add(page, TONE_FAINT, "|");
	page_pad(page, caret);
	char marks[PAGE_WIDTH] = "^";
	memset(marks + 1, '~',
	       LESSER(GREATER(utf8_length(diagnostic->marked), 1), sizeof(marks) - 1) - 1);
	page_add(page, tone_of(diagnostic->severity), "%s", marks);
	page_end_line(page);
}

/* `repeats` are the other places of the same note. */
static void add_diagnostic(struct arena *arena, struct page *page,
                           const struct diagnostic *diagnostic, string_list repeats)
{
	page_add(page, TONE_STRONG, "%s:%d:%d: ", diagnostic->file, diagnostic->at.line,
	         diagnostic->at.column);
	page_add(page, tone_of(diagnostic->severity), "%s: ", severity_name(diagnostic->severity));
	page_wrap(page, TONE_STRONG, WRAP_INDENT, "%s", diagnostic->message);
	page_wrap(page, TONE_FAINT, WRAP_INDENT, " [%s]", diagnostic->rule->id);
	page_end_line(page);
	if (diagnostic->before)
		add_excerpt(page, diagnostic);
	page_pad(page, HINT_INDENT);
	page_add(page, TONE_NOTE, "hint: ");
	page_wrap(page, TONE_PLAIN, page->column, "%s", diagnostic->hint);
	page_end_line(page);
	if (repeats.count) {
		page_pad(page, HINT_INDENT);
		page_add(page, TONE_NOTE, "also: ");
		page_wrap(page, TONE_PLAIN, page->column, "%s%s",
		          text_join(arena, repeats, " and ", MOST_REPEATS_SHOWN),
		          repeats.count > MOST_REPEATS_SHOWN ? ", which -o json lists" : "");
		page_end_line(page);
	}
	page_end_line(page);
}

static void add_count(struct arena *arena, string_list *parts, size_t count, const char *noun)
{
	if (count)
		PUSH(arena, *parts,
		     arena_printf(arena, "%zu %s%s", count, noun,
		                  count > 1 && text_ends(noun, "ch") ? "es" : plural(count)));
}

static void add_line(struct page *page, enum tone tone, const char *text)
{
	page_wrap(page, tone, 2, "%s", text);
	page_end_line(page);
}

static const char *outcome(struct arena *arena, const struct lint_result *result)
{
	string_list found = {0};
	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
		add_count(arena, &found, result->by_severity[severity],
		          severity_name((enum severity)severity));
	size_t objects = result->counts.objects, files = result->files;
	if (result->skipped)
		PUSH(arena, found, arena_printf(arena, "%zu skipped", result->skipped));
	if (result->troubles)
		PUSH(arena, found,
		     arena_printf(arena, "trouble with %zu path%s", result->troubles,
		                  plural(result->troubles)));
	if (!found.count)
		PUSH(arena, found, objects ? "no problems" : "nothing to check");
	return arena_printf(arena, "checked %zu object%s in %zu file%s: %s", objects, plural(objects),
	                    files, plural(files), text_join(arena, found, ", ", SIZE_MAX));
}

void print_summary(const struct lint_result *result, const char *fixed, FILE *stream)
{
	if (result->is_quiet && !result->fixes && !(result->strict && result->lacks_documents))
		return;
	struct arena scratch = {0};
	struct page page = page_for(stream);
	string_list passed = {0};
	add_count(&scratch, &passed, result->counts.other_documents, "other document");
	add_count(&scratch, &passed, result->counts.templates, "unreadable template");
	add_count(&scratch, &passed, result->counts.patches, "kustomize patch");
	add_count(&scratch, &passed, result->excluded, "excluded path");
	add_count(&scratch, &passed, result->counts.ignored, "ignored finding");
	add_count(&scratch, &passed, result->baselined, "baseline finding");
	EACH(note, result->notes)
		add_line(&page, TONE_NOTE, note);
	if (result->fixes)
		add_line(&page, TONE_GOOD,
		         arena_printf(&scratch, "%s %zu mistake%s in %zu file%s", fixed, result->fixes,
		                      plural(result->fixes), result->fixed_files,
		                      plural(result->fixed_files)));
	add_line(&page, TONE_STRONG, outcome(&scratch, result));
	size_t partly = result->counts.partly_checked;
	if (partly)
		add_line(&page, TONE_PLAIN,
		         arena_printf(&scratch, "%zu %s, checked as far as %s values are known", partly,
		                      partly == 1 ? "is a template or patch" : "are templates or patches",
		                      partly == 1 ? "its" : "their"));
	if (passed.count)
		add_line(&page, TONE_PLAIN,
		         arena_printf(&scratch, "passed over %s",
		                      text_join(&scratch, passed, " and ", SIZE_MAX)));
	if (result->fixable)
		add_line(&page, TONE_PLAIN, arena_printf(&scratch, "--fix can mend %zu", result->fixable));
	page_print(&page, stream);
	arena_release(&scratch);
}

bool shows_skipped(const struct lint_result *result)
{
	return !result->is_quiet || result->strict;
}

static void print_skipped(const struct lint_result *result, FILE *stream)
{
	if (!shows_skipped(result))
		return;
	struct page page = page_for(stream);
	EACH_AT(input, result->inputs) {
		EACH_AT(skipped, input->skipped) {
			page_add(&page, TONE_STRONG, "%s:%d: ", skipped->file, skipped->line);
			page_add(&page, result->strict ? TONE_BAD : TONE_WARNING, "skipped: ");
			size_t left = input->skipped.count - (size_t)(skipped - input->skipped.items);
			bool folds = left > 1 && input->skipped.count - left == MOST_SKIPPED_SHOWN;
			if (folds)
				page_add(&page, TONE_PLAIN, "%zu more from here on, which -o json lists", left);
			else
				page_wrap(&page, TONE_PLAIN, WRAP_INDENT, "%s", skipped->reason);
			page_end_line(&page);
			if (folds)
				break;
		}
	}
	if (result->skipped)
		page_end_line(&page);
	page_print(&page, stream);
}

/* Notes of one rule that give the same advice are one entry, in the place of the first. */
struct fold {
	const struct diagnostic *first;
	string_list repeats;
};

static struct fold *fold_of(struct arena *arena, struct map *folds,
                            const struct diagnostic *diagnostic)
{
	const char *key = arena_printf(arena, "%s %s", diagnostic->rule->id, diagnostic->hint);
	struct fold *fold = map_get(folds, key);
	if (!fold) {
		fold = NEW(arena, struct fold);
		fold->first = diagnostic;
		map_put(arena, folds, key, fold);
	}
	return fold;
}

void report_text(const struct lint_result *result)
{
	const struct page blank = page_for(stdout);
	struct arena scratch = {0};
	struct map folds = {0};
	EACH_AT(input, result->inputs) {
		EACH_AT(note, input->diagnostics) {
			struct fold *fold =
				note->severity == SEVERITY_NOTE ? fold_of(&scratch, &folds, note) : NULL;
			if (fold && fold->first != note)
				PUSH(&scratch, fold->repeats,
				     arena_printf(&scratch, "%s:%d", note->file, note->at.line));
		}
	}
	EACH_AT(input, result->inputs) {
		struct page page = blank;
		EACH_AT(diagnostic, input->diagnostics) {
			const struct fold alone = {.first = diagnostic};
			const struct fold *fold = diagnostic->severity == SEVERITY_NOTE
			                              ? fold_of(&scratch, &folds, diagnostic)
			                              : &alone;
			if (fold->first == diagnostic)
				add_diagnostic(&scratch, &page, diagnostic, fold->repeats);
		}
		page_print(&page, stdout);
	}
	arena_release(&scratch);
	print_skipped(result, stdout);
	print_summary(result, "fixed", stdout);
}

static void print_on_terminal(const struct buffer *diff)
{
	struct arena scratch = {0};
	struct page page = page_for(stdout);
	line_list lines = lines_of(&scratch, diff->data, diff->length - 1);
	EACH_AT(line, lines) {
		enum tone tone = *line->start == '+' ? TONE_GOOD : TONE_PLAIN;
		page_add(&page, *line->start == '-' ? TONE_BAD : tone, "%.*s",
		         (int)(line->end - line->start), line->start);
		page_end_line(&page);
	}
	page_print(&page, stdout);
	arena_release(&scratch);
}

/* git takes no path that is absolute, has . or .. in it, or passes through a link. */
static const char *folder_of_changes(struct arena *arena, input_list inputs, const char *folder)
{
	EACH_AT(input, inputs)
		while (input->fixes && input->real_path && !text_equal(folder, "/") &&
		       !path_within(folder, input->real_path))
			folder = path_folder(arena, folder);
	return folder;
}

void report_diff(const struct lint_result *result)
{
	struct arena scratch = {0};
	const char *here = text_or(path_real(&scratch, "."), "/");
	const char *folder = folder_of_changes(&scratch, result->inputs, here);
	EACH_AT(input, result->inputs) {
		if (!input->fixes)
			continue;
		struct buffer diff = {0};
		diff_write(&diff, text_or(path_within(folder, input->real_path), input_name(input)),
		           input->original, input->held);
		/* Anywhere else it must stay exact, to be applied. */
		if (isatty(STDOUT_FILENO))
			print_on_terminal(&diff);
		else
			fwrite(diff.data, 1, diff.length, stdout);
		buffer_release(&diff);
	}
	fflush(stdout);
	if (!text_equal(folder, here))
		fprintf(stderr, "the paths start from %s, so apply the patch there\n",
		        shell_word(&scratch, folder));
	print_skipped(result, stderr);
	print_summary(result, "would fix", stderr);
	arena_release(&scratch);
}
