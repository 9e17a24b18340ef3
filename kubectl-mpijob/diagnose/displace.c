#include "kubectl-mpijob/diagnose/displace.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/resubmit.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "rules/kueue/admission.h"
#include "rules/simulation/simulation.h"

struct displacing {
	struct question *question;
	struct snapshot *overlay;
	struct map drained;   /* by node name */
	struct map discarded; /* by address: pods that nothing replaces */
};

static bool cordon(struct displacing *displacing, const char *name, struct failure *failure)
{
	struct arena *arena = displacing->question->arena;
	const struct object *found = snapshot_find(displacing->overlay, KIND_NODE, NULL, name);
	if (!found) {
		if (!require_kind(arena, displacing->overlay, KIND_NODE, NULL, failure))
			return false;
		const char *near = snapshot_near_name(displacing->overlay, KIND_NODE, NULL, name);
		fail(failure, "no Node \"%s\" to drain", name);
		return near ? fail_hint(failure, "did you mean \"%s\"?", near)
		            : fail_hint(failure, "kubectl get nodes lists them");
	}
	struct cluster_node *node = arena_copy(arena, found, sizeof(*node));
	node->cordoned = true;
	snapshot_put(displacing->overlay, &node->meta);
	map_put(arena, &displacing->drained, name, node);
	return true;
}

/* The object as it was, if the change has replaced it; otherwise NULL. */
static const struct object *replaced_by(const struct question *question,
                                        const struct object *object)
{
	const struct object *old =
		snapshot_find(question->before->snapshot, object->kind, object->namespace, object->name);
	return old == object ? NULL : old;
}

static const struct taint *evicting_taint(const struct cluster_node *node, const struct pod *pod)
{
	EACH_AT(taint, node->taints)
		if (text_equal(taint->effect, "NoExecute") &&
		    untolerated_taint((taint_span){taint, 1}, pod->spec->tolerations))
			return taint;
	return NULL;
}

static bool belongs_to_its_node(const struct pod *pod)
{
	return pod->meta.owner && text_among(pod->meta.owner->kind, "DaemonSet Node");
}

/* NULL if it stays. */
static const char *why_pod_goes(const struct displacing *displacing, const struct task *task)
{
	struct arena *arena = displacing->question->arena;
	if (task->state != TASK_BOUND || !task->node_state || belongs_to_its_node(task->pod))
		return NULL;
	const struct cluster_node *node = task->node_state->node;
	if (map_get(&displacing->drained, node->meta.name))
		return arena_printf(arena, "the drain of %s", node->meta.name);
	const struct taint *taint = evicting_taint(node, task->pod);
	const struct object *old = taint ? replaced_by(displacing->question, &node->meta) : NULL;
	if (!old || evicting_taint(AS(cluster_node, old), task->pod))
		return NULL;
	return arena_printf(arena, "the taint %s on %s", taint_text(arena, taint), node->meta.name);
}

static const char *why_kueue_evicts(const struct question *question,
                                    const struct workload_state *queued)
{
	if (!queued || !queued->queue || queued->standing != ADMITTED)
		return NULL;
	const struct cluster_queue *shared = queued->queue->object;
	const struct local_queue *local = queued->local_queue;
	const struct object *draining = text_equal(shared->stop_policy, "HoldAndDrain") ? &shared->meta
	                                : local && text_equal(local->stop_policy, "HoldAndDrain")
	                                    ? &local->meta
	                                    : NULL;
	return draining && replaced_by(question, draining)
	           ? arena_printf(question->arena, "HoldAndDrain on %s",
	                          object_title(question->arena, draining))
	           : NULL;
}

static void evict_pods(struct displacing *displacing, const struct job_state *job_state)
{
	EACH(task, job_state->tasks) {
		if (task->job_state != job_state || !why_pod_goes(displacing, task))
			continue;
		if (task->pod->meta.owner)
			suppose_pod_replaced(displacing->question, displacing->overlay, task->pod);
		else
			map_put_at(displacing->question->arena, &displacing->discarded, task->pod, task->pod);
	}
}

static void displace(struct displacing *displacing, const struct job_state *job_state)
{
	struct question *question = displacing->question;
	const char *reason = why_kueue_evicts(question, job_state->workload_state);
	bool is_a_service = false;
	EACH(task, job_state->tasks) {
		reason = reason ? reason : why_pod_goes(displacing, task);
		is_a_service |= !job_state->job &&
		                text_equal(text_or(task->shape->spec->restart_policy, "Always"), "Always");
	}
	if (!reason)
		return;
	bool is_over = job_state->job && job_state->job->state >= JOB_SUCCEEDED;
	if (is_over || job_state->subject->deleting) {
		suppose_deleted(question, job_state->subject);
		return;
	}
	if (!job_state->job || !suppose_resubmitted(question, displacing->overlay, job_state))
		evict_pods(displacing, job_state);
	bool is_replaced_quietly =
		is_a_service && job_state->subject->owner && !job_state->workload_state;
	if (!is_replaced_quietly)
		PUSH(question->arena, question->displaced,
		     (struct displacement){.subject = job_state->subject, .reason = reason});
}

static bool is_discarded(const struct object *pod, const void *discarded)
{
	return map_get_at(discarded, pod);
}

static bool may_displace(const struct question *question)
{
	static const enum kind kinds[] = {KIND_NODE, KIND_CLUSTER_QUEUE, KIND_LOCAL_QUEUE};
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!question->snapshot->shelves[kinds[i]].borrowed)
			return true;
	return false;
}

bool suppose_displacements(struct question *question, struct snapshot *overlay, string_list drained,
                           struct failure *failure)
{
	struct displacing displacing = {.question = question, .overlay = overlay};
	EACH(name, drained)
		if (!cordon(&displacing, name, failure))
			return false;
	if (!may_displace(question))
		return true;
	struct arena scratch = {0};
	struct premises premises = question->premises;
	struct world *world = world_open(&scratch, overlay, &premises);
	EACH(job_state, world->job_states)
		if (!job_state->ended)
			displace(&displacing, job_state);
	world_close(world);
	arena_release(&scratch);
	snapshot_remove_if(overlay, KIND_POD, is_discarded, &displacing.discarded);
	return true;
}

warning_list warn_of_new_objects(const struct question *question)
{
	static const enum kind kinds[] = {KIND_NODE,        KIND_QUEUE,  KIND_CLUSTER_QUEUE,
	                                  KIND_LOCAL_QUEUE, KIND_COHORT, KIND_RESOURCE_FLAVOR};
	struct arena *arena = question->arena;
	warning_list warnings = {0};
	for (size_t i = 0; question->before && i < ARRAY_SIZE(kinds); i++) {
		const struct snapshot *before = question->before->snapshot;
		EACH(object, question->snapshot->shelves[kinds[i]].objects) {
			if (!object->proposed ||
			    !snapshot_lacks(before, kinds[i], object->namespace, object->name))
				continue;
			const char *near =
				snapshot_near_name(before, kinds[i], object->namespace, object->name);
			if (!near && kinds[i] != KIND_NODE)
				continue;
			const char *message =
				arena_printf(arena, "there is no %s \"%s\", so --with would create a new one%s",
			                 kind_info(kinds[i])->name, object->name,
			                 near ? arena_printf(arena, "; did you mean \"%s\"?", near) : "");
			PUSH(arena, warnings, (struct warning){.id = "new-object", .message = message});
		}
	}
	return warnings;
}
