#include "rules/kueue/protection.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/kueue/fair_preemption.h"
#include "rules/kueue/plan.h"
#include "rules/model/reports.h"

static struct grounds setting_of(const struct quota_node *queue, const char *setting)
{
	return (struct grounds){
		.ground = GROUND_SETTING, .queue = quota_node_name(queue), .setting = setting};
}

static struct grounds no_lower(const struct workload_state *holder,
                               const struct workload_state *asker)
{
	return (struct grounds){.ground = GROUND_NO_LOWER_PRIORITY,
	                        .value = (double)holder->priority,
	                        .bar = (double)asker->priority};
}

static struct grounds protection_by_share(const struct need *need,
                                          const struct workload_state *holder)
{
	struct contest contest = contest_with(need, holder);
	bool by_initial_share = need->world->kueue->fair_sharing.by_initial_share;
	if (reclaims_untested(need) ||
	    (by_initial_share ? share_compare(contest.ours, contest.theirs) < 0
	                      : share_compare(contest.ours, contest.left) <= 0))
		return (struct grounds){0};
	struct grounds grounds = {.ground = GROUND_NO_LARGER_SHARE,
	                          .queue = quota_node_name(contest.their_side),
	                          .value = contest.theirs.weighted,
	                          .bar = contest.ours.weighted};
	if (share_compare(contest.ours, contest.theirs) < 0) {
		grounds.ground = GROUND_SETTING;
		grounds.setting =
			arena_printf(&need->world->cycle, "a share of %.4g without it, below the job's %.4g",
		                 contest.left.weighted, contest.ours.weighted);
	}
	return grounds;
}

static struct grounds protection_from_borrower(const struct need *need,
                                               const struct workload_state *holder)
{
	const struct workload_state *asker = need->asker;
	const struct cluster_queue *own = asker->queue->object;
	if (is_owed_by(need, holder->queue) || yields_to_borrower(asker, holder))
		return (struct grounds){0};
	if (!own->preempt_to_borrow)
		return setting_of(asker->queue, "borrowWithinCohort: Never, and the job would borrow");
	if (holder->priority >= asker->priority)
		return no_lower(holder, asker);
	return setting_of(asker->queue,
	                  arena_printf(&need->world->cycle, "maxPriorityThreshold: %" PRId64,
	                               own->borrowing_threshold));
}

/* None if it may be evicted. */
static struct grounds protection_of(const struct need *need, const struct workload_state *holder)
{
	const struct workload_state *asker = need->asker;
	const struct cluster_queue *own = asker->queue->object;
	const struct quota_node *shield = shielded_by(need, holder->queue);
	bool is_own = holder->queue == asker->queue;
	if (shield)
		return borrowing_grounds(need, shield);
	if (!(is_own ? own->preempt_within : own->reclaim_within_cohort))
		return setting_of(asker->queue,
		                  is_own ? WITHIN_QUEUE_RULE ": Never" : RECLAIM_RULE ": Never");
	if (!policy_allows(asker, holder))
		return no_lower(holder, asker);
	if (is_own)
		return (struct grounds){0};
	return need->world->kueue->fair_sharing.is_on ? protection_by_share(need, holder)
	                                              : protection_from_borrower(need, holder);
}

static size_t pods_of(const struct workload_state *holder)
{
	size_t pods = 0;
	EACH_AT(set, holder->pod_sets)
		pods += (size_t)set->role->replicas;
	return pods;
}

static void add_protections(const struct need *need, const struct quota_node *queue,
                            struct futile_eviction *futile)
{
	workload_state_list holders = holders_in(need->world, queue);
	EACH(holder, holders) {
		if (!holds_what_is_short(need, holder))
			continue;
		struct grounds grounds = protection_of(need, holder);
		if (grounds.ground)
			add_protection(need->world, futile,
			               (struct protection){holder->job_state, grounds, pods_of(holder)});
		else
			futile->evictable_pods += pods_of(holder);
	}
}

static void add_neighbours(const struct need *need, const struct quota_node *node,
                           struct futile_eviction *futile)
{
	if (node != need->asker->queue)
		add_protections(need, node, futile);
	EACH(child, node->children)
		add_neighbours(need, child, futile);
}

static bool outranks_a_holder(const struct need *need)
{
	workload_state_list holders = holders_in(need->world, need->asker->queue);
	EACH(holder, holders)
		if (holder->priority < need->asker->priority && holds_what_is_short(need, holder))
			return true;
	return false;
}

