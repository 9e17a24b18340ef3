"""lint's promises that a transcript cannot show: --fix, saved forms, SARIF, limits and the docs."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import yaml

from harness import PLUGIN, ROOT, run
from lint_case import SOUND, LintTest

MISTAKES = [
    ("slotsPerWorker", "slotPerWorker"),
    ("backoffLimit: 3", 'backoffLimit: "3"'),
    ('cpu: "4"', "cpu: '4'"),
    ("memory: 2Gi", "memory: 2GiB"),
    ("    team: vision\n", "    matchLabels:\n      team: vision\n"),
    ("              medium: Memory", "            medium: Memory"),
    ('"4", python', "4, python"),
]


def with_mistakes(text):
    for right, wrong in MISTAKES:
        assert right in text
        text = text.replace(right, wrong)
    return text


class FixTest(LintTest):
    def test_fix_restores_the_file_in_each_saved_form(self):
        forms = {
            "plain": lambda text: text,
            "crlf": lambda text: text.replace("\n", "\r\n"),
            "bom": lambda text: "\ufeff" + text,
            "no last newline": lambda text: text.rstrip("\n"),
            "non-ascii": lambda text: "# größe\n" + text.replace("train.py", "训练.py"),
        }
        for name, form in forms.items():
            with self.subTest(name):
                path = self.write(form(with_mistakes(SOUND)))
                self.assertEqual(self.lint("--fix", path).returncode, 0)
                expected = form(SOUND.replace('cpu: "4"', "cpu: '4'"))
                self.assertEqual(path.read_bytes(), expected.encode())

    def test_json_and_flow_style_are_fixed_too(self):
        broken, sound = yaml.safe_load(with_mistakes(SOUND)), yaml.safe_load(SOUND)
        broken["spec"]["queue"] = broken["spec"]["runPolicy"]["schedulingPolicy"].pop("queue")
        styles = [
            (json.dumps(broken), json.loads),
            (json.dumps(broken, indent=2), json.loads),
            (yaml.safe_dump(broken, default_flow_style=True), yaml.safe_load),
        ]
        for text, load in styles:
            with self.subTest(text[:20]):
                path = self.write(text)
                self.assertEqual(self.lint("--fix", path).returncode, 0)
                self.assertEqual(load(path.read_text()), sound)

    def test_the_diff_applies_and_gives_what_fix_writes(self):
        text = with_mistakes(SOUND).replace("\n", "\r\n").rstrip()
        patched, fixed = self.write(text, "a job.yaml"), self.write(text)
        diff = run("lint", "--diff", patched.name, input=b"", cwd=self.folder)
        self.assertEqual((diff.returncode, patched.read_bytes()), (1, text.encode()))
        subprocess.run(
            ["git", "apply", "-p0"],
            input=diff.stdout,
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        self.lint("--fix", fixed)
        self.assertEqual(patched.read_bytes(), fixed.read_bytes())

    def test_a_second_fix_leaves_the_file_alone(self):
        path = self.write(with_mistakes(SOUND))
        self.lint("--fix", path)
        inode = path.stat().st_ino
        self.lint("--fix", path)
        self.assertEqual(path.stat().st_ino, inode)

    def test_an_edit_that_would_change_an_alias_elsewhere_is_refused(self):
        text = SOUND.replace("    team: vision\n", "    team: vision\n  annotations: &n {cpu: 1}\n")
        text = text.replace(
            'requests:\n                cpu: "1"\n                memory: 2Gi', "requests: *n"
        )
        path = self.write(text.replace("slotsPerWorker", "slotPerWorker"))
        self.assertEqual(self.lint("--fix", path).returncode, 1)
        self.assertEqual(path.read_text(), text)

    def test_a_field_with_two_possible_homes_stays(self):
        text = SOUND.replace(
            "  slotsPerWorker: 2\n", "  slotsPerWorker: 2\n  restartPolicy: Never\n"
        )
        path = self.write(text)
        self.assertEqual([found["rule"] for found in self.findings("--fix")], ["misplaced-field"])
        self.assertEqual(path.read_text(), text)

    def test_utf16_is_checked_but_not_rewritten(self):
        contents = with_mistakes(SOUND).encode("utf-16")
        path = self.write(contents)
        self.assertEqual(len(self.findings()), len(MISTAKES) - 1)
        done = self.lint("--fix", path)
        self.assertEqual((done.returncode, path.read_bytes()), (2, contents))
        self.assertIn("it is not UTF-8", done.stderr)


class ReportTest(LintTest):
    def test_many_files_are_reported_in_order(self):
        names = [f"{index:03}.yaml" for index in range(200)]
        for name in names:
            self.write(SOUND.replace("slotsPerWorker", "slotPerWorker"), name)
        self.assertEqual([found["file"] for found in self.findings()], names)

    def test_files_beyond_what_is_held_in_memory_are_each_checked(self):
        names = [f"{index:04}.yaml" for index in range(1001)]
        padding = "# " + "x" * 20_000 + "\n"
        for name in names:
            self.write(SOUND.replace("slotsPerWorker", "slotPerWorker") + padding, name)
        self.assertEqual([found["file"] for found in self.findings()], names)

    def sarif(self):
        self.write(with_mistakes(SOUND), "a job#1.yaml")
        return json.loads(self.lint("-o", "sarif", ".", "absent.yaml").stdout)

    def test_sarif_describes_each_rule_that_it_reports(self):
        [analysis] = self.sarif()["runs"]
        described = {rule["id"] for rule in analysis["tool"]["driver"]["rules"]}
        self.assertEqual({result["ruleId"] for result in analysis["results"]}, described)
        location = analysis["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(location["artifactLocation"]["uri"], "a%20job%231.yaml")
        self.assertFalse(analysis["invocations"][0]["executionSuccessful"])

    def test_sarif_messages_hold_no_placeholder_or_link(self):
        self.write(SOUND + '"a{0}": 1\n"[b](c)": 1\n')
        [analysis] = json.loads(self.lint("-o", "sarif").stdout)["runs"]
        braces, link = (result["message"]["text"] for result in analysis["results"])
        self.assertIn('unknown field "a{{0}}"', braces)
        self.assertIn(r'unknown field "\[b\](c)"', link)

    @unittest.skipUnless(os.environ.get("SARIF_SCHEMA"), "SARIF_SCHEMA names no schema file")
    def test_sarif_matches_its_schema(self):
        jsonschema.validate(self.sarif(), json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text()))

    def test_junit_is_well_formed_whatever_the_text(self):
        self.write(SOUND + '"]]><a>&\\x01\\uFFFF": 1\n', 'a"<.yaml')
        case = ElementTree.fromstring(self.lint("-o", "junit").stdout).find("*/testcase")
        self.assertEqual(case.get("name"), 'a"<.yaml')
        self.assertIn("]]><a>&", case.find("failure").text)

    def test_faults_and_findings_stop_at_their_limits(self):
        job = SOUND + "".join(f"field{index}: 1\n" for index in range(500))
        self.write(job)
        rules = [found["rule"] for found in self.findings()]
        self.assertEqual((rules.count("unknown-field"), rules.count("limit-exceeded")), (100, 1))
        self.write("---\n".join([job] * 20))
        found = self.findings()
        self.assertEqual((len(found), found[-1]["rule"]), (1001, "limit-exceeded"))

    def test_the_generated_pages_are_current(self):
        subprocess.run(
            [sys.executable, ROOT / "tools/make_docs.py", PLUGIN, self.folder], check=True
        )
        for name in ("rules.md", "causes.md"):
            with self.subTest(name):
                current = (ROOT / "docs" / name).read_bytes() == (self.folder / name).read_bytes()
                self.assertTrue(current, f"docs/{name} is stale: run make docs")
