#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/scheduler_health.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"
#include "kubectl-mpijob/explain/bars.h"
#include "kubectl-mpijob/explain/queues.h"
#include "rules/volcano/proportion.h"

enum { INDENT = 2, MOST_ROUNDS_SHOWN = 8 };

static bool is_unlimited(double amount)
{
	return amount >= UNLIMITED / 2;
}

static double units_of(const struct vector *vector, int d)
{
	return is_unlimited(vector->at[d]) ? INFINITY : dimension_units(d, vector->at[d]);
}

static double limit_of(const struct session *session, const struct account *account, int d)
{
	bool is_listed = vector_keys(&account->real_capability) & BIT(d);
	if (!session->main->plugin ||
	    (!is_listed && volcano_has(session->rules, ENQUEUE_SKIPS_UNLISTED_SCALARS)))
		return INFINITY;
	return units_of(&account->real_capability, d);
}

/* cpu, memory, and whatever else the queue asks for or is given. */
static uint64_t dimensions_shown(const struct findings *findings, const struct account *account)
{
	struct volcano_rules *rules = &examined_scheduler(findings)->rules;
	uint64_t shown = ALWAYS_PRESENT | volcano_vector(rules, account->queue->capability).scalars;
	EACH_DIMENSION(d,
	               account->request.scalars | account->inqueue.scalars | account->deserved.scalars)
		if (account->request.at[d] + account->inqueue.at[d] + account->deserved.at[d] > 0 &&
		    !is_unlimited(account->deserved.at[d]))
			shown |= BIT(d);
	if (account->children.count && !account->parent)
		EACH_DIMENSION(d, shown)
			if (text_equal(rules->dimensions->names[d], "ephemeral-storage") &&
			    account->request.at[d] <= 0)
				shown &= ~BIT(d);
	return shown & ~BIT(DIM_PODS);
}

static void add_queue_rows(struct findings *findings, struct table *table,
                           const struct account *account, struct branch branch)
{
	struct arena *arena = findings->arena;
	const struct session *session = examined_scheduler(findings)->session;
	const char *state = account->queue->state;
	const char *label =
		say(findings, "%s%s%s", branch.own, account->queue->meta.name,
	        text_empty(state) || text_equal(state, "Open") ? "" : say(findings, " (%s)", state));
	EACH_DIMENSION(d, dimensions_shown(findings, account)) {
		const char *resource = session->rules->dimensions->names[d];
		double limit = limit_of(session, account, d),
			   deserved = session->main->plugin ? units_of(&account->deserved, d) : 0;
		double whole = isinf(limit) ? units_of(&session->total, d) : limit;
		table_row(arena, table, label, resource,
		          usage_bar(arena, units_of(&account->allocated, d), units_of(&account->inqueue, d),
		                    deserved, whole),
		          NULL);
		table_amount(arena, table, resource, units_of(&account->allocated, d));
		table_amount(arena, table, resource, units_of(&account->inqueue, d));
		table_amount(arena, table, resource, deserved);
		table_amount(arena, table, resource, limit);
		label = say(findings, "%s%s", branch.below, account->children.count ? "│" : "");
	}
	for (size_t i = 0; i < account->children.count; i++)
		add_queue_rows(findings, table, account->children.items[i],
		               branch_of(arena, branch, i + 1 == account->children.count));
}

static void print_tree(struct findings *findings, struct page *page,
                       const struct queue_sums *queue_sums)
{
	struct table table = {0};
	table_row(findings->arena, &table, "queue", "resource", "", "allocated", "inqueue", "deserved",
	          "limit", NULL);
	EACH(account, queue_sums->accounts) {
		/* Without the hierarchy, root is a queue that nothing can use. */
		bool is_idle_root = !queue_sums->hierarchical &&
		                    text_equal(account->queue->meta.name, "root") && !account->gangs.count;
		if (!account->parent && !is_idle_root)
			add_queue_rows(findings, &table, account, TRUNK);
	}
	table_print(page, &table, 0);
	page_end_line(page);
	page_line(
		page, TONE_FAINT, 0,
		"█ allocated   ▒ inqueue   | deserved   A full bar is the limit, or else the cluster.");
}

struct worksheet {
	struct findings *findings;
	uint64_t dimensions;
	struct table table;
};

static struct worksheet new_worksheet(struct findings *findings, const struct account *account,
                                      const char *title)
{
	struct worksheet sheet = {.findings = findings,
	                          .dimensions = dimensions_shown(findings, account)};
	table_row(findings->arena, &sheet.table, title, NULL);
	EACH_DIMENSION(d, sheet.dimensions)
		table_cell(findings->arena, &sheet.table, findings->world->dimensions.names[d]);
	return sheet;
}

