#include "kubectl-mpijob/diagnose/warnings.h"

#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/commands.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/installation.h"
#include "rules/volcano/gang.h"

static const struct gang *stray_gang(const struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	EACH(gang, work->gangs)
		if (work->job->policy.queue && gang->group->meta.kind == KIND_POD_GROUP &&
		    !text_equal(gang_queue(inquiry->world, gang), work->job->policy.queue))
			return gang;
	return NULL;
}

static bool is_held_by_queue(const struct inquiry *inquiry)
{
	const struct diagnosis *diagnosis = inquiry->diagnosis;
	if (diagnosis->causes.count) {
		enum cause_id first = diagnosis->causes.items[0]->id;
		return first == CAUSE_QUEUE_CAPABILITY || first == CAUSE_QUEUE_DESERVED ||
		       first == CAUSE_QUEUE_CLOSED;
	}
	EACH(gang, inquiry->work->gangs)
		if (diagnosis->unread.count && text_equal(gang->group->phase, "Pending"))
			return true;
	/* Had the nodes refused the pod, it would say so, and there would be a cause. */
	EACH(task, inquiry->work->tasks)
		if (diagnosis->unread.count && task->pod && !task->pod->node_name &&
		    count_tasks(inquiry->work->tasks, TASK_BOUND))
			return true;
	return false;
}

static void warn_of_gang_flag(struct inquiry *inquiry, const struct gang *stray)
{
	const struct job *job = inquiry->work->job;
	const struct controller *controller = controller_of(inquiry->world, job);
	struct warning *warning = add_warning(
		inquiry, "gang-scheduling-off",
		"%s ignores its schedulingPolicy without %s, so it has no gang%s", controller->name,
		controller_gang_flag(controller),
		stray               ? say(inquiry, " and is in queue \"%s\", not \"%s\"",
	                              gang_queue(inquiry->world, stray), job->policy.queue)
		: job->policy.queue ? say(inquiry, " and is not in queue \"%s\"", job->policy.queue)
							: "");
	if (!warning || !inquiry->in_depth || is_held_by_queue(inquiry))
		return;
	if (job->policy.queue)
		PUSH(inquiry->arena, warning->details,
		     say(inquiry,
		         "to get the queue without an administrator, give each pod template schedulerName: "
		         "volcano and the annotation %s: %s",
		         VOLCANO_QUEUE_ANNOTATION, job->policy.queue));
	if (!controller->deployment || controller->gang != GANG_OFF)
		return;
	struct remedy flag = {0};
	edit_flags(inquiry, &flag, controller->deployment, controller_gang_flag(controller));
	PUSH(inquiry->arena, warning->details, "an administrator turns it on for new jobs with:");
	warning->commands = commands_for(inquiry->question, flag.edits);
}

void check_gang_scheduling(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct job *job = work->job;
	if (!job || job->api == JOB_VOLCANO || !job->policy.is_set ||
	    gang_scheduler_of(inquiry->world, work) != GANG_OFF)
		return;
	/* Kueue reads the priority class, whatever the operator does. */
	if (work->applicant && !job->policy.queue && job->policy.min_available == UNSET &&
	    !job->policy.min_resources.items)
		return;
	const struct gang *stray = stray_gang(inquiry);
	warn_of_gang_flag(inquiry, stray);
	if (!stray || !is_held_by_queue(inquiry))
		return;
	const struct controller *controller = controller_of(inquiry->world, job);
	struct cause *cause = add_cause(
		inquiry, CAUSE_GANG_SCHEDULING_OFF, STAGE_OPERATOR,
		controller->deployment ? object_reference(inquiry->arena, &controller->deployment->meta)
							   : NULL,
		NULL, "gang scheduling is off, so it is held in queue \"%s\", not \"%s\"",
		gang_queue(inquiry->world, stray), job->policy.queue);
	cause->heading = say(inquiry, "%s ignores schedulingPolicy without %s", controller->name,
	                     controller_gang_flag(controller));
	propose_gang_scheduling(inquiry, cause);
	cause_list *causes = &inquiry->diagnosis->causes;
	memmove(causes->items + 1, causes->items, (causes->count - 1) * sizeof(struct cause *));
	causes->items[0] = cause;
}

static void warn_of_release(struct inquiry *inquiry, enum project project, struct version release)
{
	struct version nearest = release_nearest(project, release);
	if (version_compare(release, nearest))
		add_warning(inquiry, "release-not-known",
		            "%s %s is not a known release, and is modelled as %s", project_name(project),
		            version_text(inquiry->arena, release), version_text(inquiry->arena, nearest));
}

