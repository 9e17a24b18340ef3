"""A cluster with a long line of pending MPIJobs, of which no two are alike."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from big_cluster import GPUS_PER_NODE, GROUPS, RECORDING, TIME, Object, make, nodes, owned_by

GPU = "nvidia.com/gpu"
KUEUE = "kueue.x-k8s.io/v1beta2"
WORKERS = 4
NODES_PER_RACK = 16
HOST = "kubernetes.io/hostname"
RUNNING_PER_QUEUE = 2
PRIORITIES = 100
RECORDINGS = {
    "Volcano": "healthy-gang-job",
    "Kueue": "kueue-admitted",
    "kube-scheduler": "default-scheduler-partial-start",
}


@dataclass(frozen=True)
class Backlog:
    """With no `limit_on_queues` the nodes are full. Every tenth job's workers fit on no node.

    With `preempts` the pending jobs are of many priorities, all above that of the running ones.
    Under Kueue, with `shares` half the queues of a cohort borrow from the others, and with `racks`
    the workers require one rack.
    """

    system: str
    jobs: int
    nodes: int
    queues: int = 1
    limit_on_queues: bool = True
    spreads: bool = False
    preempts: bool = False
    shares: bool = False
    racks: bool = False


def setup(backlog: Backlog) -> Iterator[Object]:
    recording = RECORDING.parent.with_name(RECORDINGS[backlog.system]) / RECORDING.name
    for item in json.loads(recording.read_text())["items"]:
        is_setup = item["kind"] in ("CustomResourceDefinition", "Deployment", "ResourceFlavor")
        name = item["metadata"]["name"]
        if backlog.racks and item["kind"] == "ResourceFlavor":
            item["spec"]["topologyName"] = "racks"
        if backlog.shares and name.endswith("-manager-config"):
            item["data"] = {key: f"{text}fairSharing: {{}}\n" for key, text in item["data"].items()}
        if backlog.preempts and name.endswith("-scheduler-configmap"):
            actions = "enqueue, allocate, backfill", "allocate, preempt, reclaim, backfill"
            item["data"] = {key: text.replace(*actions) for key, text in item["data"].items()}
        if is_setup or name.endswith(("-configmap", "-manager-config")):
            yield item
    if backlog.racks:
        levels = [{"nodeLabel": "rack"}, {"nodeLabel": HOST}]
        yield make(KUEUE, "Topology", "racks", None, spec={"levels": levels})


def queue(backlog: Backlog, index: int) -> Iterator[Object]:
    name = f"team-{index}"
    gpus = GPUS_PER_NODE * (RUNNING_PER_QUEUE if backlog.limit_on_queues else 1_000_000)
    yield make("v1", "Namespace", name, None)
    if backlog.system == "Volcano":
        spec: Object = {"weight": 1, "capability": {GPU: gpus}}
        yield make(GROUPS, "Queue", name, None, spec=spec, status={"state": "Open"})
    elif backlog.system == "Kueue":
        if backlog.preempts and not backlog.racks:
            gpus = GPUS_PER_NODE * backlog.nodes // backlog.queues
        if backlog.shares:
            gpus *= 2 * (index % 2)
        quotas = {"cpu": "1M", "memory": "1Pi", GPU: gpus}
        rows = [{"name": key, "nominalQuota": amount} for key, amount in quotas.items()]
        group = {"coveredResources": list(quotas), "flavors": [{"name": "a100", "resources": rows}]}
        spec = {"namespaceSelector": {}, "resourceGroups": [group]}
        spec["preemption"] = {"withinClusterQueue": "LowerPriority"}
        if backlog.shares:
            spec["cohortName"], spec["preemption"]["reclaimWithinCohort"] = "all", "Any"
        yield make(KUEUE, "ClusterQueue", name, None, spec=spec)
        yield make(KUEUE, "LocalQueue", name, name, spec={"clusterQueue": name})


def template(backlog: Backlog, name: str, role: str, requests: Object) -> Object:
    labels = {"training.kubeflow.org/job-name": name, "training.kubeflow.org/job-role": role}
    resources = {"requests": requests, "limits": requests}
    spec: Object = {"containers": [{"name": "main", "image": "train", "resources": resources}]}
    if backlog.system == "Volcano":
        spec["schedulerName"] = "volcano"
    if backlog.spreads and role == "worker":
        spread = {"maxSkew": 1, "topologyKey": HOST}
        spread |= {"whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": labels}}
        spec["topologySpreadConstraints"] = [spread]
    metadata: Object = {"labels": labels}
    if backlog.racks:
        metadata["annotations"] = {"kueue.x-k8s.io/podset-required-topology": "rack"}
    return {"metadata": metadata, "spec": spec | {"restartPolicy": "Never"}}


def job(backlog: Backlog, name: str, index: int, node: int | None) -> Iterator[Object]:
    """With its group or Workload, and its pods. It runs on that node, or else is pending."""
    team, runs = f"team-{index % backlog.queues}", node is not None
    is_oversized = not runs and index % 10 == 5
    gpus = GPUS_PER_NODE * 3 if is_oversized else GPUS_PER_NODE // WORKERS
    worker = {"cpu": "4", "memory": f"{4096 + index}Mi", GPU: str(gpus)}
    counts = {"launcher": 1, "worker": WORKERS}
    templates = {
        "launcher": template(backlog, name, "launcher", {"cpu": "1"}),
        "worker": template(backlog, name, "worker", worker),
    }
    if backlog.preempts and not runs:
        priority = 1 + (backlog.jobs - 1 - index) % PRIORITIES
        for each in templates.values():
            each["spec"] |= {"priorityClassName": f"p{priority}", "priority": priority}
    created = datetime.fromisoformat(TIME[:-1]) - timedelta(seconds=backlog.jobs - index)
    metadata: Object = {"creationTimestamp": f"{created.isoformat()}Z"}
    roles = {
        role.title(): {"replicas": counts[role], "template": templates[role]} for role in counts
    }
    policy: Object = {"schedulingPolicy": {"queue": team}} if backlog.system == "Volcano" else {}
    if backlog.system == "Kueue":
        policy, metadata["labels"] = {"suspend": not runs}, {"kueue.x-k8s.io/queue-name": team}
    spec: Object = {"runPolicy": policy, "mpiReplicaSpecs": roles}
    status: Object = {"conditions": [{"type": "Running" if runs else "Created", "status": "True"}]}
    owner = make(
        "kubeflow.org/v2beta1", "MPIJob", name, team, metadata=metadata, spec=spec, status=status
    )
    yield owner
    metadata = {"creationTimestamp": metadata["creationTimestamp"]} | owned_by(owner)
    if backlog.system == "Volcano":
        spec = {"minMember": WORKERS + 1, "queue": team, "minResources": {GPU: WORKERS * gpus}}
        if backlog.preempts and not runs:
            spec["priorityClassName"] = templates["worker"]["spec"]["priorityClassName"]
        status = {"phase": "Running" if runs else "Pending"}
        yield make(GROUPS, "PodGroup", name, team, metadata=metadata, spec=spec, status=status)
        metadata = metadata | {"annotations": {"scheduling.k8s.io/group-name": name}}
    elif backlog.system == "Kueue":
        sets = [{"name": r, "count": counts[r], "template": templates[r]} for r in counts]
        spec = {"queueName": team, "podSets": sets}
        spec["priority"] = templates["worker"]["spec"].get("priority", 0)
        status = admission(backlog, team, f"node-{node}") if runs else {}
        yield make(KUEUE, "Workload", name, team, metadata=metadata, spec=spec, status=status)
    for role, count in counts.items() if runs or backlog.system != "Kueue" else ():
        spec = templates[role]["spec"] | ({"nodeName": f"node-{node}"} if runs else {})
        own = metadata | templates[role]["metadata"]
        status = {"phase": "Running" if runs else "Pending"}
        for number in range(count):
            pod = f"{name}-{role}-{number}"
            yield make("v1", "Pod", pod, team, metadata=own, spec=spec, status=status)


def admission(backlog: Backlog, team: str, node: str) -> Object:
    assigned: Object = {
        "name": "worker",
        "flavors": {GPU: "a100"},
        "resourceUsage": {GPU: GPUS_PER_NODE},
    }
    if backlog.racks:
        domains = [{"values": [node], "count": WORKERS}]
        assigned["topologyAssignment"] = {"levels": [HOST], "domains": domains}
    return {
        "admission": {"clusterQueue": team, "podSetAssignments": [assigned]},
        "conditions": [{"type": name, "status": "True"} for name in ("QuotaReserved", "Admitted")],
    }


def objects(backlog: Backlog) -> Iterator[Object]:
    yield from setup(backlog)
    for index, node in enumerate(nodes(backlog.nodes)):
        node["metadata"]["labels"]["rack"] = f"rack-{index // NODES_PER_RACK}"
        yield node
    for value in range(1, PRIORITIES + 1) if backlog.preempts else ():
        yield make("scheduling.k8s.io/v1", "PriorityClass", f"p{value}", None, value=value)
    for index in range(backlog.queues):
        yield from queue(backlog, index)
    running = backlog.queues * RUNNING_PER_QUEUE if backlog.limit_on_queues else backlog.nodes
    for index in range(running):
        yield from job(backlog, f"running-{index}", index, index)
    for index in range(backlog.jobs):
        yield from job(backlog, f"pending-{index}", index, None)
