/* The port that training-operator adds to a main container, beside those that are listed there. */

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/operator/lint/checks.h"

static const struct rule added_port_clash = {
	.id = "added-port-clash",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.summary = "a container's port clashes with the one that training-operator adds",
	.why = "Unless the main container has a port of the name that its kind expects, the operator "
		   "adds one: in a PyTorchJob, pytorchjob-port with the number 23456. On the host's "
		   "network a pod that has that number twice is refused. Each pod also gets a Service "
		   "with all the main container's ports, which is refused if two have one number or one "
		   "has no name. The pods then cannot find each other, and the job's status never "
		   "changes.",
	.bad = EXAMPLE_PYTORCHJOB("", "            ports: [{containerPort: 23456}]\n"),
	.good = EXAMPLE_PYTORCHJOB(
		"", "            ports: [{name: pytorchjob-port, containerPort: 23456}]\n"),
};

rule_set port_rules = {&added_port_clash, NULL};

static bool has_number(const struct node *port, int64_t number)
{
	return node_integer(node_get(port, "containerPort"), 0) == number;
}

static bool takes_host_port(const struct role *role, const struct node *port)
{
	return role->spec->host_network && has_number(port, role->added_port) &&
	       text_equal(text_or(node_text(port, "protocol"), "TCP"), "TCP") &&
	       text_empty(node_text(port, "hostIP"));
}

/* Returns whether the port is at fault. */
static bool check_port(struct review *review, const struct role *role, const struct node *port,
                       bool is_main)
{
	const char *added_name = job_layout(review->job)->port_name;
	bool refuses_pod = takes_host_port(role, port);
	if (refuses_pod || (is_main && has_number(port, role->added_port))) {
		struct finding *finding = report(
			review, &added_port_clash, node_get(port, "containerPort"),
			"training-operator adds port %" PRId64 " to %s as well, so the API server refuses %s",
			role->added_port, role->name, refuses_pod ? "its pods" : "its Services");
		if (refuses_pod)
			finding->stage = AT_POD;
		if (is_main)
			hint(review, "name this port \"%s\", and the operator adds none", added_name);
		else
			hint(review, "use another number, or remove this port");
		return true;
	}
	bool has_company = role->added_port || port->parent->count > 1;
	if (!is_main || !has_company || !text_empty(node_text(port, "name")))
		return false;
	report(review, &added_port_clash, node_nearest(port, "containerPort"),
	       "this port has no name and stands beside \"%s\", so the API server refuses the Services "
	       "of %s",
	       added_name, role->name);
	if (role->added_port)
		hint(review, "give it a name: \"%s\" if the pods are to meet on it", added_name);
	else
		hint(review, "give it a name");
	return true;
}

void check_added_port(struct review *review, const struct role *role, const struct node *pod)
{
	const struct replica_layout *layout = job_layout(review->job);
	if (!layout->port_name || !role->replicas || !node_is_sound(pod))
		return;
	EACH_CHILD(container, node_get(pod, "containers"))
		EACH_CHILD(port, node_get(container, "ports"))
			if (check_port(review, role, port,
			               text_equal(node_text(container, "name"), layout->container)))
				return;
}
