/*
 * The CEL rules of Kueue's CRDs that apply on creation. Each holds wherever its fields exist. A
 * rule that reads an absent field fails, so some of them make an optional field required.
 */

#include "core/base/text.h"
#include "rules/schema/walk.h"

#define TAINT_EFFECTS "NoSchedule PreferNoSchedule NoExecute"

static void refuse(struct walk *walk, const struct node *node, const char *message,
                   const char *advice)
{
	(node->type < NODE_LIST ? report : report_key)(walk->review, &rule_crd_validation, node, "%s",
	                                               message);
	hint(walk->review, "%s", advice);
}

/* A string as the rules see it, after defaults. */
static const char *stored_text(const struct walk *walk, const struct node *map, const char *key)
{
	const struct shape *shape =
		shape_child(shape_at(walk->table->shape, walk->review->root, map), key);
	const struct node *value = node_get(map, key);
	return node_string(value || !shape ? value : shape->default_value);
}

static const struct node *if_sound(const struct node *node)
{
	return node_is_sound(node) ? node : NULL;
}

static void check_resource_groups(struct walk *walk, const struct node *spec)
{
	EACH_CHILD(group, node_is(node_get(spec, "resourceGroups"), NODE_LIST)
	                      ? node_get(spec, "resourceGroups")
	                      : NULL) {
		size_t covered = node_count(node_get(group, "coveredResources"));
		EACH_CHILD(flavor, node_get(if_sound(group), "flavors")) {
			const struct node *quotas = node_get(flavor, "resources");
			if (node_count(quotas) == covered)
				continue;
			refuse(walk, quotas,
			       arena_printf(walk->arena,
			                    "flavor \"%s\" has %zu resource%s, but its group covers %zu",
			                    node_text(flavor, "name"), node_count(quotas),
			                    plural(node_count(quotas)), covered),
			       "give every flavor a quota for each of coveredResources, even if it is 0");
			break;
		}
	}
}

static const struct node *first_borrowing_limit(const struct node *groups)
{
	EACH_CHILD(group, groups)
		EACH_CHILD(flavor, node_get(group, "flavors"))
			EACH_CHILD(resource, node_get(flavor, "resources"))
				if (node_get(resource, "borrowingLimit"))
					return node_get(resource, "borrowingLimit");
	return NULL;
}

static void check_cluster_queue(struct walk *walk, const struct node *spec)
{
	const char *cohort =
		shape_field(shape_child(walk->table->shape, "spec"), "cohort") ? "cohort" : "cohortName";
	const struct node *limit = first_borrowing_limit(node_get(spec, "resourceGroups"));
	if (if_sound(limit) && !node_get(spec, cohort) && !(spec->flags & NODE_BAD_MEMBER))
		refuse(walk, limit, "borrowingLimit is set on a ClusterQueue that is in no cohort",
		       arena_printf(walk->arena, "set spec.%s, or remove every borrowingLimit", cohort));
	check_resource_groups(walk, spec);

	const struct node *preemption = if_sound(node_get(spec, "preemption"));
	const struct node *policy = node_find(preemption, "borrowWithinCohort.policy");
	if (policy && !text_equal(policy->text, "Never") &&
	    text_equal(stored_text(walk, preemption, "reclaimWithinCohort"), "Never"))
		refuse(walk, policy, "borrowWithinCohort preempts, but reclaimWithinCohort is Never",
		       "set reclaimWithinCohort to LowerPriority or Any, or this policy to Never");

	const struct node *fungibility = if_sound(node_get(spec, "flavorFungibility"));
	const struct node *preference = node_get(fungibility, "preference");
	if (preference &&
	    (!text_equal(stored_text(walk, fungibility, "whenCanBorrow"), "TryNextFlavor") ||
	     !text_equal(stored_text(walk, fungibility, "whenCanPreempt"), "TryNextFlavor")))
		refuse(walk, preference, "a preference needs both policies to try the next flavor",
		       "set whenCanBorrow and whenCanPreempt to TryNextFlavor, or remove preference");
}

static bool check_effect(struct walk *walk, const struct node *item)
{
	const struct node *effect = node_get(item, "effect");
	if (!effect || text_among(effect->text, TAINT_EFFECTS))
		return true;
	refuse(walk, effect, arena_printf(walk->arena, "\"%.80s\" is not a taint effect", effect->text),
	       "use NoSchedule, PreferNoSchedule or NoExecute");
	return false;
}

