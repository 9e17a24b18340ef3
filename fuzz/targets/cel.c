/* A CEL expression, over a small object and a device. */

#include <string.h>

#include "core/document/json.h"
#include "fuzz/harness.h"
#include "rules/cel/evaluate.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	static const char object[] = "{\"self\": {\"a\": 1, \"b\": [\"x\", 2.5, {\"c\": true}]}}";
	struct cel_value *variables = cel_of_node(arena, json_parse(arena, object, strlen(object)));
	struct cel_value *device = cel_new(arena, CEL_MAP);
	cel_put(arena, device, "memory", cel_quantity(arena, "80Gi"));
	cel_put(arena, device, "version", cel_semver(arena, "1.2.3-rc.1"));
	device->otherwise = cel_failure(arena, CEL_UNKNOWN, "not known");
	cel_put(arena, variables, "device", device);

	struct cel_program program = cel_parse(arena, text);
	REQUIRE(program.root || (program.problem && program.problem_offset <= length));
	struct cel_result result = cel_test(arena, &program, variables);
	if (result.outcome > CEL_DOES_NOT_HOLD)
		return;
	program = cel_parse(arena, arena_printf(arena, "!(%s\n)", text));
	struct cel_result opposite = cel_test(arena, &program, variables);
	REQUIRE(opposite.outcome != result.outcome && opposite.outcome != CEL_FAILS);
}
