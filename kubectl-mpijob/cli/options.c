#include "kubectl-mpijob/cli/options.h"

#include <string.h>

#include "core/base/text.h"

struct parser {
	struct arena *arena;
	const struct option_group *groups;
	string_list words;
	size_t next;
	struct arguments *arguments;
	struct failure *failure;
};

static const struct option *find_option(const struct parser *parser, const char *name, char letter)
{
	for (const struct option_group *group = parser->groups; group->title; group++)
		for (const struct option *option = group->options; option->name; option++)
			if (name ? text_equal(option->name, name) : option->letter == letter)
				return option;
	return NULL;
}

static bool refuse_unknown(const struct parser *parser, const char *word)
{
	const char *name = word + strspn(word, "-");
	struct suggestion suggestion = {.typed =
	                                    arena_strndup(parser->arena, name, strcspn(name, "="))};
	for (const struct option_group *group = parser->groups; group->title; group++)
		for (const struct option *option = group->options; option->name; option++)
			suggestion_offer(&suggestion, option->name);
	if (find_option(parser, suggestion.typed, 0))
		suggestion.best = suggestion.typed;
	/* Only the name, since the value may be a credential. */
	fail(parser->failure, "unknown flag \"%.*s\"", (int)strcspn(word, "="), word);
	if (suggestion.best)
		return fail_hint(parser->failure, "did you mean --%s?", suggestion.best);
	return fail_hint(parser->failure, "--help lists the flags");
}

static bool accept(struct parser *parser, const struct option *option, const char *value)
{
	if (!option->value_name) {
		if (value && !text_among(value, "true True TRUE t T 1 false False FALSE f F 0")) {
			fail(parser->failure, "--%s takes no value, but was given \"%s\"", option->name, value);
			return fail_hint(parser->failure, "write --%s, or --%s=false", option->name,
			                 option->name);
		}
		value = !value || strchr("tT1", *value) ? "true" : "false";
	} else if (!value && parser->next < parser->words.count) {
		value = parser->words.items[parser->next++];
	} else if (!value) {
		parser->arguments->wanting_value = option;
		fail(parser->failure, "--%s needs a value", option->name);
		return fail_hint(parser->failure, "write --%s %s", option->name, option->value_name);
	}
	if (option->choices && !text_among(value, option->choices)) {
		string_list choices = text_split(parser->arena, option->choices, " ");
		fail(parser->failure, "--%s cannot be \"%s\"", option->name, value);
		return fail_hint(parser->failure, "use %s",
		                 text_join(parser->arena, choices, " or ", choices.count));
	}
	PUSH(parser->arena, parser->arguments->given, (struct given_option){option, value});
	return true;
}

static bool parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	const char *name = arena_strndup(parser->arena, word + 2, strcspn(word + 2, "="));
	const struct option *option = find_option(parser, name, 0);
	return option ? accept(parser, option, equals ? equals + 1 : NULL)
	              : refuse_unknown(parser, word);
}

/* Switches may be run together, and the last letter may carry its value: -Aojson, -n=ml. */
static bool parse_letters(struct parser *parser, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct option *option = find_option(parser, NULL, *letter);
		if (!option)
			return refuse_unknown(parser, word);
		if (letter[1] == '=')
			return accept(parser, option, letter + 2);
		if (option->value_name)
			return accept(parser, option, letter[1] ? letter + 1 : NULL);
		accept(parser, option, NULL);
	}
	return true;
}

bool options_parse(struct arena *arena, const struct option_group *groups, string_list words,
                   struct arguments *arguments, struct failure *failure)
{
	struct parser parser = {arena, groups, words, 0, arguments, failure};
	bool flags_ended = false;
	while (parser.next < words.count) {
		const char *word = words.items[parser.next++];
		if (flags_ended || word[0] != '-' || !word[1])
			PUSH(arena, arguments->operands, word);
		else if (text_equal(word, "--"))
			flags_ended = true;
		else if (!(word[1] == '-' ? parse_long(&parser, word) : parse_letters(&parser, word)))
			return false;
	}
	return true;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
	const char *value = NULL;
	EACH_AT(given, arguments->given)
		if (text_equal(given->option->name, name))
			value = given->value;
	return value;
}

string_list option_values(struct arena *arena, const struct arguments *arguments, const char *name)
{
	string_list values = {0};
	EACH_AT(given, arguments->given)
		if (text_equal(given->option->name, name))
			PUSH(arena, values, given->value);
	return values;
}

bool option_is_on(const struct arguments *arguments, const char *name)
{
	return text_equal(option_value(arguments, name), "true");
}
