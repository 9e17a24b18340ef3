#include "kubectl-mpijob/cluster/files/log_records.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/cluster/files/scrub.h"
#include "rules/launch/log/signature.h"

enum { LONGEST_SHOWN_LINE = 240 }; /* in characters */

static const char *const OUTCOMES[] = {[LOG_SILENT] = "silent",
                                       [LOG_TRAINING] = "training",
                                       [LOG_FAULTY] = "faulty",
                                       [LOG_HANGING] = "hanging",
                                       [LOG_ENDED] = "ended"};

/* It is masked before it is cut, since half a credential may no longer look like one. */
static const char *fit_to_show(struct arena *arena, const char *line)
{
	const char *text = printable(arena, scrub_log_line(arena, line));
	size_t length = strlen(text), end = 0;
	for (size_t count = 0; end < length && count < LONGEST_SHOWN_LINE; count++)
		end += utf8_next(text + end, length - end, &(uint32_t){0});
	return end < length ? arena_printf(arena, "%.*s...", (int)end, text) : text;
}

static bool may_keep(struct arena *arena, const struct label *name)
{
	bool is_known = false;
	for (size_t i = 0; i < CAPTURE_COUNT; i++)
		is_known |= text_equal(name->key, capture_names[i]);
	return is_known && name->value && capture_is_plain(name->value, strlen(name->value)) &&
	       text_equal(scrub_log_line(arena, name->value), name->value);
}

void log_record_add(struct snapshot *snapshot, const struct pod_log *log)
{
	struct arena *arena = snapshot->pool.arena;
	struct pod_log copy = *log;
	const char **texts[] = {&copy.namespace, &copy.job,  &copy.pod,
	                        &copy.container, &copy.file, &copy.why_unread};
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*texts[i] = arena_strdup(arena, *texts[i]);
	const struct signature *signature = signature_named(log->signature);
	copy.signature = signature_has_cause(signature) ? signature->id : NULL;
	copy.lines = (string_list){0};
	copy.names = (label_set){0};
	EACH(line, log->lines)
		PUSH(arena, copy.lines, fit_to_show(arena, line));
	EACH_AT(name, log->names)
		if (may_keep(arena, name))
			SPAN_APPEND(
				arena, copy.names,
				(struct label){arena_strdup(arena, name->key), arena_strdup(arena, name->value)});
	PUSH(arena, snapshot->logs, copy);
}

static void add_text(struct arena *arena, struct node *map, const char *key, const char *text)
{
	if (text)
		node_add_text(arena, map, key, text);
}

static void add_time(struct arena *arena, struct node *map, const char *key, int64_t time)
{
	add_text(arena, map, key, time ? timestamp_text(arena, time) : NULL);
}

struct node *log_records_write(struct arena *arena, const struct snapshot *snapshot)
{
	struct node *list = node_new(arena, NODE_LIST);
	EACH_AT(log, snapshot->logs) {
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		add_text(arena, map, "namespace", log->namespace);
		add_text(arena, map, "job", log->job);
		add_text(arena, map, "pod", log->pod);
		add_text(arena, map, "container", log->container);
		add_text(arena, map, "unread", log->why_unread);
		node_add(map, "previous", node_new_boolean(arena, log->is_previous));
		node_add(map, "given", node_new_boolean(arena, log->is_given));
		add_text(arena, map, "outcome", OUTCOMES[log->outcome]);
		add_text(arena, map, "signature", log->signature);
		struct node *names = node_add(map, "names", node_new(arena, NODE_MAP));
		EACH_AT(name, log->names)
			add_text(arena, names, name->key, name->value);
		add_time(arena, map, "firstSeen", log->first_seen);
		add_time(arena, map, "lastSeen", log->last_seen);
		add_time(arena, map, "lastLine", log->last_line);
	}
	return list;
}

void log_records_read(const struct node *list, struct snapshot *snapshot)
{
	struct arena scratch = {0};
	struct decoder decoder = {.pool = &(struct pool){.arena = &scratch}, .scratch = &scratch};
	EACH_CHILD(map, list) {
		struct pod_log log = {.namespace = node_text(map, "namespace"),
		                      .job = text_or(node_text(map, "job"), ""),
		                      .pod = node_text(map, "pod"),
		                      .container = node_text(map, "container"),
		                      .why_unread = node_text(map, "unread"),
		                      .is_previous = node_boolean(node_get(map, "previous"), false),
		                      .is_given = node_boolean(node_get(map, "given"), false),
		                      .signature = node_text(map, "signature"),
		                      .names = decode_labels(&decoder, node_get(map, "names")),
		                      .first_seen = timestamp_parse(node_text(map, "firstSeen")),
		                      .last_seen = timestamp_parse(node_text(map, "lastSeen")),
		                      .last_line = timestamp_parse(node_text(map, "lastLine"))};
		for (size_t i = 0; i < ARRAY_SIZE(OUTCOMES); i++)
			if (text_equal(node_text(map, "outcome"), OUTCOMES[i]))
				log.outcome = (enum log_outcome)i;
		log_record_add(snapshot, &log);
	}
	arena_release(&scratch);
}
