#ifndef RULES_KUEUE_QUOTA_H
#define RULES_KUEUE_QUOTA_H

/* Kueue's quota through cohort trees, for one flavor and resource at a time. */

#include "core/objects/kueue_objects.h"
#include "core/objects/snapshot.h"

/* A ClusterQueue, or a cohort. */
struct quota_node {
	const char *name;
	const struct cluster_queue *object; /* NULL for a cohort that is only a name */
	struct quota_node *parent;
	LIST(struct quota_node *) children;
	int height; /* 0 for a queue, and 1 for a cohort of queues alone */
	bool is_cohort;
	bool in_cycle;                     /* its parents never reach a root, so Kueue leaves it out */
	struct map cells;                  /* by flavor, and then by resource */
	LIST(struct quota_cell *) columns; /* the same, in an order that the whole tree shares */
};

struct quota_cell {
	struct quota_cell *parent;
	const struct quota_node *node;
	const char *flavor, *resource;
	size_t column;
	const struct amount *borrowing, *lending; /* NULL where there is no such limit */
	quantity nominal;
	quantity subtree; /* nominal, and what the children lend */
	quantity used;    /* for a cohort, what its children use beyond what they keep */
};

struct quota_tree {
	struct arena *arena;
	struct map queues, cohorts;
};

/* Every ClusterQueue and Cohort of the snapshot, with nothing in use. */
struct quota_tree *quota_tree_build(struct arena *arena, const struct snapshot *snapshot);
struct quota_node *quota_queue(const struct quota_tree *tree, const char *name);
struct quota_cell *quota_cell(struct quota_tree *tree, struct quota_node *node, const char *flavor,
                              const char *resource);
/* Makes the cell of every quota that the node, or one below it, lists. */
void quota_fill(struct quota_tree *tree, struct quota_node *node);
/* The cell of the same flavor and resource, at another node of the same tree. */
struct quota_cell *quota_beside(const struct quota_cell *cell, const struct quota_node *node);
const struct quota_node *quota_root(const struct quota_node *node);
/* For any one resource. */
bool has_several_flavors(const struct quota_node *queue);
/* Whether `node` is `top` or is below it. */
bool quota_is_within(const struct quota_node *node, const struct quota_node *top);
/* The highest node that has `node` within it and not `other`. */
const struct quota_node *quota_side_of(const struct quota_node *node,
                                       const struct quota_node *other);

/* A negative amount gives quota back. */
void quota_charge(struct quota_cell *cell, quantity amount);
/* What the node does not lend. */
quantity quota_kept(const struct quota_cell *cell);
static inline bool quota_is_borrowing(const struct quota_cell *cell)
{
	return cell->used > cell->subtree;
}
/* What it could use now; negative when it is over. */
quantity quota_available(const struct quota_cell *cell);
/* For a cell with a borrowing limit: what it could use however large its cohort were. */
quantity quota_ceiling(const struct quota_cell *cell);
/* What it could use if nothing else ran. */
quantity quota_potential(const struct quota_cell *cell);

/* A flavor, and the first ClusterQueue or Cohort that has quota in it. */
struct lender {
	const char *flavor;
	const struct cluster_queue *owner;
};
typedef LIST(struct lender) lender_list;
/* Where the queue's cohort has quota of the resource that the queue cannot ask for. */
lender_list quota_in_unlisted_flavors(struct arena *arena, const struct quota_node *queue,
                                      const char *resource);

#endif
