/* What Volcano's webhook demands of one Queue by itself. */

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/review/plausible.h"
#include "rules/review/references.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/webhook_switches.h"

#define PATH_ANNOTATION "volcano.sh/hierarchy"
#define WEIGHTS_ANNOTATION "volcano.sh/hierarchy-weights"
#define QUEUE_WEIGHING(weights) \
	EXAMPLE_QUEUE("dev, annotations: {" PATH_ANNOTATION ": root/eng/dev,\n  " WEIGHTS_ANNOTATION \
	              ": " weights "}") \
	"  weight: 1\n"

static const struct rule bad_amount = {
	.id = "bad-queue-amount",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Queue has a negative amount or weight, or a fraction of a device",
	.why = "Volcano's webhook refuses a negative weight in every release, and these amounts from "
		   "v1.14.",
	.bad = EXAMPLE_QUEUE("research") "  capability: {nvidia.com/gpu: \"0.5\"}\n",
	.good = EXAMPLE_QUEUE("research") "  capability: {nvidia.com/gpu: 1}\n",
};

static const struct rule shares_out_of_order = {
	.id = "queue-shares-out-of-order",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Queue's guarantee is above its deserved, or its deserved above its capability",
	.why = "Volcano's webhook checks this from v1.13. From v1.14 a guarantee needs a deserved "
		   "amount beside it, even under the proportion plugin, which never reads it. In v1.13.0 "
		   "to v1.14.1 a resource that the capability omits counts as 0.",
	.bad = EXAMPLE_QUEUE("research") "  guarantee:\n    resource: {cpu: 8}\n",
	.good =
		EXAMPLE_QUEUE("research") "  guarantee:\n    resource: {cpu: 8}\n  deserved: {cpu: 8}\n",
};

static const struct rule bad_hierarchy_annotation = {
	.id = "bad-hierarchy-annotation",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Queue's annotations for hierarchical drf do not agree",
	.why = "Volcano's webhook wants one positive weight for each level of the path, and refuses a "
		   "queue whose path lies above that of a queue that exists. The latter depends on the "
		   "order of applying, and is a warning.",
	.bad = QUEUE_WEIGHING("1/2"),
	.good = QUEUE_WEIGHING("1/2/3"),
};

static const struct rule protected_root = {
	.id = "root-queue-is-protected",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "the manifest changes the amounts of the root queue",
	.why = "The scheduler creates root, so applying it is an update. From v1.14.2 the webhook "
		   "refuses a change to its capability, deserved or guarantee, unless it runs with "
		   "--enable-root-queue-protection=false. For a file, which may repeat what the cluster "
		   "has, this is a warning.",
	.bad = EXAMPLE_QUEUE("root") "  capability: {cpu: 64}\n",
	.good = EXAMPLE_QUEUE("research") "  parent: root\n  capability: {cpu: 64}\n",
};

rule_set queue_rules = {&bad_amount, &shares_out_of_order, &bad_hierarchy_annotation,
                        &protected_root, NULL};

static const char *const amount_paths[] = {"spec.capability", "spec.deserved",
                                           "spec.guarantee.resource"};

bool volcano_counts(const struct review *review, const char *resource)
{
	struct dimensions dimensions = dimensions_new();
	struct volcano_rules rules = {volcano_switches(review_release(review, PROJECT_VOLCANO)), 0,
	                              &dimensions};
	const struct amount one = {resource, QUANTITY_ONE};
	struct vector counted = volcano_vector(&rules, (resources){&one, 1});
	return counted.scalars || counted.at[DIM_CPU] > 0 || counted.at[DIM_MEMORY] > 0;
}

const struct amount *first_uncovered(const struct review *review, resources outer, resources inner)
{
	if (!inner.count)
		return NULL;
	struct dimensions dimensions = dimensions_new();
	struct volcano_rules rules = {volcano_switches(review_release(review, PROJECT_VOLCANO)), 0,
	                              &dimensions};
	struct vector within = volcano_vector(&rules, inner), around = volcano_vector(&rules, outer);
	uint64_t uncovered = vector_uncovered(&around, &within);
	EACH_AT(amount, inner)
		EACH_DIMENSION(d, uncovered)
			if (text_equal(dimensions.names[d], amount->name))
				return amount;
	return NULL;
}

const struct node *queue_amount_node(const struct review *review, const char *path,
                                     const char *resource)
{
	const struct node *entry = node_get(node_find(review->root, path), resource);
	return entry ? entry : node_nearest(review->root, path);
}

