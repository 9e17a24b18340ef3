/* Pods that were killed for memory, evicted, preempted or lost with their node. */

#include "core/base/text.h"
#include "rules/launch/failure/circumstances.h"
#include "rules/model/reports.h"

/* The others may wait this long for a rank that has died. */
enum { LONGEST_TIMEOUT_SECONDS = 1800 + PATIENCE_SECONDS };

/* The reasons of a pod's status, of its DisruptionTarget condition, and of events. */
static const struct {
	enum circumstance_kind kind;
	const char *reasons;
} DISRUPTIONS[] = {
	{WAS_PREEMPTED, "Preempted Preempting PreemptionByScheduler PreemptionByKubeScheduler Evict"},
	{NODE_WAS_LOST, "NodeLost NodeNotReady NodeShutdown Shutdown Terminated DeletionByTaintManager "
                    "DeletionByPodGC TaintManagerEviction"},
	{WAS_EVICTED, "Evicted EvictionByEvictionAPI TerminationByKubelet"},
};

quantity memory_limit(const struct container *container)
{
	const struct amount *limit = resources_find(container->limits, "memory");
	return limit ? limit->value : 0;
}

static bool is_recent(const struct inquiry *inquiry, int64_t time)
{
	const struct pod_log *root = inquiry->failure->run.root;
	int64_t failed = root && root->first_seen ? root->first_seen : 0;
	return !time || !failed ||
	       (failed - time <= LONGEST_TIMEOUT_SECONDS && time - failed <= LONGEST_TIMEOUT_SECONDS);
}

static bool note_memory_kill(const struct inquiry *inquiry, const struct task *task)
{
	EACH_AT(state, task->pod->states) {
		bool has_ended = text_equal(state->state, "terminated");
		if (!text_equal(has_ended ? state->reason : state->last_reason, "OOMKilled") ||
		    !is_recent(inquiry, state->finished))
			continue;
		struct circumstance kill = {RAN_OUT_OF_MEMORY, task->pod, task->role, .name = state->name};
		EACH_AT(container, task->pod->spec->containers)
			kill.amount =
				text_equal(container->name, state->name) ? memory_limit(container) : kill.amount;
		note_circumstance(inquiry, kill);
		return true;
	}
	return false;
}

static bool note_disruption(const struct inquiry *inquiry, const char *pod, const char *reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(DISRUPTIONS); i++) {
		if (text_among(reason, DISRUPTIONS[i].reasons)) {
			note_circumstance(
				inquiry, (struct circumstance){DISRUPTIONS[i].kind, .name = pod, .reason = reason});
			return true;
		}
	}
	return false;
}

static bool note_ending(const struct inquiry *inquiry, const struct task *task)
{
	const struct pod *pod = task->pod;
	if (!pod)
		return false;
	const struct condition *target = object_is(&pod->meta, "DisruptionTarget");
	const struct object *node =
		snapshot_find(inquiry->world->snapshot, KIND_NODE, NULL, text_or(pod->node_name, ""));
	const struct condition *ready = node ? object_condition(node, "Ready") : NULL;
	return note_memory_kill(inquiry, task) ||
	       (target && is_recent(inquiry, target->since) &&
	        note_disruption(inquiry, pod->meta.name, target->reason)) ||
	       note_disruption(inquiry, pod->meta.name, pod->reason) ||
	       (ready && !text_equal(ready->status, "True") && is_recent(inquiry, ready->since) &&
	        note_disruption(inquiry, pod->meta.name, "NodeNotReady"));
}

/* A pod that was evicted is gone, or has a namesake in its place. */
static bool note_event(const struct inquiry *inquiry)
{
	for (size_t i = 0; i < ARRAY_SIZE(DISRUPTIONS); i++) {
		const struct event *event =
			latest_event_on_any_pod(inquiry->world, inquiry->job_state, DISRUPTIONS[i].reasons);
		if (event && text_equal(event->about_kind, "Pod") && is_recent(inquiry, event->last_seen))
			return note_disruption(inquiry, event->about_name, event->reason);
	}
	return false;
}

static void note_first_to_end(const struct inquiry *inquiry)
{
	struct circumstance first = {.kind = ENDED_FIRST};
	int64_t earliest = INT64_MAX;
	EACH(task, inquiry->job_state->tasks) {
		for (size_t i = 0; task->pod && i < task->pod->states.count; i++) {
			const struct container_state *state = &task->pod->states.items[i];
			if (state->exit_code && state->finished && state->finished < earliest &&
			    is_recent(inquiry, state->finished)) {
				first = (struct circumstance){ENDED_FIRST, task->pod, .number = state->exit_code};
				earliest = state->finished;
			}
		}
	}
	if (first.pod && !text_equal(first.pod->meta.name, inquiry->failure->run.root->pod))
		note_circumstance(inquiry, first);
}

void ask_about_endings(const struct inquiry *inquiry)
{
	const struct launch_failure *failure = inquiry->failure;
	enum cause_id cause = failure->refusal.cause;
	if (failure->run.signature && cause != CAUSE_RANK_KILLED && cause != CAUSE_WORKER_LOST &&
	    cause != CAUSE_COLLECTIVE_TIMEOUT) {
		if (failure->task && cause_is_of_network(cause) &&
		    !find_circumstance(failure, POD_IS_READY))
			note_ending(inquiry, failure->task);
		return;
	}
	if (failure->task && note_ending(inquiry, failure->task))
		return;
	EACH(task, inquiry->job_state->tasks)
		if (note_ending(inquiry, task))
			return;
	if (!note_event(inquiry) && cause == CAUSE_WORKER_LOST)
		note_first_to_end(inquiry);
}
