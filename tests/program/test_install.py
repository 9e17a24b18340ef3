"""install.sh and the release archive. Package managers are stand-ins that record their calls."""

import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import yaml

from harness import PLUGIN, ROOT, environment

CLUSTER = ROOT / "testdata/clusters/capability-held-by-running-job/cluster.json"
INSTALLED = ["bin/kubectl-mpijob", "bin/kubectl_complete-mpijob", "share/man/man1/kubectl-mpijob.1"]


def call(*words, cwd=ROOT, **names):
    return subprocess.run(
        words, cwd=cwd, env=environment(names), capture_output=True, text=True, check=False
    )


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="with space "))
        self.addCleanup(shutil.rmtree, self.folder)


class Packages(InScratchFolder):
    """A machine that has everything for a build but cJSON."""

    def setUp(self):
        super().setUp()
        for name in ["dirname", "env", "tr"]:
            (self.folder / name).symlink_to(shutil.which(name))
        self.add_program("cc", "")
        self.add_program("make", "")
        self.add_program("pkg-config", '[ "$2" != libcjson ]')
        self.add_program("id", "echo 0")

    def add_program(self, name, script=None):
        recording = f'echo {name} "$@" >>"${{0%/*}}/calls"'
        (self.folder / name).write_text(f"#!/bin/sh\n{recording if script is None else script}\n")
        (self.folder / name).chmod(0o755)

    def install(self):
        calls = self.folder / "calls"
        calls.write_text("")
        result = call(ROOT / "install.sh", "--deps", "build", PATH=self.folder)
        return result, calls.read_text().splitlines()

    def test_each_manager_is_asked_for_what_is_missing_alone(self):
        for manager, command in [
            ("brew", "brew install cjson"),
            ("apk", "apk add cjson-dev"),
            ("dnf", "dnf install -y cjson-devel"),
            ("apt-get", "apt-get install -qq -y --no-install-recommends libcjson-dev"),
        ]:
            self.add_program(manager)
            result, calls = self.install()
            self.assertEqual((result.returncode, calls[-1]), (0, command))

    def test_nothing_is_called_when_nothing_is_missing(self):
        self.add_program("apt-get")
        self.add_program("pkg-config", "")
        self.add_program("id", "echo 1000")
        result, calls = self.install()
        self.assertEqual((result.returncode, result.stdout, calls), (0, "", []))

    def test_a_user_needs_sudo_or_is_told_the_packages(self):
        self.add_program("apk")
        self.add_program("id", "echo 1000")
        result, calls = self.install()
        self.assertEqual((result.returncode, calls), (2, []))
        self.assertIn("only root can install them: cjson-dev", result.stderr)
        self.add_program("sudo")
        self.assertEqual(self.install()[1], ["sudo apk add cjson-dev"])

    def test_a_missing_or_failing_manager_is_an_error(self):
        self.assertIn("missing: libcjson-dev", self.install()[0].stderr)
        self.add_program("dnf", "exit 1")
        self.assertIn("dnf could not install cjson-devel", self.install()[0].stderr)


class Archive(InScratchFolder):
    def setUp(self):
        super().setUp()
        result = call("packaging/dist.sh", PLUGIN, "v1.2.3", self.folder, DIST_URL="https://x/v")
        self.assertEqual(result.returncode, 0, result.stderr)
        (self.archive,) = self.folder.glob("*.tar.gz")
        call("tar", "-xzf", self.archive, cwd=self.folder)
        (self.installer,) = self.folder.glob("*/install.sh")

    def files_in(self, folder):
        return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir())

    def test_it_installs_runs_and_uninstalls_away_from_the_checkout(self):
        prefix = self.folder / "prefix"
        self.assertIn("once its folder is on PATH", call(self.installer, PREFIX=prefix).stdout)
        self.assertEqual(self.files_in(prefix), INSTALLED)
        plugin = prefix / INSTALLED[0]
        lint = call(plugin, "lint", ROOT / "testdata/demo/train.yaml", cwd="/")
        self.assertIn("[too-many-ranks]", lint.stdout)
        diagnose = call(plugin, "diagnose", "train", "-n", "ml", "--from", CLUSTER, cwd="/")
        self.assertIn("MPIJob ml/train is waiting", diagnose.stdout)
        self.assertIn("lint\t", call(prefix / INSTALLED[1], "li").stdout)
        self.assertEqual(call(self.installer, "--uninstall", PREFIX=prefix).returncode, 0)
        self.assertEqual(self.files_in(prefix), [])

    def test_destdir_stages_the_files(self):
        stage = self.folder / "stage"
        call(self.installer, DESTDIR=stage, PREFIX="/opt/x")
        self.assertEqual(self.files_in(stage), [f"opt/x/{name}" for name in INSTALLED])
        self.assertEqual(os.readlink(stage / "opt/x" / INSTALLED[1]), "kubectl-mpijob")

    def test_the_krew_manifest_describes_it(self):
        spec = yaml.safe_load((self.folder / "mpijob.yaml").read_text())["spec"]
        (platform,) = spec["platforms"]
        self.assertEqual(spec["version"], "v1.2.3")
        self.assertEqual(platform["uri"], f"https://x/v/{self.archive.name}")
        self.assertEqual(platform["sha256"], hashlib.sha256(self.archive.read_bytes()).hexdigest())
        with tarfile.open(self.archive) as archive:
            self.assertFalse([member for member in archive if member.issym()])
            for entry in platform["files"]:
                self.assertIn(entry["from"], archive.getnames())
