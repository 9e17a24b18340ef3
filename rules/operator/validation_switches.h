#ifndef RULES_OPERATOR_VALIDATION_SWITCHES_H
#define RULES_OPERATOR_VALIDATION_SWITCHES_H

/* How the operators' validation and defaults differ between releases. */

#include "rules/rule.h"

enum validation_switch {
	MPI_NAME_STARTS_WITH_LETTER,
	MPI_GANG_NEEDS_WORKER,
	TRAINING_DEFAULTS_REPLICAS,
	TRAINING_CHECKS_NAME,
	TRAINING_HAS_WEBHOOK,
	TRAINING_READS_TOP_CLEAN_POLICY,
	TRAINING_KEEPS_SERVICE_ACCOUNT,
};

bool validation_has(const struct review *review, enum validation_switch which);
/* The project that runs the job under review: "mpi-operator" or "training-operator". */
const char *operator_name(const struct review *review);

#endif
