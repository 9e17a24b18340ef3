#ifndef DIAGNOSE_GROUPS_H
#define DIAGNOSE_GROUPS_H

/* The jobs of a list that share a verdict and the cause to act on. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

struct group {
	const char *title;
	enum verdict verdict;
	diagnosis_list members; /* in the order of their line */
	struct fix fix;         /* for the first of them; it may have no summary */
};
typedef LIST(struct group *) group_list;

/* The most urgent first, each with its fix, which its first member gets too. */
group_list group_jobs(const struct question *question, diagnosis_list diagnoses);

#endif
