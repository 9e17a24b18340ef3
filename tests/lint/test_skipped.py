"""A job or queue that lint sees and does not check is named, and never passes for sound."""

import json
import textwrap
from xml.etree import ElementTree

from harness import run
from lint_case import SOUND, LintTest

TEMPLATE = SOUND.replace("- name: worker", '- {{ include "worker" . }}')
QUEUE = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: a}\n"
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
LINES = SOUND.count("\n")


def indented(text):
    return textwrap.indent(text, "    ")


def head(api_version, kind):
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n"


class SkippedTest(LintTest):
    def skipped(self, *args):
        return json.loads(self.lint("-o", "json", *args).stdout)["skipped"]

    def test_each_is_named_with_its_line_and_reason(self):
        for text, expected in [
            (TEMPLATE, [(1, "MPIJob is in a template that cannot be read at line 44")]),
            (f"{TEMPLATE}---\n{SOUND}---\n{TEMPLATE}", [(1, "MPIJob"), (2 * LINES + 3, "MPIJob")]),
            (SOUND.replace("kubeflow.org/v2beta1", "{{ .api }}"), [(1, "MPIJob leaves its apiV")]),
            (SOUND.replace("MPIJob", "{{ .Values.kind }}"), [(1, "object leaves its apiVersion")]),
            (f"{SOUND}---\na: [\n---\n{QUEUE}", [(LINES + 4, "Queue is in text that")]),
            (f"{SOUND}...\n{QUEUE}---\n{SOUND}", [(LINES + 2, "Queue is in text that")]),
            (
                f"{CONFIG_MAP}data:\n  run: |\n    echo '\n{indented(SOUND)}    '\n",
                [(7, "MPIJob is in text that lint cannot read")],
            ),
            (f"objects:\n  -\n{indented(SOUND)}", [(3, "MPIJob is inside another document")]),
            (
                head("batch/v1", "Job"),
                [(1, "Job of batch/v1 is a kind that lint has only launch rules for")],
            ),
            (head("kubeflow.org/v1", "MXJob"), [(1, "MXJob of")]),
            (head("ray.io/v1", "RayJob"), [(1, "RayJob of")]),
        ]:
            with self.subTest(expected):
                self.write(text)
                found = self.skipped()
                self.assertEqual(
                    [(entry["file"], entry["line"]) for entry in found],
                    [("job.yaml", line) for line, _ in expected],
                )
                for entry, (_, reason) in zip(found, expected):
                    self.assertIn(reason, entry["reason"])
                self.assertNotIn("no problems", self.lint().stdout)
                self.assertEqual(self.lint("--strict").returncode, 1)

    def test_references_and_other_objects_are_not(self):
        owner = "  ownerReferences:\n  - apiVersion: kubeflow.org/v2beta1\n    kind: MPIJob\n"
        self.write(SOUND, "sound.yaml")
        for text in [
            f"apiVersion: v1\nkind: Pod\nmetadata:\n{owner}spec:\n  nodeName: {{{{ .node }}}}\n",
            f"apiVersion: batch/v1\nkind: Job\nmetadata:\n{owner}spec: {{}}\n",
            f"kind: Secret\nmetadata:\n  annotations:\n   last: |\n{indented(SOUND)}",
            head("rabbitmq.com/v1beta1", "Queue"),
            head("apps/v1", "Deployment") + "spec: {{ toYaml .Values }}\n",
            CONFIG_MAP + textwrap.indent(SOUND, "# "),
            "# mpijob: ignore -- it only migrates a database\n" + head("batch/v1", "Job"),
            TEMPLATE + "# mpijob: ignore-file\n",
        ]:
            with self.subTest(text):
                self.write(text)
                self.assertEqual((self.skipped(), self.lint("--strict").returncode), ([], 0))

    def test_every_format_shows_it_and_only_strict_fails(self):
        self.write(TEMPLATE)
        self.assertEqual(self.lint().returncode, 0)
        self.assertIn(
            "::notice file=job.yaml,line=1,title=skipped::", self.lint("-o", "github").stdout
        )
        [invocation] = json.loads(self.lint("-o", "sarif").stdout)["runs"][0]["invocations"]
        [notice] = invocation["toolExecutionNotifications"]
        self.assertEqual(notice["locations"][0]["physicalLocation"]["region"], {"startLine": 1})
        for flags, outcome in [([], "skipped"), (["--strict"], "failure")]:
            report = ElementTree.fromstring(self.lint("-o", "junit", *flags).stdout)
            self.assertIsNotNone(report.find(f"*/testcase/{outcome}"))

    def test_a_long_list_is_folded_in_text_only(self):
        self.write("---\n".join([TEMPLATE] * 9))
        text = self.lint().stdout
        self.assertEqual((len(self.skipped()), text.count("is in a template")), (9, 5))
        self.assertIn("4 more from here on", text)


class EmptyInputTest(LintTest):
    def test_strict_fails_on_input_with_no_document(self):
        (self.folder / "none").mkdir()
        self.write(SOUND)
        self.write("# nothing was rendered\n---\n", "empty.yaml")
        for operands in [
            ["-"],
            ["empty.yaml"],
            ["none"],
            ["job.yaml", "-"],
            ["job.yaml", "empty.yaml"],
        ]:
            with self.subTest(operands):
                done = self.lint("--strict", *operands)
                self.assertEqual((done.returncode, self.lint(*operands).returncode), (1, 0))
                self.assertRegex(done.stdout, "holds no document|no YAML or JSON document")

    def test_strict_passes_what_is_not_empty_or_was_left_out(self):
        self.write(SOUND)
        self.write("", "empty.yaml")
        self.assertEqual(self.lint("--strict").returncode, 0)
        self.assertEqual(self.lint("--strict", "--exclude", "job.yaml", "job.yaml").returncode, 0)
        self.assertEqual(run("lint", "--strict", "-", input=CONFIG_MAP).returncode, 0)
