#include "rules/review/references.h"

#include <string.h>

#include "core/base/text.h"
#include "core/objects/volcano_objects.h"
#include "rules/admission/resource_quota.h"
#include "rules/review/examples.h"
#include "rules/review/plausible.h"
#include "rules/review/roles.h"

#define LOCAL_QUEUE_OF(name) \
	EXAMPLE_KUEUE("ClusterQueue", "research") \
	"  namespaceSelector: {}\n---\n" EXAMPLE_KUEUE("LocalQueue", "runs") "  clusterQueue: " name \
																		 "\n"

const struct rule near_miss_reference = {
	.id = "near-miss-reference",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a queue, flavor or class is not in the files, but one with nearly that name is",
	.why = "Few of these references are checked at apply; the job just waits. An object that is "
		   "simply absent may be on the cluster, so it is no finding. This warns only when the "
		   "files hold a similar name, the same name in another namespace, or the same name on "
		   "a kind that is easily confused with it.",
	.bad = LOCAL_QUEUE_OF("reserach"),
	.good = LOCAL_QUEUE_OF("research"),
};

const struct rule unknown_resource = {
	.id = "unknown-quota-resource",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a queue, quota or minResources names a resource that no pod is charged for",
	.why = "These maps take any name, and one that matches nothing limits nothing. Volcano drops "
		   "bare names other than cpu, memory, pods and ephemeral-storage. A ResourceQuota needs "
		   "\"requests.\" before a device's name, and a Queue or ClusterQueue must not have it.",
	.bad = EXAMPLE_QUEUE("research") "  capability: {cpu: 48, mem: 192Gi}\n",
	.good = EXAMPLE_QUEUE("research") "  capability: {cpu: 48, memory: 192Gi}\n",
};

rule_set reference_rules = {&near_miss_reference, &unknown_resource, NULL};

/* "reserved" is a part of "reserved-nodes". */
static bool is_part_of(const char *part, const char *whole)
{
	size_t length = strlen(part), spare = strlen(whole) - length;
	return length >= 3 && strlen(whole) > length + 1 &&
	       ((text_starts(whole, part) && whole[length] == '-') ||
	        (text_ends(whole, part) && whole[spare - 1] == '-'));
}

/* Whether the names differ in a numbered or very short word: a100 and h100, cpu-q and gpu-q. */
static bool are_siblings(const char *a, const char *b)
{
	size_t start = 0;
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		start = a[i] == '-' ? i + 1 : start;
	a += start;
	b += start;
	size_t a_length = strcspn(a, "-"), b_length = strcspn(b, "-");
	if (!text_equal(a + a_length, b + b_length))
		return false;
	return GREATER(a_length, b_length) <= 3 || strcspn(a, "0123456789") < a_length ||
	       strcspn(b, "0123456789") < b_length ||
	       (a_length == b_length && strncmp(a, b, a_length - 1) == 0);
}

bool is_slip_for(const char *typed, const char *name)
{
	struct suggestion suggestion = {.typed = typed};
	suggestion_offer(&suggestion, name);
	return suggestion.best && (!suggestion.distance || !are_siblings(typed, name));
}

/* A queue's name often starts with that of its parent, which is then no slip for it. */
static bool is_candidate(const struct review *review, const struct object *known, const char *name)
{
	const char *namespace = review->object->namespace;
	if (known->kind == review->object->kind && text_equal(known->name, review->object->name))
		return false;
	if (known->kind == KIND_QUEUE && text_equal(AS(queue, known)->parent, name))
		return false;
	return !*known->namespace || !*namespace || text_equal(known->namespace, namespace);
}

