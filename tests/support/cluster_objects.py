"""The objects that people write: pod templates, jobs, nodes and queues, with usable defaults."""

import json
from datetime import datetime, timedelta

GPU = "nvidia.com/gpu"
HOST = "kubernetes.io/hostname"
VOLCANO = "scheduling.volcano.sh/v1beta1"
KUEUE = "kueue.x-k8s.io/v1beta2"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
UNITS = {"Gi": 2**30, "Mi": 2**20, "m": 0.001}


def present(**fields):
    return {name: value for name, value in fields.items() if value is not None}


def moment(seconds=0):
    """A timestamp, counted from the last change to the cluster."""
    return f"{datetime(2026, 12, 25, 12) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"


def number(quantity):
    text = str(quantity)
    unit = next((unit for unit in UNITS if text.endswith(unit)), "")
    return float(text.removesuffix(unit)) * UNITS.get(unit, 1)


def amounts(cpu=None, memory=None, gpu=None):
    """A resource list; memory is in GiB."""
    given = {"cpu": cpu, "memory": memory and f"{memory}Gi", GPU: gpu}
    return {name: str(value) for name, value in given.items() if value is not None}


def manifest(api_version, kind, name, namespace=None, labels=None, annotations=None, **fields):
    metadata = present(name=name, namespace=namespace, labels=labels, annotations=annotations)
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def template(gpu=2, cpu=4, memory=16, more=None, container=None, metadata=None, **spec):
    """A worker's pod template. `more` adds requests, `container` fields of its one container."""
    requests = amounts(cpu, memory, gpu or None) | (more or {})
    limits = {name: value for name, value in requests.items() if "/" in name}
    main = {"name": "main", "image": "registry.example.com/ml/train:1.4"}
    main |= {"resources": {"requests": requests, "limits": limits}} | (container or {})
    return {"metadata": metadata or {}, "spec": {"containers": [main], **spec}}


def small_template(**fields):
    return template(gpu=0, cpu=1, memory=1, **fields)


def mpijob(name="train", workers=2, worker=None, launcher=None, namespace="ml", **options):
    """By default 9 cpu, 33Gi and 4 GPUs. Options not named below are fields of the spec."""
    version, labels = options.pop("version", "v2beta1"), options.pop("labels", None)
    policy = present(queue=options.pop("queue", None)) | options.pop("policy", {})
    run_policy = present(schedulingPolicy=policy or None) | options.pop("run_policy", {})
    roles = {
        "Launcher": {"replicas": 1, "template": launcher or small_template()},
        "Worker": {"replicas": workers, "template": worker or template()},
    }
    spec = {"mpiReplicaSpecs": roles, "runPolicy": run_policy, "slotsPerWorker": 1, **options}
    return manifest(f"kubeflow.org/{version}", "MPIJob", name, namespace, labels, spec=spec)


def training_job(kind, name="train", workers=2, queue=None):
    """A PyTorchJob or TFJob of workers alone."""
    field, container = {"PyTorchJob": ("pytorch", "pytorch"), "TFJob": ("tf", "tensorflow")}[kind]
    worker = {"replicas": workers, "template": template(container={"name": container})}
    policy = present(schedulingPolicy=queue and {"queue": queue})
    spec = {f"{field}ReplicaSpecs": {"Worker": worker}, "runPolicy": policy}
    return manifest("kubeflow.org/v1", kind, name, "ml", spec=spec)


def task(name="worker", replicas=2, pod=None, **fields):
    pod = pod or template()
    pod["spec"].setdefault("restartPolicy", "Never")
    return {"name": name, "replicas": replicas, "minAvailable": replicas, "template": pod} | fields


def vcjob(name="train", replicas=2, pod=None, queue="research", tasks=None, **spec):
    """By default 8 cpu, 32Gi and 4 GPUs, with the webhook's defaults filled in."""
    tasks = tasks or [task("worker", replicas, pod)]
    defaults = {"minAvailable": sum(t["minAvailable"] for t in tasks), "schedulerName": "volcano"}
    spec = defaults | {"queue": queue, "tasks": tasks} | spec
    return manifest("batch.volcano.sh/v1alpha1", "Job", name, "ml", spec=spec)


def batch_job(name="train", pods=2, pod=None, labels=None, **spec):
    pod = pod or template()
    pod["spec"].setdefault("restartPolicy", "Never")
    spec = {"parallelism": pods, "completions": pods, "template": pod} | spec
    return manifest("batch/v1", "Job", name, "ml", labels, spec=spec)


