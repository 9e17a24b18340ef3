/* A log, through the reader in pieces of two sizes, and then through diagnose with a job. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "fuzz/harness.h"
#include "rules/launch/log/reader.h"

static pod_log_list read_in_pieces(struct arena *arena, const char *text, size_t length,
                                   size_t piece)
{
	/* Kept, since compiling its patterns takes far longer than reading an input. */
	static struct log_reader *reader;
	pod_log_list logs = {0};
	reader = reader ? reader : log_reader_open();
	for (size_t at = 0; at < length; at += piece)
		log_reader_add(reader, text + at, LESSER(piece, length - at));
	log_reader_finish(reader, arena, &(struct pod_log){.is_given = true}, length % 2, &logs);
	return logs;
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	enum { LONGEST_PIECE = 97, ONE_COMMAND_IN = 4 };
	pod_log_list whole = read_in_pieces(arena, text, length, length);
	pod_log_list cut = read_in_pieces(arena, text, length, length % LONGEST_PIECE + 1);
	REQUIRE(whole.count == cut.count);
	for (size_t i = 0; i < whole.count; i++) {
		const struct pod_log *a = &whole.items[i], *b = &cut.items[i];
		REQUIRE(a->outcome == b->outcome && a->signature == b->signature);
		REQUIRE(text_equal(text_join(arena, a->lines, "\n", a->lines.count),
		                   text_join(arena, b->lines, "\n", b->lines.count)));
	}
	if (length % ONE_COMMAND_IN)
		return;
	const char *path = fuzz_file(text, length);
	struct fuzz_result alone = COMMAND(arena, "diagnose", "--log", path, "-o", "json");
	REQUIRE(alone.status == EXIT_TROUBLE || json_parse(arena, alone.output, strlen(alone.output)));
	COMMAND(arena, "diagnose", "--log", path, "-f", "testdata/demo/train.yaml");
}
