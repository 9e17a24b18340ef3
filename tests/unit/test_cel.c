#include "tests/unit/core_test.h"

#include "core/base/text.h"
#include "rules/cel/evaluate.h"

static const struct cel_value *variables(void)
{
	struct cel_value *map = cel_of_node(
		arena,
		tree("self: {\"n\": 3, s: NVIDIA H100, l: [1, 2, 2], max-age: 5, namespace: ml, z: ~}"));
	struct cel_value *memory = cel_quantity(arena, "81559Mi"), *gpu = cel_new(arena, CEL_MAP),
					 *domains = cel_new(arena, CEL_MAP), *request = cel_new(arena, CEL_MAP);
	memory->label = "memory";
	cel_put(arena, gpu, "memory", memory);
	cel_put(arena, gpu, "driver", cel_semver(arena, "550.54.15"));
	cel_put(arena, domains, "gpu.nvidia.com", gpu);
	domains->otherwise = cel_new(arena, CEL_MAP);
	request->otherwise = cel_failure(arena, CEL_UNKNOWN, "who asks is not known");
	cel_put(arena, map, "capacity", domains);
	cel_put(arena, map, "request", request);
	return map;
}

static struct cel_result result_of(const char *text)
{
	struct cel_program program = cel_parse(arena, text);
	return cel_test(arena, &program, variables());
}

static void assert_all(unsigned outcome, const char *const *texts)
{
	for (; *texts; texts++)
		assert_string_equal(arena_printf(arena, "%u %.200s", result_of(*texts).outcome, *texts),
		                    arena_printf(arena, "%u %.200s", outcome, *texts));
}

#define ALL(outcome, ...) assert_all(outcome, (const char *const[]){__VA_ARGS__, NULL})

static const char *repeated(const char *piece, size_t times)
{
	struct buffer out = {0};
	while (times--)
		buffer_add_text(&out, piece);
	return buffer_finish(&out, arena);
}

TEST(operators_bind_as_in_cel)
{
	ALL(CEL_HOLDS, "1 + 2 * 3 == 7", "10 - 2 - 3 == 5", "-7 / 2 == -3 && -7 % 2 == -1",
	    "true || false && false", "!false == true", "false ? false : true ? true : false",
	    "1 < 2.5 && 2 == 2.0 && 'a' <= 'b' && 0x10 >= 16 && 1e1 > 9", "'a' + \"b\" == '''ab'''",
	    "[1] + [2] == [1, 2,] // a comment", "{'a': [1]} == {'a': [1]}", "r'\\d' == '\\\\d'");
	ALL(CEL_DOES_NOT_HOLD, "(true || false) && false", "1 == '1'", "[1, 2] == [2, 1]", "3 in [1]",
	    "2 < 2", "2 > 2");
}

TEST(fields_and_macros)
{
	ALL(CEL_HOLDS, "has(self.n) && !has(self.z) && 'n' in self", "self.l[1] == self['l'][2]",
	    "self.max__dash__age == 5 && self.__namespace__ == 'ml'",
	    "self.l.all(x, x > 0) && self.l.exists(x, x == 2) && self.l.exists_one(x, x == 1)",
	    "self.l.filter(x, x == 2).map(x, x * 2) == [4, 4]", "[].all(x, false)",
	    "cel.bind(d, self.n, d + d == 6)", "self.?q.r.orValue(1) == 1 && self[?'n'].value() == 3",
	    "!has(capacity['other.example.com'].memory)");
	ALL(CEL_DOES_NOT_HOLD, "self.l.exists_one(x, x == 2)", "self.l.all(x, x == 1)");
}

