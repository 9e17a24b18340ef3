#include "tests/unit/core_test.h"

#include "core/base/file.h"
#include "core/base/text.h"

#define assert_position(position, wanted_line, wanted_column) \
	do { \
		assert_int_equal((position).line, wanted_line); \
		assert_int_equal((position).column, wanted_column); \
	} while (0)

static const char *repeated(const char *text, size_t times)
{
	struct buffer all = {0};
	while (times--)
		buffer_add_text(&all, text);
	return buffer_finish(&all, arena);
}

/* "line:column: message" */
static const char *fault_of(const char *text)
{
	struct yaml_fault fault = parse(text).notes.fault;
	return arena_printf(arena, "%d:%d: %s", fault.at.line, fault.at.column,
	                    text_or(fault.message, "none"));
}

/* In the form of tests/record_kubectl.py, and through JSON as that is. */
static const struct node *our_reading(const char *text)
{
	struct manifest manifest = parse(text);
	if (manifest.notes.fault.message)
		return node_new(arena, NODE_NULL);
	struct node *values = node_new(arena, NODE_LIST);
	EACH(object, manifest.objects) {
		const struct node *value = node_get(object, "v");
		node_add(values, NULL, value ? node_copy(arena, value) : node_new(arena, NODE_NULL));
	}
	const char *json = json_text(arena, values);
	return json_parse(arena, json, strlen(json));
}

TEST(reads_odd_documents_as_kubectl_did)
{
	struct buffer file = {0};
	struct failure failure;
	assert_true(file_read("testdata/readers/kubectl.jsonl", MANIFEST_MAX_BYTES, &file, &failure));
	string_list lines = text_split(arena, buffer_finish(&file, arena), "\n");
	size_t surprises = 0;
	EACH(line, lines) {
		const struct node *recorded = json_parse(arena, line, strlen(line));
		const struct node *ours = our_reading(node_text(recorded, "text"));
		bool differs = !node_equal(ours, node_member(recorded, "kubectl"));
		if (differs != node_boolean(node_get(recorded, "differs"), false)) {
			print_error("%s\n  read as %s\n", line, json_text(arena, ours));
			surprises++;
		}
	}
	assert_true(lines.count > 250);
	assert_int_equal(surprises, 0);
}

TEST(keeps_every_digit_of_a_large_integer)
{
	assert_json(tree("[9007199254740993, -9223372036854775807]"),
	            "[9007199254740993,-9223372036854775807]");
}

TEST(counts_columns_in_characters_and_lines_across_documents)
{
	struct manifest manifest = parse("a: 1\r\n---\r\n# c\r\né: {ü: \"x\"}\r\n");
	const struct node *value = node_find(manifest.documents.items[1], "é.ü");
	assert_position(value->key_at, 4, 5);
	assert_position(value->at, 4, 8);
	assert_position(value->end, 4, 11);
	assert_int_equal(value->flags, NODE_QUOTED);
}

TEST(keeps_positions_in_text_that_was_respelt)
{
	struct manifest json = parse("{\"a\":1} {\"b\":\"\\ud83d\\ude00\",\"c\":2}");
	assert_position(node_get(json.documents.items[1], "c")->at, 1, 33);
	const struct node *yaml = tree("[b:, \"\\'\", 'c\\', 3]");
	assert_json(yaml, "[\"b:\",\"'\",\"c\\\\\",3]");
	assert_position(node_item(yaml, 3)->at, 1, 18);
}

TEST(reads_utf16_of_either_order)
{
	static const char little[] = "\xFF\xFE"
								 "a\0:\0 \0\xE9\0",
					  big[] = "\xFE\xFF\0a\0:\0 \0\xE9";
	struct manifest manifest = manifest_parse(arena, little, sizeof(little) - 1);
	assert_true(manifest.transcoded);
	assert_json(manifest.documents.items[0], "{\"a\":\"é\"}");
	assert_json(manifest_parse(arena, big, sizeof(big) - 1).documents.items[0], "{\"a\":\"é\"}");
	assert_string_equal(manifest_parse(arena, big, sizeof(big) - 2).notes.fault.message,
	                    "the file starts as UTF-16 and is not");
	assert_string_equal(manifest_parse(arena, big + 2, sizeof(big) - 3).notes.fault.hint,
	                    "save it as UTF-8");
}

TEST(replaces_bytes_that_are_not_utf8)
{
	assert_true(parse("a: caf\xE9").transcoded);
	assert_json(tree("a: caf\xE9"), "{\"a\":\"caf\\ufffd\"}");
}

