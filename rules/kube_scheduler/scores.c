#include "rules/kube_scheduler/scores.h"

#include <math.h>

#include "core/base/text.h"
#include "core/objects/webhook_objects.h"
#include "rules/kube_scheduler/profiles.h"

enum {
	MOST_SCORED_NODES = 100, /* past that, only the first nodes that fit are scored */
	TOP_SCORE = 100,
	AFFINITY_WEIGHT = 2,
	/* What a container that asks for none counts as. */
	STAND_IN_MILLICORES = 100,
	STAND_IN_BYTES = 200 << 20,
};

/* Pods of one Service or one replicated owner are spread by default. Training operators make one.
 */
static bool is_spread_by_default(const struct world *world, const struct task *task)
{
	const struct job *job = task->job_state->job;
	if (job ? !job_has_one_template(job) : task->pod->meta.owner != NULL)
		return true;
	EACH_OBJECT(service, service, world->snapshot, KIND_SERVICE) {
		bool selects = service->pod_labels.count &&
		               text_equal(service->meta.namespace, task->job_state->namespace);
		EACH_AT(label, service->pod_labels)
			selects = selects && text_equal(label_value(task->labels, label->key), label->value);
		if (selects)
			return true;
	}
	return false;
}

static bool has_other_scores(const struct cluster_node *node, const struct pod_spec *spec)
{
	EACH_AT(taint, node->taints)
		if (text_equal(taint->effect, "PreferNoSchedule"))
			return true;
	EACH(image, node->images)
		EACH_AT(container, spec->containers)
			if (container->image && text_starts(image, container->image))
				return true;
	return false;
}

bool scores_are_known(struct world *world, const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	if (world->node_states.count > MOST_SCORED_NODES || spec->has_preferences ||
	    kube_profile_of(world, task).kind != PROFILE_DEFAULT ||
	    kube_profile_of(world, task).deployment || is_spread_by_default(world, task))
		return false;
	EACH(node_state, world->node_states)
		if (has_other_scores(node_state->node, spec))
			return false;
	return true;
}

static size_t count_unstated(container_span containers, const char *resource, bool are_init)
{
	size_t count = 0;
	EACH_AT(container, containers)
		count += (!are_init || text_equal(container->restart_policy, "Always")) &&
		         !resources_find(container->requests, resource) &&
		         !resources_find(container->limits, resource);
	return count;
}

static double stand_in_amount(const struct task *task, int dimension)
{
	const struct pod_spec *spec = task->shape->spec;
	const char *resource = dimension == DIM_CPU ? "cpu" : "memory";
	size_t unstated = count_unstated(spec->containers, resource, false) +
	                  count_unstated(spec->init_containers, resource, true);
	return (double)unstated * (dimension == DIM_CPU ? STAND_IN_MILLICORES : STAND_IN_BYTES);
}

/* Both go by cpu and memory alone, and round down. */
static int64_t room_and_balance(const struct task *task, const struct node_state *node_state)
{
	double fractions[2], asked = 0;
	int64_t room = 0;
	for (int d = DIM_CPU; d <= DIM_MEMORY; d++) {
		double all = GREATER(node_state->allocatable.at[d], 1);
		double used = node_state->used.at[d] + demand_amount(task->shape->demand, d);
		asked += demand_amount(task->shape->demand, d);
		fractions[d] = LESSER(used / all, 1);
		used += stand_in_amount(task, d);
		EACH(other, node_state->tasks)
			used += stand_in_amount(other, d);
		room += (int64_t)(GREATER(all - used, 0) * TOP_SCORE / all);
	}
	double balance = 1 - fabs(fractions[DIM_CPU] - fractions[DIM_MEMORY]) / 2;
	return room / 2 + (asked > 0 ? (int64_t)(balance * TOP_SCORE) : 0);
}

struct scored_node {
	struct node_state *node_state;
	int64_t score, pull;
};
typedef LIST(struct scored_node) scored_list;

static void add_pull(struct world *world, scored_list scored, const char *key,
                     const struct node_state *source)
{
	const uint32_t *domain_of = domains_of(world, key)->of_node;
	EACH_AT(entry, scored)
		entry->pull += domain_of[source->index] &&
		               domain_of[source->index] == domain_of[entry->node_state->index];
}

/* A pod is drawn to the domains of pods whose required affinity selects it. */
static void score_affinity(struct pod_turn *turn, scored_list scored)
{
	struct world *world = turn->attempt.packing.world;
	EACH(node_state, world->node_states) {
		turn->tests += node_state->tasks.count;
		EACH(other, node_state->tasks)
			EACH_AT(term, other->shape->spec->affinity)
				if (term_matches(world, term, other, turn->task))
					add_pull(world, scored, term->topology_key, node_state);
	}
	int64_t least = INT64_MAX, most = 0;
	EACH_AT(entry, scored) {
		least = LESSER(least, entry->pull);
		most = GREATER(most, entry->pull);
	}
	EACH_AT(entry, scored)
		if (most > least)
			entry->score += AFFINITY_WEIGHT * (TOP_SCORE * (entry->pull - least) / (most - least));
}

static struct node_state *best_node(struct pod_turn *turn)
{
	struct arena *arena = turn->attempt.packing.arena;
	scored_list scored = {0};
	EACH(node_state, *turn->node_states)
		if (fits_on(turn, node_state))
			PUSH(arena, scored,
			     (struct scored_node){node_state, room_and_balance(turn->task, node_state), 0});
	if (scored.count > 1)
		score_affinity(turn, scored);
	node_state_list best = {0};
	int64_t top = 0;
	EACH_AT(entry, scored)
		top = GREATER(top, entry->score);
	EACH_AT(entry, scored)
		if (entry->score == top)
			PUSH(arena, best, entry->node_state);
	return best.count ? best.items[roll(turn->dice, best.count)] : NULL;
}

static struct node_state *any_node(struct pod_turn *turn)
{
	const node_state_list *all = turn->node_states;
	struct dice unrolled = *turn->dice;
	size_t first = roll(turn->dice, all->count);
	for (size_t i = 0; i < all->count; i++)
		if (fits_on(turn, all->items[(first + i) % all->count]))
			return all->items[(first + i) % all->count];
	*turn->dice = unrolled;
	return NULL;
}

struct node_state *choose_node(struct pod_turn *turn, bool knows_scores)
{
	return knows_scores ? best_node(turn) : any_node(turn);
}
