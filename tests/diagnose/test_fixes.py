"""A checked fix must survive the real webhooks, and reach the controller that has to act on it."""

import json

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    CAPACITY,
    GPU,
    QUEUE_LABEL,
    TREE,
    amounts,
    cluster_queue,
    condition,
    flavor,
    flavor_quota,
    local_queue,
    mpijob,
    queue,
    template,
    vcjob,
)
from scenario import Scenario, checked_commands, queue_patches


def edits_in_place(job, name="train"):
    """The checked commands that patch that MPIJob without making it anew."""
    prefix = f"kubectl patch mpijobs.kubeflow.org {name} "
    return [command for command in checked_commands(job) if command.startswith(prefix)]


def patched_queues(job):
    return {name for patches in queue_patches(job) for name, _ in patches}


class Jobs(Scenario):
    def v1_job(self, *flags, tag, phase="Pending", **options):
        cluster = Cluster().volcano().training_operator(*flags, tag=tag)
        cluster.gang = "volcano"
        cluster.add(queue(capability=amounts(gpu=4)))
        cluster.submit(mpijob(version="v1", queue="research", **options), phase)
        return cluster

    def test_the_queue_is_immutable_from_training_operator_v1_8(self):
        cluster = self.v1_job("--gang-scheduler-name=volcano", tag="v1-04f9f13", workers=3)
        self.assertEqual(edits_in_place(self.check(cluster, "blocked", "queue-capability")), [])

    def test_training_operator_v1_5_never_updates_a_group(self):
        options = {"tag": "v1-e1434f6", "phase": "Inqueue", "policy": {"minAvailable": 4}}
        cluster = self.v1_job("--enable-gang-scheduling", **options)
        self.assertEqual(edits_in_place(self.check(cluster, "blocked", "gang-incomplete")), [])

    def test_the_group_of_a_finished_job_is_never_updated(self):
        cluster = volcano_cluster(queue("lab"), queue("lab-dev", parent="lab"), config=TREE)
        done = mpijob("other", queue="lab")
        cluster.submit(done, "Completed", pods=0)
        done["status"]["conditions"].append(condition("Succeeded"))
        cluster.submit(mpijob(queue="research"))
        job = self.check(cluster, "blocked", "queue-hierarchy", holder="other")
        self.assertEqual(edits_in_place(job, "other"), [])

    def test_every_group_in_a_parent_queue_is_moved(self):
        cluster = volcano_cluster(queue("lab"), queue("lab-dev", parent="lab"), config=TREE)
        for name in ("first", "second"):
            cluster.submit(mpijob(name, queue="lab"))
        cluster.submit(mpijob(queue="research"))
        for fix in self.check(cluster, "blocked", "queue-hierarchy")["fixes"]:
            commands = " ".join(fix["commands"])
            self.assertEqual("first" in commands, "second" in commands, fix)

    def test_a_running_job_is_not_deleted_to_make_room(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=4)))
        cluster.run(mpijob("other", queue="research"))
        cluster.submit(mpijob(queue="research"))
        job = self.check(cluster, "waiting", "queue-capability")
        self.assertNotIn("other", " ".join(checked_commands(job)))


