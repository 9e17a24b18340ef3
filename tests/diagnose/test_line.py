"""A waiting job's place in line, the least work that must end first, and the bound on its wait."""

import itertools
import random
from dataclasses import dataclass, field, replace

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    QUEUE_LABEL,
    TREE,
    amounts,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    moment,
    mpijob,
    node,
    present,
    priority_class,
    queue,
    template,
)
from scenario import Scenario

HOUR = 3600
WAITS = ("waiting", "queue-capability")


@dataclass(frozen=True)
class Work:
    name: str
    gpus: int = 4
    runs: bool = False
    deadline: int | None = None
    urgent: bool = False
    queue: str = "research"
    pod: dict = field(default_factory=dict)


def job_of(work, **options):
    policy = present(activeDeadlineSeconds=work.deadline)
    worker = template(2, 1, 1, **work.pod)
    return mpijob(work.name, work.gpus // 2, worker, run_policy=policy, **options)


def on_volcano(works, *queues, **options):
    cluster = volcano_cluster(*(queues or [queue(capability=amounts(gpu=8))]), **options)
    cluster.add(priority_class("urgent", 100))
    for work in works:
        policy = {"priorityClass": "urgent"} if work.urgent else {}
        job = job_of(work, queue=work.queue, policy=policy)
        if work.runs:
            cluster.run(job)
        else:
            cluster.submit(job)
    return cluster


def on_kueue(works, strategy="BestEffortFIFO"):
    cluster = Cluster().mpi_operator().kueue()
    cluster.add(flavor(), cluster_queue(queueingStrategy=strategy), local_queue())
    for work in works:
        job = job_of(work, labels={QUEUE_LABEL: "team"})
        if work.runs:
            cluster.run(cluster.admit(job))
        else:
            cluster.hold(job, priority=100 * work.urgent)
    return cluster


def strictly(works):
    return on_kueue(works, "StrictFIFO")


def names(entries):
    return entries and [entry["name"] for entry in entries]


def four_behind(deadline=None):
    running = Work("other", 8, runs=True)
    return [running, *(Work(f"w{i}", deadline=deadline) for i in range(1, 5))]


class Line(Scenario):
    def listed(self, cluster):
        jobs = self.document("diagnose", "-A", "--from", cluster.snapshot())["jobs"]
        return {job["name"]: job for job in jobs}

    def ahead(self, cluster):
        return {name: names(job["ahead"]) for name, job in self.listed(cluster).items()}

    def one(self, cluster, name):
        return self.document("diagnose", name, "-n", "ml", "--from", cluster.snapshot())["jobs"][0]

    def text(self, cluster, name):
        result = self.invoke("diagnose", name, "-n", "ml", "--from", cluster.snapshot())
        return " ".join(result.stdout.split())


class Order(Line):
    def test_only_two_of_four_start_when_the_holder_ends(self):
        for build in (on_volcano, on_kueue, strictly):
            cluster = build(four_behind())
            expected = {"w1": [], "w2": ["w1"], "w3": ["w1", "w2"], "w4": ["w1", "w2", "w3"]}
            self.assertEqual(self.ahead(cluster), expected)
            answers = [self.one(cluster, name) for name in expected]
            self.assertEqual([names(job["ahead"]) for job in answers], list(expected.values()))
            self.assertEqual(
                [names(job["startsAfter"]) for job in answers],
                [["other"], ["other"], ["other", "w1"], ["other", "w1", "w2"]],
            )
        self.assertIn("It starts when MPIJob ml/other ends.", self.text(cluster, "w2"))
        self.assertIn(
            "2 jobs are ahead of it in line: MPIJob ml/w1 and MPIJob ml/w2 "
            "It starts when MPIJob ml/other and MPIJob ml/w1 have ended.",
            self.text(cluster, "w3"),
        )

    def test_priority_goes_before_age(self):
        works = [*four_behind()[:4], Work("late", urgent=True)]
        for build in (on_volcano, on_kueue):
            ahead = self.ahead(build(works))
            self.assertEqual((ahead["late"], ahead["w3"]), ([], ["late", "w1", "w2"]))

    def test_a_small_job_gets_past_unless_the_order_is_strict(self):
        works = [Work("a", 6, True), Work("b", 2, True), Work("big", 8), Work("small", 2)]
        self.assertEqual(len(self.one(on_kueue(works), "small")["startsAfter"]), 1)
        self.assertIn("a job ahead of it does not", self.text(on_kueue(works), "small"))
        self.assertIn("unless a smaller job gets past", self.text(on_kueue(works), "big"))
        self.assertEqual(
            names(self.one(strictly(works), "small")["startsAfter"]), ["a", "b", "big"]
        )

    def test_another_queue_is_ahead_only_where_both_want_the_same_room(self):
        def two_queues(holder):
            waiting = [Work(f"{q[0]}{i}", queue=q) for q in ("research", "vision") for i in (1, 2)]
            return [*holder, *waiting]

        capped = [queue(name, capability=amounts(gpu=4)) for name in ("research", "vision")]
        holders = [Work("r0", runs=True), Work("v0", runs=True, queue="vision")]
        apart = self.ahead(on_volcano(two_queues(holders), *capped, nodes=2))
        self.assertEqual((apart["r2"], apart["v2"]), (["r1"], ["v1"]))
        free = [queue("research"), queue("vision")]
        shared = self.ahead(on_volcano(two_queues([Work("r0", 8, True)]), *free, nodes=2))
        self.assertEqual(sorted(map(len, shared.values())), [0, 1, 2, 3])

    def test_the_children_of_a_full_parent_share_its_line(self):
        tree = [queue("lab", capability=amounts(gpu=4))]
        tree += [queue(name, parent="lab") for name in ("research", "vision")]
        works = [Work("r0", runs=True), Work("r1"), Work("v1", queue="vision")]
        ahead = self.ahead(on_volcano(works, *tree, config=TREE))
        self.assertIn(ahead, [{"r1": [], "v1": ["r1"]}, {"r1": ["v1"], "v1": []}])

    def test_behind_a_strict_head_the_cohort_is_ahead_too(self):
        cluster = Cluster().mpi_operator().kueue()
        cluster.add(flavor())
        for name in ("research", "vision"):
            strict = {"queueingStrategy": "StrictFIFO", "cohortName": "lab"}
            cluster.add(cluster_queue(name, flavor_quota(gpu=4), **strict), local_queue(name, name))
        cluster.run(cluster.admit(job_of(Work("other", 8), labels={QUEUE_LABEL: "research"})))
        for name, target in (("r1", "research"), ("v1", "vision"), ("r2", "research")):
            cluster.hold(job_of(Work(name), labels={QUEUE_LABEL: target}))
        self.assertEqual(self.ahead(cluster)["r2"], ["r1", "v1"])

    def test_a_job_for_other_nodes_is_not_ahead(self):
        cluster = Cluster(0).mpi_operator()
        for pool in "ab":
            cluster.add(node(pool, labels={"pool": pool}))
            cluster.occupy(pool, ends=True)
        for name in ("a1", "b1", "a2"):
            cluster.submit(job_of(Work(name, pod={"nodeSelector": {"pool": name[0]}})))
        self.assertEqual(self.ahead(cluster), {"a1": [], "b1": [], "a2": ["a1"]})

    def test_a_job_that_never_starts_is_in_no_line(self):
        ahead = self.ahead(on_volcano([Work("other", 8, True), Work("huge", 10), Work("w1")]))
        self.assertEqual(ahead, {"huge": [], "w1": []})

    def test_a_new_job_joins_the_end(self):
        job = self.predict(on_volcano(four_behind()), job_of(Work("new"), queue="research"), *WAITS)
        self.assertEqual(names(job["ahead"]), ["w1", "w2", "w3", "w4"])

    def test_a_list_names_twenty_and_counts_all(self):
        cluster = on_kueue([Work("other", 8, True), *(Work(f"w{i}") for i in range(24))])
        last = self.listed(cluster)["w23"]
        self.assertEqual(names(last["ahead"]), [f"w{i}" for i in range(20)])
        self.assertEqual(last["aheadCount"], 23)
        self.assertEqual(len(self.one(cluster, "w23")["ahead"]), 23)


class LeastWork(Line):
    def starts_after(self, build, works, ending):
        """Plays it out a snapshot at a time: the named work ends as soon as it runs."""
        while True:
            listed = self.listed(build(works))
            starting = {name for name, job in listed.items() if job["verdict"] == "starts"}
            if "train" in starting:
                return True
            works = [replace(work, runs=work.runs or work.name in starting) for work in works]
            left = [work for work in works if not (work.runs and work.name in ending)]
            if left == works:
                return False
            works = left

    def test_ending_the_named_work_starts_the_job_and_ending_less_does_not(self):
        sizes = set()
        for seed in range(24):
            chance, build = random.Random(seed), (on_volcano, on_kueue, strictly)[seed % 3]
            held = chance.choice([[8], [4, 4], [2, 6], [2, 2, 4]])
            works = [Work(f"r{i}", gpus, runs=True) for i, gpus in enumerate(held)]
            waiting = ["train", "w1", "w2", "w3"]
            chance.shuffle(waiting)
            for name in waiting:
                works.append(Work(name, chance.choice([2, 4, 6]), urgent=chance.random() < 0.2))
            with self.subTest(seed=seed):
                named = names(self.one(build(works), "train")["startsAfter"])
                sizes.add(len(named))
                self.assertTrue(self.starts_after(build, works, named), named)
                for fewer in itertools.combinations(named, len(named) - 1):
                    self.assertFalse(self.starts_after(build, works, fewer), (named, fewer))
        self.assertLessEqual({1, 2, 3}, sizes)


class Bound(Line):
    def bounds(self, cluster, *jobs):
        return [self.diagnose(cluster, target=name)["startsWithinSeconds"] for name in jobs]

    def test_deadlines_add_up_round_by_round(self):
        cluster = on_volcano(four_behind(2 * HOUR))
        self.assertEqual(self.bounds(cluster, "w1", "w3"), [None, None])
        other = cluster.get("MPIJob", "other")
        other["spec"]["runPolicy"]["activeDeadlineSeconds"] = HOUR
        other["status"]["startTime"], cluster.age = moment(), 600
        self.assertEqual(self.bounds(cluster, "w2", "w4"), [HOUR - 600, 3 * HOUR - 600])
        self.assertIn("at most 2h50m", self.text(cluster, "w4"))
        del cluster.get("MPIJob", "w2")["spec"]["runPolicy"]["activeDeadlineSeconds"]
        self.assertEqual(self.bounds(cluster, "w2", "w4"), [HOUR - 600, None])
        self.assertNotIn("at most", self.text(cluster, "w4"))

    def test_kueue_counts_from_admission(self):
        cluster = on_kueue(four_behind())
        for workload in cluster.every("Workload"):
            workload["spec"]["maximumExecutionTimeSeconds"] = HOUR
        cluster.age = 60
        self.assertEqual(self.bounds(cluster, "w1", "w3"), [HOUR - 60, 2 * HOUR - 60])

    def test_a_deadline_that_was_not_kept_bounds_nothing(self):
        cluster = on_kueue(four_behind())
        cluster.every("Workload")[0]["spec"]["maximumExecutionTimeSeconds"] = 60
        cluster.age = HOUR
        self.assertEqual(self.bounds(cluster, "w1"), [None])

    def test_a_job_that_may_get_past_is_involved(self):
        def bound(deadline):
            holders = [Work(name, runs=True, deadline=HOUR) for name in "ab"]
            cluster = on_volcano([*holders, Work("big", 8), Work("small", 2, deadline=deadline)])
            return self.bounds(cluster, "big")[0]

        self.assertIsNone(bound(None))
        self.assertAlmostEqual(bound(5 * HOUR), 6 * HOUR, delta=60)
