#include "kubectl-mpijob/diagnose/stages/preemption.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/protection.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/kube_scheduler/pod_by_pod.h"
#include "rules/kube_scheduler/protection.h"

static void propose_class(struct findings *findings, struct cause *cause,
                          const struct priority_class *higher)
{
	struct remedy *remedy = add_remedy(findings, cause, BY_OWNER,
	                                   "submit it again with PriorityClass \"%s\" (%" PRId64 ")",
	                                   higher->meta.name, higher->value);
	remedy->is_guess = true;
	EACH_AT(role, findings->job_state->job->roles) {
		edit_template(findings, remedy, role, "/spec/priorityClassName",
		              node_new_string(findings->arena, higher->meta.name));
		if (role->spec->never_preempts)
			edit_template(findings, remedy, role, "/spec/preemptionPolicy", NULL);
	}
}

static void explain_preemption(struct findings *findings, struct cause *cause,
                               const struct node_refusal *refused, task_list pending)
{
	struct world *world = findings->world;
	struct futile_eviction futile;
	if (!find_futile_preemption(world, refused, &futile))
		return;
	explain_futile_eviction(findings, cause, &futile);
	const struct priority_class *higher =
		findings->job_state->job ? least_class_that_evicts(world, pending) : NULL;
	if (higher)
		propose_class(findings, cause, higher);
}

void examine_preemption(struct findings *findings, struct cause *cause,
                        const struct node_refusal *refused, task_list pending)
{
	struct world *world = findings->world;
	const struct task *first = pending.items[0];
	gap_list *unread = &findings->diagnosis->unread;
	if (refused->query.policy != &kube_scheduler_policy)
		return;
	if (start_is_chancy(world, findings->job_state))
		add_gap(findings, unread,
		        "which nodes its pods get: they are placed one at a time, and all fit after some "
		        "choices but not after others, such as the one shown",
		        "a gang scheduler, or a selector that leaves only nodes that work, takes the "
		        "chance out");
	if (refused->misfit.reason != MISFIT_FULL)
		return;
	if (!first->pod && !text_empty(first->shape->spec->priority_class))
		was_read(findings, unread, KIND_PRIORITY_CLASS, true);
	const char *plugin = plugin_over(world, first);
	if (plugin_may_preempt(world, pending))
		add_gap(findings, unread,
		        say(findings,
		            "pods of lower priority hold its room, and preemption under the %s "
		            "plugin is not modelled",
		            plugin),
		        NULL);
	else if (findings->in_depth && !plugin)
		explain_preemption(findings, cause, refused, pending);
}
