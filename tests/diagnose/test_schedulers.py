"""Volcano's schedulers: how many there are, what their flags do, and what stops them."""

import json
import tempfile
from pathlib import Path

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    PROPORTION,
    STOCK_TIER,
    amounts,
    batch_job,
    mpijob,
    queue,
    scheduler_config,
    task,
    template,
    vcjob,
)
from scenario import Scenario, checked_commands, ids


def add_scheduler(cluster, *flags, release="v1.15.1", config=PROPORTION, name="batch"):
    path = "/volcano.scheduler/volcano-scheduler.conf"
    return cluster.deploy(
        f"{name}-scheduler",
        "volcano-system",
        f"volcanosh/vc-scheduler:{release}",
        [f"--scheduler-conf={path}", f"--scheduler-name={name}", *flags],
        config=(f"{name}-configmap", path, config),
    )


def container_of(cluster, deployment):
    return cluster.get("Deployment", deployment)["spec"]["template"]["spec"]["containers"][0]


def pool(cluster, *nodes):
    for name in nodes:
        cluster.get("Node", name)["metadata"]["labels"]["pool"] = "batch"
    return cluster


def with_plugin(name, arguments):
    others = [plugin for plugin in STOCK_TIER if plugin != name]
    return scheduler_config([*others, {"name": name, "arguments": arguments}])


class SeveralSchedulers(Scenario):
    def setUp(self):
        self.cluster = volcano_cluster()
        self.stock, self.batch = vcjob(), vcjob(schedulerName="batch")

    def test_each_serves_its_own_name(self):
        add_scheduler(self.cluster)
        self.predict(self.cluster, self.stock, "starts")
        self.predict(self.cluster, self.batch, "starts")
        job = self.predict(self.cluster, vcjob(schedulerName="bacth"), "blocked", "scheduler-down")
        self.assertIn("answer to volcano and batch", json.dumps(job))
        self.assertIn('"batch"', checked_commands(job)[0])

    def test_one_that_is_down_stops_only_its_own_jobs(self):
        for down, up in (("batch", "volcano"), ("volcano", "batch")):
            cluster = volcano_cluster()
            add_scheduler(cluster)
            cluster.stop(f"{down}-scheduler")
            self.predict(cluster, vcjob(schedulerName=up), "starts")
            held, named = vcjob(schedulerName=down), f"Deployment/{down}-scheduler"
            self.predict(cluster, held, "blocked", "scheduler-down", object=named)

    def test_each_has_its_own_configuration(self):
        self.cluster.get("Queue", "research")["spec"]["capability"] = amounts(gpu=2)
        add_scheduler(self.cluster, config=scheduler_config(["predicates"]))
        self.predict(self.cluster, self.batch, "starts")
        self.predict(self.cluster, self.stock, "blocked", "queue-capability")

    def test_each_has_its_own_release(self):
        self.cluster.get("Queue", "research")["spec"]["capability"] = amounts(gpu=8)
        add_scheduler(self.cluster, release="v1.4.1")
        self.predict(self.cluster, self.stock, "starts")
        job = self.predict(
            self.cluster, self.batch, "blocked", "scheduler-defect", upstream="volcano#1851"
        )
        self.assertIn("fixed in v1.5.0", job["causes"][0]["message"])

    def test_any_of_them_may_enqueue_a_group(self):
        large = vcjob(replicas=4, schedulerName="batch")
        add_scheduler(pool(self.cluster, "gpu-0"), "--node-selector=pool:batch")
        job = self.ask(self.cluster.snapshot(), "-f", large)
        self.assertEqual([job["verdict"], job["causes"][0]["stage"]], ["blocked", "allocate"])
        self.assertIn("nodes-too-small", ids(job["causes"]))
        self.cluster.stop("volcano-scheduler")
        self.predict(self.cluster, large, "blocked", "cluster-overcommitted", stage="enqueue")

    def test_of_two_with_one_name_either_may_place_it(self):
        cluster = pool(volcano_cluster(flags=["--node-selector=pool:batch"]))
        add_scheduler(cluster, "--scheduler-name=volcano")
        self.predict(cluster, self.stock, "starts")
        pool(cluster, "gpu-0").occupy("gpu-1", "gpu-2", "gpu-3", ends=True)
        answer = self.ask(cluster.snapshot(), "-f", vcjob(replicas=4))
        self.assertEqual(answer["verdict"], "waiting")

    def test_an_old_install_that_is_scaled_down_stops_nothing(self):
        old = add_scheduler(self.cluster, "--scheduler-name=volcano", release="v1.9.0")
        old["spec"]["replicas"], old["status"] = 0, {}
        self.cluster.items.reverse()
        self.predict(self.cluster, self.stock, "starts")

    def test_explain_shows_the_sums_of_each(self):
        add_scheduler(pool(self.cluster, "gpu-0"), "--node-selector=pool:batch")
        answer = self.document("explain", "queue/research", "--from", self.cluster.snapshot())
        (other,) = answer["otherSchedulers"]
        self.assertEqual(other["names"], ["batch"])
        limits = [each["queues"][0]["realCapability"][GPU] for each in (answer, other)]
        self.assertEqual(limits, [16, 4])


