#include "tests/unit/core_test.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"

static struct suggestion suggest(const char *typed, const char *candidates)
{
	struct suggestion suggestion = {.typed = typed};
	string_list words = text_split(arena, candidates, " ");
	EACH(word, words)
		suggestion_offer(&suggestion, word);
	return suggestion;
}

TEST(absent_text_is_not_empty_text)
{
	assert_true(text_equal(NULL, NULL));
	assert_false(text_equal(NULL, ""));
	assert_false(text_starts(NULL, ""));
	assert_false(text_ends("a", "ba"));
	assert_string_equal(text_or("", "x"), "x");
}

TEST(among_matches_whole_words)
{
	assert_true(text_among("cd", "ab cd"));
	assert_false(text_among("c", "ab cd"));
	assert_false(text_among("ab cd", "ab cd"));
	assert_false(text_among("", "ab  cd"));
}

TEST(integers_stand_alone)
{
	int64_t value;
	assert_true(text_to_integer("-12", &value) && value == -12);
	assert_false(text_to_integer(" 1", &value));
	assert_false(text_to_integer("1x", &value));
	assert_false(text_to_integer("9223372036854775808", &value));
}

TEST(splits_and_joins)
{
	string_list words = text_split(arena, " a ,,b; c ", ",;");
	assert_string_equal(text_join(arena, words, " or ", 3), "a, b or c");
	assert_string_equal(text_join(arena, words, " or ", 1), "a and 2 more");
}

TEST(suggests_only_near_misses)
{
	assert_string_equal(suggest("reuests", "limits requests").best, "requests");
	assert_string_equal(suggest("lnit", "lint list").best, "lint");
	assert_string_equal(suggest("WORKER", "Worker").best, "Worker");
	assert_null(suggest("ab", "ac").best);
	assert_null(suggest("memory", "cpu memory").best);
	assert_true(suggest("gpu-3", "gpu-1 gpu-2").tied);
}

TEST(reads_timestamps_in_any_zone)
{
	assert_int_equal(timestamp_parse("2001-09-09T01:46:40Z"), 1000000000);
	assert_int_equal(timestamp_parse("2001-09-09T07:16:40.123+05:30"), 1000000000);
	assert_int_equal(timestamp_parse("2001-09-09 01:46:40+00:00"), 1000000000);
	assert_int_equal(timestamp_parse("2001-09-08 21:16:40.5 -0430"), 1000000000);
	assert_int_equal(timestamp_parse("yesterday"), 0);
	assert_string_equal(timestamp_text(arena, 1000000000), "2001-09-09T01:46:40Z");
}

TEST(reads_durations_and_prints_ages)
{
	double seconds;
	assert_true(duration_parse("1h1.5m500ms", &seconds) && seconds == 3690.5);
	assert_false(duration_parse("5", &seconds));
	assert_false(duration_parse("1d", &seconds));
	assert_string_equal(age_text(arena, -5), "0s");
	assert_string_equal(age_text(arena, 119), "119s");
	assert_string_equal(age_text(arena, 7200), "2h");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(absent_text_is_not_empty_text),
		cmocka_unit_test(among_matches_whole_words),
		cmocka_unit_test(integers_stand_alone),
		cmocka_unit_test(splits_and_joins),
		cmocka_unit_test(suggests_only_near_misses),
		cmocka_unit_test(reads_timestamps_in_any_zone),
		cmocka_unit_test(reads_durations_and_prints_ages),
	};
	return RUN_TESTS(tests);
}
