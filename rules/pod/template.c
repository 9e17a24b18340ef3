/* A pod template as a whole: its metadata, its DNS settings and the fields that stand alone. */

#include <string.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"

enum {
	ANNOTATION_BYTES = 256 * 1024,
	MOST_NAMESERVERS = 3,
	MOST_SEARCHES = 32,
	SEARCH_CHARACTERS = 2048,
};

#define LABELLED(label) \
	"mpiReplicaSpecs:\n  Worker:\n    template:\n      metadata:\n        labels: {" label "}\n"

static const struct rule invalid_pod_metadata = {
	.id = "invalid-pod-metadata",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a pod template has a label or an annotation that no pod can carry",
	.why = "The CRD takes any text in a template's labels and annotations, so the job is stored. "
		   "The API server then refuses each pod made from it. A label value is at most 63 "
		   "letters, digits, \"-\", \"_\" and \".\"; free text belongs in an annotation.",
	.frame = IN_MPIJOB_SPEC,
	.bad = LABELLED("owner: ana@example.com"),
	.good = LABELLED("owner: ana"),
};

static const struct rule invalid_pod_dns = {
	.id = "invalid-pod-dns",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a pod's DNS settings or host aliases are refused",
	.why = "Name servers and aliases need IP addresses, a pod has at most 3 name servers and 32 "
		   "search domains, and \"dnsPolicy: None\" needs a name server in \"dnsConfig\". The CRD "
		   "checks none of this, so the job is stored and its pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = "dnsConfig:\n  nameservers: [dns.example.com]\n",
	.good = "dnsConfig:\n  nameservers: [10.0.0.10]\n",
};

static const struct rule invalid_pod_setting = {
	.id = "invalid-pod-setting",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a field of the pod spec has a value that the API server refuses",
	.why = "The CRD checks only the types in a pod template. Names, ranges and allowed values are "
		   "checked when the controller creates a pod, long after \"kubectl apply\" has succeeded. "
		   "The only trace is a Warning event, which expires.",
	.frame = IN_WORKER_POD,
	.bad = "serviceAccountName: Trainer_SA\n",
	.good = "serviceAccountName: trainer-sa\n",
};

rule_set template_rules = {&invalid_pod_metadata, &invalid_pod_dns, &invalid_pod_setting, NULL};

static void check_deletion_cost(struct pod_check *check, const struct node *annotation)
{
	const char *text = annotation->text;
	int64_t cost;
	if (text_to_integer(text, &cost) && cost >= INT32_MIN && cost <= INT32_MAX && *text != '+' &&
	    (*text != '0' || !text[1]))
		return;
	refuse(check, annotation, "pod deletion cost \"%s\" is not a plain 32-bit integer", text);
	hint(check->review, "write a whole number in quotes, such as \"100\"");
}

static void check_annotations(struct pod_check *check, const struct node *annotations)
{
	size_t bytes = 0;
	EACH_CHILD(entry, annotations) {
		if (!entry->key || !node_string(entry))
			continue;
		bytes += strlen(entry->key) + strlen(entry->text);
		const char *fault = qualified_name_fault(lower_case(check->review->arena, entry->key));
		if (fault) {
			refuse_key(check, entry, "annotation key \"%s\" %s", entry->key, fault);
			hint(check->review, "%s", format_qualified_name.hint);
		} else if (text_equal(entry->key, "controller.kubernetes.io/pod-deletion-cost")) {
			check_deletion_cost(check, entry);
		} else {
			check_profile_annotation(check, entry);
		}
	}
	if (bytes > ANNOTATION_BYTES) {
		refuse(check, annotations, "annotations take %zu bytes, above the limit of %d", bytes,
		       ANNOTATION_BYTES);
		hint(check->review, "move the large values to a ConfigMap");
	}
}

static const struct shape metadata_shape = {
	.rule = &invalid_pod_metadata,
	.fields =
		FIELDS({"labels", .check = check_labels}, {"annotations", .check = check_annotations}),
};

