#include "kubectl-mpijob/diagnose/stages/node_counts.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"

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

static const char *taint_on(struct findings *findings, const struct node_state *node_state,
                            const struct pod_spec *spec)
{
	return taint_text(findings->arena,
	                  untolerated_taint(node_state->node->taints, spec->tolerations));
}

/* What the nodes that get past one filter do, as the end of "3 nodes ...". */
static const char *passing_text(struct findings *findings, const struct node_filter *filter,
                                const struct pod_shape *shape)
{
	static const struct {
		const char *key, *text;
	} texts[] = {
		{"scope", "seen by Volcano"},
		{"selectors", "selected"},
		{"node groups", "in the queue's node groups"},
		{"cordons", "not cordoned"},
		{"taints", "tolerated"},
		{"devices", "with devices that suit"},
		{"volumes", "that reach its volumes"},
	};
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (text_equal(texts[i].key, filter->key))
			return texts[i].text;
	return text_equal(filter->key, "resources")
	           ? say(findings, "with %s", rarest_resource(findings->world, shape))
	           : say(findings, "that meet its %s", filter->key);
}

/* Why the nodes that come closest will not do. */
static const char *failing_text(struct findings *findings, const struct node_refusal *refused,
                                const char *noun)
{
	const char *key = refused->closest.filter ? refused->closest.filter->key : "scope";
	const struct pod_spec *spec = refused->query.task->shape->spec;
	if (text_equal(key, "scope"))
		return "the scheduler sees no node";
	if (text_equal(key, "resources"))
		return say(findings, "no node offers the %s that the %s asks for",
		           refused->refusal.shortage.resource, noun);
	if (text_equal(key, "selectors"))
		return say(findings, "no node that suits the %s has %s", noun,
		           selection_text(findings, spec));
	if (text_equal(key, "node groups"))
		return say(findings, "no node that suits the %s is in a node group of its queue", noun);
	if (text_equal(key, "devices"))
		return say(findings, "no node that suits the %s has all the devices that it claims", noun);
	if (text_equal(key, "cordons"))
		return say(findings, "every node that suits the %s is cordoned", noun);
	if (text_equal(key, "taints"))
		return say(findings, "the %s does not tolerate the taint %s", noun,
		           taint_on(findings, refused->closest.first_out, spec));
	return say(findings, "no node that suits the %s meets its %s", noun, key);
}

const char *node_counts_text(struct findings *findings, const struct node_refusal *refused)
{
	const struct misfit *misfit = &refused->misfit;
	size_t all = findings->world->node_states.count;
	const char *text = say(findings, "%zu node%s", all, plural(all));
	filter_count_list counts = count_nodes(&findings->world->cycle, &refused->query);
	EACH(count, counts)
		text = say(findings, "%s → %zu %s", text, count.left,
		           passing_text(findings, count.filter, misfit->task->shape));
	if (misfit->reason == MISFIT_NO_MATCH || refused->claims.reason)
		return text;
	return say(findings, "%s → %zu %s for a %s", text, misfit->nodes_with_room,
	           misfit->reason == MISFIT_TOO_SMALL ? "large enough" : "with room",
	           task_noun(findings, misfit->task));
}

const char *blocker_text(struct findings *findings, struct blocker blocker)
{
	return blocker.topology_key
	           ? say(findings, "%s on %s", blocker.filter->key, blocker.topology_key)
	           : blocker.filter->key;
}

const char *scope_text(struct findings *findings, const struct node_scope *scope)
{
	const char *text = "--node-selector=";
	EACH_AT(label, scope->any_of)
		text = say(findings, "%s%s%s:%s", text, label == scope->any_of.items ? "" : ",", label->key,
		           label->value);
	return text;
}

static void suggest_near_names(struct findings *findings, struct cause *cause,
                               const struct pod_shape *shape)
{
	const struct world *world = findings->world;
	struct near_label near =
		findings->in_depth ? find_near_label(world, shape) : (struct near_label){0};
	struct suggestion spelling = {.typed = cause->resource};
	for (int d = 0; cause->resource && d < world->dimensions.count; d++)
		suggestion_offer(&spelling, world->dimensions.names[d]);
	if (near.asked)
		add_detail(findings, cause, "some nodes have %s=%s", near.found.key, near.found.value);
	else if (spelling.best)
		add_detail(findings, cause, "some nodes offer %s", spelling.best);
}

struct cause *add_no_match_cause(struct findings *findings, const struct node_refusal *refused)
{
	const struct node_scope *scope = refused->query.policy->scope;
	const char *noun = task_noun(findings, refused->query.task), *why;
	if (refused->misfit.blocker.filter)
		why = say(findings, "no node meets the %s's %s", noun,
		          blocker_text(findings, refused->misfit.blocker));
	else if (refused->is_out_of_scope)
		why = say(findings, "the nodes that suit the %s are outside the scheduler's %s", noun,
		          scope_text(findings, scope));
	else
		why = failing_text(findings, refused, noun);
	struct cause *cause = add_cause(findings, &refused->refusal, "%s", why);
	suggest_near_names(findings, cause, refused->query.task->shape);
	if (refused->is_out_of_scope)
		propose_wider_scope(findings, cause, scope);
	return cause;
}
