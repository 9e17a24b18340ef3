"""What diagnose can be asked about, and what it makes of partial, odd and hypothetical input."""

import copy
import random

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    TREE,
    amounts,
    batch_job,
    cluster_queue,
    flavor,
    local_queue,
    manifest,
    mpijob,
    node,
    queue,
    resource_quota,
    template,
    training_job,
    vcjob,
)
from scenario import Scenario, ids, listed, namespace_only

SMALL = queue(capability=amounts(gpu=2))
TOO_SMALL = {"object": "Queue/research", "resource": GPU}


def stuck():
    cluster = volcano_cluster(SMALL)
    cluster.submit(mpijob(queue="research"))
    return cluster


def kueue_cluster(base=None):
    cluster = (base or Cluster().mpi_operator()).kueue()
    cluster.add(flavor(), cluster_queue(), local_queue())
    return cluster


class Targets(Scenario):
    def test_training_jobs_by_kind_and_by_bare_name(self):
        for kind in ("TFJob", "PyTorchJob"):
            cluster = Cluster().volcano().training_operator(gang="volcano")
            cluster.add(copy.deepcopy(SMALL))
            cluster.submit(training_job(kind, queue="research"))
            for target in (f"{kind.lower()}/train", "train"):
                job = self.check(cluster, "blocked", "queue-capability", target, **TOO_SMALL)
                self.assertEqual(job["kind"], kind)

    def test_a_batch_job(self):
        cluster = Cluster()
        cluster.submit(batch_job(pod=template(gpu=8)))
        self.check(cluster, "blocked", "nodes-too-small", "job/train", resource=GPU)

    def test_a_batch_job_runs_without_a_gang(self):
        cluster = Cluster()
        cluster.run(batch_job())
        self.check(cluster, "running", target="job/train")

    def test_a_volcano_job_and_a_batch_job_of_one_name(self):
        cluster = volcano_cluster(SMALL)
        cluster.submit(vcjob())
        cluster.run(batch_job())
        self.check(cluster, "blocked", "queue-capability", "vcjob/train")
        self.check(cluster, "running", target="job/train")

    def test_a_bare_name_prefers_the_mpijob(self):
        cluster = stuck()
        cluster.run(batch_job())
        self.assertEqual(self.diagnose(cluster, target="train")["kind"], "MPIJob")

    def test_a_jobs_group_and_pods_lead_to_its_answer(self):
        for target in ("podgroup/train", "pod/train-worker-1", "pod/train-launcher-x7k2p"):
            self.check(stuck(), "blocked", "queue-capability", target, **TOO_SMALL)

    def test_the_group_of_an_owner_that_is_not_known(self):
        cluster = volcano_cluster(SMALL)
        cluster.submit(vcjob(), "Inqueue")
        cluster.remove("Job")
        for item in cluster.every("PodGroup") + cluster.every("Pod"):
            item["metadata"]["ownerReferences"][0] |= {"apiVersion": "ray.io/v1", "kind": "RayJob"}
        group = cluster.every("PodGroup")[0]["metadata"]["name"]
        for target in (f"podgroup/{group}", "pod/train-worker-0"):
            self.check(cluster, "blocked", "queue-capability", target)

    def test_workloads_with_and_without_a_known_owner(self):
        cluster = kueue_cluster()
        message = f"insufficient quota for {GPU} in flavor a100, request > maximum capacity"
        workload = cluster.hold(mpijob(workers=6, labels={QUEUE_LABEL: "team"}), message)
        self.check(cluster, "blocked", "kueue-quota", "workload/mpijob-train-1a2b3")
        cluster.remove("MPIJob")
        workload["metadata"]["ownerReferences"][0] |= {"apiVersion": "ray.io/v1", "kind": "RayJob"}
        self.check(cluster, "blocked", "kueue-quota", "workload/mpijob-train-1a2b3")

    def test_a_pod_with_no_owner(self):
        cluster = Cluster()
        cluster.pod("notebook", template(gpu=8))
        self.check(cluster, "blocked", "nodes-too-small", "pod/notebook")

    def test_a_job_held_for_long_though_every_check_passes(self):
        cluster = volcano_cluster()
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "starts")
        cluster.age = 3600
        self.check(cluster, "unknown")

    def test_a_mistyped_name_gets_a_suggestion(self):
        result = self.invoke("diagnose", "trian", "-n", "ml", "--from", stuck().snapshot())
        self.assertEqual(result.returncode, 2)
        self.assertIn("train", result.stderr)

    def test_the_pods_of_an_earlier_job_of_that_name_are_not_its_own(self):
        cluster = Cluster().mpi_operator()
        cluster.run(mpijob())
        cluster.remove("MPIJob")
        cluster.add(mpijob())
        self.judge(self.diagnose(cluster), "waiting", "pod-rejected", object="Job/train-launcher")


