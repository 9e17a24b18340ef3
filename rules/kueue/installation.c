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

static bool is_old_form(const struct node *config)
{
	return text_ends(node_text(config, "apiVersion"), "v1beta1");
}

bool kueue_gate_is_on(const struct kueue *kueue, const char *gate, bool by_default)
{
	EACH(setting, kueue->gates)
		if (text_starts(setting, gate) && setting[strlen(gate)] == '=')
			return text_among(setting + strlen(gate) + 1, "true True TRUE t T 1");
	return node_boolean(node_get(node_get(kueue->config, "featureGates"), gate), by_default);
}

static void read_switches(struct kueue *kueue)
{
	static const char *const gates[KUEUE_SWITCH_COUNT] = {
		[PLACES_TOPOLOGY_BY_DEFAULT] = "TopologyAwareScheduling",
		[RESUMES_SCAN_WHEN_SKIPPED] = "FlavorFungibilityPreserveScanProgress",
		[RECLAIMS_REGARDLESS_OF_SHARE] = "FairSharingPreemptWithinNominal",
		[ADMITS_NON_BORROWERS_FIRST] = "FairSharingPrioritizeNonBorrowing",
		[PLACES_SLICE_LAYERS] = "TASMultiLayerTopology",
		[FILLS_TIGHTEST_FIRST] = "TASProfileMixed",
		[FLAVORS_SHARE_NODES] = "TASHandleOverlappingFlavors",
	};
	for (enum kueue_switch which = 0; which < KUEUE_SWITCH_COUNT; which++) {
		bool by_default = kueue_has(kueue->release, which);
		kueue->does[which] =
			gates[which] ? kueue_gate_is_on(kueue, gates[which], by_default) : by_default;
	}
}

static struct fair_sharing read_fair_sharing(const struct node *config)
{
	const struct node *written = node_get(config, "fairSharing");
	const struct node *strategies = node_get(written, "preemptionStrategies");
	bool takes_both = !strategies || !strategies->count;
	struct fair_sharing fair = {
		node_is(written, NODE_MAP) &&
			(!is_old_form(config) || node_boolean(node_get(written, "enable"), false)),
		takes_both, takes_both};
	EACH_CHILD(strategy, strategies) {
		fair.by_final_share |= text_equal(node_string(strategy), "LessThanOrEqualToFinalShare");
		fair.by_initial_share |= text_equal(node_string(strategy), "LessThanInitialShare");
	}
	return fair;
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
	if (kueue->deployment)
		kueue->gates = text_split(
			world->arena,
			text_or(deployment_flag(world->arena, kueue->deployment, "feature-gates"), ""), ",");
	read_switches(kueue);
	kueue->places_topology = !kueue->config || !kueue->release_is_known      ? ANSWER_UNKNOWN
	                         : kueue_does(kueue, PLACES_TOPOLOGY_BY_DEFAULT) ? ANSWER_YES
	                                                                         : ANSWER_NO;
	kueue->fair_sharing = read_fair_sharing(kueue->config);
	kueue->tree = quota_tree_build(world->arena, snapshot);
	/* A share is measured against every flavor of the tree. */
	EACH_OBJECT(cluster_queue, object, snapshot, KIND_CLUSTER_QUEUE) {
		struct quota_node *queue = quota_queue(kueue->tree, object->meta.name);
		if (kueue->fair_sharing.is_on && !queue->columns.count)
			quota_fill(kueue->tree, (struct quota_node *)quota_root(queue));
	}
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
	if (is_old_form(kueue->config) && !node_boolean(node_get(wait, "enable"), false))
		return false;
	return node_boolean(node_get(wait, "blockAdmission"), is_old_form(kueue->config));
}

bool orders_by_past_usage(const struct kueue *kueue, const struct quota_node *queue)
{
	return queue->object->orders_by_usage &&
	       (!kueue->config || node_get(kueue->config, "admissionFairSharing"));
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
