#include <string.h>

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/cli/version.h"
#include "lint/report/report.h"
#include "lint/run.h"

static const struct option output_options[] = {
	{"output", 'o', "FORMAT", "how to print the findings", "text json sarif github junit"},
	{"strict", 0, NULL, "exit with 1 on warnings, skipped jobs and empty input too", NULL},
	{"fix", 0, NULL, "rewrite the mistakes that have one right answer", NULL},
	{"diff", 0, NULL, "show what --fix would change, and write nothing", NULL},
	{0},
};

static const struct option setting_options[] = {
	RELEASE_OPTION,
	{"gang-scheduler", 0, "NAME", "the gang scheduler that the operator is set to use",
     GANG_SCHEDULER_NAMES},
	{"severity", 0, "RULE=LEVEL", "make a rule off, a note, a warning or an error; repeatable",
     NULL},
	{"exclude", 0, "PATTERN", "pass over the paths that match; repeatable", NULL},
	{"context-path", 0, "PATH", "read queues and quotas here, without checking them; repeatable",
     NULL},
	{"crd", 0, "FILE", "check the kinds that this CRD defines against it; repeatable", NULL},
	{"config", 0, "FILE", "read this file, and not the nearest " CONFIG_FILE_NAME, NULL},
	{"no-config", 0, NULL, "read no " CONFIG_FILE_NAME, NULL},
	{0},
};

static const struct option_group groups[] = {
	{"Flags", output_options},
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
	if (text_equal(name, "strict"))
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
	if (!path && !option_is_on(arguments, "no-config"))
		path = config_find(arena);
	if (path && !config_load(arena, path, config, failure))
		return false;
	EACH_AT(given, arguments->given)
		if (!read_setting_flag(arena, given, config, failure))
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

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	struct lint_config config = {0};
	struct lint_run lint = {.arena = arena, .config = &config};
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
	string_list paths = arguments->operands;
	if (!paths.count)
		PUSH(arena, paths, ".");
	enum exit_status status = EXIT_TROUBLE;
	if (read_config(arena, arguments, &config, failure) && lint_paths(&lint, paths, failure))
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
		"# Check what a chart renders\n"
		"helm template ./chart | kubectl mpijob lint -\n"
		"# Preview the mechanical fixes, then make them\n"
		"kubectl mpijob lint --diff jobs/\n"
		"kubectl mpijob lint --fix jobs/\n",
	.option_groups = groups,
	.run = run,
};
