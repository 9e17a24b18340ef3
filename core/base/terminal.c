#include "core/base/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/escape.h"
#include "core/base/text.h"

struct page page_for(FILE *stream)
{
	return (struct page){.coloured = isatty(fileno(stream)) && text_empty(getenv("NO_COLOR")) &&
	                                 !text_equal(getenv("TERM"), "dumb")};
}

static size_t width_of(const char *text, size_t length)
{
	size_t width = 0;
	for (size_t i = 0; i < length; i++)
		width += (text[i] & 0xC0) != 0x80;
	return width;
}

static void add_safe_text(struct page *page, enum tone tone, const char *text, size_t length)
{
	static const char *const codes[] = {"", "1", "2", "32", "1;33", "1;31", "36"};
	bool coloured = page->coloured && tone != TONE_PLAIN && length;
	if (coloured)
		buffer_printf(&page->text, "\033[%sm", codes[tone]);
	buffer_add(&page->text, text, length);
	if (coloured)
		buffer_add_text(&page->text, "\033[0m");
	page->column += width_of(text, length);
}

void page_add(struct page *page, enum tone tone, const char *format, ...)
{
	struct arena scratch = {0};
	va_list arguments;
	va_start(arguments, format);
	const char *text = printable(&scratch, arena_vprintf(&scratch, format, arguments));
	va_end(arguments);
	add_safe_text(page, tone, text, strlen(text));
	arena_release(&scratch);
}

/* How many bytes of whole words fit in `room` characters; 0 if not even the first word does. */
static size_t words_that_fit(const char *text, size_t room)
{
	size_t fitting = 0, width = 0;
	while (text[fitting]) {
		size_t word = strspn(text + fitting, " ");
		word += strcspn(text + fitting + word, " ");
		width += width_of(text + fitting, word);
		if (width > room)
			break;
		fitting += word;
	}
	return fitting;
}

void page_wrap(struct page *page, enum tone tone, size_t indent, const char *format, ...)
{
	struct arena scratch = {0};
	va_list arguments;
	va_start(arguments, format);
	const char *text = printable(&scratch, arena_vprintf(&scratch, format, arguments));
	va_end(arguments);
	while (*text) {
		size_t length = words_that_fit(text, PAGE_WIDTH - LESSER(page->column, PAGE_WIDTH));
		if (!length && page->column <= indent)
			length = strcspn(text, " ");
		add_safe_text(page, tone, text, length);
		text += length + strspn(text + length, " ");
		if (*text) {
			page_end_line(page);
			page_pad(page, indent);
		}
	}
	arena_release(&scratch);
}

void page_line(struct page *page, enum tone tone, size_t indent, const char *format, ...)
{
	struct arena scratch = {0};
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(&scratch, format, arguments);
	va_end(arguments);
	page_pad(page, indent);
	page_wrap(page, tone, indent, "%s", text);
	page_end_line(page);
	arena_release(&scratch);
}

void page_pad(struct page *page, size_t column)
{
	for (; page->column < column; page->column++)
		buffer_add_char(&page->text, ' ');
}

void page_end_line(struct page *page)
{
	size_t length = page->text.length;
	while (length && page->text.data[length - 1] == ' ')
		length--;
	buffer_truncate(&page->text, length);
	buffer_add_char(&page->text, '\n');
	page->column = 0;
}

void page_block(struct page *page, enum tone tone, size_t indent, const char *text)
{
	while (!text_empty(text)) {
		size_t length = strcspn(text, "\n");
		page_pad(page, indent);
		page_add(page, tone, "%.*s", (int)length, text);
		page_end_line(page);
		text += length + (text[length] == '\n');
	}
}

void page_print(struct page *page, FILE *stream)
{
	fwrite(buffer_text(&page->text), 1, page->text.length, stream);
	buffer_release(&page->text);
}

void print_failure(const struct failure *failure)
{
	struct page page = page_for(stderr);
	page_add(&page, TONE_BAD, "error:");
	page_add(&page, TONE_PLAIN, " %s", failure->message);
	page_end_line(&page);
	if (*failure->hint) {
		page_add(&page, TONE_NOTE, "hint:");
		page_add(&page, TONE_PLAIN, " %s", failure->hint);
		page_end_line(&page);
	}
	page_print(&page, stderr);
}
