#include "rules/volcano/voters.h"

#include <math.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/enqueue.h"

static const double SHARE_TOLERANCE = 1e-6;
static const struct opinion no_objection = {.allows = true};

const char *task_setting(const struct task *task, const char *key)
{
	const struct job *job = task->job_state->job;
	const char *own = text_or(task_annotation(task, key), label_value(task->labels, key));
	if (task->pod || !job || job_project(job) != PROJECT_VOLCANO)
		return own;
	return text_or(label_value(job->meta.annotations, key),
	               text_or(label_value(job->meta.labels, key), own));
}

static struct opinion refusal_over(const char *setting)
{
	return (struct opinion){.grounds = {.ground = GROUND_SETTING, .setting = setting}};
}

struct opinion compare_priorities(const struct party *holder, const struct party *bidder)
{
	bool is_lower = holder->priority < bidder->priority;
	return (struct opinion){is_lower,
	                        {.ground = is_lower ? GROUND_LOWER_PRIORITY : GROUND_NO_LOWER_PRIORITY,
	                         .value = (double)holder->priority,
	                         .bar = (double)bidder->priority}};
}

static struct opinion judge_priority(const struct bid *bid, const struct candidate *candidate)
{
	return compare_priorities(candidate->party, bid->party);
}

static struct opinion judge_gang(const struct bid *bid, const struct candidate *candidate)
{
	(void)bid;
	const struct party *party = candidate->party;
	bool has_spare = party->placed > party->gang->group->min_member;
	return (struct opinion){
		has_spare,
		{.ground = has_spare ? GROUND_BEYOND_GANG_MINIMUM : GROUND_AT_GANG_MINIMUM,
	     .value = (double)party->placed,
	     .bar = (double)party->gang->group->min_member}};
}

static struct opinion judge_nothing(const struct bid *bid, const struct candidate *candidate)
{
	(void)bid;
	(void)candidate;
	return no_objection;
}

static struct opinion judge_conformance(const struct bid *bid, const struct candidate *candidate)
{
	(void)bid;
	const struct task *task = candidate->task;
	bool is_critical = text_equal(task->job_state->namespace, "kube-system") ||
	                   text_among(task->shape->spec->priority_class,
	                              "system-cluster-critical system-node-critical");
	return is_critical ? (struct opinion){.grounds.ground = GROUND_CRITICAL} : no_objection;
}

static double share_with(const struct bid *bid, const struct party *party, const struct task *task,
                         double sign)
{
	struct vector held = party->held;
	if (task)
		vector_add_demand(&held, volcano_demand(bid->scheduler, task->shape), sign);
	return dominant_share(bid->draft->session, &held);
}

static struct opinion judge_drf(const struct bid *bid, const struct candidate *candidate)
{
	double own = share_with(bid, bid->party, bid->task, 1);
	double left = share_with(bid, candidate->party, candidate->task, -1);
	bool stays_ahead = left >= own - SHARE_TOLERANCE;
	return (struct opinion){stays_ahead,
	                        {.ground = stays_ahead ? GROUND_KEEPS_LARGER_SHARE : GROUND_LOSES_SHARE,
	                         .value = left,
	                         .bar = own}};
}

static struct grounds grounds_over(const struct session *session, enum ground ground,
                                   const struct account *account, int d, double value, double bar)
{
	struct grounds grounds = {.ground = ground, .queue = name_of(&account->queue->meta)};
	if (d != NO_DIMENSION) {
		grounds.resource = session->rules->dimensions->names[d];
		grounds.value = dimension_units(d, value);
		grounds.bar = dimension_units(d, bar);
	}
	return grounds;
}

/* A device says more than the cores that come with it, and the count of pods least. */
static int most_telling(uint64_t dimensions)
{
	uint64_t devices = dimensions & ~(ALWAYS_PRESENT | BIT(DIM_PODS));
	return dimensions ? dimension_from(devices ? devices : dimensions, 0) : NO_DIMENSION;
}

