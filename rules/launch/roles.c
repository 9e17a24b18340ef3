/* What each role's pod runs: the right container first, a worker that waits, no relic of v1. */

#include "core/base/text.h"
#include "rules/launch/examples.h"
#include "rules/launch/launch.h"

#define KUBEXEC "/etc/mpi/kubexec.sh"
#define START_SSHD "have the nodes run /usr/sbin/sshd -De; Trainer does not start it"
#define KUBECTL "/opt/kube/kubectl"

static const struct rule sidecar_listed_first = {
	.id = "sidecar-listed-first",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "the container that runs MPI is not the first of its pod",
	.why = "Both operators give the hostfile, the ssh keys, the MPI variables and the default "
		   "command to the first container alone.",
	.frame = IN_MPIJOB_SPEC,
	.bad =
		ROLES ROLE("Launcher") POD_LINE("containers:") POD_LINE("- {name: logs, image: \"logs:1\"}")
			POD_LINE("- {name: launcher, image: \"train:1\", command: [mpirun, ./train]}"),
	.good = ROLES LAUNCHER("mpirun, ./train") POD_LINE("- {name: logs, image: \"logs:1\"}"),
};

static const struct rule unknown_main_container = {
	.id = "unknown-main-container",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.summary = "mainContainer names no container of the workers",
	.why = "The launcher of an MPIJob v1 starts each rank with \"kubectl exec --container\", which "
		   "fails if the workers have no container of that name.",
	.frame = IN_FILE,
	.bad = V1_JOB("  mainContainer: launcher\n", ""),
	.good = V1_JOB("  mainContainer: worker\n", ""),
};

static const struct rule worker_without_sshd = {
	.id = "worker-without-sshd",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a worker's command does not start sshd",
	.why =
		"The launcher of an MPIJob v2beta1 reaches its workers over ssh. The operator starts sshd "
		"only in a worker with neither \"command\" nor \"args\"; the \"sleep\" of an MPIJob v1 "
		"leaves "
		"nothing listening. With \"args\" alone this is a note, since the entrypoint may start it.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "command: [sleep, infinity]\n",
	.good = "command: [/usr/sbin/sshd, -De]\n",
};

static const struct rule worker_runs_program = {
	.id = "worker-runs-program",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a worker starts the program itself instead of waiting for the launcher",
	.why = "mpirun starts the ranks inside the workers, which must stay up and idle until then. A "
		   "worker that runs the program runs it alone, outside the MPI job, and exits.",
	.frame = IN_FILE,
	.bad = V1_JOB("", "            command: [python, train.py]\n"),
	.good = V1_JOB("", ""),
};

static const struct rule worker_args_dropped = {
	.id = "worker-args-dropped",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a worker of an MPIJob v1 has \"args\" and no \"command\"",
	.why = "training-operator gives such a worker the command \"sleep 365d\" and discards its "
		   "\"args\".",
	.frame = IN_FILE,
	.bad = V1_JOB("", "            args: [/opt/prepare-and-wait.sh]\n"),
	.good = V1_JOB("", "            command: [/opt/prepare-and-wait.sh]\n"),
};

static const struct rule launcher_gpus_unused = {
	.id = "launcher-gpus-unused",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "the launcher reserves GPUs that no rank can use",
	.why = "mpi-operator leaves the launcher out of the hostfile and hides its GPUs, unless "
		   "runLauncherAsWorker is set (v0.5.0 and later). They still count against quotas. In an "
		   "MPIJob v1, a launcher with GPUs is a host.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "resources:\n  limits: {nvidia.com/gpu: 1}\n",
	.good = "resources:\n  limits: {cpu: 1}\n",
};

static const struct rule kubexec_in_v2 = {
	.id = "kubexec-in-v2beta1",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.summary = "the launcher of an MPIJob v2beta1 uses a file that only v1 provides",
	.why = "training-operator gives a launcher " KUBEXEC " and " KUBECTL ", with which mpirun "
		   "reaches the workers. mpi-operator provides neither, and uses ssh. The image may have "
		   "its own kubectl, so that one is a warning.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "command: [mpirun, -mca, plm_rsh_agent, " KUBEXEC ", ./train]\n",
	.good = "command: [mpirun, ./train]\n",
};

rule_set role_rules = {
	&sidecar_listed_first, &unknown_main_container, &worker_without_sshd, &worker_runs_program,
	&worker_args_dropped,  &launcher_gpus_unused,   &kubexec_in_v2,       NULL};

static bool runs_ranks(const struct node *container)
{
	return command_mentions(container, "sshd") || gpu_limit(container);
}

static bool check_first(const struct launch *launch, const struct side *side,
                        bool (*is_main)(const struct node *))
{
	if (!side->container || !side->container->next || is_main(side->container))
		return true;
	for (const struct node *later = side->container->next; later; later = later->next) {
		if (!is_main(later))
			continue;
		const char *name = text_or(node_text(later, "name"), "");
		report(launch->review, &sidecar_listed_first, node_nearest(side->container, "name"),
		       "the operator sets up \"%s\", the %s's first container, and not \"%s\"",
		       text_or(node_text(side->container, "name"), ""), side->role->name, name);
		hint(launch->review, "move \"%s\" to the top of \"containers\"", name);
		return false;
	}
	return true;
}

bool check_container_order(const struct launch *launch)
{
	if (launch->review->job->type->launch.container)
		return true;
	bool launcher_in_order = check_first(launch, &launch->launcher, mentions_launcher_program);
	bool is_chosen = !text_empty(node_text(launch->spec, "mainContainer"));
	return (is_chosen || check_first(launch, &launch->worker, runs_ranks)) && launcher_in_order;
}

