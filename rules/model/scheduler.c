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