class Lists(Scenario):
    def verdicts(self, cluster, *args):
        answer = self.document("diagnose", *args, "--from", cluster.snapshot())
        return {f"{j['namespace']}/{j['name']}": j["verdict"] for j in answer["jobs"]}, answer[
            "exit"
        ]

    def test_a_namespace_and_all_of_them(self):
        cluster = stuck()
        cluster.run(mpijob("healthy"))
        cluster.submit(vcjob("batch"))
        cluster.submit(mpijob("far", namespace="default", queue="research"))
        own = {"ml/train": "blocked", "ml/batch": "blocked"}
        self.assertEqual(self.verdicts(cluster, "-n", "ml"), (own, 1))
        self.assertEqual(self.verdicts(cluster, "-A"), (own | {"default/far": "blocked"}, 1))

    def test_nothing_is_stuck(self):
        cluster = volcano_cluster()
        cluster.run(mpijob())
        self.assertEqual(self.verdicts(cluster, "-A"), ({}, 0))


class PastedFiles(Scenario):
    def pasted(self, cluster, *kinds):
        items = [item for item in cluster.snapshot()["items"] if item["kind"] in kinds]
        return self.ask(listed(*items), "train", "-n", "ml")

    def test_a_kind_that_does_not_appear_is_unread(self):
        for kinds in (["MPIJob"], ["MPIJob", "PodGroup"], ["MPIJob", "PodGroup", "Pod", "Job"]):
            job = self.pasted(stuck(), *kinds)
            self.assertEqual((job["verdict"], job["causes"]), ("unknown", []), kinds)
            self.assertTrue(job["unread"])

    def test_the_queue_is_enough_to_show_its_limit(self):
        job = self.pasted(stuck(), "MPIJob", "PodGroup", "Pod", "Queue")
        self.assertEqual(ids(job["causes"])[:1], ["queue-capability"])

    def test_a_pasted_job_shows_its_own_fault(self):
        cluster = Cluster()
        cluster.add(mpijob(workers=0))
        self.judge(self.pasted(cluster, "MPIJob"), "blocked", "invalid-job")

    def test_a_claim_that_was_not_pasted_is_not_missing(self):
        cluster = Cluster().mpi_operator()
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        cluster.submit(mpijob(worker=template(volumes=volumes)))
        self.assertEqual(self.pasted(cluster, "MPIJob", "Pod", "Job", "Node")["causes"], [])

    def test_several_files_are_one_cluster(self):
        items = stuck().snapshot()["items"]
        job = self.ask(listed(*items[::2]), "train", "-n", "ml", "--from", listed(*items[1::2]))
        self.judge(job, "blocked", "queue-capability", **TOO_SMALL)

    def test_a_partial_view_names_the_access_that_would_complete_it(self):
        job = self.ask(namespace_only(stuck().snapshot()), "train", "-n", "ml")
        self.assertIn("queues", str(job["access"]))


