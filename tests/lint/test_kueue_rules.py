"""Kueue's webhooks and admission, with the lookalikes that must stay silent."""

from manifests import GPU, QUEUE_LABEL, RuleTest, kueue, mpijob, role, vcjob

POD_SET = "kueue.x-k8s.io/podset-"
NEAR_MISS = "warning scheduling near-miss-reference"


def group(*flavors, resource=GPU, **quota):
    row = {"name": resource, "nominalQuota": 8, **quota}
    listed = [{"name": name, "resources": [row]} for name in flavors or ["standard"]]
    return {"coveredResources": [resource], "flavors": listed}


def cluster_queue(*groups, name="shared", **spec):
    spec = {"namespaceSelector": {}, "resourceGroups": list(groups) or [group()], **spec}
    return kueue("ClusterQueue", name, **spec)


def local_queue(namespace="ml"):
    return kueue(
        "LocalQueue", "runs", {"namespace": namespace} if namespace else {}, clusterQueue="shared"
    )


def queued(workers=2, name="runs", namespace="ml", launcher=None, limits=None, **worker):
    meta = {"labels": {QUEUE_LABEL: name}, **({"namespace": namespace} if namespace else {})}
    roles = {
        "Launcher": launcher or role(),
        "Worker": role(workers, limits=limits or {GPU: 4}, **worker),
    }
    return mpijob(roles=roles, meta=meta)


def asking(**requests):
    return {
        "annotations": {POD_SET + key.replace("_", "-"): value for key, value in requests.items()}
    }


class Labels(RuleTest):
    def test_places(self):
        misplaced = "warning operator misplaced-kueue-label"
        mark = {QUEUE_LABEL: "runs"}
        templates = {
            "Launcher": role(metadata={"labels": mark}),
            "Worker": role(2, metadata={"labels": mark}),
        }
        self.expect(misplaced, mpijob(roles=templates))
        self.silent(mpijob(roles=templates, meta={"labels": mark}))
        self.expect(misplaced, mpijob(meta={"labels": {"kueue.k8s.io/queue-name": "runs"}}))
        self.silent(mpijob(meta={"annotations": mark}), release="kueue=v0.14.8")
        self.expect("warning operator kueue-ignores-this-kind", vcjob(meta={"labels": mark}))

    def test_time_limit(self):
        for value, expected in (("3600", ""), ("1h", "error webhook bad-kueue-label")):
            self.expect(
                expected, mpijob(meta={"labels": {"kueue.x-k8s.io/max-exec-time-seconds": value}})
            )

    def test_priority_class_of_the_other_kind(self):
        pods = {
            "apiVersion": "scheduling.k8s.io/v1",
            "kind": "PriorityClass",
            "metadata": {"name": "urgent"},
            "value": 9,
        }
        self.expect(
            NEAR_MISS, pods, mpijob(meta={"labels": {"kueue.x-k8s.io/priority-class": "urgent"}})
        )
        self.silent(pods, mpijob(policy={"priorityClass": "urgent"}))

    def test_topology(self):
        refused = "error webhook bad-topology-request"
        for requests in (
            asking(unconstrained_topology="yes"),
            asking(slice_size="2"),
            asking(slice_required_topology="rack", slice_size="3"),
            asking(required_topology="rack", group_name="all"),
        ):
            self.expect(refused, queued(metadata=requests))
            self.silent(queued(metadata=requests), release="kueue=v0.13.10")
        grouped = asking(required_topology="rack", group_name="all")
        self.silent(queued(metadata=grouped, launcher=role(metadata=grouped)))


class Queues(RuleTest):
    def test_groups(self):
        refused = "error webhook bad-resource-group"
        self.expect(refused, cluster_queue(group(), group(resource="cpu")))
        self.expect(refused, cluster_queue(group("one"), group("two")))
        checked = cluster_queue(
            admissionChecksStrategy={"admissionChecks": [{"name": "scale", "onFlavors": ["spot"]}]}
        )
        self.expect(refused, checked)
        self.silent(checked, release="kueue=v0.17.0")

    def test_only_a_cohort_may_lend_more_than_it_has(self):
        generous = group(lendingLimit=9)
        self.expect("error webhook bad-kueue-quota", cluster_queue(generous, cohortName="all"))
        self.silent(kueue("Cohort", "science", parentName="all", resourceGroups=[generous]))

    def test_cohort_names(self):
        self.expect(
            NEAR_MISS,
            cluster_queue(name="a", cohortName="research"),
            cluster_queue(name="b", cohortName="reserch"),
        )
        self.silent(
            cluster_queue(name="a", cohortName="site-1"),
            cluster_queue(name="b", cohortName="site-2"),
        )

    def test_namespace_labels_count_only_if_the_namespace_is_known(self):
        picky = cluster_queue(namespaceSelector={"matchLabels": {"team": "ml"}})
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ml"}}
        self.silent(picky, local_queue())
        self.expect(
            "warning scheduling namespace-not-selected-by-queue", picky, local_queue(), namespace
        )


class Admission(RuleTest):
    def test_local_queue_lookup(self):
        self.silent(queued())
        self.expect(NEAR_MISS, local_queue("platform"), queued())
        self.silent(local_queue("platform"), queued(namespace=None))
        self.silent(local_queue(None), queued())
        self.expect(NEAR_MISS, cluster_queue(), local_queue(), queued(name="shared"))

    def test_all_workers_take_one_flavor(self):
        two_flavors = cluster_queue(group("one", "two"))
        self.silent(two_flavors, local_queue(), queued())
        self.expect(
            "error scheduling job-exceeds-cluster-queue", two_flavors, local_queue(), queued(3)
        )

    def test_borrowing(self):
        rule = "scheduling job-exceeds-cluster-queue"
        member, peer = cluster_queue(cohortName="all"), cluster_queue(name="peer", cohortName="all")
        self.silent(member, peer, local_queue(), queued(4))
        self.expect(f"warning {rule}", member, peer, local_queue(), queued(5))
        self.expect(f"note {rule}", member, local_queue(), queued(5))
        limited = cluster_queue(group(borrowingLimit=2), cohortName="all")
        self.expect(f"error {rule}", limited, peer, local_queue(), queued(3))

    def test_a_misspelt_resource_is_reported_once(self):
        misspelt = cluster_queue(group(resource="gpu"))
        self.expect("warning scheduling unknown-quota-resource", misspelt, local_queue(), queued())

    def test_topology_is_judged_only_when_every_flavor_is_known(self):
        objects = cluster_queue(), local_queue(), queued(metadata=asking(required_topology="rack"))
        flavor = kueue("ResourceFlavor", "standard")
        self.silent(*objects)
        self.expect("error scheduling no-flavor-has-topology", flavor, *objects)

    def test_selectors_count_only_on_the_flavors_keys(self):
        objects = (
            kueue("ResourceFlavor", "standard", nodeLabels={"gpu": "a100"}),
            cluster_queue(),
            local_queue(),
        )
        self.silent(*objects, queued(nodeSelector={"zone": "west"}))
        self.expect(
            "error scheduling no-flavor-suits-pods", *objects, queued(nodeSelector={"gpu": "h100"})
        )
