"""The cluster's own messages, which count only where whole words of them match."""

from cluster_builder import Cluster
from cluster_objects import (
    QUEUE_LABEL,
    cluster_queue,
    flavor,
    local_queue,
    manifest,
    mpijob,
    template,
)
from scenario import Scenario, ids

NO_NODE = "0/4 nodes are available: "
UNBOUND = "the scheduler's refusal over its volumes is not explained"


class Volumes(Scenario):
    def unread_with(self, message):
        cluster = Cluster().mpi_operator()
        cluster.add(manifest("v1", "PersistentVolumeClaim", "data", "ml", spec={}))
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        for pod in cluster.submit(mpijob(worker=template(volumes=volumes))):
            pod["status"]["conditions"][0]["message"] = NO_NODE + message
        return self.diagnose(cluster)["unread"]

    def test_a_refusal_over_a_volume_leaves_the_answer_unknown(self):
        for message in (
            "pod has unbound immediate PersistentVolumeClaims.",
            "4 node(s) didn't match PersistentVolume's node affinity.",
            "4 node(s) had volume node affinity conflict.",
            "4 node(s) didn't find available persistent volumes to bind.",
            "4 node(s) did not have enough free storage.",
            'persistentvolumeclaim "data" is being deleted.',
        ):
            with self.subTest(message):
                self.assertEqual(self.unread_with(message), [UNBOUND])

    def test_a_name_that_holds_such_a_word_does_not(self):
        for name in ("reclaimable", "big-volume", "volume.example.com/full"):
            with self.subTest(name):
                message = f"4 node(s) had untolerated taint {{{name}: true}}."
                self.assertEqual(self.unread_with(message), [])


class Kueue(Scenario):
    def causes_with(self, message):
        """The queue has room, so only a report of topology outranks the model."""
        cluster = Cluster().mpi_operator().kueue()
        cluster.add(flavor(), local_queue(), cluster_queue())
        job = mpijob(labels={QUEUE_LABEL: "team"})
        cluster.hold(job, f"couldn't assign flavors to pod set worker: {message}")
        return ids(self.diagnose(cluster)["causes"])

    def test_a_flavor_named_after_topology_is_no_report_of_it(self):
        stale = "insufficient unused quota for cpu in flavor topology-a100, 2 more needed"
        self.assertEqual(self.causes_with(stale), [])
        full = 'topology "racks" allows to fit only 1 out of 2 pod(s)'
        self.assertEqual(self.causes_with(full), ["no-topology-domain"])
