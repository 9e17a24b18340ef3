/* Stands in for libFuzzer, so that `make test` can run a target on its inputs with any compiler. */

#include <stdio.h>

#include "core/base/file.h"
#include "core/document/manifest.h"
#include "fuzz/harness.h"

int main(int argc, char **argv)
{
	struct buffer input = {0};
	struct failure failure;
	for (int i = 1; i < argc; i++) {
		fprintf(stderr, "%s\n", argv[i]);
		REQUIRE(file_read(argv[i], MANIFEST_MAX_BYTES, &input, &failure));
		LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.length);
	}
	buffer_release(&input);
	return 0;
}
