#include "core/base/escape.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/invisible.h"

size_t utf8_next(const char *text, size_t length, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	*character = REPLACEMENT_CHARACTER;
	size_t size = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
	if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || size > length)
		return 1;
	uint32_t value = bytes[0] & (0x7FU >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xC0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3FU);
	}
	if (value < smallest[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
		return 1;
	*character = value;
	return size;
}

const char *skip_ascii(const char *at, const char *end)
{
	for (uint64_t words[4]; end - at >= (ptrdiff_t)sizeof(words); at += sizeof(words)) {
		memcpy(words, at, sizeof(words));
		if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U)
			break;
	}
	while (at < end && !(*at & 0x80))
		at++;
	return at;
}

size_t utf8_length(const char *text)
{
	size_t count = 0;
	for (; *text; text++)
		count += (*text & 0xC0) != 0x80;
	return count;
}

void buffer_add_utf8(struct buffer *buffer, const char *text, size_t length)
{
	uint32_t character;
	for (size_t at = 0, size; at < length; at += size) {
		size = utf8_next(text + at, length - at, &character);
		if (character == REPLACEMENT_CHARACTER || !character)
			buffer_add_text(buffer, "\xEF\xBF\xBD");
		else
			buffer_add(buffer, text + at, size);
	}
}

const char *utf8_text(struct arena *arena, const char *bytes, size_t length)
{
	struct buffer text = {0};
	buffer_add_utf8(&text, bytes, length);
	return buffer_finish(&text, arena);
}

bool buffer_add_base64_decoded(struct buffer *buffer, const char *text)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t bits = 0;
	size_t count = 0, padding = 0;
	for (; *text; text++) {
		const char *digit = strchr(digits, *text);
		if (digit && !padding) {
			bits = bits << 6 | (uint32_t)(digit - digits);
			if (count++ % 4)
				buffer_add_char(buffer, (char)(bits >> (count * 6 % 8)));
		} else if (*text == '=') {
			padding++;
		} else if (*text != '\n' && *text != '\r') {
			return false;
		}
	}
	return padding < 3 && (count + padding) % 4 == 0;
}

bool steers_terminal(uint32_t character)
{
	return character < 0x20 || (character >= 0x7F && character <= 0x9F) || character == 0x200E ||
	       character == 0x200F || (character >= 0x2028 && character <= 0x202E) ||
	       (character >= 0x2066 && character <= 0x2069);
}

void buffer_add_printable(struct buffer *buffer, const char *text, size_t length)
{
	uint32_t character;
	const char *hidden = length ? invisible_find(text, text + length) : NULL;
	for (size_t at = 0, size; at < length; at += size) {
		size = utf8_next(text + at, length - at, &character);
		bool is_hidden = text + at == hidden;
		if (is_hidden)
			hidden = invisible_find(text + at + size, text + length);
		if (character == '\n')
			buffer_add_text(buffer, "\\n");
		else if (is_hidden || steers_terminal(character))
			buffer_printf(buffer, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
		else
			buffer_add_utf8(buffer, text + at, size);
	}
}

const char *printable(struct arena *arena, const char *text)
{
	struct buffer safe = {0};
	buffer_add_printable(&safe, text, text ? strlen(text) : 0);
	return buffer_finish(&safe, arena);
}

const char *shell_word(struct arena *arena, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
								"0123456789_-+=./:,@";
	text = printable(arena, text);
	if (*text && *text != '=' && !text[strspn(text, plain)])
		return text;
	struct buffer word = {0};
	buffer_add_char(&word, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buffer_add_text(&word, "'\\''");
		else
			buffer_add_char(&word, *text);
	}
	buffer_add_char(&word, '\'');
	return buffer_finish(&word, arena);
}
