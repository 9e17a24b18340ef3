#include "kubectl-mpijob/diagnose/stages/placement.h"

#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/evidence.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/node_counts.h"

static const char *shortage_text(struct findings *findings, const struct misfit *misfit,
                                 const char *resource)
{
	bool when_empty = misfit->reason == MISFIT_TOO_SMALL;
	const char *noun = task_noun(findings, misfit->task);
	int d = misfit->dimension;
	if (!resource && misfit->jointly && misfit->port_is_taken)
		return say(findings, "%s leaves room for %zu of the %zu pods that take it",
		           blocker_text(findings, misfit), misfit->fitting, misfit->wanted);
	if (!resource && misfit->jointly)
		return "no way was found to place all its pods at once";
	if (!resource)
		return say(findings, "%s leaves room for %zu of its %zu %s%s",
		           blocker_text(findings, misfit), misfit->fitting, misfit->wanted, noun,
		           plural(misfit->wanted));
	double each = demand_amount(misfit->task->shape->demand, d);
	if (misfit->jointly && misfit->free >= misfit->needed)
		return say(findings, "its %ss fit, but leave too little %s for the other pods", noun,
		           resource);
	if (!misfit->jointly && misfit->most_free < each &&
	    (when_empty || misfit->free >= misfit->needed))
		return say(findings,
		           when_empty ? "a %s needs %s and the largest matching node has %s"
		                      : "a %s needs %s and no node has more than %s free",
		           noun, say_amount(findings, resource, dimension_units(d, each)),
		           say_number(findings, resource, dimension_units(d, misfit->most_free)));
	if (misfit->free < misfit->needed)
		return say(findings, "it needs %s %s%s and the matching nodes have %s%s",
		           say_number(findings, resource, dimension_units(d, misfit->needed)),
		           !when_empty && count_tasks(findings->job_state->tasks, TASK_BOUND) ? "more "
		                                                                              : "",
		           resource, say_number(findings, resource, dimension_units(d, misfit->free)),
		           when_empty ? " in all" : " free");
	return say(findings, "the matching nodes %s %zu of its %zu %s%s of %s",
	           when_empty ? "can hold only" : "have room for", misfit->fitting, misfit->wanted,
	           noun, plural(misfit->wanted),
	           say_amount(findings, resource, dimension_units(d, each)));
}

static struct cause *lack_room(struct findings *findings, const struct misfit *misfit)
{
	int d = misfit->dimension;
	const char *resource = d == NO_DIMENSION ? NULL : findings->world->dimensions.names[d];
	bool is_full = misfit->reason == MISFIT_FULL;
	struct cause *cause =
		add_cause(findings, is_full ? CAUSE_NODES_FULL : CAUSE_NODES_TOO_SMALL, STAGE_ALLOCATE,
	              NULL, resource, "%s", shortage_text(findings, misfit, resource));
	const struct job *job = findings->job_state->job;
	bool may_take_turns = job && job->type->pods.may_take_turns &&
	                      !findings->job_state->gangs.count && misfit->fitting;
	cause->is_permanent = !is_full && misfit->proven && !may_take_turns;
	if (!is_full && may_take_turns)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether its pods need each other, or can run one after another", NULL);
	if (!is_full && !misfit->proven)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether some other packing of its pods fits the nodes", NULL);
	if (is_full && resource && !misfit->jointly && misfit->free >= misfit->needed)
		add_detail(findings, cause,
		           "this is fragmentation, not a shortage: %s are free in all, and it needs %s",
		           say_number(findings, resource, dimension_units(d, misfit->free)),
		           say_number(findings, resource, dimension_units(d, misfit->needed)));
	if (is_full && resource)
		name_holders(findings, cause, holders_on_nodes(findings, misfit->node_states, d));
	size_t bound = 0;
	EACH(task, findings->job_state->tasks)
		bound += task->state == TASK_BOUND && task->pod && task->pod->node_name;
	if (bound && findings->job_state->job)
		add_detail(findings, cause,
		           "%zu of its pods %s on a node already, holding resources while the rest wait",
		           bound, bound == 1 ? "is" : "are");
	return cause;
}

void lack_claim(struct findings *findings, const char *noun, const char *name)
{
	const char *near = snapshot_near_name(findings->world->snapshot, KIND_CLAIM,
	                                      findings->job_state->namespace, name);
	struct cause *cause = add_cause(
		findings, CAUSE_VOLUME_MISSING, STAGE_ALLOCATE, reference_to(findings, KIND_CLAIM, name),
		NULL, "its %s mounts the claim \"%s\", which does not exist", noun, name);
	cause->is_permanent = true;
	if (near)
		add_remedy(findings, cause, BY_OWNER, "submit it again with the claim \"%s\"", near);
	add_remedy(findings, cause, BY_OWNER,
	           "create the PersistentVolumeClaim in namespace \"%s\", or submit the job without it",
	           findings->job_state->namespace);
}

static task_list with_bound_siblings(struct findings *findings, task_list pending)
{
	task_list whole =
		tasks_in_state(&findings->world->cycle, findings->job_state->tasks, TASK_BOUND);
	EACH(task, pending)
		PUSH(&findings->world->cycle, whole, task);
	return whole;
}

static void note_trial(struct findings *findings, const struct node_policy *policy,
                       task_list pending)
{
	if (!findings->in_depth || !place_together(findings->world, policy, pending))
		return;
	note_placement(findings, pending);
	EACH(task, pending)
		world_unbind(findings->world, task);
}

void examine_placement(struct findings *findings, const struct node_policy *policy,
                       task_list pending)
{
	struct world *world = findings->world;
	EACH(task, pending)
		if (missing_claim(world, task))
			lack_claim(findings, task_noun(findings, task), missing_claim(world, task));
	bool sees_pods = was_read(findings, &findings->diagnosis->unread, KIND_POD, true);
	struct misfit misfit = {0};
	if (was_read(findings, &findings->diagnosis->unread, KIND_NODE, true))
		misfit = find_misfit(&world->cycle, world, policy, pending,
		                     with_bound_siblings(findings, pending));
	if (!misfit.reason) {
		if (sees_pods && world->node_states.count)
			note_trial(findings, policy, pending);
		else
			report_placement(findings);
		return;
	}
	struct cause *cause = misfit.reason == MISFIT_NO_MATCH
	                          ? add_no_match_cause(findings, policy, &misfit)
	                          : lack_room(findings, &misfit);
	if (!findings->in_depth)
		return;
	cause->heading = node_counts_text(findings, policy, &misfit);
	propose_for_misfit(findings, cause, policy, &misfit);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void note_placement(struct findings *findings, task_list tasks)
{
	if (!findings->in_depth)
		return;
	string_list nodes = {0};
	struct table table = {0};
	bool is_real = true;
	table_row(findings->arena, &table, "pod", "node", "requests", NULL);
	EACH(task, tasks) {
		const char *real = task->pod ? task->pod->node_name : NULL;
		const char *node = task->node_state ? task->node_state->node->meta.name : real;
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
