#include "rules/volcano/victims.h"

#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/order.h"

static bool is_evictable(const struct volcano_scheduler *scheduler, const struct task *task)
{
	const char *marked = text_or(task_annotation(task, "volcano.sh/preemptable"),
	                             label_value(task->labels, "volcano.sh/preemptable"));
	bool is_critical = text_equal(task->job_state->namespace, "kube-system") ||
	                   text_starts(task->shape->spec->priority_class, "system-");
	if (task->state != TASK_BOUND ||
	    (is_critical && config_plugin(&scheduler->config, "conformance")))
		return false;
	return marked ? text_equal(marked, "true")
	              : volcano_has(&scheduler->rules, PREEMPTABLE_BY_DEFAULT);
}

/* gang spares a job's minMember pods; if that leaves its tier no victim, the next tier decides. */
static bool gang_decides(const struct volcano_scheduler *scheduler, const char *hook,
                         const char *decider)
{
	const struct plugin *gang = volcano_plugin(scheduler, "gang", hook),
						*other = volcano_plugin(scheduler, decider, hook);
	return gang && (!other || other->tier == gang->tier);
}

static void take_from(struct session *session, struct gang *victim,
                      const struct account *over_share, bool spares_minimum,
                      struct possible_eviction *eviction, task_list *taken)
{
	size_t before = taken->count;
	int64_t spare = (int64_t)count_tasks(victim->tasks, TASK_BOUND) -
	                (spares_minimum ? victim->group->min_member : 0);
	EACH(task, victim->tasks) {
		if (spare <= 0 || !task->node_state || !is_evictable(session->scheduler, task) ||
		    (over_share && vector_within(&over_share->allocated, &over_share->deserved)))
			continue;
		spare--;
		session_add_allocated(session, victim, volcano_demand(session->scheduler, task->shape), -1);
		world_free_room(session->world, task->node_state, task->shape);
		PUSH(session->arena, *taken, task);
	}
	if (taken->count > before)
		PUSH(session->arena, eviction->victims, taken->items[before]->job_state);
}

static bool fits_now(struct session *session, const struct gang *gang,
                     const struct node_policy *policy, task_list needed)
{
	struct packing now = {.arena = session->arena, .world = session->world, .policy = policy};
	return !allocatable_test(session, session->arena, gang, needed).failed &&
	       packing_exists(&now, batches_of(&now, needed));
}

/* capacity lets a queue reclaim only up to what it deserves. */
static bool may_reclaim(struct session *session, const struct account *own, task_list needed)
{
	struct vector after = own->allocated;
	EACH(task, needed)
		vector_add_demand(&after, volcano_demand(session->scheduler, task->shape), 1);
	EACH_DIMENSION(d, vector_keys(&after) & ~BIT(DIM_PODS))
		if (after.at[d] > own->allocated.at[d] && after.at[d] <= own->deserved.at[d])
			return true;
	return false;
}

/* Listed once a cycle, so that no search walks over the groups that only wait. */
static gang_list placed_gangs(struct session *session)
{
	gang_list *placed = map_get_at(&session->world->of_cycle, session);
	if (placed)
		return *placed;
	placed = NEW(session->arena, gang_list);
	EACH(account, session->main->accounts)
		EACH(gang, account->gangs)
			if (count_tasks(gang->tasks, TASK_BOUND))
				PUSH(session->arena, *placed, gang);
	map_put_at(session->arena, &session->world->of_cycle, session, placed);
	return *placed;
}

bool may_evict_past(const struct volcano_scheduler *scheduler, enum cause_id gate)
{
	return (gate == CAUSE_NODES_FULL || gate == CAUSE_QUEUE_DESERVED ||
	        gate == CAUSE_QUEUE_CAPABILITY) &&
	       (volcano_runs(scheduler, "preempt") || volcano_runs(scheduler, "reclaim"));
}

struct possible_eviction find_eviction(struct session *session, const struct gang *gang,
                                       const struct node_policy *policy, task_list needed)
{
	struct world *world = session->world;
	const struct volcano_scheduler *scheduler = session->scheduler;
	const struct account *own = queue_account(session->main, gang_queue(world, gang));
	struct possible_eviction eviction = {0};
	task_list taken = {0};
	bool preempts = own && volcano_runs(scheduler, "preempt") &&
	                volcano_plugin(scheduler, "priority", "enablePreemptable");
	bool reclaims = own && volcano_runs(scheduler, "reclaim") && may_reclaim(session, own, needed);
	gang_list placed = placed_gangs(session);
	EACH(victim, placed) {
		const struct account *account = queue_account(session->main, gang_queue(world, victim));
		if (account == own && preempts &&
		    gang_priority(session->scheduler, victim) < gang_priority(session->scheduler, gang))
			take_from(session, victim, NULL,
			          gang_decides(scheduler, "enablePreemptable", "priority"), &eviction, &taken);
		if (account != own && reclaims && account->queue->reclaimable)
			take_from(session, victim, account,
			          gang_decides(scheduler, "enableReclaimable", session->main->plugin),
			          &eviction, &taken);
	}
	eviction.pods = taken.count;
	eviction.makes_room = taken.count && fits_now(session, gang, policy, needed);
	EACH(task, taken) {
		session_add_allocated(session, task->gang, volcano_demand(session->scheduler, task->shape),
		                      1);
		vector_add_demand(&task->node_state->used, task->shape->demand, 1);
	}
	return eviction;
}
