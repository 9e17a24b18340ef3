"""explain capacity: what is idle, and the largest job that would start in each queue."""

import copy
import random

from diagnose.test_model_properties import TAINT, random_kueue, random_nodes, random_volcano

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    amounts,
    batch_job,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    mpijob,
    node,
    priority_class,
    queue,
    task,
    template,
    vcjob,
)
from scenario import Scenario, listed, namespace_only

PRODUCT = "nvidia.com/gpu.product"
TINY = {"cpu": "100m", "memory": "128Mi"}


def tiny_template(gpu=0):
    return template(gpu, None, None, more=TINY)


def sent_to(entry, job):
    """The MPIJob in the queue of that entry of the answer."""
    job = copy.deepcopy(job)
    if entry["kind"] == "LocalQueue":
        job["metadata"]["labels"] = {QUEUE_LABEL: entry["name"]}
    elif entry["kind"]:
        job["spec"]["runPolicy"]["schedulingPolicy"] = {"queue": entry["name"]}
    return job


def kueue_cluster(*queues):
    cluster = Cluster().mpi_operator().kueue()
    cluster.add(flavor(), *queues, local_queue())
    return cluster


def evicting_kueue():
    """A job of low priority holds 6 of the 8 GPUs of a queue that evicts."""
    cluster = kueue_cluster(cluster_queue(preemption={"withinClusterQueue": "LowerPriority"}))
    cluster.add(priority_class("high", 100))
    cluster.run(cluster.admit(mpijob("low", 3, labels={QUEUE_LABEL: "team"})))
    return cluster


class Capacity(Scenario):
    def capacity(self, cluster, *args):
        snapshot = cluster if isinstance(cluster, dict) else cluster.snapshot()
        return self.document("explain", "capacity", "-n", "ml", "--from", snapshot, *args)

    def workers(self, cluster, *args):
        return {q["name"]: q["workers"] for q in self.capacity(cluster, *args)["queues"]}


class Idle(Capacity):
    def test_by_node_and_by_product(self):
        cluster = volcano_cluster(nodes=0)
        cluster.add(*(node(f"a-{i}", labels={PRODUCT: "A100"}) for i in range(2)))
        cluster.add(node("h-0", 8, labels={PRODUCT: "H100"}), node("cpu-0", 0))
        cluster.occupy("a-0", "h-0", gpu=3)
        answer = self.capacity(cluster)
        self.assertEqual((answer["exit"], answer["idle"][GPU], answer["idle"]["cpu"]), (0, 10, 126))
        by_node = {entry["name"]: entry["idle"][GPU] for entry in answer["nodes"]}
        self.assertEqual(by_node, {"a-0": 1, "a-1": 4, "h-0": 5, "cpu-0": 0})
        by_product = {p["name"]: (p["idle"], p["allocatable"]) for p in answer["products"]}
        self.assertEqual(by_product, {"A100": (5, 8), "H100": (5, 8)})

    def test_what_strands_it(self):
        cluster = kueue_cluster(cluster_queue("research", flavor_quota(gpu=2)))
        cluster.add(node("other", labels={"pool": "other"}))
        for name in ("gpu-0", "gpu-1", "gpu-2", "gpu-3"):
            cluster.get("Node", name)["metadata"]["labels"]["pool"] = "train"
        cluster.get("Node", "gpu-0")["spec"]["taints"] = [TAINT]
        cluster.get("Node", "gpu-1")["spec"]["unschedulable"] = True
        cluster.occupy("gpu-2", gpu=1)
        job = mpijob(worker=template(nodeSelector={"pool": "train"}))
        stranded = self.capacity(cluster, "-f", job)["stranded"][GPU]
        found = [stranded[why] for why in ("taints", "selectors", "fragmentation", "quota")]
        self.assertEqual(found, [8, 4, 1, 4])

    def test_a_taint_that_the_flavor_tolerates_strands_nothing(self):
        cluster = kueue_cluster(cluster_queue())
        cluster.get("ResourceFlavor", "a100")["spec"]["tolerations"] = [TAINT]
        cluster.get("Node", "gpu-0")["spec"]["taints"] = [TAINT]
        self.assertEqual(self.capacity(cluster)["stranded"][GPU]["taints"], 0)

    def test_without_gpus_a_job_is_measured_in_cpu(self):
        cluster = volcano_cluster(queue(capability=amounts(cpu=10)), nodes=0)
        cluster.add(node("cpu-0", 0))
        largest = {q["name"]: q["largest"] for q in self.capacity(cluster)["queues"]}
        self.assertEqual(largest, {"default": {"cpu": 31}, "research": {"cpu": 9}})

    def test_a_namespace_alone_claims_nothing(self):
        answer = self.capacity(namespace_only(kueue_cluster(cluster_queue()).snapshot()))
        self.assertEqual((answer["exit"], answer["idle"], answer["stranded"]), (3, {}, {}))
        (entry,) = answer["queues"]
        self.assertEqual((entry["name"], entry["largest"], entry["workers"]), ("team", {}, None))


