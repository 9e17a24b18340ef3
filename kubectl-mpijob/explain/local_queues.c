#include "kubectl-mpijob/explain/local_queues.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/inactive_queue.h"

static bool is_shown(const struct findings *findings, const struct local_queue *queue,
                     const char *target)
{
	const char *namespace = findings->job_state->namespace;
	return (!*namespace || text_equal(namespace, queue->meta.namespace)) &&
	       (!target || text_equal(target, queue->cluster_queue));
}

void print_local_queues(struct findings *findings, struct page *page, const char *target)
{
	struct arena *arena = findings->arena;
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *namespace = text_or(findings->job_state->namespace, NULL);
	struct table table = {0};
	table_row(arena, &table, "LocalQueue", "namespace", "ClusterQueue", NULL);
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE)
		if (is_shown(findings, queue, target))
			table_row(arena, &table, queue->meta.name, queue->meta.namespace,
			          text_or(queue->cluster_queue, "-"),
			          local_queue_obstacle(arena, findings->world, queue), NULL);
	if (table.rows.count > 1) {
		page_end_line(page);
		page_line(page, TONE_STRONG, 0,
		          "A job names one of these in its label %s:", KUEUE_QUEUE_LABEL);
		table_print(page, &table, 2);
	} else if (namespace && !target) {
		page_end_line(page);
		page_line(page, TONE_WARNING, 0,
		          snapshot_covers(snapshot, KIND_LOCAL_QUEUE, namespace)
		              ? "Namespace \"%s\" has no LocalQueue, so its jobs can use none of these."
		              : "The LocalQueues of namespace \"%s\" could not be read.",
		          namespace);
	}
}

struct node *local_queues_json(struct findings *findings, const char *target)
{
	struct arena *arena = findings->arena;
	struct node *list = node_new(arena, NODE_LIST);
	EACH_OBJECT(local_queue, queue, findings->world->snapshot, KIND_LOCAL_QUEUE) {
		if (!is_shown(findings, queue, target))
			continue;
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_text(arena, map, "name", queue->meta.name);
		node_add_text(arena, map, "namespace", queue->meta.namespace);
		node_add_text(arena, map, "clusterQueue", queue->cluster_queue);
		node_add_text(arena, map, "stopped", local_queue_obstacle(arena, findings->world, queue));
	}
	return list;
}
