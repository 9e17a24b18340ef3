#ifndef DIAGNOSE_STAGES_HOLDERS_H
#define DIAGNOSE_STAGES_HOLDERS_H

/* Who has what a job is short of. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/volcano/session.h"

struct tally_entry {
	const struct job_state *job_state;
	double amount;
	size_t order;
	bool stays;
};

/* Amounts by piece of work. Zeroed is empty. */
struct tally {
	LIST(struct tally_entry *) entries;
	struct map by_job;
	bool sorted;
};

void tally_add(struct findings *findings, struct tally *tally, const struct job_state *job_state,
               double units);
/* Lists the largest holders in the cause, those that will stay first, and never the job itself. */
void name_holders(struct findings *findings, struct cause *cause, struct tally *tally);
struct holder holder_of(struct findings *findings, const struct job_state *job_state, double units);

/* The findings on one state of the world share a tally. True if it is new, and must be filled.
 */
bool shared_tally(struct findings *findings, const void *scope, int dimension,
                  struct tally **tally);
struct tally *holders_on_nodes(struct findings *findings, const node_state_list *node_states,
                               int dimension);
/* What the groups of a queue and of those below it hold and reserve. */
struct tally *holders_in_queue(struct findings *findings, const struct account *account,
                               int dimension);
struct tally *holders_in_cluster(struct findings *findings, int dimension);

#endif
