"""JobSets, and TrainJobs with their runtimes."""

import json
import tempfile
from pathlib import Path

import yaml

import harness
from cluster_objects import cluster_queue, flavor, local_queue, queue
from manifests import GPU, RuleTest
from step_objects import jobset, mpi_runtime, node_pod, patching, runtime, step, trainjob

MPIRUN = ["mpirun", "--allow-run-as-root", "./train"]


class StepTest(RuleTest):
    ignored_stage = None

    def findings(self, *objects, flags=()):
        return [f for f in super().findings(*objects, flags=flags) if f["severity"] != "note"]


class JobSets(StepTest):
    def test_steps_must_exist_and_come_earlier(self):
        bad = "error webhook bad-step-reference"
        self.silent(jobset(step("a"), step("b", after={"a": "Ready"})))
        self.expect(bad, jobset(step("a", after={"b": "Ready"}), step("b")))
        self.expect(bad, jobset(step("a"), step("b", after={"c": "Ready"})))
        self.expect(bad, jobset(coordinator={"replicatedJob": "driver"}))

    def test_a_failure_rule_needs_a_name_only_in_a_runtime(self):
        policy = {"rules": [{"action": "FailJobSet"}]}
        self.silent(jobset(failurePolicy=policy))
        self.expect("error apply missing-field", runtime(failurePolicy=policy))
        policy["rules"][0]["name"] = "no-retry"
        self.expect("error webhook bad-set-setting", jobset(failurePolicy=policy))

    def test_the_longest_pod_name_counts(self):
        self.silent(jobset(step("w", 10), name="a" * 51))
        self.expect("error webhook bad-job-name", jobset(step("w", 11), name="a" * 51))

    def test_a_job_that_the_server_refuses(self):
        bad = "error pod invalid-child-job"
        self.expect(bad, jobset(step("w", job={"parallelism": 2})))
        self.silent(jobset(step("w", job={"parallelism": 2, "completionMode": "NonIndexed"})))
        self.expect(bad, jobset(step("w", pod=node_pod(restartPolicy="Always"))))

    def test_a_claim_template_stands_for_a_volume(self):
        pod = node_pod({"volumeMounts": [{"name": "data", "mountPath": "/data"}]})
        policies = [{"templates": [{"metadata": {"name": "data"}}]}]
        self.silent(jobset(step("w", pod=pod), volumeClaimPolicies=policies))
        self.expect("error webhook bad-set-setting", jobset(volumeClaimPolicies=policies))

    def test_a_cel_rule_of_the_crd(self):
        steps = step("a"), step("b", after={"a": "Ready"})
        (found,) = self.findings(jobset(*steps, startupPolicy={"startupPolicyOrder": "InOrder"}))
        self.assertEqual(found["stage"], "apply")
        self.assertIn("InOrder", found["message"])


