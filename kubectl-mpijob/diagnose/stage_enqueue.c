/* The enqueue stage: whether a scheduler is there, and whether Volcano lets the group in. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/halts.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/nodes/kube_scheduler.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/cycle.h"
#include "rules/volcano/enqueue.h"

enum { MOST_NAMES = 6 };

static bool lack_queue(struct inquiry *inquiry, const char *name)
{
	struct arena *arena = inquiry->arena;
	struct cause *cause = add_cause(inquiry, CAUSE_QUEUE_MISSING, STAGE_ENQUEUE,
	                                reference_to(inquiry, KIND_QUEUE, name), NULL,
	                                "Volcano has no queue \"%s\"", name);
	cause->heading = volcano_heading(inquiry, NULL);
	cause->is_permanent = true;
	if (!inquiry->in_depth)
		return close_gate(inquiry, WAIVE_ENQUEUE);
	const char *near = snapshot_near_name(inquiry->world->snapshot, KIND_QUEUE, NULL, name);
	if (snapshot_find(inquiry->world->snapshot, KIND_LOCAL_QUEUE, inquiry->work->namespace, name))
		add_detail(inquiry, cause,
		           "a Kueue LocalQueue has that name, but this field names a Volcano Queue");
	const char *usual = examined_scheduler(inquiry)->default_queue;
	if (text_equal(name, "default") && !text_equal(usual, name))
		add_detail(inquiry, cause,
		           "the scheduler's --default-queue=%s does not apply: a job that names no queue "
		           "is stored with \"default\"",
		           usual);
	propose_other_queue(inquiry, cause, text_or(near, usual));
	if (!near) {
		struct remedy *remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR, "create the queue");
		add_edit(
			inquiry, remedy, EDIT_CREATE, NULL, NULL,
			json_value(
				arena,
				"{\"apiVersion\":\"scheduling.volcano.sh/"
				"v1beta1\",\"kind\":\"Queue\",\"metadata\":{\"name\":%s},\"spec\":{\"weight\":1}}",
				json_quoted(arena, name)));
		edit_retry(inquiry, remedy);
	}
	return close_gate(inquiry, WAIVE_ENQUEUE);
}

static string_list served_names(struct inquiry *inquiry)
{
	const struct world *world = inquiry->world;
	string_list names = {0};
	EACH(scheduler, world->volcano->schedulers)
		EACH(name, scheduler->names)
			if (world->volcano->installed == ANSWER_YES)
				string_list_add_once(inquiry->arena, &names, say(inquiry, "%s", name));
	deployment_list others =
		component_deployments(inquiry->arena, world->snapshot, COMPONENT_KUBE_SCHEDULER);
	EACH(other, others) {
		string_list profiles = profile_names(inquiry->arena, world->snapshot, other);
		EACH(name, profiles)
			string_list_add_once(inquiry->arena, &names, name);
	}
	return names;
}

static void propose_renaming(struct inquiry *inquiry, struct cause *cause, const char *name,
                             const char *other)
{
	const struct job *job = inquiry->work->job;
	const struct node *value = node_new_string(inquiry->arena, other);
	struct remedy remedy = {.actor = BY_OWNER,
	                        .summary =
	                            say(inquiry, "submit it again with schedulerName \"%s\"", other)};
	if (job->api == JOB_VOLCANO &&
	    text_equal(text_or(job->scheduler_name, inquiry->world->volcano->job_scheduler_name), name))
		add_edit(inquiry, &remedy, EDIT_RESUBMIT, &job->meta, "/spec/schedulerName", value);
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->scheduler_name, name))
			edit_template(inquiry, &remedy, role, "/spec/schedulerName", value);
	if (remedy.edits.count)
		PUSH(inquiry->arena, cause->remedies, remedy);
}

static bool nobody_schedules(struct inquiry *inquiry, const struct task *task,
                             const struct deployment *unread)
{
	const char *name = task_scheduler(task);
	struct cause *cause =
		add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE, subject_reference(inquiry), NULL,
	              "no scheduler answers to the name \"%s\"", name);
	cause->is_permanent = require_components(inquiry) && !unread;
	if (unread)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "the profiles in the configuration of %s",
		            object_title(inquiry->arena, &unread->meta)),
		        NULL);
	string_list served = served_names(inquiry);
	struct suggestion near = {.typed = name};
	EACH(known, served)
		suggestion_offer(&near, known);
	if (!near.best && text_contains(name, "volcano") && served.count &&
	    inquiry->world->volcano->installed == ANSWER_YES)
		near.best = served.items[0];
	if (served.count)
		add_detail(inquiry, cause, "the schedulers here answer to %s",
		           text_join(inquiry->arena, served, " and ", MOST_NAMES));
	if (inquiry->work->job)
		propose_renaming(inquiry, cause, name, text_or(near.best, "default-scheduler"));
	add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	           "start a scheduler of that name, or correct the name where it is set");
	return close_gate(inquiry, WAIVE_SCHEDULER);
}

static bool examine_other_schedulers(struct inquiry *inquiry)
{
	EACH(task, inquiry->work->tasks) {
		if (task->state != TASK_PENDING || task_is_gated(task) ||
		    inquiry->work->waived & WAIVE_SCHEDULER)
			continue;
		struct scheduler_match match = scheduler_of(inquiry->world, task);
		if (match.kind == SCHEDULER_NOBODY)
			return nobody_schedules(inquiry, task, match.deployment);
		if (match.kind == SCHEDULER_SECOND && !match.deployment->ready_replicas) {
			add_down_cause(inquiry, match.deployment,
			               say(inquiry, "scheduler \"%s\"", task_scheduler(task)));
			return close_gate(inquiry, WAIVE_SCHEDULER);
		}
	}
	return true;
}

static bool examine_volcano_itself(struct inquiry *inquiry, enum stage stage)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const struct cause *outage =
		inquiry->work->waived & WAIVE_SCHEDULER ? NULL : add_outage_cause(inquiry, stage);
	if (!outage)
		return !add_blindness_cause(inquiry) || close_gate(inquiry, 0);
	if (outage->id != CAUSE_SCHEDULER_DOWN)
		return close_gate(inquiry, WAIVE_SCHEDULER | WAIVE_ENQUEUE);
	return close_gate(inquiry,
	                  scheduler->deployment || scheduler->config.fatal.what ? WAIVE_SCHEDULER : 0);
}

static void record_ballot(struct inquiry *inquiry, const struct limit_test *test)
{
	if (!inquiry->in_depth || !test->rows.count)
		return;
	const char *whose = test->queue   ? say(inquiry, "queue \"%s\"", test->queue->meta.name)
	                    : test->quota ? say(inquiry, "ResourceQuota \"%s\"", test->quota->meta.name)
	                                  : "the cluster";
	add_working(inquiry,
	            (struct working){STAGE_ENQUEUE, say(inquiry, "%s, for %s", test->plugin, whose),
	                             limit_table(inquiry, test, STAGE_ENQUEUE, false)});
}

static bool examine_vote(struct inquiry *inquiry, const struct gang *gang)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	size_t known = inquiry->diagnosis->causes.count;
	if (!volcano_can_enqueue(scheduler)) {
		add_action_cause(inquiry, STAGE_ENQUEUE, "enqueue", "so no group leaves Pending");
		return close_gate(inquiry, WAIVE_ENQUEUE);
	}
	for (size_t i = 0; gang->vote && i < gang->vote->ballots.count; i++) {
		const struct ballot *ballot = &gang->vote->ballots.items[i];
		record_ballot(inquiry, &ballot->test);
		if (ballot->choice == REFUSES_HALTED && scheduler->session->halt.reason)
			add_halt_cause(inquiry, STAGE_ENQUEUE, &scheduler->session->halt);
		else if (ballot->choice == REFUSES_CLOSED)
			add_closed_cause(inquiry, ballot->test.account->queue);
		else if (ballot->choice == REFUSES_AT_LIMIT)
			add_limit_cause(inquiry, STAGE_ENQUEUE, &ballot->test);
	}
	note_scope(inquiry, known);
	if (known == inquiry->diagnosis->causes.count)
		report_enqueue(inquiry, gang);
	return close_gate(inquiry, WAIVE_ENQUEUE);
}

static void note_enqueued(struct inquiry *inquiry, const struct gang *gang)
{
	bool is_real = text_among(gang->group->phase, "Inqueue Running Unknown");
	const char *queue = gang_queue(inquiry->world, gang);
	for (size_t i = 0; gang->admitting_vote && i < gang->admitting_vote->ballots.count; i++)
		record_ballot(inquiry, &gang->admitting_vote->ballots.items[i].test);
	if (is_real)
		add_note(inquiry, STAGE_ENQUEUE, "in queue \"%s\"", queue);
	else if (inquiry->diagnosis->unread.count)
		return;
	else if (!volcano_runs(examined_scheduler(inquiry), "enqueue"))
		add_note(inquiry, STAGE_ENQUEUE, "not tested, since Volcano's actions lack \"enqueue\"");
	else
		add_note(inquiry, STAGE_ENQUEUE, "queue \"%s\" has room", queue);
}

static bool was_placed_already(const struct gang *gang)
{
	EACH(task, gang->tasks)
		if (!task->pod || (!task->pod->node_name && task->state != TASK_GONE))
			return false;
	return gang->tasks.count;
}

static bool examine_gang(struct inquiry *inquiry, const struct gang *gang)
{
	struct world *world = inquiry->world;
	const char *name = gang_queue(world, gang);
	bool is_waived = inquiry->work->waived & WAIVE_ENQUEUE;
	inquiry->scheduler = volcano_for_gang(world, gang);
	if (was_placed_already(gang)) {
		note_enqueued(inquiry, gang);
		return true;
	}
	require_volcano_inputs(inquiry);
	if (!examine_volcano_itself(inquiry,
	                            gang->phase == GANG_PENDING ? STAGE_ENQUEUE : STAGE_ALLOCATE))
		return false;
	if (!is_waived && snapshot_lacks(world->snapshot, KIND_QUEUE, NULL, name))
		return lack_queue(inquiry, name);
	if (gang->phase == GANG_PENDING)
		return examine_vote(inquiry, gang);
	/* The model may pass what the real scheduler, which sees everything, has refused. */
	if (inquiry->diagnosis->unread.count && !is_waived && !inquiry->question->is_hypothetical)
		report_enqueue(inquiry, gang);
	if (!is_waived)
		note_enqueued(inquiry, gang);
	return true;
}

