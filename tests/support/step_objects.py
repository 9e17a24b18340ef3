"""JobSets, runtimes and TrainJobs, and what their controllers make of them."""

import copy

from cluster_builder import Cluster, name_of
from cluster_objects import manifest, template

TRAINER, JOBSET = "trainer.kubeflow.org/v1alpha1", "jobset.x-k8s.io/v1alpha2"
PURPOSE = "trainer.kubeflow.org/trainjob-ancestor-step"
HOME = "/home/mpiuser/.ssh"


def step(name, pods=None, purpose=None, after=None, pod=None, job=None, **fields):
    """`after` maps the steps that it depends on to a status, and `job` adds to the Job's spec."""
    main = {"name": purpose if "initializer" in (purpose or "") else "node"}
    spec = {"template": copy.deepcopy(pod) or template(container=main)} | (job or {})
    if pods:
        spec |= {"parallelism": pods, "completions": pods}
    if after:
        fields["dependsOn"] = [{"name": other, "status": status} for other, status in after.items()]
    metadata = {"labels": {PURPOSE: purpose}} if purpose else {}
    return {"name": name, "template": {"metadata": metadata, "spec": spec}, **fields}


def node_pod(container=None, **fields):
    return template(container={"name": "node"} | (container or {}), **fields)


def jobset(*steps, name="train", labels=None, **spec):
    spec["replicatedJobs"] = list(steps or [step("workers", 2)])
    return manifest(JOBSET, "JobSet", name, "ml", labels, spec=spec)


def runtime(*steps, policy=None, gang=None, kind="ClusterTrainingRuntime", **set_spec):
    set_spec["replicatedJobs"] = list(steps or [step("node", purpose="trainer")])
    spec = {"mlPolicy": policy or {"torch": {}}, "template": {"spec": set_spec}}
    spec |= {"podGroupPolicy": {gang: {}}} if gang else {}
    return manifest(TRAINER, kind, "base", "ml" if kind == "TrainingRuntime" else None, spec=spec)


def mpi_runtime(pod=None, waits=True, gang=None, **mpi):
    after = {"node": "Ready"} if waits else None
    steps = step("node", pod=pod), step("launcher", None, "trainer", after, pod)
    policy = {"mpi": {"runLauncherAsNode": True, "sshAuthMountPath": HOME} | mpi}
    return runtime(*steps, policy=policy, gang=gang)


def trainjob(name="train", labels=None, spec=None, **trainer):
    spec = {"runtimeRef": {"name": "base"}, "trainer": trainer} | (spec or {})
    return manifest(TRAINER, "TrainJob", name, "ml", labels, spec=spec)


def patching(name, **pod):
    """A TrainJob's spec that changes the pods of one step."""
    steps = [{"name": name, "template": {"spec": {"template": {"spec": pod}}}}]
    patch = {"template": {"spec": {"replicatedJobs": steps}}}
    return {"runtimePatches": [{"manager": "example.com/me", "trainingRuntimeSpec": patch}]}


class StepCluster(Cluster):
    def __init__(self, *items, nodes=4, trainer="v2.3.0"):
        super().__init__(nodes)
        image = f"ghcr.io/kubeflow/trainer/trainer-controller-manager:{trainer}"
        self.deploy("kubeflow-trainer-controller-manager", "kubeflow-system", image)
        image = "registry.k8s.io/jobset/jobset:v0.12.0"
        self.deploy("jobset-controller-manager", "kubeflow-system", image)
        self.serve(TRAINER, "TrainJob", "TrainingRuntime", "ClusterTrainingRuntime")
        self.serve(JOBSET, "JobSet")
        self.add(*items)

    def start(self, owner, name, runs=True):
        """Makes the Job of a JobSet's step, and returns its pods."""
        (spec,) = (
            s["template"]["spec"] for s in owner["spec"]["replicatedJobs"] if s["name"] == name
        )
        stem = f"{name_of(owner)}-{name}-0"
        job = self.add(
            manifest("batch/v1", "Job", stem, "ml", spec=copy.deepcopy(spec)), owner=owner
        )
        labels = {"jobset-name": name_of(owner), "replicatedjob-name": name}
        pods = []
        for index in range(spec.get("parallelism", 1)):
            pod = self.pod(f"{stem}-{index}-abcde", spec["template"], owner=job)
            own = pod["metadata"].setdefault("labels", {})
            own |= {f"jobset.sigs.k8s.io/{key}": value for key, value in labels.items()}
            if runs:
                self.bind(pod)
            pods.append(pod)
        return pods
