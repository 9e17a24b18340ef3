/* Tasks of a Volcano Job that wait for other tasks. */

#include "core/base/text.h"
#include "rules/model/requests.h"
#include "rules/operator/lint/survey.h"
#include "rules/volcano/lint/checks.h"

#define MASTER_AFTER(name) \
	"tasks:\n" EXAMPLE_TASK("worker", "2") \
		EXAMPLE_TASK("master", "1") "  dependsOn: {name: [" name "]}\n"

static const struct rule bad_dependency = {
	.id = "bad-task-dependency",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "dependsOn names no task, or tasks wait for each other",
	.why = "Volcano's webhook refuses both, and says of either only that the tasks do not form a "
		   "directed acyclic graph.",
	.frame = IN_VCJOB_SPEC,
	.bad = "minAvailable: 2\n" MASTER_AFTER("workers"),
	.good = "minAvailable: 2\n" MASTER_AFTER("worker"),
};

static const struct rule dependency_deadlock = {
	.id = "task-waits-for-own-gang",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the gang counts pods that dependsOn holds back",
	.why = "A task with dependsOn gets its pods once the other task's are ready. The gang places "
		   "none until minAvailable of them exist, and by default that is all. The job stays "
		   "Pending for ever.",
	.frame = IN_VCJOB_SPEC,
	.bad = "minAvailable: 3\n" MASTER_AFTER("worker"),
	.good = "minAvailable: 2\n" MASTER_AFTER("worker"),
};

rule_set dependency_rules = {&bad_dependency, &dependency_deadlock, NULL};

struct step {
	const struct role *task;
	const struct node *depends_on;
	LIST(struct step *) needs, needed_by;
	size_t unmet;
};

struct plan {
	struct step *items;
	size_t count;
};

static void report_unknown_task(struct review *review, const struct node *name)
{
	struct suggestion suggestion = {.typed = name->text};
	EACH_AT(task, review->job->roles)
		suggestion_offer(&suggestion, task->name);
	report(review, &bad_dependency, name, "the job has no task named \"%s\"", name->text);
	if (suggestion.best)
		hint(review, "did you mean \"%s\"?", suggestion.best);
	else
		hint(review, "name another task of this job");
}

static bool link_steps(struct review *review, struct plan plan)
{
	struct map by_name = {0};
	EACH_AT(step, plan)
		map_put(review->arena, &by_name, step->task->name, step);
	EACH_AT(step, plan) {
		EACH_CHILD(name, node_get(step->depends_on, "name")) {
			struct step *needed = map_get(&by_name, node_string(name));
			if (!needed) {
				if (node_string(name))
					report_unknown_task(review, name);
				return false;
			}
			PUSH(review->arena, step->needs, needed);
			PUSH(review->arena, needed->needed_by, step);
			step->unmet++;
		}
	}
	return true;
}

/* Takes away the steps that need nothing more; what is left waits on a cycle. */
static const struct step *find_cycle(struct arena *arena, struct plan plan)
{
	LIST(struct step *) ready = {0};
	EACH_AT(step, plan)
		if (!step->unmet)
			PUSH(arena, ready, step);
	while (ready.count) {
		const struct step *done = ready.items[--ready.count];
		EACH(next, done->needed_by)
			if (--next->unmet == 0)
				PUSH(arena, ready, next);
	}
	struct step *stuck = NULL;
	EACH_AT(step, plan)
		stuck = step->unmet ? step : stuck;
	/* Walk back along unmet needs until a step comes round again. */
	struct map visited = {0};
	while (stuck && !map_get_at(&visited, stuck)) {
		map_put_at(arena, &visited, stuck, stuck);
		const struct step *from = stuck;
		EACH(needed, from->needs)
			stuck = needed->unmet ? needed : stuck;
	}
	return stuck;
}

/* A task that needs none of its pods counts as ready from the start. */
static bool is_held_back(const struct step *step)
{
	size_t waited_for = 0;
	EACH(needed, step->needs)
		waited_for += role_minimum(needed->task) > 0;
	return waited_for && (!step->task->needs_any_dependency || waited_for == step->needs.count);
}

static void check_deadlock(struct review *review, struct plan plan)
{
	int64_t first_pods = 0, minimums = sum_of_role_minimums(review->job),
			gang = review_gang_size(review);
	const struct step *held = NULL;
	EACH_AT(step, plan) {
		if (!is_held_back(step))
			first_pods += step->task->replicas;
		else if (!held || !role_minimum(held->task))
			held = step;
	}
	/* Each task's own minimum is enforced only when the gang is as large as all of them. */
	if (!held || gang > job_pod_count(review->job) ||
	    (gang <= first_pods && (gang < minimums || !role_minimum(held->task))))
		return;
	report_key(review, &dependency_deadlock, held->depends_on,
	           "task \"%s\" gets its pods once others run, but a gang of %lld places none "
	           "without them",
	           held->task->name, (long long)gang);
	hint(review, "set the job's minAvailable to %lld, and this task's to 0",
	     (long long)LESSER(first_pods, gang));
}

void check_dependencies(struct review *review)
{
	role_span tasks = review->job->roles;
	struct plan plan = {NEW_ARRAY(review->arena, struct step, tasks.count), 0};
	const struct node *list = node_find(review->root, "spec.tasks");
	bool has_dependency = false;
	EACH_CHILD(node, tasks.count ? list : NULL) {
		const struct node *depends_on = node_get(node, "dependsOn");
		if (node->flags & NODE_BAD_MEMBER || !node_is_sound(depends_on))
			return;
		plan.items[plan.count] =
			(struct step){.task = &tasks.items[plan.count], .depends_on = depends_on};
		plan.count++;
		has_dependency |= depends_on != NULL;
	}
	if (!has_dependency || !link_steps(review, plan))
		return;
	const struct step *circular = find_cycle(review->arena, plan);
	if (circular) {
		report_key(review, &bad_dependency, circular->depends_on,
		           "task \"%s\" waits for itself through dependsOn", circular->task->name);
		hint(review, "remove one dependency of the cycle");
	} else if (!(list->parent->flags & NODE_BAD_MEMBER)) {
		check_deadlock(review, plan);
	}
}
