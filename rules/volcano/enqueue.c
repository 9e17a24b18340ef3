#include "rules/volcano/enqueue.h"

#include <math.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"

struct sums {
	const struct vector *wanted, *allocated, *reserved, *elastic, *limit;
	bool skips_unlisted;
};

static const struct vector nothing;

static void add_row(struct session *session, struct limit_test *test, const struct sums *sums,
                    int d, bool is_short)
{
	bool is_unlimited = sums->limit->at[d] >= UNLIMITED / 2 ||
	                    (sums->skips_unlisted && !(vector_keys(sums->limit) & BIT(d)));
	test->failed |= is_short;
	PUSH(session->arena, test->rows,
	     (struct test_row){
			 session->rules->dimensions->names[d], dimension_units(d, sums->wanted->at[d]),
			 dimension_units(d, sums->allocated->at[d]), dimension_units(d, sums->reserved->at[d]),
			 dimension_units(d, sums->elastic->at[d]),
			 is_unlimited ? INFINITY : dimension_units(d, sums->limit->at[d]), is_short});
}

static void compare(struct session *session, struct limit_test *test, const struct sums *sums)
{
	uint64_t keys = vector_keys(sums->wanted) | sums->allocated->scalars | sums->reserved->scalars;
	EACH_DIMENSION(d, keys) {
		double over = sums->wanted->at[d] + sums->allocated->at[d] + sums->reserved->at[d] -
		              sums->elastic->at[d] - sums->limit->at[d];
		bool is_asked = sums->wanted->at[d] > 0 && d != DIM_PODS;
		bool is_listed = !sums->skips_unlisted || vector_keys(sums->limit) & BIT(d);
		bool is_short = is_listed && over > 0 &&
		                (is_asked || volcano_suffers(session->rules, COMPARES_UNREQUESTED)) &&
		                (over >= EPSILON || volcano_suffers(session->rules, COMPARES_EXACTLY));
		if (is_asked || is_short)
			add_row(session, test, sums, d, is_short);
	}
}

static struct limit_test test_account(struct session *session, const struct queue_sums *queue_sums,
                                      const struct account *account, const struct vector *minimum)
{
	struct limit_test test = {
		.plugin = queue_sums->plugin, .account = account, .queue = account->queue};
	struct sums sums = {minimum,
	                    &account->allocated,
	                    &account->inqueue,
	                    &account->elastic,
	                    &account->real_capability,
	                    volcano_has(session->rules, ENQUEUE_SKIPS_UNLISTED_SCALARS)};
	compare(session, &test, &sums);
	uint64_t unmentioned =
		account->capability.scalars &
		~(minimum->scalars | account->allocated.scalars | account->inqueue.scalars);
	EACH_DIMENSION(d, unmentioned)
		if (volcano_suffers(session->rules, CAPABILITY_NEEDS_EVERY_KEY))
			add_row(session, &test, &sums, d, true);
	return test;
}

bool queue_blocks_as_closed(const struct volcano_rules *rules, const struct queue *queue)
{
	return volcano_has(rules, CLOSED_QUEUE_BLOCKS) && !text_equal(queue->state, "Open");
}

static struct ballot ask_queue_plugin(struct session *session, const struct queue_sums *queue_sums,
                                      const struct gang *gang)
{
	const struct account *leaf = queue_account(queue_sums, gang_queue(session->world, gang));
	struct ballot ballot = {.test = {.plugin = queue_sums->plugin, .account = leaf}};
	if (!leaf || (queue_sums->stop.reason && session->stop.reason))
		ballot.choice = REFUSES_STOPPED;
	else if (queue_blocks_as_closed(session->rules, leaf->queue))
		ballot.choice = REFUSES_CLOSED;
	if (ballot.choice)
		return ballot;
	struct vector minimum = gang_minimum(session->scheduler, gang);
	for (const struct account *account = leaf; account && !ballot.test.failed;
	     account = account->parent) {
		struct limit_test test = test_account(session, queue_sums, account, &minimum);
		if (account == leaf || test.failed)
			ballot.test = test;
		if (!volcano_has(session->rules, ENQUEUE_TESTS_ANCESTORS))
			break;
	}
	return ballot;
}

static struct ballot ask_overcommit(struct session *session, const struct gang *gang)
{
	struct ballot ballot = {.test = {.plugin = "overcommit"}};
	struct vector minimum = gang_minimum(session->scheduler, gang), allowed = {0};
	vector_add(&allowed, &session->total, session->overcommit_factor);
	compare(
		session, &ballot.test,
		&(struct sums){&minimum, &session->used, &session->reserved, &nothing, &allowed, false});
	return ballot;
}

void check_quota_crash(struct session *session, const struct gang *gang)
{
	const struct tenancy *tenancy = world_tenancy(session->world, gang->job_state->namespace);
	if (config_plugin(&session->scheduler->config, "resourcequota") && !tenancy->quotas.count &&
	    !session->stop.reason &&
	    snapshot_covers(session->world->snapshot, KIND_RESOURCE_QUOTA,
	                    gang->job_state->namespace) &&
	    volcano_suffers(session->rules, QUOTA_PLUGIN_CAN_CRASH))
		session->stop = (struct stop){.reason = STOP_CRASH,
		                              .defect = QUOTA_PLUGIN_CAN_CRASH,
		                              .gang = gang,
		                              .dimension = NO_DIMENSION};
}

