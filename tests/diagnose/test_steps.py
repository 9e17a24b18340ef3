"""TrainJobs and JobSets, and the owners that are known only by their Workload or group."""

import json

from cluster_builder import COSCHEDULING, set_container_state
from cluster_objects import (
    KUEUE,
    cluster_queue,
    condition,
    flavor,
    local_queue,
    manifest,
    queue,
    resource_quota,
    template,
)
from scenario import Scenario, checked_commands, ids
from step_objects import StepCluster, jobset, mpi_runtime, node_pod, runtime, step, trainjob
from stub_server import StubCase

TEAM = {"kueue.x-k8s.io/queue-name": "team"}


def with_kueue(cluster):
    frameworks = ["jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob"]
    cluster.kueue(integrations={"frameworks": frameworks})
    cluster.add(flavor(), cluster_queue(), local_queue())
    return cluster


def with_gang_schedulers(cluster):
    cluster.volcano().add(queue("default"))
    image = "registry.k8s.io/scheduler-plugins/kube-scheduler:v0.34.7"
    cluster.deploy("scheduler-plugins-scheduler", "scheduler-plugins", image)
    cluster.serve(COSCHEDULING, "PodGroup")
    return cluster


class JobSets(Scenario):
    target = "jobset/train"

    def chain(self, status, pods=2, **options):
        job = jobset(step("first", 1), step("second", pods, after={"first": status}))
        cluster = StepCluster(job, **options)
        return cluster, cluster.start(job, "first")[0]

    def test_a_step_waits_for_one_that_runs(self):
        cluster, _ = self.chain("Complete")
        self.check(cluster, "waiting", "dependency-waiting", object="Job/train-first-0")

    def test_the_room_of_a_step_that_ends_goes_to_the_next(self):
        self.check(self.chain("Complete", nodes=1)[0], "waiting", "dependency-waiting")
        job = self.diagnose(self.chain("Complete", pods=3, nodes=1)[0])
        self.assertEqual(job["verdict"], "blocked")
        self.assertEqual(ids(job["causes"]), ["dependency-waiting", "nodes-too-small"])

    def test_a_step_that_never_becomes_ready(self):
        cluster, pod = self.chain("Ready")
        set_container_state(pod, {"running": {}})
        self.check(cluster, "waiting", "dependency-waiting")
        cluster.age = 600
        self.check(cluster, "blocked", "dependency-waiting")

    def test_what_holds_the_earlier_step_is_the_cause(self):
        cluster, pod = self.chain("Complete")
        set_container_state(pod, {"waiting": {"reason": "ImagePullBackOff"}})
        pod["status"]["phase"] = "Pending"
        self.check(cluster, "blocked", "image-pull")

    def test_a_step_that_has_ended_needs_no_pods(self):
        cluster, _ = self.chain("Complete")
        job = cluster.get("JobSet", "train")
        cluster.remove("Pod")
        cluster.start(job, "second")
        job["status"] = {"replicatedJobsStatus": [{"name": "first", "succeeded": 1}]}
        self.check(cluster, "running")

    def test_a_refused_job_is_recomputed(self):
        cluster = StepCluster(jobset(step("w", job={"parallelism": 2})))
        self.check(cluster, "blocked", "pod-rejected", object="JobSet/train")
        count = {"count/jobs.batch": "1"}
        cluster = StepCluster(jobset(), resource_quota(count, count))
        self.check(cluster, "blocked", "namespace-quota")

    def test_kueue_counts_every_job_of_a_step(self):
        cluster = with_kueue(StepCluster())
        self.predict(cluster, jobset(step("w", 2, replicas=2), labels=TEAM), "starts")
        self.predict(
            cluster, jobset(step("w", 2, replicas=3), labels=TEAM), "blocked", "kueue-quota"
        )