static struct grounds above_nominal(const struct need *need)
{
	const struct quota_cell *cell = NULL;
	EACH_AT(want, need->wants)
		if (want->is_short && want->amount > want->cell->nominal)
			cell = want->cell;
	if (!cell)
		return (struct grounds){0};
	struct arena *arena = &need->world->cycle;
	return setting_of(cell->node,
	                  arena_printf(arena,
	                               "a nominal quota of only %s %s, and no policy to evict for a "
	                               "job that is larger",
	                               amount_text(arena, cell->resource, quantity_real(cell->nominal)),
	                               cell->resource));
}

bool find_futile_eviction(struct world *world, struct workload_state *workload_state,
                          struct futile_eviction *futile)
{
	const struct cluster_queue *own = workload_state->queue->object;
	struct plan plan = make_plan(world, workload_state, (reservation_list){0});
	*futile = (struct futile_eviction){.by = KUEUE_NAME};
	if (!own->preempt_within && !own->reclaim_within_cohort && !outranks_a_holder(&plan.need))
		return false;
	if (!plan_may_evict(&plan)) {
		futile->barred = above_nominal(&plan.need);
		return futile->barred.ground;
	}
	add_protections(&plan.need, workload_state->queue, futile);
	add_neighbours(&plan.need, quota_root(workload_state->queue), futile);
	return futile->evictable_pods || futile->protections.count;
}

const struct priority_class *least_class_that_admits(struct world *world,
                                                     const struct workload_state *workload_state)
{
	priority_class_list classes =
		workload_classes_above(&world->cycle, world->snapshot, workload_state->priority);
	EACH(higher, classes) {
		struct workload_state *promoted =
			arena_copy(&world->cycle, workload_state, sizeof(*workload_state));
		promoted->priority = higher->value;
		if (make_plan(world, promoted, (reservation_list){0}).victims.count)
			return higher;
	}
	return NULL;
}

bool would_evict_with(struct world *world, const struct workload_state *workload_state,
                      const struct cluster_queue *changed)
{
	struct kueue *kueue = world->kueue;
	struct quota_node *queue = workload_state->queue;
	const struct cluster_queue *real = queue->object;
	queue->object = changed;
	kueue->failures = kueue->trials = (struct map){0};
	bool evicts =
		make_plan(world, arena_copy(&world->cycle, workload_state, sizeof(*workload_state)),
	              (reservation_list){0})
			.victims.count;
	kueue->failures = kueue->trials = (struct map){0};
	queue->object = real;
	return evicts;
}

static void add_rival(struct world *world, struct exposure *exposure, const char *rule,
                      const struct quota_node *queue, int64_t least_priority)
{
	struct arena *arena = &world->cycle;
	EACH_AT(rival, exposure->rivals) {
		if (text_equal(rival->rule, rule) && rival->least_priority == least_priority) {
			string_list_add_once(arena, &rival->queues, queue->name);
			return;
		}
	}
	struct rival rival = {
		.rule = rule, .queue_kind = KIND_CLUSTER_QUEUE, .least_priority = least_priority};
	PUSH(arena, rival.queues, queue->name);
	priority_class_list classes = {0};
	if (least_priority != ANY_PRIORITY)
		classes = workload_classes_above(arena, world->snapshot, least_priority - 1);
	EACH(higher, classes)
		PUSH(arena, rival.classes, higher->meta.name);
	PUSH(arena, exposure->rivals, rival);
}

static bool lists(const struct quota_node *queue, const struct quota_cell *cell)
{
	EACH_AT(group, queue->object->groups)
		EACH_AT(quota, group->flavors)
			if (text_equal(quota->flavor, cell->flavor) &&
			    resources_find(quota->nominal, cell->resource))
				return true;
	return false;
}

/* The rule by which the smallest job of that queue, at the highest priority, could take the cell.
 */
static const char *rule_of_neighbour(struct world *world, struct quota_node *queue,
                                     const struct workload_state *holder,
                                     const struct quota_cell *cell)
{
	struct workload_state asker = {.queue = queue, .priority = INT64_MAX};
	struct quota_claim want = {quota_beside(cell, queue), NULL, 1, true};
	const struct need need = {.world = world, .asker = &asker, .wants = {&want, 1, 1}};
	if (!lists(queue, cell) || protection_of(&need, holder).ground)
		return NULL;
	if (world->kueue->fair_sharing.is_on)
		return reclaims_untested(&need) ? RECLAIM_RULE : FAIR_SHARING_RULE;
	return is_owed_by(&need, holder->queue) ? RECLAIM_RULE : BORROW_RULE;
}

