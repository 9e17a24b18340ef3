#include "rules/volcano/allocate_domains.h"

#include "rules/volcano/allocate.h"
#include "rules/volcano/failed_asks.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/network.h"
#include "rules/volcano/predicates.h"

struct search {
	struct session *session;
	struct arena scratch;
	struct gang *gang;
	struct network *network;
	struct node_policy policy;
};

struct choice {
	struct network_domain *domain;
	double fullness;
	size_t order;
};
typedef LIST(struct choice) choice_list;

static double fullness_with(const struct network_domain *domain, const struct vector *wanted)
{
	double fullness = 0;
	EACH_DIMENSION(d, ALWAYS_PRESENT) {
		double used = wanted->at[d], whole = EPSILON;
		EACH(node_state, domain->node_states) {
			used += node_state->used.at[d];
			whole += node_state->allocatable.at[d];
		}
		fullness += used / whole;
	}
	return fullness;
}

static int by_preference(const void *left, const void *right)
{
	const struct choice *a = left, *b = right;
	if (a->domain->tier != b->domain->tier)
		return COMPARE(a->domain->tier, b->domain->tier);
	return a->fullness != b->fullness ? COMPARE(b->fullness, a->fullness)
	                                  : COMPARE(a->order, b->order);
}

/* The lowest tier first, and of one tier the fullest. `wanted` must be free in a fresh domain. */
static choice_list choices_for(struct search *search, struct network_domain *outer,
                               const struct network_topology *topology, task_list tasks,
                               const struct vector *wanted)
{
	const struct volcano_scheduler *scheduler = search->session->scheduler;
	struct confinement confinement = confinement_of(scheduler, topology);
	network_domain_list domains =
		allowed_domains(&search->scratch, search->network, outer, confinement, tasks);
	bool is_sifted = confinement.state == CONFINED && !count_tasks(tasks, TASK_BOUND) &&
	                 actions_have(scheduler, DOMAIN_MUST_HOLD_EVERY_POD);
	choice_list choices = {0};
	EACH(domain, domains)
		if (!is_sifted || domain_holds(domain, wanted, false))
			PUSH(&search->scratch, choices,
			     (struct choice){domain, fullness_with(domain, wanted), choices.count});
	SORT(choices, by_preference);
	return choices;
}

static task_list place_subgroup(struct search *search, const struct subgroup *subgroup,
                                struct network_domain *outer)
{
	struct session *session = search->session;
	task_list pending = pending_among(&search->scratch, session->scheduler, subgroup->tasks);
	if (!pending.count)
		return pending;
	struct vector wanted = tasks_demand(pending);
	choice_list choices = choices_for(search, outer, subgroup->topology, subgroup->tasks, &wanted);
	bool has_spare_pods = (int64_t)subgroup->tasks.count > subgroup->minimum;
	EACH(choice, choices) {
		struct node_policy policy = policy_within(search->policy, choice.domain);
		task_list placed = allocate_pods(session, search->gang, &policy, pending, has_spare_pods);
		if (placed.count && subgroup_is_ready(session->scheduler, search->gang, subgroup))
			return placed;
		deallocate_pods(session, search->gang, placed);
	}
	return (task_list){0};
}

static bool place_in_one_domain(struct search *search)
{
	struct volcano_scheduler *scheduler = search->session->scheduler;
	struct gang *gang = search->gang;
	struct vector minimum = gang_minimum(scheduler, gang);
	subgroup_list subgroups = gang_subgroups(scheduler, gang);
	choice_list choices =
		choices_for(search, &search->network->top, gang->group->topology, gang->tasks, &minimum);
	EACH(choice, choices) {
		task_list all = {0};
		EACH(subgroup, subgroups) {
			task_list placed = place_subgroup(search, subgroup, choice.domain);
			EACH(task, placed)
				PUSH(&search->scratch, all, task);
		}
		if (all.count && gang_is_ready(scheduler, gang))
			return true;
		deallocate_pods(search->session, gang, all);
	}
	return false;
}

bool allocate_in_domains(struct session *session, struct gang *gang)
{
	struct world *world = session->world;
	struct search search = {.session = session,
	                        .gang = gang,
	                        .network = network_of(world),
	                        .policy = volcano_node_policy(session->scheduler, gang)};
	task_list pending = gang_pending_tasks(session->arena, session->scheduler, gang);
	if (!pending.count || gang_invalidity(session->scheduler, gang).reason)
		return false;
	struct ask ask = ask_of(world, &search.policy, gang, pending);
	ask_list *failed = failed_asks(world, search.network, gang_account(session, gang), 0);
	if (ask_is_hopeless(failed, &ask))
		return false;
	bool placed_any = false;
	/* Once it is ready, its other pods may spread as far as its tier allows. */
	while (count_tasks(gang->tasks, TASK_PENDING) && place_in_one_domain(&search))
		placed_any = true;
	if (!placed_any)
		note_failed_ask(world, failed, ask);
	arena_release(&search.scratch);
	return placed_any;
}
