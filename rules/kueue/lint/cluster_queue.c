/* ClusterQueues, Cohorts and ResourceFlavors, each by itself. */

#include "core/base/text.h"
#include "rules/admission/resource_quota.h"
#include "rules/kueue/lint/checks.h"
#include "rules/kueue/lint/webhook_switches.h"
#include "rules/review/choices.h"
#include "rules/review/names.h"
#include "rules/review/plausible.h"
#include "rules/review/references.h"

enum { MOST_NAMES = 256, MOST_GROUP_QUOTAS = 512 };

static const struct rule bad_group = {
	.id = "bad-resource-group",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "the resource groups of a ClusterQueue or Cohort do not fit together",
	.why = "A resource and a flavor each belong to one group only, and every flavor lists its "
		   "group's coveredResources in the same order. An admission check's onFlavors names "
		   "flavors of this queue. Kueue's webhook refuses anything else.",
	.bad = EXAMPLE_CLUSTER_QUEUE(
		"cpu, memory") "[{name: memory, nominalQuota: 64Gi}, {name: cpu, nominalQuota: 16}]\n",
	.good = EXAMPLE_CLUSTER_QUEUE(
		"cpu, memory") "[{name: cpu, nominalQuota: 16}, {name: memory, nominalQuota: 64Gi}]\n",
};

static const struct rule bad_quota = {
	.id = "bad-kueue-quota",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a quota is negative, or lends what it cannot",
	.why = "Borrowing and lending limits need a cohort, or for a Cohort a parent. A ClusterQueue "
		   "cannot lend more than its nominalQuota. No quota or fair sharing weight is negative.",
	.bad = EXAMPLE_CLUSTER_QUEUE("cpu") "[{name: cpu, nominalQuota: 16, lendingLimit: 8}]\n",
	.good = EXAMPLE_CLUSTER_QUEUE(
		"cpu") "[{name: cpu, nominalQuota: 16, lendingLimit: 8}]\n  cohortName: all\n",
};

static const struct rule bad_selector = {
	.id = "bad-kueue-selector",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a namespaceSelector, or a flavor's labels or taints, are not valid",
	.why = "The CRDs take any string here, and Kueue's webhook then applies the rules of "
		   "Kubernetes labels. A flavor has each pair of taint key and effect once.",
	.bad = EXAMPLE_KUEUE("ResourceFlavor", "a100") "  nodeLabels: {gpu: \"a100, h100\"}\n",
	.good = EXAMPLE_KUEUE("ResourceFlavor", "a100") "  nodeLabels: {gpu: a100}\n",
};

static const struct rule no_namespace_selector = {
	.id = "cluster-queue-selects-no-namespace",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a ClusterQueue has no namespaceSelector, so it admits nothing",
	.why = "An absent selector matches no namespace, and an empty one matches all. The queue "
		   "reports itself as active either way. A queue that only lends to its cohort can do "
		   "without.",
	.bad = EXAMPLE_KUEUE("ClusterQueue", "shared") "  queueingStrategy: StrictFIFO\n",
	.good = EXAMPLE_KUEUE("ClusterQueue", "shared") "  namespaceSelector: {}\n",
};

rule_set cluster_queue_rules = {&bad_group, &bad_quota, &bad_selector, &no_namespace_selector,
                                NULL};

/* Returns whether the node is a quantity that is not negative. */
static bool check_sign(struct review *review, const struct node *amount, quantity *value)
{
	if (!node_is_sound(amount) || !quantity_of_node(amount, value))
		return false;
	if (*value >= 0)
		return true;
	report(review, &bad_quota, amount, "%s is negative, so Kueue refuses it", amount->key);
	hint(review, "use 0 or more");
	return false;
}

static void check_limit(struct review *review, const struct node *row, const char *field,
                        const quantity *most)
{
	const struct node *limit = node_get(row, field), *spec = node_get(review->root, "spec");
	bool is_cohort = review->object->kind == KIND_COHORT;
	quantity value;
	if (!check_sign(review, limit, &value))
		return;
	if (!AS(cluster_queue, review->object)->parent && node_is_sound(spec)) {
		report_key(review, &bad_quota, limit, "%s needs a %s, so Kueue refuses it", field,
		           is_cohort ? "parent cohort" : "cohort");
		hint(review, "remove it, or set spec.%s",
		     is_cohort                                           ? "parentName"
		     : text_ends(review->object->api_version, "v1beta1") ? "cohort"
		                                                         : "cohortName");
	} else if (most && !is_cohort && value > *most) {
		report(review, &bad_quota, limit, "%s is above the nominalQuota of %s", field,
		       quantity_text(review->arena, text_or(node_text(row, "name"), ""), *most));
		hint(review, "lower it, or remove it to lend everything");
	}
}

static void check_flavor_quotas(struct review *review, const struct node *flavor,
                                const struct node *covered)
{
	const struct node *rows = node_get(flavor, "resources");
	bool is_in_step = node_count(rows) == node_count(covered) && node_is_sound(covered);
	const struct node *expected = node_first(covered);
	EACH_CHILD(row, rows) {
		const struct node *name = node_get(row, "name"), *nominal = node_get(row, "nominalQuota");
		if (is_in_step && expected && node_string(name) && node_string(expected) &&
		    !text_equal(name->text, expected->text)) {
			report(review, &bad_group, name,
			       "flavor \"%s\" lists \"%s\" where coveredResources has \"%s\"",
			       text_or(node_text(flavor, "name"), ""), name->text, expected->text);
			hint(review, "list the same resources as coveredResources, in the same order");
			is_in_step = false;
		}
		expected = expected ? expected->next : NULL;
		quantity quota;
		bool has_quota = check_sign(review, nominal, &quota);
		if (has_quota && node_string(name))
			check_amount(review, name->text, nominal);
		check_limit(review, row, "borrowingLimit", NULL);
		check_limit(review, row, "lendingLimit", has_quota ? &quota : NULL);
	}
}

