#include "kubectl-mpijob/diagnose/funnel.h"

#include "core/escape.h"
#include "core/text.h"

const struct host *host_out_for(const struct world *world, const struct node_policy *policy,
                                const struct pod_shape *shape, enum mismatch reason)
{
	EACH(host, world->hosts)
		if (host_mismatch(policy, host, shape) == reason)
			return host;
	return NULL;
}

static bool any_node_has(const struct world *world, const struct label *label)
{
	EACH(host, world->hosts)
		if (text_equal(label_value(host->node->meta.labels, label->key), label->value))
			return true;
	return false;
}

struct near_label find_near_label(const struct world *world, const struct pod_shape *shape)
{
	EACH_AT(asked, shape->spec->node_selector) {
		struct suggestion value = {.typed = asked->value}, key = {.typed = asked->key};
		if (any_node_has(world, asked))
			continue;
		EACH(host, world->hosts) {
			EACH_AT(label, host->node->meta.labels) {
				if (text_equal(label->key, asked->key))
					suggestion_offer(&value, label->value);
				else if (text_equal(label->value, asked->value))
					suggestion_offer(&key, label->key);
			}
		}
		if (value.best && !value.tied)
			return (struct near_label){asked, {asked->key, value.best}};
		if (key.best)
			return (struct near_label){asked, {key.best, asked->value}};
	}
	return (struct near_label){0};
}

static const char *selection_text(struct inquiry *inquiry, const struct pod_spec *spec)
{
	string_list parts = {0}, terms = {0};
	EACH_AT(label, spec->node_selector)
		PUSH(inquiry->arena, parts, say(inquiry, "%s=%s", label->key, label->value));
	EACH_AT(term, spec->node_terms)
		PUSH(inquiry->arena, terms,
		     selector_text(inquiry->arena, term->labels.count ? term->labels : term->fields));
	if (terms.count)
		PUSH(inquiry->arena, parts, text_join(inquiry->arena, terms, " or ", 3));
	return text_join(inquiry->arena, parts, " and ", parts.count);
}

/* The resource that the fewest nodes offer. */
static const char *rarest_resource(const struct world *world, const struct pod_shape *shape)
{
	const char *rarest = NULL;
	size_t fewest = SIZE_MAX;
	EACH_AT(part, shape->demand) {
		size_t offering = 0;
		EACH(host, world->hosts)
			offering += host->allocatable.at[part->dimension] > 0;
		if (part->amount > 0 && offering <= fewest) {
			fewest = offering;
			rarest = world->dimensions.names[part->dimension];
		}
	}
	return rarest;
}

/* What the nodes that get past one filter do, as the end of "3 nodes ...". */
static const char *filter_text(struct inquiry *inquiry, enum mismatch filter,
                               const struct pod_shape *shape)
{
	switch (filter) {
	case HOST_HIDDEN:
		return "seen by Volcano";
	case HOST_LACKS_RESOURCE:
		return say(inquiry, "with %s", rarest_resource(inquiry->world, shape));
	case HOST_NOT_SELECTED:
		return "selected";
	case HOST_IN_OTHER_GROUP:
		return "in the queue's node groups";
	case HOST_CORDONED:
		return "not cordoned";
	default:
		return "tolerated";
	}
}

const char *funnel_text(struct inquiry *inquiry, const struct node_policy *policy,
                        const struct misfit *misfit)
{
	size_t out[MISMATCH_COUNT] = {0}, left = inquiry->world->hosts.count;
	EACH(host, inquiry->world->hosts)
		out[host_mismatch(policy, host, misfit->task->shape)]++;
	const char *text = say(inquiry, "%zu node%s", left, plural(left));
	for (enum mismatch filter = HOST_HIDDEN; filter < MISMATCH_COUNT; filter++) {
		left -= out[filter];
		if (out[filter])
			text = say(inquiry, "%s → %zu %s", text, left,
			           filter_text(inquiry, filter, misfit->task->shape));
	}
	if (misfit->reason == MISFIT_NO_MATCH)
		return text;
	return say(inquiry, "%s → %zu %s for a %s", text, misfit->hosts_with_room,
	           misfit->reason == MISFIT_TOO_SMALL ? "large enough" : "with room",
	           task_noun(inquiry, misfit->task));
}

