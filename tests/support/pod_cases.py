"""Pod templates changed in one place, for comparing lint with a real API server."""

import copy
import json
from typing import Any, NamedTuple

import yaml

from harness import ROOT, run

FOLDER = ROOT / "testdata/pod-verdicts"
TEMPLATES = yaml.safe_load((FOLDER / "templates.yaml").read_text())
VERDICTS = FOLDER / "verdicts.jsonl"
JOBS_PER_RUN = 500


class Case(NamedTuple):
    template: str
    namespace: str
    path: list[str | int]
    action: str  # set, delete, rename or repeat
    value: Any

    def changed(self) -> dict[str, Any]:
        root: dict[str, Any] = copy.deepcopy(TEMPLATES[self.template])
        parent: Any = root
        *steps, last = self.path
        for step in steps:
            parent = parent[step]
        if self.action == "set":
            parent[last] = self.value
        elif self.action == "rename":
            parent[self.value] = parent.pop(last)
        elif self.action == "repeat":
            parent.append(parent[last])
        else:
            del parent[last]
        return root

    def job(self, name: str) -> dict[str, Any]:
        """A Volcano Job, whose controller leaves the template as it is."""
        return {
            "apiVersion": "batch.volcano.sh/v1alpha1",
            "kind": "Job",
            "metadata": {"name": name, "namespace": self.namespace},
            "spec": {"tasks": [{"name": "main", "replicas": 1, "template": self.changed()}]},
        }


def lint_errors(cases: list[Case]) -> list[list[dict[str, Any]]]:
    """Each case's errors that say that the job or its pod is refused."""
    errors: list[list[dict[str, Any]]] = [[] for _ in cases]
    for first in range(0, len(cases), JOBS_PER_RUN):
        batch = enumerate(cases[first : first + JOBS_PER_RUN])
        lines = "".join(f"--- # {i}\n{json.dumps(case.job(f'job-{i}'))}\n" for i, case in batch)
        done = run("lint", "-o", "json", "-", FOLDER / "namespaces.yaml", input=lines)
        for finding in json.loads(done.stdout)["findings"]:
            refuses = finding["stage"] in ("apply", "pod") or finding["rule"] == "integer-overflow"
            if refuses and finding["severity"] == "error":
                errors[first + finding["line"] // 2 - 1].append(finding)
    return errors
