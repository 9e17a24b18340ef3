#include "kubectl-mpijob/cli/dispatch.h"

#include "core/base/text.h"

const struct command *const all_commands[] = {
	&lint_command,
	&diagnose_command,
	&explain_command,
	&convert_command,
	&version_command,
	&help_command,
	NULL,
};

const struct command *command_named(const char *name, struct failure *failure)
{
	/* What kubectl and other tools call the same job. */
	static const struct {
		const char *words, *command;
	} synonyms[] = {
		{"check validate verify fix", "lint"},
		{"describe get status why debug doctor", "diagnose"},
	};
	struct suggestion suggestion = {.typed = name};
	for (const struct command *const *command = all_commands; *command; command++) {
		if (text_equal((*command)->name, name))
			return *command;
		suggestion_offer(&suggestion, (*command)->name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (text_among(name, synonyms[i].words))
			suggestion.best = synonyms[i].command;
	fail(failure, "unknown command \"%s\"", name);
	if (suggestion.best)
		fail_hint(failure, "did you mean %s?", suggestion.best);
	else
		fail_hint(failure, "kubectl mpijob --help lists the commands");
	return NULL;
}

const struct option_group *command_option_groups(struct arena *arena, const struct command *command)
{
	static const struct option help_options[] = {{"help", 'h', NULL, "show this help", NULL}, {0}};
	LIST(struct option_group) groups = {0};
	for (const struct option_group *group = command->option_groups; group->title; group++)
		PUSH(arena, groups, *group);
	PUSH(arena, groups, (struct option_group){"Help", help_options});
	PUSH(arena, groups, (struct option_group){0});
	return groups.items;
}

/* Whether the words are whole flags of the command, so that what follows them is not a value. */
static bool are_flags(struct arena *arena, const struct command *command, string_list words)
{
	struct arguments arguments = {0};
	struct failure ignored;
	return options_parse(arena, command_option_groups(arena, command), words, &arguments,
	                     &ignored) &&
	       !arguments.operands.count;
}

static const struct command *find_command(struct arena *arena, string_list words, size_t *place,
                                          struct failure *failure)
{
	*place = 0;
	if (words.items[0][0] != '-')
		return command_named(words.items[0], failure);
	for (; *place < words.count; ++*place) {
		const struct command *command = command_named(words.items[*place], failure);
		if (command && are_flags(arena, command, (string_list){words.items, *place, 0}))
			return command;
	}
	*place = 0;
	if (text_among(words.items[0], "--help -h"))
		return &help_command;
	if (text_equal(words.items[0], "--version"))
		return &version_command;
	fail(failure, "a command must come first");
	fail_hint(failure, "write it as kubectl mpijob diagnose -n ml; --help lists the commands");
	return NULL;
}

const struct command *command_parse(struct arena *arena, string_list words,
                                    struct arguments *arguments, struct failure *failure)
{
	if (!words.count)
		return &help_command;
	size_t place;
	const struct command *command = find_command(arena, words, &place, failure);
	if (!command)
		return NULL;
	string_list rest = {0};
	for (size_t i = 0; i < words.count; i++)
		if (i != place)
			PUSH(arena, rest, words.items[i]);
	const struct option_group *groups = command_option_groups(arena, command);
	return options_parse(arena, groups, rest, arguments, failure) ? command : NULL;
}
