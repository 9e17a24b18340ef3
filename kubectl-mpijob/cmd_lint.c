#include <string.h>

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/cli/version.h"
#include "kubectl-mpijob/render.h"
#include "lint/files/values.h"
#include "lint/report/report.h"
#include "lint/run.h"

static const struct option output_options[] = {
	{"output", 'o', "FORMAT", "how to print the findings", "text json sarif github junit"},
	{"strict", 0, NULL, "exit with 1 on warnings, skipped jobs and empty input too", NULL},
	{"quiet", 'q', NULL, "print only what fails the run", NULL},
	{"fix", 0, NULL, "rewrite the mistakes that have one right answer", NULL},
	{"diff", 0, NULL, "show what --fix would change, and write nothing", NULL},
	{"write-baseline", 0, "FILE", "accept today's findings, by listing them in this file", NULL},
	{"stdin-filename", 0, "PATH", "read standard input as the text of this file", NULL},
	{0},
};

static const struct option template_options[] = {
	{"set", 0, "NAME=VALUE", "give a placeholder its value; repeatable", NULL},
	{"env-file", 0, "FILE", "give them the values of these NAME=VALUE lines; repeatable", NULL},
	{"kustomize", 'k', "DIR", "check what kubectl kustomize prints; repeatable", NULL},
	{"chart", 0, "DIR", "check what helm template prints; repeatable", NULL},
	{"values", 0, "FILE", "pass these values to helm; repeatable", NULL},
	{0},
};

static const struct option setting_options[] = {
	RELEASE_OPTION,
	{"gang-scheduler", 0, "NAME", "the gang scheduler that the operator is set to use",
     GANG_SCHEDULER_NAMES},
	{"severity", 0, "RULE=LEVEL", "make a rule off, a note, a warning or an error; repeatable",
     NULL},
	{"exclude", 0, "PATTERN", "pass over the paths that match; repeatable", NULL},
	{"context-path", 0, "PATH",
     "compare the checked files with the queues and jobs here; repeatable", NULL},
	{"crd", 0, "FILE", "check the kinds that this CRD defines against it; repeatable", NULL},
	{"baseline", 0, "FILE", "pass over the findings that this file lists", NULL},
	{"config", 0, "FILE", "read this file, and not the nearest " CONFIG_FILE_NAME, NULL},
	{"no-config", 0, NULL, "read no " CONFIG_FILE_NAME, NULL},
	{0},
};

static const struct option_group groups[] = {
	{"Flags", output_options},
	{"Templates", template_options},
	{"Settings, which override " CONFIG_FILE_NAME, setting_options},
	{0},
};

static bool read_severity_flag(struct arena *arena, const char *value, struct lint_config *config,
                               struct failure *failure)
{
	const char *equals = strchr(value, '=');
	if (equals)
		return config_set_level(arena, config,
		                        arena_strndup(arena, value, (size_t)(equals - value)), equals + 1,
		                        failure);
	fail(failure, "--severity \"%s\" is not RULE=LEVEL", value);
	return fail_hint(failure, "write it as --severity repeated-key=off");
}

static bool read_setting_flag(struct arena *arena, const struct given_option *given,
                              struct lint_config *config, struct failure *failure)
{
	const char *name = given->option->name;
	if (text_equal(name, "gang-scheduler"))
		return config_set_gang_scheduler(config, given->value, failure);
	if (text_equal(name, "severity"))
		return read_severity_flag(arena, given->value, config, failure);
	if (text_equal(name, "env-file"))
		return values_load(arena, &config->values, given->value, failure);
	if (text_equal(name, "baseline"))
		config->baseline = given->value;
	else if (text_equal(name, "strict"))
		config->strict = text_equal(given->value, "true");
	else if (text_equal(name, "exclude"))
		config_exclude(arena, config, ".", given->value);
	else if (text_equal(name, "context-path"))
		PUSH(arena, config->context_paths, given->value);
	else if (text_equal(name, "crd"))
		PUSH(arena, config->crd_paths, given->value);
	return true;
}

static bool read_config(struct arena *arena, const struct arguments *arguments,
                        struct lint_config *config, struct failure *failure)
{
	const char *path = option_value(arguments, "config");
	const char *stdin_name = option_value(arguments, "stdin-filename");
	const char *folder = stdin_name ? path_folder(arena, stdin_name) : ".";
	if (!path && !option_is_on(arguments, "no-config"))
		path = config_find(arena, path_exists(folder) ? folder : ".");
	if (path && !config_load(arena, path, config, failure))
		return false;
	EACH_AT(given, arguments->given)
		if (!read_setting_flag(arena, given, config, failure))
			return false;
	string_list pairs = option_values(arena, arguments, "set");
	EACH(pair, pairs)
		if (!values_set(arena, &config->values, pair, failure))
			return false;
	return read_release_flags(arena, arguments, &config->releases, failure);
}

