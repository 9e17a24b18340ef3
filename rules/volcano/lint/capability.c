/* A gang that its Volcano queue would not take even if it were idle. The model says which. */

#include "core/base/text.h"
#include "rules/operator/derive.h"
#include "rules/operator/lint/survey.h"
#include "rules/review/roles.h"
#include "rules/volcano/hierarchy.h"
#include "rules/volcano/idle_fit.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"

static const struct rule above_capability = {
	.id = "gang-exceeds-queue-capability",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "the smallest gang of the job needs more than its Queue's capability",
	.why = "The job waits even when the queue is empty. On Volcano v1.5.0 to v1.8.1 a capability "
		   "that lists one device also sets every other to 0 (volcano#3448). On v1.4 a queue "
		   "loses every device that its capability omits once its share of the cluster exceeds "
		   "that capability (volcano#1851), which is a warning. For an MPIJob all of this is a "
		   "warning unless the gang scheduler is known to be on.",
	.bad = EXAMPLE_QUEUE("imaging") "  capability: {cpu: 64}\n" GROUP_IN("imaging", "{cpu: 96}"),
	.good = EXAMPLE_QUEUE("imaging") "  capability: {cpu: 96}\n" GROUP_IN("imaging", "{cpu: 96}"),
};

rule_set capability_rules = {&above_capability, NULL};

static const struct queue *queue_named(const struct review *review, const char *name)
{
	return AS(queue, review_trusted(review, KIND_QUEUE, NULL, name));
}

/* One queue that is guaranteed what all the others of that parent are, or NULL. */
static const struct queue *siblings_of(struct review *review, const struct queue *queue)
{
	const struct family *family = map_get(&volcano_survey(review)->families, queue->parent);
	if (!family || !family->total.guarantee.count)
		return NULL;
	struct queue *siblings = NEW(review->arena, struct queue);
	siblings->meta =
		(struct object){.kind = KIND_QUEUE,
	                    .name = arena_printf(review->arena, "beside %s", queue->meta.name),
	                    .namespace = ""};
	siblings->parent = queue->parent;
	siblings->guarantee = resources_add(review->arena, family->total.guarantee,
	                                    resources_times(review->arena, queue->guarantee, -1));
	return siblings;
}

/* The queue and those that bear on it. Returns whether any has a capability. */
static bool add_queues(struct review *review, struct idle_gang *gang, const char *name)
{
	bool is_capped = false;
	const struct queue *queue = queue_named(review, name);
	for (int level = 0; queue && level < LONGEST_WALK; level++) {
		const struct queue *parent = queue_named(review, queue_parent_name(queue));
		const struct queue *siblings = parent ? siblings_of(review, queue) : NULL;
		is_capped |= queue->capability.count > 0;
		PUSH(review->arena, gang->queues, queue);
		if (siblings)
			PUSH(review->arena, gang->queues, siblings);
		queue = parent;
	}
	/* A cycle has its own rule. */
	return is_capped && !queue;
}

/* A limit is handed down the tree, so the lowest may be written above the queue whose test fails.
 */
static const struct queue *limiting_queue(const struct review *review,
                                          const struct idle_misfit *misfit, bool in_tree)
{
	const struct queue *lowest = queue_named(review, misfit->queue);
	const struct amount *least = NULL;
	for (const struct queue *queue = lowest; queue;
	     queue = in_tree ? queue_named(review, queue_parent_name(queue)) : NULL) {
		const struct amount *limit = resources_find(queue->capability, misfit->row.resource);
		/* No cpu or memory means no limit. */
		if (!limit || (limit->value <= 0 && text_among(limit->name, "cpu memory")))
			continue;
		if (!least || limit->value < least->value) {
			least = limit;
			lowest = queue;
		}
	}
	return lowest;
}

static const char *limit_text(const struct review *review, const struct idle_misfit *misfit,
                              bool is_listed, bool is_guaranteed_away)
{
	const char *resource = misfit->row.resource;
	const char *limit =
		quantity_text(review->arena, resource, quantity_of_units(misfit->row.limit));
	if (is_guaranteed_away)
		return arena_printf(review->arena, "has %s left beside the guarantees of others", limit);
	if (is_listed)
		return arena_printf(review->arena, "is capped at %s", limit);
	if (misfit->fits_a_small_cluster)
		return "omits it, which this release reads as 0 once the queue's share of the cluster "
			   "exceeds its capability (volcano#1851)";
	return volcano_scheduler_has(review, OMITTED_CAPABILITY_IS_ZERO)
	           ? "omits it, which this release reads as 0 (volcano#1851)"
	           : "omits it, which this release reads as 0 (volcano#3448)";
}

