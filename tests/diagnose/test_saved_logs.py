"""diagnose --log: what real launchers printed, in the forms in which people save it."""

import gzip
import json
import re
import sys
import tempfile
import unittest
from pathlib import Path

from cluster_objects import mpijob, small_template, template
from harness import ROOT, run
from pod_logs import LAUNCHES, recorded
from scenario import Scenario, ids

sys.path.append(str(ROOT / "tests/launchers"))
from faults import RUNS_BY_NAME  # noqa: E402

STEPS = "".join(f"step {number} loss 0.5\n" for number in range(1, 9))


def answer(log, *args):
    text = log.encode() if isinstance(log, str) else log
    result = run("diagnose", "--log", "-", "-o", "json", *args, input=text)
    (job,) = json.loads(result.stdout)["jobs"]
    return job | {"exit": result.returncode}


def root_of(job):
    return [(c["id"], c["signature"], c["rank"], c["host"]) for c in job["causes"]]


def each_line(log, before=b"", after=b""):
    return b"".join(before + line + after + b"\n" for line in log.split(b"\n"))


class Recordings(unittest.TestCase):
    def test_each_gives_the_fault_that_was_put_in(self):
        for path in sorted(LAUNCHES.glob("*.log")):
            with self.subTest(path.stem):
                expected, job = RUNS_BY_NAME[path.stem][1], answer(path.read_bytes())
                if not expected.cause:
                    self.assertEqual(job["causes"], [])
                    self.assertIn(job["exit"], (0, 3))
                    continue
                self.assertIn(job["causes"][0]["id"], expected.cause.split())
                self.assertIn(expected.mentions.lower(), json.dumps(job).lower())
                self.assertEqual(job["exit"], 1)
                self.assertTrue(job["evidence"])
                self.assertEqual({fix["checked"] for fix in job["fixes"]}, {False})


class Signatures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        causes = json.loads(run("explain", "causes", "-o", "json").stdout)["causes"]
        cls.causes = [cause for cause in causes if "signatures" in cause]
        cls.signatures = [row for cause in cls.causes for row in cause["signatures"]]

    def test_every_launch_cause_has_one_and_no_id_is_used_twice(self):
        self.assertEqual(len(self.causes), 20)
        self.assertEqual([cause["id"] for cause in self.causes if not cause["signatures"]], [])
        self.assertEqual(len(set(ids(self.signatures))), len(self.signatures))

    def test_only_an_example_from_a_recording_is_marked_as_recorded(self):
        printed = b"".join(path.read_bytes() for path in LAUNCHES.glob("*.log"))
        for row in self.signatures:
            self.assertEqual(row["recorded"], row["example"].encode() in printed, row["id"])

    def test_each_example_that_no_recording_has_is_recognised(self):
        settings = [
            "{}\n",
            "{}\n  Exit code:    1\n",
            "{}\nORTE was unable to reliably start one or more daemons.\n",
            "{}\nRuntimeError: No CUDA GPUs are available\n",
            "Traceback (most recent call last):\n{}\n",
        ]
        for cause in self.causes:
            for row in (row for row in cause["signatures"] if not row["recorded"]):
                found = (answer(text.format(row["example"]))["causes"] for text in settings)
                with self.subTest(row["id"]):
                    self.assertTrue(any(c and c[0]["signature"] == row["id"] for c in found))

    def test_no_example_counts_against_a_run_that_went_on(self):
        for row in self.signatures:
            self.assertEqual(answer(f"{row['example']}\n{STEPS}")["causes"], [], row["id"])


