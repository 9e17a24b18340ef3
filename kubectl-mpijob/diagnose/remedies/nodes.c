#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/remedies/smaller_pods.h"
#include "rules/operator/derive.h"

void propose_toleration(struct findings *findings, struct cause *cause, const struct role *role,
                        const struct taint *taint)
{
	struct arena *arena = findings->arena;
	struct node *toleration = node_new(arena, NODE_MAP);
	node_add(toleration, "key", node_new_string(arena, taint->key));
	if (text_empty(taint->value))
		node_add(toleration, "operator", node_new_string(arena, "Exists"));
	else
		node_add(toleration, "value", node_new_string(arena, taint->value));
	node_add(toleration, "effect", node_new_string(arena, taint->effect));
	edit_template(findings,
	              add_remedy(findings, cause, BY_OWNER, "submit it again with the %s tolerating %s",
	                         derive_role_name(arena, findings->job_state->job, role),
	                         taint_text(arena, taint)),
	              role, "/spec/tolerations/-", toleration);
}

static void propose_uncordoning(struct findings *findings, struct cause *cause,
                                const struct node_refusal *refused)
{
	const struct misfit *misfit = &refused->misfit;
	struct remedy remedy = {.actor = BY_ADMINISTRATOR,
	                        .is_guess = misfit->reason != MISFIT_NO_MATCH};
	string_list names = {0};
	size_t slots = misfit->fitting;
	EACH(node_state, findings->world->node_states) {
		if (slots >= misfit->wanted ||
		    filter_against(&refused->query, node_state) != &cordon_filter)
			continue;
		slots += node_slots(node_state, misfit->task->shape, false);
		PUSH(findings->arena, names, node_state->node->meta.name);
		add_edit(findings, &remedy, EDIT_UNCORDON, &node_state->node->meta, NULL, NULL);
	}
	remedy.summary = say(findings, "uncordon %s, if the maintenance is over",
	                     text_join(findings->arena, names, " and ", 3));
	if (names.count)
		PUSH(findings->arena, cause->remedies, remedy);
}

static void propose_matching(struct findings *findings, struct cause *cause,
                             const struct node_refusal *refused)
{
	const struct task *task = refused->query.task;
	const struct node_state *tainted =
		refused->closest.filter == &taint_filter ? refused->closest.first_out : NULL;
	const struct taint *taint =
		tainted ? untolerated_taint(tainted->node->taints, task->shape->spec->tolerations) : NULL;
	struct near_label near = find_near_label(findings->world, task->shape);
	/* Kubernetes sets these on nodes that are broken, where no job should go. */
	if (taint && text_starts(taint->key, "node.kubernetes.io/"))
		add_remedy(findings, cause, BY_ADMINISTRATOR, "bring the nodes back")->command =
			command_on(findings->question, "describe", &tainted->node->meta);
	else if (taint && task->role)
		propose_toleration(findings, cause, task->role, taint);
	if (!near.asked || !task->role)
		return;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "submit it again with the selector %s=%s",
	               near.found.key, near.found.value);
	if (!text_equal(near.asked->key, near.found.key))
		edit_template(findings, remedy, task->role,
		              pointer_below(findings->arena, "/spec/nodeSelector", near.asked->key), NULL);
	edit_template(findings, remedy, task->role,
	              pointer_below(findings->arena, "/spec/nodeSelector", near.found.key),
	              node_new_string(findings->arena, near.found.value));
}

void propose_for_misfit(struct findings *findings, struct cause *cause,
                        const struct node_refusal *refused)
{
	const struct misfit *misfit = &refused->misfit;
	const struct role *role = misfit->task->role;
	propose_uncordoning(findings, cause, refused);
	if (misfit->reason == MISFIT_NO_MATCH) {
		propose_matching(findings, cause, refused);
		return;
	}
	if (role && misfit->fitting)
		propose_fewer_pods(findings, cause, role,
		                   role->replicas - (int64_t)GREATER(misfit->wanted - misfit->fitting, 1));
	if (misfit->reason == MISFIT_FULL && cause->resource)
		propose_setting_aside(findings, cause, shortage_lacking(&refused->refusal.shortage));
	if (misfit->fitting || refused->most_free <= 0 || refused->claims.reason ||
	    !findings->job_state->job)
		return;
	if (role && misfit->reason == MISFIT_TOO_SMALL && refused->each > refused->most_free)
		propose_smaller_pods(findings, cause, role, refused->each, refused->most_free);
	else
		add_remedy(findings, cause, BY_OWNER, "spread the job over more pods, of at most %s each",
		           say_amount(findings, cause->resource, refused->most_free));
}

void propose_wider_scope(struct findings *findings, struct cause *cause,
                         const struct node_scope *scope)
{
	const struct label *label = &scope->any_of.items[0];
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "label the nodes that it may use %s=%s, or change the scheduler's --node-selector",
	           label->key, label->value)
		->command = say(findings, "%s get nodes --label-columns=%s", findings->question->kubectl,
	                    shell_word(findings->arena, label->key));
}
