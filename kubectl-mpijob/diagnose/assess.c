#include "kubectl-mpijob/diagnose/assess.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/find_defects.h"
#include "kubectl-mpijob/diagnose/find_places.h"
#include "kubectl-mpijob/diagnose/stages/evidence.h"
#include "kubectl-mpijob/diagnose/stages/extended_devices.h"
#include "kubectl-mpijob/diagnose/stages/idle_devices.h"
#include "kubectl-mpijob/diagnose/stages/launch.h"
#include "kubectl-mpijob/diagnose/stages/observed.h"
#include "kubectl-mpijob/diagnose/stages/protection.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "kubectl-mpijob/diagnose/stages/start.h"
#include "kubectl-mpijob/diagnose/stages/victims.h"
#include "kubectl-mpijob/diagnose/stages/warnings.h"
#include "kubectl-mpijob/diagnose/stages/webhook_down.h"
#include "rules/model/eviction.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/installation.h"

/* One world, from its opening to the end of its drain. */
struct model_run {
	const struct question *question;
	struct arena arena;
	struct world *world;
	bool in_depth;
	uint64_t felt;
};

static void run_open(struct model_run *run)
{
	run->world = world_open(&run->arena, run->question->snapshot, &run->question->premises);
}

static void run_close(struct model_run *run)
{
	world_close(run->world);
	arena_release(&run->arena);
}

static struct findings findings_for(struct model_run *run, struct diagnosis *diagnosis)
{
	return (struct findings){.arena = run->question->arena,
	                         .question = run->question,
	                         .world = run->world,
	                         .job_state = world_job_of(run->world, diagnosis->subject),
	                         .diagnosis = diagnosis,
	                         .in_depth = run->in_depth};
}

static struct diagnosis *new_diagnosis(const struct model_run *run, const struct object *subject,
                                       enum verdict verdict)
{
	struct diagnosis *diagnosis = NEW(run->question->arena, struct diagnosis);
	diagnosis->subject = subject;
	diagnosis->verdict = verdict;
	return diagnosis;
}

static bool is_open(const struct diagnosis *diagnosis)
{
	return diagnosis->verdict == VERDICT_UNKNOWN;
}

static void describe_job(struct findings *findings)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	const struct job_state *job_state = findings->job_state;
	diagnosis->running_pods = count_running_pods(job_state);
	diagnosis->queues = queues_of(findings->arena, findings->world, job_state);
	diagnosis->requests = requests_of(findings->arena, job_state);
	int64_t since = held_since(job_state);
	if (since && (is_open(diagnosis) || diagnosis->verdict == VERDICT_BLOCKED))
		diagnosis->pending_seconds = GREATER(findings->world->snapshot->time - since, 0);
}

static void look_at(struct model_run *run, struct diagnosis *diagnosis)
{
	struct findings findings = findings_for(run, diagnosis);
	bool is_clear = true;
	describe_job(&findings);
	if (diagnosis->verdict == VERDICT_FAILED || diagnosis->verdict == VERDICT_BLOCKED)
		describe_failure(&findings);
	if (is_open(diagnosis)) {
		if (!run->question->is_hypothetical)
			gather_evidence(&findings);
		is_clear = examine(&findings);
	}
	if (diagnosis->verdict == VERDICT_RUNNING && run->in_depth) {
		struct diagnosis *scratch = findings.diagnosis =
			new_diagnosis(run, diagnosis->subject, VERDICT_RUNNING);
		examine(&findings);
		for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
			diagnosis->notes[stage] = scratch->notes[stage];
		diagnosis->workings = scratch->workings;
		findings.diagnosis = diagnosis;
		describe_progress(&findings);
		describe_exposure(&findings);
	}
	if (is_open(diagnosis) && !diagnosis->causes.count && !diagnosis->unread.count) {
		if (is_clear && findings.job_state->started != NOT_STARTED)
			require_progress(&findings);
		else if (!diagnosis->unmodelled.count)
			add_gap(&findings, &diagnosis->unread,
			        "why it does not start, when no modelled check fails",
			        "--save makes a file for a bug report");
	}
	if (is_open(diagnosis)) {
		name_victims(&findings);
		doubt_extended_devices(&findings);
	}
	check_gang_scheduling(&findings);
	diagnosis->next_waiver = is_open(diagnosis) ? findings.waiver : 0;
}