static void print_result(const struct lint_run *lint, const char *format)
{
	if (lint->mode == FIX_IN_MEMORY)
		report_diff(&lint->result);
	else if (text_equal(format, "json"))
		report_json(&lint->result);
	else if (text_equal(format, "sarif"))
		report_sarif(&lint->result, PLUGIN_VERSION);
	else if (text_equal(format, "github"))
		report_github(&lint->result);
	else if (text_equal(format, "junit"))
		report_junit(&lint->result);
	else
		report_text(&lint->result);
}

/* Files that could be read are reported even if others could not. The last trouble is returned. */
static enum exit_status conclude(const struct lint_run *lint, const char *format,
                                 struct failure *failure)
{
	const struct lint_result *result = &lint->result;
	size_t troubles = result->troubles;
	if (result->files || !troubles)
		print_result(lint, format);
	if (troubles)
		fflush(stdout);
	EACH_AT(input, result->inputs) {
		if (input->trouble && --troubles == 0) {
			*failure = *input->trouble;
			return EXIT_TROUBLE;
		}
		if (input->trouble)
			print_failure(input->trouble);
	}
	bool fails = result->by_severity[SEVERITY_ERROR] || result->by_severity[result->failing] ||
	             (result->strict && (result->skipped || result->lacks_documents)) ||
	             (lint->mode == FIX_IN_MEMORY && result->fixes);
	return fails ? EXIT_PROBLEM : EXIT_FINE;
}

static bool refuse(struct failure *failure, const char *problem, const char *advice)
{
	fail(failure, "%s", problem);
	return fail_hint(failure, "%s", advice);
}

static bool read_sources(struct arena *arena, const struct arguments *arguments, enum fix_mode mode,
                         struct sources *sources, struct failure *failure)
{
	bool renders = option_value(arguments, "kustomize") || option_value(arguments, "chart");
	*sources = (struct sources){.paths = arguments->operands,
	                            .stdin_name = option_value(arguments, "stdin-filename")};
	if (renders && mode != FIX_NOTHING)
		return refuse(failure, "rendered text cannot be fixed",
		              "name the folder without -k or --chart, and its files are fixed in place");
	if (option_value(arguments, "values") && !option_value(arguments, "chart"))
		return refuse(failure, "--values needs --chart",
		              "for a template that is checked in place, use --set or --env-file");
	if (!sources->paths.count && (sources->stdin_name || !renders))
		PUSH(arena, sources->paths, sources->stdin_name ? "-" : ".");
	if (sources->stdin_name && (!*sources->stdin_name || !string_list_has(sources->paths, "-")))
		return refuse(failure, "--stdin-filename needs a name, and - among the paths",
		              "write it as --stdin-filename job.yaml -");
	return render_flags(arena, arguments, sources, failure);
}

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	struct lint_config config = {0};
	struct lint_run lint = {.arena = arena,
	                        .config = &config,
	                        .new_baseline = option_value(arguments, "write-baseline"),
	                        .is_quiet = option_is_on(arguments, "quiet")};
	const char *format = text_or(option_value(arguments, "output"), "text");
	if (option_is_on(arguments, "diff"))
		lint.mode = FIX_IN_MEMORY;
	else if (option_is_on(arguments, "fix"))
		lint.mode = FIX_FILES;
	if (lint.mode == FIX_IN_MEMORY && !text_equal(format, "text")) {
		fail(failure, "--diff cannot be printed as %s", format);
		fail_hint(failure, "leave out -o, or --diff");
		return EXIT_TROUBLE;
	}
	struct sources sources;
	enum exit_status status = EXIT_TROUBLE;
	if (read_config(arena, arguments, &config, failure) &&
	    read_sources(arena, arguments, lint.mode, &sources, failure) &&
	    lint_paths(&lint, &sources, failure))
		status = conclude(&lint, format, failure);
	lint_release(&lint);
	return status;
}

const struct command lint_command = {
	.name = "lint",
	.summary = "find what would stop a job, with no cluster",
	.operands = "[FILE|DIR|-]...",
	.examples =
		"# Check one manifest\n"
		"kubectl mpijob lint train.yaml\n"
		"# Check a folder against the releases that your cluster runs\n"
		"kubectl mpijob lint jobs/ --release volcano=v1.12.2 --release mpi-operator=v0.6.0\n"
		"# Check a template with some of its values, then what a chart renders\n"
		"kubectl mpijob lint train.yaml-template --set NUM_NODES=4\n"
		"kubectl mpijob lint --chart ./chart --values production.yaml\n"
		"# Preview the mechanical fixes, then make them\n"
		"kubectl mpijob lint --diff jobs/\n"
		"kubectl mpijob lint --fix jobs/\n",
	.option_groups = groups,
	.run = run,
};
