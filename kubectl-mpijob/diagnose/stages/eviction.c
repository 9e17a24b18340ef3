#include "kubectl-mpijob/diagnose/stages/eviction.h"

#include "core/base/text.h"
#include "rules/volcano/victims.h"

bool consider_eviction(struct findings *findings, struct cause *cause, const struct gang *gang,
                       const struct node_policy *policy, task_list needed)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	if (findings->job_state->waived || !may_evict_past(scheduler, cause->id))
		return false;
	struct possible_eviction eviction = find_eviction(scheduler->session, gang, policy, needed);
	if (!eviction.victims.count) {
		add_detail(findings, cause,
		           "eviction cannot help: no pod is one that Volcano may evict for it");
	} else if (!eviction.makes_room) {
		add_detail(
			findings, cause,
			"eviction cannot help: the %zu pod%s that Volcano may evict would not free enough",
			eviction.pods, plural(eviction.pods));
	} else {
		string_list names = {0};
		EACH(victim, eviction.victims)
			string_list_add_once(findings->arena, &names,
			                     object_title(findings->arena, victim->subject));
		add_detail(findings, cause, "eviction could make room, at the expense of %s",
		           text_join(findings->arena, names, " or ", 3));
		findings->diagnosis->may_evict = true;
	}
	return true;
}