class Forms(unittest.TestCase):
    def test_the_way_a_log_was_saved_changes_nothing(self):
        for name in ("ompi4-killed", "mpich4-name-unknown", "torch-exception", "ompi5-healthy"):
            log = recorded(name)
            forms = {
                "prefix": each_line(log, b"[pod/train-launcher-x7k2p/main] "),
                "timestamps": each_line(log, b"2026-12-25T12:00:00.123456789Z "),
                "both": each_line(log, b"[pod/a/b] 2026-12-25T13:00:00.1+01:00 "),
                "a node's file": each_line(log, b"2026-12-25T12:00:00.123456789Z stderr F "),
                "colour": each_line(log, b"\x1b[1;31m", b"\x1b[0m"),
                "CRLF": each_line(log, after=b"\r"),
                "UTF-16": log.decode().encode("utf-16"),
                "a byte order mark": b"\xef\xbb\xbf" + log,
                "invalid UTF-8": b"loading \xff\xfe\xc3\n" + log,
                "no last newline": log.rstrip(),
            }
            for form, text in forms.items():
                with self.subTest(name=name, form=form):
                    self.assertEqual(root_of(answer(text)), root_of(answer(log)))

    def test_a_rank_tag_names_the_rank(self):
        for tag in ("[1,3]<stderr>:", "[3] ", "[rank3]: ", "[3]<stderr>:"):
            job = answer(f"{tag}torch.OutOfMemoryError: CUDA out of memory.\n")
            self.assertEqual(root_of(job), [("gpu-memory", "gpu-out-of-memory", 3, None)], tag)

    def test_an_error_at_the_end_of_a_long_progress_bar(self):
        bar = "".join(f"\r{n}/9000 [00:01<00:09, 9.1it/s]" for n in range(5000))
        self.assertEqual(ids(answer(bar + "\rKilled\n")["causes"]), ["rank-killed"])

    def test_a_folder_gives_the_pod_that_failed_first(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.log").write_bytes(recorded("torch-peer-deleted"))
            Path(folder, "b.log").write_bytes(recorded("torch-killed"))
            (job,) = json.loads(run("diagnose", "--log", folder, "-o", "json").stdout)["jobs"]
        self.assertEqual(ids(job["causes"]), ["rank-killed"])

    def test_what_cannot_be_read_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            results = {
                "holds no log": run("diagnose", "--log", folder),
                "cannot read": run("diagnose", "--log", Path(folder, "absent")),
                "standard input": run("diagnose", "--log", "-", "-f", "-"),
                "--watch": run("diagnose", "train", "--log", "-", "--watch"),
            }
        for words, result in results.items():
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(words, result.stderr)
        self.assertIn(b"zcat", run("diagnose", "--log", "-", input=gzip.compress(b"x")).stderr)


class FirstCause(unittest.TestCase):
    def test_a_warning_about_infiniband_is_no_fault(self):
        warning = (
            "a:1:1 [0] NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory\n"
        )
        self.assertEqual(answer(warning + STEPS)["verdict"], "running")
        failure = "torch.distributed.DistBackendError: NCCL error in: unhandled system error\n"
        self.assertEqual(answer(warning + failure)["causes"][0]["signature"], "memory-lock")

    def test_an_unknown_error_is_shown_and_not_guessed_at(self):
        job = answer(STEPS + "FATAL: the mesh is inside out\nFATAL: giving up\n")
        self.assertEqual((job["verdict"], job["exit"], job["causes"]), ("unknown", 3, []))
        self.assertEqual(job["evidence"][0], "FATAL: the mesh is inside out")
        self.assertIn("not recognised", json.dumps(job["unread"]))

    def test_a_field_named_error_is_none(self):
        self.assertEqual(answer(STEPS + '{"error":null,"lr":0.1}\n')["verdict"], "running")

    def test_an_empty_log_is_no_all_clear(self):
        self.assertEqual(answer("")["exit"], 3)


class HostileText(Scenario):
    LOG = (
        "export HF_TOKEN=unquoted-line\n"
        "ValueError: https://ann:hunter2@example.com/a token=s3cr3t \x07\x1b]0;x\x07\u202e\x9b "
        + "long "
        * 5000
    )

    def test_only_the_line_is_printed_masked_escaped_and_cut(self):
        text = run("diagnose", "--log", "-", input=self.LOG).stdout
        (line,) = answer(self.LOG)["evidence"]
        for shown in (text, line):
            self.assertIn("ValueError", shown)
            self.assertIsNone(re.search("hunter2|s3cr3t|unquoted|[\x07\x1b\x9b\u202e]", shown))
        self.assertLess(len(line), 300)

    def test_an_api_key_is_masked_and_hydras_name_for_itself_is_not(self):
        (line,) = answer("[proxy:0:1@a-0] error: bad key sk-abcdefghijklmnop1234\n")["evidence"]
        self.assertEqual(line, "[proxy:0:1@a-0] error: bad key redacted")

    def test_a_snapshot_keeps_the_signature_and_names_and_no_text(self):
        with tempfile.TemporaryDirectory() as folder:
            log, saved = Path(folder, "log"), Path(folder, "saved.json")
            log.write_text(self.LOG.replace("ValueError", "[rank2]: ValueError"))
            (job,) = self.document("diagnose", "--log", log, "-f", mpijob(), "--save", saved)[
                "jobs"
            ]
            (replayed,) = self.document("diagnose", "train", "-n", "ml", "--from", saved)["jobs"]
            self.assertIsNone(re.search("example.com/a|long|unquoted", saved.read_text()))
        self.assertEqual(root_of(job), [("program-error", "exception", 2, None)])
        self.assertEqual(root_of(replayed), root_of(job))


class Patches(Scenario):
    def fixes(self, log, job):
        (found,) = self.document("diagnose", "--log", LAUNCHES / f"{log}.log", "-f", job)["jobs"]
        self.assertEqual({fix["checked"] for fix in found["fixes"]}, {False})
        return json.dumps(found["fixes"]).replace("\\", "")

    def test_the_manifest_is_patched_where_the_fix_is_in_it(self):
        launcher = small_template(container={"command": ["mpirun", "-np", "2", "./solver"]})
        limited = template(container={"resources": {"limits": {"memory": "16Gi"}}})
        cases = [
            ("ompi4-small-shm", mpijob(), '"emptyDir":{"medium":"Memory"}'),
            ("ompi4-no-module", mpijob(launcher=launcher), 'command/2","value":"PYTHONPATH"'),
            ("ompi4-killed", mpijob(worker=limited), '"32Gi"'),
            ("ompi4-slots", mpijob(), '"slotsPerWorker":2'),
            ("ompi5-ignores-hostfile", mpijob(), "PRTE_MCA_prte_default_hostfile"),
            (
                "ompi4-name-unknown",
                mpijob(launcher=small_template(dnsPolicy="Default")),
                "ClusterFirstWithHostNet",
            ),
        ]
        for log, job, patch in cases:
            with self.subTest(log):
                self.assertIn(patch, self.fixes(log, job))

    def test_a_fix_in_the_image_is_dockerfile_lines(self):
        self.assertRegex(
            self.fixes("ompi4-no-ssh-client", mpijob()), '"dockerfile": "RUN .*openssh'
        )

    def test_horovodrun_under_an_operator_that_has_no_ssh(self):
        self.assertIn(
            "kubeflow.org/v2beta1, which has ssh",
            self.fixes("horovod-no-sshd", mpijob(version="v1")),
        )
