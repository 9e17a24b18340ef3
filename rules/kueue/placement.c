#include "rules/kueue/placement.h"

static void set_slices(struct arena *arena, struct placement_ask *ask)
{
	const struct topology_request *request = ask->set->topology;
	size_t lowest = ask->tree->lowest, level = 0;
	ask->slice_sizes = NEW_ARRAY(arena, int64_t, lowest + 1);
	ask->slice_level = lowest;
	for (size_t i = 0; request && i < request->slicings.count; i++) {
		const struct slicing *slicing = &request->slicings.items[i];
		size_t last = LESSER(level_index(ask->tree->topology, slicing->level), lowest);
		ask->slice_level = i ? ask->slice_level : last;
		for (; level <= last; level++)
			ask->slice_sizes[level] = GREATER(slicing->size, 1);
	}
	for (; level <= lowest; level++)
		ask->slice_sizes[level] = 1;
}

static struct placement_ask ask_for(struct arena *arena, struct domain_tree *tree,
                                    const struct pod_set *set, const struct pod_set *leader)
{
	const struct topology_request *request = set->topology;
	struct placement_ask ask = {.tree = tree, .set = set, .leader = leader, .level = tree->lowest};
	set_slices(arena, &ask);
	ask.pods = set->role->replicas - set->role->replicas % ask.slice_sizes[0];
	ask.mode = request ? request->mode : TOPOLOGY_UNCONSTRAINED;
	if (request && request->level)
		ask.level = LESSER(level_index(tree->topology, request->level), tree->lowest);
	else if (request && request->slicings.count)
		ask.level = 0;
	return ask;
}

void add_ask(struct arena *arena, layout *asks, struct domain_tree *tree, const struct pod_set *set)
{
	EACH_AT(ask, *asks) {
		if (ask->tree != tree || ask->leader || !are_grouped(ask->set->topology, set->topology))
			continue;
		*ask = set->role->replicas > ask->set->role->replicas ? ask_for(arena, tree, set, ask->set)
		                                                      : ask_for(arena, tree, ask->set, set);
		return;
	}
	PUSH(arena, *asks, ask_for(arena, tree, set, NULL));
}

double leaf_free(const struct domain *leaf, int dimension, enum vacancy vacancy)
{
	return leaf->has->allocatable.at[dimension] - leaf->load->tried.at[dimension] -
	       (vacancy < WITHOUT_ANY_POD ? leaf->has->others.at[dimension] : 0) -
	       (vacancy < WITHOUT_WORKLOADS ? leaf->load->held.at[dimension] : 0);
}

static int64_t pods_in(const struct domain *leaf, struct demand each, struct demand beside,
                       enum vacancy vacancy)
{
	double most = INT32_MAX;
	EACH_AT(part, each) {
		if (part->amount <= 0)
			continue;
		double free = leaf_free(leaf, part->dimension, vacancy) -
		              (beside.count ? demand_amount(beside, part->dimension) : 0);
		most = LESSER(most, free / part->amount);
	}
	return most > 0 ? (int64_t)most : 0;
}

static void count_leaf(const struct placement_ask *ask, struct domain *leaf, enum vacancy vacancy)
{
	const struct demand nothing = {0};
	leaf->with_leader.pods = leaf->alone.pods = pods_in(leaf, ask->set->each, nothing, vacancy);
	leaf->holds_leader = !ask->leader || pods_in(leaf, ask->leader->each, nothing, vacancy);
	if (ask->leader && leaf->holds_leader)
		leaf->with_leader.pods = pods_in(leaf, ask->set->each, ask->leader->each, vacancy);
}

/* Below the level of the slices, a domain's remainder is of no use to those above it. */
static struct capacity passed_up(const struct placement_ask *ask, const struct domain *child,
                                 struct capacity capacity)
{
	return child->level > ask->slice_level ? (struct capacity){capacity.usable, capacity.usable}
	                                       : capacity;
}

/* The leader goes where it costs the fewest places. */
static void add_up(const struct placement_ask *ask, struct domain *domain)
{
	struct capacity loss = {INT64_MAX, INT64_MAX};
	EACH(child, domain->children) {
		struct capacity alone = passed_up(ask, child, child->alone),
						led = passed_up(ask, child, child->with_leader);
		domain->alone.pods += alone.pods;
		domain->alone.usable += alone.usable;
		if (!child->holds_leader)
			continue;
		domain->holds_leader = true;
		loss.pods = LESSER(loss.pods, alone.pods - led.pods);
		loss.usable = LESSER(loss.usable, alone.usable - led.usable);
	}
	if (domain->holds_leader)
		domain->with_leader =
			(struct capacity){domain->alone.pods - loss.pods, domain->alone.usable - loss.usable};
}

