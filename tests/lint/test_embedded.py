"""Jobs inside strings, scripts and Markdown, and kustomize patches."""

import json
import textwrap

import yaml

from lint_case import MISSPELT, SOUND, LintTest, line_of

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
HEAD = "apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\nmetadata: {name: train}\n"
QUEUE = """apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {capability: {nvidia.com/gpu: 2}}
"""


def in_argo(text, action="create"):
    head = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: a}\nspec:\n"
    head += f"  templates:\n  - resource:\n      action: {action}\n      manifest: |\n"
    return head + textwrap.indent(text, " " * 8)


def in_script(text, word="EOF"):
    return f"kubectl apply -f - <<{word}\n{text}EOF\necho done\n"


def in_fence(text):
    return f"# Run it\n\n```yaml\n{text}```\n"


FORMS = [
    ("argo.yaml", in_argo),
    ("chart.yaml", lambda text: "{{- if .a }}\n" + in_argo(text) + "{{- end }}\n"),
    ("map.yaml", lambda text: CONFIG_MAP + "  job: |-\n" + textwrap.indent(text, "    ")),
    ("run.sh", in_script),
    ("quoted.sh", lambda text: in_script(text, "'EOF'")),
    ("tabs.sh", lambda text: "f() {\n" + textwrap.indent(in_script(text, "-EOF"), "\t") + "}\n"),
    (
        "main.tf",
        lambda text: "a {\n  body = <<-EOF\n" + textwrap.indent(text, "    ") + "  EOF\n}\n",
    ),
    ("step.yml", lambda text: "steps:\n- run: |\n" + textwrap.indent(in_script(text), "    ")),
    ("fence.md", in_fence),
    ("list.md", lambda text: "1. Apply:\n" + textwrap.indent(in_fence(text), "   ")),
    ("quote.md", lambda text: textwrap.indent(in_fence(text), "> ")),
    ("shell.md", lambda text: in_fence(in_script(text))),
    ("deep.md", lambda text: in_fence(in_argo(text))),
]


class EmbeddedTest(LintTest):
    def test_each_form_is_checked_at_its_own_place_and_fixed(self):
        for name, form in FORMS:
            for line_break in ["\n", "\r\n"]:
                with self.subTest(name, line_break=line_break):
                    text = form(MISSPELT)
                    path = self.write(text.replace("\n", line_break), name)
                    report, line = self.report(name), line_of(text, "slotPer")
                    self.assertEqual(
                        [(f["line"], f["column"]) for f in report["findings"]],
                        [(line, text.splitlines()[line - 1].index("slotPer") + 1)],
                    )
                    self.assertEqual((report["skipped"], report["summary"]["objects"]), ([], 1))
                    self.assertEqual(self.lint("--fix", "--strict", name).returncode, 0)
                    self.assertEqual(
                        path.read_bytes().decode(), form(SOUND).replace("\n", line_break)
                    )

    def test_a_quoted_string_is_checked_where_it_starts(self):
        text = CONFIG_MAP + f"  job: {json.dumps(json.dumps(yaml.safe_load(MISSPELT)))}\n"
        self.write(text)
        self.assertEqual(
            [(f["line"], f["column"], f["fixable"]) for f in self.findings()], [(5, 8, False)]
        )

    def test_what_a_shell_argo_or_sed_fills_in_is_unknown(self):
        for name, form, value in [
            ("a.sh", in_script, "$(date +%s)"),
            ("a.sh", in_script, "`whoami`-$1"),
            ("a.yaml", in_argo, "{{workflow.name}}"),
            ("a.yaml", in_argo, "JOB_NAME_PLACEHOLDER"),
            ("a.yaml", in_argo, "__NAME__"),
            ("a.md", in_fence, "<your job>"),
        ]:
            self.write(form(SOUND.replace("name: train", f"name: {value}")), name)
            self.assertEqual(self.rules(name), [], value)
        self.write(in_script(SOUND.replace("name: train", "name: $(whoami)"), "'EOF'"), "a.sh")
        self.assertEqual(self.rules("a.sh"), ["invalid-name"])

    def test_a_syntax_error_in_the_string_is_found(self):
        text = in_argo(SOUND.replace("    Worker:", "   Worker:"))
        self.write(text)
        self.assertEqual(
            [(f["rule"], f["line"]) for f in self.findings()],
            [("invalid-yaml", line_of(text, " Worker:"))],
        )

    def test_argos_manifest_is_one_even_with_its_kind_misspelt(self):
        self.assertRules(in_argo(SOUND.replace("kind:", "Kind:")), "unknown-kind")

    def test_a_sketch_of_something_else_or_with_no_version_is_no_error(self):
        self.write(in_fence("kind: Policy\nspec:\n  groups: [kubeflow.org\n"), "a.md")
        self.write(in_fence(SOUND.partition("\n")[2]), "b.md")
        report = self.report()
        self.assertEqual(
            (report["findings"], [s["file"] for s in report["skipped"]]), ([], ["b.md"])
        )

    def test_a_comment_in_the_string_hides_a_finding(self):
        self.assertRules(in_argo(MISSPELT.replace("Worker: 2", "Worker: 2 # mpijob: ignore")))

    def test_a_job_outside_any_here_document_or_fence_is_listed(self):
        self.write(f"echo '\n{SOUND}' | kubectl apply -f -\n", "a.sh")
        self.write("Apply:\n\n" + textwrap.indent(SOUND, "    "), "b.md")
        self.assertEqual(
            [(s["file"], s["line"]) for s in self.report()["skipped"]], [("a.sh", 2), ("b.md", 3)]
        )

    def test_markdown_examples_are_compared_only_with_each_other(self):
        self.write(SOUND)
        self.write(in_fence(QUEUE) + in_fence(SOUND), "a.md")
        self.assertEqual([f["file"] for f in self.findings()], ["a.md"])
        self.write(in_script(QUEUE), "a.sh")
        self.assertEqual([f["file"] for f in self.findings()], ["a.md", "job.yaml"])


