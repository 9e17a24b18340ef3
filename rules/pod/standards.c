/* The Pod Security Standards that a Namespace's labels enforce, as of Kubernetes 1.34. */

#include <string.h>

#include "core/base/text.h"
#include "rules/operator/training.h"
#include "rules/pod/parts.h"
#include "rules/review/known.h"

#define GUARDED_JOB(level) \
	"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ml\n" \
	"  labels: {pod-security.kubernetes.io/enforce: " level "}\n---\n" \
	"apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: train, namespace: ml}\n" \
	"spec:\n  tasks:\n  - name: worker\n    replicas: 2\n    template:\n      spec:\n" \
	"        containers:\n        - name: main\n          image: train:1\n" \
	"          securityContext:\n            capabilities: {add: [IPC_LOCK]}\n"

static const struct rule pod_security_violation = {
	.id = "pod-security-violation",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a pod breaks the Pod Security level that its namespace enforces",
	.why =
		"The level \"baseline\" refuses much that MPI jobs use: the host's network and IPC, "
		"hostPath volumes, privileged containers, and the IPC_LOCK capability that RDMA needs. "
		"\"restricted\" also wants a non-root user, a seccomp profile and no capabilities. Custom "
		"resources get no warning at apply, so the job is stored and its pods are refused.",
	.frame = IN_FILE,
	.bad = GUARDED_JOB("baseline"),
	.good = GUARDED_JOB("privileged"),
};

rule_set standard_rules = {&pod_security_violation, NULL};

#define BASELINE_CAPABILITIES \
	"AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID " \
	"SETPCAP SETUID SYS_CHROOT"
#define SAFE_SYSCTLS \
	"kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_unprivileged_port_start " \
	"net.ipv4.tcp_syncookies net.ipv4.ping_group_range net.ipv4.ip_local_reserved_ports " \
	"net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl " \
	"net.ipv4.tcp_keepalive_probes net.ipv4.tcp_rmem net.ipv4.tcp_wmem"
#define RESTRICTED_VOLUME_KEYS \
	"name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected " \
	"secret"

/* The Kubernetes releases in which each of the later controls applies. */
#define WANTS_SECCOMP "1.19+"
#define WANTS_NO_CAPABILITIES "1.22+"
#define FORBIDS_USER_ZERO "1.23+"
#define FORBIDS_PROBE_HOST "1.34+"

struct standard {
	struct pod_check *check;
	const char *level;
	struct version version; /* unknown for "latest" */
	bool restricted;
};

static bool control_applies(const struct standard *standard, const char *releases)
{
	return !version_known(standard->version) || version_within(standard->version, releases);
}

static void forbid(const struct standard *standard, const struct node *node, const char *what)
{
	struct review *review = standard->check->review;
	refuse(standard->check, node, "Pod Security level \"%s\" forbids %s", standard->level, what);
	hint(review, "remove it, or have the enforce label of namespace \"%s\" relaxed",
	     review->job->meta.namespace);
}

/* Forbids a value that is none of the words. An empty field is unset; an empty item is not. */
static void allow_only(const struct standard *standard, const struct node *node, const char *what,
                       const char *words)
{
	if (node_string(node) && (*node->text || !node->key) && !text_among(node->text, words))
		forbid(standard, node,
		       arena_printf(standard->check->review->arena, "%s \"%s\"", what, node->text));
}

static void forbid_true(const struct standard *standard, const struct node *map, const char *key)
{
	if (is_true(map, key))
		forbid(standard, node_get(map, key), key);
}

/* What a pod's and a container's security contexts have in common. */
static void check_context(const struct standard *standard, const struct node *context)
{
	allow_only(standard, node_find(context, "seccompProfile.type"), "the seccomp profile",
	           "RuntimeDefault Localhost");
	allow_only(standard, node_find(context, "appArmorProfile.type"), "the AppArmor profile",
	           "RuntimeDefault Localhost");
	allow_only(standard, node_find(context, "seLinuxOptions.type"), "the SELinux type",
	           "container_t container_init_t container_kvm_t container_engine_t");
	allow_only(standard, node_find(context, "seLinuxOptions.user"), "the SELinux user", "");
	allow_only(standard, node_find(context, "seLinuxOptions.role"), "the SELinux role", "");
	if (!standard->restricted)
		return;
	const struct node *user = node_get(context, "runAsUser");
	if (node_integer(user, 1) == 0 && control_applies(standard, FORBIDS_USER_ZERO))
		forbid(standard, user, "\"runAsUser: 0\"");
	if (!node_boolean(node_get(context, "runAsNonRoot"), true))
		forbid(standard, node_get(context, "runAsNonRoot"), "\"runAsNonRoot: false\"");
}

static bool drops_all(const struct node *context)
{
	EACH_CHILD(capability, node_find(context, "capabilities.drop"))
		if (text_equal(node_string(capability), "ALL"))
			return true;
	return false;
}

