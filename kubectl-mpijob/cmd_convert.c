#include "core/base/terminal.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/command.h"
#include "lint/convert/convert.h"
#include "lint/run.h"

static const struct option_group groups[] = {{0}};

static void add_section(struct page *page, enum tone tone, const char *title, string_list items)
{
	if (items.count)
		page_line(page, tone, 2, "%s", title);
	EACH(item, items) {
		page_add(page, TONE_PLAIN, "  - ");
		page_line(page, TONE_PLAIN, 4, "%s", item);
	}
}

/* What lint would say of the new text, by its lines. Returns whether any of it is an error. */
static bool add_findings(struct arena *arena, struct page *page, const char *text)
{
	struct lint_config config = {0};
	struct lint_run lint = {.arena = arena, .config = &config};
	struct sources sources = {0};
	struct failure unused;
	PUSH(arena, sources.renderings, (struct rendering){"converted.yaml", ".", text});
	lint_paths(&lint, &sources, &unused);
	EACH_AT(input, lint.result.inputs) {
		EACH_AT(found, input->diagnostics) {
			if (found->severity == SEVERITY_NOTE)
				continue;
			bool is_error = found->severity == SEVERITY_ERROR;
			page_add(page, is_error ? TONE_BAD : TONE_WARNING, is_error ? "error: " : "warning: ");
			page_line(page, TONE_PLAIN, 2, "line %d of the result: %s [%s]", found->at.line,
			          found->message, found->rule->id);
		}
	}
	bool has_errors = lint.result.by_severity[SEVERITY_ERROR];
	lint_release(&lint);
	return has_errors;
}

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	if (arguments->operands.count != 1) {
		fail(failure, "convert takes one file");
		fail_hint(failure, "run kubectl mpijob convert old.yaml > new.yaml");
		return EXIT_TROUBLE;
	}
	const char *path = arguments->operands.items[0];
	struct manifest manifest;
	struct conversion conversion;
	if (!manifest_load(arena, path, &manifest, failure) ||
	    !convert_manifest(arena, &manifest, path, &conversion, failure))
		return EXIT_TROUBLE;
	fputs(conversion.text, stdout);
	fflush(stdout);
	struct page page = page_for(stderr);
	bool is_whole = true;
	EACH_AT(job, conversion.jobs) {
		page_line(&page, TONE_STRONG, 0, "Converting \"%s\"", job->name);
		add_section(&page, TONE_GOOD, "Done:", job->made);
		add_section(&page, TONE_BAD, "Not done, because of an alias or the layout:", job->unmade);
		add_section(&page, TONE_WARNING, "Left for you:", job->leftovers);
		is_whole = is_whole && !job->unmade.count;
	}
	bool has_errors = add_findings(arena, &page, conversion.text);
	page_print(&page, stderr);
	return is_whole && !has_errors ? EXIT_FINE : EXIT_PROBLEM;
}

const struct command convert_command = {
	.name = "convert",
	.summary = "print an MPIJob of kubeflow.org/v1 as v2beta1, with its comments",
	.operands = "FILE|-",
	.examples = "# What is left to do by hand goes to standard error\n"
				"kubectl mpijob convert old.yaml > new.yaml\n",
	.option_groups = groups,
	.run = run,
};
