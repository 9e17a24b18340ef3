#include "kubectl-mpijob/diagnose/assess.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/defects.h"
#include "kubectl-mpijob/diagnose/stages/evidence.h"
#include "kubectl-mpijob/diagnose/stages/observed.h"
#include "kubectl-mpijob/diagnose/stages/start.h"
#include "kubectl-mpijob/diagnose/stages/warnings.h"
#include "kubectl-mpijob/diagnose/stages/webhook_down.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/installation.h"

struct study {
	const struct question *question;
	struct arena arena;
	struct world *world;
	struct map shared;
	bool in_depth;
	uint64_t felt;
};

static void study_open(struct study *study)
{
	study->world = world_open(&study->arena, study->question->snapshot, &study->question->premises);
}

static void study_settle(struct study *study)
{
	world_settle(study->world);
	study->shared = (struct map){0};
}

static void study_close(struct study *study)
{
	world_close(study->world);
	arena_release(&study->arena);
}

static struct findings findings_for(struct study *study, struct diagnosis *diagnosis)
{
	return (struct findings){.arena = study->question->arena,
	                         .question = study->question,
	                         .world = study->world,
	                         .job_state = world_job_of(study->world, diagnosis->subject),
	                         .diagnosis = diagnosis,
	                         .in_depth = study->in_depth,
	                         .shared = &study->shared};
}

static struct diagnosis *new_diagnosis(const struct study *study, const struct object *subject,
                                       enum verdict verdict)
{
	struct diagnosis *diagnosis = NEW(study->question->arena, struct diagnosis);
	diagnosis->subject = subject;
	diagnosis->verdict = verdict;
	return diagnosis;
}

static bool is_open(const struct diagnosis *diagnosis)
{
	return diagnosis->verdict == VERDICT_UNKNOWN;
}

static void look_at(struct study *study, struct diagnosis *diagnosis)
{
	struct findings findings = findings_for(study, diagnosis);
	bool is_clear = true;
	diagnosis->running_pods = count_running_pods(findings.job_state);
	if (diagnosis->verdict == VERDICT_FAILED)
		describe_failure(&findings);
	if (is_open(diagnosis)) {
		if (!study->question->is_hypothetical)
			gather_evidence(&findings);
		is_clear = examine(&findings);
	}
	if (diagnosis->verdict == VERDICT_RUNNING && study->in_depth) {
		struct diagnosis *scratch = findings.diagnosis =
			new_diagnosis(study, diagnosis->subject, VERDICT_RUNNING);
		examine(&findings);
		for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
			diagnosis->notes[stage] = scratch->notes[stage];
		diagnosis->workings = scratch->workings;
		findings.diagnosis = diagnosis;
	}
	if (is_open(diagnosis) && !diagnosis->causes.count && !diagnosis->unread.count) {
		if (is_clear && findings.job_state->started != NOT_STARTED)
			require_progress(&findings);
		else if (!diagnosis->unmodelled.count)
			add_gap(&findings, &diagnosis->unread,
			        "why it does not start, when no modelled check fails",
			        "--save makes a file for a bug report");
	}
	check_gang_scheduling(&findings);
	diagnosis->next_waiver = is_open(diagnosis) ? findings.waiver : 0;
}

/* Opens each closed gate in turn, to find what would stop the job next. */
static void look_past_gates(struct study *study, struct diagnosis *diagnosis)
{
	struct findings findings = findings_for(study, diagnosis);
	findings.waiver = diagnosis->next_waiver;
	while (findings.waiver & ~findings.job_state->waived) {
		findings.job_state->waived |= findings.waiver;
		findings.job_state->failed_at = 0;
		study_settle(study);
		examine(&findings);
	}
}

static bool has_permanent_cause(const struct diagnosis *diagnosis)
{
	EACH(cause, diagnosis->causes)
		if (cause->is_permanent)
			return true;
	return false;
}

static bool needs_draining(const struct diagnosis *diagnosis)
{
	return is_open(diagnosis) && diagnosis->causes.count && !diagnosis->unread.count &&
	       !has_permanent_cause(diagnosis);
}

