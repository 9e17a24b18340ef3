#include "rules/operator/installation.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "rules/operator/gang_flag.h"
#include "rules/operator/training.h"
#include "rules/volcano/installation.h"

static const enum component components[PROJECT_COUNT] = {
	[PROJECT_MPI_OPERATOR] = COMPONENT_MPI_OPERATOR,
	[PROJECT_TRAINING_OPERATOR] = COMPONENT_TRAINING_OPERATOR,
	[PROJECT_TRAINER] = COMPONENT_TRAINER,
	[PROJECT_JOBSET] = COMPONENT_JOBSET,
	[PROJECT_VOLCANO] = COMPONENT_VOLCANO_CONTROLLER,
};

enum component controller_component(enum project project)
{
	return components[project];
}

bool deployment_handles(struct arena *arena, const struct deployment *deployment, enum kind kind)
{
	string_list schemes = deployment_flag_values(arena, deployment, "enable-scheme");
	EACH(scheme, schemes)
		if (text_equal_ignoring_case(scheme, kind_info(kind)->name))
			return true;
	return !schemes.count;
}

static const char *watched_namespace(struct arena *arena, const struct deployment *deployment)
{
	const char *flag = deployment_flag(arena, deployment, "namespace");
	if (deployment->component != COMPONENT_MPI_OPERATOR &&
	    deployment->component != COMPONENT_TRAINING_OPERATOR)
		return NULL;
	return text_or(flag ? flag : label_value(deployment->environment, "KUBEFLOW_NAMESPACE"), NULL);
}

/* Of several installs, the one that comes closest to running this job. */
static void choose_deployment(struct world *world, const struct job *job,
                              struct controller *controller)
{
	int best = -1;
	EACH_DEPLOYMENT(deployment, world->snapshot) {
		if (deployment->component != components[controller->project])
			continue;
		const char *watches = watched_namespace(world->arena, deployment);
		bool handles = deployment_handles(world->arena, deployment, job->meta.kind);
		int score = 4 * handles + 2 * (!watches || text_equal(watches, job->meta.namespace)) +
		            (deployment->ready_replicas > 0);
		if (score <= best)
			continue;
		best = score;
		controller->deployment = deployment;
		controller->watches = watches;
		controller->ignores_kind = !handles;
	}
}

static const struct deployment *find_stranger(const struct world *world, const struct job *job,
                                              const struct controller *controller)
{
	enum component predecessor = training_kind(job)->predecessor;
	bool is_served = controller->deployment && controller->deployment->ready_replicas &&
	                 !controller->ignores_kind &&
	                 (!controller->watches || text_equal(controller->watches, job->meta.namespace));
	const struct deployment *stranger =
		predecessor && !is_served ? component_deployment(world->snapshot, predecessor) : NULL;
	return stranger && (stranger->ready_replicas || !controller->deployment) ? stranger : NULL;
}

static const struct task *first_real_pod(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (task->pod)
			return task;
	return NULL;
}

static enum gang_scheduler shown_by(const struct job_state *job_state)
{
	const struct task *task = first_real_pod(job_state);
	const struct gang *gang = job_own_gang(job_state);
	if (task &&
	    text_equal(task_annotation(task, VOLCANO_GROUP_ANNOTATION), job_state->subject->name))
		return GANG_VOLCANO;
	if (task)
		return text_equal(label_value(task->labels, COSCHEDULING_GROUP_LABEL),
		                  job_state->subject->name)
		           ? GANG_COSCHEDULING
		           : GANG_OFF;
	if (gang && !gang->group->meta.proposed)
		return gang->group->meta.kind == KIND_POD_GROUP ? GANG_VOLCANO : GANG_COSCHEDULING;
	return GANG_UNKNOWN;
}

/* The newest job that the controller has acted on shows that it exists, and how it is set. */
static void read_evidence(const struct world *world, struct controller *controller)
{
	const struct job_state *newest = NULL;
	EACH(job_state, world->job_states) {
		const struct job *job = job_state->job;
		const struct job *child = job ? snapshot_built_child(world->snapshot, job) : NULL;
		if (child && job_project(child) == controller->project)
			job = child;
		if (!job || job_project(job) != controller->project)
			continue;
		if (job->state != JOB_NEW && controller->installed == ANSWER_NO)
			controller->installed = ANSWER_UNKNOWN;
		if (shown_by(job_state) &&
		    (!newest || job_state->subject->created > newest->subject->created))
			newest = job_state;
	}
	if (newest && controller->gang == GANG_UNKNOWN) {
		const struct task *task = first_real_pod(newest);
		controller->gang = shown_by(newest);
		controller->gang_scheduler_name = task ? task_scheduler(task) : "volcano";
	}
}

