#ifndef DIAGNOSE_HOLDERS_H
#define DIAGNOSE_HOLDERS_H

/* Who has what a job is short of. */

#include "kubectl-mpijob/diagnose/inquiry.h"
#include "rules/volcano/session.h"

struct tally_entry {
	const struct work *work;
	double amount;
	size_t order;
	bool stays;
};

/* Amounts by piece of work. Zeroed is empty. */
struct tally {
	LIST(struct tally_entry *) entries;
	struct map by_work;
	bool sorted;
};

void tally_add(struct inquiry *inquiry, struct tally *tally, const struct work *work, double units);
/* Lists the largest holders in the cause, those that will stay first, and never the job itself. */
void name_holders(struct inquiry *inquiry, struct cause *cause, struct tally *tally);
struct holder holder_of(struct inquiry *inquiry, const struct work *work, double units);

/* The inquiries into one state of the world share a tally. True if it is new, and must be filled.
 */
bool shared_tally(struct inquiry *inquiry, const void *scope, int dimension, struct tally **tally);
struct tally *holders_on_hosts(struct inquiry *inquiry, const host_list *hosts, int dimension);
/* What the groups of a queue and of those below it hold and reserve. */
struct tally *holders_in_queue(struct inquiry *inquiry, const struct account *account,
                               int dimension);
struct tally *holders_in_cluster(struct inquiry *inquiry, int dimension);

#endif
