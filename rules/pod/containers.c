/* A container's own fields and its ports. */

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"

static const struct rule invalid_container = {
	.id = "invalid-container",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a container has a name, an image or a policy that the API server refuses",
	.why = "A container needs an image, and a name that is a DNS label and that no other container "
		   "or init container of the pod has. Policies are case-sensitive. The CRD checks none of "
		   "this, so the job is stored and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "imagePullPolicy: always\n",
	.good = "imagePullPolicy: Always\n",
};

static const struct rule invalid_port = {
	.id = "invalid-port",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a container port has a name, a number or a protocol that is refused",
	.why =
		"A port's name is at most 15 lower-case characters and its number 1 to 65535. No two "
		"ports of a pod can take one host port, and with \"hostNetwork\" every container port is "
		"a host port. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "ports:\n- {name: mpi_ssh, containerPort: 2222}\n",
	.good = "ports:\n- {name: mpi-ssh, containerPort: 2222}\n",
};

rule_set container_rules = {&invalid_container, &invalid_port, NULL};

static void relate_host_port(struct pod_check *check, const struct node *port)
{
	const struct node *inside = node_get(port, "containerPort"), *host = node_get(port, "hostPort");
	bool on_host = is_true(check->spec, "hostNetwork");
	if (node_integer(host, 0) == 0)
		host = on_host ? inside : NULL;
	if (!host || host->type != NODE_INT)
		return;
	if (on_host && !in_init_container(check) && !node_equal(host, inside)) {
		refuse(check, host, "hostPort %" PRId64 " differs from containerPort on the host's network",
		       host->integer);
		hint(check->review, "remove hostPort, or make the two equal");
		return;
	}
	const char *socket = arena_printf(check->review->arena, "%s/%s/%" PRId64,
	                                  text_or(node_text(port, "protocol"), "TCP"),
	                                  text_or(node_text(port, "hostIP"), ""), host->integer);
	if (seen_before(check, &check->host_ports, socket, port)) {
		refuse(check, host, "host port %" PRId64 " is taken twice", host->integer);
		hint(check->review, "change or remove one of the two");
	}
}

static const struct shape port_shape = {
	.rule = &invalid_port,
	.noun = "port",
	.fields = FIELDS({"name", UNIQUE, .format = &format_port_name},
                     {"containerPort", REQUIRED, .range = &range_port},
                     {"hostPort", .range = &range_port}, {"protocol", .words = "TCP UDP SCTP"}),
	.relate = relate_host_port,
};

static void check_name_is_new(struct pod_check *check, const struct node *name)
{
	if (!seen_before(check, &check->container_names, node_string(name), check->container))
		return;
	refuse(check, name, "container name \"%s\" is used twice", name->text);
	hint(check->review, "give each container and init container a name of its own");
}

static bool pod_never_restarts(const struct pod_check *check)
{
	const struct job *job = check->review->job;
	if (!job_layout(job))
		return text_equal(check->role->spec->restart_policy, "Never");
	const char *policy = node_text(review_role_node(check->review, check->role), "restartPolicy");
	return text_among(text_or(policy, role_default_restart_policy(job, check->role)),
	                  "Never ExitCode");
}

static void relate_resize_policy(struct pod_check *check, const struct node *policy)
{
	const struct node *restart = node_get(policy, "restartPolicy");
	if (!text_equal(node_string(restart), "RestartContainer") || !pod_never_restarts(check))
		return;
	refuse(check, restart, "resizePolicy RestartContainer needs a pod that may restart");
	hint(check->review, "use NotRequired, or the restartPolicy OnFailure");
}

static const struct shape resize_policy_shape = {
	.fields = FIELDS({"resourceName", REQUIRED | UNIQUE, .words = "cpu memory"},
                     {"restartPolicy", REQUIRED, .words = "NotRequired RestartContainer"}),
	.relate = relate_resize_policy,
};

static void check_restart_policy(struct pod_check *check, const struct node *policy)
{
	if (!in_init_container(check)) {
		refuse_key(check, policy,
		           "only init containers take a restartPolicy before Kubernetes 1.35");
		hint(check->review, "set it %s",
		     job_layout(check->review->job) ? "beside the role's \"replicas\"" : "in the pod spec");
	} else if (node_string(policy) && !text_among(policy->text, "Always OnFailure Never")) {
		/* Kubernetes 1.34 alone lets any value through. */
		refuse(check, policy, "restartPolicy \"%s\" does not make a sidecar", policy->text)
			->severity = SEVERITY_WARNING;
		hint(check->review, "use Always");
	}
}

static const struct field container_fields[] = {
	{"name", REQUIRED, .format = &format_dns_label, .check = check_name_is_new},
	{"image", .format = &format_unpadded},
	{"imagePullPolicy", .words = "Always IfNotPresent Never"},
	{"terminationMessagePolicy", .words = "File FallbackToLogsOnError"},
	{"restartPolicy", EVEN_EMPTY, .check = check_restart_policy},
	{"resizePolicy", .shape = &resize_policy_shape},
	{"ports", .shape = &port_shape},
	{"env", .shape = &variable_shape},
	{"envFrom", .shape = &env_source_shape},
	{"resources", .shape = &container_resources_shape},
	{"securityContext", .shape = &container_security_shape},
	{"livenessProbe", .shape = &probe_shape},
	{"readinessProbe", .shape = &probe_shape},
	{"startupProbe", .shape = &probe_shape},
	{"lifecycle", .shape = &lifecycle_shape},
	{0},
};

static void check_has_image(struct pod_check *check, const struct node *container)
{
	const struct node *image = node_get(container, "image");
	/* training-operator refuses such a job itself, but does not look at init containers. */
	bool operator_checks =
		job_project(check->review->job) == PROJECT_TRAINING_OPERATOR && !in_init_container(check);
	if (operator_checks || (image && !text_equal(node_string(image), "")))
		return;
	refuse(check, image ? image : container, "there is no image");
	hint(check->review, "set \"image\"; if this item belongs to the one above, remove its \"-\"");
}

void check_containers(struct pod_check *check, const struct node *list)
{
	static const struct shape shape = {.noun = "container", .fields = container_fields};
	const struct rule *outer = check->rule;
	EACH_CHILD(container, list) {
		if (container->type != NODE_MAP)
			continue;
		check->container = container;
		check->rule = &invalid_container;
		/* Init containers run one at a time, so each has the host's ports to itself. */
		if (in_init_container(check))
			check->host_ports = (struct map){0};
		check_has_image(check, container);
		check_shape(check, &shape, container);
		check_mounts(check);
	}
	check->container = NULL;
	check->rule = outer;
}