class SchedulerNames(Scenario):
    def test_several_names_need_v1_7(self):
        flags = ["--scheduler-name=batch", "--scheduler-name", "volcano"]
        job = vcjob(schedulerName="batch")
        self.predict(volcano_cluster(flags=flags, release="v1.7.0"), job, "starts")
        old = volcano_cluster(flags=flags, release="v1.6.0")
        self.predict(old, job, "blocked", "scheduler-down")

    def test_the_controller_groups_only_pods_of_its_own_names(self):
        cluster = volcano_cluster(flags=["--scheduler-name=batch"])
        job = batch_job(pod=template(schedulerName="batch"))
        controller = "Deployment/volcano-controllers"
        answer = self.predict(cluster, job, "blocked", "operator-not-watching", object=controller)
        (command,) = answer["fixes"][0]["commands"]
        self.assertRegex(command, "--scheduler-name=volcano.*--scheduler-name=batch")
        container_of(cluster, "volcano-controllers")["args"] = ["--scheduler-name=batch"]
        self.predict(cluster, job, "starts")

    def test_the_webhook_names_the_scheduler_of_a_job_that_names_none(self):
        cluster, job = volcano_cluster(flags=["--scheduler-name=batch"]), vcjob()
        del job["spec"]["schedulerName"]
        self.predict(cluster, job, "blocked", "scheduler-down")
        image = "volcanosh/vc-webhook-manager:v1.15.1"
        cluster.deploy("volcano-admission", "volcano-system", image, ["--scheduler-name=batch"])
        self.predict(cluster, job, "starts")


class NodeSelector(Scenario):
    def test_no_node_matches(self):
        cluster = volcano_cluster(flags=["--node-selector=pool:batch"])
        job = self.predict(cluster, vcjob(), "blocked", "no-matching-node")
        self.assertIn("--node-selector=pool:batch", job["causes"][0]["message"])

    def test_any_item_selects_and_a_malformed_one_is_passed_over(self):
        for selector in ("zone:a, pool: batch", "pool=other", "pool:"):
            cluster = pool(volcano_cluster(flags=[f"--node-selector={selector}"]), "gpu-0")
            self.predict(cluster, vcjob(), "starts")

    def test_lint_finds_an_item_that_is_passed_over(self):
        for selector, rules in (("pool:batch", []), ("pool=batch", ["ignored-scheduler-setting"])):
            cluster = volcano_cluster(flags=[f"--node-selector={selector}"])
            findings = self.document("lint", cluster.get("Deployment", "volcano-scheduler"))
            self.assertEqual([finding["rule"] for finding in findings["findings"]], rules)

    def test_a_shortage_says_which_nodes_count(self):
        cluster = pool(volcano_cluster(flags=["--node-selector=pool:batch"]), "gpu-0")
        job = self.predict(cluster, vcjob(replicas=4), "blocked", "cluster-overcommitted")
        said = "with --node-selector=pool:batch, the scheduler counts only 1 of the 4 nodes"
        self.assertIn(said, job["causes"][0]["details"])

    def test_the_nodes_that_suit_are_not_selected(self):
        cluster = pool(volcano_cluster(flags=["--node-selector=pool:batch"]), "gpu-0")
        pinned = template(nodeSelector={"kubernetes.io/hostname": "gpu-3"})
        job = self.predict(cluster, vcjob(pod=pinned), "blocked", "no-matching-node")
        self.assertIn("outside the scheduler's --node-selector", job["causes"][0]["message"])