static void check_once(struct review *review, const struct node *name, const char *what,
                       struct map *seen)
{
	if (!node_string(name))
		return;
	if (map_get(seen, name->text) && node_is_sound(name->parent)) {
		report(review, &bad_group, name, "%s \"%s\" is listed twice, so Kueue refuses it", what,
		       name->text);
		hint(review, "keep each %s in one resource group", what);
	}
	map_put(review->arena, seen, name->text, name);
}

static void check_covered_name(struct review *review, const struct node *name)
{
	const char *fault = qualified_name_fault(name->text);
	if (fault) {
		report(review, &bad_group, name, "resource \"%s\" %s", name->text, fault);
		hint(review, "list each resource by itself, as pods request it");
	} else if (quota_resource(name->text) != name->text) {
		report(review, &unknown_resource, name,
		       "\"%s\" is a ResourceQuota's name, so it covers no request", name->text);
		hint(review, "write \"%s\"", quota_resource(name->text));
	} else {
		check_resource_spelling(review, name, name->text, "it covers no request");
	}
}

static void check_size(struct review *review, const struct node *at, size_t count, size_t most,
                       const char *what)
{
	if (count <= most || !kueue_webhook_has(review, LIMITS_QUOTA_TOTALS) ||
	    review->object->kind != KIND_CLUSTER_QUEUE)
		return;
	report_key(review, &bad_group, at, "there are %zu %s, and Kueue allows %zu", count, what, most);
	hint(review, "split the ClusterQueue");
}

static void check_on_flavors(struct review *review, const struct node *spec,
                             const struct map *flavors)
{
	if (!kueue_webhook_has(review, CHECKS_ON_FLAVORS) || !node_is_sound(spec))
		return;
	EACH_CHILD(check, node_find(spec, "admissionChecksStrategy.admissionChecks")) {
		EACH_CHILD(name, node_get(check, "onFlavors")) {
			if (!node_string(name) || map_get(flavors, name->text))
				continue;
			/* An update that leaves the list alone is let through. */
			report(review, &bad_group, name, "\"%s\" is not a flavor of this ClusterQueue",
			       name->text)
				->severity = review->object->uid ? SEVERITY_WARNING : SEVERITY_ERROR;
			hint(review, "name a flavor from resourceGroups, or remove onFlavors to check all");
		}
	}
}

static void check_groups(struct review *review, const struct node *spec)
{
	const struct node *groups = node_get(spec, "resourceGroups");
	struct map resources_seen = {0}, flavors_seen = {0};
	EACH_CHILD(group, groups) {
		const struct node *covered = node_get(group, "coveredResources");
		size_t before = review->findings.count;
		EACH_CHILD(name, covered) {
			check_once(review, name, "resource", &resources_seen);
			if (node_string(name) && node_is_sound(name))
				check_covered_name(review, name);
		}
		bool names_are_right = review->findings.count == before || review->object->uid;
		const struct node *flavors = node_get(group, "flavors");
		EACH_CHILD(flavor, flavors) {
			check_once(review, node_get(flavor, "name"), "flavor", &flavors_seen);
			check_flavor_quotas(review, flavor, names_are_right ? covered : NULL);
		}
		check_size(review, flavors, node_count(flavors) * node_count(covered), MOST_GROUP_QUOTAS,
		           "quotas in this group");
	}
	check_size(review, groups, resources_seen.count, MOST_NAMES, "resources");
	check_size(review, groups, flavors_seen.count, MOST_NAMES, "flavors");
	check_on_flavors(review, spec, &flavors_seen);
}

void check_cluster_queue(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec");
	quantity weight;
	check_groups(review, spec);
	check_sign(review, node_find(spec, "fairSharing.weight"), &weight);
	if (review->object->kind != KIND_CLUSTER_QUEUE)
		return;
	check_label_selector(review, &bad_selector, node_get(spec, "namespaceSelector"),
	                     "the namespaceSelector");
	if (surely_lacks(spec, "namespaceSelector")) {
		report_key(
			review, &no_namespace_selector, node_nearest(spec, "namespaceSelector"),
			"the ClusterQueue has no namespaceSelector, so it admits jobs from no namespace");
		hint(review, "write \"namespaceSelector: {}\" to admit from all");
	}
}

static void check_taint(struct review *review, const struct node *taint, struct map *seen)
{
	const char *key = node_text(taint, "key"), *value = node_text(taint, "value");
	const char *key_fault = qualified_name_fault(key), *value_fault = label_value_fault(value);
	const char *pair =
		arena_printf(review->arena, "%s:%s", key, text_or(node_text(taint, "effect"), ""));
	if (key_fault || value_fault) {
		report(review, &bad_selector, node_get(taint, key_fault ? "key" : "value"),
		       "the taint's %s \"%s\" %s", key_fault ? "key" : "value", key_fault ? key : value,
		       key_fault ? key_fault : value_fault);
		hint(review, "write the key, the value and the effect as separate fields");
	} else if (map_get(seen, pair)) {
		report(review, &bad_selector, taint, "the taint \"%s\" is listed twice", pair);
		hint(review, "keep one of them");
	}
	map_put(review->arena, seen, pair, taint);
}

void check_resource_flavor(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec");
	struct map seen = {0};
	check_label_map(review, &bad_selector, node_get(spec, "nodeLabels"), "nodeLabels");
	EACH_CHILD(taint, node_get(spec, "nodeTaints"))
		if (node_is_sound(taint) && node_text(taint, "key"))
			check_taint(review, taint, &seen);
}
