#!/usr/bin/env python3
"""Runs the cmocka programs, the transcripts and the Python tests, and counts them together."""

import argparse
import difflib
import os
import re
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import transcript
from harness import PLUGIN, ROOT, TIMEOUT_SECONDS, environment


@dataclass
class Outcome:
    passed: int = 0
    failures: list = field(default_factory=list)
    skipped: list = field(default_factory=list)


def run_program(source):
    result = subprocess.run(
        [PLUGIN.parent / "unit" / source.stem],
        cwd=ROOT,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    output = result.stdout.decode(errors="replace")
    outcome = Outcome(passed=output.count("[       OK ]"))
    if result.returncode or not outcome.passed:
        details = re.sub(r"\[ RUN      \].*\n\[       OK \].*\n", "", output)
        outcome.failures.append(f"{details}[exit {result.returncode}]")
    return outcome


def run_transcript(path, refresh):
    expected, actual = transcript.read(path), transcript.replay(path)
    if actual == expected:
        return Outcome(passed=1)
    if refresh:
        path.write_bytes(actual.encode(errors="surrogateescape"))
        print(f"refreshed {path.relative_to(ROOT)}")
        return Outcome(passed=1)
    lines = difflib.unified_diff(
        expected.split("\n"), actual.split("\n"), "expected", "actual", lineterm=""
    )
    return Outcome(failures=["\n".join(lines)])


def run_module(path):
    result = unittest.TestResult()
    name = f"{path.parent.name}.{path.stem}"
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = result.failures + result.errors
    failed = {getattr(test, "test_case", test).id() for test, _ in problems}
    return Outcome(
        passed=max(0, result.testsRun - len(failed) - len(result.skipped)),
        failures=[f"{test}\n{trace}" for test, trace in problems],
        skipped=[f"{test}: {reason}" for test, reason in result.skipped],
    )


def attempt(path, runner):
    try:
        outcome = runner(path)
    except (OSError, subprocess.TimeoutExpired, transcript.TranscriptError) as error:
        outcome = Outcome(failures=[str(error)])
    for failure in outcome.failures:
        print(f"FAIL {path.relative_to(ROOT)}\n{failure}\n", flush=True)
    for skipped in outcome.skipped:
        print(f"SKIP {skipped}", flush=True)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only files whose path holds one of these")
    parser.add_argument("--refresh", action="store_true", help="rewrite the transcripts' output")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")
    # For tests that start programs without harness.environment().
    os.environ["KUBECONFIG"] = os.devnull
    os.environ.pop("KUBERNETES_SERVICE_HOST", None)

    def chosen(paths):
        words = arguments.words or [""]
        return [p for p in sorted(paths) if any(w in str(p.relative_to(ROOT)) for w in words)]

    replay = partial(run_transcript, refresh=arguments.refresh)
    jobs = [(path, replay) for path in chosen(transcript.find_all())]
    if not arguments.refresh:
        modules = chosen(set(ROOT.glob("tests/*/test_*.py")) - set(ROOT.glob("tests/live/*")))
        jobs[:0] = [(path, run_module) for path in modules]
        jobs += [(path, run_program) for path in chosen(ROOT.glob("tests/unit/test_*.c"))]
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        started = [pool.submit(attempt, *job) for job in jobs]
        outcomes = [job.result() for job in started]

    passed = sum(outcome.passed for outcome in outcomes)
    failed = sum(len(outcome.failures) for outcome in outcomes)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
