#include "kubectl-mpijob/usage/completion.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/dispatch.h"
#include "kubectl-mpijob/cluster/source.h"
#include "kubectl-mpijob/diagnose/findings/causes.h"
#include "kubectl-mpijob/explain/field.h"
#include "rules/catalog/catalog.h"

/* The bits of the last line, which tell the shell what else to do. */
enum { NO_SPACE = 2, NO_FILES = 4 };

enum { PATIENCE_SECONDS = 3 };

struct completion {
	struct arena *arena;
	const char *typed;
	unsigned directive;
};

/* A name from a cluster is offered only if a shell would take it as it is. */
static void offer(struct completion *completion, const char *word, const char *description)
{
	if (!text_starts(word, completion->typed) ||
	    !text_equal(word, shell_word(completion->arena, word)))
		return;
	printf("%s%s%s\n", word, description ? "\t" : "", text_or(description, ""));
	if (strchr("=/.", word[strlen(word) - 1]))
		completion->directive |= NO_SPACE;
}

static void offer_commands(struct completion *completion)
{
	for (const struct command *const *command = all_commands; *command; command++)
		offer(completion, (*command)->name, (*command)->summary);
}

static void offer_flags(struct completion *completion, const struct command *command)
{
	const struct option_group *group = command_option_groups(completion->arena, command);
	for (; group->title; group++)
		for (const struct option *option = group->options; option->name; option++)
			offer(completion, arena_printf(completion->arena, "--%s", option->name), option->help);
}

static void offer_releases(struct completion *completion)
{
	struct arena *arena = completion->arena;
	for (enum project project = 0; project < PROJECT_COUNT; project++) {
		const char *name = arena_printf(arena, "%s=", project_name(project));
		if (!text_starts(completion->typed, name)) {
			offer(completion, name, NULL);
			continue;
		}
		version_list releases = release_list(arena, project);
		EACH_AT(release, releases)
			offer(completion, arena_printf(arena, "%s%s", name, version_text(arena, *release)),
			      NULL);
	}
}

static void offer_rules(struct completion *completion)
{
	rule_list rules = catalog_rules(completion->arena);
	EACH(rule, rules)
		offer(completion, rule->id, rule->summary);
}

static void offer_values(struct completion *completion, const struct option *option)
{
	string_list choices = text_split(completion->arena, option->choices, " ");
	EACH(choice, choices)
		offer(completion, choice, NULL);
	if (text_equal(option->name, "release"))
		offer_releases(completion);
	else if (text_starts(option->value_name, "RULE"))
		offer_rules(completion);
	else if (text_among(option->value_name, "FILE DIR PATH"))
		completion->directive = 0;
}

static void give_up(int signal_number)
{
	(void)signal_number;
	static const char no_files[] = ":4\n";
	_exit(write(STDOUT_FILENO, no_files, sizeof(no_files) - 1) < 0);
}

/* A key press must not bring a prompt, a message or a long wait. NULL if nothing was read. */
static const struct snapshot *read_quietly(struct arena *arena, const struct arguments *arguments,
                                           enum depth depth, const char **namespace)
{
	int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (nowhere < 0)
		return NULL;
	dup2(nowhere, STDIN_FILENO);
	dup2(nowhere, STDERR_FILENO);
	close(nowhere);
	fflush(stdout);
	signal(SIGALRM, give_up);
	alarm(PATIENCE_SECONDS);
	struct failure ignored;
	struct snapshot *snapshot = snapshot_new(arena);
	struct source *source = source_open(arena, arguments, &ignored);
	if (source) {
		*namespace = arena_strdup(arena, source_namespace(source));
		if (!source_read(source, *namespace, depth, snapshot, &ignored))
			snapshot = NULL;
		source_close(source);
	}
	alarm(0);
	return source ? snapshot : NULL;
}

static void offer_names(struct completion *completion, const struct arguments *arguments,
                        enum kind kind, const char *prefix)
{
	bool namespaced = kind_info(kind)->namespaced;
	enum depth depth = kind_is_job(kind) ? DEPTH_JOBS
	                   : namespaced      ? DEPTH_NAMESPACE
	                                     : DEPTH_CLUSTER;
	const char *namespace = NULL;
	const struct snapshot *snapshot = read_quietly(completion->arena, arguments, depth, &namespace);
	if (!snapshot)
		return;
	EACH(object, snapshot->shelves[kind].objects)
		if (!namespaced || !namespace || text_equal(object->namespace, namespace))
			offer(completion, arena_printf(completion->arena, "%s%s", prefix, object->name), NULL);
}

static void offer_names_of_kind(struct completion *completion, const struct arguments *arguments)
{
	size_t length = strcspn(completion->typed, "/");
	enum kind kind = kind_typed(arena_strndup(completion->arena, completion->typed, length));
	if (kind != KIND_COUNT)
		offer_names(completion, arguments, kind,
		            arena_strndup(completion->arena, completion->typed, length + 1));
}

/* Queues are for explain alone. */
static void offer_kinds(struct completion *completion, bool with_queues)
{
	string_list prefixes = {0};
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		const char *word = kind_word(completion->arena, kind);
		if (word && (with_queues || kind_info(kind)->namespaced))
			string_list_add_once(completion->arena, &prefixes,
			                     arena_printf(completion->arena, "%s/", word));
	}
	EACH(prefix, prefixes)
		offer(completion, prefix, NULL);
}

static void offer_topics(struct completion *completion)
{
	offer(completion, "queues", "the queue tree");
	offer(completion, "capacity", "what is idle, and what would start now");
	offer(completion, "rules", "every lint rule");
	offer_rules(completion);
	for (enum cause_id id = 0; id < CAUSE_COUNT; id++)
		if (!catalog_find(cause_info(id)->id))
			offer(completion, cause_info(id)->id, cause_info(id)->summary);
	offer_kinds(completion, true);
	string_list paths = field_path_completions(completion->arena, completion->typed);
	EACH(path, paths)
		offer(completion, path, NULL);
}

static void offer_operands(struct completion *completion, const struct command *command,
                           const struct arguments *arguments)
{
	if (command == &lint_command || command == &convert_command) {
		completion->directive = 0;
	} else if (command == &version_command || arguments->operands.count) {
		return;
	} else if (command == &help_command) {
		offer_commands(completion);
	} else if (strchr(completion->typed, '/')) {
		offer_names_of_kind(completion, arguments);
	} else if (command == &explain_command) {
		offer_topics(completion);
	} else {
		offer_names(completion, arguments, KIND_DEFAULT_JOB, "");
		if (*completion->typed)
			offer_kinds(completion, false);
	}
}

static void complete(struct completion *completion, string_list before)
{
	struct arena *arena = completion->arena;
	struct arguments arguments = {0};
	struct failure ignored;
	const char *equals = strchr(completion->typed, '=');
	if (*completion->typed == '-' && equals) {
		PUSH(arena, before,
		     arena_strndup(arena, completion->typed, (size_t)(equals - completion->typed)));
		completion->typed = equals + 1;
	}
	const struct command *command = command_parse(arena, before, &arguments, &ignored);
	if (arguments.wanting_value) {
		offer_values(completion, arguments.wanting_value);
	} else if (command && *completion->typed == '-') {
		offer_flags(completion, command);
	} else if (command) {
		offer_operands(completion, command, &arguments);
	}
}

void print_completions(struct arena *arena, string_list words)
{
	struct completion completion = {arena, words.count ? words.items[--words.count] : "", NO_FILES};
	if (words.count)
		complete(&completion, words);
	else
		offer_commands(&completion);
	printf(":%u\n", completion.directive);
}