static bool check_name(struct review *review, const struct node *entry)
{
	const char *bare = quota_resource(entry->key);
	if (check_resource_spelling(review, entry, entry->key, "Volcano ignores it"))
		return false;
	if (bare != entry->key) {
		report_key(review, &unknown_resource, entry,
		           "\"%s\" is a ResourceQuota's name, which no pod in a queue is charged for",
		           entry->key);
		hint(review, "write \"%s\"", bare);
		return false;
	}
	if (strchr(bare, '/') || text_starts(bare, "hugepages-") ||
	    text_starts(bare, "attachable-volumes-") ||
	    text_among(bare, "cpu memory pods ephemeral-storage"))
		return true;
	report_key(review, &unknown_resource, entry,
	           "\"%s\" is not a resource that Volcano counts, so it is ignored", bare);
	hint(review, "use the name that pods request, such as nvidia.com/gpu");
	return false;
}

/* Returns whether the name and the amount look right. */
static bool check_entry(struct review *review, const struct node *entry)
{
	quantity value;
	size_t before = review->findings.count;
	if (!node_is_sound(entry) || !quantity_of_node(entry, &value))
		return true;
	bool is_whole = resource_is_extended(entry->key) || text_equal(entry->key, "pods");
	if ((value < 0 || (is_whole && value % QUANTITY_ONE)) &&
	    volcano_webhook_has(review, CHECKS_QUEUE_QUANTITIES)) {
		report(review, &bad_amount, entry, "%s is %s, so Volcano refuses the queue", entry->key,
		       value < 0 ? "negative" : "not a whole number");
		hint(review, value < 0 ? "use 0 or more; leave it out for no limit" : "round it");
	} else if (check_name(review, entry)) {
		check_amount(review, entry->key, entry);
	}
	return review->findings.count == before;
}

/* Returns whether it reported. */
static bool report_order(struct review *review, const struct amount *inner, const char *inner_path,
                         resources outer, const char *outer_name)
{
	if (!inner)
		return false;
	const struct amount *limit = resources_find(outer, inner->name);
	const char *inner_name = text_contains(inner_path, "guarantee") ? "guarantee" : "deserved";
	const char *amount = quantity_text(review->arena, inner->name, inner->value);
	report(review, &shares_out_of_order, queue_amount_node(review, inner_path, inner->name),
	       "%s has %s %s but %s has %s, so Volcano refuses the queue", inner_name, amount,
	       inner->name, outer_name,
	       limit ? quantity_text(review->arena, limit->name, limit->value) : "none");
	hint(review, "give spec.%s at least %s %s, or lower %s", outer_name, amount, inner->name,
	     inner_name);
	return true;
}

static const struct amount *first_above(resources outer, resources inner, bool must_be_listed)
{
	EACH_AT(amount, inner) {
		const struct amount *limit = resources_find(outer, amount->name);
		if (limit ? amount->value > limit->value : must_be_listed)
			return amount;
	}
	return NULL;
}

static void check_order(struct review *review, const struct queue *queue)
{
	const struct amount *undeserved = NULL, *over = NULL, *overpromised = NULL;
	if (volcano_webhook_has(review, COMPARES_LISTED_NAMES)) {
		undeserved = first_above(queue->deserved, queue->guarantee, true);
		over = first_above(queue->capability, queue->deserved, false);
	}
	if (volcano_webhook_has(review, CAPABILITY_COVERS_EVERY_SHARE) && queue->capability.count) {
		over = first_uncovered(review, queue->capability, queue->deserved);
		overpromised = first_uncovered(review, queue->capability, queue->guarantee);
	}
	if (volcano_webhook_has(review, DESERVED_ALWAYS_COVERS_GUARANTEE) ||
	    (volcano_webhook_has(review, DESERVED_COVERS_GUARANTEE_IF_SET) && queue->deserved.count))
		undeserved = first_uncovered(review, queue->deserved, queue->guarantee);
	if (!report_order(review, over, "spec.deserved", queue->capability, "capability") &&
	    !report_order(review, overpromised, "spec.guarantee.resource", queue->capability,
	                  "capability"))
		report_order(review, undeserved, "spec.guarantee.resource", queue->deserved, "deserved");
}

static size_t count_levels(const char *path)
{
	size_t levels = 1;
	for (; *path; path++)
		levels += *path == '/';
	return levels;
}

