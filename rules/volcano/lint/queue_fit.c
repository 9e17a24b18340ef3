/* A job or a PodGroup against the Volcano queue that it goes to. */

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "rules/operator/lint/survey.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"

#define SMALL_TREE \
	EXAMPLE_QUEUE("physics") "  weight: 1\n---\n" EXAMPLE_QUEUE("plasma") "  parent: physics\n"

static const struct rule queue_not_leaf = {
	.id = "queue-is-not-a-leaf",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a job goes to root, or to a queue that has children",
	.why = "From v1.11 Volcano's webhook refuses such a Volcano Job. Nothing refuses an MPIJob or "
		   "a PodGroup, and with the capacity plugin's hierarchy on, one group in a parent queue "
		   "stops every queue of the cluster. For those it is a warning unless the scheduler's "
		   "ConfigMap is among the files.",
	.bad = SMALL_TREE GROUP_IN("physics", "{cpu: 8}"),
	.good = SMALL_TREE GROUP_IN("plasma", "{cpu: 8}"),
};

static const struct rule ignored_minimums = {
	.id = "ignored-min-task-member",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a gang's minimum is below the sum of its tasks' minimums",
	.why =
		"Volcano then ignores every task's minimum, and starts any pods that make up the gang's. "
		"This holds for a PodGroup's minMember and minTaskMember, and for the minAvailable of a "
		"Volcano Job and its tasks, where a task that sets none counts all its replicas.",
	.bad = EXAMPLE_POD_GROUP "  minMember: 2\n  minTaskMember: {master: 1, worker: 2}\n",
	.good = EXAMPLE_POD_GROUP "  minMember: 3\n  minTaskMember: {master: 1, worker: 2}\n",
};

rule_set queue_fit_rules = {&queue_not_leaf, &ignored_minimums, NULL};

static bool check_leaf(struct review *review, const struct node *at, const char *name)
{
	if (!volcano_webhook_has(review, JOB_NEEDS_LEAF_QUEUE))
		return true;
	const struct volcano_survey *survey = volcano_survey(review);
	const struct family *family = map_get(&survey->families, name);
	const struct object *queue = snapshot_find(review->setting->known, KIND_QUEUE, NULL, name);
	bool has_webhook = review->job && job_project(review->job) == PROJECT_VOLCANO;
	bool is_refused = has_webhook && !review->object->uid;
	if ((!family && !text_equal(name, "root")) || (queue && queue->ambiguous) ||
	    (!is_refused && survey_has_hierarchy(survey) == ANSWER_NO))
		return true;
	struct finding *finding =
		report(review, &queue_not_leaf, at, "queue \"%s\" is a parent, so %s", name,
	           is_refused ? "Volcano refuses the job"
	                      : "a job in it stops every queue under the capacity plugin's hierarchy");
	if (family)
		hint(review, "use a queue with no children, below it or elsewhere; \"%s\" is its child",
		     family->children.items[0]->meta.name);
	else
		hint(review, "use a queue with no children, such as \"default\"");
	finding->stage = is_refused ? AT_WEBHOOK : AT_SCHEDULING;
	if (!is_refused)
		finding->severity = survey->scheduler ? gang_severity(review) : SEVERITY_WARNING;
	return false;
}

/* Returns whether the queue is worth comparing with. */
static bool check_queue_name(struct review *review, const struct node *queue)
{
	return !queue || (node_is_sound(queue) && !check_reference(review, queue, KIND_QUEUE) &&
	                  check_leaf(review, queue, queue->text));
}

static void check_not_local_queue(struct review *review, const struct node *queue)
{
	const struct snapshot *known = review->setting->known;
	if (!queue || label_value(review->object->labels, KUEUE_QUEUE_LABEL) ||
	    !snapshot_find(known, KIND_LOCAL_QUEUE, review->object->namespace, queue->text) ||
	    snapshot_find(known, KIND_QUEUE, NULL, queue->text) || text_equal(queue->text, "default"))
		return;
	report(review, &near_miss_reference, queue,
	       "\"%s\" is a Kueue LocalQueue, but a Volcano Queue is needed here", queue->text);
	hint(review, "Kueue reads only the job's label \"%s: %s\"", KUEUE_QUEUE_LABEL, queue->text);
}

void check_job_queue(struct review *review)
{
	const struct job *job = review->job;
	enum gang_scheduler gang = review_gang(review);
	const struct node *queue = queue_node(review);
	check_not_local_queue(review, queue);
	bool uses_volcano =
		job_always_has_group(job) || gang == GANG_VOLCANO || (gang == GANG_UNKNOWN && queue);
	if (uses_volcano && check_queue_name(review, queue))
		check_job_capability(review);
}

static void check_role_minimums(struct review *review, const struct pod_group *group)
{
	int64_t sum = ignored_role_minimums(group);
	if (!sum)
		return;
	report(review, &ignored_minimums, node_nearest(review->root, "spec.minMember"),
	       "minMember is %lld and minTaskMember adds up to %lld, so Volcano ignores the latter",
	       (long long)group->min_member, (long long)sum);
	hint(review, "raise minMember to %lld", (long long)sum);
}

void check_task_minimums(struct review *review)
{
	const struct node *own = node_find(review->root, "spec.minAvailable");
	long long sum = ignored_task_minimums(review->job);
	if (!sum || !node_is_sound(node_get(review->root, "spec")) || !pod_count_is_known(review))
		return;
	report(review, &ignored_minimums, own,
	       "minAvailable is %lld and the tasks' minimums add up to %lld, so Volcano ignores theirs",
	       (long long)review->job->policy.min_available, sum);
	hint(review, "raise it to %lld, or give the tasks minimums that add up to no more than it",
	     sum);
}

void check_pod_group(struct review *review)
{
	const struct pod_group *group = AS(pod_group, review->object);
	const struct node *spec = node_get(review->root, "spec");
	const struct node *written = node_get(spec, "minResources");
	check_resource_map(review, written, "it is not reserved");
	if (group->meta.kind != KIND_POD_GROUP || !node_is_sound(spec))
		return;
	check_network_topology(review, spec);
	EACH_CHILD(subgroup, node_get(spec, "subGroupPolicy"))
		check_network_topology(review, subgroup);
	check_priority_classes(review);
	if (!group->meta.owner)
		check_role_minimums(review, group);
	if (check_queue_name(review, text_empty(group->queue) ? NULL : node_get(spec, "queue")))
		check_group_capability(review);
}
