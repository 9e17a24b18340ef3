#include "rules/volcano/order.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/gang.h"

struct contender {
	struct gang *gang;
	struct rank rank;
};

struct queue_line {
	const struct account *account;
	LIST(struct contender) contenders;
	size_t next;
};

int64_t gang_priority(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return scheduler->reads_priority_classes
	           ? priority_of_class(scheduler->world->snapshot, gang->group->priority_class)
	           : 0;
}

double dominant_share(const struct session *session, const struct vector *held)
{
	double share = 0;
	EACH_DIMENSION(d, vector_keys(held))
		if (session->total.at[d] > 0)
			share = fmax(share, held->at[d] / session->total.at[d]);
	return share;
}

struct rank rank_of(struct session *session, const struct gang *gang)
{
	struct rank rank = {0};
	size_t count = 0;
	EACH_AT(plugin, session->scheduler->config.plugins) {
		if (count == ORDERING_PLUGINS || !plugin_enables(plugin, "enableJobOrder"))
			continue;
		if (text_equal(plugin->name, "priority")) {
			rank.keys[count++] = -(double)gang_priority(session->scheduler, gang);
		} else if (text_equal(plugin->name, "gang")) {
			rank.keys[count++] = gang_is_ready(session->scheduler, gang);
		} else if (text_equal(plugin->name, "drf")) {
			struct vector held = gang_usage(session->scheduler, gang).allocated;
			rank.keys[count++] = dominant_share(session, &held);
		} else if (text_equal(plugin->name, "sla")) {
			int64_t deadline = sla_deadline(session->scheduler, gang);
			rank.keys[count++] = deadline ? (double)deadline : INFINITY;
		}
	}
	return rank;
}

int compare_ranks(struct rank a, struct rank b)
{
	for (size_t i = 0; i < ORDERING_PLUGINS; i++)
		if (a.keys[i] != b.keys[i])
			return COMPARE(a.keys[i], b.keys[i]);
	return 0;
}

static int by_rank(const void *left, const void *right)
{
	const struct contender *a = left, *b = right;
	int order = compare_ranks(a->rank, b->rank);
	return order ? order : object_compare_age(&a->gang->group->meta, &b->gang->group->meta);
}

static int64_t task_created(const struct task *task)
{
	return task->pod && !task->was_evicted ? task->pod->meta.created : INT64_MAX;
}

int compare_tasks(const struct volcano_scheduler *scheduler, const struct task *a,
                  const struct task *b)
{
	int64_t a_index = task_index(a), b_index = task_index(b);
	if (task_priority(a) != task_priority(b) &&
	    volcano_plugin(scheduler, "priority", "enableTaskOrder"))
		return COMPARE(task_priority(b), task_priority(a));
	if (a_index != b_index && a_index != NO_INDEX && b_index != NO_INDEX)
		return COMPARE(a_index, b_index);
	if (task_created(a) != task_created(b) || !a->pod || !b->pod)
		return COMPARE(task_created(a), task_created(b));
	return text_compare(a->pod->meta.uid, b->pod->meta.uid);
}

struct lineup lineup_of(struct session *session, bool (*takes_part)(const struct gang *gang))
{
	struct lineup lineup = {.session = session};
	EACH(account, session->main->accounts) {
		struct queue_line line = {.account = account};
		EACH(gang, account->gangs)
			if (takes_part(gang))
				PUSH(session->arena, line.contenders,
				     (struct contender){gang, rank_of(session, gang)});
		SORT(line.contenders, by_rank);
		if (line.contenders.count)
			PUSH(session->arena, lineup.lines, line);
	}
	return lineup;
}

static size_t depth_of(const struct account *account)
{
	return account->parent ? 1 + depth_of(account->parent) : 0;
}

/* In a tree, the shares that count are those of the two branches under the common ancestor. */
static int compare_shares(const struct session *session, const struct account *a,
                          const struct account *b)
{
	size_t a_depth = depth_of(a), b_depth = depth_of(b);
	for (; a_depth > b_depth && a->parent; a_depth--)
		a = a->parent;
	for (; b_depth > a_depth && b->parent; b_depth--)
		b = b->parent;
	while (a->parent && b->parent && a->parent != b->parent) {
		a = a->parent;
		b = b->parent;
	}
	bool comes_last = text_equal(session->main->plugin, "capacity") &&
	                  actions_have(session->scheduler, EMPTY_DESERVED_IS_FULL_SHARE);
	bool a_has_none = comes_last && vector_is_empty(&a->deserved),
		 b_has_none = comes_last && vector_is_empty(&b->deserved);
	double a_share = a_has_none ? 1 : a->share, b_share = b_has_none ? 1 : b->share;
	return a_share != b_share ? COMPARE(a_share, b_share) : COMPARE(a_has_none, b_has_none);
}

static bool plugin_orders_queues(const struct session *session)
{
	return volcano_plugin(session->scheduler, session->main->plugin, "enableQueueOrder");
}

static int compare_accounts(const struct session *session, bool plugin_orders,
                            const struct account *a, const struct account *b)
{
	int order = 0;
	if (plugin_orders && volcano_has(session->rules, HAS_QUEUE_PRIORITY))
		order = COMPARE(b->queue->priority, a->queue->priority);
	if (plugin_orders && !order)
		order = compare_shares(session, a, b);
	return order ? order : object_compare_age(&a->queue->meta, &b->queue->meta);
}

int compare_queues(const struct session *session, const struct account *a, const struct account *b)
{
	return compare_accounts(session, plugin_orders_queues(session), a, b);
}

static struct queue_line *best_line(const struct lineup *lineup)
{
	const struct session *session = lineup->session;
	bool plugin_orders = plugin_orders_queues(session);
	struct queue_line *best = NULL;
	EACH_AT(line, lineup->lines)
		if (line->next < line->contenders.count &&
		    (!best || compare_accounts(session, plugin_orders, line->account, best->account) < 0))
			best = line;
	return best;
}

struct gang *lineup_next(struct lineup *lineup)
{
	struct queue_line *best = best_line(lineup);
	return best ? best->contenders.items[best->next++].gang : NULL;
}

gang_list lineup_next_queue(struct lineup *lineup)
{
	struct queue_line *best = best_line(lineup);
	gang_list gangs = {0};
	while (best && best->next < best->contenders.count)
		PUSH(lineup->session->arena, gangs, best->contenders.items[best->next++].gang);
	return gangs;
}
