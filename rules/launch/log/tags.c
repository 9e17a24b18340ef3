#include "rules/launch/log/tags.h"

#include "core/base/text.h"

enum { MOST_TAGS = 6, LONGEST_TAG = 128, LONGEST_SOURCE = 330, ESCAPE = 0x1b };

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static void advance(struct slice *text, size_t count)
{
	text->start += count;
	text->length -= count;
}

static inline bool skip(struct slice *text, const char *word)
{
	size_t length = strlen(word);
	if (text->length < length || memcmp(text->start, word, length) != 0)
		return false;
	advance(text, length);
	return true;
}

static struct slice take_digits(struct slice *text)
{
	struct slice digits = {text->start, 0};
	while (digits.length < text->length && is_digit(text->start[digits.length]))
		digits.length++;
	advance(text, digits.length);
	return digits;
}

/* What stands before `end`, which is skipped too. Empty if that is not among the first `most`. */
static struct slice take_until(struct slice *text, char end, size_t most)
{
	const char *found = memchr(text->start, end, LESSER(text->length, most));
	struct slice taken = {text->start, found ? (size_t)(found - text->start) : 0};
	advance(text, found ? taken.length + 1 : 0);
	return taken;
}

/* "2026-12-25T12:00:00.123456789Z ", and in a node's own files "stdout F " after that. */
static void take_time(struct tagged_line *line)
{
	const char *text = line->text.start;
	if (line->text.length < strlen("2026-12-25T12:00:00Z") || text[4] != '-' || text[10] != 'T' ||
	    text[13] != ':')
		return;
	line->time = take_until(&line->text, ' ', LONGEST_TAG);
	if (skip(&line->text, "stdout ") || skip(&line->text, "stderr "))
		take_until(&line->text, ' ', strlen("F "));
}

/* "[rank3]:" and "[default0]:" of PyTorch, and "[3] " of Hydra. */
static bool take_rank(struct tagged_line *line, struct slice *rest)
{
	if (!skip(rest, "["))
		return false;
	bool is_global = skip(rest, "rank"), is_local = !is_global && skip(rest, "default");
	struct slice rank = take_digits(rest);
	if (!rank.length || !skip(rest, is_global || is_local ? "]:" : "] "))
		return false;
	line->rank = is_local ? line->rank : rank;
	line->is_uncaught |= is_global;
	if (is_global)
		skip(rest, " ");
	return true;
}

/* "[1,3]<stderr>:" of Open MPI and Horovod, with or without a date before it. */
static bool take_stream_tag(struct tagged_line *line, struct slice *rest)
{
	struct slice before = take_until(rest, '<', LONGEST_TAG);
	if (before.length < strlen("[0]") || before.start[before.length - 1] != ']' ||
	    !(skip(rest, "stdout>:") || skip(rest, "stderr>:")))
		return false;
	const char *end = before.start + before.length - 1, *start = end;
	while (start > before.start && is_digit(start[-1]))
		start--;
	line->rank = (struct slice){start, (size_t)(end - start)};
	skip(rest, " ");
	return true;
}

/* "train-worker-1: " of pdsh. The number tells it from the name of a program. */
static bool take_host(struct tagged_line *line, struct slice *rest)
{
	size_t length = 0, most = LESSER(rest->length, LONGEST_TAG);
	bool is_numbered = false;
	for (char before = 0; length < most; before = rest->start[length++]) {
		char character = rest->start[length];
		if (is_digit(character))
			is_numbered |= before == '-' || (before == '.' && is_digit(*rest->start));
		else if ((character < 'a' || character > 'z') && character != '-' && character != '.')
			break;
	}
	struct slice host = {rest->start, length};
	advance(rest, length);
	if (!is_numbered || line->host.length || !skip(rest, ": "))
		return false;
	line->host = host;
	return true;
}

static bool take_tag(struct tagged_line *line,
                     bool (*take)(struct tagged_line *line, struct slice *rest))
{
	struct slice rest = line->text;
	if (!take(line, &rest))
		return false;
	line->text = rest;
	return true;
}

struct tagged_line read_tags(struct slice text)
{
	struct tagged_line line = {.text = text};
	if (skip(&line.text, "[pod/")) {
		line.source = take_until(&line.text, ']', LONGEST_SOURCE);
		skip(&line.text, " ");
	}
	take_time(&line);
	/* Open MPI 5 ends each of its notices with a NUL. */
	while (line.text.length && !*line.text.start)
		advance(&line.text, 1);
	for (int count = 0; count < MOST_TAGS; count++)
		if (!take_tag(&line, take_rank) && !take_tag(&line, take_host) &&
		    !take_tag(&line, take_stream_tag))
			break;
	return line;
}

/* The length of the sequence that starts with the escape at `text`. */
static size_t escape_length(struct slice text)
{
	size_t at = 2;
	if (text.length < at || (text.start[1] != '[' && text.start[1] != '('))
		return 0;
	while (at < text.length && text.start[at] >= ' ' && text.start[at] <= '?')
		at++;
	return at < text.length ? at + 1 : at;
}

struct slice without_escapes(struct slice line, char *out)
{
	size_t length = 0;
	while (line.length) {
		size_t skipped = *line.start == ESCAPE ? escape_length(line) : 0;
		if (!skipped)
			out[length++] = *line.start;
		advance(&line, GREATER(skipped, 1));
	}
	return (struct slice){out, length};
}