/* Opens each closed gate in turn, to find what would stop the job next. */
static void look_past_gates(struct model_run *run, struct diagnosis *diagnosis)
{
	struct findings findings = findings_for(run, diagnosis);
	findings.waiver = diagnosis->next_waiver;
	while (findings.waiver & ~findings.job_state->waived) {
		findings.job_state->waived |= findings.waiver;
		findings.job_state->failed_at = 0;
		world_settle(run->world);
		examine(&findings);
	}
	name_later_victims(&findings);
	doubt_extended_devices(&findings);
}

static bool has_permanent_cause(const struct diagnosis *diagnosis)
{
	EACH(cause, diagnosis->causes)
		if (cause->outlook == PERMANENT)
			return true;
	return false;
}

static bool needs_draining(const struct diagnosis *diagnosis)
{
	return is_open(diagnosis) && diagnosis->causes.count && !diagnosis->unread.count &&
	       !has_permanent_cause(diagnosis);
}

static void note_lasting_causes(struct model_run *run, struct diagnosis *diagnosis)
{
	struct diagnosis *after = new_diagnosis(run, diagnosis->subject, VERDICT_UNKNOWN);
	struct findings findings = findings_for(run, after);
	findings.is_after_drain = true;
	examine(&findings);
	EACH(lasting, after->causes) {
		struct cause *same = NULL;
		EACH(cause, diagnosis->causes)
			same = causes_match(cause, lasting) ? cause : same;
		if (!same) {
			same = lasting;
			lasting->message = say(&findings, "once running work has ended, %s", lasting->message);
			PUSH(findings.arena, diagnosis->causes, lasting);
		}
		same->is_lasting = true;
	}
	if (after->may_evict)
		add_gap(&findings, &diagnosis->unread,
		        "whether its scheduler evicts other pods for it is not modelled", NULL);
}

static void drain(struct model_run *run, diagnosis_list diagnoses)
{
	job_state_list waiting = {0};
	EACH(diagnosis, diagnoses)
		if (needs_draining(diagnosis))
			PUSH(&run->arena, waiting, world_job_of(run->world, diagnosis->subject));
	for (size_t next = 0; next < waiting.count;) {
		if (waiting.items[next]->started != NOT_STARTED)
			next++;
		else if (!world_drain(run->world))
			break;
	}
	EACH(diagnosis, diagnoses) {
		if (!needs_draining(diagnosis))
			continue;
		if (world_job_of(run->world, diagnosis->subject)->started != NOT_STARTED ||
		    diagnosis->causes.items[0]->outlook == PASSING)
			diagnosis->verdict = VERDICT_WAITING;
		else
			note_lasting_causes(run, diagnosis);
	}
}

static void conclude(struct arena *arena, struct diagnosis *diagnosis)
{
	if (is_open(diagnosis) && !diagnosis->causes.count) {
		EACH(gap, diagnosis->unmodelled)
			if (!gaps_include(diagnosis->unread, &gap))
				PUSH(arena, diagnosis->unread, gap);
		diagnosis->unmodelled.count = 0;
		diagnosis->verdict = diagnosis->unread.count ? VERDICT_UNKNOWN : VERDICT_STARTS;
	} else if (is_open(diagnosis) && (has_permanent_cause(diagnosis) || !diagnosis->unread.count)) {
		diagnosis->verdict = VERDICT_BLOCKED;
	}
	EACH_AT(gap, diagnosis->unmodelled)
		if (gap->is_unmodelled)
			PUSH(arena, diagnosis->warnings,
			     (struct warning){.id = "not-modelled",
			                      .message =
			                          arena_printf(arena, "%s, and may hold it too", gap->what)});
	for (size_t i = diagnosis->causes.count; i--;) {
		struct cause *cause = diagnosis->causes.items[i];
		if (cause->outlook == PERMANENT || cause->is_lasting ||
		    cause->id == CAUSE_GANG_SCHEDULING_OFF || (!i && !diagnosis->lead))
			diagnosis->lead = cause;
	}
}

