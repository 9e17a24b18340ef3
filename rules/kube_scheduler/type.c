#include "rules/kube_scheduler/type.h"

#include "core/base/text.h"
#include "rules/kube_scheduler/cycle.h"
#include "rules/kube_scheduler/protection.h"

static bool recognise(struct world *world, const char *name, struct scheduler *scheduler)
{
	struct kube_profile profile = find_kube_profile(world, name);
	scheduler->identity = profile.kind == PROFILE_MISSING   ? SCHEDULER_NOBODY
	                      : profile.kind == PROFILE_FOREIGN ? SCHEDULER_FOREIGN
	                                                        : SCHEDULER_KNOWN;
	scheduler->deployment = profile.deployment;
	scheduler->state = arena_copy(world->arena, &profile, sizeof(profile));
	return true;
}

static void list_names(struct arena *arena, const struct world *world, string_list *names)
{
	deployment_list others =
		component_deployments(arena, world->snapshot, COMPONENT_KUBE_SCHEDULER);
	EACH(other, others) {
		string_list profiles = profile_names(arena, world->snapshot, other);
		EACH(name, profiles)
			PUSH(arena, *names, name);
	}
}

static void list_blind_spots(struct arena *arena, struct world *world, const struct task *task,
                             blind_spot_list *spots)
{
	struct kube_profile profile = kube_profile_of(world, task);
	if (profile.coscheduling >= PLUGIN_LIKELY && !task->gang &&
	    label_value(task->labels, COSCHEDULING_GROUP_LABEL))
		PUSH(arena, *spots, (struct blind_spot){.kind = KIND_COSCHEDULING_GROUP});
	if (profile.capacity_scheduling != PLUGIN_ON)
		return;
	bool has_quota = false;
	EACH_OBJECT(elastic_quota, quota, world->snapshot, KIND_ELASTIC_QUOTA)
		has_quota = has_quota || text_equal(quota->meta.namespace, task->job_state->namespace);
	PUSH(arena, *spots,
	     (struct blind_spot){.kind = KIND_ELASTIC_QUOTA, .in_every_namespace = has_quota});
}

const struct scheduler_type kube_scheduler_type = {
	.recognise = recognise,
	.list_names = list_names,
	.cycle = kube_scheduler_cycle,
	.list_blind_spots = list_blind_spots,
	.add_exposure = add_preemption_exposure,
	.find_past_eviction = find_past_preemption,
};
