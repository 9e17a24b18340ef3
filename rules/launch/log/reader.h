#ifndef RULES_LAUNCH_LOG_READER_H
#define RULES_LAUNCH_LOG_READER_H

/* Reads a log of any size in bounded memory, from bytes that are handed to it in any pieces. */

#include "core/objects/pod_log.h"

enum {
	LONGEST_LINE = 16 * 1024, /* a longer one is read as several */
	MOST_SOURCES = 1024,      /* the containers after that many are read as one */
};

struct log_reader *log_reader_open(void);
void log_reader_add(struct log_reader *reader, const char *bytes, size_t length);
/*
 * Ends one log, and adds what it came to: a copy of `about` for each container in it. The reader
 * is then ready for another. `has_failed` is what the container's status says.
 */
void log_reader_finish(struct log_reader *reader, struct arena *arena, const struct pod_log *about,
                       bool has_failed, pod_log_list *logs);
void log_reader_close(struct log_reader *reader);

#endif
