#ifndef CORE_BASE_TEXT_H
#define CORE_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/base/list.h"

/* Stands for text that a snapshot or an answer withholds. */
#define REDACTED "redacted"

/* Every test here takes NULL for "absent", which equals only itself and contains nothing. */
bool text_equal(const char *a, const char *b);
bool text_equal_ignoring_case(const char *a, const char *b);
bool text_ends(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
/* Whether `word` is one of the space-separated `words`. */
bool text_among(const char *word, const char *words);
/* strcmp, with absent as empty. */
int text_compare(const char *a, const char *b);
/* A whole decimal integer, with nothing around it. */
bool text_to_integer(const char *text, int64_t *value);
/* "s" unless the count is one. */
const char *plural(size_t count);

static inline bool text_empty(const char *text)
{
	return !text || !*text;
}

/* `text` unless it is absent or empty. */
static inline const char *text_or(const char *text, const char *otherwise)
{
	return text_empty(text) ? otherwise : text;
}

static inline bool text_starts(const char *text, const char *prefix)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Two words that may overlap cover most keys, which is much faster than a loop or a call. */
static inline bool same_bytes(const char *a, const char *b, size_t length)
{
	if (length >= 8 && length <= 16)
		return !memcmp(a, b, 8) && !memcmp(a + length - 8, b + length - 8, 8);
	if (length >= 4 && length < 8)
		return !memcmp(a, b, 4) && !memcmp(a + length - 4, b + length - 4, 4);
	return !memcmp(a, b, length);
}

/* The pieces between separators, trimmed of blanks; empty pieces are dropped. */
string_list text_split(struct arena *arena, const char *text, const char *separators);
/* "a, b and c", with `last` in the place of " and ". Past `most` words: "a, b and 5 more". */
const char *text_join(struct arena *arena, string_list words, const char *last, size_t most);
bool string_list_has(string_list words, const char *word);
void string_list_add_once(struct arena *arena, string_list *words, const char *word);

/* Offer every candidate; `best` is then the likeliest meaning of a mistyped word, or NULL. */
struct suggestion {
	const char *typed;
	const char *best;
	size_t distance;
	bool tied; /* another candidate is as close */
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
