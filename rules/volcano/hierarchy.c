#include "rules/volcano/hierarchy.h"

#include "core/text.h"

const char *queue_parent_name(const struct queue *queue)
{
	return text_equal(queue->meta.name, "root") ? NULL : text_or(queue->parent, "root");
}

void capacity_set_flat_limits(struct ledger *ledger)
{
	ledger_set_flat_limits(ledger);
	EACH(account, ledger->accounts) {
		vector_cap_listed(&account->deserved, &account->real_capability);
		if (volcano_has(ledger->rules, DESERVED_CLAMPED_TO_REQUEST))
			vector_cap_listed(&account->deserved, &account->request);
		account_honour_guarantee(ledger, account);
		account_update_share(account);
	}
}

/* The scheduler creates root when it starts, so a snapshot may do without it. */
static struct account *root_account(struct ledger *ledger)
{
	static const struct queue implied = {
		.meta = {.kind = KIND_QUEUE, .name = "root", .namespace = ""}, .weight = 1};
	struct account *root = ledger_account(ledger, "root");
	if (!root) {
		root = NEW(ledger->arena, struct account);
		root->queue = &implied;
		PUSH(ledger->arena, ledger->accounts, root);
		map_put(ledger->arena, &ledger->by_name, "root", root);
	}
	return root;
}

static bool is_in_cycle(const struct ledger *ledger, const struct account *account)
{
	for (int depth = 0; account && depth < DEEPEST_QUEUE; depth++)
		account = ledger_account(ledger, queue_parent_name(account->queue));
	return account;
}

void hierarchy_link(struct ledger *ledger)
{
	const struct account *root = root_account(ledger);
	ledger->hierarchical = true;
	EACH(account, ledger->accounts) {
		struct account *parent = ledger_account(ledger, queue_parent_name(account->queue));
		if (parent && !is_in_cycle(ledger, account)) {
			account->parent = parent;
			PUSH(ledger->arena, parent->children, account);
		} else if (account != root) {
			ledger_halt(ledger,
			            (struct halt){.reason = parent ? HALT_PARENT_CYCLE : HALT_PARENT_MISSING,
			                          .defect = VOLCANO_SWITCH_COUNT,
			                          .queue = account->queue,
			                          .dimension = NO_DIMENSION});
		}
	}
}

static void check_covers(struct ledger *ledger, const struct vector *parent,
                         const struct vector *children, struct halt halt)
{
	if (!volcano_has(ledger->rules, TREE_SUMS_STOP_CLUSTER))
		return;
	EACH_DIMENSION(d, vector_keys(children)) {
		/* A key that the parent lacks counts as a shortfall, even where the children have 0. */
		if (parent->at[d] >= children->at[d] && vector_keys(parent) & BIT(d))
			continue;
		halt.defect = VOLCANO_SWITCH_COUNT;
		halt.dimension = d;
		halt.wanted = children->at[d];
		halt.limit = parent->at[d];
		ledger_halt(ledger, halt);
	}
}

static void inherit_capability(struct ledger *ledger, struct account *child)
{
	const struct account *parent = child->parent;
	uint64_t inherited = parent->capability.scalars & ~child->capability.scalars;
	if (volcano_has(ledger->rules, CHILD_NEEDS_PARENT_SCALARS))
		inherited = 0;
	EACH_DIMENSION(d, ALWAYS_PRESENT | inherited)
		if (child->capability.at[d] <= 0)
			vector_set(&child->capability, d, parent->capability.at[d]);
	check_covers(ledger, &parent->capability, &child->capability,
	             (struct halt){.reason = HALT_CHILD_CAPABILITY,
	                           .queue = parent->queue,
	                           .child = child->queue});
}

static void limit_deserved(struct ledger *ledger, struct account *child)
{
	bool clamps = volcano_has(ledger->rules, TREE_CLAMPS_DESERVED);
	if (clamps)
		vector_cap_listed(&child->deserved, &child->real_capability);
	if (volcano_has(ledger->rules, DESERVED_CLAMPED_TO_REQUEST))
		vector_cap_all(&child->deserved, &child->request);
	if (clamps || volcano_has(ledger->rules, ROOT_IS_UNLIMITED))
		account_honour_guarantee(ledger, child);
}

