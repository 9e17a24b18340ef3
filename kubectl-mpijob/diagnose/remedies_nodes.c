#include "core/text.h"
#include "kubectl-mpijob/diagnose/funnel.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/derive.h"

void propose_toleration(struct inquiry *inquiry, struct cause *cause, const struct role *role,
                        const struct taint *taint)
{
	struct arena *arena = inquiry->arena;
	struct node *toleration = node_new(arena, NODE_MAP);
	node_add(toleration, "key", node_new_string(arena, taint->key));
	if (text_empty(taint->value))
		node_add(toleration, "operator", node_new_string(arena, "Exists"));
	else
		node_add(toleration, "value", node_new_string(arena, taint->value));
	node_add(toleration, "effect", node_new_string(arena, taint->effect));
	edit_template(inquiry,
	              add_remedy(inquiry, cause, BY_OWNER, "submit it again with the %s tolerating %s",
	                         derive_role_name(arena, inquiry->work->job, role),
	                         taint_text(arena, taint)),
	              role, "/spec/tolerations/-", toleration);
}

static void propose_uncordoning(struct inquiry *inquiry, struct cause *cause,
                                const struct node_policy *policy, const struct misfit *misfit)
{
	struct remedy remedy = {.actor = BY_ADMINISTRATOR,
	                        .is_guess = misfit->reason != MISFIT_NO_MATCH};
	string_list names = {0};
	size_t slots = misfit->fitting;
	EACH(host, inquiry->world->hosts) {
		if (slots >= misfit->wanted ||
		    host_mismatch(policy, host, misfit->task->shape) != HOST_CORDONED)
			continue;
		slots += host_slots(host, misfit->task->shape, false);
		PUSH(inquiry->arena, names, host->node->meta.name);
		add_edit(inquiry, &remedy, EDIT_UNCORDON, &host->node->meta, NULL, NULL);
	}
	remedy.summary = say(inquiry, "uncordon %s, if the maintenance is over",
	                     text_join(inquiry->arena, names, " and ", 3));
	if (names.count)
		PUSH(inquiry->arena, cause->remedies, remedy);
}

static void propose_matching(struct inquiry *inquiry, struct cause *cause,
                             const struct node_policy *policy, const struct task *task)
{
	const struct host *tainted = host_out_for(inquiry->world, policy, task->shape, HOST_TAINTED);
	const struct taint *taint =
		tainted ? untolerated_taint(tainted->node->taints, task->shape->spec->tolerations) : NULL;
	struct near_label near = find_near_label(inquiry->world, task->shape);
	/* Kubernetes sets these on nodes that are broken, where no job should go. */
	if (taint && text_starts(taint->key, "node.kubernetes.io/"))
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "bring the nodes back")->command =
			command_on(inquiry->question, "describe", &tainted->node->meta);
	else if (taint && task->role)
		propose_toleration(inquiry, cause, task->role, taint);
	if (!near.asked || !task->role)
		return;
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_OWNER, "submit it again with the selector %s=%s",
	               near.found.key, near.found.value);
	if (!text_equal(near.asked->key, near.found.key))
		edit_template(inquiry, remedy, task->role,
		              pointer_below(inquiry->arena, "/spec/nodeSelector", near.asked->key), NULL);
	edit_template(inquiry, remedy, task->role,
	              pointer_below(inquiry->arena, "/spec/nodeSelector", near.found.key),
	              node_new_string(inquiry->arena, near.found.value));
}

void propose_for_misfit(struct inquiry *inquiry, struct cause *cause,
                        const struct node_policy *policy, const struct misfit *misfit)
{
	const struct task *task = misfit->task;
	int d = misfit->dimension;
	propose_uncordoning(inquiry, cause, policy, misfit);
	if (misfit->reason == MISFIT_NO_MATCH) {
		propose_matching(inquiry, cause, policy, task);
		return;
	}
	if (task->role && misfit->fitting)
		propose_fewer_pods(inquiry, cause, task->role,
		                   task->role->replicas -
		                       (int64_t)GREATER(misfit->wanted - misfit->fitting, 1));
	if (misfit->reason == MISFIT_FULL && d != NO_DIMENSION)
		propose_removal(inquiry, cause, dimension_units(d, misfit->needed - misfit->free));
	if (!misfit->fitting && d != NO_DIMENSION && misfit->most_free > 0 && inquiry->work->job)
		add_remedy(inquiry, cause, BY_OWNER, "spread the job over more pods, of at most %s each",
		           say_amount(inquiry, cause->resource, dimension_units(d, misfit->most_free)));
}
