#include "kubectl-mpijob/diagnose/eviction.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "rules/volcano/victims.h"

bool consider_eviction(struct inquiry *inquiry, struct cause *cause, const struct gang *gang,
                       const struct node_policy *policy, task_list needed)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	bool is_about_room = cause->id == CAUSE_NODES_FULL || cause->id == CAUSE_QUEUE_DESERVED ||
	                     cause->id == CAUSE_QUEUE_CAPABILITY;
	if (!is_about_room || inquiry->work->waived ||
	    !(volcano_runs(scheduler, "preempt") || volcano_runs(scheduler, "reclaim")))
		return false;
	struct eviction eviction = find_eviction(scheduler->session, gang, policy, needed);
	if (!eviction.victims.count) {
		add_detail(inquiry, cause,
		           "eviction cannot help: no pod is one that Volcano may evict for it");
	} else if (!eviction.makes_room) {
		add_detail(
			inquiry, cause,
			"eviction cannot help: the %zu pod%s that Volcano may evict would not free enough",
			eviction.victims.count, plural(eviction.victims.count));
	} else {
		string_list names = {0};
		EACH(victim, eviction.victims)
			string_list_add_once(inquiry->arena, &names,
			                     object_title(inquiry->arena, victim->work->subject));
		add_detail(inquiry, cause, "eviction could make room, at the expense of %s",
		           text_join(inquiry->arena, names, " or ", 3));
		inquiry->diagnosis->may_evict = true;
	}
	return true;
}