static uint64_t asked_dimensions(struct demand demand)
{
	uint64_t asked = 0;
	EACH_AT(part, demand)
		asked |= part->amount >= EPSILON && part->dimension != DIM_PODS ? BIT(part->dimension) : 0;
	return asked;
}

static uint64_t named_dimensions(const struct vector *vector)
{
	uint64_t named = 0;
	EACH_DIMENSION(d, vector_keys(vector))
		named |= vector->at[d] >= EPSILON ? BIT(d) : 0;
	return named;
}

static struct grounds standing_in(const struct session *session, const struct account *account,
                                  uint64_t compared, uint64_t shown)
{
	uint64_t over = 0;
	EACH_DIMENSION(d, compared)
		over |= account->allocated.at[d] - account->deserved.at[d] >= EPSILON ? BIT(d) : 0;
	int d = most_telling(over ? over : shown);
	int at = GREATER(d, 0);
	return grounds_over(session, over ? GROUND_BEYOND_DESERVED : GROUND_WITHIN_DESERVED, account, d,
	                    account->allocated.at[at], account->deserved.at[at]);
}

static struct grounds capacity_standing(const struct session *session,
                                        const struct account *account, struct demand demand)
{
	uint64_t asked = asked_dimensions(demand), deserved = named_dimensions(&account->deserved);
	uint64_t compared = vector_keys(&account->deserved);
	/* A queue that deserves nothing which the pod uses has no claim to the pod at all. */
	if (actions_have(session->scheduler, CAPACITY_COMPARES_LISTED))
		compared = asked & deserved ? asked & (deserved | account->deserved.scalars) : asked;
	return standing_in(session, account, compared, asked & compared);
}

struct grounds standing_of(const struct session *session, const struct account *account,
                           struct demand demand)
{
	return text_equal(session->main->plugin, "capacity")
	           ? capacity_standing(session, account, demand)
	           : standing_in(session, account, vector_keys(&account->allocated),
	                         asked_dimensions(demand));
}

static const struct account *account_in(const struct bid *bid, const char *plugin,
                                        const struct party *party)
{
	return party->account ? queue_account(session_queue_sums(bid->draft->session, plugin),
	                                      party->account->queue->meta.name)
	                      : NULL;
}

static struct opinion judge_size(const struct bid *bid, const struct account *account)
{
	if (!bid->task || !actions_have(bid->scheduler, SMALL_QUEUE_IS_SPARED))
		return no_objection;
	struct vector wanted = {0};
	vector_add_demand(&wanted, volcano_demand(bid->scheduler, bid->task->shape), 1);
	struct opinion spared = refusal_over("less of some resource than the pod asks for");
	spared.grounds.queue = name_of(&account->queue->meta);
	return vector_uncovered(&account->allocated, &wanted) ? spared : no_objection;
}

static struct opinion judge_proportion(const struct bid *bid, const struct candidate *candidate)
{
	const struct account *account = account_in(bid, "proportion", candidate->party);
	struct grounds grounds =
		standing_in(bid->draft->session, account, vector_keys(&account->allocated),
	                asked_dimensions(candidate->task->shape->demand));
	return grounds.ground == GROUND_BEYOND_DESERVED && !judge_size(bid, account).allows
	           ? judge_size(bid, account)
	           : (struct opinion){grounds.ground == GROUND_BEYOND_DESERVED, grounds};
}

static int64_t ancestor_levels(const struct volcano_scheduler *scheduler)
{
	const struct plugin *plugin = config_plugin(&scheduler->config, "capacity");
	return actions_have(scheduler, HAS_ANCESTOR_RECLAIM)
	           ? node_integer(plugin_argument(plugin, "ancestorReclaimLevel"), 0)
	           : 0;
}

/* NULL from the root up. */
static const struct account *parent_below_root(const struct account *account)
{
	return account && account->parent && account->parent->parent ? account->parent : NULL;
}

