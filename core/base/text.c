#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/buffer.h"

enum { LONGEST_SUGGESTED = 96 };

bool text_equal(const char *a, const char *b)
{
	return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

bool text_equal_ignoring_case(const char *a, const char *b)
{
	return a == b || (a && b && strcasecmp(a, b) == 0);
}

bool text_ends(const char *text, const char *suffix)
{
	size_t length = strlen(suffix);
	return text && strlen(text) >= length && strcmp(text + strlen(text) - length, suffix) == 0;
}

bool text_contains(const char *text, const char *part)
{
	return text && strstr(text, part);
}

bool text_among(const char *word, const char *words)
{
	if (text_empty(word) || !words)
		return false;
	/* Plain loops, since on words this short a library call costs more than the work. */
	for (const char *at = words; *at; at++) {
		if (*at != *word || (at > words && at[-1] != ' '))
			continue;
		size_t same = 0;
		while (at[same] == word[same] && at[same] && at[same] != ' ')
			same++;
		if (!word[same] && (!at[same] || at[same] == ' '))
			return true;
	}
	return false;
}

int text_compare(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

bool text_to_integer(const char *text, int64_t *value)
{
	if (text_empty(text) || isspace((unsigned char)*text))
		return false;
	char *end;
	errno = 0;
	long long parsed = strtoll(text, &end, 10);
	if (errno || *end)
		return false;
	*value = parsed;
	return true;
}

const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

string_list text_split(struct arena *arena, const char *text, const char *separators)
{
	string_list pieces = {0};
	while (!text_empty(text)) {
		const char *start = text, *end = text + strcspn(text, separators);
		text = *end ? end + 1 : end;
		while (start < end && isspace((unsigned char)*start))
			start++;
		while (start < end && isspace((unsigned char)end[-1]))
			end--;
		if (start < end)
			PUSH(arena, pieces, arena_strndup(arena, start, (size_t)(end - start)));
	}
	return pieces;
}

const char *text_join(struct arena *arena, string_list words, const char *last, size_t most)
{
	struct buffer joined = {0};
	size_t shown = LESSER(words.count, most);
	for (size_t i = 0; i < shown; i++) {
		const char *separator = i + 1 == words.count ? last : ", ";
		buffer_printf(&joined, "%s%s", i ? separator : "", words.items[i]);
	}
	if (shown < words.count)
		buffer_printf(&joined, " and %zu more", words.count - shown);
	return buffer_finish(&joined, arena);
}

bool string_list_has(string_list words, const char *word)
{
	EACH(known, words)
		if (text_equal(known, word))
			return true;
	return false;
}

void string_list_add_once(struct arena *arena, string_list *words, const char *word)
{
	if (!string_list_has(*words, word))
		PUSH(arena, *words, word);
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits from one word to the other, ignoring case; swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_SUGGESTED + 1] = {{0}};
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
			row[j] = LESSER(replaced, LESSER(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				row[j] = LESSER(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	if (!suggestion->typed || !candidate || text_equal(suggestion->typed, candidate))
		return;
	size_t typed = strlen(suggestion->typed), offered = strlen(candidate);
	size_t longer = GREATER(typed, offered);
	size_t allowed = (longer >= 3) + (longer >= 7) + (longer >= 16);
	if (longer > LONGEST_SUGGESTED || longer - LESSER(typed, offered) > allowed)
		return;
	size_t distance = edit_distance(suggestion->typed, typed, candidate, offered);
	if (distance > allowed)
		return;
	if (!suggestion->best || distance < suggestion->distance)
		*suggestion = (struct suggestion){suggestion->typed, candidate, distance, false};
	else if (distance == suggestion->distance && !text_equal(candidate, suggestion->best))
		suggestion->tied = true;
}
