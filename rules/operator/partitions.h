#ifndef RULES_OPERATOR_PARTITIONS_H
#define RULES_OPERATOR_PARTITIONS_H

/* Which partition of a Volcano task each of its missing pods belongs to. */

#include "rules/model/world.h"

struct partition_filler {
	const struct partitions *partitions; /* NULL if the role has none */
	label_set labels;                    /* that all its pods share */
	int64_t *sizes;
	int64_t count, next;
};

struct partition_filler partition_filler(struct world *world, const struct job_state *job_state,
                                         const struct task *model);
/* The labels of one more pod, in the first partition that is not full. */
label_set next_partition_labels(struct world *world, struct partition_filler *filler);

#endif
