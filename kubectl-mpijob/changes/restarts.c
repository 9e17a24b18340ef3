#include "kubectl-mpijob/changes/restarts.h"

#include <assert.h>

#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/resubmit.h"

/* How many pods the replays of single jobs may visit together. */
enum { REPLAY_BUDGET = 300000 };

static diagnosis_list restart_together(const struct question *question, job_state_list running)
{
	struct arena scratch = {0};
	struct question again = *question;
	struct snapshot *overlay = question_overlay(&again, &scratch);
	object_list subjects = {0}, asked = {0};
	EACH(job_state, running) {
		const struct object *subject = suppose_resubmitted(&again, overlay, job_state);
		PUSH(&scratch, subjects, subject);
		if (subject)
			PUSH(&scratch, asked, subject);
	}
	diagnosis_list answers = answer_these(&again, asked, UNTIL_WORK_ENDS), diagnoses = {0};
	size_t next = 0;
	EACH(subject, subjects)
		PUSH(question->arena, diagnoses, subject ? answers.items[next++] : NULL);
	arena_release(&scratch);
	return diagnoses;
}

/* One that can never start may keep a queue's room from the others. */
static bool may_be_held_by_the_others(const struct diagnosis *diagnosis)
{
	return diagnosis && diagnosis->verdict == VERDICT_BLOCKED &&
	       diagnosis->lead->outlook != PERMANENT;
}

diagnosis_list answer_restarts(const struct question *question, job_state_list running)
{
	diagnosis_list diagnoses = restart_together(question, running);
	size_t replays = REPLAY_BUDGET / (question->snapshot->shelves[KIND_POD].objects.count + 1);
	for (size_t i = 0; diagnoses.count > 1 && i < diagnoses.count && replays; i++) {
		if (!may_be_held_by_the_others(diagnoses.items[i]))
			continue;
		job_state_list alone = {.items = &running.items[i], .count = 1};
		diagnosis_list answers = restart_together(question, alone);
		assert(answers.items);
		diagnoses.items[i] = answers.items[0];
		replays--;
	}
	return diagnoses;
}
