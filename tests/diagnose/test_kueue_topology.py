"""Kueue's topology-aware scheduling, and its ProvisioningRequests."""

import json

from cluster_builder import Cluster
from cluster_objects import (
    HOST,
    KUEUE,
    cluster_queue,
    condition,
    flavor,
    flavor_quota,
    manifest,
    node,
    small_template,
    template,
)
from kueue_builder import gpu_job, job, kueue_cluster, occupy, priority_classes, team
from scenario import Scenario, checked_commands, evicted

NO_DOMAIN = "no-topology-domain"
RACKS = {"b0/r0": 2, "b0/r1": 1, "b1/r0": 1}


def asking(**requests):
    names = {
        "size": "slice-size",
        "group": "group-name",
        "layers": "slice-required-topology-constraints",
    }
    keys = {key: names.get(key, f"{key.replace('_', '-')}-topology") for key in requests}
    return {"annotations": {f"kueue.x-k8s.io/podset-{keys[k]}": v for k, v in requests.items()}}


def gang(workers, gpu=4, launcher=None, **requests):
    worker = template(gpu, metadata=asking(**requests))
    return job(workers=workers, queue_name="ours", worker=worker, launcher=launcher)


def racked(levels=("block", "rack", HOST), quota=64, spec=None, **settings):
    """Nodes n0 to n3, of 4 GPUs each, as in RACKS."""
    base = Cluster(nodes=0).mpi_operator()
    paths = [path.split("/") for path, count in RACKS.items() for _ in range(count)]
    for index, (block, rack) in enumerate(paths):
        base.add(node(f"n{index}", labels={"pool": "a100", "block": block, "rack": rack}))
    topology = manifest(
        KUEUE, "Topology", "halls", spec={"levels": [{"nodeLabel": n} for n in levels]}
    )
    placed = flavor(nodeLabels={"pool": "a100"}, topologyName="halls")
    ours = team("ours", flavor_quota(gpu=quota), **spec or {})
    return kueue_cluster(topology, placed, *ours, *priority_classes(), base=base, **settings)


def place(cluster, name, *hosts, priority="normal", old_form=False):
    """A running job with a pod of one GPU on each of the hosts."""
    workload = occupy(cluster, name, "ours", len(hosts), priority, on=hosts)
    names = sorted(set(hosts))
    counts = [hosts.count(host) for host in names]
    roots = {"prefix": "n", "roots": [host.removeprefix("n") for host in names]}
    columns = {"valuesPerLevel": [{"individual": roots}], "podCounts": {"individual": counts}}
    domains = [{"values": [host], "count": hosts.count(host)} for host in names]
    where = (
        {"domains": domains} if old_form else {"slices": [columns | {"domainCount": len(names)}]}
    )
    workload["status"]["admission"]["podSetAssignments"][0]["topologyAssignment"] = {
        "levels": [HOST]
    } | where
    for pod in cluster.every("Pod", name):
        pod["metadata"] |= asking(unconstrained="true")


class Case(Scenario):
    def text(self, cluster, *args):
        return " ".join(self.invoke("diagnose", *args, "--from", cluster.snapshot()).stdout.split())

    def places(self, cluster, submitted):
        """By pod set, how many pods each leaf gets."""
        cluster.hold(submitted)
        words = ("explain", "mpijob/train", "-n", "ml", "--from", cluster.snapshot())
        lines = [line.split() for line in self.invoke(*words).stdout.splitlines()]
        rows = [
            w for w in lines if len(w) == 3 and w[0] in ("launcher", "worker") and w[2].isdigit()
        ]
        return {
            name: {w[1]: int(w[2]) for w in rows if w[0] == name} for name in ("launcher", "worker")
        }