class PartialTest(LintTest):
    def test_a_patch_or_an_excerpt_lacks_nothing_and_may_be_misspelt(self):
        worker = "  mpiReplicaSpecs:\n    Worker:\n      template:\n"
        worker += "        spec:\n          containers:\n          - ports: [{name: a}]\n"
        for field, rules in [("slotsPerWorker", []), ("slotPerWorker", ["unknown-field"])]:
            patch = f"{HEAD}spec:\n  {field}: 4\n{worker}"
            self.write("patches:\n- path: listed.yaml\n", "kustomization.yaml")
            for name, text in [
                ("listed.yaml", patch.replace("train", "ANY")),
                ("directive.yaml", patch + "          - $patch: replace\n"),
                ("inline.yaml", "patches:\n- patch: |-\n" + textwrap.indent(patch, "    ")),
                ("argo.yaml", in_argo(patch, "patch")),
                ("excerpt.md", in_fence(patch + "  ...\n")),
            ]:
                self.write(text, name)
                report = self.report(name)
                self.assertEqual([f["rule"] for f in report["findings"]], rules, name)
                self.assertEqual((report["skipped"], report["summary"]["partlyChecked"]), ([], 1))

    def test_a_json_patch_is_checked_against_its_target(self):
        containers = "/spec/mpiReplicaSpecs/Worker/template/spec/containers"
        operations = f"""- {{op: replace, path: /spec/slotPerWorker, value: 4}}
- {{op: add, path: {containers}/0/env/-, value: {{name: A, value: 1}}}}
- {{op: add, path: /metadata/labels/a.io~1b, value: c}}
- {{op: remove, path: /spec/launcherCreationPolicy}}
"""
        self.write(operations, "ops.yaml")
        number = operations.splitlines()[1].index("1}}") + 1
        inline = "- target: {kind: MPIJob}\n  patch: |\n" + textwrap.indent(operations, "    ")
        other = "- target: {kind: Deployment}\n  patch: |\n" + textwrap.indent(operations, "    ")
        self.write(
            "patches:\n- {path: ops.yaml, target: {kind: MPIJob}}\n" + inline + other,
            "kustomization.yaml",
        )
        self.assertEqual(
            [(f["file"], f["line"], f["column"], f["rule"]) for f in self.findings()],
            [
                ("kustomization.yaml", 5, 33, "unknown-field"),
                ("kustomization.yaml", 6, 4 + number, "wrong-type"),
                ("ops.yaml", 1, 29, "unknown-field"),
                ("ops.yaml", 2, number, "wrong-type"),
            ],
        )
