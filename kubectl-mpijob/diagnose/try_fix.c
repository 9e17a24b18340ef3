#include "kubectl-mpijob/diagnose/try_fix.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/assess.h"
#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"
#include "rules/simulation/job_review.h"

struct trial {
	struct question question;
	struct snapshot *overlay;
	struct arena scratch;
	const struct object *subject;
};

static bool is_same(const struct object *a, const struct object *b)
{
	return a->kind == b->kind && text_equal(a->namespace, b->namespace) &&
	       text_equal(a->name, b->name);
}

/* The object as the steps so far have left it. */
static const struct object *current(const struct trial *trial, const struct object *object)
{
	EACH(job, trial->question.premises.submitted)
		if (is_same(job, object))
			return job;
	return snapshot_find(trial->overlay, object->kind, object->namespace, object->name);
}

static void uncordon(struct trial *trial, const struct object *object)
{
	struct arena *arena = trial->question.arena;
	struct cluster_node *node = arena_copy(arena, object, sizeof(*node));
	node->cordoned = false;
	node->taints = (taint_span){0};
	EACH(taint, AS(cluster_node, object)->taints)
		if (!text_equal(taint.key, "node.kubernetes.io/unschedulable"))
			SPAN_APPEND(arena, node->taints, taint);
	snapshot_put(trial->overlay, &node->meta);
}

static bool change(struct trial *trial, const struct object *old, edit_list step)
{
	struct question *question = &trial->question;
	struct node *root = object_tree(question->arena, old);
	if (!root)
		return false;
	apply_edits(question->arena, root, step);
	const struct object *changed;
	if (kind_is_job(old->kind) && (step.items[0].action == EDIT_RESUBMIT || old->proposed)) {
		changed = suppose_applied(question, trial->overlay, root, old->namespace);
	} else if (step.items[0].action != EDIT_PATCH_STATUS &&
	           admission_flaw(&trial->scratch, trial->overlay, &question->premises.releases, root)
	               .rule) {
		return false;
	} else {
		changed = question_decode(question, root);
		snapshot_put(trial->overlay, changed);
	}
	if (is_same(changed, trial->subject))
		trial->subject = changed;
	return true;
}

static bool passes_webhooks(struct trial *trial, const char *operation, const struct object *object)
{
	return !webhook_refusal(trial->overlay, dead_webhooks(&trial->scratch, trial->overlay),
	                        request_on(operation, object))
	            .by;
}

static bool create(struct trial *trial, const struct node *manifest)
{
	if (admission_flaw(&trial->scratch, trial->overlay, &trial->question.premises.releases,
	                   manifest)
	        .rule)
		return false;
	const struct object *created =
		suppose_applied(&trial->question, trial->overlay, manifest, trial->subject->namespace);
	return created && passes_webhooks(trial, "CREATE", created);
}

static bool take_step(struct trial *trial, edit_list step)
{
	const struct edit *edit = &step.items[0];
	if (edit->action == EDIT_CREATE)
		return create(trial, edit->value);
	if (edit->action == EDIT_SUPPOSE)
		return suppose_applied(&trial->question, trial->overlay, edit->value, NULL);
	const struct object *target = edit->target ? current(trial, edit->target) : NULL;
	bool deletes = edit->action == EDIT_DELETE || edit->action == EDIT_RESUBMIT;
	if (!target || (!target->proposed && edit->action != EDIT_PATCH_STATUS &&
	                !passes_webhooks(trial, deletes ? "DELETE" : "UPDATE", target)))
		return false;
	if (edit->action == EDIT_DELETE || edit->action == EDIT_SUSPEND)
		suppose_deleted(&trial->question, target);
	else if (edit->action == EDIT_UNCORDON)
		uncordon(trial, target);
	else if (edit->action == EDIT_CONFIG)
		snapshot_put(trial->overlay, config_after(trial->question.arena, target, step));
	else if (edit->action != EDIT_RETRY)
		return change(trial, target, step);
	return true;
}

struct diagnosis *try_fix(const struct question *question, const struct object *subject,
                          edit_list edits)
{
	struct trial trial = {.question = *question, .subject = subject};
	trial.question.asked = subject;
	trial.overlay = question_overlay(&trial.question, &trial.scratch);
	step_list steps = edit_steps(question->arena, edits);
	bool accepted = true;
	EACH(step, steps)
		accepted = accepted && take_step(&trial, step);
	struct diagnosis *result = accepted ? assess_now(&trial.question, trial.subject) : NULL;
	arena_release(&trial.scratch);
	return result;
}
