/* The allocate stage: whether the gang is whole, and whether its queue lets its pods be placed. */

#include <inttypes.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/eviction.h"
#include "kubectl-mpijob/diagnose/halts.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/placement.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "kubectl-mpijob/diagnose/scheduler_plugins.h"
#include "rules/nodes/kube_scheduler.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/predicates.h"

static void propose_smaller_gang(struct inquiry *inquiry, struct cause *cause,
                                 const struct gang *gang, int64_t members)
{
	const struct job *job = inquiry->work->job;
	const struct node *value = node_new_integer(inquiry->arena, members);
	if (members < 1)
		return;
	if (!job || job->api == JOB_BATCH || gang != work_own_gang(inquiry->work)) {
		add_edit(
			inquiry,
			add_remedy(inquiry, cause, BY_OWNER, "set the group's minMember to %" PRId64, members),
			EDIT_PATCH, gang->group->meta.proposed ? NULL : &gang->group->meta, "/spec/minMember",
			value);
		return;
	}
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_OWNER, "set minAvailable to %" PRId64, members);
	edit_policy(inquiry, remedy, "minAvailable", value);
	EACH_AT(role, job->roles)
		if (job->api == JOB_VOLCANO && work_missing_pods(inquiry->work, role))
			add_edit(inquiry, remedy, EDIT_PATCH, &job->meta,
			         say(inquiry, "%s/minAvailable", role->pointer),
			         node_new_integer(inquiry->arena, 0));
}

static const char *shortfall_text(struct inquiry *inquiry, const struct gang_shortfall *lack)
{
	const struct work *work = inquiry->work;
	const struct role *waiting =
		work->hold && work->hold->reason == HOLD_DEPENDENCY ? work->hold->role : NULL;
	if (lack->reason == GANG_LACKS_SUBGROUPS)
		return say(inquiry,
		           "its gang needs %" PRId64 " subgroups of policy \"%s\" and has %" PRId64,
		           lack->needs, lack->name, lack->has);
	if (waiting && job_pod_count(work->job) >= lack->needs)
		return say(inquiry, "its gang needs the %s, which is created only once the other pods run",
		           job_is_mpi(work->job) ? "launcher" : say(inquiry, "task \"%s\"", waiting->name));
	if (lack->reason == GANG_LACKS_ROLE)
		return say(inquiry, "its gang needs %" PRId64 " pod%s of task \"%s\" and has %" PRId64,
		           lack->needs, plural((size_t)lack->needs), lack->name, lack->has);
	return say(inquiry, "its gang needs %" PRId64 " pods and has only %" PRId64, lack->needs,
	           lack->has);
}

static void lack_members(struct inquiry *inquiry, const struct gang *gang,
                         const struct gang_shortfall *lack)
{
	const struct work *work = inquiry->work;
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	int64_t members =
		(int64_t)(count_tasks(gang->tasks, TASK_PENDING) + count_tasks(gang->tasks, TASK_BOUND));
	struct cause *cause =
		add_cause(inquiry, CAUSE_GANG_INCOMPLETE, STAGE_ALLOCATE, subject_reference(inquiry), NULL,
	              "%s", shortfall_text(inquiry, lack));
	cause->heading =
		say(inquiry, "PodGroup \"%s\": minMember %" PRId64 ", %" PRId64 " pod%s",
	        gang->group->meta.name, gang->group->min_member, members, plural((size_t)members));
	cause->is_permanent =
		work->job && (snapshot_covers(inquiry->world->snapshot, KIND_POD, work->namespace) ||
	                  gang->group->min_member > job_pod_count(work->job));
	EACH(task, gang->tasks) {
		if (task->state != TASK_PENDING || scheduler_sees_pending(scheduler, task) ||
		    gang->group->meta.kind != KIND_POD_GROUP)
			continue;
		add_detail(inquiry, cause, "Volcano does not count the %s, whose schedulerName is \"%s\"",
		           task_noun(inquiry, task), task_scheduler(task));
		if (task->role)
			edit_template(
				inquiry,
				add_remedy(inquiry, cause, BY_OWNER,
			               "submit it again with one scheduler for every pod"),
				task->role, "/spec/schedulerName",
				node_new_string(inquiry->arena, say(inquiry, "%s", scheduler->names.items[0])));
		return;
	}
	propose_smaller_gang(inquiry, cause, gang, members);
	if (work->job && work->job->launcher_waits_for_workers && work->hold)
		add_edit(inquiry, add_remedy(inquiry, cause, BY_OWNER, "have the launcher created at once"),
		         EDIT_PATCH, work->subject, "/spec/launcherCreationPolicy",
		         node_new_string(inquiry->arena, "AtStartup"));
	if (!cause->remedies.count)
		add_remedy(inquiry, cause, BY_OWNER, "create the group's pods, or delete the group");
}

