#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/capacity/capacity.h"
#include "kubectl-mpijob/diagnose/print/print.h"

enum { SHOWN_NODES = 16, SHOWN_QUEUES = 16, SHOWN_TAINTS = 3 };

static const char *with_unit(struct arena *arena, const char *resource, double units)
{
	return arena_printf(arena, "%s %s", amount_text(arena, resource, units), resource);
}

static void print_products(struct page *page, struct arena *arena, const struct idle *idle)
{
	struct table table = {0};
	bool any_is_named = false;
	table_row(arena, &table, "product", "resource", "nodes", "idle", "of", NULL);
	EACH(product, idle->products) {
		any_is_named = any_is_named || product->name;
		table_row(arena, &table, text_or(product->name, "(no label)"), product->resource,
		          arena_printf(arena, "%zu", product->nodes), NULL);
		table_amount(arena, &table, product->resource, product->idle);
		table_amount(arena, &table, product->resource, product->total);
	}
	if (!any_is_named)
		return;
	page_end_line(page);
	table_print(page, &table, 2);
}

static int by_falling_idleness(const void *left, const void *right)
{
	const struct idle_node *a = *(const struct idle_node *const *)left,
						   *b = *(const struct idle_node *const *)right;
	for (size_t i = 0; i < a->amounts.count; i++)
		if (a->amounts.items[i].idle != b->amounts.items[i].idle)
			return COMPARE(b->amounts.items[i].idle, a->amounts.items[i].idle);
	return text_compare(a->node->meta.name, b->node->meta.name);
}

static const char *node_note(struct arena *arena, const struct idle_node *node)
{
	const struct taint *taint = untolerated_taint(node->node->taints, (toleration_span){0});
	const char *bar = node->node->cordoned ? "cordoned" : taint ? taint_text(arena, taint) : NULL;
	return node->product && bar ? arena_printf(arena, "%s, %s", node->product, bar)
	                            : text_or(node->product, bar);
}

static void print_nodes(struct page *page, struct arena *arena, const struct idle *idle)
{
	LIST(const struct idle_node *) nodes = {0};
	EACH_AT(node, idle->nodes)
		PUSH(arena, nodes, node);
	SORT(nodes, by_falling_idleness);
	struct table table = {0};
	table_row(arena, &table, "idle on", NULL);
	EACH_AT(amount, idle->amounts)
		table_cell(arena, &table, amount->resource);
	for (size_t i = 0; i < LESSER(nodes.count, SHOWN_NODES); i++) {
		table_row(arena, &table, nodes.items[i]->node->meta.name, NULL);
		EACH_AT(amount, nodes.items[i]->amounts)
			table_amount(arena, &table, amount->resource, amount->idle);
		const char *note = node_note(arena, nodes.items[i]);
		if (note)
			table_cell(arena, &table, note);
	}
	page_end_line(page);
	table_print(page, &table, 2);
	if (nodes.count > SHOWN_NODES)
		page_line(page, TONE_FAINT, 2, "and %zu more, none with more idle; -o json lists them",
		          nodes.count - SHOWN_NODES);
}

static void print_idle(struct page *page, struct arena *arena, const struct idle *idle)
{
	string_list parts = {0};
	EACH_AT(amount, idle->amounts)
		PUSH(arena, parts,
		     arena_printf(arena, "%s of %s", amount_text(arena, amount->resource, amount->idle),
		                  with_unit(arena, amount->resource, amount->total)));
	if (!parts.count) {
		page_line(page, TONE_WARNING, 0, "What is idle is unknown");
		return;
	}
	page_line(page, TONE_STRONG, 0, "Idle: %s", text_join(arena, parts, " and ", parts.count));
	print_products(page, arena, idle);
	print_nodes(page, arena, idle);
}

static void print_stranding(struct page *page, struct arena *arena, const struct sizing *sizing)
{
	const struct stranding *stranding = &sizing->stranding;
	const char *resource = sizing->resource;
	const struct {
		double amount;
		const char *why;
	} kinds[] = {
		{stranding->fragmentation, "fragmentation: what is left on those nodes fits no worker"},
		{stranding->taints,
	     arena_printf(arena, "taints: %s",
	                  text_join(arena, stranding->taint_texts, " and ", SHOWN_TAINTS))},
		{stranding->selectors, "selectors: the worker does not match those nodes"},
		{stranding->quota, "quota: no one queue gives that much"},
	};
	bool is_any = false;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		is_any = is_any || kinds[i].amount > 0;
		if (kinds[i].amount > 0)
			page_line(page, TONE_WARNING, 2, "%s stranded by %s",
			          with_unit(arena, resource, kinds[i].amount), kinds[i].why);
	}
	if (!is_any)
		page_line(page, TONE_PLAIN, 2, "nothing is stranded by fragmentation, taints or quota");
}

static const char *size_text(struct arena *arena, const struct sizing *sizing,
                             const struct lane *lane, const struct reach *reach)
{
	if (!reach->workers)
		return reach_is_unknown(reach) ? "unknown" : "none";
	resources demand = sized_demand(arena, lane->specimen, reach->workers);
	return arena_printf(
		arena, "%s%" PRId64 " worker%s, %s", reach_is_exact(reach) ? "" : "at least ",
		reach->workers, plural((size_t)reach->workers),
		with_unit(arena, sizing->resource, quantity_real(resources_get(demand, sizing->resource))));
}

