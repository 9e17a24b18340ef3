#ifndef RULES_NODES_DEVICE_ALLOCATION_H
#define RULES_NODES_DEVICE_ALLOCATION_H

/*
 * Gives devices to pods. Nothing is kept between calls: the pods that the model has placed are
 * given theirs again each time, so binding a pod and taking it back need no bookkeeping.
 */

#include "rules/nodes/device_selection.h"

struct allocation {
	struct arena arena;
	struct inventory *inventory;
	size_t number;
	bool on_empty;
	bool ignores_constraints;
	struct map shared; /* the devices given to each claim that several pods may name */
};

/* With all the devices free. Only the latest one that was opened may be used. */
void allocation_open_empty(struct allocation *allocation, struct world *world);
/* With the devices taken that bear on this pod on this node. */
void allocation_open(struct allocation *allocation, const struct packing *packing,
                     const struct task *task, const struct node_state *node_state);
void allocation_close(struct allocation *allocation);
bool unit_is_free(const struct allocation *allocation, const struct unit *unit);
/* Takes the devices for one more pod like this one, or nothing. */
bool allocate_pod(struct allocation *allocation, const struct task *task,
                  const struct node_state *node_state);
/* Whether one more pod like this one could get its devices there. */
bool devices_fit(const struct packing *packing, const struct task *task,
                 const struct node_state *node_state);

#endif