static void examine_gates(struct inquiry *inquiry)
{
	EACH(task, inquiry->work->tasks) {
		if (task->state != TASK_PENDING || !task_is_gated(task))
			continue;
		struct cause *cause =
			add_cause(inquiry, CAUSE_SUSPENDED, STAGE_JOB, subject_reference(inquiry), NULL,
		              "its pods wait at the scheduling gate \"%s\"",
		              task->shape->spec->scheduling_gates.items[0]);
		add_remedy(inquiry, cause, BY_OWNER,
		           "have the controller that set the gate remove it, or submit the job without it");
		return;
	}
}

static void examine_queue(struct inquiry *inquiry, const struct gang *gang, task_list needed)
{
	struct world *world = inquiry->world;
	struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	struct session *session = scheduler->session;
	const struct account *account = ledger_account(session->main, gang_queue(world, gang));
	const struct task *idle =
		scheduler->config_is_known ? task_without_action(scheduler, needed) : NULL;
	if (idle)
		add_action_cause(inquiry, STAGE_ALLOCATE,
		                 task_is_best_effort(scheduler, idle) ? "backfill" : "allocate",
		                 say(inquiry, "which places its %s", task_noun(inquiry, idle)));
	if (!account || inquiry->work->waived & WAIVE_SCHEDULER)
		return;
	if (session->halt.reason) {
		add_halt_cause(inquiry, STAGE_ALLOCATE, &session->halt);
		return;
	}
	if (session->main->plugin && queue_blocks_as_closed(session->rules, account->queue))
		add_closed_cause(inquiry, account->queue);
	struct limit_test test = allocatable_test(session, &world->cycle, gang, needed);
	if (inquiry->in_depth && test.rows.count)
		add_working(inquiry, (struct working){STAGE_ALLOCATE,
		                                      say(inquiry, "%s, for queue \"%s\"", test.plugin,
		                                          test.account->queue->meta.name),
		                                      limit_table(inquiry, &test, STAGE_ALLOCATE, false)});
	if (test.failed)
		add_limit_cause(inquiry, STAGE_ALLOCATE, &test);
}

static void share_failures(struct inquiry *inquiry)
{
	const struct job *job = inquiry->work->job;
	struct cause *cause =
		add_cause(inquiry, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE, subject_reference(inquiry), NULL,
	              "no one node matches all its kinds of pod");
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_OWNER, "submit it again with a role on each pod template");
	for (size_t i = 0; job && i < job->roles.count; i++)
		edit_template(inquiry, remedy, &job->roles.items[i],
		              pointer_below(inquiry->arena, "/metadata/annotations", VOLCANO_ROLE_KEY),
		              node_new_string(inquiry->arena, job->roles.items[i].name));
}