void count_capacities(struct world *world, const struct placement_ask *ask, enum vacancy vacancy)
{
	struct domain_tree *tree = ask->tree;
	const bool *suited = suited_leaves(world, tree, ask->set->role->spec);
	count_other_pods(world, tree);
	for (size_t level = tree->lowest + 1; level--;) {
		int64_t size = ask->slice_sizes[level];
		EACH(domain, tree->levels[level]) {
			domain->alone = domain->with_leader = (struct capacity){0};
			domain->holds_leader = false;
			if (level < tree->lowest)
				add_up(ask, domain);
			else if (suited[domain->order])
				count_leaf(ask, domain, vacancy);
			if (level < ask->slice_level)
				continue;
			domain->alone.usable = domain->alone.pods / size * size;
			domain->with_leader.usable = domain->with_leader.pods / size * size;
		}
	}
}

/* One pod set being placed. */
struct placing {
	struct arena scratch;
	const struct placement_ask *ask;
	bool fills_tightest_first, weighs_leader;
};

struct ranked_domain {
	struct domain *domain;
	int64_t first, second;
};

static int by_rank(const void *left, const void *right)
{
	const struct ranked_domain *a = left, *b = right;
	if (a->first != b->first)
		return COMPARE(a->first, b->first);
	return a->second != b->second ? COMPARE(a->second, b->second)
	                              : COMPARE(a->domain->order, b->domain->order);
}

static struct capacity capacity_of(const struct domain *domain, bool with_leader)
{
	return with_leader ? domain->with_leader : domain->alone;
}

/* Puts them in the order that they are filled. Within a slice's domain, the fullest is first. */
static void sort_domains(struct placing *placing, struct domain **domains, size_t count,
                         bool with_leader)
{
	struct ranked_domain *ranked = NEW_ARRAY(&placing->scratch, struct ranked_domain, count);
	for (size_t i = 0; i < count; i++) {
		struct capacity capacity = capacity_of(domains[i], with_leader);
		int64_t first = domains[i]->level > placing->ask->slice_level ? 0
		                : placing->fills_tightest_first               ? capacity.usable
		                                                              : -capacity.usable;
		ranked[i] = (struct ranked_domain){domains[i], first, capacity.pods};
	}
	list_sort(ranked, count, sizeof(*ranked), by_rank);
	for (size_t i = 0; i < count; i++)
		domains[i] = ranked[i].domain;
}

static bool takes_all(const struct domain *domain, int64_t pods, bool with_leader)
{
	return capacity_of(domain, with_leader).usable >= pods &&
	       (domain->holds_leader || !with_leader);
}

/* Of those that take all, the one with the least to spare; or NULL. */
static struct domain *tightest(struct domain *const *domains, size_t count, int64_t pods,
                               bool with_leader)
{
	struct domain *best = NULL;
	for (size_t i = 0; i < count; i++) {
		struct capacity its = capacity_of(domains[i], with_leader);
		struct capacity least = best ? capacity_of(best, with_leader) : its;
		if (takes_all(domains[i], pods, with_leader) &&
		    (!best || its.usable < least.usable ||
		     (its.usable == least.usable && its.pods < least.pods)))
			best = domains[i];
	}
	return best;
}

/* Moves to the front the first that can take the leader and leave room for the rest. */
static bool put_leader_first(const struct placing *placing, domain_list domains, int64_t pods)
{
	int64_t spare = -pods;
	EACH(domain, domains)
		spare += domain->alone.usable;
	for (size_t i = 0; i < domains.count; i++) {
		struct domain *domain = domains.items[i];
		if (!domain->holds_leader ||
		    (placing->weighs_leader && domain->alone.usable - domain->with_leader.usable > spare))
			continue;
		for (; i; i--)
			domains.items[i] = domains.items[i - 1];
		domains.items[0] = domain;
		return true;
	}
	return false;
}

/* Fills the domains in order, and adds those that get something to `chosen`. */
static bool fill(struct placing *placing, domain_list domains, int64_t pods, bool with_leader,
                 domain_list *chosen)
{
	for (size_t i = 0; i < domains.count && (pods || with_leader); i++) {
		struct domain *domain = domains.items[i];
		if (!placing->fills_tightest_first && takes_all(domain, pods, with_leader))
			domain = tightest(domains.items + i, domains.count - i, pods, with_leader);
		domain->gets = LESSER(pods, capacity_of(domain, with_leader).usable);
		domain->gets_leader = with_leader;
		pods -= domain->gets;
		with_leader = false;
		PUSH(&placing->scratch, *chosen, domain);
	}
	return !pods && !with_leader;
}

