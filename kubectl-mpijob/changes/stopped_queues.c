#include "kubectl-mpijob/changes/stopped_queues.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/inactive_queue.h"
#include "rules/volcano/enqueue.h"

static const char *why_volcano_queue_stops(struct world *world, const struct queue *queue)
{
	const struct session *session = world->volcano->schedulers.items[0]->session;
	const struct account *account = queue_account(session->main, queue->meta.name);
	if (account && account->children.count)
		return "it has child queues, and only a queue with none takes jobs";
	if (queue_blocks_as_closed(session->rules, queue))
		return "it is not open";
	return session->stop.reason || volcano_scheduler_is_down(session->scheduler)
	           ? "Volcano's scheduler is stopped"
	           : NULL;
}

/* NULL if it takes jobs. */
static const char *why_it_stops(struct arena *arena, struct world *world,
                                const struct object *queue)
{
	if (queue->kind == KIND_QUEUE)
		return why_volcano_queue_stops(world, AS(queue, queue));
	if (queue->kind == KIND_LOCAL_QUEUE)
		return local_queue_obstacle(arena, world, AS(local_queue, queue));
	struct inactivity why = inactivity_of(world, queue->name);
	return why.reason ? inactivity_text(arena, why) : NULL;
}

stopped_queue_list find_stopped_queues(struct arena *arena, struct world *before,
                                       struct world *after)
{
	static const enum kind kinds[] = {KIND_QUEUE, KIND_CLUSTER_QUEUE, KIND_LOCAL_QUEUE};
	stopped_queue_list stopped = {0};
	session_open(before->volcano->schedulers.items[0]);
	session_open(after->volcano->schedulers.items[0]);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		EACH(old, before->snapshot->shelves[kinds[i]].objects) {
			const struct object *queue =
				snapshot_find(after->snapshot, kinds[i], old->namespace, old->name);
			bool is_root = kinds[i] == KIND_QUEUE && text_equal(old->name, "root");
			const char *why = is_root ? NULL : why_it_stops(arena, after, queue);
			if (why && !why_it_stops(arena, before, old))
				PUSH(arena, stopped, (struct stopped_queue){.queue = queue, .message = why});
		}
	}
	return stopped;
}
