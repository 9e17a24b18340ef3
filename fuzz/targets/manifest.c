/* A file through every lint rule and one of the reporters. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "fuzz/harness.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *format = fuzz_pick(arena, "text json sarif github junit", length);
	struct fuzz_result result =
		COMMAND(arena, "lint", fuzz_file(text, length), "-o", format, "--release",
	            fuzz_release(arena, length % PROJECT_COUNT, length / PROJECT_COUNT));
	if (text_among(format, "json sarif"))
		REQUIRE(json_parse(arena, result.output, strlen(result.output)));
}
