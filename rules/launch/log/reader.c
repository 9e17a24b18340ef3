#include "rules/launch/log/reader.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/text.h"
#include "rules/launch/log/first_cause.h"

struct source {
	const char *name; /* "POD/CONTAINER", or empty */
	size_t length;
	struct course course;
};

struct log_reader {
	struct arena arena;
	struct matcher *matcher;

	/* Of the log that is being read. */
	struct arena scratch;
	LIST(struct source *) sources;
	struct map sources_by_name;
	struct source *current; /* which also gets the lines that name none */
	size_t pending_length;
	char pending[LONGEST_LINE], plain[LONGEST_LINE];
};

struct log_reader *log_reader_open(void)
{
	struct log_reader *reader = xcalloc(1, sizeof(*reader));
	reader->matcher = matcher_open(&reader->arena);
	return reader;
}

static struct source *source_named(struct log_reader *reader, struct slice name)
{
	struct source *source = reader->current;
	if (source && (!name.length || (source->length == name.length &&
	                                !memcmp(source->name, name.start, name.length))))
		return source;
	name = reader->sources.count < MOST_SOURCES ||
	               map_get_bytes(&reader->sources_by_name, name.start, name.length)
	           ? name
	           : (struct slice){0};
	name.start = name.length ? name.start : "";
	source = map_get_bytes(&reader->sources_by_name, name.start, name.length);
	if (source)
		return source;
	source = NEW(&reader->scratch, struct source);
	source->name = arena_strndup(&reader->scratch, name.start, name.length);
	source->length = name.length;
	*map_slot_bytes(&reader->scratch, &reader->sources_by_name, source->name, name.length) = source;
	PUSH(&reader->scratch, reader->sources, source);
	return source;
}

static void read_line(struct log_reader *reader, struct slice text)
{
	if (!text.length)
		return;
	if (memchr(text.start, '\033', text.length))
		text = without_escapes(text, reader->plain);
	struct tagged_line line = read_tags(text);
	reader->current = source_named(reader, line.source);
	course_add(&reader->current->course, reader->matcher, &line);
}

static void keep_pending(struct log_reader *reader, const char *bytes, size_t length)
{
	memcpy(reader->pending + reader->pending_length, bytes, length);
	reader->pending_length += length;
}

static void read_pending(struct log_reader *reader)
{
	read_line(reader, (struct slice){reader->pending, reader->pending_length});
	reader->pending_length = 0;
}

static const char *find_or_end(const char *at, const char *end, char character)
{
	const char *found = memchr(at, character, (size_t)(end - at));
	return found ? found : end;
}

/* A carriage return ends a line too, since an error can follow any state of a progress bar. */
void log_reader_add(struct log_reader *reader, const char *bytes, size_t length)
{
	const char *end = bytes + length, *newline = NULL, *carriage = NULL;
	for (const char *at = bytes; at < end;) {
		newline = newline && newline >= at ? newline : find_or_end(at, end, '\n');
		carriage = carriage && carriage >= at ? carriage : find_or_end(at, end, '\r');
		size_t found = (size_t)(LESSER(newline, carriage) - at);
		size_t room = LONGEST_LINE - reader->pending_length, taken = LESSER(found, room);
		bool is_whole = found >= room || at + found < end;
		if (is_whole && !reader->pending_length) {
			read_line(reader, (struct slice){at, taken});
		} else {
			keep_pending(reader, at, taken);
			if (is_whole)
				read_pending(reader);
		}
		at += taken + (is_whole && found < room);
	}
}

static void forget_sources(struct log_reader *reader)
{
	EACH(source, reader->sources)
		course_release(&source->course);
	arena_release(&reader->scratch);
	memset(&reader->sources, 0, sizeof(reader->sources));
	reader->sources_by_name = (struct map){0};
	reader->current = NULL;
}

void log_reader_finish(struct log_reader *reader, struct arena *arena, const struct pod_log *about,
                       bool has_failed, pod_log_list *logs)
{
	read_pending(reader);
	if (!reader->current)
		source_named(reader, (struct slice){0});
	EACH(source, reader->sources) {
		struct pod_log log = *about;
		string_list parts = text_split(arena, source->name, "/");
		if (parts.count == 2 &&
		    capture_is_plain(source->name, LESSER(source->length, LONGEST_CAPTURE)) &&
		    log.is_given) {
			log.pod = parts.items[0];
			log.container = parts.items[1];
		}
		conclude_course(arena, &source->course, has_failed, &log);
		PUSH(arena, *logs, log);
	}
	forget_sources(reader);
}

void log_reader_close(struct log_reader *reader)
{
	forget_sources(reader);
	matcher_close(reader->matcher);
	arena_release(&reader->arena);
	free(reader);
}
