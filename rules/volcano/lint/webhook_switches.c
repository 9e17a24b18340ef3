#include "rules/volcano/lint/webhook_switches.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "rules/review/choices.h"

static const char *const releases_with[] = {
	[CHECKS_TASK_MINIMUM_SIGN] = "1.6+",
	[MPI_PLUGIN_NEEDS_WORKER] = "1.6-1.14",
	[NUMA_NEEDS_GUARANTEED_POD] = "-1.6",
	[ZERO_MIN_PARTITIONS_COUNTS] = "1.14.0-1.14.2 1.15.0",
	[JOB_NEEDS_LEAF_QUEUE] = "1.11+",
	[CAPABILITY_COVERS_EVERY_SHARE] = "1.13-1.14.1",
	[DESERVED_COVERS_GUARANTEE_IF_SET] = "1.13",
	[DESERVED_ALWAYS_COVERS_GUARANTEE] = "1.14.0-1.14.1",
	[COMPARES_LISTED_NAMES] = "1.14.2+",
	[CHECKS_QUEUE_QUANTITIES] = "1.14+",
	[CHECKS_PARENT] = "1.11+",
	[BUSY_PARENT_MAY_HAVE_CHILDREN] = "1.11.1+",
	[PARENT_CAPABILITY_COVERS_CHILD] = "1.14.0-1.14.1",
	[CAPABILITY_STANDS_IN_FOR_SHARES] = "1.14.0-1.14.1",
	[CHECKS_SHARE_SUMS] = "1.14+",
	[ANCESTORS_LIMIT_CAPABILITY] = "1.14.2+",
	[LIMITS_QUEUE_DEPTH] = "1.14.2+",
	[PROTECTS_ROOT] = "1.14.2+",
	[PATHS_COMPARE_BY_LEVEL] = "1.11+",
};

const struct released_name job_plugins[] = {
	{"ssh", "1.4+"},         {"env", "1.4+"},  {"svc", "1.4+"},
	{"tensorflow", "1.5+"},  {"mpi", "1.6+"},  {"pytorch", "1.7+"},
	{"hcclrank", "1.12.3+"}, {"ray", "1.13+"}, {0},
};

const struct released_name policy_events[] = {
	{"*", "1.4+"},           {"PodFailed", "1.4+"},  {"PodEvicted", "1.4+"},
	{"PodPending", "1.11+"}, {"Unknown", "1.4+"},    {"TaskCompleted", "1.4+"},
	{"TaskFailed", "1.4+"},  {"JobUpdated", "1.4+"}, {0},
};

const struct released_name policy_actions[] = {
	{"AbortJob", "1.4+"},    {"RestartJob", "1.4+"},        {"RestartTask", "1.4+"},
	{"RestartPod", "1.11+"}, {"RestartPartition", "1.14+"}, {"TerminateJob", "1.4+"},
	{"CompleteJob", "1.4+"}, {"ResumeJob", "1.4+"},         {0},
};

bool volcano_webhook_has(const struct review *review, enum volcano_webhook_switch which)
{
	return version_within(review_release(review, PROJECT_VOLCANO), releases_with[which]);
}

bool volcano_scheduler_has(const struct review *review, enum volcano_switch which)
{
	return volcano_switches(review_release(review, PROJECT_VOLCANO)) & BIT(which);
}

const char *volcano_release_text(const struct review *review)
{
	return version_text(review->arena, review_release(review, PROJECT_VOLCANO));
}

const char *volcano_choices(const struct review *review, const struct released_name *table)
{
	struct version release = review_release(review, PROJECT_VOLCANO);
	struct buffer choices = {0};
	for (; table->name; table++)
		if (version_within(release, table->releases))
			buffer_printf(&choices, "%s ", table->name);
	return buffer_finish(&choices, review->arena);
}

void hint_volcano_name(struct review *review, const struct released_name *table, const char *name)
{
	version_list releases = release_list(review->arena, PROJECT_VOLCANO), having = {0};
	EACH(release, releases)
		if (release_has_name(table, name, release))
			PUSH(review->arena, having, release);
	if (!having.count)
		hint_choices(review, name, volcano_choices(review, table));
	else if (having.items[having.count - 1].minor == release_newest(PROJECT_VOLCANO).minor)
		hint(review, "it came with Volcano %s", version_text(review->arena, having.items[0]));
	else
		hint(review, "remove it; the last release to have it was %s",
		     version_text(review->arena, having.items[having.count - 1]));
}
