/* A hand-written minResources against what the pods really request. */

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/model/requests.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/survey.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"

#define MIN_RESOURCES(amounts) \
	EXAMPLE_MPIJOB("v2beta1") \
	EXAMPLE_GPU_WORKERS("2") \
	"  runPolicy:\n    schedulingPolicy:\n      minResources: " amounts "\n"

static const struct rule above_demand = {
	.id = "min-resources-above-demand",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "minResources asks for more than all the pods request",
	.why = "The operator copies minResources into the PodGroup as it is, and the gang waits until "
		   "that much is free, even though it would fit in less. A small excess of cpu or memory "
		   "may stand for sidecars or namespace defaults, and is only a note.",
	.bad = MIN_RESOURCES("{nvidia.com/gpu: 12}"),
	.good = MIN_RESOURCES("{nvidia.com/gpu: 8}"),
};

static const struct rule below_demand = {
	.id = "min-resources-below-demand",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "minResources asks for less than the gang needs",
	.why = "minResources is the total of the whole gang, not one pod's share. With too little, "
		   "the job is let into a queue that has no room for it, and holds a reservation there "
		   "while its pods stay Pending. A small shortfall of cpu or memory is only a note.",
	.bad = MIN_RESOURCES("{nvidia.com/gpu: 4}"),
	.good = MIN_RESOURCES("{nvidia.com/gpu: 8}"),
};

rule_set min_resources_rules = {&above_demand, &below_demand, NULL};

static bool templates_are_sound(const struct review *review)
{
	EACH_AT(role, review->job->roles)
		if (!node_is_sound(review_role_node(review, role)))
			return false;
	return true;
}

/* Only the resourcequota plugin reads a prefixed name, so the bare one must stand beside it. */
static void check_prefixed(struct review *review, const struct node *entry)
{
	const char *bare = quota_resource(entry->key);
	bool is_counted = resource_is_extended(entry->key);
	if (!is_counted && node_member(entry->parent, bare))
		return;
	report_key(review, &unknown_resource, entry, "\"%s\" is not a resource that nodes offer, so %s",
	           entry->key, is_counted ? "the gang never fits" : "queues do not count it");
	hint(review, "write \"%s\"", bare);
}

static void compare_amount(struct review *review, const struct node *entry, quantity written,
                           quantity least, quantity most)
{
	const char *name = entry->key;
	bool is_above = written > most, is_device = resource_is_extended(name);
	/* A zero is written on purpose, as the way round a defect of Volcano v1.4.0. */
	if (!is_above && (written >= least || written == 0))
		return;
	quantity real = is_above ? most : least;
	bool is_far = is_above ? real > 0 && written / 2 >= real : written <= real / 2;
	const char *real_text = quantity_text(review->arena, name, real);
	report(review, is_above ? &above_demand : &below_demand, entry,
	       "minResources asks for %s %s, but %s %s", quantity_text(review->arena, name, written),
	       name, is_above ? "all the pods together request" : "the gang needs", real_text)
		->severity = is_device || is_far ? SEVERITY_WARNING : SEVERITY_NOTE;
	if (real)
		hint(review, "set it to %s, or remove minResources and the operator adds it up", real_text);
	else
		hint(review, "remove it, or request it in the containers");
}

void check_min_resources(struct review *review)
{
	const struct job *job = review->job;
	if (!job->policy.min_resources.count || review_gang(review) == GANG_OFF)
		return;
	const struct node *map = node_get(review->policy, "minResources");
	if (!check_resource_map(review, map, "it is not reserved") || !pod_count_is_known(review) ||
	    !templates_are_sound(review))
		return;
	request_batches requests = job_requests(review->arena, job);
	resources most = total_demand(review->arena, requests);
	resources least = least_demand(review->arena, requests, review_gang_size(review));
	EACH_CHILD(entry, map) {
		quantity written;
		if (!node_is_sound(entry) || !quantity_of_node(entry, &written) ||
		    text_equal(entry->key, "pods") || text_starts(entry->key, "count/"))
			continue;
		if (quota_resource(entry->key) != entry->key)
			check_prefixed(review, entry);
		else
			compare_amount(review, entry, written, resources_get(least, entry->key),
			               resources_get(most, entry->key));
	}
}
