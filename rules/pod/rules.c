#include "rules/pod/rules.h"

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/operator/derive.h"
#include "rules/operator/training.h"
#include "rules/pod/parts.h"
#include "rules/review/plausible.h"
#include "rules/review/roles.h"

#define LIMITED_JOB(cpu) \
	"apiVersion: v1\nkind: LimitRange\nmetadata: {name: sizes, namespace: ml}\n" \
	"spec:\n  limits:\n  - type: Container\n    max: {cpu: 4}\n---\n" \
	"apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: train, namespace: ml}\n" \
	"spec:\n  tasks:\n  - name: worker\n    replicas: 2\n    template:\n      spec:\n" \
	"        containers:\n        - name: main\n          image: train:1\n" \
	"          resources:\n            limits: {cpu: " cpu "}\n"

static const struct rule outside_limit_range = {
	.id = "outside-limit-range",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a pod's resources break a LimitRange of its namespace",
	.why = "A LimitRange gives containers default requests and limits, and then refuses pods "
		   "outside its bounds. A request above the default limit is refused too. The bounds also "
		   "hold for the init container that training-operator adds: init-pytorch asks for 50m of "
		   "cpu and 10Mi of memory, with limits of twice that. The job itself "
		   "is stored, and gets no pods. When neither object names a namespace, this is a warning.",
	.frame = IN_FILE,
	.bad = LIMITED_JOB("8"),
	.good = LIMITED_JOB("4"),
};

static rule_set limit_range_rules = {&outside_limit_range, NULL};

const struct rule *const *const pod_rule_sets[] = {
	template_rules,    container_rules,     probe_rules,           env_rules,
	amount_rules,      volume_rules,        mount_rules,           security_rules,
	placement_rules,   contradiction_rules, standard_rules,        plausible_rules,
	limit_range_rules, device_claim_rules,  device_selector_rules, NULL,
};

static const struct pod_spec *with_defaults(const struct review *review,
                                            const struct pod_spec *spec)
{
	return limit_range_defaulted(review->arena, review->setting->known, review->job->meta.namespace,
	                             spec, LIMITS_BY_API_SERVER);
}

static struct finding *report_own_breach(struct pod_check *check, const struct limit_breach *breach)
{
	check->container = map_get(&check->container_names, breach->container);
	const struct node *amounts =
		node_nearest(check->container ? check->container : check->spec,
	                 breach->in_limits ? "resources.limits" : "resources.requests");
	const struct node *amount = node_get(amounts, breach->resource);
	struct finding *finding = report_key(
		check->review, &outside_limit_range, amount ? amount : amounts,
		"%s %s in LimitRange \"%s\"", pod_place(check), breach->problem, breach->range->meta.name);
	hint(check->review, "%s", breach->remedy);
	check->container = NULL;
	return finding;
}

static struct finding *report_added_breach(struct pod_check *check,
                                           const struct limit_breach *breach,
                                           const struct added_container *added)
{
	struct finding *finding = report_key(
		check->review, &outside_limit_range, review_role_node(check->review, check->role),
		"the init container \"%s\" that the operator adds to %s %s in LimitRange \"%s\"",
		breach->container, check->role->name, breach->problem, breach->range->meta.name);
	hint(check->review, "have the LimitRange relaxed, or use %s", added->way_out);
	return finding;
}

static void check_limit_ranges(struct pod_check *check)
{
	struct review *review = check->review;
	const struct snapshot *known = review->setting->known;
	if (!known->shelves[KIND_LIMIT_RANGE].objects.count)
		return;
	const char *namespace = review->job->meta.namespace;
	const struct pod_spec *spec =
		derive_stored_spec(review->arena, known, review->job, check->role);
	const struct limit_breach *breach =
		limit_range_breach(review->arena, known, namespace, spec, LIMITS_BY_API_SERVER);
	if (!breach)
		return;
	const struct added_container *added = added_container(known, review->job, check->role);
	struct finding *finding = added && text_equal(breach->container, added->container.name)
	                              ? report_added_breach(check, breach, added)
	                              : report_own_breach(check, breach);
	/* Files that name no namespace may be bound for different ones. */
	if (text_empty(namespace))
		finding->severity = SEVERITY_WARNING;
}

static void check_role(struct review *review, const struct role *role, const struct node *node,
                       struct map *job_volumes)
{
	static const struct container bare_container;
	static const struct pod_spec bare_pod = {.containers = {&bare_container, 1}};
	const struct node *template = node_get(node, "template");

	struct pod_check check = {.review = review,
	                          .role = role,
	                          .metadata = node_get(template, "metadata"),
	                          .spec = node_get(template, "spec"),
	                          .job_volumes = job_volumes,
	                          .findings_read = review->findings.count,
	                          .defaulted = with_defaults(review, role->spec),
	                          .defaults = with_defaults(review, &bare_pod)->containers.items};

	check_template(&check, template ? template : node);
	/* The rest read values, and would only echo a mistake in them. */
	if (!check.spec || is_refused(&check))
		return;
	check_limit_ranges(&check);
	check_pod_security_standard(&check);
	check_contradictions(&check);
	check_device_claim_uses(&check);
}

void check_pods(struct review *review)
{
	const struct job *job = review->job;
	check_device_selectors(review);
	if (!job)
		return;
	struct map job_volumes = {0};
	EACH_CHILD(volume, job_field(review->root, job->type->paths.volumes))
		if (node_text(volume, "mountPath"))
			map_put(review->arena, &job_volumes, node_text(volume, "mountPath"), volume);
	/* Volcano's webhook and the Job API validate a template even if no pod is made from it. */
	bool judges_unused = !job_layout(job);
	const struct node *node = NULL;
	EACH_AT(role, job->roles) {
		node = next_role_node(review, role, node);
		if (node_is(node, NODE_MAP) && node_is_sound(node) && (role->replicas > 0 || judges_unused))
			check_role(review, role, node, &job_volumes);
	}
}