static struct version last_release_with(struct arena *arena, enum project project,
                                        enum operator_switch which)
{
	struct version last = release_newest(project);
	version_list releases = release_list(arena, project);
	EACH(release, releases)
		if (operator_has(project, release, which))
			last = release;
	return last;
}

static void find_controller(struct world *world, const struct job *job,
                            struct controller *controller)
{
	const struct snapshot *snapshot = world->snapshot;
	choose_deployment(world, job, controller);
	controller->stranger = find_stranger(world, job, controller);
	if (controller->stranger) {
		*controller = (struct controller){.project = controller->project,
		                                  .name = controller->stranger->meta.name,
		                                  .installed = ANSWER_YES,
		                                  .stranger = controller->stranger,
		                                  .release = release_newest(controller->project)};
		return;
	}
	const struct deployment *deployment = controller->deployment;
	bool all_listed = snapshot_covers(snapshot, KIND_DEPLOYMENT, NULL) && !snapshot->assembled;
	/* A snapshot that is older than the kind has not kept its controller either. */
	if (job->type->has_steps && !snapshot_covers(snapshot, job->meta.kind, job->meta.namespace))
		all_listed = false;
	controller->installed = deployment ? ANSWER_YES : all_listed ? ANSWER_NO : ANSWER_UNKNOWN;
	controller->release = world->premises->releases.chosen[controller->project];
	if (!version_known(controller->release) && deployment)
		controller->release = release_of_tag(controller->project, deployment->tag);
	controller->release_is_known = version_known(controller->release);
	/* Only the oldest training-operators take this flag, which dates one whose tag says nothing. */
	if (!controller->release_is_known)
		controller->release =
			deployment && deployment_flag(world->arena, deployment, "enable-gang-scheduling")
				? last_release_with(world->arena, controller->project, GANG_FLAG_IS_BOOLEAN)
				: release_newest(controller->project);
	if (controller->project == PROJECT_VOLCANO) {
		controller->release = world->volcano->release;
		controller->release_is_known = world->volcano->release_is_known;
		controller->gang = GANG_VOLCANO;
	} else if (job->type->has_steps) {
		controller->gang = GANG_OFF;
	} else if (deployment) {
		struct gang_setting setting =
			gang_setting_of(world->arena, deployment, controller->project, controller->release);
		controller->gang = setting.scheduler;
		controller->gang_scheduler_name = setting.scheduler_name;
	}
	if (!deployment || controller->gang == GANG_UNKNOWN)
		read_evidence(world, controller);
}

const struct controller *controller_of(struct world *world, const struct job *job)
{
	const char *key = arena_printf(&world->cycle, "%u %d %s", job->meta.kind, job_project(job),
	                               job->meta.namespace);
	struct controller *controller = map_get(&world->installations, key);
	if (controller)
		return controller;
	controller = NEW(world->arena, struct controller);
	controller->project = job_project(job);
	if (controller->project == PROJECT_COUNT) {
		controller->name = "the Job controller";
		controller->installed = ANSWER_YES;
		controller->gang = GANG_OFF;
	} else {
		controller->name = controller->project == PROJECT_VOLCANO
		                       ? "Volcano's controller"
		                       : project_name(controller->project);
		find_controller(world, job, controller);
	}
	map_put(world->arena, &world->installations, arena_strdup(world->arena, key), controller);
	return controller;
}

bool controller_is_down(const struct controller *controller)
{
	return controller->installed == ANSWER_NO ||
	       (controller->deployment && !controller->deployment->ready_replicas);
}

const struct controller *controller_in_turn(struct world *world, const struct job *job)
{
	const struct controller *own = controller_of(world, job);
	if (!job->type->runtime)
		return own;
	const struct job *child = snapshot_built_child(world->snapshot, job);
	if (controller_is_down(own) && (!child || child->suspended))
		return own;
	struct job stand_in = {.meta = job->meta, .type = job->type->child};
	stand_in.meta.kind = kind_of_type(stand_in.type);
	const struct controller *next = controller_of(world, &stand_in);
	return controller_is_down(own) || controller_is_down(next) ? next : own;
}

enum gang_scheduler gang_scheduler_of(struct world *world, const struct job_state *job_state)
{
	if (job_state->job->type->has_steps)
		return gang_of_runtime(job_state->job);
	bool has_flag = job_state->job->type->group == GROUP_WITH_GANG_FLAG;
	enum gang_scheduler shown = has_flag ? shown_by(job_state) : GANG_UNKNOWN;
	return shown ? shown : controller_of(world, job_state->job)->gang;
}

const char *controller_gang_flag(const struct controller *controller)
{
	return volcano_gang_flag(controller->project, controller->release);
}
