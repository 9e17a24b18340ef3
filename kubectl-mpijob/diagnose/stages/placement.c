#include "kubectl-mpijob/diagnose/stages/placement.h"

#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/devices.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"
#include "kubectl-mpijob/diagnose/stages/preemption.h"
#include "kubectl-mpijob/diagnose/stages/volumes.h"
#include "rules/nodes/reports.h"

static const char *blocked_text(struct findings *findings, const struct misfit *misfit)
{
	if (!misfit->blocker.filter)
		return "no way was found to place all its pods at once";
	const char *blocker = blocker_text(findings, misfit->blocker);
	if (misfit->jointly)
		return say(findings, "%s leaves room for %zu of the %zu pods that take it", blocker,
		           misfit->fitting, misfit->wanted);
	return say(findings, "%s leaves room for %zu of its %zu %s%s", blocker, misfit->fitting,
	           misfit->wanted, task_noun(findings, misfit->task), plural(misfit->wanted));
}

static const char *shortage_text(struct findings *findings, const struct node_refusal *refused)
{
	const struct misfit *misfit = &refused->misfit;
	const struct shortage *shortage = &refused->refusal.shortage;
	const char *noun = task_noun(findings, misfit->task), *resource = shortage->resource;
	bool when_empty = misfit->reason == MISFIT_TOO_SMALL,
		 is_enough_in_all = shortage_lacking(shortage) <= 0;
	if (misfit->jointly && is_enough_in_all)
		return say(findings, "its %ss fit, but leave too little %s for the other pods", noun,
		           resource);
	if (!misfit->jointly && refused->most_free < refused->each && (when_empty || is_enough_in_all))
		return say(findings,
		           when_empty ? "a %s needs %s and the largest matching node has %s"
		                      : "a %s needs %s and no node has more than %s free",
		           noun, say_amount(findings, resource, refused->each),
		           say_units(findings, resource, refused->most_free));
	if (!is_enough_in_all)
		return say(findings, "it needs %s %s%s and the matching nodes have %s%s",
		           say_number(findings, resource, shortage->wanted),
		           !when_empty && count_tasks(findings->job_state->tasks, TASK_BOUND) ? "more "
		                                                                              : "",
		           resource, say_units(findings, resource, shortage->free),
		           when_empty ? " in all" : " free");
	return say(findings, "the matching nodes %s %zu of its %zu %s%s of %s",
	           when_empty ? "can hold only" : "have room for", misfit->fitting, misfit->wanted,
	           noun, plural(misfit->wanted), say_amount(findings, resource, refused->each));
}

static struct cause *lack_room(struct findings *findings, const struct node_refusal *refused)
{
	const struct misfit *misfit = &refused->misfit;
	const struct shortage *shortage = &refused->refusal.shortage;
	const char *resource = shortage->resource;
	bool is_full = misfit->reason == MISFIT_FULL;
	struct cause *cause =
		add_cause(findings, &refused->refusal, "%s",
	              resource ? shortage_text(findings, refused) : blocked_text(findings, misfit));
	if (is_full && resource && !misfit->jointly && shortage_lacking(shortage) <= 0)
		add_detail(
			findings, cause,
			"this is fragmentation, not a shortage: the nodes have %s free in all, and it needs %s",
			say_units(findings, resource, shortage->free),
			say_units(findings, resource, shortage->wanted));
	size_t bound = 0;
	EACH(task, findings->job_state->tasks)
		bound += task->state == TASK_BOUND && task->pod && task->pod->node_name;
	if (bound && findings->job_state->job)
		add_detail(findings, cause,
		           "%zu of its pods %s on a node already, holding resources while the rest wait",
		           bound, bound == 1 ? "is" : "are");
	return cause;
}

void add_missing_object_cause(struct findings *findings, const struct refusal *refusal,
                              const struct node_filter *filter, const char *noun)
{
	struct object_name missing = refusal->object;
	const char *namespace = findings->job_state->namespace;
	const char *near =
		snapshot_near_name(findings->world->snapshot, missing.kind, namespace, missing.name);
	struct cause *cause = add_cause(
		findings, refusal, "its %s mounts the %s \"%s\", which %s", noun, filter->key, missing.name,
		snapshot_find(findings->world->snapshot, missing.kind, namespace, missing.name)
			? "is being deleted"
			: "does not exist");
	if (near)
		add_remedy(findings, cause, BY_OWNER, "submit it again with the %s \"%s\"", filter->key,
		           near);
	add_remedy(findings, cause, BY_OWNER,
	           "create the %s in namespace \"%s\", or submit the job without it",
	           kind_info(missing.kind)->name, namespace);
}

