#include "rules/launch/words.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

struct lexer {
	const char *in;
	char *out;                /* the words are never longer than the script */
	bool lost;                /* met syntax that it does not follow */
	bool keeps_substitutions; /* as words that are variable, and is not lost at them */
};

static bool starts_substitution(const char *text)
{
	return *text == '`' || text_starts(text, "$(");
}

static void copy_substitution(struct lexer *lexer)
{
	bool has_parentheses = *lexer->in == '$';
	int depth = 0;
	*lexer->out++ = *lexer->in++;
	while (*lexer->in) {
		char copied = *lexer->out++ = *lexer->in++;
		depth += (copied == '(') - (copied == ')');
		if (has_parentheses ? !depth : copied == '`')
			return;
	}
	lexer->lost = true;
}

/* Copies one character, which may be escaped; `quote` is the open quotation mark, if any. */
static void copy_character(struct lexer *lexer, struct word *word, char quote)
{
	const char *in = lexer->in;
	if (quote != '\'' && in[0] == '\\' && in[1] && (!quote || strchr("$`\"\\\n", in[1]))) {
		if (in[1] != '\n')
			*lexer->out++ = in[1];
		lexer->in += 2;
		return;
	}
	/* Kubernetes expands $(NAME) before the shell sees any quotes. */
	bool is_substitution = quote == '\'' ? text_starts(in, "$(") : starts_substitution(in);
	if (is_substitution && lexer->keeps_substitutions) {
		word->is_variable = true;
		copy_substitution(lexer);
		return;
	}
	lexer->lost |= is_substitution;
	word->is_variable |= quote != '\'' && *in == '$';
	*lexer->out++ = *lexer->in++;
}

static struct word read_word(struct lexer *lexer, const struct node *node)
{
	struct word word = {.text = lexer->out, .node = node};
	char quote = 0;
	while (*lexer->in && (quote || !strchr(" \t\n;&|<>()", *lexer->in))) {
		if (*lexer->in == quote || (!quote && strchr("'\"", *lexer->in))) {
			quote = (char)(quote ? 0 : *lexer->in);
			word.is_quoted = true;
			lexer->in++;
		} else {
			copy_character(lexer, &word, quote);
		}
	}
	*lexer->out++ = '\0';
	lexer->lost |= quote != 0;
	return word;
}

/* Reads up to the operator, redirection or line end that ends a simple command. */
static word_list read_command(struct arena *arena, struct lexer *lexer, const struct node *node)
{
	word_list words = {0};
	while (*lexer->in && !strchr("\n;&|<>()", *lexer->in)) {
		if (strchr(" \t", *lexer->in)) {
			lexer->in++;
		} else if (text_starts(lexer->in, "\\\n")) {
			lexer->in += 2;
		} else if (*lexer->in == '#') {
			lexer->in += strcspn(lexer->in, "\n");
		} else {
			struct word word = read_word(lexer, node);
			if (words.count || !text_equal(word.text, "exec"))
				PUSH(arena, words, word);
		}
	}
	return words;
}

struct command_line script_command(struct arena *arena, const char *script, const struct node *node)
{
	struct lexer lexer = {.in = script, .out = arena_alloc(arena, strlen(script) + 1)};
	for (;;) {
		word_list words = read_command(arena, &lexer, node);
		if (lexer.lost)
			return (struct command_line){0};
		bool is_last = !lexer.in[strspn(lexer.in, " \t\n;")];
		size_t separator = text_starts(lexer.in, "&&") ? 2 : strspn(lexer.in, ";\n");
		/* These change nothing that a later command depends on. */
		bool is_preamble =
			!words.count || text_among(program_name(words), "sleep set cd echo date");
		if (is_last || !separator || !is_preamble)
			return (struct command_line){words, !is_last};
		lexer.in += separator;
	}
}

/* The script of `sh -c SCRIPT`, `bash -l -ec SCRIPT` and their like, or NULL. */
static const struct word *shell_script(word_list words)
{
	if (!text_among(program_name(words), "sh bash dash ash zsh"))
		return NULL;
	bool has_script = false;
	for (size_t i = 1; i < words.count; i++) {
		const char *text = words.items[i].text;
		if (*text != '-')
			return has_script ? &words.items[i] : NULL;
		if (text[1] != '-' && strchr(text, 'o'))
			i++;
		has_script |= text[1] != '-' && strchr(text, 'c');
	}
	return NULL;
}