def node(name, gpu=4, cpu=32, labels=None, pods=110, ready="True", **spec):
    room = amounts(cpu, 128, gpu or None) | {"ephemeral-storage": "500Gi", "pods": str(pods)}
    conditions = [{"type": "Ready", "status": ready}]
    status = {"capacity": room, "allocatable": room, "conditions": conditions}
    labels = {HOST: name} | (labels or {})
    return manifest("v1", "Node", name, labels=labels, spec=spec, status=status)


def queue(name="research", guarantee=None, state="Open", **spec):
    spec = {"weight": 1, "reclaimable": True} | spec
    spec |= present(guarantee=guarantee and {"resource": guarantee})
    return manifest(VOLCANO, "Queue", name, spec=spec, status={"state": state})


def priority_class(name, value):
    return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)


def resource_quota(hard, used=None, **spec):
    status = {"hard": hard, "used": dict.fromkeys(hard, "0") | (used or {})}
    return manifest("v1", "ResourceQuota", "team", "ml", spec={"hard": hard} | spec, status=status)


def limit_range(**limits):
    spec = {"limits": [{"type": "Container"} | limits]}
    return manifest("v1", "LimitRange", "limits", "ml", spec=spec)


def webhook(resource="pods", group="", operations=("CREATE",), kind="Validating", **fields):
    """The configuration of one webhook, check.example.com, behind the Service policy/gate."""
    rule = {"apiGroups": [group], "apiVersions": ["*"], "resources": [resource]}
    hook = {"name": "check.example.com", "rules": [rule | {"operations": list(operations)}]}
    hook |= {"clientConfig": {"service": {"namespace": "policy", "name": "gate"}}}
    hook |= {"sideEffects": "None", "admissionReviewVersions": ["v1"], "failurePolicy": "Fail"}
    api = "admissionregistration.k8s.io/v1"
    return manifest(api, f"{kind}WebhookConfiguration", "policy", webhooks=[hook | fields])


def webhook_service(ready=False, **spec):
    """The Service policy/gate and its EndpointSlice."""
    spec = {"selector": {"app": "gate"}, "ports": [{"port": 443}]} | spec
    labels = {"kubernetes.io/service-name": "gate"}
    endpoints = [{"addresses": ["10.244.0.9"], "conditions": {"ready": ready}}]
    members = manifest("discovery.k8s.io/v1", "EndpointSlice", "gate-x7k2p", "policy", labels)
    members |= {"addressType": "IPv4", "endpoints": endpoints}
    return manifest("v1", "Service", "gate", "policy", spec=spec), members


def scheduler_config(*tiers, actions="enqueue, allocate, backfill"):
    """Volcano's configuration. The tiers follow the stock first one; a plugin is a name or map."""
    tiers = [["priority", "gang", "conformance"], *tiers]
    plugins = [[{"name": p} if isinstance(p, str) else p for p in tier] for tier in tiers]
    return json.dumps({"actions": actions, "tiers": [{"plugins": tier} for tier in plugins]})


STOCK_TIER = ["overcommit", "drf", "predicates", "proportion", "nodeorder", "binpack"]
PROPORTION = scheduler_config(STOCK_TIER)
CAPACITY = scheduler_config(["overcommit", "drf", "predicates", "capacity", "nodeorder"])
TREE = scheduler_config(["drf", "predicates", {"name": "capacity", "enableHierarchy": True}])


def condition(kind, status="True", reason="", message=""):
    when = {"lastTransitionTime": moment()}
    return {"type": kind, "status": status, "reason": reason or kind, "message": message} | when


def flavor(name="a100", **spec):
    return manifest(KUEUE, "ResourceFlavor", name, spec=spec)


def flavor_quota(name="a100", gpu=8, **gpu_limits):
    resources = [{"name": n, "nominalQuota": q} for n, q in amounts(64, 512, gpu).items()]
    resources[-1] |= gpu_limits
    return {"name": name, "resources": resources}


def resource_groups(*quotas):
    return [{"coveredResources": ["cpu", "memory", GPU], "flavors": list(quotas)}]


def cluster_queue(name="research", *quotas, **spec):
    """A field given as None is left out."""
    defaults = {"namespaceSelector": {}, "queueingStrategy": "BestEffortFIFO"}
    defaults["resourceGroups"] = resource_groups(*(quotas or [flavor_quota()]))
    status = {"conditions": [condition("Active", reason="Ready")]}
    return manifest(KUEUE, "ClusterQueue", name, spec=present(**defaults | spec), status=status)


def local_queue(name="team", target="research", namespace="ml", **spec):
    status = {"conditions": [condition("Active", reason="Ready")]}
    spec = {"clusterQueue": target} | spec
    return manifest(KUEUE, "LocalQueue", name, namespace, spec=spec, status=status)