static void add_line(struct worksheet *sheet, const char *label, const struct vector *amounts)
{
	table_row(sheet->findings->arena, &sheet->table, label, NULL);
	EACH_DIMENSION(d, sheet->dimensions)
		table_amount(sheet->findings->arena, &sheet->table,
		             sheet->findings->world->dimensions.names[d], units_of(amounts, d));
}

static void print_worksheet(struct page *page, const struct worksheet *sheet)
{
	page_end_line(page);
	table_print(page, &sheet->table, 0);
}

static struct vector limits_of(const struct session *session, const struct account *account,
                               uint64_t dimensions)
{
	struct vector limits = account->real_capability;
	EACH_DIMENSION(d, dimensions)
		if (isinf(limit_of(session, account, d)))
			limits.at[d] = UNLIMITED;
	return limits;
}

static void print_limit(struct findings *findings, struct page *page,
                        const struct queue_sums *queue_sums, const struct account *account)
{
	const struct session *session = examined_scheduler(findings)->session;
	struct worksheet sheet = new_worksheet(findings, account, "Its limit");
	struct vector promised = {0}, capability = account->capability;
	EACH(other, queue_sums->accounts)
		if (other != account && other->parent == account->parent)
			vector_add(&promised, &other->guarantee, 1);
	EACH_DIMENSION(d, sheet.dimensions)
		if (!(vector_keys(&capability) & BIT(d)) ||
		    (!account->has_capability && !queue_sums->hierarchical))
			capability.at[d] = UNLIMITED;
	if (volcano_has(session->rules, HAS_GUARANTEE) &&
	    (account->parent || !queue_sums->hierarchical)) {
		add_line(&sheet,
		         account->parent ? say(findings, "  the limit of its parent, %s",
		                               account->parent->queue->meta.name)
		                         : "  the cluster",
		         account->parent ? &account->parent->real_capability : &session->total);
		add_line(&sheet,
		         account->parent ? "- guaranteed to its siblings" : "- guaranteed to other queues",
		         &promised);
	}
	add_line(&sheet, "  at most its capability", &capability);
	struct vector limits = limits_of(session, account, sheet.dimensions);
	add_line(&sheet, "= real capability", &limits);
	print_worksheet(page, &sheet);

	sheet = new_worksheet(findings, account, "Room to enqueue");
	struct vector taken = account->allocated;
	vector_add(&taken, &account->inqueue, 1);
	vector_add(&taken, &account->elastic, -1);
	struct vector room = vector_excess(&limits, &taken);
	add_line(&sheet, "  real capability", &limits);
	add_line(&sheet, "- allocated", &account->allocated);
	add_line(&sheet, "- reserved for Inqueue groups", &account->inqueue);
	add_line(&sheet, "+ held above the groups' minimums", &account->elastic);
	add_line(&sheet, "= most that a minResources may ask", &room);
	print_worksheet(page, &sheet);
}

static void print_deserved(struct findings *findings, struct page *page,
                           struct queue_sums *queue_sums, const struct account *account)
{
	bool is_weighted = text_equal(queue_sums->plugin, "proportion");
	struct worksheet sheet = new_worksheet(findings, account, "Its deserved share");
	struct vector written = volcano_vector(queue_sums->rules, account->queue->deserved);
	add_line(&sheet, "  asked for, pending pods included", &account->request);
	add_line(&sheet, "  at least its guarantee", &account->guarantee);
	share_rounds rounds =
		is_weighted ? proportion_share_out(queue_sums, account) : (share_rounds){0};
	for (size_t i = 0; i < LESSER(rounds.count, MOST_ROUNDS_SHOWN); i++) {
		add_line(&sheet, say(findings, "  round %zu: left in the cluster", i + 1),
		         &rounds.items[i].remaining);
		add_line(&sheet,
		         say(findings, "    with %" PRId64 "/%" PRId64 " of that, capped", account->weight,
		             rounds.items[i].weight_sum),
		         &rounds.items[i].deserved);
	}
	if (!is_weighted)
		add_line(&sheet, "  its deserved field", &written);
	add_line(&sheet, "= deserved", &account->deserved);
	print_worksheet(page, &sheet);
	page_line(page, TONE_FAINT, 0,
	          is_weighted ? "Each round is capped at the real capability and at what is asked for. "
	                        "Pods are placed only within the share."
	                      : "Under capacity, deserved sets the order of the queues and what may be "
	                        "reclaimed. It limits no pod.");
}

