"""tools/check_includes.py, on small trees that each break one of its rules."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import ROOT

SOUND = {
    "core/base/text.c": ["core/base/text.h"],
    "rules/model/world.c": ["rules/model/world.h", "core/base/text.h"],
    "rules/volcano/cycle.c": ["rules/model/world.h", "rules/volcano/gang.h"],
    "rules/volcano/lint/queue.c": ["rules/volcano/cycle.h"],
    "lint/run.c": ["rules/volcano/lint/queue.h"],
    "kubectl-mpijob/diagnose/answer.c": ["lint/run.h", "kubectl-mpijob/diagnose/assess.h"],
    "kubectl-mpijob/diagnose/assess.c": ["kubectl-mpijob/diagnose/assess.h"],
}


def check(tree):
    with tempfile.TemporaryDirectory() as folder:
        for name, headers in tree.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f'#include "{header}"\n' for header in headers))
        command = [sys.executable, ROOT / "tools/check_includes.py", folder]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class Includes(unittest.TestCase):
    def refuses(self, source, header, reason):
        result = check(SOUND | {source: [header]})
        self.assertEqual((result.returncode, result.stderr), (1, ""))
        self.assertIn(f"{source} includes {header}", result.stdout)
        self.assertIn(reason, result.stdout)

    def test_a_sound_tree_passes(self):
        result = check(SOUND)
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_a_tree_with_nothing_to_check_fails(self):
        self.assertEqual(check({}).returncode, 1)

    def test_an_upward_include(self):
        self.refuses("core/jobs/job.h", "rules/model/world.h", "in a layer above")
        self.refuses("lint/fix/fix.c", "kubectl-mpijob/cli/options.h", "in a layer above")

    def test_two_folders_that_need_each_other(self):
        self.refuses("rules/model/backlog.c", "rules/volcano/order.h", "a cycle")

    def test_a_folder_and_the_one_beneath_it(self):
        self.refuses("rules/volcano/config.c", "rules/volcano/lint/checks.h", "a cycle")

    def test_a_cycle_through_three_folders(self):
        self.refuses("rules/model/backlog.c", "rules/volcano/lint/checks.h", "a cycle")

    def test_two_files_of_diagnose_that_need_each_other(self):
        folder = "kubectl-mpijob/diagnose"
        self.refuses(f"{folder}/assess.c", f"{folder}/answer.h", "a cycle")

    def test_files_of_another_folder_may_need_each_other(self):
        tree = SOUND | {"rules/volcano/gang.c": ["rules/volcano/cycle.h"]}
        self.assertEqual(check(tree).returncode, 0)
