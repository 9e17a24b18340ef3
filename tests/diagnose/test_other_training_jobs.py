"""XGBoostJobs, PaddleJobs and JAXJobs in a cluster, and in snapshots that never read them."""

import json
import tempfile
from pathlib import Path

from cluster_builder import Cluster
from cluster_objects import cluster_queue, flavor, flavor_quota, local_queue, manifest, template
from scenario import Scenario, ids

KINDS = {"XGBoostJob": ("xgb", "xgboost"), "PaddleJob": ("paddle",) * 2, "JAXJob": ("jax",) * 2}
QUEUED = {"kueue.x-k8s.io/queue-name": "team"}


def job(kind, pods=3, labels=None, policy=None, **pod):
    """Each pod asks for one GPU."""
    prefix, main = KINDS[kind]
    counts = {"Worker": pods} if kind == "JAXJob" else {"Master": 1, "Worker": pods - 1}
    roles = {
        name: {"replicas": count, "template": template(gpu=1, container={"name": main}, **pod)}
        for name, count in counts.items()
    }
    spec = {f"{prefix}ReplicaSpecs": roles, "runPolicy": policy or {}}
    return manifest("kubeflow.org/v1", kind, "train", "ml", labels, spec=spec)


def training(*flags, tag="v1.9.4", gang=None):
    cluster = Cluster().training_operator(*flags, tag=tag, gang=gang)
    cluster.serve("kubeflow.org/v1", *KINDS)
    return cluster


def with_kueue(kind, release="v0.19.2"):
    frameworks = [f"kubeflow.org/{kind.lower()}"]
    cluster = training().kueue(release, integrations={"frameworks": frameworks})
    cluster.add(flavor(), cluster_queue("research", flavor_quota(gpu=4)), local_queue())
    return cluster


class OtherJobs(Scenario):
    target = "train"

    def test_a_new_job_on_the_nodes(self):
        host = {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
        for kind in KINDS:
            self.predict(training(), job(kind, 16), "starts")
            self.predict(training(), job(kind, 17), "blocked", "nodes-too-small")
            # The operator's port leaves room for one pod on each.
            self.predict(training(), job(kind, 4, **host), "starts")
            self.predict(training(), job(kind, 5, **host), "blocked", "nodes-too-small")

    def test_a_running_job_is_found_by_any_name(self):
        for kind in KINDS:
            cluster = training()
            cluster.run(job(kind))
            for target in ("train", f"{kind.lower()}/train", "pod/train-worker-0"):
                self.assertEqual(self.check(cluster, "running", target=target)["kind"], kind)

    def test_a_gang_in_a_volcano_queue(self):
        for kind in KINDS:
            cluster = training(gang="volcano").volcano()
            self.predict(cluster, job(kind), "starts")
            astray = job(kind, policy={"schedulingPolicy": {"queue": "nowhere"}})
            self.predict(cluster, astray, "blocked", "queue-missing")

    def test_under_kueue(self):
        for kind in KINDS:
            self.predict(with_kueue(kind), job(kind, 4, QUEUED), "starts")
            self.predict(with_kueue(kind), job(kind, 5, QUEUED), "blocked", "kueue-quota")

    def test_an_older_kueue_passes_over_a_jaxjob(self):
        answer = self.predict(with_kueue("JAXJob", "v0.11.9"), job("JAXJob", 5, QUEUED), "starts")
        self.assertIn("kueue-bypassed", ids(answer["warnings"]))

    def test_an_operator_that_is_older_than_the_kind(self):
        cluster = training(tag="v1.8.1")
        self.predict(cluster, job("JAXJob"), "blocked", "invalid-job")
        cluster.add(job("JAXJob"))
        answer = self.check(cluster, "blocked", "invalid-job", shown=False)
        self.assertIn("has no JAXJob", json.dumps(answer))

    def test_an_operator_that_leaves_the_kind_out(self):
        cluster = training("--enable-scheme=jaxjob")
        self.predict(cluster, job("JAXJob"), "starts")
        self.predict(cluster, job("PaddleJob"), "blocked", "operator-not-watching")

    def test_a_snapshot_that_never_read_them_has_them_unread(self):
        cluster = training(gang="volcano").volcano()
        cluster.submit(job("XGBoostJob", 17), pods=0)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "saved.json")
            self.invoke("diagnose", "-A", "--from", cluster.snapshot(), "--save", path)
            old = json.loads(path.read_text())
        old["items"] = [item for item in old["items"] if item["kind"] != "XGBoostJob"]
        for kind in KINDS:
            del old["snapshot"]["kinds"][f"{kind.lower()}s.kubeflow.org"]
        self.assertEqual(self.ask(old, "train", "-n", "ml")["kind"], "PodGroup")
        self.assertEqual(self.invoke("diagnose", "-A", "--from", old).stderr, "")
        result = self.invoke("diagnose", "xgboostjob/train", "-n", "ml", "--from", old)
        self.assertIn("cannot list xgboostjobs.kubeflow.org", result.stderr)
