/* A job against the LocalQueue and ClusterQueue that must admit it. */

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/flavors.h"
#include "rules/kueue/installation.h"
#include "rules/kueue/lint/checks.h"
#include "rules/kueue/lint/survey.h"
#include "rules/review/plausible.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"

#define GPU_QUOTA(amount) \
	EXAMPLE_CLUSTER_QUEUE("nvidia.com/gpu") "[{name: nvidia.com/gpu, nominalQuota: " amount "}]\n"
#define QUEUED_JOB \
	"---\n" EXAMPLE_KUEUE("LocalQueue", \
	                      "runs, namespace: ml") "  clusterQueue: " \
												 "shared\n---" \
												 "\n" EXAMPLE_MPIJOB_WITH( \
													 "v2beta1", ", namespace: ml, labels: " \
																"{" KUEUE_QUEUE_LABEL ": runs}") \
													 EXAMPLE_GPU_WORKERS("2")
#define KUEUE_HANDLING(framework) \
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kueue-manager-config}\ndata:\n" \
	"  controller_manager_config.yaml: |\n    apiVersion: config.kueue.x-k8s.io/v1beta2\n" \
	"    kind: Configuration\n    integrations: {frameworks: [" framework "]}\n"
#define TAINTED_FLAVOR \
	"---\n" EXAMPLE_KUEUE("ResourceFlavor", \
	                      "standard") "  nodeTaints: [{key: spot, effect: NoSchedule}]\n"

static const struct rule not_covered = {
	.id = "request-not-covered-by-queue",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "the pods request a resource that their ClusterQueue does not cover",
	.why = "Kueue admits a job only if it has quota for every resource that the pods request, "
		   "ephemeral storage and RDMA devices included. A limit counts as a request. The "
		   "exception is a resource that Kueue's own configuration excludes. A LimitRange's "
		   "defaults count too.",
	.bad = EXAMPLE_CLUSTER_QUEUE("cpu") "[{name: cpu, nominalQuota: 64}]\n" QUEUED_JOB,
	.good = GPU_QUOTA("8") QUEUED_JOB,
};

static const struct rule above_quota = {
	.id = "job-exceeds-cluster-queue",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the job needs more than its ClusterQueue can ever give",
	.why = "Kueue admits all the pods at once, whatever minAvailable says, and all the workers "
		   "take one flavor. Under StrictFIFO such a job also blocks every job behind it. Where "
		   "the queue could borrow from cohort members that are not in the files, this is a "
		   "warning or a note.",
	.bad = GPU_QUOTA("4") QUEUED_JOB,
	.good = GPU_QUOTA("8") QUEUED_JOB,
};

static const struct rule no_flavor = {
	.id = "no-flavor-suits-pods",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "no flavor of the ClusterQueue suits the pods' selectors and tolerations",
	.why = "Kueue gives a role only a flavor whose nodeTaints it tolerates and whose nodeLabels "
		   "agree with its nodeSelector and affinity. With none, the job stays suspended.",
	.bad = GPU_QUOTA("8") TAINTED_FLAVOR QUEUED_JOB,
	.good =
		GPU_QUOTA("8") TAINTED_FLAVOR "  tolerations: [{key: spot, operator: Exists}]\n" QUEUED_JOB,
};

static const struct rule queue_stopped = {
	.id = "kueue-queue-on-hold",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "the job's LocalQueue or ClusterQueue has a stopPolicy",
	.why = "A queue on Hold or HoldAndDrain admits nothing until its stopPolicy is None again.",
	.bad = GPU_QUOTA("8") "  stopPolicy: Hold\n" QUEUED_JOB,
	.good = GPU_QUOTA("8") QUEUED_JOB,
};

static const struct rule integration_off = {
	.id = "kueue-integration-off",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "Kueue's configuration in the files does not list this kind of job",
	.why = "Kueue handles only the kinds under integrations.frameworks, and without that list "
		   "only batch Jobs. It ignores the queue label on any other, which then runs outside the "
		   "quota.",
	.bad = KUEUE_HANDLING("batch/job") QUEUED_JOB,
	.good = KUEUE_HANDLING("kubeflow.org/mpijob") QUEUED_JOB,
};

rule_set admission_rules = {&integration_off, &not_covered,   &above_quota,
                            &no_flavor,       &queue_stopped, NULL};

