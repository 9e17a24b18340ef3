"""Volcano's webhooks and scheduler configuration by release, with silent lookalikes."""

import yaml

from manifests import GPU, RuleTest, mpijob, queue, role, task, vcjob


def scheduler(*plugins, actions="enqueue, allocate", text=None):
    entries = [{"name": p} if isinstance(p, str) else p for p in ("gang", "predicates", *plugins)]
    text = text or yaml.safe_dump({"actions": actions, "tiers": [{"plugins": entries}]})
    metadata = {"name": "volcano-scheduler-configmap"}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "data": {"volcano-scheduler.conf": text},
    }


NEVER_FITS = "scheduling gang-exceeds-queue-capability"
HIERARCHY = scheduler({"name": "capacity", "enableHierarchy": True})


class Jobs(RuleTest):
    def test_counts(self):
        refused = "error webhook bad-vcjob-count"
        self.expect(refused, vcjob(task(minAvailable=3)))
        self.expect(refused, vcjob(maxRetry=-1), release="volcano=v1.9.0")
        self.expect("warning operator bad-vcjob-count", vcjob(minSuccess=3))
        self.expect(
            refused, vcjob(task(partitionPolicy={"totalPartitions": 2, "partitionSize": 2}))
        )
        partitioned = vcjob(
            task(minAvailable=2, partitionPolicy={"totalPartitions": 1, "partitionSize": 2})
        )
        self.silent(partitioned)
        self.expect(refused, partitioned, release="volcano=v1.15.0")

    def test_names(self):
        self.expect("error webhook bad-task", vcjob(task("Worker")), release="volcano=v1.9.0")
        self.expect("error webhook bad-job-name", vcjob(name="a" * 55))
        self.silent(vcjob(task(replicas=11), name="a" * 54))
        self.expect(
            "error pod bad-job-name", vcjob(task(replicas=11), name="a" * 54, plugins={"svc": []})
        )

    def test_mpi_plugin(self):
        tasks = (task("launcher", 1), task("node"))
        self.expect("error webhook bad-job-plugin", vcjob(*tasks, plugins={"mpi": []}))
        self.silent(vcjob(*tasks, plugins={"mpi": ["--master=launcher", "-worker", "node"]}))
        lonely = vcjob(*tasks, plugins={"mpi": ["--master=launcher"]})
        self.expect("error webhook bad-job-plugin", lonely, release="volcano=v1.14.4")
        self.expect(
            "error webhook bad-job-plugin", vcjob(plugins={"ray": []}), release="volcano=v1.12.4"
        )

    def test_a_plugin_with_no_value_is_dropped(self):
        self.expect("warning operator bad-job-plugin", vcjob(plugins={"ssh": None}))

    def test_policies(self):
        restart = {"action": "RestartJob"}
        for policies in (
            [{"exitCode": 0, **restart}],
            [{"exitCode": 3, **restart}] * 2,
            [{"exitCode": 3, "event": "PodFailed", **restart}],
            [{"event": "*", **restart}, {"event": "PodFailed", **restart}],
            [{"event": "OutOfSync", **restart}],
            [{"event": "PodFailed"}],
            [restart],
        ):
            self.expect("error webhook bad-lifecycle-policy", vcjob(policies=policies))
        repeated = [{"event": "PodFailed", "events": ["PodFailed"], **restart}]
        self.silent(vcjob(task(policies=repeated), policies=repeated))

    def test_numa_policy(self):
        pinned = {"topologyPolicy": "restricted"}
        self.expect(
            "error webhook bad-volcano-topology", vcjob(task(limits={"cpu": "1500m"}, **pinned))
        )
        self.silent(vcjob(task(limits={"cpu": 2}, **pinned)))

    def test_a_stored_job_has_the_name_of_its_claim(self):
        volumes = [{"mountPath": "/data", "volumeClaimName": "made", "volumeClaim": {}}]
        self.expect("error webhook bad-vcjob-volume", vcjob(volumes=volumes))
        self.silent(vcjob(volumes=volumes, meta={"uid": "1"}))

    def test_dependencies(self):
        after_worker, after_master = {"name": ["worker"]}, {"name": ["master"]}
        master = task("master", 1, dependsOn=after_worker)
        deadlock = "error scheduling task-waits-for-own-gang"
        self.expect(
            "error webhook bad-task-dependency", vcjob(master, task(dependsOn=after_master))
        )
        self.expect(deadlock, vcjob(master, task()))
        self.expect(deadlock, vcjob(master, task(replicas=4, minAvailable=2)))
        self.silent(vcjob(master, task(), minAvailable=2))
        self.silent(vcjob({**master, "minAvailable": 0}, task()))


