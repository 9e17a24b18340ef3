#ifndef RULES_VOLCANO_DRAFT_H
#define RULES_VOLCANO_DRAFT_H

/*
 * The evictions of one cycle, and the room that is promised for them, while they can still be taken
 * back. As in the scheduler, a victim is releasing and keeps its node until the cycle ends. A pod
 * with a promise is on trial on its node.
 */

#include "rules/model/eviction.h"
#include "rules/volcano/order.h"

/* A group as the draft leaves it. */
struct party {
	struct gang *gang;
	const struct account *account;
	int64_t priority;
	int64_t placed, promised; /* pods */
	struct vector held;       /* by both */
	struct rank rank;
	bool is_ranked;
};

struct move {
	struct task *task;
	struct party *party;
	struct grounds grounds;       /* of an eviction */
	const struct eviction *terms; /* of an eviction that stands; the grounds are not among them */
	bool nominates;               /* of a promise: it took an eviction */
};

struct draft {
	struct session *session;
	LIST(struct move) moves;
	struct vector **freeing; /* by node: what releasing pods hold; NULL for nothing */
	bool has_terminating_pods;
	bool precedes_allocate; /* so far in this cycle */
	struct map parties;
	struct map has_victims,
		next_nodes; /* what bids have learnt; see victims.c and pod_eviction.c */
};

struct draft *draft_open(struct session *session);
/* Forgets the figures that allocate has just outdated. */
void draft_note_allocate(struct draft *draft);
/* NULL for no group, and for one that the scheduler does not see. */
struct party *party_of(struct draft *draft, struct gang *gang);
struct rank party_rank(const struct draft *draft, struct party *party);

void draft_evict(struct draft *draft, struct task *task, struct grounds grounds);
void draft_promise(struct draft *draft, struct task *task, struct node_state *node_state,
                   bool nominates);
/* Takes back all but the first `kept` moves. */
void draft_undo(struct draft *draft, size_t kept);

double draft_freeing(const struct draft *draft, const struct node_state *node_state, int dimension);
/* Whether the pod fits once the releasing pods have gone. */
bool draft_has_room(const struct draft *draft, const struct node_state *node_state,
                    const struct task *task);
/* Evicts the victims. The promises lapse, so the next cycle's allocate decides who gets the room.
 */
void draft_carry_out(struct draft *draft);

#endif
