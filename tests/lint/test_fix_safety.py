"""--fix and --diff keep what a value means and all that a file has, and promise no more."""

import json
import os
import resource
import subprocess
import unittest

import yaml

from harness import PLUGIN, environment, run
from lint_case import SOUND, LintTest

MISSPELT = SOUND.replace("slotsPerWorker", "slotPerWorker")
POOL = "nodeSelector:\n            pool: a100"
SHM = "emptyDir:\n              medium: Memory"


def changed(old, new, text=SOUND):
    assert old in text
    return text.replace(old, new)


class MeaningTest(LintTest):
    def assert_fixed(self, text, expected):
        path = self.write(text)
        self.assertIn(True, [found["fixable"] for found in self.findings()])
        self.lint("--fix")
        self.assertEqual(path.read_text(), expected)

    def assert_left(self, text):
        path = self.write(text)
        self.assertEqual({found["fixable"] for found in self.findings()}, {False})
        self.assertNotIn("can mend", self.lint("--fix").stdout)
        self.assertEqual(path.read_text(), text)

    def test_a_value_keeps_its_meaning(self):
        for old, typed, fixed in [
            ("backoffLimit: 3", 'backoffLimit: "010"', "backoffLimit: 10"),
            ("backoffLimit: 3", "backoffLimit: '08'", "backoffLimit: 8"),
            ("backoffLimit: 3", 'backoffLimit: "00"', "backoffLimit: 0"),
            ("value: INFO", "value: 010", 'value: "010"'),
            ("value: INFO", "value: 1.10", 'value: "1.10"'),
            (POOL, "nodeSelector: [{key: rack, value: 010}]", 'nodeSelector: {rack: "010"}'),
            (POOL, "nodeSelector: [{name: cuda, value: 12.10}]", 'nodeSelector: {cuda: "12.10"}'),
            (POOL, "nodeSelector: [{key: fast, value: yes}]", 'nodeSelector: {fast: "yes"}'),
            (
                SHM,
                'configMap: {name: a, defaultMode: "0644"}',
                "configMap: {name: a, defaultMode: 0644}",
            ),
        ]:
            with self.subTest(typed):
                self.assert_fixed(changed(old, typed), changed(old, fixed))

    def test_a_number_keeps_its_meaning_in_json(self):
        job = yaml.safe_load(changed("backoffLimit: 3", 'backoffLimit: "010"'))
        self.assert_fixed(json.dumps(job), json.dumps(job).replace('"010"', "10"))

    def test_what_could_mean_two_things_is_left_to_its_author(self):
        for old, typed in [
            ("backoffLimit: 3", 'backoffLimit: "1.000"'),
            ("backoffLimit: 3", 'backoffLimit: "0_10"'),
            (SHM, 'configMap: {name: a, defaultMode: "400"}'),
            (POOL, "nodeSelector: gpus>=2"),
            (POOL, "nodeSelector: [{pool: ~}]"),
            ('cpu: "4"', "cpu: 500mi"),
            ('cpu: "4"', "npu: 4"),
            ("minAvailable: 3", "maxAvailable: 3"),
            ("minAvailable: 3", "minResources: {gpu: 4}"),
            (POOL, "disableServiceLinks: true"),
            (POOL, "noAutomountServiceAccountToken: true"),
        ]:
            with self.subTest(typed):
                self.assert_left(changed(old, typed))

    def test_an_anchored_value_is_fixed_where_every_use_needs_it(self):
        text = changed("slotsPerWorker: 2", 'slotsPerWorker: &n "2"')
        text = changed("replicas: 2", "replicas: *n", text)
        self.assert_fixed(text, text.replace('&n "2"', "&n 2"))

    def test_an_edit_that_cannot_be_made_is_not_promised(self):
        for name, edits in {
            "a value with a sound use": [
                ("team: vision", 'team: &n "2"'),
                ("replicas: 2", "replicas: *n"),
            ],
            "a map with a sound use": [
                ("labels:\n    team: vision", 'labels: &n {backoffLimit: "3"}'),
                ("    backoffLimit: 3", "    <<: *n"),
            ],
            "a label named twice": [(POOL, "nodeSelector: [pool=a, pool=b]")],
            "a comment in the way": [
                (POOL, "nodeSelector:\n          - a=b  # why\n          - c=d")
            ],
        }.items():
            with self.subTest(name):
                text = SOUND
                for old, new in edits:
                    text = changed(old, new, text)
                self.assert_left(text)

    def test_only_the_edits_that_can_be_made_are_counted(self):
        self.write(changed(POOL, "nodeSelector: [pool=a, pool=b]", MISSPELT))
        self.assertEqual(
            [(found["rule"], found["fixable"]) for found in self.findings()],
            [("unknown-field", True), ("node-selector-form", False)],
        )


