"""lint and `diagnose -f` agree on seeded random jobs, queues and quotas."""

import random
from collections import Counter

from cluster_builder import Cluster
from cluster_objects import (
    CAPACITY,
    GPU,
    PROPORTION,
    QUEUE_LABEL,
    TREE,
    amounts,
    cluster_queue,
    flavor,
    flavor_quota,
    limit_range,
    local_queue,
    mpijob,
    node,
    present,
    queue,
    resource_quota,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario, ids, listed, summary

SEEDS = range(120)
FLAT_RELEASES = ["v1.4.0", "v1.4.1", "v1.5.0", "v1.5.1", "v1.6.0", "v1.7.0", "v1.8.1", "v1.8.2"]
CAPACITY_RELEASES = ["v1.9.1", "v1.10.0"]
TREE_RELEASES = ["v1.11.2", "v1.12.2", "v1.13.1", "v1.14.4", "v1.15.1"]
NO_ENQUEUE = scheduler_config(["predicates", "proportion"], actions="allocate, backfill")
NO_LIMITS = scheduler_config(["predicates"])
RDMA = "rdma/hca"
MANIFEST_KINDS = {"Queue", "ConfigMap", "LimitRange", "ResourceQuota", "LocalQueue"}
MANIFEST_KINDS |= {"ClusterQueue", "ResourceFlavor"}


def maybe(chance, odds, value):
    return value if chance.random() < odds else None


def roomy_cluster():
    """Idle nodes that could hold any job here several times over."""
    cluster = Cluster(0)
    for index in range(8):
        large = cluster.add(node(f"gpu-{index}", gpu=16, cpu=128))
        large["status"]["allocatable"] |= {RDMA: "16", "memory": "1024Gi"}
    return cluster


def random_pod(chance):
    cpu = maybe(chance, 0.85, chance.choice([2, 8, 20]))
    more = maybe(chance, 0.15, {RDMA: "1"})
    return template(chance.choice([0, 1, 2, 4]), cpu, chance.choice([8, 32]), more)


def random_limits(chance):
    cpu, memory, gpu = chance.randint(8, 90), chance.randint(32, 200), chance.randint(0, 14)
    return amounts(maybe(chance, 0.7, cpu), maybe(chance, 0.6, memory), maybe(chance, 0.6, gpu))


def random_gang(chance):
    pod, workers = random_pod(chance), chance.randint(1, 4)
    if chance.random() < 0.4:
        return vcjob(tasks=[task("worker", workers, pod, minAvailable=chance.randint(1, workers))])
    policy = present(minResources=maybe(chance, 0.2, random_limits(chance) or None))
    return mpijob("train", workers, pod, queue="research", policy=policy)


def add_defaults(chance, cluster):
    if chance.random() < 0.3:
        cluster.add(limit_range(defaultRequest={"cpu": "16"}))


def volcano_case(chance, releases, configs, is_tree=False):
    release, config = chance.choice(releases), chance.choice(configs)
    cluster = roomy_cluster().volcano(release, config).mpi_operator(gang="volcano")
    capability = maybe(chance, 0.5 if is_tree else 1, random_limits(chance) or None)
    cluster.add(queue(**present(capability=capability, parent="lab" if is_tree else None)))
    if is_tree:
        floor = maybe(chance, 0.5, amounts(gpu=2))
        shares = present(guarantee=floor, deserved=floor)
        limits = random_limits(chance) | ({GPU: str(chance.randint(2, 14))} if floor else {})
        cluster.add(queue("lab", capability=limits, **shares))
        cluster.add(queue("vision", parent="lab", **shares))
    add_defaults(chance, cluster)
    return cluster, random_gang(chance), ["--release", f"volcano={release}"]


def kueue_case(chance):
    resources = chance.choice(
        [
            None,
            {"excludeResourcePrefixes": ["rdma/"]},
            {"excludeResourcePrefixes": ["nvidia.com/"]},
            {"transformations": [{"input": RDMA, "strategy": "Replace", "outputs": {GPU: "1"}}]},
            {"quotaCheckStrategy": "IgnoreUndeclared"},
        ]
    )
    cluster = roomy_cluster().mpi_operator().kueue(**present(resources=resources))
    cluster.add(flavor(), local_queue())
    cohort = maybe(chance, 0.5, "lab")
    for name in ("research", "vision"):
        limits = {key: maybe(chance, 0.4, "2") for key in ("borrowingLimit", "lendingLimit")}
        quota = flavor_quota(gpu=chance.randint(2, 8), **(present(**limits) if cohort else {}))
        cluster.add(cluster_queue(name, quota, cohortName=cohort))
    add_defaults(chance, cluster)
    job = mpijob("train", chance.randint(1, 4), random_pod(chance), labels={QUEUE_LABEL: "team"})
    return cluster, job, ["--release", "kueue=v0.19.2"]


def quota_case(chance):
    cluster = roomy_cluster().mpi_operator()
    hard = {f"requests.{name}": value for name, value in random_limits(chance).items()}
    cluster.add(resource_quota(hard | present(pods=maybe(chance, 0.3, "4"))))
    add_defaults(chance, cluster)
    return cluster, mpijob("train", chance.randint(1, 4), random_pod(chance)), []


class Agreement(Scenario):
    def compare(self, make_case, rules, causes, excuses=(), flags=(), seeds=SEEDS):
        """Any of the rules means `blocked`, and a job blocked by such a cause has one of them.

        `excuses` are findings on the queues, which say that they will stop jobs.
        """
        outcomes = Counter()
        for seed in seeds:
            cluster, job, releases = make_case(random.Random(seed))
            around = [item for item in cluster.items if item["kind"] in MANIFEST_KINDS]
            findings = self.document("lint", listed(*around, job), *releases, *flags)["findings"]
            found = {finding["rule"] for finding in findings}
            (answer,) = self.document("diagnose", "-f", job, "--from", cluster.snapshot())["jobs"]
            said = f"seed {seed} {releases}: {[f['message'] for f in findings]} {summary(answer)}"
            if found & rules:
                self.assertEqual(answer["verdict"], "blocked", said)
                outcomes["never fits"] += 1
            elif not found & set(excuses):
                self.assertFalse(causes & set(ids(answer["causes"])), said)
                outcomes[answer["verdict"]] += 1
        for outcome in ("never fits", "starts"):
            self.assertGreater(outcomes[outcome], len(seeds) / 8, outcomes)

    def compare_volcano(self, *options, **more):
        self.compare(
            lambda chance: volcano_case(chance, *options, **more),
            {"gang-exceeds-queue-capability"},
            {"queue-capability", "queue-deserved", "scheduler-defect"},
            {"capability-meets-volcano-defect", "queue-tree-stops-scheduler"},
            ["--gang-scheduler", "volcano"],
        )

    def test_volcano_before_the_capacity_plugin(self):
        self.compare_volcano(FLAT_RELEASES, [PROPORTION] * 6 + [NO_LIMITS])

    def test_volcano_with_flat_queues(self):
        configs = [PROPORTION, CAPACITY] * 2 + [NO_ENQUEUE, NO_LIMITS]
        self.compare_volcano(CAPACITY_RELEASES + TREE_RELEASES, configs)

    def test_volcano_with_a_tree(self):
        self.compare_volcano(TREE_RELEASES, [TREE] * 4 + [CAPACITY], is_tree=True)

    def test_kueue(self):
        rules = {"job-exceeds-cluster-queue", "request-not-covered-by-queue"}
        self.compare(kueue_case, rules, {"kueue-quota", "resource-not-covered"})

    def test_resource_quota(self):
        rules = {"job-exceeds-resource-quota", "resource-quota-needs-amount"}
        self.compare(quota_case, rules, {"namespace-quota"})
