#include "rules/volcano/cycle.h"

#include "core/base/text.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/allocate_domains.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/evictions.h"
#include "rules/volcano/network.h"
#include "rules/volcano/order.h"

static const struct network_topology *annotated_topology(struct world *world,
                                                         const struct task *task)
{
	const char *mode = task_annotation(task, TOPOLOGY_MODE_ANNOTATION),
			   *tier = task_annotation(task, TOPOLOGY_TIER_ANNOTATION);
	struct network_topology topology = {.tier = NO_TIER,
	                                    .is_soft = text_equal_ignoring_case(mode, "soft")};
	if ((!mode && !tier) ||
	    !(action_switches(world->volcano->release) & BIT(GROUP_READS_TOPOLOGY_ANNOTATIONS)))
		return NULL;
	text_to_integer(tier, &topology.tier);
	return pool_bytes(&world->pool, &topology, sizeof(topology));
}

/* The controller gives a pod with no group one of minMember 1, shared with its siblings. */
static struct gang *implicit_gang(struct world *world, const struct task *task)
{
	struct job_state *job_state = task->job_state;
	const struct job *job = job_state->job;
	bool is_step = job && job->type->has_steps && task->role;
	bool is_own_job = job && job->type->child && role_runs_as_batch_job(job, task->role);
	const char *name =
		arena_printf(world->arena, "podgroup-%s%s", text_or(job_state->subject->uid, "<uid>"),
	                 is_step      ? arena_printf(world->arena, "-%s", task->role->name)
	                 : is_own_job ? job->type->child_suffix
	                              : "");
	EACH(gang, job_state->gangs)
		if (text_equal(gang->group->meta.name, name))
			return gang;
	struct pod_group *group = NEW(world->arena, struct pod_group);
	*group =
		(struct pod_group){.meta = {.kind = KIND_POD_GROUP,
	                                .proposed = true,
	                                .name = name,
	                                .namespace = job_state->namespace},
	                       .min_member = 1,
	                       .min_resources = volcano_pod_minimum(world->arena, task->shape->spec,
	                                                            world->volcano->release),
	                       .queue = text_or(task_annotation(task, VOLCANO_QUEUE_ANNOTATION),
	                                        volcano_fallback_queue(world, job_state->namespace)),
	                       .priority_class = task->shape->spec->priority_class,
	                       .topology = annotated_topology(world, task)};
	return world_add_gang(world, job_state, group);
}

static void group_loose_pods(struct world *world)
{
	EACH(task, world->tasks) {
		if (task->gang || !volcano_sees_pending(world, task) ||
		    task_annotation(task, VOLCANO_GROUP_ANNOTATION))
			continue;
		if (volcano_groups_pods_of(world, task_scheduler(task)) ||
		    task->job_state->waived & WAIVE_OPERATOR)
			world_join_gang(world, task, implicit_gang(world, task));
	}
}

bool volcano_can_enqueue(const struct volcano_scheduler *scheduler)
{
	return volcano_runs(scheduler, "enqueue") ||
	       (volcano_runs(scheduler, "allocate") &&
	        volcano_has(&scheduler->rules, ALLOCATE_CAN_ENQUEUE));
}

static bool is_pending(const struct gang *gang)
{
	return gang->phase == GANG_PENDING;
}

static bool awaits_placement(const struct gang *gang)
{
	return (gang->phase == GANG_INQUEUE || gang->phase == GANG_RUNNING) &&
	       count_tasks(gang->tasks, TASK_PENDING);
}

static bool is_own(const struct session *session, const struct gang *gang)
{
	return volcano_for_gang(session->world, gang) == session->scheduler;
}

static void set_inqueue(struct world *world, struct gang *gang, const struct vote *vote)
{
	gang->phase = GANG_INQUEUE;
	gang->admitting_vote = vote ? vote_kept(world->arena, vote) : NULL;
	world->changes++;
}

/* A group names no scheduler, so each of them votes on every group, and one vote for it is enough.
 */
static void enqueue(struct session *session)
{
	const struct volcano_scheduler *scheduler = session->scheduler;
	struct lineup lineup = lineup_of(session, is_pending);
	for (struct gang *gang; (gang = lineup_next(&lineup));) {
		if (!session_serves(session, gang)) {
			check_quota_crash(session, gang); /* that may be why it is down */
			continue;
		}
		const struct vote *vote =
			volcano_runs(scheduler, "enqueue") ? enqueue_vote(session, gang) : NULL;
		bool passes = vote ? vote->passed : volcano_can_enqueue(scheduler);
		if (is_own(session, gang))
			gang->vote = vote;
		else if (!scheduler->config_is_known)
			continue;
		if (passes && session_serves(session, gang))
			set_inqueue(session->world, gang, vote);
	}
}

static void allocate(struct session *session)
{
	struct lineup lineup = lineup_of(session, awaits_placement);
	for (struct gang *gang; (gang = lineup_next(&lineup));) {
		bool (*place)(struct session *, struct gang *) =
			gang_is_confined(session->scheduler, gang) ? allocate_in_domains : allocate_gang;
		if (!session_serves(session, gang) || !place(session, gang))
			continue;
		size_t placed =
			count_tasks(gang->tasks, TASK_BOUND) + count_tasks(gang->tasks, TASK_SUCCEEDED);
		if ((int64_t)placed >= gang->group->min_member)
			gang->phase = GANG_RUNNING;
		session->world->changes++;
	}
}

static void note_early_promises(struct draft *draft, size_t first, const char *action)
{
	struct session *session = draft->session;
	for (size_t i = first; i < draft->moves.count && draft->precedes_allocate; i++)
		if (draft->moves.items[i].task->trial_node)
			map_put_at(session->arena, &session->promised_early, draft->moves.items[i].task->gang,
			           action);
}

static void allocate_and_evict(struct session *session)
{
	struct draft *draft = draft_open(session);
	EACH(name, session->scheduler->config.actions) {
		size_t first = draft->moves.count;
		if (evicting_action_named(name)) {
			run_evicting_action(draft, evicting_action_named(name), awaits_placement);
			note_early_promises(draft, first, name);
		} else if (text_equal(name, "allocate")) {
			allocate(session);
			draft_note_allocate(draft);
			await_terminating_pods(draft, awaits_placement);
		}
	}
	draft_carry_out(draft);
}

void volcano_cycle(struct world *world)
{
	group_loose_pods(world);
	EACH(gang, world->gangs) {
		gang->vote = NULL;
		/* With a minimum of no pods a group counts as running, whatever the vote. */
		if (is_pending(gang) &&
		    (gang->group->min_member <= 0 || gang->job_state->waived & WAIVE_ENQUEUE))
			set_inqueue(world, gang, NULL);
	}
	EACH(scheduler, world->volcano->schedulers) {
		struct session *session = session_open(scheduler);
		enqueue(session);
		if (evicting_actions(scheduler).count && volcano_runs(scheduler, "allocate"))
			allocate_and_evict(session);
		else
			allocate(session);
	}
}
