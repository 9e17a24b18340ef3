"""Files as people append and paste them are read whole, or refused with the real cause."""

import gzip
import json
import re

import yaml

import recordings
from harness import run
from lint_case import SOUND, LintTest

RECORDING = "capability-held-by-running-job"
QUESTION = recordings.question_of(RECORDING)
CLUSTER = recordings.path_of(RECORDING)
QUEUE = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata:\n  name: extra\n"
AFTER = SOUND.count("\n") + 1
NO_BREAK, ZERO_WIDTH = "\u00a0", "\u200b"


def as_list(items):
    return {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}


def as_json(value):
    return json.dumps(value, indent=4) + "\n"


class PastedTest(LintTest):
    def diagnose(self, flag, contents):
        self.write(contents)
        words = {
            "--from": QUESTION,
            "--with": [*QUESTION, "--from", CLUSTER],
            "-f": ["diagnose", "--from", CLUSTER],
        }[flag]
        return run(*words, flag, "job.yaml", cwd=self.folder)

    def assert_refused(self, flag, contents, line, cause):
        done = self.diagnose(flag, contents)
        self.assertEqual(done.returncode, 2, flag)
        self.assertRegex(" ".join(done.stderr.split()), f"^error: job.yaml:{line}:.*{cause}")


class AppendedTest(PastedTest):
    def setUp(self):
        super().setUp()
        self.items = recordings.items_of(RECORDING)
        kinds = sorted({item["kind"] for item in self.items})
        self.lists = [as_list([i for i in self.items if i["kind"] == kind]) for kind in kinds]

    def test_from_reads_them_all(self):
        expected = self.diagnose("--from", as_json(as_list(self.items)))
        self.assertIn('queue "research" has 2 GPUs free', expected.stdout)
        in_yaml, in_json = (list(map(write, self.lists)) for write in (yaml.safe_dump, as_json))
        for name, pieces in {
            "lists": in_yaml,
            "an empty list last": [*in_yaml, yaml.safe_dump(as_list([]))],
            "single objects": map(yaml.safe_dump, self.items),
            "a list, then objects": [
                yaml.safe_dump(as_list(self.items[:9])),
                *map(yaml.safe_dump, self.items[9:]),
            ],
            "JSON": in_json,
            "JSON, then YAML": in_json[:3] + in_yaml[3:],
        }.items():
            with self.subTest(name):
                done = self.diagnose("--from", "".join(pieces))
                self.assertEqual((done.stderr, done.stdout), ("", expected.stdout))

    def test_from_reads_times_as_a_script_saves_them(self):
        times_unquoted = re.sub(
            r"'(\d{4}-[\d-]+T[\d:.]+Z)'", r"\1", yaml.safe_dump(as_list(self.items))
        )
        saved_again = yaml.safe_dump(yaml.safe_load(times_unquoted))
        self.assertIn("+00:00", saved_again)
        self.assertIn("running for 4s", self.diagnose("--from", saved_again).stdout)

    def test_lint_checks_them_all_and_names_the_missing_line(self):
        self.write(
            SOUND.replace("slotsPerWorker", "slotPerWorker") + yaml.safe_dump(as_list([])) + QUEUE
        )
        report = json.loads(self.lint("-o", "json").stdout)
        self.assertEqual(report["summary"]["objects"], 2)
        self.assertEqual(
            [(found["line"], found["message"][:16]) for found in report["findings"]],
            [(9, 'unknown field "s'), (AFTER, "a --- is missing"), (AFTER + 5, "a --- is missing")],
        )

    def test_lint_compares_a_job_with_an_appended_queue(self):
        small = QUEUE.replace("extra", "research") + "spec: {capability: {nvidia.com/gpu: 1}}\n"
        self.write(SOUND)
        self.write(small + QUEUE, "queues.yaml")
        [found] = (found for found in self.findings() if found["file"] == "job.yaml")
        self.assertIn('"research"', found["message"])

    def test_a_key_that_is_only_repeated_starts_no_object(self):
        self.write(
            SOUND
            + "kind: MPIJob\n"
            + QUEUE.replace("  name", "  name: a\n  name")
            + "metadata: {name: b}\n"
        )
        self.assertEqual(
            [(found["line"], found["message"][:20]) for found in self.findings()],
            [
                (AFTER, '"kind" is written tw'),
                (AFTER + 1, "a --- is missing bef"),
                (AFTER + 5, '"name" is written tw'),
                (AFTER + 6, '"metadata" is writte'),
            ],
        )

    def test_a_file_to_be_applied_is_refused_since_kubectl_would_drop_part(self):
        for flag in ("--with", "-f"):
            self.assert_refused(flag, SOUND + QUEUE, AFTER, "a --- is missing")

    def test_what_cannot_be_told_apart_is_refused(self):
        for flag in ("--from", "--with", "-f"):
            self.assert_refused(flag, f"{SOUND}...\n{QUEUE}", AFTER + 1, "a --- is missing")
            self.assert_refused(flag, SOUND + "metadata: {name: b}\n", AFTER, "written twice")
        self.assertIn(
            "cut short", self.diagnose("--from", SOUND + "apiVersion: v1\nitems: []\n").stderr
        )