static void finish(struct model_run *run, diagnosis_list diagnoses)
{
	drain(run, diagnoses);
	find_places(run->question, run->world, diagnoses,
	            run->in_depth ? SIZE_MAX : MOST_AHEAD_IN_LIST);
	run->felt |= volcano_felt(run->world);
	run_close(run);
	EACH(diagnosis, diagnoses)
		conclude(run->question->arena, diagnosis);
	attribute_defects(run->question, diagnoses, run->felt);
}

static struct diagnosis *begin_one(struct model_run *run, const struct object *subject)
{
	run_open(run);
	const struct job_state *job_state = world_job_of(run->world, subject);
	struct diagnosis *diagnosis = new_diagnosis(run, job_state->job ? job_state->subject : subject,
	                                            observed_verdict(run->world, subject));
	world_settle(run->world);
	look_at(run, diagnosis);
	return diagnosis;
}

struct diagnosis *assess_one(const struct question *question, const struct object *subject)
{
	struct model_run run = {.question = question, .in_depth = true};
	struct diagnosis *diagnosis = begin_one(&run, subject);
	run.felt = volcano_felt(run.world);
	diagnosis->eviction_effort = eviction_effort(run.world);
	struct findings findings = findings_for(&run, diagnosis);
	note_idle_devices(&findings);
	look_past_gates(&run, diagnosis);
	add_other_warnings(&findings);
	if (diagnosis->verdict != VERDICT_FAILED && diagnosis->verdict != VERDICT_BLOCKED)
		warn_of_unread_webhooks(&findings);
	warn_of_early_launch(&findings);
	warn_of_unread_logs(&findings);
	if (findings.job_state->waived && needs_draining(diagnosis)) {
		run_close(&run);
		run_open(&run);
		world_settle(run.world);
	}
	finish(&run, (diagnosis_list){&diagnosis, 1, 1});
	return diagnosis;
}

struct diagnosis *assess_now(const struct question *question, const struct object *subject)
{
	struct model_run run = {.question = question, .in_depth = true};
	struct diagnosis *diagnosis = begin_one(&run, subject);
	run_close(&run);
	conclude(question->arena, diagnosis);
	return diagnosis;
}

diagnosis_list assess_these(const struct question *question, object_list subjects,
                            enum horizon horizon)
{
	struct model_run run = {.question = question};
	diagnosis_list diagnoses = {0};
	run_open(&run);
	world_settle(run.world);
	EACH(subject, subjects) {
		PUSH(question->arena, diagnoses, new_diagnosis(&run, subject, VERDICT_UNKNOWN));
		look_at(&run, diagnoses.items[diagnoses.count - 1]);
	}
	if (horizon == UNTIL_WORK_ENDS) {
		finish(&run, diagnoses);
		return diagnoses;
	}
	run_close(&run);
	EACH(diagnosis, diagnoses)
		conclude(question->arena, diagnosis);
	return diagnoses;
}

static bool is_listed(const struct job_state *job_state, const char *namespace)
{
	return (job_state->job || job_state->gangs.count || job_state->workload_state) &&
	       !job_state->ended && !job_state->subject->deleting &&
	       (!namespace || text_equal(job_state->namespace, namespace));
}

diagnosis_list assess_all(const struct question *question, const char *namespace)
{
	struct model_run run = {.question = question};
	diagnosis_list diagnoses = {0};
	run_open(&run);
	EACH(job_state, run.world->job_states) {
		enum verdict verdict = is_listed(job_state, namespace)
		                           ? observed_verdict(run.world, job_state->subject)
		                           : VERDICT_RUNNING;
		if (verdict != VERDICT_RUNNING && verdict != VERDICT_FINISHED)
			PUSH(question->arena, diagnoses, new_diagnosis(&run, job_state->subject, verdict));
	}
	world_settle(run.world);
	EACH(diagnosis, diagnoses)
		look_at(&run, diagnosis);
	finish(&run, diagnoses);
	return diagnoses;
}
