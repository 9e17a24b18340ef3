#include "rules/kueue/installation.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "rules/admission/limit_range.h"

struct version kueue_installed_release(const struct snapshot *snapshot,
                                       const struct releases *releases)
{
	struct version release = releases->chosen[PROJECT_KUEUE];
	const struct deployment *deployment = component_deployment(snapshot, COMPONENT_KUEUE);
	if (!version_known(release) && deployment)
		version_parse(PROJECT_KUEUE, deployment->tag, &release);
	return release;
}

struct kueue *kueue_installation(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	struct kueue *kueue = NEW(world->arena, struct kueue);
	kueue->deployment = component_deployment(snapshot, COMPONENT_KUEUE);
	kueue->installed = kueue->deployment || snapshot->shelves[KIND_WORKLOAD].objects.count
	                       ? ANSWER_YES
	                       : snapshot_serves(snapshot, KIND_LOCAL_QUEUE, NULL);
	kueue->release = kueue_installed_release(snapshot, &world->premises->releases);
	kueue->release_is_known = version_known(kueue->release);
	if (!kueue->release_is_known)
		kueue->release = release_newest(PROJECT_KUEUE);
	const char *text = deployment_config(snapshot, kueue->deployment);
	if (text)
		kueue->config =
			yaml_tree_parse(world->arena, (struct yaml_text){.bytes = text, .length = strlen(text)},
		                    &(struct yaml_notes){0});
	kueue->tree = quota_tree_build(world->arena, snapshot);
	return kueue;
}

bool kueue_can_manage(struct version release, const struct job *job)
{
	const struct job_kueue *kueue = &job->type->kueue;
	return kueue->framework &&
	       (!kueue->releases ||
	        version_within(release_nearest(PROJECT_KUEUE, release), kueue->releases));
}

bool kueue_integrates(const struct node *config, const struct job *job)
{
	const struct node *frameworks = node_find(config, "integrations.frameworks");
	EACH_CHILD(framework, frameworks)
		if (text_equal(node_string(framework), job->type->kueue.framework))
			return true;
	return !config || (!frameworks && job->type->kueue.is_on_by_default);
}

enum answer kueue_manages_namespace(struct world *world, const char *namespace)
{
	const struct kueue *kueue = world->kueue;
	const struct node *written = node_get(kueue->config, "managedJobsNamespaceSelector");
	if (!written) {
		const char *own = kueue->deployment ? kueue->deployment->meta.namespace : "kueue-system";
		return text_equal(namespace, "kube-system") || text_equal(namespace, own) ? ANSWER_NO
		                                                                          : ANSWER_YES;
	}
	struct pool pool = {.arena = world->arena};
	selector wanted = decode_selector(&(struct decoder){&pool, world->arena, false}, written);
	return namespace_matches(world->snapshot, wanted, namespace);
}

bool kueue_takes_unlabelled_jobs(const struct kueue *kueue)
{
	return node_boolean(node_get(kueue->config, "manageJobsWithoutQueueName"), false);
}

bool kueue_blocks_admission(const struct kueue *kueue)
{
	const struct node *wait = node_get(kueue->config, "waitForPodsReady");
	bool is_old_form = text_ends(node_text(kueue->config, "apiVersion"), "v1beta1");
	if (is_old_form && !node_boolean(node_get(wait, "enable"), false))
		return false;
	return node_boolean(node_get(wait, "blockAdmission"), is_old_form);
}

bool kueue_ignores_uncovered(const struct node *config)
{
	return text_equal(node_text(config, "resources.quotaCheckStrategy"), "IgnoreUndeclared");
}

static resources transformed(struct arena *arena, const struct node *config,
                             const struct amount *amount)
{
	EACH_CHILD(prefix, node_find(config, "resources.excludeResourcePrefixes"))
		if (node_string(prefix) && text_starts(amount->name, prefix->text))
			return (resources){0};
	resources result = {amount, 1};
	EACH_CHILD(rule, node_find(config, "resources.transformations")) {
		if (!text_equal(node_text(rule, "input"), amount->name))
			continue;
		if (text_equal(node_text(rule, "strategy"), "Replace"))
			result = (resources){0};
		EACH_CHILD(output, node_get(rule, "outputs")) {
			quantity each;
			if (output->key && quantity_of_node(output, &each))
				result = resources_add(
					arena, result,
					resources_of(arena, output->key,
				                 quantity_of_units(quantity_millis(each) *
				                                   quantity_millis(amount->value) / 1e6)));
		}
	}
	return result;
}

resources kueue_role_total(struct arena *arena, const struct snapshot *snapshot,
                           const struct node *config, const char *namespace,
                           const struct role *role)
{
	resources counted = {0};
	resources requests = pod_requests(
		arena, limit_range_defaulted(arena, snapshot, namespace, role->spec, LIMITS_BY_KUEUE));
	EACH_AT(amount, requests)
		counted = resources_add(arena, counted, transformed(arena, config, amount));
	return resources_times(arena, counted, role->replicas);
}
