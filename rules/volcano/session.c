#include "rules/volcano/session.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "rules/volcano/hierarchy.h"
#include "rules/volcano/parked.h"
#include "rules/volcano/proportion.h"

static const double DEFAULT_OVERCOMMIT_FACTOR = 1.2;

static void add_node_state(struct session *session, const struct node_state *node_state)
{
	static const char *const oversubscription[] = {"volcano.sh/oversubscription-cpu",
	                                               "volcano.sh/oversubscription-memory"};
	struct vector allocatable = volcano_vector(session->rules, node_state->node->allocatable);
	vector_add(&session->total, &allocatable, 1);
	EACH_DIMENSION(d, ALWAYS_PRESENT) {
		int64_t extra;
		if (text_to_integer(label_value(node_state->node->meta.annotations, oversubscription[d]),
		                    &extra))
			session->total.at[d] += (double)GREATER(extra, 0);
	}
}

static void add_nodes(struct session *session)
{
	struct volcano_scheduler *scheduler = session->scheduler;
	if (!scheduler->total) {
		EACH(node_state, scheduler->scope.seen)
			add_node_state(session, node_state);
		scheduler->total =
			arena_copy(session->world->arena, &session->total, sizeof(struct vector));
	}
	session->total = *scheduler->total;
	session->used = volcano_used_by(scheduler, session->world->tasks);
}

static void open_queue_sums(struct session *session)
{
	const struct world *world = session->world;
	EACH_AT(plugin, session->scheduler->config.plugins) {
		if (!text_among(plugin->name, "proportion capacity") ||
		    session_queue_sums(session, plugin->name))
			continue;
		struct queue_sums *queue_sums =
			queue_sums_open(session->arena, session->rules, world->snapshot, &session->total);
		queue_sums->plugin = plugin->name;
		if (text_equal(plugin->name, "capacity") && plugin_is_hierarchical(plugin) &&
		    volcano_has(session->rules, HAS_HIERARCHY))
			hierarchy_link(queue_sums);
		PUSH(session->arena, session->all_sums, queue_sums);
	}
	if (!session->all_sums.count)
		PUSH(session->arena, session->all_sums,
		     queue_sums_open(session->arena, session->rules, world->snapshot, &session->total));
	session->main = session->all_sums.items[0];
}

static void add_usage(struct session *session, const char *queue, const struct gang_usage *usage)
{
	vector_add(&session->reserved, &usage->reserved_cluster_wide, 1);
	EACH(queue_sums, session->all_sums) {
		struct account *account = queue_account(queue_sums, queue);
		if (account)
			account->is_in_use = true;
		for (; account; account = account->parent) {
			vector_add(&account->allocated, &usage->allocated, 1);
			vector_add(&account->request, &usage->allocated, 1);
			vector_add(&account->request, &usage->pending, 1);
			vector_add(&account->inqueue, &usage->reserved, 1);
			vector_add(&account->elastic, &usage->elastic, 1);
		}
	}
}

static void add_gang(struct session *session, struct gang *gang)
{
	const char *queue = gang_queue(session->world, gang);
	if (!queue_account(session->main, queue))
		return;
	struct gang_usage usage = gang_usage(session->scheduler, gang);
	add_usage(session, queue, &usage);
	EACH(queue_sums, session->all_sums) {
		struct account *account = queue_account(queue_sums, queue);
		if (!account)
			continue;
		PUSH(session->arena, account->gangs, gang);
		if (account->children.count)
			queue_sums_stop(queue_sums, (struct stop){.reason = STOP_GROUP_IN_PARENT,
			                                          .defect = VOLCANO_SWITCH_COUNT,
			                                          .queue = account->queue,
			                                          .gang = gang,
			                                          .dimension = NO_DIMENSION});
	}
}

static void add_parked(struct session *session, const struct parked_sums *parked)
{
	vector_add(&session->used, &parked->used, 1);
	EACH(queue, parked->queues)
		if (queue->gangs && queue_account(session->main, queue->name))
			add_usage(session, queue->name, &queue->usage);
}

static void set_limits(struct session *session, struct queue_sums *queue_sums)
{
	queue_sums->total = session->total;
	if (queue_sums->hierarchical) {
		hierarchy_set_limits(queue_sums);
	} else if (text_equal(queue_sums->plugin, "capacity")) {
		capacity_set_flat_limits(queue_sums);
	} else if (queue_sums->plugin) {
		queue_sums_set_flat_limits(queue_sums);
		proportion_share_out(queue_sums, NULL);
	}
	/* With queues unread, a parent that is not here may well exist. */
	bool is_doubtful = queue_sums->stop.reason == STOP_PARENT_MISSING &&
	                   !snapshot_covers(session->world->snapshot, KIND_QUEUE, NULL);
	if (!session->stop.reason && !is_doubtful)
		session->stop = queue_sums->stop;
}

