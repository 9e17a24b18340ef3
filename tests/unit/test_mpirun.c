#include "tests/unit/core_test.h"

#include "core/base/text.h"
#include "rules/launch/mpirun.h"

static const char *joined(struct command_line line)
{
	string_list texts = {0};
	EACH_AT(word, line.words)
		PUSH(arena, texts, word->text);
	return text_join(arena, texts, ", ", texts.count);
}

static const char *script(const char *text)
{
	return joined(script_command(arena, text, NULL));
}

static struct mpirun understood(const char *text)
{
	struct mpirun mpirun;
	assert_true(mpirun_parse(script_command(arena, text, NULL).words, &mpirun));
	return mpirun;
}

TEST(a_script_splits_as_the_shell_would)
{
	assert_string_equal(script("a 'b c' \"d\\\"e\" f\\ g ''"), "a, b c, d\"e, f g, ");
	assert_string_equal(script("exec a \\\n  b # c\n"), "a, b");
	assert_string_equal(script("set -e\n# wait\nsleep 5 && cd /w; a b | tee log"), "a, b");
	assert_false(script_command(arena, "a;\n", NULL).continues);
	assert_true(script_command(arena, "a; b", NULL).continues);
}

TEST(a_script_that_could_do_anything_hides_what_follows)
{
	assert_string_equal(script("echo a > hosts; mpirun x"), "echo, a");
	assert_string_equal(script("export A=1; mpirun x"), "export, A=1");
	assert_string_equal(script("mpirun -np $(nproc) x"), "");
	assert_string_equal(script("mpirun -np `nproc` x"), "");
	assert_string_equal(script("mpirun 'x"), "");
}

TEST(a_container_runs_command_then_args)
{
	assert_string_equal(joined(container_command(arena, tree("{args: [c], command: [a, b]}"))),
	                    "a, b, c");
	assert_string_equal(joined(container_command(
							arena, tree("{command: [/bin/bash, -o, pipefail, -lc], args: [a b]}"))),
	                    "a, b");
	assert_string_equal(joined(container_command(arena, tree("{command: [sh, a b]}"))), "sh, a b");
	assert_string_equal(joined(container_command(arena, tree("{command: [a, 4]}"))), "");
}

TEST(ranks_add_up_over_programs)
{
	assert_int_equal(understood("/opt/bin/mpirun --np 4 a -np 9").ranks, 4);
	assert_int_equal(understood("mpiexec -n 4 a : -c 2 b").ranks, 6);
	assert_int_equal(understood("mpirun --np=3 a").ranks, 3);
	assert_int_equal(understood("mpirun -n 4 a : b").ranks, 0);
	assert_int_equal(understood("mpirun a : -n 4 b").ranks, 0);
	assert_int_equal(understood("mpirun -np $N a").ranks, 0);
	assert_int_equal(understood("mpirun -np 99999999999 a").ranks, 0);
}

TEST(values_of_options_are_not_programs)
{
	assert_int_equal(understood("mpirun -mca btl ^openib -x A=$B -np 2 a").ranks, 2);
	assert_int_equal(understood("mpirun -genv A 1 -genv B=2 -np 2 a").ranks, 2);
}

TEST(options_say_what_they_change)
{
	assert_true(understood("mpirun --map-by slot:OverSubscribe a").may_oversubscribe);
	assert_false(understood("mpirun --map-by slot:NOOVERSUBSCRIBE a").may_oversubscribe);
	assert_true(understood("mpirun -mca rmaps_base_oversubscribe 1 a").may_oversubscribe);
	assert_true(understood("mpirun -H a:4 a").names_hosts);
	assert_true(understood("mpirun -mca plm_rsh_args '-p 2222' a").chooses_transport);
	assert_false(understood("mpirun -map-by slot a").maps_ranks);
	assert_null(understood("mpirun -bind-to core -wdir /w -hostfile h a").open_mpi_option);
	assert_string_equal(understood("mpirun -n 2 -ppn 1 a").hydra_option->text, "-ppn");
}

TEST(a_line_with_anything_unknown_is_not_judged)
{
	static const char *const lines[] = {
		"",
		"mpirun",
		"mpirun -np",
		"mpirun -np 4",
		"mpirun -mca a",
		"mpirun --novel -np 4 a",
		"mpirun $FLAGS -np 4 a",
		"mpirun -np 4 a :",
		"mpirun - a",
		"horovodrun -np 4 a",
		"A=/bin/mpirun a",
		"$DIR/mpirun a",
	};
	struct mpirun mpirun;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_false(mpirun_parse(script_command(arena, lines[i], NULL).words, &mpirun));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_script_splits_as_the_shell_would),
		cmocka_unit_test(a_script_that_could_do_anything_hides_what_follows),
		cmocka_unit_test(a_container_runs_command_then_args),
		cmocka_unit_test(ranks_add_up_over_programs),
		cmocka_unit_test(values_of_options_are_not_programs),
		cmocka_unit_test(options_say_what_they_change),
		cmocka_unit_test(a_line_with_anything_unknown_is_not_judged),
	};
	return RUN_TESTS(tests);
}
