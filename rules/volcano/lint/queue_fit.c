/* A job or a PodGroup against the Volcano queue that it goes to. */

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "rules/model/requests.h"
#include "rules/operator/derive.h"
#include "rules/operator/lint/survey.h"
#include "rules/review/references.h"
#include "rules/review/roles.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"

#define GROUP_IN(queue, amounts) \
	"---\n" EXAMPLE_POD_GROUP "  queue: " queue "\n  minResources: " amounts "\n"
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

static const struct rule above_capability = {
	.id = "gang-exceeds-queue-capability",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the smallest gang of the job needs more than its Queue's capability",
	.why = "The job waits even when the queue is empty. On Volcano v1.5.0 to v1.8.1 a capability "
		   "that lists one device also sets every other to 0 (volcano#3448). For an MPIJob this "
		   "is a warning unless the gang scheduler is known to be on.",
	.bad = EXAMPLE_QUEUE("imaging") "  capability: {cpu: 64}\n" GROUP_IN("imaging", "{cpu: 96}"),
	.good = EXAMPLE_QUEUE("imaging") "  capability: {cpu: 96}\n" GROUP_IN("imaging", "{cpu: 96}"),
};

static const struct rule ignored_role_minimums = {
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

rule_set queue_fit_rules = {&queue_not_leaf, &above_capability, &ignored_role_minimums, NULL};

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

static bool lists_scalar(const struct review *review, resources capability)
{
	EACH_AT(limit, capability)
		if (!text_among(limit->name, "cpu memory") && volcano_counts(review, limit->name))
			return true;
	return false;
}

static bool exceeds(const struct review *review, const struct queue *queue,
                    const struct amount *needed)
{
	const struct amount *limit = resources_find(queue->capability, needed->name);
	bool is_scalar = !text_among(needed->name, "cpu memory");
	if (needed->value <= (limit ? limit->value : 0) || text_equal(needed->name, "pods") ||
	    (!is_scalar && (!limit || limit->value <= 0)))
		return false;
	return (limit || (volcano_scheduler_has(review, CAPABILITY_ZEROES_OTHER_SCALARS) &&
	                  lists_scalar(review, queue->capability))) &&
	       volcano_counts(review, needed->name);
}

/* `written` is the minResources that `needed` comes from, or NULL if it is what the pods request.
 */
static struct finding *check_capability(struct review *review, const struct queue *queue,
                                        resources needed, const struct node *written)
{
	const struct amount *excess = NULL;
	EACH_AT(amount, needed)
		if (exceeds(review, queue, amount) && (!excess || resource_is_extended(amount->name)))
			excess = amount;
	if (!excess)
		return NULL;
	const char *name = excess->name, *amount = quantity_text(review->arena, name, excess->value);
	const struct amount *limit = resources_find(queue->capability, name);
	const struct node *at = written ? node_get(written, name) : demand_node(review, NULL, name);
	struct finding *finding =
		report(review, &above_capability, at, "the gang needs %s %s at once, but queue \"%s\" %s",
	           amount, name, queue->meta.name,
	           limit ? arena_printf(review->arena, "is capped at %s",
	                                quantity_text(review->arena, name, limit->value))
	                 : "omits it, which this release reads as 0 (volcano#3448)");
	hint(review, "shrink the job, or raise the queue's capability to %s %s", amount, name);
	finding->severity = gang_severity(review);
	return finding;
}

static void check_fit(struct review *review, const char *name, resources requested,
                      resources minimum, const struct node *written)
{
	const struct queue *queue = AS(queue, review_trusted(review, KIND_QUEUE, NULL, name));
	for (int level = 0; queue && level < LONGEST_WALK; level++) {
		struct finding *finding = check_capability(review, queue, requested, NULL);
		if (!finding)
			finding = check_capability(review, queue, minimum, written);
		enum answer has_tree = survey_has_hierarchy(volcano_survey(review));
		if (finding && level > 0 && has_tree == ANSWER_UNKNOWN)
			finding->severity = SEVERITY_WARNING;
		if (finding || has_tree == ANSWER_NO)
			return;
		queue = AS(queue, review_trusted(review, KIND_QUEUE, NULL, queue->parent));
	}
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
	if (!uses_volcano || !check_queue_name(review, queue))
		return;
	const char *name = text_or(node_string(queue), "default");
	const struct node *policy = node_at_pointer(review->root, job->policy.pointer);
	if (!review_trusted(review, KIND_QUEUE, NULL, name) ||
	    (policy && policy->flags & NODE_BAD_MEMBER))
		return;
	check_fit(review, name, least_demand(review->arena, job, gang_size(job)),
	          job->policy.min_resources, node_get(policy, "minResources"));
}

static void check_role_minimums(struct review *review, const struct pod_group *group)
{
	quantity sum = 0;
	EACH_AT(role, group->min_task_member)
		sum += role->value / QUANTITY_ONE;
	if (sum <= GREATER(group->min_member, 0))
		return;
	report(review, &ignored_role_minimums, node_nearest(review->root, "spec.minMember"),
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
	report(review, &ignored_role_minimums, own,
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
		check_fit(review, text_or(group->queue, "default"), (resources){0}, group->min_resources,
		          written);
}
