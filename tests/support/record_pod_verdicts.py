#!/usr/bin/env python3
"""Sends changed pod templates to an API server as dry runs, and prints where lint disagrees.

The server is a throwaway one on loopback, without the ServiceAccount admission plugin, and with
testdata/pod-verdicts/namespaces.yaml applied. --write keeps a sample for test_pod_verdicts.py.
"""

import argparse
import http.client
import json
import random
import ssl
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pod_cases import TEMPLATES, VERDICTS, Case, lint_errors

GUARDED_NAMESPACES = ["baseline", "restricted", "pinned", "limited"]
NUMBERS = [0, -1, 1, 2, 5, 100, 101, 511, 512, 2222, 8080, 65536, 70000, 2**31, 2**32 + 1]
AMOUNTS = [
    "0", "1", "5", "9", "-1", "0.5", "1m", "50m", "500m", "1500m", "1u", "1k", "1Ki", "1024",
    "1e3", "1e1.5", "64Mi", "3Mi", "1.5Gi", "16Gi", "999Ti",
]  # fmt: skip
TEXTS = [
    "", " a", "a ", "Two Words", "a,b", "k=v", "größe", "x" * 16, "x" * 64, "x" * 254, "a", "5",
    "22", "1GB", "12:30", "$(HOME)", "/abs", "../up", "a/../b", "..a", ".", "a.", "a.b", "a..b",
    "a/b", "a/b/c", "-a", "a-", "a--b", "under_score", "_a", "true", "010.0.0.1", "10.0.0.256",
    "::1", "*", "Never", "Always", "None", "CAP_SYS_ADMIN", "Unconfined", "Exists", "In", "Lt",
    "ReadWriteOncePod", "spec.host", "kernel/msgmax",
]  # fmt: skip
KEYS = [
    "cpus", "Cpu", "mem", "gpu", "storage", "pods", "a.b/c", "requests.a.b/c", "kubernetes.io/x",
    "hugepages-x", "a=b",
]  # fmt: skip
OPEN_MAPS = {"labels", "annotations", "nodeSelector", "matchLabels", "requests", "limits"}

Steps = list[str | int]


def places(value: Any, path: Steps) -> Iterator[tuple[Steps, Any]]:
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield [*path, step], child
            yield from places(child, [*path, step])


def field_of(path: Steps) -> str:
    return next(step for step in reversed(path) if isinstance(step, str))


def other_values(path: Steps, value: Any, everywhere: list[tuple[Steps, Any]]) -> list[Any]:
    """Values of the same type: odd ones, and those that the field has elsewhere."""
    elsewhere = [
        v for p, v in everywhere if field_of(p) == field_of(path) and type(v) is type(value)
    ]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, dict | list):
        return [type(value)(), *elsewhere]
    if {"requests", "limits", "divisor", "sizeLimit"} & set(path[-2:]):
        return list(AMOUNTS)
    if isinstance(value, int):
        return [*NUMBERS, *(TEXTS if path[-1] == "port" and "grpc" not in path else [])]
    return [*TEXTS, value.upper(), value.lower(), value + "s", *elsewhere]


def changes(template: Any, everywhere: list[tuple[Steps, Any]]) -> Iterator[tuple[Steps, str, Any]]:
    for path, value in places(template, []):
        yield path, "delete", None
        for other in other_values(path, value, everywhere):
            yield path, "set", other
        key = path[-1]
        if isinstance(key, int):
            yield path, "repeat", None
        elif len(path) > 1 and path[-2] in OPEN_MAPS:
            for renamed in [*KEYS, key.upper(), key + "s", key.replace(".", "..")]:
                yield path, "rename", renamed
        if isinstance(value, dict) and key not in OPEN_MAPS:
            # Graft on each member that the same field has elsewhere.
            for there, member in everywhere:
                *holder, last = there
                is_new = holder and isinstance(last, str) and last not in value
                if is_new and field_of(holder) == field_of(path):
                    yield [*path, last], "set", member


def all_cases() -> list[Case]:
    everywhere = [place for template in TEMPLATES.values() for place in places(template, [])]
    cases = (
        Case(name, namespace, *change)
        for name, template in TEMPLATES.items()
        for namespace in (GUARDED_NAMESPACES if name == "guarded" else ["default"])
        for change in changes(template, everywhere)
    )
    return list({json.dumps(case): case for case in cases}.values())


def refusal(server: http.client.HTTPSConnection, token: str, case: Case) -> str | None:
    template = case.changed()
    spec = template.get("spec", {})
    if not spec.get("serviceAccountName") and not spec.get("serviceAccount"):
        spec["serviceAccountName"] = "default"  # as the ServiceAccount plugin would
    pod = {"metadata": {**template.get("metadata", {}), "name": "p"}, "spec": spec}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    url = f"/api/v1/namespaces/{case.namespace}/pods?dryRun=All"
    server.request("POST", url, json.dumps(pod), headers)
    reply = server.getresponse()
    body = json.load(reply)
    if reply.status not in (201, 400, 403, 422):
        sys.exit(f"the server answered {reply.status}: {body}")
    return None if reply.status == 201 else str(body["message"])


def write_sample(verdicts: list[tuple[Case, bool]]) -> None:
    """One accepted and one refused case of each field and action."""
    random.Random(1).shuffle(verdicts)
    sample = {}
    for case, accepted in verdicts:
        fields = [step for step in case.path if isinstance(step, str)]
        line = json.dumps([accepted, *case], separators=(",", ":"))
        if len(line) < 240:
            sample[(case.namespace, *fields[-2:], case.action, accepted)] = line
    VERDICTS.write_text("".join(f"{line}\n" for line in sorted(sample.values())))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--ca", required=True)
    parser.add_argument("--token-file", type=Path, required=True)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    context = ssl.create_default_context(cafile=options.ca)
    server = http.client.HTTPSConnection("127.0.0.1", options.port, context=context)
    token = options.token_file.read_text().strip()
    cases, verdicts, differences = all_cases(), [], 0
    for case, errors in zip(cases, lint_errors(cases), strict=True):
        if any(error["stage"] == "apply" for error in errors):
            continue  # the job would not be stored
        message = refusal(server, token, case)
        verdicts.append((case, message is None))
        if bool(message) != bool(errors):
            differences += 1
            print(json.dumps(case), message or errors[0]["message"], sep="\n    ")
    print(f"{differences} differences in {len(verdicts)} pods")
    if options.write:
        write_sample(verdicts)
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
