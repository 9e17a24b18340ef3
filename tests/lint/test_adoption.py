"""What a repository needs to start using lint: context, a baseline, severities by path, editors."""

import json

from harness import run
from lint_case import MISSPELT, SOUND, LintTest

QUEUE = """apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {capability: {nvidia.com/gpu: %d}}
"""
NOTED = SOUND[: SOUND.index("            volumeMounts:")]
WARNED = SOUND.replace("  slotsPerWorker: 2\n", "  slotsPerWorker: 2\n" * 2)
NUMBER = SOUND.replace("value: INFO", "value: 1")


class ContextTest(LintTest):
    def setUp(self):
        super().setUp()
        self.write("context: [cluster, jobs]\nexclude: [jobs/old.yaml]\n", ".mpijob.yaml")
        for name, text in [("train.yaml", SOUND), ("broken.yaml", "a: ["), ("old.yaml", SOUND)]:
            self.write(text, f"jobs/{name}")

    def test_a_smaller_queue_fails_for_the_job_that_it_strands(self):
        self.write(QUEUE % 4, "cluster/queue.yaml")
        self.assertEqual(self.lint("--strict", "cluster/queue.yaml").returncode, 0)
        self.write(QUEUE % 2, "cluster/queue.yaml")
        self.assertEqual(
            [
                (f["file"], f["rule"])
                for f in self.findings("cluster/queue.yaml", "--gang-scheduler=volcano")
            ],
            [("jobs/train.yaml", "gang-exceeds-queue-capability")],
        )
        done = self.lint("cluster/queue.yaml", "--gang-scheduler=volcano", "-o", "junit")
        self.assertEqual(done.returncode, 1)
        self.assertIn('name="jobs/train.yaml"><failure', done.stdout)

    def test_what_the_context_does_to_itself_is_not_reported_or_fixed(self):
        self.write(QUEUE % 2, "cluster/queue.yaml")
        self.write(QUEUE.replace("research", "other") % 2, "cluster/other.yaml")
        path = self.write(MISSPELT, "jobs/misspelt.yaml")
        self.assertEqual(self.findings("--fix", "cluster/other.yaml"), [])
        self.assertEqual(path.read_text(), MISSPELT)


class BaselineTest(LintTest):
    def setUp(self):
        super().setUp()
        self.write("baseline: base.json\n", ".mpijob.yaml")
        self.write(NUMBER, "jobs/a.yaml")
        self.write(MISSPELT, "jobs/b.yaml")
        self.write(SOUND.replace("MPIJob", "{{ .kind }}"), "jobs/c.yaml")
        self.assertEqual(self.lint("--write-baseline", "base.json").returncode, 0)

    def listed(self):
        return [
            entry["file"]
            for entry in json.loads((self.folder / "base.json").read_text())["findings"]
        ]

    def test_moved_lines_and_items_do_not_matter(self):
        self.write(
            "# a\n\n" + NUMBER.replace("env:\n", "env:\n            - {name: A, value: b}\n"),
            "jobs/a.yaml",
        )
        report = self.report()
        self.assertEqual(
            (report["findings"], report["skipped"], report["summary"]["baselined"]), ([], [], 3)
        )
        self.assertEqual(run("lint", "--strict", cwd=self.folder / "jobs").returncode, 0)

    def test_only_the_new_finding_fails(self):
        self.write(
            NUMBER.replace("env:\n", "env:\n            - {name: A, value: 2}\n"), "jobs/a.yaml"
        )
        self.write(MISSPELT + "---\n" + MISSPELT, "jobs/b.yaml")
        self.write(NUMBER, "jobs/d.yaml")
        self.assertEqual(
            [(f["file"][5], f["line"]) for f in self.findings()], [("a", 26), ("b", 68), ("d", 27)]
        )

    def test_writing_keeps_the_files_that_were_not_checked(self):
        self.write(SOUND, "jobs/a.yaml")
        self.assertIn("lists 1 finding that is gone", self.lint().stdout)
        (self.folder / "jobs/c.yaml").unlink()
        self.lint("--write-baseline", "base.json", "jobs/a.yaml")
        self.assertEqual(self.listed(), ["jobs/b.yaml"])

    def test_another_file_is_neither_read_as_one_nor_overwritten(self):
        for flag in ["--baseline", "--write-baseline"]:
            done = self.lint(flag, "jobs/a.yaml")
            self.assertEqual(
                (done.returncode, (self.folder / "jobs/a.yaml").read_text()), (2, NUMBER)
            )
            self.assertIn("is not a baseline", done.stderr)
        self.assertIn("--write-baseline makes", self.lint("--baseline", "absent.json").stderr)


