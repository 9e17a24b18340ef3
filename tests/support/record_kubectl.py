#!/usr/bin/env python3
"""Asks the kubectl on PATH again about each text in testdata/readers/kubectl.jsonl.

The answer is the `v` of each object, or null if kubectl refuses the text. "differs" marks the texts
that the plugin is known to read otherwise. No cluster is used.
"""

import json
import subprocess

from harness import ROOT, environment

CASES = ROOT / "testdata/readers/kubectl.jsonl"


def ask(text):
    result = subprocess.run(
        ["kubectl", "label", "--local", "-f", "-", "-o", "json", "a=b"],
        input=text.encode(),
        env=environment(),
        capture_output=True,
        check=False,
    )
    if result.returncode:
        return None
    objects = json.loads(b"[" + result.stdout.replace(b"}\n{", b"},{") + b"]")
    return [item.get("v") for each in objects for item in each.get("items", [each])]


if __name__ == "__main__":
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    CASES.write_text("".join(json.dumps({**c, "kubectl": ask(c["text"])}) + "\n" for c in cases))
