"""Invariants of the models, on seeded random clusters."""

import json
import random
import re
import tempfile
from pathlib import Path

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    CAPACITY,
    GPU,
    PROPORTION,
    QUEUE_LABEL,
    STOCK_TIER,
    TREE,
    amounts,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    mpijob,
    node,
    number,
    present,
    queue,
    resource_quota,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario, ids, merged, namespace_only, queue_patches, summary

SEEDS = [*range(60), 208]
RELEASES = ["v1.5.1", "v1.8.2", "v1.9.1", "v1.10.0", "v1.11.2", "v1.12.2", "v1.14.4", "v1.15.1"]
RESOURCES = ["cpu", "memory", GPU]
TAINT = {"key": "dedicated", "value": "inference", "effect": "NoSchedule"}
QUEUES = ["research", "vision", "speech"]


def sometimes(chance, odds, value):
    return value if chance.random() < odds else None


def random_job(chance, name, **options):
    selector = present(nodeSelector=sometimes(chance, 0.1, {"pool": "none"}))
    worker = template(chance.choice([0, 1, 2, 4]), chance.choice([2, 8, 20]), **selector)
    return mpijob(name, chance.randint(1, 4), worker, **options)


def random_queue(chance, name, guarantees):
    limits = amounts(sometimes(chance, 0.4, chance.randint(8, 90)), gpu=chance.randint(1, 14))
    floor = sometimes(chance, 0.3 if guarantees else 0, amounts(gpu=1))
    spec = present(capability=sometimes(chance, 0.7, limits), guarantee=floor, deserved=floor)
    return queue(name, weight=chance.randint(1, 4), **spec)


def start(cluster, job):
    """Runs the job if the nodes have room for it, and otherwise leaves the cluster as it was."""
    before = list(cluster.items)
    try:
        cluster.run(job)
    except StopIteration:
        cluster.items = before


def random_volcano(seed, others=4, guarantees=True, release=None, config=None):
    """Running and pending work in three queues, and last of all MPIJob train."""
    chance = random.Random(seed)
    release = release or chance.choice(RELEASES)
    era = RELEASES.index(release)
    config = config or chance.choice([PROPORTION, CAPACITY, TREE][: 1 + (era >= 2) + (era >= 4)])
    queues = [random_queue(chance, name, guarantees) for name in QUEUES]
    if config == TREE:
        queues.append(random_queue(chance, "lab", guarantees))
        for child in queues[:2]:
            child["spec"]["parent"] = "lab"
    cluster = volcano_cluster(*queues, release=release, config=config, nodes=chance.randint(2, 5))
    for index in range(chance.randint(0, others)):
        namespace = chance.choice(["ml", "default"])
        job = random_job(chance, f"job-{index}", queue=chance.choice(QUEUES), namespace=namespace)
        if chance.random() < 0.5:
            start(cluster, job)
        else:
            cluster.submit(job, chance.choice(["Pending", "Inqueue"]))
    cluster.submit(random_job(chance, "train", queue="research"))
    return cluster


