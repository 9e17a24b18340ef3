"""A webhook that fails closed and has no ready endpoint refuses what it matches, and only that."""

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    QUEUE_LABEL,
    amounts,
    cluster_queue,
    flavor,
    local_queue,
    mpijob,
    queue,
    template,
    webhook,
    webhook_service,
)
from scenario import Scenario, ids, queue_patches

CONFIGURATION = "ValidatingWebhookConfiguration/policy"


def behind(configuration, *backing, cluster=None):
    cluster = cluster or Cluster().mpi_operator()
    cluster.add(configuration, *(backing or webhook_service()))
    return cluster


class DeadWebhooks(Scenario):
    def test_on_the_job(self):
        cluster = behind(webhook("mpijobs", "kubeflow.org"))
        job = self.predict(
            cluster, mpijob(), "blocked", "webhook-down", stage="job", object=CONFIGURATION
        )
        self.assertIn("check.example.com", job["causes"][0]["message"])
        self.assertEqual(job["fixes"][0]["commands"], ["kubectl get pods -n policy -l app=gate"])

    def test_on_what_the_operator_creates(self):
        for resource, group in [("pods", ""), ("pods/*", "*"), ("jobs", "batch"), ("services", "")]:
            with self.subTest(resource):
                cluster = behind(webhook(resource, group, kind="Mutating"))
                self.predict(cluster, mpijob(), "blocked", "webhook-down", stage="operator")
                cluster.add(mpijob())
                self.judge(self.diagnose(cluster), "blocked", "webhook-down", stage="operator")

    def test_on_the_update_that_resumes_an_admitted_job(self):
        cluster = behind(webhook("mpijobs", "kubeflow.org", ["UPDATE"]))
        self.predict(cluster, mpijob(), "starts")
        cluster.kueue().add(flavor(), cluster_queue(), local_queue())
        self.predict(cluster, mpijob(labels={QUEUE_LABEL: "team"}), "blocked", "webhook-down")

    def test_a_job_whose_pods_exist_is_past_it(self):
        cluster = behind(webhook("*", "*"))
        cluster.run(mpijob())
        self.assertEqual(self.diagnose(cluster)["verdict"], "running")

    def test_those_that_are_not_called_or_do_not_matter(self):
        for name, fields in {
            "fails open": {"failurePolicy": "Ignore"},
            "at a URL": {"clientConfig": {"url": "https://policy.example.com"}},
            "other namespaces": {"namespaceSelector": {"matchLabels": {"mesh": "on"}}},
            "other pods": {"objectSelector": {"matchLabels": {"inject": "yes"}}},
            "a subresource": {"resource": "pods/exec"},
            "deletions": {"operations": ["DELETE"]},
        }.items():
            with self.subTest(name):
                self.predict(behind(webhook(**fields)), mpijob(), "starts")

    def test_selectors_that_match(self):
        worker = template(metadata={"labels": {"inject": "yes"}})
        hook = webhook(
            objectSelector={"matchLabels": {"inject": "yes"}},
            namespaceSelector={"matchLabels": {"kubernetes.io/metadata.name": "ml"}},
        )
        self.predict(behind(hook), mpijob(worker=worker), "blocked", "webhook-down")

    def test_a_service_that_can_be_reached(self):
        self.predict(behind(webhook(), *webhook_service(ready=True)), mpijob(), "starts")
        external, _ = webhook_service(type="ExternalName")
        self.predict(behind(webhook(), external), mpijob(), "starts")

    def test_a_configuration_that_outlived_its_service(self):
        cluster = Cluster().mpi_operator()
        cluster.add(webhook())
        job = self.predict(cluster, mpijob(), "blocked", "webhook-down")
        self.assertIn("does not exist", job["causes"][0]["details"][0])
        self.assertIn("delete validatingwebhookconfigurations", job["fixes"][0]["commands"][0])

    def test_conditions_on_what_is_known_are_worked_out(self):
        robot = "request.userInfo.username != 'robot'"
        for verdict, expressions in [
            ("blocked", ["request.namespace == 'ml'", "'team' in object.metadata.labels"]),
            ("starts", [robot, "object.metadata.labels.team != 'vision'"]),
            ("starts", ["request.resource.resource == 'leases'"]),
        ]:
            with self.subTest(expressions):
                conditions = [{"name": "c", "expression": text} for text in expressions]
                cluster = behind(webhook("mpijobs", "kubeflow.org", matchConditions=conditions))
                cause = "webhook-down" if verdict == "blocked" else None
                self.predict(cluster, mpijob(labels={"team": "vision"}), verdict, cause)

    def test_a_condition_that_cannot_be_worked_out_is_unknown(self):
        conditions = [{"name": "who", "expression": "request.userInfo.username != 'robot'"}]
        job = self.predict(behind(webhook(matchConditions=conditions)), mpijob(), "unknown")
        self.assertIn("check.example.com", job["unread"][0])

    def test_a_fix_that_the_webhook_would_refuse_is_not_checked(self):
        cluster = volcano_cluster(queue(capability=amounts(gpu=2)))
        cluster.submit(mpijob(queue="research"))
        self.assertTrue(queue_patches(self.diagnose(cluster)))
        behind(webhook("queues", "scheduling.volcano.sh", ["UPDATE"]), cluster=cluster)
        self.assertEqual(queue_patches(self.diagnose(cluster)), [])

    def test_webhooks_that_were_not_read_are_owned_up_to(self):
        snapshot = Cluster().mpi_operator().snapshot()
        self.assertEqual(self.ask(snapshot, "-f", mpijob())["warnings"], [])
        read = "pods nodes resourcequotas limitranges deployments.apps mpijobs.kubeflow.org"
        snapshot["snapshot"]["kinds"] = {kind: {"extent": "all"} for kind in read.split()}
        self.assertEqual(ids(self.ask(snapshot, "-f", mpijob())["warnings"]), ["webhooks-not-read"])
