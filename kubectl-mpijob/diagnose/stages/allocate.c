/* The allocate stage: whether the gang is whole, and whether its queue lets its pods be placed. */

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/devices.h"
#include "kubectl-mpijob/diagnose/stages/placement.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_plugins.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "kubectl-mpijob/diagnose/stages/steps.h"
#include "kubectl-mpijob/diagnose/stages/volcano_eviction.h"
#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"
#include "kubectl-mpijob/diagnose/stages/volcano_topology.h"
#include "kubectl-mpijob/diagnose/stages/volumes.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/kube_scheduler/refusals.h"
#include "rules/kueue/refusals.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/network.h"
#include "rules/volcano/predicates.h"
#include "rules/volcano/refusals.h"

static void propose_smaller_gang(struct findings *findings, struct cause *cause,
                                 const struct gang *gang, int64_t members)
{
	const struct job *job = findings->job_state->job;
	const struct node *value = node_new_integer(findings->arena, members);
	if (members < 1)
		return;
	if (job && job->own_group && findings->job_state->hold &&
	    findings->job_state->hold->reason == HOLD_DEPENDENCY)
		propose_starting_together(findings, cause);
	if (job && job->own_group && gang->group->meta.proposed)
		return;
	if (!job || job->type->has_steps || job->type->group == GROUP_NEVER ||
	    gang != job_own_gang(findings->job_state)) {
		add_edit(
			findings,
			add_remedy(findings, cause, BY_OWNER, "set the group's minMember to %" PRId64, members),
			EDIT_PATCH, gang->group->meta.proposed ? NULL : &gang->group->meta, "/spec/minMember",
			value);
		return;
	}
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "set minAvailable to %" PRId64, members);
	edit_policy(findings, remedy, "minAvailable", value);
	EACH_AT(role, job->roles)
		if (job->type->pods.run_at_minimum && job_missing_pods(findings->job_state, role))
			add_edit(findings, remedy, EDIT_PATCH, &job->meta,
			         say(findings, "%s/minAvailable", role->pointer),
			         node_new_integer(findings->arena, 0));
}

static const char *shortfall_text(struct findings *findings, const struct gang_shortfall *lack)
{
	const struct job_state *job_state = findings->job_state;
	const struct role *waiting = job_state->hold && job_state->hold->reason == HOLD_DEPENDENCY
	                                 ? job_state->hold->role
	                                 : NULL;
	if (lack->reason == GANG_LACKS_SUBGROUPS)
		return say(findings,
		           "its gang needs %" PRId64 " subgroups of policy \"%s\" and has %" PRId64,
		           lack->needs, lack->name, lack->has);
	if (waiting && job_pod_count(job_state->job) >= lack->needs)
		return say(findings, "its gang needs the %s, which is created only once the other pods run",
		           role_is_launcher(job_state->job, waiting)
		               ? "launcher"
		               : role_place(findings->arena, job_state->job, waiting));
	if (lack->reason == GANG_LACKS_ROLE)
		return say(findings, "its gang needs %" PRId64 " pod%s of task \"%s\" and has %" PRId64,
		           lack->needs, plural((size_t)lack->needs), lack->name, lack->has);
	return say(findings, "its gang needs %" PRId64 " pods and has only %" PRId64, lack->needs,
	           lack->has);
}

static void lack_members(struct findings *findings, const struct refusal *refusal,
                         const struct gang *gang, const struct gang_shortfall *lack)
{
	const struct job_state *job_state = findings->job_state;
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	int64_t members =
		(int64_t)(count_tasks(gang->tasks, TASK_PENDING) + count_tasks(gang->tasks, TASK_BOUND));
	struct cause *cause = add_cause(findings, refusal, "%s", shortfall_text(findings, lack));
	cause->heading =
		say(findings, "PodGroup \"%s\": minMember %" PRId64 ", %" PRId64 " pod%s",
	        gang->group->meta.name, gang->group->min_member, members, plural((size_t)members));
	EACH(task, gang->tasks) {
		if (task->state != TASK_PENDING || scheduler_sees_pending(scheduler, task) ||
		    gang->group->meta.kind != KIND_POD_GROUP)
			continue;
		add_detail(findings, cause, "Volcano does not count the %s, whose schedulerName is \"%s\"",
		           task_noun(findings, task), task_scheduler(task));
		if (task->role)
			edit_template(
				findings,
				add_remedy(findings, cause, BY_OWNER,
			               "submit it again with one scheduler for every pod"),
				task->role, "/spec/schedulerName",
				node_new_string(findings->arena, say(findings, "%s", scheduler->names.items[0])));
		return;
	}
	propose_smaller_gang(findings, cause, gang, members);
	if (job_state->job && job_state->job->launcher_waits_for_workers && job_state->hold)
		add_edit(findings,
		         add_remedy(findings, cause, BY_OWNER, "have the launcher created at once"),
		         EDIT_PATCH, job_state->subject, "/spec/launcherCreationPolicy",
		         node_new_string(findings->arena, "AtStartup"));
	if (!cause->remedies.count)
		add_remedy(findings, cause, BY_OWNER, "create the group's pods, or delete the group");
}

