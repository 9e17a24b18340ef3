#include "lint/template/mask.h"

#include <string.h>

#include "core/base/escape.h"

/* A hole is one character of Unicode's unassigned planes, which numbers its action, and filler. */
enum { FIRST_HOLE = 0x40000, HOLE_BYTES = 4, FILLER = '_' };
#define HOLE_LEADS "\xF1\xF2\xF3"

struct masker {
	struct arena *arena;
	struct mask mask;
	const char *read;
	bool has_blanks; /* without any, nothing asks which lines have content */
};

static size_t characters(const char *at, const char *end)
{
	size_t count = 0;
	for (; at < end; at++)
		count += (*at & 0xC0) != 0x80;
	return count;
}

static size_t hole_width(const struct action *action)
{
	const char *end = action->end;
	if (action->last_line > action->line)
		end = action->start + strcspn(action->start, "\r\n");
	return characters(action->start, end);
}

static void add_repeated(struct masker *masker, char character, size_t count)
{
	memset(masker->mask.text + masker->mask.length, character, count);
	masker->mask.length += count;
}

static void copy_until(struct masker *masker, const char *end)
{
	memcpy(masker->mask.text + masker->mask.length, masker->read, (size_t)(end - masker->read));
	masker->mask.length += (size_t)(end - masker->read);
	masker->read = end;
}

static void add_hole(struct masker *masker, const struct action *action, size_t index)
{
	size_t number = FIRST_HOLE + index;
	for (int shift = 18; shift >= 0; shift -= 6)
		add_repeated(masker, (char)((shift == 18 ? 0xF0 : 0x80) | (number >> shift & 0x3F)), 1);
	add_repeated(masker, FILLER, hole_width(action) - 1);
}

/* The characters of the action's last line, up to its end. */
static size_t last_width(const struct masker *masker, const struct action *action)
{
	const char *start = action->end;
	while (start > masker->read && start[-1] != '\n')
		start--;
	return characters(start, action->end);
}

/* Leaves out the text up to the end of `last`, and keeps its line breaks. */
static void blank_through(struct masker *masker, const struct action *first,
                          const struct action *last)
{
	for (int line = first->line; line <= last->last_line; line++) {
		masker->mask.lines[line].touches = 1;
		masker->mask.lines[line].is_blanked |= first->type != ACTION_VALUE;
		masker->mask.lines[line].is_dropped = line > first->last_line && line < last->line;
	}
	add_repeated(masker, '\n', (size_t)(last->last_line - first->line));
	size_t width = last_width(masker, last);
	if (first->type == ACTION_VALUE)
		add_repeated(masker, ' ', last->last_line > first->line ? width : 0);
	else if (!(last->last_line == first->line ? first : last)->starts_line)
		add_repeated(masker, ' ', width);
	else if (last->last_line == first->line)
		masker->mask.lines[last->last_line].lost_columns += (int)width;
	else {
		/* What follows is indented as the action is. */
		size_t indent = last->line == last->last_line ? strspn(last->end - width, " ") : 0;
		add_repeated(masker, ' ', indent);
		masker->mask.lines[last->last_line].lost_columns += (int)(width - indent);
	}
	masker->read = last->end;
}

static void add_actions(struct masker *masker, action_list actions, const bool *taken)
{
	for (size_t index = 0; index < actions.count; index++) {
		const struct action *first = &actions.items[index];
		copy_until(masker, first->start);
		masker->has_blanks |= first->type != ACTION_VALUE;
		if (first->type == ACTION_VALUE)
			add_hole(masker, first, index);
		if (first->type == ACTION_INSERTION)
			PUSH(masker->arena, masker->mask.insertions,
			     (struct insertion){first->line, 0, first->least, first->most, first});
		while (actions.items[index].type >= ACTION_DEFINE &&
		       actions.items[index].type != ACTION_END && !taken[index])
			index = (size_t)actions.items[index].closer;
		blank_through(masker, first, &actions.items[index]);
	}
}

/* Lines that come after an insertion must still fit, so it cannot be further left than they. */
static void survey_lines(struct mask *mask)
{
	struct insertion *waiting = mask->insertions.items, *reached = waiting;
	const struct insertion *end = waiting ? waiting + mask->insertions.count : NULL;
	const char *line = mask->text;
	int latest = 0;
	for (int number = 1; number <= mask->line_count; number++) {
		const char *start = line;
		while (*start == ' ')
			start++;
		if (*start && *start != '\n' && *start != '\r' && *start != '#') {
			mask->lines[latest = number].has_content = true;
			for (; waiting != reached; waiting++) {
				waiting->before = number;
				if (waiting->most == ANY_COLUMN)
					waiting->least = GREATER(waiting->least, (int)(start - line));
			}
		}
		for (; reached != end && reached->after == number; reached++)
			reached->after = latest;
		const char *next = strchr(start, '\n');
		line = next ? next + 1 : start + strlen(start);
	}
}

static void count_touches(struct mask *mask)
{
	EACH_AT(insertion, mask->insertions)
		mask->lines[insertion->after].touches = mask->lines[insertion->before].touches = 1;
	mask->lines[0].touches = 0;
	for (int line = 1; line <= mask->line_count; line++)
		mask->lines[line].touches += mask->lines[line - 1].touches;
}

struct mask mask_of(struct arena *arena, const struct piece *piece, action_list actions,
                    const bool *taken)
{
	const char *end = piece->text + piece->length;
	struct masker masker = {.arena = arena, .read = piece->text};
	struct mask *mask = &masker.mask;
	mask->line_count = 1 + count_line_breaks(piece->text, end);
	mask->lines = NEW_ARRAY(arena, struct masked_line, (size_t)mask->line_count + 2);
	mask->text = arena_alloc(arena, piece->length + actions.count * HOLE_BYTES + 1);
	add_actions(&masker, actions, taken);
	copy_until(&masker, end);
	if (masker.has_blanks)
		survey_lines(mask);
	count_touches(mask);
	return *mask;
}

const char *mask_find_hole(action_list actions, const char *text, const struct action **action,
                           const char **end)
{
	for (; (text = strpbrk(text, HOLE_LEADS)); text++) {
		uint32_t character;
		size_t size = utf8_next(text, strnlen(text, HOLE_BYTES), &character);
		if (size != HOLE_BYTES || character - FIRST_HOLE >= actions.count)
			continue;
		*action = &actions.items[character - FIRST_HOLE];
		*end = text + size;
		for (size_t left = hole_width(*action); left > 1 && **end == FILLER; left--)
			++*end;
		return text;
	}
	return NULL;
}

int last_line_of(const struct node *node)
{
	return node->end.line - (node->end.column == 1 && node->end.line > node->at.line);
}
