"""Each known defect of Volcano is named where it holds the job, and nowhere else."""

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    HOST,
    PROPORTION,
    STOCK_TIER,
    TREE,
    amounts,
    mpijob,
    node,
    queue,
    resource_quota,
    scheduler_config,
    small_template,
    task,
    template,
    vcjob,
)
from scenario import Scenario, queue_patches

NOWHERE = {"pool": "none"}


def submitted(release, *queues, job=None, config=PROPORTION, phase="Pending"):
    cluster = volcano_cluster(*queues, release=release, config=config)
    cluster.submit(job or vcjob(), phase)
    return cluster


class Defects(Scenario):
    target = "vcjob/train"

    def check_defect(self, cluster, report, verdict="blocked", **fields):
        upstream = f"volcano#{report}"
        return self.check(cluster, verdict, "scheduler-defect", upstream=upstream, **fields)


class LessEqual(Defects):
    CONFIG = scheduler_config(["proportion", "predicates"])
    QUEUE = queue(capability=amounts(64, 256, 8) | {"ephemeral-storage": "100Gi"})

    def cluster(self, job, release="v1.4.0"):
        return submitted(release, self.QUEUE, job=job, config=self.CONFIG)

    def limits_only_job(self):
        resources = {"requests": amounts(4, 16), "limits": amounts(gpu=2)}
        return vcjob(pod=template(container={"resources": resources}))

    def test_the_reported_idle_queue(self):
        cluster = self.cluster(vcjob(pod=template(gpu=0)))
        job = self.check_defect(cluster, 2014, object="Queue/research", resource=GPU)
        self.assertIn("v1.4.1", job["causes"][0]["message"])
        self.check(self.cluster(vcjob(pod=template(gpu=0)), "v1.4.1"), "starts")

    def test_a_cpu_job_passes_while_another_holds_gpus(self):
        cluster = self.cluster(vcjob(pod=template(gpu=0)))
        cluster.run(vcjob("other"))
        self.check(cluster, "starts")

    def test_dropping_the_gpu_is_no_fix_for_a_gpu_job(self):
        job = self.check_defect(self.cluster(self.limits_only_job()), 2014)
        for patches in queue_patches(job):
            self.assertNotIn(("research", {"spec": {"capability": {GPU: None}}}), patches)

    def test_a_gpu_job_gets_no_gpus_once_the_gpu_is_dropped(self):
        cluster = self.cluster(self.limits_only_job())
        cluster.get("Queue", "research")["spec"]["capability"] = amounts(64, 256)
        self.check_defect(cluster, 1851, stage="allocate", resource=GPU)

    def test_a_job_that_is_too_large_is_not_blamed_on_it(self):
        self.check(self.cluster(vcjob(replicas=6)), "blocked", "queue-capability", resource=GPU)


class OmittedScalars(Defects):
    def test_a_share_above_the_capability_loses_its_gpus(self):
        limited = queue(capability=amounts(64, 256))
        cluster = submitted("v1.4.1", limited, phase="Inqueue")
        self.check_defect(cluster, 1851, object="Queue/research", resource=GPU)
        self.check(submitted("v1.5.1", limited, phase="Inqueue"), "starts")

    def test_a_share_within_the_capability_keeps_them(self):
        roomy = queue(capability=amounts(256, 1024))
        self.check(submitted("v1.4.1", roomy, phase="Inqueue"), "starts")

    def test_one_listed_scalar_zeroes_ephemeral_storage(self):
        def cluster(release):
            job = vcjob(pod=template(more={"ephemeral-storage": "1Gi"}))
            return submitted(release, queue(capability=amounts(gpu=8)), job=job)

        self.check_defect(cluster("v1.8.1"), 3448, resource="ephemeral-storage")
        self.check(cluster("v1.8.2"), "starts")


