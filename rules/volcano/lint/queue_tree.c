/* What Volcano's webhook demands of a Queue beside its parent, siblings and children. */

#include "core/base/text.h"
#include "rules/review/references.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"

#define PARENT_AND_CHILD(parent_spec, child_spec) \
	EXAMPLE_QUEUE("physics") \
	"  " parent_spec "\n---\n" EXAMPLE_QUEUE("plasma") "  parent: physics\n  " child_spec "\n"

/* The webhook's default limit. */
enum { DEEPEST_ALLOWED = 5 };

static const struct rule bad_parent = {
	.id = "bad-queue-parent",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Queue's parents form a cycle, run too deep, or already run pods",
	.why = "A parent must exist before its child, so the queues of a cycle cannot be created, and "
		   "one made by later edits can crash the scheduler. A queue with running pods cannot "
		   "get its first child. From v1.14.2 a tree has at most 5 levels below root, unless "
		   "--max-queue-depth allows more.",
	.bad = PARENT_AND_CHILD("parent: plasma", "weight: 1"),
	.good = PARENT_AND_CHILD("parent: root", "weight: 1"),
};

static const struct rule child_above_parent = {
	.id = "child-capability-above-parent",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Queue's capability is above that of a queue above it",
	.why = "Volcano's webhook refuses this from v1.14. In v1.14.0 and v1.14.1 a resource that the "
		   "parent omits counts as 0; later the nearest ancestor that names it sets the limit.",
	.bad = PARENT_AND_CHILD("capability: {cpu: 64}", "capability: {cpu: 96}"),
	.good = PARENT_AND_CHILD("capability: {cpu: 64}", "capability: {cpu: 48}"),
};

static const struct rule children_above_parent = {
	.id = "children-shares-above-parent",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "the children of a Queue deserve or are guaranteed more than it is",
	.why = "From v1.14 Volcano's webhook refuses the child that takes the sum over the parent's "
		   "amount. A resource that the parent omits counts as 0, not as unlimited.",
	.bad = PARENT_AND_CHILD("deserved: {cpu: 64}", "deserved: {cpu: 32, memory: 64Gi}"),
	.good =
		PARENT_AND_CHILD("deserved: {cpu: 64, memory: 64Gi}", "deserved: {cpu: 32, memory: 64Gi}"),
};

rule_set queue_tree_rules = {&bad_parent, &child_above_parent, &children_above_parent, NULL};

/* NULL for root, which the webhook never compares with. */
static const struct queue *parent_of(const struct review *review, const struct queue *queue)
{
	if (text_equal(queue->parent, "root"))
		return NULL;
	if (text_equal(queue->parent, review->object->name))
		return AS(queue, review->object);
	return AS(queue, review_trusted(review, KIND_QUEUE, NULL, queue->parent));
}

/* Returns whether the way up is free of cycles. */
static bool check_ancestry(struct review *review, const struct queue *queue, bool is_new_link)
{
	const struct node *at = node_find(review->root, "spec.parent");
	const struct queue *above = parent_of(review, queue);
	bool is_first = true;
	int depth = 1;
	for (; above && above != queue && depth < LONGEST_WALK; above = parent_of(review, above)) {
		is_first &= !above->meta.proposed || text_compare(queue->meta.name, above->meta.name) < 0;
		depth++;
	}
	if (above == queue && is_first) {
		report(review, &bad_parent, at, "queue \"%s\" is its own %s", queue->meta.name,
		       depth == 1 ? "parent" : "ancestor");
		hint(review, "give it the parent \"root\"");
	} else if (!above && depth == DEEPEST_ALLOWED + 1 && is_new_link &&
	           volcano_webhook_has(review, LIMITS_QUEUE_DEPTH)) {
		report(review, &bad_parent, at,
		       "queue \"%s\" is %d levels below root, and Volcano allows %d", queue->meta.name,
		       depth, DEEPEST_ALLOWED);
		hint(review, "flatten the tree, or raise the webhook's --max-queue-depth");
	}
	return !above;
}

