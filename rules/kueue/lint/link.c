/* Kueue's objects against the others that they name. */

#include "core/base/text.h"
#include "rules/kueue/lint/checks.h"
#include "rules/kueue/lint/survey.h"
#include "rules/review/references.h"

#define QUEUES_SELECTING(namespace) \
	EXAMPLE_KUEUE("ClusterQueue", "waves") \
	"  namespaceSelector:\n    matchLabels: {" NAMESPACE_NAME_LABEL \
	": " namespace "}\n---\n" EXAMPLE_KUEUE( \
		"LocalQueue", "runs, namespace: acoustics") "  clusterQueue: waves\n"
#define COHORTS_UNDER(parent) \
	EXAMPLE_KUEUE("Cohort", "science") \
	"  parentName: " parent "\n---\n" EXAMPLE_KUEUE("Cohort", "physics") "  parentName: science\n"

static const struct rule namespace_excluded = {
	.id = "namespace-not-selected-by-queue",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a LocalQueue points at a ClusterQueue that excludes its namespace",
	.why = "Both queues report themselves as active, and no job sent to the LocalQueue is ever "
		   "admitted. Labels other than the namespace's name are judged only if the Namespace is "
		   "among the files, and give a warning, since others may add labels to it.",
	.bad = QUEUES_SELECTING("seismic"),
	.good = QUEUES_SELECTING("acoustics"),
};

static const struct rule cohort_cycle = {
	.id = "cohort-cycle",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a Cohort is its own ancestor",
	.why = "Kueue accepts the cycle, and then admits nothing in any ClusterQueue below it, while "
		   "those queues still report themselves as active.",
	.bad = COHORTS_UNDER("physics"),
	.good = COHORTS_UNDER("campus"),
};

rule_set kueue_link_rules = {&namespace_excluded, &cohort_cycle, NULL};

static const struct node *parent_node(const struct review *review)
{
	EACH_CHILD(field, node_get(review->root, "spec"))
		if (text_among(field->key, "cohortName cohort parentName parent") && node_string(field))
			return field;
	return NULL;
}

/* Of the cohorts of one cycle, the first by name reports it. */
static void check_cycle(struct review *review, const struct cluster_queue *cohort)
{
	const char *name = cohort->meta.name;
	for (int depth = 0; cohort && depth < LONGEST_WALK; depth++) {
		if (text_equal(cohort->parent, name)) {
			report(review, &cohort_cycle, parent_node(review),
			       "cohort \"%s\" is its own ancestor, so no queue below it admits anything", name);
			hint(review, "remove the parent of the cohort that should be the root");
			return;
		}
		cohort = AS(cluster_queue, review_trusted(review, KIND_COHORT, NULL, cohort->parent));
		if (cohort && cohort->meta.proposed && text_compare(cohort->meta.name, name) < 0)
			return;
	}
}

/* A cohort needs no object, so a misspelt name makes a new cohort with one member. */
static void check_cohort_name(struct review *review, const char *name)
{
	const struct kueue_survey *survey = kueue_survey(review);
	const object_list *members = map_get(&survey->cohorts, name);
	const struct node *at = parent_node(review);
	if (!members || members->count > 1 || survey->cohort_names.count > MOST_NEAR_CANDIDATES ||
	    snapshot_find(review->setting->known, KIND_COHORT, NULL, name) ||
	    check_reference(review, at, KIND_COHORT))
		return;
	bool is_earlier = true;
	EACH(other, survey->cohort_names) {
		is_earlier &= !text_equal(other, name);
		const object_list *others = map_get(&survey->cohorts, other);
		if ((!is_earlier && others->count == 1) || !is_slip_for(name, other))
			continue;
		report(review, &near_miss_reference, at,
		       "nothing else in the files is in cohort \"%s\", so it shares no quota", name);
		hint(review, "did you mean \"%s\"?", other);
		return;
	}
}

void check_cluster_queue_links(struct review *review)
{
	const struct cluster_queue *queue = AS(cluster_queue, review->object);
	const struct node *spec = node_get(review->root, "spec");
	EACH_CHILD(group, node_get(spec, "resourceGroups"))
		EACH_CHILD(flavor, node_get(group, "flavors"))
			check_reference(review, node_get(flavor, "name"), KIND_RESOURCE_FLAVOR);
	EACH_CHILD(name, node_get(spec, "admissionChecks"))
		check_reference(review, name, KIND_ADMISSION_CHECK);
	EACH_CHILD(check, node_find(spec, "admissionChecksStrategy.admissionChecks"))
		check_reference(review, node_get(check, "name"), KIND_ADMISSION_CHECK);
	if (!queue->parent || !node_is_sound(parent_node(review)))
		return;
	check_cohort_name(review, queue->parent);
	if (queue->meta.kind == KIND_COHORT)
		check_cycle(review, queue);
}

void check_local_queue_links(struct review *review)
{
	const struct node *name = node_find(review->root, "spec.clusterQueue");
	const char *namespace = review->object->namespace;
	check_reference(review, name, KIND_CLUSTER_QUEUE);
	const struct cluster_queue *queue =
		AS(cluster_queue, review_trusted(review, KIND_CLUSTER_QUEUE, NULL, node_string(name)));
	if (!queue || !*namespace)
		return;
	const struct object *home = review_trusted(review, KIND_NAMESPACE, NULL, namespace);
	EACH_AT(requirement, queue->namespace_selector) {
		bool by_name = text_equal(requirement->key, NAMESPACE_NAME_LABEL);
		if ((!by_name && !home) ||
		    !text_among(requirement->operator_name, "In NotIn Exists DoesNotExist") ||
		    requirement_holds(requirement,
		                      by_name ? namespace : label_value(home->labels, requirement->key)))
			continue;
		report(review, &namespace_excluded, node_find(review->root, "metadata.namespace"),
		       "ClusterQueue \"%s\" admits only namespaces with %s, which leaves out \"%s\"",
		       queue->meta.name, requirement_text(review->arena, requirement), namespace)
			->severity = by_name ? SEVERITY_ERROR : SEVERITY_WARNING;
		hint(review, "widen its namespaceSelector, or %s",
		     by_name ? "move the LocalQueue" : "label the Namespace");
		return;
	}
}
