"""`diagnose -f` against the real kube-scheduler and controllers, on seeded random clusters.

usage: test_scheduler.py [--seed N] [--cases N] [--first N] [--keep DIR]
"""

import argparse
import contextlib
import json
import shutil
import sys
import time
import unittest
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path

from cluster_objects import condition, manifest, priority_class, small_template
from harness import run
from lab import PATIENCE_SECONDS, TOKENS, Lab, wait_for
from random_clusters import NAMESPACES, Generator, priority_classes
from recordings import plural_of

AT_ONCE = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
SENTINEL_NAMESPACE = "default"
QUIET_SECONDS = 0.4
BY_CHANCE = "which nodes its pods get"


def path_of(api_version, kind, namespace=None):
    root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
    return f"{root}{f'/namespaces/{namespace}' if namespace else ''}/{plural_of(kind)}"


def pod_path(pod):
    return f"{path_of('v1', 'Pod', pod['metadata']['namespace'])}/{pod['metadata']['name']}"


def owner_of(pod):
    return (pod["metadata"].get("ownerReferences") or [pod["metadata"]])[0]["name"]


def owned(pods):
    return [pod for pod in pods if "ownerReferences" in pod["metadata"]]


def is_decided(pod):
    return "nodeName" in pod["spec"] or "conditions" in pod["status"]


class Stage:
    """The lab with the controllers running, and this class in the place of the kubelets."""

    def __init__(self, stack):
        self.lab = Lab(stack, watch_cache=True)
        self.kubeconfig = self.lab.kubeconfig("admin", {"token": TOKENS["admin"]})
        self.scheduler = stack.enter_context(contextlib.ExitStack())
        self.sentinels = 0
        controllers = {"controllers": "job,replicaset,disruption"}
        self.lab.start_component("kube-controller-manager", controllers)
        self.create(*(manifest("v1", "Namespace", name) for name in NAMESPACES))
        self.create(*priority_classes(), priority_class("last", -1000))

    def call(self, method, path, body=None):
        code, reply = self.lab.request(method, path, body)
        if code >= 300 and not (method == "DELETE" and code == 404):
            raise RuntimeError(f"{method} {path}: {reply.decode()}")
        return json.loads(reply)

    def create(self, *items):
        for item in items:
            path = path_of(item["apiVersion"], item["kind"], item["metadata"].get("namespace"))
            created = self.call("POST", path, item)
        return created if items else None

    def every(self, api_version, kind):
        items = self.call("GET", path_of(api_version, kind))["items"]
        return [item for item in items if item["metadata"].get("namespace") in NAMESPACES]

    def pods(self):
        return self.every("v1", "Pod")

    def clear(self):
        self.scheduler.close()
        kinds = [("batch/v1", "Job"), ("apps/v1", "ReplicaSet")]
        for api_version, kind in [*kinds, ("policy/v1", "PodDisruptionBudget")]:
            for namespace in NAMESPACES:
                self.call("DELETE", path_of(api_version, kind, namespace), AT_ONCE)

        def pods_are_gone():
            for namespace in [*NAMESPACES, SENTINEL_NAMESPACE]:
                self.call("DELETE", path_of("v1", "Pod", namespace), AT_ONCE)
            return not self.pods()

        wait_for(pods_are_gone, "the pods to go")
        self.call("DELETE", path_of("v1", "Node"))

    def start_pod(self, source, started):
        pod = self.create(source)
        since = datetime.fromtimestamp(started, timezone.utc)
        pod["status"] |= {"phase": "Running", "startTime": f"{since:%Y-%m-%dT%H:%M:%SZ}"}
        pod["status"]["conditions"] = [condition("Ready")]
        self.call("PUT", f"{pod_path(pod)}/status", pod)

    def budgets_are_counted(self):
        return all(
            budget["status"].get("observedGeneration")
            and budget["status"]["currentHealthy"] == budget["status"]["expectedPods"]
            for budget in self.every("policy/v1", "PodDisruptionBudget")
        )

    def set_up(self, case):
        self.clear()
        now = time.time()
        self.create(*case.nodes)
        for resident in case.residents:
            self.start_pod(resident.pod, now - resident.age)
        sets = [resident.replica_set for resident in case.residents if resident.replica_set]
        self.create(*sets, *case.budgets)
        wait_for(lambda: len(owned(self.pods())) == len(sets), "the ReplicaSets' adoptions")
        wait_for(self.budgets_are_counted, "the budgets")
        self.restart_scheduler()

    def restart_scheduler(self):
        """Returns once it has tried every pending pod, as it otherwise does each five minutes."""
        self.scheduler.close()
        self.sentinels += 1
        spec = small_template(priorityClassName="last", nodeSelector={"no": "node"})["spec"]
        name = f"sentinel-{self.sentinels}"
        sentinel = self.create(manifest("v1", "Pod", name, SENTINEL_NAMESPACE, spec=spec))
        self.lab.start_component("kube-scheduler", stack=self.scheduler)
        wait_for(lambda: is_decided(self.call("GET", pod_path(sentinel))), "kube-scheduler")
        self.call("DELETE", pod_path(sentinel), AT_ONCE)

    def await_quiet(self, owners):
        """Ends the pods that terminate. Returns the pods, once `owners` have all of theirs."""
        last, deadline = None, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(QUIET_SECONDS)
            pods = self.pods()
            leaving = [pod for pod in pods if "deletionTimestamp" in pod["metadata"]]
            for pod in leaving:
                self.call("DELETE", pod_path(pod), AT_ONCE)
            is_whole = not owners - Counter(map(owner_of, pods)) and all(map(is_decided, pods))
            if is_whole and not leaving and places_of(pods) == last:
                return pods
            last = places_of(pods)
        raise TimeoutError("gave up waiting for the pods to settle")

    def submit(self, case):
        """Whether all the job's pods get a node, and the owners of the pods that go."""
        before = self.pods()
        owners = Counter(map(owner_of, owned(before)))
        owners["probe"] = case.job["spec"]["parallelism"]
        self.create(case.job)
        pods, last = self.await_quiet(owners), None
        while not all("nodeName" in pod["spec"] for pod in pods) and places_of(pods) != last:
            last = places_of(pods)
            self.restart_scheduler()
            pods = self.await_quiet(owners)
        starts = all("nodeName" in pod["spec"] for pod in pods if owner_of(pod) == "probe")
        left = places_of(pods)
        return starts, sorted(owner_of(pod) for pod in before if pod["metadata"]["uid"] not in left)

    def predict(self, case):
        path, saved = self.lab.folder / "job.json", self.lab.folder / "cluster.json"
        path.write_text(json.dumps(case.job))
        flags = ["--kubeconfig", self.kubeconfig, "--save", saved, "-o", "json"]
        return json.loads(run("diagnose", "-f", path, *flags).stdout)["jobs"][0]


