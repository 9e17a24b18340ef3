/* The enqueue stage: whether a scheduler is there, and whether Volcano lets the group in. */

#include "core/text.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/nodes/kube_scheduler.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/cycle.h"
#include "rules/volcano/enqueue.h"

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
	propose_other_queue(inquiry, cause, text_or(near, inquiry->world->volcano->default_queue));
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

static bool scheduler_down(struct inquiry *inquiry, const struct deployment *deployment,
                           const char *name)
{
	struct cause *cause =
		add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
	              deployment ? object_reference(inquiry->arena, &deployment->meta) : NULL, NULL,
	              deployment ? "%s has no ready replica" : "%s is not installed", name);
	cause->is_permanent = true;
	if (deployment)
		propose_start(inquiry, cause, deployment);
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "install it, or have the job use another scheduler");
	return close_gate(inquiry, deployment ? WAIVE_SCHEDULER : 0);
}

static bool nobody_schedules(struct inquiry *inquiry, const struct task *task)
{
	const struct volcano *volcano = inquiry->world->volcano;
	const char *name = task_scheduler(task);
	struct cause *cause =
		add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE, subject_reference(inquiry), NULL,
	              "no scheduler answers to the name \"%s\"", name);
	cause->is_permanent = was_read(inquiry, &inquiry->diagnosis->unread, KIND_DEPLOYMENT, true);
	struct suggestion near = {.typed = name};
	EACH(known, volcano->scheduler_names)
		suggestion_offer(&near, volcano->installed == ANSWER_YES ? known : NULL);
	if (!near.best && text_contains(name, "volcano") && volcano->installed == ANSWER_YES)
		near.best = volcano->scheduler_names.items[0];
	const char *other = say(inquiry, "%s", text_or(near.best, "default-scheduler"));
	struct remedy *remedy = NULL;
	for (size_t i = 0; inquiry->work->job && i < inquiry->work->job->roles.count; i++) {
		const struct role *role = &inquiry->work->job->roles.items[i];
		if (!text_equal(role->spec->scheduler_name, name))
			continue;
		remedy = remedy ? remedy
		                : add_remedy(inquiry, cause, BY_OWNER,
		                             "submit it again with schedulerName \"%s\"", other);
		edit_template(inquiry, remedy, role, "/spec/schedulerName",
		              node_new_string(inquiry->arena, other));
	}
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
			return nobody_schedules(inquiry, task);
		if (match.kind == SCHEDULER_SECOND && !match.deployment->ready_replicas)
			return scheduler_down(inquiry, match.deployment,
			                      say(inquiry, "scheduler \"%s\"", task_scheduler(task)));
	}
	return true;
}

static bool examine_volcano_itself(struct inquiry *inquiry, enum stage stage)
{
	const struct volcano *volcano = inquiry->world->volcano;
	const struct halt *halt = &volcano->session->halt;
	if (inquiry->work->waived & WAIVE_SCHEDULER)
		return true;
	bool is_meant_to_run = !volcano->scheduler || volcano->scheduler->replicas;
	bool tree_may_crash = halt->reason == HALT_PARENT_CYCLE ||
	                      (halt->reason && volcano_has(&volcano->rules, TREE_FAULT_CAN_CRASH));
	if (volcano->config_is_known && is_meant_to_run &&
	    (halt->reason == HALT_CRASH || (tree_may_crash && volcano_scheduler_is_down(volcano)))) {
		add_halt_cause(inquiry, stage, halt);
		return close_gate(inquiry, WAIVE_SCHEDULER | WAIVE_ENQUEUE);
	}
	return !volcano_scheduler_is_down(volcano) ||
	       scheduler_down(inquiry, volcano->scheduler, "Volcano's scheduler");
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
	const struct volcano *volcano = inquiry->world->volcano;
	size_t known = inquiry->diagnosis->causes.count;
	if (!volcano_can_enqueue(volcano)) {
		struct cause *cause =
			add_cause(inquiry, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE, NULL, NULL,
		              "Volcano's actions lack \"enqueue\", so no group leaves Pending");
		add_remedy(
			inquiry, cause, BY_ADMINISTRATOR,
			"set actions to \"enqueue, allocate, backfill\" in the scheduler's configuration");
		return close_gate(inquiry, WAIVE_ENQUEUE);
	}
	for (size_t i = 0; gang->vote && i < gang->vote->ballots.count; i++) {
		const struct ballot *ballot = &gang->vote->ballots.items[i];
		record_ballot(inquiry, &ballot->test);
		if (ballot->choice == REFUSES_HALTED && volcano->session->halt.reason)
			add_halt_cause(inquiry, STAGE_ENQUEUE, &volcano->session->halt);
		else if (ballot->choice == REFUSES_CLOSED)
			add_closed_cause(inquiry, ballot->test.account->queue);
		else if (ballot->choice == REFUSES_AT_LIMIT)
			add_limit_cause(inquiry, STAGE_ENQUEUE, &ballot->test);
	}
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
	else if (!volcano_runs(inquiry->world->volcano, "enqueue"))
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
	EACH(task, work->tasks)
		if (!task->gang && volcano_sees_pending(inquiry->world, task))
			return lack_group(inquiry,
			                  text_or(task_annotation(task, VOLCANO_GROUP_ANNOTATION), ""));
	if (!examine_other_schedulers(inquiry))
		return false;
	EACH(gang, work->gangs)
		if (gang_is_volcanos(inquiry->world, gang) && !examine_gang(inquiry, gang))
			return false;
	return true;
}