static void warn_of_volcano(struct inquiry *inquiry)
{
	const struct volcano_scheduler *scheduler = volcano_for_work(inquiry->world, inquiry->work);
	const struct job *job = inquiry->work->job;
	int64_t minimums = job ? ignored_task_minimums(job) : 0;
	warn_of_release(inquiry, PROJECT_VOLCANO, scheduler->release);
	if (minimums)
		add_warning(
			inquiry, "task-minimums-ignored",
			"its minAvailable of %" PRId64 " is below the %" PRId64
			" that its tasks' minimums add up to, so Volcano ignores those and may start it "
			"with any %" PRId64 " of its pods",
			job->policy.min_available, minimums, job->policy.min_available);
	if (scheduler->config.refusal && !scheduler->config.fatal.what)
		add_warning(inquiry, "scheduler-config-refused",
		            "Volcano refuses its configuration (%s), and keeps the last good one; the "
		            "built-in one is assumed here",
		            scheduler->config.refusal);
	EACH(gang, inquiry->work->gangs)
		if (snapshot_lacks(inquiry->world->snapshot, KIND_PRIORITY_CLASS, NULL,
		                   gang->group->priority_class) &&
		    !inquiry->diagnosis->causes.count)
			add_warning(inquiry, "priority-class-missing",
			            "PriorityClass \"%s\" does not exist, so Volcano gives the job the default "
			            "priority",
			            gang->group->priority_class);
}

static bool is_about_nodes(const struct cause *cause)
{
	return cause->id == CAUSE_NODES_FULL || cause->id == CAUSE_NODES_TOO_SMALL ||
	       cause->id == CAUSE_NO_MATCHING_NODE || cause->id == CAUSE_CLUSTER_OVERCOMMITTED;
}

static void warn_of_autoscaler(struct inquiry *inquiry)
{
	bool lacks_nodes = false, has_pods = false;
	EACH(cause, inquiry->diagnosis->causes)
		lacks_nodes = lacks_nodes || is_about_nodes(cause);
	EACH(task, inquiry->work->tasks)
		has_pods = has_pods || (task->pod && !task->pod->node_name);
	const struct event *event =
		lacks_nodes ? latest_event(inquiry, "TriggeredScaleUp NotTriggerScaleUp Nominated", NULL)
					: NULL;
	if (event)
		add_warning(inquiry, "autoscaler", "the cluster autoscaler says: %s", event->message);
	else if (lacks_nodes && component_deployment(inquiry->world->snapshot, COMPONENT_AUTOSCALER))
		add_warning(inquiry, "autoscaler",
		            has_pods || inquiry->work->subject->proposed
		                ? "a cluster autoscaler runs here and may add the nodes; this answer is "
		                  "for the nodes there are now"
		                : "the cluster autoscaler cannot add nodes for it: it acts on pending "
		                  "pods, and none exist yet");
}

static void warn_of_operators(struct inquiry *inquiry)
{
	const struct job *job = inquiry->work->job;
	const struct snapshot *snapshot = inquiry->world->snapshot;
	const struct controller *controller = controller_of(inquiry->world, job);
	const struct deployment *training = component_deployment(snapshot, COMPONENT_TRAINING_OPERATOR);
	if (controller->project != PROJECT_COUNT)
		warn_of_release(inquiry, controller->project, controller->release);
	if (job_is_mpi(job) && training && component_deployment(snapshot, COMPONENT_MPI_OPERATOR) &&
	    deployment_handles(inquiry->arena, training, KIND_MPIJOB))
		add_warning(inquiry, "operators-clash",
		            "mpi-operator and training-operator both claim the MPIJob CRD; start "
		            "training-operator with --enable-scheme flags that leave out mpijob");
	if (job->api == JOB_MPI_V1 && label_value(job->meta.labels, KUEUE_QUEUE_LABEL) &&
	    !job->suspended)
		add_warning(inquiry, "kueue-bypassed",
		            "Kueue manages only v2beta1 MPIJobs, so the queue label does nothing and the "
		            "job bypasses its quota");
	warn_of_launch(inquiry);
}

void add_other_warnings(struct inquiry *inquiry)
{
	const struct work *work = inquiry->work;
	const struct workload *workload = work->applicant ? work->applicant->workload : NULL;
	if (work->job)
		warn_of_operators(inquiry);
	if (work->gangs.count && gang_is_volcanos(inquiry->world, work->gangs.items[0]))
		warn_of_volcano(inquiry);
	if (work->applicant)
		warn_of_release(inquiry, PROJECT_KUEUE, inquiry->world->kueue->release);
	const struct condition *evicted = workload ? object_is(&workload->meta, "Evicted") : NULL;
	if (evicted && workload->active && workload->requeue_at <= inquiry->world->snapshot->time)
		add_warning(inquiry, "evicted", "Kueue evicted it earlier: %s",
		            text_or(evicted->message, text_or(evicted->reason, "it gives no reason")));
	else if (workload && workload->requeue_count && workload->admitted_by)
		add_warning(inquiry, "evicted",
		            "Kueue has requeued it %" PRId64
		            " time%s, and does so whenever its pods are not ready in time",
		            workload->requeue_count, plural((size_t)workload->requeue_count));
	warn_of_autoscaler(inquiry);
}
