#include "kubectl-mpijob/diagnose/stages/warnings.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/commands.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/steps.h"
#include "kubectl-mpijob/diagnose/stages/victims.h"
#include "rules/model/reports.h"
#include "rules/operator/refusals.h"
#include "rules/volcano/gang.h"

static const struct gang *stray_gang(const struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	EACH(gang, job_state->gangs)
		if (job_state->job->policy.queue && gang->group->meta.kind == KIND_POD_GROUP &&
		    !text_equal(gang_queue(findings->world, gang), job_state->job->policy.queue))
			return gang;
	return NULL;
}

static bool is_held_by_queue(const struct findings *findings)
{
	const struct diagnosis *diagnosis = findings->diagnosis;
	if (diagnosis->causes.count) {
		enum cause_id first = diagnosis->causes.items[0]->id;
		return first == CAUSE_QUEUE_CAPABILITY || first == CAUSE_QUEUE_DESERVED ||
		       first == CAUSE_QUEUE_CLOSED;
	}
	EACH(gang, findings->job_state->gangs)
		if (diagnosis->unread.count && text_equal(gang->group->phase, "Pending"))
			return true;
	/* Had the nodes refused the pod, it would say so, and there would be a cause. */
	EACH(task, findings->job_state->tasks)
		if (diagnosis->unread.count && task->pod && !task->pod->node_name &&
		    count_tasks(findings->job_state->tasks, TASK_BOUND))
			return true;
	return false;
}

static void warn_of_gang_flag(struct findings *findings, const struct gang *stray)
{
	const struct job *job = findings->job_state->job;
	const struct controller *controller = controller_of(findings->world, job);
	struct warning *warning = add_warning(
		findings, "gang-scheduling-off",
		"%s ignores its schedulingPolicy without %s, so it has no gang%s", controller->name,
		controller_gang_flag(controller),
		stray               ? say(findings, " and is in queue \"%s\", not \"%s\"",
	                              gang_queue(findings->world, stray), job->policy.queue)
		: job->policy.queue ? say(findings, " and is not in queue \"%s\"", job->policy.queue)
							: "");
	if (!warning || !findings->in_depth || is_held_by_queue(findings))
		return;
	if (job->policy.queue)
		PUSH(findings->arena, warning->details,
		     say(findings,
		         "to get the queue without an administrator, give each pod template schedulerName: "
		         "volcano and the annotation %s: %s",
		         VOLCANO_QUEUE_ANNOTATION, job->policy.queue));
	if (!controller->deployment || controller->gang != GANG_OFF)
		return;
	struct remedy flag = {0};
	edit_flags(findings, &flag, controller->deployment, controller_gang_flag(controller));
	PUSH(findings->arena, warning->details, "an administrator turns it on for new jobs with:");
	warning->commands = commands_for(findings->question, flag.edits);
}

void check_gang_scheduling(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct job *job = job_state->job;
	warn_of_unused_group(findings);
	if (!job || job_always_has_group(job) || !job->policy.is_set ||
	    gang_scheduler_of(findings->world, job_state) != GANG_OFF)
		return;
	/* Kueue reads the priority class, whatever the operator does. */
	if (job_state->workload_state && !job->policy.queue && job->policy.min_available == UNSET &&
	    !job->policy.min_resources.items)
		return;
	const struct gang *stray = stray_gang(findings);
	warn_of_gang_flag(findings, stray);
	if (!stray || !is_held_by_queue(findings))
		return;
	const struct controller *controller = controller_of(findings->world, job);
	struct refusal refusal = gang_flag_refusal(findings->world, job_state);
	struct cause *cause = add_cause(
		findings, &refusal, "gang scheduling is off, so it is held in queue \"%s\", not \"%s\"",
		gang_queue(findings->world, stray), job->policy.queue);
	cause->heading = say(findings, "%s ignores schedulingPolicy without %s", controller->name,
	                     controller_gang_flag(controller));
	propose_gang_scheduling(findings, cause);
	cause_list *causes = &findings->diagnosis->causes;
	memmove(causes->items + 1, causes->items, (causes->count - 1) * sizeof(struct cause *));
	causes->items[0] = cause;
}

static void warn_of_release(struct findings *findings, enum project project, struct version release)
{
	struct version nearest = release_nearest(project, release);
	if (version_compare(release, nearest))
		add_warning(findings, "release-not-known",
		            "%s %s is not a known release, and is modelled as %s", project_name(project),
		            version_text(findings->arena, release), version_text(findings->arena, nearest));
}

