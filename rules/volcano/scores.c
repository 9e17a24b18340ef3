#include "rules/volcano/scores.h"

#include <math.h>

#include "core/base/text.h"

static const double FULL_SCORE = 100;

static double weight_of(const struct plugin *plugin, const char *argument, int64_t otherwise)
{
	return plugin ? (double)node_integer(plugin_argument(plugin, argument), otherwise) : 0;
}

/* As Kubernetes' own scores see it, with victims gone and promises kept. At most 1. */
static double fraction_taken(const struct draft *draft, const struct task *task,
                             const struct node_state *node_state, int d)
{
	double taken = node_state->used.at[d] - draft_freeing(draft, node_state, d) +
	               node_state->trial.at[d] + demand_amount(task->shape->demand, d);
	return node_state->allocatable.at[d] > 0 ? fmin(taken / node_state->allocatable.at[d], 1) : 1;
}

static double whole_points(double fraction)
{
	return floor(fraction * FULL_SCORE + 1e-9);
}

static double balance(const double *fractions, size_t count)
{
	double mean = 0, variance = 0;
	for (size_t i = 0; i < count; i++)
		mean += fractions[i] / (double)count;
	for (size_t i = 0; i < count; i++)
		variance += (fractions[i] - mean) * (fractions[i] - mean) / (double)count;
	return whole_points(1 - sqrt(variance));
}

static double node_order_score(const struct draft *draft, const struct task *task,
                               const struct node_state *node_state)
{
	const struct session *session = draft->session;
	const struct plugin *plugin =
		volcano_plugin(session->scheduler, "nodeorder", "enableNodeOrder");
	double taken[3] = {fraction_taken(draft, task, node_state, DIM_CPU),
	                   fraction_taken(draft, task, node_state, DIM_MEMORY)};
	size_t count = 2;
	EACH_AT(part, task->shape->demand)
		if (part->amount > 0 &&
		    text_equal(session->rules->dimensions->names[part->dimension], "nvidia.com/gpu"))
			taken[count++] = fraction_taken(draft, task, node_state, part->dimension);
	return weight_of(plugin, "leastrequested.weight", 1) *
	           floor((whole_points(1 - taken[0]) + whole_points(1 - taken[1])) / 2) +
	       weight_of(plugin, "mostrequested.weight", 0) *
	           floor((whole_points(taken[0]) + whole_points(taken[1])) / 2) +
	       weight_of(plugin, "balancedresource.weight", 1) * balance(taken, count);
}

static double binpack_weight(const struct session *session, const struct plugin *plugin, int d)
{
	const char *name = session->rules->dimensions->names[d];
	const char *listed = node_string(plugin_argument(plugin, "binpack.resources"));
	double weight = 0;
	if (d == DIM_CPU || d == DIM_MEMORY)
		weight = weight_of(plugin, d == DIM_CPU ? "binpack.cpu" : "binpack.memory", 1);
	else if (listed && string_list_has(text_split(session->arena, listed, ","), name))
		weight = weight_of(plugin, arena_printf(session->arena, "binpack.resources.%s", name), 1);
	return weight < 0 ? 1 : weight;
}

/* It counts victims as still there, and promises not at all. */
static double binpack_score(const struct session *session, const struct task *task,
                            const struct node_state *node_state)
{
	const struct plugin *plugin = volcano_plugin(session->scheduler, "binpack", "enableNodeOrder");
	double score = 0, weights = 0;
	EACH_AT(part, task->shape->demand) {
		int d = part->dimension;
		double weight = part->amount > 0 ? binpack_weight(session, plugin, d) : 0;
		double taken = node_state->used.at[d] + part->amount;
		if (weight <= 0)
			continue;
		if (taken > node_state->allocatable.at[d])
			return 0;
		score += taken * weight / node_state->allocatable.at[d];
		weights += weight;
	}
	return weights > 0 ? score / weights * FULL_SCORE * weight_of(plugin, "binpack.weight", 1) : 0;
}

double node_score(const struct draft *draft, const struct task *task,
                  const struct node_state *node_state)
{
	return node_order_score(draft, task, node_state) +
	       binpack_score(draft->session, task, node_state);
}

bool scores_are_complete(const struct volcano_scheduler *scheduler, const struct task *task,
                         node_state_list node_states)
{
	EACH_AT(plugin, scheduler->config.plugins)
		if (text_among(plugin->name, "network-topology-aware nodegroup task-topology usage tdm "
		                             "numa-aware deviceshare resource-strategy-fit extender"))
			return false;
	EACH(node_state, node_states) {
		if (node_state->node->images.count)
			return false;
		EACH_AT(taint, node_state->node->taints)
			if (text_equal(taint->effect, "PreferNoSchedule"))
				return false;
	}
	return !task->shape->spec->has_preferences;
}
