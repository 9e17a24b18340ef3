#include "rules/volcano/allocate.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/predicates.h"

static bool tests(const struct session *session, const struct queue_sums *queue_sums,
                  const char *hook)
{
	return queue_sums->plugin && (!volcano_has(session->rules, LIMITS_CAN_BE_DISABLED) ||
	                              volcano_plugin(session->scheduler, queue_sums->plugin, hook));
}

static bool part_fits(struct volcano_rules *rules, const struct demand_part *part,
                      const struct vector *allocated, const struct vector *limit)
{
	int d = part->dimension;
	double room = limit->at[d] - allocated->at[d];
	if (part->amount <= 0 || (d == DIM_PODS && !volcano_has(rules, COMPARES_UNREQUESTED)))
		return true;
	if (!volcano_has(rules, LAST_POD_MAY_OVERSHOOT))
		return part->amount <= room ||
		       (part->amount - room < EPSILON && !volcano_suffers(rules, COMPARES_EXACTLY));
	/* Before there were guarantees, even a scalar that was exactly used up counted as having room.
	 */
	if (d > DIM_PODS && !volcano_has(rules, HAS_GUARANTEE))
		return (limit->scalars | allocated->scalars) & BIT(d) && room >= 0;
	return room >= EPSILON;
}

static const struct vector *limit_of(const struct queue_sums *queue_sums,
                                     const struct account *account)
{
	return text_equal(queue_sums->plugin, "proportion") ? &account->deserved
	                                                    : &account->real_capability;
}

static bool account_is_overused(const struct session *session, const struct queue_sums *queue_sums,
                                const struct account *account)
{
	return text_equal(queue_sums->plugin, "proportion") &&
	       tests(session, queue_sums, "enabledOverused") &&
	       vector_within(&account->deserved, &account->allocated);
}

bool queue_is_overused(const struct session *session, const struct gang *gang)
{
	const struct queue_sums *queue_sums = session_queue_sums(session, "proportion");
	const struct account *account = queue_account(queue_sums, gang_queue(session->world, gang));
	return account && account_is_overused(session, queue_sums, account);
}

bool queue_takes(struct session *session, const struct gang *gang, const struct task *task)
{
	struct demand demand = volcano_demand(session->scheduler, task->shape);
	EACH(queue_sums, session->all_sums) {
		if (!tests(session, queue_sums, "enabledAllocatable"))
			continue;
		const struct account *account = queue_account(queue_sums, gang_queue(session->world, gang));
		for (; account; account = account->parent)
			EACH_AT(part, demand)
				if (!part_fits(session->rules, part, &account->allocated,
				               limit_of(queue_sums, account)))
					return false;
	}
	return true;
}

static struct limit_test test_account(struct session *session, struct arena *arena,
                                      const struct queue_sums *queue_sums,
                                      const struct account *account, task_list tasks)
{
	const struct vector *limit = limit_of(queue_sums, account);
	bool is_overused = account_is_overused(session, queue_sums, account);
	bool tests_pods = tests(session, queue_sums, "enabledAllocatable");
	struct vector allocated = account->allocated, wanted = {0};
	uint64_t short_of = 0;
	EACH(task, tasks) {
		if (task_is_best_effort(session->scheduler, task))
			continue;
		struct demand demand = volcano_demand(session->scheduler, task->shape);
		EACH_AT(part, demand)
			if ((is_overused && part->amount > 0) ||
			    (tests_pods && !part_fits(session->rules, part, &allocated, limit)))
				short_of |= BIT(part->dimension);
		vector_add_demand(&allocated, demand, 1);
		vector_add_demand(&wanted, demand, 1);
	}
	struct limit_test test = {.plugin = queue_sums->plugin,
	                          .account = account,
	                          .queue = account->queue,
	                          .failed = short_of};
	EACH_DIMENSION(d, vector_keys(&wanted))
		if (wanted.at[d] > 0 && (d != DIM_PODS || short_of == BIT(d)))
			PUSH(arena, test.rows,
			     (struct test_row){.resource = session->rules->dimensions->names[d],
			                       .wanted = dimension_units(d, wanted.at[d]),
			                       .allocated = dimension_units(d, account->allocated.at[d]),
			                       .limit = limit->at[d] >= UNLIMITED / 2
			                                    ? INFINITY
			                                    : dimension_units(d, limit->at[d]),
			                       .is_short = short_of & BIT(d)});
	return test;
}

