"""The common faults, in the shape that each kind of job and each release gives them."""

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    HOST,
    QUEUE_LABEL,
    amounts,
    batch_job,
    cluster_queue,
    flavor,
    local_queue,
    mpijob,
    queue,
    resource_quota,
    small_template,
    template,
    training_job,
    vcjob,
)
from scenario import Scenario, ids

HOST_LIST = {HOST: "gpu-1, gpu-2"}
CLAIM = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
GPU_REQUESTS = f"requests.{GPU}"
QUOTA = {"object": "ResourceQuota/team", "resource": GPU}


def training_cluster(*queues, release="v1.10.0"):
    cluster = Cluster().volcano(release).training_operator(gang="volcano")
    cluster.add(*(queues or [queue()]))
    return cluster


def v1_job(**options):
    return mpijob(version="v1", queue="research", **options)


class TrainingOperator(Scenario):
    def test_a_missing_queue_before_and_after_the_group_webhook(self):
        stored = training_cluster(queue("other"))
        stored.submit(v1_job(), None)
        refused = training_cluster(queue("other"), release="v1.15.1")
        refused.add(v1_job())
        for cluster in (stored, refused):
            self.check(cluster, "blocked", "queue-missing", object="Queue/research")

    def test_the_scheduler_is_down_and_there_are_no_pods(self):
        cluster = training_cluster()
        cluster.stop("volcano-scheduler")
        cluster.submit(v1_job(), None)
        self.check(cluster, "blocked", "scheduler-down", object="Deployment/volcano-scheduler")

    def test_a_minimum_above_the_pod_count(self):
        cluster = training_cluster()
        cluster.submit(v1_job(policy={"minAvailable": 4}), "Inqueue")
        self.check(cluster, "blocked", "gang-incomplete", object="MPIJob/train")

    def test_a_quota_splits_the_gang(self):
        cluster = training_cluster()
        cluster.add(resource_quota({GPU_REQUESTS: "2"}, {GPU_REQUESTS: "2"}))
        cluster.submit(v1_job(), "Inqueue", pods=1)
        self.check(cluster, "blocked", "namespace-quota", **QUOTA)

    def test_refused_pods(self):
        cluster = training_cluster()
        cluster.submit(v1_job(worker=template(nodeSelector=HOST_LIST)), "Inqueue", pods=0)
        self.check(cluster, "blocked", "pod-rejected", object="MPIJob/train")

    def test_the_queue_comes_before_pods_that_are_not_made_yet(self):
        cluster = training_cluster(queue(capability=amounts(gpu=2)))
        cluster.submit(v1_job(worker=template(volumes=CLAIM)))
        job = self.diagnose(cluster)
        self.assertEqual(ids(job["causes"]), ["queue-capability", "volume-missing"])

    def test_the_added_init_container_exceeds_the_queue(self):
        cluster = training_cluster(queue(capability={"ephemeral-storage": "1Gi"}))
        self.predict(cluster, v1_job(), "blocked", "queue-capability", resource="ephemeral-storage")

    def test_a_name_too_long_for_a_label(self):
        self.predict(training_cluster(), v1_job(name="x" * 60), "starts")
        job = v1_job(name="x" * 64)
        self.predict(training_cluster(), job, "blocked", "invalid-job")

    def test_a_pytorch_job_in_the_default_queue(self):
        cluster, job = (
            Cluster().volcano().training_operator(),
            training_job("PyTorchJob", queue="a"),
        )
        cluster.add(queue("a"))
        spec = job["spec"]["pytorchReplicaSpecs"]["Worker"]["template"]["spec"]
        spec["schedulerName"] = "volcano"
        cluster.get("Queue", "default")["spec"]["capability"] = amounts(gpu=0)
        cluster.adopt(job, cluster.submit(job), "Pending")
        self.check(cluster, "blocked", "gang-scheduling-off", "pytorchjob/train")

    def test_a_group_of_one_starts_part_of_the_job(self):
        worker, launcher = (make(schedulerName="volcano") for make in (template, small_template))
        cluster, job = (
            Cluster().volcano().training_operator(),
            v1_job(worker=worker, launcher=launcher),
        )
        cluster.add(queue())
        cluster.get("Queue", "default")["spec"]["capability"] = amounts(gpu=2)
        pods = cluster.submit(job)
        cluster.adopt(job, pods, "Running")
        cluster.bind(pods[0])
        cluster.bind(pods[2])
        self.check(cluster, "blocked", "gang-scheduling-off")


