#include "tests/unit/core_test.h"

static const char SAMPLE[] = "{spec: {tasks: [{name: a}, {name: b, a/b~: 1}], empty: null}}";

TEST(lookups_pass_over_absent_and_mistyped_nodes)
{
	const struct node *root = tree(SAMPLE), *spec = node_get(root, "spec");
	assert_null(node_get(spec, "empty"));
	assert_non_null(node_member(spec, "empty"));
	assert_null(node_find(root, "spec.tasks.name"));
	assert_null(node_find(root, "spe"));
	assert_null(node_text(root, "spec.tasks"));
	assert_null(node_item(spec, 0));
	assert_null(node_get(NULL, "a"));
	assert_int_equal(node_integer(spec, 7), 7);
}

TEST(pointers_and_paths_name_the_same_node)
{
	const struct node *root = tree(SAMPLE);
	assert_string_equal(node_path(arena, node_at_pointer(root, "/spec/tasks/1/a~1b~0")),
	                    "spec.tasks[1].a/b~");
	assert_null(node_at_pointer(root, "/spec/tasks/2"));
	assert_ptr_equal(node_at_pointer(root, ""), root);
}

TEST(equality_ignores_the_order_of_keys_alone)
{
	assert_true(node_equal(tree("{a: 1, b: [1, 2]}"), tree("{b: [1, 2.0], a: 1}")));
	assert_false(node_equal(tree("[1, 2]"), tree("[2, 1]")));
	assert_false(node_equal(tree("a: 1"), tree("a: '1'")));
	assert_false(node_equal(tree("a: ~"), tree("b: ~")));
}

TEST(edits_keep_order_and_spare_copies)
{
	struct node *map = tree("{a: 1, b: 2, c: 3}");
	const struct node *copy = node_copy(arena, map);
	node_set(map, "b", node_new_string(arena, "x"));
	node_set(map, "c", NULL);
	node_set(map, "d", node_new_boolean(arena, true));
	node_remove(map->first);
	assert_json(map, "{\"b\":\"x\",\"d\":true}");
	assert_int_equal(map->count, 2);
	assert_json(copy, "{\"a\":1,\"b\":2,\"c\":3}");
}

TEST(keys_that_differ_in_one_character_are_told_apart)
{
	enum { LONGEST = 40 };
	for (size_t length = 1; length <= LONGEST; length++) {
		for (size_t at = 0; at < length; at++) {
			char *key = memset(arena_alloc(arena, length + 1), 'k', length);
			char *other = arena_strdup(arena, key);
			other[at] = 'x';
			struct node *map = node_new(arena, NODE_MAP);
			const struct node *member = node_add_map(arena, map, key);
			assert_ptr_equal(node_get(map, arena_strdup(arena, key)), member);
			assert_ptr_equal(node_find(map, arena_strdup(arena, key)), member);
			assert_null(node_get(map, other));
			assert_null(node_get(map, key + 1));
		}
	}
}

TEST(a_path_never_matches_a_key_that_holds_its_separator)
{
	const struct node *root = tree("{a.b: 1, c/d: 2, a: {b: 3}}");
	assert_int_equal(node_integer(node_get(root, "a.b"), 0), 1);
	assert_int_equal(node_integer(node_find(root, "a.b"), 0), 3);
	assert_null(node_at_pointer(root, "/c/d"));
}

TEST(a_member_is_found_after_each_kind_of_edit)
{
	struct node *map = tree("{old: 1, kept: 2}");
	node_rename(map->first, "renamed");
	node_overwrite(map->last, tree("{inner: 3}"));
	assert_null(node_get(map, "old"));
	assert_int_equal(node_integer(node_get(map, "renamed"), 0), 1);
	assert_ptr_equal(node_find(map, "kept.inner")->parent, map->last);
	node_replace(map->first, node_new_integer(arena, 4));
	assert_int_equal(node_integer(node_get(node_copy(arena, map), "renamed"), 0), 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lookups_pass_over_absent_and_mistyped_nodes),
		cmocka_unit_test(pointers_and_paths_name_the_same_node),
		cmocka_unit_test(equality_ignores_the_order_of_keys_alone),
		cmocka_unit_test(edits_keep_order_and_spare_copies),
		cmocka_unit_test(keys_that_differ_in_one_character_are_told_apart),
		cmocka_unit_test(a_path_never_matches_a_key_that_holds_its_separator),
		cmocka_unit_test(a_member_is_found_after_each_kind_of_edit),
	};
	return RUN_TESTS(tests);
}