class Trees(Defects):
    def tree(self, release, parent, child):
        family = queue("lab", **parent), queue("lab-dev", parent="lab", **child)
        return submitted(release, *family, config=TREE)

    def reported_tree(self, release):
        cluster = volcano_cluster(
            queue("a", deserved=amounts(64, 128, 8)),
            queue("b", deserved=amounts(64, 128, 16)),
            queue("a1", parent="a", deserved=amounts(32, 64, 3)),
            queue("a2", parent="a", deserved=amounts(32, 64, 4)),
            release=release,
            config=TREE,
            nodes=8,
        )
        cluster.submit(
            vcjob(replicas=1, pod=template(container={"resources": {"limits": {GPU: "2"}}}))
        )
        return cluster

    def test_the_reported_idle_tree(self):
        job = self.check_defect(self.reported_tree("v1.11.1"), 4227, object="Queue/a")
        self.assertIn("v1.12.0", job["causes"][0]["message"])
        self.check(self.reported_tree("v1.12.0"), "starts")

    def test_a_gpu_job_in_the_reported_tree_frees_the_others(self):
        cluster = self.reported_tree("v1.11.1")
        cluster.run(vcjob("other", 1, queue="a1"))
        self.check(cluster, "starts")

    def test_a_deserved_scalar_of_zero(self):
        specs = {"deserved": amounts(32, 64, 0)}, {"deserved": amounts(16, 32, 0)}
        self.check_defect(self.tree("v1.12.2", *specs), 4346, object="Queue/lab", resource=GPU)
        self.check(self.tree("v1.12.3", *specs), "starts")

    def test_a_child_limits_a_scalar_that_its_parent_omits(self):
        specs = {"capability": amounts(64, 256)}, {"capability": amounts(32, 128, 4)}
        self.check_defect(self.tree("v1.12.2", *specs), 4504, object="Queue/lab", resource=GPU)
        self.check(self.tree("v1.13.0", *specs), "starts")

    def test_a_parent_omits_what_a_child_sets(self):
        for field in ("deserved", "guarantee"):
            with self.subTest(field):
                specs = {}, {field: amounts(8, 16, 2)}
                cluster = self.tree("v1.12.2", *specs)
                self.check(cluster, "blocked", "queue-hierarchy", object="Queue/lab", upstream=None)
                self.check(self.tree("v1.14.4", *specs), "starts")

    def test_a_child_has_more_capability_than_its_parent(self):
        specs = {"capability": amounts(64, 256, 4)}, {"capability": amounts(32, 128, 8)}
        cluster = self.tree("v1.13.0", *specs)
        self.check(cluster, "blocked", "queue-hierarchy", object="Queue/lab", resource=GPU)

    def test_losing_a_node_puts_a_capability_above_the_cluster(self):
        cluster = submitted("v1.12.2", queue("lab", capability=amounts(64, 256, 16)), config=TREE)
        self.check(cluster, "starts")
        cluster.remove("Node", "gpu-3")
        self.check(cluster, "blocked", "queue-hierarchy", object="Queue/root", resource=GPU)

    def test_a_missing_parent_stops_the_newest_release(self):
        orphan = queue("orphan", parent="gone")
        self.check(submitted("v1.15.1", orphan, config=TREE), "blocked", "queue-hierarchy")
        self.check(submitted("v1.15.1", orphan), "starts")

    def test_a_finished_group_in_a_parent_queue(self):
        cluster = self.tree("v1.15.1", {}, {})
        done = mpijob("other", queue="lab")
        cluster.submit(done, "Completed", pods=0)
        self.check(cluster, "blocked", "queue-hierarchy", object="Queue/lab", holder="other")


class Crashes(Defects):
    def check_crash(self, cluster, report):
        """A crash loop shows a ready replica at one moment and none at the next."""
        self.check_defect(cluster, report)
        cluster.stop("volcano-scheduler")
        self.check_defect(cluster, report)

    def test_guarantees_above_the_cluster(self):
        def cluster(release):
            greedy = queue("other", guarantee=amounts(gpu=20))
            return submitted(release, greedy, job=vcjob(pod=template(gpu=0)), phase=None)

        self.check_crash(cluster("v1.8.2"), 3127)
        self.check(cluster("v1.9.1"), "starts")

    def test_a_stopped_scheduler_with_sound_guarantees(self):
        cluster = submitted("v1.8.2", queue("other", guarantee=amounts(gpu=8)), phase=None)
        cluster.stop("volcano-scheduler")
        self.check(cluster, "blocked", "scheduler-down", upstream=None)

    def test_guarantees_lift_a_round_above_what_is_left(self):
        def cluster(release):
            queues = queue("a", guarantee=amounts(gpu=12)), queue("b")
            built = submitted(release, *queues, phase="Inqueue")
            built.submit(vcjob("small", 1, queue="a"), "Inqueue")
            built.submit(vcjob("other", queue="b"), "Inqueue")
            return built

        self.check_crash(cluster("v1.11.2"), 4273)
        self.check(cluster("v1.12.2"), "starts")

    def test_children_are_guaranteed_more_than_their_parent_can_have(self):
        def cluster(release):
            parent = queue("lab", capability=amounts(64, 256, 4), guarantee=amounts(gpu=6))
            child = queue("lab-dev", parent="lab", guarantee=amounts(gpu=6))
            return submitted(release, parent, child, config=TREE, phase=None)

        self.check_crash(cluster("v1.11.2"), 4179)
        self.check(cluster("v1.12.2"), "starts")

    def test_overcommit_after_devices_vanish(self):
        def cluster(release):
            built = volcano_cluster(release=release, nodes=0)
            built.add(node("gpu-0", gpu=2))
            built.occupy("gpu-0")
            built.submit(vcjob(pod=template(gpu=0)), None)
            return built

        self.check_crash(cluster("v1.8.2"), 3352)
        self.check(cluster("v1.10.0"), "starts")

    def test_the_quota_plugin_in_a_namespace_with_no_quota(self):
        config = scheduler_config(["resourcequota", *STOCK_TIER])
        self.check_crash(submitted("v1.6.0", config=config), 2488)
        self.check(submitted("v1.7.0", config=config), "starts")
        cluster = submitted("v1.6.0", config=config)
        cluster.add(resource_quota({"pods": "10"}))
        self.check(cluster, "starts")


