#ifndef CORE_BASE_BUFFER_H
#define CORE_BASE_BUFFER_H

#include "core/base/memory.h"

/* Growable bytes on the heap. Zeroed is empty; after any add, `data` ends in a NUL. */
struct buffer {
	char *data;
	size_t length, capacity;
};

/* Makes room for `extra` more bytes and their NUL. */
void buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Moves the text into the arena and releases the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_release(struct buffer *buffer);

#endif
