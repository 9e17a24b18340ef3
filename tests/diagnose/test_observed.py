"""The cluster outranks the model: `running` and `starts` agree with the pods and the clock."""

import json
from datetime import datetime, timedelta

import recordings
from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    QUEUE_LABEL,
    amounts,
    batch_job,
    cluster_queue,
    condition,
    flavor,
    local_queue,
    manifest,
    moment,
    mpijob,
    queue,
    small_template,
    template,
    training_job,
    vcjob,
)
from scenario import Scenario, checked_commands, ids, namespace_only

HOUR = 3600


def aged(snapshot):
    time = datetime.strptime(snapshot["snapshot"]["time"], "%Y-%m-%dT%H:%M:%S%z")
    later = (time + timedelta(seconds=HOUR)).strftime("%Y-%m-%dT%H:%M:%SZ")
    return snapshot | {"snapshot": snapshot["snapshot"] | {"time": later}}


def unbound(item):
    if item["kind"] != "Pod":
        return item
    spec = {key: value for key, value in item["spec"].items() if key != "nodeName"}
    return item | {"spec": spec, "status": {"phase": "Pending"}}


def hold_in_init(pod, name):
    pod["spec"]["initContainers"] = [{"name": name, "image": "alpine", "resources": {}}]
    waiting = {"name": "main", "ready": False, "state": {"waiting": {"reason": "PodInitializing"}}}
    init = {"name": name, "ready": False, "state": {"running": {}}}
    pod["status"] = {"phase": "Pending", "startTime": moment()}
    pod["status"] |= {"containerStatuses": [waiting], "initContainerStatuses": [init]}


class Recordings(Scenario):
    def test_nothing_runs_or_starts_an_hour_on_with_no_pod_on_a_node(self):
        changes = {
            "unbound": lambda items: [unbound(item) for item in items],
            "absent": lambda items: [item for item in items if item["kind"] != "Pod"],
        }
        stalls = 0
        for name in recordings.NAMES:
            recorded = aged(json.loads(recordings.path_of(name).read_text()))
            for how, change in changes.items():
                with self.subTest(name=name, pods=how):
                    snapshot = recorded | {"items": change(recorded["items"])}
                    jobs = self.document("diagnose", "-A", "--from", snapshot)["jobs"]
                    jobs.append(self.ask(snapshot, *recordings.question_of(name)[1:]))
                    verdicts = [job["verdict"] for job in jobs]
                    self.assertFalse({"starts", "running"} & set(verdicts), verdicts)
                    stalls += "unknown" in verdicts
        self.assertGreater(stalls, 20)


class Stalls(Scenario):
    def assert_stalls(self, cluster, words, target=None):
        """It starts while that is news, and is unknown an hour later."""
        self.assertEqual(self.diagnose(cluster, target=target)["verdict"], "starts")
        cluster.age = HOUR
        job = self.diagnose(cluster, target=target)
        self.assertEqual(job["verdict"], "unknown")
        self.assertIn(words, job["unread"][0])

    def under_kueue(self):
        cluster = Cluster().mpi_operator().kueue()
        cluster.add(flavor(), cluster_queue(), local_queue())
        return cluster

    def test_an_admitted_job_that_stays_suspended(self):
        cluster, job = self.under_kueue(), batch_job(labels={QUEUE_LABEL: "team"})
        cluster.admit(job)["spec"]["suspend"] = True
        self.assert_stalls(cluster, "still suspended, 60m after Kueue admitted it", "job/train")

    def test_a_suspended_job_that_gets_no_workload(self):
        cluster = self.under_kueue()
        cluster.add(mpijob(labels={QUEUE_LABEL: "team"}, run_policy={"suspend": True}))
        self.assert_stalls(cluster, "Kueue has made no Workload")

    def test_an_old_job_that_was_admitted_just_now_starts(self):
        cluster = self.under_kueue()
        cluster.admit(mpijob(labels={QUEUE_LABEL: "team"}))
        cluster.age = HOUR
        cluster.every("Workload")[0]["status"]["conditions"][-1]["lastTransitionTime"] = moment(
            HOUR
        )
        self.assertEqual(self.diagnose(cluster)["verdict"], "starts")

    def test_a_job_that_gets_no_pods(self):
        cluster = Cluster()
        cluster.submit(batch_job(), pods=0)
        self.assert_stalls(cluster, "has not created its pods", "job/train")

    def test_an_enqueued_volcano_job_that_gets_no_pods(self):
        cluster = volcano_cluster()
        cluster.submit(vcjob(), "Inqueue", pods=0)
        self.assert_stalls(cluster, "has not created its pods", "vcjob/train")

    def test_a_running_status_with_a_pod_gone(self):
        cluster = Cluster().mpi_operator()
        cluster.run(mpijob())
        cluster.remove("Pod", "train-worker-1")
        self.assert_stalls(cluster, "has not created 1 of its pods")

    def test_a_running_status_with_a_pod_in_its_own_init_container(self):
        cluster = Cluster().mpi_operator()
        hold_in_init(cluster.run(mpijob())[0], "download")
        self.assert_stalls(cluster, 'init container "download" of pod train-worker-0')

    def test_a_pod_that_is_still_pulling_its_image(self):
        cluster = Cluster().mpi_operator()
        pod = cluster.run(mpijob())[0]
        pod["status"] = {"phase": "Pending"}
        cluster.event(pod, "Pulling", 'Pulling image "train:1.4"', "Normal")
        self.assert_stalls(cluster, "an image is still being pulled")

    def test_a_volcano_job_runs_at_its_minimum(self):
        cluster, job = volcano_cluster(), vcjob(minAvailable=1)
        job["spec"]["tasks"][0]["minAvailable"] = 1
        hold_in_init(cluster.run(job)[1], "download")
        cluster.age = HOUR
        self.assertEqual(self.diagnose(cluster, target="vcjob/train")["verdict"], "running")

    def test_an_unrelated_change_does_not_start_a_stalled_job(self):
        cluster = volcano_cluster()
        cluster.submit(mpijob(queue="research"))
        cluster.age = HOUR
        self.assertEqual(self.diagnose(cluster, "--with", queue("other"))["verdict"], "unknown")
        listing = self.document(
            "diagnose", "-A", "--with", queue("other"), "--from", cluster.snapshot()
        )
        self.assertEqual([job["verdict"] for job in listing["jobs"]], ["unknown"])

    def test_a_change_that_clears_the_cause_starts_an_old_job(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=2)))
        cluster.submit(mpijob(queue="research"))
        cluster.age = HOUR
        self.assertEqual(self.diagnose(cluster, "--with", queue())["verdict"], "starts")


