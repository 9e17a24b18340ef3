#include "rules/volcano/order.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/gang.h"

enum { ORDERING_PLUGINS = 4 };

struct contender {
	struct gang *gang;
	double keys[ORDERING_PLUGINS]; /* lower goes first, in the order of the configuration */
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

static double dominant_share(struct session *session, const struct gang *gang)
{
	struct vector allocated = gang_usage(session->scheduler, gang).allocated;
	double share = 0;
	EACH_DIMENSION(d, vector_keys(&allocated))
		if (session->total.at[d] > 0)
			share = fmax(share, allocated.at[d] / session->total.at[d]);
	return share;
}

static struct contender rank(struct session *session, struct gang *gang)
{
	struct contender contender = {.gang = gang};
	size_t count = 0;
	EACH_AT(plugin, session->scheduler->config.plugins) {
		if (count == ORDERING_PLUGINS || !plugin_enables(plugin, "enableJobOrder"))
			continue;
		if (text_equal(plugin->name, "priority")) {
			contender.keys[count++] = -(double)gang_priority(session->scheduler, gang);
		} else if (text_equal(plugin->name, "gang")) {
			contender.keys[count++] = gang_is_ready(session->scheduler, gang);
		} else if (text_equal(plugin->name, "drf")) {
			contender.keys[count++] = dominant_share(session, gang);
		} else if (text_equal(plugin->name, "sla")) {
			int64_t deadline = sla_deadline(session->scheduler, gang);
			contender.keys[count++] = deadline ? (double)deadline : INFINITY;
		}
	}
	return contender;
}

static int by_rank(const void *left, const void *right)
{
	const struct contender *a = left, *b = right;
	for (size_t i = 0; i < ORDERING_PLUGINS; i++)
		if (a->keys[i] != b->keys[i])
			return COMPARE(a->keys[i], b->keys[i]);
	return object_compare_age(&a->gang->group->meta, &b->gang->group->meta);
}

struct lineup lineup_of(struct session *session, bool (*takes_part)(const struct gang *gang))
{
	struct lineup lineup = {.session = session};
	EACH(account, session->main->accounts) {
		struct queue_line line = {.account = account};
		EACH(gang, account->gangs)
			if (takes_part(gang))
				PUSH(session->arena, line.contenders, rank(session, gang));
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
static int compare_shares(const struct account *a, const struct account *b)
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
	return COMPARE(a->share, b->share);
}

static int compare_queues(const struct session *session, bool plugin_orders,
                          const struct account *a, const struct account *b)
{
	int order = 0;
	if (plugin_orders && volcano_has(session->rules, HAS_QUEUE_PRIORITY))
		order = COMPARE(b->queue->priority, a->queue->priority);
	if (plugin_orders && !order)
		order = compare_shares(a, b);
	return order ? order : object_compare_age(&a->queue->meta, &b->queue->meta);
}

struct gang *lineup_next(struct lineup *lineup)
{
	const struct session *session = lineup->session;
	bool plugin_orders =
		volcano_plugin(session->scheduler, session->main->plugin, "enableQueueOrder");
	struct queue_line *best = NULL;
	EACH_AT(line, lineup->lines)
		if (line->next < line->contenders.count &&
		    (!best || compare_queues(session, plugin_orders, line->account, best->account) < 0))
			best = line;
	return best ? best->contenders.items[best->next++].gang : NULL;
}
