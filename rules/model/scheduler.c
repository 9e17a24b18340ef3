#include "rules/model/scheduler.h"

#include "core/base/text.h"

const struct scheduler *scheduler_of(struct world *world, const struct task *task)
{
	const char *name = task_scheduler(task);
	struct scheduler *scheduler = map_get(&world->schedulers, name);
	if (scheduler)
		return scheduler;
	scheduler = NEW(world->arena, struct scheduler);
	EACH(type, world->scheduler_types) {
		if (type->recognise(world, name, scheduler)) {
			scheduler->type = type;
			break;
		}
	}
	map_put(world->arena, &world->schedulers, name, scheduler);
	return scheduler;
}

string_list scheduler_names(struct arena *arena, const struct world *world)
{
	string_list listed = {0}, names = {0};
	EACH(type, world->scheduler_types)
		type->list_names(arena, world, &listed);
	EACH(name, listed)
		string_list_add_once(arena, &names, arena_strdup(arena, name));
	return names;
}

blind_spot_list scheduler_blind_spots(struct arena *arena, struct world *world,
                                      const struct task *task)
{
	blind_spot_list spots = {0};
	scheduler_of(world, task)->type->list_blind_spots(arena, world, task, &spots);
	return spots;
}

bool components_are_read(const struct snapshot *snapshot)
{
	/* Files that do not mention StatefulSets say nothing against their Deployments. */
	return snapshot_covers(snapshot, KIND_DEPLOYMENT, NULL) &&
	       (!snapshot->shelves[KIND_STATEFUL_SET].why_unread ||
	        snapshot_covers(snapshot, KIND_STATEFUL_SET, NULL));
}

struct refusal scheduler_down(const struct job_state *job_state,
                              const struct deployment *deployment)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = CAUSE_SCHEDULER_DOWN,
	                        .stage = STAGE_ENQUEUE,
	                        .object = name_of_deployment(deployment),
	                        .outlook = PERMANENT,
	                        .waiver = deployment ? WAIVE_SCHEDULER : 0};
}

struct refusal scheduler_missing(const struct world *world, const struct job_state *job_state,
                                 const struct scheduler *nobody)
{
	struct refusal refusal =
		refusal_of_job(job_state, CAUSE_SCHEDULER_DOWN, STAGE_ENQUEUE,
	                   permanent_if(components_are_read(world->snapshot) && !nobody->deployment));
	refusal.waiver = WAIVE_SCHEDULER;
	return refusal;
}