TEST(strings_quantities_and_versions)
{
	ALL(CEL_HOLDS, "self.s.lowerAscii().matches('^.*h100.*$') && size('é') == 1",
	    "self.s.startsWith('NV') && self.s.endsWith('00') && self.s.split(' ')[1].contains('H')",
	    "int('12') == 12 && string(12) == '12'", "quantity('1Gi') == quantity('1024Mi')",
	    "capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('80G'))",
	    "quantity('2k').asInteger() == 2000 && !isQuantity('2GB')",
	    "capacity['gpu.nvidia.com'].driver.major() == 550 && !isSemver('v1.2.3')",
	    "semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10'))",
	    "semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))",
	    "semver('1.0.0-1').isLessThan(semver('1.0.0-a')) && semver('1.0.0+a') == semver('1.0.0')");
}

TEST(an_error_yields_only_to_what_settles_the_answer)
{
	ALL(CEL_FAILS, "self.q == 1", "self.q == 1 && true", "1 / 0 == 1", "self.l[3] == 1", "self.n",
	    "9223372036854775807 + 1 > 0", "quantity('1') > quantity('0')", "quantity('1') == '1'",
	    "[0, 1].all(x, 1 / x == 1)");
	ALL(CEL_HOLDS, "self.q == 1 || true", "[0, 1].exists(x, 1 / x == 1)");
	ALL(CEL_DOES_NOT_HOLD, "self.q == 1 && false");
}

TEST(what_is_outside_the_subset_is_never_guessed)
{
	ALL(CEL_CANNOT_TELL, "request.userInfo.username == 'a'", "'a' in request", "oldSelf == self",
	    "url('x').getHost() == ''", "1u == 1u", "b'a' == b'a'", "self.q == 1 || oldSelf",
	    "'a'.matches('(')", "self.all(k, v, true)");
	ALL(CEL_DOES_NOT_HOLD, "request.dryRun && false");
}

TEST(limits_give_unknown)
{
	const char *ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(x, ";
	ALL(CEL_CANNOT_TELL, repeated("(", 5000), repeated("!", 5000), repeated("1 + ", 2000),
	    repeated(" ", CEL_MOST_BYTES + 1),
	    arena_printf(arena, "%strue%s", repeated(ten, 9), repeated(")", 9)),
	    arena_printf(arena, "cel.bind(s, 'x', %ss == ''%s)", repeated("cel.bind(s, s + s, ", 60),
	                 repeated(")", 60)));
}

TEST(syntax_errors_have_a_place)
{
	static const struct {
		const char *text, *problem;
		size_t offset;
	} cases[] = {
		{"a = 1", "it has = where an operator should be", 2},
		{"a >= 80Gi", "80Gi is not a number", 5},
		{"a['b'.c", "it ends where ] should be", 7},
		{"a == 'b", "a string is not closed", 5},
		{"a and b", "it has and where an operator should be", 2},
		{"a == “b”", "it has “ where a value should be", 5},
		{"", "it ends where a value should be", 0},
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cel_program program = cel_parse(arena, cases[i].text);
		assert_true(program.is_invalid);
		assert_string_equal(program.problem, cases[i].problem);
		assert_int_equal(program.problem_offset, cases[i].offset);
	}
}

TEST(the_clause_that_fails_is_named_with_what_it_read)
{
	const char *clause = "capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) >= 0";
	struct cel_result result = result_of(arena_printf(arena, "self.n == 3 && %s && false", clause));
	assert_string_equal(result.clause, clause);
	assert_string_equal(result.asked, "80Gi");
	assert_int_equal(result.read.count, 1);
	assert_string_equal(result.read.items[0]->text, "81559Mi");
	assert_string_equal(result_of("self.s in ['A100', 'H200']").asked, "A100 or H200");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_bind_as_in_cel),
		cmocka_unit_test(fields_and_macros),
		cmocka_unit_test(strings_quantities_and_versions),
		cmocka_unit_test(an_error_yields_only_to_what_settles_the_answer),
		cmocka_unit_test(what_is_outside_the_subset_is_never_guessed),
		cmocka_unit_test(limits_give_unknown),
		cmocka_unit_test(syntax_errors_have_a_place),
		cmocka_unit_test(the_clause_that_fails_is_named_with_what_it_read),
	};
	return RUN_TESTS(tests);
}