class WhatIf(Scenario):
    def test_a_larger_queue(self):
        larger = queue(capability=amounts(gpu=4))
        del larger["status"]
        self.judge(self.diagnose(stuck(), "--with", larger), "starts")

    def test_a_new_queue_is_open(self):
        new = queue("new")
        del new["status"]
        answer = self.ask(volcano_cluster().snapshot(), "-f", mpijob(queue="new"), "--with", new)
        self.judge(answer, "starts")

    def test_another_node(self):
        cluster = Cluster().mpi_operator()
        cluster.submit(mpijob(workers=1, worker=template(gpu=8)))
        self.judge(self.diagnose(cluster, "--with", node("large", gpu=8)), "starts")

    def test_a_larger_resource_quota(self):
        cluster = Cluster().mpi_operator()
        cluster.add(resource_quota({"pods": "0"}), mpijob())
        larger = manifest("v1", "ResourceQuota", "team", "ml", spec={"hard": {"pods": "3"}})
        self.judge(self.diagnose(cluster, "--with", larger), "starts")

    def test_another_job_goes_first(self):
        snapshot = volcano_cluster(queue(capability=amounts(gpu=6))).snapshot()
        first = mpijob("other", queue="research")
        answer = self.ask(snapshot, "-f", mpijob(queue="research"), "--with", first)
        self.judge(answer, "waiting", "queue-capability", holder="other")

    def test_a_file_replaces_the_job_of_its_name(self):
        self.predict(stuck(), mpijob(workers=1, queue="research"), "starts")

    def test_a_file_that_the_api_server_refuses(self):
        job = mpijob(policy={"minResources": {"reuests": {GPU: 3}}})
        self.predict(volcano_cluster(), job, "blocked", "invalid-job")

    def test_a_volcano_job_that_the_webhook_refuses(self):
        cluster = volcano_cluster(queue("closed", state="Closed"))
        self.predict(cluster, vcjob(queue="gone"), "blocked", "queue-missing")
        self.predict(cluster, vcjob(queue="closed"), "blocked", "queue-closed")
        self.predict(cluster, vcjob(minAvailable=3), "blocked", "invalid-job")


def places(value):
    """Every container and key below the value."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


class OddObjects(Scenario):
    ODD = [None, "", "x", -1, 0, 2**31, 1e300, True, [], {}, [None], [{}], {"x": None}, "9e99"]

    def survives(self, snapshot, note=None):
        for args in (
            ("diagnose", "-A"),
            ("explain", "queues"),
            ("explain", "mpijob/train", "-nml"),
        ):
            result = self.invoke(*args, "--from", snapshot)
            self.assertIn(result.returncode, (0, 1, 2, 3), f"{note} {args}: {result.stderr}")
            self.assertNotIn("(null)", result.stdout + result.stderr, f"{note} {args}")

    def busy_snapshot(self):
        family = queue("lab", capability=amounts(gpu=6)), queue(parent="lab")
        cluster = kueue_cluster(volcano_cluster(*family, config=TREE, nodes=2))
        cluster.add(resource_quota({"pods": "20"}))
        cluster.run(cluster.admit(mpijob("other", labels={QUEUE_LABEL: "team"}, queue="research")))
        cluster.hold(mpijob("held", 3, labels={QUEUE_LABEL: "team"}), "insufficient unused quota")
        cluster.submit(vcjob("batch"))
        cluster.submit(mpijob(queue="research"))
        return cluster.snapshot()

    def test_missing_and_odd_fields(self):
        whole = self.busy_snapshot()
        for seed in range(120):
            chance, snapshot = random.Random(seed), copy.deepcopy(whole)
            fields = [place for item in snapshot["items"] for place in places(item)]
            for parent, key in chance.sample(fields, 25):
                if isinstance(parent, dict) and chance.random() < 0.4:
                    del parent[key]
                else:
                    parent[key] = copy.deepcopy(chance.choice(self.ODD))
            self.survives(snapshot, f"seed {seed}")

    def test_objects_with_no_spec_or_no_status(self):
        whole = self.busy_snapshot()
        for kind in sorted({item["kind"] for item in whole["items"]}):
            for field in ("spec", "status"):
                snapshot = copy.deepcopy(whole)
                for item in snapshot["items"]:
                    if item["kind"] == kind:
                        item.pop(field, None)
                self.survives(snapshot, f"{kind} without {field}")

    def test_parent_cycles(self):
        for loop in ({"a": "b", "b": "a"}, {"research": "research"}, {"research": "a", "a": "a"}):
            queues = [queue(name, parent=parent) for name, parent in loop.items()]
            cluster = volcano_cluster(*queues, config=TREE)
            cluster.submit(mpijob(queue="research"))
            self.survives(cluster.snapshot(), loop)
            self.check(cluster, "blocked", "queue-hierarchy")

    def test_owners_in_a_cycle(self):
        cluster = stuck()
        launcher = cluster.get("Job", "train-launcher")["metadata"]
        itself = {"apiVersion": "batch/v1", "kind": "Job", "name": "train-launcher"}
        launcher["ownerReferences"] = [itself | {"uid": launcher["uid"], "controller": True}]
        self.survives(cluster.snapshot())

    def test_no_nodes(self):
        cluster = volcano_cluster(nodes=0)
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "blocked", "cluster-overcommitted")