static void check_hardened(const struct standard *standard, const struct node *context)
{
	struct pod_check *check = standard->check;
	struct arena *arena = check->review->arena;
	const struct node *of_pod = node_get(check->spec, "securityContext");
	string_list missing = {0};
	if (node_boolean(node_get(context, "allowPrivilegeEscalation"), true))
		PUSH(arena, missing, "allowPrivilegeEscalation: false");
	if (!node_get(context, "runAsNonRoot") && !node_get(of_pod, "runAsNonRoot"))
		PUSH(arena, missing, "runAsNonRoot: true");
	if (!drops_all(context) && control_applies(standard, WANTS_NO_CAPABILITIES))
		PUSH(arena, missing, "capabilities: {drop: [ALL]}");
	if (!node_get(context, "seccompProfile") && !node_get(of_pod, "seccompProfile") &&
	    control_applies(standard, WANTS_SECCOMP))
		PUSH(arena, missing, "seccompProfile: {type: RuntimeDefault}");
	if (!missing.count)
		return;
	refuse(check, context ? context : check->container,
	       "Pod Security level \"restricted\" needs a stricter securityContext");
	hint(check->review, "set %s", text_join(arena, missing, " and ", missing.count));
}

static void check_action_hosts(const struct standard *standard, const struct node *holder)
{
	EACH_CHILD(member, holder) {
		allow_only(standard, node_find(member, "httpGet.host"), "the probe host", "");
		allow_only(standard, node_find(member, "tcpSocket.host"), "the probe host", "");
	}
}

static void check_container(const struct standard *standard, const struct node *container)
{
	const struct node *context = node_get(container, "securityContext");
	bool few_capabilities =
		standard->restricted && control_applies(standard, WANTS_NO_CAPABILITIES);
	standard->check->container = container;
	forbid_true(standard, context, "privileged");
	EACH_CHILD(capability, node_find(context, "capabilities.add"))
		allow_only(standard, capability, "the capability",
		           few_capabilities ? "NET_BIND_SERVICE" : BASELINE_CAPABILITIES);
	EACH_CHILD(port, node_get(container, "ports"))
		if (node_integer(node_get(port, "hostPort"), 0))
			forbid(standard, node_get(port, "hostPort"), "a hostPort");
	if (control_applies(standard, FORBIDS_PROBE_HOST)) {
		check_action_hosts(standard, container);
		check_action_hosts(standard, node_get(container, "lifecycle"));
	}
	allow_only(standard, node_get(context, "procMount"), "the procMount", "Default");
	check_context(standard, context);
	if (standard->restricted)
		check_hardened(standard, context);
	standard->check->container = NULL;
}

static void check_volumes(const struct standard *standard, const struct node *volumes)
{
	EACH_CHILD(volume, volumes) {
		EACH_CHILD(source, volume) {
			bool forbidden = standard->restricted ? !text_among(source->key, RESTRICTED_VOLUME_KEYS)
			                                      : text_equal(source->key, "hostPath");
			if (forbidden && source->key && source->type == NODE_MAP)
				forbid(standard, source,
				       arena_printf(standard->check->review->arena, "%s volumes", source->key));
		}
	}
}

static void check_pod(const struct standard *standard)
{
	struct pod_check *check = standard->check;
	const struct node *spec = check->spec;
	forbid_true(standard, spec, "hostNetwork");
	forbid_true(standard, spec, "hostPID");
	forbid_true(standard, spec, "hostIPC");
	check_volumes(standard, node_get(spec, "volumes"));
	check_context(standard, node_get(spec, "securityContext"));
	EACH_CHILD(sysctl, node_find(spec, "securityContext.sysctls"))
		allow_only(standard, node_get(sysctl, "name"), "the sysctl", SAFE_SYSCTLS);
	EACH_CHILD(annotation, node_get(check->metadata, "annotations"))
		if (text_starts(annotation->key, APPARMOR_ANNOTATION) &&
		    text_equal(node_string(annotation), "unconfined"))
			forbid(standard, annotation, "the AppArmor profile \"unconfined\"");
	EACH_CHILD(container, node_get(spec, "containers"))
		check_container(standard, container);
	EACH_CHILD(container, node_get(spec, "initContainers"))
		check_container(standard, container);
	const struct added_container *added =
		added_container(check->review->setting->known, check->review->job, check->role);
	if (standard->restricted && added) {
		refuse(check, spec->parent,
		       "Pod Security level \"restricted\" forbids the operator's %s container",
		       added->container.name);
		hint(check->review, "use a \"baseline\" namespace, or %s", added->way_out);
	}
}

/* "v1.24"; anything else stands for the latest. */
static struct version pinned_version(const char *label)
{
	int64_t minor;
	if (!text_starts(label, "v1.") || !text_to_integer(label + strlen("v1."), &minor) ||
	    minor < 0 || minor > INT16_MAX)
		return (struct version){0};
	return (struct version){1, (int)minor, 0};
}

void check_pod_security_standard(struct pod_check *check)
{
	const struct object *namespace =
		review_trusted(check->review, KIND_NAMESPACE, NULL, check->review->job->meta.namespace);
	if (!namespace)
		return;
	const char *level = label_value(namespace->labels, "pod-security.kubernetes.io/enforce");
	if (!text_among(level, "baseline restricted"))
		return;
	check->rule = &pod_security_violation;
	check_pod(
		&(struct standard){.check = check,
	                       .level = level,
	                       .version = pinned_version(label_value(
							   namespace->labels, "pod-security.kubernetes.io/enforce-version")),
	                       .restricted = text_equal(level, "restricted")});
}