static bool are_kin(const struct account *a, const struct account *b, int64_t levels)
{
	for (int64_t i = 0; i < levels && (a = parent_below_root(a)); i++) {
		const struct account *other = b;
		for (int64_t j = 0; j < levels && (other = parent_below_root(other)); j++)
			if (a == other)
				return true;
	}
	return false;
}

/* With ancestorReclaimLevel, a branch that is not the bidder's must be over its share as well. */
static struct opinion judge_ancestors(const struct bid *bid, const struct account *account,
                                      struct demand demand)
{
	const struct account *own = account_in(bid, "capacity", bid->party);
	int64_t levels = own ? ancestor_levels(bid->scheduler) : 0;
	if (bid->task && !(asked_dimensions(demand) & named_dimensions(&account->deserved)) &&
	    are_kin(own, account, levels) &&
	    !(asked_dimensions(bid->task->shape->demand) & named_dimensions(&own->deserved))) {
		struct opinion spared = refusal_over("no deserved share to claim from a sibling");
		spared.grounds.queue = name_of(&own->queue->meta);
		return spared;
	}
	for (int64_t i = 0; i < levels && (account = parent_below_root(account)); i++) {
		own = parent_below_root(own);
		struct grounds grounds = capacity_standing(bid->draft->session, account, demand);
		if (account != own && grounds.ground == GROUND_WITHIN_DESERVED)
			return (struct opinion){false, grounds};
	}
	return no_objection;
}

static struct opinion judge_capacity(const struct bid *bid, const struct candidate *candidate)
{
	const struct session *session = bid->draft->session;
	const struct account *account = account_in(bid, "capacity", candidate->party);
	struct demand demand = volcano_demand(bid->scheduler, candidate->task->shape);
	if (bid->task && actions_have(bid->scheduler, CAPACITY_COMPARES_LISTED) &&
	    !(asked_dimensions(demand) & asked_dimensions(bid->task->shape->demand)))
		return refusal_over("nothing that the pod asks for");
	struct grounds standing = capacity_standing(session, account, demand);
	if (standing.ground == GROUND_WITHIN_DESERVED)
		return (struct opinion){false, standing};
	EACH_DIMENSION(d, named_dimensions(&account->guarantee))
		if (account->guarantee.at[d] - account->allocated.at[d] + demand_amount(demand, d) >=
		    EPSILON)
			return (struct opinion){
				false, grounds_over(session, GROUND_WITHIN_GUARANTEE, account, d,
			                        account->allocated.at[d] - demand_amount(demand, d),
			                        account->guarantee.at[d])};
	struct opinion opinion = judge_size(bid, account);
	if (opinion.allows && !bid->action->weighs_gangs)
		opinion = judge_ancestors(bid, account, demand);
	return opinion.allows ? (struct opinion){true, standing} : opinion;
}

static struct opinion judge_cooldown(const struct bid *bid, const struct candidate *candidate)
{
	const struct world *world = bid->scheduler->world;
	const struct task *task = candidate->task;
	int64_t placed = task->pod && !task->was_evicted ? pod_placed_at(task->pod) : INT64_MAX;
	double seconds;
	bool is_cooling = !world->round &&
	                  duration_parse(task_setting(task, "volcano.sh/cooldown-time"), &seconds) &&
	                  (double)placed + seconds > (double)world->snapshot->time;
	return is_cooling ? refusal_over("a volcano.sh/cooldown-time that has not run out")
	                  : no_objection;
}

static bool budget_covers(const struct disruption_budget *budget, const struct task *task)
{
	return text_equal(budget->meta.namespace, task->job_state->namespace) && budget->pods.count &&
	       selector_matches(budget->pods, task->labels) &&
	       !(task->pod && label_value(budget->disrupted, task->pod->meta.name));
}