static bool never_grouped(struct inquiry *inquiry, const struct task *task)
{
	const struct deployment *controller = inquiry->world->volcano->controller;
	const char *name = task_scheduler(task);
	struct cause *cause = add_cause(
		inquiry, CAUSE_OPERATOR_NOT_WATCHING, STAGE_OPERATOR,
		object_reference(inquiry->arena, &controller->meta), NULL,
		"its pods get no PodGroup, since Volcano's controller lacks --scheduler-name=%s", name);
	cause->is_permanent = true;
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "have the controller serve that name too");
	/* The first use of the flag replaces its default. */
	if (!deployment_flag(inquiry->arena, controller, "scheduler-name"))
		edit_flags(inquiry, remedy, controller, "--scheduler-name=volcano");
	edit_flags(inquiry, remedy, controller, say(inquiry, "--scheduler-name=%s", name));
	return close_gate(inquiry, WAIVE_OPERATOR);
}

static bool lack_group(struct inquiry *inquiry, const char *name)
{
	if (!was_read(inquiry, &inquiry->diagnosis->unread, KIND_POD_GROUP, false))
		return close_gate(inquiry, 0);
	struct cause *cause = add_cause(
		inquiry, CAUSE_GANG_INCOMPLETE, STAGE_ALLOCATE, reference_to(inquiry, KIND_POD_GROUP, name),
		NULL, "its pods name PodGroup \"%s\", which does not exist, so Volcano ignores them", name);
	cause->is_permanent = true;
	add_remedy(inquiry, cause, BY_OWNER, "create that PodGroup, or remove the %s annotation",
	           VOLCANO_GROUP_ANNOTATION);
	return close_gate(inquiry, 0);
}

bool examine_enqueue(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct hold *hold = work->hold;
	if (hold && hold->reason == HOLD_QUEUE_MISSING)
		return lack_queue(inquiry, hold->name);
	if (hold && hold->reason == HOLD_QUEUE_CLOSED) {
		add_closed_cause(inquiry, AS(queue, snapshot_find(inquiry->world->snapshot, KIND_QUEUE,
		                                                  NULL, hold->name)));
		return close_gate(inquiry, WAIVE_ENQUEUE);
	}
	EACH(task, work->tasks) {
		if (task->gang || !volcano_sees_pending(inquiry->world, task))
			continue;
		const char *name = task_annotation(task, VOLCANO_GROUP_ANNOTATION);
		return !name && inquiry->world->volcano->controller
		           ? never_grouped(inquiry, task)
		           : lack_group(inquiry, text_or(name, ""));
	}
	if (!examine_other_schedulers(inquiry))
		return false;
	EACH(gang, work->gangs)
		if (gang_is_volcanos(inquiry->world, gang) && !examine_gang(inquiry, gang))
			return false;
	return true;
}
