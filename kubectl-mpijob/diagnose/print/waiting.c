#include "kubectl-mpijob/diagnose/print/waiting.h"

#include <inttypes.h>

#include "core/base/text.h"

enum { SHOWN_NAMES = 6, MINUTE = 60, HOUR = 60 * MINUTE };

static const char *titles_text(struct arena *arena, holder_list work)
{
	string_list titles = {0};
	EACH_AT(each, work)
		PUSH(arena, titles, each->title);
	return text_join(arena, titles, " and ", SHOWN_NAMES);
}

/* Rounded up, since it is a bound. */
static const char *bound_text(struct arena *arena, int64_t seconds)
{
	int64_t minutes = GREATER((seconds + MINUTE - 1) / MINUTE, 1), hours = minutes * MINUTE / HOUR;
	minutes -= hours * HOUR / MINUTE;
	return arena_printf(arena, "%s%s", hours ? arena_printf(arena, "%" PRId64 "h", hours) : "",
	                    minutes ? arena_printf(arena, "%" PRId64 "m", minutes) : "");
}

static void print_start(struct page *page, struct arena *arena, const struct place_in_line *place)
{
	page_wrap(page, TONE_STRONG, 0, "It starts when %s %s%s.", titles_text(arena, place->awaited),
	          place->awaited.count == 1 ? "ends" : "have ended",
	          place->gets_past       ? ", since it then fits and a job ahead of it does not"
	          : place->may_be_passed ? ", unless a smaller job gets past it meanwhile"
	                                 : "");
	if (place->has_bound)
		page_wrap(page, TONE_STRONG, 0,
		          " By the deadlines that is in at most %s, if no new job goes first.",
		          bound_text(arena, place->seconds_at_most));
}

void print_wait(struct page *page, struct arena *arena, const struct diagnosis *diagnosis)
{
	const struct place_in_line *place = &diagnosis->place;
	if (place->ahead_count) {
		page_wrap(page, TONE_PLAIN, 2, "%zu job%s ahead of it in line: %s", place->ahead_count,
		          place->ahead_count == 1 ? " is" : "s are", titles_text(arena, place->ahead));
		page_end_line(page);
	}
	if (diagnosis->lead->outlook == PASSING)
		page_add(page, TONE_STRONG, "This may clear by itself.");
	else if (diagnosis->lead->id == CAUSE_DEPENDENCY_WAITING && !place->awaited.count)
		page_add(page, TONE_STRONG, "It goes on by itself once that step has ended.");
	else if (diagnosis->may_evict)
		page_add(page, TONE_STRONG,
		         "It starts once Volcano evicts pods for it, or as other work ends.");
	else if (place->awaited.count)
		print_start(page, arena, place);
	else
		page_add(page, TONE_STRONG, "It starts by itself as other work ends.");
}

static struct node *work_json(struct arena *arena, holder_list work)
{
	struct node *list = node_new(arena, NODE_LIST);
	EACH_AT(each, work) {
		struct node *entry = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, entry, "kind", each->kind);
		node_add_text(arena, entry, "namespace", each->namespace);
		node_add_text(arena, entry, "name", each->name);
	}
	return list;
}

void add_wait_json(struct arena *arena, struct node *job, const struct diagnosis *diagnosis)
{
	const struct place_in_line *place = &diagnosis->place;
	node_add_text(arena, job, "queue", diagnosis->queues.named);
	node_add_text(arena, job, "clusterQueue", diagnosis->queues.cluster_queue);
	struct node *requests = node_add(job, "requests", node_new(arena, NODE_MAP));
	EACH_AT(amount, diagnosis->requests)
		node_add(requests, amount->name, node_new_number(arena, quantity_real(amount->value)));
	node_add(job, "pendingSeconds", node_new_integer(arena, diagnosis->pending_seconds));
	node_add(job, "ahead", work_json(arena, place->ahead));
	node_add(job, "aheadCount", node_new_integer(arena, (int64_t)place->ahead_count));
	node_add(job, "startsAfter",
	         place->awaited.count ? work_json(arena, place->awaited) : node_new(arena, NODE_NULL));
	node_add(job, "startsWithinSeconds",
	         place->has_bound ? node_new_integer(arena, place->seconds_at_most)
	                          : node_new(arena, NODE_NULL));
}
