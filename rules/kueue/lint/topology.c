/* The annotations that ask Kueue for topology-aware placement. */

#include "core/base/text.h"
#include "rules/kueue/lint/checks.h"
#include "rules/kueue/lint/webhook_switches.h"
#include "rules/review/choices.h"
#include "rules/review/known.h"
#include "rules/review/names.h"

#define POD_SET "kueue.x-k8s.io/podset-"
#define REQUIRED POD_SET "required-topology"
#define PREFERRED POD_SET "preferred-topology"
#define UNCONSTRAINED POD_SET "unconstrained-topology"
#define SLICE_LEVEL POD_SET "slice-required-topology"
#define SLICE_SIZE POD_SET "slice-size"
#define GROUP POD_SET "group-name"
#define LEVELS REQUIRED " " PREFERRED " " SLICE_LEVEL
#define REQUESTS LEVELS " " UNCONSTRAINED " " SLICE_SIZE " " GROUP

#define WORKER_ANNOTATED \
	"spec:\n  mpiReplicaSpecs:\n    Worker:\n      template:\n        metadata:\n" \
	"          annotations:\n            " REQUIRED ": example.com/rack\n"
#define QUEUED "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": runs}\n"

#define JOB_ON_FLAVOR(topology) \
	EXAMPLE_KUEUE("ResourceFlavor", "standard") \
	"  nodeLabels: {pool: gpu}\n" topology \
	"---\n" EXAMPLE_CLUSTER_QUEUE("cpu") "[{name: cpu, nominalQuota: 64}]\n---\n" EXAMPLE_KUEUE( \
		"LocalQueue", \
		"runs") "  clusterQueue: shared\n---\n" EXAMPLE_MPIJOB_WITH("v2beta1", \
	                                                                ", labels: " \
	                                                                "{" KUEUE_QUEUE_LABEL \
	                                                                ": runs}") "        " \
																			   "metadata:\n      " \
																			   "    annotations: " \
																			   "{" REQUIRED ": " \
																			   "example.com/" \
																			   "rack}\n"

static const struct rule bad_request = {
	.id = "bad-topology-request",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "Kueue's webhook refuses a pod template's topology annotations",
	.why = "A template asks for a required, a preferred or an unconstrained topology, never two. "
		   "A slice has both a level and a size, from 1 to the replicas. A group joins exactly "
		   "two roles, one of them a single pod, that ask for the same level. Kueue checks this "
		   "from v0.14, where topology-aware scheduling is on by default.",
	.frame = IN_MPIJOB,
	.bad = QUEUED WORKER_ANNOTATED "            " PREFERRED ": example.com/block\n",
	.good = QUEUED WORKER_ANNOTATED,
};

static const struct rule misplaced_request = {
	.id = "misplaced-topology-request",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a Kueue topology annotation is misspelt, a label, or not on a pod template",
	.why = "Kueue reads these only among the annotations of each pod template. Anywhere else the "
		   "pods are placed with no regard to topology.",
	.frame = IN_MPIJOB,
	.bad = QUEUED "  annotations: {" REQUIRED ": example.com/rack}\n",
	.good = QUEUED WORKER_ANNOTATED,
};

static const struct rule no_topology_flavor = {
	.id = "no-flavor-has-topology",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "a pod template asks for a topology, and no flavor of its ClusterQueue has one",
	.why = "Kueue gives such pods only a ResourceFlavor with a topologyName. With none, the job "
		   "stays suspended however much quota is free.",
	.bad = JOB_ON_FLAVOR(""),
	.good = JOB_ON_FLAVOR("  topologyName: racks\n"),
};

rule_set topology_request_rules = {&bad_request, &misplaced_request, &no_topology_flavor, NULL};

/* `place` is NULL for the one map where they belong. */
static void check_strays(struct review *review, const struct node *map, const char *place)
{
	EACH_CHILD(entry, map) {
		if (!text_starts(entry->key, POD_SET))
			continue;
		bool is_known = text_among(entry->key, REQUESTS);
		const char *meant =
			is_known ? entry->key : choice_meant(review->arena, entry->key, REQUESTS);
		if (!meant || (is_known && !place))
			continue;
		report_key(review, &misplaced_request, entry, "Kueue does not read \"%s\"%s", entry->key,
		           text_or(place, ""));
		hint(review, "put \"%s\" in the pod template's metadata.annotations", meant);
	}
}

static void check_value(struct review *review, const struct role *role, const struct node *entry)
{
	int64_t number;
	bool is_number = text_to_integer(entry->text, &number);
	const char *fault = NULL, *example = NULL;
	if (text_among(entry->key, LEVELS)) {
		fault = qualified_name_fault(entry->text);
		example = "a node label's key, such as \"kubernetes.io/hostname\"";
	} else if (text_equal(entry->key, UNCONSTRAINED) &&
	           !text_among(entry->text, "1 t T true True TRUE 0 f F false False FALSE")) {
		fault = "is not a boolean";
		example = "\"true\"";
	} else if (text_equal(entry->key, SLICE_SIZE) &&
	           (!is_number || number < 1 || number > role->replicas)) {
		fault = "is not a number of pods that the role has";
		example = arena_printf(review->arena, "a size from 1 to %lld", (long long)role->replicas);
	} else if (text_equal(entry->key, GROUP) && is_number && number >= 0) {
		fault = "is a number";
		example = "a name with a letter in it";
	}
	if (!fault)
		return;
	report(review, &bad_request, entry, "\"%s\" %s, so Kueue refuses the job", entry->text, fault);
	hint(review, "give %s", example);
}

