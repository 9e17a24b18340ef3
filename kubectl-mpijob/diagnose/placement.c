#include "kubectl-mpijob/diagnose/placement.h"

#include <string.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/funnel.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/remedies.h"

static const char *shortage_text(struct inquiry *inquiry, const struct misfit *misfit,
                                 const char *resource)
{
	bool when_empty = misfit->reason == MISFIT_TOO_SMALL;
	const char *noun = task_noun(inquiry, misfit->task);
	int d = misfit->dimension;
	if (!resource && misfit->jointly && misfit->port_is_taken)
		return say(inquiry, "%s leaves room for %zu of the %zu pods that take it",
		           blocker_text(inquiry, misfit), misfit->fitting, misfit->wanted);
	if (!resource && misfit->jointly)
		return "no way was found to place all its pods at once";
	if (!resource)
		return say(inquiry, "%s leaves room for %zu of its %zu %s%s", blocker_text(inquiry, misfit),
		           misfit->fitting, misfit->wanted, noun, plural(misfit->wanted));
	double each = demand_amount(misfit->task->shape->demand, d);
	if (misfit->jointly && misfit->free >= misfit->needed)
		return say(inquiry, "its %ss fit, but leave too little %s for the other pods", noun,
		           resource);
	if (!misfit->jointly && misfit->most_free < each &&
	    (when_empty || misfit->free >= misfit->needed))
		return say(inquiry,
		           when_empty ? "a %s needs %s and the largest matching node has %s"
		                      : "a %s needs %s and no node has more than %s free",
		           noun, say_amount(inquiry, resource, dimension_units(d, each)),
		           say_number(inquiry, resource, dimension_units(d, misfit->most_free)));
	if (misfit->free < misfit->needed)
		return say(inquiry, "it needs %s %s%s and the matching nodes have %s%s",
		           say_number(inquiry, resource, dimension_units(d, misfit->needed)),
		           !when_empty && count_tasks(inquiry->work->tasks, TASK_BOUND) ? "more " : "",
		           resource, say_number(inquiry, resource, dimension_units(d, misfit->free)),
		           when_empty ? " in all" : " free");
	return say(inquiry, "the matching nodes %s %zu of its %zu %s%s of %s",
	           when_empty ? "can hold only" : "have room for", misfit->fitting, misfit->wanted,
	           noun, plural(misfit->wanted),
	           say_amount(inquiry, resource, dimension_units(d, each)));
}

static struct cause *lack_room(struct inquiry *inquiry, const struct misfit *misfit)
{
	int d = misfit->dimension;
	const char *resource = d == NO_DIMENSION ? NULL : inquiry->world->dimensions.names[d];
	bool is_full = misfit->reason == MISFIT_FULL;
	struct cause *cause =
		add_cause(inquiry, is_full ? CAUSE_NODES_FULL : CAUSE_NODES_TOO_SMALL, STAGE_ALLOCATE, NULL,
	              resource, "%s", shortage_text(inquiry, misfit, resource));
	const struct job *job = inquiry->work->job;
	bool may_take_turns =
		job && job->api == JOB_BATCH && !inquiry->work->gangs.count && misfit->fitting;
	cause->is_permanent = !is_full && misfit->proven && !may_take_turns;
	if (!is_full && may_take_turns)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        "whether its pods need each other, or can run one after another", NULL);
	if (!is_full && !misfit->proven)
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        "whether some other packing of its pods fits the nodes", NULL);
	if (is_full && resource && !misfit->jointly && misfit->free >= misfit->needed)
		add_detail(inquiry, cause,
		           "this is fragmentation, not a shortage: %s are free in all, and it needs %s",
		           say_number(inquiry, resource, dimension_units(d, misfit->free)),
		           say_number(inquiry, resource, dimension_units(d, misfit->needed)));
	if (is_full && resource)
		name_holders(inquiry, cause, holders_on_hosts(inquiry, misfit->hosts, d));
	size_t bound = 0;
	EACH(task, inquiry->work->tasks)
		bound += task->state == TASK_BOUND && task->pod && task->pod->node_name;
	if (bound && inquiry->work->job)
		add_detail(inquiry, cause,
		           "%zu of its pods %s on a node already, holding resources while the rest wait",
		           bound, bound == 1 ? "is" : "are");
	return cause;
}

