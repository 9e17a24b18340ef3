"""What training-operator asks of an XGBoostJob, a PaddleJob and a JAXJob, by release."""

from manifests import QUEUE_LABEL, RuleTest, document, role

KINDS = {
    "XGBoostJob": ("xgb", "xgboost", "xgboostjob-port", 9999),
    "PaddleJob": ("paddle", "paddle", "master", 36543),
    "JAXJob": ("jax", "jax", "jaxjob-port", 6666),
}


def job(kind, spec=None, container=None, name="train", **counts):
    prefix, main = KINDS[kind][:2]
    counts = counts or ({"Worker": 2} if kind == "JAXJob" else {"Master": 1, "Worker": 2})
    container = {"name": main, **(container or {})}
    roles = {key: role(count, container=container) for key, count in counts.items()}
    spec = {f"{prefix}ReplicaSpecs": roles, "runPolicy": {}, **(spec or {})}
    return document("kubeflow.org/v1", kind, name, spec, namespace="ml")


class OtherJobs(RuleTest):
    ignored_stage = None

    def at(self, release, expected, *objects):
        self.expect(expected, *objects, release=f"training-operator={release}")

    def test_each_kind_from_its_first_release(self):
        for kind, first, before in (("PaddleJob", "1.6", "1.5"), ("JAXJob", "1.9", "1.8")):
            self.at(first, "", job(kind))
            self.at(before, "error apply unknown-kind", job(kind))
        self.at("1.4", "", job("XGBoostJob"))

    def test_what_all_three_webhooks_refuse(self):
        for kind in KINDS:
            self.silent(job(kind))
            self.expect("error webhook bad-job-name", job(kind, name="llama-3.1"))
            self.expect("error apply unknown-field", job(kind, {"nprocPerNode": "2"}))
        for kind in ("PaddleJob", "JAXJob"):
            self.expect("error webhook unknown-role", job(kind, Chief=1, Worker=1))
            misnamed = job(kind, container={"name": "main"}, Worker=1)
            self.expect("error webhook missing-container", misnamed)
        self.expect("error webhook unknown-role", job("JAXJob", Master=1, Worker=1))

    def test_an_xgboostjob_has_exactly_one_master(self):
        for release, stage in (("1.9", "webhook"), ("1.7", "operator")):
            self.at(release, f"error {stage} missing-role", job("XGBoostJob", Worker=2))
            self.at(release, f"error {stage} bad-replica-count", job("XGBoostJob", Master=2))
            self.at(release, f"error {stage} unknown-role", job("XGBoostJob", master=1))
        self.at("1.8", "error webhook bad-replica-count", job("XGBoostJob", Master=None))
        self.at("1.7", "", job("XGBoostJob", Master=None))
        self.silent(job("XGBoostJob", Master=1, Worker=0))

    def test_a_paddlejob_has_any_counts(self):
        for counts in ({"Master": 2, "Worker": 2}, {"Master": None}, {"Worker": 2}):
            self.silent(job("PaddleJob", **counts))

    def test_an_elastic_paddlejob_needs_a_bound_or_a_worker(self):
        unbounded = {"elasticPolicy": {"maxRestarts": 1}}
        self.expect("error operator bad-elastic-policy", job("PaddleJob", unbounded, Master=1))
        self.silent(job("PaddleJob", unbounded))
        self.silent(job("PaddleJob", {"elasticPolicy": {"minReplicas": 1}}, Master=1))

    def test_each_has_its_own_port(self):
        for kind, (_, _, name, number) in KINDS.items():
            only = {"Master": 1} if kind == "XGBoostJob" else {"Worker": 2}
            for port, expected in ((name, ""), ("other", "error launch added-port-clash")):
                container = {"ports": [{"name": port, "containerPort": number}]}
                self.expect(expected, job(kind, container=container, **only))

    def test_only_a_jaxjob_ignores_managed_by(self):
        policy = {"runPolicy": {"managedBy": "example.com/other"}}
        for kind in ("XGBoostJob", "PaddleJob"):
            self.expect("error webhook unknown-managed-by", job(kind, policy))
        self.silent(job("JAXJob", policy))

    def test_kueue_knows_a_jaxjob_from_its_release(self):
        for kind in KINDS:
            queued = job(kind)
            queued["metadata"]["labels"] = {QUEUE_LABEL: "team"}
            self.expect("", queued, release="kueue=0.12")
            expected = "warning operator kueue-ignores-this-kind" if kind == "JAXJob" else ""
            self.expect(expected, queued, release="kueue=0.11")
