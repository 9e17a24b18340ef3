#include "kubectl-mpijob/diagnose/stages/circumstances.h"

#include <inttypes.h>

#include "core/base/text.h"

static const char *place(const struct findings *findings, const struct circumstance *known)
{
	return known->role ? role_place(findings->arena, findings->job_state->job, known->role)
	                   : "the pod";
}

static const char *size(const struct findings *findings, const struct circumstance *known)
{
	return quantity_text(findings->arena, "memory", known->amount);
}

static const char *policy_text(const struct findings *findings, const struct circumstance *known)
{
	const char *what =
		known->kind == POLICY_BLOCKS_DNS ? "its pods ask DNS"
		: known->number > 0
			? say(findings, "its pods reach each other on port %" PRId64, known->number)
		: known->number ? "its pods reach each other"
						: "its pods reach each other on random ports";
	return say(findings, "NetworkPolicy \"%s\" limits %s, and no policy lets %s", known->name,
	           text_equal(known->reason, "Ingress") ? "ingress" : "egress", what);
}

static const char *keys_text(const struct findings *findings, const struct circumstance *known)
{
	return say(findings, "the job's keys are mounted at %s, and the launcher runs as %s",
	           known->name,
	           known->number == UNSET ? "its image's user"
	           : known->number        ? say(findings, "user %" PRId64, known->number)
	                                  : "root");
}

static const char *kill_text(const struct findings *findings, const struct circumstance *known,
                             const char *pod)
{
	return say(findings, "container \"%s\" of pod %s was OOMKilled, %s", known->name, pod,
	           known->amount ? say(findings, "at its memory limit of %s", size(findings, known))
	                         : "with no memory limit, when its node ran out");
}

static const char *slots_text(const struct findings *findings, const struct circumstance *known)
{
	int64_t slots = findings->job_state->job->slots_per_worker;
	return say(findings, "the hostfile has %" PRId64 " host%s, and slotsPerWorker is %" PRId64,
	           known->number, plural((size_t)known->number), slots);
}

const char *circumstance_text(const struct findings *findings, const struct circumstance *known)
{
	const char *pod = known->pod ? known->pod->meta.name : known->name;
	switch (known->kind) {
	case POD_IS_ABSENT:
		return say(findings, "the job has no pod %s", pod);
	case POD_IS_PENDING:
		return say(findings, "pod %s is Pending%s", pod,
		           known->pod && known->pod->node_name ? "" : ", with no node");
	case POD_HAS_ENDED:
		return say(findings, "pod %s has ended", pod);
	case POD_IS_UNREADY:
		return say(findings, "pod %s runs, and is not Ready", pod);
	case POD_IS_READY:
		return say(findings, "pod %s is Ready now", pod);
	case ASKS_NODE_DNS:
		return say(
			findings,
			"with its hostNetwork or dnsPolicy, %s asks its node's DNS, which knows no Service",
			place(findings, known));
	case SERVICE_IS_MISSING:
		return say(findings, "Service \"%s\", which gives that name, does not exist", known->name);
	case HAS_SIDECAR:
		return say(findings, "its pods have the sidecar %s, which takes over their connections",
		           known->name);
	case POLICY_BLOCKS_PORT:
	case POLICY_BLOCKS_DNS:
		return policy_text(findings, known);
	case POLICIES_ARE_UNREAD:
		return "the namespace's NetworkPolicies could not be read, and one may be in the way";
	case SHARES_NODE_PORTS:
		return "the workers are on the host's network, so ssh may reach the node's own sshd";
	case OPERATOR_HAS_NO_SSH:
		return "the command uses ssh, as horovodrun and deepspeed do, and this job's operator "
			   "offers "
			   "none: no keys, no sshd and no names, only kubectl exec for mpirun";
	case WORKER_RUNS_NO_SSHD:
		return say(findings, "the command of %s only waits, and starts no sshd",
		           place(findings, known));
	case KEYS_ARE_MOUNTED:
		return keys_text(findings, known);
	case RAN_OUT_OF_MEMORY:
		return kill_text(findings, known, pod);
	case WAS_EVICTED:
		return say(findings, "pod %s was evicted (%s)", pod, known->reason);
	case WAS_PREEMPTED:
		return say(findings, "pod %s was preempted for other work (%s)", pod, known->reason);
	case NODE_WAS_LOST:
		return say(findings, "the node of pod %s was lost or shut down (%s)", pod, known->reason);
	case ENDED_FIRST:
		return say(findings, "pod %s ended first, with exit code %" PRId64, pod, known->number);
	case HAS_MEMORY_LIMIT:
		return known->amount ? say(findings, "%s has a memory limit of %s", place(findings, known),
		                           size(findings, known))
		                     : say(findings, "%s has no memory limit, so its node may have run out",
		                           place(findings, known));
	case HAS_DEFAULT_SHM:
		return say(findings, "%s has no volume at /dev/shm", place(findings, known));
	case HAS_SHM_VOLUME:
		return say(findings, "%s has the volume \"%s\" at /dev/shm%s%s", place(findings, known),
		           known->name, known->amount ? ", with a sizeLimit of " : "",
		           known->amount ? size(findings, known) : "");
	case HAS_SLOTS:
		return slots_text(findings, known);
	case HAS_GPUS:
		return say(findings, "%s asks for %" PRId64 " GPU%s", place(findings, known), known->number,
		           plural((size_t)known->number));
	case IMAGES_DIFFER:
		return say(findings, "the first pod's image is %s, and the workers' is %s", known->name,
		           known->reason);
	}
	return "";
}
