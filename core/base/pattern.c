#include "core/base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>
#include <stdbool.h>

static pcre2_code *compiled_code(struct pattern *pattern)
{
	void *code = atomic_load(&pattern->compiled);
	if (code)
		return code;
	int error;
	PCRE2_SIZE offset;
	/* In Go, $ does not match before a last line break. */
	pcre2_code *own = pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED,
	                                PCRE2_UTF | PCRE2_DOLLAR_ENDONLY, &error, &offset, NULL);
	if (atomic_compare_exchange_strong(&pattern->compiled, &code, own))
		return own;
	pcre2_code_free(own);
	return code;
}

static enum answer search(struct pattern *pattern, const char *text, size_t *start, size_t *end)
{
	const pcre2_code *code = compiled_code(pattern);
	if (!code)
		return ANSWER_UNKNOWN;
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	int result = pcre2_match(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
	if (result >= 0) {
		*start = pcre2_get_ovector_pointer(match)[0];
		*end = pcre2_get_ovector_pointer(match)[1];
	}
	pcre2_match_data_free(match);
	return result >= 0 ? ANSWER_YES : result == PCRE2_ERROR_NOMATCH ? ANSWER_NO : ANSWER_UNKNOWN;
}

enum answer pattern_matches(struct pattern *pattern, const char *text)
{
	size_t start, end;
	return search(pattern, text, &start, &end);
}

const char *pattern_find(struct arena *arena, struct pattern *pattern, const char *text)
{
	size_t start = 0, end = 0;
	bool found = search(pattern, text, &start, &end) == ANSWER_YES;
	return found ? arena_strndup(arena, text + start, end - start) : NULL;
}

void pattern_release(struct pattern *pattern)
{
	pcre2_code_free(atomic_exchange(&pattern->compiled, NULL));
}
