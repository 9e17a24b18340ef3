#ifndef RULES_OPERATOR_VALIDATION_SWITCHES_H
#define RULES_OPERATOR_VALIDATION_SWITCHES_H

/* How the operators' validation and defaults differ between releases. */

#include "rules/operator/switches.h"
#include "rules/review/rule.h"

enum validation_switch {
	MPI_NAME_STARTS_WITH_LETTER,
	MPI_GANG_NEEDS_WORKER,
	TRAINING_DEFAULTS_REPLICAS,
	TRAINING_CHECKS_NAME,
	TRAINING_STOPS_AT_INVALID_JOB,
	TRAINING_HAS_WEBHOOK,
	TRAINING_CHECKS_ELASTIC_WORKER,
	TRAINING_PASSES_ELASTIC_PROCESSES,
	TRAINING_SETS_TORCHRUN_COUNTS,
	TRAINING_READS_TOP_CLEAN_POLICY,
	TRAINING_KEEPS_SERVICE_ACCOUNT,
};

bool validation_has(const struct review *review, enum validation_switch which);
/* operator_has, for the controller of the job under review. */
bool reviewed_operator_has(const struct review *review, enum operator_switch which);
/* Whether the kind has a webhook in the releases that have any. */
bool kind_has_webhook(const struct job *job);
/* The project that runs the job under review: "mpi-operator" or "training-operator". */
const char *operator_name(const struct review *review);

/* Moves a refusal to the webhook stage where training-operator has a webhook for the kind. */
struct finding *refused_by_operator(struct review *review, struct finding *finding);
/* The same for a job that would run if nothing validated it, as in some releases nothing does. */
struct finding *refused_by_validation(struct review *review, struct finding *finding);
/* What then happens: "training-operator refuses the job". */
const char *validation_outcome(const struct review *review);

#endif
