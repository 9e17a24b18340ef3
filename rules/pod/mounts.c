/* A container's mounts and block devices, against the pod's volumes and the controller's own. */

#include "core/base/text.h"
#include "core/jobs/additions.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"

/* Past this many volumes, looking for a near miss of each mount would take quadratic time. */
enum { MOST_SUGGESTED_VOLUMES = 64 };

#define MOUNTING(mounts) \
	"containers:\n- name: worker\n  image: train:1\n  volumeMounts:\n" mounts \
	"volumes:\n- {name: data, emptyDir: {}}\n"

static const struct rule mount_without_volume = {
	.id = "mount-without-volume",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a container mounts a volume that its pod does not have",
	.why = "Each role has a pod template of its own, so a volume of the Launcher is not one of the "
		   "Worker. The job is stored, and the pods of that role are refused.",
	.frame = IN_WORKER_POD,
	.bad = MOUNTING("  - {name: dataset, mountPath: /data}\n"),
	.good = MOUNTING("  - {name: data, mountPath: /data}\n"),
};

static const struct rule duplicate_mount_path = {
	.id = "duplicate-mount-path",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a container has two mounts at one path",
	.why = "A path takes one mount, and the controller's own count too: the ssh keys at "
		   "sshAuthMountPath, the hostfile in /etc/mpi, kubectl in /opt/kube, and a Volcano Job's "
		   "volumes and plugins. The job is stored, and its pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = MOUNTING("  - {name: data, mountPath: /root/.ssh}\n"),
	.good = MOUNTING("  - {name: data, mountPath: /root/keys}\n"),
};

static const struct rule invalid_mount = {
	.id = "invalid-mount",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a mount or a block device has settings that are refused",
	.why = "A subPath is relative to the volume, Bidirectional propagation needs a privileged "
		   "container, and a block device needs a claim. The job is stored, and its pods are "
		   "refused.",
	.frame = IN_WORKER_POD,
	.bad = MOUNTING("  - {name: data, mountPath: /data, subPath: /train}\n"),
	.good = MOUNTING("  - {name: data, mountPath: /data, subPath: train}\n"),
};

rule_set mount_rules = {&mount_without_volume, &duplicate_mount_path, &invalid_mount, NULL};

void index_volumes(struct pod_check *check)
{
	EACH_CHILD(volume, node_get(check->spec, "volumes")) {
		const char *name = node_text(volume, "name");
		if (dns_label_fault(name) || seen_before(check, &check->volumes, name, volume))
			check->volume_misnamed = true;
	}
}

static bool controller_adds_volume(const struct pod_check *check, const char *name)
{
	return job_adds_volume(check->review->job, check->review->root, check->role, name);
}

/* What the controller mounts at that path in the current container, or NULL. */
static const char *controller_mount(const struct pod_check *check, const char *path)
{
	if (in_init_container(check))
		return NULL;
	const struct added_volume *added =
		job_mount_at(check->review->job, check->review->root, check->role,
	                 check->container == check->container->parent->first, path);
	if (added)
		return added->content;
	return map_get(check->job_volumes, path) ? "one of the job's own volumes" : NULL;
}

static void check_volume_exists(struct pod_check *check, const struct node *name)
{
	if (!node_string(name) || check->volume_misnamed || map_get(&check->volumes, name->text) ||
	    controller_adds_volume(check, name->text))
		return;
	const struct node *volumes = node_get(check->spec, "volumes");
	struct suggestion suggestion = {.typed = name->text};
	EACH_CHILD(volume, node_count(volumes) <= MOST_SUGGESTED_VOLUMES ? volumes : NULL)
		suggestion_offer(&suggestion, node_text(volume, "name"));
	struct finding *finding = refuse(check, name, "there is no volume \"%s\" to mount", name->text);
	finding->rule = &mount_without_volume;
	if (suggestion.best)
		hint(check->review, "did you mean \"%s\"?", suggestion.best);
	else
		hint(check->review, "add it to this template's \"volumes\", or remove the mount");
}