static void check_parent_is_idle(struct review *review, const struct queue *parent)
{
	const struct family *family = map_get(&volcano_survey(review)->families, parent->meta.name);
	bool has_children = family && !family->children.items[0]->meta.proposed;
	if (!resources_get(parent->reported_allocated, "pods") ||
	    (has_children && volcano_webhook_has(review, BUSY_PARENT_MAY_HAVE_CHILDREN)))
		return;
	report(review, &bad_parent, node_find(review->root, "spec.parent"),
	       "queue \"%s\" runs pods, so Volcano refuses to give it a child", parent->meta.name);
	hint(review, "wait until its jobs have ended, or choose another parent");
}

static void report_capability(struct review *review, const struct queue *child,
                              const struct queue *above, const char *resource)
{
	const struct amount *limit = resources_find(above->capability, resource);
	const char *wanted =
		quantity_text(review->arena, resource, resources_get(child->capability, resource));
	report(review, &child_above_parent, queue_amount_node(review, "spec.capability", resource),
	       "queue \"%s\" has a capability of %s %s, but \"%s\" above it has %s", child->meta.name,
	       wanted, resource, above->meta.name,
	       limit ? quantity_text(review->arena, resource, limit->value) : "none");
	hint(review, "lower it in \"%s\", or raise it to %s in \"%s\"", child->meta.name, wanted,
	     above->meta.name);
}

static void check_against_ancestors(struct review *review, const struct queue *queue)
{
	EACH_AT(amount, queue->capability) {
		const struct queue *above = parent_of(review, queue);
		while (above && resources_get(above->capability, amount->name) <= 0)
			above = parent_of(review, above);
		if (above && amount->value > resources_get(above->capability, amount->name) &&
		    volcano_counts(review, amount->name))
			report_capability(review, queue, above, amount->name);
	}
}

/* A queue that is itself under review reports its own excess, so only the others are sought. */
static const struct queue *larger_descendant(struct review *review, const struct queue *queue,
                                             const struct amount *limit, int depth)
{
	const struct family *family = map_get(&volcano_survey(review)->families, queue->meta.name);
	for (size_t i = 0; family && depth < LONGEST_WALK && i < family->children.count; i++) {
		const struct queue *child = family->children.items[i];
		quantity own = resources_get(child->capability, limit->name);
		const struct queue *found = own <= 0 ? larger_descendant(review, child, limit, depth + 1)
		                            : own > limit->value && !child->meta.proposed ? child
		                                                                          : NULL;
		if (found)
			return found;
	}
	return NULL;
}

static void check_against_descendants(struct review *review, const struct queue *queue)
{
	EACH_AT(limit, queue->capability) {
		const struct queue *below =
			limit->value > 0 ? larger_descendant(review, queue, limit, 0) : NULL;
		if (below && volcano_counts(review, limit->name))
			report_capability(review, below, queue, limit->name);
	}
}

static void check_capability_pair(struct review *review, const struct queue *child,
                                  const struct queue *parent)
{
	const struct amount *excess = first_uncovered(review, parent->capability, child->capability);
	if (excess)
		report_capability(review, child, parent, excess->name);
}

static void check_capabilities(struct review *review, const struct queue *queue,
                               const struct queue *parent, const struct family *family)
{
	if (volcano_webhook_has(review, ANCESTORS_LIMIT_CAPABILITY)) {
		check_against_ancestors(review, queue);
		check_against_descendants(review, queue);
	} else if (volcano_webhook_has(review, PARENT_CAPABILITY_COVERS_CHILD)) {
		if (parent)
			check_capability_pair(review, queue, parent);
		for (size_t i = 0; family && i < family->children.count; i++)
			if (!family->children.items[i]->meta.proposed)
				check_capability_pair(review, family->children.items[i], queue);
	}
}