static void check_toleration(struct walk *walk, const struct node *toleration)
{
	const char *operator_name = node_text(toleration, "operator");
	bool exists = text_equal(operator_name, "Exists");
	if (!check_effect(walk, toleration))
		return;
	if (operator_name && !exists && !text_equal(operator_name, "Equal"))
		refuse(walk, node_get(toleration, "operator"),
		       arena_printf(walk->arena, "\"%.80s\" is not a toleration operator", operator_name),
		       "use Equal or Exists");
	else if (!exists && !node_get(toleration, "key"))
		refuse(walk, toleration, "a toleration with no key needs operator Exists",
		       "add the taint's key, or set operator: Exists to tolerate every taint");
	else if (exists && node_get(toleration, "value"))
		refuse(walk, node_get(toleration, "value"), "operator Exists takes no value",
		       "remove the value, or use operator Equal");
	else if (node_get(toleration, "tolerationSeconds") &&
	         !text_equal(node_text(toleration, "effect"), "NoExecute"))
		refuse(walk, node_get(toleration, "tolerationSeconds"),
		       "tolerationSeconds needs effect NoExecute",
		       "set effect: NoExecute, or remove tolerationSeconds");
}

static void check_resource_flavor(struct walk *walk, const struct node *spec)
{
	const struct node *topology = if_sound(node_get(spec, "topologyName"));
	size_t labels = 0;
	EACH_CHILD(label, node_get(spec, "nodeLabels"))
		labels += label->type != NODE_NULL;
	if (topology && !labels && !(spec->flags & NODE_BAD_MEMBER))
		refuse(walk, topology, "a flavor with a topologyName needs nodeLabels",
		       "add at least one label that selects the flavor's nodes");
	EACH_CHILD(taint, if_sound(node_get(spec, "nodeTaints")))
		check_effect(walk, taint);
	EACH_CHILD(toleration, if_sound(node_get(spec, "tolerations")))
		check_toleration(walk, toleration);
}

static void check_topology(struct walk *walk, const struct node *spec)
{
	string_list seen = {0};
	EACH_CHILD(level, if_sound(node_get(spec, "levels"))) {
		const struct node *label = node_get(level, "nodeLabel");
		if (string_list_has(seen, label->text))
			refuse(walk, label, "two levels have the same nodeLabel", "remove one of them");
		else if (level->next && text_equal(label->text, "kubernetes.io/hostname"))
			refuse(walk, label, "kubernetes.io/hostname can only be the lowest level",
			       "move it to the end of levels");
		PUSH(walk->arena, seen, label->text);
	}
}

static void check_workload(struct walk *walk, const struct node *spec)
{
	const struct node *reference = if_sound(node_get(spec, "priorityClassRef"));
	const struct node *class =
		reference ? reference : if_sound(node_get(spec, "priorityClassName"));
	if (class && !node_get(spec, "priority"))
		refuse(walk, class, "a Workload with a priority class needs spec.priority",
		       "set priority to the class's value");
	const char *kind = text_equal(node_text(reference, "group"), "scheduling.k8s.io")
	                       ? "PriorityClass"
	                       : "WorkloadPriorityClass";
	if (reference && !text_equal(node_text(reference, "kind"), kind))
		refuse(walk, node_nearest(reference, "kind"), "this kind is not in the reference's group",
		       arena_printf(walk->arena, "use %s, or change the group", kind));
	EACH_CHILD(set, if_sound(node_get(spec, "podSets"))) {
		const struct node *least = node_get(set, "minCount");
		if (least && least->integer > node_integer(node_get(set, "count"), 1))
			refuse(walk, least, "minCount is above count", "lower minCount, or raise count");
	}
}

void check_validations(struct walk *walk)
{
	static const struct {
		const char *kind;
		void (*check)(struct walk *, const struct node *spec);
	} checks[] = {
		{"ClusterQueue", check_cluster_queue},
		{"Cohort", check_resource_groups},
		{"ResourceFlavor", check_resource_flavor},
		{"Topology", check_topology},
		{"Workload", check_workload},
	};
	const struct node *spec = node_get(walk->review->root, "spec");
	if (walk->table->project != PROJECT_KUEUE || !node_is(spec, NODE_MAP))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (text_equal(checks[i].kind, walk->table->kind))
			checks[i].check(walk, spec);
}