static void relate_dns_config(struct pod_check *check, const struct node *config)
{
	const struct node *servers = node_get(config, "nameservers");
	const struct node *searches = node_get(config, "searches");
	size_t characters = 0;
	EACH_CHILD(search, searches)
		characters += strlen(text_or(node_string(search), "")) + (search->next != NULL);
	if (node_count(servers) > MOST_NAMESERVERS) {
		refuse(check, servers, "dnsConfig has %zu name servers", servers->count);
		hint(check->review, "keep at most %d", MOST_NAMESERVERS);
	}
	if (node_count(searches) > MOST_SEARCHES || characters > SEARCH_CHARACTERS) {
		refuse(check, searches, "dnsConfig has too long a search list");
		hint(check->review, "keep at most %d domains, of %d characters in all", MOST_SEARCHES,
		     SEARCH_CHARACTERS);
	}
}

static const struct shape dns_option_shape = {.noun = "DNS option",
                                              .fields = FIELDS({"name", .flags = REQUIRED})};

static const struct shape dns_config_shape = {
	.fields = FIELDS({"nameservers", .format = &format_address},
                     {"searches", .format = &format_search_domain},
                     {"options", .shape = &dns_option_shape}),
	.relate = relate_dns_config,
};

static const struct shape host_alias_shape = {
	.noun = "host alias",
	.fields = FIELDS({"ip", REQUIRED, .format = &format_address},
                     {"hostnames", .format = &format_object_name}),
};

static void check_dns_policy(struct pod_check *check, const struct node *policy)
{
	static const struct field field = {
		"dnsPolicy", .words = "ClusterFirst ClusterFirstWithHostNet Default None"};
	if (check->review->job->type->adds.overwrites_dns && is_true(check->spec, "hostNetwork"))
		return;
	check_field(check, "pod", &field, policy);
	if (text_equal(node_string(policy), "None") &&
	    !node_count(node_find(check->spec, "dnsConfig.nameservers"))) {
		refuse(check, policy, "dnsPolicy None leaves the pod without a name server");
		hint(check->review, "list one in dnsConfig.nameservers, or remove dnsPolicy");
	}
}

static void check_host_name(struct pod_check *check, const struct node *name)
{
	if (!check->review->job->type->adds.overwrites_dns)
		check_field(check, "pod", &(struct field){name->key, .format = &format_dns_label}, name);
}

static const struct shape pod_dns_shape = {
	.rule = &invalid_pod_dns,
	.noun = "pod",
	.fields =
		FIELDS({"dnsPolicy", .check = check_dns_policy}, {"dnsConfig", .shape = &dns_config_shape},
               {"hostAliases", .shape = &host_alias_shape}, {"hostname", .check = check_host_name},
               {"subdomain", .check = check_host_name}),
};

static void check_restart_policy(struct pod_check *check, const struct node *policy)
{
	static const struct field field = {"restartPolicy", .words = "Always OnFailure Never"};
	if (!job_layout(check->review->job))
		check_field(check, "pod", &field, policy);
}

static void check_old_service_account(struct pod_check *check, const struct node *name)
{
	static const struct field field = {"serviceAccount", .format = &format_object_name};
	if (text_empty(node_text(check->spec, "serviceAccountName")))
		check_field(check, "pod", &field, name);
}

static void check_gates_without_node(struct pod_check *check, const struct node *gates)
{
	if (text_empty(node_text(check->spec, "nodeName")))
		return;
	refuse(check, gates, "a pod with a nodeName cannot have schedulingGates");
	hint(check->review, "select the node with a nodeSelector on kubernetes.io/hostname");
}

static void check_overhead(struct pod_check *check, const struct node *overhead)
{
	if (node_get(check->spec, "runtimeClassName"))
		return;
	EACH_CHILD(amount, overhead) {
		if (amount->type != NODE_NULL) {
			refuse(check, overhead, "overhead is set without a RuntimeClass");
			hint(check->review, "remove it: the API server copies it from the RuntimeClass");
			return;
		}
	}
}

static void refuse_ephemeral_containers(struct pod_check *check, const struct node *list)
{
	refuse(check, list, "a new pod cannot have ephemeralContainers");
	hint(check->review, "remove them, and add one to a running pod with \"kubectl debug\"");
}

