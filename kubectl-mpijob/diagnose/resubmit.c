#include "kubectl-mpijob/diagnose/resubmit.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/findings/edit.h"
#include "rules/kueue/admission.h"

void suppose_pod_replaced(struct question *question, struct snapshot *overlay,
                          const struct pod *pod)
{
	struct pod *replacement = NEW(question->arena, struct pod);
	*replacement = (struct pod){.meta = pod->meta, .spec = pod->spec, .phase = POD_PENDING};
	replacement->meta.conditions.count = 0;
	replacement->meta.created = overlay->time;
	snapshot_put(overlay, &replacement->meta);
}

static void edit_pod_spec(struct arena *arena, edit_list *edits, const struct job *job,
                          const struct role *role, const char *field, const struct node *value)
{
	PUSH(arena, *edits,
	     (struct edit){.action = EDIT_RESUBMIT,
	                   .target = &job->meta,
	                   .pointer = arena_printf(arena, "%s/template/spec/%s", role->pointer, field),
	                   .value = value});
}

/* Kueue ties a job that it admits to its flavor's nodes. The Workload has what the owner wrote. */
static void undo_admission(struct arena *arena, edit_list *edits, const struct job *job,
                           const struct workload *workload)
{
	EACH_AT(role, job->roles) {
		EACH_AT(set, workload->pod_sets) {
			if (!text_equal_ignoring_case(set->name, role->name))
				continue;
			struct node *labels = node_new(arena, NODE_MAP);
			EACH_AT(label, set->spec->node_selector)
				node_add_text(arena, labels, label->key, label->value);
			edit_pod_spec(arena, edits, job, role, "nodeSelector", labels);
			if (!set->spec->scheduling_gates.count)
				edit_pod_spec(arena, edits, job, role, "schedulingGates", NULL);
		}
	}
}

static const struct object *resubmit_job(struct question *question, struct snapshot *overlay,
                                         const struct job_state *job_state)
{
	struct arena scratch = {0};
	const struct object *job = job_state->subject;
	const struct workload_state *queued = job_state->workload_state;
	struct node *root = object_tree(&scratch, job);
	edit_list edits = {0};
	PUSH(&scratch, edits, (struct edit){.action = EDIT_RESUBMIT, .target = job});
	if (queued && queued->workload && !job_state->job->type->runtime)
		undo_admission(&scratch, &edits, job_state->job, queued->workload);
	const struct object *again = NULL;
	if (root) {
		apply_edits(&scratch, root, edit_steps(&scratch, edits).items[0]);
		again = suppose_applied(question, overlay, root, job->namespace);
	}
	arena_release(&scratch);
	return again;
}

static const struct object *requeue_group(struct question *question, struct snapshot *overlay,
                                          const struct job_state *job_state)
{
	struct pod_group *group = arena_copy(question->arena, job_state->subject, sizeof(*group));
	group->phase = "Pending";
	group->meta.conditions.count = 0;
	group->meta.created = overlay->time;
	snapshot_put(overlay, &group->meta);
	EACH(task, job_state->tasks)
		if (task->pod && task->state == TASK_BOUND)
			suppose_pod_replaced(question, overlay, task->pod);
	return &group->meta;
}

/* Without its owner the copy has no pods, so Kueue alone decides whether it starts. */
static const struct object *requeue_workload(struct question *question, struct snapshot *overlay,
                                             const struct workload *old)
{
	struct workload *again = NEW(question->arena, struct workload);
	*again = (struct workload){
		.meta = {.kind = KIND_WORKLOAD,
	             .proposed = true,
	             .api_version = old->meta.api_version,
	             .name = arena_printf(question->arena, "%s-again", old->meta.name),
	             .namespace = old->meta.namespace,
	             .created = overlay->time},
		.pod_sets = old->pod_sets,
		.queue = old->queue,
		.priority = old->priority,
		.active = true};
	suppose_deleted(question, &old->meta);
	snapshot_put(overlay, &again->meta);
	return &again->meta;
}

const struct object *suppose_resubmitted(struct question *question, struct snapshot *overlay,
                                         const struct job_state *job_state)
{
	enum kind kind = job_state->subject->kind;
	if (job_state->job)
		return resubmit_job(question, overlay, job_state);
	if (job_state->workload_state && job_state->workload_state->workload)
		return requeue_workload(question, overlay, job_state->workload_state->workload);
	return kind == KIND_POD_GROUP || kind == KIND_COSCHEDULING_GROUP
	           ? requeue_group(question, overlay, job_state)
	           : NULL;
}
