#include "kubectl-mpijob/explain/field_notes.h"

#include <string.h>

#include "core/base/text.h"

/* Stands for every kind of job that has replica specs. */
#define KUBEFLOW "kubeflow"
#define RUNTIMES "TrainingRuntime ClusterTrainingRuntime"

/* The first row that matches is used, after those of the job type. */
static const struct {
	const char *kinds; /* space-separated; NULL for any */
	const char *path, *meaning, *pitfall, *example;
} notes[] = {
	{RUNTIMES, "",
     "The template of the JobSet that Trainer builds for each TrainJob that names it.",
     "Little of the template is checked until a job uses it.", NULL},
	{RUNTIMES, "mlPolicy.numNodes",
     "The pods of the trainer's step, for a job that gives no number.",
     "Under MPI that step is the launcher, so a number above 1 runs mpirun several times.",
     "numNodes: 1"},
	{RUNTIMES, "mpi.runLauncherAsNode", "Makes the launcher a host, and one of the job's numNodes.",
     "Without it a job's resourcesPerNode go to the launcher alone.", "runLauncherAsNode: true"},
	{RUNTIMES, "mpi.sshAuthMountPath", "Where the job's ssh keys are mounted.",
     "The key's mode is too open for root's ssh, so run as another user, whose .ssh this is.",
     "sshAuthMountPath: /home/mpiuser/.ssh"},
	{RUNTIMES, "spec.podGroupPolicy",
     "Gives each job a PodGroup that counts the pods of all its steps.",
     "It does not set schedulerName, and a gang never forms if a step has dependsOn.",
     "podGroupPolicy: {volcano: {}}"},
	{KUBEFLOW, "*.template", "The pod template of the role.",
     "The API server checks only its field names and types. The rules for pods apply later, when "
     "the operator creates them, and a refusal shows only as an event.",
     NULL},
	{KUBEFLOW, "spec.runPolicy", "How the job is queued, retried, suspended and cleaned up.", NULL,
     "runPolicy:\n  cleanPodPolicy: Running\n  backoffLimit: 3"},
	{KUBEFLOW, "cleanPodPolicy", "Which pods are deleted when the job ends: None, Running or All.",
     "An MPIJob's default is None, so its workers keep running, and keep their GPUs, after the "
     "launcher has finished.",
     "cleanPodPolicy: Running"},
	{KUBEFLOW, "runPolicy.backoffLimit",
     "How many retries the job gets before it is marked as failed.",
     "mpi-operator passes it to the launcher's Job, whose own default is 6.", "backoffLimit: 3"},
	{KUBEFLOW, "runPolicy.activeDeadlineSeconds",
     "How long the job may be active before it is stopped and marked as failed.",
     "mpi-operator passes it to the launcher's Job, so time that the launcher spends Pending "
     "counts.",
     "activeDeadlineSeconds: 86400"},
	{KUBEFLOW, "runPolicy.ttlSecondsAfterFinished", "How long a finished job is kept.",
     "training-operator then deletes the job. mpi-operator deletes only the launcher's Job.",
     "ttlSecondsAfterFinished: 600"},
	{KUBEFLOW, "runPolicy.suspend", "While it is true the job has no pods and no PodGroup.",
     "Kueue sets and clears it on the jobs that it manages. Nothing clears it on any other job.",
     "suspend: true"},
	{KUBEFLOW, "runPolicy.managedBy",
     "Which controller runs the job: the operator itself, or kueue.x-k8s.io/multikueue for another "
     "cluster.",
     "The operator skips a job with any value but its own, so a typo gives no pods and no event.",
     "managedBy: kubeflow.org/mpi-operator"},
	{KUBEFLOW, "runPolicy.schedulingPolicy", "What the operator writes into the job's PodGroup.",
     "It has no effect unless the operator was started with gang scheduling on.",
     "schedulingPolicy:\n  queue: research\n  minAvailable: 5"},
	{KUBEFLOW, "schedulingPolicy.minAvailable",
     "How many pods must fit before any is placed. The default is all of them, the launcher "
     "included.",
     "Nothing checks it against the number of pods, and a job that asks for more waits for ever.",
     "minAvailable: 5  # 1 launcher and 4 workers"},
	{KUBEFLOW, "schedulingPolicy.queue", "The Volcano queue that the job is charged to.",
     "With the operator's gang scheduling off, the job runs in the queue named default. Kueue does "
     "not read this field, but the label kueue.x-k8s.io/queue-name.",
     "queue: research"},
	{KUBEFLOW, "schedulingPolicy.priorityClass",
     "The PriorityClass of the job's PodGroup, which orders it among waiting jobs.",
     "The pods keep the priorityClassName of their own templates.", "priorityClass: high"},
	{KUBEFLOW, "schedulingPolicy.scheduleTimeoutSeconds",
     "How long coscheduling holds the placed pods of a gang for the rest.",
     "Volcano does not read it.", "scheduleTimeoutSeconds: 120"},
	{KUBEFLOW " PodGroup", "minResources",
     "What the whole gang needs, as a map from each resource to its total. The scheduler admits "
     "the gang only when that much is available to it.",
     "It has no requests or limits level. It reserves nothing for the pods, so too little lets in "
     "a gang that cannot be placed, and too much holds back one that could. Leave it out of a job, "
     "and the operator adds up the pods.",
     "minResources:\n  cpu: \"9\"\n  nvidia.com/gpu: 4"},

	{"PodGroup", "spec.queue", "The Volcano queue that the gang is charged to.",
     "The queue must exist and be Open. In a queue tree it must have no children.",
     "queue: research"},
	{"PodGroup", "spec.minMember", "How many pods must exist and fit before any is placed.",
     "With fewer pods than this, the group waits for ever.", "minMember: 3"},
	{"PodGroup", "spec.minTaskMember", "The least number of pods for each named task of the gang.",
     NULL, "minTaskMember: {launcher: 1, worker: 4}"},

	{"Queue", "",
     "A share of the cluster in Volcano. Which fields count depends on the scheduler's plugin, "
     "proportion or capacity.",
     NULL, NULL},
	{"Queue", "spec.capability", "The most that the queue's jobs may hold together.",
     "A gang larger than this never starts. Other queues' guarantees can lower the real limit, and "
     "a misspelt resource limits nothing.",
     "capability:\n  cpu: 64\n  nvidia.com/gpu: 8"},
	{"Queue", "spec.weight",
     "The queue's part of the cluster, relative to the other busy queues, under the proportion "
     "plugin.",
     "A gang that needs more than that part can wait even while nodes are idle. The capacity "
     "plugin does not read it.",
     "weight: 2"},
	{"Queue", "spec.deserved", "What the queue may reclaim from others, under the capacity plugin.",
     "The proportion plugin does not read it.", "deserved:\n  nvidia.com/gpu: 4"},
	{"Queue", "spec.guarantee", "What is set aside for this queue, even while it is idle.",
     "It is taken from what every other queue can use. The amounts go one level down, under "
     "resource.",
     "guarantee:\n  resource:\n    nvidia.com/gpu: 2"},
	{"Queue", "spec.parent",
     "The queue above this one, when the capacity plugin has its hierarchy on.",
     "Jobs can use only queues with no children. In some releases one inconsistent queue stops "
     "scheduling in all of them.",
     "parent: research"},
	{"Queue", "spec.reclaimable",
     "Whether other queues may evict this one's pods to take back their share.",
     "It matters only if the scheduler runs the reclaim action.", "reclaimable: false"},
	{"Queue", "spec.priority", "Queues with a higher number are served first.", NULL,
     "priority: 100"},

	{"ClusterQueue", "",
     "A pool of quota in Kueue. Jobs reach it through a LocalQueue in their namespace.", NULL,
     NULL},
	{"ClusterQueue", "spec.namespaceSelector", "The namespaces whose jobs the queue admits.",
     "Left out, it matches no namespace. An empty one matches all.", "namespaceSelector: {}"},
	{"ClusterQueue", "spec.cohortName", "The cohort whose members lend each other unused quota.",
     "In v1beta1 the field is named cohort.", "cohortName: research"},
	{"ClusterQueue", "spec.cohort", "The cohort whose members lend each other unused quota.",
     "In v1beta2 the field is named cohortName.", "cohort: research"},
	{"ClusterQueue", "spec.queueingStrategy", "Whether later jobs may pass one that does not fit.",
     "Under StrictFIFO a job that can never fit holds up all those behind it.",
     "queueingStrategy: BestEffortFIFO"},
	{"ClusterQueue Cohort", "spec.resourceGroups",
     "The quotas. Each group names resources that come from one flavor together, and the flavors "
     "to try in order.",
     "Every flavor must list every resource that its group covers.",
     "resourceGroups:\n- coveredResources: [nvidia.com/gpu]\n  flavors:\n  - name: a100\n    "
     "resources:\n    - {name: nvidia.com/gpu, nominalQuota: 8}"},
	{"ClusterQueue Cohort", "coveredResources", "The resources that this group gives quota for.",
     "A job that requests a resource which no group covers is never admitted.",
     "coveredResources: [cpu, memory, nvidia.com/gpu]"},
	{"ClusterQueue Cohort", "flavors.name", "The ResourceFlavor that these quotas are for.",
     "If it does not exist, the whole ClusterQueue is inactive.", "name: a100"},
	{"ClusterQueue Cohort", "nominalQuota",
     "How much of the resource the queue owns in this flavor.",
     "Kueue does not compare it with the nodes, so an admitted job may still not fit.",
     "nominalQuota: 8"},
	{"ClusterQueue Cohort", "borrowingLimit",
     "How far above its nominal quota the queue may go, on quota that its cohort is not using.",
     "Left out, there is no limit. It needs a cohort.", "borrowingLimit: 4"},
	{"ClusterQueue Cohort", "lendingLimit",
     "How much of its unused quota the queue lets the cohort use.",
     "Left out, all of it can be lent. It cannot be above nominalQuota.", "lendingLimit: 2"},
	{"ClusterQueue", "spec.preemption",
     "Whether a waiting job may evict others, in this queue or in its cohort.",
     "By default nothing is evicted, so lent quota returns only when the borrower ends.",
     "preemption:\n  reclaimWithinCohort: Any"},
	{"ClusterQueue LocalQueue", "spec.stopPolicy",
     "Hold stops new admissions. HoldAndDrain also evicts what was admitted.", NULL,
     "stopPolicy: Hold"},
	{"LocalQueue", "spec.clusterQueue", "The ClusterQueue that this queue's jobs draw on.",
     "It cannot be changed later. The LocalQueue must be in the job's own namespace.",
     "clusterQueue: research"},
	{"Cohort", "spec.parentName", "The cohort above this one.",
     "A cycle stops admission in the whole tree.", "parentName: company"},
	{"ResourceFlavor", "spec.nodeLabels",
     "The labels of the flavor's nodes. Kueue adds them to an admitted job's nodeSelector.",
     "A job whose own selector contradicts them cannot use the flavor.",
     "nodeLabels:\n  pool: a100"},
	{"ResourceFlavor", "spec.nodeTaints", "Taints that a job must tolerate to be given the flavor.",
     "They are not put on the nodes.", "nodeTaints:\n- {key: spot, effect: NoSchedule}"},

	{NULL, "spec.nodeSelector", "Labels that a node must have, all of them, to take the pod.",
     "It is a map with one value for each label. To allow several hosts, use a node affinity with "
     "the operator In.",
     "nodeSelector:\n  pool: a100"},
	{NULL, "template.spec.tolerations", "The node taints that the pod accepts.",
     "A toleration allows a node and does not choose it.",
     "tolerations:\n- {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}"},
	{NULL, "template.spec.schedulerName", "The scheduler that places the pod.",
     "Naming volcano here does not put the job in its queue. That takes the operator's gang "
     "scheduling flag.",
     "schedulerName: volcano"},
	{NULL, "containers.resources",
     "What the container is sure to get, and the most that it may use.",
     "A GPU needs a limit, in whole units, and any request must equal it. A fraction needs quotes, "
     "and 512m of memory is half a byte.",
     "resources:\n  requests: {cpu: \"0.5\", memory: 512Mi}\n  limits: {nvidia.com/gpu: 1}"},
};

static bool ends_in_steps(const char *path, const char *steps)
{
	return text_equal(path, steps) ||
	       (*steps && text_ends(path, steps) && path[strlen(path) - strlen(steps) - 1] == '.');
}

/* A pod template has a spec too, so a kind's own spec is matched from the top. */
static bool is_about(const char *steps, bool is_of_kind, const char *path)
{
	return is_of_kind && text_starts(steps, "spec.") ? text_equal(path, steps)
	                                                 : ends_in_steps(path, steps);
}

struct field_note field_note_for(const char *api_version, const char *kind, const char *path)
{
	const struct job_type *type = job_type_named(api_version, kind);
	for (const struct field_note *note = type ? type->notes : NULL; note && note->path; note++)
		if (is_about(note->path, true, path))
			return *note;
	const char *word = type && type->layout ? KUBEFLOW : kind;
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		if ((!notes[i].kinds || text_among(word, notes[i].kinds)) &&
		    is_about(notes[i].path, notes[i].kinds, path))
			return (struct field_note){notes[i].path, notes[i].meaning, notes[i].pitfall,
			                           notes[i].example};
	return (struct field_note){0};
}
