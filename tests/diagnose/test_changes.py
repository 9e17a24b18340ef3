"""diagnose -A with --with, --release or --drain: what the change would do."""

import json

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    QUEUE_LABEL,
    amounts,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    manifest,
    mpijob,
    node,
    queue,
    template,
    vcjob,
)
from harness import ROOT
from scenario import Scenario, ids, namespace_only

IN_TEAM = {QUEUE_LABEL: "team"}


def capped(gpus):
    return queue(capability=amounts(gpu=gpus))


def busy():
    """`other` holds 6 of the queue's 8 GPUs, on gpu-0 and gpu-1, and `train` waits for 4."""
    cluster = volcano_cluster(capped(8))
    cluster.run(mpijob("other", 3, queue="research"))
    cluster.submit(mpijob(queue="research"))
    return cluster


def busy_kueue(**spec):
    cluster = Cluster().mpi_operator().kueue()
    cluster.add(flavor(), cluster_queue(**spec), local_queue())
    cluster.run(cluster.admit(mpijob("other", 3, labels=IN_TEAM)))
    return cluster


def disown(cluster):
    for item in cluster.items:
        for owner in item["metadata"].get("ownerReferences", []):
            owner |= {"apiVersion": "ray.io/v1", "kind": "RayCluster"}


def recording(name):
    return json.loads((ROOT / "testdata/clusters" / name / "cluster.json").read_text())


class Changes(Scenario):
    def expect(self, cluster, args, status, **changes):
        """Each change is "before after effect", by the job's name."""
        snapshot = cluster if isinstance(cluster, dict) else cluster.snapshot()
        answer = self.document("diagnose", "-A", "--from", snapshot, *args)
        found = {c["name"]: f"{c['before']} {c['after']} {c['effect']}" for c in answer["changes"]}
        self.assertEqual((found, answer["exit"]), (changes, status), answer["changes"])
        return answer


class With(Changes):
    def test_a_cap_below_a_running_job(self):
        self.expect(busy(), ["--with", capped(4)], 1, other="running blocked cannot-restart")

    def test_a_cap_below_a_waiting_job_too(self):
        changes = {"other": "running blocked cannot-restart", "train": "waiting blocked blocked"}
        self.expect(busy(), ["--with", capped(3)], 1, **changes)

    def test_a_larger_queue_starts_the_job(self):
        self.expect(busy(), ["--with", capped(10)], 0, train="waiting starts starts")

    def test_jobs_that_are_no_worse_off_do_not_fail_the_gate(self):
        cluster = busy()
        cluster.submit(mpijob("huge", 20, queue="research"))
        self.expect(cluster, ["--with", capped(7)], 0)

    def test_a_job_that_could_not_restart_before_is_not_blamed_on_the_change(self):
        cluster = busy()
        cluster.get("Queue", "research")["spec"]["capability"] = amounts(gpu=5)
        self.expect(cluster, ["--with", capped(4)], 0)

    def test_a_job_that_was_about_to_start_waits(self):
        cluster = busy()
        cluster.get("Queue", "research")["spec"]["capability"] = amounts(gpu=10)
        self.expect(cluster, ["--with", capped(8)], 1, train="starts waiting delayed")

    def test_one_that_cannot_restart_does_not_drag_the_others_with_it(self):
        cluster = volcano_cluster(capped(8))
        cluster.get("Node", "gpu-0")["metadata"]["labels"]["pool"] = "a"
        picky = template(nodeSelector={"pool": "a"})
        cluster.run(mpijob("a-picky", 2, picky, queue="research"))
        cluster.run(mpijob("plain", queue="research"))
        args = ["--with", node("gpu-0", labels={"pool": "b"}), "--with", capped(6)]
        self.expect(cluster, args, 1, **{"a-picky": "running blocked cannot-restart"})

    def test_a_group_of_an_unknown_owner(self):
        cluster = volcano_cluster(capped(8))
        job = vcjob("ray", 3)
        cluster.run(job)
        cluster.items.remove(job)
        disown(cluster)
        name = cluster.every("PodGroup")[0]["metadata"]["name"]
        self.expect(cluster, ["--with", capped(4)], 1, **{name: "running blocked cannot-restart"})

    def test_a_mistyped_node_is_pointed_out(self):
        answer = self.expect(busy(), ["--with", node("gpu-l")], 0)
        self.assertIn('no Node "gpu-l"', answer["warnings"][0]["message"])
        self.assertIn("new-object", ids(self.diagnose(busy(), "--with", node("gpu-l"))["warnings"]))
        self.assertEqual(self.expect(busy(), ["--with", node("gpu-1")], 0)["warnings"], [])

    def test_a_taint_that_evicts(self):
        tainted = node("gpu-1", taints=[{"key": "repair", "effect": "NoExecute"}])
        changes = {"other": "running waiting evicted", "train": "waiting starts starts"}
        self.expect(busy(), ["--with", tainted], 1, **changes)

    def test_a_partial_view_is_no_all_clear(self):
        snapshot = namespace_only(busy().snapshot())
        answer = self.document("diagnose", "-A", "--from", snapshot, "--with", queue("other"))
        self.assertEqual(answer["exit"], 3)
        self.assertTrue(answer["changesUnread"])


