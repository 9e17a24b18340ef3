/* The launcher's command against the MPI implementation that the job names. */

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/launch/examples.h"
#include "rules/launch/launch.h"

#define INTEL_JOB(line) \
	"mpiImplementation: Intel\n" ROLES ROLE("Launcher") CONTAINER("launcher") LINE(line)

static const struct rule wrong_mpi_option = {
	.id = "wrong-mpi-option",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.summary = "mpirun is given an option of another MPI implementation",
	.why = "Intel MPI and MPICH stop at Open MPI's options, such as -x, -mca and "
		   "--allow-run-as-root. The other way round it is a warning: -genv and -ppn suggest an "
		   "Intel or MPICH image, which cannot use the hostfile that the default, OpenMPI, gets.",
	.frame = IN_MPIJOB_SPEC,
	.bad = INTEL_JOB("args: [mpirun, -x, PATH, ./train]"),
	.good = INTEL_JOB("args: [mpirun, -genvall, ./train]"),
};

static const struct rule mpirun_as_root = {
	.id = "mpirun-as-root",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "Open MPI's mpirun runs as root without being allowed to",
	.why = "Open MPI exits when root starts it, unless it gets --allow-run-as-root or both "
		   "OMPI_ALLOW_RUN_AS_ROOT and OMPI_ALLOW_RUN_AS_ROOT_CONFIRM, which the image may set.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "securityContext: {runAsUser: 0}\ncommand: [mpirun, ./train]\n",
	.good = "securityContext: {runAsUser: 0}\ncommand: [mpirun, --allow-run-as-root, ./train]\n",
};

static const struct rule entrypoint_skipped = {
	.id = "entrypoint-skipped",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "an Intel or MPICH launcher replaces its image's entrypoint",
	.why =
		"The entrypoint of mpi-operator's Intel and MPICH images loads the MPI environment and "
		"waits until the workers' names resolve. \"command\" replaces it, and \"args\" does not.",
	.frame = IN_MPIJOB_SPEC,
	.bad = INTEL_JOB("command: [mpirun, ./train]"),
	.good = INTEL_JOB("args: [mpirun, ./train]"),
};

static const struct rule hostfile_not_read = {
	.id = "hostfile-not-read",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "Open MPI 5 is not told where the hostfile is",
	.why = "mpi-operator names the hostfile in OMPI_MCA_orte_default_hostfile, which Open MPI 5 "
		   "does not read. "
		   "It then sees only the launcher, and stops with \"not enough slots\" or runs every rank "
		   "there. "
		   "The rule takes an image's name, --prtemca or a PRTE_MCA_ variable as the sign of "
		   "version 5.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "command: [mpirun, --prtemca, prte_keep_fqdn_hostnames, \"1\", ./train]\n",
	.good = "command: [mpirun, --prtemca, prte_keep_fqdn_hostnames, \"1\", ./train]\n"
			"env: [{name: " PRTE_HOSTFILE ", value: " OPERATOR_HOSTFILE "}]\n",
};

rule_set option_rules = {&wrong_mpi_option, &mpirun_as_root, &entrypoint_skipped,
                         &hostfile_not_read, NULL};

/* As in "openmpi:5.0.7", "train:ompi5" and "open-mpi-v5". */
static bool names_open_mpi_5(const char *image)
{
	static const char *const names[] = {"openmpi", "open-mpi", "ompi"};
	for (size_t i = 0; image && i < ARRAY_SIZE(names); i++) {
		const char *at = strstr(image, names[i]);
		const char *version = at ? at + strlen(names[i]) : "";
		version += strspn(version, ":_-v");
		if (*version == '5' && !isalnum((unsigned char)version[1]))
			return true;
	}
	return false;
}

static bool runs_open_mpi_5(const struct launch *launch)
{
	const struct mpirun *mpirun = launch->mpirun;
	for (const struct word *word = mpirun->command; word < mpirun->program.items; word++)
		if (text_among(word->text, "--prtemca -prtemca"))
			return true;
	EACH_CHILD(variable, node_get(launch->launcher.container, "env"))
		if (text_starts(node_text(variable, "name"), "PRTE_MCA_"))
			return true;
	return names_open_mpi_5(node_text(launch->launcher.container, "image"));
}

static void check_hostfile(const struct launch *launch)
{
	const struct node *container = launch->launcher.container;
	if (launch->implementation != MPI_OPEN || !launch->uses_ssh || !launch->worker.role ||
	    launch->mpirun->names_hosts || container_variable(container, PRTE_HOSTFILE) ||
	    node_count(node_get(container, "envFrom")) || !runs_open_mpi_5(launch))
		return;
	report(launch->review, &hostfile_not_read, launch->mpirun->command->node,
	       "Open MPI 5 does not read the operator's hostfile, so it sees only the launcher");
	hint(launch->review, "set " PRTE_HOSTFILE " to " OPERATOR_HOSTFILE
	                     " in the launcher's env, unless the image does");
}

/* Whether the options and mpiImplementation agree; reports it if not. */
static bool check_dialect(const struct launch *launch)
{
	struct review *review = launch->review;
	const struct mpirun *mpirun = launch->mpirun;
	bool names_hydra = launch->implementation == MPI_HYDRA;
	const struct word *stray = names_hydra ? mpirun->open_mpi_option : mpirun->hydra_option;
	if (!stray)
		return true;
	/* With its own hosts, a command needs nothing that mpiImplementation changes. */
	if (!launch->uses_ssh || mpirun->names_hosts)
		return false;
	const char *named = node_text(launch->spec, "mpiImplementation");
	struct finding *finding = report(
		review, &wrong_mpi_option, stray->node, "\"%s\" is an option of %s, but the job is for %s",
		stray->text, names_hydra ? "Open MPI" : "Intel MPI and MPICH", text_or(named, "OpenMPI"));
	hint(review, "remove it, or set mpiImplementation to %s if the image has that",
	     names_hydra ? "OpenMPI" : "Intel or MPICH");
	if (!names_hydra)
		finding->severity = SEVERITY_WARNING;
	return false;
}

void check_options(const struct launch *launch)
{
	struct review *review = launch->review;
	if (!launch->mpirun || !check_dialect(launch))
		return;
	check_hostfile(launch);
	const struct node *command = node_get(launch->launcher.container, "command");
	if (launch->implementation == MPI_OPEN && !launch->mpirun->allows_root &&
	    node_integer(side_user(&launch->launcher), -1) == 0) {
		report(review, &mpirun_as_root, launch->mpirun->command->node,
		       "the launcher runs as root, and Open MPI refuses that");
		hint(review, "add --allow-run-as-root after %s",
		     program_name(launch->launcher.command.words));
	} else if (launch->implementation == MPI_HYDRA && launch->uses_ssh && node_count(command)) {
		report_key(review, &entrypoint_skipped, command,
		           "\"command\" replaces the entrypoint that may set up %s",
		           node_text(launch->spec, "mpiImplementation"));
		hint(review, "with an image built on mpi-operator's, put the whole command in \"args\"");
	}
}
