"""ResourceClaims, under kube-scheduler and Volcano."""

import json

from claim_objects import (
    DRIVER,
    attribute,
    claim_template,
    claiming,
    device_claim,
    device_class,
    device_slice,
    devices,
    memory_of_at_least,
    only_on,
    selectors,
    taint_rule,
)
from cluster_builder import PROPORTION, Cluster, volcano_cluster
from cluster_objects import GPU, manifest, mpijob, priority_class, task, template, vcjob
from kueue_builder import job as queued_job
from kueue_builder import kueue_cluster
from scenario import Scenario, checked_commands

TEMPLATE = "ResourceClaimTemplate/gpus"
IS_H100 = attribute("model") + " == 'H100'"


def equipped(*objects, cluster=None):
    """Four H100s on gpu-0 and on gpu-1, and four A100s on gpu-2."""
    cluster = cluster or Cluster().mpi_operator()
    slices = [device_slice(name, model="H100", nvlink="yes") for name in ("gpu-0", "gpu-1")]
    cluster.add(device_class(), *slices, device_slice("gpu-2", memory="40Gi", model="A100"))
    cluster.add(*objects)
    return cluster


def hold(cluster, node, count=4, ends=True, name=None):
    """A pod whose claim has the first devices of the node. It is elsewhere unless that is named."""
    namespace, name = ("ml", name) if name else ("default", f"on-{node}")
    results = [{"driver": DRIVER, "pool": node, "device": f"gpu-{i}"} for i in range(count)]
    allocation = {"devices": {"results": results}, "nodeSelector": only_on(node)}
    status = {"allocation": allocation, "reservedFor": [{"resource": "pods", "name": name}]}
    cluster.add(device_claim(devices(count), name=name, namespace=namespace) | {"status": status})
    source = claiming(name, shared=True, restartPolicy="Never" if ends else "Always")
    cluster.pod(name, source, on=node, namespace=namespace)
    return cluster


