#include "kubectl-mpijob/diagnose/stoppages.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/eras.h"
#include "kubectl-mpijob/diagnose/halts.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "rules/kueue/installation.h"
#include "rules/model/simulation.h"
#include "rules/nodes/profiles.h"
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

struct cause *add_stoppage_cause(struct inquiry *inquiry)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	const struct halt *halt = &scheduler->session->halt;
	if (inquiry->world->volcano->installed == ANSWER_NO || is_superseded(scheduler))
		return NULL;
	bool is_halted = halt->reason &&
	                 (halt->dimension == NO_DIMENSION || sums_are_known(inquiry->world->snapshot));
	struct cause *cause = volcano_scheduler_is_down(scheduler)
	                          ? add_outage_cause(inquiry, STAGE_ENQUEUE)
	                          : add_blindness_cause(inquiry);
	if (cause || !scheduler->config_is_known)
		return cause;
	if (is_halted)
		return add_halt_cause(inquiry, STAGE_ENQUEUE, halt);
	if (!volcano_runs(scheduler, "allocate"))
		return add_action_cause(inquiry, STAGE_ALLOCATE, "allocate", "which places pods");
	return volcano_can_enqueue(scheduler)
	           ? NULL
	           : add_action_cause(inquiry, STAGE_ENQUEUE, "enqueue", "so no group leaves Pending");
}

/* An inquiry into no work, in a world that has not moved. */
struct survey_of_schedulers {
	struct arena arena;
	struct work nobody;
	struct diagnosis findings;
	struct inquiry inquiry;
};

static struct inquiry *begin(struct survey_of_schedulers *survey, const struct question *question)
{
	*survey = (struct survey_of_schedulers){.nobody = {.namespace = ""}};
	survey->inquiry = (struct inquiry){
		.arena = question->arena,
		.question = question,
		.world = world_open(&survey->arena, question->snapshot, &question->premises),
		.work = &survey->nobody,
		.diagnosis = &survey->findings};
	return &survey->inquiry;
}

static void end(struct survey_of_schedulers *survey)
{
	world_close(survey->inquiry.world);
	arena_release(&survey->arena);
}

static struct cause *examine_scheduler(struct inquiry *inquiry, size_t index)
{
	inquiry->scheduler = inquiry->world->volcano->schedulers.items[index];
	session_open(inquiry->scheduler);
	return add_stoppage_cause(inquiry);
}

static struct cause *stoppage_in_era(const struct era *era, size_t index)
{
	struct survey_of_schedulers survey;
	struct inquiry *inquiry = begin(&survey, &era->question);
	struct cause *cause = examine_scheduler(inquiry, index);
	/* A scheduler that is ready is not of a release that would crash. */
	if (inquiry->scheduler->session->halt.reason == HALT_CRASH &&
	    !volcano_scheduler_is_down(inquiry->scheduler))
		cause = NULL;
	end(&survey);
	return cause;
}

static void examine_every_era(struct inquiry *inquiry, size_t index, struct stoppages *found)
{
	struct arena *arena = inquiry->arena;
	era_list eras = plausible_eras(inquiry->question, inquiry->world);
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
		add_gap(inquiry, &found->doubts,
		        say(inquiry, "%s; %s would start no job here", VOLCANO_RELEASE_GAP,
		            era_ranges_text(arena, eras, stops)),
		        "name it with --release volcano=VERSION");
}

static void examine_others(struct inquiry *inquiry)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	deployment_list others =
		component_deployments(inquiry->arena, snapshot, COMPONENT_KUBE_SCHEDULER);
	EACH(other, others) {
		if (other->ready_replicas)
			continue;
		string_list names = profile_names(inquiry->arena, snapshot, other);
		add_down_cause(
			inquiry, other,
			say(inquiry, "scheduler \"%s\"", names.count ? names.items[0] : other->meta.name));
	}
	const struct deployment *kueue = inquiry->world->kueue->deployment;
	if (kueue && !kueue->ready_replicas)
		add_cause(inquiry, CAUSE_OPERATOR_DOWN, STAGE_ADMISSION,
		          object_reference(inquiry->arena, &kueue->meta), NULL,
		          "Kueue has no ready replica");
}

struct stoppages find_stoppages(const struct question *question)
{
	struct stoppages found = {0};
	struct survey_of_schedulers survey;
	struct inquiry *inquiry = begin(&survey, question);
	EACH(scheduler, inquiry->world->volcano->schedulers) {
		if (scheduler->release_is_known || !scheduler->config_is_known)
			examine_scheduler(inquiry, scheduler->index);
		else
			examine_every_era(inquiry, scheduler->index, &found);
	}
	examine_others(inquiry);
	EACH(cause, survey.findings.causes)
		PUSH(question->arena, found.causes, cause);
	end(&survey);
	return found;
}