class Queues(Capacity):
    def test_only_those_that_the_namespace_may_use(self):
        closed = cluster_queue("closed", namespaceSelector={"matchLabels": {"team": "other"}})
        cluster = kueue_cluster(cluster_queue(), closed)
        cluster.add(local_queue("barred", "closed"), local_queue("theirs", namespace="default"))
        self.assertEqual(self.workers(cluster), {"team": 8})

    def test_with_and_without_evicting(self):
        job = mpijob(worker=template(priorityClassName="high"))
        answer = self.capacity(evicting_kueue(), "-f", job)
        (entry,) = answer["queues"]
        self.assertEqual(answer["stranded"][GPU]["quota"], 8)
        self.assertEqual((entry["workers"], entry["workersByEvicting"]), (1, 4))
        self.assertEqual((entry["largest"][GPU], entry["largestByEvicting"][GPU]), (2, 8))
        self.assertEqual([victim["name"] for victim in entry["evicts"]], ["low"])

    def test_a_minimum_in_the_file_does_not_pass_for_the_whole(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=6)))
        for job in (
            vcjob(tasks=[task(replicas=8, minAvailable=1)]),
            mpijob(workers=1, policy={"minAvailable": 2, "minResources": amounts(gpu=16)}),
        ):
            self.assertEqual(self.workers(cluster, "-f", job), {"default": 8, "research": 3})

    def test_a_batch_job_and_a_cluster_with_no_operator(self):
        cluster = kueue_cluster(cluster_queue())
        cluster.remove("Deployment", "mpi-operator")
        self.assertEqual(self.workers(cluster), {"team": 8})
        self.assertEqual(self.workers(cluster, "-f", batch_job()), {"team": 4})
        answer = self.capacity(Cluster())
        self.assertEqual((answer["exit"], answer["queues"][0]["largest"]), (0, {GPU: 16}))

    def test_a_job_that_volcano_never_sees_is_offered_none_of_its_queues(self):
        cluster = Cluster().volcano().mpi_operator()
        cluster.add(queue(capability=amounts(gpu=3)))
        self.assertEqual(self.workers(cluster, "-f", mpijob()), {None: 8})
        self.assertEqual(self.workers(cluster), {"default": 16, "research": 3})

    def test_bad_input(self):
        snapshot = volcano_cluster().snapshot()
        lone = mpijob()
        del lone["spec"]["mpiReplicaSpecs"]["Worker"]
        for topic, job, said in (
            ("capacity", listed(mpijob("a"), mpijob("b")), "takes one job"),
            ("capacity", lone, "has no workers"),
            ("capacity", queue(), "holds no job"),
            ("queues", mpijob(), "only with capacity"),
        ):
            result = self.invoke("explain", topic, "-f", job, "--from", snapshot)
            self.assertEqual(result.returncode, 2, said)
            self.assertIn(said, result.stderr)

    def test_explain_queues_names_the_local_queues(self):
        cluster = kueue_cluster(cluster_queue())
        cluster.add(local_queue("lost", "gone"), local_queue("theirs", namespace="default"))
        for snapshot in (cluster.snapshot(), namespace_only(cluster.snapshot())):
            answer = self.document("explain", "queues", "-n", "ml", "--from", snapshot)
            found = [(q["name"], q["clusterQueue"]) for q in answer["localQueues"]]
            self.assertEqual(found, [("team", "research"), ("lost", "gone")])