static struct finding *report_misfit(struct review *review, const struct idle_misfit *misfit,
                                     const struct node *written, bool in_tree)
{
	const struct queue *queue = limiting_queue(review, misfit, in_tree);
	const char *name = misfit->row.resource;
	const char *amount = quantity_text(review->arena, name, quantity_of_units(misfit->row.wanted));
	const struct amount *listed = resources_find(queue->capability, name);
	bool is_guaranteed_away = listed && listed->value > quantity_of_units(misfit->row.limit);
	const struct node *at = misfit->at_enqueue ? node_get(written, name) : NULL;
	struct finding *finding =
		report(review, &above_capability, at || !review->job ? at : demand_node(review, NULL, name),
	           "the gang needs %s %s at once, but queue \"%s\" %s", amount, name, queue->meta.name,
	           limit_text(review, misfit, listed, is_guaranteed_away));
	if (is_guaranteed_away)
		hint(review,
		     "shrink the job, raise the capability of \"%s\", or lower the guarantees below it",
		     queue->meta.name);
	else if (!listed)
		hint(review, "add at least %s %s to the queue's capability", amount, name);
	else
		hint(review, "shrink the job, or raise the queue's capability to %s %s", amount, name);
	finding->severity = misfit->fits_a_small_cluster ? SEVERITY_WARNING : gang_severity(review);
	return finding;
}

/* `written` is the minResources of the manifest, or NULL. */
static void check_gang(struct review *review, struct idle_gang *gang, const struct node *written)
{
	const struct volcano_survey *survey = volcano_survey(review);
	gang->release = review_release(review, PROJECT_VOLCANO);
	/* With no configuration in sight, what a tree takes a flat queue takes too. */
	struct idle_misfit in_tree = {0};
	if (survey->with_tree && gang->queues.count > 1) {
		in_tree = idle_misfit(survey->with_tree, gang);
		if (!in_tree.queue)
			return;
	}
	struct idle_misfit misfit =
		idle_misfit(survey->scheduler ? survey->scheduler : survey->flat, gang);
	if (misfit.queue)
		report_misfit(review, &misfit, written, survey_has_hierarchy(survey) == ANSWER_YES);
	else if (in_tree.queue)
		report_misfit(review, &in_tree, written, true)->severity = SEVERITY_WARNING;
}

/* A controller adds up the pods of the highest priority first. */
static bool minimum_is_known(const struct review *review, const struct pod_group *group)
{
	const struct job *job = review->job;
	if (job->policy.min_resources.items || group->min_member >= job_pod_count(job))
		return true;
	EACH_AT(role, job->roles)
		if (role->spec->priority_class &&
		    !review_trusted(review, KIND_PRIORITY_CLASS, NULL, role->spec->priority_class))
			return false;
	return pod_count_is_known(review);
}

static const char *queue_of(const struct review *review, const struct pod_group *group)
{
	const char *stored =
		review->job && job_always_has_group(review->job)
			? NULL
			: volcano_stored_queue(review->setting->known, review_release(review, PROJECT_VOLCANO),
	                               review->object->namespace);
	return text_or(group->queue, text_or(stored, "default"));
}

void check_job_capability(struct review *review)
{
	const struct job *job = review->job;
	const struct snapshot *known = review->setting->known;
	const struct node *policy = review->policy;
	if (!known->shelves[KIND_QUEUE].objects.count || (policy && policy->flags & NODE_BAD_MEMBER))
		return;
	const struct pod_group *group =
		derive_pod_group(review->arena, known, job, review_job_release(review));
	struct idle_gang gang = {.size = group->min_member};
	if (!add_queues(review, &gang, queue_of(review, group)))
		return;
	if (minimum_is_known(review, group))
		gang.min_resources = group->min_resources;
	EACH_AT(role, job->roles)
		if (role->replicas > 0)
			PUSH(review->arena, gang.pods,
			     (struct idle_pods){derive_stored_spec(review->arena, known, job, role),
			                        role->replicas});
	check_gang(review, &gang, node_get(policy, "minResources"));
}

void check_group_capability(struct review *review)
{
	const struct pod_group *group = AS(pod_group, review->object);
	struct idle_gang gang = {.min_resources = group->min_resources};
	if (add_queues(review, &gang, queue_of(review, group)))
		check_gang(review, &gang, node_find(review->root, "spec.minResources"));
}
