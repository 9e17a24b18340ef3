"""Templates are checked in place: what is known is judged, and what is not stays silent."""

import re

import yaml

from harness import ROOT
from lint_case import MISSPELT, SOUND, LintTest, line_of

RANKS = SOUND.replace('"4", python', '"16", python')
WORKERS = "      replicas: 2\n"
VOLUMES = SOUND[SOUND.index("          volumes:") :]
PLACEHOLDERS = ["${N}", "$N", "${N:-2}", "{{ .Values.n | int }}", "{{ n }}", "<%= n %>", "${{ n }}"]
QUEUE = """apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec:
  capability: {cpu: %s, nvidia.com/gpu: %s}
"""


def branches(*bodies, syntax=("{{- if .a }}\n", "{{- else }}\n", "{{- end }}\n")):
    return syntax[0] + syntax[1].join(bodies) + syntax[2]


class PlaceholderTest(LintTest):
    def test_a_rule_runs_unless_it_depends_on_the_placeholder(self):
        for placeholder in PLACEHOLDERS:
            with self.subTest(placeholder):
                self.assertRules(
                    RANKS.replace("backoffLimit: 3", f"backoffLimit: {placeholder}"),
                    "too-many-ranks",
                )
                self.assertRules(RANKS.replace("replicas: 2", f"replicas: {placeholder}"))
                self.assertRules(RANKS.replace("PerWorker: 2", f"PerWorker: {placeholder}"))

    def test_no_scalar_of_a_sound_job_raises_anything_as_a_placeholder(self):
        for path in sorted(ROOT.glob("testdata/faults/*.fixed.yaml")):
            lines = path.read_text().splitlines(keepends=True)
            for number, line in enumerate(lines):
                veiled, count = re.subn(r"^( *(- )?[\w./-]+: )[^|>&\s].*", r"\1${IT}", line)
                if count:
                    folder = self.folder / path.stem / str(number)
                    folder.mkdir(parents=True)
                    (folder / "a.yaml").write_text(
                        "".join([*lines[:number], veiled, *lines[number + 1 :]])
                    )
                    loud = [f for f in self.findings(folder) if f["severity"] != "note"]
                    self.assertEqual(loud, [], f"{path.name}:{number + 1}")

    def test_pod_rules_run_though_the_replicas_and_resources_are_unknown(self):
        text = re.sub(r"resources:\n( {14}.*\n)+", "resources: {{ toJson .r }}\n", SOUND)
        text = text.replace("replicas: 2", "replicas: $N")
        self.assertRules(text)
        self.assertRules(text.replace(VOLUMES, ""), "mount-without-volume")

    def test_positions_are_the_files_own(self):
        for line in [
            "  runPolicy: {backoffLimit: ${RETRIES}, suspnd: true}",
            '  runPolicy: {managedBy: "{{ "é" }}", suspnd: true}',
        ]:
            self.write(
                "{{- /* a\n  comment */ -}}\n"
                + re.sub(r"  runPolicy:\n( {4}.*\n)+", line + "\n", SOUND)
            )
            [finding] = self.findings()
            self.assertEqual((finding["line"], finding["column"]), (12, line.index("suspnd") + 1))

    def test_text_after_a_control_keeps_its_level_and_its_column(self):
        line = "  {% if a %}slotPerWorker: 2"
        self.write(SOUND.replace("  slotsPerWorker: 2", line + "\n  {% endif %}"))
        self.assertEqual(
            [(f["rule"], f["column"]) for f in self.findings()], [("unknown-field", 13)]
        )

    def test_a_key_is_judged_though_its_value_is_unknown_and_the_reverse(self):
        self.assertRules(SOUND.replace("slotsPerWorker: 2", "slotPerWorker: $N"), "unknown-field")
        self.assertRules(
            SOUND.replace("nvidia.com/gpu: 2", "nvidia.com/gpus: $N"), "misspelt-device"
        )
        self.assertRules(SOUND.replace("slotsPerWorker", "{{ .key }}"))
        self.assertRules(
            SOUND.replace("Worker:\n      replicas", "${ROLE}:\n      replica"), "unknown-field"
        )

    def test_a_shells_variables_in_a_command_are_no_placeholders(self):
        script = 'command: [sh, -c, "mpirun -np 16 python train.py --out $HOME/${RUN}"]'
        self.write(re.sub("command: .*", script, SOUND))
        report = self.report()
        self.assertEqual([f["rule"] for f in report["findings"]], ["too-many-ranks"])
        self.assertEqual(report["summary"]["partlyChecked"], 0)
        self.assertRules(
            re.sub("command: .*", "command: python train.py $RUN", SOUND), "wrong-type"
        )

    def test_a_command_is_judged_up_to_what_a_template_adds(self):
        words = "command:\n" + "".join(
            f"            - {w}\n" for w in ["mpirun", "-np", '"16"', "./a"]
        )
        more = "            {{- toYaml .extraCommand | nindent 12 }}\n"
        text = re.sub("command: .*\n", words, SOUND)
        self.assertRules(text.replace("- ./a\n", "- ./a\n" + more), "too-many-ranks")
        self.assertRules(text.replace("- mpirun\n", "- mpirun\n" + more))
        self.assertRules(text.replace("./a", "./{{ .program }}"), "too-many-ranks")
        self.assertRules(text.replace('"16"', "{{ .ranks }}"))

    def test_braces_in_a_script_hide_nothing(self):
        script = "args:\n            - |\n              print(f'{{', ${#a}, '{%s}', '%{code}')\n"
        text = MISSPELT.replace("env:\n", script + "            env:\n")
        self.assertRules(
            text.replace("emptyDir:\n              medium: Memory", "emptyDir: {a: {b: c}}"),
            "unknown-field",
            "unknown-field",
        )

    def test_a_syntax_error_of_the_authors_is_an_error(self):
        text = SOUND.replace("registry.example.com/train:1.4", '{{ include "image" . | quote }}')
        self.assertRules(branches(text.replace("    Worker:", "   Worker:")), "invalid-yaml")

    def test_a_queue_is_compared_as_far_as_it_is_known(self):
        self.write(QUEUE % ("${CPU}", "2"), "queue.yaml.tpl")
        self.assertRules(SOUND, "gang-exceeds-queue-capability")
        self.write(QUEUE % ("64", "${GPUS}"), "queue.yaml.tpl")
        self.assertRules(SOUND)
        self.write(branches(QUEUE % (64, 2), QUEUE % (64, 8)), "queue.yaml.tpl")
        self.assertRules(SOUND)

    def test_a_placeholder_in_an_operators_flag_leaves_it_unknown(self):
        operator = """apiVersion: apps/v1
kind: Deployment
metadata: {name: mpi-operator}
spec: {template: {spec: {containers: [{name: a, image: "$IMAGE", args: ["--gang-scheduling=%s"]}]}}}
"""
        for value, count in [
            ("${GANG}", 0),
            ("{{ .gang }}", 0),
            ("scheduler-plugins-scheduler", 1),
        ]:
            self.write(operator % value, "operator.yaml")
            self.write(SOUND)
            self.assertEqual(len(self.rules()), count, value)

    def test_no_name_is_a_near_miss_beside_an_unknown_one(self):
        self.write(QUEUE.replace("research", "reserach") % (64, 8), "a.yaml")
        self.assertRules(SOUND, "near-miss-reference")
        self.write(QUEUE.replace("research", "${NAME}") % (64, 8), "b.yaml")
        self.assertRules(SOUND)


