"""Times lint beside kubeconform and a bare libyaml parse. Exits 1 if a target is missed."""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "testdata/lint/train.yaml"
RELEASE = "v0.8.0"
FILES = 10_000
# On a shared host a core's speed varies by half, so the best time takes many runs to find.
# The short commands run several times a round, to get as long a chance as kubeconform.
ROUNDS, SHORT_RUNS = 20, 5
Schema = dict[str, Any]


@dataclass
class Cost:
    wall: float
    cpu: float


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], folder: Path) -> Cost:
    before, started = children_cpu(), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return Cost(time.perf_counter() - started, children_cpu() - before)


def least(costs: Sequence[Cost]) -> Cost:
    return Cost(min(cost.wall for cost in costs), min(cost.cpu for cost in costs))


def best_of(rounds: int, commands: list[list[str]], folder: Path) -> list[Cost]:
    """Takes turns, so that other load on the machine falls on all the commands alike."""
    runs = [[measure(command, folder) for command in commands] for _ in range(rounds)]
    return [least(costs) for costs in zip(*runs, strict=True)]


def peak_megabytes(command: list[str], folder: Path) -> float:
    """An upper bound, since a child starts from the peak of the Python that forks it."""
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", probe, *command], cwd=folder))
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def schema_of_shape(shape: str, objects: dict[str, list[str]], patterns: dict[str, str]) -> Schema:
    head, _, element = shape.partition(" of ")
    kind, *attributes = head.split()
    schema: Schema = {"type": {"int-or-string": ["integer", "string"]}.get(kind, kind)}
    for name, _, value in (attribute.partition("=") for attribute in attributes):
        if name == "pattern":
            schema["pattern"] = patterns[value]
    if element:
        inner = schema_of_shape(element, objects, patterns)
        keyword = {"list": "items", "map": "additionalProperties"}[kind]
        return {"type": "array" if kind == "list" else "object", keyword: inner}
    if not kind.startswith("@"):
        return schema
    fields = [line.split(" ", 1) for line in objects.get(kind[1:], [])]
    required = [name for name, rest in fields if rest.startswith("required ")]
    return {
        "type": "object",
        **({"required": required} if required else {}),
        "properties": {
            name: schema_of_shape(rest.removeprefix("required "), objects, patterns)
            for name, rest in fields
        },
    }


def schema_from_table() -> Schema:
    """The CRD's schema without its descriptions, which kubeconform loads sooner."""
    objects: dict[str, list[str]] = {}
    patterns: dict[str, str] = {}
    fields: list[str] = []
    for line in (ROOT / "rules/tables/fields.txt").read_text().splitlines():
        words = line.split()
        if line.startswith("\t"):
            fields.append(line[1:])
        elif line.startswith("object "):
            fields = objects.setdefault(words[1], [])
        elif line.startswith("pattern "):
            patterns[words[1]] = unquote(words[2])
        elif line.startswith(f"kind mpi-operator {RELEASE} "):
            return schema_of_shape(words[-1], objects, patterns)
    sys.exit(f"error: the field table lacks mpi-operator {RELEASE}")


def schema_from_crd(folder: Path) -> Schema:
    import yaml  # type: ignore[import-untyped,unused-ignore]

    crd = yaml.safe_load(next((folder / "mpi-operator" / RELEASE).glob("*.yaml")).read_text())
    schema: Schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return schema


def templates_of(sample: str) -> dict[str, str]:
    """The same job as teams keep it, with its image, counts and amounts left open."""
    values = r"(?m)^( +(image|replicas|slotsPerWorker|minAvailable|memory|nvidia.com/gpu): ).*"
    helm = re.sub(values, r"\1{{ .Values.it }}", sample).replace('"4", py', "{{ .Values.np }}, py")
    helm = helm.replace("    team: vision", '    {{- include "labels" . | nindent 4 }}')
    pool = "          nodeSelector:\n            pool: a100\n"
    optional = helm.replace(pool, "{{- if .Values.pool }}\n" + pool + "{{- end }}\n")
    either = optional.replace("{{- end }}", "{{- else }}\n          nodeName: gpu-1\n{{- end }}")
    step = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: nightly}\nspec:\n"
    step += "  templates:\n  - resource:\n      action: create\n      manifest: |\n"
    return {
        "envsubst": re.sub(values, r"\1${VALUE}", sample).replace('"4", py', '"$NP", py'),
        "helm": "{{- if .Values.enabled }}\n" + optional + "{{- end }}\n",
        "helm-with-else": "{{- if .Values.enabled }}\n" + either + "{{- end }}\n",
        "argo": step + textwrap.indent(sample, " " * 8),
    }


