#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

/* What the fuzz targets share. No target opens a socket or starts a program. */

#include <stdint.h>

#include "kubectl-mpijob/cli/command.h"

/* Each target defines this. The text ends in a NUL past its length, and may hold others. */
void fuzz_one(struct arena *arena, const char *text, size_t length);

/* What libFuzzer, or replay.c, calls. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(#condition))
_Noreturn void fuzz_abort(const char *broken_promise);

/* Writes the process's one input file, and returns its path. */
const char *fuzz_file(const char *text, size_t length);
/* The same under another name, which may tell lint what kind of file it is. */
const char *fuzz_file_named(const char *name, const char *text, size_t length);
const char *fuzz_read(struct arena *arena, const char *path);
/* One of the space-separated words, always the same for the same number. */
const char *fuzz_pick(struct arena *arena, const char *words, size_t number);
/* A --release value for the project, picked likewise. */
const char *fuzz_release(struct arena *arena, enum project project, size_t number);

struct fuzz_result {
	enum exit_status status;
	const char *output;
};

/* Runs a command line that ends in NULL, and requires that its output cannot steer a terminal. */
struct fuzz_result fuzz_command(struct arena *arena, const char *const *words);
#define COMMAND(arena, ...) fuzz_command(arena, (const char *const[]){__VA_ARGS__, NULL})

#endif
