"""Builds snapshots shaped like the recordings, with what the controllers would make of each job."""

import copy
import json
import uuid
from collections import Counter

from cluster_objects import (
    GPU,
    KUEUE,
    PROPORTION,
    QUEUE_LABEL,
    VOLCANO,
    condition,
    manifest,
    moment,
    node,
    number,
    present,
    queue,
    template,
)

GROUP_ANNOTATION = "scheduling.k8s.io/group-name"
COSCHEDULING = "scheduling.x-k8s.io/v1alpha1"
KUEUE_KINDS = ["Workload", "LocalQueue", "ClusterQueue", "ResourceFlavor", "AdmissionCheck"]


def name_of(item):
    return item["metadata"]["name"]


def is_vcjob(job):
    return job["apiVersion"].startswith("batch.volcano.sh")


def roles_of(job):
    """Each role's name, count and template, with the launcher last, as it is created."""
    spec = job["spec"]
    if is_vcjob(job):
        return [(task["name"], task["replicas"], task["template"]) for task in spec["tasks"]]
    if job["kind"] == "Job":
        return [("main", spec["parallelism"], spec["template"])]
    roles = next(value for key, value in spec.items() if key.endswith("ReplicaSpecs"))
    found = [(name.lower(), role["replicas"], role["template"]) for name, role in roles.items()]
    return sorted(found, key=lambda role: role[0] == "launcher")


def requests_of(pods, fill_from_limits=True):
    total = Counter()
    for pod in pods:
        for container in pod["spec"]["containers"]:
            requests, limits = (container["resources"].get(k, {}) for k in ("requests", "limits"))
            given = limits | requests if fill_from_limits else requests or limits
            total.update({name: number(value) for name, value in given.items()})
    return total


def quantities(total):
    return {name: f"{value:.15g}" for name, value in total.items()}


def set_container_state(pod, state, **fields):
    """Makes the pod's first container unready, in that state."""
    pod["status"]["containerStatuses"][0] |= {"state": state, "ready": False} | fields
    pod["status"]["conditions"] = [condition("PodScheduled"), condition("Ready", "False")]


