/* volcano-scheduler.conf, through lint's rules and through a cycle of the model. */

#include <string.h>

#include "core/document/json.h"
#include "fuzz/harness.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *release = fuzz_release(arena, PROJECT_VOLCANO, length);
	COMMAND(arena, "diagnose", "train", "-n", "ml", "--from", "fuzz/inputs/snapshot/volcano.json",
	        "--scheduler-config", fuzz_file(text, length), "--release", release);
	const char *config_map = arena_printf(
		arena,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: volcano-scheduler-configmap},"
		" data: {volcano-scheduler.conf: %s}}",
		json_text(arena, node_new_string(arena, text)));
	COMMAND(arena, "lint", fuzz_file(config_map, strlen(config_map)), "--release", release);
}
