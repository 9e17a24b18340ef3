#include "kubectl-mpijob/diagnose/stages/kueue_topology.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"
#include "kubectl-mpijob/diagnose/stages/topology.h"
#include "rules/kueue/pods.h"
#include "rules/kueue/topology_refusals.h"

enum { SHOWN_NODES = 4 };

static void add_details(struct findings *findings, struct cause *cause,
                        const struct placement_refusal *refused)
{
	const struct placement_ask *ask = refused->ask;
	const struct topology_request *request = ask->set->topology;
	string_list idle = ask->tree->out_of_service;
	for (size_t i = 0; request && i < request->slicings.count; i++)
		add_detail(findings, cause,
		           "room counts only in slices of %" PRId64 " pods, each in one domain of %s",
		           request->slicings.items[i].size, request->slicings.items[i].level);
	if (ask->leader)
		add_detail(findings, cause, "its pod set group puts the %s pod with them",
		           pod_set_word(findings, ask->leader->role));
	else if (ask != findings->job_state->workload_state->asks.items &&
	         refused->topology.domains.count &&
	         topology_room(&refused->topology, false) >= refused->topology.pods)
		add_detail(findings, cause, "Kueue places the %s pod first, and does not go back",
		           pod_set_word(findings, ask[-1].set->role));
	if (refused->unsuited_nodes)
		add_detail(findings, cause,
		           "taints, its selector or its affinity rule out %zu node%s of flavor \"%s\"",
		           refused->unsuited_nodes, plural(refused->unsuited_nodes),
		           ask->tree->flavor->meta.name);
	if (idle.count)
		add_detail(findings, cause, "%s %s cordoned or not ready",
		           text_join(findings->arena, idle, " and ", SHOWN_NODES),
		           idle.count == 1 ? "is" : "are");
	if (!ask->tree->levels[0].count && !idle.count && !ask->tree->unlabelled.count)
		add_detail(findings, cause, "no node has the nodeLabels of flavor \"%s\"",
		           ask->tree->flavor->meta.name);
}

struct cause *add_placement_cause(struct findings *findings,
                                  const struct workload_state *workload_state, enum vacancy vacancy)
{
	struct arena scratch = {0};
	struct placement_refusal refused;
	struct cause *cause = NULL;
	if (find_placement_refusal(&scratch, findings->world, workload_state, vacancy, &refused)) {
		const struct role *pod_set = refused.ask->set->role;
		refused.topology.role = role_of_pod_set(findings->job_state->job, pod_set);
		if (workload_state->pod_sets.count > 1)
			refused.topology.part =
				say(findings, "pod set \"%s\"", pod_set_word(findings, pod_set));
		cause = add_topology_cause(findings, &refused.topology);
		add_details(findings, cause, &refused);
		if (findings->in_depth)
			propose_looser_topology(findings, cause, refused.ask);
	}
	arena_release(&scratch);
	return cause;
}

void record_placement(struct findings *findings, const struct workload_state *workload_state)
{
	if (!findings->in_depth || !workload_state->spots.count)
		return;
	struct table table = {0};
	table_row(findings->arena, &table, "pod set", "domain", "pods", NULL);
	EACH_AT(spot, workload_state->spots)
		table_row(findings->arena, &table, say(findings, "%s", pod_set_word(findings, spot->role)),
		          say(findings, "%s", spot->leaf->name), say(findings, "%" PRId64, spot->pods),
		          NULL);
	add_working(findings, (struct working){STAGE_ADMISSION, "topology", table});
}