class Enqueue(Defects):
    def test_an_object_count_is_taken_for_a_resource(self):
        def cluster(release):
            built = Cluster().volcano(release).training_operator(gang="volcano")
            wanted = amounts(9, 33, 4) | {"count/pods": "3"}
            built.submit(mpijob(version="v1", policy={"minResources": wanted}))
            return built

        self.check_defect(cluster("v1.5.1"), 1345, target="mpijob/train", resource="count/pods")
        self.check(cluster("v1.6.0"), "starts", target="mpijob/train")

    def test_a_defect_is_named_in_a_paste_without_pods(self):
        idle = queue(capability=amounts(64, 256, 8))
        cluster = submitted("v1.4.0", idle, job=vcjob(pod=template(gpu=0)))
        paste = {"apiVersion": "v1", "kind": "List", "items": cluster.snapshot()["items"]}
        answer = self.ask(paste, "vcjob/train", "-n", "ml")
        self.assertEqual(answer["causes"][0]["upstream"], "volcano#2014")

    def test_a_queue_over_its_gpu_limit_holds_a_cpu_job(self):
        def cluster(release):
            built = volcano_cluster(queue(capability=amounts(gpu=2)), release=release)
            built.run(vcjob("other"))
            built.submit(vcjob(pod=template(gpu=0)))
            return built

        self.check_defect(cluster("v1.9.1"), 3522, "waiting", resource=GPU)
        self.check(cluster("v1.10.0"), "starts")

    def test_elastic_room_is_lost_when_one_resource_is_at_its_minimum(self):
        def cluster(release):
            built = volcano_cluster(queue(capability=amounts(cpu=64)), release=release)
            extras = task("extra", 3, template(gpu=0, cpu=16), minAvailable=0)
            built.run(vcjob("other", tasks=[task(replicas=1), extras]))
            built.submit(mpijob(queue="research", policy={"minResources": amounts(cpu=16)}))
            return built

        self.check_defect(cluster("v1.8.2"), 3106, "waiting", target="mpijob/train")
        self.check(cluster("v1.9.1"), "starts", target="mpijob/train")

    def test_bound_pods_of_an_inqueue_group_count_twice(self):
        def cluster(release):
            built = volcano_cluster(queue(capability=amounts(gpu=10)), release=release)
            stray = task("stray", 1, template(nodeSelector=NOWHERE))
            for pod in built.submit(vcjob("other", tasks=[task(), stray]), "Inqueue")[:2]:
                built.bind(pod)
            built.submit(vcjob())
            return built

        self.check_defect(cluster("v1.14.4"), 5100, holder="other")
        self.check(cluster("v1.15.1"), "starts")

    def test_a_group_that_a_later_plugin_rejects_keeps_its_reservation(self):
        def cluster(*tier):
            config = scheduler_config(["predicates", *tier])
            built = volcano_cluster(queue(capability=amounts(gpu=10)), config=config)
            built.occupy("gpu-0", "gpu-1", "gpu-2")
            built.submit(vcjob("other", 4))
            built.submit(vcjob())
            return built

        self.check_defect(cluster("proportion", "overcommit"), 5387, holder="other")
        self.check(cluster("overcommit", "proportion"), "starts")


class Allocate(Defects):
    def test_a_node_with_a_failed_gpu_is_dropped_whole(self):
        def cluster(release):
            job = vcjob(pod=template(gpu=0, nodeSelector={HOST: "faulty"}))
            built = submitted(release, job=job, phase="Inqueue")
            built.add(node("faulty", gpu=3))
            built.occupy("faulty")
            return built

        self.check_defect(cluster("v1.7.0"), 2998)
        self.check(cluster("v1.8.2"), "starts")

    def test_a_task_of_no_pods_makes_the_gang_invalid(self):
        def cluster(release):
            return submitted(release, job=vcjob(tasks=[task(), task("spare", 0)]), phase="Inqueue")

        self.check_defect(cluster("v1.5.1"), 2176, stage="allocate")
        self.check(cluster("v1.6.0"), "starts")

    def test_one_pod_with_no_node_ends_the_turn(self):
        def cluster(release):
            spare = task("spare", 1, template(nodeSelector=NOWHERE), minAvailable=0)
            return submitted(release, job=vcjob(tasks=[spare, task()]), phase="Inqueue")

        self.check_defect(cluster("v1.9.1"), 3430, stage="allocate")
        self.check(cluster("v1.10.0"), "starts")

    def test_launcher_and_workers_inherit_each_others_failures(self):
        def cluster(release, named=False):
            def role(name):
                return {"annotations": {"volcano.sh/task-spec": name}} if named else {}

            launcher = small_template(nodeSelector={HOST: "head"}, metadata=role("launcher"))
            worker = template(metadata=role("worker"), nodeSelector={HOST: "gpu-0"})
            job = mpijob(queue="research", launcher=launcher, worker=worker)
            built = submitted(release, job=job, phase="Inqueue")
            built.add(node("head", gpu=0))
            return built

        self.check_defect(cluster("v1.9.1"), 3527, target="mpijob/train")
        self.check(cluster("v1.9.1", named=True), "starts", target="mpijob/train")
        self.check(cluster("v1.10.0"), "starts", target="mpijob/train")