/* Only a cluster's default PriorityClass, which is not known here, could make these right. */
static void check_priority_source(struct pod_check *check, const struct node *value)
{
	if (value->type == NODE_INT && (value->integer < INT32_MIN || value->integer > INT32_MAX))
		return;
	if (!text_empty(node_text(check->spec, "priorityClassName")) ||
	    (value->type != NODE_INT && !text_equal(node_string(value), "Never")))
		return;
	refuse_key(check, value, "%s is refused unless the default PriorityClass has the same",
	           value->key)
		->severity = SEVERITY_WARNING;
	hint(check->review, "remove it, and set priorityClassName");
}

static const struct shape scheduling_gate_shape = {
	.noun = "scheduling gate",
	.fields = FIELDS({"name", REQUIRED | UNIQUE, .format = &format_qualified_name}),
};

static const struct shape readiness_gate_shape = {
	.noun = "readiness gate",
	.fields = FIELDS({"conditionType", REQUIRED, .format = &format_qualified_name}),
};

static const struct shape device_claim_shape = {
	.noun = "resource claim",
	.fields =
		FIELDS({"name", REQUIRED | UNIQUE, .format = &format_dns_label},
               {"resourceClaimName", CHOICE | EVEN_EMPTY, .format = &format_object_name},
               {"resourceClaimTemplateName", CHOICE | EVEN_EMPTY, .format = &format_object_name}),
};

/* Before Kubernetes 1.31 a claim named its origin under `source`. */
static void check_device_claims(struct pod_check *check, const struct node *claims)
{
	static const struct field field = {"resourceClaims", .shape = &device_claim_shape};
	bool is_old_form = false;
	EACH_CHILD(claim, claims) {
		seen_before(check, &check->device_claims, node_text(claim, "name"), claim);
		is_old_form = is_old_form || node_get(claim, "source");
	}
	if (!is_old_form)
		check_field(check, "pod", &field, claims);
}

static const struct shape os_shape = {.fields =
                                          FIELDS({"name", REQUIRED, .words = "linux windows"})};
static const struct range range_priority = {INT32_MIN, INT32_MAX, NULL};

/* In the order of the walk: containers refer to the claims, and pod resources to the containers. */
static const struct field pod_fields[] = {
	{"volumes", .shape = &volume_shape},
	{"resourceClaims", .check = check_device_claims},
	{"containers", .check = check_containers},
	{"initContainers", .check = check_containers},
	{"ephemeralContainers", .check = refuse_ephemeral_containers},
	{"resources", .shape = &pod_resources_shape},
	{"overhead", .check = check_overhead},
	{"securityContext", .shape = &pod_security_shape},
	{"nodeSelector", .shape = &node_selector_shape},
	{"affinity", .shape = &affinity_shape},
	{"tolerations", .shape = &toleration_shape},
	{"topologySpreadConstraints", .shape = &spread_shape, .check = check_spreads_differ},
	{"schedulingGates", .shape = &scheduling_gate_shape, .check = check_gates_without_node},
	{"readinessGates", .shape = &readiness_gate_shape},
	{"nodeName", .format = &format_object_name},
	{"serviceAccountName", .format = &format_object_name},
	{"serviceAccount", .check = check_old_service_account},
	{"priorityClassName", .format = &format_object_name},
	{"priority", .range = &range_priority, .check = check_priority_source},
	{"preemptionPolicy", EVEN_EMPTY, .words = "PreemptLowerPriority Never",
     .check = check_priority_source},
	{"runtimeClassName", EVEN_EMPTY, .format = &format_object_name},
	{"restartPolicy", .check = check_restart_policy},
	{"activeDeadlineSeconds", EVEN_EMPTY, .range = &range_positive},
	{"os", .shape = &os_shape},
	{0},
};

static const struct shape pod_shape = {.noun = "pod", .fields = pod_fields};

void check_template(struct pod_check *check, const struct node *template)
{
	check->rule = &invalid_pod_setting;
	/* Kubeflow's operators refuse this themselves, before any pod is made. */
	if (!node_count(node_get(check->spec, "containers"))) {
		if (!job_layout(check->review->job)) {
			refuse(check, node_nearest(template, "spec.containers"), "there are no containers");
			hint(check->review, "add one under template.spec.containers");
		}
		return;
	}
	index_volumes(check);
	check_shape(check, &pod_shape, check->spec);
	check_shape(check, &pod_dns_shape, check->spec);
	check_host_namespaces(check);
	check_shape(check, &metadata_shape, check->metadata);
}