static const char *lane_name(struct arena *arena, const struct capacity *capacity,
                             const struct lane *lane)
{
	if (!lane->queue)
		return "with no queue";
	return capacity->namespace || !*lane->queue->namespace
	           ? lane->queue->name
	           : arena_printf(arena, "%s (in %s)", lane->queue->name, lane->namespace);
}

static void print_lane(struct page *page, struct arena *arena, const struct sizing *sizing,
                       const struct lane *lane, const char *name)
{
	page_pad(page, 2);
	page_add(page, TONE_STRONG, "%s: ", name);
	page_add(page, lane->peaceful.workers ? TONE_GOOD : TONE_PLAIN, "%s",
	         size_text(arena, sizing, lane, &lane->peaceful));
	page_end_line(page);
	if (lane->evicting.workers > lane->peaceful.workers)
		page_line(page, TONE_WARNING, 4, "or %s, by evicting %s",
		          size_text(arena, sizing, lane, &lane->evicting),
		          victims_text(arena, lane->evicting.victims));
	const struct diagnosis *beyond = lane->evicting.beyond;
	if (beyond && beyond->lead)
		page_line(page, TONE_FAINT, 4, "with %" PRId64 ", %s [%s]",
		          lane->evicting.workers + lane->specimen->unit, beyond->lead->message,
		          cause_info(beyond->lead->id)->id);
}

static int by_falling_reach(const void *left, const void *right)
{
	const struct lane *a = *(const struct lane *const *)left,
					  *b = *(const struct lane *const *)right;
	if (a->peaceful.workers != b->peaceful.workers)
		return COMPARE(b->peaceful.workers, a->peaceful.workers);
	return a->evicting.workers != b->evicting.workers
	           ? COMPARE(b->evicting.workers, a->evicting.workers)
	           : COMPARE(a, b);
}

/* Those that a job names in the same field. */
static void print_lanes(struct page *page, struct arena *arena, const struct capacity *capacity,
                        const struct sizing *sizing, const struct lane *first)
{
	LIST(const struct lane *) lanes = {0};
	EACH_AT(lane, sizing->lanes)
		if (text_equal(lane->field, first->field))
			PUSH(arena, lanes, lane);
	SORT(lanes, by_falling_reach);
	const struct job_type *type = first->specimen->job_state->job->type;
	page_end_line(page);
	page_line(page, TONE_STRONG, 0, "The largest %s that would start now%s%s:",
	          text_or(type->kind.title, type->kind.name), first->field ? ", by " : "",
	          text_or(first->field, ""));
	for (size_t i = 0; i < LESSER(lanes.count, SHOWN_QUEUES); i++)
		print_lane(page, arena, sizing, lanes.items[i], lane_name(arena, capacity, lanes.items[i]));
	if (lanes.count > SHOWN_QUEUES)
		page_line(page, TONE_FAINT, 2, "and %zu more, none with more room; -o json lists them",
		          lanes.count - SHOWN_QUEUES);
}

static void print_sizing(struct page *page, struct arena *arena, const struct capacity *capacity,
                         const struct sizing *sizing)
{
	const struct stranding *stranding = &sizing->stranding;
	page_end_line(page);
	page_line(page, TONE_STRONG, 0, "For workers of %s:",
	          sizing->worker.count ? resources_text(arena, sizing->worker) : "no requests");
	if (capacity->idle.amounts.count)
		print_stranding(page, arena, sizing);
	if (capacity->idle.gpu_kinds && !capacity->job && stranding->scattered > 0) {
		page_end_line(page);
		page_line(page, TONE_PLAIN, 0,
		          "Fragmentation: %s %s on partly used nodes, and a pod can have at most %s.",
		          with_unit(arena, sizing->resource, stranding->scattered),
		          stranding->scattered == 1 ? "is" : "are",
		          with_unit(arena, sizing->resource, stranding->most_on_one));
	}
	EACH_AT(lane, sizing->lanes)
		if (lane == sizing->lanes.items || !text_equal(lane->field, lane[-1].field))
			print_lanes(page, arena, capacity, sizing, lane);
}

void print_capacity(const struct question *question, const struct capacity *capacity)
{
	struct arena *arena = question->arena;
	struct page page = page_for(stdout);
	print_idle(&page, arena, &capacity->idle);
	EACH_AT(sizing, capacity->sizings)
		print_sizing(&page, arena, capacity, sizing);
	string_list gaps = gap_texts(arena, capacity->unread);
	if (gaps.count) {
		page_end_line(&page);
		page_line(&page, TONE_WARNING, 0, "This is not the whole answer, for want of:");
	}
	EACH(gap, gaps)
		page_line(&page, TONE_PLAIN, 2, "%s", gap);
	print_access(&page, question, capacity->unread);
	if (!capacity->job) {
		page_end_line(&page);
		page_line(&page, TONE_FAINT, 0,
		          "For your own job's pods: kubectl mpijob explain capacity -f job.yaml");
	}
	page_print(&page, stdout);
}
