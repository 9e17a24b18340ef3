#include "rules/kube_scheduler/protection.h"

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/kube_scheduler/pod_by_pod.h"
#include "rules/kube_scheduler/profiles.h"
#include "rules/kube_scheduler/type.h"
#include "rules/kube_scheduler/victims.h"
#include "rules/model/reports.h"

static bool is_in_the_way(struct pod_turn *turn, int dimension, const struct task *other)
{
	if (dimension != NO_DIMENSION)
		return demand_amount(other->shape->demand, dimension) > 0;
	return ports_clash(turn->task->shape->spec, other->shape->spec) ||
	       constraints_suppose(&turn->attempt.packing, turn->task, &turn->constraints,
	                           (struct placement){other, other->node_state}, 0);
}

static struct grounds bar_to_preempting(struct world *world, const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	struct kube_profile profile = kube_profile_of(world, task);
	if (spec->never_preempts)
		return (struct grounds){.ground = GROUND_SETTING,
		                        .queue = {KIND_PRIORITY_CLASS, text_or(spec->priority_class, NULL)},
		                        .setting = "preemptionPolicy: Never"};
	return profile.preempts ? (struct grounds){0}
	                        : (struct grounds){.ground = GROUND_SETTING,
	                                           .queue = name_of_deployment(profile.deployment),
	                                           .setting = PREEMPTION_RULE " disabled"};
}

bool find_futile_preemption(struct world *world, const struct node_refusal *refused,
                            struct futile_eviction *futile)
{
	const struct task *task = refused->misfit.task;
	struct pod_turn turn = begin_turn(&world->cycle, world, task);
	bool uses_priorities = turn.priority || classes_above(&world->cycle, world->snapshot, 0).count;
	*futile = (struct futile_eviction){.by = KUBE_SCHEDULER_NAME,
	                                   .barred = bar_to_preempting(world, task)};
	EACH(node_state, *turn.node_states) {
		EACH(other, node_state->tasks) {
			int64_t priority = other->shape->spec->priority;
			if (other->job_state == task->job_state ||
			    !is_in_the_way(&turn, refused->misfit.dimension, other))
				continue;
			uses_priorities = uses_priorities || priority < 0;
			if (priority < turn.priority)
				futile->evictable_pods++;
			else
				add_protection(world, futile,
				               (struct protection){other->job_state,
				                                   {.ground = GROUND_NO_LOWER_PRIORITY,
				                                    .value = (double)priority,
				                                    .bar = (double)turn.priority},
				                                   1});
		}
	}
	return uses_priorities && (futile->evictable_pods || futile->protections.count);
}

const struct priority_class *least_class_that_evicts(struct world *world, task_list pending)
{
	const struct pod_spec *spec = pending.items[0]->shape->spec;
	if (!kube_profile_of(world, pending.items[0]).preempts)
		return NULL;
	priority_class_list classes =
		classes_above(&world->cycle, world->snapshot, spec->priority - spec->never_preempts);
	size_t low = 0, high = classes.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (preemption_would_do(world, pending, &classes.items[middle]->value))
			high = middle;
		else
			low = middle + 1;
	}
	return low < classes.count ? classes.items[low] : NULL;
}

static const struct disruption_budget *spent_budget(struct world *world, task_list placed)
{
	budget_list budgets = budgets_in(world, placed.items[0]->job_state->namespace);
	EACH(budget, budgets)
		EACH(task, placed)
			if (budget->allowed < 1 && budget_covers(budget, task))
				return budget;
	return NULL;
}

/* No rule if no class, and no pod without one, outranks any of the pods. */
static struct rival rival_of(struct world *world, task_list placed)
{
	int64_t lowest = INT64_MAX;
	EACH(task, placed)
		lowest = LESSER(lowest, task->shape->spec->priority);
	struct rival rival = {.least_priority = lowest + 1};
	int64_t highest = class_never_preempts(world->snapshot, NULL)
	                      ? INT64_MIN
	                      : priority_of_class(world->snapshot, NULL);
	priority_class_list classes = classes_above(&world->cycle, world->snapshot, lowest);
	EACH(higher, classes) {
		PUSH(&world->cycle, rival.classes, higher->meta.name);
		highest = GREATER(highest, higher->value);
	}
	EACH(task, placed)
		rival.pods += task->shape->spec->priority < highest;
	rival.rule = rival.pods ? PREEMPTION_RULE : NULL;
	return rival;
}

/* It evicts any pod that is in the way, whichever scheduler placed it. */
void add_preemption_exposure(struct world *world, const struct job_state *job_state,
                             exposure_list *exposures)
{
	struct arena *arena = &world->cycle;
	task_list placed = tasks_in_state(arena, job_state->tasks, TASK_BOUND);
	if (!placed.count)
		return;
	struct exposure exposure = {.by = KUBE_SCHEDULER_NAME};
	struct rival rival = rival_of(world, placed);
	const struct disruption_budget *budget = spent_budget(world, placed);
	if (!rival.rule && scheduler_of(world, placed.items[0])->type != &kube_scheduler_type)
		return;
	if (rival.rule)
		PUSH(arena, exposure.rivals, rival);
	else if (!snapshot_covers(world->snapshot, KIND_PRIORITY_CLASS, NULL))
		exposure.unread = "the PriorityClasses";
	if (rival.rule && budget)
		PUSH(arena, exposure.protections,
		     (struct grounds){.ground = GROUND_SETTING,
		                      .queue = name_of(&budget->meta),
		                      .setting = "no disruption left to allow, which is overruled only if "
		                                 "nothing else makes room"});
	PUSH(arena, *exposures, exposure);
}

bool find_past_preemption(struct world *world, const struct job_state *job_state,
                          struct past_eviction *past)
{
	const struct event *event = latest_event_on_any_pod(world, job_state, "Preempted");
	*past = (struct past_eviction){.by = KUBE_SCHEDULER_NAME, .rule = PREEMPTION_RULE};
	if (event && message_says(event->message, "Preempted by")) {
		past->beneficiary =
			job_with_uid(world, word_after(&world->cycle, event->message, "Preempted by pod "));
		past->when = event->last_seen;
		return true;
	}
	EACH(task, job_state->tasks) {
		const struct condition *target =
			task->pod ? object_is(&task->pod->meta, "DisruptionTarget") : NULL;
		if (target && text_equal(target->reason, "PreemptionByScheduler")) {
			past->when = target->since;
			return true;
		}
	}
	return false;
}