TEST(names_the_cause_of_broken_text)
{
	assert_string_equal(fault_of("a:\n\tb: 1"),
	                    "2:1: not valid YAML: a tab is used for indentation");
	assert_string_equal(fault_of("a: 'x\nb: 1"), "1:4: not valid YAML: this quote is never closed");
	assert_string_equal(fault_of("a: \"C:\\Users\""),
	                    "1:9: not valid YAML: unknown escape after a backslash");
	assert_string_equal(fault_of("a:\n  b: 1\n\u00a0 - c\n"),
	                    "3:1: not valid YAML: this is a no-break space (U+00A0)");
	assert_string_equal(fault_of("a:\u00a01\nb: 2"),
	                    "1:3: not valid YAML: this is a no-break space (U+00A0)");
	assert_string_equal(fault_of("```yaml\na: 1"),
	                    "1:1: not valid YAML: this is the fence of a Markdown block");
	assert_string_equal(fault_of("a: 1\n---\nb: *c"), "3:4: no anchor is named \"c\"");
	assert_string_equal(fault_of("a: 1\n--- b"), "2:4: kubectl allows only a comment after ---");
	assert_string_equal(fault_of("{\"a\": 1}}"), "1:9: not valid JSON: this is not a whole value");
}

TEST(notes_repeated_keys_in_small_and_large_maps)
{
	struct buffer text = {0};
	for (int keys = 1; keys <= 40; keys++) {
		buffer_printf(&text, "k%d: 1\n", keys);
		struct manifest manifest = parse(arena_printf(arena, "%sk1: 2\n", text.data));
		assert_int_equal(manifest.notes.repeats.count, 1);
		assert_position(manifest.notes.repeats.items[0].earlier, 1, 1);
		assert_int_equal(manifest.notes.repeats.items[0].kept->integer, 2);
		assert_int_equal(manifest.documents.items[0]->count, keys);
	}
	buffer_release(&text);
	assert_int_equal(parse("a: &a {x: 1}\nb: {<<: *a, x: 2}").notes.repeats.count, 0);
}

TEST(merging_leaves_the_anchor_as_it_was)
{
	assert_json(tree("[{<<: &a {x: 1, z: 2}, x: 3}, *a, {<<: &l [*a], x: 4}, *l]"),
	            "[{\"x\":3,\"z\":2},{\"x\":1,\"z\":2},{\"x\":4,\"z\":2},[{\"x\":1,\"z\":2}]]");
}

TEST(notes_text_that_kubectl_drops)
{
	assert_int_equal(parse("a: 1\n...\nb: 2\n").notes.unread_at.line, 3);
	assert_int_equal(parse("a: 1\n...\n# c\n").notes.unread_at.line, 0);
}

static const char *nested(size_t depth, const char *inner)
{
	return arena_printf(arena, "%s%s%s", repeated("[", depth), inner, repeated("]", depth));
}

static void assert_past_limit(const char *text)
{
	struct yaml_fault fault = parse(text).notes.fault;
	assert_true(text_contains(fault.message, "limit"));
	assert_int_equal(fault.category, YAML_LIMIT);
}

TEST(refuses_deep_nesting)
{
	assert_null(parse(nested(YAML_MAX_DEPTH, "1")).notes.fault.message);
	assert_past_limit(nested(YAML_MAX_DEPTH + 1, "1"));
	assert_past_limit(repeated("{\"a\":", 100000));
	assert_past_limit(arena_printf(arena, "- &a %s\n- %s", nested(150, "1"), nested(150, "*a")));
}

TEST(refuses_alias_bombs)
{
	const char *text = "- &a0 1\n";
	for (int level = 0; level < 60; level++)
		text = arena_printf(arena, "%s- &a%d [*a%d, *a%d]\n", text, level + 1, level, level);
	assert_past_limit(text);
	assert_past_limit(
		arena_printf(arena, "- &a %s\n%s", repeated("x", 100000), repeated("- *a\n", 1000)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_odd_documents_as_kubectl_did),
		cmocka_unit_test(keeps_every_digit_of_a_large_integer),
		cmocka_unit_test(counts_columns_in_characters_and_lines_across_documents),
		cmocka_unit_test(keeps_positions_in_text_that_was_respelt),
		cmocka_unit_test(reads_utf16_of_either_order),
		cmocka_unit_test(replaces_bytes_that_are_not_utf8),
		cmocka_unit_test(names_the_cause_of_broken_text),
		cmocka_unit_test(notes_repeated_keys_in_small_and_large_maps),
		cmocka_unit_test(merging_leaves_the_anchor_as_it_was),
		cmocka_unit_test(notes_text_that_kubectl_drops),
		cmocka_unit_test(refuses_deep_nesting),
		cmocka_unit_test(refuses_alias_bombs),
	};
	return RUN_TESTS(tests);
}
