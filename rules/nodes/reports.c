#include "rules/nodes/reports.h"

#include "core/base/text.h"

static const struct report_row refusals[] = {
	{.phrase = "Insufficient", .cause = CAUSE_NODES_FULL, .resource_after = "Insufficient "},
	{.phrase = "node affinity/selector", .cause = CAUSE_NO_MATCHING_NODE},
	{.phrase = "taint", .cause = CAUSE_NO_MATCHING_NODE},
	{.phrase = "taints", .cause = CAUSE_NO_MATCHING_NODE},
	{0},
};

/* Volcano says these whatever the cause. */
static const struct report_row commonplaces[] = {
	{.phrase = "pod group is not ready"},
	{.phrase = "can possibly be assigned"},
	{0},
};

/* What follows the reason, and tells only what else was tried. */
static const struct report_row asides[] = {
	{.phrase = " no new claims to deallocate"},
	{.phrase = " preemption:"},
	{0},
};

/* Each refusal of the volume plugins has one of these words, or the plugin's name. */
static const struct report_row about_volumes[] = {
	{.phrase = "volume"},
	{.phrase = "volumes"},
	{.phrase = "claim"},
	{.phrase = "claims"},
	{.phrase = "PersistentVolume"},
	{.phrase = "persistentvolume"},
	{.phrase = "PersistentVolumeClaim"},
	{.phrase = "PersistentVolumeClaims"},
	{.phrase = "persistentvolumeclaim"},
	{.phrase = "VolumeBinding"},
	{.phrase = "VolumeZone"},
	{.phrase = "VolumeRestrictions"},
	{.phrase = "NodeVolumeLimits"},
	{.phrase = "bound to non-existent pv(s)"},
	{.phrase = "did not have enough free storage"},
	{.phrase = "had no available disk"},
	{0},
};

const char *scheduler_message(struct arena *arena, const struct job_state *job_state)
{
	EACH(task, job_state->tasks) {
		const struct condition *unplaced = task->pod && !task->pod->node_name
		                                       ? object_condition(&task->pod->meta, "PodScheduled")
		                                       : NULL;
		const char *message = unplaced ? unplaced->message : NULL;
		if (text_empty(message) || find_report(commonplaces, message))
			continue;
		const struct report_row *aside = find_report(asides, message);
		return arena_strndup(arena, message,
		                     aside ? (size_t)(strstr(message, aside->phrase) - message)
		                           : strlen(message));
	}
	return NULL;
}

bool reported_node_refusal(struct world *world, const struct job_state *job_state,
                           struct refusal *refusal)
{
	const char *message = scheduler_message(&world->cycle, job_state);
	const struct report_row *row = find_report(refusals, message);
	if (row)
		*refusal = reported_refusal(world, job_state, STAGE_ALLOCATE, row, message);
	return row;
}

bool scheduler_blames_volumes(struct world *world, const struct job_state *job_state)
{
	return find_report(about_volumes, scheduler_message(&world->cycle, job_state));
}