static void report_placement(struct findings *findings)
{
	struct refusal refusal;
	if (!reported_node_refusal(findings->world, findings->job_state, &refusal))
		return;
	if (refusal.cause == CAUSE_NODES_FULL)
		add_cause(findings, &refusal, "the scheduler reports that no node has enough %s free",
		          text_or(refusal.shortage.resource, "room"));
	else
		add_cause(findings, &refusal,
		          "the scheduler reports that no node passes its selectors and tolerations");
}

/* Those that keep the pod off every node. */
static void examine_objects(struct findings *findings, const struct node_query *query)
{
	EACH_FILTER(filter, query->policy) {
		struct missing_object missing = {.filter = filter};
		if (!filter->lacks || !(missing.object = filter->lacks(query)).name)
			continue;
		struct refusal refusal = missing_object_refusal(findings->job_state, missing);
		if (filter == &claim_filter)
			add_missing_object_cause(findings, &refusal, filter, task_noun(findings, query->task));
		else if (filter == &binding_filter)
			add_unbound_cause(findings, &refusal, query->task);
		else
			add_device_obstacle_cause(findings, &refusal, query);
	}
}

static struct cause *add_misfit_cause(struct findings *findings, const struct node_refusal *refused)
{
	if (refused->claims.reason)
		return refused->claims.binding ? add_volume_misfit_cause(findings, refused)
		                               : add_device_shortage_cause(findings, refused);
	return refused->misfit.reason == MISFIT_NO_MATCH ? add_no_match_cause(findings, refused)
	                                                 : lack_room(findings, refused);
}

bool examine_placement(struct findings *findings, const struct node_policy *policy,
                       task_list pending)
{
	struct world *world = findings->world;
	const struct pod_shape *examined = NULL;
	EACH(task, pending) {
		if (task->shape != examined)
			examine_objects(findings, &(struct node_query){world, policy, task});
		examined = task->shape;
	}
	bool sees_pods = was_read(findings, &findings->diagnosis->unread, KIND_POD, true);
	struct node_refusal refused = {0};
	if (was_read(findings, &findings->diagnosis->unread, KIND_NODE, true))
		refused = node_refusal(world, policy, findings->job_state, pending);
	if (!refused.misfit.reason) {
		if (sees_pods && world->node_states.count)
			return true;
		report_placement(findings);
		return false;
	}
	struct cause *cause = add_misfit_cause(findings, &refused);
	if (refused.misfit.reason == MISFIT_TOO_SMALL && refused.may_take_turns)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether its pods need each other, or can run one after another", NULL);
	if (refused.misfit.reason == MISFIT_TOO_SMALL && !refused.misfit.proven)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether some other packing of its pods fits the nodes", NULL);
	if (findings->in_depth) {
		cause->heading = node_counts_text(findings, &refused);
		propose_for_misfit(findings, cause, &refused);
	}
	if (refused.claims.reason != BLAME_DEVICES)
		examine_preemption(findings, cause, &refused, pending);
	return false;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void note_placements(struct findings *findings, placement_list placements)
{
	string_list nodes = {0};
	struct table table = {0};
	bool is_real = true;
	table_row(findings->arena, &table, "pod", "node", "requests", NULL);
	EACH_AT(placement, placements) {
		const struct task *task = placement->task;
		const char *real = task->pod ? task->pod->node_name : NULL;
		const char *node = placement->node_state ? placement->node_state->node->meta.name : real;
		if (!node)
			continue;
		is_real = is_real && real;
		string_list_add_once(findings->arena, &nodes, node);
		table_row(findings->arena, &table,
		          task->pod ? task->pod->meta.name : task_noun(findings, task), node,
		          resources_text(findings->arena, pod_requests(findings->arena, task->shape->spec)),
		          NULL);
	}
	if (!nodes.count || (!is_real && !snapshot_covers(findings->world->snapshot, KIND_POD, NULL)))
		return;
	SORT(nodes, by_name);
	add_note(findings, STAGE_ALLOCATE, "%s %s", is_real ? "placed on" : "would fit on",
	         text_join(findings->arena, nodes, " and ", 4));
	add_working(
		findings,
		(struct working){STAGE_ALLOCATE, is_real ? "placement" : "one placement that fits", table});
}

void note_possible_placement(struct findings *findings, const struct node_policy *policy,
                             task_list pending)
{
	if (findings->in_depth)
		note_placements(findings,
		                find_placements(&findings->world->cycle, findings->world, policy, pending));
}

void note_placement(struct findings *findings)
{
	if (!findings->in_depth)
		return;
	placement_list placements = {0};
	EACH(task, findings->job_state->tasks)
		PUSH(&findings->world->cycle, placements, (struct placement){task, task->node_state});
	note_placements(findings, placements);
}
