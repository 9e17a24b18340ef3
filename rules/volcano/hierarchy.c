#include "rules/volcano/hierarchy.h"

#include "core/base/text.h"

const char *queue_parent_name(const struct queue *queue)
{
	return text_equal(queue->meta.name, "root") ? NULL : text_or(queue->parent, "root");
}

void capacity_set_flat_limits(struct queue_sums *queue_sums)
{
	queue_sums_set_flat_limits(queue_sums);
	EACH(account, queue_sums->accounts) {
		vector_cap_listed(&account->deserved, &account->real_capability);
		if (volcano_has(queue_sums->rules, DESERVED_CLAMPED_TO_REQUEST))
			vector_cap_listed(&account->deserved, &account->request);
		account_honour_guarantee(queue_sums, account);
		account_update_share(account);
	}
}

/* The scheduler creates root when it starts, so a snapshot may do without it. */
static struct account *root_account(struct queue_sums *queue_sums)
{
	static const struct queue implied = {
		.meta = {.kind = KIND_QUEUE, .name = "root", .namespace = ""}, .weight = 1};
	struct account *root = queue_account(queue_sums, "root");
	if (!root) {
		root = NEW(queue_sums->arena, struct account);
		root->queue = &implied;
		PUSH(queue_sums->arena, queue_sums->accounts, root);
		map_put(queue_sums->arena, &queue_sums->by_name, "root", root);
	}
	return root;
}

static bool is_in_cycle(const struct queue_sums *queue_sums, const struct account *account)
{
	for (int depth = 0; account && depth < DEEPEST_QUEUE; depth++)
		account = queue_account(queue_sums, queue_parent_name(account->queue));
	return account;
}

void hierarchy_link(struct queue_sums *queue_sums)
{
	const struct account *root = root_account(queue_sums);
	queue_sums->hierarchical = true;
	EACH(account, queue_sums->accounts) {
		struct account *parent = queue_account(queue_sums, queue_parent_name(account->queue));
		if (parent && !is_in_cycle(queue_sums, account)) {
			account->parent = parent;
			PUSH(queue_sums->arena, parent->children, account);
		} else if (account != root) {
			queue_sums_stop(queue_sums, (struct stop){.reason = parent ? STOP_PARENT_CYCLE
			                                                           : STOP_PARENT_MISSING,
			                                          .defect = VOLCANO_SWITCH_COUNT,
			                                          .queue = account->queue,
			                                          .dimension = NO_DIMENSION});
		}
	}
}

static void check_covers(struct queue_sums *queue_sums, const struct vector *parent,
                         const struct vector *children, struct stop stop)
{
	if (!volcano_has(queue_sums->rules, TREE_SUMS_STOP_CLUSTER))
		return;
	uint64_t uncovered = vector_uncovered(parent, children);
	EACH_DIMENSION(d, uncovered) {
		stop.defect = VOLCANO_SWITCH_COUNT;
		stop.dimension = d;
		stop.wanted = children->at[d];
		stop.limit = parent->at[d];
		queue_sums_stop(queue_sums, stop);
	}
}

static void inherit_capability(struct queue_sums *queue_sums, struct account *child)
{
	const struct account *parent = child->parent;
	uint64_t inherited = parent->capability.scalars & ~child->capability.scalars;
	if (volcano_has(queue_sums->rules, CHILD_NEEDS_PARENT_SCALARS))
		inherited = 0;
	EACH_DIMENSION(d, ALWAYS_PRESENT | inherited)
		if (child->capability.at[d] <= 0)
			vector_set(&child->capability, d, parent->capability.at[d]);
	check_covers(queue_sums, &parent->capability, &child->capability,
	             (struct stop){.reason = STOP_CHILD_CAPABILITY,
	                           .queue = parent->queue,
	                           .child = child->queue});
}

static void limit_deserved(struct queue_sums *queue_sums, struct account *child)
{
	bool clamps = volcano_has(queue_sums->rules, TREE_CLAMPS_DESERVED);
	if (clamps)
		vector_cap_listed(&child->deserved, &child->real_capability);
	if (volcano_has(queue_sums->rules, DESERVED_CLAMPED_TO_REQUEST))
		vector_cap_all(&child->deserved, &child->request);
	if (clamps || volcano_has(queue_sums->rules, ROOT_IS_UNLIMITED))
		account_honour_guarantee(queue_sums, child);
}

