#include "tests/unit/core_test.h"

#include "core/base/pool.h"

TEST(arena_memory_is_zeroed_and_aligned_after_a_reset)
{
	struct arena own = {0};
	for (size_t size = 1; size < 5000000; size = size * 3 + 1) {
		memset(arena_alloc(&own, size), 0xFF, size);
		arena_reset(&own);
		const char *bytes = arena_alloc(&own, size);
		assert_int_equal((uintptr_t)bytes % 8, 0);
		assert_null(memchr(bytes, 0xFF, size));
	}
	arena_release(&own);
}

static int descending(const void *a, const void *b)
{
	return COMPARE(*(const int *)b, *(const int *)a);
}

TEST(lists_grow_and_sort)
{
	LIST(int) numbers = {0};
	SORT(numbers, descending);
	for (int i = 0; i < 1000; i++)
		PUSH(arena, numbers, i);
	SORT(numbers, descending);
	int expected = 1000;
	EACH(number, numbers)
		assert_int_equal(number, --expected);
	assert_int_equal(expected, 0);
}

TEST(buffers_always_end_in_a_nul)
{
	struct buffer buffer = {0};
	assert_string_equal(buffer_text(&buffer), "");
	buffer_printf(&buffer, "%0500d", 7);
	buffer_add_char(&buffer, 'x');
	assert_string_equal(buffer.data + 498, "07x");
	buffer_truncate(&buffer, 2);
	assert_string_equal(buffer_finish(&buffer, arena), "00");
	assert_null(buffer.data);
}

TEST(maps_keep_every_key_as_they_grow)
{
	struct map map = {0};
	assert_null(map_get(&map, "0"));
	for (int i = 0; i < 5000; i++)
		map_put(arena, &map, arena_printf(arena, "%d", i % 3000), arena_printf(arena, "v%d", i));
	assert_int_equal(map.count, 3000);
	for (int i = 2000; i < 5000; i++)
		assert_string_equal(map_get(&map, arena_printf(arena, "%d", i % 3000)),
		                    arena_printf(arena, "v%d", i));
	assert_null(map_get(&map, "3000"));
}

TEST(a_sharing_pool_stores_equal_values_once)
{
	struct pool sharing = {.arena = arena, .sharing = true}, plain = {.arena = arena};
	assert_ptr_equal(pool_text(&sharing, "a"), pool_text(&sharing, arena_strdup(arena, "a")));
	assert_ptr_not_equal(pool_text(&sharing, "a"), pool_text(&sharing, "b"));
	assert_ptr_not_equal(pool_text(&plain, "a"), pool_text(&plain, "a"));
	assert_null(pool_text(&sharing, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arena_memory_is_zeroed_and_aligned_after_a_reset),
		cmocka_unit_test(lists_grow_and_sort),
		cmocka_unit_test(buffers_always_end_in_a_nul),
		cmocka_unit_test(maps_keep_every_key_as_they_grow),
		cmocka_unit_test(a_sharing_pool_stores_equal_values_once),
	};
	return RUN_TESTS(tests);
}
