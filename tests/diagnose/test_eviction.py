"""Whom Volcano and Kueue may evict for a job, and whether that makes room."""

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    cluster_queue,
    flavor,
    local_queue,
    mpijob,
    priority_class,
    queue,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario

MAKES_ROOM = "eviction could make room, at the expense of Volcano Job ml/other"
NO_VICTIM = "eviction cannot help: no pod is one that Volcano may evict for it"


def full_cluster(action, holder_queue="research", minimum=2, pod=None, priority=100, **peer):
    """Job other has all 16 GPUs in 8 pods. Job train, of that priority, needs 2 such pods."""
    plugins = ["drf", "predicates", "proportion"]
    config = scheduler_config(plugins, actions=f"enqueue, allocate, {action}")
    cluster = volcano_cluster(queue("peer", **peer), config=config)
    cluster.add(priority_class("urgent", priority))
    holder = task(replicas=8, pod=pod, minAvailable=minimum)
    cluster.run(vcjob("other", queue=holder_queue, tasks=[holder]))
    urgent = vcjob(pod=template(priorityClassName="urgent"), priorityClassName="urgent")
    cluster.submit(urgent, "Inqueue")
    return cluster


class Volcano(Scenario):
    target = "vcjob/train"

    def assert_says(self, cluster, cause, *lines):
        job = self.diagnose(cluster)
        first = job["causes"][0]
        self.assertEqual((job["verdict"], first["id"], first["resource"]), ("waiting", cause, GPU))
        self.assertEqual([(h["name"], h["amount"]) for h in first["holders"]], [("other", 16)])
        details = [line for each in job["causes"] for line in each["details"]]
        self.assertEqual([line for line in details if "evict" in line], list(lines))

    def test_preempt_takes_what_a_gang_has_above_its_minimum(self):
        self.assert_says(full_cluster("preempt", minimum=6), "queue-deserved", MAKES_ROOM)
        too_few = "eviction cannot help: the 1 pod that Volcano may evict would not free enough"
        self.assert_says(full_cluster("preempt", minimum=7), "queue-deserved", too_few)
        self.assert_says(full_cluster("preempt", minimum=8), "queue-deserved", NO_VICTIM)

    def test_preempt_needs_a_higher_priority(self):
        self.assert_says(full_cluster("preempt", priority=0), "queue-deserved", NO_VICTIM)

    def test_preempt_stays_within_the_queue(self):
        self.assert_says(full_cluster("preempt", "peer"), "nodes-full", NO_VICTIM)

    def test_a_pod_that_is_not_preemptable_is_spared(self):
        spared = template(metadata={"annotations": {"volcano.sh/preemptable": "false"}})
        self.assert_says(full_cluster("preempt", pod=spared), "queue-deserved", NO_VICTIM)

    def test_reclaim_takes_only_from_a_reclaimable_queue(self):
        self.assert_says(full_cluster("reclaim", "peer"), "nodes-full", MAKES_ROOM)
        kept = full_cluster("reclaim", "peer", reclaimable=False)
        self.assert_says(kept, "nodes-full", NO_VICTIM)

    def test_eviction_is_not_mentioned_where_it_is_not_configured(self):
        self.assert_says(full_cluster("backfill"), "queue-deserved")

    def test_a_job_that_only_eviction_could_start_is_unknown_in_the_list_too(self):
        for minimum, verdict in ((2, "unknown"), (8, "blocked")):
            with self.subTest(verdict):
                cluster = full_cluster("preempt", minimum=minimum)
                cluster.items.remove(cluster.get("Job", "other"))
                for pod in cluster.every("Pod", "other"):
                    pod["spec"]["restartPolicy"] = "Always"
                (listed,) = self.document("diagnose", "-A", "--from", cluster.snapshot())["jobs"]
                self.assertEqual(listed["verdict"], verdict)
                self.assertEqual(self.diagnose(cluster)["verdict"], verdict)


class Kueue(Scenario):
    def cluster(self, policy, priority):
        """Jobs first and second have half of the quota each, and train needs as much."""
        cluster = Cluster().mpi_operator().kueue()
        cluster.add(
            flavor(), local_queue(), cluster_queue(preemption={"withinClusterQueue": policy})
        )
        for name in ("first", "second"):
            cluster.run(cluster.admit(mpijob(name, labels={QUEUE_LABEL: "team"})))
        cluster.every("Workload")[0]["spec"]["priority"] = 50
        cluster.hold(mpijob(labels={QUEUE_LABEL: "team"}), priority=priority)
        return cluster

    def test_only_a_lower_priority_is_evicted(self):
        job = self.judge(self.diagnose(self.cluster("LowerPriority", 10)), "starts")
        self.assertEqual(
            [warning["message"] for warning in job["warnings"]],
            ["Kueue makes room for it by evicting others, such as MPIJob ml/second"],
        )

    def test_nothing_is_evicted_without_a_higher_priority_and_the_policy(self):
        for policy, priority in (("LowerPriority", 0), ("Never", 100)):
            with self.subTest(policy):
                job = self.diagnose(self.cluster(policy, priority))
                self.judge(job, "waiting", "kueue-quota", resource=GPU)
                holders = [(h["name"], h["amount"]) for h in job["causes"][0]["holders"]]
                self.assertEqual(holders, [("first", 4), ("second", 4)])
                self.assertEqual(job["warnings"], [])
