#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct replica_layout layout = {
	.field = "jaxReplicaSpecs",
	.roles = "Worker",
	.container = "jax",
	.port_name = "jaxjob-port",
	.port = 6666,
	.mends_case = true,
};

static const struct field_note notes[] = {
	{"", "Workers that each run one JAX process. The first is their coordinator.", NULL, NULL},
	{"spec.jaxReplicaSpecs", "The job's one role, Worker, with a count and a pod template.",
     "It needs a container named jax.", NULL},
	{"runPolicy.managedBy", "On the other kinds, which controller runs the job.",
     "training-operator does not read it on a JAXJob, and runs the job whatever it says.", NULL},
	{0},
};

const struct job_type jaxjob_type = {
	.kind =
		{
			.name = "JAXJob",
			KUBEFLOW_KIND,
			.plural = "jaxjobs",
			.versions = "v1",
			.aliases = "jaxjob jaxjobs",
			.saved = SAVED_KUBEFLOW_JOB("", {"jaxReplicaSpecs", SAVED_REPLICA_SPECS}),
		},
	.article = "a",
	TRAINING_JOB(NULL),
	.first_release = {1, 9, 0},
	.layout = &layout,
	.kueue = {.framework = "kubeflow.org/jaxjob",
              .releases = "0.12+",
              .unmanaged = "JAXJobs before v0.12",
              .managed = "JAXJobs only from v0.12",
              .advice = "upgrade Kueue, or remove the label"},
	.notes = notes,
};