static void examine_gates(struct findings *findings)
{
	struct refusal refusal;
	if (!find_scheduling_gate(findings->job_state, &refusal))
		return;
	struct cause *cause =
		add_cause(findings, &refusal, "its pods wait at the scheduling gate \"%s\"", refusal.rule);
	add_remedy(findings, cause, BY_OWNER,
	           "have the controller that set the gate remove it, or submit the job without it");
}

/* A group that is over a capability at enqueue is over it again when its pods are tried. */
static bool repeats_enqueue(const struct findings *findings, const struct limit_refusal *refused)
{
	EACH(known, findings->diagnosis->causes)
		EACH_AT(row, refused->test->rows)
			if (known->id == CAUSE_QUEUE_CAPABILITY && refused->exceeds_capability &&
			    row->is_short && text_equal(known->resource, row->resource))
				return true;
	return false;
}

static void record_test(struct findings *findings, const struct limit_test *test)
{
	if (findings->in_depth && test->rows.count)
		add_working(findings, (struct working){STAGE_ALLOCATE,
		                                       say(findings, "%s, for queue \"%s\"", test->plugin,
		                                           test->queue->meta.name),
		                                       limit_table(findings, test, STAGE_ALLOCATE, false)});
}

/* Returns false where the queue may refuse the pods, and no cause says so. */
static bool examine_limits(struct findings *findings, const struct gang *gang, task_list needed)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	struct limit_test test =
		allocatable_test(scheduler->session, &findings->world->cycle, gang, needed);
	if (!test.failed) {
		record_test(findings, &test);
		return true;
	}
	struct limit_refusal refused =
		limit_refusal(scheduler, findings->job_state, STAGE_ALLOCATE, &test);
	if (repeats_enqueue(findings, &refused))
		return true;
	record_test(findings, &test);
	if (!refused.is_guess)
		add_limit_cause(findings, &refused);
	return !refused.is_guess;
}

/* Returns as examine_limits does. */
static bool examine_queue(struct findings *findings, const struct gang *gang, task_list needed)
{
	const struct job_state *job_state = findings->job_state;
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct session *session = scheduler->session;
	const struct account *account = queue_account(session->main, gang_queue(findings->world, gang));
	const struct task *idle =
		scheduler->config_is_known ? task_without_action(scheduler, needed) : NULL;
	if (idle) {
		struct outage outage = action_outage(
			job_state, task_is_best_effort(scheduler, idle) ? "backfill" : "allocate");
		add_action_cause(findings, &outage,
		                 say(findings, "which places its %s", task_noun(findings, idle)));
	}
	if (!account || job_state->waived & WAIVE_SCHEDULER)
		return true;
	if (session->stop.reason) {
		struct outage outage = stop_outage(scheduler, job_state, STAGE_ALLOCATE);
		add_outage_cause(findings, &outage);
		return true;
	}
	if (session->main->plugin && queue_blocks_as_closed(session->rules, account->queue)) {
		struct refusal closed = queue_closed(scheduler, job_state, account->queue);
		add_closed_cause(findings, &closed, account->queue);
	}
	return examine_limits(findings, gang, needed);
}

static void share_failures(struct findings *findings)
{
	struct refusal refusal = failures_shared(findings->job_state);
	const struct job *job = findings->job_state->job;
	struct cause *cause = add_cause(findings, &refusal, "no one node matches all its kinds of pod");
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "submit it again with a role on each pod template");
	for (size_t i = 0; job && i < job->roles.count; i++)
		edit_template(findings, remedy, &job->roles.items[i],
		              pointer_below(findings->arena, "/metadata/annotations", VOLCANO_ROLE_KEY),
		              node_new_string(findings->arena, job->roles.items[i].name));
}