static void check_main_container(const struct launch *launch)
{
	const struct node *name = node_get(launch->spec, "mainContainer");
	if (text_empty(node_string(name)))
		return;
	const struct pod_spec *spec = launch->worker.role->spec;
	EACH_AT(container, spec->containers)
		if (text_equal(container->name, name->text))
			return;
	report(launch->review, &unknown_main_container, name, "the workers have no container \"%s\"",
	       name->text);
	hint(launch->review, "write \"%s\", or remove mainContainer",
	     text_or(node_text(launch->worker.container, "name"), ""));
}

/* Whether the worker's whole command is mpirun, or is what the launcher's mpirun starts. */
static bool runs_the_program(const struct launch *launch)
{
	word_list words = launch->worker.command.words;
	if (!words.count || launch->worker.command.continues)
		return false;
	if (text_among(program_name(words), "mpirun mpiexec horovodrun"))
		return true;
	if (!launch->mpirun || launch->mpirun->program.count != words.count)
		return false;
	for (size_t i = 0; i < words.count; i++)
		if (!text_equal(words.items[i].text, launch->mpirun->program.items[i].text))
			return false;
	/* A script may look at its role, and wait if it is a worker's. */
	return !command_mentions(launch->worker.container, ".sh");
}

static bool may_start_sshd_elsewhere(const struct side *worker)
{
	EACH_AT(container, worker->role->spec->init_containers)
		if (container->restart_policy)
			return true;
	return worker->container->parent->count > 1 ||
	       node_find(worker->container, "lifecycle.postStart");
}

static void check_worker_command(const struct launch *launch)
{
	struct review *review = launch->review;
	const struct side *worker = &launch->worker;
	const struct node *command = node_get(worker->container, "command");
	const struct node *args = node_get(worker->container, "args");
	bool has_command = node_count(command) > 0, idles = only_idles(worker->command);
	if (!launch->uses_ssh && !has_command && node_count(args) && !idles) {
		report_key(review, &worker_args_dropped, args, "the worker's \"args\" are discarded");
		hint(review, "remove them, or write a \"command\" that stays running");
	} else if (has_command && !idles && runs_the_program(launch)) {
		report_key(review, &worker_runs_program, command,
		           "the workers run \"%s\" themselves, and not for the launcher",
		           worker->command.words.items[0].text);
		hint(review,
		     review->job->type->runtime
		         ? START_SSHD
		         : "remove the worker's \"command\" and \"args\"; mpirun starts the program there");
	} else if (launch->uses_ssh && idles && !may_start_sshd_elsewhere(worker) &&
	           mentions_launcher_program(launch->launcher.container) &&
	           !command_mentions(launch->launcher.container, "rsh_agent")) {
		struct finding *finding = report_key(
			review, &worker_without_sshd, has_command ? command : args,
			"the workers run \"%s\" in the place of sshd, so the launcher cannot reach them",
			program_name(worker->command.words));
		hint(review,
		     review->job->type->runtime
		         ? START_SSHD
		         : "remove the worker's \"command\" and \"args\", and the operator starts sshd");
		if (!has_command)
			finding->severity = SEVERITY_NOTE;
	}
}

static void check_launcher_gpus(const struct launch *launch)
{
	if (!launch->uses_ssh || !launch->launcher.gpus || launch->review->job->launcher_is_worker)
		return;
	const struct node *limit = gpu_limit(launch->launcher.container);
	report_key(launch->review, &launcher_gpus_unused, limit,
	           "the launcher reserves %s, but runs no rank", limit->key);
	hint(launch->review, "remove the GPUs from the %s, or set \"%s: true\"",
	     launch->launcher.role->name, launch->review->job->type->launch.launcher_as_worker);
}

/* The item of `command` or `args`, or the variable's value, that relies on the file; or NULL. */
static const struct node *use_of(const struct launch *launch, const char *file)
{
	const struct node *container = launch->launcher.container, *use = NULL;
	EACH_CHILD(mount, node_get(container, "volumeMounts"))
		if (text_equal(node_text(mount, "mountPath"), file))
			return NULL;
	EACH_CHILD(variable, node_get(container, "env"))
		if (text_contains(node_text(variable, "value"), file))
			use = node_get(variable, "value");
	if (use || !command_mentions(container, strrchr(file, '/') + 1))
		return use;
	command_list commands = container_commands(launch->review->arena, container);
	EACH_AT(command, commands)
		EACH_AT(word, command->words)
			if (!use && !command->is_conditional && text_contains(word->text, file) &&
			    !text_among(program_name(command->words), "[ [[ test echo"))
				use = word->node;
	return use;
}

static void check_relics(const struct launch *launch)
{
	const struct node *script = use_of(launch, KUBEXEC);
	const struct node *use = script ? script : use_of(launch, KUBECTL);
	if (!use)
		return;
	report(launch->review, &kubexec_in_v2, use, "%s exists only in the launcher of an MPIJob v1",
	       script ? KUBEXEC : KUBECTL)
		->severity = script ? SEVERITY_ERROR : SEVERITY_WARNING;
	hint(launch->review, "remove what names it; a v2beta1 launcher reaches its workers over ssh");
}

void check_roles(const struct launch *launch)
{
	if (launch->worker.role) {
		check_main_container(launch);
		check_worker_command(launch);
	}
	check_launcher_gpus(launch);
	if (launch->uses_ssh && !launch->review->job->type->runtime)
		check_relics(launch);
}
