"""Small, sound objects for the rule tests to spoil, and a way to lint them."""

import json
import unittest

import yaml

import harness

QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name"
GPU = "nvidia.com/gpu"


def document(api_version, kind, name, spec, **metadata):
    metadata = {"name": name, **metadata}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def template(limits=None, metadata=None, container=None, **pod):
    main = {"name": "main", "image": "solver", "resources": {"limits": limits or {}}}
    spec = {"containers": [{**main, **(container or {})}], **pod}
    return {"metadata": metadata or {}, "spec": spec}


def role(replicas=1, restart=None, **parts):
    fields = {"replicas": replicas, "restartPolicy": restart, "template": template(**parts)}
    return {key: value for key, value in fields.items() if value is not None}


def mpijob(version="v2beta1", name="train", roles=None, policy=None, meta=None, **spec):
    """One launcher and two workers. None in `roles` removes a role."""
    specs = {"Launcher": role(), "Worker": role(2), **(roles or {})}
    spec["mpiReplicaSpecs"] = {key: value for key, value in specs.items() if value}
    if policy:
        spec.setdefault("runPolicy", {})["schedulingPolicy"] = policy
    return document(f"kubeflow.org/{version}", "MPIJob", name, spec, **(meta or {}))


def replica(replicas=1, container=None, **parts):
    """A PyTorchJob's role."""
    return role(replicas, container={"name": "pytorch", **(container or {})}, **parts)


def pytorchjob(name="train", spec=None, **roles):
    """One master and two workers. A role given as None is removed."""
    specs = {"Master": replica(), "Worker": replica(2), **roles}
    spec = {"pytorchReplicaSpecs": {k: v for k, v in specs.items() if v}, **(spec or {})}
    return document("kubeflow.org/v1", "PyTorchJob", name, spec, namespace="ml")


def tfjob(*roles, replicas=1, container=None, **parts):
    main = {"name": "tensorflow", **(container or {})}
    specs = {name: role(replicas, container=main, **parts) for name in roles}
    return document("kubeflow.org/v1", "TFJob", "train", {"tfReplicaSpecs": specs}, namespace="ml")


def namespace(**labels):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ml", "labels": labels}}


def task(name="worker", replicas=2, limits=None, **fields):
    pod = template(limits, restartPolicy="Never")
    return {"name": name, "replicas": replicas, "template": pod, **fields}


def vcjob(*tasks, name="train", meta=None, **spec):
    spec["tasks"] = list(tasks) or [task()]
    return document("batch.volcano.sh/v1alpha1", "Job", name, spec, **(meta or {}))


def queue(name, guarantee=None, meta=None, **spec):
    if guarantee:
        spec["guarantee"] = {"resource": guarantee}
    return document("scheduling.volcano.sh/v1beta1", "Queue", name, spec, **(meta or {}))


def kueue(kind, name, meta=None, **spec):
    return document("kueue.x-k8s.io/v1beta2", kind, name, spec, **(meta or {}))


class RuleTest(unittest.TestCase):
    ignored_stage = "launch"

    def findings(self, *objects, flags=()):
        text = yaml.safe_dump_all(json.loads(json.dumps(objects)), sort_keys=False)
        result = harness.run("lint", "-o", "json", *flags, "-", input=text)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        findings = json.loads(result.stdout)["findings"]
        return [f for f in findings if f["stage"] != self.ignored_stage]

    def expect(self, expected, *objects, release=None, gang=None):
        """`expected` is "severity stage rule" for each finding, with commas between them."""
        flags = [f"--release={release}"] if release else []
        flags += [f"--gang-scheduler={gang}"] if gang else []
        found = self.findings(*objects, flags=flags)
        summary = ", ".join(f"{f['severity']} {f['stage']} {f['rule']}" for f in found)
        with self.subTest(objects=objects, flags=flags):
            self.assertEqual(summary, expected, [f["message"] for f in found])
            self.assertTrue(all(f["hint"] for f in found))

    def silent(self, *objects, **options):
        self.expect("", *objects, **options)
