"""Writes docs/rules.md and docs/causes.md from the plugin's own explanations."""

import json
import subprocess
import sys
import textwrap
from itertools import groupby
from pathlib import Path
from typing import Any

WIDTH = 100
Entry = dict[str, Any]


def explain(plugin: str, topic: str) -> list[Entry]:
    command = [plugin, "explain", topic, "-o", "json"]
    entries: list[Entry] = json.loads(subprocess.check_output(command))[topic]
    return entries


def prose(text: str) -> str:
    return "".join(f"\\{character}" if character in "*<$" else character for character in text)


def paragraph(text: str) -> str:
    return textwrap.fill(prose(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [headings, *rows]]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def link(entry: Entry) -> str:
    return f"[`{entry['id']}`](#{entry['id']})"


def summary(entry: Entry) -> str:
    return prose(entry["summary"]).replace("|", "\\|")


def rule_section(rule: Entry) -> list[str]:
    where = f", in {rule['examplesIn']}" if rule["examplesIn"] else ""
    release = f", with `--release {rule['examplesRelease']}`" if rule["examplesRelease"] else ""
    return [
        f"### {rule['id']}",
        paragraph(rule["why"]),
        f"Wrong{where}{release}:",
        f"```yaml\n{rule['bad'].rstrip()}\n```",
        "Right:",
        f"```yaml\n{rule['good'].rstrip()}\n```",
    ]


def rules_page(rules: list[Entry]) -> list[str]:
    blocks = [
        "# Rules",
        "Written by `make docs`. `kubectl mpijob explain RULE` prints the same text.",
    ]
    stages = [list(members) for _, members in groupby(rules, key=lambda rule: rule["stage"])]
    for members in stages:
        rows = [[link(rule), rule["severity"], summary(rule)] for rule in members]
        blocks.append(f"## {members[0]['stage']}: {members[0]['stageMeaning']}")
        blocks.append(table(["Rule", "Severity", "Mistake"], rows))
    blocks.append("## Explanations")
    for rule in rules:
        blocks += rule_section(rule)
    return blocks


def signature_row(signature: Entry) -> list[str]:
    def cell(text: str) -> str:
        return text.replace("|", "\\|")

    return [
        signature["programs"],
        f"`` {cell(signature['example'])} ``",
        cell(prose(f"{signature['message']}; {signature['why']}")),
        cell(prose(signature["fix"])),
        "yes" if signature["recorded"] else "no",
    ]


def causes_page(causes: list[Entry]) -> list[str]:
    rows = [[link(cause), ", ".join(cause["stages"]), summary(cause)] for cause in causes]
    blocks = [
        "# Causes",
        "Written by `make docs`. `kubectl mpijob explain CAUSE` prints the same text.",
        table(["Cause", "Stages", "Meaning"], rows),
    ]
    for cause in causes:
        blocks += [f"## {cause['id']}", paragraph(cause["why"]), paragraph(cause["remedy"])]
        if "signatures" in cause:
            rows = [signature_row(signature) for signature in cause["signatures"]]
            blocks.append(table(["From", "Example", "Meaning", "Fix", "Recorded"], rows))
    return blocks


def main(plugin: str, folder: str, *topics: str) -> None:
    pages = {"rules": rules_page, "causes": causes_page}
    for topic in topics or pages:
        text = "\n\n".join(pages[topic](explain(plugin, topic))) + "\n"
        Path(folder, f"{topic}.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