class CauseTest(PastedTest):
    def assert_named(self, contents, line, cause):
        self.write(contents)
        done = self.lint("-o", "json", "job.yaml")
        first = json.loads(done.stdout)["findings"][0]
        self.assertEqual((done.returncode, first["line"]), (1, line))
        self.assertRegex(first["message"], cause)
        for flag in ("--from", "--with", "-f"):
            self.assert_refused(flag, contents, line, cause)

    def test_a_prompt(self):
        in_json = as_json(yaml.safe_load(SOUND))
        for prompt in [
            "$ kubectl get mpijob train -o yaml",
            "kubectl get mpijob train -o yaml",
            "% k get mpijob",
            "(base) me@login-1:~/jobs$ cat job.yaml",
            "[root@node1 ~]# kubectl get mpijob",
            "PS C:\\Users\\me> kubectl get mpijob",
            "➜  ~ k get mpijob",
            "me@login-1:~$",
        ]:
            for before, after in [
                ("", SOUND),
                ("", in_json),
                ("", f"---\n{SOUND}"),
                (SOUND, QUEUE),
                (SOUND, ""),
                (in_json * 2, ""),
            ]:
                with self.subTest(prompt, before=before[:9], after=after[:9]):
                    self.assert_named(
                        f"{before}{prompt}\n{after}", before.count("\n") + 1, "shell prompt"
                    )

    def test_other_causes(self):
        described = (
            "Name:         train\nAPI Version:  kubeflow.org/v2beta1\nKind:         MPIJob\n"
        )
        for contents, line, cause in [
            (gzip.compress(SOUND.encode()), 1, "gzip"),
            (described, 2, "kubectl describe"),
            (f"{SOUND}No resources found\n{QUEUE}", AFTER, "message from kubectl"),
            (SOUND + as_json(as_list([])), AFTER, "--- is missing"),
            (SOUND.rstrip() + QUEUE, AFTER - 1, "--- is missing"),
            (SOUND.replace(" ", NO_BREAK), 1, "no-break space"),
            (SOUND.replace("  ", f"{NO_BREAK} "), 4, "no-break space"),
            (SOUND.replace("  ", f" {NO_BREAK}"), 4, "no-break space"),
            (SOUND.replace("  slots", f"{NO_BREAK * 2}slots"), 9, "no-break space"),
            (SOUND.replace("- name: worker", f"-{NO_BREAK}name: worker"), 43, "no-break space"),
            (as_json(yaml.safe_load(SOUND)).replace("    ", NO_BREAK * 4), 2, "no-break space"),
            (ZERO_WIDTH + SOUND, 1, "zero-width space"),
            (f"{ZERO_WIDTH}---\n{SOUND}", 1, "zero-width space"),
            (SOUND.replace("MPIJob", f"MPIJob{ZERO_WIDTH}"), 2, "zero-width space"),
            (SOUND.replace("name: train", f"name: train{ZERO_WIDTH}"), 4, "zero-width space"),
            (
                f"{SOUND}---\n{QUEUE}".replace("apiVersion: s", "ApiVersion: s"),
                AFTER + 1,
                "ApiVersion",
            ),
            (SOUND.replace("apiVersion", "ApiVersion").replace("kind", "Kind"), 1, "ApiVersion"),
            (f"{SOUND}---\n{QUEUE}".replace("kind: Q", "Kind: Q"), AFTER + 2, '"Kind"'),
            (f"{SOUND}---\n{QUEUE}".replace("Queue", "Qeuue"), AFTER + 2, "Qeuue"),
            (f"{SOUND}---\n{QUEUE}".replace("volcano.sh", "volcano.io"), AFTER + 1, "volcano.io"),
        ]:
            with self.subTest(cause, line=line):
                self.assert_named(contents, line, cause)

    def test_a_change_that_the_server_would_refuse_is_not_supposed(self):
        self.assert_refused(
            "--with", QUEUE + "spec:\n  capabilty: {cpu: 1}\n", 6, 'mean "capability"'
        )
        self.assert_refused("--with", QUEUE + "spec:\n  capability: {cpu: [1]}\n", 6, "a quantity")
        self.assertEqual(
            self.diagnose("--with", QUEUE + "spec: {ofAnotherRelease: 1}\n").returncode, 1
        )

    def test_a_misspelt_key_in_a_json_list(self):
        queue = {
            key.capitalize() if key == "kind" else key: value
            for key, value in yaml.safe_load(QUEUE).items()
        }
        done = self.diagnose("--from", as_json(as_list([yaml.safe_load(SOUND), queue])))
        self.assertEqual(done.returncode, 2)
        self.assertIn('unknown field "Kind"', done.stderr)

    def test_capital_keys_are_fixed(self):
        path = self.write(
            SOUND.replace("apiVersion", "ApiVersion")
            .replace("kind", "Kind")
            .replace("\nspec", "\nSpec")
        )
        self.lint("--fix")
        self.assertEqual(path.read_text(), SOUND)