static const char *near_name(const struct review *review, enum kind kind, const char *name)
{
	object_list objects = review->setting->known->shelves[kind].objects;
	const char *part = NULL, *slip = NULL;
	if (objects.count > MOST_NEAR_CANDIDATES)
		return NULL;
	EACH(known, objects) {
		if (!is_candidate(review, known, name))
			continue;
		/* One with no name gets it from a template. */
		if (!*known->name || text_equal(known->name, name))
			return NULL;
		if (!slip && is_slip_for(name, known->name))
			slip = known->name;
		if (!part && (is_part_of(name, known->name) || is_part_of(known->name, name)))
			part = known->name;
	}
	return slip ? slip : part;
}

static bool is_built_in(enum kind kind, const char *name)
{
	return (kind == KIND_QUEUE && text_among(name, "default root")) ||
	       (kind == KIND_PRIORITY_CLASS && text_starts(name, "system-"));
}

static bool check_confused_class(struct review *review, const struct node *name, enum kind kind)
{
	enum kind other = kind == KIND_PRIORITY_CLASS            ? KIND_WORKLOAD_PRIORITY_CLASS
	                  : kind == KIND_WORKLOAD_PRIORITY_CLASS ? KIND_PRIORITY_CLASS
	                                                         : KIND_COUNT;
	if (!snapshot_find(review->setting->known, other, NULL, name->text))
		return false;
	report(review, &near_miss_reference, name, "\"%s\" is a %s, but a %s is needed here",
	       name->text, kind_info(other)->name, kind_info(kind)->name);
	hint(review, "only the label kueue.x-k8s.io/priority-class names a WorkloadPriorityClass");
	return true;
}

bool check_reference(struct review *review, const struct node *name, enum kind kind)
{
	if (text_empty(node_string(name)) || !node_is_sound(name) || is_built_in(kind, name->text) ||
	    snapshot_find(review->setting->known, kind, review->object->namespace, name->text))
		return false;
	const char *near = near_name(review, kind, name->text);
	if (!near)
		return check_confused_class(review, name, kind);
	report(review, &near_miss_reference, name, "the files have no %s \"%s\"", kind_info(kind)->name,
	       name->text);
	hint(review, "did you mean \"%s\"?", near);
	return true;
}

void check_priority_classes(struct review *review)
{
	const struct shelf *shelves = review->setting->known->shelves;
	if (!shelves[KIND_PRIORITY_CLASS].objects.count &&
	    !shelves[KIND_WORKLOAD_PRIORITY_CLASS].objects.count)
		return;
	if (!review->job) {
		check_reference(review, node_find(review->root, "spec.priorityClassName"),
		                KIND_PRIORITY_CLASS);
		return;
	}
	const struct job_paths *paths = &review->job->type->paths;
	check_reference(review, node_get(job_field(review->root, paths->policy), paths->priority_field),
	                KIND_PRIORITY_CLASS);
	const struct node *node = NULL;
	EACH_AT(role, review->job->roles) {
		node = next_role_node(review, role, node);
		check_reference(review, node_find(node, "template.spec.priorityClassName"),
		                KIND_PRIORITY_CLASS);
	}
}

bool check_resource_spelling(struct review *review, const struct node *at, const char *name,
                             const char *effect)
{
	const char *bare = quota_resource(name), *meant = resource_meant(bare);
	if (!meant)
		return false;
	meant = arena_printf(review->arena, "%.*s%s", (int)(bare - name), name, meant);
	bool is_key = name == at->key;
	struct finding *finding = (is_key ? report_key : report)(
		review, &unknown_resource, at, "\"%s\" is not a resource, so %s", name, effect);
	hint(review, "did you mean \"%s\"?", meant);
	if (is_key && !resource_is_guess(name, meant) && !node_member(at->parent, meant))
		finding->repair = (struct repair){.action = REPAIR_RENAME, .text = meant};
	return true;
}

bool check_resource_map(struct review *review, const struct node *map, const char *effect)
{
	size_t before = review->findings.count;
	EACH_CHILD(entry, node_is(map, NODE_MAP) ? map : NULL)
		if (node_is_sound(entry) && !check_resource_spelling(review, entry, entry->key, effect))
			check_amount(review, entry->key, entry);
	return review->findings.count == before;
}
