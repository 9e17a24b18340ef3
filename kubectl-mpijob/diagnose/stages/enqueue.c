/* The enqueue stage: whether a scheduler is there, and whether Volcano lets the group in. */

#include "rules/volcano/enqueue.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/empty_pool.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "kubectl-mpijob/diagnose/stages/volcano_eviction.h"
#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"
#include "kubectl-mpijob/diagnose/stages/volcano_topology.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/kueue/admission.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/cycle.h"
#include "rules/volcano/refusals.h"
#include "rules/volcano/reports.h"
#include "rules/volcano/type.h"

enum { MOST_NAMES = 6 };

static bool lack_queue(struct findings *findings, const char *name)
{
	struct refusal refusal = queue_missing(findings->job_state, name);
	struct arena *arena = findings->arena;
	struct cause *cause = add_cause(findings, &refusal, "Volcano has no queue \"%s\"", name);
	cause->heading = volcano_heading(findings, NULL);
	if (!findings->in_depth)
		return close_gate(findings, refusal.waiver);
	const char *near = snapshot_near_name(findings->world->snapshot, KIND_QUEUE, NULL, name);
	if (snapshot_find(findings->world->snapshot, KIND_LOCAL_QUEUE, findings->job_state->namespace,
	                  name))
		add_detail(findings, cause,
		           "a Kueue LocalQueue has that name, but this field names a Volcano Queue");
	const char *usual = examined_scheduler(findings)->default_queue;
	if (text_equal(name, "default") && !text_equal(usual, name))
		add_detail(findings, cause,
		           "the scheduler's --default-queue=%s does not apply: a job that names no queue "
		           "is stored with \"default\"",
		           usual);
	propose_other_queue(findings, cause, text_or(near, usual));
	if (!near) {
		struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "create the queue");
		add_edit(
			findings, remedy, EDIT_CREATE, NULL, NULL,
			json_value(
				arena,
				"{\"apiVersion\":\"scheduling.volcano.sh/"
				"v1beta1\",\"kind\":\"Queue\",\"metadata\":{\"name\":%s},\"spec\":{\"weight\":1}}",
				json_quoted(arena, name)));
		edit_retry(findings, remedy);
	}
	return close_gate(findings, refusal.waiver);
}

static void propose_renaming(struct findings *findings, struct cause *cause, const char *name,
                             const char *other)
{
	const struct job *job = findings->job_state->job;
	const struct node *value = node_new_string(findings->arena, other);
	struct remedy remedy = {.actor = BY_OWNER,
	                        .summary =
	                            say(findings, "submit it again with schedulerName \"%s\"", other)};
	if (job->type->paths.scheduler_name &&
	    text_equal(text_or(job->scheduler_name, findings->world->volcano->job_scheduler_name),
	               name))
		add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta, job->type->paths.scheduler_name,
		         value);
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->scheduler_name, name))
			edit_template(findings, &remedy, role, "/spec/schedulerName", value);
	if (remedy.edits.count)
		PUSH(findings->arena, cause->remedies, remedy);
}

static bool nobody_schedules(struct findings *findings, const struct task *task,
                             const struct scheduler *nobody)
{
	const struct deployment *unread = nobody->deployment;
	struct refusal refusal = scheduler_missing(findings->world, findings->job_state, nobody);
	const char *name = task_scheduler(task);
	struct cause *cause =
		add_cause(findings, &refusal, "no scheduler answers to the name \"%s\"", name);
	require_components(findings);
	if (unread)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "the profiles in the configuration of %s",
		            object_title(findings->arena, &unread->meta)),
		        NULL);
	string_list served = scheduler_names(findings->arena, findings->world);
	struct suggestion near = {.typed = name};
	EACH(known, served)
		suggestion_offer(&near, known);
	if (!near.best && text_contains(name, "volcano") && served.count &&
	    findings->world->volcano->installed == ANSWER_YES)
		near.best = served.items[0];
	if (served.count)
		add_detail(findings, cause, "the schedulers here answer to %s",
		           text_join(findings->arena, served, " and ", MOST_NAMES));
	if (findings->job_state->job)
		propose_renaming(findings, cause, name, text_or(near.best, "default-scheduler"));
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "start a scheduler of that name, or correct the name where it is set");
	return close_gate(findings, refusal.waiver);
}

