"""Runs lint on files in a scratch folder."""

import json
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, run

SOUND = (ROOT / "testdata/lint/train.yaml").read_text()
MISSPELT = SOUND.replace("slotsPerWorker", "slotPerWorker")


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


class LintTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, contents, name="job.yaml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def lint(self, *args):
        return run("lint", *args, cwd=self.folder)

    def report(self, *args):
        return json.loads(self.lint("-o", "json", *args).stdout)

    def findings(self, *args):
        return self.report(*args)["findings"]

    def rules(self, *args):
        """Of the errors and warnings."""
        return [f["rule"] for f in self.findings(*args) if f["severity"] != "note"]

    def assertRules(self, text, *rules):
        self.write(text)
        report = self.report()
        loud = [f["rule"] for f in report["findings"] if f["severity"] != "note"]
        self.assertEqual(loud, list(rules), f"{text}\n{report}")
        if not rules:
            self.assertEqual(report["skipped"], [], text)