class Levels(Case):
    def test_racks_of_one_name_in_two_blocks_are_two_racks(self):
        cluster, three = racked(), gang(3, required="rack")
        answer = self.predict(cluster, three, "blocked", NO_DOMAIN, object="Topology/halls")
        self.assertIn("the largest can hold 2", answer["causes"][0]["message"])
        self.assertIn(
            "b0/r0 2 3 2 2 12 8 nvidia.com/gpu b0/r1 1 3 1 1 12 4", self.text(cluster, "-f", three)
        )
        commands = "\n".join(checked_commands(answer))
        self.assertRegex(commands, r'podset-required-topology":\s*"block"')
        self.assertRegex(commands, r'podset-preferred-topology":\s*"rack"')

    def test_the_tightest_domain_that_suffices_is_taken(self):
        self.assertEqual(self.places(racked(), gang(1, required="rack"))["worker"], {"n2": 1})

    def test_a_preferred_level_widens_until_the_pods_fit(self):
        workers = self.places(racked(), gang(3, preferred="rack"))["worker"]
        self.assertEqual(workers, {"n0": 1, "n1": 1, "n2": 1})
        answer = self.predict(racked(), gang(5, preferred="rack"), "blocked", NO_DOMAIN)
        self.assertIn("together can hold 4", answer["causes"][0]["message"])

    def test_unconstrained_pods_fill_the_fullest_nodes_from_v0_15(self):
        def workers(release):
            cluster = racked(release=release)
            place(cluster, "other", "n2", "n2", "n3", "n3", "n3")
            return self.places(cluster, gang(5, 1, unconstrained="true"))["worker"]

        self.assertEqual(workers("v0.19.2"), {"n3": 1, "n2": 2, "n0": 2})
        self.assertEqual(workers("v0.14.8"), {"n0": 4, "n3": 1})

    def test_room_is_counted_from_workloads_in_both_api_versions_and_from_other_pods(self):
        for old_form in (False, True):
            cluster = racked()
            place(cluster, "other", "n0", "n0", "n2", old_form=old_form)
            self.predict(cluster, gang(2, required="rack"), "waiting", NO_DOMAIN, holder="other")
            self.predict(cluster, gang(3, 2, required="rack"), "starts")
        cluster.occupy("n1", gpu=1)
        self.predict(cluster, gang(2, required="rack"), "blocked", NO_DOMAIN)

    def test_nodes_that_are_left_out_are_named(self):
        cluster = racked()
        del cluster.get("Node", "n0")["metadata"]["labels"]["rack"]
        cluster.get("Node", "n2")["spec"]["unschedulable"] = True
        cluster.get("Node", "n3")["spec"]["taints"] = [{"key": "spot", "effect": "NoSchedule"}]
        text = self.text(cluster, "-f", gang(2, required="block"))
        for words in ("n0 lacks the label rack", "n2 is cordoned", "rule out 1 node"):
            self.assertIn(words, text)

    def test_without_the_host_level_kueue_admits_pods_that_no_node_takes(self):
        cluster = racked(levels=("block", "rack"))
        cluster.occupy("n0", "n1", gpu=2)
        cluster.occupy("n2", "n3")
        self.predict(cluster, gang(1, required="rack"), "blocked", "nodes-full")

    def test_pods_at_kueues_gate_go_where_their_workload_says(self):
        cluster = racked()
        cluster.submit(cluster.admit(gang(1, required="rack"), "ours"))
        assignment = cluster.every("Workload")[0]["status"]["admission"]["podSetAssignments"][1]
        assignment["topologyAssignment"] = {
            "levels": [HOST],
            "domains": [{"values": ["n3"], "count": 1}],
        }
        (worker,) = cluster.every("Pod", "train-worker")
        worker["spec"]["schedulingGates"] = [{"name": "kueue.x-k8s.io/topology"}]
        cluster.occupy("n3", ends=True)
        self.judge(self.diagnose(cluster), "waiting", "nodes-full")


class SlicesAndGroups(Case):
    def test_only_whole_slices_count(self):
        self.predict(racked(), gang(4, preferred="block"), "starts")
        sliced = gang(4, preferred="block", slice_required="rack", size="2")
        self.predict(racked(), sliced, "blocked", NO_DOMAIN)
        self.assertIn(
            "slices of 2 pods, each in one domain of rack", self.text(racked(), "-f", sliced)
        )

    def test_layers_of_slices(self):
        def layered(size):
            layers = [{"topology": "block", "size": 12}, {"topology": HOST, "size": size}]
            return gang(12, 1, preferred="block", layers=json.dumps(layers))

        self.predict(racked(), layered(4), "starts")
        self.predict(racked(), layered(3), "blocked", NO_DOMAIN)

    def test_a_group_keeps_the_launcher_with_its_workers(self):
        def places(**group):
            launcher = small_template(metadata=asking(required="rack", **group))
            return self.places(racked(), gang(2, launcher=launcher, required="rack", **group))

        self.assertEqual(places()["launcher"], {"n2": 1})
        self.assertEqual(places(group="mpi"), {"launcher": {"n0": 1}, "worker": {"n0": 1, "n1": 1}})