class Cluster:
    """Nodes gpu-0, gpu-1... of 32 cpu, 128Gi and 4 GPUs. Objects are older the sooner added."""

    def __init__(self, nodes=4):
        self.items, self.age, self.gang, self.volcano_release = [], 0, None, None
        for name in ("default", "kube-system", "ml"):
            self.add(manifest("v1", "Namespace", name, None, {"kubernetes.io/metadata.name": name}))
        self.add(*(node(f"gpu-{i}") for i in range(nodes)))

    def add(self, *items, owner=None):
        for item in items:
            seed = f"{len(self.items)} {name_of(item)}"
            item["metadata"]["uid"] = str(uuid.uuid5(uuid.NAMESPACE_OID, seed))
            if owner:
                item["metadata"]["ownerReferences"] = [reference(owner) | {"controller": True}]
            self.items.append(item)
        return items[0] if items else None

    def every(self, kind, prefix=""):
        return [i for i in self.items if i["kind"] == kind and name_of(i).startswith(prefix)]

    def get(self, kind, name):
        return next(item for item in self.every(kind) if name_of(item) == name)

    def remove(self, kind, prefix=""):
        doomed = self.every(kind, prefix)
        self.items = [item for item in self.items if item not in doomed]

    def snapshot(self):
        """Taken `self.age` seconds after the last object was made; they are a second apart."""
        items = copy.deepcopy(self.items)
        for age, item in enumerate(reversed(items)):
            item["metadata"]["creationTimestamp"] = moment(-age)
        header = {"version": 1, "time": moment(self.age)}
        return {"apiVersion": "v1", "kind": "List", "snapshot": header, "items": items}

    # Components

    def serve(self, api_version, *kinds):
        group, version = api_version.split("/")
        for kind in kinds:
            names = {"kind": kind, "plural": kind.lower() + "s"}
            spec = {"group": group, "names": names, "versions": [{"name": version, "served": True}]}
            name = f"{names['plural']}.{group}"
            if not self.every("CustomResourceDefinition", name):
                api = "apiextensions.k8s.io/v1"
                self.add(manifest(api, "CustomResourceDefinition", name, spec=spec))

    def deploy(self, name, namespace, image, args=(), labels=None, config=None):
        """`config` is a ConfigMap's name, the path of its one file, and that file's text."""
        container = {"name": name, "image": image, "args": list(args)}
        pod = {"containers": [container]}
        if config:
            source, path, text = config
            folder, key = path.rsplit("/", 1)
            self.add(manifest("v1", "ConfigMap", source, namespace, data={key: text}))
            pod["volumes"] = [{"name": "config", "configMap": {"name": source}}]
            container["volumeMounts"] = [{"name": "config", "mountPath": folder}]
        labels = labels or {"app": name}
        spec = {"replicas": 1, "template": {"metadata": {"labels": labels}, "spec": pod}}
        status = {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}
        deployment = manifest("apps/v1", "Deployment", name, namespace, labels)
        return self.add(deployment | {"spec": spec, "status": status})

    def stop(self, deployment):
        self.get("Deployment", deployment)["status"] = {"replicas": 1, "unavailableReplicas": 1}

    def volcano(self, release="v1.15.1", config=PROPORTION, flags=(), image=None, helm="volcano"):
        self.volcano_release = tuple(int(part) for part in release[1:].split("."))
        image = image or f"docker.io/volcanosh/vc-scheduler:{release}"
        path = "/volcano.scheduler/volcano-scheduler.conf"
        self.deploy(
            f"{helm}-scheduler",
            "volcano-system",
            image,
            ["--logtostderr", f"--scheduler-conf={path}", *flags],
            {"app": "volcano-scheduler"},
            (f"{helm}-scheduler-configmap", path, config),
        )
        image = image.replace("vc-scheduler", "vc-controller-manager")
        labels = {"app": "volcano-controller"}
        self.deploy(f"{helm}-controllers", "volcano-system", image, labels=labels)
        self.serve(VOLCANO, "Queue", "PodGroup")
        self.serve("batch.volcano.sh/v1alpha1", "Job")
        self.add(queue("default"))
        if self.volcano_release >= (1, 11):
            self.add(queue("root"))
        return self

    def mpi_operator(self, *flags, gang=None, tag="0.8.0"):
        self.gang = gang
        flags = [*flags, f"--gang-scheduling={gang}"] if gang else flags
        self.deploy("mpi-operator", "mpi-operator", f"mpioperator/mpi-operator:{tag}", flags)
        self.serve("kubeflow.org/v2beta1", "MPIJob")
        return self

    def training_operator(self, *flags, gang=None, tag="v1-855e096"):
        self.gang = gang
        flags = [*flags, f"--gang-scheduler-name={gang}"] if gang else flags
        image = f"kubeflow/training-operator:{tag}"
        labels = {"control-plane": "kubeflow-training-operator"}
        self.deploy("training-operator", "kubeflow", image, flags, labels)
        self.serve("kubeflow.org/v1", "MPIJob", "PyTorchJob", "TFJob")
        return self

    def kueue(self, release="v0.19.2", api=KUEUE, **settings):
        config = {"apiVersion": f"config.{api}", "kind": "Configuration"}
        config["integrations"] = {"frameworks": ["batch/job", "kubeflow.org/mpijob"]}
        path = "/etc/kueue/controller_manager_config.yaml"
        self.deploy(
            "kueue-controller-manager",
            "kueue-system",
            f"registry.k8s.io/kueue/kueue:{release}",
            [f"--config={path}"],
            {"app.kubernetes.io/name": "kueue", "control-plane": "controller-manager"},
            ("kueue-manager-config", path, json.dumps(config | settings)),
        )
        self.serve(api, *KUEUE_KINDS)
        return self

    # Pods

    def pod(self, name, source, on=None, owner=None, namespace="ml"):
        """A pod of that template: running `on` a node, or refused by its scheduler."""
        pod = manifest("v1", "Pod", name, namespace, spec=copy.deepcopy(source["spec"]))
        pod["metadata"] |= copy.deepcopy(source["metadata"])
        pod["spec"] = {"restartPolicy": "Never", "schedulerName": "default-scheduler"} | pod["spec"]
        for container in pod["spec"]["containers"]:
            given = container["resources"]
            given["requests"] = given.get("limits", {}) | given.get("requests", {})
        if class_name := pod["spec"].get("priorityClassName"):
            pod["spec"]["priority"] = self.get("PriorityClass", class_name)["value"]
        refused = condition("PodScheduled", "False", "Unschedulable")
        pod["status"] = {"phase": "Pending", "conditions": [refused]}
        if on:
            self.bind(pod, on)
        return self.add(pod, owner=owner)

    def bind(self, pod, on=None):
        """Runs the pod on that node, or on the first with room."""
        pod["spec"]["nodeName"] = on or next(
            name_of(candidate) for candidate in self.every("Node") if self.has_room(candidate, pod)
        )
        state = {"ready": True, "restartCount": 0, "state": {"running": {"startedAt": moment()}}}
        pod["status"] = {
            "phase": "Running",
            "conditions": [condition(kind) for kind in ("PodScheduled", "Initialized", "Ready")],
            "containerStatuses": [{"name": c["name"]} | state for c in pod["spec"]["containers"]],
        }

    def has_room(self, candidate, pod):
        pods = [p for p in self.every("Pod") if p["spec"].get("nodeName") == name_of(candidate)]
        room = candidate["status"]["allocatable"]
        return all(v <= number(room.get(n, 0)) for n, v in requests_of([*pods, pod]).items())

    def occupy(self, *nodes, gpu=4, ends=False, **fields):
        """A pod of another namespace on each node: a service, unless it `ends`."""
        policy = "Never" if ends else "Always"
        for name in nodes:
            source = template(gpu, 1, 1, restartPolicy=policy, **fields)
            self.pod(f"tenant-{len(self.items)}", source, on=name, namespace="default")

    def event(self, subject, reason, message, kind="Warning"):
        namespace = subject["metadata"]["namespace"]
        event = manifest("v1", "Event", f"{name_of(subject)}.{len(self.items)}", namespace)
        event["involvedObject"] = reference(subject) | {"namespace": namespace}
        self.add(
            event | {"reason": reason, "message": message, "type": kind, "lastTimestamp": moment()}
        )

    # Jobs

    def submit(self, job, phase="Pending", pods=None):
        """The job as its controller leaves it while no pod is placed. `pods` caps their number."""
        if job not in self.items:
            self.add(job)
        job["status"] = {"conditions": [condition("Created")]}
        if is_vcjob(job):
            job["status"] = {"state": {"phase": "Pending"}}
        gang = "volcano" if is_vcjob(job) else None if job["kind"] == "Job" else self.gang
        group = gang and self.group(job, gang, phase)
        waits = gang == "volcano" and job["apiVersion"] != "kubeflow.org/v2beta1"
        if waits and phase in ("Pending", None):
            return []
        members = [(role, i, t) for role, count, t in roles_of(job) for i in range(count)]
        return [self.member(job, *member, gang, group) for member in members[:pods]]

    def run(self, job, on=()):
        """The job with every pod running, the first ones `on` those nodes."""
        pods = self.submit(job, "Running")
        for index, pod in enumerate(pods):
            self.bind(pod, on[index] if index < len(on) else None)
        if is_vcjob(job):
            job["status"] = {"state": {"phase": "Running"}, "running": len(pods)}
        else:
            job["status"]["conditions"].append(condition("Running"))
        return pods

    def group(self, job, gang, phase):
        name, namespace, spec = name_of(job), job["metadata"]["namespace"], job["spec"]
        policy = spec if is_vcjob(job) else spec["runPolicy"].get("schedulingPolicy", {})
        templates = [source for _, count, source in roles_of(job) for _ in range(count)]
        minimum = policy.get("minAvailable", len(templates))
        total = requests_of(templates[:minimum], job["apiVersion"] == "kubeflow.org/v2beta1")
        wanted = {"minMember": minimum}
        if is_vcjob(job):
            wanted["minTaskMember"] = {task["name"]: task["minAvailable"] for task in spec["tasks"]}
            if self.volcano_release >= (1, 6):
                name += "-" + job["metadata"]["uid"]
                total.update({f"requests.{resource}": value for resource, value in total.items()})
                total.update({"pods": minimum, "count/pods": minimum})
        wanted["minResources"] = policy.get("minResources", quantities(total))
        if gang == "volcano":
            priority = policy.get("priorityClass", policy.get("priorityClassName"))
            wanted |= present(queue=policy.get("queue", "default"), priorityClassName=priority)
        api = VOLCANO if gang == "volcano" else COSCHEDULING
        group = manifest(api, "PodGroup", name, namespace, spec=wanted, status=present(phase=phase))
        return self.add(group, owner=job)

    def member(self, job, role, index, source, gang, group):
        source, owner, namespace = copy.deepcopy(source), job, job["metadata"]["namespace"]
        labels = source["metadata"].setdefault("labels", {})
        annotations = source["metadata"].setdefault("annotations", {})
        name = f"{name_of(job)}-{role}-{index}"
        is_v2 = job["apiVersion"] == "kubeflow.org/v2beta1"
        if is_vcjob(job):
            labels |= {"volcano.sh/job-name": name_of(job), "volcano.sh/task-spec": role}
        elif job["kind"] != "Job":
            labels["training.kubeflow.org/job-name"] = name_of(job)
            labels["training.kubeflow.org/" + ("job-role" if is_v2 else "replica-type")] = role
        if gang:
            source["spec"]["schedulerName"] = gang
        if gang == "volcano":
            annotations[GROUP_ANNOTATION] = name_of(group)
            annotations |= {} if is_v2 else {"volcano.sh/task-spec": role}
        elif gang:
            labels["scheduling.x-k8s.io/pod-group"] = name_of(group)
        if role == "launcher" and is_v2:
            source["spec"]["restartPolicy"] = "OnFailure"
            spec = {"parallelism": 1, "completions": 1, "template": source}
            owner = manifest("batch/v1", "Job", f"{name_of(job)}-launcher", namespace, spec=spec)
            self.add(owner, owner=job)
            name = f"{name_of(job)}-launcher-x7k2p"
        elif role == "launcher":
            name = f"{name_of(job)}-launcher"
        return self.pod(name, source, owner=owner, namespace=namespace)

    def adopt(self, job, pods, phase, queue_name="default"):
        """The group of one that Volcano's controller makes for pods that name none."""
        name = "podgroup-" + job["metadata"]["uid"]
        total = quantities(requests_of(pods[:1]))
        spec = {"minMember": 1, "minResources": total, "queue": queue_name}
        group = manifest(VOLCANO, "PodGroup", name, "ml", spec=spec, status={"phase": phase})
        for pod in pods:
            pod["metadata"].setdefault("annotations", {})[GROUP_ANNOTATION] = name
        return self.add(group, owner=job)

    # Kueue

    def suspend(self, job):
        job["spec"].get("runPolicy", job["spec"])["suspend"] = True
        job["status"] = {"conditions": [condition("Created"), condition("Suspended")]}
        return self.add(job)

    def hold(self, job, message=None, reason="Pending", priority=0):
        """The job suspended, and its Workload. With no message Kueue has not tried it yet."""
        metadata = self.suspend(job)["metadata"]
        roles = reversed(roles_of(job))
        pod_sets = [{"name": n, "count": count, "template": t} for n, count, t in roles]
        spec = {"active": True, "podSets": copy.deepcopy(pod_sets), "priority": priority}
        spec["queueName"] = metadata.get("labels", {}).get(QUEUE_LABEL, "")
        refusals = [condition("QuotaReserved", "False", reason, message)] if message else []
        name = f"{job['kind'].lower()}-{name_of(job)}-1a2b3"
        labels = {"kueue.x-k8s.io/job-uid": metadata["uid"]}
        workload = manifest(KUEUE, "Workload", name, metadata["namespace"], labels, spec=spec)
        return self.add(workload | {"status": {"conditions": refusals}}, owner=job)

    def reserve(self, job, target="research", flavor="a100"):
        """The job's Workload with its quota reserved, and the job still suspended."""
        workload, assignments = self.hold(job), []
        for pod_set in workload["spec"]["podSets"]:
            usage = requests_of([pod_set["template"]] * pod_set["count"])
            assignment = {"flavors": dict.fromkeys(usage, flavor), "count": pod_set["count"]}
            assignments.append(
                assignment | {"name": pod_set["name"], "resourceUsage": quantities(usage)}
            )
            self.charge(self.get("ClusterQueue", target), flavor, usage)
        admission = {"clusterQueue": target, "podSetAssignments": assignments}
        workload["status"] = {"admission": admission, "conditions": [condition("QuotaReserved")]}
        return workload

    def admit(self, job, target="research", flavor="a100"):
        """The job resumed by Kueue; `submit` or `run` then gives it pods."""
        self.reserve(job, target, flavor)["status"]["conditions"].append(condition("Admitted"))
        job["spec"].get("runPolicy", job["spec"])["suspend"] = False
        return job

    @staticmethod
    def charge(cluster_queue, flavor, usage):
        entries = cluster_queue["status"].setdefault("flavorsReservation", [])
        if not any(entry["name"] == flavor for entry in entries):
            resources = [{"name": name, "total": "0"} for name in ("cpu", "memory", GPU)]
            entries.append({"name": flavor, "resources": resources})
        for resource in next(entry for entry in entries if entry["name"] == flavor)["resources"]:
            resource["total"] = f"{number(resource['total']) + usage[resource['name']]:.15g}"


def reference(item):
    identity = {"name": name_of(item), "uid": item["metadata"]["uid"]}
    return {"apiVersion": item["apiVersion"], "kind": item["kind"]} | identity


def volcano_cluster(*queues, release="v1.15.1", config=PROPORTION, nodes=4, **options):
    """Volcano, mpi-operator with its gang flag, those queues, and by default a queue `research`."""
    cluster = Cluster(nodes).volcano(release, config, **options).mpi_operator(gang="volcano")
    cluster.add(*copy.deepcopy(queues))
    if not cluster.every("Queue", "research"):
        cluster.add(queue())
    return cluster