static void examine_volcano_gang(struct findings *findings, struct gang *gang)
{
	struct world *world = findings->world;
	struct volcano_scheduler *scheduler = findings->scheduler = volcano_for_gang(world, gang);
	size_t known = findings->diagnosis->causes.count;
	struct gang_shortfall lack = gang_invalidity(scheduler, gang);
	if (lack.reason && (findings->job_state->job ||
	                    was_read(findings, &findings->diagnosis->unread, KIND_POD, false))) {
		struct refusal refusal = incomplete_gang(world, findings->job_state, gang);
		allow_for_stand_in(scheduler, &refusal);
		lack_members(findings, &refusal, gang, &lack);
	}
	task_list needed = gang_needed_tasks(&world->cycle, scheduler, gang);
	if (!needed.count)
		return;
	struct node_policy policy = volcano_node_policy(scheduler, gang);
	bool is_decided = examine_queue(findings, gang, needed);
	if (shared_failures_leave_no_node(scheduler, &policy, needed))
		share_failures(findings);
	bool fits = examine_placement(findings, &policy, needed);
	if (examine_network(findings, gang, fits) && fits && is_decided &&
	    !gang_is_confined(scheduler, gang))
		note_possible_placement(findings, &policy, needed);
	if (known == findings->diagnosis->causes.count)
		examine_early_promise(findings, gang);
	if (known == findings->diagnosis->causes.count &&
	    scheduler->rules.felt & BIT(FIRST_MISFIT_ENDS_TURN))
		examine_placement(findings, &policy,
		                  tasks_in_state(&world->cycle, gang->tasks, TASK_PENDING));
	note_scope(findings, known);
	explain_no_eviction(findings, known, gang);
}

static void examine_kube_placement(struct findings *findings, task_list pending)
{
	examine_elastic_quota(findings, pending);
	if (examine_placement(findings, &kube_scheduler_policy, pending))
		note_possible_placement(findings, &kube_scheduler_policy, pending);
}

static void examine_coscheduling(struct findings *findings, const struct gang *gang,
                                 task_list pending)
{
	struct refusal refusal;
	bool is_refused =
		find_coscheduling_refusal(findings->world, findings->job_state, gang, &refusal);
	const struct shortage *shortage = &refusal.shortage;
	size_t known = findings->diagnosis->causes.count;
	if (is_refused && refusal.cause == CAUSE_GANG_INCOMPLETE)
		lack_members(findings, &refusal, gang,
		             &(struct gang_shortfall){GANG_LACKS_PODS, NULL, (int64_t)gang->tasks.count,
		                                      gang->group->min_member});
	examine_kube_placement(findings, pending);
	if (!is_refused || !shortage->resource || known < findings->diagnosis->causes.count)
		return;
	struct cause *cause =
		add_cause(findings, &refusal, "its minResources asks for %s and the cluster has %s free",
	              say_amount(findings, shortage->resource, shortage->wanted),
	              say_units(findings, shortage->resource, shortage->free));
	propose_true_minimum(findings, cause);
}

static void examine_other_pods(struct findings *findings)
{
	struct world *world = findings->world;
	task_list pending = {0};
	EACH(task, findings->job_state->tasks)
		if (task->state == TASK_PENDING && !volcano_sees_pending(world, task) &&
		    !task_is_gated(task))
			PUSH(&world->cycle, pending, task);
	while (pending.count) {
		task_list alike = take_pods_scheduled_alike(world, &pending);
		const struct gang *gang = coscheduled_gang(world, alike.items[0]);
		if (gang) {
			examine_coscheduling(findings, gang, alike);
			continue;
		}
		examine_kube_placement(findings, alike);
		examine_group_label(findings, alike.items[0]);
	}
}

bool examine_allocate(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	note_unmodelled_placement(findings);
	bool gets_devices = examine_device_claims(findings);
	if (job_state->started != NOT_STARTED ||
	    (job_state->tasks.count && !count_tasks(job_state->tasks, TASK_PENDING))) {
		note_placement(findings);
		note_unexplained_volumes(findings);
		return (examine_attachment(findings) && gets_devices) || close_gate(findings, 0);
	}
	examine_gates(findings);
	EACH(gang, job_state->gangs)
		if (gang_is_volcanos(findings->world, gang))
			examine_volcano_gang(findings, gang);
	examine_other_pods(findings);
	examine_attachment(findings);
	note_unexplained_volumes(findings);
	return close_gate(findings, 0);
}
