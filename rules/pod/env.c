/* Environment variables, and the downward API that they share with volumes. */

#include <string.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"

#define POD_FIELD(path) "env:\n- name: NODE\n  valueFrom:\n    fieldRef: {fieldPath: " path "}\n"

static const struct rule invalid_env = {
	.id = "invalid-env",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "an environment variable has a name or a source that is refused",
	.why = "A variable has a value or exactly one source, and a source must name a Secret, a "
		   "ConfigMap, or one of the few pod fields and resources that Kubernetes exposes. The job "
		   "is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = POD_FIELD("spec.nodename"),
	.good = POD_FIELD("spec.nodeName"),
};

rule_set env_rules = {&invalid_env, NULL};

#define METADATA_FIELDS "metadata.name metadata.namespace metadata.uid "

static bool is_in_volume(const struct pod_check *check)
{
	return !check->container;
}

/* The KEY of "metadata.labels['KEY']" or its like for annotations, or NULL. */
static const char *subscript(struct arena *arena, const char *path)
{
	bool is_label = text_starts(path, "metadata.labels['");
	if (!is_label && !text_starts(path, "metadata.annotations['"))
		return NULL;
	const char *start = strchr(path, '\'') + 1;
	if (!text_ends(start, "']"))
		return NULL;
	const char *key = arena_strndup(arena, start, strlen(start) - 2);
	return is_label ? key : lower_case(arena, key);
}

static void check_field_path(struct pod_check *check, const struct node *path)
{
	static const struct field in_volume = {"fieldPath", .words = METADATA_FIELDS
	                                                    "metadata.labels metadata.annotations"};
	static const struct field in_variable = {
		"fieldPath", .words = METADATA_FIELDS "spec.nodeName spec.serviceAccountName status.podIP "
											  "status.podIPs status.hostIP status.hostIPs"};
	const char *key = subscript(check->review->arena, node_string(path));
	bool is_old_node_name = !is_in_volume(check) && text_equal(node_string(path), "spec.host");
	if (key && qualified_name_fault(key)) {
		refuse(check, path, "the key in fieldPath %s", qualified_name_fault(key));
		hint(check->review, "%s", format_qualified_name.hint);
	} else if (!key && !is_old_node_name) {
		check_field(check, "fieldRef", is_in_volume(check) ? &in_volume : &in_variable, path);
	}
}

static const struct shape field_reference_shape = {
	.fields =
		FIELDS({"apiVersion", .words = "v1"}, {"fieldPath", REQUIRED, .check = check_field_path}),
};

static bool is_unit(quantity divisor, quantity base)
{
	quantity unit = QUANTITY_ONE;
	while (unit < divisor)
		unit *= base;
	return unit == divisor;
}

static void check_divisor(struct pod_check *check, const struct node *divisor, const char *resource)
{
	quantity value;
	if (!check_quantity(check, divisor, &value) || value == 0)
		return;
	/* A quantity keeps the notation it was written in, and 1024 is not spelt 1Ki. */
	const char *text = text_or(node_string(divisor), "");
	bool has_exponent = strpbrk(text, "eE") && !text_ends(text, "E") && !text_ends(text, "Ei");
	bool is_cpu = text_ends(resource, ".cpu");
	if (value == QUANTITY_ONE ||
	    (!has_exponent && (is_cpu ? value == QUANTITY_ONE / 1000
	                              : is_unit(value, text_ends(text, "i") ? 1024 : 1000))))
		return;
	refuse(check, divisor, "divisor \"%s\" is not a unit of %s",
	       node_scalar(check->review->arena, divisor), resource);
	hint(check->review, "use %s", is_cpu ? "1 or 1m" : "one of a unit, such as 1, 1Mi or 1G");
}

static void check_resource_name(struct pod_check *check, const struct node *resource)
{
	static const struct field field = {
		"resource", .words = "limits.cpu limits.memory limits.ephemeral-storage "
							 "requests.cpu requests.memory requests.ephemeral-storage"};
	const char *name = node_string(resource);
	if (!text_starts(name, "limits.hugepages-") && !text_starts(name, "requests.hugepages-"))
		check_field(check, "resourceFieldRef", &field, resource);
}

static void relate_resource_reference(struct pod_check *check, const struct node *reference)
{
	if (is_in_volume(check) && text_empty(node_text(reference, "containerName"))) {
		refuse(check, reference, "resourceFieldRef in a volume has no containerName");
		hint(check->review, "name the container whose resource it reads");
	} else if (node_get(reference, "divisor") && node_text(reference, "resource")) {
		check_divisor(check, node_get(reference, "divisor"), node_text(reference, "resource"));
	}
}

static const struct shape resource_reference_shape = {
	.fields = FIELDS({"resource", REQUIRED, .check = check_resource_name}),
	.relate = relate_resource_reference,
};

const struct shape downward_file_shape = {
	.noun = "downwardAPI item",
	.fields = FIELDS({"path", REQUIRED, .format = &format_projected_path},
                     {"mode", .range = &range_file_mode},
                     {"fieldRef", CHOICE, .shape = &field_reference_shape},
                     {"resourceFieldRef", CHOICE, .shape = &resource_reference_shape}),
};

static const struct shape key_reference_shape = {
	.fields = FIELDS({"name", REQUIRED, .format = &format_object_name},
                     {"key", REQUIRED, .format = &format_data_key}),
};

static const struct shape value_source_shape = {
	.fields = FIELDS({"secretKeyRef", CHOICE, .shape = &key_reference_shape},
                     {"configMapKeyRef", CHOICE, .shape = &key_reference_shape},
                     {"fieldRef", CHOICE, .shape = &field_reference_shape},
                     {"resourceFieldRef", CHOICE, .shape = &resource_reference_shape},
                     {"fileKeyRef", .flags = CHOICE}),
};

static void relate_variable(struct pod_check *check, const struct node *variable)
{
	const struct node *source = node_get(variable, "valueFrom");
	if (!source || text_empty(node_text(variable, "value")))
		return;
	refuse(check, source, "variable \"%s\" has both value and valueFrom",
	       text_or(node_text(variable, "name"), ""));
	hint(check->review, "keep one of them");
}

const struct shape variable_shape = {
	.rule = &invalid_env,
	.noun = "variable",
	.fields = FIELDS({"name", REQUIRED, .format = &format_variable_name},
                     {"valueFrom", .shape = &value_source_shape}),
	.relate = relate_variable,
};

/* The API server checks this name as a prefix, so it may end in a dash. */
static void check_source_name(struct pod_check *check, const struct node *name)
{
	static const struct field field = {"name", .format = &format_object_name};
	if (!text_ends(node_string(name), "-"))
		check_field(check, name->parent->key, &field, name);
}

static const struct shape whole_reference_shape = {
	.fields = FIELDS({"name", REQUIRED, .check = check_source_name}),
};

const struct shape env_source_shape = {
	.rule = &invalid_env,
	.fields = FIELDS({"prefix", .format = &format_variable_name},
                     {"secretRef", CHOICE, .shape = &whole_reference_shape},
                     {"configMapRef", CHOICE, .shape = &whole_reference_shape}),
};
