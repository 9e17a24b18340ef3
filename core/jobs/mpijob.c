/* Two APIs under one CRD: mpi-operator's v2beta1, and training-operator's v1. */

#include "core/base/text.h"
#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct job_type mpijob_v1_type;

static void decode(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *spec = node_get(root, "spec");
	decode_kubeflow_job(decoder, root, job);
	job->slots_per_worker = decode_count(node_get(spec, "slotsPerWorker"), 1);
	/* Any value but AtStartup, a misspelt one included, makes the launcher wait. */
	const char *creation = text_or(node_text(spec, "launcherCreationPolicy"), "AtStartup");
	job->launcher_waits_for_workers = !text_equal(creation, "AtStartup");
	job->launcher_is_worker = node_boolean(node_get(spec, "runLauncherAsWorker"), false);
}

static const struct replica_layout layout = {
	.field = "mpiReplicaSpecs",
	.roles = "Launcher Worker",
	.required_role = "Launcher",
	.single_role = "Launcher",
	.empty_role = "Worker",
};

static const struct added_volume v2_volumes[] = {
	{"mpi-job-config", "/etc/mpi", .content = "the operator's configuration", .role = "Launcher"},
	{"ssh-auth", "/root/.ssh", "/spec/sshAuthMountPath", .content = "the operator's ssh keys"},
	{0},
};

static const struct added_volume v1_volumes[] = {
	{"mpi-job-config", "/etc/mpi", .content = "the operator's configuration"},
	{"mpi-job-kubectl", "/opt/kube", .content = "the operator's kubectl", .role = "Launcher"},
	{0},
};

static const struct amount delivery_amounts[] = {
	{"cpu", MILLICORES(100)}, {"ephemeral-storage", MEBIBYTES(5120)}, {"memory", MEBIBYTES(512)}};

static const struct added_container delivery_container = {
	.role = "Launcher",
	.awaits_workers = true,
	.container = {.name = "kubectl-delivery",
                  .requests = {delivery_amounts, ARRAY_SIZE(delivery_amounts)},
                  .limits = {delivery_amounts, ARRAY_SIZE(delivery_amounts)}},
	.way_out = "an MPIJob v2beta1, which needs none",
};

static const struct field_note notes[] = {
	{"", "A launcher pod that runs mpirun, and the worker pods that it starts ranks on.",
     "mpi-operator serves v2beta1 and training-operator serves v1, under one CRD name. A cluster "
     "has only one of them, and neither checks a job when it is applied.",
     NULL},
	{"spec.slotsPerWorker",
     "How many ranks each worker takes in the hostfile. It is usually the number of GPUs in a "
     "worker.",
     "mpirun can start at most this many ranks times the number of workers. It reserves no GPU or "
     "CPU by itself.",
     "slotsPerWorker: 8"},
	{"spec.mpiImplementation",
     "Which MPI the image holds. It decides the hostfile's format and the variables set on the "
     "launcher.",
     "The image is not checked. With the wrong value mpirun finds no hostfile, and starts every "
     "rank on the launcher. MPICH needs mpi-operator v0.5.0.",
     "mpiImplementation: Intel"},
	{"spec.launcherCreationPolicy",
     "AtStartup creates the launcher with the workers. WaitForWorkersReady creates it once all of "
     "them are Ready.",
     "Any misspelling acts as WaitForWorkersReady. With gang scheduling that value deadlocks, "
     "unless minAvailable is at most the number of workers.",
     "launcherCreationPolicy: WaitForWorkersReady"},
	{"spec.runLauncherAsWorker",
     "Makes the launcher the first host in the hostfile, so that it runs ranks too.",
     "The launcher then needs a worker's resources. It adds slotsPerWorker slots.",
     "runLauncherAsWorker: true"},
	{"spec.sshAuthMountPath", "Where the job's ssh keys are mounted in every pod.",
     "It must be the .ssh folder of the user that the containers run as. The keys get mode 0600 "
     "only at /root/.ssh, and 0644 anywhere else.",
     "sshAuthMountPath: /home/mpiuser/.ssh"},
	{"spec.mainContainer", "The container of a worker that kubectl exec starts ranks in.",
     "v2beta1 has no such field, and always uses the first container.", "mainContainer: trainer"},
	{"spec.mpiReplicaSpecs",
     "The job's two roles, Launcher and Worker, each with a count and a pod template.",
     "The keys are case-sensitive, and the CRD takes any. mpi-operator ignores a lower-case "
     "worker, which leaves the job with no workers.",
     "mpiReplicaSpecs:\n  Launcher: {replicas: 1, template: ...}\n  Worker: {replicas: 4, "
     "template: ...}"},
	{"*.replicas", "How many pods the role has. The Launcher must have one.",
     "A Worker with no replicas gets 0, which mpi-operator refuses with only an event to show it.",
     "replicas: 4"},
	{"*.restartPolicy", "Whether a failed container of this role is restarted in its pod.",
     "It replaces the restartPolicy in the pod template. mpi-operator takes only Never and "
     "OnFailure.",
     "restartPolicy: OnFailure"},
	{0},
};

