"""The models against what real operators and schedulers did."""

import json
import math

import recordings
from cluster_objects import GPU
from harness import ROOT
from scenario import Scenario, evicted, ids

PROBES = sorted(path.parent for path in ROOT.glob("testdata/probes/*/cluster.json"))
SERIES = {
    "deserved": "deserved",
    "allocated": "allocated",
    "request": "request",
    "real_capacity": "realCapability",
}
METRIC_UNITS = {"cpu": 1000, "memory": 1, GPU: 1000}
UNLIMITED = 1e18


def load(path):
    return json.loads(path.read_text())


def takes_turns(probe, job):
    """A batch Job whose pods do not all fit at once may still finish, one after another."""
    is_parallel = probe["job"]["spec"].get("parallelism", 1) > 1
    return is_parallel and job["verdict"] == "unknown" and job["causes"]


class Clusters(Scenario):
    def check_recording(self, name):
        path = recordings.path_of(name)
        truth = load(path.with_name("truth.json"))
        cause = truth.get("cause")
        fields = {k: truth[k] for k in ("object", "resource", "upstream", "holder") if k in truth}
        job = self.check_snapshot(load(path), truth["verdict"], cause, truth["target"], **fields)
        if not cause:
            self.assertEqual("gang-scheduling-off" in ids(job["warnings"]), "warning" in truth)

    def test_each_gets_its_recorded_answer(self):
        self.assertTrue(recordings.NAMES)
        for name in recordings.NAMES:
            with self.subTest(name):
                self.check_recording(name)


class Probes(Scenario):
    def test_each_submitted_job_is_predicted(self):
        self.assertTrue(PROBES)
        for folder in PROBES:
            for probe in map(json.loads, (folder / "probes.jsonl").read_text().splitlines()):
                with self.subTest(folder.name, job=probe["job"]["metadata"]["name"]):
                    job = self.ask(folder / "cluster.json", "-f", probe["job"])
                    is_held = job["verdict"] in ("waiting", "blocked") or takes_turns(probe, job)
                    said = job["causes"][0]["stage"] if is_held else job["verdict"]
                    self.assertEqual(said, probe.get("stage", "starts"))
                    if probe.get("victimsVary"):
                        self.assertTrue(evicted(job))
                    elif said == "starts":
                        self.assertEqual(sorted(evicted(job)), probe.get("evicted", []))

    def test_the_sums_are_the_schedulers_own(self):
        compared = 0
        for folder in PROBES:
            for label, ours, real in self.sums(folder):
                compared += 1
                is_close = math.isclose(ours, real, rel_tol=1e-4, abs_tol=1e-3)
                self.assertTrue(is_close, f"{folder.name} {label}: {ours}, really {real}")
        self.assertGreater(compared, 100)

    def sums(self, folder):
        if not (folder / "metrics.json").exists():
            return
        metrics, items = load(folder / "metrics.json"), load(folder / "cluster.json")["items"]
        busy = {item["spec"].get("queue") for item in items if item["kind"] == "PodGroup"}
        for queue in self.document("explain", "queues", "--from", folder / "cluster.json")[
            "queues"
        ]:
            name = queue["name"]
            if name not in busy and "-tree-" not in folder.name:
                continue  # an idle flat queue's metrics are stale
            for series, field in SERIES.items():
                for resource, value in metrics.get(name, {}).get(series, {}).items():
                    if resource in METRIC_UNITS and value < UNLIMITED:
                        ours = queue[field].get(resource, 0)
                        yield f"{name} {field} {resource}", ours, value / METRIC_UNITS[resource]
