#include "core/document/scalar.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/escape.h"
#include "core/base/text.h"

static const char DIGITS[] = "0123456789";

/* In lower case, in upper case or capitalised. */
static bool is_spelling_of(const char *text, const char *word)
{
	if (tolower((unsigned char)*text) != *word || strcasecmp(text, word) != 0)
		return false;
	return strcmp(text + 1, word + 1) == 0 || !strpbrk(text, word);
}

static struct node *resolve_word(struct arena *arena, const char *text)
{
	static const char *const booleans[][2] = {
		{"false", "true"}, {"off", "on"}, {"no", "yes"}, {"n", "y"}};
	if (!*text || text_equal(text, "~") || is_spelling_of(text, "null"))
		return node_new(arena, NODE_NULL);
	for (size_t i = 0; i < ARRAY_SIZE(booleans); i++)
		for (size_t value = 0; value < 2; value++)
			if (is_spelling_of(text, booleans[i][value]))
				return node_new_boolean(arena, value);
	return NULL;
}

static struct node *resolve_integer(struct arena *arena, const char *text)
{
	bool negative = *text == '-';
	const char *digits = text + (negative || *text == '+');
	int base = *digits == '0' ? 8 : 10;
	if (*digits == '0' && digits[1] && strchr("xXoObB", digits[1])) {
		int letter = tolower((unsigned char)digits[1]);
		base = letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
		digits += 2;
	}
	const char *other = digits;
	while (isxdigit((unsigned char)*other))
		other++;
	if (!*digits || *other)
		return NULL;
	char *end;
	errno = 0;
	unsigned long long magnitude = strtoull(digits, &end, base);
	if (errno || *end || (negative && magnitude > (unsigned long long)INT64_MAX + 1))
		return NULL;
	if (magnitude > INT64_MAX)
		return node_new_number(arena, negative ? -(double)magnitude : (double)magnitude);
	return node_new_integer(arena, negative ? -(int64_t)magnitude : (int64_t)magnitude);
}

static struct node *resolve_real(struct arena *arena, const char *text)
{
	const char *at = text + (*text == '-' || *text == '+');
	size_t digits = strspn(at, DIGITS);
	at += digits;
	if (*at == '.') {
		size_t fraction = strspn(at + 1, DIGITS);
		digits += fraction;
		at += 1 + fraction;
	}
	if (!digits || (*at && *at != 'e' && *at != 'E'))
		return NULL;
	char *end;
	double value = strtod(text, &end);
	return *end || !isfinite(value) ? NULL : node_new_number(arena, value);
}

static const char *without_underscores(struct arena *arena, const char *text)
{
	if (!strchr(text, '_') || text_starts(text, "._"))
		return text;
	char *plain = arena_strdup(arena, text), *end = plain;
	for (; *text; text++)
		if (*text != '_')
			*end++ = *text;
	*end = '\0';
	return plain;
}

static struct node *resolve_number(struct arena *arena, const char *text)
{
	const char *magnitude = text + (*text == '-' || *text == '+');
	if (*magnitude == '.' &&
	    (text_among(magnitude, ".inf .Inf .INF") || text_among(text, ".nan .NaN .NAN")))
		return node_new_number(arena, INFINITY);
	text = without_underscores(arena, text);
	struct node *integer = resolve_integer(arena, text);
	return integer ? integer : resolve_real(arena, text);
}

static bool may_be_number(const char *text)
{
	return (*text >= '0' && *text <= '9') || *text == '-' || *text == '+' || *text == '.';
}

/* By the first two letters of null, ~, and the spellings of true and false. */
static inline bool may_be_word(const char *text)
{
	int second = *text ? text[1] | ' ' : 0;
	switch (*text | ' ') {
	case 'n':
		return second == ' ' || second == 'o' || second == 'u';
	case 'o':
		return second == 'n' || second == 'f';
	case 't':
		return second == 'r';
	case 'f':
		return second == 'a';
	default:
		return !*text || *text == '~' || (*text | ' ') == 'y';
	}
}

bool scalar_is_surely_text(const char *text)
{
	return !may_be_number(text) && !may_be_word(text);
}

struct node *scalar_resolve(struct arena *arena, const char *text)
{
	struct node *node = may_be_number(text) ? resolve_number(arena, text)
	                    : may_be_word(text) ? resolve_word(arena, text)
	                                        : NULL;
	if (!node)
		node = node_new(arena, NODE_STRING);
	node->text = text;
	return node;
}

static struct node *resolve_binary(struct arena *arena, const char *text)
{
	struct buffer bytes = {0};
	struct node *node = NULL;
	if (buffer_add_base64_decoded(&bytes, text))
		node = node_new_string(arena, utf8_text(arena, bytes.data, bytes.length));
	buffer_release(&bytes);
	return node;
}

struct node *scalar_resolve_tagged(struct arena *arena, const char *text, const char *tag)
{
	static const char *const tags[] = {[NODE_NULL] = "null",
	                                   [NODE_BOOL] = "bool",
	                                   [NODE_INT] = "int float",
	                                   [NODE_FLOAT] = "float",
	                                   [NODE_STRING] = "str"};
	if (text_equal(tag, "binary"))
		return resolve_binary(arena, text);
	if (!text_among(tag, "null bool int float"))
		return node_new_string(arena, text);
	if (text_equal(tag, "int") && !resolve_integer(arena, without_underscores(arena, text)))
		return NULL;
	struct node *node = scalar_resolve(arena, text);
	return text_among(tag, tags[node->type]) ? node : NULL;
}