class FlavorsAndEviction(Case):
    def test_a_rack_is_freed_by_evicting_only_what_is_in_it(self):
        cluster = racked(spec={"preemption": {"withinClusterQueue": "LowerPriority"}})
        place(cluster, "inside", "n0")
        place(cluster, "elsewhere", "n3", priority="low")
        urgent = gpu_job("ours", 2, "high", pod=template(4, metadata=asking(required="rack")))
        self.assertEqual(evicted(self.predict(cluster, urgent, "starts")), {"inside": 1})

    def test_the_next_flavor_is_tried_when_the_first_has_no_place(self):
        cluster = racked()
        cluster.add(flavor("h100", nodeLabels={"pool": "h100"}, topologyName="halls"))
        cluster.add(node("large", gpu=8, labels={"pool": "h100", "block": "b2", "rack": "r0"}))
        flavors = cluster.get("ClusterQueue", "ours")["spec"]["resourceGroups"][0]["flavors"]
        flavors.append(flavor_quota("h100"))
        self.assertEqual(self.places(cluster, gang(1, 8, required="rack"))["worker"], {"large": 1})

    def test_requests_that_no_flavor_serves_each_have_a_checked_fix(self):
        mixed = racked()
        mixed.add(flavor("spot", nodeTaints=[{"key": "spot", "effect": "NoSchedule"}]))
        mixed.get("ClusterQueue", "ours")["spec"]["resourceGroups"][0]["flavors"].append(
            flavor_quota("spot")
        )
        idle = small_template(container={"resources": {}})
        for cluster, submitted, words in (
            (racked(), gang(1, required="racks"), "level racks, which Topology"),
            (racked(), gang(1, launcher=idle, required="rack"), "it requests nothing"),
            (mixed, gang(1, required="rack"), "it has no topology annotation"),
        ):
            answer = self.predict(cluster, submitted, "blocked", "flavor-mismatch")
            self.assertIn(words, answer["causes"][0]["message"])
            self.assertTrue(checked_commands(answer), words)

    def test_a_missing_topology_makes_the_queue_inactive(self):
        cluster = racked()
        cluster.remove("Topology")
        self.predict(cluster, gang(1, required="rack"), "blocked", "queue-inactive")

    def test_what_is_not_modelled_is_unknown(self):
        balanced = racked(featureGates={"TASBalancedPlacement": True})
        self.predict(balanced, gang(2, required="rack"), "starts")
        self.predict(balanced, gang(2, preferred="rack"), "unknown")
        old = racked(release="v0.12.10", featureGates={"TopologyAwareScheduling": True})
        self.predict(old, gang(2, required="rack"), "unknown")
        self.predict(
            racked(), gang(3, preferred="block", slice_required="rack", size="2"), "unknown"
        )


class Provisioning(Case):
    taint = {"key": "pool", "value": "a100", "effect": "NoSchedule"}

    def cluster(self, *conditions, **written):
        """The job has its quota, and a request whose worker template has those fields."""
        check = manifest(
            KUEUE, "AdmissionCheck", "nodes", status={"conditions": [condition("Active")]}
        )
        check["spec"] = {"controllerName": "kueue.x-k8s.io/provisioning-request"}
        tolerations = [{"key": "pool", "operator": "Exists"}]
        pool = flavor(nodeLabels={"pool": "a100"}, nodeTaints=[self.taint], tolerations=tolerations)
        checked = cluster_queue(admissionChecksStrategy={"admissionChecks": [{"name": "nodes"}]})
        cluster = kueue_cluster(check, pool, checked)
        workload = cluster.reserve(job())
        workload["status"]["admissionChecks"] = [{"name": "nodes", "state": "Pending"}]
        spec = {"provisioningClassName": "check-capacity.autoscaling.x-k8s.io"}
        spec["podSets"] = [{"count": 2, "podTemplateRef": {"name": "ppt-train-1-worker"}}]
        request = manifest(
            "autoscaling.x-k8s.io/v1", "ProvisioningRequest", "train-1", "ml", spec=spec
        )
        cluster.add(request | {"status": {"conditions": list(conditions)}}, owner=workload)
        fields = {"nodeSelector": {"pool": "a100"}, "tolerations": tolerations} | written
        cluster.add(
            manifest("v1", "PodTemplate", "ppt-train-1-worker", "ml", template=template(**fields))
        )
        return cluster

    def said(self, cluster, verdict):
        self.judge(self.diagnose(cluster), verdict, "admission-check")
        return self.text(cluster, "train", "-n", "ml")

    def test_a_failed_request_shows_its_condition(self):
        failed = condition("Failed", reason="OutOfResources", message="the zone has no a100")
        text = self.said(self.cluster(condition("Accepted"), failed), "unknown")
        self.assertRegex(
            text, r"has had Failed=True for \w+ \(OutOfResources\): the zone has no a100"
        )
        self.assertIn("its pod templates agree with the flavor's taints and labels", text)

    def test_a_stalled_request(self):
        self.assertIn("no autoscaler has taken it up", self.said(self.cluster(), "unknown"))
        lacking = condition("Provisioned", "False", "CapacityIsNotFound")
        self.assertIn("Provisioned=False", self.said(self.cluster(lacking), "unknown"))

    def test_its_template_is_compared_with_the_flavor(self):
        for written, verdict, words in (
            (
                {"tolerations": []},
                "blocked",
                'does not tolerate pool=a100:NoSchedule, a taint of flavor "a100"',
            ),
            (
                {"nodeSelector": {"pool": "h100"}},
                "blocked",
                'selects pool=h100, and flavor "a100" has pool=a100',
            ),
            ({"nodeSelector": {}}, "unknown", "does not select pool=a100"),
            ({"nodeSelector": {"pool": "a100", "zone": "b"}}, "unknown", "selects zone=b, which"),
        ):
            self.assertIn(words, self.said(self.cluster(**written), verdict))

    def test_nodes_that_are_yet_to_be_provisioned_need_no_place(self):
        cluster = self.cluster()
        cluster.get("ResourceFlavor", "a100")["spec"]["topologyName"] = "halls"
        cluster.add(manifest(KUEUE, "Topology", "halls", spec={"levels": [{"nodeLabel": HOST}]}))
        self.predict(cluster, job("next"), "unknown", "admission-check")