def places_of(pods):
    return {
        pod["metadata"]["uid"]: (
            pod["spec"].get("nodeName"),
            pod["status"].get("nominatedNodeName"),
        )
        for pod in pods
    }


def judge(answer, starts, victims):
    """How the answer compares, in words that start with "wrong" if it is."""
    if any(gap.startswith(BY_CHANCE) for gap in answer["unread"]):
        return "unknown, since it depends on chance"
    if (answer["verdict"] == "starts") != starts or not (starts or answer["causes"]):
        return "wrong outcome"
    outcome = "starts" if starts else "does not start"
    if sorted(victim["name"] for victim in answer["evicts"]) == victims:
        return f"{outcome}, and evicts just those named" if victims else outcome
    if any(victim["mayDiffer"] for victim in answer["evicts"]):
        return f"{outcome}, and evicts others, having said that they may differ"
    return "wrong victims"


def compare(seed, indexes, keep=None):
    """Counts the cases by how they compare, and prints how to repeat each wrong one."""
    results = Counter()
    with contextlib.ExitStack() as stack:
        stage = Stage(stack)
        for index in indexes:
            case = Generator(f"{seed} {index}").case()
            stage.set_up(case)
            answer = stage.predict(case)
            starts, victims = stage.submit(case)
            result = judge(answer, starts, victims)
            results[result] += 1
            if not result.startswith("wrong"):
                continue
            named = [victim["name"] for victim in answer["evicts"]]
            print(f"FAIL --seed {seed} --first {index} --cases 1: {result}")
            print(f"  said {answer['verdict']} {named}; started: {starts} {victims}", flush=True)
            for name in ("job.json", "cluster.json") if keep else ():
                shutil.copy(stage.lab.folder / name, keep / f"{index}-{name}")
    return results


def wrong(results):
    return sum(count for result, count in results.items() if result.startswith("wrong"))


class SchedulerTest(unittest.TestCase):
    def test_twenty_random_submissions_end_as_predicted(self):
        results = compare(1, range(20))
        self.assertEqual(wrong(results), 0, results)
        self.assertGreater(results["starts, and evicts just those named"], 2, results)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for each wrong case's files")
    options = parser.parse_args()
    results = compare(
        options.seed, range(options.first, options.first + options.cases), options.keep
    )
    for result, count in sorted(results.items()):
        print(f"{count:5} {result}")
    return bool(wrong(results))


if __name__ == "__main__":
    sys.exit(main())
