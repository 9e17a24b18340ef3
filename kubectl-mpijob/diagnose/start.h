#ifndef DIAGNOSE_START_H
#define DIAGNOSE_START_H

#include "kubectl-mpijob/diagnose/inquiry.h"

/* The cause of a job that ran and failed, with the command for its logs. */
void describe_failure(struct inquiry *inquiry);

#endif