class DefaultQueue(Scenario):
    def cluster(self, release):
        limited = queue(capability=amounts(64, 256, 2))
        return volcano_cluster(limited, release=release, flags=["--default-queue=research"])

    def test_a_new_group_is_stored_with_default_from_v1_7(self):
        self.predict(self.cluster("v1.6.0"), mpijob(), "blocked", "queue-capability")
        self.predict(self.cluster("v1.7.0"), mpijob(), "starts")
        self.predict(self.cluster("v1.15.1"), mpijob(), "starts")

    def test_the_flag_keeps_the_queue_default_from_being_made(self):
        cluster = self.cluster("v1.15.1")
        cluster.remove("Queue", "default")
        job = self.predict(cluster, mpijob(), "blocked", "queue-missing", object="Queue/default")
        self.assertIn("--default-queue=research", job["causes"][0]["details"][0])

    def test_it_takes_a_group_that_was_stored_with_no_queue(self):
        cluster = self.cluster("v1.15.1")
        cluster.submit(mpijob())
        del cluster.get("PodGroup", "train")["spec"]["queue"]
        self.check(cluster, "blocked", "queue-capability", object="Queue/research")


class StatefulSet(Scenario):
    def cluster(self, **variables):
        cluster = volcano_cluster(queue(capability=amounts(gpu=4)))
        environment = [{"name": name, "value": value} for name, value in variables.items()]
        container_of(cluster, "volcano-scheduler")["env"] = environment
        cluster.get("Deployment", "volcano-scheduler")["kind"] = "StatefulSet"
        return cluster

    def test_it_is_read_as_a_deployment_is(self):
        cluster = self.cluster()
        self.predict(cluster, vcjob(), "starts")
        self.predict(cluster, vcjob(replicas=3), "blocked", "queue-capability")
        cluster.get("StatefulSet", "volcano-scheduler")["status"] = {"replicas": 1}
        named = "StatefulSet/volcano-scheduler"
        job = self.predict(cluster, vcjob(), "blocked", "scheduler-down", object=named)
        self.assertIn("statefulsets.apps/volcano-scheduler", job["fixes"][0]["commands"][0])

    def test_replicas_that_share_out_the_nodes_are_not_modelled(self):
        cluster = self.cluster(MULTI_SCHEDULER_ENABLE="true", SCHEDULER_NUM="3")
        self.assertIn("sharding", self.predict(cluster, vcjob(), "unknown")["unread"][0])
        alone = self.cluster(MULTI_SCHEDULER_ENABLE="true", SCHEDULER_NUM="1")
        self.predict(alone, vcjob(), "starts")

    def test_only_a_refusal_to_list_them_casts_doubt(self):
        cluster = Cluster().mpi_operator()
        job = mpijob(worker=template(schedulerName="batch"))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "saved.json")
            self.document("diagnose", "-A", "--from", cluster.snapshot(), "--save", path)
            saved = json.loads(path.read_text())
        del saved["snapshot"]["kinds"]["statefulsets.apps"]
        self.judge(self.ask(saved, "-f", job), "blocked", "scheduler-down")
        refused = {"extent": "unread", "reason": "forbidden"}
        saved["snapshot"]["kinds"]["statefulsets.apps"] = refused
        answer = self.judge(self.ask(saved, "-f", job), "unknown", "scheduler-down")
        self.assertEqual(answer["unread"], ["statefulsets.apps (forbidden)"])


