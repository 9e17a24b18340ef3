/* The syntax of what places a pod: node selector, affinity, tolerations and spread constraints. */

#include <string.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"

#define REQUIRED_TERMS "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED_TERMS "preferredDuringSchedulingIgnoredDuringExecution"
#define NODE_OPERATORS "In NotIn Exists DoesNotExist Gt Lt"

#define NODE_AFFINITY(expression) \
	"affinity:\n  nodeAffinity:\n    " REQUIRED_TERMS ":\n      nodeSelectorTerms:\n" \
	"      - matchExpressions:\n        - " expression "\n"

static const struct rule list_in_node_selector = {
	.id = "list-in-node-selector",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a nodeSelector value lists several nodes or values",
	.why = "A nodeSelector compares each label with one exact value and cannot say \"this or "
		   "that\". A list in one string is not a valid label value, so the job is stored and its "
		   "pods are refused. A required node affinity with the operator In says it.",
	.frame = IN_WORKER_POD,
	.bad = "nodeSelector:\n  kubernetes.io/hostname: node-a, node-b\n",
	.good = NODE_AFFINITY("{key: kubernetes.io/hostname, operator: In, values: [node-a, node-b]}"),
};

static const struct rule invalid_node_selector = {
	.id = "invalid-node-selector",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a nodeSelector has a key or a value that no label can have",
	.why = "A nodeSelector's keys and values follow the syntax of labels, with no spaces and no "
		   "patterns. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = "nodeSelector:\n  nvidia.com/gpu.product: NVIDIA A100\n",
	.good = "nodeSelector:\n  nvidia.com/gpu.product: NVIDIA-A100\n",
};

static const struct rule invalid_affinity = {
	.id = "invalid-affinity",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a node or pod affinity has a term that is refused",
	.why = "Operators are case-sensitive and each takes a certain number of values, weights run "
		   "from 1 to 100, and a pod affinity term needs a topologyKey. The job is stored, and its "
		   "pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = NODE_AFFINITY("{key: pool, operator: Equals, values: [a100]}"),
	.good = NODE_AFFINITY("{key: pool, operator: In, values: [a100]}"),
};

static const struct rule invalid_toleration = {
	.id = "invalid-toleration",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a toleration is refused",
	.why = "The operator Exists takes no value, Equal needs a key, and tolerationSeconds goes only "
		   "with the effect NoExecute. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = "tolerations:\n- {key: nvidia.com/gpu, operator: Exists, value: present}\n",
	.good = "tolerations:\n- {key: nvidia.com/gpu, operator: Exists}\n",
};

#define SPREAD(skew) \
	"topologySpreadConstraints:\n- maxSkew: " skew "\n  topologyKey: kubernetes.io/hostname\n" \
	"  whenUnsatisfiable: DoNotSchedule\n"

static const struct rule invalid_spread_constraint = {
	.id = "invalid-spread-constraint",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a topology spread constraint is refused",
	.why = "maxSkew is at least 1, minDomains goes only with DoNotSchedule, and no two constraints "
		   "share both topologyKey and whenUnsatisfiable. The job is stored, and its pods are "
		   "refused.",
	.frame = IN_WORKER_POD,
	.bad = SPREAD("0"),
	.good = SPREAD("1"),
};

rule_set placement_rules = {&list_in_node_selector, &invalid_node_selector,     &invalid_affinity,
                            &invalid_toleration,    &invalid_spread_constraint, NULL};

/* Reports a value such as "a, b", if that is what the entry has. */
static bool refuse_listed_values(struct pod_check *check, const struct node *entry)
{
	struct arena *arena = check->review->arena;
	if (qualified_name_fault(entry->key) || !node_string(entry) || !strpbrk(entry->text, ",|;"))
		return false;
	string_list values = text_split(arena, entry->text, ",|;"), quoted = {0};
	EACH(value, values) {
		if (label_value_fault(value))
			return false;
		PUSH(arena, quoted, arena_printf(arena, "\"%s\"", value));
	}
	if (values.count < 2)
		return false;
	report(check->review, &list_in_node_selector, entry,
	       "the nodeSelector of %s gives \"%s\" %zu values, and it takes one", pod_place(check),
	       entry->key, values.count);
	hint(check->review,
	     "to allow any of them, replace that entry with affinity: {nodeAffinity: {" REQUIRED_TERMS
	     ": {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}}",
	     entry->key, text_join(arena, quoted, ", ", quoted.count));
	return true;
}

