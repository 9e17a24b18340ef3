#include "lint/template/tokens.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

/* Both keep the time linear in a text full of delimiters that are never closed. */
enum { LONGEST_ACTION = 16 * 1024, MOST_UNCLOSED = 200 };
enum { LONGEST_KEYWORD = 16, LONGEST_NAME = 64 };

static const struct syntax {
	const char *open, *close;
	enum action_type otherwise;
	bool has_strings;
	const char *ifs, *elses, *defines, *silents, *insertions;
} syntaxes[] = {
	{"${{", "}}", ACTION_VALUE, true, "", "", "", "", ""},
	{"{{", "}}", ACTION_VALUE, true, "if range with block", "else", "define", "fail break continue",
     ""},
	{"{%", "%}", ACTION_SILENT, true, "if for with block raw filter call autoescape unless",
     "else elif elsif", "macro", "", "include"},
	{"{#", "#}", ACTION_SILENT, false, "", "", "", "", ""},
	{"<%=", "%>", ACTION_VALUE, false, "", "", "", "", ""},
	{"<%", "%>", ACTION_SILENT, false, "if unless for", "else elsif", "", "", ""},
	{"%{", "}", ACTION_SILENT, true, "if for", "else", "", "", ""},
	{"#@", "\n", ACTION_INSERTION, false, "if for", "else elif", "def", "load", ""},
};

struct scanner {
	const struct piece *piece;
	const char *end;
	int unclosed;
};

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static const char *past_name(const char *at)
{
	while (is_name_character(*at))
		at++;
	return at;
}

/* At the closing quotation mark, or at the opening one if its line has no other. */
static const char *string_end(const char *quote, const char *limit)
{
	for (const char *at = quote + 1; at < limit && (*at != '\n' || *quote == '`'); at++) {
		if (*at == *quote)
			return at;
		at += *at == '\\' && *quote != '`';
	}
	return quote;
}

/* Just past the closing delimiter, or NULL. */
static const char *past_close(struct scanner *scanner, const char *at, const char *close,
                              bool has_strings)
{
	if (scanner->unclosed > MOST_UNCLOSED)
		return NULL;
	const char *limit = at + LESSER(scanner->end - at, LONGEST_ACTION);
	for (; at < limit; at++) {
		if (*at == *close && text_starts(at, close))
			return at + strlen(close);
		if (has_strings && (*at == '"' || *at == '\'' || *at == '`'))
			at = string_end(at, limit);
	}
	scanner->unclosed++;
	return NULL;
}

/* Past the bracket that pairs with the one at `at`, on the same line; or NULL. */
static const char *past_pair(struct scanner *scanner, const char *at, char close)
{
	const char open = *at, *limit = at + LESSER(scanner->end - at, LONGEST_ACTION);
	for (int depth = 0; scanner->unclosed <= MOST_UNCLOSED && at < limit && *at != '\n'; at++) {
		depth += *at == close && depth ? -1 : *at == open;
		if (!depth)
			return at + 1;
	}
	scanner->unclosed += at == limit;
	return NULL;
}

/* $(NAME) is left to Kubernetes, unless a shell sees it first. */
static const char *past_variable(struct scanner *scanner, const char *at)
{
	bool is_expanded = scanner->piece->is_expanded;
	if (*at == '\\')
		return at[1] == '$' || at[1] == '`' || at[1] == '\\' ? at + 2 : NULL;
	if (*at == '`')
		return past_pair(scanner, at, '`');
	if (at[1] == '{')
		return past_pair(scanner, at + 1, '}');
	if (at[1] == '(')
		return is_expanded ? past_pair(scanner, at + 1, ')') : NULL;
	if (isdigit((unsigned char)at[1]) || (at[1] && strchr("@*$", at[1])))
		return is_expanded ? at + 2 : NULL;
	return is_name_character(at[1]) ? past_name(at + 1) : NULL;
}

/* What sed, CMake, Python's format or a reader fills in: <name>, {name}, @NAME@, %(name)s. */
static const char *past_marked_name(const char *at)
{
	static const char *const marks[][2] = {{"<", ">"}, {"{", "}"},   {"@", "@"},
	                                       {"%", "%"}, {"%(", ")s"}, {"%(", ")d"}};
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (!text_starts(at, marks[i][0]))
			continue;
		const char *name = at + strlen(marks[i][0]), *end = name;
		while (end - name < LONGEST_NAME && (is_name_character(*end) || *end == '-' || *end == '.'))
			end++;
		if (isalpha((unsigned char)*name) && text_starts(end, marks[i][1]))
			return end + strlen(marks[i][1]);
	}
	return NULL;
}

