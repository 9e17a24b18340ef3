"""In a line so long that most of it is parked during the drain, each job still gets its verdict."""

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    cluster_queue,
    flavor,
    flavor_quota,
    local_queue,
    mpijob,
    priority_class,
    queue,
    template,
    vcjob,
)
from scenario import Scenario

# One job runs at a time, and parking begins after some 60 of them.
JOBS = 400
LATE = 300


def name(index):
    return f"job-{index}"


def kueue_line(make_job, **settings):
    """Room for one job of four GPUs."""
    strategy = settings.pop("strategy", "BestEffortFIFO")
    cluster = Cluster().mpi_operator().kueue(**settings)
    quota = cluster_queue("research", flavor_quota(gpu=4), queueingStrategy=strategy)
    cluster.add(flavor(), quota, local_queue())
    for index in range(JOBS):
        cluster.hold(mpijob(name(index), labels={QUEUE_LABEL: "team"}, **make_job(index)))
    return cluster


def volcano_line(make_job):
    cluster = volcano_cluster(queue(capability={GPU: "4"}))
    cluster.add(priority_class("low", -1))
    for index in range(JOBS):
        cluster.submit(vcjob(name(index), **make_job(index)))
    return cluster


NOWHERE = {"nodeSelector": {"pool": "none"}}


class LongLines(Scenario):
    def assert_blocked(self, cluster, indexes):
        """The other jobs start now or later."""
        jobs = self.document("diagnose", "-A", "--from", cluster.snapshot())["jobs"]
        verdicts = {job["name"]: job["verdict"] for job in jobs}
        blocked = [index for index in range(JOBS) if verdicts[name(index)] == "blocked"]
        self.assertEqual(blocked, list(indexes))
        self.assertEqual(list(verdicts.values()).count("waiting"), JOBS - len(blocked) - 1)

    def test_jobs_that_never_fit_hold_up_no_other(self):
        large = [index for index in range(JOBS) if index % 7 == 3 or 200 <= index < 260]
        volcano = volcano_line(lambda index: {"replicas": 3 if index in large else 2})
        self.assert_blocked(volcano, large)
        kueue = kueue_line(lambda index: {"workers": 3 if index in large else 2})
        self.assert_blocked(kueue, large)

    def test_the_last_job_alone(self):
        job = self.diagnose(volcano_line(lambda index: {}), target=f"vcjob/{name(JOBS - 1)}")
        self.assertEqual(job["verdict"], "waiting")

    def test_a_group_that_keeps_its_reservation_blocks_those_behind_it(self):
        cluster = volcano_line(lambda index: {"pod": template(**NOWHERE)} if index == LATE else {})
        self.assert_blocked(cluster, range(LATE, JOBS))

    def test_priority_decides_who_is_behind_it(self):
        def make_job(index):
            if index == LATE:
                return {"pod": template(**NOWHERE)}
            return {"priorityClassName": "low"} if index < 10 else {}

        self.assert_blocked(volcano_line(make_job), [*range(10), *range(LATE, JOBS)])

    def test_the_head_of_a_strict_line_blocks_those_behind_it(self):
        cluster = kueue_line(
            lambda index: {"workers": 3 if index == LATE else 2}, strategy="StrictFIFO"
        )
        self.assert_blocked(cluster, range(LATE, JOBS))

    def test_a_workload_that_is_never_ready_blocks_admission(self):
        """It holds no GPU, so only blockAdmission stops the others."""
        cluster = kueue_line(
            lambda index: {"worker": template(gpu=0, **NOWHERE)} if index == LATE else {},
            waitForPodsReady={"timeout": "5m", "blockAdmission": True},
            strategy="StrictFIFO",
        )
        self.assert_blocked(cluster, range(LATE, JOBS))

    def test_nodes_alone_make_the_line(self):
        cluster = Cluster(nodes=1).mpi_operator()
        small = template(gpu=0, cpu=0, memory=0)
        for index in range(JOBS):
            gpus = 5 if index % 50 == 49 else 4
            cluster.submit(mpijob(name(index), 1, template(gpu=gpus), launcher=small))
        cluster.get("Node", "gpu-0")["status"]["allocatable"]["pods"] = "1000"
        self.assert_blocked(cluster, range(49, JOBS, 50))