static void add_neighbouring_rivals(struct world *world, struct quota_node *node,
                                    const struct workload_state *holder, struct exposure *exposure)
{
	EACH(child, node->children)
		add_neighbouring_rivals(world, child, holder, exposure);
	if (node->is_cohort || node == holder->queue)
		return;
	EACH_AT(claim, holder->held) {
		const char *rule =
			claim->amount ? rule_of_neighbour(world, node, holder, claim->cell) : NULL;
		bool takes_any = text_equal(node->object->reclaim_within_cohort, "Any") &&
		                 !text_equal(rule, BORROW_RULE);
		if (rule)
			add_rival(world, exposure, rule, node, takes_any ? ANY_PRIORITY : holder->priority + 1);
	}
}

static const char *unread_input(const struct world *world, const struct workload_state *holder)
{
	const struct snapshot *snapshot = world->snapshot;
	if (!holder->queue ||
	    (holder->queue->parent && !snapshot_covers(snapshot, KIND_CLUSTER_QUEUE, NULL)))
		return "the ClusterQueues";
	if (holder->queue->parent && !snapshot_covers(snapshot, KIND_COHORT, NULL))
		return "the Cohorts";
	return NULL;
}

void add_kueue_exposure(struct world *world, const struct job_state *job_state,
                        exposure_list *exposures)
{
	const struct workload_state *holder = job_state->workload_state;
	if (!holder || holder->standing != ADMITTED)
		return;
	struct exposure exposure = {.by = KUEUE_NAME, .unread = unread_input(world, holder)};
	const struct quota_node *queue = exposure.unread ? NULL : holder->queue;
	const struct quota_cell *shown = NULL;
	EACH_AT(claim, holder->held) {
		int order = shown ? COMPARE(quota_is_borrowing(claim->cell), quota_is_borrowing(shown)) : 1;
		if (claim->amount && (order > 0 || (!order && resource_is_extended(claim->cell->resource))))
			shown = claim->cell;
	}
	if (queue && shown)
		exposure.borrowing = usage_grounds(shown);
	if (queue && queue->object->preempt_within)
		add_rival(world, &exposure, WITHIN_QUEUE_RULE, queue, holder->priority + 1);
	else if (queue)
		PUSH(&world->cycle, exposure.protections, setting_of(queue, WITHIN_QUEUE_RULE ": Never"));
	if (queue)
		add_neighbouring_rivals(world, (struct quota_node *)quota_root(queue), holder, &exposure);
	PUSH(&world->cycle, *exposures, exposure);
}

static const char *rule_reported(const struct condition *preempted)
{
	static const struct {
		const char *reason, *phrase, *rule;
	} rules[] = {
		{"InClusterQueue", "due to prioritization in the ClusterQueue", WITHIN_QUEUE_RULE},
		{"InCohortReclaimWhileBorrowing", "while borrowing", BORROW_RULE},
		{"InCohortReclamation", "due to reclamation within the cohort", RECLAIM_RULE},
		{"InCohortFairSharing", "due to Fair Sharing within the cohort", FAIR_SHARING_RULE},
	};
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (text_equal(preempted->reason, rules[i].reason) ||
		    message_says(preempted->message, rules[i].phrase))
			return rules[i].rule;
	return NULL;
}

/* Once it has quota again the condition is False, and still tells of the last time. */
bool find_past_kueue_eviction(struct world *world, const struct job_state *job_state,
                              struct past_eviction *past)
{
	const struct workload *workload =
		job_state->workload_state ? job_state->workload_state->workload : NULL;
	const struct condition *preempted =
		workload ? object_condition(&workload->meta, "Preempted") : NULL;
	const char *rule = preempted ? rule_reported(preempted) : NULL;
	if (!preempted || !rule)
		return false;
	*past = (struct past_eviction){
		.by = KUEUE_NAME,
		.rule = rule,
		.beneficiary =
			job_with_uid(world, word_after(&world->cycle, preempted->message, "JobUID: ")),
		.when = text_equal(preempted->status, "True") ? preempted->since : 0};
	if (!past->beneficiary)
		past->beneficiary =
			job_with_uid(world, word_after(&world->cycle, preempted->message, "(UID: "));
	return true;
}