static double overcommit_factor(const struct session *session, const struct plugin *plugin)
{
	const struct node *value = plugin_argument(plugin, "overcommit-factor");
	bool is_ignored = node_is(value, NODE_STRING)
	                      ? volcano_has(session->rules, IGNORES_QUOTED_FACTOR)
	                      : node_is(value, NODE_INT) && !text_contains(value->text, ".") &&
	                            volcano_has(session->rules, IGNORES_INTEGER_FACTOR);
	const char *text = node_scalar(session->arena, value);
	double factor = text && !is_ignored ? strtod(text, NULL) : 0;
	return factor >= 1 ? factor : DEFAULT_OVERCOMMIT_FACTOR;
}

static void open_overcommit(struct session *session)
{
	const struct plugin *plugin = config_plugin(&session->scheduler->config, "overcommit");
	struct vector allowed = {0};
	session->overcommit_factor = overcommit_factor(session, plugin);
	vector_add(&allowed, &session->total, session->overcommit_factor);
	int over = vector_first_above(&session->used, &allowed);
	if (plugin && over != NO_DIMENSION && !session->stop.reason &&
	    volcano_suffers(session->rules, OVERCOMMIT_CAN_CRASH))
		session->stop = (struct stop){.reason = STOP_CRASH,
		                              .defect = OVERCOMMIT_CAN_CRASH,
		                              .dimension = over,
		                              .wanted = session->used.at[over],
		                              .limit = allowed.at[over]};
}

struct session *session_open(struct volcano_scheduler *scheduler)
{
	struct world *world = scheduler->world;
	struct session *session = NEW(&world->cycle, struct session);
	*session =
		(struct session){.world = world,
	                     .scheduler = scheduler,
	                     .arena = &world->cycle,
	                     .rules = &scheduler->rules,
	                     .total_is_known = snapshot_covers(world->snapshot, KIND_NODE, NULL)};
	add_nodes(session);
	open_queue_sums(session);
	EACH(gang, world->gangs)
		if (gang_is_in_session(gang))
			add_gang(session, gang);
	if (scheduler->parked)
		add_parked(session, scheduler->parked);
	for (int d = 0; !session->total_is_known && d < MAX_DIMENSIONS; d++)
		vector_set(&session->total, d, UNLIMITED);
	EACH(queue_sums, session->all_sums)
		set_limits(session, queue_sums);
	open_overcommit(session);
	scheduler->session = session;
	return session;
}

struct queue_sums *session_queue_sums(const struct session *session, const char *plugin)
{
	EACH(queue_sums, session->all_sums)
		if (text_equal(queue_sums->plugin, plugin))
			return queue_sums;
	return NULL;
}

const struct account *gang_account(const struct session *session, const struct gang *gang)
{
	return queue_account(session->main, gang_queue(session->world, gang));
}

bool session_serves(const struct session *session, const struct gang *gang)
{
	bool is_down =
		volcano_scheduler_is_down(session->scheduler) || session->stop.reason == STOP_CRASH;
	return !is_down || (gang->job_state->waived & WAIVE_SCHEDULER &&
	                    volcano_for_gang(session->world, gang) == session->scheduler);
}

void session_add_allocated(struct session *session, const struct gang *gang, struct demand demand,
                           double factor)
{
	EACH(queue_sums, session->all_sums) {
		struct account *account = queue_account(queue_sums, gang_queue(session->world, gang));
		for (struct account *above = account; above; above = above->parent)
			vector_add_demand(&above->allocated, demand, factor);
		/* The shares of its ancestors stay as they were at the start of the cycle. */
		if (account)
			account_update_share(account);
	}
}

static int gravity(const struct test_row *row)
{
	return row->is_short ? 1 + resource_is_extended(row->resource) + 2 * (row->wanted > row->limit)
	                     : 0;
}

const struct test_row *worst_row(const struct limit_test *test)
{
	const struct test_row *worst = NULL;
	EACH_AT(row, test->rows)
		if (row->is_short && (!worst || gravity(row) > gravity(worst)))
			worst = row;
	return worst;
}

double row_free(const struct test_row *row)
{
	return row->limit - row->allocated - row->reserved + row->elastic;
}

double row_needed(const struct test_row *row)
{
	return row->wanted + row->allocated + row->reserved - row->elastic;
}

double row_lacking(const struct test_row *row)
{
	return row->wanted - row_free(row);
}