class TrainJobs(StepTest):
    def test_resources_are_merged_only_from_v2_3(self):
        job = trainjob(resourcesPerNode={"requests": {GPU: 2}})
        self.silent(runtime(), job)
        self.expect("error pod device-limit-mismatch", runtime(), job, release="trainer=v2.2.1")

    def test_slots_follow_the_gpus_and_the_launcher_is_a_node(self):
        def ranks(count):
            return trainjob(numNodes=3, command=["mpirun", "-np", str(count), "./train"])

        self.silent(mpi_runtime(), ranks(6))
        self.expect("error launch too-many-ranks", mpi_runtime(), ranks(7))
        self.expect(
            "error launch too-many-ranks", mpi_runtime(), ranks(6), release="trainer=v2.0.1"
        )

    def test_torchrun_is_given_its_counts(self):
        self.silent(runtime(), trainjob(numNodes=2, command=["torchrun", "train.py"]))
        job = trainjob(numProcPerNode=4, command=["torchrun", "train.py"])
        (found,) = self.findings(runtime(), job)
        self.assertEqual(found["path"], "spec.trainer.numProcPerNode")

    def test_roots_ssh_refuses_the_key(self):
        job, bad = trainjob(numNodes=2, command=MPIRUN), "warning launch ssh-key-too-open"
        self.expect(bad, mpi_runtime(sshAuthMountPath="/root/.ssh"), job)
        self.expect(bad, mpi_runtime(node_pod(securityContext={"runAsUser": 0})), job)
        self.silent(mpi_runtime(node_pod(securityContext={"runAsUser": 1000})), job)
        copying = ["sh", "-c", "install -m 600 /root/.ssh/id_rsa /key && mpirun ./train"]
        self.silent(mpi_runtime(sshAuthMountPath="/root/.ssh"), trainjob(command=copying))

    def test_open_mpis_variables_are_reserved_from_v2_3(self):
        job = trainjob(env=[{"name": "OMPI_MCA_plm_rsh_args", "value": "-p 2222"}])
        self.expect("error webhook bad-trainer-setting", mpi_runtime(), job)
        self.silent(mpi_runtime(), job, release="trainer=v2.2.1")

    def test_patches_reach_the_pods(self):
        mount = [{"name": "node", "volumeMounts": [{"name": "data", "mountPath": "/data"}]}]
        volumes = [{"name": "data", "emptyDir": {}}]
        self.silent(runtime(), trainjob(spec=patching("node", containers=mount, volumes=volumes)))
        self.expect("error webhook not-in-runtime", runtime(), trainjob(spec=patching("nodes")))
        stranger = trainjob(spec=patching("node", containers=[{"name": "main"}]))
        self.expect("error operator not-in-runtime", runtime(), stranger)
        old = {"podSpecOverrides": [{"targetJobs": [{"name": "node"}], "containers": mount}]}
        for spec, release in (patching("node", containers=mount), "v2.3.0"), (old, "v2.0.1"):
            flags = [f"--release=trainer={release}"]
            (found,) = self.findings(runtime(), trainjob(spec=spec), flags=flags)
            self.assertEqual(found["stage"], "pod")
            self.assertTrue(found["path"].startswith(f"spec.{next(iter(spec))}[0]"), found)

    def test_queues_see_the_whole_job(self):
        base = mpi_runtime(node_pod(schedulerName="volcano"), waits=False, gang="volcano")
        marks = {"scheduling.volcano.sh/queue-name": "research"}
        base["spec"]["template"]["metadata"] = {"annotations": marks}
        limited = queue(capability={GPU: 6})
        self.silent(limited, base, trainjob(numNodes=3))
        (found,) = self.findings(limited, base, trainjob(numNodes=4))
        self.assertIn("the gang needs 8 nvidia.com/gpu", found["message"])
        kueue = flavor(), cluster_queue(), local_queue()
        labels = {"kueue.x-k8s.io/queue-name": "team"}
        self.silent(*kueue, runtime(), trainjob(labels=labels, numNodes=4))
        (found,) = self.findings(*kueue, runtime(), trainjob(labels=labels, numNodes=5))
        self.assertIn("10 nvidia.com/gpu", found["message"])


class Places(StepTest):
    def lint(self, **files):
        with tempfile.TemporaryDirectory() as folder:
            for name, document in files.items():
                text = yaml.safe_dump(json.loads(json.dumps(document)))
                Path(folder, f"{name}.yaml").write_text(text)
            answer = json.loads(harness.run("lint", "-o", "json", folder).stdout)
        loud = [f for f in answer["findings"] if f["severity"] != "note"]
        return [(Path(f["file"]).stem, f["rule"]) for f in loud], answer["skipped"]

    def test_a_finding_is_in_the_file_that_can_mend_it(self):
        base = mpi_runtime(node_pod({"command": ["/usr/sbin/sshd"]}))
        launcher = base["spec"]["template"]["spec"]["replicatedJobs"][1]["template"]["spec"]
        launcher["template"]["spec"]["containers"][0]["command"] = ["mpirun", "-np", "8", "./train"]
        self.assertEqual(self.lint(base=base), ([], []))
        self.assertEqual(self.lint(base=base, job=trainjob(numNodes=4)), ([], []))
        small = trainjob(numNodes=2)
        self.assertEqual(self.lint(base=base, job=small), ([("base", "too-many-ranks")], []))
        twins = self.lint(base=base, job=small, other=trainjob(numNodes=4))
        self.assertEqual(twins, ([("job", "too-many-ranks")], []))

    def test_a_job_alone_is_checked_in_part_and_says_so(self):
        found, (skipped,) = self.lint(job=trainjob(env=[{"name": "A=B", "value": "1"}]))
        self.assertEqual([name for name, _ in found], ["job"])
        self.assertIn('ClusterTrainingRuntime "base" is not in the files', skipped["reason"])
        found, _ = self.lint(job=trainjob(spec=patching("launcher"), numNodes=2, command=MPIRUN))
        self.assertEqual(found, [])
