#include "kubectl-mpijob/diagnose/stoppages.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/eras.h"
#include "kubectl-mpijob/diagnose/stages/limits.h"
#include "kubectl-mpijob/diagnose/stages/scheduler_stopped.h"
#include "rules/kube_scheduler/profiles.h"
#include "rules/kueue/installation.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/cycle.h"

/* Such as an old install that was scaled to 0. */
static bool is_superseded(const struct volcano_scheduler *scheduler)
{
	EACH(name, scheduler->names)
		if (volcano_scheduler_named(scheduler->world, name) == scheduler)
			return false;
	return volcano_scheduler_is_down(scheduler);
}

static bool sums_are_known(const struct snapshot *snapshot)
{
	return snapshot_covers(snapshot, KIND_QUEUE, NULL) &&
	       snapshot_covers(snapshot, KIND_NODE, NULL) &&
	       snapshot_covers(snapshot, KIND_POD_GROUP, NULL) &&
	       snapshot_covers(snapshot, KIND_POD, NULL);
}

struct cause *add_stoppage_cause(struct findings *findings)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	const struct stop *stop = &scheduler->session->stop;
	if (findings->world->volcano->installed == ANSWER_NO || is_superseded(scheduler))
		return NULL;
	bool is_stopped = stop->reason && (stop->dimension == NO_DIMENSION ||
	                                   sums_are_known(findings->world->snapshot));
	struct cause *cause = volcano_scheduler_is_down(scheduler)
	                          ? add_outage_cause(findings, STAGE_ENQUEUE)
	                          : add_blindness_cause(findings);
	if (cause || !scheduler->config_is_known)
		return cause;
	if (is_stopped)
		return add_scheduler_stopped_cause(findings, STAGE_ENQUEUE, stop);
	if (!volcano_runs(scheduler, "allocate"))
		return add_action_cause(findings, STAGE_ALLOCATE, "allocate", "which places pods");
	return volcano_can_enqueue(scheduler)
	           ? NULL
	           : add_action_cause(findings, STAGE_ENQUEUE, "enqueue", "so no group leaves Pending");
}

/* Findings on no job, in a world that has not moved. */
struct survey_of_schedulers {
	struct arena arena;
	struct job_state nobody;
	struct diagnosis diagnosis;
	struct findings findings;
};

static struct findings *begin(struct survey_of_schedulers *survey, const struct question *question)
{
	*survey = (struct survey_of_schedulers){.nobody = {.namespace = ""}};
	survey->findings = (struct findings){
		.arena = question->arena,
		.question = question,
		.world = world_open(&survey->arena, question->snapshot, &question->premises),
		.job_state = &survey->nobody,
		.diagnosis = &survey->diagnosis};
	return &survey->findings;
}

static void end(struct survey_of_schedulers *survey)
{
	world_close(survey->findings.world);
	arena_release(&survey->arena);
}

static struct cause *examine_scheduler(struct findings *findings, size_t index)
{
	findings->scheduler = findings->world->volcano->schedulers.items[index];
	session_open(findings->scheduler);
	return add_stoppage_cause(findings);
}

static struct cause *stoppage_in_era(const struct era *era, size_t index)
{
	struct survey_of_schedulers survey;
	struct findings *findings = begin(&survey, &era->question);
	struct cause *cause = examine_scheduler(findings, index);
	/* A scheduler that is ready is not of a release that would crash. */
	if (findings->scheduler->session->stop.reason == STOP_CRASH &&
	    !volcano_scheduler_is_down(findings->scheduler))
		cause = NULL;
	end(&survey);
	return cause;
}

static void examine_every_era(struct findings *findings, size_t index, struct stoppages *found)
{
	struct arena *arena = findings->arena;
	era_list eras = plausible_eras(findings->question, findings->world);
	bool *stops = NEW_ARRAY(arena, bool, eras.count), all_stop = true, any_stops = false;
	struct cause *newest = NULL;
	for (size_t i = 0; i < eras.count; i++) {
		newest = stoppage_in_era(&eras.items[i], index);
		stops[i] = newest;
		all_stop = all_stop && newest;
		any_stops = any_stops || newest;
	}
	if (all_stop)
		PUSH(arena, found->causes, newest);
	else if (any_stops)
		add_gap(findings, &found->unmodelled,
		        say(findings, "%s; %s would start no job here", VOLCANO_RELEASE_GAP,
		            era_ranges_text(arena, eras, stops)),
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
		add_down_cause(
			findings, other,
			say(findings, "scheduler \"%s\"", names.count ? names.items[0] : other->meta.name));
	}
	const struct deployment *kueue = findings->world->kueue->deployment;
	if (kueue && !kueue->ready_replicas)
		add_cause(findings, CAUSE_OPERATOR_DOWN, STAGE_ADMISSION,
		          object_reference(findings->arena, &kueue->meta), NULL,
		          "Kueue has no ready replica");
}

struct stoppages find_stoppages(const struct question *question)
{
	struct stoppages found = {0};
	struct survey_of_schedulers survey;
	struct findings *findings = begin(&survey, question);
	EACH(scheduler, findings->world->volcano->schedulers) {
		if (scheduler->release_is_known || !scheduler->config_is_known)
			examine_scheduler(findings, scheduler->index);
		else
			examine_every_era(findings, scheduler->index, &found);
	}
	examine_others(findings);
	EACH(cause, survey.diagnosis.causes)
		PUSH(question->arena, found.causes, cause);
	end(&survey);
	return found;
}
