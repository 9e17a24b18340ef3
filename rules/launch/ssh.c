/* Whether the launcher of an MPIJob v2beta1 can log in to its workers. */

#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/trainjob.h"
#include "rules/launch/examples.h"
#include "rules/launch/launch.h"

#define DEFAULT_KEY_FOLDER "/root/.ssh"
enum { SSH_PORT = 22 };

#define AS_USER LINE("securityContext: {runAsUser: 1000}")
#define USER_JOB ROLES LAUNCHER("mpirun, ./train") AS_USER
#define USER_KEYS "sshAuthMountPath: /home/mpiuser/.ssh\n"

static const struct rule ssh_keys_unreadable = {
	.id = "ssh-keys-unreadable",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "the launcher is not root, and its ssh keys are mounted for root",
	.why =
		"By default mpi-operator mounts the keys in /root/.ssh, for root alone to read. Any "
		"other user needs sshAuthMountPath to be the .ssh folder in that user's home. From v2.3 "
		"Trainer's key is for root and its group, so the pod needs an fsGroup too; that is a note.",
	.frame = IN_MPIJOB_SPEC,
	.bad = USER_JOB,
	.good = USER_KEYS USER_JOB,
};

static const struct rule ssh_key_too_open = {
	.id = "ssh-key-too-open",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "root's ssh key is mounted with a mode that ssh refuses",
	.why =
		"The key gets the mode 0600 only when sshAuthMountPath is exactly /root/.ssh, and an "
		"fsGroup makes it readable by a group. ssh ignores a key of its own user that others can "
		"read, and says \"Permissions are too open\" (kubeflow/mpi-operator#429). Trainer gives "
		"the key the mode 0644, or 0640 from v2.3, wherever it is mounted, so its launcher cannot "
		"be root.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "sshAuthMountPath: /root/.ssh/\n",
	.good = "sshAuthMountPath: /root/.ssh\n",
};

static const struct rule sshd_without_root = {
	.id = "sshd-without-root",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "a worker that is not root runs sshd with the system's configuration",
	.why =
		"A worker with no command runs \"/usr/sbin/sshd -De\". In most images only root can read "
		"the host keys that this needs, so another user passes a configuration of its own.",
	.frame = IN_MPIJOB_SPEC,
	.bad = USER_KEYS USER_JOB WORKER AS_USER,
	.good = USER_KEYS USER_JOB WORKER AS_USER LINE(
		"command: [/usr/sbin/sshd, -De, -f, /home/mpiuser/.sshd_config]"),
};

static const struct rule ssh_on_host_network = {
	.id = "ssh-on-host-network",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "a worker's sshd shares its node's ports",
	.why =
		"With hostNetwork, sshd cannot bind a port that the node's own sshd or a second worker on "
		"the node holds (kubeflow/mpi-operator#593). Declaring the port keeps workers on separate "
		"nodes. A worker that declares port 22 gets a warning.",
	.frame = IN_MPIJOB_SPEC,
	.bad = ROLES WORKER POD_LINE("hostNetwork: true"),
	.good = ROLES WORKER LINE("ports: [{containerPort: 2222}]") POD_LINE("hostNetwork: true"),
};

rule_set ssh_rules = {&ssh_keys_unreadable, &ssh_key_too_open, &sshd_without_root,
                      &ssh_on_host_network, NULL};

/* Whether mpirun starts at once and finds only the keys that the operator mounts. */
static bool relies_on_mounted_keys(const struct launch *launch)
{
	const struct node *container = launch->launcher.container;
	if (!launch->mpirun || launch->mpirun->chooses_transport ||
	    !node_count(node_get(container, "command")) || node_find(container, "lifecycle.postStart"))
		return false;
	EACH_CHILD(mount, node_get(container, "volumeMounts"))
		if (text_contains(node_text(mount, "mountPath"), "ssh"))
			return false;
	return true;
}

static void check_keys_of_root(const struct launch *launch, const struct node *folder)
{
	struct review *review = launch->review;
	const struct node *group = node_find(launch->launcher.spec, "securityContext.fsGroup");
	if (folder) {
		struct finding *finding =
			report(review, &ssh_key_too_open, folder,
		           "a key in \"%s\" gets the mode 0644, which root's ssh refuses", folder->text);
		hint(review, "write exactly %s, or remove sshAuthMountPath", DEFAULT_KEY_FOLDER);
		if (text_equal(folder->text, DEFAULT_KEY_FOLDER "/"))
			finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = DEFAULT_KEY_FOLDER};
	} else if (group) {
		report_key(review, &ssh_key_too_open, group,
		           "fsGroup gives the launcher's key the mode 0640, which root's ssh refuses");
		hint(review, "remove fsGroup from the Launcher, or use supplementalGroups");
	}
}

