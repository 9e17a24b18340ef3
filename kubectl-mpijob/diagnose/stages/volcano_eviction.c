#include "kubectl-mpijob/diagnose/stages/volcano_eviction.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"
#include "kubectl-mpijob/diagnose/remedies/volcano_eviction.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/grounds.h"
#include "kubectl-mpijob/diagnose/stages/protection.h"
#include "rules/volcano/outages.h"
#include "rules/volcano/protections.h"

static void word_futility(struct findings *findings, struct cause *cause,
                          const struct futility *futility)
{
	const struct futile_eviction *futile = &futility->futile;
	if (futility->is_at_minimum) {
		add_detail(
			findings, cause,
			"Volcano evicts only for a gang's minimum, and that many of its pods have nodes");
		return;
	}
	if (findings->job_state->evictions.count) {
		add_detail(findings, cause,
		           "it gains nothing by evicting: when Volcano next allocates, it does not get the "
		           "room, so the evicted pods' replacements or others take it");
		return;
	}
	EACH_AT(bar, futility->bars)
		add_detail(findings, cause, "%s evicts nothing for it: %s", bar->action->name,
		           grounds_text(findings, &bar->grounds));
	if (futility->stuck)
		add_detail(
			findings, cause,
			"the pods that Volcano may evict would free enough, but it looks at one node at a "
			"time, and so finds none for a %s",
			task_noun(findings, futility->stuck));
	else if (futile->protections.count || futile->evictable_pods)
		explain_futile_eviction(findings, cause, futile);
}

void explain_no_eviction(struct findings *findings, size_t first, struct gang *gang)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	cause_list causes = findings->diagnosis->causes;
	struct cause *cause = NULL;
	for (size_t i = causes.count; i-- > first;) {
		if (causes.items[i]->outlook == PERMANENT)
			return;
		cause = may_evict_past(scheduler, causes.items[i]->id) ? causes.items[i] : cause;
	}
	if (!cause || findings->diagnosis->unread.count)
		return;
	const char *unmodelled = unmodelled_eviction(scheduler->session, gang);
	if (unmodelled && !findings->job_state->waived)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "%s is not modelled, and may evict other pods for it", unmodelled),
		        NULL);
	if (unmodelled || !findings->in_depth)
		return;
	struct futility futility = find_futility(scheduler->session, gang, cause->resource);
	word_futility(findings, cause, &futility);
	propose_for_futility(findings, cause, gang, &futility);
}

void explain_unseen_job(struct findings *findings, struct cause *cause, struct gang *gang,
                        const struct limit_refusal *refused)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	if (cause->outlook == PERMANENT || !may_evict_past(scheduler, cause->id) ||
	    !has_pods_to_evict(scheduler->session, gang))
		return;
	evicting_action_list actions = evicting_actions(scheduler);
	string_list names = {0};
	EACH(action, actions)
		string_list_add_once(findings->arena, &names, action->name);
	add_detail(findings, cause,
	           "%s never see%s a job that enqueue has refused, so nothing is evicted for it",
	           text_join(findings->arena, names, " and ", names.count),
	           names.count == 1 ? "s" : "");
	if (!findings->in_depth)
		return;
	if (refused->refusal.cause == CAUSE_CLUSTER_OVERCOMMITTED)
		propose_switching_off(findings, cause, "overcommit", "enableJobEnqueued");
	else
		propose_dropping_enqueue(findings, cause, "");
}

void examine_early_promise(struct findings *findings, const struct gang *gang)
{
	const char *action = map_get_at(&examined_scheduler(findings)->session->promised_early, gang);
	if (!action)
		return;
	struct outage outage = action_outage(findings->job_state, "allocate");
	struct cause *cause = add_cause(
		findings, &outage.refusal,
		"Volcano runs %s before allocate, so its pods are promised room in each cycle and "
		"never placed",
		action);
	cause->heading = volcano_heading(findings, NULL);
	propose_allocating_first(findings, cause);
}
