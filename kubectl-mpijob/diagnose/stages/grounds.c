#include "kubectl-mpijob/diagnose/stages/grounds.h"

static const char *queue_text(const struct findings *findings, struct object_name queue)
{
	return queue.name ? say(findings, "%s \"%s\"", kind_info(queue.kind)->name, queue.name) : "it";
}

static const char *usage_text(const struct findings *findings, const struct grounds *grounds,
                              const char *comparison, const char *bar)
{
	const char *queue = queue_text(findings, grounds->queue);
	if (!grounds->resource)
		return say(findings, "%s uses %s its %s", queue, comparison, bar);
	return say(findings, "%s uses %s, %s its %s of %s%s", queue,
	           say_amount(findings, grounds->resource, grounds->value), comparison, bar,
	           say_units(findings, grounds->resource, grounds->bar),
	           grounds->setting ? say(findings, " %s", grounds->setting) : "");
}

static const char *overdraft_text(const struct findings *findings, const struct grounds *grounds,
                                  const char *bar)
{
	return say(findings, "%s would use %s, and may reclaim only up to its %s of %s",
	           queue_text(findings, grounds->queue),
	           say_amount(findings, grounds->resource, grounds->value), bar,
	           say_units(findings, grounds->resource, grounds->bar));
}

static const char *share_text(const struct findings *findings, const struct grounds *grounds,
                              const char *comparison)
{
	return say(findings, "%s has a share of %.4g, %s %.4g", queue_text(findings, grounds->queue),
	           grounds->value, comparison, grounds->bar);
}

const char *grounds_text(const struct findings *findings, const struct grounds *grounds)
{
	const char *queue = queue_text(findings, grounds->queue);
	switch (grounds->ground) {
	case GROUND_LOWER_PRIORITY:
		return say(findings, "its priority, %.0f, is below %.0f", grounds->value, grounds->bar);
	case GROUND_NO_LOWER_PRIORITY:
		return say(findings, "its priority, %.0f, is not below %.0f", grounds->value, grounds->bar);
	case GROUND_NEWER_AT_SAME_RANK:
		return say(findings, "it has the same priority, %.0f, and is newer", grounds->value);
	case GROUND_BEYOND_DESERVED:
		return usage_text(findings, grounds, "more than", "deserved share");
	case GROUND_WITHIN_DESERVED:
		return usage_text(findings, grounds, "no more than", "deserved share");
	case GROUND_BORROWING:
		return usage_text(findings, grounds, "more than", "nominal quota");
	case GROUND_NOT_BORROWING:
		return usage_text(findings, grounds, "no more than", "nominal quota");
	case GROUND_LARGER_SHARE:
		return share_text(findings, grounds, "above");
	case GROUND_NO_LARGER_SHARE:
		return share_text(findings, grounds, "not above");
	case GROUND_BEYOND_GANG_MINIMUM:
		return say(findings, "it has %.0f pods, and its gang needs only %.0f", grounds->value,
		           grounds->bar);
	case GROUND_AT_GANG_MINIMUM:
		return say(findings, "it would fall below its gang's minimum of %.0f", grounds->bar);
	case GROUND_WITHIN_GUARANTEE:
		return say(findings, "%s would fall below its guarantee of %s", queue,
		           say_amount(findings, grounds->resource, grounds->bar));
	case GROUND_IN_OTHER_QUEUE:
		return say(findings, "it is in another queue, %s", queue);
	case GROUND_IN_SAME_QUEUE:
		return "it is in the same queue, and no action evicts within one";
	case GROUND_KEEPS_LARGER_SHARE:
	case GROUND_LOSES_SHARE:
		return say(findings, "one pod less leaves it %.3g%% of the cluster, against %.3g%%",
		           100 * grounds->value, 100 * grounds->bar);
	case GROUND_WOULD_EXCEED_DESERVED:
		return overdraft_text(findings, grounds, "deserved share");
	case GROUND_WOULD_EXCEED_CAPABILITY:
		return overdraft_text(findings, grounds, "limit");
	case GROUND_CRITICAL:
		return "it is critical to the cluster";
	case GROUND_SETTING:
		return say(findings, "%s has %s", queue, grounds->setting);
	case GROUND_NONE:
		break;
	}
	return "nothing protects it";
}

const char *preference_text(enum preference preference)
{
	static const char *const texts[] = {
		[PREFERS_LOWEST_PRIORITY] = "the lowest priority goes first",
		[PREFERS_NEWEST] = "of equals, the newest goes first",
		[PREFERS_FEWEST_PODS] = "this way the fewest pods go",
		[PREFERS_SPARING_BUDGETS] = "this way breaks the fewest disruption budgets",
		[PREFERS_BORROWERS] = "borrowers go before the queue's own jobs",
		[PREFERS_LARGEST_SHARE] = "the largest share gives first",
		[PREFERS_FIRST_NODE] = "it is on the first node where eviction makes room",
		[PREFERS_BEST_NODE] =
			"it is on the node that scores best of those where eviction makes room",
		[PREFERS_SPARE_PODS] = "spare pods go first, then whole jobs, until there is room",
	};
	return texts[preference];
}