static bool spread(struct placing *placing, domain_list domains, int64_t pods, bool with_leader,
                   domain_list *chosen)
{
	sort_domains(placing, domains.items, domains.count, false);
	return (!with_leader || put_leader_first(placing, domains, pods)) &&
	       fill(placing, domains, pods, with_leader, chosen);
}

static domain_list children_of(struct placing *placing, struct domain *const *parents, size_t count)
{
	domain_list children = {0};
	for (size_t i = 0; i < count; i++)
		EACH(child, parents[i]->children)
			PUSH(&placing->scratch, children, child);
	return children;
}

/* One domain, as low as the request allows; or else several, if it allows that. */
static bool choose_first_domains(struct placing *placing, domain_list *chosen)
{
	const struct placement_ask *ask = placing->ask;
	size_t highest = ask->mode == TOPOLOGY_PREFERRED ? 0 : ask->level;
	for (size_t level = ask->level + 1; level-- > highest;) {
		domain_list peers = ask->tree->levels[level];
		struct domain *one = tightest(peers.items, peers.count, ask->pods, ask->leader);
		if (one)
			return fill(placing, (domain_list){&one, 1, 1}, ask->pods, ask->leader, chosen);
	}
	if (ask->mode == TOPOLOGY_REQUIRED)
		return false;
	domain_list all = {0};
	EACH(domain, ask->tree->levels[highest])
		if (domain->alone.usable || (ask->leader && domain->holds_leader))
			PUSH(&placing->scratch, all, domain);
	sort_domains(placing, all.items, all.count, ask->leader);
	if (ask->leader) {
		if (!put_leader_first(placing, all, ask->pods))
			return false;
		sort_domains(placing, all.items + 1, all.count - 1, false);
	}
	return fill(placing, all, ask->pods, ask->leader, chosen);
}

/* Down to the slices' level the children of all are pooled. Below it each domain keeps its pods. */
static bool descend(struct placing *placing, domain_list *chosen)
{
	const struct placement_ask *ask = placing->ask;
	domain_list parents = *chosen;
	*chosen = (domain_list){0};
	if (parents.items[0]->level < ask->slice_level)
		return spread(placing, children_of(placing, parents.items, parents.count), ask->pods,
		              ask->leader, chosen);
	EACH(parent, parents)
		if (!spread(placing, children_of(placing, &parent, 1), parent->gets, parent->gets_leader,
		            chosen))
			return false;
	return true;
}

static void add_spot(struct arena *arena, spot_list *spots, struct spot spot)
{
	if (!spot.pods)
		return;
	vector_add_demand(&spot.leaf->load->tried, spot.each, (double)spot.pods);
	PUSH(arena, *spots, spot);
}

static bool place(struct world *world, const struct placement_ask *ask, enum vacancy vacancy,
                  struct arena *arena, spot_list *spots)
{
	struct placing placing = {.ask = ask,
	                          .fills_tightest_first =
	                              ask->mode == TOPOLOGY_UNCONSTRAINED &&
	                              kueue_does(world->kueue, FILLS_TIGHTEST_FIRST),
	                          .weighs_leader = kueue_does(world->kueue, WEIGHS_LEADERS_ROOM)};
	domain_list chosen = {0};
	count_capacities(world, ask, vacancy);
	bool fits = choose_first_domains(&placing, &chosen);
	while (fits && chosen.count && chosen.items[0]->level < ask->tree->lowest)
		fits = descend(&placing, &chosen);
	chosen.count = fits ? chosen.count : 0;
	EACH(leaf, chosen) {
		add_spot(arena, spots,
		         (struct spot){ask->tree, leaf, ask->set->role, ask->set->each, leaf->gets});
		if (leaf->gets_leader && ask->leader)
			add_spot(arena, spots,
			         (struct spot){ask->tree, leaf, ask->leader->role, ask->leader->each, 1});
	}
	arena_release(&placing.scratch);
	return fits;
}

const struct placement_ask *place_layout(struct world *world, layout asks, enum vacancy vacancy,
                                         spot_list *spots)
{
	struct arena scratch = {0};
	spot_list taken = {0};
	const struct placement_ask *failed = NULL;
	EACH_AT(ask, asks)
		if (!failed && !place(world, ask, vacancy, &scratch, &taken))
			failed = ask;
	EACH(spot, taken) {
		vector_add_demand(&spot.leaf->load->tried, spot.each, (double)-spot.pods);
		if (spots && !failed)
			PUSH(&world->cycle, *spots, spot);
	}
	arena_release(&scratch);
	return failed;
}
