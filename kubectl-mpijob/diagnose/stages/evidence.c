#include "kubectl-mpijob/diagnose/stages/evidence.h"

#include "core/base/text.h"
#include "rules/kueue/reports.h"
#include "rules/nodes/reports.h"
#include "rules/volcano/reports.h"

void gather_evidence(struct findings *findings)
{
	string_list *evidence = &findings->diagnosis->evidence;
	const char *kueue = workload_message(findings->job_state),
			   *scheduler = scheduler_message(findings->arena, findings->job_state);
	bool is_pending = false;
	EACH(gang, findings->job_state->gangs)
		is_pending = is_pending || text_equal(gang->group->phase, "Pending");
	const struct event *refusal =
		is_pending ? enqueue_event(findings->world, findings->job_state) : NULL;
	if (kueue)
		PUSH(findings->arena, *evidence, say(findings, "Kueue says: %s", kueue));
	if (refusal)
		PUSH(findings->arena, *evidence, say(findings, "Volcano says: %s", refusal->message));
	if (scheduler)
		PUSH(findings->arena, *evidence, say(findings, "The scheduler says: %s", scheduler));
}