static struct ballot ask_resource_quota(struct session *session, const struct gang *gang)
{
	struct ballot ballot = {.test = {.plugin = "resourcequota"}};
	const struct tenancy *tenancy = world_tenancy(session->world, gang->job_state->namespace);
	const resources *permitted = map_get(&session->quota_permits, gang->job_state->namespace);
	check_quota_crash(session, gang);
	EACH_AT(account, tenancy->quotas) {
		if (ballot.test.failed)
			break;
		ballot.test = (struct limit_test){.plugin = "resourcequota", .quota = account->quota};
		EACH_AT(amount, gang->group->min_resources) {
			const struct amount *hard = resources_find(account->quota->hard, amount->name);
			quantity used = resources_get(account->used, amount->name);
			quantity earlier = permitted ? resources_get(*permitted, amount->name) : 0;
			if (!hard)
				continue;
			bool is_short = used + earlier + amount->value > hard->value;
			ballot.test.failed |= is_short;
			PUSH(session->arena, ballot.test.rows,
			     (struct test_row){amount->name, quantity_real(amount->value), quantity_real(used),
			                       quantity_real(earlier), 0, quantity_real(hard->value),
			                       is_short});
		}
	}
	return ballot;
}

int64_t sla_deadline(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	const struct object *group = &gang->group->meta;
	const struct plugin *plugin = config_plugin(&scheduler->config, "sla");
	const char *wait = text_or(label_value(group->annotations, "volcano.sh/sla-waiting-time"),
	                           label_value(group->annotations, "sla-waiting-time"));
	double seconds;
	if (!plugin ||
	    !duration_parse(text_or(wait, node_string(plugin_argument(plugin, "sla-waiting-time"))),
	                    &seconds) ||
	    seconds <= 0 || seconds > INT32_MAX)
		return 0;
	return group->created + (int64_t)seconds;
}

/* False if the plugin abstains. */
static bool ask(struct session *session, const struct plugin *plugin, const struct gang *gang,
                struct ballot *ballot)
{
	const struct world *world = session->world;
	const struct queue_sums *queue_sums = session_queue_sums(session, plugin->name);
	int64_t deadline = text_equal(plugin->name, "sla") ? sla_deadline(session->scheduler, gang) : 0;
	if (queue_sums)
		*ballot = ask_queue_plugin(session, queue_sums, gang);
	else if (text_equal(plugin->name, "overcommit"))
		*ballot = ask_overcommit(session, gang);
	else if (text_equal(plugin->name, "resourcequota"))
		*ballot = ask_resource_quota(session, gang);
	else if (deadline && (world->round || deadline <= world->snapshot->time))
		*ballot = (struct ballot){.test = {.plugin = "sla"}};
	else
		return false;
	if (ballot->test.failed)
		ballot->choice = REFUSES_AT_LIMIT;
	return true;
}

static void reserve(struct session *session, const struct gang *gang, const char *plugin)
{
	struct vector minimum = gang_ungated_minimum(session->scheduler, gang);
	struct account *account =
		queue_account(session_queue_sums(session, plugin), gang_queue(session->world, gang));
	for (; account;
	     account = volcano_has(session->rules, ENQUEUE_TESTS_ANCESTORS) ? account->parent : NULL)
		vector_add(&account->inqueue, &minimum, 1);
	if (!text_equal(plugin, "resourcequota"))
		return;
	resources *permitted = map_get(&session->quota_permits, gang->job_state->namespace);
	if (!permitted) {
		permitted = NEW(session->arena, resources);
		map_put(session->arena, &session->quota_permits, gang->job_state->namespace, permitted);
	}
	*permitted = resources_add(session->arena, *permitted, gang->group->min_resources);
}

const struct vote *enqueue_vote(struct session *session, const struct gang *gang)
{
	struct vote *vote = NEW(session->arena, struct vote);
	size_t tier = 0;
	vote->passed = true;
	/* A group with no minResources skips the vote, and with it the closed queue and the tree. */
	if (!gang->group->min_resources.items)
		return vote;
	EACH_AT(plugin, session->scheduler->config.plugins) {
		struct ballot ballot;
		if (vote->ballots.count && plugin->tier != tier)
			break;
		if (!plugin_enables(plugin, "enableJobEnqueued") || !ask(session, plugin, gang, &ballot))
			continue;
		tier = plugin->tier;
		vote->passed = vote->passed && ballot.choice == PERMITS;
		PUSH(session->arena, vote->ballots, ballot);
	}
	EACH_AT(ballot, vote->ballots) {
		if (ballot->choice != PERMITS)
			break;
		bool reserves = ballot->test.account || text_equal(ballot->test.plugin, "resourcequota");
		if (reserves && (vote->passed || volcano_suffers(session->rules, REJECTED_GROUP_RESERVES)))
			reserve(session, gang, ballot->test.plugin);
	}
	struct vector minimum = gang_ungated_minimum(session->scheduler, gang);
	vector_add(&session->reserved, &minimum, vote->passed);
	return vote;
}

const struct vote *vote_kept(struct arena *arena, const struct vote *vote)
{
	struct vote *kept = NEW(arena, struct vote);
	kept->passed = vote->passed;
	EACH(ballot, vote->ballots) {
		ballot.test.account = NULL;
		ballot.test.rows.items = arena_copy(arena, ballot.test.rows.items,
		                                    ballot.test.rows.count * sizeof(struct test_row));
		PUSH(arena, kept->ballots, ballot);
	}
	return kept;
}