static void limit_children(struct queue_sums *queue_sums, struct account *parent)
{
	struct vector guaranteed = {0}, deserved = {0};
	EACH(child, parent->children) {
		inherit_capability(queue_sums, child);
		vector_add(&guaranteed, &child->guarantee, 1);
	}
	queue_sums_may_crash(queue_sums, TREE_GUARANTEES_CAN_CRASH, &guaranteed,
	                     &parent->real_capability, parent->queue);
	struct vector unpromised = vector_excess(&parent->real_capability, &guaranteed);
	if (volcano_has(queue_sums->rules, TREE_GUARANTEES_CAN_CRASH))
		unpromised.scalars |= parent->real_capability.scalars;
	EACH(child, parent->children) {
		child->real_capability = unpromised;
		vector_add(&child->real_capability, &child->guarantee, 1);
		vector_cap_listed(&child->real_capability, &child->capability);
		deserved.scalars |= child->deserved.scalars;
		limit_deserved(queue_sums, child);
		vector_add(&deserved, &child->deserved, 1);
	}
	if (!parent->parent) {
		bool sums_children = volcano_has(queue_sums->rules, ROOT_IS_UNLIMITED);
		if (sums_children || !volcano_has(queue_sums->rules, ROOT_READS_SPEC) ||
		    vector_is_empty(&parent->guarantee))
			parent->guarantee = guaranteed;
		if (sums_children)
			parent->deserved = deserved;
	}
	check_covers(queue_sums, &parent->deserved, &deserved,
	             (struct stop){.reason = STOP_CHILDREN_DESERVE_MORE, .queue = parent->queue});
	check_covers(queue_sums, &parent->guarantee, &guaranteed,
	             (struct stop){.reason = STOP_CHILDREN_GUARANTEED_MORE, .queue = parent->queue});
	EACH(child, parent->children)
		limit_children(queue_sums, child);
}

static void limit_tree(struct queue_sums *queue_sums)
{
	struct account *root = root_account(queue_sums);
	bool reads_spec = volcano_has(queue_sums->rules, ROOT_READS_SPEC);
	bool unlimited = volcano_has(queue_sums->rules, ROOT_IS_UNLIMITED);
	EACH(account, queue_sums->accounts) {
		account->capability = volcano_vector(queue_sums->rules, account->queue->capability);
		account->deserved = volcano_vector(queue_sums->rules, account->queue->deserved);
	}
	if (!reads_spec || vector_is_empty(&root->capability)) {
		root->capability = queue_sums->total;
		EACH_DIMENSION(d, unlimited ? vector_keys(&queue_sums->total) : 0)
			root->capability.at[d] = UNLIMITED;
	}
	if (!reads_spec || vector_is_empty(&root->deserved))
		root->deserved = queue_sums->total;
	root->real_capability = unlimited ? root->capability : queue_sums->total;
	limit_children(queue_sums, root);
}

static bool same_check(const struct stop *a, const struct stop *b)
{
	return a->reason == b->reason && a->queue == b->queue && a->dimension == b->dimension;
}

/* A failed check is a defect's doing if it passes without that defect and the ones before it. */
static void find_defect(struct queue_sums *queue_sums)
{
	static const enum volcano_switch suspects[] = {DESERVED_CLAMPED_TO_REQUEST, MAXIMUM_DROPS_ZEROS,
	                                               CHILD_NEEDS_PARENT_SCALARS};
	struct stop found = queue_sums->stop;
	uint64_t switches = queue_sums->rules->switches;
	for (size_t i = 0; i < ARRAY_SIZE(suspects); i++) {
		queue_sums->rules->switches &= ~BIT(suspects[i]);
		queue_sums->stop = (struct stop){0};
		limit_tree(queue_sums);
		if (found.defect == VOLCANO_SWITCH_COUNT && !same_check(&queue_sums->stop, &found))
			found.defect = suspects[i];
	}
	queue_sums->rules->switches = switches;
	limit_tree(queue_sums);
	queue_sums->stop = found;
}

void hierarchy_set_limits(struct queue_sums *queue_sums)
{
	bool was_stopped = queue_sums->stop.reason;
	limit_tree(queue_sums);
	if (!was_stopped && queue_sums->stop.reason && queue_sums->stop.reason != STOP_CRASH)
		find_defect(queue_sums);
	EACH(account, queue_sums->accounts)
		account_update_share(account);
}

struct stop hierarchy_check_offline(struct arena *arena, const struct snapshot *queues,
                                    struct version release, struct dimensions *dimensions)
{
	struct volcano_rules rules = {volcano_switches(release), 0, dimensions};
	if (!volcano_has(&rules, HAS_HIERARCHY))
		return (struct stop){0};
	struct queue_sums *queue_sums = queue_sums_open(arena, &rules, queues, &(struct vector){0});
	for (int d = 0; d < dimensions->count; d++)
		vector_set(&queue_sums->total, d, UNLIMITED);
	hierarchy_link(queue_sums);
	if (queue_sums->stop.reason == STOP_PARENT_MISSING)
		queue_sums->stop = (struct stop){0};
	hierarchy_set_limits(queue_sums);
	return queue_sums->stop;
}