class IdleLine(Scenario):
    def lines(self, cluster):
        cause = self.diagnose(cluster)["causes"][0]
        return [line for line in cause["details"] if "idle" in line]

    def test_under_kueue(self):
        cluster = evicting_kueue()
        cluster.hold(mpijob(labels={QUEUE_LABEL: "team"}))
        self.assertIn(f"10 {GPU} are idle on 3 nodes", self.lines(cluster)[0])

    def test_under_volcano_until_the_nodes_are_full_or_cordoned(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=4)), nodes=3)
        cluster.run(mpijob("other", queue="research"))
        cluster.submit(mpijob(queue="research"))
        self.assertIn(f"8 {GPU} are idle on 2 nodes", self.lines(cluster)[0])
        cluster.occupy("gpu-1")
        cluster.get("Node", "gpu-2")["spec"]["unschedulable"] = True
        self.assertEqual(self.lines(cluster), [])


class AgreesWithDiagnose(Capacity):
    def outcome(self, snapshot, entry, job, workers):
        sized = sent_to(entry, job)
        sized["spec"]["mpiReplicaSpecs"]["Worker"]["replicas"] = workers
        (answer,) = self.document("diagnose", "-f", sized, "--from", snapshot)["jobs"]
        return "evicts" if answer["evicts"] and answer["verdict"] == "starts" else answer["verdict"]

    def check_sizes(self, cluster, job, *args):
        """A job of the stated size starts, and one worker more does not."""
        snapshot = cluster.snapshot()
        entries = self.capacity(snapshot, *args)["queues"]
        for entry in entries:
            most, evicting = entry["workers"], entry["workersByEvicting"]
            expected = {most: {"starts"}, evicting + 1: {"waiting", "blocked"}}
            if evicting > most:
                expected |= {most + 1: {"evicts"}, evicting: {"evicts"}}
            for workers in filter(None, expected):
                found = self.outcome(snapshot, entry, job, workers)
                self.assertIn(found, expected[workers], f"{workers} workers in {entry}")
        return [entry["workers"] for entry in entries]

    def test_on_random_clusters(self):
        plain = mpijob("new", 1, tiny_template(1), tiny_template())
        sizes = []
        for seed in range(12):
            chance = random.Random(seed)
            for make in (random_volcano, random_kueue, random_nodes):
                worker = template(chance.choice([0, 1, 2, 3]), chance.choice([2, 8, 20]))
                job = mpijob("new", chance.randint(1, 9), worker)
                with self.subTest(seed=seed, cluster=make.__name__):
                    if seed % 3:
                        sizes += self.check_sizes(make(seed), job, "-f", job)
                    else:
                        sizes += self.check_sizes(make(seed), plain)
        self.assertGreater(len(set(sizes)), 6)

    def test_by_evicting(self):
        job = mpijob("new", worker=template(1, priorityClassName="high"))
        self.assertEqual(self.check_sizes(evicting_kueue(), job, "-f", job), [2])

    def test_with_so_many_queues_that_they_are_tried_together(self):
        limits = [1, 2, 2, 3, 4, 6, 9, 12, 20]
        queues = [queue(f"q-{i}", capability=amounts(gpu=n)) for i, n in enumerate(limits)]
        cluster = volcano_cluster(*queues, queue("shut", state="Closed"))
        cluster.run(mpijob("full", 1, queue="q-1"))
        cluster.run(mpijob("half", 1, queue="q-4"))
        job = mpijob("new", worker=template(1, 2))
        sizes = self.check_sizes(cluster, job, "-f", job)
        self.assertEqual(sizes, [12, 1, 0, 2, 3, 2, 6, 9, 12, 12, 0, 12])