static void check_node_selector(struct pod_check *check, const struct node *map)
{
	if (label_map_is_valid(map))
		return;
	const char *owner =
		arena_printf(check->review->arena, "the nodeSelector of %s", pod_place(check));
	EACH_CHILD(entry, map)
		if (!refuse_listed_values(check, entry))
			check_label_entry(check->review, check->rule, entry, owner);
}

const struct shape node_selector_shape = {.rule = &invalid_node_selector,
                                          .relate = check_node_selector};

static void check_selector(struct pod_check *check, const struct node *map)
{
	check_label_selector(check->review, check->rule, map, pod_place(check));
}

/* The values of a preferred term are not checked. */
static void check_node_expressions(struct pod_check *check, const struct node *list)
{
	bool is_preference = text_equal(list->parent->key, "preference");
	const char *owner = pod_place(check);
	EACH_CHILD(item, list)
		if (check_requirement(check->review, check->rule, item, NODE_OPERATORS, owner) &&
		    !is_preference)
			check_requirement_values(check->review, check->rule, item, owner);
}

static void check_one_node(struct pod_check *check, const struct node *values)
{
	if (node_count(values) <= 1)
		return;
	refuse(check, values, "matchFields takes one value, not %zu", values->count);
	hint(check->review, "use matchExpressions with the key kubernetes.io/hostname");
}

static const struct shape node_field_shape = {
	.fields = FIELDS({"key", REQUIRED, .words = "metadata.name"},
                     {"operator", REQUIRED, .words = "In NotIn"},
                     {"values", REQUIRED, .format = &format_object_name, .check = check_one_node}),
};

static const struct shape node_term_shape = {
	.fields = FIELDS({"matchExpressions", .check = check_node_expressions},
                     {"matchFields", .shape = &node_field_shape}),
};

static const struct range range_weight = {1, 100, NULL};

static const struct shape required_nodes_shape = {
	.noun = "required node affinity",
	.fields = FIELDS({"nodeSelectorTerms", REQUIRED, .shape = &node_term_shape}),
};

static const struct shape preferred_nodes_shape = {
	.noun = "node preference",
	.fields = FIELDS({"weight", REQUIRED, .range = &range_weight},
                     {"preference", .shape = &node_term_shape}),
};

static bool template_has_label(struct pod_check *check, const char *key)
{
	if (!check->labels.count)
		EACH_CHILD(label, node_get(check->metadata, "labels"))
			if (label->type != NODE_NULL)
				seen_before(check, &check->labels, label->key, label);
	return map_get(&check->labels, key);
}

/* The API server adds each listed key that the pod carries to the selector, which must lack it. */
static void check_label_keys(struct pod_check *check, const struct node *keys)
{
	const struct node *term = keys->parent, *labels = node_get(term, "labelSelector");
	if (!labels) {
		refuse(check, keys, "%s needs a labelSelector", keys->key);
		hint(check->review, "add one; \"labelSelector: {}\" selects every pod");
		return;
	}
	if (!text_equal(keys->key, "matchLabelKeys"))
		return;
	struct map selected = {0}, mismatched = {0};
	EACH_CHILD(label, node_get(labels, "matchLabels"))
		if (label->type != NODE_NULL)
			seen_before(check, &selected, label->key, label);
	EACH_CHILD(item, node_get(labels, "matchExpressions"))
		seen_before(check, &selected, node_text(item, "key"), item);
	EACH_CHILD(key, node_get(term, "mismatchLabelKeys"))
		seen_before(check, &mismatched, node_string(key), key);
	EACH_CHILD(key, keys) {
		const char *name = node_string(key);
		if (map_get(&mismatched, name) ||
		    (template_has_label(check, name) && seen_before(check, &selected, name, key))) {
			refuse(check, key, "key \"%s\" of matchLabelKeys is used twice in its term", name);
			hint(check->review,
			     "keep it in one of labelSelector, matchLabelKeys and mismatchLabelKeys");
		}
	}
}

static const struct shape pod_term_shape = {
	.noun = "affinity term",
	.fields = FIELDS(
		{"topologyKey", REQUIRED, .format = &format_qualified_name},
		{"labelSelector", .check = check_selector}, {"namespaceSelector", .check = check_selector},
		{"namespaces", .format = &format_dns_label},
		{"matchLabelKeys", .format = &format_qualified_name, .check = check_label_keys},
		{"mismatchLabelKeys", .format = &format_qualified_name, .check = check_label_keys}),
};

