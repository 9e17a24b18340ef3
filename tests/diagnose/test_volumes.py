"""The binding of PersistentVolumeClaims, and where their volumes let pods go."""

from claim_objects import (
    ZONE,
    mounting,
    only_on,
    storage_class,
    volume,
    volume_claim,
    volume_request,
)
from cluster_builder import Cluster, volcano_cluster
from cluster_objects import manifest, moment, mpijob
from scenario import Scenario

CLAIM = "PersistentVolumeClaim/data"
ONE_NODE, ONE_POD = "ReadWriteOnce", "ReadWriteOncePod"


def stocked(*objects, cluster=None):
    """gpu-0 and gpu-1 are in zone a, and the others in zone b."""
    cluster = cluster or Cluster().mpi_operator()
    for node, zone in zip(cluster.every("Node"), "aabb"):
        node["metadata"]["labels"][ZONE] = zone
    cluster.add(*objects)
    return cluster


def bound(mode="ReadWriteMany", cluster=None, **fields):
    claim = volume_claim(mode=mode, volumeName="pv") | {"status": {"phase": "Bound"}}
    kept = {"namespace": "ml", "name": "data"}
    return stocked(claim, volume(mode=mode, claimRef=kept, **fields), cluster=cluster)


def driver(**spec):
    return manifest("storage.k8s.io/v1", "CSIDriver", "disk.example.com", spec=spec)