static void warn_of_volcano(struct findings *findings)
{
	const struct volcano_scheduler *scheduler =
		volcano_for_job(findings->world, findings->job_state);
	const struct job *job = findings->job_state->job;
	int64_t minimums = job ? ignored_task_minimums(job) : 0;
	warn_of_release(findings, PROJECT_VOLCANO, scheduler->release);
	if (minimums)
		add_warning(
			findings, "task-minimums-ignored",
			"its minAvailable of %" PRId64 " is below the %" PRId64
			" that its tasks' minimums add up to, so Volcano ignores those and may start it "
			"with any %" PRId64 " of its pods",
			job->policy.min_available, minimums, job->policy.min_available);
	if (scheduler->config.refusal && !scheduler->config.fatal.what)
		add_warning(findings, "scheduler-config-refused",
		            "Volcano refuses its configuration (%s), and keeps the last good one; the "
		            "built-in one is assumed here",
		            scheduler->config.refusal);
	EACH(gang, findings->job_state->gangs)
		if (snapshot_lacks(findings->world->snapshot, KIND_PRIORITY_CLASS, NULL,
		                   gang->group->priority_class) &&
		    !findings->diagnosis->causes.count)
			add_warning(findings, "priority-class-missing",
			            "PriorityClass \"%s\" does not exist, so Volcano gives the job the default "
			            "priority",
			            gang->group->priority_class);
}

static bool is_about_nodes(const struct cause *cause)
{
	return cause->id == CAUSE_NODES_FULL || cause->id == CAUSE_NODES_TOO_SMALL ||
	       cause->id == CAUSE_NO_MATCHING_NODE || cause->id == CAUSE_CLUSTER_OVERCOMMITTED ||
	       cause->id == CAUSE_NO_MATCHING_DEVICE || cause->id == CAUSE_DEVICES_TAKEN;
}

static void warn_of_autoscaler(struct findings *findings)
{
	bool lacks_nodes = false, has_pods = false;
	EACH(cause, findings->diagnosis->causes)
		lacks_nodes = lacks_nodes || is_about_nodes(cause);
	EACH(task, findings->job_state->tasks)
		has_pods = has_pods || (task->pod && !task->pod->node_name);
	const struct event *event =
		lacks_nodes ? latest_event(findings->world, findings->job_state,
	                               "TriggeredScaleUp NotTriggerScaleUp Nominated", NULL)
					: NULL;
	if (event)
		add_warning(findings, "autoscaler", "the cluster autoscaler says: %s", event->message);
	else if (lacks_nodes && component_deployment(findings->world->snapshot, COMPONENT_AUTOSCALER))
		add_warning(findings, "autoscaler",
		            has_pods || findings->job_state->subject->proposed
		                ? "a cluster autoscaler runs here and may add the nodes; this answer is "
		                  "for the nodes there are now"
		                : "the cluster autoscaler cannot add nodes for it: it acts on pending "
		                  "pods, and none exist yet");
}

static void warn_of_operators(struct findings *findings)
{
	const struct job *job = findings->job_state->job;
	const struct snapshot *snapshot = findings->world->snapshot;
	const struct controller *controller = controller_of(findings->world, job);
	const struct deployment *training = component_deployment(snapshot, COMPONENT_TRAINING_OPERATOR);
	if (controller->project != PROJECT_COUNT)
		warn_of_release(findings, controller->project, controller->release);
	if (job->type->sibling && training && component_deployment(snapshot, COMPONENT_MPI_OPERATOR) &&
	    deployment_handles(findings->arena, training, job->meta.kind))
		add_warning(findings, "operators-clash",
		            "mpi-operator and training-operator both claim the %s CRD; start "
		            "training-operator with --enable-scheme flags that leave out %s",
		            job->type->kind.name, kind_word(findings->arena, job->meta.kind));
	if (job->type->kueue.managed && !kueue_can_manage(findings->world->kueue->release, job) &&
	    label_value(job->meta.labels, KUEUE_QUEUE_LABEL) && !job->suspended)
		add_warning(
			findings, "kueue-bypassed",
			"Kueue manages %s, so the queue label does nothing and the job bypasses its quota",
			job->type->kueue.managed);
	warn_of_launch(findings);
}

void add_other_warnings(struct findings *findings)
{
	const struct job_state *job_state = findings->job_state;
	const struct workload *workload =
		job_state->workload_state ? job_state->workload_state->workload : NULL;
	if (job_state->job)
		warn_of_operators(findings);
	if (job_state->gangs.count && gang_is_volcanos(findings->world, job_state->gangs.items[0]))
		warn_of_volcano(findings);
	if (job_state->workload_state)
		warn_of_release(findings, PROJECT_KUEUE, findings->world->kueue->release);
	warn_of_eviction(findings);
	const struct condition *evicted = workload ? object_is(&workload->meta, "Evicted") : NULL;
	if (evicted && workload->active && workload->requeue_at <= findings->world->snapshot->time)
		add_warning(findings, "evicted", "Kueue evicted it earlier: %s",
		            text_or(evicted->message, text_or(evicted->reason, "it gives no reason")));
	else if (workload && workload->requeue_count && workload->admitted_by)
		add_warning(findings, "evicted",
		            "Kueue has requeued it %" PRId64
		            " time%s, and does so whenever its pods are not ready in time",
		            workload->requeue_count, plural((size_t)workload->requeue_count));
	warn_of_autoscaler(findings);
}
