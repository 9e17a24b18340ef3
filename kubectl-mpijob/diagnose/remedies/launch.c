#include "kubectl-mpijob/diagnose/remedies/launch.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/launch/failure/job_parts.h"
#include "rules/operator/derive.h"

static struct remedy *add_unchecked(struct findings *findings, struct cause *cause,
                                    enum actor actor, const char *summary)
{
	struct remedy *remedy = add_remedy(findings, cause, actor, "%s", summary);
	remedy->is_unverifiable = true;
	return remedy;
}

void propose_no_sidecar(struct findings *findings, struct cause *cause, const char *sidecar)
{
	const struct job *job = findings->job_state->job;
	struct remedy *remedy =
		add_unchecked(findings, cause, BY_OWNER, "submit it again with sidecar injection off");
	for (size_t i = 0; job && text_equal(sidecar, "istio-proxy") && i < job->roles.count; i++)
		edit_template(
			findings, remedy, &job->roles.items[i],
			pointer_below(findings->arena, "/metadata/annotations", "sidecar.istio.io/inject"),
			node_new_string(findings->arena, "false"));
}

void propose_cluster_dns(struct findings *findings, struct cause *cause)
{
	struct remedy *remedy = add_unchecked(findings, cause, BY_OWNER,
	                                      "submit it again with dnsPolicy ClusterFirstWithHostNet");
	EACH_AT(role, findings->job_state->job->roles)
		if (pod_uses_node_dns(role->spec))
			edit_template(findings, remedy, role, "/spec/dnsPolicy",
			              node_new_string(findings->arena, "ClusterFirstWithHostNet"));
}

/* It only adds to what other policies allow, and only for the pods that they already isolate. */
static void propose_policy(struct findings *findings, struct cause *cause,
                           const struct circumstance *blocked)
{
	struct arena *arena = findings->arena;
	const struct job *job = findings->job_state->job;
	const char *const *keys = job->type->pods.name_labels;
	bool is_dns = blocked->kind == POLICY_BLOCKS_DNS;
	struct remedy *remedy =
		add_unchecked(findings, cause, BY_ADMINISTRATOR,
	                  is_dns ? "add a NetworkPolicy that lets the job's pods ask DNS"
	                         : "add a NetworkPolicy that lets the job's pods reach each other");
	if (!keys || !*keys)
		return;
	const char *pods = say(findings, "{\"matchLabels\":{%s:%s}}", json_quoted(arena, *keys),
	                       json_quoted(arena, job->meta.name));
	const char *rules =
		is_dns ? "\"policyTypes\":[\"Egress\"],\"egress\":[{\"ports\":[{\"protocol\":\"UDP\","
				 "\"port\":53},{\"port\":53}]}]"
		: text_equal(blocked->reason, "Egress")
			? say(findings,
	              "\"policyTypes\":[\"Egress\"],\"egress\":[{\"to\":[{\"podSelector\":%s}]}]", pods)
			: say(findings,
	              "\"policyTypes\":[\"Ingress\"],\"ingress\":[{\"from\":[{\"podSelector\":%s}]}]",
	              pods);
	const char *name = say(findings, "%s-%s", job->meta.name,
	                       is_dns                                  ? "dns"
	                       : text_equal(blocked->reason, "Egress") ? "egress"
	                                                               : "ingress");
	add_edit(
		findings, remedy, EDIT_CREATE, NULL, NULL,
		json_value(arena,
	               "{\"apiVersion\":\"networking.k8s.io/v1\",\"kind\":\"NetworkPolicy\","
	               "\"metadata\":{\"name\":%s,\"namespace\":%s},\"spec\":{\"podSelector\":%s,%s}}",
	               json_quoted(arena, name), json_quoted(arena, job->meta.namespace), pods, rules));
}

static void propose_default_command(struct findings *findings, struct cause *cause,
                                    const struct role *role)
{
	struct remedy *remedy =
		add_unchecked(findings, cause, BY_OWNER, "submit it again with the workers running sshd");
	edit_container(findings, remedy, role, "/command",
	               json_value(findings->arena, "[\"/usr/sbin/sshd\",\"-De\"]"));
	edit_container(findings, remedy, role, "/args", NULL);
}

static void propose_look(struct findings *findings, struct cause *cause, const char *summary,
                         const char *verb, const struct pod *pod)
{
	add_unchecked(findings, cause, BY_OWNER, summary)->command =
		command_on(findings->question, verb, &pod->meta);
}

/* Returns whether it accounts for the fault, so that the signature's general advice is not needed.
 */
static bool propose_for_circumstance(struct findings *findings, struct cause *cause,
                                     const struct launch_failure *failure,
                                     const struct circumstance *known)
{
	switch (known->kind) {
	case POD_IS_PENDING:
	case POD_IS_UNREADY:
		propose_look(findings, cause, "find why that pod is not Ready", "describe", known->pod);
		return false;
	case POD_HAS_ENDED:
	case ENDED_FIRST:
		propose_look(findings, cause, "read the log of that pod", "logs", known->pod);
		return true;
	case ASKS_NODE_DNS:
		propose_cluster_dns(findings, cause);
		return true;
	case SERVICE_IS_MISSING:
		add_unchecked(findings, cause, BY_ADMINISTRATOR,
		              "read the operator's log, which says why it has not made that Service");
		return true;
	case HAS_SIDECAR:
		propose_no_sidecar(findings, cause, known->name);
		return false;
	case POLICY_BLOCKS_PORT:
	case POLICY_BLOCKS_DNS:
		propose_policy(findings, cause, known);
		return cause->id != CAUSE_NETWORK_INTERFACE;
	case OPERATOR_HAS_NO_SSH:
		add_unchecked(findings, cause, BY_OWNER,
		              "start the program with mpirun, or move the job to kubeflow.org/v2beta1, "
		              "which has ssh");
		return true;
	case WORKER_RUNS_NO_SSHD:
		propose_default_command(findings, cause, known->role);
		return true;
	case RAN_OUT_OF_MEMORY:
		add_patch(
			findings,
			add_unchecked(findings, cause, BY_OWNER,
		                  "give it more memory, or use smaller batches or fewer loader workers"),
			(struct patch){.kind = PATCH_MEMORY}, failure);
		return true;
	case WAS_EVICTED:
	case WAS_PREEMPTED:
	case NODE_WAS_LOST:
		add_unchecked(findings, cause, BY_OWNER, "run it again, from its last checkpoint");
		return true;
	default:
		return false;
	}
}

void propose_for_launch(struct findings *findings, struct cause *cause,
                        const struct launch_failure *failure)
{
	const struct signature *signature = failure->run.signature;
	bool is_accounted_for = false;
	EACH_AT(circumstance, failure->circumstances)
		is_accounted_for |= propose_for_circumstance(findings, cause, failure, circumstance);
	if (!signature || is_accounted_for)
		return;
	label_set names = failure->run.root->names;
	struct remedy *remedy = add_unchecked(findings, cause, BY_OWNER,
	                                      signature_text(findings->arena, signature->fix, names));
	add_patch(findings, remedy, signature->patch, failure);
	if (signature->dockerfile)
		remedy->dockerfile = signature_text(findings->arena, signature->dockerfile, names);
}
