#include "fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cli/dispatch.h"

enum { PATH_SIZE = 1024, LARGEST_FILE = 1 << 30 };

static char folder[PATH_SIZE], input_path[2 * PATH_SIZE], output_path[2 * PATH_SIZE];

void fuzz_abort(const char *broken_promise)
{
	fprintf(stderr, "does not hold: %s\n", broken_promise);
	abort();
}

static void remove_folder(void)
{
	unlink(input_path);
	unlink(output_path);
	rmdir(folder);
}

static void prepare(void)
{
	/* Inside a pod, an empty kubeconfig would lead to the service account's files. */
	unsetenv("KUBERNETES_SERVICE_HOST");
	snprintf(folder, sizeof(folder), "%s/mpijob-fuzz-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
	REQUIRE(mkdtemp(folder));
	snprintf(output_path, sizeof(output_path), "%s/output", folder);
	atexit(remove_folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!*folder)
		prepare();
	struct arena arena = {0};
	fuzz_one(&arena, arena_strndup(&arena, (const char *)data, size), size);
	arena_release(&arena);
	return 0;
}

const char *fuzz_file(const char *text, size_t length)
{
	return fuzz_file_named("input.yaml", text, length);
}

const char *fuzz_file_named(const char *name, const char *text, size_t length)
{
	unlink(input_path);
	snprintf(input_path, sizeof(input_path), "%s/%s", folder, name);
	FILE *file = fopen(input_path, "wb");
	REQUIRE(file);
	fwrite(text, 1, length, file);
	REQUIRE(fclose(file) == 0);
	return input_path;
}

const char *fuzz_read(struct arena *arena, const char *path)
{
	struct buffer contents = {0};
	struct failure failure;
	REQUIRE(file_read(path, LARGEST_FILE, &contents, &failure));
	return buffer_finish(&contents, arena);
}

const char *fuzz_pick(struct arena *arena, const char *words, size_t number)
{
	string_list choices = text_split(arena, words, " ");
	return choices.items[number % choices.count];
}

const char *fuzz_release(struct arena *arena, enum project project, size_t number)
{
	version_list releases = release_list(arena, project);
	return arena_printf(arena, "%s=%s", project_name(project),
	                    version_text(arena, releases.items[number % releases.count]));
}

static void require_plain_text(const char *text)
{
	uint32_t character;
	for (size_t left = strlen(text), size; left; text += size, left -= size) {
		size = utf8_next(text, left, &character);
		REQUIRE(character == '\n' || character == '\t' || !steers_terminal(character));
		REQUIRE(character != REPLACEMENT_CHARACTER || size > 1);
	}
}

struct fuzz_result fuzz_command(struct arena *arena, const char *const *words)
{
	string_list list = {0};
	for (; *words; words++)
		PUSH(arena, list, *words);
	struct arguments arguments = {0};
	struct failure failure = {0};
	const struct command *command = command_parse(arena, list, &arguments, &failure);
	REQUIRE(command);
	REQUIRE(freopen(output_path, "wb", stdout));
	struct fuzz_result result = {.status = command->run(arena, &arguments, &failure)};
	fflush(stdout);
	result.output = fuzz_read(arena, output_path);
	REQUIRE(result.status != EXIT_TROUBLE || *failure.message);
	require_plain_text(result.output);
	return result;
}
