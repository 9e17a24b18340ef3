/* What keeps the pods of any kind of job from finding and reaching each other. */

#include "core/base/text.h"
#include "rules/launch/examples.h"
#include "rules/launch/launch.h"
#include "rules/operator/derive.h"
#include "rules/operator/switches.h"
#include "rules/review/examples.h"
#include "rules/review/known.h"

#define INJECT_KEY "sidecar.istio.io/inject"
#define REVISION_KEY "istio.io/rev"
#define INJECTING(value) \
	ROLES "  Launcher:\n    template:\n      metadata:\n" \
		  "        labels: {" INJECT_KEY ": \"" value "\"}\n"

static const struct rule istio_sidecar = {
	.id = "istio-sidecar",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "Istio injects its proxy into the job's pods",
	.why =
		"The proxy starts after the init containers that need the network "
		"(kubeflow/mpi-operator#407), and gets in the way of ssh and of the ranks' own "
		"connections (kubeflow/mpi-operator#480). Unless it is a native sidecar, it also keeps a "
		"pod from ending. This is raised when a template, or a Namespace in the files, asks for "
		"injection.",
	.frame = IN_MPIJOB_SPEC,
	.bad = INJECTING("true"),
	.good = INJECTING("false"),
};

#define ON_HOST "          hostNetwork: true\n"

static const struct rule no_cluster_dns = {
	.id = "no-cluster-dns",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "pods that find each other by name ask their node's DNS",
	.why = "With hostNetwork a pod uses its node's DNS, unless its dnsPolicy is "
		   "ClusterFirstWithHostNet; the policy Default does the same on any network. That DNS "
		   "rarely knows the cluster's Services, so the workers of a PyTorchJob wait in Init for "
		   "their Master's name. mpi-operator sets the policy itself from v0.4, Volcano's webhook "
		   "does where none is written, and an MPIJob v1 looks up no names.",
	.bad = EXAMPLE_PYTORCHJOB(ON_HOST, ""),
	.good = EXAMPLE_PYTORCHJOB(ON_HOST "          dnsPolicy: ClusterFirstWithHostNet\n", ""),
};

rule_set network_rules = {&istio_sidecar, &no_cluster_dns, NULL};

static bool has_several_pods(const struct job *job)
{
	int64_t pods = 0;
	for (size_t i = 0; i < job->roles.count && pods < 2; i++)
		pods += job->roles.items[i].replicas;
	return pods > 1;
}

/* Whether the selectors of Istio's webhooks send it the pod. A namespace's labels come first. */
static bool reaches_injector(const struct review *review, label_set pod, const char *wish)
{
	const struct object *namespace =
		review_trusted(review, KIND_NAMESPACE, NULL, review->job->meta.namespace);
	label_set labels = namespace ? namespace->labels : (label_set){0};
	const char *injection = label_value(labels, "istio-injection");
	if (injection)
		return text_equal(injection, "enabled");
	return label_value(labels, REVISION_KEY) || label_value(pod, REVISION_KEY) ||
	       text_equal(wish, "true");
}

/* A pod on its own talks to no other, so the proxy need only stop when its work does. */
static bool copes_alone(const struct review *review, const struct node *pod)
{
	if (has_several_pods(review->job))
		return false;
	EACH_CHILD(container, node_get(pod, "containers"))
		if (command_mentions(container, "quitquitquit"))
			return true;
	const struct node *annotations = node_find(pod->parent, "metadata.annotations");
	return text_equal(node_string(node_get(annotations, "sidecar.istio.io/nativeSidecar")), "true");
}

static void check_istio(struct review *review, const struct role *role, const struct node *pod)
{
	const struct node *labels = node_find(pod->parent, "metadata.labels");
	const struct node *label = node_get(labels, INJECT_KEY);
	const char *wish = text_or(node_string(label), label_value(role->annotations, INJECT_KEY));
	if (role->spec->host_network || !text_equal(text_or(wish, "true"), "true") ||
	    !reaches_injector(review, role->labels, node_string(label)) || copes_alone(review, pod))
		return;
	const struct node *asking = label ? label : node_get(labels, REVISION_KEY);
	report_key(review, &istio_sidecar, asking ? asking : pod->parent,
	           "Istio injects its proxy into %s, which can keep %s",
	           role_place(review->arena, review->job, role),
	           has_several_pods(review->job) ? "the pods from connecting and from ending"
	                                         : "the pod from ending");
	hint(review, "label the template with " INJECT_KEY ": \"false\"");
}

static bool mentions_service(const struct node *pod)
{
	EACH_CHILD(container, node_get(pod, "containers")) {
		EACH_CHILD(variable, node_get(container, "env"))
			if (text_contains(node_text(variable, "value"), ".svc"))
				return true;
		if (command_mentions(container, ".svc"))
			return true;
	}
	return false;
}

bool pods_are_peers(const struct job *job, const struct node *pod)
{
	return has_several_pods(job) && (job->has_service || !text_empty(node_text(pod, "subdomain")));
}

static void check_dns(struct review *review, const struct role *role, const struct node *pod)
{
	enum project project = job_project(review->job);
	struct pod_spec created = *role->spec;
	created.dns_policy = derive_dns_policy(
		review->job, role,
		project == PROJECT_COUNT ? (struct version){0} : review_release(review, project));
	if (!pod_uses_node_dns(&created) || node_count(node_get(pod, "hostAliases")) ||
	    !(pods_are_peers(review->job, pod) || mentions_service(pod)))
		return;
	const struct node *written = node_get(pod, "dnsPolicy");
	const char *wanted = created.host_network ? "ClusterFirstWithHostNet" : "ClusterFirst";
	report(
		review, &no_cluster_dns, created.host_network ? node_get(pod, "hostNetwork") : written,
		"%s has %s, so it asks the node's DNS, which does not know the names of pods and Services",
		role_place(review->arena, review->job, role),
		created.host_network ? "hostNetwork without the dnsPolicy ClusterFirstWithHostNet"
							 : "the dnsPolicy Default");
	hint(review, "set \"dnsPolicy: %s\" in its pod spec", wanted);
}

void check_network(struct review *review, const struct role *role, const struct node *pod)
{
	check_istio(review, role, pod);
	check_dns(review, role, pod);
}
