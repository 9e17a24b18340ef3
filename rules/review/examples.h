#ifndef RULES_REVIEW_EXAMPLES_H
#define RULES_REVIEW_EXAMPLES_H

/* Pieces of the examples that are whole documents. */

/* A replica spec's pod template. */
#define EXAMPLE_TEMPLATE \
	"      template:\n        spec:\n          containers: [{name: mpi, image: solver}]\n"

/* An MPIJob up to the end of its Launcher; `metadata` continues a flow map. */
#define EXAMPLE_MPIJOB_WITH(version, metadata) \
	"apiVersion: kubeflow.org/" version "\nkind: MPIJob\nmetadata: {name: train" metadata "}\n" \
	"spec:\n  mpiReplicaSpecs:\n    Launcher:\n      replicas: 1\n" EXAMPLE_TEMPLATE
#define EXAMPLE_MPIJOB(version) EXAMPLE_MPIJOB_WITH(version, "")

/* A Worker spec whose pods each take 4 GPUs. */
#define EXAMPLE_GPU_WORKERS(count) \
	"    Worker:\n      replicas: " count "\n      template:\n        spec:\n" \
	"          containers:\n          - name: mpi\n            image: solver\n" \
	"            resources: {limits: {nvidia.com/gpu: 4}}\n" \
	"            volumeMounts: [{name: shm, mountPath: /dev/shm}]\n" \
	"          volumes: [{name: shm, emptyDir: {medium: Memory}}]\n  slotsPerWorker: 4\n"

/* A PyTorchJob of two Workers, with more lines for their pod spec and for their container. */
#define EXAMPLE_PYTORCHJOB(pod, container) \
	"apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nmetadata: {name: train}\nspec:\n" \
	"  pytorchReplicaSpecs:\n    Worker:\n      replicas: 2\n      template:\n        spec:\n" pod \
	"          containers:\n          - name: pytorch\n            image: train:1\n" container

/* Each of these ends in "spec:". */
#define EXAMPLE_QUEUE(name) \
	"apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: " name "}\nspec:\n"
#define EXAMPLE_POD_GROUP \
	"apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {name: train}\nspec:\n"
#define EXAMPLE_KUEUE(kind, metadata) \
	"apiVersion: kueue.x-k8s.io/v1beta2\nkind: " kind "\nmetadata: {name: " metadata "}\nspec:\n"

/* A ClusterQueue up to the quotas of its one flavor, which a flow list must follow. */
#define EXAMPLE_CLUSTER_QUEUE(covered) \
	EXAMPLE_KUEUE("ClusterQueue", "shared") \
	"  namespaceSelector: {}\n  resourceGroups:\n  - coveredResources: [" covered "]\n" \
	"    flavors:\n    - name: standard\n      resources: "

/* One item of a Volcano Job's tasks, which more keys may follow. */
#define EXAMPLE_TASK(name, replicas) \
	"- name: " name "\n  replicas: " replicas "\n" \
	"  template: {spec: {restartPolicy: Never, containers: [{name: main, image: solver}]}}\n"

/* The Volcano scheduler's ConfigMap; `plugins` ends a flow map that has begun with "name: ". */
#define EXAMPLE_SCHEDULER(actions, plugins) \
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: volcano-scheduler-configmap}\ndata:\n" \
	"  volcano-scheduler.conf: |\n    actions: enqueue, " actions "\n    tiers:\n" \
	"    - plugins: [{name: gang}]\n    - plugins: [{name: predicates}, {name: " plugins "}]\n"

#endif
