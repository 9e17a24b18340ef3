#include "kubectl-mpijob/diagnose/stages/node_counts.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/nodes/near_miss.h"

static const char *selection_text(struct findings *findings, const struct pod_spec *spec)
{
	string_list parts = {0}, terms = {0};
	EACH_AT(label, spec->node_selector)
		PUSH(findings->arena, parts, say(findings, "%s=%s", label->key, label->value));
	EACH_AT(term, spec->node_terms)
		PUSH(findings->arena, terms,
		     selector_text(findings->arena, term->labels.count ? term->labels : term->fields));
	if (terms.count)
		PUSH(findings->arena, parts, text_join(findings->arena, terms, " or ", 3));
	return text_join(findings->arena, parts, " and ", parts.count);
}

/* The resource that the fewest nodes offer. */
static const char *rarest_resource(const struct world *world, const struct pod_shape *shape)
{
	const char *rarest = NULL;
	size_t fewest = SIZE_MAX;
	EACH_AT(part, shape->demand) {
		size_t offering = 0;
		EACH(node_state, world->node_states)
			offering += node_state->allocatable.at[part->dimension] > 0;
		if (part->amount > 0 && offering <= fewest) {
			fewest = offering;
			rarest = world->dimensions.names[part->dimension];
		}
	}
	return rarest;
}

/* What the nodes that get past one filter do, as the end of "3 nodes ...". */
static const char *filter_text(struct findings *findings, enum mismatch filter,
                               const struct pod_shape *shape)
{
	switch (filter) {
	case NODE_IS_HIDDEN:
		return "seen by Volcano";
	case NODE_LACKS_RESOURCE:
		return say(findings, "with %s", rarest_resource(findings->world, shape));
	case NODE_NOT_SELECTED:
		return "selected";
	case NODE_IN_OTHER_GROUP:
		return "in the queue's node groups";
	case NODE_IS_CORDONED:
		return "not cordoned";
	default:
		return "tolerated";
	}
}

const char *node_counts_text(struct findings *findings, const struct node_policy *policy,
                             const struct misfit *misfit)
{
	size_t out[MISMATCH_COUNT] = {0}, left = findings->world->node_states.count;
	EACH(node_state, findings->world->node_states)
		out[node_mismatch(policy, node_state, misfit->task->shape)]++;
	const char *text = say(findings, "%zu node%s", left, plural(left));
	for (enum mismatch filter = NODE_IS_HIDDEN; filter < MISMATCH_COUNT; filter++) {
		left -= out[filter];
		if (out[filter])
			text = say(findings, "%s → %zu %s", text, left,
			           filter_text(findings, filter, misfit->task->shape));
	}
	if (misfit->reason == MISFIT_NO_MATCH)
		return text;
	return say(findings, "%s → %zu %s for a %s", text, misfit->nodes_with_room,
	           misfit->reason == MISFIT_TOO_SMALL ? "large enough" : "with room",
	           task_noun(findings, misfit->task));
}

const char *blocker_text(struct findings *findings, const struct misfit *misfit)
{
	static const char *const names[] = {
		[ATTRACTS] = "pod affinity", [REPELS] = "pod anti-affinity", [SPREADS] = "topology spread"};
	return misfit->blocker
	           ? say(findings, "%s on %s", names[misfit->blocker->type], misfit->blocker->key)
	           : "a host port";
}

const char *scope_text(struct findings *findings, const struct node_scope *scope)
{
	const char *text = "--node-selector=";
	EACH_AT(label, scope->any_of)
		text = say(findings, "%s%s%s:%s", text, label == scope->any_of.items ? "" : ",", label->key,
		           label->value);
	return text;
}

/* Whether a node would do, were it not outside the scheduler's own selector. */
static bool suits_unselected_node(const struct world *world, const struct node_policy *policy,
                                  const struct pod_shape *shape)
{
	struct node_policy everywhere = *policy;
	everywhere.scope = NULL;
	EACH(node_state, world->node_states)
		if (policy->scope && !scope_selects(policy->scope, node_state) &&
		    node_mismatch(&everywhere, node_state, shape) == NODE_MATCHES)
			return true;
	return false;
}

struct cause *add_no_match_cause(struct findings *findings, const struct node_policy *policy,
                                 const struct misfit *misfit)
{
	struct world *world = findings->world;
	const struct pod_shape *shape = misfit->task->shape;
	const char *noun = task_noun(findings, misfit->task), *why = "the scheduler sees no node",
			   *resource = NULL;
	const struct node_state *tainted = node_out_for(world, policy, shape, NODE_IS_TAINTED);
	bool is_out_of_scope = !misfit->blocker && suits_unselected_node(world, policy, shape);
	if (misfit->blocker)
		why = say(findings, "no node meets the %s's %s", noun, blocker_text(findings, misfit));
	else if (is_out_of_scope)
		why = say(findings, "the nodes that suit the %s are outside the scheduler's %s", noun,
		          scope_text(findings, policy->scope));
	else if (tainted)
		why = say(findings, "the %s does not tolerate the taint %s", noun,
		          taint_text(findings->arena,
		                     untolerated_taint(tainted->node->taints, shape->spec->tolerations)));
	else if (node_out_for(world, policy, shape, NODE_IS_CORDONED))
		why = say(findings, "every node that suits the %s is cordoned", noun);
	else if (node_out_for(world, policy, shape, NODE_IN_OTHER_GROUP))
		why = say(findings, "no node that suits the %s is in a node group of its queue", noun);
	else if (node_out_for(world, policy, shape, NODE_NOT_SELECTED))
		why = say(findings, "no node that suits the %s has %s", noun,
		          selection_text(findings, shape->spec));
	else if (node_out_for(world, policy, shape, NODE_LACKS_RESOURCE))
		why = say(findings, "no node offers the %s that the %s asks for",
		          resource = rarest_resource(world, shape), noun);
	struct cause *cause =
		add_cause(findings, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE, NULL, resource, "%s", why);
	struct near_label near =
		findings->in_depth ? find_near_label(world, shape) : (struct near_label){0};
	struct suggestion spelling = {.typed = resource};
	for (int d = 0; resource && d < world->dimensions.count; d++)
		suggestion_offer(&spelling, world->dimensions.names[d]);
	if (near.asked)
		add_detail(findings, cause, "some nodes have %s=%s", near.found.key, near.found.value);
	else if (spelling.best)
		add_detail(findings, cause, "some nodes offer %s", spelling.best);
	if (is_out_of_scope)
		propose_wider_scope(findings, cause, policy->scope);
	/* A pod that it must be near may yet start. */
	cause->is_permanent = !misfit->blocker;
	return cause;
}
