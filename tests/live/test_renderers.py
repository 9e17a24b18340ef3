"""lint -k and --chart, with the real kubectl and helm."""

import json
import subprocess

from harness import environment, run
from lab import program
from lint_case import MISSPELT, SOUND, LintTest, line_of

TEMPLATE = (
    "{{- if .Values.enabled }}\n"
    + SOUND.replace("name: train", "name: {{ .Release.Name }}")
    .replace("    team: vision", '    {{- include "labels" . | nindent 4 }}')
    .replace("slotsPerWorker: 2", "slotsPerWorker: {{ .Values.slots }}")
    + "{{- end }}\n"
)
HELPERS = (
    '{{- define "labels" -}}\napp: a\nteam: {{ required "no team" .Values.team }}\n{{- end }}\n'
)


class RendererTest(LintTest):
    def setUp(self):
        super().setUp()
        programs = self.folder / ".bin"
        programs.mkdir()
        for name in ["kubectl", "helm"]:
            (programs / name).symlink_to(program(name))
        self.env = {"PATH": programs, "HOME": self.folder}
        self.write("apiVersion: v2\nname: training\nversion: 1.0.0\n", "chart/Chart.yaml")
        self.write("enabled: true\nslots: 2\nteam: vision\n", "chart/values.yaml")
        self.write(TEMPLATE, "chart/templates/job.yaml")
        self.write(HELPERS, "chart/templates/_helpers.tpl")
        self.write("resources: [job.yaml]\n", "base/kustomization.yaml")
        self.write(SOUND, "base/job.yaml")
        self.overlay("")

    def overlay(self, more):
        self.write("resources: [../base]\nnamePrefix: dev-\n" + more, "dev/kustomization.yaml")

    def lint(self, *args, input=""):
        return run("lint", *args, input=input, env=self.env, cwd=self.folder)

    def places(self, *args, input=""):
        findings = json.loads(self.lint("-o", "json", *args, input=input).stdout)["findings"]
        return [(f["file"], f["line"], f["rule"]) for f in findings]

    def test_sound_ones_pass_and_nothing_else_is_read(self):
        self.write(MISSPELT)
        done = self.lint("--strict", "--chart", "chart", "-k", "dev")
        self.assertEqual(
            (done.returncode, done.stdout), (0, "checked 2 objects in 2 files: no problems\n")
        )

    def test_values_reach_helm_and_findings_are_in_the_template(self):
        ranks = [("chart/templates/job.yaml", line_of(TEMPLATE, "-np"), "too-many-ranks")]
        self.write("slots: 1\n", "small.yaml")
        self.assertEqual(self.places("chart"), [])
        self.assertEqual(self.places("--chart", "chart", "--values", "small.yaml"), ranks)
        self.assertEqual(self.places("--chart", "chart/", "--set", "slots=1"), ranks)

    def test_what_an_include_adds_is_shown_at_its_place(self):
        self.assertEqual(
            self.places("--chart", "chart", "--set", "team=a b"),
            [("chart/templates/job.yaml", line_of(TEMPLATE, "labels:"), "invalid-metadata")],
        )

    def test_piped_output_names_the_source_too(self):
        rendered = subprocess.check_output(
            ["helm", "template", "chart", "--set", "slots=1"],
            cwd=self.folder,
            env=environment(self.env),
            text=True,
        )
        [(file, _, _)] = self.places("-", input=rendered)
        self.assertEqual(file, "training/templates/job.yaml")

    def test_kustomizes_findings_are_in_the_base_once_it_says_so(self):
        self.write(MISSPELT, "base/job.yaml")
        self.assertRegex(self.lint("-k", "dev").stdout, r"(?s)^<kustomize dev>:.*originAnnotations")
        self.overlay("buildMetadata: [originAnnotations]\n")
        self.assertEqual(self.places("-k", "dev"), [("base/job.yaml", 9, "unknown-field")])

    def test_lint_fails_when_either_program_does(self):
        self.overlay("patches: [{path: absent.yaml}]\n")
        for flags, said in [
            (["-k", "dev"], "absent.yaml"),
            (["--chart", "chart", "--set", "team=null"], "no team"),
        ]:
            done = self.lint(*flags)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, f"(?s){said}.*exited with status 1")

    def test_strict_fails_when_a_chart_prints_nothing(self):
        self.assertEqual(
            self.lint("--strict", "--chart", "chart", "--set", "enabled=false").returncode, 1
        )