class ControlTest(LintTest):
    def test_two_branches_repeat_no_key_and_each_is_checked(self):
        for syntax in [
            ("{{- if .a }}\n", "{{- else if .b }}\n", "{{- end }}\n"),
            ("  {% if a -%}\n", "  {% else %}\n", "  {% endif %}\n"),
            ("%{ if a ~}\n", "%{ else ~}\n", "%{ endif ~}\n"),
            ("<% if a %>\n", "<% else %>\n", "<% end %>\n"),
            ("#@ if a:\n", "#@ else:\n", "#@ end\n"),
            ("{{ if .a }}\n", "{{ end }}\n{{ if not .a }}\n", "{{ end }}\n"),
        ]:
            with self.subTest(syntax):
                good, bad = "    backoffLimit: 3\n", "    backofLimit: 3\n"
                self.assertRules(SOUND.replace(good, branches(good, good, syntax=syntax)))
                for pair in [(good, bad), (bad, good)]:
                    text = SOUND.replace(good, branches(*pair, syntax=syntax))
                    self.write(text)
                    self.assertEqual(
                        [f["line"] for f in self.findings()], [line_of(text, "backofL")]
                    )

    def test_a_key_repeated_in_one_branch_is_found(self):
        self.assertRules(SOUND.replace(WORKERS, branches(WORKERS * 2, WORKERS)), "repeated-key")

    def test_a_finding_stands_only_if_no_other_branch_clears_it(self):
        self.assertRules(RANKS.replace(WORKERS, branches(WORKERS, "      replicas: 8\n")))
        self.assertRules(
            RANKS.replace(WORKERS, branches(WORKERS, "      replicas: 3\n")), "too-many-ranks"
        )
        self.assertRules(RANKS.replace(WORKERS, branches(WORKERS)), "too-many-ranks")

    def test_branches_may_differ_in_shape(self):
        source = "            emptyDir:\n              medium: Memory\n"
        self.assertRules(
            SOUND.replace(source, branches(source, "            hostPath: {path: /dev/shm}\n"))
        )
        item = "          - name: worker\n"
        self.assertRules(SOUND.replace(item, branches(item, "          - name: other\n")))

    def test_nested_branches_and_loops_are_reached(self):
        inner = branches("    suspend: true\n", "    suspnd: true\n")
        loop = "{{- range .x }}\n" + branches("", inner) + "{{- end }}\n"
        self.assertRules(branches(SOUND.replace("    backoffLimit: 3\n", loop)), "unknown-field")

    def test_an_include_may_supply_what_is_missing_at_its_own_level(self):
        port = "            ports:\n            - name: a\n%s            volumeMounts:"
        for include, rules in [
            ("", ["missing-field"]),
            ('{{- include "port" . | nindent 14 }}\n', []),
            ('{{ include "port" . | indent 14 }}\n', []),
            ("              {% include 'port' %}\n", []),
            ("${PORT}\n", []),
            ('{{- include "env" . | nindent 12 }}\n', ["missing-field"]),
        ]:
            with self.subTest(include):
                self.assertRules(SOUND.replace("            volumeMounts:", port % include), *rules)

    def test_an_include_may_supply_a_volume(self):
        for rest in [
            "          volumes: {{- toYaml .v | nindent 10 }}\n",
            "          volumes:\n          {{- toYaml .v | nindent 10 }}\n"
            "          - {name: a, emptyDir: {}}\n",
            '          {{- include "pod" . | nindent 10 }}\n',
        ]:
            self.assertRules(SOUND.replace(VOLUMES, rest))

    def test_a_job_in_a_define_is_checked(self):
        self.write(
            '{{- define "name" -}}\na: [\n{{- end }}\n{{- define "job" }}\n'
            + MISSPELT
            + "{{- end }}\n",
            "_job.tpl",
        )
        self.assertEqual([(f["line"], f["rule"]) for f in self.findings()], [(13, "unknown-field")])

    def test_too_many_branches_are_owned_up_to(self):
        arms = "".join(f"{{{{ else if eq .n {n} }}}}\n      replicas: {n}\n" for n in range(2, 40))
        self.write(SOUND.replace(WORKERS, branches(WORKERS + arms)))
        self.assertIn("too many conditions", self.report()["skipped"][0]["reason"])


