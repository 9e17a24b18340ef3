#include "core/base/invisible.h"

#include <string.h>

#include "core/base/escape.h"

enum { LONGEST_CHARACTER = 4 };

static const struct invisible {
	uint32_t first, last;
	bool has_width;
	const char *name;
} invisibles[] = {
	{0x00A0, 0x00A0, true, "a no-break space"},
	{0x00AD, 0x00AD, false, "a soft hyphen"},
	{0x2000, 0x200A, true, "a typographic space"},
	{0x200B, 0x200B, false, "a zero-width space"},
	{0x200C, 0x200F, false, "a zero-width mark"},
	{0x202F, 0x202F, true, "a narrow no-break space"},
	{0x205F, 0x205F, true, "a typographic space"},
	{0x2060, 0x2060, false, "a zero-width joiner"},
	{0x3000, 0x3000, true, "a full-width space"},
	{0xFEFF, 0xFEFF, false, "a zero-width byte order mark"},
};

static const struct invisible *invisible_of(uint32_t character)
{
	for (size_t i = 0; i < ARRAY_SIZE(invisibles) && character >= invisibles[i].first; i++)
		if (character <= invisibles[i].last)
			return &invisibles[i];
	return NULL;
}

const char *invisible_find(const char *start, const char *end)
{
	for (const char *at = skip_ascii(start, end); at < end; at = skip_ascii(at, end)) {
		const char *run = at;
		bool all_invisible = true;
		for (uint32_t character; at < end && *at & 0x80;) {
			at += utf8_next(at, (size_t)(end - at), &character);
			all_invisible = all_invisible && invisible_of(character);
		}
		if (all_invisible)
			return run;
	}
	return NULL;
}

const char *invisible_in(const char *text)
{
	return text ? invisible_find(text, text + strlen(text)) : NULL;
}

static uint32_t character_at(const char *at)
{
	uint32_t character;
	utf8_next(at, LONGEST_CHARACTER, &character);
	return character;
}

const char *invisible_name(struct arena *arena, const char *at)
{
	uint32_t character = character_at(at);
	return arena_printf(arena, "%s (U+%04X)", invisible_of(character)->name, character);
}

const char *invisible_advice(const char *at)
{
	return invisible_of(character_at(at))->has_width
	           ? "replace it, and any others, with ordinary spaces"
	           : "delete it and any others, or type the line again";
}

const char *invisible_removed(struct arena *arena, const char *start, const char *end)
{
	struct buffer text = {0};
	for (size_t size; start < end; start += size) {
		uint32_t character;
		size = utf8_next(start, (size_t)(end - start), &character);
		const struct invisible *invisible = invisible_of(character);
		if (!invisible)
			buffer_add(&text, start, size);
		else if (invisible->has_width)
			buffer_add_char(&text, ' ');
	}
	return buffer_finish(&text, arena);
}