static bool examine_other_schedulers(struct findings *findings)
{
	EACH(task, findings->job_state->tasks) {
		if (task->state != TASK_PENDING || task_is_gated(task) ||
		    findings->job_state->waived & WAIVE_SCHEDULER)
			continue;
		const struct scheduler *scheduler = scheduler_of(findings->world, task);
		if (scheduler->identity == SCHEDULER_NOBODY)
			return nobody_schedules(findings, task, scheduler);
		/* Volcano stops for more reasons than this, and is examined with the job's group. */
		if (scheduler->type != &volcano_type && scheduler->deployment &&
		    !scheduler->deployment->ready_replicas) {
			struct refusal down = scheduler_down(findings->job_state, scheduler->deployment);
			add_down_cause(findings, &down, scheduler->deployment,
			               say(findings, "scheduler \"%s\"", task_scheduler(task)));
			return close_gate(findings, down.waiver);
		}
	}
	return true;
}

static bool examine_volcano_itself(struct findings *findings, enum stage stage)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	struct outage outage = {0};
	if (!(findings->job_state->waived & WAIVE_SCHEDULER))
		outage = process_outage(scheduler, findings->job_state, stage);
	if (!outage.reason)
		outage = scope_outage(scheduler, findings->job_state);
	return !add_outage_cause(findings, &outage) || close_gate(findings, outage.refusal.waiver);
}

static void record_ballot(struct findings *findings, const struct limit_test *test)
{
	if (!findings->in_depth || !test->rows.count)
		return;
	const char *whose = test->queue ? say(findings, "queue \"%s\"", test->queue->meta.name)
	                    : test->quota
	                        ? say(findings, "ResourceQuota \"%s\"", test->quota->meta.name)
	                        : "the cluster";
	add_working(findings,
	            (struct working){STAGE_ENQUEUE, say(findings, "%s, for %s", test->plugin, whose),
	                             limit_table(findings, test, STAGE_ENQUEUE, false)});
}

static void report_enqueue(struct findings *findings, const struct gang *gang)
{
	struct refusal refusal;
	if (!reported_enqueue_refusal(findings->world, findings->job_state, gang, &refusal))
		return;
	if (refusal.cause == CAUSE_QUEUE_CAPABILITY)
		add_cause(findings, &refusal, "Volcano reports that queue \"%s\" has no room for it",
		          refusal.object.name);
	else if (refusal.cause == CAUSE_NAMESPACE_QUOTA)
		add_cause(findings, &refusal,
		          "Volcano reports that the namespace's quota has no room for it");
	else
		add_cause(findings, &refusal, "Volcano reports that the cluster is too full to enqueue it");
}

static void examine_ballot(struct findings *findings, struct gang *gang,
                           const struct ballot *ballot, bool is_first)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct job_state *job_state = findings->job_state;
	record_ballot(findings, &ballot->test);
	if (ballot->choice == REFUSES_STOPPED && scheduler->session->stop.reason) {
		struct outage outage = stop_outage(scheduler, job_state, STAGE_ENQUEUE);
		add_outage_cause(findings, &outage);
	} else if (ballot->choice == REFUSES_CLOSED) {
		struct refusal closed = queue_closed(scheduler, job_state, ballot->test.account->queue);
		add_closed_cause(findings, &closed, ballot->test.account->queue);
	} else if (ballot->choice == REFUSES_AT_LIMIT) {
		struct limit_refusal refused =
			limit_refusal(scheduler, job_state, STAGE_ENQUEUE, &ballot->test);
		struct cause *cause = refused.is_guess ? NULL : add_limit_cause(findings, &refused);
		if (cause && is_first) {
			explain_unseen_job(findings, cause, gang, &refused);
			examine_empty_pool(findings, cause, &refused);
		}
	}
}

static bool examine_vote(struct findings *findings, struct gang *gang)
{
	size_t known = findings->diagnosis->causes.count;
	if (!volcano_can_enqueue(examined_scheduler(findings))) {
		struct outage outage = action_outage(findings->job_state, "enqueue");
		add_outage_cause(findings, &outage);
		return close_gate(findings, outage.refusal.waiver);
	}
	for (size_t i = 0; gang->vote && i < gang->vote->ballots.count; i++)
		examine_ballot(findings, gang, &gang->vote->ballots.items[i],
		               known == findings->diagnosis->causes.count);
	note_scope(findings, known);
	if (known == findings->diagnosis->causes.count)
		report_enqueue(findings, gang);
	return close_gate(findings, WAIVE_ENQUEUE);
}