class ValueTest(LintTest):
    def test_set_supplies_a_value_in_each_syntax(self):
        for placeholder in ["${n}", "$n", "${n:-9}", "{{ .Values.n | int }}", "{{- n -}}"]:
            with self.subTest(placeholder):
                self.write(RANKS.replace("replicas: 2", f"replicas: {placeholder}"))
                self.assertEqual(self.rules("--set", "n=2"), ["too-many-ranks"])
                self.assertNotIn("too-many-ranks", self.rules("--set", "n=8"))

    def test_a_value_is_typed_as_its_place_would_type_it(self):
        for written, value, rules in [
            ("$N", "1", ["wrong-type"]),
            ('"$N"', "1", []),
            ("{{ .N | quote }}", "1", []),
            ("{{ add .N 1 }}", "1", []),
            ("$N", "'1'", []),
            ("$N", "[a]", ["wrong-type"]),
        ]:
            self.write(SOUND.replace("value: INFO", f"value: {written}"))
            self.assertEqual(self.rules("--set", f"N={value}"), rules, written)

    def test_an_empty_value_leaves_an_empty_limit(self):
        self.write(SOUND.replace("gpu: 2", "gpu: $GPUS").replace('cpu: "4"', "nvidia.com/gpu: 2"))
        self.assertEqual(
            (self.rules(), self.rules("--set", "GPUS=")), ([], ["device-limit-mismatch"])
        )

    def test_an_env_file_is_read_as_people_write_it(self):
        self.write(SOUND.replace('"4", python', '"$NP", python'))
        for text, rules in [
            ("NP=16", ["too-many-ranks"]),
            (
                "\ufeff#!/bin/sh\r\nset -a\r\n\r\nexport A=\"1\"  # one\r\nexport NP=${A}'6'\r\n",
                ["too-many-ranks"],
            ),
            ('NP=16\nNP=$((2 * 8))\nNOTE="two\nlines"\n', []),
            ("NP=1$UNSET\n", []),
        ]:
            self.write(text, "vars")
            self.assertEqual(self.rules("--env-file", "vars"), rules, text)
        self.write("NP=16", "vars")
        self.assertEqual(self.rules("--set", "NP=4", "--env-file", "vars"), [])

    def test_no_credential_is_printed(self):
        self.write(SOUND.replace("value: INFO", "value: $HF_TOKEN"))
        self.assertNotIn("31337", self.lint("--set", "HF_TOKEN=31337").stdout)
        self.write("A=1\nhunter2\n", "vars")
        for flags, message in [
            (["--env-file", "vars"], "vars:2:"),
            (["--set", "hunter2"], "NAME="),
        ]:
            done = self.lint(*flags)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
            self.assertNotIn("hunter2", done.stderr)


