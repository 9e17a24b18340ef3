/* ResourceQuotas, and the jobs that can never fit in them. */

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/model/requests.h"
#include "rules/operator/derive.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/survey.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"

#define JOB_UNDER_QUOTA(hard) \
	"apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: budget, namespace: ml}\n" \
	"spec:\n  hard: " hard "\n---\n" EXAMPLE_MPIJOB_WITH("v2beta1", ", namespace: ml") \
		EXAMPLE_GPU_WORKERS("4")

static const struct rule above_quota = {
	.id = "job-exceeds-resource-quota",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.is_modelled = true,
	.summary = "the job's pods together need more than the namespace's ResourceQuota",
	.why = "A ResourceQuota is charged a pod at a time. The first workers are created and hold "
		   "their resources, the rest are refused, and the job never has all its pods. It is a "
		   "warning where the files leave the namespace to kubectl.",
	.bad = JOB_UNDER_QUOTA("{requests.nvidia.com/gpu: 8}"),
	.good = JOB_UNDER_QUOTA("{requests.nvidia.com/gpu: 16}"),
};

static const struct rule unstated_resource = {
	.id = "resource-quota-needs-amount",
	.severity = SEVERITY_WARNING,
	.stage = AT_POD,
	.summary = "a container leaves out cpu or memory that the ResourceQuota limits",
	.why = "Once a quota limits cpu or memory, every container in the namespace must state it, "
		   "the launcher's too, or its pod is refused. A LimitRange with defaults fills the gap; "
		   "add it to the files if the namespace has one.",
	.bad = JOB_UNDER_QUOTA("{requests.cpu: 64}"),
	.good = JOB_UNDER_QUOTA("{pods: 64}"),
};

rule_set namespace_quota_rules = {&above_quota, &unstated_resource, NULL};

void check_resource_quota(struct review *review)
{
	const struct node *hard = node_find(review->root, "spec.hard");
	if (!check_resource_map(review, hard, "the quota does not limit it"))
		return;
	EACH_CHILD(entry, node_is(hard, NODE_MAP) ? hard : NULL) {
		const char *bare = quota_resource(entry->key);
		if (text_starts(entry->key, "requests.") || !resource_is_extended(bare) ||
		    text_starts(bare, "count/") || text_contains(bare, ".k8s.io/"))
			continue;
		const char *meant = arena_printf(review->arena, "requests.%s", bare);
		if (node_member(hard, meant))
			continue;
		report_key(review, &unknown_resource, entry,
		           "no pod is charged for \"%s\", so the quota does not limit it", entry->key)
			->repair = (struct repair){.action = REPAIR_RENAME, .text = meant};
		hint(review, "write \"%s\"", meant);
	}
}

static void report_unstated(struct review *review, const struct resource_quota *quota,
                            const struct role *role, const char *name)
{
	const struct node *pod = node_find(review_role_node(review, role), "template.spec");
	const struct node *at = node_nearest(pod, "containers");
	const char *resource = quota_resource(name);
	EACH_CHILD(container, node_get(pod, "containers")) {
		if (!node_get(node_find(container, "resources.limits"), resource)) {
			at = node_nearest(container, "resources");
			break;
		}
	}
	report_key(review, &unstated_resource, at,
	           "ResourceQuota \"%s\" limits %s, so it refuses the pods of %s, which leave it out",
	           quota->meta.name, name, role->name);
	hint(review, "give every container a %s %s", resource,
	     text_starts(name, "limits.") ? "limit" : "request");
}

static void report_excess(struct review *review, const struct resource_quota *quota,
                          const struct amount *limit, quantity needed)
{
	const struct job *job = review->job;
	const char *resource = quota_resource(limit->name);
	const char *needed_text = quantity_text(review->arena, resource, needed);
	struct finding *finding =
		report(review, &above_quota, demand_node(review, NULL, resource),
	           "the job's %lld pods need %s %s, but ResourceQuota \"%s\" allows %s",
	           (long long)job_pod_count(job), needed_text, limit->name, quota->meta.name,
	           quantity_text(review->arena, resource, limit->value));
	hint(review, "shrink the job, or raise the quota to %s", needed_text);
	if (!*job->meta.namespace || review_gang_size(review) < job_pod_count(job) ||
	    job->type->pods.may_take_turns)
		finding->severity = SEVERITY_WARNING;
}

/* A LimitRange with no namespace may land here, and an ambiguous one may have any defaults. */
static bool may_get_defaults(const struct review *review)
{
	EACH(range, review->setting->known->shelves[KIND_LIMIT_RANGE].objects)
		if (!*range->namespace ||
		    (range->ambiguous && text_equal(range->namespace, review->object->namespace)))
			return true;
	return false;
}

static void check_quota(struct review *review, const struct resource_quota *quota)
{
	struct arena *arena = review->arena;
	const struct role *silent_role = NULL;
	const char *unstated = NULL;
	const struct node *node = NULL;
	request_batches charges = {0};
	EACH_AT(role, review->job->roles) {
		node = next_role_node(review, role, node);
		const struct pod_spec *spec =
			derive_stored_spec(arena, review->setting->known, review->job, role);
		if (!role->replicas || !quota_applies(arena, quota, spec))
			continue;
		if (!role->is_prelude)
			PUSH(arena, charges,
			     (struct request_batch){quota_usage_of_pod(arena, spec), role->replicas});
		if (!unstated && node_is_sound(node)) {
			unstated = quota_unstated_name(quota, spec);
			silent_role = role;
		}
	}
	resources usage = total_demand(arena, charges);
	const struct amount *exceeded = NULL;
	EACH_AT(limit, quota->hard)
		if (quota_refuses(limit, 0, resources_get(usage, limit->name)) &&
		    (!exceeded || resource_is_extended(quota_resource(limit->name))))
			exceeded = limit;
	if (exceeded)
		report_excess(review, quota, exceeded, resources_get(usage, exceeded->name));
	if (unstated && !may_get_defaults(review))
		report_unstated(review, quota, silent_role, unstated);
}

void check_job_fits_quotas(struct review *review)
{
	if (!review->setting->known->shelves[KIND_RESOURCE_QUOTA].objects.count)
		return;
	const object_list *quotas =
		map_get(&operator_survey(review)->quotas, review->object->namespace);
	for (size_t i = 0; quotas && i < quotas->count; i++)
		check_quota(review, AS(resource_quota, quotas->items[i]));
}