/* Reports a sum that the parent does not cover, unless `before` was too much already. */
static bool check_sum(struct review *review, const struct queue *parent, bool of_guarantee,
                      resources before, resources sum)
{
	resources limits = of_guarantee ? parent->guarantee : parent->deserved;
	const char *field = of_guarantee ? "guarantee" : "deserved", *limit_field = field;
	if (!limits.count && volcano_webhook_has(review, CAPABILITY_STANDS_IN_FOR_SHARES)) {
		limits = parent->capability;
		limit_field = "capability";
		if (!limits.count)
			return false;
	}
	const struct amount *excess = first_uncovered(review, limits, sum);
	if (!excess || first_uncovered(review, limits, before))
		return false;
	const struct amount *limit = resources_find(limits, excess->name);
	const char *total = quantity_text(review->arena, excess->name, excess->value);
	const char *path = of_guarantee ? "spec.guarantee.resource" : "spec.deserved";
	report(review, &children_above_parent, queue_amount_node(review, path, excess->name),
	       "the children of queue \"%s\" %s %s %s, but its own %s has %s", parent->meta.name,
	       of_guarantee ? "are guaranteed" : "deserve", total, excess->name, limit_field,
	       limit ? quantity_text(review->arena, limit->name, limit->value) : "none");
	hint(review, "raise %s of \"%s\" to %s %s, or lower its children's", field, parent->meta.name,
	     total, excess->name);
	return true;
}

static void check_sums(struct review *review, const struct queue *parent, struct shares before,
                       struct shares sum)
{
	if (!check_sum(review, parent, true, before.guarantee, sum.guarantee))
		check_sum(review, parent, false, before.deserved, sum.deserved);
}

static struct shares shares_with(struct arena *arena, struct shares shares,
                                 const struct queue *queue)
{
	return (struct shares){resources_add(arena, shares.deserved, queue->deserved),
	                       resources_add(arena, shares.guarantee, queue->guarantee)};
}

/* The children that exist already, other than the queue under review. */
static struct shares stored_shares(struct review *review, const struct family *family)
{
	struct shares shares = {0};
	for (size_t i = 0; family && i < family->children.count; i++) {
		const struct object *child = &family->children.items[i]->meta;
		if (!child->proposed && !text_equal(child->name, review->object->name))
			shares = shares_with(review->arena, shares, family->children.items[i]);
	}
	return shares;
}

static void check_against_siblings(struct review *review, const struct queue *queue,
                                   const struct queue *stored, const struct queue *parent)
{
	const struct volcano_survey *survey = volcano_survey(review);
	if (stored && stored->meta.proposed) {
		const struct shares *ahead = map_get(&survey->shares_ahead, queue->meta.name);
		struct shares before = ahead ? *ahead : (struct shares){0};
		check_sums(review, parent, before, shares_with(review->arena, before, queue));
		return;
	}
	struct shares others = stored_shares(review, map_get(&survey->families, parent->meta.name));
	check_sums(review, parent, (struct shares){0}, shares_with(review->arena, others, queue));
}

void check_queue_tree(struct review *review)
{
	const struct queue *queue = AS(queue, review->object);
	const struct queue *stored =
		AS(queue, snapshot_find(review->setting->known, KIND_QUEUE, NULL, queue->meta.name));
	if (!volcano_webhook_has(review, CHECKS_PARENT) || text_equal(queue->meta.name, "root"))
		return;
	bool is_new_link = !queue->meta.uid || !stored || !text_equal(stored->parent, queue->parent);
	check_reference(review, node_find(review->root, "spec.parent"), KIND_QUEUE);
	if (!check_ancestry(review, queue, is_new_link))
		return;
	const struct queue *parent = parent_of(review, queue);
	if (parent && is_new_link)
		check_parent_is_idle(review, parent);
	if (!volcano_webhook_has(review, CHECKS_SHARE_SUMS))
		return;
	const struct family *family = map_get(&volcano_survey(review)->families, queue->meta.name);
	check_capabilities(review, queue, parent, family);
	if (parent)
		check_against_siblings(review, queue, stored, parent);
	check_sums(review, queue, (struct shares){0}, stored_shares(review, family));
}
