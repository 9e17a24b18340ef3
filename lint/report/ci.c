/* GitHub Actions workflow commands, and JUnit XML. */

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "lint/files/inputs.h"
#include "lint/report/report.h"

/* Prints the text with no control characters, and each `special` character as a code. */
static void print_escaped(const char *text, const char *special, bool as_xml)
{
	struct buffer safe = {0};
	buffer_add_printable(&safe, text, strlen(text));
	for (const char *at = buffer_text(&safe); *at; at++) {
		/* XML has no form for U+FFFE and U+FFFF. */
		if (text_starts(at, "\xEF\xBF\xBE") || text_starts(at, "\xEF\xBF\xBF"))
			at += 2;
		else if (strchr(special, *at))
			printf(as_xml ? "&#%d;" : "%%%02X", *at);
		else
			putchar(*at);
	}
	buffer_release(&safe);
}

void report_github(const struct lint_result *result)
{
	static const char *const commands[] = {"notice", "warning", "error"};
	EACH_AT(input, result->inputs) {
		EACH_AT(diagnostic, input->diagnostics) {
			printf("::%s file=", commands[diagnostic->severity]);
			print_escaped(diagnostic->file, "%:,", false);
			printf(",line=%d,col=%d,title=%s::", diagnostic->at.line, diagnostic->at.column,
			       diagnostic->rule->id);
			print_escaped(diagnostic->message, "%", false);
			fputs("%0Ahint: ", stdout);
			print_escaped(diagnostic->hint, "%", false);
			putchar('\n');
		}
		EACH_AT(skipped, input->skipped) {
			if (!shows_skipped(result))
				break;
			printf("::%s file=", result->strict ? "error" : "notice");
			print_escaped(skipped->file, "%:,", false);
			printf(",line=%d,title=skipped::", skipped->line);
			print_escaped(skipped->reason, "%", false);
			putchar('\n');
		}
	}
	print_summary(result, "fixed", stdout);
}

static void print_xml(const char *before, const char *text)
{
	fputs(before, stdout);
	print_escaped(text, "&<>\"", true);
}

enum outcome { PASSED, FAILED, SKIPPED, BROKEN, OUTCOME_COUNT };

static enum outcome outcome_of(const struct lint_result *result, const struct input *input)
{
	if (input->trouble)
		return BROKEN;
	EACH_AT(diagnostic, input->diagnostics)
		if (diagnostic->severity >= result->failing)
			return FAILED;
	if (input->skipped.count || input->is_empty)
		return result->strict ? FAILED : SKIPPED;
	return input->counts.objects || input->diagnostics.count ? PASSED : SKIPPED;
}

static void print_findings(const struct input *input)
{
	EACH_AT(diagnostic, input->diagnostics) {
		print_xml("", diagnostic->file);
		printf(":%d:%d: %s: ", diagnostic->at.line, diagnostic->at.column,
		       severity_name(diagnostic->severity));
		print_xml("", diagnostic->message);
		printf(" [%s]\n", diagnostic->rule->id);
		print_xml("  hint: ", diagnostic->hint);
		putchar('\n');
	}
	EACH_AT(skipped, input->skipped) {
		print_xml("", skipped->file);
		printf(":%d: ", skipped->line);
		print_xml("skipped: ", skipped->reason);
		putchar('\n');
	}
}

static void print_test_case(const struct input *input, enum outcome outcome)
{
	print_xml("  <testcase classname=\"kubectl-mpijob.lint\" name=\"", input_name(input));
	fputs("\">", stdout);
	if (outcome == BROKEN) {
		print_xml("<error message=\"", input->trouble->message);
		fputs("\"/>", stdout);
	} else if (outcome == SKIPPED) {
		fputs("<skipped/>", stdout);
	}
	size_t count = input->diagnostics.count + input->skipped.count;
	if (outcome == FAILED && input->is_empty) {
		fputs("<failure message=\"no document\"/>", stdout);
	} else if (outcome == FAILED) {
		printf("<failure message=\"%zu finding%s\">", count, plural(count));
		print_findings(input);
		fputs("</failure>", stdout);
	} else if (count) {
		fputs("<system-out>", stdout);
		print_findings(input);
		fputs("</system-out>", stdout);
	}
	puts("</testcase>");
}

static bool is_test_case(const struct input *input)
{
	return !input->is_context || input->trouble || input->diagnostics.count;
}

/* A file is a test case. */
void report_junit(const struct lint_result *result)
{
	size_t counts[OUTCOME_COUNT] = {0}, total = 0;
	EACH_AT(input, result->inputs) {
		counts[outcome_of(result, input)] += is_test_case(input);
		total += is_test_case(input);
	}
	printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
	       "name=\"kubectl mpijob lint\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
	       "skipped=\"%zu\">\n",
	       total, counts[FAILED], counts[BROKEN], counts[SKIPPED]);
	EACH_AT(input, result->inputs)
		if (is_test_case(input))
			print_test_case(input, outcome_of(result, input));
	puts("</testsuite>\n</testsuites>");
}
