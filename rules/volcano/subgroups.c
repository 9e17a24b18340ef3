#include "rules/volcano/subgroups.h"

#include "core/base/text.h"

bool gang_has_subgroups(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	return gang->group->subgroups.count && volcano_has(&scheduler->rules, HAS_SUBGROUPS);
}

/* NULL if the policy does not claim the pod, which takes a value for each of its keys. */
static const char *name_under(struct arena *arena, const struct subgroup_policy *policy,
                              const struct task *task)
{
	if (!policy->match_label_keys.count ||
	    (policy->pods.items && !selector_matches(policy->pods, task->labels)))
		return NULL;
	const char *name = policy->name;
	EACH(key, policy->match_label_keys) {
		const char *value = label_value(task->labels, key);
		if (text_empty(value))
			return NULL;
		name = arena_printf(arena, "%s/%s", name, value);
	}
	return name;
}

static subgroup_list required_first(struct arena *arena, const struct pod_group *group,
                                    subgroup_list subgroups)
{
	subgroup_list required = {0}, others = {0};
	int64_t *seen = NEW_ARRAY(arena, int64_t, group->subgroups.count);
	EACH(subgroup, subgroups) {
		const struct subgroup_policy *policy = subgroup->policy;
		if (policy && seen[policy - group->subgroups.items]++ < policy->min_subgroups)
			PUSH(arena, required, subgroup);
		else
			PUSH(arena, others, subgroup);
	}
	EACH(subgroup, others)
		PUSH(arena, required, subgroup);
	return required;
}

static subgroup_list divide(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	struct arena *arena = &scheduler->world->cycle;
	const struct pod_group *group = gang->group;
	size_t policies = gang_has_subgroups(scheduler, gang) ? group->subgroups.count : 0;
	struct map by_name = {0};
	subgroup_list subgroups = {0};
	EACH(task, gang->tasks) {
		if (task->state == TASK_GONE)
			continue;
		struct subgroup found = {NULL, group->topology, policies ? 1 : group->min_member, {0}};
		const char *name = NULL;
		for (size_t i = 0; i < policies && !name; i++) {
			const struct subgroup_policy *policy = &group->subgroups.items[i];
			name = name_under(arena, policy, task);
			if (name)
				found = (struct subgroup){policy, policy->topology, policy->size, {0}};
		}
		struct subgroup *subgroup = map_get(&by_name, text_or(name, ""));
		if (!subgroup) {
			subgroup = arena_copy(arena, &found, sizeof(found));
			map_put(arena, &by_name, text_or(name, ""), subgroup);
			PUSH(arena, subgroups, subgroup);
		}
		PUSH(arena, subgroup->tasks, task);
	}
	return required_first(arena, group, subgroups);
}

subgroup_list gang_subgroups(const struct volcano_scheduler *scheduler, const struct gang *gang)
{
	struct world *world = scheduler->world;
	subgroup_list *subgroups = map_get_at(&world->of_cycle, &gang->tasks);
	if (!subgroups) {
		subgroups = NEW(&world->cycle, subgroup_list);
		map_put_at(&world->cycle, &world->of_cycle, &gang->tasks, subgroups);
		*subgroups = divide(scheduler, gang);
	}
	return *subgroups;
}