static const struct counterpart counterparts[] = {
	{"mpiDistribution", "mpiImplementation", NULL},
	{"mainContainer", NULL,
     "only kubeflow.org/v1 has it; remove it, and make that container the first"},
	{0},
};

#define USE_EITHER "use kubeflow.org/v2beta1 (mpi-operator) or kubeflow.org/v1 (training-operator)"

static const struct retired_version retired[] = {
	{"v1alpha1", USE_EITHER ", with a Launcher and a Worker under spec.mpiReplicaSpecs in the "
                            "place of spec.template, replicas and gpus"},
	{"v1alpha2",
     USE_EITHER ", with cleanPodPolicy, backoffLimit and activeDeadlineSeconds under runPolicy"},
	{0},
};

#define MPIJOB \
	.kind = {.name = "MPIJob", \
	         KUBEFLOW_KIND, \
	         .plural = "mpijobs", \
	         .versions = "v2beta1 v1", \
	         .aliases = "mpijob mpijobs", \
	         .saved = SAVED_KUBEFLOW_JOB("sshAuthMountPath launcherCreationPolicy " \
	                                     "mpiImplementation mainContainer", \
	                                     {"mpiReplicaSpecs", SAVED_REPLICA_SPECS})}, \
	.article = "an", KUBEFLOW_JOB, .decode = decode, .refusal_event = "MPIJobFailed", \
	.layout = &layout, \
	.pods.role_labels = WORDS(KUBEFLOW_LABEL("replica-type"), KUBEFLOW_LABEL("job-role"), \
	                          "mpi-job-role", "replica-type"), \
	.launch.launcher = "Launcher", .launch.worker = "Worker", \
	.launch.slots = "/spec/slotsPerWorker", .launch.launcher_as_worker = "runLauncherAsWorker"

const struct job_type mpijob_v2_type = {
	MPIJOB,
	.version = "v2beta1",
	.sibling = &mpijob_v1_type,
	.serves_sibling = "-0.3",
	.project = PROJECT_MPI_OPERATOR,
	MANAGED_BY("mpi-operator"),
	.refuses_namesakes = true,
	.child = &batch_job_type,
	.child_suffix = "-launcher",
	.pods.name_use = NAME_IN_WORKER_HOSTS,
	.pods.role_label = KUBEFLOW_LABEL("job-role"),
	.pods.retried_role = "Launcher",
	.pods.batch_role = "Launcher",
	.pods.have_service = true,
	.adds = {.volumes = v2_volumes, .overwrites_dns = true},
	.launch.uses_ssh = true,
	.kueue.framework = "kubeflow.org/mpijob",
	.notes = notes,
	.counterparts = counterparts,
	.retired = retired,
};

static const struct job_type mpijob_v1_type = {
	MPIJOB,
	.version = "v1",
	.sibling = &mpijob_v2_type,
	.project = PROJECT_TRAINING_OPERATOR,
	MANAGED_BY("training-operator"),
	.pods.name_use = NAME_IN_LABELS,
	.pods.role_label = KUBEFLOW_LABEL("replica-type"),
	.adds = {.container = &delivery_container, .volumes = v1_volumes},
	.kueue = {.unmanaged = "MPIJob kubeflow.org/v1",
              .managed = "only v2beta1 MPIJobs",
              .advice = "convert it to kubeflow.org/v2beta1, which mpi-operator runs"},
};