class MpiOperator(Scenario):
    def without_launcher(self, cluster, job):
        *workers, launcher = cluster.submit(job, "Inqueue")
        cluster.items.remove(launcher)
        for pod in [] if cluster.gang else workers:
            cluster.bind(pod)
        return cluster

    def test_only_the_launcher_is_refused(self):
        for cluster in (Cluster().mpi_operator(), volcano_cluster()):
            job = mpijob(launcher=small_template(nodeSelector=HOST_LIST))
            self.check(self.without_launcher(cluster, job), "blocked", "pod-rejected")

    def test_only_the_launcher_lacks_its_priority_class(self):
        job = mpijob(launcher=small_template())
        cluster = self.without_launcher(volcano_cluster(), job)
        job["spec"]["mpiReplicaSpecs"]["Launcher"]["template"]["spec"]["priorityClassName"] = "high"
        self.check(cluster, "blocked", "priority-class-missing", object="PriorityClass/high")

    def test_a_queue_that_was_closed_before_the_job_came(self):
        refused = volcano_cluster(queue(state="Closed"))
        refused.add(mpijob(queue="research"))
        stored = volcano_cluster(queue(state="Closing"), release="v1.10.0")
        stored.submit(mpijob(queue="research"), "Inqueue", pods=0)
        for cluster in (refused, stored):
            self.check(cluster, "blocked", "queue-closed", object="Queue/research")

    def test_a_missing_claim_under_the_default_scheduler(self):
        cluster = Cluster().mpi_operator()
        cluster.bind(cluster.submit(mpijob(worker=template(volumes=CLAIM)))[-1])
        self.check(cluster, "blocked", "volume-missing", object="PersistentVolumeClaim/data")

    def test_a_lowercase_worker_leaves_a_gang_of_too_few(self):
        job = mpijob(policy={"minAvailable": 3})
        roles = job["spec"]["mpiReplicaSpecs"]
        roles["worker"] = roles.pop("Worker")
        answer = self.ask(volcano_cluster().snapshot(), "-f", job)
        self.assertEqual(answer["verdict"], "blocked")

    def test_a_minimum_of_the_workers_lets_the_launcher_wait_for_them(self):
        job = mpijob(launcherCreationPolicy="WaitForWorkersReady", policy={"minAvailable": 2})
        self.predict(volcano_cluster(), job, "starts")

    def test_a_low_minimum_starts_part_of_the_job(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=4)))
        job = mpijob(workers=4, queue="research", policy={"minAvailable": 3})
        pods = cluster.submit(job, "Running")
        for pod in pods[:2] + pods[4:]:
            cluster.bind(pod)
        self.check(cluster, "blocked", "queue-capability", resource=GPU)

    def test_a_capability_lowered_after_enqueue(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=2)))
        cluster.submit(mpijob(queue="research"), "Inqueue")
        self.check(
            cluster, "blocked", "queue-capability", stage="allocate", object="Queue/research"
        )

    def test_the_holder_is_in_another_namespace(self):
        cluster = volcano_cluster(queue(capability=amounts(memory=40)))
        cluster.run(mpijob("other", queue="research", namespace="default"))
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "waiting", "queue-capability", resource="memory", holder="other")

    def test_a_quota_held_by_a_service(self):
        cluster = volcano_cluster()
        cluster.add(resource_quota({GPU_REQUESTS: "4"}, {GPU_REQUESTS: "4"}))
        cluster.pod("server", template(4, restartPolicy="Always"), on="gpu-0")
        cluster.submit(mpijob(), "Inqueue", pods=0)
        self.check(cluster, "blocked", "namespace-quota", holder="server", **QUOTA)

    def test_a_suspended_gang_job(self):
        cluster = volcano_cluster()
        cluster.suspend(mpijob(queue="research"))
        self.check(cluster, "blocked", "suspended")


class VolcanoJobs(Scenario):
    target = "vcjob/train"

    def test_a_quota_splits_the_gang(self):
        cluster = volcano_cluster()
        cluster.add(resource_quota({GPU_REQUESTS: "2"}, {GPU_REQUESTS: "2"}))
        cluster.submit(vcjob(), "Inqueue", pods=1)
        self.check(cluster, "blocked", "namespace-quota", **QUOTA)

    def test_a_missing_claim(self):
        cluster = volcano_cluster()
        cluster.submit(vcjob(pod=template(volumes=CLAIM)), "Inqueue")
        self.check(cluster, "blocked", "volume-missing")

    def test_a_missing_claim_among_the_jobs_own_volumes(self):
        cluster = volcano_cluster()
        job = vcjob(volumes=[{"mountPath": "/data", "volumeClaimName": "data"}])
        cluster.add(job | {"status": {"state": {"phase": "Pending"}}})
        self.check(cluster, "blocked", "volume-missing", object="PersistentVolumeClaim/data")

    def test_a_missing_priority_class(self):
        cluster = volcano_cluster()
        cluster.submit(vcjob(pod=template(priorityClassName="high")), "Inqueue", pods=0)
        self.check(cluster, "blocked", "priority-class-missing", object="PriorityClass/high")

    def test_the_controller_stops_after_the_group_is_enqueued(self):
        cluster = volcano_cluster()
        cluster.submit(vcjob(), "Inqueue", pods=0)
        cluster.stop("volcano-controllers")
        self.check(cluster, "blocked", "operator-down", object="Deployment/volcano-controllers")

    def test_a_scheduler_name_that_nothing_serves(self):
        cluster = volcano_cluster()
        for pod in cluster.submit(vcjob(schedulerName="volcano-scheduler"), "Inqueue"):
            pod["spec"]["schedulerName"] = "volcano-scheduler"
            pod["status"] = {"phase": "Pending"}
        self.check(cluster, "blocked", "scheduler-down")


class BatchJobs(Scenario):
    target = "job/train"

    def test_a_quota(self):
        cluster = Cluster()
        cluster.add(resource_quota({GPU_REQUESTS: "1"}), batch_job())
        self.check(cluster, "blocked", "namespace-quota", **QUOTA)

    def test_suspended(self):
        cluster = Cluster()
        cluster.suspend(batch_job())
        self.check(cluster, "blocked", "suspended", object="Job/train")

    def test_its_pods_may_run_one_after_another(self):
        cluster = Cluster(1)
        cluster.bind(cluster.submit(batch_job(pod=template(4)))[0])
        answer = self.diagnose(cluster)
        self.assertEqual(answer["verdict"], "unknown")
        self.assertIn("one after another", str(answer))

    def test_a_local_queue_of_another_namespace(self):
        cluster = Cluster().kueue()
        cluster.add(flavor(), cluster_queue(), local_queue(namespace="default"))
        job = batch_job(labels={QUEUE_LABEL: "team"})
        cluster.hold(job, "LocalQueue team doesn't exist", "Inadmissible")
        self.check(cluster, "blocked", "queue-missing", object="LocalQueue/team")