class InvisibleValueTest(LintTest):
    COMMAND = 'command: [mpirun, --allow-run-as-root, -np, "4", python, train.py]'

    def script(self, line):
        lines = ["command:", "- sh", "- -c", "- |", "  set -e", f"  {line}"]
        return SOUND.replace(self.COMMAND, "\n            ".join(lines))

    def test_one_that_the_server_accepts_is_a_warning_at_its_place(self):
        for text, place in [
            (SOUND.replace("queue: research", f"queue: research{NO_BREAK}"), (15, 22)),
            (SOUND.replace("value: INFO", f'value: "IN{ZERO_WIDTH}FO"'), (27, 25)),
            (self.script(f"python{NO_BREAK}prepare.py --fast"), (29, 21)),
        ]:
            with self.subTest(place):
                self.write(text)
                self.assertEqual(
                    [(f["rule"], f["severity"], f["line"], f["column"]) for f in self.findings()],
                    [("invisible-character", "warning", *place)],
                )

    def test_one_that_causes_a_finding_is_named_in_it(self):
        self.write(SOUND.replace("replicas: 2", f"replicas: 2{ZERO_WIDTH}"))
        [found] = self.findings()
        self.assertEqual(found["rule"], "wrong-type")
        self.assertIn("zero-width space (U+200B)", found["message"])
        self.assertIn("replicas: 2\\u200b", self.lint().stdout)

    def test_prose_comments_and_escapes_are_left_alone(self):
        for text in [
            f"#{NO_BREAK}a comment\n{SOUND}",
            SOUND.replace("value: INFO", f"value: about 10{NO_BREAK}km"),
            SOUND.replace("value: INFO", "value: 训练\u3000任务"),
            SOUND.replace("value: INFO", 'value: "a\\u00a0b"'),
            self.script(f"echo 'a{NO_BREAK}b' # c{NO_BREAK}d"),
        ]:
            with self.subTest(text):
                self.write(text)
                self.assertEqual(self.findings(), [])