class TrainJobs(Scenario):
    target = "trainjob/train"

    def test_a_new_job_runs_its_steps_in_turn(self):
        fetch = step("dataset-initializer", purpose="dataset-initializer")
        nodes = step("node", purpose="trainer", after={"dataset-initializer": "Complete"})
        cluster = StepCluster(runtime(fetch, nodes), nodes=1)
        self.predict(cluster, trainjob(numNodes=2), "starts")
        job = self.predict(cluster, trainjob(numNodes=3), "blocked", "nodes-too-small")
        self.assertIn('"numNodes":2', "".join(checked_commands(job)))

    def test_the_jobset_outranks_a_runtime_that_has_changed_or_gone(self):
        cluster = StepCluster(trainjob(numNodes=2))
        child = cluster.add(jobset(step("node", 2)), owner=cluster.get("TrainJob", "train"))
        cluster.start(child, "node")
        for target in "train", "jobset/train", "job/train-node-0", "pod/train-node-0-1-abcde":
            job = self.diagnose(cluster, target=target)
            self.assertEqual((job["kind"], job["verdict"]), ("TrainJob", "running"))

    def test_each_controller_is_blamed_in_its_turn(self):
        cluster = StepCluster(runtime(), trainjob())
        cluster.add(jobset(step("node", 1)), owner=cluster.get("TrainJob", "train"))
        cluster.stop("kubeflow-trainer-controller-manager")
        self.assertEqual(self.diagnose(cluster)["verdict"], "starts")
        cluster.stop("jobset-controller-manager")
        self.check(
            cluster, "blocked", "operator-down", object="Deployment/jobset-controller-manager"
        )

    def test_a_runtime_that_was_not_read_is_not_missing(self):
        self.predict(StepCluster(), trainjob(), "blocked", "runtime-missing")
        old = self.saved_without(StepCluster(), "trainer.kubeflow.org", "jobset.x-k8s.io")
        self.judge(self.ask(old, "-f", trainjob()), "unknown")

    def test_a_gang_that_counts_a_waiting_step(self):
        for gang, name in ("volcano", "volcano"), ("coscheduling", "scheduler-plugins-scheduler"):
            pod = node_pod(schedulerName=name)
            cluster = with_gang_schedulers(StepCluster(mpi_runtime(pod, gang=gang)))
            job = self.predict(cluster, trainjob(numNodes=3), "blocked", "gang-incomplete")
            self.assertIn("replicatedJobs/1/dependsOn", checked_commands(job)[0])

    def test_a_gang_whose_pods_go_to_the_default_scheduler(self):
        for gang in "volcano", "coscheduling":
            cluster = with_gang_schedulers(StepCluster(mpi_runtime(gang=gang)))
            job = self.predict(cluster, trainjob(numNodes=3), "starts")
            self.assertIn("gang-scheduling-off", ids(job["warnings"]))

    def test_a_launcher_that_is_root(self):
        job = trainjob(numNodes=2, command=["mpirun", "./train"])
        cluster = StepCluster(mpi_runtime(sshAuthMountPath="/root/.ssh"), job)
        self.assertIn("ssh-key-too-open", ids(self.diagnose(cluster)["warnings"]))


class OtherOwners(Scenario):
    def add_workload(self, cluster, name, pods, owner, is_controller=True):
        spec = {
            "queueName": "team",
            "podSets": [{"name": "w", "count": pods, "template": template()}],
        }
        status = {"conditions": [condition("QuotaReserved", "False", "Pending")]}
        workload = cluster.add(manifest(KUEUE, "Workload", name, "ml", spec=spec, status=status))
        reference = {"apiVersion": owner[0], "kind": owner[1], "name": "serve", "uid": "1"}
        workload["metadata"]["ownerReferences"] = [reference | {"controller": is_controller}]

    def test_the_answer_is_that_of_its_workload(self):
        cluster = with_kueue(StepCluster())
        self.add_workload(cluster, "ray", 5, ("ray.io/v1", "RayJob"))
        self.add_workload(
            cluster, "set", 6, ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"), False
        )
        for target, name in ("rayjob", "ray"), ("rayjobs.ray.io", "ray"), ("lws", "set"):
            job = self.judge(
                self.diagnose(cluster, target=f"{target}/serve"), "blocked", "kueue-quota"
            )
            self.assertEqual(job["name"], name)
        result = self.invoke("diagnose", "appwrapper/serve", "--from", cluster.snapshot())
        self.assertEqual(result.returncode, 2)
        self.assertIn("no Workload or PodGroup", result.stderr)


class Requests(StubCase):
    def groups_asked(self, *args):
        self.server.requests.clear()
        result = self.plugin("diagnose", *args, "-o", "json")
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        asked = {request.group for request in self.server.requests}
        return json.loads(result.stdout)["jobs"], asked & {
            "trainer.kubeflow.org",
            "jobset.x-k8s.io",
        }

    def test_these_kinds_are_read_only_for_a_question_about_one(self):
        cluster = StepCluster(runtime(), trainjob("tune"), nodes=0)
        self.server.items = [*self.server.items, *cluster.items[3:]]
        self.assertEqual(self.groups_asked("train")[1], set())
        for question in ["tune"], ["trainjob/tune"], []:
            jobs, asked = self.groups_asked(*question)
            self.assertIn("TrainJob", [job["kind"] for job in jobs])
            self.assertEqual(len(asked), 2)
