#include "kubectl-mpijob/diagnose/findings/causes.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

static const struct cause_info causes[FIRST_LAUNCH_CAUSE] = {
	[CAUSE_INVALID_JOB] =
		{
			.id = "invalid-job",
			.stages = "job",
			.summary = "the operator refuses the job",
			.why = "Neither MPI operator has a webhook, so the API server stores a job that "
				   "the operator then refuses. The job gets no status and no pods, and the "
				   "only trace is an event that expires after an hour. The same rules are "
				   "run again here. With -f it also covers what the API server or a webhook "
				   "would refuse.",
			.remedy = "Correct the manifest and submit it again; lint shows the line.",
			.bad = "An MPIJob whose name has 58 characters, so that NAME-worker-1 is no "
				   "valid host name.",
			.good = "The same job under a name of at most 54 characters.",
		},
	[CAUSE_SUSPENDED] =
		{
			.id = "suspended",
			.stages = "job",
			.summary = "the job is held on purpose, and nothing will release it",
			.why = "A job with suspend set gets no pods, an aborted Volcano Job loses them, "
				   "and a pod with a scheduling gate is not looked at. That is normal while "
				   "Kueue manages the job. It is a cause when no queueing system will resume"
				   " it.",
			.remedy = "Set suspend to false, or give the job a Kueue queue label that works.",
			.bad = "runPolicy.suspend is true and the job has no queue label.",
			.good = "runPolicy.suspend is false.",
		},
	[CAUSE_PRIORITY_CLASS_MISSING] =
		{
			.id = "priority-class-missing",
			.stages = "job",
			.summary = "the job names a priority class that does not exist",
			.why = "The API server refuses a pod whose PriorityClass is missing. Kueue makes"
				   " no Workload for a job whose PriorityClass or WorkloadPriorityClass is "
				   "missing, and only logs it.",
			.remedy = "Create the class, or name one that exists.",
			.bad = "The label kueue.x-k8s.io/priority-class is urgent, and there is no such "
				   "class.",
			.good = "The label names an existing WorkloadPriorityClass.",
		},
	[CAUSE_WEBHOOK_DOWN] =
		{
			.id = "webhook-down",
			.stages = "job operator",
			.summary = "a webhook that the job or its pods must pass cannot be reached",
			.why =
				"The API server calls each admission webhook whose rules and selectors match a "
				"write. If one has failurePolicy Fail and its Service has no ready endpoint, the "
				"write is refused. The webhook may be any product's, and often outlives a product "
				"that was uninstalled.",
			.remedy = "Bring the webhook's pods back, or delete the configuration that an "
					  "uninstalled product left behind.",
			.bad = "Kueue has no ready replica, and vjob.kb.io is called for every batch Job.",
			.good = "Kueue's pod is ready.",
		},
	[CAUSE_RUNTIME_MISSING] =
		{
			.id = "runtime-missing",
			.stages = "job",
			.summary = "the runtime that a TrainJob names does not exist",
			.why = "Trainer builds the job's JobSet from its runtime, and without one leaves only "
				   "an event. With no kind, runtimeRef means a ClusterTrainingRuntime; a "
				   "TrainingRuntime must be in the job's own namespace. The webhook refuses such a "
				   "job, unless it was away or the runtime was deleted later.",
			.remedy = "Create the runtime, or submit the job again with another runtimeRef, which "
					  "cannot be changed.",
			.bad = "runtimeRef has only the name mpi, and mpi is a TrainingRuntime.",
			.good = "runtimeRef also has the kind TrainingRuntime.",
		},
	[CAUSE_QUEUE_MISSING] =
		{
			.id = "queue-missing",
			.stages = "admission enqueue",
			.summary = "the job's queue does not exist",
			.why = "Kueue needs a LocalQueue in the job's own namespace, and the "
				   "ClusterQueue that it points at. Volcano leaves a group whose Queue is "
				   "missing out of every cycle, with no status and no event; from v1.12 its "
				   "webhook refuses the PodGroup, which the operators only log.",
			.remedy = "Correct the queue's name, or create the queue.",
			.bad = "schedulingPolicy.queue is reserach.",
			.good = "schedulingPolicy.queue is research.",
		},
	[CAUSE_QUEUE_INACTIVE] =
		{
			.id = "queue-inactive",
			.stages = "admission",
			.summary = "the Kueue queue admits nothing",
			.why = "A LocalQueue or ClusterQueue with a stopPolicy admits nothing. A "
				   "ClusterQueue is also inactive if any flavor or admission check that it "
				   "lists is missing, even one that this job would not use, or if its "
				   "cohorts form a cycle.",
			.remedy = "Clear the stopPolicy, or create what is missing.",
			.bad = "The ClusterQueue lists the flavors a100 and h100, and only a100 exists.",
			.good = "Both ResourceFlavors exist.",
		},
	[CAUSE_NAMESPACE_NOT_SELECTED] =
		{
			.id = "namespace-not-selected",
			.stages = "admission",
			.summary = "Kueue does not admit jobs from this namespace",
			.why = "A ClusterQueue admits only the namespaces that its namespaceSelector "
				   "matches, and an absent selector matches none. From v0.15 Kueue also "
				   "makes no Workload outside managedJobsNamespaceSelector.",
			.remedy = "Label the namespace, or widen the selector; {} matches every namespace.",
			.bad = "The ClusterQueue has no namespaceSelector.",
			.good = "It has namespaceSelector: {}.",
		},
	[CAUSE_RESOURCE_NOT_COVERED] =
		{
			.id = "resource-not-covered",
			.stages = "admission",
			.summary = "the ClusterQueue has no quota for a resource that the job asks for",
			.why = "Every resource that a pod requests must be in one of the ClusterQueue's "
				   "resource groups. The usual ones to be missed are ephemeral-storage, RDMA"
				   " devices, huge pages and whatever a LimitRange adds.",
			.remedy = "Give the ClusterQueue a quota for the resource, or stop requesting it.",
			.bad = "The workers request ephemeral-storage; coveredResources is [cpu, "
				   "memory].",
			.good = "coveredResources and each flavor also list ephemeral-storage.",
		},
	[CAUSE_FLAVOR_MISMATCH] =
		{
			.id = "flavor-mismatch",
			.stages = "admission",
			.summary = "no flavor of the ClusterQueue suits the pods",
			.why = "A pod set can take a flavor only if it tolerates the flavor's nodeTaints"
				   " and its selectors agree with the flavor's nodeLabels. Real nodes play "
				   "no part in this.",
			.remedy = "Change the pods' selector or tolerations, or use a queue with a flavor "
					  "that suits them.",
			.bad = "The workers select pool=h100; the only flavor has pool=a100.",
			.good = "The workers select pool=a100, or nothing.",
		},
	[CAUSE_KUEUE_QUOTA] =
		{
			.id = "kueue-quota",
			.stages = "admission",
			.summary = "the ClusterQueue has too little quota free",
			.why = "Kueue admits a job whole, against the ClusterQueue's nominal quota and "
				   "what it can borrow in its cohort. Unless preemption is on, a "
				   "ClusterQueue waits even for its own quota while others borrow it.",
			.remedy = "Wait for the holders to end, raise the quota, or run a smaller job.",
			.bad = "The job needs 12 GPUs; nominalQuota is 8 and there is no cohort.",
			.good = "nominalQuota is 12.",
		},
	[CAUSE_HEAD_OF_LINE] =
		{
			.id = "head-of-line",
			.stages = "admission",
			.summary = "another Workload has to go first",
			.why = "Under StrictFIFO the first Workload in line blocks all behind it, even "
				   "if it can never fit, and those get no condition and no event. With "
				   "waitForPodsReady.blockAdmission, one admitted Workload that is not ready"
				   " holds up every queue. A StrictFIFO queue's stuck head also keeps the quota "
				   "that it wants from borrowers, unless the queue has reclaimWithinCohort: Any.",
			.remedy = "Mend or remove the Workload ahead, or use BestEffortFIFO.",
			.bad = "A job of 12 GPUs is first in a StrictFIFO queue of 8, ahead of a job of "
				   "2.",
			.good = "The queue is BestEffortFIFO, so the job of 2 goes round it.",
		},
	[CAUSE_ADMISSION_CHECK] =
		{
			.id = "admission-check",
			.stages = "admission",
			.summary = "quota is reserved, and an admission check has not passed",
			.why = "A Workload is admitted only once each of its ClusterQueue's admission "
				   "checks is Ready. Another controller decides that, for example by "
				   "provisioning nodes. The Workload holds its quota meanwhile.",
			.remedy = "Look at the controller that the AdmissionCheck names.",
			.bad = "The check's state stays Pending because its controller is not running.",
			.good = "The controller sets the state to Ready.",
		},
	[CAUSE_EVICTED] =
		{
			.id = "evicted",
			.stages = "admission",
			.summary = "Kueue has taken the job's admission back",
			.why = "A deactivated Workload is never tried again until spec.active is true. "
				   "One whose pods were not ready in time is requeued after a growing delay,"
				   " so a job that cannot be placed goes back and forth between admitted and"
				   " suspended.",
			.remedy = "Remove what kept the pods from starting, then reactivate the Workload if"
					  " it is inactive.",
			.bad = "spec.active is false after the requeue limit was reached.",
			.good = "spec.active is true.",
		},
	[CAUSE_OPERATOR_DOWN] =
		{
			.id = "operator-down",
			.stages = "admission operator",
			.summary = "the controller that acts on the job is not running",
			.why = "The operator, Volcano's controller or Kueue has no ready replica, is not"
				   " installed, or cannot work because the PodGroup API that its gang flag "
				   "needs is not served. The two MPI operators ship one CRD name with "
				   "different versions, so installing one can leave the other without its "
				   "API.",
			.remedy = "Start the controller, and read its log if it does not stay up.",
			.bad = "Deployment mpi-operator has 0 replicas.",
			.good = "It has 1 ready replica.",
		},
	[CAUSE_OPERATOR_NOT_WATCHING] =
		{
			.id = "operator-not-watching",
			.stages = "admission operator",
			.summary = "the controller runs, and passes over this job",
			.why =
				"An operator started with --namespace ignores other namespaces, training-"
				"operator ignores the kinds that --enable-scheme leaves out, and Kueue "
				"those that its integrations leave out. Any managedBy but the operator's "
				"own makes it skip the job without an event. Volcano's controller gives a PodGroup "
				"only to pods whose schedulerName is among its own --scheduler-name flags.",
			.remedy = "Widen what the controller watches, or correct managedBy.",
			.bad = "The operator runs with --namespace=other and the job is in ml.",
			.good = "The operator has no --namespace flag.",
		},
	[CAUSE_GANG_SCHEDULING_OFF] =
		{
			.id = "gang-scheduling-off",
			.stages = "operator",
			.summary = "the operator ignores the job's schedulingPolicy",
			.why = "Gang scheduling is off in both operators' stock manifests, and they then"
				   " make no PodGroup. Pods with schedulerName: volcano get a group of one, "
				   "named podgroup-UID, in the default queue. It is a warning on any job "
				   "that sets schedulingPolicy in vain, and a cause when the job is held in "
				   "a queue that it did not name.",
			.remedy = "Start the operator with its gang flag and submit the job again. Without "
					  "an administrator, put the annotation scheduling.volcano.sh/queue-name on"
					  " every pod template: that chooses the queue, but gives no gang.",
			.bad = "training-operator has no flags, and a job for queue production lands in "
				   "default.",
			.good = "It runs with --gang-scheduler-name=volcano.",
		},
	[CAUSE_POD_REJECTED] =
		{
			.id = "pod-rejected",
			.stages = "admission operator",
			.summary = "the API server refuses the job's pods",
			.why = "A CRD checks the shape of a pod template and little else. The full pod "
				   "validation, Pod Security, LimitRanges, webhooks and the operator's own "
				   "RBAC apply only when the pods are created, and the refusal shows only in"
				   " an event. A pod, launcher Job, Service or PodGroup is refused too if another "
				   "object has its name, such as one left from an earlier job.",
			.remedy = "Correct the pod template and submit the job again; lint shows the line.",
			.bad = "nodeSelector has kubernetes.io/hostname: node-a, node-b.",
			.good = "A node affinity with operator In lists the two hosts.",
		},
	[CAUSE_NAMESPACE_QUOTA] =
		{
			.id = "namespace-quota",
			.stages = "operator enqueue",
			.summary = "a quota of the namespace has no room for the pods",
			.why = "A ResourceQuota is charged pod by pod, so it can admit part of a gang, "
				   "which then holds the quota and never starts. A quota on cpu or memory "
				   "also refuses any container that does not state that resource. Volcano's "
				   "resourcequota plugin refuses whole groups. An ElasticQuota holds for the pods "
				   "of a scheduler that runs the CapacityScheduling plugin, in a group or not.",
			.remedy = "Wait for the holders to end, raise the quota, or run a smaller job.",
			.bad = "4 workers of 2 GPUs under requests.nvidia.com/gpu: 4.",
			.good = "The quota is 8.",
		},
	[CAUSE_DEPENDENCY_WAITING] =
		{
			.id = "dependency-waiting",
			.stages = "operator",
			.summary = "a step of the job waits for an earlier one",
			.why = "A JobSet creates a replicated job only once those in its dependsOn are Ready "
				   "or Complete, or under InOrder once the one before it is Ready. A TrainJob's "
				   "nodes wait so for its initializers, and an MPI launcher for its nodes. An "
				   "earlier step that cannot be placed or started gives that cause instead.",
			.remedy = "Wait for the earlier step. If it runs and does not become Ready, check its "
					  "readiness probe.",
			.bad = "The dataset initializer is still downloading, so there are no nodes yet.",
			.good = "The initializer has ended.",
		},
	[CAUSE_SCHEDULER_DOWN] =
		{
			.id = "scheduler-down",
			.stages = "enqueue",
			.summary = "no scheduler is acting on the pods",
			.why = "The scheduler has no ready replica, no scheduler answers to the pods' "
				   "schedulerName, or Volcano's list of actions lacks one that the job "
				   "needs. Volcano's scheduler also exits over some plugin arguments of the wrong "
				   "type. The pods then have no PodScheduled condition and no events.",
			.remedy = "Start the scheduler, or correct schedulerName or its configuration.",
			.bad = "schedulerName is volcano-scheduler.",
			.good = "schedulerName is volcano.",
		},
	[CAUSE_QUEUE_CLOSED] =
		{
			.id = "queue-closed",
			.stages = "enqueue",
			.summary = "the Volcano queue is not open",
			.why = "Volcano's webhooks refuse new jobs, groups or pods in a queue that is "
				   "not Open, depending on the release, and from v1.12 the scheduler also "
				   "holds those that exist. No event says so. Closing a parent closes its "
				   "children.",
			.remedy = "Open the queue, or use another.",
			.bad = "status.state is Closed.",
			.good = "status.state is Open.",
		},
	[CAUSE_QUEUE_HIERARCHY] =
		{
			.id = "queue-hierarchy",
			.stages = "enqueue allocate",
			.summary = "the queue tree is inconsistent, which stops every queue",
			.why = "With enableHierarchy the capacity plugin checks the whole tree in each "
				   "cycle, and schedules nothing anywhere if a parent is missing or any "
				   "group sits in a queue that has children. Up to v1.13 it also stops if "
				   "children have more capability, deserved or guarantee than their parent, "
				   "or than the cluster, so losing a node can be enough. Only the "
				   "scheduler's log says so.",
			.remedy = "Mend the queue or move the group that is named, however unrelated it is "
					  "to the job.",
			.bad = "Someone's MPIJob names the queue nlp, which has the child nlp-dev.",
			.good = "It names nlp-dev.",
		},
	[CAUSE_QUEUE_CAPABILITY] =
		{
			.id = "queue-capability",
			.stages = "enqueue allocate",
			.summary = "the job does not fit under its Volcano queue's limit",
			.why = "A group is enqueued only if its minResources, with what the queue has "
				   "allocated and has reserved for Inqueue groups, stays within the real "
				   "capability. That is the queue's capability, capped by the cluster less "
				   "what other queues are guaranteed, even idle ones. In a tree every "
				   "ancestor's limit applies too. A reservation never expires.",
			.remedy = "Wait for the holders to end, raise the capability, lower the guarantees,"
					  " or use another queue.",
			.bad = "The job needs 4 GPUs, and 6 of a capability of 8 are allocated.",
			.good = "The capability is 10.",
		},
	[CAUSE_CLUSTER_OVERCOMMITTED] =
		{
			.id = "cluster-overcommitted",
			.stages = "enqueue",
			.summary = "the cluster as a whole is too full for Volcano to enqueue more",
			.why = "The overcommit plugin enqueues a group only while all bound pods, of any"
				   " scheduler, and all reservations stay within the cluster's total times "
				   "overcommit-factor, which is 1.2 by default.",
			.remedy = "Wait for work to end, add nodes, or run a smaller job.",
			.bad = "The job needs 8 GPUs, and pods use 14 of 16, where 19.2 are allowed.",
			.good = "Pods use 8.",
		},
	[CAUSE_SCHEDULER_DEFECT] =
		{
			.id = "scheduler-defect",
			.stages = "enqueue allocate",
			.summary = "this Volcano release mishandles a sound set-up",
			.why = "The job is stuck under the installed release's behaviour, and starts in "
				   "the same model without one known defect. The message names the release "
				   "that fixed it, and upstream names the report.",
			.remedy = "Apply the workaround, or upgrade Volcano.",
			.bad = "On v1.4.0, a CPU-only job in an idle queue whose capability names a GPU.",
			.good = "The same job and queue on v1.4.1.",
		},
	[CAUSE_GANG_INCOMPLETE] =
		{
			.id = "gang-incomplete",
			.stages = "allocate",
			.summary = "the gang needs more pods than will ever exist at once",
			.why = "A gang scheduler places nothing until minMember pods exist. That never "
				   "happens if minAvailable is above the pod count, or if it counts pods "
				   "that are created only once others run, as with WaitForWorkersReady and "
				   "dependsOn. Volcano calls this NotEnoughResources. Pods that name a PodGroup "
				   "which does not exist are never placed either.",
			.remedy = "Lower minAvailable to the pods that exist from the start.",
			.bad = "minAvailable is 4 for a launcher and 2 workers.",
			.good = "minAvailable is 3.",
		},
	[CAUSE_QUEUE_DESERVED] =
		{
			.id = "queue-deserved",
			.stages = "allocate",
			.summary = "the job does not fit in its queue's weighted share",
			.why = "The proportion plugin splits the cluster by weight among the queues that"
				   " ask for it, and places pods only within a queue's share. Pending pods "
				   "count as asking, even ones that can never be placed, so a gang can stay "
				   "Inqueue on an idle cluster. No event says so.",
			.remedy = "Raise the queue's weight, or remove the other queues' stuck work.",
			.bad = "16 GPUs, weights 1 and 3, both queues asking: the share is 4 and the "
				   "gang needs 8.",
			.good = "The weights are 3 and 3.",
		},
	[CAUSE_VOLUME_MISSING] =
		{
			.id = "volume-missing",
			.stages = "allocate",
			.summary = "the pods mount a PersistentVolumeClaim that does not exist",
			.why = "Such a pod fails on every node. Volcano reports only an unschedulable "
				   "gang.",
			.remedy = "Create the claim in the job's namespace, or correct its name.",
			.bad = "claimName is imagenet, and the claim is in another namespace.",
			.good = "The claim is in the job's namespace.",
		},
	[CAUSE_NO_MATCHING_NODE] =
		{
			.id = "no-matching-node",
			.stages = "allocate",
			.summary = "no node is eligible for the pods, however empty",
			.why = "No node that offers every resource that the pod asks for passes its "
				   "selectors, affinity, taints and cordon, and Volcano's node groups and "
				   "--node-selector.",
			.remedy = "Correct the selector, add the toleration, or add such nodes.",
			.bad = "The selector is node-type=high-mem and the nodes say highmem.",
			.good = "The selector is node-type=highmem.",
		},
	[CAUSE_NODES_TOO_SMALL] =
		{
			.id = "nodes-too-small",
			.stages = "allocate",
			.summary = "the matching nodes could not hold the job even if they were empty",
			.why = "A pod must fit on one node, and all the pods must fit at once, under "
				   "their anti-affinity, spread constraints and host ports.",
			.remedy = "Use smaller or fewer pods, or add nodes.",
			.bad = "One worker of 8 GPUs on nodes of 4.",
			.good = "Two workers of 4 GPUs.",
		},
	[CAUSE_NODES_FULL] =
		{
			.id = "nodes-full",
			.stages = "allocate",
			.summary = "other pods hold the room on the matching nodes",
			.why = "Either too little is free, or enough is free but in pieces too small for"
				   " one pod. Without a gang scheduler the pods that do fit start, and hold "
				   "their resources while they wait for the rest.",
			.remedy = "Wait for the holders to end, or move them. Smaller pods fit into "
					  "scattered room.",
			.bad = "Each of 4 nodes has 3 GPUs free, and a worker needs 4.",
			.good = "Two nodes are empty.",
		},
	[CAUSE_NO_TOPOLOGY_DOMAIN] =
		{
			.id = "no-topology-domain",
			.stages = "admission allocate",
			.summary =
				"no one rack, block or other domain can take the pods that must stay together",
			.why = "A required topology keeps a job's pods within one domain of a level, so room "
				   "in other domains does not count, however much there is. A node that lacks "
				   "the label of any level is in no domain.",
			.remedy = "Require a wider level, or only prefer this one; or use fewer pods; or label "
					  "the nodes.",
			.bad = "A job of 12 GPUs requires one rack, and each of three racks has 8.",
			.good = "It requires one block, which spans the three racks.",
		},
	[CAUSE_CLAIM_MISSING] =
		{
			.id = "claim-missing",
			.stages = "allocate",
			.summary = "a ResourceClaim, its template or its DeviceClass does not exist",
			.why = "The pods are created and then wait. With no template they get no scheduling "
				   "message at all. The same cause is given where Volcano is not set up to "
				   "allocate claims, which before v1.15 is the default: it binds the pods, and "
				   "they never start.",
			.remedy = "Create the object, or correct its name. A claim and a template must be in "
					  "the job's namespace.",
			.bad = "resourceClaimTemplateName is gpus, and the template is named gpu.",
			.good = "The template exists in the job's namespace, and so does its class.",
		},
	[CAUSE_NO_MATCHING_DEVICE] =
		{
			.id = "no-matching-device",
			.stages = "allocate",
			.summary = "no published device suits a ResourceClaim, even if all were free",
			.why = "A device must pass the selectors of the class and of the request, have no "
				   "taint that the request does not tolerate, and meet the claim's constraints. A "
				   "selector that ends in an error on one device stops the pod on every node. The "
				   "scheduler says only that it cannot allocate all claims.",
			.remedy = "Ask for what the devices have, in a new template, or repair the driver that "
					  "should publish them.",
			.bad = "The selector asks for 80Gi of memory, and an 80 GB H100 publishes 81559Mi.",
			.good = "The selector asks for 79Gi.",
		},
	[CAUSE_DEVICES_TAKEN] =
		{
			.id = "devices-taken",
			.stages = "allocate",
			.summary = "other claims hold the devices that suit the pods",
			.why = "A claim keeps its devices until its last pod has ended. No scheduler preempts "
				   "a pod for its devices, whatever the priorities.",
			.remedy = "Wait for the holders, claim fewer devices, or widen the selector.",
			.bad = "It claims 4 H100s, and another job's claims hold all 8.",
			.good = "4 are free, two on each of two nodes.",
		},
	[CAUSE_VOLUME_UNBOUND] =
		{
			.id = "volume-unbound",
			.stages = "allocate",
			.summary = "a PersistentVolumeClaim can get no volume",
			.why =
				"A claim takes an available volume of its class, size and access modes, or has its "
				"class's provisioner make one. With WaitForFirstConsumer, a Pending claim is "
				"normal, and the volume must be one that a node which suits the pod can reach.",
			.remedy = "Create a volume that matches, repair the provisioner, or make a new claim "
					  "of a class that exists.",
			.bad = "The claim asks for 500Gi, the only volume has 100Gi, and the class has no "
				   "provisioner.",
			.good = "An available volume of that class has 1Ti.",
		},
	[CAUSE_VOLUME_CONFLICT] =
		{
			.id = "volume-conflict",
			.stages = "allocate",
			.summary = "a volume's node affinity, zone or access mode keeps a pod out",
			.why =
				"A pod goes only where its volumes can be reached. A ReadWriteOncePod claim serves "
				"one pod at a time. A ReadWriteOnce disk is attached to one node at a time, which "
				"no scheduler checks: the pods on other nodes stay in ContainerCreating.",
			.remedy = "Use ReadWriteMany storage that every node reaches, or give each pod a "
					  "volume of its own.",
			.bad = "The volume is in zone b, and the GPU nodes are in zone a.",
			.good = "The volume is a shared file system with no node affinity.",
		},
	[CAUSE_IMAGE_PULL] =
		{
			.id = "image-pull",
			.stages = "start",
			.summary = "a node cannot pull an image",
			.why = "The name or tag is wrong, or the registry wants credentials that the pod"
				   " does not have.",
			.remedy = "Correct the image or add imagePullSecrets, and submit the job again.",
			.bad = "The image is train:1.44, which does not exist.",
			.good = "The image is train:1.4.",
		},
	[CAUSE_CONTAINER_ERROR] =
		{
			.id = "container-error",
			.stages = "start",
			.summary = "a container cannot start, keeps crashing, or has failed",
			.why = "This covers a missing Secret, ConfigMap or volume as the pod reports it,"
				   " a crash loop, a job that failed, and an injected sidecar that keeps a "
				   "finished launcher alive.",
			.remedy = "Read the container's log, or create what it names.",
			.bad = "envFrom names a Secret that does not exist.",
			.good = "The Secret exists in the job's namespace.",
		},
	[CAUSE_LAUNCHER_WAITING] =
		{
			.id = "launcher-waiting",
			.stages = "start",
			.summary = "a pod still waits for its peers, though they run",
			.why =
				"With WaitForWorkersReady, dependsOn or training-operator's kubectl-"
				"delivery, the launcher starts only when every worker is Ready. A failing"
				" readiness probe holds it for ever, and so does a service mesh that cuts"
				" an init container off from the API server. A PyTorchJob's workers likewise wait "
				"in "
				"init-pytorch until the master's name resolves, which on the host's network needs "
				"dnsPolicy ClusterFirstWithHostNet.",
			.remedy =
				"Mend the readiness probe or the dnsPolicy, or turn off sidecar injection for the"
				" job.",
			.bad = "The readiness probe tests port 22 and sshd listens on 2222.",
			.good = "The probe tests port 2222.",
		},
};

const struct cause_info *cause_info(enum cause_id id)
{
	return id < FIRST_LAUNCH_CAUSE ? &causes[id] : &launch_causes[id - FIRST_LAUNCH_CAUSE];
}

enum cause_id cause_named(const char *id)
{
	enum cause_id found = 0;
	while (found < CAUSE_COUNT && !text_equal(cause_info(found)->id, id))
		found++;
	return found;
}

const char *cause_remedy(struct arena *arena, enum cause_id id)
{
	char *remedy = arena_strndup(arena, cause_info(id)->remedy, strlen(cause_info(id)->remedy) - 1);
	*remedy = (char)tolower((unsigned char)*remedy);
	return remedy;
}

const char *stage_name(enum stage stage)
{
	static const char *const names[] = {"job",      "admission", "operator", "enqueue",
	                                    "allocate", "start",     "launch"};
	return names[stage];
}
