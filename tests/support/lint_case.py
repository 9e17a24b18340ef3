"""Runs lint on files in a scratch folder."""

import json
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, run

SOUND = (ROOT / "testdata/lint/train.yaml").read_text()


class LintTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, contents, name="job.yaml"):
        path = self.folder / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def lint(self, *args):
        return run("lint", *args, cwd=self.folder)

    def findings(self, *args):
        return json.loads(self.lint("-o", "json", *args).stdout)["findings"]
