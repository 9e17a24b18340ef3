"""One cycle of Volcano: votes, plugins, the line ahead, and finding its release."""

import json

from cluster_builder import volcano_cluster
from cluster_objects import (
    CAPACITY,
    GPU,
    PROPORTION,
    STOCK_TIER,
    TREE,
    amounts,
    mpijob,
    node,
    priority_class,
    queue,
    resource_quota,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario, ids, queue_patches

NOWHERE = {"pool": "none"}


def capped(gpu, name="research", **spec):
    return queue(name, capability=amounts(gpu=gpu), **spec)


def submitted(*queues, job=None, phase="Pending", **options):
    cluster = volcano_cluster(*queues, **options)
    cluster.submit(job or mpijob(queue="research"), phase)
    return cluster


class Votes(Scenario):
    def test_a_share_that_is_too_small_is_not_hidden_by_the_capability(self):
        cluster = volcano_cluster(capped(12), queue("peer", weight=3))
        cluster.submit(
            mpijob("rival", 8, worker=template(nodeSelector=NOWHERE), queue="peer"), "Inqueue"
        )
        cluster.submit(vcjob("other", 4), "Inqueue", pods=0)
        cluster.submit(mpijob(workers=3, queue="research"))
        causes = self.diagnose(cluster)["causes"]
        self.assertEqual(
            [(cause["stage"], cause["id"]) for cause in causes if cause["object"]],
            [("enqueue", "queue-capability"), ("allocate", "queue-deserved")],
        )

    def test_overcommit_in_an_earlier_tier_hides_the_queue_test(self):
        config = scheduler_config(["overcommit"], ["predicates", "proportion"])
        cluster = submitted(capped(2), config=config, phase="Inqueue")
        self.check(cluster, "blocked", "queue-capability", stage="allocate")

    def test_the_first_plugin_to_reject_comes_first(self):
        cluster = submitted(capped(8), job=mpijob(workers=10, queue="research"))
        job = self.check(cluster, "blocked", "cluster-overcommitted", resource=GPU)
        self.assertIn("queue-capability", ids(job["causes"]))

    def test_a_switch_turns_a_vote_off(self):
        config = scheduler_config(["predicates", {"name": "capacity", "enableJobEnqueued": False}])
        cluster = submitted(capped(2), config=config)
        self.check(cluster, "blocked", "queue-capability", stage="allocate")

    def test_a_group_without_min_resources_skips_the_vote(self):
        cluster = submitted(capped(2), config=CAPACITY, phase="Inqueue")
        del cluster.get("PodGroup", "train")["spec"]["minResources"]
        self.check(cluster, "blocked", "queue-capability", stage="allocate", resource=GPU)

    def test_no_enqueue_action(self):
        def cluster(release, *queues):
            config = scheduler_config(STOCK_TIER, actions="allocate, backfill")
            return submitted(*queues, job=vcjob(), release=release, config=config)

        self.check(cluster("v1.6.0"), "blocked", "scheduler-down", target="vcjob/train")
        self.check(cluster("v1.7.0"), "starts", target="vcjob/train")
        small = cluster("v1.15.1", capped(2))
        self.check(small, "blocked", "queue-capability", target="vcjob/train", stage="allocate")

    def test_no_allocate_action(self):
        config = scheduler_config(STOCK_TIER, actions="enqueue, backfill")
        self.check(submitted(config=config, phase="Inqueue"), "blocked", "scheduler-down")

    def test_a_configuration_that_is_refused(self):
        job = self.diagnose(submitted(capped(2), config="actions: [unclosed"))
        self.assertIn("scheduler-config-refused", ids(job["warnings"]))
        self.assertEqual(ids(job["causes"])[:1], ["queue-capability"])


class Plugins(Scenario):
    def oversized_minimum(self, wait):
        sla = {"name": "sla", "arguments": {"sla-waiting-time": wait}}
        job = mpijob(queue="research", policy={"minResources": amounts(gpu=12)})
        return submitted(capped(8), job=job, config=scheduler_config([sla], STOCK_TIER))

    def test_sla_lets_an_old_group_past_later_tiers(self):
        self.check(self.oversized_minimum("1s"), "starts")

    def test_a_young_group_waits_for_its_sla(self):
        self.check(self.oversized_minimum("5h"), "waiting", "queue-capability")

    def test_a_minimum_above_what_the_pods_need_can_be_removed(self):
        job = mpijob(queue="research", policy={"minResources": amounts(gpu=40)})
        answer = self.diagnose(submitted(capped(8), job=job))
        checked = [fix["summary"] for fix in answer["fixes"] if fix["checked"]]
        self.assertIn("remove minResources, which asks for more than the pods do", checked)

    def test_the_overcommit_factor(self):
        def cluster(factor):
            plugin = {"name": "overcommit", "arguments": {"overcommit-factor": factor}}
            job = mpijob(queue="research", policy={"minResources": amounts(gpu=24)})
            return submitted(job=job, config=scheduler_config([plugin, "predicates"]))

        self.check(cluster(1.5), "starts")
        self.check(cluster(1.4), "blocked", "cluster-overcommitted", resource=GPU)
        self.check(cluster("1.5"), "blocked", "cluster-overcommitted", resource=GPU)

    def test_the_quota_plugin(self):
        def cluster(limit):
            built = submitted(job=vcjob(), config=scheduler_config(["resourcequota", *STOCK_TIER]))
            built.add(resource_quota({f"requests.{GPU}": limit}))
            return built

        self.check(cluster("4"), "starts", target="vcjob/train")
        quota = {"object": "ResourceQuota/team", "stage": "enqueue", "resource": GPU}
        self.check(cluster("2"), "blocked", "namespace-quota", "vcjob/train", **quota)

    def test_node_groups(self):
        def cluster(*groups):
            wanted = {"requiredDuringSchedulingIgnoredDuringExecution": list(groups)}
            own = queue(affinity={"nodeGroupAffinity": wanted}) if groups else queue()
            config = scheduler_config(["nodegroup", *STOCK_TIER])
            built = submitted(own, config=config, phase="Inqueue")
            built.add(node("grouped", labels={"volcano.sh/nodegroup-name": "fast"}))
            return built

        self.check(cluster("fast"), "starts")
        self.check(cluster("slow"), "blocked", "no-matching-node")
        self.check(cluster(), "blocked", "no-matching-node")

    def test_a_plugin_that_cannot_be_recomputed(self):
        config = scheduler_config([*STOCK_TIER, "extender"])
        job = self.check(submitted(config=config), "unknown")
        self.assertIn("extender", json.dumps(job))
        job = self.diagnose(submitted(capped(2), config=config))
        self.assertEqual((job["verdict"], ids(job["causes"])), ("blocked", ["queue-capability"]))

    def test_such_a_plugin_is_no_doubt_for_a_running_job(self):
        cluster = volcano_cluster(config=scheduler_config([*STOCK_TIER, "usage"]))
        cluster.run(mpijob(queue="research"))
        self.check(cluster, "running")

    def test_a_scoring_plugin_is_no_doubt(self):
        self.check(submitted(config=scheduler_config([*STOCK_TIER, "task-topology"])), "starts")


class Queues(Scenario):
    def test_a_closed_queue_holds_existing_groups_from_v1_12(self):
        for state in ("Closed", "Closing"):
            cluster = submitted(queue(state=state), release="v1.12.2")
            self.check(cluster, "blocked", "queue-closed", object="Queue/research")
        self.check(submitted(queue(state="Closed"), release="v1.11.2"), "starts")

    def test_a_deleted_queue(self):
        cluster = submitted(phase=None)
        cluster.remove("Queue", "research")
        self.check(cluster, "blocked", "queue-missing", object="Queue/research")

    def test_a_missing_queue_makes_the_pod_webhook_refuse_workers(self):
        cluster, job = volcano_cluster(release="v1.10.0"), mpijob(queue="gone")
        cluster.submit(job, None, pods=0)
        del job["status"]
        refusal = 'admission webhook "validatepod.volcano.sh" denied the request: '
        message = f"worker pod created failed: {refusal}unable to find job queue: not found"
        cluster.event(job, "MPIJobFailed", message)
        self.check(cluster, "blocked", "queue-missing", object="Queue/gone")

    def test_a_capability_of_zero(self):
        self.check(submitted(capped(0)), "blocked", "queue-capability", resource=GPU)
        self.check(submitted(queue(capability=amounts(cpu=0))), "starts")

    def test_every_short_resource_is_raised_by_one_fix(self):
        cluster = submitted(queue(capability=amounts(4, 16, 2)))
        job = self.check(cluster, "blocked", "queue-capability")
        raised = {"spec": {"capability": amounts(9, 33, 4)}}
        self.assertEqual(queue_patches(job)[0], [("research", raised)])

    def test_a_fix_raises_the_parent_too(self):
        cluster = submitted(capped(2, "lab"), capped(2, parent="lab"), config=TREE)
        job = self.check(cluster, "blocked", "queue-capability", object="Queue/research")
        self.assertEqual([name for name, _ in queue_patches(job)[0]], ["lab", "research"])

    def test_a_leaf_with_no_limit_of_its_own_points_at_its_parent(self):
        cluster = submitted(capped(2, "lab"), queue(parent="lab"), config=TREE)
        self.check(cluster, "blocked", "queue-capability", object="Queue/lab", resource=GPU)

    def test_v1_11_tests_an_ancestor_only_when_it_allocates(self):
        limits = amounts(64, 256, 4)
        family = [queue(name, parent="lab") for name in ("research", "peer")]
        cluster = volcano_cluster(
            queue("lab", capability=limits), *family, release="v1.11.2", config=TREE
        )
        cluster.run(vcjob("other", queue="peer"))
        cluster.submit(mpijob(queue="research"), "Inqueue")
        self.check(cluster, "waiting", "queue-capability", stage="allocate", object="Queue/lab")

    def test_the_job_itself_names_a_parent_queue(self):
        cluster = submitted(queue("child", parent="research"), config=TREE)
        self.check(cluster, "blocked", "queue-hierarchy", object="Queue/research")

    def test_a_guarantee_under_the_capacity_plugin(self):
        greedy = queue("other", guarantee=amounts(gpu=14), deserved=amounts(gpu=14))
        cluster = submitted(greedy, config=CAPACITY)
        self.check(cluster, "blocked", "queue-capability", resource=GPU, holder="other")

    def test_a_share_that_running_work_takes(self):
        cluster = volcano_cluster(queue("peer", weight=3))
        cluster.run(vcjob("other", 6, queue="peer"))
        cluster.submit(mpijob(workers=3, queue="research"), "Inqueue")
        self.check(cluster, "waiting", "queue-deserved", object="Queue/research", resource=GPU)

    def test_a_limits_only_gpu_passes_enqueue_and_meets_the_limit_later(self):
        resources = {"requests": amounts(4, 16), "limits": amounts(gpu=2)}
        job = vcjob(pod=template(container={"resources": resources}))
        cluster = volcano_cluster(capped(2), config=CAPACITY)
        self.predict(cluster, job, "blocked", "queue-capability", stage="allocate", resource=GPU)

    def test_min_resources_name_what_no_node_has(self):
        job = mpijob(queue="research", policy={"minResources": {f"limits.{GPU}": "4"}})
        self.check(submitted(job=job), "blocked", "cluster-overcommitted", resource=f"limits.{GPU}")


class TheLine(Scenario):
    def test_an_older_group_is_enqueued_first(self):
        cluster = volcano_cluster(capped(6))
        cluster.submit(mpijob("other", queue="research"))
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "waiting", "queue-capability", holder="other")
        self.check(cluster, "starts", target="mpijob/other")

    def test_priority_goes_before_age(self):
        cluster = volcano_cluster(capped(6))
        cluster.add(priority_class("high", 100))
        cluster.submit(mpijob("other", queue="research"))
        cluster.submit(mpijob(queue="research", policy={"priorityClass": "high"}))
        self.check(cluster, "starts")

    def test_a_rejected_group_does_not_block_later_ones(self):
        cluster = volcano_cluster(capped(6))
        cluster.submit(mpijob("other", 4, queue="research"))
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "starts")

    def test_an_inqueue_group_without_pods_reserves_for_ever(self):
        cluster = volcano_cluster(capped(6))
        leftover = mpijob("other", queue="research")
        cluster.submit(leftover, "Inqueue", pods=0)
        cluster.items.remove(leftover)
        del cluster.get("PodGroup", "other")["metadata"]["ownerReferences"]
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "blocked", "queue-capability", holder="other")

    def test_a_service_in_the_queue_never_ends(self):
        cluster = volcano_cluster(capped(6))
        source = template(gpu=4, restartPolicy="Always", schedulerName="volcano")
        server = cluster.pod("server", source, on="gpu-0")
        cluster.adopt(server, [server], "Running", "research")
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "blocked", "queue-capability", holder="server")

    def test_stuck_groups_of_other_queues_fill_overcommit(self):
        cluster = volcano_cluster(queue("peer"))
        cluster.submit(vcjob("other", 8, template(nodeSelector=NOWHERE), "peer"), "Inqueue")
        cluster.submit(mpijob(queue="research"))
        self.check(cluster, "blocked", "cluster-overcommitted", resource=GPU, holder="other")