/* Returns whether Kueue handles the job, as far as the files show. */
static bool check_integration(struct review *review, const struct node *queue_name)
{
	const char *framework = review->job->type->kueue.framework;
	if (kueue_integrates(kueue_survey(review)->config, review->job))
		return true;
	report(review, &integration_off, queue_name,
	       "Kueue's configuration does not list %s, so the job runs outside the queue", framework);
	hint(review, "add it to integrations.frameworks, and restart Kueue");
	return false;
}

static void check_absent_queue(struct review *review, const struct node *name)
{
	const struct snapshot *known = review->setting->known;
	const char *namespace = review->object->namespace;
	const struct object *elsewhere = map_get(&kueue_survey(review)->local_queues, name->text);
	if (elsewhere) {
		if (!*namespace || snapshot_find(known, KIND_LOCAL_QUEUE, "", name->text))
			return;
		report(review, &near_miss_reference, name,
		       "the files have LocalQueue \"%s\" in namespace \"%s\", but the job is in \"%s\"",
		       name->text, elsewhere->namespace, namespace);
		hint(review, "a job reaches only the LocalQueues of its own namespace; add one there");
	} else if (snapshot_find(known, KIND_CLUSTER_QUEUE, NULL, name->text)) {
		/* With no LocalQueue in sight, one of the same name may well be kept elsewhere. */
		report(review, &near_miss_reference, name,
		       "\"%s\" is a ClusterQueue, but the label must name a LocalQueue", name->text)
			->severity =
			known->shelves[KIND_LOCAL_QUEUE].objects.count ? SEVERITY_WARNING : SEVERITY_NOTE;
		hint(review, "name a LocalQueue of the job's namespace that points at it");
	} else {
		check_reference(review, name, KIND_LOCAL_QUEUE);
	}
}

static pod_set_list pod_sets_of(struct review *review, const struct node *config)
{
	pod_set_list sets = {0};
	role_span roles = job_known_roles(review->job);
	EACH_AT(role, roles)
		if (role->replicas)
			PUSH(review->arena, sets,
			     (struct pod_set){.role = role,
			                      .total =
			                          kueue_role_total(review->arena, review->setting->known,
			                                           config, review->object->namespace, role)});
	return sets;
}

/* On an idle cluster. With no `cohorts`, the queue borrows from nobody. */
static struct assignment try_admission(struct review *review, const struct cluster_queue *queue,
                                       const struct quota_tree *cohorts)
{
	struct snapshot *trusted = snapshot_new(review->arena);
	snapshot_put(trusted, &queue->meta);
	EACH_AT(group, queue->groups) {
		EACH_AT(quota, group->flavors) {
			const struct object *flavor =
				review_trusted(review, KIND_RESOURCE_FLAVOR, NULL, quota->flavor);
			if (flavor)
				snapshot_put(trusted, flavor);
		}
	}
	struct quota_tree *tree = cohorts ? arena_copy(review->arena, cohorts, sizeof(*cohorts))
	                                  : quota_tree_build(review->arena, trusted);
	tree->arena = review->arena;
	const struct node *config = kueue_survey(review)->config;
	struct flavor_search search = {.arena = review->arena,
	                               .snapshot = trusted,
	                               .release = review_release(review, PROJECT_KUEUE),
	                               .tree = tree,
	                               .places_topology = ANSWER_NO,
	                               .ignores_uncovered = kueue_ignores_uncovered(config)};
	search.queue = quota_queue(search.tree, queue->meta.name);
	return assign_flavors(&search, pod_sets_of(review, config));
}

static void report_uncovered(struct review *review, const struct cluster_queue *queue,
                             const struct assignment *result)
{
	/* A misspelt name, on either side, has a finding of its own. */
	if (resource_meant(result->resource))
		return;
	EACH_AT(group, queue->groups)
		EACH(name, group->covered)
			if (text_equal(resource_meant(name), result->resource) && queue->meta.proposed)
				return;
	const struct limit_range *range =
		limit_range_adding(review->arena, review->setting->known, review->object->namespace,
	                       result->role->spec, result->resource);
	report_key(
		review, &not_covered, demand_node(review, result->role, result->resource),
		"%s requests %s%s, which ClusterQueue \"%s\" does not cover, so it is never admitted",
		result->role->name, result->resource,
		range ? arena_printf(review->arena, " through LimitRange \"%s\"", range->meta.name) : "",
		queue->meta.name);
	hint(review, "add it to the queue's coveredResources and flavors, or %s",
	     range ? "take it out of the LimitRange" : "drop the request");
}