struct limit_test allocatable_test(struct session *session, struct arena *arena,
                                   const struct gang *gang, task_list tasks)
{
	struct limit_test result = {0};
	EACH(queue_sums, session->all_sums) {
		const struct account *leaf = queue_account(queue_sums, gang_queue(session->world, gang));
		for (const struct account *account = leaf; account && queue_sums->plugin;
		     account = account->parent) {
			struct limit_test test = test_account(session, arena, queue_sums, account, tasks);
			if (test.failed)
				return test;
			if (account == leaf)
				result = test;
		}
	}
	return result;
}

const struct task *task_without_action(struct volcano_scheduler *scheduler, task_list tasks)
{
	EACH(task, tasks)
		if (!volcano_runs(scheduler,
		                  task_is_best_effort(scheduler, task) ? "backfill" : "allocate"))
			return task;
	return NULL;
}

bool queue_is_shut(const struct session *session, const struct gang *gang)
{
	return session->stop.reason ||
	       (session->main->plugin &&
	        queue_blocks_as_closed(session->rules, gang_account(session, gang)->queue));
}

static bool queue_allows(struct session *session, const struct gang *gang, task_list tasks)
{
	bool is_shut = queue_is_shut(session, gang);
	EACH(task, tasks)
		if (is_shut && !task_is_best_effort(session->scheduler, task))
			return false;
	return !task_without_action(session->scheduler, tasks) &&
	       !allocatable_test(session, session->arena, gang, tasks).failed;
}

static void account_for(struct session *session, const struct gang *gang, task_list tasks,
                        double sign)
{
	EACH(task, tasks)
		session_add_allocated(session, gang, volcano_demand(session->scheduler, task->shape), sign);
}

/* Pod by pod, for a group that can be ready without all of its pods. */
static task_list place_some(struct session *session, struct gang *gang,
                            const struct node_policy *policy, task_list pending)
{
	task_list placed = {0};
	const struct pod_shape *refused = NULL;
	EACH(task, pending) {
		task_list one = {&task, 1, 1};
		if (task->shape == refused)
			continue;
		refused = task->shape;
		if (!queue_allows(session, gang, one))
			continue;
		if (place_one(session->world, policy, task)) {
			account_for(session, gang, one, 1);
			PUSH(session->arena, placed, task);
			refused = NULL;
		} else if (!gang_is_ready(session->scheduler, gang) &&
		           volcano_suffers(session->rules, FIRST_MISFIT_ENDS_TURN)) {
			break;
		}
	}
	return placed;
}

task_list allocate_pods(struct session *session, struct gang *gang,
                        const struct node_policy *policy, task_list pending, bool may_do_with_fewer)
{
	if (queue_allows(session, gang, pending) && place_together(session->world, policy, pending)) {
		account_for(session, gang, pending, 1);
		return pending;
	}
	return may_do_with_fewer ? place_some(session, gang, policy, pending) : (task_list){0};
}

void deallocate_pods(struct session *session, const struct gang *gang, task_list placed)
{
	account_for(session, gang, placed, -1);
	EACH(task, placed)
		world_unbind(session->world, task);
}

bool allocate_gang(struct session *session, struct gang *gang)
{
	struct world *world = session->world;
	task_list pending = gang_pending_tasks(session->arena, session->scheduler, gang), placed = {0};
	if (!pending.count || gang_invalidity(session->scheduler, gang).reason)
		return false;
	struct node_policy policy = volcano_node_policy(session->scheduler, gang);
	if (shared_failures_leave_no_node(session->scheduler, &policy, pending))
		return false;
	if (queue_allows(session, gang, pending) && job_may_find_room(world, gang->job_state)) {
		if (place_together(world, &policy, pending))
			placed = pending;
		else
			job_found_no_room(world, gang->job_state);
		account_for(session, gang, placed, 1);
	}
	size_t members = count_tasks(gang->tasks, TASK_BOUND) +
	                 count_tasks(gang->tasks, TASK_SUCCEEDED) + pending.count;
	bool may_do_with_fewer = (int64_t)members > gang->group->min_member ||
	                         !volcano_plugin(session->scheduler, "gang", "enableJobReady");
	if (!placed.count && may_do_with_fewer)
		placed = place_some(session, gang, &policy, pending);
	if (gang_is_ready(session->scheduler, gang))
		return placed.count;
	deallocate_pods(session, gang, placed);
	return false;
}
