#!/usr/bin/env python3
"""Checks that includes point one way: down the layers, with no cycle among folders or modules."""

import re
import sys
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = ["core", "rules", "lint", "kubectl-mpijob"]
# Here no two files, a source and its header aside, may need each other.
ACYCLIC_FILES = Path("kubectl-mpijob/diagnose")

Include = tuple[Path, Path]


def includes_under(root: Path) -> list[Include]:
    return [
        (source.relative_to(root), Path(header))
        for layer in LAYERS
        for source in sorted((root / layer).rglob("*.[ch]"))
        for header in re.findall(r'(?m)^#include "([^"]+)"', source.read_text(encoding="utf-8"))
    ]


def upward(includes: list[Include]) -> list[str]:
    return [
        f"{source} includes {header}, which is in a layer above it"
        for source, header in includes
        if LAYERS.index(source.parts[0]) < LAYERS.index(header.parts[0])
    ]


def cycle(includes: list[Include], unit_of: Callable[[Path], Path]) -> list[str]:
    """One cycle among the units, as the includes that make it."""
    edges = {(unit_of(source), unit_of(header)): (source, header) for source, header in includes}
    sorter: TopologicalSorter[Path] = TopologicalSorter()
    for user, used in edges:
        if user != used:
            sorter.add(used, user)
    try:
        sorter.prepare()
    except CycleError as error:
        steps = [edges[pair] for pair in zip(error.args[1], error.args[1][1:])]
        return ["a cycle:" + "".join(f"\n  {source} includes {header}" for source, header in steps)]
    return []


def main() -> int:
    includes = includes_under(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
    strict = [include for include in includes if ACYCLIC_FILES in include[0].parents]
    problems = upward(includes) + cycle(includes, lambda path: path.parent)
    problems += cycle(strict, lambda path: path.with_suffix(""))
    for problem in problems:
        print(problem)
    return 1 if problems or not includes else 0


if __name__ == "__main__":
    sys.exit(main())
