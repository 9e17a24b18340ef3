"""Writes a large, busy Volcano cluster as a snapshot: big_cluster.py FILE [SCALE].

At scale 1 it has 5,000 nodes, 150,000 pods, 500 queues and 2,000 pending MPIJobs. Pods are as large
as real ones, with managedFields, env, volumes and statuses.
"""

import json
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Object = dict[str, Any]

RECORDING = (
    Path(__file__).resolve().parent.parent / "testdata/clusters/healthy-gang-job/cluster.json"
)
TIME = "2026-01-01T00:00:00Z"
WORKERS = 4
GPUS_PER_NODE = 8
REPLICAS_PER_SERVICE = 20
GROUPS = "scheduling.volcano.sh/v1beta1"


@dataclass(frozen=True)
class Size:
    nodes: int = 5_000
    pods: int = 150_000
    queues: int = 500
    pending_jobs: int = 2_000

    def scaled(self, scale: float) -> "Size":
        return Size(*(round(count * scale) for count in vars(self).values()))


def make(api_version: str, kind: str, name: str, namespace: str | None, **rest: Any) -> Object:
    uid = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{kind}/{namespace}/{name}"))
    metadata = {"name": name, "uid": uid, "creationTimestamp": TIME}
    metadata |= {"namespace": namespace} if namespace else {}
    metadata |= rest.pop("metadata", {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}


def owned_by(owner: Object) -> Object:
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    return {"ownerReferences": [reference | {"controller": True}]}


def conditions(*types: str) -> list[Object]:
    return [{"type": name, "status": "True", "lastTransitionTime": TIME} for name in types]


def field_set(value: Any) -> Object:
    if isinstance(value, dict):
        return {f"f:{key}": field_set(member) for key, member in value.items()}
    if isinstance(value, list):
        named = [item for item in value if isinstance(item, dict) and "name" in item]
        return {f'k:{{"name":"{item["name"]}"}}': {".": {}} | field_set(item) for item in named}
    return {}


def pod_spec(name: str, requests: Object) -> Object:
    container = {
        "name": "main",
        "image": f"registry.example.com/team/{name}:1.4.2",
        "command": ["/bin/server", "--listen=:8080", f"--name={name}"],
        "env": [{"name": f"SETTING_{i}", "value": f"{name}-value-{i}"} for i in range(12)],
        "resources": {"requests": requests, "limits": requests},
        "volumeMounts": [{"name": key, "mountPath": f"/mnt/{key}"} for key in ("config", "cache")],
    }
    volumes = [{"name": "config", "configMap": {"name": name}}, {"name": "cache", "emptyDir": {}}]
    return {"containers": [container], "volumes": volumes}


def pod(name: str, owner: Object, spec: Object, node: int | None, **metadata: Any) -> Object:
    status: Object = {"phase": "Pending"}
    if node is not None:
        spec = spec | {"nodeName": f"node-{node}"}
        state = {
            "name": "main",
            "image": spec["containers"][0]["image"],
            "imageID": "registry.example.com/team@sha256:" + "5e" * 32,
            "containerID": "containerd://" + uuid.uuid5(uuid.NAMESPACE_URL, name).hex * 2,
            "ready": True,
            "restartCount": 0,
            "state": {"running": {"startedAt": TIME}},
        }
        status = {
            "phase": "Running",
            "startTime": TIME,
            "conditions": conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"),
            "containerStatuses": [state],
        }
    entry = {"operation": "Update", "apiVersion": "v1", "time": TIME, "fieldsType": "FieldsV1"}
    metadata["managedFields"] = [
        entry | {"manager": "controller", "fieldsV1": field_set({"spec": spec})},
        entry | {"manager": "kubelet", "fieldsV1": field_set({"status": status})},
    ]
    metadata |= owned_by(owner)
    namespace = owner["metadata"]["namespace"]
    return make("v1", "Pod", name, namespace, metadata=metadata, spec=spec, status=status)


def job(name: str, queue: int, first_gpu: int | None) -> Iterator[Object]:
    """An MPIJob with its PodGroup and pods, which run from that GPU on, or else are pending."""
    namespace, runs = f"team-{queue}", first_gpu is not None
    gang = {"schedulerName": "volcano", "restartPolicy": "Never"}
    launcher = pod_spec(name, {"cpu": "1", "memory": "1Gi"}) | gang
    worker = pod_spec(name, {"cpu": "4", "memory": "16Gi", "nvidia.com/gpu": "2"}) | gang
    roles = {
        "Launcher": {"replicas": 1, "template": {"spec": launcher}},
        "Worker": {"replicas": WORKERS, "template": {"spec": worker}},
    }
    spec = {"runPolicy": {"schedulingPolicy": {"queue": namespace}}, "mpiReplicaSpecs": roles}
    status = {"conditions": conditions("Created", *["Running"] * runs)}
    owner = make("kubeflow.org/v2beta1", "MPIJob", name, namespace, spec=spec, status=status)
    yield owner
    least = {"cpu": "17", "memory": "65Gi", "nvidia.com/gpu": str(2 * WORKERS)}
    spec = {"minMember": WORKERS + 1, "queue": namespace, "minResources": least}
    phase = {"phase": "Running" if runs else "Pending"}
    yield make(
        GROUPS, "PodGroup", name, namespace, metadata=owned_by(owner), spec=spec, status=phase
    )
    for index in range(WORKERS + 1):
        role = "worker" if index < WORKERS else "launcher"
        yield pod(
            f"{name}-{role}-{index}",
            owner,
            worker if index < WORKERS else launcher,
            None if first_gpu is None else first_gpu // GPUS_PER_NODE,
            annotations={"scheduling.k8s.io/group-name": name},
            labels={"training.kubeflow.org/job-name": name, "training.kubeflow.org/job-role": role},
        )


def services(count: int, size: Size) -> Iterator[Object]:
    for index in range(count):
        name = f"service-{index // REPLICAS_PER_SERVICE}"
        namespace = f"team-{index // REPLICAS_PER_SERVICE % size.queues}"
        spec = pod_spec(name, {"cpu": "500m", "memory": "1Gi"}) | {"restartPolicy": "Always"}
        owner = make("apps/v1", "ReplicaSet", name, namespace)
        yield pod(f"{name}-{index}", owner, spec, index % size.nodes, labels={"app": name})


def nodes(count: int) -> Iterator[Object]:
    room = {"cpu": "96", "memory": "768Gi", "pods": "110", "nvidia.com/gpu": str(GPUS_PER_NODE)}
    for index in range(count):
        labels = {"kubernetes.io/hostname": f"node-{index}", "zone": f"zone-{index % 3}"}
        status = {"allocatable": room, "capacity": room, "conditions": conditions("Ready")}
        yield make("v1", "Node", f"node-{index}", None, metadata={"labels": labels}, status=status)


def objects(size: Size) -> Iterator[Object]:
    """Half of the GPUs are in use, and each queue is at its capability."""
    for item in json.loads(RECORDING.read_text())["items"]:
        is_setup = item["kind"] in ("Namespace", "CustomResourceDefinition", "Deployment")
        if is_setup or item["metadata"]["name"] in (
            "volcano-scheduler-configmap",
            "default",
            "root",
        ):
            yield item
    yield from nodes(size.nodes)
    running = size.nodes // 2
    for index in range(size.queues):
        spec = {"weight": 1, "capability": {"nvidia.com/gpu": running // size.queues * 2 * WORKERS}}
        yield make("v1", "Namespace", f"team-{index}", None)
        yield make(GROUPS, "Queue", f"team-{index}", None, spec=spec, status={"state": "Open"})
    for index in range(running):
        yield from job(f"running-{index}", index % size.queues, index * 2 * WORKERS)
    for index in range(size.pending_jobs):
        yield from job(f"pending-{index}", index % size.queues, None)
    yield from services(size.pods - (running + size.pending_jobs) * (WORKERS + 1), size)


def write(path: Path, items: Iterator[Object]) -> None:
    """One item a line, as --save writes them."""
    key = json.dumps({"version": 1, "time": TIME})
    with path.open("w") as out:
        out.write(f'{{"apiVersion":"v1","kind":"List","snapshot":{key},"items":[')
        for index, item in enumerate(items):
            out.write((",\n" if index else "\n") + json.dumps(item, separators=(",", ":")))
        out.write("\n]}\n")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    write(Path(sys.argv[1]), objects(Size().scaled(float(sys.argv[2]) if sys.argv[2:] else 1)))