/* The key belongs to root, and no setting gives it a mode that root's ssh takes. */
static bool check_keys_of_runtime(const struct launch *launch)
{
	struct review *review = launch->review;
	const struct node *policy = node_find(launch->spec, "mlPolicy.mpi");
	const struct node *user = side_user(&launch->launcher),
					  *folder = node_get(policy, "sshAuthMountPath");
	const char *path = text_or(node_string(folder), DEFAULT_KEY_FOLDER);
	bool is_roots = text_starts(path, "/root/");
	bool is_for_group = trainer_has(review_release(review, PROJECT_TRAINER), KEY_IS_FOR_GROUP);
	if (user ? node_integer(user, 0) == 0 : is_roots) {
		report_key(
			review, &ssh_key_too_open, is_roots ? (folder ? folder : policy) : user,
			"the launcher is root, whose ssh refuses the key that Trainer mounts with the mode %s",
			is_for_group ? "0640" : "0644")
			->outlasts_submission = true;
		hint(review, "run as another user, with runAsUser, fsGroup and that user's .ssh in "
		             "sshAuthMountPath; or copy the key and give the copy the mode 0600");
	} else if (user && is_roots) {
		report(review, &ssh_keys_unreadable, folder ? folder : user,
		       "the launcher runs as user %" PRId64 ", but its ssh keys are in %s", user->integer,
		       path);
		hint(review,
		     "set mlPolicy.mpi.sshAuthMountPath to that user's .ssh, as in /home/mpiuser/.ssh");
		return false;
	} else if (user && is_for_group &&
	           !node_find(launch->launcher.spec, "securityContext.fsGroup")) {
		report(review, &ssh_keys_unreadable, user,
		       "the key has the mode 0640, so user %" PRId64
		       " can read it only as one of root's group",
		       user->integer)
			->severity = SEVERITY_NOTE;
		hint(review, "set securityContext.fsGroup in the launcher's pod");
	}
	return true;
}

/* Whether the keys suit the launcher's user, as far as can be told. */
static bool check_keys(const struct launch *launch)
{
	if (!relies_on_mounted_keys(launch))
		return true;
	if (launch->review->job->type->runtime)
		return check_keys_of_runtime(launch);
	const struct node *user = side_user(&launch->launcher);
	const struct node *folder = node_get(launch->spec, "sshAuthMountPath");
	const char *path = text_or(node_string(folder), DEFAULT_KEY_FOLDER);
	bool is_default = text_equal(path, DEFAULT_KEY_FOLDER);
	/* With no runAsUser, keys in root's home say that the image runs as root. */
	if (user ? node_integer(user, 0) == 0 : text_starts(path, "/root/")) {
		check_keys_of_root(launch, is_default ? NULL : folder);
	} else if (user && is_default) {
		report(launch->review, &ssh_keys_unreadable, user,
		       "the launcher runs as user %" PRId64 ", but its ssh keys are in %s", user->integer,
		       path);
		hint(launch->review,
		     "set spec.sshAuthMountPath to that user's .ssh, as in /home/mpiuser/.ssh");
		return false;
	}
	return true;
}

static void check_sshd_user(const struct launch *launch)
{
	const struct node *user = side_user(&launch->worker), *container = launch->worker.container;
	if (node_integer(user, 0) == 0 || node_count(node_get(container, "command")) ||
	    node_count(node_get(container, "args")))
		return;
	report(launch->review, &sshd_without_root, user,
	       "workers start sshd as user %" PRId64 " with the system's configuration", user->integer);
	hint(launch->review, "unless the image allows for that, run /usr/sbin/sshd -De -f OWN_CONFIG");
}

static void check_host_network(const struct launch *launch)
{
	const struct side *worker = &launch->worker;
	const struct node *host_network = node_get(worker->spec, "hostNetwork");
	if (!node_boolean(host_network, false))
		return;
	bool declares_ssh_port = false;
	EACH_AT(port, worker->role->spec->host_ports)
		declares_ssh_port |= port->number == SSH_PORT;
	bool one_to_a_node = worker->role->replicas == 1 || worker->role->spec->anti_affinity.count;
	bool chooses_port = command_mentions(worker->container, "-p");
	if (!declares_ssh_port &&
	    (worker->role->spec->host_ports.count || (chooses_port && one_to_a_node)))
		return;
	struct finding *finding = report_key(
		launch->review, &ssh_on_host_network, host_network,
		declares_ssh_port ? "the workers' port 22 clashes with any sshd of the node itself"
						  : "the workers' sshd needs a port that is free on the node");
	hint(launch->review,
	     "use a port such as 2222 on both sides, and list it in the worker's \"ports\"");
	if (declares_ssh_port && !chooses_port)
		finding->severity = SEVERITY_WARNING;
}

void check_ssh(const struct launch *launch)
{
	if (!launch->uses_ssh || !launch->worker.role)
		return;
	if (check_keys(launch) && !launch->review->job->type->runtime)
		check_sshd_user(launch);
	check_host_network(launch);
}
