/* Changes with which Kueue would evict for the job. Only those whose trial starts it are shown. */

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/kueue/candidates.h"
#include "rules/kueue/protection.h"

static void propose_class(struct findings *findings, struct cause *cause,
                          const struct workload_state *workload_state)
{
	const struct priority_class *higher =
		findings->job_state->job ? least_class_that_admits(findings->world, workload_state) : NULL;
	if (!higher)
		return;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER,
	               "submit it again with WorkloadPriorityClass \"%s\" (%" PRId64 ")",
	               higher->meta.name, higher->value);
	remedy->is_guess = true;
	add_edit(findings, remedy, EDIT_RESUBMIT, findings->job_state->subject,
	         pointer_below(findings->arena, "/metadata/labels", KUEUE_PRIORITY_LABEL),
	         node_new_string(findings->arena, higher->meta.name));
}

static void set_policy(struct findings *findings, struct remedy *remedy,
                       const struct cluster_queue *queue, const char *field, const char *policy)
{
	add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
	         say(findings, "/spec/preemption/%s", field), node_new_string(findings->arena, policy));
}

static void propose_policy(struct findings *findings, struct cause *cause,
                           const struct workload_state *workload_state,
                           struct cluster_queue changed, const char *summary)
{
	const struct cluster_queue *queue = workload_state->queue->object;
	if (!would_evict_with(findings->world, workload_state, &changed))
		return;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_ADMINISTRATOR, "let \"%s\" %s", queue->meta.name, summary);
	remedy->is_guess = true;
	if (changed.preempt_within != queue->preempt_within)
		set_policy(findings, remedy, queue, WITHIN_QUEUE_RULE, changed.preempt_within);
	if (changed.reclaim_within_cohort != queue->reclaim_within_cohort)
		set_policy(findings, remedy, queue, RECLAIM_RULE, changed.reclaim_within_cohort);
	if (changed.preempt_to_borrow != queue->preempt_to_borrow)
		set_policy(findings, remedy, queue, BORROW_RULE "/policy", changed.preempt_to_borrow);
}

void propose_kueue_eviction(struct findings *findings, struct cause *cause,
                            const struct workload_state *workload_state)
{
	const struct cluster_queue *queue = workload_state->queue->object;
	struct cluster_queue within = *queue, lower = *queue, any = *queue;
	within.preempt_within = text_or(queue->preempt_within, "LowerPriority");
	lower.reclaim_within_cohort = text_or(queue->reclaim_within_cohort, "LowerPriority");
	any.reclaim_within_cohort = "Any";
	struct cluster_queue borrowing = lower;
	borrowing.preempt_to_borrow = text_or(queue->preempt_to_borrow, "LowerPriority");
	const struct {
		const struct cluster_queue *changed;
		const char *summary;
	} policies[] = {
		{&within, "evict its own jobs of lower priority"},
		{&lower, "reclaim quota from borrowers of lower priority"},
		{&any, "reclaim quota from any borrower"},
		{&borrowing, "evict borrowers of lower priority in order to borrow"},
	};
	propose_class(findings, cause, workload_state);
	/* The mildest that works. */
	size_t before = cause->remedies.count;
	for (size_t i = 0; i < ARRAY_SIZE(policies) && cause->remedies.count == before; i++)
		propose_policy(findings, cause, workload_state, *policies[i].changed, policies[i].summary);
}