class Gangs(Scenario):
    target = "vcjob/train"

    def dependent_job(self, **spec):
        master = task("master", 1, template(gpu=0), dependsOn={"name": ["worker"]})
        return vcjob(tasks=[task(), master], **spec)

    def test_the_minimum_counts_a_task_that_depends_on_another(self):
        cluster = volcano_cluster()
        self.predict(cluster, self.dependent_job(), "blocked", "gang-incomplete")
        self.predict(cluster, self.dependent_job(minAvailable=2), "starts")
        cluster.submit(self.dependent_job(), "Inqueue", pods=2)
        self.check(cluster, "blocked", "gang-incomplete", stage="allocate")

    def test_an_elastic_job_starts_with_its_minimum(self):
        job = vcjob(tasks=[task(replicas=12, minAvailable=2)])
        self.check(submitted(job=job, phase="Inqueue"), "starts")

    def test_an_elastic_job_runs_while_its_other_pods_wait(self):
        cluster, job = volcano_cluster(), vcjob(tasks=[task(replicas=10, minAvailable=2)])
        for pod in cluster.submit(job, "Running")[:8]:
            cluster.bind(pod)
        job["status"] = {"state": {"phase": "Running"}, "running": 8, "pending": 2}
        self.check(cluster, "running")

    def test_the_controller_is_down(self):
        cluster = volcano_cluster()
        cluster.stop("volcano-controllers")
        cluster.add(vcjob())
        self.check(cluster, "blocked", "operator-down", object="Deployment/volcano-controllers")

    def test_an_mpijob_does_not_need_the_controller(self):
        cluster = submitted()
        cluster.stop("volcano-controllers")
        self.check(cluster, "starts", target="mpijob/train")