def write_jobs(folder: Path, form: str, sample: str) -> list[str]:
    names = [f"{form}/{index // 100}/{index}.yaml" for index in range(FILES)]
    for index, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(sample.replace("name: train", f"name: train-{index}"))
    return names


def judge(what: str, value: float, low: float = 0, high: float = float("inf")) -> bool:
    met = low <= value <= high
    target = f"at least {low:g}" if low else f"at most {high:g}"
    print(f"  {what}: {value:.2f} (target: {target}){'' if met else '  MISSED'}")
    return met


def judge_on_one_core(lint: list[str], bare: list[str], folder: Path) -> list[bool]:
    """Some hosts slow two cores that run the same code, which the bare parse never does."""
    if sys.platform != "linux":
        return []
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    ours, floor = best_of(ROUNDS * SHORT_RUNS, [lint, bare], folder)
    os.sched_setaffinity(0, cores)
    print(f"on one core: lint {ours.cpu:.3f} s of CPU, bare libyaml parse {floor.cpu:.3f} s")
    return [judge("CPU against the bare parse", ours.cpu / floor.cpu, high=1.5)]


def judge_templates(lint: list[str], folder: Path) -> list[bool]:
    forms = templates_of(SAMPLE.read_text())
    for form, sample in forms.items():
        write_jobs(folder, form, sample)
        summary = json.loads(subprocess.check_output([*lint, "-o", "json", form], cwd=folder))
        if summary["summary"]["objects"] != FILES:
            sys.exit(f"error: lint did not check every job of the form {form}")
    plain, *costs = best_of(10, [[*lint, form] for form in ["jobs", *forms]], folder)
    print(f"{FILES} templates, in CPU time against plain files ({plain.cpu:.2f} s):")
    return [
        judge(form, cost.cpu / plain.cpu, high=2) for form, cost in zip(forms, costs, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("bare_parser", type=Path)
    parser.add_argument("--crds", type=Path, help="give kubeconform the upstream CRD from here")
    options = parser.parse_args()
    if not shutil.which("kubeconform"):
        sys.exit("error: kubeconform is not in PATH\nhint: install github.com/yannh/kubeconform")
    lint = [str(options.plugin.resolve()), "lint", "--no-config", "--strict"]
    peer = ["kubeconform", "-strict", "-schema-location", "{{.ResourceKind}}.json"]
    peer += ["-n", str(os.cpu_count())]
    schema = schema_from_crd(options.crds) if options.crds else schema_from_table()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "mpijob.json").write_text(json.dumps(schema))
        files = write_jobs(folder, "jobs", SAMPLE.read_text())
        bare = [str(options.bare_parser.resolve()), *files]

        ours, theirs = best_of(30, [[*lint, files[0]], [*peer, files[0]]], folder)
        print(f"one MPIJob: lint {ours.wall * 1e3:.1f} ms, kubeconform {theirs.wall * 1e3:.1f} ms")
        met = [judge("times faster", theirs.wall / ours.wall, low=5)]

        turn = [[*peer, "jobs"]] + [[*lint, "jobs"], bare] * SHORT_RUNS
        theirs, *short = best_of(ROUNDS, turn, folder)
        ours, floor = least(short[::2]), least(short[1::2])
        print(f"{FILES} files on {os.cpu_count()} cores:")
        for who, cost in (("lint", ours), ("kubeconform", theirs), ("bare libyaml parse", floor)):
            print(f"  {who}: {cost.wall:.3f} s, {cost.cpu:.3f} s of CPU")
        met.append(judge("times faster", theirs.wall / ours.wall, low=8))
        met.append(judge("CPU against the bare parse", ours.cpu / floor.cpu, high=1.5))
        met.append(judge("peak memory in MB", peak_megabytes([*lint, "jobs"], folder), high=30))
        met += judge_on_one_core([*lint, "jobs"], bare, folder)
        met += judge_templates(lint, folder)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