class OtherWork(Scenario):
    def behind(self, cluster):
        cluster.submit(mpijob(queue="research"))
        return self.diagnose(cluster)

    def small_queue(self):
        return volcano_cluster(queue(capability=amounts(gpu=4)))

    def test_services_are_named_and_left_alone(self):
        cluster = volcano_cluster()
        cluster.occupy("gpu-0", "gpu-1", "gpu-2", "gpu-3", gpu=3)
        job = self.behind(cluster)
        self.assertEqual((job["verdict"], len(job["causes"][0]["holders"])), ("blocked", 4))
        self.assertNotIn("tenant", json.dumps(job["fixes"]))

    def test_a_job_that_can_never_start_is_suspended(self):
        lost = template(nodeSelector={"pool": "none"})
        for other, command in [
            (mpijob("other", worker=lost, queue="research"), '"suspend":true'),
            (vcjob("other", pod=lost), '"action":"AbortJob"'),
        ]:
            with self.subTest(command):
                cluster = self.small_queue()
                cluster.submit(other, "Inqueue")
                (found,) = [c for c in checked_commands(self.behind(cluster)) if "other" in c]
                self.assertIn(command, found)

    def test_a_job_that_only_waits_its_turn_is_not(self):
        cluster = self.small_queue()
        cluster.occupy("gpu-0", "gpu-1", "gpu-2", "gpu-3", gpu=3, ends=True)
        cluster.submit(mpijob("other", queue="research"), "Inqueue")
        job = self.behind(cluster)
        self.assertEqual(job["causes"][0]["holders"][0]["name"], "other")
        self.assertNotIn("other", json.dumps(job["fixes"]))

    def test_kueue_is_asked_to_set_aside_the_head_of_its_line(self):
        cluster = Cluster().mpi_operator().kueue()
        cluster.add(flavor(), cluster_queue(queueingStrategy="StrictFIFO"), local_queue())
        cluster.hold(mpijob("other", workers=5, labels={QUEUE_LABEL: "team"}))
        cluster.hold(mpijob(labels={QUEUE_LABEL: "team"}))
        (found,) = [c for c in checked_commands(self.diagnose(cluster)) if "other" in c]
        self.assertRegex(found, 'patch workloads.* .*"active":false')

    def test_a_leftover_group_is_never_waited_for(self):
        for orphaned in (True, False):
            with self.subTest(orphaned=orphaned):
                cluster = self.small_queue()
                cluster.submit(mpijob("other", queue="research"), "Inqueue", pods=0)
                cluster.remove("MPIJob", "other")
                if orphaned:
                    del cluster.get("PodGroup", "other")["metadata"]["ownerReferences"]
                job = self.behind(cluster)
                (holder,) = job["causes"][0]["holders"]
                self.assertEqual((job["verdict"], holder["kind"]), ("blocked", "PodGroup"))
                self.assertIn("leftover", holder["state"])
                deletion = "kubectl delete podgroups.scheduling.volcano.sh other -n ml"
                self.assertIn(deletion, checked_commands(job))


class Wording(Scenario):
    def test_a_fix_that_shrinks_twice_counts_from_the_job_as_it_is(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=12)), nodes=2)
        cluster.submit(mpijob(workers=20, queue="research"))
        summaries = [fix["summary"] for fix in self.diagnose(cluster)["fixes"] if fix["checked"]]
        self.assertRegex(summaries[0], "^submit it again with 4 of its 20 worker pods")

    def test_running_pods_that_would_end_are_named_first(self):
        cluster = Cluster(nodes=1).mpi_operator()
        for pod in cluster.submit(mpijob(workers=3))[:2]:
            cluster.bind(pod)
        summary = self.diagnose(cluster)["fixes"][0]["summary"]
        self.assertRegex(summary, "^this ends its 2 running pods: submit it again")

    def test_the_owners_fixes_come_first_and_a_shared_one_says_so(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=2)))
        for machine in cluster.every("Node"):
            machine["spec"]["taints"] = [{"key": "gpu", "effect": "NoSchedule"}]
        cluster.submit(mpijob(worker=template(gpu=4), queue="research"))
        cluster.remove("Queue", "default")
        fix = self.diagnose(cluster)["fixes"][0]
        self.assertEqual(
            (fix["by"], fix["needsBoth"], fix["checked"]), ("administrator", True, True)
        )
        text = self.invoke("diagnose", "train", "-n", "ml", "--from", cluster.snapshot()).stdout
        self.assertIn("Owner and administrator, checked:", text)

        cluster = volcano_cluster(queue(capability=amounts(gpu=2)))
        cluster.submit(mpijob(queue="research"))
        actors = [fix["by"] for fix in self.diagnose(cluster)["fixes"]]
        self.assertEqual(actors, ["owner", "owner", "administrator"])