class FileTest(LintTest):
    def test_hard_links_stay_one_file(self):
        for name, text in {"grows": MISSPELT, "shrinks": changed("2Gi", "2 GiB")}.items():
            with self.subTest(name):
                path, twin = self.write(text, f"{name}.yaml"), self.folder / f"{name}-twin.yaml"
                os.link(path, twin)
                self.assertEqual(self.lint("--fix").returncode, 0)
                self.assertTrue(path.samefile(twin))
                self.assertEqual(twin.read_text(), SOUND)
        self.assertEqual(len(list(self.folder.iterdir())), 4)

    def test_extended_attributes_stay(self):
        path = self.write(MISSPELT)
        try:
            os.setxattr(path, "user.origin", b"ticket")
        except (AttributeError, OSError):
            self.skipTest("extended attributes cannot be set here")
        self.lint("--fix")
        self.assertEqual((path.read_text(), os.getxattr(path, "user.origin")), (SOUND, b"ticket"))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_the_owner_stays(self):
        path = self.write(MISSPELT)
        os.chown(path, 1234, 4321)
        self.lint("--fix")
        self.assertEqual(
            (path.read_text(), path.stat().st_uid, path.stat().st_gid), (SOUND, 1234, 4321)
        )

    def test_a_file_named_through_links_is_fixed_once(self):
        path = self.write(MISSPELT)
        (self.folder / "alias.yaml").symlink_to("job.yaml")
        (self.folder / "here").symlink_to(".")
        done = self.lint("--fix", "-o", "json", ".", "alias.yaml", "here/job.yaml", path)
        summary = json.loads(done.stdout)["summary"]
        self.assertEqual((done.returncode, summary["files"], summary["fixed"]), (0, 1, 1))
        self.assertEqual(path.read_text(), SOUND)
        self.assertTrue((self.folder / "alias.yaml").is_symlink())

    def test_the_longest_name_is_fixed(self):
        path = self.write(MISSPELT, "n" * 250 + ".yaml")
        self.lint("--fix")
        self.assertEqual(path.read_text(), SOUND)

    def test_a_write_that_fails_loses_nothing_and_leaves_nothing(self):
        paths = [
            self.write(MISSPELT, "alone.yaml"),
            self.write(MISSPELT),
            self.folder / "twin.yaml",
        ]
        os.link(paths[1], paths[2])
        done = subprocess.run(
            [PLUGIN, "lint", "--fix"],
            cwd=self.folder,
            env=environment(),
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(MISSPELT),) * 2),
            check=False,
        )
        self.assertEqual((done.returncode, done.stderr.count("nothing was changed")), (2, 3))
        self.assertEqual(
            {path: path.read_text() for path in self.folder.iterdir()},
            dict.fromkeys(paths, MISSPELT),
        )


class PatchTest(LintTest):
    def setUp(self):
        super().setUp()
        (self.folder / "jobs").mkdir()
        (self.folder / "links").mkdir()

    def assert_applies(self, path, operand, cwd=None):
        diff = run("lint", "--diff", operand, input=b"", cwd=cwd or self.folder)
        subprocess.run(["git", "apply", "-p0"], input=diff.stdout, cwd=self.folder, check=True)
        self.assertEqual(path.read_text(), SOUND)
        return diff.stderr.decode()

    def test_git_takes_it_however_the_file_was_named(self):
        (self.folder / "linked").symlink_to("jobs")
        (self.folder / "links/alias.yaml").symlink_to("../jobs/a.yaml")
        for operand in [
            "./jobs",
            "jobs//",
            "jobs/./a.yaml",
            "links/../jobs",
            self.folder,
            "linked",
            "links",
        ]:
            with self.subTest(operand):
                self.assert_applies(self.write(MISSPELT, "jobs/a.yaml"), operand)

    def test_git_takes_any_name(self):
        for name in ["a b", " a", "a\tb", "a\nb", '"a"', "a\\b", "größe"]:
            with self.subTest(name):
                self.assert_applies(self.write(MISSPELT, f"{name}.yaml"), ".")

    def test_a_patch_that_reaches_outside_says_where_it_applies(self):
        said = self.assert_applies(
            self.write(MISSPELT, "jobs/a.yaml"), "../jobs", self.folder / "links"
        )
        self.assertIn(f"the paths start from {self.folder.resolve()},", said)