static const char *const COMMAND_FIELDS[] = {"command", "args"};

/* None if one of them is no string. */
static word_list container_words(struct arena *arena, const struct node *container)
{
	word_list words = {0};
	for (size_t i = 0; i < ARRAY_SIZE(COMMAND_FIELDS); i++) {
		EACH_CHILD(item, node_get(container, COMMAND_FIELDS[i])) {
			if (!node_string(item))
				return (word_list){0};
			const char *dollar = strchr(item->text, '$');
			bool is_variable = dollar && (item->flags & NODE_TEMPLATED || strstr(dollar, "$("));
			PUSH(arena, words, (struct word){item->text, item, is_variable, false});
		}
	}
	return words;
}

struct command_line container_command(struct arena *arena, const struct node *container)
{
	word_list words = container_words(arena, container);
	const struct word *script = shell_script(words);
	return script ? script_command(arena, script->text, script->node)
	              : (struct command_line){words, false};
}

size_t variable_name_length(const char *text)
{
	size_t length = 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static bool is_assignment(const char *text)
{
	size_t length = variable_name_length(text);
	return length && text[length] == '=';
}

static word_list from_program_on(word_list words)
{
	size_t first = 0;
	while (first + 1 < words.count) {
		const char *text = words.items[first].text;
		if (text_among(text, "uv poetry") && text_equal(words.items[first + 1].text, "run") &&
		    first + 2 < words.count)
			first += 2;
		else if (is_assignment(text) ||
		         text_among(text, "if then elif else while until do ! { exec env /usr/bin/env time "
		                          "nohup"))
			first++;
		else
			break;
	}
	return (word_list){.items = words.items + first, .count = words.count - first};
}

static int nesting_change(word_list words)
{
	int change = 0;
	EACH_AT(word, words) {
		change += text_among(word->text, "if case for while until { function") -
		          text_among(word->text, "fi esac done }");
		if (!text_among(word->text, "then else do"))
			break;
	}
	return change;
}

static command_list script_commands(struct arena *arena, const struct word *script)
{
	struct lexer lexer = {.in = script->text,
	                      .out = arena_alloc(arena, strlen(script->text) + 1),
	                      .keeps_substitutions = true};
	command_list commands = {0};
	int depth = 0;
	bool is_guarded = false;
	while (*lexer.in && !text_starts(lexer.in, "<<")) {
		word_list words = read_command(arena, &lexer, script->node);
		if (lexer.lost)
			break;
		if (words.count) {
			depth += nesting_change(words);
			PUSH(arena, commands,
			     (struct command){from_program_on(words), depth > 0 || is_guarded});
			is_guarded = text_starts(lexer.in, "||") ||
			             (text_starts(lexer.in, "&&") &&
			              (is_guarded || text_among(program_name(words), "[ [[ test")));
		}
		if (*lexer.in && !text_starts(lexer.in, "<<"))
			lexer.in++;
	}
	return commands;
}

command_list container_commands(struct arena *arena, const struct node *container)
{
	word_list words = container_words(arena, container);
	const struct word *script = shell_script(words);
	if (script)
		return script_commands(arena, script);
	command_list commands = {0};
	if (words.count)
		PUSH(arena, commands, (struct command){from_program_on(words), false});
	return commands;
}

const char *program_name(word_list words)
{
	if (!words.count || words.items[0].is_variable)
		return NULL;
	const char *path = words.items[0].text, *slash = strrchr(path, '/');
	/* NAME=/a/b before a command sets a variable for it. */
	return strchr(path, '=') ? NULL : slash ? slash + 1 : path;
}

bool command_mentions(const struct node *container, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(COMMAND_FIELDS); i++)
		EACH_CHILD(item, node_get(container, COMMAND_FIELDS[i]))
			if (text_contains(node_string(item), text))
				return true;
	return false;
}

bool only_idles(struct command_line command)
{
	return !command.continues && text_among(program_name(command.words), "sleep tail");
}