class Claims(Scenario):
    def expect(self, cluster, verdict, cause=None, workers=2, worker=None, **fields):
        job = mpijob(workers=workers, worker=worker or claiming())
        return self.predict(cluster, job, verdict, cause, **fields)

    def message(self, cluster, cause="no-matching-device"):
        return self.expect(cluster, "blocked", cause)["causes"][0]["message"]

    def test_a_submitted_job_in_every_view(self):
        cluster = equipped(claim_template(devices(2, memory_of_at_least("80Gi"))))
        cluster.submit(mpijob(worker=claiming()))
        job = self.check(cluster, "blocked", "no-matching-device", object=TEMPLATE)
        self.assertIn("asks for 80Gi; these have 81559Mi and 40Gi", job["causes"][0]["message"])

    def test_the_clause_that_the_nearest_devices_fail_is_named(self):
        both = f"{IS_H100} && {memory_of_at_least('141Gi')}"
        said = self.message(equipped(claim_template(devices(1, both))))
        self.assertTrue(said.endswith("asks for 141Gi; these have 81559Mi"), said)

    def test_what_is_missing_is_named(self):
        self.expect(equipped(), "blocked", "claim-missing", object=TEMPLATE)
        shared = claiming(shared=True)
        cluster = equipped(claim_template())
        self.expect(cluster, "blocked", "claim-missing", worker=shared, object="ResourceClaim/gpus")
        spare = claim_template([devices(), devices(deviceClassName="tpu")])
        self.expect(equipped(spare), "blocked", "claim-missing", object="DeviceClass/tpu")

    def test_a_misspelt_template_gets_a_checked_fix(self):
        cluster = equipped(claim_template(name="h100-gpus"))
        cluster.submit(mpijob(worker=claiming("h100-gpu")))
        job = self.judge(self.diagnose(cluster), "blocked", "claim-missing")
        self.assertIn("h100-gpus", "".join(checked_commands(job)))

    def test_a_pod_needs_no_template_once_it_has_its_claim(self):
        cluster = equipped(device_claim(name="made"))
        cluster.submit(mpijob(workers=1, worker=claiming()))
        (worker,) = cluster.every("Pod", "train-worker")
        worker["status"]["resourceClaimStatuses"] = [{"name": "gpu", "resourceClaimName": "made"}]
        self.judge(self.diagnose(cluster), "starts")

    def test_devices_are_counted_by_node(self):
        cluster = equipped(claim_template(devices(3)))
        self.expect(cluster, "starts", workers=3)
        self.expect(cluster, "blocked", "nodes-too-small", workers=4, resource=DRIVER)

    def test_holders_decide_between_waiting_and_blocked(self):
        for ends, verdict in ((True, "waiting"), (False, "blocked")):
            cluster = hold(equipped(claim_template(devices(4, IS_H100))), "gpu-0", 1, ends)
            job = self.expect(cluster, verdict, "devices-taken", holder="on-gpu-0")
        self.assertIn("default/on-gpu-0", json.dumps(job["causes"][0]))

    def test_a_job_that_is_ahead_takes_them_first(self):
        cluster = equipped(claim_template(devices(4, IS_H100)))
        cluster.submit(mpijob("first", worker=claiming()))
        self.expect(cluster, "waiting", "devices-taken", holder="first")

    def test_no_pod_is_preempted_for_its_devices(self):
        cluster = equipped(claim_template(devices(4, IS_H100)), priority_class("high", 1000))
        worker = claiming(priorityClassName="high")
        job = self.expect(hold(cluster, "gpu-0"), "waiting", "devices-taken", worker=worker)
        self.assertEqual(job["evicts"], [])

    def test_volcano_evicts_no_pod_for_its_devices(self):
        cluster = volcano_cluster(config=PROPORTION.replace("backfill", "preempt, backfill"))
        equipped(claim_template(devices(4, IS_H100)), priority_class("high", 1000), cluster=cluster)
        cluster.run(
            vcjob("low", tasks=[task(pod=claiming(cpu=20), minAvailable=0)]), on=["gpu-0", "gpu-1"]
        )
        job = vcjob(pod=claiming(cpu=20), priorityClassName="high")
        self.predict(cluster, job, "waiting", "devices-taken", holder="low")
        job = vcjob(replicas=4, pod=template(0, 20), priorityClassName="high")
        self.assertTrue(self.predict(cluster, job, "starts")["evicts"])

    def test_a_node_that_is_full_is_not_blamed_on_devices(self):
        cluster = equipped(claim_template(devices(1, IS_H100)))
        cluster.pod("busy", template(0, 20, restartPolicy="Never"), on="gpu-0")
        self.expect(cluster, "waiting", "nodes-full", worker=claiming(cpu=20))

    def test_devices_on_tainted_nodes_are_a_matter_of_nodes(self):
        cluster = equipped(claim_template())
        for node in cluster.every("Node")[:3]:
            node["spec"]["taints"] = [{"key": "gpu", "effect": "NoSchedule"}]
        self.assertIn("tolerate", self.message(cluster, "no-matching-node"))

    def test_alternatives_and_requests_that_overlap(self):
        options = [devices(1, memory_of_at_least("141Gi")), devices(2)]
        self.expect(equipped(claim_template(options)), "starts", workers=6)
        overlapping = claim_template(devices(2), devices(2, attribute("numa") + " == 0"))
        self.expect(equipped(overlapping), "starts", workers=3)

    def test_all_devices_means_none_may_be_held(self):
        cluster = hold(equipped(claim_template(devices(None, IS_H100))), "gpu-0", 1)
        self.expect(cluster, "starts", workers=1)
        self.expect(cluster, "waiting", "devices-taken")

    def test_constraints(self):
        same = [{"matchAttribute": f"{DRIVER}/numa"}]
        self.expect(equipped(claim_template(constraints=same)), "starts", workers=6)
        said = self.message(equipped(claim_template(devices(3), constraints=same)))
        self.assertIn(f"the same {DRIVER}/numa", said)

    def test_pods_that_share_a_claim_share_its_node(self):
        cluster, large = equipped(device_claim(devices(4))), claiming(shared=True, cpu=20)
        self.expect(cluster, "starts", workers=5, worker=claiming(shared=True))
        self.expect(cluster, "blocked", "nodes-too-small", worker=large)
        cluster = hold(equipped(), "gpu-0", name="gpus")
        self.expect(cluster, "starts", worker=claiming(shared=True))
        self.expect(cluster, "waiting", "devices-taken", 1, claiming(shared=True, cpu=30))

    def test_a_device_that_every_node_reaches_is_given_once(self):
        cluster = Cluster().mpi_operator()
        cluster.add(device_class(), device_slice(None), claim_template())
        self.expect(cluster, "starts", worker=claiming(cpu=20))
        self.expect(cluster, "blocked", "nodes-too-small", 3, claiming(cpu=20))

    def test_only_a_pools_latest_generation_counts(self):
        cluster = equipped(claim_template(devices(4, IS_H100)))
        cluster.add(device_slice("gpu-0", 3, generation=2, model="H100"))
        self.expect(cluster, "blocked", "nodes-too-small")

    def test_tainted_devices(self):
        cluster, taint = Cluster().mpi_operator(), {"key": "ecc", "effect": "NoSchedule"}
        cluster.add(device_class(), device_slice("gpu-0", more={"taints": [taint]}))
        tolerant = claim_template(devices(tolerations=[taint]), name="tolerant")
        cluster.add(claim_template(), tolerant)
        self.assertIn("ecc:NoSchedule", self.message(cluster))
        self.expect(cluster, "starts", worker=claiming("tolerant"))

    def test_a_taint_rule_bars_the_devices_that_it_selects(self):
        tolerant = claim_template(devices(4, tolerations=[{"key": "repair"}]), name="tolerant")
        for selector, nodes_left in (
            ({"driver": DRIVER}, 0),
            ({"driver": "other.example.com"}, 3),
            ({"pool": "gpu-1"}, 2),
            ({"pool": "gpu-1", "device": "gpu-9"}, 3),
            ({"deviceClassName": DRIVER}, 0),
            ({"deviceClassName": "absent"}, 3),
            ({"selectors": selectors(IS_H100)}, 1),
        ):
            with self.subTest(selector):
                cluster = equipped(claim_template(devices(4)), tolerant, taint_rule(selector))
                self.expect(cluster, "starts", workers=3, worker=claiming("tolerant"))
                if not nodes_left:
                    self.assertIn('of DeviceTaintRule "host-repair"', self.message(cluster))
                    continue
                self.expect(cluster, "starts", workers=nodes_left)
                self.expect(cluster, "blocked", "nodes-too-small", workers=nodes_left + 1)

    def test_a_taint_rule_that_only_informs_or_cannot_be_told(self):
        informing = taint_rule({"driver": DRIVER}, effect="None")
        self.expect(equipped(claim_template(), informing), "starts")
        for selector in ({"selectors": selectors("device.driver.unheardOf()")}, None):
            job = self.expect(equipped(claim_template(), taint_rule(selector)), "unknown")
            self.assertIn("host-repair", job["unread"][0])

    def test_a_shortage_of_what_a_class_supplies_is_not_certain(self):
        def cluster(base, **spec):
            base.add(device_class(**spec), device_slice("gpu-0", 8))
            return base

        for name, base in (
            ("kube", lambda: Cluster().mpi_operator()),
            ("volcano", volcano_cluster),
        ):
            with self.subTest(name):
                self.expect(cluster(base()), "blocked", "nodes-too-small", 1, template(8))
                backed = cluster(base(), extendedResourceName=GPU)
                job = self.expect(backed, "unknown", None, 1, template(8))
                self.assertEqual(job["causes"], [])
                self.assertIn(f'{GPU} that DeviceClass "{DRIVER}" supplies', job["unread"][0])
                self.expect(backed, "starts", worker=template(4))
                self.expect(backed, "blocked", "nodes-too-small", 1, template(1, cpu=64))
                by_name = template(0, more={f"deviceclass.resource.kubernetes.io/{DRIVER}": "1"})
                self.expect(cluster(base()), "unknown", worker=by_name)

    def test_a_kueue_that_judges_claims_leaves_the_answer_open(self):
        ignoring = {"KueueDRAIntegration": False, "KueueDRARejectWorkloadsWhenDRADisabled": False}
        for release, gates, verdict in (
            ("v0.17.0", {}, "starts"),
            ("v0.17.0", {"DynamicResourceAllocation": True}, "unknown"),
            ("v0.18.0", {}, "unknown"),
            ("v0.19.2", {"KueueDRAIntegration": False}, "unknown"),
            ("v0.19.2", ignoring, "starts"),
        ):
            with self.subTest(release=release, gates=gates):
                base = equipped(claim_template())
                cluster = kueue_cluster(base=base, release=release, featureGates=gates)
                self.predict(cluster, queued_job(worker=claiming()), verdict)
                self.predict(cluster, queued_job(), "starts")

    def test_a_selector_that_fails_on_any_device(self):
        cluster = equipped(claim_template(devices(1, attribute("nvlink") + " == 'yes'")))
        self.assertIn('gpu-2 with "no such key: nvlink"', self.message(cluster))

    def test_a_quota_on_devices(self):
        def quota(hard, used):
            name = f"{DRIVER}.deviceclass.resource.k8s.io/devices"
            fields = {"spec": {"hard": {name: hard}}, "status": {"used": {name: used}}}
            return manifest("v1", "ResourceQuota", "gpus", "ml", **fields)

        self.expect(equipped(claim_template(), quota("4", "0")), "starts")
        job = self.expect(equipped(claim_template(), quota("3", "0")), "blocked", "namespace-quota")
        self.assertIn('"4"', "".join(checked_commands(job)))
        cluster = equipped(claim_template(), quota("4", "2"), device_claim(name="made"))
        other = cluster.pod("other", claiming(restartPolicy="Never"), on="gpu-0")
        other["status"]["resourceClaimStatuses"] = [{"name": "gpu", "resourceClaimName": "made"}]
        self.expect(cluster, "waiting", "namespace-quota", holder="other")

    def test_what_is_not_modelled_is_unknown(self):
        outside = claim_template(devices(1, attribute("model") + ".charAt(0) == 'H'"))
        self.assertIn("selector", self.expect(equipped(outside), "unknown")["unread"][0])
        parts = device_slice("gpu-3", more={"consumesCounters": [{"counterSet": "gpu"}]})
        job = self.expect(equipped(parts, claim_template()), "unknown")
        self.assertIn("partitions", job["unread"][0])

    def test_saving_drops_parameters_and_what_looks_like_a_key(self):
        uuid = "GPU-8f6b1c2e-77aa-4d0b-9c31-5e2f0a9d41b7"
        chosen = claim_template(devices(1, f"{attribute('model')} == '{uuid}'"))
        opaque = {"driver": DRIVER, "parameters": {"licence": "hunter2"}}
        chosen["spec"]["spec"]["devices"]["config"] = [{"opaque": opaque}]
        saved = self.saved_without(equipped(chosen))
        self.assertNotIn("hunter2", json.dumps(saved))
        self.judge(self.ask(saved, "-f", mpijob(worker=claiming())), "unknown")

    def test_v1beta1_has_another_layout(self):
        cluster = equipped(claim_template(devices(4, IS_H100)))
        for item in cluster.every("ResourceSlice"):
            item["spec"]["devices"] = [
                {"name": device.pop("name"), "basic": device} for device in item["spec"]["devices"]
            ]
        (request,) = cluster.items[-1]["spec"]["spec"]["devices"]["requests"]
        request |= request.pop("exactly")
        for item in cluster.items:
            item["apiVersion"] = item["apiVersion"].replace(
                "resource.k8s.io/v1", "resource.k8s.io/v1beta1"
            )
        self.expect(cluster, "starts")
        self.expect(cluster, "blocked", "nodes-too-small", workers=3)

    def test_volcano_allocates_them_only_in_some_releases_and_settings(self):
        argument = '"predicates", "arguments": {"predicate.DynamicResourceAllocationEnable": true}'
        opted_in = PROPORTION.replace('"predicates"', argument)
        gate = ["--feature-gates=DynamicResourceAllocation=true"]
        for release, options, allocates in (
            ("v1.15.1", {}, True),
            ("v1.14.0", {}, False),
            ("v1.14.0", {"config": opted_in}, True),
            ("v1.12.1", {"config": opted_in}, False),
            ("v1.12.1", {"config": opted_in, "flags": gate}, True),
            ("v1.11.2", {"config": opted_in, "flags": gate}, False),
        ):
            with self.subTest(release, **options):
                cluster = volcano_cluster(release=release, **options)
                equipped(claim_template(devices(4, IS_H100)), cluster=hold(cluster, "gpu-0"))
                expected = (
                    ("waiting", "devices-taken") if allocates else ("blocked", "claim-missing")
                )
                self.expect(cluster, *expected)

    def test_a_snapshot_that_never_read_them_proves_nothing(self):
        cluster = Cluster().mpi_operator()
        cluster.submit(mpijob(worker=claiming()))
        job = self.ask(self.saved_without(cluster, "resource.k8s.io"), "train", "-n", "ml")
        self.assertEqual((job["verdict"], job["causes"]), ("unknown", []))
        self.assertIn("resourceslices.resource.k8s.io", job["unread"])