def random_kueue(seed):
    chance, cluster = random.Random(seed), Cluster(6).mpi_operator().kueue()
    cluster.add(flavor())
    for name in QUEUES:
        nominal = chance.randint(2, 8)
        limits = {k: sometimes(chance, 0.4, "2") for k in ("borrowingLimit", "lendingLimit")}
        strategy = chance.choice(["StrictFIFO", "BestEffortFIFO"])
        quota = flavor_quota(gpu=nominal, **present(**limits))
        cluster.add(cluster_queue(name, quota, cohortName="lab", queueingStrategy=strategy))
        cluster.add(local_queue(name, name))
        if chance.random() < 0.6:
            job = mpijob(f"in-{name}", nominal // 2, labels={QUEUE_LABEL: name})
            cluster.run(cluster.admit(job, name))
    for name in [f"job-{index}" for index in range(chance.randint(0, 3))] + ["train"]:
        cluster.hold(random_job(chance, name, labels={QUEUE_LABEL: chance.choice(QUEUES)}))
    return cluster


def random_nodes(seed):
    """Services, taints and a namespace's quota, under kube-scheduler or a Volcano that evicts."""
    chance = random.Random(seed)
    cluster, options = Cluster(4).mpi_operator(), {}
    if chance.random() < 0.5:
        actions = "enqueue, allocate, backfill, preempt, reclaim"
        cluster = volcano_cluster(config=scheduler_config(STOCK_TIER[1:], actions=actions))
        options = {"queue": "research"}
        service = vcjob("serve", queue="default", tasks=[task(replicas=6, minAvailable=1)])
        for pod in cluster.run(service):
            pod["spec"]["restartPolicy"] = "Always"
        cluster.items.remove(service)
    else:
        cluster.occupy(*chance.sample(["gpu-0", "gpu-1", "gpu-2"], 2), ends=chance.random() < 0.5)
    last = cluster.get("Node", "gpu-3")["spec"]
    last |= chance.choice([{}, {"unschedulable": True}, {"taints": [TAINT]}])
    if chance.random() < 0.3:
        cluster.add(resource_quota({f"requests.{GPU}": str(chance.randint(4, 12))}))
    for name in [f"job-{index}" for index in range(chance.randint(0, 2))] + ["train"]:
        cluster.add(random_job(chance, name, **options))
    return cluster


def first_cause(job):
    """All but the details, some of which are worked out only for a job that is asked about."""
    return [cause | {"details": None, "decisive": None} for cause in job["causes"][:1]]


def gist(job):
    return job["verdict"], [(c["id"], c["object"], c["resource"]) for c in job["causes"]]


class Properties(Scenario):
    def clusters(self):
        for seed in SEEDS:
            yield seed, random_kueue(seed) if seed % 4 == 0 else random_volcano(seed)

    def all_clusters(self):
        yield from self.clusters()
        for seed in range(30):
            yield f"nodes {seed}", random_nodes(seed)

    def queues(self, cluster):
        return self.document("explain", "queues", "--from", cluster.snapshot())["queues"]

    def test_deserved_stays_within_the_real_capability_or_the_guarantee(self):
        for seed in SEEDS:
            for sums in self.queues(random_volcano(seed, config=PROPORTION)):
                for name in RESOURCES:
                    limit = sums["realCapability"].get(name, float("inf"))
                    limit = max(limit, sums["guarantee"].get(name, 0))
                    self.assertLessEqual(sums["deserved"].get(name, 0), limit + 1e-3, (seed, sums))

    def test_without_guarantees_deserved_stays_within_the_request_and_the_cluster(self):
        for seed in SEEDS:
            cluster = random_volcano(seed, guarantees=False, config=PROPORTION)
            queues = self.queues(cluster)
            for name in RESOURCES:
                total = sum(number(n["status"]["allocatable"][name]) for n in cluster.every("Node"))
                shares = [sums["deserved"].get(name, 0) for sums in queues]
                self.assertLessEqual(sum(shares), total * (1 + 1e-6), (seed, name))
                for share, sums in zip(shares, queues):
                    self.assertLessEqual(share, sums["request"].get(name, 0) + 1e-3, (seed, sums))

    def test_the_order_of_the_items_does_not_matter(self):
        for seed, cluster in self.clusters():
            snapshot = cluster.snapshot()
            random.Random(seed).shuffle(snapshot["items"])
            shuffled = self.ask(snapshot, "train", "-n", "ml")
            self.assertEqual(gist(shuffled), gist(self.diagnose(cluster)), seed)

    def test_more_room_never_stops_a_lone_job(self):
        started = 0
        for seed in SEEDS:
            cluster = random_volcano(seed, others=0, release="v1.15.1")
            if self.diagnose(cluster)["verdict"] != "starts":
                continue
            started += 1
            self.judge(self.diagnose(cluster, "--with", node("new")), "starts", view=seed)
            for item in cluster.every("Queue"):
                limits = item["spec"].get("capability", {})
                limits |= {name: str(int(value) + 3) for name, value in limits.items()}
            self.judge(self.diagnose(cluster), "starts", view=seed)
        self.assertGreater(started, 10)

    def test_the_list_agrees_with_each_single_diagnosis(self):
        seen = set()
        for seed, cluster in self.all_clusters():
            source = "--from", cluster.snapshot()
            jobs = self.document("diagnose", "-A", *source)["jobs"]
            listed = {job["name"]: job for job in jobs}
            for metadata in (item["metadata"] for item in cluster.every("MPIJob")):
                name, namespace = metadata["name"], metadata["namespace"]
                (single,) = self.document("diagnose", name, "-n", namespace, *source)["jobs"]
                job = listed.pop(name, {"verdict": "running", "causes": []})
                self.assertEqual(job["verdict"], single["verdict"], (seed, name))
                self.assertEqual(first_cause(job), first_cause(single), (seed, name))
                seen |= {job["verdict"], *ids(job["causes"])}
            self.assertEqual(listed, {}, seed)
        verdicts = {"running", "starts", "waiting", "blocked"}
        causes = {"kueue-quota", "head-of-line", "namespace-quota", "queue-capability"}
        causes |= {"queue-deserved", "no-matching-node", "nodes-too-small", "nodes-full"}
        self.assertEqual((verdicts | causes) - seen, set())

    def test_a_saved_snapshot_replays_the_same_answer(self):
        questions = [["diagnose", "-A"], ["explain", "mpijob/train", "-n", "ml"]]
        with tempfile.TemporaryDirectory() as folder:
            saved, again = Path(folder, "saved.json"), Path(folder, "again.json")
            for seed, cluster in self.all_clusters():
                snapshot = cluster.snapshot()
                self.document("diagnose", "-A", "--from", snapshot, "--save", saved)
                self.document("diagnose", "-A", "--from", saved, "--save", again)
                self.assertEqual(json.loads(again.read_text()), json.loads(saved.read_text()), seed)
                for words in questions:
                    first, replayed = (
                        self.document(*words, "--from", s) for s in (snapshot, saved)
                    )
                    self.assertEqual(replayed, first, (seed, words))

    def test_no_stage_that_is_ticked_shows_a_shortfall(self):
        shortfalls = 0
        for seed, cluster in self.all_clusters():
            said = self.invoke("explain", "mpijob/train", "-n", "ml", "--from", cluster.snapshot())
            for stage in re.split(r"(?m)^  (?=[✓✗?])", said.stdout.split("\n\n")[1]):
                is_short = re.search(r"(?m)\d\w* short$", stage)
                shortfalls += bool(is_short)
                self.assertFalse(is_short and stage.startswith("✓"), f"{seed}\n{said.stdout}")
        self.assertGreater(shortfalls, 20)

    def test_a_checked_queue_patch_starts_the_job(self):
        tried = 0
        for seed in SEEDS:
            cluster = random_volcano(seed)
            for patches in queue_patches(self.diagnose(cluster)):
                tried += 1
                queues = {name: cluster.get("Queue", name) for name, _ in patches}
                for name, patch in patches:
                    queues[name] = merged(queues[name], patch)
                flags = [word for item in queues.values() for word in ("--with", item)]
                self.judge(self.diagnose(cluster, *flags), "starts", view=f"{seed} {patches}")
        self.assertGreater(tried, 5)

    def test_a_namespace_alone_gives_the_same_verdict_or_unknown(self):
        for seed, cluster in self.clusters():
            partial = self.ask(namespace_only(cluster.snapshot()), "train", "-n", "ml")
            verdicts = "unknown", self.diagnose(cluster)["verdict"]
            self.assertIn(partial["verdict"], verdicts, (seed, summary(partial)))

    def test_a_cluster_that_is_read_whole_always_gets_a_verdict_and_a_way_out(self):
        for seed, cluster in self.clusters():
            job = self.diagnose(cluster)
            self.assertNotEqual(job["verdict"], "unknown", (seed, summary(job)))
            self.assertEqual(bool(job["causes"]), job["verdict"] != "starts", (seed, summary(job)))
            if job["verdict"] == "blocked":
                self.assertTrue(job["fixes"], (seed, ids(job["causes"])))
