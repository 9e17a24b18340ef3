#include "rules/cel/semver.h"

#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/base/text.h"

#define NUMBER "(0|[1-9][0-9]{0,17})"
#define WORD "(0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"

bool semver_is_valid(const char *text)
{
	static struct pattern form = {.source =
	                                  "^" NUMBER "\\." NUMBER "\\." NUMBER "(-" WORD "(\\." WORD
	                                  ")*)?(\\+[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*)?$"};
	return pattern_matches(&form, text) == ANSWER_YES;
}

int64_t semver_part(const char *text, int index)
{
	for (; index; index--)
		text += strcspn(text, ".") + 1;
	return strtoll(text, NULL, 10);
}

/* Numbers come before words, and a longer number is a larger one. */
static int compare_words(const char *a, size_t a_length, const char *b, size_t b_length)
{
	bool a_is_number = strspn(a, "0123456789") == a_length,
		 b_is_number = strspn(b, "0123456789") == b_length;
	if (a_is_number != b_is_number)
		return COMPARE(b_is_number, a_is_number);
	int order = a_is_number && a_length != b_length ? 0 : strncmp(a, b, LESSER(a_length, b_length));
	return order ? COMPARE(order, 0) : COMPARE(a_length, b_length);
}

int semver_compare(const char *a, const char *b)
{
	for (int i = 0; i < 3; i++)
		if (semver_part(a, i) != semver_part(b, i))
			return COMPARE(semver_part(a, i), semver_part(b, i));
	a += strcspn(a, "-+");
	b += strcspn(b, "-+");
	if (*a != '-' || *b != '-')
		return COMPARE(*a != '-', *b != '-');
	do {
		size_t a_length = strcspn(++a, ".+"), b_length = strcspn(++b, ".+");
		int order = compare_words(a, a_length, b, b_length);
		if (order)
			return order;
		a += a_length;
		b += b_length;
	} while (*a == '.' && *b == '.');
	return COMPARE(*a == '.', *b == '.');
}