static bool weights_are_positive(const char *weights)
{
	for (char *end;; weights = end + 1) {
		if (strtod(weights, &end) <= 0 || (*end && *end != '/'))
			return false;
		if (!*end)
			return true;
	}
}

static void check_path_is_leaf(struct review *review, const struct node *at, const char *path)
{
	object_list queues = review->setting->known->shelves[KIND_QUEUE].objects;
	if (volcano_webhook_has(review, PATHS_COMPARE_BY_LEVEL))
		path = arena_printf(review->arena, "%s/", path);
	for (size_t i = 0; i < queues.count && queues.count <= MOST_NEAR_CANDIDATES; i++) {
		const struct object *other = queues.items[i];
		const char *other_path = label_value(other->annotations, PATH_ANNOTATION);
		if (other->ambiguous || !text_starts(other_path, path) ||
		    text_equal(other->name, review->object->name))
			continue;
		report(review, &bad_hierarchy_annotation, at,
		       "the path of queue \"%s\", \"%s\", starts with this one", other->name, other_path)
			->severity = other->uid ? SEVERITY_ERROR : SEVERITY_WARNING;
		hint(review, "only the leaves of the tree are queues; give this one a path of its own");
		return;
	}
}

static void check_drf_annotations(struct review *review)
{
	const struct node *annotations = node_find(review->root, "metadata.annotations");
	const struct node *path_node = node_get(annotations, PATH_ANNOTATION);
	const struct node *weights_node = node_get(annotations, WEIGHTS_ANNOTATION);
	const char *path = text_or(node_string(path_node), "");
	const char *weights = text_or(node_string(weights_node), "");
	if ((!*path && !*weights) || !node_is_sound(annotations))
		return;
	if (count_levels(path) != count_levels(weights) || !weights_are_positive(weights)) {
		report(review, &bad_hierarchy_annotation, weights_node ? weights_node : path_node,
		       "the weights \"%s\" are not one positive number for each level of \"%s\"", weights,
		       path);
		hint(review, "write %s as %zu numbers with \"/\" between them", WEIGHTS_ANNOTATION,
		     count_levels(path));
	} else if (*path) {
		check_path_is_leaf(review, path_node, path);
	}
}

static bool same_amounts(resources a, resources b)
{
	return !first_above(a, b, true) && !first_above(b, a, true);
}

static void check_root(struct review *review, const struct queue *root)
{
	static const struct queue as_created;
	const struct queue *stored =
		AS(queue, snapshot_find(review->setting->known, KIND_QUEUE, NULL, "root"));
	bool is_live = stored && stored->meta.uid;
	if (!is_live)
		stored = root->meta.uid ? root : &as_created;
	const bool unchanged[] = {same_amounts(root->capability, stored->capability),
	                          same_amounts(root->deserved, stored->deserved),
	                          same_amounts(root->guarantee, stored->guarantee)};
	for (size_t i = 0; i < ARRAY_SIZE(unchanged); i++) {
		if (unchanged[i])
			continue;
		report_key(review, &protected_root, node_nearest(review->root, amount_paths[i]),
		           "Volcano %s refuses a change to %s of the root queue",
		           volcano_release_text(review), amount_paths[i])
			->severity = is_live ? SEVERITY_ERROR : SEVERITY_WARNING;
		hint(review, "set the limits on the queues below root");
		return;
	}
}

void check_queue(struct review *review)
{
	const struct queue *queue = AS(queue, review->object);
	const struct node *spec = node_get(review->root, "spec"), *weight = node_get(spec, "weight");
	bool names_are_right = true;
	for (size_t i = 0; i < ARRAY_SIZE(amount_paths); i++) {
		const struct node *map = node_find(review->root, amount_paths[i]);
		EACH_CHILD(entry, node_is(map, NODE_MAP) ? map : NULL)
			names_are_right &= check_entry(review, entry);
	}
	if (node_integer(weight, 0) < 0 && node_is_sound(weight)) {
		report(review, &bad_amount, weight, "weight is negative, so Volcano refuses the queue");
		hint(review, "use 1 or more");
	}
	check_drf_annotations(review);
	if (!node_is_sound(spec))
		return;
	/* A wrong name or unit would be reported again as a broken order, unless a patch is judged. */
	if (!names_are_right && !queue->meta.uid)
		return;
	check_order(review, queue);
	if (text_equal(queue->meta.name, "root") && volcano_webhook_has(review, PROTECTS_ROOT))
		check_root(review, queue);
	check_queue_tree(review);
	check_queue_effects(review);
}
