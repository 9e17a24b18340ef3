#ifndef DIAGNOSE_FIND_PLACES_H
#define DIAGNOSE_FIND_PLACES_H

/* Reads each waiting job's place in line off the order in which a drain started them. */

#include "kubectl-mpijob/diagnose/findings/diagnosis.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* Of the jobs ahead of each in a list, which would otherwise grow with the square of a line. */
enum { MOST_AHEAD_IN_LIST = 20 };

/* The world has been drained. Each diagnosis names the first `most` of those ahead of it. */
void find_places(const struct question *question, struct world *world, diagnosis_list diagnoses,
                 size_t most);

#endif
