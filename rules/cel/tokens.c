#include "rules/cel/tokens.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/escape.h"
#include "core/base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static bool is_one_of(char character, const char *set)
{
	return character && strchr(set, character);
}

static const char *skip_blanks(const char *at)
{
	for (at += strspn(at, " \t\r\n\f"); text_starts(at, "//"); at += strspn(at, " \t\r\n\f"))
		at += strcspn(at, "\n");
	return at;
}

static const struct cel_value *read_number(struct arena *arena, const char **at)
{
	const char *start = *at, *after = start + strspn(start, DIGITS);
	bool is_real = (*after == '.' && is_one_of(after[1], DIGITS)) || is_one_of(*after, "eE");
	char *end;
	errno = 0;
	struct cel_value *number =
		is_real ? cel_double(arena, strtod(start, &end))
				: cel_int(arena, strtoll(start, &end, text_starts(start, "0x") ? 16 : 10));
	bool is_out_of_reach = errno || (!is_real && is_one_of(*end, "uU"));
	*at = end + strspn(end, NAME_CHARACTERS);
	if (is_out_of_reach)
		return cel_failure(arena, CEL_UNKNOWN, "unsigned and very large numbers are not read");
	if (*at != end)
		return cel_failure(arena, CEL_ERROR, "%.*s is not a number", (int)(*at - start), start);
	return number;
}

static const struct cel_value *read_string(struct arena *arena, const char **at, bool is_raw)
{
	static const char written[] = "abfnrtv\\?\"'`", meant[] = "\a\b\f\n\r\t\v\\?\"'`";
	const char *opening = *at;
	size_t quotes = opening[1] == *opening && opening[2] == *opening ? 3 : 1;
	const struct cel_value *problem = NULL;
	struct buffer out = {0};
	for (*at += quotes; !problem && strncmp(*at, opening, quotes) != 0; ++*at) {
		char next = (char)(**at ? (*at)[1] : '\0');
		if (!**at || (quotes == 1 && is_one_of(**at, "\r\n")))
			problem = cel_failure(arena, CEL_ERROR, "a string is not closed");
		else if (**at != '\\' || is_raw)
			buffer_add_char(&out, **at);
		else if (is_one_of(next, written))
			buffer_add_char(&out, meant[strchr(written, *++*at) - written]);
		else if (is_one_of(next, "xXuU0123"))
			problem = cel_failure(arena, CEL_UNKNOWN, "numeric escapes are not read");
		else
			problem = cel_failure(arena, CEL_ERROR,
			                      "a backslash starts no known escape; write \\\\, or r'...'");
	}
	const char *text = buffer_finish(&out, arena);
	*at = problem ? opening : *at + quotes;
	return problem ? problem : cel_string(arena, text);
}

static void read_word(struct arena *arena, const char **at, struct cel_token *token)
{
	size_t length = strspn(*at, NAME_CHARACTERS);
	const char *word = token->text = arena_strndup(arena, *at, length);
	*at += length;
	if (is_one_of(**at, "'\"") && text_among(word, "r R"))
		token->literal = read_string(arena, at, true);
	else if (is_one_of(**at, "'\"") && text_among(word, "b B br bR Br BR rb"))
		token->literal = cel_failure(arena, CEL_UNKNOWN, "bytes are not read");
	else if (text_among(word, "true false"))
		token->literal = cel_bool(arena, *word == 't');
	else if (text_equal(word, "null"))
		token->literal = cel_new(arena, CEL_NULL);
	token->type = text_equal(word, "in") ? TOKEN_SIGN : TOKEN_NAME;
}

static void read_sign(struct arena *arena, const char **at, struct cel_token *token)
{
	const char *pair = arena_strndup(arena, *at, strnlen(*at, 2));
	uint32_t character;
	size_t length = text_among(pair, "== != <= >= && ||")
	                    ? 2
	                    : utf8_next(*at, strnlen(*at, sizeof(character)), &character);
	token->type = TOKEN_SIGN;
	token->text = arena_strndup(arena, *at, length);
	if (**at == '`')
		token->literal = cel_failure(arena, CEL_UNKNOWN, "quoted field names are not read");
	*at += length;
}

struct cel_token cel_next_token(struct arena *arena, const char *text, size_t offset)
{
	const char *at = skip_blanks(text + offset);
	struct cel_token token = {.type = TOKEN_END, .start = (size_t)(at - text)};
	if (is_one_of(*at, DIGITS) || (*at == '.' && is_one_of(at[1], DIGITS)))
		token.literal = read_number(arena, &at);
	else if (is_one_of(*at, "'\""))
		token.literal = read_string(arena, &at, false);
	else if (is_one_of(*at, NAME_CHARACTERS))
		read_word(arena, &at, &token);
	else if (*at)
		read_sign(arena, &at, &token);
	token.type = token.literal ? TOKEN_LITERAL : token.type;
	token.end = (size_t)(at - text);
	return token;
}