static void relate_mount(struct pod_check *check, const struct node *mount)
{
	const struct node *propagation = node_get(mount, "mountPropagation");
	const struct node *recursive = node_get(mount, "recursiveReadOnly");
	if (!text_empty(node_text(mount, "subPath")) && !text_empty(node_text(mount, "subPathExpr"))) {
		refuse_key(check, node_get(mount, "subPathExpr"), "mount has both subPath and subPathExpr");
		hint(check->review, "keep one of them");
	} else if (text_equal(node_string(propagation), "Bidirectional") &&
	           !is_true(check->container, "securityContext.privileged")) {
		refuse(check, propagation, "Bidirectional propagation needs a privileged container");
		hint(check->review, "use HostToContainer, or set securityContext.privileged");
	} else if (text_among(node_string(recursive), "Enabled IfPossible") &&
	           (!is_true(mount, "readOnly") ||
	            (propagation && !text_equal(node_string(propagation), "None")))) {
		refuse(check, recursive, "recursiveReadOnly needs a read-only mount with no propagation");
		hint(check->review, "set \"readOnly: true\", and leave mountPropagation out");
	}
}

static const struct shape mount_shape = {
	.noun = "mount",
	.fields =
		FIELDS({"name", REQUIRED, .check = check_volume_exists}, {"mountPath", .flags = REQUIRED},
               {"subPath", .format = &format_relative_path},
               {"subPathExpr", .format = &format_relative_path},
               {"mountPropagation", EVEN_EMPTY, .words = "None HostToContainer Bidirectional"},
               {"recursiveReadOnly", EVEN_EMPTY, .words = "Disabled IfPossible Enabled"}),
	.relate = relate_mount,
};

static void relate_device(struct pod_check *check, const struct node *device)
{
	const struct node *name = node_get(device, "name");
	const struct node *volume = map_get(&check->volumes, node_string(name));
	if (!node_boolean(node_get(check->spec, "hostUsers"), true)) {
		refuse(check, device, "a block device cannot go with \"hostUsers: false\"");
		hint(check->review, "remove one of the two");
		return;
	}
	if (!volume || node_get(volume, "persistentVolumeClaim") || node_get(volume, "ephemeral"))
		return;
	refuse(check, name, "volume \"%s\" is not a claim, so it cannot be a block device", name->text);
	hint(check->review, "list it under volumeMounts");
}

static const struct shape device_shape = {
	.noun = "block device",
	.fields = FIELDS({"name", REQUIRED | UNIQUE, .check = check_volume_exists},
                     {"devicePath", REQUIRED, .format = &format_path_without_parent}),
	.relate = relate_device,
};

static void check_path_is_free(struct pod_check *check, struct map *paths, const struct node *path)
{
	if (!node_string(path))
		return;
	const char *holder = controller_mount(check, path->text);
	if (holder) {
		refuse(check, path, "\"%s\" is already the place of %s", path->text, holder);
		hint(check->review, "mount it at another path, or one file of it with subPath");
	} else if (seen_before(check, paths, path->text, path)) {
		refuse(check, path, "two volumes are mounted at \"%s\"", path->text);
		hint(check->review, "give each mount a path of its own");
	}
}

static void check_not_also_mounted(struct pod_check *check, const struct node *mounts,
                                   const struct node *devices)
{
	struct map mounted = {0};
	EACH_CHILD(mount, mounts)
		seen_before(check, &mounted, node_text(mount, "name"), mount);
	EACH_CHILD(device, devices) {
		const struct node *name = node_get(device, "name");
		if (map_get(&mounted, node_string(name))) {
			refuse(check, name, "volume \"%s\" is both mounted and a block device", name->text);
			hint(check->review, "keep one of the two");
		}
	}
}

void check_mounts(struct pod_check *check)
{
	const struct node *mounts = node_get(check->container, "volumeMounts");
	const struct node *devices = node_get(check->container, "volumeDevices");
	check->rule = &invalid_mount;
	check_field(check, "container", &(struct field){"volumeMounts", .shape = &mount_shape}, mounts);
	check_field(check, "container", &(struct field){"volumeDevices", .shape = &device_shape},
	            devices);
	if (devices)
		check_not_also_mounted(check, mounts, devices);
	check->rule = &duplicate_mount_path;
	struct map paths = {0};
	EACH_CHILD(mount, mounts)
		check_path_is_free(check, &paths, node_get(mount, "mountPath"));
	EACH_CHILD(device, devices)
		check_path_is_free(check, &paths, node_get(device, "devicePath"));
}