static void note_lasting_causes(struct study *study, struct diagnosis *diagnosis)
{
	struct diagnosis *after = new_diagnosis(study, diagnosis->subject, VERDICT_UNKNOWN);
	struct findings findings = findings_for(study, after);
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
	if (diagnosis->may_evict)
		add_gap(&findings, &diagnosis->unread,
		        "whether its scheduler evicts other pods for it is not modelled", NULL);
}

static void drain(struct study *study, diagnosis_list diagnoses)
{
	job_state_list waiting = {0};
	EACH(diagnosis, diagnoses)
		if (needs_draining(diagnosis))
			PUSH(&study->arena, waiting, world_job_of(study->world, diagnosis->subject));
	for (size_t next = 0; next < waiting.count;) {
		if (waiting.items[next]->started != NOT_STARTED)
			next++;
		else if (!world_drain(study->world))
			break;
	}
	study->shared = (struct map){0};
	EACH(diagnosis, diagnoses) {
		if (!needs_draining(diagnosis))
			continue;
		if (world_job_of(study->world, diagnosis->subject)->started != NOT_STARTED ||
		    diagnosis->causes.items[0]->is_passing)
			diagnosis->verdict = VERDICT_WAITING;
		else
			note_lasting_causes(study, diagnosis);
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
		if (cause->is_permanent || cause->is_lasting || cause->id == CAUSE_GANG_SCHEDULING_OFF ||
		    (!i && !diagnosis->lead))
			diagnosis->lead = cause;
	}
}

static void finish(struct study *study, diagnosis_list diagnoses)
{
	drain(study, diagnoses);
	study->felt |= volcano_felt(study->world);
	study_close(study);
	EACH(diagnosis, diagnoses)
		conclude(study->question->arena, diagnosis);
	attribute_defects(study->question, diagnoses, study->felt);
}

static struct diagnosis *begin_one(struct study *study, const struct object *subject)
{
	study_open(study);
	const struct job_state *job_state = world_job_of(study->world, subject);
	struct diagnosis *diagnosis =
		new_diagnosis(study, job_state->job ? job_state->subject : subject,
	                  observed_verdict(study->world, subject));
	study_settle(study);
	look_at(study, diagnosis);
	return diagnosis;
}

struct diagnosis *assess_one(const struct question *question, const struct object *subject)
{
	struct study study = {.question = question, .in_depth = true};
	struct diagnosis *diagnosis = begin_one(&study, subject);
	study.felt = volcano_felt(study.world);
	look_past_gates(&study, diagnosis);
	struct findings findings = findings_for(&study, diagnosis);
	add_other_warnings(&findings);
	warn_of_unread_webhooks(&findings);
	if (findings.job_state->waived && needs_draining(diagnosis)) {
		study_close(&study);
		study_open(&study);
		study_settle(&study);
	}
	finish(&study, (diagnosis_list){&diagnosis, 1, 1});
	return diagnosis;
}

struct diagnosis *assess_now(const struct question *question, const struct object *subject)
{
	struct study study = {.question = question, .in_depth = true};
	struct diagnosis *diagnosis = begin_one(&study, subject);
	study_close(&study);
	conclude(question->arena, diagnosis);
	return diagnosis;
}

static bool is_listed(const struct job_state *job_state, const char *namespace)
{
	return (job_state->job || job_state->gangs.count || job_state->workload_state) &&
	       !job_state->ended && !job_state->subject->deleting &&
	       (!namespace || text_equal(job_state->namespace, namespace));
}

diagnosis_list assess_all(const struct question *question, const char *namespace)
{
	struct study study = {.question = question};
	diagnosis_list diagnoses = {0};
	study_open(&study);
	EACH(job_state, study.world->job_states) {
		enum verdict verdict = is_listed(job_state, namespace)
		                           ? observed_verdict(study.world, job_state->subject)
		                           : VERDICT_RUNNING;
		if (verdict != VERDICT_RUNNING && verdict != VERDICT_FINISHED)
			PUSH(question->arena, diagnoses, new_diagnosis(&study, job_state->subject, verdict));
	}
	study_settle(&study);
	EACH(diagnosis, diagnoses)
		look_at(&study, diagnosis);
	finish(&study, diagnoses);
	return diagnoses;
}