class Installation(Scenario):
    target = "vcjob/train"

    def less_equal(self, **options):
        """A set-up that only v1.4.0 refuses."""
        limited = queue(capability=amounts(64, 256, 8))
        return submitted(limited, job=vcjob(pod=template(gpu=0)), release="v1.4.0", **options)

    def test_mirrored_and_pinned_images_keep_their_release(self):
        digest = "@sha256:" + "ab" * 32
        for image in (
            "mirror.example.com:5000/hub/vc-scheduler:v1.4.0",
            f"vc-scheduler:v1.4.0{digest}",
        ):
            cluster = self.less_equal(image=image)
            self.check(cluster, "blocked", "scheduler-defect", upstream="volcano#2014")

    def test_releases_that_agree_give_an_answer(self):
        for tag in (":latest", "@sha256:" + "ab" * 32):
            limited = queue(capability=amounts(64, 256, 2))
            cluster = submitted(limited, job=vcjob(), image=f"volcanosh/vc-scheduler{tag}")
            self.check(cluster, "blocked", "queue-capability", resource=GPU)

    def test_releases_that_differ_ask_for_the_flag(self):
        cluster = self.less_equal(image="volcanosh/vc-scheduler:latest")
        answer = json.dumps(self.diagnose(cluster))
        self.assertIn("--release", answer)
        self.assertIn("v1.4.0", answer)
        old = self.diagnose(cluster, "--release", "volcano=v1.4.0")
        self.judge(old, "blocked", "scheduler-defect", upstream="volcano#2014")
        self.judge(self.diagnose(cluster, "--release", "volcano=v1.4.1"), "starts")

    def test_an_unknown_release_takes_the_nearest(self):
        job = self.check(submitted(job=vcjob(), release="v1.19.0"), "starts")
        self.assertIn("release-not-known", ids(job["warnings"]))

    def test_helm_names(self):
        config = scheduler_config(["predicates"])
        cluster = submitted(capped(2), job=vcjob(), helm="batch", config=config)
        self.check(cluster, "starts")
        cluster.stop("batch-scheduler")
        self.check(cluster, "blocked", "scheduler-down", object="Deployment/batch-scheduler")

    def test_a_file_stands_in_for_the_configuration(self):
        cluster = submitted(capped(2), job=vcjob())
        cluster.remove("ConfigMap")
        strict, lax = (json.loads(c) for c in (PROPORTION, scheduler_config(["predicates"])))
        self.judge(self.diagnose(cluster, "--scheduler-config", lax), "starts")
        job = self.diagnose(cluster, "--scheduler-config", strict)
        self.judge(job, "blocked", "queue-capability")

    def test_the_node_selector_flag_shrinks_the_cluster(self):
        cluster = submitted(job=vcjob(replicas=4), flags=["--node-selector=pool:batch"])
        cluster.add(node("batch-0", labels={"pool": "batch"}))
        self.check(cluster, "blocked", "cluster-overcommitted", resource=GPU)
        cluster.add(node("batch-1", labels={"pool": "batch"}))
        self.check(cluster, "starts")

    def test_the_scheduler_answers_to_another_name(self):
        cluster = submitted(flags=["--scheduler-name=batch"], phase="Inqueue")
        for pod in cluster.every("Pod"):
            pod["status"] = {"phase": "Pending"}
        self.check(cluster, "blocked", "scheduler-down", target="mpijob/train")
