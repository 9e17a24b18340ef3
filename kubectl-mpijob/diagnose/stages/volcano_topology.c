#include "kubectl-mpijob/diagnose/stages/volcano_topology.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/topology.h"
#include "rules/volcano/topology_refusals.h"

enum { SHOWN_NODES = 4 };

/* Where the networkTopology is written. No target if that is in a pod's annotations. */
static struct edit place_of(struct findings *findings, const struct gang *gang,
                            const struct subgroup_policy *policy)
{
	const struct job *job = findings->job_state->job;
	if (job && job_always_has_group(job)) {
		const struct role *role = policy ? job_role(job, policy->name) : NULL;
		return (struct edit){EDIT_RESUBMIT, &job->meta,
		                     role ? say(findings, "%s/partitionPolicy", role->pointer) : "/spec",
		                     NULL};
	}
	return (struct edit){
		EDIT_PATCH, gang->group->meta.proposed ? NULL : &gang->group->meta,
		policy ? say(findings, "/spec/subGroupPolicy/%td", policy - gang->group->subgroups.items)
			   : "/spec",
		NULL};
}

static void edit_topology(struct findings *findings, struct remedy *remedy, struct edit place,
                          const char *field, const struct node *value)
{
	if (place.target)
		add_edit(findings, remedy, place.action, place.target,
		         say(findings, "%s/networkTopology/%s", place.pointer, field), value);
}

static void propose_looser(struct findings *findings, struct cause *cause, const struct gang *gang,
                           const struct network_refusal *refused)
{
	struct edit place = place_of(findings, gang, refused->policy);
	const char *opening = place.action == EDIT_RESUBMIT ? "submit it again with" : "set";
	const char *whose =
		refused->policy ? say(findings, " for the subgroups of \"%s\"", refused->policy->name) : "";
	if (refused->next_tier != NO_TIER) {
		struct remedy *remedy = add_remedy(findings, cause, BY_OWNER,
		                                   "%s highestTierAllowed: %" PRId64 "%s, a slower network",
		                                   opening, refused->next_tier, whose);
		if (refused->asked->tier_name)
			edit_topology(findings, remedy, place, "highestTierName", NULL);
		edit_topology(findings, remedy, place, "highestTierAllowed",
		              node_new_integer(findings->arena, refused->next_tier));
	}
	if (refused->asked->is_soft)
		return;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER,
	               "%s mode: soft%s, which may spread its pods over any tier", opening, whose);
	edit_topology(findings, remedy, place, "mode", node_new_string(findings->arena, "soft"));
	remedy->is_guess = place.target;
}

bool examine_network(struct findings *findings, const struct gang *gang, bool fits_cluster)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	struct network_refusal refused;
	/* In a list of jobs, one that finds the whole cluster full needs no second reason. */
	if (!gang_is_confined(scheduler, gang) || network_of(findings->world)->knot ||
	    (!fits_cluster && !findings->in_depth) ||
	    !find_network_refusal(scheduler, findings->job_state, gang, &refused) ||
	    (!fits_cluster && refused.topology.refusal.outlook != PERMANENT))
		return true;
	struct cause *cause = add_topology_cause(findings, &refused.topology);
	size_t outside = refused.outside.count;
	cause->heading = volcano_heading(findings, "networkTopology");
	if (refused.policy)
		add_detail(findings, cause, "it needs %" PRId64 " such subgroup%s at once%s",
		           refused.policy->min_subgroups, plural((size_t)refused.policy->min_subgroups),
		           confinement_of(scheduler, gang->group->topology).tier == TOP_TIER
		               ? ""
		               : ", all in one domain of the tier that the whole job is allowed");
	if (refused.is_tied)
		add_detail(findings, cause, "its pods that have nodes tie the rest to their domain");
	if (refused.counts_every_pod)
		add_detail(findings, cause,
		           "Volcano tries a domain only if it could hold every pod, whatever the minimum");
	if (outside)
		add_detail(findings, cause, "%s %s in no HyperNode of that tier",
		           text_join(findings->arena, refused.outside, " and ", SHOWN_NODES),
		           outside == 1 ? "is" : "are");
	if (findings->in_depth)
		propose_looser(findings, cause, gang, &refused);
	return false;
}

static const char *why_ignored(struct findings *findings, const struct network_topology *topology)
{
	switch (confinement_of(examined_scheduler(findings), topology).state) {
	case IGNORED_BY_RELEASE:
		return "this release of Volcano has no HyperNodes";
	case IGNORED_WITHOUT_PLUGIN:
		return "the scheduler does not run the network-topology-aware plugin";
	case IGNORED_WITHOUT_TIER:
		return topology->tier_name
		           ? say(findings, "no HyperNode has the tierName \"%s\"", topology->tier_name)
		           : "it names no tier";
	default:
		return NULL;
	}
}

void warn_of_ignored_topology(struct findings *findings, const struct gang *gang)
{
	const struct job *job = findings->job_state->job;
	const char *why = why_ignored(findings, gang->group->topology);
	EACH_AT(policy, gang->group->subgroups)
		why = why ? why : why_ignored(findings, policy->topology);
	if (why && examined_scheduler(findings)->config_is_known)
		add_warning(findings, "topology-ignored",
		            "its networkTopology does nothing, so its pods may be far apart: %s", why);
	for (size_t i = 0; job && gang == job_own_gang(findings->job_state) && i < job->roles.count;
	     i++)
		if (!gang->group->topology &&
		    (label_value(job->roles.items[i].annotations, TOPOLOGY_MODE_ANNOTATION) ||
		     label_value(job->roles.items[i].annotations, TOPOLOGY_TIER_ANNOTATION)))
			add_warning(
				findings, "topology-ignored",
				"the network-topology annotations on its pods do nothing: Volcano reads them "
				"only for a pod that comes with no PodGroup");
}