const char *blocker_text(struct inquiry *inquiry, const struct misfit *misfit)
{
	static const char *const names[] = {
		[ATTRACTS] = "pod affinity", [REPELS] = "pod anti-affinity", [SPREADS] = "topology spread"};
	return misfit->blocker
	           ? say(inquiry, "%s on %s", names[misfit->blocker->type], misfit->blocker->key)
	           : "a host port";
}

const char *scope_text(struct inquiry *inquiry, const struct node_scope *scope)
{
	const char *text = "--node-selector=";
	EACH_AT(label, scope->any_of)
		text = say(inquiry, "%s%s%s:%s", text, label == scope->any_of.items ? "" : ",", label->key,
		           label->value);
	return text;
}

void propose_wider_scope(struct inquiry *inquiry, struct cause *cause,
                         const struct node_scope *scope)
{
	const struct label *label = &scope->any_of.items[0];
	add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	           "label the nodes that it may use %s=%s, or change the scheduler's --node-selector",
	           label->key, label->value)
		->command = say(inquiry, "%s get nodes --label-columns=%s", inquiry->question->kubectl,
	                    shell_word(inquiry->arena, label->key));
}

/* Whether a node would do, were it not outside the scheduler's own selector. */
static bool suits_unselected_node(const struct world *world, const struct node_policy *policy,
                                  const struct pod_shape *shape)
{
	struct node_policy everywhere = *policy;
	everywhere.scope = NULL;
	EACH(host, world->hosts)
		if (policy->scope && !scope_selects(policy->scope, host) &&
		    host_mismatch(&everywhere, host, shape) == HOST_MATCHES)
			return true;
	return false;
}

struct cause *add_no_match_cause(struct inquiry *inquiry, const struct node_policy *policy,
                                 const struct misfit *misfit)
{
	struct world *world = inquiry->world;
	const struct pod_shape *shape = misfit->task->shape;
	const char *noun = task_noun(inquiry, misfit->task), *why = "the scheduler sees no node",
			   *resource = NULL;
	const struct host *tainted = host_out_for(world, policy, shape, HOST_TAINTED);
	bool is_out_of_scope = !misfit->blocker && suits_unselected_node(world, policy, shape);
	if (misfit->blocker)
		why = say(inquiry, "no node meets the %s's %s", noun, blocker_text(inquiry, misfit));
	else if (is_out_of_scope)
		why = say(inquiry, "the nodes that suit the %s are outside the scheduler's %s", noun,
		          scope_text(inquiry, policy->scope));
	else if (tainted)
		why = say(inquiry, "the %s does not tolerate the taint %s", noun,
		          taint_text(inquiry->arena,
		                     untolerated_taint(tainted->node->taints, shape->spec->tolerations)));
	else if (host_out_for(world, policy, shape, HOST_CORDONED))
		why = say(inquiry, "every node that suits the %s is cordoned", noun);
	else if (host_out_for(world, policy, shape, HOST_IN_OTHER_GROUP))
		why = say(inquiry, "no node that suits the %s is in a node group of its queue", noun);
	else if (host_out_for(world, policy, shape, HOST_NOT_SELECTED))
		why = say(inquiry, "no node that suits the %s has %s", noun,
		          selection_text(inquiry, shape->spec));
	else if (host_out_for(world, policy, shape, HOST_LACKS_RESOURCE))
		why = say(inquiry, "no node offers the %s that the %s asks for",
		          resource = rarest_resource(world, shape), noun);
	struct cause *cause =
		add_cause(inquiry, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE, NULL, resource, "%s", why);
	struct near_label near =
		inquiry->in_depth ? find_near_label(world, shape) : (struct near_label){0};
	struct suggestion spelling = {.typed = resource};
	for (int d = 0; resource && d < world->dimensions.count; d++)
		suggestion_offer(&spelling, world->dimensions.names[d]);
	if (near.asked)
		add_detail(inquiry, cause, "some nodes have %s=%s", near.found.key, near.found.value);
	else if (spelling.best)
		add_detail(inquiry, cause, "some nodes offer %s", spelling.best);
	if (is_out_of_scope)
		propose_wider_scope(inquiry, cause, policy->scope);
	/* A pod that it must be near may yet start. */
	cause->is_permanent = !misfit->blocker;
	return cause;
}