/* Each node's pods are held against the whole of a budget. */
static struct opinion judge_budgets(const struct bid *bid, const struct candidate *candidate)
{
	if (!candidate->task->labels.count)
		return refusal_over("no labels, which the pdb plugin takes as protection");
	EACH_OBJECT(disruption_budget, budget, bid->scheduler->world->snapshot,
	            KIND_DISRUPTION_BUDGET) {
		if (!budget_covers(budget, candidate->task))
			continue;
		int64_t left = budget->allowed;
		for (size_t i = bid->first_tried; i < bid->draft->moves.count; i++)
			left -= budget_covers(budget, bid->draft->moves.items[i].task);
		struct opinion spared = refusal_over("no disruption left to allow");
		spared.grounds.queue = name_of(&budget->meta);
		if (left <= 0)
			return spared;
	}
	return no_objection;
}

enum { PREEMPT = 1 << 0, RECLAIM = 1 << 1, GANG_PREEMPT = 1 << 2, GANG_RECLAIM = 1 << 3 };

static const struct {
	const char *plugin;
	unsigned actions;
	struct voter voter;
} all_voters[] = {
	{"priority", PREEMPT | GANG_PREEMPT, {.judge = judge_priority}},
	{"priority", GANG_RECLAIM, {.judge = judge_nothing}},
	{"gang", PREEMPT | RECLAIM, {.judge = judge_gang, .keeps_count = true}},
	{"gang", GANG_PREEMPT | GANG_RECLAIM, {.judge = judge_nothing}},
	{"conformance", PREEMPT | RECLAIM | GANG_PREEMPT | GANG_RECLAIM, {.judge = judge_conformance}},
	{"drf", PREEMPT, {.judge = judge_drf, .keeps_count = true, .counts_refused = true}},
	{"proportion", RECLAIM, {.judge = judge_proportion, .keeps_count = true}},
	{"capacity", RECLAIM, {.judge = judge_capacity, .keeps_count = true, .sorts = true}},
	{"capacity", GANG_RECLAIM, {.judge = judge_capacity, .keeps_count = true}},
	{"capacity", GANG_PREEMPT, {.judge = judge_nothing}},
	{"cdp", PREEMPT | RECLAIM, {.judge = judge_cooldown}},
	{"pdb",
     PREEMPT | RECLAIM,
     {.judge = judge_budgets, .keeps_count = true, .counts_refused = true}},
};

/* The gang actions heed no plugin's switch. */
static bool is_asked(const struct plugin *plugin, const struct evicting_action *action)
{
	return action->weighs_gangs || plugin_enables(plugin, action_hook(action));
}

voter_list voters_of(const struct volcano_scheduler *scheduler,
                     const struct evicting_action *action)
{
	struct world *world = scheduler->world;
	unsigned which = (action->crosses_queues ? RECLAIM : PREEMPT) << 2 * action->weighs_gangs;
	voter_list voters = {0};
	EACH_AT(plugin, scheduler->config.plugins) {
		if (!is_asked(plugin, action) || (which == RECLAIM && text_equal(plugin->name, "cdp") &&
		                                  !actions_have(scheduler, COOLDOWN_STOPS_RECLAIM)))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(all_voters); i++) {
			struct voter voter = all_voters[i].voter;
			voter.tier = plugin->tier;
			voter.sorts = voter.sorts && actions_have(scheduler, CAPACITY_SORTS_VICTIMS);
			if (all_voters[i].actions & which && text_equal(all_voters[i].plugin, plugin->name))
				PUSH(&world->cycle, voters, voter);
		}
	}
	return voters;
}

const char *unmodelled_in(const struct volcano_scheduler *scheduler,
                          const struct evicting_action *action)
{
	struct world *world = scheduler->world;
	if (!actions_have(scheduler, EVICTION_IS_MODELLED))
		return "before v1.9";
	EACH_AT(plugin, scheduler->config.plugins) {
		const char *name = plugin->name;
		bool is_opaque =
			text_equal(name, "extender") ||
			(action->crosses_queues ? text_equal(name, "drf") && plugin_is_hierarchical(plugin)
		                            : text_equal(name, "tdm"));
		if (action->weighs_gangs || !is_asked(plugin, action))
			continue;
		if (is_opaque)
			return arena_printf(&world->cycle, "with the %s plugin", name);
		if (text_equal(name, "pdb") &&
		    !snapshot_covers(world->snapshot, KIND_DISRUPTION_BUDGET, NULL))
			return "with the pdb plugin and no PodDisruptionBudgets read";
	}
	return NULL;
}