class FileTest(LintTest):
    def test_folders_and_the_hook_take_the_same_names(self):
        wanted = "a.yaml-template a.yaml.tmpl a.yml_tpl a.tpl a.j2 a.yaml.jinja2"
        wanted += " a.template a.yaml.in a.sh a.sh.j2 a.md"
        others = "a.txt a.yaml.bak Makefile.in my-template a.py"
        for name in [*wanted.split(), *others.split()]:
            wrap = {"sh": "cat <<EOF\n%sEOF\n", "md": "```\n%s```\n"}.get(name[2:4], "%s")
            self.write(wrap % MISSPELT, name)
        self.assertEqual({f["file"] for f in self.findings()}, set(wanted.split()))
        for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
            taken = {
                path.name for path in self.folder.iterdir() if re.search(hook["files"], path.name)
            }
            self.assertEqual(taken, set(wanted.split()))

    def test_a_file_named_as_a_template_may_mark_its_names_in_other_ways(self):
        for mark in ["<n>", "{n}", "@N@", "%N%", "%(n)d", "__N__"]:
            text = RANKS.replace("replicas: 2", f"replicas: {mark}")
            self.write(text, "job.yaml.in")
            self.write(text)
            self.assertEqual(
                (self.rules("job.yaml.in"), len(self.rules("job.yaml"))), ([], 1), mark
            )

    def test_a_template_that_lacks_its_kind_or_starts_with_a_prompt_is_faulted(self):
        for text, rule in [
            (SOUND.replace("kind: MPIJob\n", ""), "unknown-kind"),
            ("$ cat a\n" + SOUND, "invalid-yaml"),
        ]:
            self.write(text, "job.yaml-template")
            self.assertEqual(self.rules(), [rule])

    def test_templates_of_other_things_are_silent_even_under_strict(self):
        self.write(SOUND)
        self.write("server {\n\tkind: {{ port }}; a: b: c\n}\n", "nginx.conf.j2")
        self.write(b"\0\1", "blob.tpl")
        self.write("# A kind of readme\n", "README.md")
        done = self.lint("--strict", "job.yaml", "nginx.conf.j2", "blob.tpl", "README.md")
        self.assertEqual(done.returncode, 0, done.stdout)


class FixTest(LintTest):
    def fixed(self, text, *flags):
        path = self.write(text)
        self.lint("--fix", *flags)
        return path.read_text()

    def test_mistakes_around_placeholders_are_mended(self):
        sound = branches(SOUND.replace(WORKERS, branches(WORKERS, "      replicas: $N\n")))
        sound = sound.replace("PerWorker: 2", "PerWorker: {{ .slots }}").replace("INFO", '"1"')
        broken = sound.replace("slotsPer", "slotPer").replace('value: "1"', "value: 1")
        self.assertEqual(self.fixed(broken.replace("replicas: $N", "replica: $N")), sound)

    def test_a_placeholder_is_never_touched(self):
        for text in [
            SOUND.replace("value: INFO", "value: $N"),
            SOUND.replace("    backoffLimit: 3\n", "").replace(
                "  runPolicy:", "  backoffLimit: $N\n  runPolicy:"
            ),
            SOUND.replace("    backoffLimit: 3\n", "").replace(
                "  runPolicy:", branches("  backoffLimit: 3\n") + "  runPolicy:"
            ),
        ]:
            self.assertEqual(self.fixed(text, "--set", "N=1"), text)
            self.assertEqual([f["fixable"] for f in self.findings("--set", "N=1")], [False])