static void check_combination(struct review *review, const struct node *annotations)
{
	const struct node *mode = NULL;
	EACH_CHILD(entry, annotations) {
		if (!text_among(entry->key, REQUIRED " " PREFERRED " " UNCONSTRAINED))
			continue;
		if (mode) {
			report_key(review, &bad_request, entry,
			           "the template also has \"%s\", and Kueue allows one of the two", mode->key);
			hint(review, "remove one; a required level already prefers the closest fit");
			return;
		}
		mode = entry;
	}
	const struct node *level = node_get(annotations, SLICE_LEVEL);
	const struct node *size = node_get(annotations, SLICE_SIZE);
	const struct node *group = node_get(annotations, GROUP);
	if (!level != !size) {
		report_key(review, &bad_request, level ? level : size,
		           "a slice needs both a level and a size, so Kueue refuses the job");
		hint(review, "add \"%s\"", level ? SLICE_SIZE : SLICE_LEVEL);
	} else if (group && (level || !mode || text_equal(mode->key, UNCONSTRAINED)) &&
	           kueue_webhook_has(review, CHECKS_POD_SET_GROUPS)) {
		report_key(review, &bad_request, group,
		           "a group needs a required or preferred topology, and no slices");
		hint(review, "give both roles of the group the same \"%s\"", REQUIRED);
	}
}

static bool ask_alike(const struct role *a, const struct role *b, const char *key)
{
	return text_equal(label_value(a->annotations, key), label_value(b->annotations, key));
}

/* Returns whether the role's group, if it has one, is valid. */
static bool check_group(struct review *review, const struct role *role)
{
	const char *name = label_value(role->annotations, GROUP);
	if (!name || !kueue_webhook_has(review, CHECKS_POD_SET_GROUPS))
		return true;
	const struct role *partner = NULL;
	size_t partners = 0;
	EACH_AT(other, review->job->roles) {
		if (other != role && ask_alike(role, other, GROUP)) {
			partner = other;
			partners++;
		}
	}
	const char *fault =
		partners != 1 || !partner                       ? "does not have exactly two roles"
		: role->replicas != 1 && partner->replicas != 1 ? "has no role of a single pod"
		: !ask_alike(role, partner, REQUIRED) || !ask_alike(role, partner, PREFERRED)
			? "has roles that ask for different topologies"
			: NULL;
	if (!fault)
		return true;
	const struct node *annotations =
		node_find(review_role_node(review, role), "template.metadata.annotations");
	report(review, &bad_request, node_get(annotations, GROUP),
	       "group \"%s\" %s, so Kueue refuses the job", name, fault);
	hint(review, "give the Launcher and the Worker the same group name and the same level");
	return false;
}

void check_topology_requests(struct review *review)
{
	size_t before = review->findings.count;
	check_strays(review, node_find(review->root, "metadata.annotations"), " on the job itself");
	check_strays(review, node_find(review->root, "metadata.labels"), " on the job itself");
	EACH_AT(role, review->job->roles) {
		if (!role->labels.count && !role->annotations.items)
			continue;
		const struct node *own = node_find(review_role_node(review, role), "template.metadata");
		const struct node *annotations = node_get(own, "annotations");
		check_strays(review, node_get(own, "labels"), " as a label");
		check_strays(review, annotations, NULL);
		if (!node_is_sound(own) || !kueue_webhook_has(review, CHECKS_TOPOLOGY_REQUESTS))
			continue;
		check_combination(review, annotations);
		EACH_CHILD(entry, annotations)
			if (node_string(entry))
				check_value(review, role, entry);
	}
	EACH_AT(role, review->job->roles)
		if (review->findings.count > before || !check_group(review, role))
			return;
}

/* A flavor that is not in the files may have one. */
static bool may_have_topology(const struct review *review, const struct cluster_queue *queue)
{
	EACH_AT(group, queue->groups) {
		EACH_AT(quota, group->flavors) {
			const struct object *flavor =
				review_trusted(review, KIND_RESOURCE_FLAVOR, NULL, quota->flavor);
			if (!flavor || AS(resource_flavor, flavor)->topology)
				return true;
		}
	}
	return false;
}

void check_topology_is_offered(struct review *review, const struct cluster_queue *queue)
{
	EACH_AT(role, review->job->roles) {
		EACH_AT(request, role->annotations) {
			if (!text_among(request->key, LEVELS))
				continue;
			if (may_have_topology(review, queue) ||
			    !kueue_webhook_has(review, CHECKS_TOPOLOGY_REQUESTS))
				return;
			const struct node *annotations =
				node_find(review_role_node(review, role), "template.metadata.annotations");
			report_key(review, &no_topology_flavor, node_get(annotations, request->key),
			           "%s asks for a topology, but no flavor of ClusterQueue \"%s\" has one",
			           role->name, queue->meta.name);
			hint(review, "set topologyName in a flavor, or remove the annotation");
			return;
		}
	}
}
