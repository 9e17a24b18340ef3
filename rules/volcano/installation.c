#include "rules/volcano/installation.h"

#include "core/base/text.h"

struct version volcano_release(const struct snapshot *snapshot, const struct releases *releases)
{
	struct version release = releases->chosen[PROJECT_VOLCANO];
	if (!version_known(release))
		release = volcano_release_of(component_deployment(snapshot, COMPONENT_VOLCANO_CONTROLLER));
	if (!version_known(release))
		release = volcano_release_of(component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER));
	return release;
}

/* A managed Volcano has no Deployment in the cluster, but still writes to its groups. */
static enum answer is_installed(const struct snapshot *snapshot)
{
	if (component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER))
		return ANSWER_YES;
	EACH_OBJECT(pod_group, group, snapshot, KIND_POD_GROUP)
		if (group->meta.conditions.count || !text_empty(group->phase))
			return ANSWER_YES;
	bool is_absent = components_are_all_read(snapshot) ||
	                 snapshot_serves(snapshot, KIND_POD_GROUP, NULL) == ANSWER_NO;
	return is_absent ? ANSWER_NO : ANSWER_UNKNOWN;
}

static int standing(const struct volcano_scheduler *scheduler)
{
	return 4 * !volcano_scheduler_is_down(scheduler) + 2 * (scheduler->scope.seen.count > 0) +
	       string_list_has(scheduler->names, "volcano");
}

static int by_standing(const void *left, const void *right)
{
	const struct volcano_scheduler *a = *(struct volcano_scheduler *const *)left,
								   *b = *(struct volcano_scheduler *const *)right;
	return standing(a) != standing(b)
	           ? COMPARE(standing(b), standing(a))
	           : object_compare_age(&a->deployment->meta, &b->deployment->meta);
}

static bool has_stand_in(const struct volcano_scheduler *scheduler)
{
	EACH(other, scheduler->world->volcano->schedulers)
		EACH(name, other->names)
			if (other != scheduler && string_list_has(scheduler->names, name) &&
			    !volcano_scheduler_is_down(other))
				return true;
	return false;
}

static void find_schedulers(struct world *world)
{
	struct volcano *volcano = world->volcano;
	deployment_list found =
		component_deployments(world->arena, world->snapshot, COMPONENT_VOLCANO_SCHEDULER);
	EACH(deployment, found)
		PUSH(world->arena, volcano->schedulers, volcano_scheduler_open(world, deployment));
	if (!found.count)
		PUSH(world->arena, volcano->schedulers, volcano_scheduler_open(world, NULL));
	SORT(volcano->schedulers, by_standing);
	for (size_t i = 0; i < volcano->schedulers.count; i++)
		volcano->schedulers.items[i]->index = i;
	EACH(scheduler, volcano->schedulers)
		scheduler->scope.has_stand_in = has_stand_in(scheduler);
}

static void find_groupers(struct world *world)
{
	deployment_list found =
		component_deployments(world->arena, world->snapshot, COMPONENT_VOLCANO_CONTROLLER);
	EACH(controller, found) {
		string_list names = volcano_names_of(world->arena, controller);
		EACH(name, names)
			if (controller->ready_replicas)
				map_put(world->arena, &world->volcano->groupers, name, controller);
	}
}

void volcano_open(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	struct volcano *volcano = world->volcano = NEW(world->arena, struct volcano);
	volcano->controller = component_deployment(snapshot, COMPONENT_VOLCANO_CONTROLLER);
	volcano->installed = is_installed(snapshot);
	volcano->release = volcano_release(snapshot, &world->premises->releases);
	volcano->release_is_known = version_known(volcano->release);
	if (!volcano->release_is_known)
		volcano->release = release_newest(PROJECT_VOLCANO);
	volcano->rules =
		(struct volcano_rules){volcano_switches(volcano->release), 0, &world->dimensions};
	const struct deployment *webhooks =
		volcano_setup_has(volcano->release, WEBHOOK_TAKES_SCHEDULER_NAME)
			? component_deployment(snapshot, COMPONENT_VOLCANO_WEBHOOKS)
			: NULL;
	volcano->job_scheduler_name = volcano_names_of(world->arena, webhooks).items[0];
	find_schedulers(world);
	find_groupers(world);
}

uint64_t volcano_felt(const struct world *world)
{
	uint64_t felt = 0;
	EACH(scheduler, world->volcano->schedulers)
		felt |= scheduler->rules.felt;
	return felt;
}

struct volcano_scheduler *volcano_scheduler_named(const struct world *world, const char *name)
{
	EACH(scheduler, world->volcano->schedulers)
		if (string_list_has(scheduler->names, name))
			return scheduler;
	return NULL;
}

/* Of pods that name different schedulers, those that still wait are the ones that matter. */
static struct volcano_scheduler *named_by(struct world *world, const struct job_state *job_state,
                                          task_list tasks)
{
	struct volcano_scheduler *first = world->volcano->schedulers.items[0], *found = NULL;
	if (world->volcano->schedulers.count == 1)
		return first;
	EACH(task, tasks) {
		struct volcano_scheduler *named = volcano_scheduler_named(world, task_scheduler(task));
		if (named && task->state == TASK_PENDING)
			return named;
		found = found ? found : named;
	}
	for (size_t i = 0; !found && job_state->job && i < job_state->job->roles.count; i++)
		found =
			volcano_scheduler_named(world, world->hooks->predicted_scheduler_name(
											   world, job_state, &job_state->job->roles.items[i]));
	return found ? found : first;
}

struct volcano_scheduler *volcano_for_job(struct world *world, const struct job_state *job_state)
{
	return named_by(world, job_state, job_state->tasks);
}

struct volcano_scheduler *volcano_for_gang(struct world *world, const struct gang *gang)
{
	return named_by(world, gang->job_state, gang->tasks);
}

bool volcano_groups_pods_of(const struct world *world, const char *scheduler_name)
{
	const struct deployment *controller = world->volcano->controller;
	return !controller || map_get(&world->volcano->groupers, scheduler_name) ||
	       (controller->words_are_opaque && controller->ready_replicas);
}

const char *volcano_stored_queue(const struct snapshot *snapshot, struct version release,
                                 const char *namespace)
{
	const struct object *object = snapshot_find(snapshot, KIND_NAMESPACE, NULL, namespace);
	if (!volcano_setup_has(release, STORES_DEFAULT_QUEUE))
		return NULL;
	bool reads_namespace = object && volcano_switches(release) & BIT(NAMESPACE_NAMES_QUEUE);
	return text_or(reads_namespace ? label_value(object->annotations, VOLCANO_QUEUE_ANNOTATION)
	                               : NULL,
	               "default");
}

const char *volcano_fallback_queue(const struct world *world, const char *namespace)
{
	return volcano_stored_queue(world->snapshot, world->volcano->release, namespace);
}