class VolcanoQueues(Scenario):
    def stuck(self, *queues, job=None, **options):
        cluster = volcano_cluster(*queues, **options)
        cluster.submit(job or mpijob(queue="research"))
        return cluster

    def test_the_root_queue_is_protected(self):
        cluster = self.stuck(config=TREE)
        cluster.get("Queue", "root")["spec"]["capability"] = amounts(64, 256, 2)
        job = self.diagnose(cluster)
        self.assertEqual(job["causes"][0]["id"], "queue-capability")
        self.assertNotIn("root", patched_queues(job))

    def test_a_capability_is_not_lowered_below_deserved(self):
        whole = amounts(64, 256, 20)
        cluster = self.stuck(
            queue("lab", capability=whole, deserved=whole), release="v1.13.0", config=TREE
        )
        for patches in queue_patches(self.check(cluster, "blocked", "queue-hierarchy")):
            spec = next((patch["spec"] for name, patch in patches if name == "lab"), {})
            self.assertFalse("capability" in spec and "deserved" not in spec, patches)

    def test_a_capability_and_a_guarantee_both_stand_in_the_way(self):
        floor = amounts(gpu=14)
        queues = queue(capability=amounts(gpu=2)), queue("peer", guarantee=floor, deserved=floor)
        job = self.check(self.stuck(*queues), "blocked", "queue-capability")
        self.assertEqual(patched_queues(job), {"research", "peer"})

    def test_the_guarantees_of_several_queues(self):
        floor = amounts(gpu=5)
        queues = [queue(f"peer-{i}", guarantee=floor, deserved=floor) for i in range(3)]
        cluster = self.stuck(*queues, job=mpijob(workers=4, queue="research"), config=CAPACITY)
        self.assertTrue(queue_patches(self.check(cluster, "blocked", "queue-capability")))

    def test_a_raised_capability_meets_the_weighted_share(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=4)), queue("peer", weight=3))
        cluster.submit(vcjob("other", 5, template(nodeSelector={"a": "b"}), "peer"), "Inqueue")
        cluster.submit(mpijob(workers=4, queue="research"))
        for patches in queue_patches(self.check(cluster, "blocked", "queue-capability")):
            self.assertTrue(any("weight" in patch["spec"] for _, patch in patches), patches)

    def test_a_crash_loop_gets_its_workaround_as_a_command(self):
        greedy = queue("other", guarantee=amounts(gpu=20))
        cluster = self.stuck(greedy, job=mpijob(worker=template(gpu=0)), release="v1.8.2")
        cluster.stop("volcano-scheduler")
        fixes = self.check(cluster, "blocked", "scheduler-defect")["fixes"]
        self.assertIn("guarantee", " ".join(c for fix in fixes for c in fix["commands"]))

    def test_a_closed_parent_is_opened_before_its_child(self):
        queues = queue("lab", state="Closed"), queue(parent="lab", state="Closed")
        job = self.check(self.stuck(*queues, config=TREE), "blocked", "queue-closed")
        for fix in job["fixes"]:
            commands = " ".join(fix["commands"])
            self.assertFalse(fix["checked"] and "Open" in commands and "lab" not in commands, fix)


class KueueQueues(Scenario):
    def test_a_newly_covered_resource_is_added_to_every_flavor(self):
        cluster = Cluster().mpi_operator().kueue()
        both = cluster_queue("research", flavor_quota("a100"), flavor_quota("h100"))
        cluster.add(flavor("a100"), flavor("h100"), both, local_queue())
        worker = template(more={"ephemeral-storage": "1Gi"})
        cluster.hold(mpijob(worker=worker, labels={QUEUE_LABEL: "team"}))
        (command,) = [c for c in checked_commands(self.diagnose(cluster)) if "clusterqueues" in c]
        self.assertIn("flavors/0/resources", command)
        self.assertIn("flavors/1/resources", command)

    def test_the_quota_is_raised_in_the_flavor_that_has_nodes(self):
        cluster = Cluster().mpi_operator().kueue()
        both = cluster_queue("research", flavor_quota("h100", 3), flavor_quota("a100", 2))
        cluster.add(flavor("h100", nodeLabels={"pool": "none"}), flavor(), both, local_queue())
        message = f"insufficient quota for {GPU} in flavor a100, request > maximum capacity"
        launcher = template(0, 1, 1, nodeSelector={"pool": "any"})
        for machine in cluster.every("Node"):
            machine["metadata"]["labels"]["pool"] = "any"
        cluster.hold(mpijob(launcher=launcher, labels={QUEUE_LABEL: "team"}), message)
        commands = checked_commands(self.check(cluster, "blocked", "kueue-quota"))
        self.assertIn("flavors/1/resources/2/nominalQuota", " ".join(commands))
