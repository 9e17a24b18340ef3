"""The plugin, through the real kubectl, against a real API server: test_live.py [WORD]..."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
import unittest
from datetime import datetime, timedelta

import certificates
import recordings
from cluster_objects import (
    batch_job,
    condition,
    manifest,
    moment,
    mpijob,
    template,
    webhook,
    webhook_service,
)
from harness import PLUGIN, ROOT, environment, run
from lab import PATIENCE_SECONDS, TOKENS, Lab, program, wait_for
from pod_logs import recorded
from refusing_webhook import refusing_webhook
from scenario import ids, listed

HELD = "capability-held-by-running-job"
# With no operator or scheduler running, these are the jobs whose last fix shows at once.
FIXED_AT_ONCE = [
    HELD,
    "gang-larger-than-capability",
    "gpu-nodes-tainted",
    "kueue-job-larger-than-quota",
    "other-queues-guarantee",
]


def as_if_recorded_now(name):
    """A job that could start and has waited for hours is "unknown", and no scheduler runs here."""
    shift = timedelta(seconds=int(time.time() - recordings.time_of(name)))

    def moved(match):
        return (datetime.fromisoformat(match[0]) + shift).isoformat()

    text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", moved, recordings.path_of(name).read_text())
    return json.loads(text)["items"]


class LiveTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.lab = Lab(stack, watch_cache=False)
        programs = cls.lab.folder / "bin"
        programs.mkdir()
        (programs / "kubectl").symlink_to(program("kubectl"))
        (programs / "kubectl-mpijob").symlink_to(PLUGIN)
        cls.path = f"{programs}:{os.environ['PATH']}"
        cls.users = {name: cls.lab.kubeconfig(name, {"token": t}) for name, t in TOKENS.items()}

    def env(self, user="admin"):
        # kubectl's cache of the served kinds must not outlive them.
        cache = self.lab.folder / f"cache{hash(str(self.lab.definitions))}"
        return environment(
            {"PATH": self.path, "KUBECONFIG": self.users[user], "KUBECACHEDIR": cache}
        )

    def execute(self, *command, user="admin"):
        return subprocess.run(
            command,
            env=self.env(user),
            cwd=self.lab.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )

    def paste(self, line):
        # With no garbage collector running, a deletion in the foreground would never end.
        line = line.replace("--cascade=foreground", "--cascade=background")
        result = self.execute("sh", "-c", line)
        self.assertEqual(result.returncode, 0, f"{line}\n{result.stderr}")

    def garbage_collector(self):
        """With the Job controller, which holds pods back. It runs until the ExitStack closes."""
        stack, flags = contextlib.ExitStack(), {"controllers": "garbagecollector,job"}
        self.lab.start_component("kube-controller-manager", flags, stack)
        return stack

    def answer(self, name, *flags, user="admin"):
        question = [*recordings.question_of(name), "-o", "json", *flags]
        result = self.execute("kubectl", "mpijob", *question, user=user)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return result.stdout

    def job(self, name, *flags, user="admin"):
        return json.loads(self.answer(name, *flags, user=user))["jobs"][0]

    def replay(self, name, path):
        return run(*recordings.question_of(name), "-o", "json", "--from", path).stdout

    def assert_as_recorded(self, name, user="admin"):
        """Answers give ages, so the recording is moved to the moment of the live read."""
        live = self.answer(name, "--save", "saved.json", user=user)
        recording = json.loads(recordings.path_of(name).read_text())
        saved = json.loads((self.lab.folder / "saved.json").read_text())
        recording["snapshot"]["time"] = saved["snapshot"]["time"]
        (self.lab.folder / "moved.json").write_text(json.dumps(recording))
        self.assertEqual(live, self.replay(name, self.lab.folder / "moved.json"))

    def assert_replays(self, name, user="admin"):
        live = self.answer(name, "--save", "saved.json", user=user)
        self.assertEqual(self.replay(name, self.lab.folder / "saved.json"), live)

    def load(self, name):
        self.lab.load(recordings.items_of(name))

    def grant(self, user, binding):
        self.paste(f"kubectl apply -f {ROOT}/deploy/rbac.yaml")
        self.paste(f"kubectl create {binding} {user} --clusterrole mpijob-diagnose --user {user}")
        check = ["kubectl", "auth", "can-i", "list", "pods"]
        wait_for(lambda: self.execute(*check, user=user).returncode == 0, "the role")

    def check_recording(self, name):
        """The answer is the file's, a snapshot replays, and kubectl takes each checked fix."""
        self.load(name)
        self.assert_as_recorded(name)
        self.assert_replays(name)
        for fix in self.job(name)["fixes"]:
            if fix["checked"]:
                self.load(name)
                self.paste("set -e\n" + "\n".join(fix["commands"]))

    def test_a_pasted_fix_changes_the_verdict(self):
        for name in FIXED_AT_ONCE:
            with self.subTest(name):
                self.lab.load(as_if_recorded_now(name))
                fixes = [fix for fix in self.job(name)["fixes"] if fix["checked"]]
                with self.garbage_collector():
                    result = self.execute("sh", "-ec", "\n".join(fixes[-1]["commands"]))
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(self.job(name)["verdict"], "starts")

    def create(self, *items):
        path = self.lab.folder / "items.json"
        path.write_text(json.dumps(listed(*items)))
        self.paste(f"kubectl create -f {path}")

    def install_webhook(self, configuration):
        self.create(configuration)
        self.addCleanup(self.paste, "kubectl delete validatingwebhookconfiguration policy")

    def test_a_dead_webhook_is_predicted_as_the_server_acts(self):
        self.lab.load(as_if_recorded_now("healthy-gang-job"))
        path = self.lab.folder / "job.json"
        path.write_text(json.dumps(mpijob("probe", workers=1, queue="research")))

        def answer():
            result = self.execute("kubectl", "mpijob", "diagnose", "-f", path, "-o", "json")
            return json.loads(result.stdout)["jobs"][0]

        def refusal():
            return self.execute("kubectl", "create", "--dry-run=server", "-f", path).stderr

        self.assertEqual((answer()["verdict"], refusal()), ("starts", ""))
        self.install_webhook(webhook("mpijobs", "kubeflow.org", timeoutSeconds=1))
        wait_for(lambda: 'service "gate" not found' in refusal(), "the webhook to take effect")
        (cause,) = answer()["causes"]
        self.assertEqual(cause["id"], "webhook-down")
        self.assertIn("policy/gate does not exist", cause["details"][0])

        self.create(manifest("v1", "Namespace", "policy"), *webhook_service())
        self.addCleanup(self.paste, "kubectl delete service,endpointslice --all -n policy")
        wait_for(lambda: "no endpoints available" in refusal(), "the Service to be seen")
        self.assertIn("policy/gate has no ready endpoint", answer()["causes"][0]["details"][0])

        ignore = '[{"op":"add","path":"/webhooks/0/failurePolicy","value":"Ignore"}]'
        self.paste(f"kubectl patch validatingwebhookconfiguration policy --type json -p '{ignore}'")
        wait_for(lambda: not refusal(), "the webhook to fail open")
        self.assertEqual(answer()["verdict"], "starts")

    def resubmission(self, name):
        commands = [c for fix in self.job(name)["fixes"] for c in fix["commands"]]
        return next(command for command in commands if "--dry-run=server" in command)

    def stored(self, *words):
        result = self.execute("kubectl", "get", *words, "-o", "json", "--ignore-not-found")
        return json.loads(result.stdout or "null")

    def test_a_refused_new_form_leaves_the_job_as_it_was(self):
        self.load(HELD)
        before, command = self.stored("mpijob", "train"), self.resubmission(HELD)
        with refusing_webhook(self.lab, "fewer than 2 workers") as client:
            self.install_webhook(webhook("mpijobs", "kubeflow.org", clientConfig=client))
            (self.lab.folder / "job.json").write_text(json.dumps(mpijob("probe")))
            probe = ["kubectl", "create", "--dry-run=server", "-f", "job.json"]
            wait_for(lambda: self.execute(*probe).returncode, "the webhook to take effect")
            result = self.execute("sh", "-c", f"{command} || cat $d/old.json")
        self.assertIn("fewer than 2 workers", result.stderr)
        self.assertEqual(self.stored("mpijob", "train"), before)
        self.assertEqual(json.loads(result.stdout), before)

    def test_the_new_job_waits_for_the_old_ones_children(self):
        self.load(HELD)
        old, command = self.stored("mpijob", "train"), self.resubmission(HELD)
        finalizers = 'kubectl patch job train-launcher -p \'{"metadata":{"finalizers":%s}}\''
        self.paste(finalizers % '["example.com/slow"]')
        with self.garbage_collector() as stack:
            shell = subprocess.Popen(
                ["sh", "-c", command],
                env=self.env(),
                cwd=self.lab.folder,
                stdout=subprocess.DEVNULL,
            )
            stack.callback(shell.kill)
            wait_for(lambda: not self.stored("pod", "train-worker-0"), "the workers to go")
            self.assertEqual(
                self.stored("mpijob", "train")["metadata"]["uid"], old["metadata"]["uid"]
            )
            self.paste(finalizers % "null")
            self.assertEqual(shell.wait(PATIENCE_SECONDS), 0)
        new = self.stored("mpijob", "train")
        self.assertEqual(new["spec"]["mpiReplicaSpecs"]["Worker"]["replicas"], 1)
        self.assertIsNone(self.stored("job", "train-launcher"))

    def test_a_batch_job_is_submitted_again_without_its_generated_selector(self):
        self.lab.load(as_if_recorded_now("healthy-gang-job"))
        self.create(batch_job("report", pod=template(gpu=0, priorityClassName="urgent")))
        question = ["kubectl", "mpijob", "diagnose", "job/report", "-o", "json"]
        self.paste(*json.loads(self.execute(*question).stdout)["jobs"][0]["fixes"][0]["commands"])
        self.assertNotIn(
            "priorityClassName", self.stored("job", "report")["spec"]["template"]["spec"]
        )
        self.paste("kubectl delete job report")

    def test_client_certificate_and_exec_plugin(self):
        self.load(HELD)
        me = certificates.issue(
            self.lab.folder, "me", "/CN=me/O=system:masters", self.lab.authority
        )
        for name, user in {
            "certificate": {
                "client-certificate": "me.crt",
                "client-key-data": certificates.encoded(me.key),
            },
            "exec": recordings.exec_user(recordings.PRINT_REPLY, {"token": TOKENS["admin"]}),
        }.items():
            self.users[name] = self.lab.kubeconfig(name, user)
            self.paste(f"kubectl --kubeconfig {self.users[name]} get nodes")
            self.assert_as_recorded(HELD, user=name)

    def test_refusals_are_named(self):
        self.load(HELD)
        self.users["anonymous"] = self.lab.kubeconfig("anonymous", {})
        other = certificates.issue(self.lab.folder, "other").certificate
        for user, arguments, cause in [
            ("admin", ["train", "--token=wrong"], "401 Unauthorized"),
            ("anonymous", ["train"], "does not know who you are"),
            ("admin", ["train", "--certificate-authority", other], "is not trusted"),
            ("admin", ["train", "--as=nobody"], "(?i)forbidden|may not"),
            ("admin", ["trian"], '"train"'),
            ("admin", ["workload/train"], "has no CRD workloads"),
        ]:
            with self.subTest(cause):
                result = self.execute("kubectl", "mpijob", "diagnose", *arguments, user=user)
                self.assertEqual(result.returncode, 2)
                self.assertRegex(" ".join(result.stderr.split()), cause)

    def test_the_shipped_cluster_role_is_enough(self):
        self.load(HELD)
        self.grant("reader", "clusterrolebinding")
        for name in (HELD, "kueue-quota-borrowed-by-peer"):
            self.load(name)
            self.assert_as_recorded(name, user="reader")

    def test_a_namespace_user_is_told_what_was_unread(self):
        self.load(HELD)
        self.grant("member", "rolebinding")
        job = self.job(HELD, user="member")
        self.assertEqual(job["verdict"], "unknown")
        self.assertIn("queues.scheduling.volcano.sh", str(job["unread"]))
        self.assert_replays(HELD, user="member")
        self.load("healthy-gang-job")
        self.assertEqual(self.job("healthy-gang-job", user="member")["verdict"], "running")

    def test_a_failed_job_is_diagnosed_from_its_log_by_those_who_may_read_it(self):
        name = "healthy-gang-job"
        items = recordings.items_of(name)
        (launcher,) = (pod for pod in recordings.names_of(items, "Pod") if "train-launcher" in pod)
        for job in (item for item in items if item["kind"] == "MPIJob"):
            job["status"]["conditions"] = [condition("Failed")]
        self.lab.load(items)
        self.lab.kubelet.logs.put(launcher, recorded("ompi4-no-module"), moment())
        self.addCleanup(self.lab.kubelet.logs.runs.clear)
        job = self.job(name)
        self.assertEqual((job["verdict"], ids(job["causes"])), ("failed", ["program-missing"]))
        self.assertIn("No module named", str(job["evidence"]))

        self.paste("kubectl create clusterrole lister --verb list --resource '*.*'")
        self.paste("kubectl create clusterrolebinding lister --clusterrole lister --user lister")
        wait_for(lambda: self.execute("kubectl", "get", "pods", "--as=lister").stdout, "the role")
        job = self.job(name, "--as=lister")
        self.assertEqual(ids(job["causes"]), ["container-error"])
        (warning,) = (each for each in job["warnings"] if each["id"] == "log-not-read")
        self.paste(" && ".join(warning["commands"]).replace("USER", "lister"))
        wait_for(
            lambda: ids(self.job(name, "--as=lister")["causes"]) == ["program-missing"], "logs"
        )

    def test_a_list_of_many_pages(self):
        items = recordings.items_of(HELD)
        event = next(
            i for i in items if i["kind"] == "Event" and i["metadata"]["namespace"] == "ml"
        )
        items = [item for item in items if item["kind"] != "Event"]
        items += [event | {"metadata": event["metadata"] | {"name": f"e{i}"}} for i in range(1200)]
        self.lab.load(items)
        self.answer(HELD, "--save", "saved.json")
        saved = json.loads((self.lab.folder / "saved.json").read_text())["items"]
        self.assertEqual(recordings.names_of(saved, "Event"), recordings.names_of(items, "Event"))

    def test_watch_prints_each_change_until_the_job_runs(self):
        self.load(HELD)
        output = self.lab.folder / "watch.txt"
        command = ["kubectl", "mpijob", *recordings.question_of(HELD), "--watch"]
        with (
            output.open("w") as out,
            subprocess.Popen(command, env=self.env(), stdout=out) as watch,
        ):
            try:
                wait_for(lambda: "waiting" in output.read_text(), "the first verdict")
                self.load("healthy-gang-job")
                self.assertEqual(watch.wait(PATIENCE_SECONDS), 0)
            finally:
                watch.kill()
        self.assertRegex(output.read_text(), "(?s)is waiting.*is running")


def main():
    def definitions(name):
        items = recordings.items_of(name)
        return str([item["spec"] for item in items if item["kind"] == "CustomResourceDefinition"])

    names = unittest.defaultTestLoader.getTestCaseNames(LiveTest)
    # Installing kinds is slow, so recordings with the same ones run together.
    for name in sorted(recordings.NAMES, key=definitions):
        names.append(f"test_recording_{name}")
        setattr(LiveTest, names[-1], lambda self, name=name: self.check_recording(name))
    chosen = [name for name in names if any(word in name for word in sys.argv[1:] or [""])]
    result = unittest.TestResult()
    unittest.TestSuite(map(LiveTest, chosen)).run(result)
    for path in sorted(ROOT.glob("tests/live/test_*.py")):
        if path.stem != "test_live" and any(word in path.stem for word in sys.argv[1:] or [""]):
            unittest.defaultTestLoader.loadTestsFromName(path.stem).run(result)
    problems = result.failures + result.errors
    for test, trace in problems:
        print(f"FAIL {test}\n{trace}")
    failed = len({getattr(test, "test_case", test).id() for test, _ in problems})
    print(f"{max(0, result.testsRun - failed)} passed, {failed} failed")
    return 0 if result.testsRun and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
