"""Volcano's preempt and reclaim, its HyperNodes, and pools that are scaled to zero."""

from cluster_builder import volcano_cluster
from cluster_objects import (
    manifest,
    node,
    priority_class,
    queue,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario, checked_commands, evicted, ids

EVICTING = "enqueue, allocate, preempt, reclaim, backfill"
TIER = [{"name": "drf", "enablePreemptable": False}, "predicates", "proportion", "nodeorder"]


def gang(name="train", pods=1, minimum=None, queue_name="research", priority=None, **pod):
    """A Volcano Job whose pods take a node's GPUs each."""
    classes = {"priorityClassName": priority} if priority else {}
    worker = task(replicas=pods, pod=template(4, **classes, **pod), minAvailable=minimum or pods)
    return vcjob(name, queue=queue_name, tasks=[worker], **classes)


def full(holder, *queues, tier=TIER, actions=EVICTING, **options):
    """Two nodes, both held by `holder`."""
    config = scheduler_config(tier, actions=actions)
    cluster = volcano_cluster(*queues, config=config, nodes=2, **options)
    cluster.add(priority_class("high", 1000))
    cluster.run(holder)
    return cluster


def elastic(**options):
    return gang("other", pods=2, minimum=1, **options)


def details(answer):
    return " ".join(answer["causes"][0]["details"])


def rules_of(answer):
    return [victim["rule"] for victim in answer["evicts"]]


def evicting_fixes(answer):
    return [fix["summary"] for fix in answer["fixes"] if fix["checked"] and fix["evicts"]]


class Preempt(Scenario):
    def test_a_higher_priority_takes_only_what_it_needs(self):
        answer = self.predict(full(elastic()), gang(priority="high"), "starts")
        self.assertEqual((evicted(answer), rules_of(answer)), ({"other": 1}, ["preempt"]))

    def test_an_equal_priority_waits_and_is_offered_a_class(self):
        answer = self.predict(full(elastic()), gang(), "waiting", "queue-deserved")
        self.assertIn("priority", details(answer))
        self.assertIn('priority class "high"', str(evicting_fixes(answer)))

    def test_a_gang_at_its_minimum_is_protected(self):
        cluster = full(gang("other", pods=2), actions="allocate, preempt")
        answer = self.ask(cluster.snapshot(), "-f", gang(priority="high"))
        self.assertEqual((answer["verdict"], answer["evicts"]), ("waiting", []))
        self.assertRegex(details(answer), "ml/other is protected: .*gang")

    def test_a_later_tier_decides_when_the_first_names_nobody(self):
        cluster = full(gang("other", pods=2), tier=["drf", *TIER[1:]], actions="allocate, preempt")
        self.assertEqual(evicted(self.predict(cluster, gang(), "starts")), {"other": 1})

    def test_a_class_that_never_preempts_counts_from_v1_11(self):
        for release, victims in [("v1.10.0", {"other": 1}), ("v1.15.1", {})]:
            cluster = full(elastic(), release=release, actions="allocate, preempt")
            cluster.add(priority_class("polite", 2000) | {"preemptionPolicy": "Never"})
            job = gang(priority="polite", preemptionPolicy="Never")
            answer = self.ask(cluster.snapshot(), "-f", job)
            self.assertEqual(evicted(answer), victims, release)
        self.assertIn("preemptionPolicy: Never", details(answer))

    def test_gangpreempt_takes_a_whole_gang(self):
        cluster = full(gang("other", pods=2), actions="allocate, gangpreempt")
        answer = self.predict(cluster, gang(pods=2, priority="high"), "starts")
        self.assertEqual((evicted(answer), rules_of(answer)), ({"other": 2}, ["gangpreempt"]))


class Reclaim(Scenario):
    def test_a_queue_takes_back_its_share(self):
        answer = self.predict(full(elastic(queue_name="default")), gang(), "starts")
        self.assertEqual((evicted(answer), rules_of(answer)), ({"other": 1}, ["reclaim"]))

    def test_a_queue_that_is_not_reclaimable_keeps_what_it_has(self):
        cluster = full(elastic(queue_name="lab"), queue("lab", reclaimable=False))
        answer = self.predict(cluster, gang(), "waiting", "nodes-full")
        self.assertIn('Queue "lab" has reclaimable: false', details(answer))
        self.assertEqual(
            evicting_fixes(answer),
            ['this evicts 1 pod of Volcano Job ml/other: make queue "lab" reclaimable'],
        )

    def test_it_never_sees_a_job_that_enqueue_refused(self):
        cluster = full(elastic(queue_name="default"), tier=["overcommit", *TIER])
        answer = self.predict(cluster, gang(), "waiting", "cluster-overcommitted")
        self.assertIn("never see a job that enqueue has refused", details(answer))
        self.assertIn("enableJobEnqueued: false", str(answer["fixes"]))

    def test_a_release_whose_eviction_is_not_modelled_gives_unknown(self):
        cluster = full(elastic(queue_name="default"), release="v1.8.2")
        answer = self.predict(cluster, gang(), "unknown")
        self.assertIn("reclaim before v1.9 is not modelled", str(answer["unread"]))

    def test_explain_says_that_a_running_job_borrows(self):
        snapshot = full(elastic(queue_name="default")).snapshot()
        (job,) = self.document("explain", "vcjob/other", "-n", "ml", "--from", snapshot)["jobs"]
        (exposure,) = (entry for entry in job["exposure"] if entry["by"] == "Volcano")
        self.assertEqual((exposure["borrowing"], exposure["evictable"]), (True, True))


def hyper_node(name, tier, kind, *members):
    members = [{"type": kind, "selector": {"exactMatch": {"name": each}}} for each in members]
    spec = {"tier": tier, "members": members}
    return manifest("topology.volcano.sh/v1alpha1", "HyperNode", name, spec=spec)


def racks():
    """Two racks of two nodes in one block, and a fifth node in none."""
    cluster = volcano_cluster(config=scheduler_config([*TIER, "network-topology-aware"]), nodes=5)
    cluster.serve("topology.volcano.sh/v1alpha1", "HyperNode")
    cluster.add(
        hyper_node("rack-0", 1, "Node", "gpu-0", "gpu-1"),
        hyper_node("rack-1", 1, "Node", "gpu-2", "gpu-3"),
        hyper_node("block", 2, "HyperNode", "rack-0", "rack-1"),
    )
    return cluster


def confined(pods, tier, mode="hard"):
    job = gang(pods=pods)
    job["spec"]["networkTopology"] = {"mode": mode, "highestTierAllowed": tier}
    return job


class HyperNodes(Scenario):
    def test_a_gang_starts_where_one_domain_holds_it_or_the_limit_is_soft(self):
        for job in [confined(2, 1), confined(4, 2), confined(3, 1, "soft")]:
            self.predict(racks(), job, "starts")

    def test_a_gang_larger_than_every_domain_is_blocked(self):
        answer = self.predict(racks(), confined(3, 1), "blocked", "no-topology-domain")
        self.assertIn("gpu-4 is in no HyperNode of that tier", details(answer))
        self.assertIn('"highestTierAllowed":2', str(checked_commands(answer)))

    def test_room_that_is_split_among_domains_is_waited_for(self):
        cluster = racks()
        cluster.occupy("gpu-0", "gpu-2", ends=True)
        self.predict(cluster, confined(2, 1), "waiting", "no-topology-domain")

    def test_each_partition_needs_a_domain_of_its_own(self):
        job = gang(pods=4)
        topology = {"mode": "hard", "highestTierAllowed": 1}
        policy = {"totalPartitions": 2, "partitionSize": 2, "networkTopology": topology}
        job["spec"]["tasks"][0]["partitionPolicy"] = policy
        cluster = racks()
        self.predict(cluster, job, "starts")
        cluster.occupy("gpu-0")
        self.predict(cluster, job, "blocked", "no-topology-domain")


class EmptyPool(Scenario):
    def cluster(self, **labels):
        cluster = volcano_cluster(nodes=0)
        cluster.add(node("cpu-0", gpu=0, labels=labels))
        return cluster

    def test_enqueue_keeps_an_autoscaler_from_seeing_any_pod(self):
        for labels, is_sure in [({}, False), ({"karpenter.sh/nodepool": "cpu"}, True)]:
            answer = self.predict(
                self.cluster(**labels), gang(), "blocked", "cluster-overcommitted"
            )
            self.assertEqual(ids(answer["warnings"]), ["autoscaler"])
            (fix,) = (fix for fix in answer["fixes"] if "take enqueue out" in fix["summary"])
            self.assertEqual(fix["checked"], is_sure)