/* As in {{ $name := 1 }} */
static bool is_assignment(const char *at, const char *end)
{
	at = *at == '$' ? skip_blanks(past_name(at + 1), end) : "";
	return text_starts(at, ":=") || text_starts(at, "= ");
}

static enum action_type type_of(const struct syntax *syntax, const char *at, struct action *action)
{
	const char *rest = past_name(at);
	char word[LONGEST_KEYWORD + 1] = "";
	memcpy(word, at, LESSER((size_t)(rest - at), (size_t)LONGEST_KEYWORD));
	/* A variable of that name, or ytt's if/end, which covers one value. */
	if (*rest && strchr(".(/[", *rest) && !text_among(word, "if load"))
		return syntax->otherwise;
	bool prints = syntax->otherwise != ACTION_SILENT;
	if (*syntax->ifs && (prints ? text_equal(word, "end") : text_starts(word, "end")))
		return ACTION_END;
	if (text_among(word, syntax->elses)) {
		action->is_final =
			text_equal(word, "else") && !isalpha((unsigned char)*skip_blanks(rest, action->end));
		return ACTION_ELSE;
	}
	if (text_among(word, syntax->ifs) || (*syntax->open == '<' && action_mentions(action, " do ")))
		return *rest == '/' ? ACTION_SILENT : ACTION_IF;
	if (text_among(word, syntax->defines) ||
	    (!prints && text_equal(word, "set") && !action_mentions(action, "=")))
		return ACTION_DEFINE;
	if (text_among(word, syntax->silents) || is_assignment(at, action->end))
		return ACTION_SILENT;
	return text_among(word, syntax->insertions) ? ACTION_INSERTION : syntax->otherwise;
}

static bool read_delimited(struct scanner *scanner, const struct syntax *syntax,
                           struct action *action)
{
	const char *inside = action->start + strlen(syntax->open);
	const char *word = inside + strspn(inside, "-+~ \t\r\n");
	bool is_comment = text_starts(word, "/*"), is_ytt = *syntax->close == '\n';
	/* Not printf '{%s}', curl's %{http_code} or a comment that starts with a name. */
	if (is_ytt ? *inside != ' '
	           : word == inside && text_among(syntax->open, "{% %{") && !text_starts(word, "if ") &&
	                 !text_starts(word, "for ") && !text_starts(word, "end") &&
	                 !text_starts(word, "el"))
		return false;
	const char *body = is_comment ? past_close(scanner, word, "*/", false) : inside;
	action->end = is_ytt ? inside + strcspn(inside, "\r\n")
	              : body ? past_close(scanner, body, syntax->close, syntax->has_strings)
	                     : NULL;
	if (!action->end)
		return false;
	action->type =
		is_comment || word >= action->end ? ACTION_SILENT : type_of(syntax, word, action);
	return true;
}

static bool read_token(struct scanner *scanner, struct action *action)
{
	const char *at = action->start;
	for (size_t i = 0; i < ARRAY_SIZE(syntaxes); i++)
		if (*at == syntaxes[i].open[0] && at[1] == syntaxes[i].open[1] &&
		    text_starts(at, syntaxes[i].open))
			return read_delimited(scanner, &syntaxes[i], action);
	action->is_variable = true;
	action->end = strchr("$`\\", *at) ? past_variable(scanner, at) : NULL;
	if (!action->end && scanner->piece->is_unfinished)
		action->end = past_marked_name(at);
	return action->end;
}

action_list tokens_of(struct arena *arena, const struct piece *piece)
{
	struct scanner scanner = {.piece = piece, .end = piece->text + piece->length};
	/* Every opening delimiter has one of these as its first or second character. */
	const char *marks = piece->is_expanded     ? "{$%@<`\\"
	                    : piece->is_unfinished ? "{$%@<"
	                                           : "{$%@",
			   *counted = piece->text;
	action_list tokens = {0};
	int line = 1;
	for (const char *at = piece->text; tokens.count < MOST_ACTIONS && (at = strpbrk(at, marks));) {
		bool is_second =
			at > counted && ((*at == '%' && at[-1] == '<') || (*at == '@' && at[-1] == '#'));
		struct action token = {.start = at - is_second, .closer = NO_ACTION};
		if (!read_token(&scanner, &token)) {
			/* $$ is how envsubst, Terraform and Kubernetes keep a dollar. */
			at += text_starts(at, "$$") ? 2 : 1;
			continue;
		}
		token.line = line + count_line_breaks(counted, token.start);
		token.last_line = line = token.line + count_line_breaks(token.start, token.end);
		PUSH(arena, tokens, token);
		at = counted = token.end;
	}
	return tokens;
}

bool action_mentions(const struct action *action, const char *word)
{
	return find_text(action->start, action->end, word);
}