class Volumes(Scenario):
    def expect(self, cluster, verdict, cause=None, workers=2, worker=None, **fields):
        job = mpijob(workers=workers, worker=worker or mounting())
        return self.predict(cluster, job, verdict, cause, **fields)

    def test_a_missing_class_matters_only_without_a_volume(self):
        cluster = stocked(volume_claim())
        cluster.submit(mpijob(worker=mounting()))
        self.check(cluster, "blocked", "volume-unbound", object="StorageClass/fast")
        cluster.add(volume())
        self.judge(self.diagnose(cluster), "starts")

    def test_the_nearest_static_volume_is_described(self):
        for said, candidate in (
            ("has only 100Gi", volume(size="100Gi")),
            ("is only ReadWriteOnce", volume(mode=ONE_NODE)),
            ("volumeMode", volume(volumeMode="Block")),
            ("belongs to claim ml/old", volume(claimRef={"namespace": "ml", "name": "old"})),
            ('is of class "slow"', volume(storageClassName="slow")),
        ):
            cluster = stocked(storage_class(), volume_claim(), candidate)
            job = self.expect(cluster, "blocked", "volume-unbound", object=CLAIM)
            self.assertIn(said, job["causes"][0]["message"])

    def test_a_claim_selects_by_label_or_by_name(self):
        chosen = volume_claim(selector={"matchLabels": {"set": "imagenet"}})
        self.expect(stocked(storage_class(), chosen, volume()), "blocked", "volume-unbound")
        self.expect(stocked(chosen, volume(labels={"set": "imagenet"})), "starts")
        named = volume_claim(volumeName="other")
        self.expect(stocked(named, volume()), "blocked", "volume-unbound", object=CLAIM)

    def test_the_default_class(self):
        claim = volume_claim(storage_class=None)
        made = storage_class(waits=True, provisioner="disk.example.com")
        self.expect(stocked(claim, made), "blocked", "volume-unbound", object=CLAIM)
        made["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}
        self.expect(stocked(claim, made), "starts")

    def test_a_provisioner_gets_some_time(self):
        for age, more, verdict in (
            (30, [driver()], "starts"),
            (30, [], "blocked"),
            (600, [driver()], "blocked"),
        ):
            made = storage_class(provisioner="disk.example.com")
            snapshot = stocked(made, *more, volume_claim()).snapshot()
            snapshot["snapshot"]["time"] = moment(age)
            snapshot["items"][-1]["metadata"]["creationTimestamp"] = moment()
            job = self.ask(snapshot, "-f", mpijob(worker=mounting()))
            self.judge(job, verdict, "volume-unbound" if verdict == "blocked" else None)

    def test_a_claim_that_is_lost_or_being_deleted(self):
        lost = volume_claim() | {"status": {"phase": "Lost"}}
        self.expect(stocked(lost), "blocked", "volume-unbound")
        cluster = bound()
        cluster.get("PersistentVolumeClaim", "data")["metadata"]["deletionTimestamp"] = moment()
        self.expect(cluster, "blocked", "volume-missing")

    def test_affinity_and_zone_labels_under_both_schedulers(self):
        for make in (Cluster().mpi_operator, volcano_cluster):
            self.expect(bound(cluster=make(), on=only_on("c", ZONE)), "blocked", "volume-conflict")
        self.expect(bound(labels={ZONE: "c"}), "blocked", "volume-conflict", object=CLAIM)
        self.expect(bound(labels={ZONE: "c__b"}), "starts")

    def test_the_volumes_zone_may_be_too_small_or_full(self):
        cluster = bound(on=only_on("a", ZONE))
        self.expect(cluster, "blocked", "volume-conflict", workers=5, object=CLAIM)
        self.expect(cluster, "blocked", "nodes-too-small", workers=9)
        cluster.occupy("gpu-0", "gpu-1", ends=True)
        self.expect(cluster, "waiting", "volume-conflict", holder="tenant")

    def test_the_first_consumer_needs_a_volume_that_its_node_reaches(self):
        waits, far = storage_class(waits=True), volume(on=only_on("elsewhere"))
        self.expect(stocked(waits, volume_claim(), far), "blocked", "volume-unbound", object=CLAIM)
        zones = [{"matchLabelExpressions": [{"key": ZONE, "values": ["c"]}]}]
        made = storage_class(waits=True, provisioner="disk.example.com", allowedTopologies=zones)
        self.expect(stocked(made, volume_claim()), "blocked", "volume-unbound")

    def test_the_first_consumer_pins_the_others(self):
        local = [volume(name, on=only_on(name)) for name in ("gpu-0", "gpu-1")]
        cluster = stocked(storage_class(waits=True), volume_claim(), *local)
        self.expect(cluster, "starts")
        self.expect(cluster, "blocked", "volume-conflict", workers=3)

    def test_each_ephemeral_volume_takes_a_static_one(self):
        local = [volume(name, on=only_on(name)) for name in ("gpu-0", "gpu-1")]
        cluster, worker = stocked(storage_class(waits=True), *local), mounting(volume_request())
        self.expect(cluster, "starts", worker=worker)
        cluster.submit(mpijob(workers=3, worker=worker))
        self.judge(self.diagnose(cluster), "blocked", "volume-unbound")

    def test_a_claim_for_one_pod(self):
        self.expect(bound(ONE_POD), "blocked", "volume-conflict", object=CLAIM)
        job = mpijob(workers=1, worker=mounting(), launcher=mounting(gpu=0))
        self.predict(bound(ONE_POD), job, "blocked", "volume-conflict")
        cluster = bound(ONE_POD)
        self.expect(cluster, "starts", workers=1)
        cluster.pod("loader", mounting(restartPolicy="Never"), on="gpu-0")
        self.expect(cluster, "waiting", "volume-conflict", workers=1, holder="loader")

    def test_a_disk_for_one_node(self):
        self.expect(bound(ONE_NODE), "blocked", "volume-conflict", workers=3)
        self.assertIn("left to chance", self.expect(bound(ONE_NODE), "unknown")["unread"][0])
        self.expect(bound(ONE_NODE, on=only_on("gpu-0")), "starts")
        never_attached = stocked(driver(attachRequired=False), cluster=bound(ONE_NODE))
        self.expect(never_attached, "starts", workers=3)

    def test_pods_that_were_placed_apart_cannot_both_attach_it(self):
        cluster = bound(ONE_NODE)
        pods = cluster.submit(mpijob(worker=mounting()))
        for pod, node in zip(pods, ("gpu-0", "gpu-1", "gpu-2")):
            cluster.bind(pod, node)
        cluster.get("Pod", "train-worker-1")["status"] = {"phase": "Pending"}
        job = self.judge(self.diagnose(cluster), "blocked", "volume-conflict", object=CLAIM)
        self.assertIn("on both gpu-", job["causes"][0]["message"])

    def test_a_snapshot_that_never_read_them_proves_nothing(self):
        cluster = stocked(volume_claim())
        cluster.submit(mpijob(worker=mounting()))
        old = self.saved_without(cluster, "storage.k8s.io", "persistentvolumes")
        job = self.ask(old, "train", "-n", "ml")
        self.assertEqual((job["verdict"], job["causes"]), ("unknown", []))
        self.assertIn("persistentvolumes", job["unread"])
