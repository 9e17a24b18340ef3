/* Changes to what a job's templates ask of Kueue's topology-aware scheduling. */

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/kueue/pods.h"

/* A NULL value removes it. */
static void annotate(struct findings *findings, struct remedy *remedy, const struct role *pod_set,
                     const char *key, const char *value)
{
	const struct role *role = role_of_pod_set(findings->job_state->job, pod_set);
	if (role && (value || label_value(role->annotations, key)))
		edit_template(findings, remedy, role,
		              pointer_below(findings->arena, "/metadata/annotations", key),
		              value ? node_new_string(findings->arena, value) : NULL);
}

/* The pod sets of a group must ask for the same. */
static void annotate_both(struct findings *findings, struct remedy *remedy,
                          const struct placement_ask *ask, const char *key, const char *value)
{
	annotate(findings, remedy, ask->set->role, key, value);
	if (ask->leader)
		annotate(findings, remedy, ask->leader->role, key, value);
}

void propose_looser_topology(struct findings *findings, struct cause *cause,
                             const struct placement_ask *ask)
{
	const char *const *levels = ask->tree->topology->levels.items;
	if (ask->mode == TOPOLOGY_REQUIRED && ask->level) {
		struct remedy *remedy = add_remedy(
			findings, cause, BY_OWNER,
			"submit it again requiring one domain of %s, a slower network", levels[ask->level - 1]);
		remedy->is_guess = true;
		annotate_both(findings, remedy, ask, KUEUE_REQUIRED_TOPOLOGY, levels[ask->level - 1]);
	}
	if (ask->mode == TOPOLOGY_REQUIRED) {
		struct remedy *remedy = add_remedy(
			findings, cause, BY_OWNER,
			"submit it again only preferring %s, which may spread its pods over any domains",
			levels[ask->level]);
		annotate_both(findings, remedy, ask, KUEUE_PREFERRED_TOPOLOGY, levels[ask->level]);
		annotate_both(findings, remedy, ask, KUEUE_REQUIRED_TOPOLOGY, NULL);
	}
	if (ask->slice_sizes[0] == 1)
		return;
	struct remedy *remedy = add_remedy(findings, cause, BY_OWNER, "submit it again without slices");
	remedy->is_guess = true;
	annotate(findings, remedy, ask->set->role, KUEUE_SLICE_TOPOLOGY, NULL);
	annotate(findings, remedy, ask->set->role, KUEUE_SLICE_SIZE, NULL);
	annotate(findings, remedy, ask->set->role, KUEUE_SLICE_LAYERS, NULL);
	if (ask->mode == TOPOLOGY_UNCONSTRAINED)
		annotate(findings, remedy, ask->set->role, KUEUE_UNCONSTRAINED_TOPOLOGY, "true");
}

static void propose_known_level(struct findings *findings, struct cause *cause,
                                const struct role *pod_set, const struct topology *topology)
{
	static const char *const keys[] = {KUEUE_REQUIRED_TOPOLOGY, KUEUE_PREFERRED_TOPOLOGY,
	                                   KUEUE_SLICE_TOPOLOGY};
	string_list levels = {0};
	EACH(level, topology->levels)
		PUSH(findings->arena, levels, level);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct suggestion near = {.typed = label_value(pod_set->annotations, keys[i])};
		if (!near.typed || strings_have(topology->levels, near.typed))
			continue;
		EACH(level, levels)
			suggestion_offer(&near, level);
		if (near.best) {
			annotate(findings,
			         add_remedy(findings, cause, BY_OWNER, "submit it again with the level %s",
			                    near.best),
			         pod_set, keys[i], near.best);
			return;
		}
	}
	add_remedy(findings, cause, BY_OWNER, "submit it again with levels that go down from %s",
	           text_join(findings->arena, levels, " to ", levels.count));
}

void propose_topology_request(struct findings *findings, struct cause *cause,
                              const struct assignment *assignment)
{
	const struct role *pod_set = assignment->role;
	const struct object *topology =
		snapshot_find(findings->world->snapshot, KIND_TOPOLOGY, NULL, assignment->flavor->topology);
	if (!pod_requests(findings->arena, pod_set->spec).count) {
		const struct role *role = role_of_pod_set(findings->job_state->job, pod_set);
		struct remedy *remedy =
			add_remedy(findings, cause, BY_OWNER, "submit it again with a request for cpu");
		if (role)
			edit_template(findings, remedy, role, "/spec/containers/0/resources/requests/cpu",
			              node_new_string(findings->arena, "100m"));
	} else if (!assignment->flavor->topology) {
		struct remedy *remedy = add_remedy(findings, cause, BY_OWNER,
		                                   "submit it again without its topology annotations");
		EACH_AT(set, findings->job_state->workload_state->pod_sets)
			EACH_AT(annotation, set->role->annotations)
				if (text_starts(annotation->key, "kueue.x-k8s.io/podset-"))
					annotate(findings, remedy, set->role, annotation->key, NULL);
	} else if (!topology_request_of(findings->arena, pod_set, true)) {
		annotate(findings,
		         add_remedy(findings, cause, BY_OWNER,
		                    "submit it again with an unconstrained topology for those pods"),
		         pod_set, KUEUE_UNCONSTRAINED_TOPOLOGY, "true");
	} else if (topology) {
		propose_known_level(findings, cause, pod_set, AS(topology, topology));
	}
}