class SeverityByPathTest(LintTest):
    def test_overrides_follow_the_severities_and_flags_follow_both(self):
        self.write(
            """overrides:
- paths: [examples, "*.old.yaml"]
  atMost: warning
- {paths: examples/quiet, severities: {unknown-field: off}}
severities: {unknown-field: error}
""",
            ".mpijob.yaml",
        )
        for name in ["a.yaml", "b.old.yaml", "examples/c.yaml", "examples/quiet/d.yaml"]:
            self.write(MISSPELT, name)
        self.assertEqual([f["severity"] for f in self.findings()], ["error", "warning", "warning"])
        self.assertEqual(
            [f["severity"] for f in self.findings("--severity=unknown-field=note")], ["note"] * 4
        )

    def test_a_mistaken_override_is_named(self):
        for text, message in [
            ("overrides: [{path: a}]", 'did you mean "paths"'),
            ("overrides: [{atMost: note}]", "names no paths"),
            ("overrides: [{paths: a, atMost: warn}]", "unknown severity"),
        ]:
            self.write(text, ".mpijob.yaml")
            self.assertIn(message, self.lint().stderr)


class OutputTest(LintTest):
    def test_quiet_prints_only_what_fails(self):
        self.write(WARNED, "a.yaml")
        self.write(SOUND.replace("MPIJob", "{{ .kind }}"), "b.yaml")
        self.assertEqual((self.lint("-q").stdout, self.lint("-q").returncode), ("", 0))
        self.assertRegex(self.lint("-q", "--strict").stdout, "(?s)repeated-key.*skipped")
        self.write(MISSPELT, "c.yaml")
        self.assertEqual(self.rules("--quiet"), ["unknown-field"])
        self.assertNotIn("checked", self.lint("--quiet").stdout)

    def test_repeats_of_a_note_are_one_entry_for_people(self):
        for name in "abcdefg":
            self.write(NOTED, f"{name}.yaml")
            self.write(WARNED, f"warned-{name}.yaml")
        text = self.lint().stdout
        self.assertEqual(
            (text.count("[small-shared-memory]"), text.count("[repeated-key]")), (1, 7)
        )
        self.assertIn("also: b.yaml:43, c.yaml:43, d.yaml:43, e.yaml:43 and 2 more", text)
        self.assertEqual(len(self.findings()), 14)

    def test_a_finding_ends_where_its_key_or_value_does(self):
        self.write(MISSPELT.replace("team: vision", 'team: "é\n      b"'))
        spans = [(7, 11, 8, 9), (10, 3, 10, 16)]
        self.assertEqual(
            [(f["line"], f["column"], f["endLine"], f["endColumn"]) for f in self.findings()], spans
        )
        results = json.loads(self.lint("-o", "sarif").stdout)["runs"][0]["results"]
        regions = [result["locations"][0]["physicalLocation"]["region"] for result in results]
        keys = ["startLine", "startColumn", "endLine", "endColumn"]
        self.assertEqual([tuple(region[key] for key in keys) for region in regions], spans)


class EditorTest(LintTest):
    def unsaved(self, name, text, *flags):
        done = run(
            "lint", "-o", "json", "--stdin-filename", name, *flags, input=text, cwd=self.folder
        )
        return [(f["file"], f["rule"]) for f in json.loads(done.stdout)["findings"]]

    def test_the_name_brings_the_files_type_settings_and_exclusion(self):
        self.write("severities: {repeated-key: off}\nexclude: [vendor]\n", "team/.mpijob.yaml")
        self.write("", "team/vendor/a.yaml")
        self.assertEqual(self.unsaved("a.md", f"```\n{WARNED}```\n"), [("a.md", "repeated-key")])
        self.assertEqual(self.unsaved("team/a.yaml", WARNED, "-"), [])
        self.assertEqual(self.unsaved("team/vendor/a.yaml", MISSPELT), [])

    def test_the_text_takes_the_place_of_the_saved_file(self):
        self.write("context: [.]\n", ".mpijob.yaml")
        self.write(SOUND)
        self.write(QUEUE % 4, "queue.yaml")
        self.assertEqual(
            self.unsaved("queue.yaml", QUEUE % 2), [("job.yaml", "gang-exceeds-queue-capability")]
        )

    def test_the_saved_file_is_never_written(self):
        path = self.write(SOUND + "# saved\n")
        run("lint", "--fix", "--stdin-filename", "job.yaml", input=MISSPELT, cwd=self.folder)
        self.assertEqual(path.read_text(), SOUND + "# saved\n")