class WaitingForTheMaster(Scenario):
    target = "pytorchjob/train"

    def stuck(self, **spec):
        cluster, job = Cluster().training_operator(), training_job("PyTorchJob", workers=1)
        roles = job["spec"]["pytorchReplicaSpecs"]
        for role in ("Master", "Worker"):
            roles[role] = {
                "replicas": 1,
                "template": template(container={"name": "pytorch"}, **spec),
            }
        hold_in_init(
            next(p for p in cluster.run(job) if "worker" in str(p["metadata"])), "init-pytorch"
        )
        cluster.age = HOUR
        return cluster

    def test_the_host_network_is_named(self):
        job = self.check(self.stuck(hostNetwork=True), "blocked", "launcher-waiting")
        self.assertEqual(job["causes"][0]["object"], "Pod/train-worker-0")
        self.assertIn("ClusterFirstWithHostNet", job["fixes"][0]["commands"][0])

    def test_a_sound_dns_policy_is_not_blamed(self):
        cluster = self.stuck(hostNetwork=True, dnsPolicy="ClusterFirstWithHostNet")
        job = self.check(cluster, "blocked", "launcher-waiting")
        self.assertNotIn("dnsPolicy", json.dumps(job))

    def test_a_short_wait_is_normal(self):
        cluster = self.stuck()
        cluster.age = 0
        self.assertEqual(self.diagnose(cluster)["verdict"], "starts")


class NamesInUse(Scenario):
    def resubmitted(self, age):
        """A new job, beside the launcher Job of a deleted one of the same name."""
        cluster = Cluster().mpi_operator()
        cluster.submit(mpijob())
        cluster.remove("MPIJob")
        cluster.remove("Pod")
        cluster.add(mpijob())["metadata"]["uid"] = "the-new-one"
        cluster.age = age
        return cluster

    def test_the_collector_is_given_time(self):
        self.check(self.resubmitted(0), "waiting", "pod-rejected", object="Job/train-launcher")

    def test_a_launcher_that_stays_is_deleted(self):
        job = self.check(self.resubmitted(HOUR), "blocked", "pod-rejected")
        self.assertEqual(checked_commands(job)[0], "kubectl delete jobs.batch train-launcher -n ml")

    def test_a_launcher_that_still_runs_is_only_named(self):
        cluster = self.resubmitted(HOUR)
        launcher = cluster.get("Job", "train-launcher")
        cluster.pod("train-launcher-x7k2p", small_template(), on="gpu-0", owner=launcher)
        job = self.check(cluster, "blocked", "pod-rejected", object="Job/train-launcher")
        self.assertNotIn("delete", json.dumps(job["fixes"]))

    def test_a_service_or_a_pod_of_someone_else(self):
        cluster = Cluster().mpi_operator()
        cluster.add(manifest("v1", "Service", "train", "ml", spec={}))
        self.predict(cluster, mpijob(), "blocked", "pod-rejected", object="Service/train")
        cluster.pod("other-worker-1", small_template(), on="gpu-0")
        self.predict(
            cluster, mpijob("other"), "blocked", "pod-rejected", object="Pod/other-worker-1"
        )
        self.predict(cluster, mpijob("third"), "starts")

    def test_a_job_does_not_clash_with_the_one_that_it_replaces(self):
        cluster = volcano_cluster()
        cluster.run(mpijob())
        self.predict(cluster, mpijob(), "starts")

    def test_a_secret_is_known_from_the_event(self):
        cluster = Cluster().mpi_operator()
        job = cluster.add(mpijob()) | {"status": {"conditions": [condition("Created")]}}
        message = (
            'Resource "train-ssh" of Kind "Secret" already exists and is not managed by MPIJob'
        )
        cluster.event(job, "ErrResourceExists", message)
        cluster.age = 300
        answer = self.ask(namespace_only(cluster.snapshot()), self.target, "-n", "ml")
        self.assertEqual((answer["verdict"], ids(answer["causes"])), ("blocked", ["pod-rejected"]))
        self.assertIn("train-ssh", answer["causes"][0]["details"][0])