static void add_group_rows(struct findings *findings, struct worksheet *sheet,
                           const struct account *account)
{
	EACH(gang, account->gangs) {
		struct gang_usage usage = gang_usage(examined_scheduler(findings), gang);
		struct holder holder = holder_of(findings, gang->job_state, 0);
		bool holds = !vector_is_empty(&usage.allocated),
			 reserves = !vector_is_empty(&usage.reserved);
		struct vector minimum = gang_minimum(examined_scheduler(findings), gang);
		const char *name = say(findings, "  %s", holder.title);
		if (holds)
			add_line(sheet, say(findings, "%s holds", name), &usage.allocated);
		if (reserves)
			add_line(sheet, say(findings, "%s reserves", name), &usage.reserved);
		if (gang->phase == GANG_PENDING)
			add_line(sheet, say(findings, "%s waits for", name), &minimum);
	}
	EACH(child, account->children)
		add_group_rows(findings, sheet, child);
}

const char *volcano_stopped_text(struct findings *findings)
{
	const struct stop *stop = &examined_scheduler(findings)->session->stop;
	if (stop->reason)
		return stop_text(findings->arena, &findings->world->dimensions, stop);
	const struct cause *cause = add_scheduler_fault(findings);
	return cause ? cause->message : NULL;
}

static void print_state(struct findings *findings, struct page *page)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct node_scope *scope = &scheduler->scope;
	const char *stopped = volcano_stopped_text(findings);
	if (stopped)
		page_line(page, TONE_BAD, 0, "%s: %s",
		          scheduler->session->stop.reason == STOP_CRASH ? "The scheduler crashes"
		                                                        : "Every queue is stopped",
		          stopped);
	if (scope->any_of.count && scope->seen.count)
		page_line(page, TONE_PLAIN, 0, "With %s, it counts %zu of the %zu nodes.",
		          scope_text(findings, scope), scope->seen.count,
		          findings->world->node_states.count);
}

void print_volcano_queues(struct findings *findings, struct page *page, const char *only)
{
	const struct session *session = examined_scheduler(findings)->session;
	struct queue_sums *queue_sums = session->main;
	const struct account *account = queue_account(queue_sums, only);
	const char *plugin = queue_sums->hierarchical
	                         ? "capacity with enableHierarchy"
	                         : text_or(queue_sums->plugin, "no queue plugin, so no limits");
	page_line(
		page, TONE_STRONG, 0, "%s%s",
		account ? say(findings, "Queue %s (%s): ", only, text_or(account->queue->state, "no state"))
				: "",
		volcano_heading(findings, plugin));
	print_state(findings, page);
	if (!account) {
		page_end_line(page);
		print_tree(findings, page, queue_sums);
		return;
	}
	if (queue_sums->plugin) {
		print_limit(findings, page, queue_sums, account);
		print_deserved(findings, page, queue_sums, account);
	}
	struct worksheet sheet = new_worksheet(findings, account, "Its groups");
	add_group_rows(findings, &sheet, account);
	if (sheet.table.rows.count > 1)
		print_worksheet(page, &sheet);
}

static void add_amounts(struct findings *findings, struct node *map, const char *key,
                        const struct vector *vector)
{
	const struct dimensions *dimensions = &findings->world->dimensions;
	struct node *amounts = node_add(map, key, node_new(findings->arena, NODE_MAP));
	EACH_DIMENSION(d, vector_keys(vector))
		if (d < dimensions->count && !is_unlimited(vector->at[d]))
			node_add(amounts, dimensions->names[d],
			         node_new_number(findings->arena, units_of(vector, d)));
}

struct node *volcano_queues_json(struct findings *findings, const char *only)
{
	struct arena *arena = findings->arena;
	const struct queue_sums *queue_sums = examined_scheduler(findings)->session->main;
	struct node *list = node_new(arena, NODE_LIST);
	EACH(account, queue_sums->accounts) {
		const struct queue *queue = account->queue;
		if (only && !text_equal(only, queue->meta.name))
			continue;
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, map, "name", queue->meta.name);
		node_add_text(arena, map, "parent",
		              account->parent ? account->parent->queue->meta.name : queue->parent);
		node_add_text(arena, map, "state", queue->state);
		node_add(map, "weight", node_new_integer(arena, queue->weight));
		struct node *capability = node_add(map, "capability", node_new(arena, NODE_MAP));
		EACH_AT(amount, queue->capability)
			node_add(capability, amount->name,
			         node_new_number(arena, quantity_real(amount->value)));
		add_amounts(findings, map, "realCapability",
		            queue_sums->plugin ? &account->real_capability
		                               : &(struct vector){0, {UNLIMITED, UNLIMITED}});
		add_amounts(findings, map, "guarantee", &account->guarantee);
		add_amounts(findings, map, "deserved", &account->deserved);
		add_amounts(findings, map, "request", &account->request);
		add_amounts(findings, map, "allocated", &account->allocated);
		add_amounts(findings, map, "inqueue", &account->inqueue);
		add_amounts(findings, map, "elastic", &account->elastic);
	}
	return list;
}
