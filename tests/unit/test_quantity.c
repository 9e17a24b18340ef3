#include "tests/unit/core_test.h"

#include "core/base/quantity.h"

static quantity of(const char *text)
{
	quantity value = 0;
	assert_true(quantity_parse(text, &value));
	return value;
}

TEST(reads_every_suffix)
{
	assert_true(of("1n") == 1);
	assert_true(of("1500m") == of("1.5"));
	assert_true(of("+.5k") == of("500."));
	assert_true(of("1.5Gi") == 1610612736 * QUANTITY_ONE);
	assert_true(of("1E3") == 1000 * QUANTITY_ONE);
	assert_true(of("1E") == of("1e18"));
	assert_true(of("-2e-3") == -of("2000u"));
	assert_true(of("Mi") == 0);
}

TEST(refuses_what_the_server_refuses)
{
	static const char *const bad[] = {"",   "1K",    "1GB", "1gi",  "1 Gi", "1e1.5",
	                                  "1e", "1.2.3", "--1", "0x10", "Pi",   "1,5"};
	quantity value;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(quantity_parse(bad[i], &value));
}

TEST(rounds_away_from_zero)
{
	assert_true(of("0.1n") == 1);
	assert_true(of("-1e-99999") == -1);
	assert_true(of("1.00000000000000000000000000000000000000001") == QUANTITY_ONE + 1);
	assert_true(quantity_millis(of("0.1m")) == 1);
	assert_true(quantity_units(of("1001m")) == 2);
}

TEST(is_exact_up_to_its_ceiling)
{
	assert_true(of("9007199254740993.000000001") == 9007199254740993 * QUANTITY_ONE + 1);
	assert_true(of("8Ei") == INT64_MAX * QUANTITY_ONE);
	assert_true(of("1e2000000000") == INT64_MAX * QUANTITY_ONE);
}

TEST(takes_numbers_and_strings_from_a_tree)
{
	const struct node *list = tree("[0.1, 2, 1Ki, true]");
	quantity value;
	assert_true(quantity_of_node(node_item(list, 0), &value) && value == of("100m"));
	assert_true(quantity_of_node(node_item(list, 1), &value) && value == of("2"));
	assert_true(quantity_of_node(node_item(list, 2), &value) && value == of("1024"));
	assert_false(quantity_of_node(node_item(list, 3), &value));
}

TEST(prints_for_manifests_and_for_people)
{
	assert_string_equal(quantity_text(arena, "memory", of("1.5Gi")), "1536Mi");
	assert_string_equal(quantity_text(arena, "requests.hugepages-2Mi", of("2048")), "2Ki");
	assert_string_equal(quantity_text(arena, "cpu", of("2048")), "2048");
	assert_string_equal(quantity_text(arena, "cpu", of("1.5")), "1500m");
	assert_string_equal(amount_text(arena, "memory", 1610612736), "1.5Gi");
	assert_string_equal(amount_text(arena, "cpu", 64.0 / 3), "21.33");
	assert_string_equal(amount_text(arena, "cpu", 100), "100");
	assert_string_equal(amount_text(arena, "cpu", -1e-9), "0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_every_suffix),
		cmocka_unit_test(refuses_what_the_server_refuses),
		cmocka_unit_test(rounds_away_from_zero),
		cmocka_unit_test(is_exact_up_to_its_ceiling),
		cmocka_unit_test(takes_numbers_and_strings_from_a_tree),
		cmocka_unit_test(prints_for_manifests_and_for_people),
	};
	return RUN_TESTS(tests);
}
