"""Asks diagnose about a snapshot, and judges the answer as an administrator and a user see it."""

import copy
import json
import shlex
import tempfile
import unittest
from pathlib import Path

from harness import run

EXITS = {"running": 0, "finished": 0, "starts": 0, "unknown": 3}
NEED_A_CHECKED_FIX = {
    "queue-capability",
    "queue-deserved",
    "queue-hierarchy",
    "kueue-quota",
    "gang-incomplete",
}
SHOWN_IN_NAMESPACE = {
    "invalid-job",
    "suspended",
    "pod-rejected",
    "namespace-quota",
    "gang-incomplete",
    "gang-scheduling-off",
    "volume-missing",
    "image-pull",
    "kueue-quota",
    "resource-not-covered",
    "namespace-not-selected",
    "flavor-mismatch",
}


def silenced(snapshot):
    """The snapshot with no events and no messages of a scheduler."""
    items = [copy.deepcopy(item) for item in snapshot["items"] if item["kind"] != "Event"]
    for item in items:
        if item["kind"] in ("Pod", "PodGroup", "Workload"):
            for condition in (item.get("status") or {}).get("conditions") or []:
                condition["message"] = ""
    return snapshot | {"items": items}


def namespace_only(snapshot, namespace="ml"):
    items = [item for item in snapshot["items"] if item["metadata"].get("namespace") == namespace]
    return snapshot | {"items": items, "snapshot": snapshot["snapshot"] | {"namespace": namespace}}


def listed(*items):
    """What `kubectl get -o json` prints: a List with no snapshot key."""
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def ids(entries):
    return [entry["id"] for entry in entries]


def evicted(job_or_fix):
    """How many pods each victim loses, by its name."""
    return {victim["name"]: victim["pods"] for victim in job_or_fix["evicts"]}


def checked_commands(job):
    return [command for fix in job["fixes"] if fix["checked"] for command in fix["commands"]]


def queue_patches(job):
    """The checked fixes that only merge-patch Volcano queues, each as (queue, patch) pairs."""
    found = []
    for fix in job["fixes"]:
        commands = [shlex.split(command) for command in fix["commands"]]
        prefix = ["kubectl", "patch", "queues.scheduling.volcano.sh"]
        if fix["checked"] and commands and all(c[:3] == prefix and "merge" in c for c in commands):
            found.append([(words[3], json.loads(words[-1])) for words in commands])
    return found


