#include "core/base/text.h"
#include "kubectl-mpijob/changes/changes.h"

enum { SHOWN = 10 };

static const struct {
	const char *id, *heading;
	enum tone tone;
} effects[EFFECT_COUNT] = {
	[EFFECT_EVICTED] = {"evicted", "would be evicted", TONE_BAD},
	[EFFECT_CANNOT_RESTART] = {"cannot-restart", "could never start again if resubmitted",
                               TONE_BAD},
	[EFFECT_BLOCKED] = {"blocked", "would be blocked", TONE_BAD},
	[EFFECT_DELAYED] = {"delayed", "would have to wait", TONE_WARNING},
	[EFFECT_UNCERTAIN] = {"uncertain", "may be worse off", TONE_WARNING},
	[EFFECT_UNBLOCKED] = {"unblocked", "would no longer be blocked", TONE_GOOD},
	[EFFECT_STARTS] = {"starts", "would start", TONE_GOOD},
};

struct section {
	string_list titles, messages;
};

static void print_section(struct page *page, struct arena *arena, const struct section *section,
                          enum tone tone, const char *noun, const char *heading)
{
	size_t count = section->titles.count;
	if (!count)
		return;
	page_end_line(page);
	page_line(page, tone, 0, "%zu %s%s %s:", count, noun, plural(count), heading);
	string_list others = {0};
	for (size_t i = 0; i < count; i++) {
		if (i >= SHOWN) {
			PUSH(arena, others, section->titles.items[i]);
			continue;
		}
		page_pad(page, 2);
		page_wrap(page, TONE_PLAIN, 4, "%s%s", section->titles.items[i],
		          section->messages.items[i]);
		page_end_line(page);
	}
	if (others.count)
		page_line(page, TONE_PLAIN, 2, "also %s", text_join(arena, others, " and ", others.count));
}

static void print_jobs(struct page *page, struct arena *arena, const struct change_report *report,
                       enum effect effect)
{
	struct section section = {0};
	EACH_AT(change, report->jobs) {
		if (change->effect != effect)
			continue;
		PUSH(arena, section.titles, change->title);
		PUSH(arena, section.messages,
		     arena_printf(arena, " (%s now): %s", verdict_name(change->before), change->message));
	}
	print_section(page, arena, &section, effects[effect].tone, "job", effects[effect].heading);
}

static void print_stops(struct page *page, struct arena *arena, const struct change_report *report)
{
	struct section schedulers = {0}, queues = {0};
	EACH(cause, report->outages) {
		PUSH(arena, schedulers.titles, cause->message);
		PUSH(arena, schedulers.messages, "");
	}
	EACH_AT(stopped, report->queues) {
		PUSH(arena, queues.titles, object_title(arena, stopped->queue));
		PUSH(arena, queues.messages, arena_printf(arena, ": %s", stopped->message));
	}
	print_section(page, arena, &schedulers, TONE_BAD, "scheduler", "would stop");
	print_section(page, arena, &queues, TONE_BAD, "queue", "would stop");
}

static void print_summary(struct page *page, const struct change_report *report)
{
	size_t worse = 0, better = 0;
	EACH_AT(change, report->jobs) {
		worse += change->effect < EFFECT_UNCERTAIN;
		better += change->effect > EFFECT_UNCERTAIN;
	}
	if (worse)
		page_add(page, TONE_BAD, "This change makes %zu job%s worse off", worse, plural(worse));
	else if (report->outages.count)
		page_add(page, TONE_BAD, "This change stops a scheduler");
	else if (change_status(report) == EXIT_UNKNOWN)
		page_add(page, TONE_WARNING, "Whether this change makes any job worse off is unknown");
	else
		page_add(page, TONE_GOOD, "This change makes no job worse off");
	if (better)
		page_add(page, TONE_GOOD, "; it helps %zu", better);
	page_end_line(page);
}

static void add_warnings(struct page *page, warning_list warnings)
{
	EACH_AT(warning, warnings) {
		page_add(page, TONE_WARNING, "warning:");
		page_wrap(page, TONE_PLAIN, 2, " %s [%s]", warning->message, warning->id);
		page_end_line(page);
	}
}

void print_warnings_aside(warning_list warnings)
{
	struct page page = page_for(stderr);
	add_warnings(&page, warnings);
	page_print(&page, stderr);
}

void print_changes(struct arena *arena, const struct change_report *report)
{
	struct page page = page_for(stdout);
	print_summary(&page, report);
	add_warnings(&page, report->warnings);
	string_list gaps = gap_texts(arena, report->unread);
	EACH(gap, gaps)
		page_line(&page, TONE_PLAIN, 2, "unknown: %s", gap);
	print_stops(&page, arena, report);
	for (enum effect effect = 0; effect < EFFECT_COUNT; effect++)
		print_jobs(&page, arena, report, effect);
	page_end_line(&page);
	page_line(&page, TONE_FAINT, 0, "After the change:");
	page_print(&page, stdout);
}

static struct node *add_entry(struct arena *arena, struct node *list, const char *kind,
                              const char *namespace, const char *name)
{
	struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
	node_add_text(arena, map, "kind", kind);
	node_add_text(arena, map, "namespace", text_or(namespace, NULL));
	node_add_text(arena, map, "name", name);
	return map;
}

void add_changes_json(struct arena *arena, struct node *document,
                      const struct change_report *report)
{
	struct node *list = node_add(document, "changes", node_new(arena, NODE_LIST));
	EACH_AT(change, report->jobs) {
		struct node *map = add_entry(arena, list, change->kind, change->namespace, change->name);
		node_add_text(arena, map, "before", verdict_name(change->before));
		node_add_text(arena, map, "after", verdict_name(change->after));
		node_add_text(arena, map, "effect", effects[change->effect].id);
		node_add_text(arena, map, "message", change->message);
	}
	list = node_add(document, "stoppedQueues", node_new(arena, NODE_LIST));
	EACH_AT(stopped, report->queues) {
		const struct object *queue = stopped->queue;
		node_add_text(
			arena,
			add_entry(arena, list, kind_info(queue->kind)->name, queue->namespace, queue->name),
			"message", stopped->message);
	}
	list = node_add(document, "warnings", node_new(arena, NODE_LIST));
	EACH_AT(warning, report->warnings) {
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, map, "id", warning->id);
		node_add_text(arena, map, "message", warning->message);
	}
	node_add_texts(arena, document, "changesUnread", gap_texts(arena, report->unread));
}