static void limit_children(struct ledger *ledger, struct account *parent)
{
	struct vector guaranteed = {0}, deserved = {0};
	EACH(child, parent->children) {
		inherit_capability(ledger, child);
		vector_add(&guaranteed, &child->guarantee, 1);
	}
	ledger_may_crash(ledger, TREE_GUARANTEES_CAN_CRASH, &guaranteed, &parent->real_capability,
	                 parent->queue);
	struct vector unpromised = vector_excess(&parent->real_capability, &guaranteed);
	if (volcano_has(ledger->rules, TREE_GUARANTEES_CAN_CRASH))
		unpromised.scalars |= parent->real_capability.scalars;
	EACH(child, parent->children) {
		child->real_capability = unpromised;
		vector_add(&child->real_capability, &child->guarantee, 1);
		vector_cap_listed(&child->real_capability, &child->capability);
		deserved.scalars |= child->deserved.scalars;
		limit_deserved(ledger, child);
		vector_add(&deserved, &child->deserved, 1);
	}
	if (!parent->parent) {
		bool sums_children = volcano_has(ledger->rules, ROOT_IS_UNLIMITED);
		if (sums_children || !volcano_has(ledger->rules, ROOT_READS_SPEC) ||
		    vector_is_empty(&parent->guarantee))
			parent->guarantee = guaranteed;
		if (sums_children)
			parent->deserved = deserved;
	}
	check_covers(ledger, &parent->deserved, &deserved,
	             (struct halt){.reason = HALT_CHILDREN_DESERVE_MORE, .queue = parent->queue});
	check_covers(ledger, &parent->guarantee, &guaranteed,
	             (struct halt){.reason = HALT_CHILDREN_GUARANTEED_MORE, .queue = parent->queue});
	EACH(child, parent->children)
		limit_children(ledger, child);
}

static void limit_tree(struct ledger *ledger)
{
	struct account *root = root_account(ledger);
	bool reads_spec = volcano_has(ledger->rules, ROOT_READS_SPEC);
	bool unlimited = volcano_has(ledger->rules, ROOT_IS_UNLIMITED);
	EACH(account, ledger->accounts) {
		account->capability = volcano_vector(ledger->rules, account->queue->capability);
		account->deserved = volcano_vector(ledger->rules, account->queue->deserved);
	}
	if (!reads_spec || vector_is_empty(&root->capability)) {
		root->capability = ledger->total;
		EACH_DIMENSION(d, unlimited ? vector_keys(&ledger->total) : 0)
			root->capability.at[d] = UNLIMITED;
	}
	if (!reads_spec || vector_is_empty(&root->deserved))
		root->deserved = ledger->total;
	root->real_capability = unlimited ? root->capability : ledger->total;
	limit_children(ledger, root);
}

static bool same_check(const struct halt *a, const struct halt *b)
{
	return a->reason == b->reason && a->queue == b->queue && a->dimension == b->dimension;
}

/* A failed check is a defect's doing if it passes without that defect and the ones before it. */
static void find_defect(struct ledger *ledger)
{
	static const enum volcano_switch suspects[] = {DESERVED_CLAMPED_TO_REQUEST, MAXIMUM_DROPS_ZEROS,
	                                               CHILD_NEEDS_PARENT_SCALARS};
	struct halt found = ledger->halt;
	uint64_t switches = ledger->rules->switches;
	for (size_t i = 0; i < ARRAY_SIZE(suspects); i++) {
		ledger->rules->switches &= ~BIT(suspects[i]);
		ledger->halt = (struct halt){0};
		limit_tree(ledger);
		if (found.defect == VOLCANO_SWITCH_COUNT && !same_check(&ledger->halt, &found))
			found.defect = suspects[i];
	}
	ledger->rules->switches = switches;
	limit_tree(ledger);
	ledger->halt = found;
}

void hierarchy_set_limits(struct ledger *ledger)
{
	bool was_halted = ledger->halt.reason;
	limit_tree(ledger);
	if (!was_halted && ledger->halt.reason && ledger->halt.reason != HALT_CRASH)
		find_defect(ledger);
	EACH(account, ledger->accounts)
		account_update_share(account);
}

struct halt hierarchy_check_offline(struct arena *arena, const struct snapshot *queues,
                                    struct version release, struct dimensions *dimensions)
{
	struct volcano_rules rules = {volcano_switches(release), 0, dimensions};
	if (!volcano_has(&rules, HAS_HIERARCHY))
		return (struct halt){0};
	struct ledger *ledger = ledger_open(arena, &rules, queues, &(struct vector){0});
	for (int d = 0; d < dimensions->count; d++)
		vector_set(&ledger->total, d, UNLIMITED);
	hierarchy_link(ledger);
	if (ledger->halt.reason == HALT_PARENT_MISSING)
		ledger->halt = (struct halt){0};
	hierarchy_set_limits(ledger);
	return ledger->halt;
}
