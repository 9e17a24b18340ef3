#include "rules/volcano/gang_eviction.h"

#include <math.h>

#include "core/base/text.h"
#include "rules/nodes/packing.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/arguments.h"
#include "rules/volcano/bundles.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/victims.h"

enum { USUAL_MOST_DOMAINS = 8 };

static size_t most_domains(const struct plugin *settings, const char *argument)
{
	int64_t written = node_integer(plugin_argument(settings, argument), 0);
	return written > 0 ? (size_t)written : USUAL_MOST_DOMAINS;
}

struct ranked_domain {
	struct network_domain *domain;
	uint64_t order;
};

static int by_falling_tier(const void *left, const void *right)
{
	const struct ranked_domain *a = left, *b = right;
	return a->domain->tier != b->domain->tier ? COMPARE(b->domain->tier, a->domain->tier)
	                                          : COMPARE(a->order, b->order);
}

/*
 * The widest first. The scheduler tries only a few of a tier in one cycle, and others in the next,
 * so the tier in which it runs out is tried whole.
 */
static network_domain_list domains_to_try(struct bid *bid, struct network_domain *outer,
                                          const struct network_topology *topology, task_list tasks,
                                          const struct vector *wanted, size_t most)
{
	struct volcano_scheduler *scheduler = bid->scheduler;
	struct confinement confinement = {UNCONFINED, TOP_TIER};
	if (gang_is_confined(scheduler, bid->party->gang))
		confinement = confinement_of(scheduler, topology);
	network_domain_list allowed =
		allowed_domains(bid->scratch, network_of(scheduler->world), outer, confinement, tasks);
	LIST(struct ranked_domain) ranked = {0};
	EACH(domain, allowed)
		if (confinement.state != CONFINED || count_tasks(tasks, TASK_BOUND) ||
		    domain_holds(domain, wanted, true))
			PUSH(bid->scratch, ranked,
			     (struct ranked_domain){domain, by_luck(bid->luck.pods, ranked.count)});
	SORT(ranked, by_falling_tier);
	size_t plugins_most = most_domains(config_plugin(&scheduler->config, "network-topology-aware"),
	                                   "hypernode.gradient.evict.max-hypernodes");
	network_domain_list domains = {0};
	EACH_AT(entry, ranked)
		if (domains.count < LESSER(most, plugins_most) ||
		    entry->domain->tier == domains.items[domains.count - 1]->tier)
			PUSH(bid->scratch, domains, entry->domain);
	return domains;
}

/* All of them or none. */
static bool promise_within(struct bid *bid, task_list tasks, const struct network_domain *domain)
{
	struct draft *draft = bid->draft;
	struct node_policy policy = policy_within(bid->policy, domain);
	size_t kept = draft->moves.count, next = 0;
	const struct pod_shape *last = NULL;
	EACH(task, tasks) {
		const node_state_list *node_states =
			matching_nodes(&(struct node_query){bid->scheduler->world, &policy, task});
		next = task->shape == last ? next : 0;
		last = task->shape;
		bool is_allowed = queue_takes(draft->session, bid->party->gang, task);
		while (is_allowed && next < node_states->count &&
		       !draft_has_room(draft, node_states->items[next], task))
			next++;
		if (!is_allowed || next == node_states->count) {
			bid->stuck = task;
			bid->lacks_only_nodes = bid->lacks_only_nodes && is_allowed;
			draft_undo(draft, kept);
			return false;
		}
		draft_promise(draft, task, node_states->items[next], !bid->spares_all);
	}
	return true;
}

static task_list pending_in(const struct bid *bid, const struct subgroup *subgroup)
{
	if (subgroup->tasks.count == bid->party->gang->tasks.count)
		return bid->pending;
	return pending_among(bid->scratch, bid->scheduler, subgroup->tasks);
}

static bool promise_subgroup(struct bid *bid, const struct subgroup *subgroup,
                             struct network_domain *outer)
{
	task_list pending = pending_in(bid, subgroup);
	if (!pending.count)
		return true;
	struct vector wanted = tasks_demand(pending);
	network_domain_list domains =
		domains_to_try(bid, outer, subgroup->topology, subgroup->tasks, &wanted, SIZE_MAX);
	EACH(domain, domains)
		if (promise_within(bid, pending, domain))
			return true;
	return false;
}

static bool promise_gang(struct bid *bid, struct network_domain *domain)
{
	size_t kept = bid->draft->moves.count;
	subgroup_list subgroups = gang_subgroups(bid->scheduler, bid->party->gang);
	bid->stuck = NULL;
	bid->lacks_only_nodes = true;
	EACH(subgroup, subgroups) {
		if (!promise_subgroup(bid, subgroup, domain))
			break;
		if (bid->draft->moves.count > kept && gang_is_promised(bid->scheduler, bid->party->gang))
			return true;
	}
	draft_undo(bid->draft, kept);
	return false;
}

static struct vector room_in(const struct bid *bid, const struct network_domain *domain,
                             const struct vector *wanted)
{
	struct vector room = {0};
	EACH(node_state, domain->node_states)
		EACH_DIMENSION(d, vector_keys(wanted))
			room.at[d] +=
				node_room(node_state, d, false) + draft_freeing(bid->draft, node_state, d);
	return room;
}

/* A bundle that does not help is evicted all the same, if a later one does. */
static bool evict_within(struct bid *bid, struct network_domain *domain,
                         const struct vector *wanted)
{
	struct draft *draft = bid->draft;
	size_t kept = draft->moves.count;
	bundle_list bundles = bundles_in(bid, domain, wanted);
	struct vector room = room_in(bid, domain, wanted);
	bool may_fit = true;
	EACH(bundle, bundles) {
		EACH_AT(candidate, bundle->candidates) {
			draft_evict(draft, candidate->task, candidate->grounds);
			vector_add_demand(&room, candidate->task->shape->demand, 1);
			may_fit = may_fit || draft_has_room(draft, candidate->task->node_state, bid->stuck);
		}
		if (!may_fit || !vector_within(wanted, &room))
			continue;
		if (promise_gang(bid, domain))
			return true;
		may_fit = !bid->stuck || !bid->lacks_only_nodes;
	}
	draft_undo(draft, kept);
	return false;
}

static network_domain_list domains_for_gang(struct bid *bid, size_t most)
{
	const struct gang *gang = bid->party->gang;
	struct vector minimum = gang_minimum(bid->scheduler, gang);
	return domains_to_try(bid, &network_of(bid->scheduler->world)->top, gang->group->topology,
	                      gang->tasks, &minimum, most);
}

void evict_by_gangs(struct bid *bid)
{
	if (bid->action->crosses_queues && bar_to_reclaim(bid, bid->pending).ground)
		return;
	const struct plugin *settings = action_settings(&bid->scheduler->config, bid->action->name);
	struct vector wanted = tasks_demand(bid->pending);
	network_domain_list domains = domains_for_gang(bid, most_domains(settings, "maxDomains"));
	EACH(domain, domains)
		if (evict_within(bid, domain, &wanted))
			return;
}

void promise_whole_gang(struct bid *bid)
{
	bid->spares_all = true;
	network_domain_list domains = domains_for_gang(bid, SIZE_MAX);
	EACH(domain, domains)
		if (promise_gang(bid, domain))
			return;
}