void lack_claim(struct inquiry *inquiry, const char *noun, const char *name)
{
	const char *near =
		snapshot_near_name(inquiry->world->snapshot, KIND_CLAIM, inquiry->work->namespace, name);
	struct cause *cause = add_cause(
		inquiry, CAUSE_VOLUME_MISSING, STAGE_ALLOCATE, reference_to(inquiry, KIND_CLAIM, name),
		NULL, "its %s mounts the claim \"%s\", which does not exist", noun, name);
	cause->is_permanent = true;
	if (near)
		add_remedy(inquiry, cause, BY_OWNER, "submit it again with the claim \"%s\"", near);
	add_remedy(inquiry, cause, BY_OWNER,
	           "create the PersistentVolumeClaim in namespace \"%s\", or submit the job without it",
	           inquiry->work->namespace);
}

static task_list with_bound_siblings(struct inquiry *inquiry, task_list pending)
{
	task_list whole = tasks_in_state(&inquiry->world->cycle, inquiry->work->tasks, TASK_BOUND);
	EACH(task, pending)
		PUSH(&inquiry->world->cycle, whole, task);
	return whole;
}

static void note_trial(struct inquiry *inquiry, const struct node_policy *policy, task_list pending)
{
	if (!inquiry->in_depth || !place_together(inquiry->world, policy, pending))
		return;
	note_placement(inquiry, pending);
	EACH(task, pending)
		world_unbind(inquiry->world, task);
}

void examine_placement(struct inquiry *inquiry, const struct node_policy *policy, task_list pending)
{
	struct world *world = inquiry->world;
	EACH(task, pending)
		if (missing_claim(world, task))
			lack_claim(inquiry, task_noun(inquiry, task), missing_claim(world, task));
	bool sees_pods = was_read(inquiry, &inquiry->diagnosis->unread, KIND_POD, true);
	struct misfit misfit = {0};
	if (was_read(inquiry, &inquiry->diagnosis->unread, KIND_NODE, true))
		misfit = find_misfit(&world->cycle, world, policy, pending,
		                     with_bound_siblings(inquiry, pending));
	if (!misfit.reason) {
		if (sees_pods && world->hosts.count)
			note_trial(inquiry, policy, pending);
		else
			report_placement(inquiry);
		return;
	}
	struct cause *cause = misfit.reason == MISFIT_NO_MATCH
	                          ? add_no_match_cause(inquiry, policy, &misfit)
	                          : lack_room(inquiry, &misfit);
	if (!inquiry->in_depth)
		return;
	cause->heading = funnel_text(inquiry, policy, &misfit);
	propose_for_misfit(inquiry, cause, policy, &misfit);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void note_placement(struct inquiry *inquiry, task_list tasks)
{
	if (!inquiry->in_depth)
		return;
	string_list nodes = {0};
	struct table table = {0};
	bool is_real = true;
	table_row(inquiry->arena, &table, "pod", "node", "requests", NULL);
	EACH(task, tasks) {
		const char *real = task->pod ? task->pod->node_name : NULL;
		const char *node = task->host ? task->host->node->meta.name : real;
		if (!node)
			continue;
		is_real = is_real && real;
		string_list_add_once(inquiry->arena, &nodes, node);
		table_row(inquiry->arena, &table,
		          task->pod ? task->pod->meta.name : task_noun(inquiry, task), node,
		          resources_text(inquiry->arena, pod_requests(inquiry->arena, task->shape->spec)),
		          NULL);
	}
	if (!nodes.count || (!is_real && !snapshot_covers(inquiry->world->snapshot, KIND_POD, NULL)))
		return;
	SORT(nodes, by_name);
	add_note(inquiry, STAGE_ALLOCATE, "%s %s", is_real ? "placed on" : "would fit on",
	         text_join(inquiry->arena, nodes, " and ", 4));
	add_working(
		inquiry,
		(struct working){STAGE_ALLOCATE, is_real ? "placement" : "one placement that fits", table});
}
