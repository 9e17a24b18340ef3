#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"
#include "kubectl-mpijob/explain/bars.h"
#include "kubectl-mpijob/explain/queues.h"
#include "rules/kueue/admission.h"
#include "rules/kueue/shares.h"

typedef LIST(struct quota_cell *) cell_list;

/* The flavors and resources that the queue lists; for a cohort, that anything below it does. */
static void collect_cells(struct findings *findings, struct quota_node *owner,
                          const struct quota_node *node, cell_list *cells)
{
	for (size_t g = 0; node->object && g < node->object->groups.count; g++) {
		EACH_AT(quota, node->object->groups.items[g].flavors) {
			EACH_AT(amount, quota->nominal) {
				struct quota_cell *cell =
					quota_cell(findings->world->kueue->tree, owner, quota->flavor, amount->name);
				bool is_new = true;
				EACH(known, *cells)
					is_new = is_new && known != cell;
				if (is_new)
					PUSH(findings->arena, *cells, cell);
			}
		}
	}
	EACH(child, node->children)
		collect_cells(findings, owner, child, cells);
}

static cell_list cells_of(struct findings *findings, struct quota_node *node)
{
	cell_list cells = {0};
	collect_cells(findings, node, node, &cells);
	return cells;
}

static void add_quantities(struct arena *arena, struct table *table, const char *resource,
                           const quantity *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_amount(arena, table, resource, quantity_real(GREATER(values[i], 0)));
}

static void add_node_rows(struct findings *findings, struct table *table, struct quota_node *node,
                          struct branch branch)
{
	struct arena *arena = findings->arena;
	const char *label =
		say(findings, "%s%s%s", branch.own, node->is_cohort ? "cohort " : "", node->name);
	cell_list cells = cells_of(findings, node);
	if (!cells.count)
		table_row(arena, table, label, NULL);
	EACH(cell, cells) {
		const quantity columns[] = {cell->used, cell->subtree, quota_available(cell),
		                            quota_potential(cell)};
		table_row(arena, table, label, say(findings, "%s %s", cell->flavor, cell->resource),
		          usage_bar(arena, quantity_real(cell->used), 0, quantity_real(cell->subtree),
		                    quantity_real(quota_potential(cell))),
		          NULL);
		add_quantities(arena, table, cell->resource, columns, ARRAY_SIZE(columns));
		label = say(findings, "%s%s", branch.below, node->children.count ? "│" : "");
	}
	for (size_t i = 0; i < node->children.count; i++)
		add_node_rows(findings, table, node->children.items[i],
		              branch_of(arena, branch, i + 1 == node->children.count));
}

static void print_forest(struct findings *findings, struct page *page)
{
	struct table table = {0};
	struct map drawn = {0};
	table_row(findings->arena, &table, "queue", "flavor, resource", "", "used", "quota", "free",
	          "at most", NULL);
	EACH(object, findings->world->snapshot->shelves[KIND_CLUSTER_QUEUE].objects) {
		struct quota_node *root = (struct quota_node *)quota_root(
			quota_queue(findings->world->kueue->tree, object->name));
		if (!map_get_at(&drawn, root))
			add_node_rows(findings, &table, root, TRUNK);
		map_put_at(findings->arena, &drawn, root, root);
	}
	table_print(page, &table, 0);
	page_end_line(page);
	page_line(page, TONE_FAINT, 0,
	          "█ used   | quota   A full bar is the most that it can have by borrowing.");
}

static void print_cell(struct findings *findings, struct page *page, const struct quota_cell *leaf)
{
	struct arena *arena = findings->arena;
	struct table table = {0};
	table_row(arena, &table, say(findings, "%s in %s", leaf->resource, leaf->flavor), "quota",
	          "keeps", "used", "may borrow", "free", "at most", NULL);
	for (const struct quota_cell *cell = leaf; cell; cell = cell->parent) {
		const quantity own[] = {cell->subtree, quota_kept(cell), cell->used},
					   results[] = {quota_available(cell), quota_potential(cell)};
		table_row(arena, &table,
		          say(findings, "  %s%s", cell->node->is_cohort ? "cohort " : "", cell->node->name),
		          NULL);
		add_quantities(arena, &table, cell->resource, own, ARRAY_SIZE(own));
		table_cell(arena, &table,
		           !cell->parent     ? "-"
		           : cell->borrowing ? quantity_text(arena, cell->resource, cell->borrowing->value)
		                             : "unlimited");
		add_quantities(arena, &table, cell->resource, results, ARRAY_SIZE(results));
	}
	page_end_line(page);
	table_print(page, &table, 0);
}

static void print_shares(struct findings *findings, struct page *page,
                         const struct quota_node *queue)
{
	struct arena *arena = findings->arena;
	struct table table = {0};
	table_row(arena, &table, "Fair sharing", "borrows", "of", "resource", "weight", "share", NULL);
	for (const struct quota_node *node = queue; node->parent; node = node->parent) {
		/* A node is weighed against those with the same parent. */
		EACH(peer, node->parent->children) {
			struct share share = share_of(findings->world->kueue, peer);
			if (peer != node && !share.resource)
				continue;
			table_row(arena, &table,
			          say(findings, "  %s%s", peer->is_cohort ? "cohort " : "", peer->name),
			          share.resource ? say_number(findings, share.resource, share.borrowed) : "0",
			          share.resource ? say_number(findings, share.resource, share.lendable) : "-",
			          text_or(share.resource, "-"), say(findings, "%g", quota_weight(peer)),
			          isinf(share.weighted) ? "infinite" : say(findings, "%.4g", share.weighted),
			          NULL);
		}
	}
	page_end_line(page);
	table_print(page, &table, 0);
	page_end_line(page);
	page_line(page, TONE_FAINT, 0,
	          "A share is the most that is borrowed of any resource, in thousandths of what the "
	          "cohort can lend, divided by the weight. The smallest is admitted first, and the "
	          "largest gives way first.");
}