/* The dimensions of `wanted` in which the account would then be over the limit. */
static uint64_t overdrawn(const struct account *account, const struct vector *wanted,
                          const struct vector *limit)
{
	uint64_t over = 0;
	EACH_DIMENSION(d, named_dimensions(wanted) & ~BIT(DIM_PODS))
		over |= account->allocated.at[d] + wanted->at[d] > limit->at[d] ? BIT(d) : 0;
	return over;
}

static struct grounds overdraft(const struct bid *bid, enum ground ground,
                                const struct account *account, const struct vector *wanted,
                                const struct vector *limit)
{
	int d = most_telling(overdrawn(account, wanted, limit));
	return d == NO_DIMENSION ? (struct grounds){0}
	                         : grounds_over(bid->draft->session, ground, account, d,
	                                        account->allocated.at[d] + wanted->at[d], limit->at[d]);
}

static struct grounds capacity_bar(const struct bid *bid, const struct account *account,
                                   const struct vector *wanted)
{
	const struct volcano_scheduler *scheduler = bid->scheduler;
	struct grounds beyond =
		overdraft(bid, GROUND_WOULD_EXCEED_CAPABILITY, account, wanted, &account->real_capability);
	if (beyond.ground && actions_have(scheduler, CAPABILITY_LIMITS_RECLAIM))
		return beyond;
	beyond = overdraft(bid, GROUND_WOULD_EXCEED_DESERVED, account, wanted, &account->deserved);
	if (actions_have(scheduler, CAPACITY_RECLAIMS_UNTIL_FULL))
		return vector_within(&account->deserved, &account->allocated) ? beyond
		                                                              : (struct grounds){0};
	if (!actions_have(scheduler, CAPACITY_RECLAIMS_FOR_ANY_SHORTFALL))
		return beyond;
	uint64_t asked = named_dimensions(wanted) & ~BIT(DIM_PODS);
	for (int64_t levels = ancestor_levels(scheduler); account; levels--) {
		if (overdrawn(account, wanted, &account->deserved) != asked)
			return (struct grounds){0};
		account = levels > 0 ? parent_below_root(account) : NULL;
	}
	return beyond;
}

struct grounds bar_to_reclaim_of(const struct bid *bid, const struct vector *wanted)
{
	struct volcano_scheduler *scheduler = bid->scheduler;
	const struct account *proportion = account_in(bid, "proportion", bid->party),
						 *capacity = account_in(bid, "capacity", bid->party);
	bool asks_allocatable = actions_have(scheduler, RECLAIM_ASKS_ALLOCATABLE);
	struct grounds bar = {0};
	if (proportion && volcano_plugin(scheduler, "proportion",
	                                 asks_allocatable ? "enabledAllocatable" : "enablePreemptive"))
		bar =
			overdraft(bid, GROUND_WOULD_EXCEED_DESERVED, proportion, wanted, &proportion->deserved);
	if (!bar.ground && capacity && asks_allocatable)
		bar = overdraft(bid, GROUND_WOULD_EXCEED_CAPABILITY, capacity, wanted,
		                &capacity->real_capability);
	if (!bar.ground && capacity && volcano_plugin(scheduler, "capacity", "enablePreemptive"))
		bar = capacity_bar(bid, capacity, wanted);
	return bar;
}

struct grounds bar_to_reclaim(const struct bid *bid, task_list tasks)
{
	struct vector wanted = {0};
	EACH(task, tasks)
		vector_add_demand(&wanted, volcano_demand(bid->scheduler, task->shape), 1);
	return bar_to_reclaim_of(bid, &wanted);
}
