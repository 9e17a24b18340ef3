"""Names and messages from a manifest or a cluster stay text, wherever they are printed."""

import copy
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import yaml

from harness import ROOT, environment, run

HOSTILE = "\x1b[2J\x9b\u202e\r\n::error::forged'\"$(>made)`>made`;>made;]]><x>&%0A\\"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def spoilt(node):
    """Copies of the tree, each with one key or one value made hostile."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        value = node[key]
        changes = spoilt(value) if isinstance(value, (dict, list)) else [f"{value}{HOSTILE}"]
        for change in changes:
            changed = copy.copy(node)
            changed[key] = change
            yield changed
        if isinstance(node, dict):
            yield {name + HOSTILE if name == key else name: node[name] for name in node}


class HostileText(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *words):
        """Both streams, once they are known to hold nothing that steers a terminal."""
        result = run(*words, input=b"", cwd=self.folder)
        self.assertIn(result.returncode, (0, 1, 2, 3), result.stderr)
        text = (result.stdout + result.stderr).decode()
        self.assertNotRegex(text, CONTROL)
        self.assertNotIn("\n::error::forged", text)
        return text


class Lint(HostileText):
    def setUp(self):
        super().setUp()
        job = yaml.safe_load((ROOT / "testdata/demo/train.yaml").read_text())
        self.file = f"a,b:{HOSTILE}.yaml"
        (self.folder / self.file).write_text(yaml.safe_dump_all(spoilt(job)))
        self.findings = json.loads(self.output("lint", self.file, "-o", "json"))["findings"]

    def test_json_keeps_the_text_whole(self):
        self.assertEqual({finding["file"] for finding in self.findings}, {self.file})
        self.assertTrue([finding for finding in self.findings if HOSTILE in finding["message"]])

    def test_text_shows_it_escaped(self):
        self.assertIn("\\x1b[2J", self.output("lint", self.file))

    def test_a_quoted_source_line_is_escaped_too(self):
        (self.folder / "raw.yaml").write_text("kind: MPIJob\na: \x1b[2J\u202e\n", encoding="utf-8")
        self.assertIn("\\x1b[2J\\u202e", self.output("lint", "raw.yaml"))

    def test_sarif_has_one_result_a_finding(self):
        results = json.loads(self.output("lint", self.file, "-o", "sarif"))["runs"][0]["results"]
        self.assertEqual(len(results), len(self.findings))
        place = results[0]["locations"][0]["physicalLocation"]["artifactLocation"]
        self.assertRegex(place["uri"], r"\A[\w%./~-]+\Z")

    def test_github_has_one_command_a_finding(self):
        lines = self.output("lint", self.file, "-o", "github").splitlines()
        commands = [line for line in lines if line.lstrip().startswith("::")]
        self.assertEqual(len(commands), len(self.findings))
        for command in commands:
            self.assertRegex(command, r"\A::(error|warning|notice) file=[^:,]+(,\w+=[^:,]+)+::")

    def test_junit_gains_no_element(self):
        root = ElementTree.fromstring(self.output("lint", self.file, "-o", "junit"))
        self.assertTrue(root.findall(".//failure"))
        self.assertEqual(root.findall(".//x"), [])

    def test_errors_about_arguments(self):
        for words in [[], ["lint"], ["explain"], ["lint", "-o"], ["lint", "--release"]]:
            self.assertIn("\\x1b[2J", self.output(*words, HOSTILE))


class Diagnose(HostileText):
    def spoil(self, recording, job):
        """Every name but the job's own gets the hostile text, wherever it is used."""
        text = recording.read_text()
        objects = json.loads(text)["items"]
        fixed = ("Deployment", "ConfigMap", "CustomResourceDefinition", "Event")
        names = {item["metadata"]["name"] for item in objects if item["kind"] not in fixed}
        names -= {job, "ml", "root", "default", "volcano-system", "kube-system"}
        suffix = json.dumps(HOSTILE)[1:]
        text = re.sub(
            r'"([\w.-]+)"(?!:)', lambda m: f'"{m[1]}{suffix}' if m[1] in names else m[0], text
        )
        text = re.sub(r'"message": ?"', lambda m: m[0] + suffix[:-1], text)
        (self.folder / "cluster.json").write_text(text)

    def paste(self, command):
        script = f"kubectl() {{ :; }}\n{command}"
        result = subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        self.assertEqual((result.returncode, result.stderr), (0, b""), command)
        self.assertFalse((self.folder / "made").exists(), command)

    def test_every_recorded_cluster(self):
        pasted = []
        for recording in sorted(ROOT.glob("testdata/clusters/*/cluster.json")):
            with self.subTest(recording.parent.name):
                source = ["--from", "cluster.json", "-n", "ml"]
                target = json.loads(recording.with_name("truth.json").read_text())["target"]
                self.spoil(recording, target.split("/")[-1])
                self.output("diagnose", target, *source)
                self.output("diagnose", "-A", *source)
                self.output("explain", "queues", *source)
                self.output("explain", "capacity", *source)
                self.output("diagnose", "-A", "--drain", "gpu-0", *source)
                self.output("explain", target if "/" in target else f"mpijob/{target}", *source)
                answer = json.loads(self.output("diagnose", target, *source, "-o", "json"))
                for fix in answer["jobs"][0]["fixes"]:
                    for command in fix["commands"]:
                        self.assertNotRegex(command, CONTROL)
                        self.paste(command)
                        pasted.append(command)
        self.assertTrue([command for command in pasted if "made" in command])