static const struct shape preferred_pods_shape = {
	.noun = "pod preference",
	.fields = FIELDS({"weight", REQUIRED, .range = &range_weight},
                     {"podAffinityTerm", REQUIRED, .shape = &pod_term_shape}),
};

static const struct shape node_affinity_shape = {
	.fields = FIELDS({REQUIRED_TERMS, .shape = &required_nodes_shape},
                     {PREFERRED_TERMS, .shape = &preferred_nodes_shape}),
};

static const struct shape pod_affinity_shape = {
	.fields = FIELDS({REQUIRED_TERMS, .shape = &pod_term_shape},
                     {PREFERRED_TERMS, .shape = &preferred_pods_shape}),
};

const struct shape affinity_shape = {
	.rule = &invalid_affinity,
	.fields = FIELDS({"nodeAffinity", .shape = &node_affinity_shape},
                     {"podAffinity", .shape = &pod_affinity_shape},
                     {"podAntiAffinity", .shape = &pod_affinity_shape}),
};

static void relate_toleration(struct pod_check *check, const struct node *toleration)
{
	const struct node *value = node_get(toleration, "value");
	const struct node *seconds = node_get(toleration, "tolerationSeconds");
	bool any_value = text_equal(node_text(toleration, "operator"), "Exists");
	if (any_value && !text_empty(node_string(value))) {
		refuse(check, value, "a toleration with the operator Exists takes no value");
		hint(check->review, "remove the value, or use the operator Equal");
	} else if (!any_value && text_empty(node_text(toleration, "key"))) {
		refuse(check, toleration, "toleration has no key");
		hint(check->review,
		     "name the taint's key, or tolerate every key with \"operator: Exists\"");
	} else if (seconds && !text_equal(node_text(toleration, "effect"), "NoExecute")) {
		refuse_key(check, seconds, "tolerationSeconds needs the effect NoExecute");
		hint(check->review, "remove it, or set \"effect: NoExecute\"");
	}
}

const struct shape toleration_shape = {
	.rule = &invalid_toleration,
	.noun = "toleration",
	.fields =
		FIELDS({"key", .format = &format_qualified_name}, {"operator", .words = "Equal Exists"},
               {"value", .format = &format_label_value},
               {"effect", .words = "NoSchedule PreferNoSchedule NoExecute"}),
	.relate = relate_toleration,
};

static void relate_spread(struct pod_check *check, const struct node *spread)
{
	const struct node *domains = node_get(spread, "minDomains");
	if (!domains || text_equal(node_text(spread, "whenUnsatisfiable"), "DoNotSchedule"))
		return;
	refuse_key(check, domains, "minDomains needs \"whenUnsatisfiable: DoNotSchedule\"");
	hint(check->review, "remove minDomains, or make the constraint a hard one");
}

const struct shape spread_shape = {
	.rule = &invalid_spread_constraint,
	.noun = "spread constraint",
	.fields =
		FIELDS({"maxSkew", REQUIRED, .range = &range_positive}, {"topologyKey", .flags = REQUIRED},
               {"whenUnsatisfiable", REQUIRED, .words = "DoNotSchedule ScheduleAnyway"},
               {"minDomains", EVEN_EMPTY, .range = &range_positive},
               {"nodeAffinityPolicy", EVEN_EMPTY, .words = "Honor Ignore"},
               {"nodeTaintsPolicy", EVEN_EMPTY, .words = "Honor Ignore"},
               {"labelSelector", .check = check_selector},
               {"matchLabelKeys", .format = &format_qualified_name, .check = check_label_keys}),
	.relate = relate_spread,
};

void check_spreads_differ(struct pod_check *check, const struct node *list)
{
	struct map hard = {0}, soft = {0};
	EACH_CHILD(spread, list) {
		const struct node *key = node_get(spread, "topologyKey");
		bool is_hard = text_equal(node_text(spread, "whenUnsatisfiable"), "DoNotSchedule");
		if (!is_hard && !text_equal(node_text(spread, "whenUnsatisfiable"), "ScheduleAnyway"))
			continue;
		if (seen_before(check, is_hard ? &hard : &soft, node_string(key), key)) {
			refuse(check, key, "two spread constraints of one kind have the topologyKey \"%s\"",
			       key->text)
				->rule = &invalid_spread_constraint;
			hint(check->review, "merge them, or change whenUnsatisfiable in one");
		}
	}
}
