/* --fix never breaks a file that could be read, and a second run changes nothing. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/manifest.h"
#include "fuzz/harness.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *path = fuzz_file(text, length);
	COMMAND(arena, "lint", "--fix", path);
	const char *fixed = fuzz_read(arena, path);
	if (text_equal(fixed, text))
		return;
	struct manifest before = manifest_parse(arena, text, length);
	struct manifest after = manifest_parse(arena, fixed, strlen(fixed));
	if (!before.notes.fault.message && !before.transcoded)
		REQUIRE(!after.notes.fault.message && after.documents.count == before.documents.count);
	COMMAND(arena, "lint", "--fix", path);
	REQUIRE(text_equal(fuzz_read(arena, path), fixed));
}
