#include "tests/unit/core_test.h"

#include "core/base/release.h"

static const char *parsed(const char *text)
{
	struct version version;
	return version_parse(PROJECT_VOLCANO, text, &version) ? version_text(arena, version) : "none";
}

static const char *nearest(int major, int minor, int patch)
{
	return version_text(arena,
	                    release_nearest(PROJECT_VOLCANO, (struct version){major, minor, patch}));
}

TEST(reads_image_tags)
{
	assert_string_equal(parsed("v1.12.2"), "v1.12.2");
	assert_string_equal(parsed("1.8.0-rc.1"), "v1.8.0");
	assert_string_equal(parsed("1.8"), "v1.8.2");
	assert_string_equal(parsed("latest"), "none");
	assert_string_equal(parsed("v1"), "none");
	assert_string_equal(parsed(""), "none");
}

TEST(ranges_include_their_ends)
{
	const char *ranges = "-1.2 1.4.0 1.9.1-1.10.2 1.12+";
	static const struct version inside[] = {{1, 2, 9}, {1, 4, 0}, {1, 9, 1}, {1, 10, 2}, {2, 0, 0}};
	static const struct version outside[] = {
		{1, 3, 0}, {1, 4, 1}, {1, 9, 0}, {1, 10, 3}, {1, 11, 9}};
	for (size_t i = 0; i < ARRAY_SIZE(inside); i++) {
		assert_true(version_within(inside[i], ranges));
		assert_false(version_within(outside[i], ranges));
	}
}

TEST(an_unknown_release_takes_the_nearest)
{
	assert_string_equal(nearest(1, 8, 1), "v1.8.1");
	assert_string_equal(nearest(1, 8, 9), "v1.8.2");
	assert_string_equal(nearest(1, 0, 0), "v1.4.0");
	assert_string_equal(nearest(9, 0, 0), version_text(arena, release_newest(PROJECT_VOLCANO)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_image_tags),
		cmocka_unit_test(ranges_include_their_ends),
		cmocka_unit_test(an_unknown_release_takes_the_nearest),
	};
	return RUN_TESTS(tests);
}
