"""Piped output of helm and kustomize. tests/live/test_renderers.py runs the programs themselves."""

import json

from harness import run
from lint_case import MISSPELT, SOUND, LintTest

ORIGIN = "  annotations:\n    config.kubernetes.io/origin: |\n      path: %s\n  labels:"


class RenderedTest(LintTest):
    def places(self, text):
        done = run("lint", "-o", "json", "-", input=text, cwd=self.folder)
        return [(f["file"], f["line"], f["column"]) for f in json.loads(done.stdout)["findings"]]

    def test_helms_comment_names_the_file_and_the_file_gives_the_line(self):
        rendered = f"---\n# Source: c/templates/a.yaml\n{SOUND}"
        rendered += f"---\n# Source: c/templates/b.yaml\n{MISSPELT}"
        self.assertEqual(self.places(rendered), [("c/templates/b.yaml", 9, 3)])
        self.write("{{/* a\n*/}}\n{{- if .on }}\n" + MISSPELT + "{{- end }}\n", "templates/b.yaml")
        self.assertEqual(self.places(rendered), [("templates/b.yaml", 12, 3)])
        self.write("exclude: [templates]\n", ".mpijob.yaml")
        self.assertEqual(self.places(rendered), [])

    def test_kustomizes_annotation_does_the_same(self):
        self.write(
            SOUND.replace("name: train", "name: other") + "---\n" + MISSPELT, "base/job.yaml"
        )
        rendered = MISSPELT.replace("  labels:", ORIGIN % "base/job.yaml").replace(
            "name: train", "name: dev-train"
        )
        self.assertEqual(self.places(rendered), [("base/job.yaml", 68, 3)])

    def test_a_saved_file_and_a_comment_of_a_persons_keep_their_own_places(self):
        self.write("# Source: c/templates/b.yaml\n" + MISSPELT)
        self.assertEqual([(f["file"], f["line"]) for f in self.findings()], [("job.yaml", 10)])
        self.assertEqual(
            self.places("# Source: https://example.com/b.yaml\n" + MISSPELT), [("<stdin>", 10, 3)]
        )

    def test_flags_that_cannot_work_are_refused(self):
        for flags, message in [
            (["--chart", "."], "needs helm, which is not installed"),
            (["-k", "."], "needs kubectl"),
            (["-k", "absent"], "does not exist"),
            (["-k", ".", "--fix"], "cannot be fixed"),
            (["--values", "a.yaml"], "needs --chart"),
        ]:
            done = run("lint", *flags, env={"PATH": self.folder}, cwd=self.folder)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