def merged(target, patch):
    """A JSON merge patch applied."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target or {})
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def summary(job):
    causes = [f"{c['id']} {c['object']}: {c['message']}" for c in job["causes"]]
    return f"{job['verdict']} {causes} warnings {ids(job['warnings'])} unread {job['unread']}"


def as_files(folder, args):
    """The arguments, with a path in the place of each map."""
    words = []
    for index, arg in enumerate(args):
        words.append(Path(folder, f"{index}.json") if isinstance(arg, dict) else arg)
        if isinstance(arg, dict):
            words[-1].write_text(json.dumps(arg))
    return words


def decision(job):
    """What a saved snapshot must replay: everything but the wording."""
    facts = ("id", "stage", "object", "resource", "holders", "upstream")
    return {
        "verdict": job["verdict"],
        "causes": [{fact: cause[fact] for fact in facts} for cause in job["causes"]],
        "evicts": evicted(job),
        "fixes": [(fix["checked"], fix["commands"]) for fix in job["fixes"]],
        "warnings": ids(job["warnings"]),
        "unread": len(job["unread"]),
    }


LOST_IN_SAVING = (
    "--save leaves out something that this answer reads. The allow-lists are each kind's `saved`, "
    "and phrases.c (messages) and withhold.c (labels) in kubectl-mpijob/cluster/files"
)


class Scenario(unittest.TestCase):
    """`target` is the job that is asked about."""

    target = "mpijob/train"

    def invoke(self, *args):
        """Runs the plugin; an argument that is a map is passed as a file."""
        with tempfile.TemporaryDirectory() as folder:
            return run(*as_files(folder, args))

    def document(self, *args):
        result = self.invoke(*args, "-o", "json")
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return json.loads(result.stdout) | {"exit": result.returncode}

    def ask(self, snapshot, *args):
        """Also requires that a saved copy of the snapshot leads to the same decision."""
        with tempfile.TemporaryDirectory() as folder:
            words, saved = ["diagnose", *as_files(folder, args)], Path(folder, "saved.json")
            answer = self.document(*words, "--from", snapshot, "--save", saved)
            (replayed,) = self.document(*words, "--from", saved)["jobs"]
        (job,) = answer["jobs"]
        self.assertEqual(decision(replayed), decision(job), LOST_IN_SAVING)
        self.assertEqual(answer["exit"], EXITS.get(job["verdict"], 1), summary(job))
        return job

    def saved_without(self, cluster, *endings):
        """As a release saved it that did not know the kinds whose resource names end so."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "saved.json")
            self.invoke("diagnose", "--from", cluster.snapshot(), "--save", path)
            saved = json.loads(path.read_text())
        kinds = saved["snapshot"]["kinds"]
        saved["snapshot"]["kinds"] = {k: v for k, v in kinds.items() if not k.endswith(endings)}
        return saved

    def diagnose(self, cluster, *args, target=None):
        return self.ask(cluster.snapshot(), target or self.target, "-n", "ml", *args)

    def predict(self, cluster, job, verdict, cause=None, **fields):
        answer = self.ask(cluster.snapshot(), "-f", job)
        return self.judge(answer, verdict, cause, view="with -f", **fields)

    def judge(self, job, verdict, cause=None, view="", holder=None, **fields):
        said = f"{view}: {summary(job)}"
        self.assertEqual(job["verdict"], verdict, said)
        if not cause:
            if job["verdict"] != "unknown":
                self.assertEqual(job["causes"], [], said)
            return job
        self.assertTrue(job["causes"], said)
        first = job["causes"][0]
        for name, value in {"id": cause, **fields}.items():
            self.assertEqual(first[name], value, f"{name} {said}")
        if holder:
            holders = [entry["name"] for entry in first["holders"]]
            self.assertNotIn(job["name"], holders, said)
            self.assertTrue(any(name.startswith(holder) for name in holders), f"{holders} {said}")
        if first["id"] in NEED_A_CHECKED_FIX:
            self.assertTrue(checked_commands(job), f"no checked fix {said}")
        if job["verdict"] != "waiting":
            self.assertTrue(job["fixes"], f"no fix {said}")
        return job

    def check(self, cluster, verdict, cause=None, target=None, **options):
        return self.check_snapshot(cluster.snapshot(), verdict, cause, target, **options)

    def check_snapshot(self, snapshot, verdict, cause=None, target=None, **options):
        """Judges the answer from everything, without messages, and from the namespace alone.

        silent=False: only a message tells the cause. shown=False: the namespace does not show it.
        """
        silent, shown = options.pop("silent", True), options.pop("shown", True)
        question = (target or self.target, "-n", "ml")
        job = self.judge(self.ask(snapshot, *question), verdict, cause, "in full", **options)
        if silent:
            self.judge(self.ask(silenced(snapshot), *question), verdict, cause, "silent", **options)
        partial = self.ask(namespace_only(snapshot), *question)
        said = f"namespace only: {summary(partial)}"
        unknown = partial["verdict"] == "unknown" and verdict not in ("running", "finished")
        if unknown:
            self.assertTrue(partial["unread"], said)
        else:
            self.assertEqual(partial["verdict"], verdict, said)
        if cause and (not unknown or (shown and cause in SHOWN_IN_NAMESPACE)):
            self.assertEqual((ids(partial["causes"]) or [None])[0], cause, said)
        return job
