#ifndef CORE_BASE_ESCAPE_H
#define CORE_BASE_ESCAPE_H

/* Keeps text from a manifest or a cluster text, wherever it is written. */

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

/* Decodes one character and returns its size. A bad byte is one REPLACEMENT_CHARACTER. */
size_t utf8_next(const char *text, size_t length, uint32_t *character);
/* The first byte that is not ASCII, at most `end`. */
const char *skip_ascii(const char *at, const char *end);
size_t utf8_length(const char *text);
/* Copies text, with a REPLACEMENT_CHARACTER for each bad byte and each NUL. */
void buffer_add_utf8(struct buffer *buffer, const char *text, size_t length);
const char *utf8_text(struct arena *arena, const char *bytes, size_t length);

/* Adds the bytes that base64 text stands for. Line breaks are skipped; false if it is not base64.
 */
bool buffer_add_base64_decoded(struct buffer *buffer, const char *text);

/* Control and direction characters, line breaks included. */
bool steers_terminal(uint32_t character);
/* Copies text, with a visible escape for each character that steers a terminal or cannot be seen.
 */
void buffer_add_printable(struct buffer *buffer, const char *text, size_t length);
const char *printable(struct arena *arena, const char *text);
/* One printable shell word, quoted only if it needs it. */
const char *shell_word(struct arena *arena, const char *text);

#endif