class Queues(RuleTest):
    def test_own_amounts_by_release(self):
        refused = "error webhook queue-shares-out-of-order"
        omits_cpu = queue("research", capability={GPU: 8}, deserved={"cpu": 4})
        self.silent(omits_cpu)
        self.expect(refused, omits_cpu, release="volcano=v1.14.1")
        undeserved = queue("research", guarantee={"cpu": 4})
        self.expect(refused, undeserved)
        self.silent(undeserved, release="volcano=v1.13.3")

    def test_resource_names(self):
        for name in ("requests.cpu", "gpu", "storage"):
            self.expect(
                "warning scheduling unknown-quota-resource", queue("research", capability={name: 8})
            )
        self.silent(
            queue("research", capability={"rdma/hca": 4, "hugepages-2Mi": "1Gi", "pods": 9})
        )

    def test_capability_is_compared_with_the_nearest_ancestor_that_has_it(self):
        tree = (
            queue("top", capability={GPU: 8}),
            queue("middle", parent="top", capability={"cpu": 9}),
        )
        self.silent(*tree, queue("leaf", parent="middle", capability={GPU: 8}))
        leaf = queue("leaf", parent="middle", capability={GPU: 9})
        self.expect("error webhook child-capability-above-parent", *tree, leaf)

    def test_only_the_child_that_tips_the_sum_is_reported(self):
        children = [
            queue(name, parent="top", deserved={"cpu": 5}) for name in ("one", "two", "three")
        ]
        found = self.findings(queue("top", deserved={"cpu": 8}), *children)
        self.assertEqual([f["rule"] for f in found], ["children-shares-above-parent"])
        self.assertIn("deserve 10 cpu", found[0]["message"])

    def test_overlays_are_not_compared(self):
        parents = [queue("top", capability={"cpu": cpu}) for cpu in (8, 64)]
        self.silent(*parents, queue("leaf", parent="top", capability={"cpu": 32}))

    def test_parents(self):
        self.expect(
            "error webhook bad-queue-parent", queue("one", parent="two"), queue("two", parent="one")
        )
        chain = [queue(f"q{n}", parent=f"q{n - 1}" if n > 1 else "root") for n in range(1, 7)]
        self.silent(*chain[:5])
        self.expect("error webhook bad-queue-parent", *chain)
        self.silent(
            queue("physics-plasma", parent="physics"), queue("physics-optics", parent="physics")
        )
        self.expect(
            "warning scheduling near-miss-reference",
            queue("physics"),
            queue("plasma", parent="phisics"),
        )

    def test_idle_tree_stops_only_v1_11(self):
        tree = (
            queue("parent", parent="root", deserved={"cpu": 64, "memory": "128Gi", GPU: 8}),
            queue("left", parent="parent", deserved={"cpu": 32, "memory": "64Gi", GPU: 3}),
            queue("right", parent="parent", deserved={"cpu": 32, "memory": "64Gi", GPU: 4}),
        )
        self.expect(
            "warning scheduling queue-tree-stops-scheduler", *tree, release="volcano=v1.11.1"
        )
        self.expect(
            "error scheduling queue-tree-stops-scheduler",
            HIERARCHY,
            *tree,
            release="volcano=v1.11.1",
        )
        self.assertIn(
            "volcano#4227", self.findings(*tree, flags=["--release=volcano=v1.11.1"])[0]["message"]
        )
        self.silent(HIERARCHY, *tree, release="volcano=v1.12.2")

    def test_inconsistent_tree_before_the_webhook_checked_it(self):
        tree = (
            queue("top", capability={"cpu": 8}),
            queue("leaf", parent="top", capability={"cpu": 9}),
        )
        self.expect(
            "error scheduling queue-tree-stops-scheduler",
            HIERARCHY,
            *tree,
            release="volcano=v1.13.3",
        )

    def test_device_in_a_capability_on_v1_4_0(self):
        gpus = queue(
            "research", capability={"cpu": 8, "memory": "8Gi", "ephemeral-storage": "9Gi", GPU: 8}
        )
        self.expect(
            "warning scheduling capability-meets-volcano-defect", gpus, release="volcano=v1.4.0"
        )
        self.silent(gpus, release="volcano=v1.4.1")


