"""convert, on the layouts that people write."""

import json

import yaml

import recordings
from harness import ROOT, run
from lint_case import LintTest

OLD = (ROOT / "testdata/commands/convert/old.yaml").read_text()
KUBEXEC = "/etc/mpi/kubexec.sh"


def main_container(job, role):
    return job["spec"]["mpiReplicaSpecs"][role]["template"]["spec"]["containers"][0]


def with_launcher(**fields):
    job = yaml.safe_load(OLD)
    launcher = main_container(job, "Launcher")
    del launcher["args"], launcher["env"]
    launcher |= fields
    return job


def layouts(job):
    yield json.dumps(job)
    yield json.dumps(job, indent=2)
    for flow in (False, None, True):
        yield yaml.safe_dump(job, default_flow_style=flow, sort_keys=False).replace("{", "{ ")
    yield yaml.safe_dump(job, indent=4)


class ConvertTest(LintTest):
    def convert(self, text, status=0):
        result = run("convert", self.write(text))
        self.assertEqual(result.returncode, status, f"{text}\n{result.stderr}")
        return result

    def converted(self, text):
        return yaml.safe_load(self.convert(text).stdout)

    def test_every_layout_gives_the_same_job_and_it_passes_lint(self):
        expected = self.converted(OLD)
        self.assertEqual(expected["spec"]["runPolicy"], {"cleanPodPolicy": "Running"})
        self.assertEqual(set(main_container(expected, "Worker")), {"name", "image"})
        self.assertNotIn("kubexec", str(expected))
        saved = [OLD.replace("\n", "\r\n"), OLD.encode("utf-8-sig"), OLD.encode("utf-16")]
        for text in [*layouts(yaml.safe_load(OLD)), *saved, OLD.rstrip()]:
            self.assertEqual(self.converted(text), expected, text)
        self.assertRules(self.convert(OLD).stdout)

    def test_comments_stay_with_their_fields_and_other_documents_as_they_were(self):
        other = "kind:   ConfigMap # spaced\napiVersion: v1\nmetadata: {name: a}\n---\n"
        new = self.convert(f"{other}{OLD}---\n{OLD}").stdout
        self.assertTrue(new.startswith(other))
        self.assertEqual((new.count("#"), new.count("v2beta1")), (2 * OLD.count("#") + 1, 2))
        self.assertRegex(new, r"# Keep the launcher's log.\n +cleanPodPolicy")
        self.assertRegex(new, r"containers:\n +# The ranks run here.\n +- name: trainer")

    def test_each_way_to_name_the_script_goes(self):
        for old, new in [
            (f"mpirun --mca plm_rsh_agent {KUBEXEC} a", "mpirun a"),
            (f"mpirun -bootstrap rsh -bootstrap-exec {KUBEXEC} a", "mpirun a"),
            (f"mpirun -launcher-exec {KUBEXEC} -n 1 a", "mpirun -n 1 a"),
            (f"export OMPI_MCA_plm_rsh_agent={KUBEXEC} && mpirun a", "mpirun a"),
            (f'cd /\nexport HYDRA_LAUNCHER_EXEC="{KUBEXEC}"\nmpirun a', "cd /\nmpirun a"),
        ]:
            forms = [(["sh", "-c", old], ["sh", "-c", new])]
            forms += [(old.split(), new.split())] if old.startswith("mpirun") else []
            for before, after in forms:
                text = OLD.replace("command: [sh, -c]", f"command: {json.dumps(before)}")
                text = text[: text.index("            args:")] + text[text.index("    Worker:") :]
                if "\n" in old:
                    script = "".join(f"\n              {line}" for line in old.splitlines())
                    text = text.replace(
                        f"command: {json.dumps(before)}",
                        f"command:\n            - sh\n            - -c\n            - |-{script}",
                    )
                job = yaml.safe_load(run("convert", self.write(text)).stdout)
                self.assertEqual(main_container(job, "Launcher")["command"], after)

    def test_a_launcher_with_gpus_still_runs_ranks(self):
        job = with_launcher(command=["./run"], resources={"limits": {"nvidia.com/gpu": 1}})
        for text in layouts(job):
            self.assertIs(self.converted(text)["spec"]["runLauncherAsWorker"], True)

    def test_run_policy_wins_over_the_field_beside_it(self):
        text = OLD.replace(
            "  slotsPerWorker", "  runPolicy: {cleanPodPolicy: All}\n  slotsPerWorker"
        )
        self.assertEqual(self.converted(text)["spec"]["runPolicy"], {"cleanPodPolicy": "All"})

    def test_a_worker_that_does_more_than_sleep_keeps_its_command(self):
        text = OLD.replace("[sleep]", "[sh, -c]").replace("- 365d", "- ./fetch-data; sleep 365d")
        result = self.convert(text)
        self.assertIn("./fetch-data; sleep 365d", result.stdout)
        self.assertIn("exec /usr/sbin/sshd", " ".join(result.stderr.split()))

    def test_an_edit_that_would_change_an_alias_too_is_listed_and_not_made(self):
        text = OLD.replace("            command: [sleep]\n", "            command: *shell\n")
        text = text.replace("command: [sh, -c]", "command: &shell [sh, -c]")
        result = self.convert(text.replace("- 365d", "- sleep 365d"), status=1)
        self.assertIn("Not done", result.stderr)
        launcher = main_container(yaml.safe_load(result.stdout), "Launcher")
        self.assertEqual(launcher["command"], ["sh", "-c"])

    def test_an_error_that_remains_fails_the_run(self):
        result = self.convert(OLD.replace("name: train\n", "name: 1train\n"), status=1)
        self.assertIn("error: line 5 of the result", result.stderr)

    def test_each_recorded_v1_job_converts_as_kubectl_prints_it(self):
        items = [item for name in recordings.NAMES for item in recordings.items_of(name)]
        jobs = [i for i in items if (i["kind"], i["apiVersion"]) == ("MPIJob", "kubeflow.org/v1")]
        self.assertGreater(len(jobs), 3)
        for job in jobs:
            new = self.converted(yaml.safe_dump(job))
            self.assertFalse({"status", "uid", "resourceVersion"} & {*new, *new["metadata"]})

    def test_too_many_jobs_and_a_missing_separator_are_refused(self):
        self.assertIn("more than 100 jobs", self.convert("---\n".join([OLD] * 101), 2).stderr)
        self.assertIn("put --- between", self.convert(OLD + OLD, 2).stderr)
