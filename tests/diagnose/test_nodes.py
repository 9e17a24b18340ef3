"""Placing a whole gang on the nodes, under Volcano, coscheduling and the default scheduler."""

import json

from cluster_builder import COSCHEDULING, Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    HOST,
    amounts,
    manifest,
    mpijob,
    node,
    small_template,
    task,
    template,
    vcjob,
)
from scenario import Scenario, ids

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ZONE = "topology.kubernetes.io/zone"
RANK = {"labels": {"app": "rank"}}
ALL_NODES = [f"gpu-{i}" for i in range(4)]


def node_affinity(*terms):
    terms = [{"matchExpressions": [term]} for term in terms]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}


def pod_term(kind, key=HOST, app="rank", **fields):
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key} | fields
    return {kind: {REQUIRED: [term]}}


def spread(key, when="DoNotSchedule"):
    selector = {"matchLabels": RANK["labels"]}
    return [
        {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": selector}
    ]


def claim_volume(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def placed(workers=2, cluster=None, **worker):
    cluster = cluster or volcano_cluster()
    cluster.submit(mpijob(workers=workers, worker=template(**worker), queue="research"), "Inqueue")
    return cluster


def zoned(cluster, *zones):
    for machine, zone in zip(cluster.every("Node"), zones):
        machine["metadata"]["labels"][ZONE] = zone
    return cluster


class Matching(Scenario):
    def test_node_affinity_terms_are_alternatives(self):
        absent = {"key": "pool", "operator": "Exists"}
        named = {"key": HOST, "operator": "In", "values": ["gpu-1"]}
        self.check(placed(affinity=node_affinity(absent)), "blocked", "no-matching-node")
        self.check(placed(affinity=node_affinity(absent, named)), "starts")

    def test_a_near_miss_label_is_named(self):
        cluster = zoned(placed(nodeSelector={ZONE: "eu-west1a"}), "eu-west-1a")
        job = self.check(cluster, "blocked", "no-matching-node")
        self.assertIn("eu-west-1a", json.dumps(job["causes"][0]))

    def test_the_selector_matches_only_nodes_without_gpus(self):
        cluster = placed(nodeSelector={HOST: "head"})
        cluster.add(node("head", gpu=0))
        self.check(cluster, "blocked", "no-matching-node")

    def test_one_host_for_too_many_workers(self):
        cluster = placed(3, nodeSelector={HOST: "gpu-0"})
        self.check(cluster, "blocked", "nodes-too-small", resource=GPU)

    def test_cordons(self):
        cluster = placed()
        for machine in cluster.every("Node")[1:]:
            machine["spec"]["unschedulable"] = True
        self.check(cluster, "starts")
        cluster.get("Node", "gpu-0")["spec"]["unschedulable"] = True
        self.check(cluster, "blocked", "no-matching-node")

    def test_only_the_launcher_lacks_the_toleration(self):
        def cluster(effect):
            built = placed(tolerations=[{"key": "gpu", "operator": "Exists"}])
            for machine in built.every("Node"):
                machine["spec"]["taints"] = [{"key": "gpu", "value": "yes", "effect": effect}]
            return built

        job = self.check(cluster("NoSchedule"), "blocked", "no-matching-node")
        self.assertIn("launcher", job["causes"][0]["message"].lower())
        self.check(cluster("PreferNoSchedule"), "starts")

    def test_nodes_that_are_not_ready(self):
        cluster = placed(cluster=volcano_cluster(nodes=0))
        taint = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}
        cluster.add(node("gpu-0", ready="False", taints=[taint]))
        self.check(cluster, "blocked", "no-matching-node")

    def test_claims(self):
        cluster = placed(volumes=claim_volume("data"))
        bound = {"spec": {"volumeName": "pv-1"}, "status": {"phase": "Bound"}}
        cluster.add(manifest("v1", "PersistentVolumeClaim", "data", "default", **bound))
        self.check(cluster, "blocked", "volume-missing", object="PersistentVolumeClaim/data")
        cluster.add(manifest("v1", "PersistentVolumeClaim", "data", "ml", **bound))
        self.check(cluster, "starts")


class Constraints(Scenario):
    def test_one_worker_a_node(self):
        apart = {"gpu": 1, "metadata": RANK, "affinity": pod_term("podAntiAffinity")}
        self.check(placed(4, **apart), "starts")
        self.check(placed(5, **apart), "blocked", "nodes-too-small")

    def test_another_pods_anti_affinity_repels_the_workers(self):
        for ends, verdict in ((True, "waiting"), (False, "blocked")):
            cluster = volcano_cluster()
            repel = pod_term("podAntiAffinity", namespaces=["ml"])
            cluster.occupy(*ALL_NODES, gpu=0, ends=ends, affinity=repel)
            self.check(placed(cluster=cluster, metadata=RANK), verdict, "nodes-full")

    def test_anti_affinity_stays_in_its_namespace(self):
        cluster = volcano_cluster()
        cluster.occupy(*ALL_NODES, gpu=0, metadata=RANK)
        self.check(placed(cluster=cluster, affinity=pod_term("podAntiAffinity")), "starts")

    def test_all_workers_in_one_zone(self):
        together = {"metadata": RANK, "affinity": pod_term("podAffinity", ZONE)}
        self.check(zoned(placed(4, **together), *"aabb"), "starts")
        self.check(zoned(placed(5, **together), *"aabb"), "blocked", "nodes-too-small")

    def test_affinity_to_a_pod_that_does_not_exist(self):
        cluster = placed(affinity=pod_term("podAffinity", app="cache"))
        self.check(cluster, "blocked", "no-matching-node")
        cluster.pod("cache", small_template(metadata={"labels": {"app": "cache"}}), on="gpu-2")
        self.check(cluster, "starts")

    def test_a_hard_spread_over_uneven_zones(self):
        def cluster(workers, when):
            constraints = {"metadata": RANK, "topologySpreadConstraints": spread(ZONE, when)}
            return zoned(placed(workers, **constraints), *"aaab")

        self.check(cluster(5, "DoNotSchedule"), "starts")
        self.check(cluster(6, "DoNotSchedule"), "blocked", "nodes-too-small")
        self.check(cluster(6, "ScheduleAnyway"), "starts")

    def test_a_spread_over_a_label_that_no_node_has(self):
        cluster = placed(metadata=RANK, topologySpreadConstraints=spread(ZONE))
        self.check(cluster, "blocked", "no-matching-node")

    def test_host_ports(self):
        port = {"ports": [{"containerPort": 2222, "hostPort": 2222}]}
        self.check(placed(4, gpu=1, container=port), "starts")
        self.check(placed(5, gpu=1, container=port), "blocked", "nodes-too-small")
        cluster = volcano_cluster()
        cluster.occupy(*ALL_NODES[1:], gpu=0, container=port)
        self.check(placed(cluster=cluster, container=port), "blocked", "nodes-full")

    def test_the_host_network_makes_container_ports_host_ports(self):
        worker = template(1, container={"ports": [{"containerPort": 2222}]}, hostNetwork=True)
        job = mpijob(workers=5, worker=worker)
        self.predict(volcano_cluster(), job, "blocked", "nodes-too-small")

    def test_the_pod_count_of_a_node(self):
        cluster = volcano_cluster(nodes=0)
        cluster.add(node("gpu-0", pods=3))
        self.check(placed(cluster=cluster), "starts")
        cluster.occupy("gpu-0", gpu=0, ends=True)
        self.check(cluster, "waiting", "nodes-full", resource="pods")


class Room(Scenario):
    def test_fragmentation_is_told_from_a_shortage(self):
        def cluster(nodes, gpu):
            built = volcano_cluster()
            built.occupy(*nodes, gpu=gpu, ends=True)
            return placed(1, built, gpu=3)

        scattered = self.check(cluster(ALL_NODES, 2), "waiting", "nodes-full", resource=GPU)
        short = self.check(cluster(ALL_NODES, 4), "waiting", "nodes-full", resource=GPU)
        self.assertIn("8", " ".join(scattered["causes"][0]["details"]))
        self.assertEqual(short["causes"][0]["details"], [])

    def test_empty_nodes_whose_sum_is_enough(self):
        self.check(placed(5, gpu=3), "blocked", "nodes-too-small", resource=GPU)

    def test_memory_is_named_when_memory_is_short(self):
        self.check(placed(memory=200), "blocked", "nodes-too-small", resource="memory")

    def test_the_launcher_finds_no_room_beside_the_workers(self):
        cluster = volcano_cluster()
        cluster.add(node("head", gpu=0, taints=[{"key": "head", "effect": "NoSchedule"}]))
        self.check(placed(4, cluster, cpu=32), "blocked", "nodes-too-small")

    def test_an_init_container_sets_the_request(self):
        init = template(gpu=0, cpu=40, container={"name": "setup"})["spec"]["containers"]
        self.check(placed(initContainers=init), "blocked", "nodes-too-small", resource="cpu")

    def test_finished_pods_hold_nothing(self):
        cluster = volcano_cluster()
        cluster.occupy(*ALL_NODES)
        for pod in cluster.every("Pod"):
            pod["status"] = {"phase": "Succeeded"}
        self.check(placed(cluster=cluster), "starts")

    def test_a_terminating_service_ends(self):
        cluster = volcano_cluster()
        cluster.occupy(*ALL_NODES)
        cluster.every("Pod")[0]["metadata"]["deletionTimestamp"] = "2026-12-25T12:00:30Z"
        self.judge(self.diagnose(placed(cluster=cluster)), "waiting", "nodes-full", resource=GPU)

    def test_a_packing_that_first_fit_misses_is_not_called_impossible(self):
        cluster = volcano_cluster(nodes=0)
        cluster.add(node("a", gpu=7), node("b", gpu=7))
        sizes = {"large": (2, 3), "small": (4, 2)}
        tasks = [task(name, count, template(gpu, 1, 1)) for name, (count, gpu) in sizes.items()]
        answer = self.ask(cluster.snapshot(), "-f", vcjob(tasks=tasks))
        self.assertEqual(answer["verdict"], "unknown")
        self.assertEqual(
            answer["unread"], ["whether some other packing of its pods fits the nodes"]
        )

    def test_a_free_pod_must_leave_the_only_node_of_another(self):
        tasks = [task("free", 3, template(4)), task("tied", 1, template(4))]
        tasks[1]["template"]["spec"]["nodeSelector"] = {HOST: "gpu-0"}
        answer = self.ask(volcano_cluster().snapshot(), "-f", vcjob(tasks=tasks))
        self.judge(answer, "starts")


class DefaultScheduler(Scenario):
    def test_a_partial_start_that_can_never_finish(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.submit(mpijob(workers=5, worker=template(4)))
        for pod in pods[:4] + pods[5:]:
            cluster.bind(pod)
        self.check(cluster, "blocked", "nodes-too-small", resource=GPU)

    def test_two_partial_starts_hold_each_other(self):
        cluster = Cluster().mpi_operator()
        for name in ("other", "train"):
            pods = cluster.submit(mpijob(name, 3, template(4)))
            for pod in pods[:2] + pods[3:]:
                cluster.bind(pod)
        self.check(cluster, "blocked", "nodes-full", resource=GPU, holder="other")

    def test_a_resource_that_no_node_offers(self):
        cluster = Cluster().mpi_operator()
        cluster.submit(mpijob(worker=template(more={"rdma/hca": "1"})))
        self.check(cluster, "blocked", "no-matching-node")

    def test_a_scheduler_name_that_nothing_serves(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.submit(mpijob(worker=template(schedulerName="volcano")))
        cluster.bind(pods[-1])
        for pod in pods[:-1]:
            pod["status"] = {"phase": "Pending"}
        self.check(cluster, "blocked", "scheduler-down")

    def test_a_scheduling_gate(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.submit(mpijob(worker=template(schedulingGates=[{"name": "example.com/a"}])))
        for pod in pods[:-1]:
            pod["status"]["conditions"][0]["reason"] = "SchedulingGated"
        self.check(cluster, "blocked", "suspended")


class Coscheduling(Scenario):
    NAME = "scheduler-plugins-scheduler"

    def cluster(self, job, phase="Scheduling", pods=None):
        cluster = Cluster().mpi_operator(gang=self.NAME)
        image = "registry.k8s.io/scheduler-plugins/kube-scheduler:v0.34.7"
        cluster.deploy(self.NAME, "scheduler-plugins", image, labels={"component": "scheduler"})
        cluster.serve(COSCHEDULING, "PodGroup", "ElasticQuota")
        cluster.submit(job, phase, pods)
        return cluster

    def test_a_gang_that_fits(self):
        self.check(self.cluster(mpijob()), "starts")

    def test_too_few_siblings(self):
        cluster = self.cluster(mpijob(policy={"minAvailable": 4}), "Pending")
        self.check(cluster, "blocked", "gang-incomplete", object="MPIJob/train")

    def test_a_launcher_that_waits_for_its_own_gang(self):
        job = mpijob(launcherCreationPolicy="WaitForWorkersReady")
        self.check(self.cluster(job, "Pending", pods=2), "blocked", "gang-incomplete")

    def test_min_resources_above_the_cluster(self):
        cluster = self.cluster(mpijob(policy={"minResources": amounts(gpu=20)}))
        self.check(cluster, "blocked", "nodes-too-small", resource=GPU)

    def test_full_nodes(self):
        cluster = self.cluster(mpijob(workers=3))
        cluster.occupy(*ALL_NODES[1:], ends=True)
        self.check(cluster, "waiting", "nodes-full", resource=GPU)

    def test_the_scheduler_is_down(self):
        cluster = self.cluster(mpijob())
        cluster.stop(self.NAME)
        for pod in cluster.every("Pod"):
            pod["status"] = {"phase": "Pending"}
        self.check(cluster, "blocked", "scheduler-down", object=f"Deployment/{self.NAME}")

    def test_without_its_configuration_only_a_refusal_shows_that_quotas_apply(self):
        cluster = self.cluster(mpijob())
        spec = {"min": amounts(64, 256, 2), "max": amounts(64, 256, 2)}
        cluster.add(manifest(COSCHEDULING, "ElasticQuota", "team", "ml", spec=spec))
        self.judge(self.diagnose(cluster), "unknown", "namespace-quota")
        refusal = cluster.every("Pod")[0]["status"]["conditions"][0]
        refusal["message"] = "is rejected in PreFilter because ElasticQuota ml is more than Max"
        self.judge(self.diagnose(cluster), "blocked", "namespace-quota", object="ElasticQuota/team")

    def test_a_queue_means_nothing_to_it(self):
        self.assertEqual(ids(self.diagnose(self.cluster(mpijob(queue="gone")))["causes"]), [])


class Autoscaler(Scenario):
    def advice(self, cluster):
        image = "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.0"
        cluster.deploy("cluster-autoscaler", "kube-system", image)
        return [w["message"] for w in self.diagnose(cluster)["warnings"] if w["id"] == "autoscaler"]

    def test_it_may_add_nodes_for_pending_pods_and_cannot_without_pods(self):
        with_pods = Cluster().mpi_operator()
        with_pods.submit(mpijob(workers=12))
        without = Cluster().volcano().training_operator(gang="volcano")
        without.submit(mpijob(workers=12, version="v1"))
        (may,), (cannot,) = self.advice(with_pods), self.advice(without)
        self.assertNotIn("cannot", may)
        self.assertIn("cannot", cannot)

    def test_it_is_not_mentioned_when_nodes_would_not_help(self):
        self.assertEqual(self.advice(placed(volumes=claim_volume("data"))), [])

    def test_its_event_tells_a_user_who_cannot_see_it(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.submit(mpijob(workers=12))
        cluster.event(pods[0], "TriggeredScaleUp", "pod triggered scale-up: [{gpu 4->6}]", "Normal")
        self.assertIn("autoscaler", ids(self.diagnose(cluster)["warnings"]))
