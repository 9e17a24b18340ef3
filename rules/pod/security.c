/* Security contexts, and the host's namespaces. */

#include <string.h>

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"

static const struct rule invalid_security_context = {
	.id = "invalid-security-context",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a pod's security settings are out of range, or contradict each other",
	.why = "User and group ids, seccomp and AppArmor profiles, sysctls and the host's namespaces "
		   "are checked only when a pod is created. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "securityContext: {privileged: true, allowPrivilegeEscalation: false}\n",
	.good = "securityContext: {privileged: true}\n",
};

rule_set security_rules = {&invalid_security_context, NULL};

static void relate_profile(struct pod_check *check, const struct node *profile)
{
	const struct node *file = node_get(profile, "localhostProfile");
	bool is_local = text_equal(node_text(profile, "type"), "Localhost");
	if (is_local == (file != NULL))
		return;
	refuse(check, file ? file : profile, "%s %s", profile->key,
	       file ? "has a localhostProfile, but another type"
	            : "of type Localhost names no profile");
	hint(check->review, "\"type: Localhost\" and \"localhostProfile\" go together");
}

#define PROFILE_TYPES "RuntimeDefault Unconfined Localhost"

static const struct shape seccomp_shape = {
	.fields = FIELDS({"type", REQUIRED, .words = PROFILE_TYPES},
                     {"localhostProfile", .format = &format_relative_path}),
	.relate = relate_profile,
};

static const struct shape apparmor_shape = {
	.fields = FIELDS({"type", REQUIRED, .words = PROFILE_TYPES},
                     {"localhostProfile", EVEN_EMPTY, .format = &format_unpadded}),
	.relate = relate_profile};

/* The pod field that shares the kernel namespace which the sysctl would change, or NULL. */
static const char *sysctl_sharer(const char *name)
{
	static const char *const of_ipc[] = {"kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.",
	                                     "kernel/shm", "kernel/msg", "kernel/sem", "fs/mqueue/"};
	for (size_t i = 0; i < ARRAY_SIZE(of_ipc); i++)
		if (text_starts(name, of_ipc[i]))
			return "hostIPC";
	return text_starts(name, "net.") || text_starts(name, "net/") ? "hostNetwork" : NULL;
}

static void relate_sysctl(struct pod_check *check, const struct node *sysctl)
{
	const struct node *name = node_get(sysctl, "name");
	const char *sharer = sysctl_sharer(node_string(name));
	if (!sharer || !is_true(check->spec, sharer))
		return;
	refuse(check, name, "sysctl \"%s\" cannot be set with %s", name->text, sharer);
	hint(check->review, "set it on the nodes, or remove %s", sharer);
}

static const struct shape sysctl_shape = {
	.noun = "sysctl",
	.fields = FIELDS({"name", REQUIRED | UNIQUE, .format = &format_sysctl}),
	.relate = relate_sysctl,
};

static void check_not_on_linux(struct pod_check *check, const struct node *options)
{
	if (!text_equal(node_text(check->spec, "os.name"), "linux"))
		return;
	refuse(check, options, "a Linux pod cannot have windowsOptions");
	hint(check->review, "remove them");
}

/* What a pod's and a container's contexts have in common. */
static const struct field context_fields[] = {
	{"runAsUser", .range = &range_natural},          {"runAsGroup", .range = &range_natural},
	{"seccompProfile", .shape = &seccomp_shape},     {"appArmorProfile", .shape = &apparmor_shape},
	{"windowsOptions", .check = check_not_on_linux}, {0},
};

const struct shape pod_security_shape = {
	.rule = &invalid_security_context,
	.base = &(const struct shape){.fields = context_fields},
	.fields = FIELDS({"fsGroup", .range = &range_natural},
                     {"supplementalGroups", .range = &range_natural},
                     {"fsGroupChangePolicy", EVEN_EMPTY, .words = "Always OnRootMismatch"},
                     {"supplementalGroupsPolicy", EVEN_EMPTY, .words = "Merge Strict"},
                     {"seLinuxChangePolicy", EVEN_EMPTY, .words = "Recursive MountOption"},
                     {"sysctls", .shape = &sysctl_shape}),
};

static bool has_own_users(const struct pod_check *check)
{
	return !node_boolean(node_get(check->spec, "hostUsers"), true);
}

static void relate_container_security(struct pod_check *check, const struct node *context)
{
	const struct node *escalation = node_get(context, "allowPrivilegeEscalation");
	const char *power = is_true(context, "privileged") ? "privileged" : NULL;
	EACH_CHILD(capability, node_find(context, "capabilities.add"))
		if (text_equal(node_string(capability), "CAP_SYS_ADMIN"))
			power = "CAP_SYS_ADMIN";
	if (power && !node_boolean(escalation, true)) {
		refuse(check, escalation, "allowPrivilegeEscalation cannot be false with %s", power);
		hint(check->review, "remove one of the two");
	}
	if (text_equal(node_text(context, "procMount"), "Unmasked") && !has_own_users(check)) {
		refuse(check, node_get(context, "procMount"),
		       "an Unmasked procMount needs a user namespace");
		hint(check->review, "set \"hostUsers: false\" in the pod spec");
	}
}

const struct shape container_security_shape = {
	.rule = &invalid_security_context,
	.base = &(const struct shape){.fields = context_fields},
	.fields = FIELDS({"procMount", EVEN_EMPTY, .words = "Default Unmasked"}),
	.relate = relate_container_security,
};

static void refuse_together(struct pod_check *check, const char *key, const char *other)
{
	if (!is_true(check->spec, key))
		return;
	refuse_key(check, node_get(check->spec, key), "%s cannot go with %s", key, other)->rule =
		&invalid_security_context;
	hint(check->review, "remove one of the two");
}

void check_host_namespaces(struct pod_check *check)
{
	if (is_true(check->spec, "shareProcessNamespace"))
		refuse_together(check, "hostPID", "shareProcessNamespace");
	if (has_own_users(check)) {
		refuse_together(check, "hostNetwork", "\"hostUsers: false\"");
		refuse_together(check, "hostPID", "\"hostUsers: false\"");
		refuse_together(check, "hostIPC", "\"hostUsers: false\"");
	}
}

void check_profile_annotation(struct pod_check *check, const struct node *annotation)
{
	const char *key = annotation->key, *profile = annotation->text;
	bool is_apparmor = text_starts(key, APPARMOR_ANNOTATION);
	if (!is_apparmor && !text_equal(key, "seccomp.security.alpha.kubernetes.io/pod") &&
	    !text_starts(key, "container.seccomp.security.alpha.kubernetes.io/"))
		return;
	const char *container = strchr(key, '/') + 1;
	bool is_known = text_among(profile, "runtime/default unconfined") ||
	                text_starts(profile, "localhost/") ||
	                text_equal(profile, is_apparmor ? "" : "docker/default");
	const struct added_container *added = check->review->job->type->adds.container;
	if (is_apparmor && !is_refused(check) && !map_get(&check->container_names, container) &&
	    !(added && text_equal(container, added->container.name))) {
		refuse_key(check, annotation, "the AppArmor annotation names no container \"%s\"",
		           container);
		hint(check->review, "end the key with the name of one of the pod's containers");
	} else if (!is_known) {
		refuse(check, annotation, "\"%s\" is not a security profile", profile);
		hint(check->review, "use runtime/default, unconfined or localhost/NAME");
	}
}