class JobsInQueues(RuleTest):
    def test_parent_queue(self):
        tree = queue("physics"), queue("plasma", parent="physics")
        self.expect("error webhook queue-is-not-a-leaf", *tree, vcjob(queue="physics"))
        job = mpijob(policy={"queue": "physics"})
        self.expect("warning scheduling queue-is-not-a-leaf", *tree, job)
        self.expect("error scheduling queue-is-not-a-leaf", HIERARCHY, *tree, job, gang="volcano")

    def test_only_the_smallest_gang_must_fit(self):
        small = queue("imaging", capability={GPU: 8, "cpu": 0})
        workers = task(replicas=3, limits={GPU: 4, "cpu": 1})
        self.expect(
            "error scheduling gang-exceeds-queue-capability", small, vcjob(workers, queue="imaging")
        )
        self.silent(small, vcjob(workers, queue="imaging", minAvailable=2))
        job = mpijob(roles={"Worker": role(3, limits={GPU: 4})}, policy={"queue": "imaging"})
        self.expect("warning scheduling gang-exceeds-queue-capability", small, job)

    def test_unlisted_device_by_release(self):
        objects = (
            queue("imaging", capability={GPU: 8}),
            vcjob(task(limits={"rdma/hca": 1}), queue="imaging"),
        )
        self.silent(*objects, release="volcano=v1.8.2")
        self.expect(
            "error scheduling gang-exceeds-queue-capability", *objects, release="volcano=v1.8.1"
        )

    def test_v1_4_loses_a_device_that_the_capability_omits(self):
        plain = queue("imaging", capability={"cpu": 64, "memory": "256Gi"})
        job = vcjob(task(limits={GPU: 1, "cpu": 1}), queue="imaging")
        for release in ("volcano=v1.4.0", "volcano=v1.4.1"):
            self.expect(f"warning {NEVER_FITS}", plain, job, release=release)
            self.silent(plain, vcjob(task(limits={"cpu": 1}), queue="imaging"), release=release)
        self.silent(plain, job, release="volcano=v1.5.0")

    def test_a_parent_limits_only_where_there_is_a_tree(self):
        tree = queue("physics", capability={GPU: 2}), queue("plasma", parent="physics")
        job = vcjob(task(limits={GPU: 2}), queue="plasma")
        self.expect(f"warning {NEVER_FITS}", *tree, job)
        self.expect(f"error {NEVER_FITS}", HIERARCHY, *tree, job)
        self.silent(HIERARCHY, *tree, vcjob(task(limits={GPU: 1}), queue="plasma"))

    def test_the_root_queue_limits_the_queues_that_name_no_parent(self):
        objects = HIERARCHY, queue("root", capability={GPU: 2}), queue("imaging")
        job = vcjob(task(limits={GPU: 2}), queue="imaging")
        self.expect(f"error {NEVER_FITS}", *objects, job, release="volcano=v1.13.1")

    def test_a_huge_gang_is_not_taken_pod_by_pod(self):
        job = vcjob(task(replicas=2**31 - 1, limits={GPU: 1}), queue="imaging")
        self.expect(f"error {NEVER_FITS}", queue("imaging", capability={GPU: 8}), job)

    def test_sibling_names_are_no_slips(self):
        for defined, named in (
            ("team-a", "team-b"),
            ("gpu-jobs", "cpu-jobs"),
            ("a100", "h100"),
            ("default-gpu", "default"),
        ):
            self.silent(queue(defined), vcjob(queue=named))
        self.expect(
            "warning scheduling near-miss-reference", queue("research"), vcjob(queue="reserch")
        )


class Configuration(RuleTest):
    def test_refused(self):
        for config in (
            scheduler(text="actions: [enqueue\n"),
            scheduler(actions=["enqueue", "allocate"]),
            scheduler(actions="enqueue, allocate,"),
            scheduler(actions="enqueue allocate"),
            scheduler(text="actions: allocate\ntiers:\n- plugins: [gang]\n"),
            scheduler({"name": "drf", "enableHierarchy": True}, "proportion"),
            scheduler({"name": "drf", "enablePreemptable": "false"}),
        ):
            self.expect("error scheduling bad-scheduler-config", config)

    def test_ignored(self):
        ignored = "warning scheduling ignored-scheduler-setting"
        self.expect(ignored, scheduler("proportions"))
        self.expect(ignored, scheduler("capacity"), release="volcano=v1.8.2")
        self.expect(ignored, scheduler({"name": "proportion", "enableOverused": False}))
        self.expect(
            ignored, scheduler({"name": "capacity", "arguments": {"enableHierarchy": True}})
        )
        self.expect(
            ignored, scheduler({"name": "overcommit", "arguments": {"overcommit-factor": 0.8}})
        )
        self.silent(scheduler({"name": "overcommit", "arguments": {"overcommit-factor": 1.0}}))
        self.expect("note scheduling ignored-scheduler-setting", scheduler("volcano-npu_v6"))

    def test_enqueue_is_needed_only_by_old_releases(self):
        config = scheduler("proportion", actions="allocate")
        self.silent(config)
        self.expect(
            "error scheduling incomplete-scheduler-config", config, release="volcano=v1.6.0"
        )

    def test_queues_against_the_plugins(self):
        unread = "warning scheduling queue-field-needs-plugin"
        self.expect(unread, scheduler("capacity"), queue("plasma", parent="physics"))
        self.expect(unread, scheduler("proportion", "nodegroup"), queue("research"))
        self.silent(
            scheduler("proportion"), queue("research", deserved={"cpu": 8}, guarantee={"cpu": 8})
        )