class WithKueue(Changes):
    def test_a_smaller_quota(self):
        smaller = cluster_queue("research", flavor_quota(gpu=4))
        self.expect(busy_kueue(), ["--with", smaller], 1, other="running blocked cannot-restart")

    def test_a_workload_of_an_unknown_owner(self):
        cluster = busy_kueue()
        cluster.remove("MPIJob")
        cluster.remove("Pod", "other-launcher")
        cluster.remove("Job")
        disown(cluster)
        smaller = cluster_queue("research", flavor_quota(gpu=4))
        self.expect(cluster, ["--with", smaller], 1, other="running blocked cannot-restart")
        self.expect(cluster, ["--with", cluster_queue()], 0)

    def test_queues_that_stop(self):
        for policy, effect in (("Hold", "cannot-restart"), ("HoldAndDrain", "evicted")):
            args = ["--with", cluster_queue(stopPolicy=policy)]
            answer = self.expect(busy_kueue(), args, 1, other=f"running blocked {effect}")
            stopped = [(q["kind"], q["name"]) for q in answer["stoppedQueues"]]
            self.assertEqual(stopped, [("ClusterQueue", "research"), ("LocalQueue", "team")])

    def test_turning_preemption_on_evicts(self):
        cluster = busy_kueue()
        cluster.hold(mpijob(labels=IN_TEAM), priority=100)
        args = ["--with", cluster_queue(preemption={"withinClusterQueue": "LowerPriority"})]
        changes = {"other": "running waiting evicted", "train": "waiting starts starts"}
        self.expect(cluster, args, 1, **changes)

    def test_a_job_is_not_tied_to_the_flavor_that_it_was_given(self):
        cluster = busy_kueue()
        cluster.add(flavor("h100", nodeLabels={"gpu": "h100"}))
        cluster.add(node("new", 8, labels={"gpu": "h100"}))
        for role in cluster.get("MPIJob", "other")["spec"]["mpiReplicaSpecs"].values():
            role["template"]["spec"]["nodeSelector"] = {"gpu": "a100"}
        moved = cluster_queue("research", flavor_quota("h100"))
        self.expect(cluster, ["--with", moved], 0)


class Drain(Changes):
    def test_an_idle_node(self):
        self.expect(busy(), ["--drain", "gpu-3"], 0)

    def test_the_job_on_it_is_evicted(self):
        changes = {"other": "running waiting evicted", "train": "waiting starts starts"}
        self.expect(busy(), ["--drain", "gpu-1"], 1, **changes)

    def test_too_few_nodes_are_left(self):
        cluster = volcano_cluster(nodes=2)
        cluster.run(mpijob("other", 3, queue="research"))
        self.expect(cluster, ["--drain", "gpu-1"], 1, other="running blocked evicted")

    def test_a_service_moves_and_takes_room_but_a_daemon_stays(self):
        for kind, changes in (
            ("ReplicaSet", {"train": "waiting blocked blocked"}),
            ("DaemonSet", {}),
        ):
            cluster = Cluster(2).mpi_operator()
            owner = cluster.add(manifest("apps/v1", kind, "serve", "default"))
            source = template(4, restartPolicy="Always", priority=1, preemptionPolicy="Never")
            cluster.pod("serve-0", source, on="gpu-0", owner=owner, namespace="default")
            cluster.occupy("gpu-1", ends=True)
            cluster.submit(mpijob())
            self.expect(cluster, ["--drain", "gpu-0"], len(changes), **changes)

    def test_with_one_job(self):
        cluster = volcano_cluster(nodes=1)
        answer = self.ask(cluster.snapshot(), "-f", mpijob(), "--drain", "gpu-0")
        self.assertEqual(answer["verdict"], "blocked")

    def test_a_mistyped_name(self):
        result = self.invoke("diagnose", "-A", "--drain", "gpu1", "--from", busy().snapshot())
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn('no Node "gpu1"', result.stderr)


class Release(Changes):
    def test_one_that_stops_the_scheduler(self):
        args = ["--release", "volcano=v1.11.2"]
        snapshot = recording("v1122-idle-tree-runs")
        answer = self.expect(snapshot, args, 1, train="running blocked cannot-restart")
        self.assertIn("default", [entry["name"] for entry in answer["stoppedQueues"]])

    def test_one_that_mends_it_starts_even_an_old_job(self):
        snapshot = recording("v1112-idle-tree-stops-every-queue")
        snapshot["snapshot"]["time"] = "2030-01-01T00:00:00Z"
        self.expect(snapshot, ["--release", "volcano=v1.12.2"], 0, train="blocked starts starts")

    def test_the_same_one(self):
        self.expect(busy(), ["--release", "volcano=v1.15.1"], 0)