static void examine_volcano_gang(struct inquiry *inquiry, const struct gang *gang)
{
	struct world *world = inquiry->world;
	struct volcano_scheduler *scheduler = inquiry->scheduler = volcano_for_gang(world, gang);
	size_t known = inquiry->diagnosis->causes.count;
	struct gang_shortfall lack = gang_invalidity(scheduler, gang);
	if (lack.reason &&
	    (inquiry->work->job || was_read(inquiry, &inquiry->diagnosis->unread, KIND_POD, false)))
		lack_members(inquiry, gang, &lack);
	task_list needed = gang_needed_tasks(&world->cycle, scheduler, gang);
	if (!needed.count)
		return;
	struct node_policy policy = volcano_node_policy(scheduler, gang);
	examine_queue(inquiry, gang, needed);
	if (shared_failures_leave_no_node(scheduler, &policy, needed))
		share_failures(inquiry);
	examine_placement(inquiry, &policy, needed);
	if (known == inquiry->diagnosis->causes.count &&
	    scheduler->rules.felt & BIT(FIRST_MISFIT_ENDS_TURN))
		examine_placement(inquiry, &policy,
		                  tasks_in_state(&world->cycle, gang->tasks, TASK_PENDING));
	note_scope(inquiry, known);
	for (size_t i = known; i < inquiry->diagnosis->causes.count && inquiry->in_depth; i++)
		if (consider_eviction(inquiry, inquiry->diagnosis->causes.items[i], gang, &policy, needed))
			break;
}

static void examine_coscheduling(struct inquiry *inquiry, const struct gang *gang,
                                 task_list pending)
{
	struct group_refusal refusal = coscheduling_refusal(inquiry->world, gang);
	size_t known = inquiry->diagnosis->causes.count;
	int d = refusal.dimension;
	const char *resource = inquiry->world->dimensions.names[d];
	if (refusal.reason == GROUP_LACKS_PODS)
		lack_members(inquiry, gang,
		             &(struct gang_shortfall){GANG_LACKS_PODS, NULL, (int64_t)gang->tasks.count,
		                                      gang->group->min_member});
	examine_elastic_quota(inquiry, pending);
	examine_placement(inquiry, &kube_scheduler_policy, pending);
	if (refusal.reason != GROUP_LACKS_RESOURCES || known < inquiry->diagnosis->causes.count)
		return;
	struct cause *cause = add_cause(
		inquiry, refusal.wanted > refusal.limit ? CAUSE_NODES_TOO_SMALL : CAUSE_NODES_FULL,
		STAGE_ALLOCATE, NULL, resource, "its minResources asks for %s and the cluster has %s free",
		say_amount(inquiry, resource, dimension_units(d, refusal.wanted)),
		say_number(inquiry, resource, dimension_units(d, refusal.limit - refusal.used)));
	struct remedy *remedy = add_remedy(inquiry, cause, BY_OWNER,
	                                   "remove minResources, which asks for more than the pods do");
	if (inquiry->work->job && inquiry->work->job->policy.min_resources.items)
		edit_policy(inquiry, remedy, "minResources", NULL);
}

static void examine_other_pods(struct inquiry *inquiry)
{
	struct world *world = inquiry->world;
	task_list pending = {0};
	EACH(task, inquiry->work->tasks)
		if (task->state == TASK_PENDING && !volcano_sees_pending(world, task) &&
		    !task_is_gated(task))
			PUSH(&world->cycle, pending, task);
	while (pending.count) {
		task_list alike = take_pods_scheduled_alike(world, &pending);
		const struct gang *gang = coscheduled_gang(world, alike.items[0]);
		if (gang) {
			examine_coscheduling(inquiry, gang, alike);
			continue;
		}
		examine_elastic_quota(inquiry, alike);
		examine_placement(inquiry, &kube_scheduler_policy, alike);
		examine_group_label(inquiry, alike.items[0]);
	}
}

bool examine_allocate(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	doubt_placement(inquiry);
	if (work->started != NOT_STARTED ||
	    (work->tasks.count && !count_tasks(work->tasks, TASK_PENDING))) {
		note_placement(inquiry, work->tasks);
		return true;
	}
	examine_gates(inquiry);
	EACH(gang, work->gangs)
		if (gang_is_volcanos(inquiry->world, gang))
			examine_volcano_gang(inquiry, gang);
	examine_other_pods(inquiry);
	return close_gate(inquiry, 0);
}
