#ifndef EXPLAIN_QUEUE_REPORT_H
#define EXPLAIN_QUEUE_REPORT_H

#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/*
 * Prints one Queue or ClusterQueue, or for a NULL name all of that kind. With neither a name nor
 * a ClusterQueue asked for, Kueue's queues come too. EXIT_UNKNOWN if the sums lack an input.
 */
enum exit_status explain_queues(const struct question *question, enum kind kind, const char *name,
                                const char *namespace, bool as_json, struct failure *failure);

#endif
