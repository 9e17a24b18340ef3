"""A scheduler that is stopped for every job, and a Volcano whose image names no release."""

import json

import recordings
from cluster_builder import Cluster, volcano_cluster
from cluster_objects import TREE, amounts, node, queue, scheduler_config, template, vcjob
from scenario import Scenario, ids

TREE_RECORDING = recordings.path_of("v1151-tree-deserves-more-than-cluster-runs")
LATEST = "volcanosh/vc-scheduler:latest"


def retagged(name, tag):
    snapshot = json.loads(recordings.path_of(name).read_text())
    for item in snapshot["items"]:
        if item["kind"] == "Deployment" and item["metadata"]["name"].startswith("volcano"):
            container = item["spec"]["template"]["spec"]["containers"][0]
            container["image"] = f"{container['image'].rpartition(':')[0]}:{tag}"
    return snapshot


class Lists(Scenario):
    def listed(self, snapshot, *args):
        """The exit status and the ids of what is stopped; the text must say the same."""
        question = ("diagnose", "-A", "--from", snapshot, *args)
        answer, text = self.document(*question), self.invoke(*question)
        self.assertEqual(answer["jobs"], [])
        self.assertEqual(text.returncode, answer["exit"])
        self.assertEqual("No job is held up" in text.stdout, answer["exit"] == 0, text.stdout)
        self.assertEqual(text.stdout.count("Stopped:"), len(answer["stopped"]))
        return answer["exit"], ids(answer["stopped"])

    def test_a_release_that_would_stop_every_queue(self):
        self.assertEqual(self.listed(TREE_RECORDING), (0, []))
        older = self.listed(TREE_RECORDING, "--release", "volcano=v1.12.2")
        self.assertEqual(older, (1, ["queue-hierarchy"]))

    def test_a_change_that_would_stop_every_queue(self):
        orphan = queue("orphan", parent="gone")
        self.assertEqual(self.listed(TREE_RECORDING, "--with", orphan), (1, ["queue-hierarchy"]))

    def test_each_way_to_stop_volcano(self):
        down = volcano_cluster()
        down.stop("volcano-scheduler")
        fatal = scheduler_config([{"name": "tdm", "arguments": {"tdm.evict.period": 60}}])
        for cluster, cause in (
            (down, "scheduler-down"),
            (volcano_cluster(config=fatal), "scheduler-down"),
            (volcano_cluster(config=scheduler_config(actions="enqueue")), "scheduler-down"),
            (volcano_cluster(flags=["--node-selector=pool:none"]), "no-matching-node"),
        ):
            self.assertEqual(self.listed(cluster.snapshot()), (1, [cause]))
            queues = self.document("explain", "queues", "--from", cluster.snapshot())
            self.assertTrue(queues["stopped"])

    def test_kueue_or_a_second_kube_scheduler_is_down(self):
        cluster = Cluster().kueue()
        cluster.deploy("second", "kube-system", "registry.k8s.io/kube-scheduler:v1.34.3")
        self.assertEqual(self.listed(cluster.snapshot()), (0, []))
        cluster.stop("second")
        cluster.stop("kueue-controller-manager")
        self.assertEqual(self.listed(cluster.snapshot()), (1, ["scheduler-down", "operator-down"]))

    def test_an_install_that_another_has_replaced_is_no_stoppage(self):
        cluster = volcano_cluster()
        cluster.deploy("old", "volcano-system", "volcanosh/vc-scheduler:v1.9.0")
        cluster.stop("old")
        self.assertEqual(self.listed(cluster.snapshot()), (0, []))

    def test_an_unnamed_release_is_stopped_only_if_every_release_is(self):
        self.assertEqual(self.listed(volcano_cluster(image=LATEST).snapshot()), (0, []))
        greedy = queue(deserved=amounts(gpu=64))
        cluster = volcano_cluster(greedy, image=LATEST, config=TREE)
        self.assertEqual(self.listed(cluster.snapshot()), (3, []))
        cluster.add(queue("orphan", parent="gone"))
        self.assertEqual(self.listed(cluster.snapshot()), (1, ["queue-hierarchy"]))


class UnnamedRelease(Scenario):
    target = "vcjob/train"

    def blamed(self, job):
        return [cause["upstream"] for cause in job["causes"] if cause["id"] == "scheduler-defect"]

    def stuck(self, capability, job, release, age=3600):
        cluster = volcano_cluster(queue(capability=capability), release=release, image=LATEST)
        cluster.submit(job)
        cluster.age = age
        return self.diagnose(cluster)

    def test_the_only_defect_that_explains_the_cluster_is_named(self):
        job = self.stuck(amounts(64, 256, 8), vcjob(pod=template(gpu=0)), "v1.4.0")
        self.assertEqual([job["verdict"], self.blamed(job)], ["unknown", ["volcano#2014"]])

    def test_a_job_that_is_only_new_settles_nothing(self):
        job = self.stuck(amounts(64, 256, 8), vcjob(pod=template(gpu=0)), "v1.4.0", age=0)
        self.assertEqual(self.blamed(job), [])

    def test_what_only_later_releases_write_rules_out_an_old_defect(self):
        job = self.stuck(amounts(64, 256, 8), vcjob(pod=template(gpu=0)), "v1.15.1")
        self.assertEqual([job["verdict"], self.blamed(job)], ["unknown", []])

    def test_two_defects_with_one_symptom_leave_both_unnamed(self):
        limited = queue(capability=amounts(64, 256, 8))
        cluster = volcano_cluster(limited, release="v1.4.0", image=LATEST)
        cluster.add(node("fabric"))["status"]["allocatable"]["example.com/rdma"] = "8"
        cluster.submit(vcjob(pod=template(gpu=0, more={"example.com/rdma": "1"})))
        cluster.age = 3600
        named = [self.diagnose(cluster, f"--release=volcano={r}") for r in ("v1.4.0", "v1.5.1")]
        self.assertEqual(list(map(self.blamed, named)), [["volcano#2014"], ["volcano#3448"]])
        job = self.diagnose(cluster)
        self.assertEqual([job["verdict"], self.blamed(job)], ["unknown", []])
        self.assertIn("--release", job["unread"][-1])

    def test_no_recording_blames_a_defect_that_its_release_does_not(self):
        for name in recordings.NAMES:
            question = [*recordings.question_of(name), "--from"]
            (known,) = self.document(*question, recordings.path_of(name))["jobs"]
            (guessed,) = self.document(*question, retagged(name, "master"))["jobs"]
            self.assertLessEqual(set(self.blamed(guessed)), set(self.blamed(known)), name)
