#include "tests/unit/core_test.h"

#include "core/base/escape.h"
#include "core/base/terminal.h"

static const char *decoded(const char *base64)
{
	struct buffer bytes = {0};
	bool sound = buffer_add_base64_decoded(&bytes, base64);
	const char *text = buffer_finish(&bytes, arena);
	return sound ? text : "refused";
}

TEST(bad_utf8_is_one_replacement_a_byte)
{
	static const char *const bad[] = {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80",
	                                  "\xF4\x90\x80\x80"};
	uint32_t character;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_int_equal(utf8_next(bad[i], strlen(bad[i]), &character), 1);
		assert_int_equal(character, REPLACEMENT_CHARACTER);
	}
	assert_int_equal(utf8_next("😀", 4, &character), 4);
	assert_int_equal(character, 0x1F600);
}

TEST(controls_become_visible)
{
	assert_string_equal(printable(arena, "é\033[2J\n\r\xC2\x9B\u202E"),
	                    "é\\x1b[2J\\n\\x0d\\u009b\\u202e");
}

TEST(shell_words_are_quoted_only_when_they_need_it)
{
	assert_string_equal(shell_word(arena, "queue/a-1.b"), "queue/a-1.b");
	assert_string_equal(shell_word(arena, ""), "''");
	assert_string_equal(shell_word(arena, "~"), "'~'");
	assert_string_equal(shell_word(arena, "$(a) 'b'"), "'$(a) '\\''b'\\'''");
}

TEST(base64_needs_whole_groups)
{
	assert_string_equal(decoded("aGVs\r\nbG8="), "hello");
	assert_string_equal(decoded("YQ=="), "a");
	assert_string_equal(decoded("YQ"), "refused");
	assert_string_equal(decoded("YQ==YQ=="), "refused");
	assert_string_equal(decoded("Y Q=="), "refused");
}

TEST(wrapping_counts_characters_and_not_colour)
{
	struct page page = {.coloured = true};
	page_pad(&page, PAGE_WIDTH - 7);
	size_t start = page.text.length;
	page_wrap(&page, TONE_GOOD, 2, "ééé ééé next");
	assert_string_equal(buffer_finish(&page.text, arena) + start,
	                    "\033[32mééé ééé\033[0m\n  \033[32mnext\033[0m");
}

TEST(a_word_wider_than_the_page_stays_whole)
{
	struct page page = {0};
	page_wrap(&page, TONE_PLAIN, 0, "a %0150d b", 0);
	assert_string_equal(buffer_finish(&page.text, arena), arena_printf(arena, "a\n%0150d\nb", 0));
}

TEST(blocks_are_indented_and_trimmed)
{
	struct page page = {0};
	page_block(&page, TONE_BAD, 2, "a\033 \n\nb");
	assert_string_equal(buffer_finish(&page.text, arena), "  a\\x1b\n\n  b\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_utf8_is_one_replacement_a_byte),
		cmocka_unit_test(controls_become_visible),
		cmocka_unit_test(shell_words_are_quoted_only_when_they_need_it),
		cmocka_unit_test(base64_needs_whole_groups),
		cmocka_unit_test(wrapping_counts_characters_and_not_colour),
		cmocka_unit_test(a_word_wider_than_the_page_stays_whole),
		cmocka_unit_test(blocks_are_indented_and_trimmed),
	};
	return RUN_TESTS(tests);
}
