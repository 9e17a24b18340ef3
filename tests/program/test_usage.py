"""Flags, help, the manual, and what happens when the output cannot be written."""

import json
import os
import re
import shlex
import subprocess
import unittest

from harness import PLUGIN, ROOT, environment, run

COMMANDS = ["lint", "diagnose", "explain", "version", "help"]
CLUSTER = "testdata/clusters/capability-held-by-running-job/cluster.json"


def flags_of(command):
    return re.findall(r"^  (?:-\w, |    )(--[\w-]+)", run(command, "--help").stdout, re.MULTILINE)


class Flags(unittest.TestCase):
    def diagnose(self, line):
        return run(*line.replace("FILE", CLUSTER).split())

    def test_every_spelling_that_kubectl_takes(self):
        expected = self.diagnose("diagnose train --from FILE --namespace ml --output json").stdout
        self.assertEqual(json.loads(expected)["jobs"][0]["name"], "train")
        for line in [
            "diagnose train --from=FILE -nml -ojson",
            "diagnose -n=ml -o=json --from FILE train",
            "diagnose --namespace=ml train -o json --from FILE",
            "diagnose -n other -n ml -o text -o json --from FILE train",
            "diagnose -nml -ojson --from FILE --all-namespaces=false -- train",
            "-n ml diagnose train -ojson --from FILE",
            "-n lint diagnose train -nml -ojson --from FILE",
        ]:
            with self.subTest(line):
                self.assertEqual(self.diagnose(line).stdout, expected)

    def test_letters_run_together(self):
        together = self.diagnose("diagnose -Aojson --from FILE").stdout
        self.assertTrue(json.loads(together)["jobs"])
        self.assertEqual(together, self.diagnose("diagnose -A -o json --from FILE").stdout)

    def test_two_dashes_end_the_flags(self):
        self.assertIn('cannot read "--help"', run("lint", "--", "--help").stderr)


class Help(unittest.TestCase):
    def test_each_way_of_asking_gives_the_same_page(self):
        for command in COMMANDS:
            page = run("help", command).stdout
            self.assertEqual(run(command, "-h").stdout, page)
            self.assertEqual(run(command, "name", "--help").stdout, page)
            self.assertEqual(run("--help", command).stdout, page)
        self.assertEqual(run().stdout, run("-h").stdout)
        self.assertEqual(run("--version").stdout, run("version").stdout)

    def test_pages_lead_with_examples_and_fit(self):
        for words in [[], *([command] for command in COMMANDS)]:
            with self.subTest(words):
                result = run("help", *words)
                self.assertEqual(result.returncode, 0)
                self.assertRegex(result.stdout, r"\A(.+\n)+\nExamples:\n  # ")
                self.assertEqual([x for x in result.stdout.splitlines() if len(x) > 100], [])

    def test_examples_use_real_flags(self):
        examples = re.findall(
            r"^(?:.*\| )?kubectl mpijob ([a-z]+ [^|>\n]*)",
            run("help", "-o", "markdown").stdout,
            re.MULTILINE,
        )
        self.assertGreater(len(examples), len(COMMANDS))
        for example in examples:
            with self.subTest(example):
                self.assertEqual(run(*shlex.split(example), "--help").stderr, "")

    def test_the_manual_is_current(self):
        manual = (ROOT / "docs/commands.md").read_text()
        self.assertEqual(manual, run("help", "-o", "markdown").stdout, "run make refresh")

    def test_every_flag_is_in_the_manual_and_the_man_page(self):
        manual = (ROOT / "docs/commands.md").read_text()
        man_page = run("help", "-o", "man").stdout.replace("\\-", "-")
        for command in COMMANDS:
            self.assertTrue(flags_of(command))
            for flag in flags_of(command):
                self.assertRegex(manual, rf"`(-\w, )?{flag}[ `]")
                self.assertRegex(man_page, rf"&(-\w, )?{flag}\s")

    def test_version_as_json(self):
        document = json.loads(run("version", "-o", "json").stdout)
        self.assertIn(f"kubectl-mpijob {document['version']}\n", run("version").stdout)
        self.assertEqual(document["releases"]["volcano"]["oldest"], "v1.4.0")


class Output(unittest.TestCase):
    LINES = [
        ["version"],
        ["help", "-o", "man"],
        ["explain", "rules"],
        ["lint", "testdata/demo/train.yaml"],
        ["lint", "testdata/demo/train.yaml", "-o", "sarif"],
        ["diagnose", "-A", "--from", CLUSTER],
    ]

    def write_to(self, descriptor, words):
        return subprocess.run(
            [PLUGIN, *words],
            cwd=ROOT,
            env=environment(),
            stdout=descriptor,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )

    def test_a_closed_pipe_is_quiet_and_keeps_the_exit_status(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for words in self.LINES:
            with self.subTest(words):
                result = self.write_to(writer, words)
                self.assertEqual((result.returncode, result.stderr), (run(*words).returncode, ""))

    @unittest.skipUnless(os.path.exists("/dev/full"), "this system has no /dev/full")
    def test_a_full_disk_is_an_error(self):
        for words in self.LINES:
            with self.subTest(words), open("/dev/full", "w") as full:
                result = self.write_to(full, words)
                self.assertEqual(result.returncode, 2)
                self.assertIn("error: cannot write to standard output", result.stderr)
