#include "kubectl-mpijob/diagnose/scheduler_health.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/release_ranges.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "rules/kube_scheduler/profiles.h"
#include "rules/kueue/refusals.h"
#include "rules/simulation/simulation.h"

struct cause *add_scheduler_fault(struct findings *findings)
{
	struct outage outage = any_outage(examined_scheduler(findings), findings->job_state);
	return add_outage_cause(findings, &outage);
}

/* Findings on no job, in a world that has not moved. */
struct health_check {
	struct arena arena;
	struct job_state nobody;
	struct diagnosis diagnosis;
	struct findings findings;
};

static struct findings *begin(struct health_check *check, const struct question *question)
{
	*check = (struct health_check){.nobody = {.namespace = ""}};
	check->findings = (struct findings){
		.arena = question->arena,
		.question = question,
		.world = world_open(&check->arena, question->snapshot, &question->premises),
		.job_state = &check->nobody,
		.diagnosis = &check->diagnosis};
	return &check->findings;
}

static void end(struct health_check *check)
{
	world_close(check->findings.world);
	arena_release(&check->arena);
}

static struct cause *examine_scheduler(struct findings *findings, size_t index)
{
	findings->scheduler = findings->world->volcano->schedulers.items[index];
	session_open(findings->scheduler);
	return add_scheduler_fault(findings);
}

static struct cause *fault_in_range(const struct release_range *range, size_t index)
{
	struct health_check check;
	struct findings *findings = begin(&check, &range->question);
	struct cause *cause = examine_scheduler(findings, index);
	/* A scheduler that is ready is not of a release that would crash. */
	if (findings->scheduler->session->stop.reason == STOP_CRASH &&
	    !volcano_scheduler_is_down(findings->scheduler))
		cause = NULL;
	end(&check);
	return cause;
}

static void examine_every_range(struct findings *findings, size_t index,
                                struct scheduler_health *found)
{
	struct arena *arena = findings->arena;
	release_range_list ranges = plausible_release_ranges(findings->question, findings->world);
	bool *stops = NEW_ARRAY(arena, bool, ranges.count), all_stop = true, any_stops = false;
	struct cause *newest = NULL;
	for (size_t i = 0; i < ranges.count; i++) {
		newest = fault_in_range(&ranges.items[i], index);
		stops[i] = newest;
		all_stop = all_stop && newest;
		any_stops = any_stops || newest;
	}
	if (all_stop)
		PUSH(arena, found->causes, newest);
	else if (any_stops)
		add_gap(findings, &found->unmodelled,
		        say(findings, "%s; %s would start no job here", VOLCANO_RELEASE_GAP,
		            release_ranges_text(arena, ranges, stops)),
		        "name it with --release volcano=VERSION");
}

static void examine_others(struct findings *findings)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	deployment_list others =
		component_deployments(findings->arena, snapshot, COMPONENT_KUBE_SCHEDULER);
	EACH(other, others) {
		if (other->ready_replicas)
			continue;
		string_list names = profile_names(findings->arena, snapshot, other);
		struct refusal down = scheduler_down(findings->job_state, other);
		add_down_cause(
			findings, &down, other,
			say(findings, "scheduler \"%s\"", names.count ? names.items[0] : other->meta.name));
	}
	const struct deployment *kueue = findings->world->kueue->deployment;
	struct refusal down = kueue_down(findings->world, findings->job_state);
	if (kueue && !kueue->ready_replicas)
		add_cause(findings, &down, "Kueue has no ready replica");
}

struct scheduler_health check_scheduler_health(const struct question *question)
{
	struct scheduler_health found = {0};
	struct health_check check;
	struct findings *findings = begin(&check, question);
	EACH(scheduler, findings->world->volcano->schedulers) {
		if (scheduler->release_is_known || !scheduler->config_is_known)
			examine_scheduler(findings, scheduler->index);
		else
			examine_every_range(findings, scheduler->index, &found);
	}
	examine_others(findings);
	EACH(cause, check.diagnosis.causes)
		PUSH(question->arena, found.causes, cause);
	end(&check);
	return found;
}
