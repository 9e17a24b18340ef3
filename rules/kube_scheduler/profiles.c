#include "rules/kube_scheduler/profiles.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "rules/kube_scheduler/state.h"
#include "rules/kube_scheduler/type.h"
#include "rules/model/reports.h"

#define DEFAULT_SCHEDULER "default-scheduler"

/* The list in its KubeSchedulerConfiguration, where none means one with every default; or NULL. */
static const struct node *profiles_of(struct arena *arena, const struct snapshot *snapshot,
                                      const struct deployment *deployment)
{
	const char *text = deployment_config(snapshot, deployment);
	struct yaml_notes notes = {0};
	const struct node *root =
		text ? yaml_tree_parse(arena, (struct yaml_text){.bytes = text, .length = strlen(text)},
	                           &notes)
			 : NULL;
	if (notes.fault.message || !node_is(root, NODE_MAP))
		return NULL;
	if (node_count(node_get(root, "profiles")))
		return node_get(root, "profiles");
	struct node *only = node_new(arena, NODE_LIST);
	node_add(only, NULL, node_new(arena, NODE_MAP));
	return only;
}

static const char *profile_name(const struct node *profile)
{
	return text_or(node_text(profile, "schedulerName"), DEFAULT_SCHEDULER);
}

string_list profile_names(struct arena *arena, const struct snapshot *snapshot,
                          const struct deployment *deployment)
{
	string_list names = {0};
	EACH_CHILD(profile, profiles_of(arena, snapshot, deployment))
		PUSH(arena, names, profile_name(profile));
	return names;
}

static bool lists(const struct node *plugins, const char *name)
{
	EACH_CHILD(plugin, plugins)
		if (text_equal(node_text(plugin, "name"), name))
			return true;
	return false;
}

/* What multiPoint enables runs at every extension point that does not disable it. */
static enum plugin_use use_at(const struct node *profile, const char *point, const char *plugin)
{
	const struct node *set = node_get(node_get(profile, "plugins"), point);
	const struct node *disabled = node_get(set, "disabled");
	bool is_inherited = lists(node_find(profile, "plugins.multiPoint.enabled"), plugin) &&
	                    !lists(disabled, plugin) && !lists(disabled, "*");
	return is_inherited || lists(node_get(set, "enabled"), plugin) ? PLUGIN_ON : PLUGIN_OFF;
}

/* DefaultPreemption is on unless the profile takes it away. */
static bool preempts(const struct node *profile)
{
	const struct node *everywhere = node_find(profile, "plugins.multiPoint.disabled");
	const struct node *here = node_find(profile, "plugins.postFilter.disabled");
	bool is_disabled = lists(everywhere, PREEMPTION_RULE) || lists(everywhere, "*") ||
	                   lists(here, PREEMPTION_RULE) || lists(here, "*");
	return !is_disabled || use_at(profile, "postFilter", PREEMPTION_RULE) == PLUGIN_ON;
}

static bool goes_to(const struct pod *pod, const char *name)
{
	return text_equal(text_or(pod->spec->scheduler_name, DEFAULT_SCHEDULER), name);
}

static bool has_answered(const struct pod *pod)
{
	return pod->node_name || object_condition(&pod->meta, "PodScheduled");
}

/* A plugin shows that it runs by the refusals that it writes. */
static struct kube_profile guessed(const struct world *world, const char *name,
                                   struct kube_profile profile)
{
	EACH_OBJECT(pod, pod, world->snapshot, KIND_POD) {
		const struct condition *refusal = object_condition(&pod->meta, "PodScheduled");
		if (!refusal || !goes_to(pod, name))
			continue;
		if (message_says(refusal->message, "is rejected in PreFilter because ElasticQuota") ||
		    message_says(refusal->message, "total ElasticQuota used is more than min"))
			profile.capacity_scheduling = PLUGIN_ON;
		if (message_says(refusal->message, "PodGroup not found"))
			profile.coscheduling = PLUGIN_ON;
	}
	return profile;
}

/* The control plane's scheduler has the plugins only if their image has taken its place. */
static enum plugin_use use_by_default_scheduler(struct world *world)
{
	task_list system = world_tenancy(world, "kube-system")->tasks;
	EACH(task, system)
		EACH_AT(container, task->shape->spec->containers)
			if (task->pod && text_equal(label_value(task->labels, "component"), "kube-scheduler") &&
			    text_contains(container->image, "scheduler-plugins"))
				return PLUGIN_LIKELY;
	return component_deployment(world->snapshot, COMPONENT_KUBE_SCHEDULER) ? PLUGIN_OFF
	                                                                       : PLUGIN_UNLIKELY;
}

static struct kube_profile find_second_scheduler(struct world *world, const char *name)
{
	struct kube_profile found = {.kind = PROFILE_MISSING};
	deployment_list deployments =
		component_deployments(world->arena, world->snapshot, COMPONENT_KUBE_SCHEDULER);
	EACH(deployment, deployments) {
		if (found.kind == PROFILE_SECOND && found.deployment->ready_replicas)
			break;
		const struct node *profiles = profiles_of(world->arena, world->snapshot, deployment);
		EACH_CHILD(profile, profiles)
			if (text_equal(profile_name(profile), name))
				found = (struct kube_profile){
					PROFILE_SECOND, deployment, use_at(profile, "permit", "Coscheduling"),
					use_at(profile, "preFilter", "CapacityScheduling"), preempts(profile)};
		/* The project's chart names the profile after the Deployment, and turns both plugins on. */
		if (!profiles && text_equal(deployment->meta.name, name))
			found = guessed(world, name,
			                (struct kube_profile){PROFILE_SECOND, deployment, PLUGIN_LIKELY,
			                                      PLUGIN_LIKELY, true});
		else if (!profiles && found.kind == PROFILE_MISSING)
			found.deployment = deployment;
	}
	return found;
}

struct kube_profile find_kube_profile(struct world *world, const char *name)
{
	struct kube_profile second = find_second_scheduler(world, name);
	if (text_equal(name, DEFAULT_SCHEDULER)) {
		if (second.kind == PROFILE_SECOND && second.deployment->ready_replicas)
			return second;
		enum plugin_use use = use_by_default_scheduler(world);
		return guessed(world, name, (struct kube_profile){PROFILE_DEFAULT, NULL, use, use, true});
	}
	if (second.kind == PROFILE_SECOND)
		return second;
	EACH_OBJECT(pod, pod, world->snapshot, KIND_POD)
		if (goes_to(pod, name) && has_answered(pod))
			return guessed(
				world, name,
				(struct kube_profile){PROFILE_FOREIGN, NULL, PLUGIN_LIKELY, PLUGIN_LIKELY, false});
	/* What would stop the job next is told for a scheduler that does what the job expects. */
	second.coscheduling = PLUGIN_UNLIKELY;
	return second;
}

struct kube_profile kube_profile_of(struct world *world, const struct task *task)
{
	const struct scheduler *scheduler = scheduler_of(world, task);
	return scheduler->type == &kube_scheduler_type ? *(struct kube_profile *)scheduler->state
	                                               : (struct kube_profile){.kind = PROFILE_MISSING};
}