static void report_mismatch(struct review *review, const struct cluster_queue *queue,
                            const struct assignment *result)
{
	const struct node *pod = node_find(review_role_node(review, result->role), "template.spec");
	const struct node *at = node_nearest(pod, "tolerations");
	if (!untolerated_taint(result->flavor->taints, result->role->spec->tolerations)) {
		at = node_nearest(pod, "affinity");
		EACH_CHILD(entry, node_get(pod, "nodeSelector"))
			if (text_contains(result->mismatch, entry->key))
				at = entry;
	}
	report_key(review, &no_flavor, at, "no flavor of ClusterQueue \"%s\" suits %s; for \"%s\", %s",
	           queue->meta.name, result->role->name, result->flavor->meta.name, result->mismatch);
	hint(review, "make the template agree with the nodeLabels and nodeTaints of one flavor");
}

/* Only a queue's own borrowing limits hold whatever members its cohort has outside the files. */
static enum severity excess_severity(struct review *review, const struct cluster_queue *queue,
                                     const struct quota_cell *cell, quantity needed)
{
	if (!queue->parent)
		return SEVERITY_ERROR;
	if (cell->borrowing && needed > quota_ceiling(cell))
		return queue->groups.items[0].flavors.count == 1 ? SEVERITY_ERROR : SEVERITY_WARNING;
	const object_list *members = map_get(&kueue_survey(review)->cohorts, queue->parent);
	return members && members->count > 1 ? SEVERITY_WARNING : SEVERITY_NOTE;
}

static void report_excess(struct review *review, const struct cluster_queue *queue,
                          const struct assignment *result)
{
	const struct quota_cell *cell = result->short_cell;
	quantity needed = claimed_of(result->claims, cell);
	const char *needed_text = quantity_text(review->arena, cell->resource, needed);
	report(review, &above_quota, demand_node(review, NULL, cell->resource),
	       "the job needs %s %s, but ClusterQueue \"%s\" can give at most %s of flavor \"%s\"%s",
	       needed_text, cell->resource, queue->meta.name,
	       quantity_text(review->arena, cell->resource, quota_potential(cell)), cell->flavor,
	       queue->parent ? ", borrowing what the files show" : "")
		->severity = excess_severity(review, queue, cell, needed);
	lender_list lenders = quota_in_unlisted_flavors(review->arena, cell->node, cell->resource);
	if (lenders.count)
		hint(review,
		     "raise that nominalQuota to %s, or list flavor \"%s\", without which the queue cannot "
		     "borrow the cohort's quota in it",
		     needed_text, lenders.items[0].flavor);
	else
		hint(review, "shrink the job, or raise that nominalQuota to %s", needed_text);
}

static void check_fit(struct review *review, const struct cluster_queue *queue)
{
	const struct quota_tree *cohorts = queue->parent ? kueue_survey(review)->quota_tree : NULL;
	struct assignment result = try_admission(review, queue, cohorts);
	if (result.fit == RESOURCE_NOT_COVERED && result.resource)
		report_uncovered(review, queue, &result);
	else if (result.fit == FLAVOR_MISMATCH)
		report_mismatch(review, queue, &result);
	else if (result.fit == QUOTA_NEVER_FITS && (cohorts || !queue->parent))
		report_excess(review, queue, &result);
}

/* A flavor that does not list what its group covers is refused at apply, and says nothing here. */
static bool is_complete(const struct cluster_queue *queue)
{
	EACH_AT(group, queue->groups)
		EACH_AT(quota, group->flavors)
			EACH(name, group->covered)
				if (!resources_find(quota->nominal, name))
					return false;
	return queue->groups.count;
}

void check_admission(struct review *review, const struct node *queue_name)
{
	if (!check_integration(review, queue_name))
		return;
	const struct object *found = snapshot_find(review->setting->known, KIND_LOCAL_QUEUE,
	                                           review->object->namespace, queue_name->text);
	if (!found)
		check_absent_queue(review, queue_name);
	if (!found || found->ambiguous)
		return;
	const struct local_queue *local = AS(local_queue, found);
	const struct cluster_queue *queue =
		AS(cluster_queue, review_trusted(review, KIND_CLUSTER_QUEUE, NULL, local->cluster_queue));
	const struct object *stopped = local->stop_policy            ? found
	                               : queue && queue->stop_policy ? &queue->meta
	                                                             : NULL;
	if (stopped) {
		report(review, &queue_stopped, queue_name, "%s is on hold, so it admits no job",
		       object_title(review->arena, stopped));
		hint(review, "set its stopPolicy to None");
	}
	if (!queue || !is_complete(queue) || !node_is_sound(node_get(review->root, "spec")))
		return;
	check_topology_is_offered(review, queue);
	check_fit(review, queue);
}