class PluginArguments(Scenario):
    FATAL = (
        ("resource-strategy-fit", {"resourceStrategyFitWeight": "10"}, "v1.13.0", "v1.12.4"),
        ("resource-strategy-fit", {"resources": {"cpu": {"Weight": "1"}}}, "v1.15.1", "v1.12.4"),
        ("resource-strategy-fit", {"sra": {"resources": [GPU]}}, "v1.15.1", "v1.12.4"),
        ("extender", {"extender.managedResources": GPU}, "v1.13.0", "v1.12.4"),
        ("tdm", {"tdm.evict.period": 60}, "v1.6.0", "v1.5.1"),
        ("rescheduling", {"metricsPeriod": 5}, "v1.8.0", "v1.7.0"),
        ("deviceshare", {"deviceshare.SchedulePolicy": ["binpack"]}, "v1.12.4", "v1.13.0"),
        ("predicates", {"dynamicresources.filterTimeoutSeconds": "5"}, "v1.15.1", "v1.14.4"),
    )

    def lint(self, cluster, release):
        config = cluster.get("ConfigMap", "volcano-scheduler-configmap")
        answer = self.document("lint", config, "--release", f"volcano={release}")
        return [finding["rule"] for finding in answer["findings"]]

    def test_a_wrong_type_stops_the_releases_that_insist_on_it(self):
        for plugin, arguments, strict, lenient in self.FATAL:
            with self.subTest(arguments):
                cluster = volcano_cluster(release=strict, config=with_plugin(plugin, arguments))
                job = self.predict(cluster, vcjob(), "blocked", "scheduler-down")
                self.assertIn(next(iter(arguments)), job["causes"][0]["message"])
                self.assertEqual(self.lint(cluster, strict), ["fatal-plugin-argument"])
                other = self.ask(cluster.snapshot(), "-f", vcjob(), f"--release=volcano={lenient}")
                self.assertEqual(other["causes"], [])
                self.assertNotIn("fatal-plugin-argument", self.lint(cluster, lenient))

    def test_what_the_decoder_takes_is_no_fault(self):
        arguments = {"resourceStrategyFitWeight": 1.5, "resources": {"cpu": None}, "sra": None}
        cluster = volcano_cluster(config=with_plugin("resource-strategy-fit", arguments))
        self.predict(cluster, vcjob(), "starts")
        self.assertEqual(self.lint(cluster, "v1.15.1"), [])

    def test_two_ways_to_share_a_gpu(self):
        arguments = {"deviceshare.GPUSharingEnable": True, "deviceshare.VGPUEnable": True}
        cluster = volcano_cluster(config=with_plugin("deviceshare", arguments))
        self.predict(cluster, vcjob(), "blocked", "scheduler-down")

    def test_one_that_is_read_at_start_up_spares_a_scheduler_that_runs(self):
        cluster = volcano_cluster(config=with_plugin("predicates", {"volumebinding.weight": "1"}))
        self.predict(cluster, vcjob(), "unknown", "scheduler-down")
        cluster.stop("volcano-scheduler")
        job = self.predict(cluster, vcjob(), "blocked", "scheduler-down")
        self.assertIn("volumebinding.weight is a string", job["causes"][0]["message"])

    def test_a_quoted_flag_counts_from_v1_15(self):
        config = with_plugin("predicates", {"predicate.NodeAffinityEnable": "false"})
        job = vcjob(pod=template(nodeSelector={"pool": "none"}))
        self.predict(volcano_cluster(config=config), job, "starts")
        old = volcano_cluster(config=config, release="v1.14.4")
        self.predict(old, job, "blocked", "no-matching-node")
        self.assertEqual(self.lint(old, "v1.14.4"), ["ignored-scheduler-setting"])

    def test_a_quoted_switch_makes_the_whole_text_unreadable(self):
        config = scheduler_config([{"name": "predicates", "enablePredicate": "false"}])
        job = self.predict(volcano_cluster(config=config), vcjob(), "starts")
        self.assertIn("scheduler-config-refused", ids(job["warnings"]))
        strict = volcano_cluster(config=config, flags=["--disable-default-scheduler-config"])
        self.predict(strict, vcjob(), "blocked", "scheduler-down")


class TaskMinimums(Scenario):
    def job(self, minimum):
        nowhere = template(gpu=1, nodeSelector={"pool": "none"})
        return vcjob(tasks=[task("worker", 2), task("ps", 1, nowhere)], minAvailable=minimum)

    def test_a_lower_minimum_of_the_job_voids_them(self):
        job = self.predict(volcano_cluster(), self.job(2), "starts")
        self.assertIn("task-minimums-ignored", ids(job["warnings"]))
        findings = self.document("lint", self.job(2))["findings"]
        self.assertIn("ignored-min-task-member", [finding["rule"] for finding in findings])

    def test_their_sum_keeps_them(self):
        job = self.predict(volcano_cluster(), self.job(3), "blocked", "no-matching-node")
        self.assertEqual(job["warnings"], [])

    def test_one_task_that_states_no_minimum_of_its_own_loses_nothing(self):
        job = self.predict(volcano_cluster(), vcjob(replicas=4, minAvailable=2), "starts")
        self.assertEqual(job["warnings"], [])
