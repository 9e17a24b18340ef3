#include "lint/fix/diff.h"

#include <string.h>

#include "lint/files/lines.h"

/* Fixes are local, so the texts are back in step within a few lines. */
enum { CONTEXT_LINES = 3, FARTHEST_SKIP = 400, LINES_IN_STEP = 2 };

/* Each line with its own line break. */
typedef LIST(struct text_range) range_list;

struct row {
	char mark;
	struct text_range line;
	size_t old_before, new_before; /* how many lines of each text come before it */
};

typedef LIST(struct row) row_list;

static range_list whole_lines(struct arena *arena, struct text_range text)
{
	range_list ranges = {0};
	line_list lines = lines_of(arena, text.bytes, text.length);
	for (size_t i = 0; i < lines.count; i++) {
		const char *start = lines.items[i].start;
		const char *end = i + 1 < lines.count ? lines.items[i + 1].start : text.bytes + text.length;
		if (end > start)
			PUSH(arena, ranges, (struct text_range){start, (size_t)(end - start)});
	}
	return ranges;
}

static bool in_step(range_list old, size_t i, range_list new, size_t j, size_t count)
{
	for (; count && i < old.count && j < new.count; count--, i++, j++)
		if (old.items[i].length != new.items[j].length ||
		    memcmp(old.items[i].bytes, new.items[j].bytes, old.items[i].length) != 0)
			return false;
	return !count || (i == old.count && j == new.count);
}

/* The fewest lines to remove and add that bring the texts back in step. */
static void measure_change(range_list old, size_t i, range_list new, size_t j, size_t *removed,
                           size_t *added)
{
	for (size_t total = 1; total <= FARTHEST_SKIP; total++) {
		for (*removed = 0; *removed <= total; ++*removed) {
			*added = total - *removed;
			size_t needed = *added == *removed ? 1 : LINES_IN_STEP;
			if (in_step(old, i + *removed, new, j + *added, needed))
				return;
		}
	}
	*removed = LESSER(old.count - i, FARTHEST_SKIP);
	*added = LESSER(new.count - j, FARTHEST_SKIP);
}

static row_list compare(struct arena *arena, range_list old, range_list new)
{
	row_list rows = {0};
	for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
		if (in_step(old, i, new, j, 1)) {
			PUSH(arena, rows, (struct row){' ', old.items[i], i, j});
			i++;
			j++;
			continue;
		}
		size_t removed, added;
		measure_change(old, i, new, j, &removed, &added);
		for (; removed-- && i < old.count; i++)
			PUSH(arena, rows, (struct row){'-', old.items[i], i, j});
		for (; added-- && j < new.count; j++)
			PUSH(arena, rows, (struct row){'+', new.items[j], i, j});
	}
	return rows;
}

static void write_hunk(struct buffer *out, const struct row *first, const struct row *last)
{
	buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first->old_before + 1,
	              last->old_before + (last->mark != '+') - first->old_before, first->new_before + 1,
	              last->new_before + (last->mark != '-') - first->new_before);
	for (const struct row *row = first; row <= last; row++) {
		buffer_add_char(out, row->mark);
		buffer_add(out, row->line.bytes, row->line.length);
		if (row->line.bytes[row->line.length - 1] != '\n')
			buffer_add_text(out, "\n\\ No newline at end of file\n");
	}
}

static bool needs_octal(char character)
{
	return (unsigned char)character < ' ' || character == 0x7F || strchr("\"\\", character);
}

/* A tab ends a name with spaces, and any stranger one is quoted as in C. */
static void write_name(struct buffer *out, const char *mark, const char *name)
{
	const char *odd = name;
	while (*odd && !needs_octal(*odd))
		odd++;
	if (!*odd && *name != ' ') {
		buffer_printf(out, "%s %s%s\n", mark, name, strchr(name, ' ') ? "\t" : "");
		return;
	}
	buffer_printf(out, "%s \"", mark);
	for (; *name; name++)
		buffer_printf(out, needs_octal(*name) ? "\\%03o" : "%c", *name);
	buffer_add_text(out, "\"\n");
}

void diff_write(struct buffer *out, const char *name, struct text_range old, struct text_range new)
{
	struct arena scratch = {0};
	row_list rows = compare(&scratch, whole_lines(&scratch, old), whole_lines(&scratch, new));
	write_name(out, "---", name);
	write_name(out, "+++", name);
	for (size_t at = 0; at < rows.count; at++) {
		if (rows.items[at].mark == ' ')
			continue;
		size_t first = at - LESSER(at, CONTEXT_LINES);
		for (size_t next = at; next < rows.count && next <= at + 1 + (size_t)CONTEXT_LINES * 2;
		     next++)
			if (rows.items[next].mark != ' ')
				at = next;
		write_hunk(out, &rows.items[first],
		           &rows.items[LESSER(at + CONTEXT_LINES, rows.count - 1)]);
	}
	arena_release(&scratch);
}
