/* What a word processor or a web page does to a command line that is copied from it. */

#include <ctype.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "rules/launch/invocation.h"
#include "rules/launch/launch.h"

static const struct rule typographic_character = {
	.id = "typographic-character",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "a launcher's command has a curly quote, a long dash or a no-break space",
	.why = "Neither YAML nor a shell takes these for the characters that they look like. An option "
		   "that starts with an en dash is read as the program to run, and a count in curly quotes "
		   "is no number. In other values, and in the program's own arguments, this is a warning.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "command: [mpirun, \u2013np, \u201c2\u201d, ./train]\n",
	.good = "command: [mpirun, -np, \"2\", ./train]\n",
};

rule_set typography_rules = {&typographic_character, NULL};

static const struct lookalike {
	const char *text, *name;
	char plain;
} lookalikes[] = {
	{"\u2013", "an en dash", '-'},       {"\u2014", "an em dash", '-'},
	{"\u2010", "a typeset hyphen", '-'}, {"\u2011", "a typeset hyphen", '-'},
	{"\u2012", "a figure dash", '-'},    {"\u2212", "a minus sign", '-'},
	{"\uff0d", "a wide hyphen", '-'},    {"\u201c", "curly quotes", '"'},
	{"\u201d", "curly quotes", '"'},     {"\u201e", "curly quotes", '"'},
	{"\u2018", "curly quotes", '"'},     {"\u2019", "curly quotes", '"'},
	{"\u00a0", "a no-break space", ' '},
};

static const struct lookalike *lookalike_at(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(lookalikes) && (unsigned char)*text > 127; i++)
		if (text_starts(text, lookalikes[i].text))
			return &lookalikes[i];
	return NULL;
}

/* With plain dashes, no curly quotes, and nothing from a no-break space on. */
static const char *straightened(struct arena *arena, const char *text)
{
	struct buffer plain = {0};
	while (*text) {
		const struct lookalike *found = lookalike_at(text);
		if (found && found->plain == ' ')
			break;
		if (!found || found->plain == '-')
			buffer_add(&plain, found ? "-" : text, 1);
		text += found ? strlen(found->text) : 1;
	}
	return buffer_finish(&plain, arena);
}

/* The lookalike that stands where syntax would. Those inside a value may be meant. */
static const struct lookalike *misplaced_in(const struct word *word, const char *plain)
{
	bool in_option = *plain == '-' && (isalpha((unsigned char)plain[1]) || plain[1] == '-') &&
	                 strcspn(plain, " ") >= strcspn(plain, "=");
	for (const char *at = word->text; *at; at++) {
		const struct lookalike *found = lookalike_at(at);
		bool starts_value =
			at == word->text || (at[-1] == '=' && at == strchr(word->text, '=') + 1);
		if (found && (found->plain == '-'   ? in_option
		              : found->plain == '"' ? starts_value && !word->is_quoted
		                                    : !word->is_quoted && !strchr(word->text, ' ')))
			return found;
		in_option = in_option && *at != '=';
	}
	return NULL;
}

static void report_word(struct review *review, const struct word *word, const char *plain,
                        const struct lookalike *found, const char *launcher, bool is_launchers)
{
	int64_t number;
	const char *value = strchr(plain, '=') && *plain == '-' ? strchr(plain, '=') + 1 : plain;
	bool is_certain =
		is_launchers && (found->plain != '"' || *value == '-' || text_to_integer(value, &number));
	struct finding *finding =
		report(review, &typographic_character, word->node, "%s in the %s line has %s, which %s",
	           word->text, launcher, found->name,
	           found->plain == '-'   ? "makes no option"
	           : found->plain == '"' ? "are passed on as part of the text"
	                                 : "does not separate words");
	hint(review, "type it again with %s",
	     found->plain == '-'   ? "\"-\", or \"--\" where the option has two"
	     : found->plain == '"' ? "straight quotes"
	                           : "an ordinary space");
	if (!is_certain)
		finding->severity = SEVERITY_WARNING;
	else if (text_equal(word->text, word->node->text) && text_to_integer(plain, &number))
		finding->repair = (struct repair){.action = REPAIR_REPLACE,
		                                  .text = arena_printf(review->arena, "\"%s\"", plain)};
}

/* A long dash may stand for two, as an editor makes it of them. */
static const char *as_option(struct arena *arena, const struct word *word, const char *plain)
{
	bool is_long =
		lookalike_at(word->text) && *plain == '-' && plain[1] != '-' && strlen(plain) > 2;
	return is_long ? arena_printf(arena, "-%s", plain) : plain;
}

static void check_command(struct review *review, word_list words)
{
	word_list plain = {0};
	EACH_AT(word, words) {
		struct word copy = *word;
		copy.text = as_option(review->arena, word, straightened(review->arena, word->text));
		PUSH(review->arena, plain, copy);
	}
	if (!plain.items)
		return;
	struct invocation invocation = invocation_read(review->arena, plain);
	const struct node *reported = NULL;
	for (size_t i = 0; i < plain.count && invocation.launcher; i++) {
		const struct word *word = &words.items[i];
		const struct lookalike *found = misplaced_in(word, plain.items[i].text);
		if (!found || word->node == reported)
			continue;
		reported = word->node;
		report_word(review, word, plain.items[i].text, found, invocation.name,
		            !i || (invocation.program && &plain.items[i] < invocation.program));
	}
}

static bool is_ascii(word_list words)
{
	EACH_AT(word, words)
		for (const char *at = word->text; *at; at++)
			if ((unsigned char)*at > 127)
				return false;
	return true;
}

bool check_typography(struct review *review, command_list commands)
{
	size_t before = review->findings.count;
	EACH_AT(command, commands)
		if (!is_ascii(command->words))
			check_command(review, command->words);
	return review->findings.count == before;
}
