"""Both hooks, run by the real pre-commit from a local git URL."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PLUGIN, ROOT, environment

SOUND = (ROOT / "testdata/lint/train.yaml").read_text()
QUEUE = """apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {capability: {nvidia.com/gpu: 4}}
"""
FILES = {
    ".mpijob.yaml": "version: 1\ngangScheduler: volcano\ncontext: [cluster]\n",
    "cluster/queue.yaml": QUEUE,
    "chart/templates/job.yaml": SOUND.replace("replicas: 2", "replicas: {{ .Values.workers }}"),
    "chart/values.yaml": "workers: 2\n",
    "jobs/train.yaml-template": SOUND.replace("replicas: 2", "replicas: $WORKERS"),
    "playbook.yml": "- hosts: all\n",
    "train.yaml": SOUND,
}


class PreCommitTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.hooks, self.work = self.home / "hooks", self.home / "work"
        unused = shutil.ignore_patterns(".git", "build", "dist", "testdata", ".*_cache")
        shutil.copytree(ROOT, self.hooks, ignore=unused)
        self.commit(self.hooks)
        for name, text in FILES.items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text)

    def call(self, folder, *command):
        extra = {
            "HOME": self.home,
            "CFLAGS": "-O0",
            "PATH": f"{PLUGIN.parent}:{os.environ['PATH']}",
        }
        return subprocess.run(
            command, cwd=folder, env=environment(extra), capture_output=True, text=True, check=False
        )

    def commit(self, folder):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "test"], ["tag", "v1"]):
            self.call(folder, "git", *command).check_returncode()

    def check_hook(self, hook):
        config = f"repos:\n- repo: {self.hooks.as_uri()}\n  rev: v1\n  hooks: [{{id: {hook}}}]\n"
        (self.work / ".pre-commit-config.yaml").write_text(config)
        self.commit(self.work)
        done = self.call(self.work, "pre-commit", "run", "--all-files", "--verbose")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("checked 4 objects in 8 files: no problems", done.stdout)

        # Only the job is passed now, and its queue comes from the context.
        (self.work / "train.yaml").write_text(
            SOUND.replace("replicas: 2", "replicas: 3").replace(
                "minAvailable: 3", "minAvailable: 4"
            )
        )
        self.call(self.work, "git", "add", ".")
        done = self.call(self.work, "pre-commit", "run")
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn("research", done.stdout)
        self.assertIn("in 1 file: 1 error", done.stdout)

    def test_the_hook_that_builds_on_first_use(self):
        self.check_hook("mpijob-lint")

    def test_the_hook_that_uses_the_installed_plugin(self):
        self.check_hook("mpijob-lint-system")
