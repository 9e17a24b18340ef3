#include "tests/unit/core_test.h"

#include <math.h>

static struct node *json(const char *text)
{
	return json_parse(arena, text, strlen(text));
}

static void collect(void *context, struct node *item, struct arena *scratch)
{
	buffer_add_text(context, json_text(scratch, item));
}

static const char *items_of(const char *text, size_t length, const struct node **rest)
{
	struct buffer items = {0};
	size_t used;
	*rest = json_parse_list(arena, text, length, &used, collect, &items);
	assert_true(used <= length);
	return buffer_finish(&items, arena);
}

TEST(parses_exactly_one_value)
{
	assert_json(json(" {\"a\": [1, 2.5, 2.0, true, null]}\n"), "{\"a\":[1,2.5,2,true,null]}");
	assert_null(json(""));
	assert_null(json("{} x"));
	assert_null(json("{\"a\":"));
	assert_null(json("<html>"));
}

TEST(leaves_out_managed_fields)
{
	assert_json(json("{\"metadata\": {\"managedFields\": [1], \"name\": \"a\"}}"),
	            "{\"metadata\":{\"name\":\"a\"}}");
}

static const char PAGE[] = "{\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": "
						   "[{}, {\"kind\": \"X\"}], \"metadata\": {\"continue\": \"c\"}}";

TEST(visits_items_and_keeps_the_rest)
{
	const struct node *rest;
	assert_string_equal(items_of(PAGE, strlen(PAGE), &rest),
	                    "{\"apiVersion\":\"v1\",\"kind\":\"Pod\"}{\"kind\":\"X\"}");
	assert_string_equal(node_text(rest, "metadata.continue"), "c");
	assert_int_equal(node_count(node_get(rest, "items")), 0);
}

TEST(refuses_a_list_cut_at_any_byte)
{
	const struct node *rest;
	for (size_t length = 0; length < strlen(PAGE); length++) {
		items_of(arena_strndup(arena, PAGE, length), length, &rest);
		assert_null(rest);
	}
}

TEST(writes_no_raw_controls_or_bad_bytes)
{
	assert_json(node_new_string(arena, "\"\\\n\033\x7F\xC2\x9B\xFF\u202Eé"),
	            "\"\\\"\\\\\\n\\u001b\\u007f\\u009b\\ufffd\\u202eé\"");
	assert_json(node_new_number(arena, INFINITY), "null");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parses_exactly_one_value),
		cmocka_unit_test(leaves_out_managed_fields),
		cmocka_unit_test(visits_items_and_keeps_the_rest),
		cmocka_unit_test(refuses_a_list_cut_at_any_byte),
		cmocka_unit_test(writes_no_raw_controls_or_bad_bytes),
	};
	return RUN_TESTS(tests);
}
