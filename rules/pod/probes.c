/* Probes and lifecycle hooks. */

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"

enum { DEFAULT_GRACE_SECONDS = 30 };

static const struct rule invalid_probe = {
	.id = "invalid-probe",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a probe or a lifecycle hook is refused",
	.why = "A probe or a hook needs exactly one action. A port in quotes is read as a port's name, "
		   "which must have a letter in it. An init container can have neither unless it is a "
		   "sidecar. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "readinessProbe:\n  tcpSocket: {port: \"22\"}\n",
	.good = "readinessProbe:\n  tcpSocket: {port: 22}\n",
};

rule_set probe_rules = {&invalid_probe, NULL};

static void check_port(struct pod_check *check, const struct node *port)
{
	static const struct field field = {"port", REQUIRED, .format = &format_port_name,
	                                   .range = &range_port};
	int64_t number;
	if (!text_to_integer(node_string(port), &number) || number < range_port.least ||
	    number > range_port.most) {
		check_field(check, port->parent->key, &field, port);
		return;
	}
	const char *unquoted = arena_printf(check->review->arena, "%" PRId64, number);
	refuse(check, port, "%s port \"%s\" is a string, so it is read as a name", port->parent->key,
	       port->text)
		->repair = (struct repair){.action = REPAIR_REPLACE, .text = unquoted};
	hint(check->review, "write %s without quotes", unquoted);
}

static const struct shape header_shape = {
	.noun = "header",
	.fields = FIELDS({"name", REQUIRED, .format = &format_header_name}),
};

static const struct shape http_shape = {
	.fields = FIELDS({"port", REQUIRED, .check = check_port}, {"scheme", .words = "HTTP HTTPS"},
                     {"httpHeaders", .shape = &header_shape}),
};

static const struct shape tcp_shape = {.fields = FIELDS({"port", REQUIRED, .check = check_port})};
static const struct shape grpc_shape = {.fields = FIELDS({"port", REQUIRED, .range = &range_port})};

static void relate_exec(struct pod_check *check, const struct node *exec)
{
	const struct node *command = node_get(exec, "command");
	/* A stored job may come from a saved snapshot, which leaves commands out. */
	if (node_count(command) || !text_empty(check->review->job->meta.uid))
		return;
	refuse(check, command ? command : exec, "exec has no command");
	hint(check->review, "list the program and its arguments under \"command\"");
}

static const struct shape exec_shape = {.relate = relate_exec};

/* Whether the container runs long enough for the probe or hook; reports it if not. */
static bool check_keeps_running(struct pod_check *check, const struct node *node)
{
	if (!in_init_container(check) ||
	    text_equal(node_text(check->container, "restartPolicy"), "Always"))
		return true;
	if (is_refused(check))
		return false;
	refuse(check, node, "%s is not allowed in a plain init container", node->key);
	hint(check->review,
	     "remove it, or make the container a sidecar with \"restartPolicy: Always\"");
	return false;
}

static void relate_probe(struct pod_check *check, const struct node *probe)
{
	if (!check_keeps_running(check, probe))
		return;
	bool is_readiness = text_equal(probe->key, "readinessProbe");
	const struct node *successes = node_get(probe, "successThreshold");
	const struct node *grace = node_get(probe, "terminationGracePeriodSeconds");
	if (!is_readiness && node_integer(successes, 1) > 1) {
		refuse(check, successes, "%s successThreshold can only be 1", probe->key);
		hint(check->review, "remove it; only a readinessProbe can wait for more");
	} else if (is_readiness && grace) {
		refuse_key(check, grace, "a readinessProbe takes no terminationGracePeriodSeconds");
		hint(check->review, "remove it; this probe never stops the container");
	}
}

static const struct range range_grace = {1, INT64_MAX, NULL};

const struct shape probe_shape = {
	.rule = &invalid_probe,
	.fields = FIELDS(
		{"exec", CHOICE, .shape = &exec_shape}, {"httpGet", CHOICE, .shape = &http_shape},
		{"tcpSocket", CHOICE, .shape = &tcp_shape}, {"grpc", CHOICE, .shape = &grpc_shape},
		{"initialDelaySeconds", .range = &range_natural},
		{"timeoutSeconds", .range = &range_natural}, {"periodSeconds", .range = &range_natural},
		{"successThreshold", .range = &range_natural},
		{"failureThreshold", .range = &range_natural},
		{"terminationGracePeriodSeconds", EVEN_EMPTY, .range = &range_grace}),
	.relate = relate_probe,
};

static void check_sleep(struct pod_check *check, const struct node *sleep)
{
	int64_t grace =
		node_integer(node_get(check->spec, "terminationGracePeriodSeconds"), DEFAULT_GRACE_SECONDS);
	struct range range = {0, grace < 0 ? 1 : grace,
	                      "sleep between 0 seconds and the pod's terminationGracePeriodSeconds"};
	check_field(check, "sleep", &(struct field){"seconds", .range = &range},
	            node_get(sleep, "seconds"));
}

static const struct shape hook_shape = {
	.fields =
		FIELDS({"exec", CHOICE, .shape = &exec_shape}, {"httpGet", CHOICE, .shape = &http_shape},
               {"tcpSocket", CHOICE, .shape = &tcp_shape}, {"sleep", CHOICE, .check = check_sleep}),
};

static void relate_lifecycle(struct pod_check *check, const struct node *lifecycle)
{
	check_keeps_running(check, lifecycle);
}

const struct shape lifecycle_shape = {
	.rule = &invalid_probe,
	.fields = FIELDS({"postStart", .shape = &hook_shape}, {"preStop", .shape = &hook_shape}),
	.relate = relate_lifecycle,
};