static void print_policies(struct findings *findings, struct page *page,
                           const struct cluster_queue *queue)
{
	if (!queue->preempt_within && !queue->reclaim_within_cohort)
		return;
	page_line(
		page, TONE_PLAIN, 0,
		"It evicts by withinClusterQueue: %s, reclaimWithinCohort: %s, borrowWithinCohort: %s%s",
		text_or(queue->preempt_within, "Never"), text_or(queue->reclaim_within_cohort, "Never"),
		text_or(queue->preempt_to_borrow, "Never"),
		queue->borrowing_threshold == INT64_MAX
			? ""
			: say(findings, " up to priority %" PRId64, queue->borrowing_threshold));
}

static void print_workloads(struct findings *findings, struct page *page,
                            const struct quota_node *queue)
{
	struct table table = {0};
	table_row(findings->arena, &table, "Its Workloads", "", "", NULL);
	EACH(workload_state, findings->world->kueue->workload_states) {
		if (workload_state->queue != queue)
			continue;
		resources total = {0};
		EACH_AT(set, workload_state->pod_sets)
			total = resources_add(findings->arena, total, set->total);
		struct holder holder = holder_of(findings, workload_state->job_state, 0);
		table_row(findings->arena, &table, say(findings, "  %s", holder.title),
		          workload_state->standing >= AWAITS_CHECK ? "holds" : "waits for",
		          resources_text(findings->arena, total), NULL);
	}
	if (table.rows.count > 1) {
		page_end_line(page);
		table_print(page, &table, 0);
	}
}

void print_cluster_queues(struct findings *findings, struct page *page, const char *only)
{
	const struct kueue *kueue = findings->world->kueue;
	struct quota_node *queue = quota_queue(kueue->tree, only);
	const char *heading = kueue_heading(findings);
	if (!queue) {
		page_line(page, TONE_STRONG, 0, "%s", heading);
		page_end_line(page);
		print_forest(findings, page);
		return;
	}
	page_line(page, TONE_STRONG, 0, "ClusterQueue %s (%s): %s, %s", only,
	          cluster_queue_inactivity(findings->world, queue).reason ? "inactive" : "active",
	          heading, queue->object->strict_fifo ? "StrictFIFO" : "BestEffortFIFO");
	print_policies(findings, page, queue->object);
	cell_list cells = cells_of(findings, queue);
	EACH(cell, cells)
		print_cell(findings, page, cell);
	if (queue->parent) {
		page_end_line(page);
		page_line(page, TONE_FAINT, 0,
		          "A cohort's quota is its own and what its members do not keep; it uses what they "
		          "use above that. Free is what a queue keeps and "
		          "has not used, plus the lesser of what its parent has free and what its quota "
		          "and borrowing limit still allow.");
	}
	if (queue->parent && kueue->fair_sharing.is_on)
		print_shares(findings, page, queue);
	print_workloads(findings, page, queue);
}

static struct node *cell_json(struct arena *arena, const struct quota_cell *cell)
{
	struct node *map = node_new(arena, NODE_MAP);
	node_add_text(arena, map, "flavor", cell->flavor);
	node_add_text(arena, map, "resource", cell->resource);
	node_add(map, "nominal", node_new_number(arena, quantity_real(cell->nominal)));
	if (cell->borrowing)
		node_add(map, "borrowingLimit",
		         node_new_number(arena, quantity_real(cell->borrowing->value)));
	if (cell->lending)
		node_add(map, "lendingLimit", node_new_number(arena, quantity_real(cell->lending->value)));
	node_add(map, "used", node_new_number(arena, quantity_real(cell->used)));
	node_add(map, "available",
	         node_new_number(arena, quantity_real(GREATER(quota_available(cell), 0))));
	node_add(map, "potential", node_new_number(arena, quantity_real(quota_potential(cell))));
	return map;
}

/* An infinite share is left out, like any unlimited amount. */
static struct node *share_json(struct findings *findings, const struct quota_node *queue)
{
	struct arena *arena = findings->arena;
	struct share share = share_of(findings->world->kueue, queue);
	struct node *map = node_new(arena, NODE_MAP);
	node_add(map, "weight", node_new_number(arena, quota_weight(queue)));
	if (!isinf(share.weighted))
		node_add(map, "share", node_new_number(arena, share.weighted));
	node_add_text(arena, map, "resource", share.resource);
	return map;
}

struct node *cluster_queues_json(struct findings *findings, const char *only)
{
	struct arena *arena = findings->arena;
	struct node *list = node_new(arena, NODE_LIST);
	EACH_OBJECT(cluster_queue, object, findings->world->snapshot, KIND_CLUSTER_QUEUE) {
		if (only && !text_equal(only, object->meta.name))
			continue;
		struct quota_node *queue = quota_queue(findings->world->kueue->tree, object->meta.name);
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, map, "name", object->meta.name);
		node_add_text(arena, map, "cohort", object->parent);
		node_add(map, "active",
		         node_new_boolean(arena, !cluster_queue_inactivity(findings->world, queue).reason));
		if (findings->world->kueue->fair_sharing.is_on)
			node_add(map, "fairSharing", share_json(findings, queue));
		struct node *quotas = node_add(map, "quotas", node_new(arena, NODE_LIST));
		cell_list cells = cells_of(findings, queue);
		EACH(cell, cells)
			node_add(quotas, NULL, cell_json(arena, cell));
	}
	return list;
}