static void note_enqueued(struct findings *findings, const struct gang *gang)
{
	bool is_real = text_among(gang->group->phase, "Inqueue Running Unknown");
	const char *queue = gang_queue(findings->world, gang);
	for (size_t i = 0; gang->admitting_vote && i < gang->admitting_vote->ballots.count; i++)
		record_ballot(findings, &gang->admitting_vote->ballots.items[i].test);
	if (is_real)
		add_note(findings, STAGE_ENQUEUE, "in queue \"%s\"", queue);
	else if (findings->diagnosis->unread.count)
		return;
	else if (!volcano_runs(examined_scheduler(findings), "enqueue"))
		add_note(findings, STAGE_ENQUEUE, "not tested, since Volcano's actions lack \"enqueue\"");
	else
		add_note(findings, STAGE_ENQUEUE, "queue \"%s\" has room", queue);
}

static bool was_placed_already(const struct gang *gang)
{
	EACH(task, gang->tasks)
		if (!task->pod || (!task->pod->node_name && task->state != TASK_GONE))
			return false;
	return gang->tasks.count;
}

static bool examine_gang(struct findings *findings, struct gang *gang)
{
	struct world *world = findings->world;
	const char *name = gang_queue(world, gang);
	bool is_waived = findings->job_state->waived & WAIVE_ENQUEUE;
	findings->scheduler = volcano_for_gang(world, gang);
	warn_of_ignored_topology(findings, gang);
	if (was_placed_already(gang)) {
		note_enqueued(findings, gang);
		return true;
	}
	require_volcano_inputs(findings);
	if (!examine_volcano_itself(findings,
	                            gang->phase == GANG_PENDING ? STAGE_ENQUEUE : STAGE_ALLOCATE))
		return false;
	if (!is_waived && snapshot_lacks(world->snapshot, KIND_QUEUE, NULL, name))
		return lack_queue(findings, name);
	if (gang->phase == GANG_PENDING)
		return examine_vote(findings, gang);
	/* The model may pass what the real scheduler, which sees everything, has refused. */
	if (findings->diagnosis->unread.count && !is_waived && !findings->question->is_hypothetical)
		report_enqueue(findings, gang);
	if (!is_waived)
		note_enqueued(findings, gang);
	return true;
}

static bool never_grouped(struct findings *findings, const struct refusal *refusal,
                          const struct task *task)
{
	const struct deployment *controller = findings->world->volcano->controller;
	const char *name = task_scheduler(task);
	struct cause *cause = add_cause(
		findings, refusal,
		"its pods get no PodGroup, since Volcano's controller lacks --scheduler-name=%s", name);
	struct remedy *remedy =
		add_remedy(findings, cause, BY_ADMINISTRATOR, "have the controller serve that name too");
	/* The first use of the flag replaces its default. */
	if (!deployment_flag(findings->arena, controller, "scheduler-name"))
		edit_flags(findings, remedy, controller, "--scheduler-name=volcano");
	edit_flags(findings, remedy, controller, say(findings, "--scheduler-name=%s", name));
	return close_gate(findings, refusal->waiver);
}

static bool lack_group(struct findings *findings, const struct refusal *refusal)
{
	if (!was_read(findings, &findings->diagnosis->unread, KIND_POD_GROUP, false))
		return close_gate(findings, 0);
	struct cause *cause =
		add_cause(findings, refusal,
	              "its pods name PodGroup \"%s\", which does not exist, so Volcano ignores them",
	              refusal->object.name);
	add_remedy(findings, cause, BY_OWNER, "create that PodGroup, or remove the %s annotation",
	           VOLCANO_GROUP_ANNOTATION);
	return close_gate(findings, 0);
}

bool examine_enqueue(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct hold *hold = job_state->hold;
	if (hold && hold->reason == HOLD_QUEUE_MISSING)
		return lack_queue(findings, hold->name);
	if (hold && hold->reason == HOLD_QUEUE_CLOSED) {
		const struct queue *queue =
			AS(queue, snapshot_find(findings->world->snapshot, KIND_QUEUE, NULL, hold->name));
		struct refusal closed = queue_closed(NULL, job_state, queue);
		add_closed_cause(findings, &closed, queue);
		return close_gate(findings, closed.waiver);
	}
	struct ungrouped ungrouped = find_ungrouped(findings->world, job_state);
	if (ungrouped.reason == GROUPER_IGNORES_NAME)
		return never_grouped(findings, &ungrouped.refusal, ungrouped.task);
	if (ungrouped.reason == GROUP_IS_MISSING)
		return lack_group(findings, &ungrouped.refusal);
	if (!examine_other_schedulers(findings))
		return false;
	EACH(gang, job_state->gangs)
		if (gang_is_volcanos(findings->world, gang) && !examine_gang(findings, gang))
			return false;
	return true;
}
