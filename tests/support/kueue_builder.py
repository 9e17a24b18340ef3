"""Clusters under Kueue, and the jobs that it has admitted."""

from cluster_builder import Cluster
from cluster_objects import (
    KUEUE,
    QUEUE_LABEL,
    batch_job,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    manifest,
    moment,
    mpijob,
    template,
)

PRIORITIES = {"low": 10, "normal": 100, "high": 1000}


def job(name="train", workers=2, queue_name="team", **options):
    return mpijob(name, workers, labels={QUEUE_LABEL: queue_name}, **options)


def sized(name, gpu, limits=None, **spec):
    return cluster_queue(name, flavor_quota(gpu=gpu, **limits or {}), **spec)


def kueue_cluster(*objects, base=None, **settings):
    """LocalQueue `team` leads to ClusterQueue `research`, by default of 8 GPUs of flavor a100."""
    cluster = (base or Cluster().mpi_operator()).kueue(**settings)
    cluster.add(*objects)
    for default in (flavor(), cluster_queue(), local_queue()):
        if not cluster.every(default["kind"], default["metadata"]["name"]):
            cluster.add(default)
    return cluster


def held(cluster, message=None, reason="Pending", **options):
    cluster.hold(job(**options), message, reason)
    return cluster


def team(name, *quotas, **spec):
    """A ClusterQueue of cohort `lab`, and a LocalQueue of the same name."""
    return cluster_queue(name, *quotas, **{"cohortName": "lab"} | spec), local_queue(name, name)


def priority_classes():
    return [manifest(KUEUE, "WorkloadPriorityClass", n, value=v) for n, v in PRIORITIES.items()]


def gpu_job(queue_name, gpus, priority="normal", name="train", pod=None):
    """A batch Job of one pod for each GPU, unless `pod` says otherwise."""
    labels = {QUEUE_LABEL: queue_name, "kueue.x-k8s.io/priority-class": priority}
    return batch_job(name, gpus, pod or template(1, 1, 1), labels)


def occupy(cluster, name, queue_name, gpus, priority="normal", flavor_name="a100", on=()):
    """Runs such a job, admitted after all before it. Returns its Workload."""
    running = cluster.admit(gpu_job(queue_name, gpus, priority, name), queue_name, flavor_name)
    cluster.run(running, on)
    workload = cluster.every("Workload")[-1]
    workload["spec"]["priority"] = PRIORITIES[priority]
    order = len(cluster.every("Workload"))
    workload["status"]["conditions"][0]["lastTransitionTime"] = moment(order - 60)
    return workload
