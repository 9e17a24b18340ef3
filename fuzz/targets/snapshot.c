/* A file of objects through the whole diagnosis. */

#include <string.h>

#include "core/document/json.h"
#include "fuzz/harness.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *path = fuzz_file(text, length);
	const char *topic = fuzz_pick(
		arena, "queues capacity queue/research clusterqueue/research mpijob/train", length);
	struct fuzz_result all = COMMAND(arena, "diagnose", "--from", path, "-A", "-o", "json");
	if (all.status == EXIT_TROUBLE)
		return;
	REQUIRE(json_parse(arena, all.output, strlen(all.output)));
	COMMAND(arena, "diagnose", "--from", path, "train", "-n", "ml", "--save", "/dev/null");
	COMMAND(arena, "explain", "--from", path, topic, "-n", "ml");
}
