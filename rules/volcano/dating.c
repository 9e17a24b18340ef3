#include "rules/volcano/dating.h"

#include "core/base/text.h"
#include "rules/model/reports.h"
#include "rules/volcano/installation.h"

/*
 * Each sign is something that only releases from some point on write. None rules out a later
 * release, since objects outlive an upgrade.
 */

static bool has_root_queue(const struct snapshot *snapshot)
{
	return snapshot_find(snapshot, KIND_QUEUE, NULL, "root");
}

static bool reports_allocated(const struct snapshot *snapshot)
{
	EACH_OBJECT(queue, queue, snapshot, KIND_QUEUE)
		if (queue->reported_allocated.count)
			return true;
	return false;
}

static bool names_group_by_uid(const struct snapshot *snapshot)
{
	EACH(group, snapshot->shelves[KIND_POD_GROUP].objects) {
		const struct owner *owner = group->owner;
		const struct job_type *type =
			owner ? job_type_named(owner->api_version, owner->kind) : NULL;
		if (type && type->project == PROJECT_VOLCANO && *owner->uid &&
		    text_ends(group->name, owner->uid))
			return true;
	}
	return false;
}

static bool names_short_resources(const struct snapshot *snapshot)
{
	EACH_OBJECT(event, event, snapshot, KIND_EVENT)
		if (message_says(event->message, "queue resource quota insufficient:") ||
		    message_says(event->message, "resource in cluster is overused:"))
			return true;
	return false;
}

static const struct {
	bool (*is_shown)(const struct snapshot *snapshot);
	const char *releases;
} signs[] = {
	{names_short_resources, "1.13+"},
	{has_root_queue, "1.11+"},
	{reports_allocated, "1.7+"},
	{names_group_by_uid, "1.6+"},
};

static const char *releases_shown(const struct world *world)
{
	/* With several schedulers, a sign may be another's. */
	for (size_t i = 0; world->volcano->schedulers.count == 1 && i < ARRAY_SIZE(signs); i++)
		if (signs[i].is_shown(world->snapshot))
			return signs[i].releases;
	return "1.4+";
}

static size_t names_understood(struct arena *arena, const struct world *world,
                               struct version release)
{
	size_t count = 0;
	EACH(scheduler, world->volcano->schedulers) {
		if (scheduler->release_is_known)
			continue;
		struct scheduler_config config =
			scheduler_config_parse(arena, scheduler->config_text, release);
		count += config.refusal ? 0 : config.plugins.count + config.actions.count;
	}
	return count;
}

version_list volcano_plausible_releases(struct arena *arena, const struct world *world)
{
	const char *shown = releases_shown(world);
	version_list all = release_list(arena, PROJECT_VOLCANO), plausible = {0};
	size_t most = 0;
	/* A release that lacks a plugin or an action of the configuration is not the one that runs. */
	EACH(release, all) {
		size_t understood = names_understood(arena, world, release);
		if (!version_within(release, shown) || understood < most)
			continue;
		if (understood > most)
			plausible.count = 0;
		most = understood;
		PUSH(arena, plausible, release);
	}
	return plausible;
}
