"""A second kube-scheduler with the plugins of scheduler-plugins."""

import json

from cluster_builder import COSCHEDULING, Cluster
from cluster_objects import GPU, amounts, batch_job, manifest, mpijob, template
from scenario import Scenario, checked_commands

LABEL = "scheduling.x-k8s.io/pod-group"
BOTH = "{multiPoint: {enabled: [{name: Coscheduling}, {name: CapacityScheduling}]}}"


def cluster_with(plugins=BOTH, name="second", config=None, gang=None):
    cluster = Cluster().mpi_operator(gang=gang)
    config = config or f"profiles:\n- schedulerName: {name}\n  plugins: {plugins}\n"
    path = "/etc/kubernetes/scheduler-config.yaml"
    image = "registry.k8s.io/scheduler-plugins/kube-scheduler:v0.34.7"
    source = ("scheduler-config", path, config)
    cluster.deploy("plugins", "kube-system", image, [f"--config={path}"], config=source)
    cluster.serve(COSCHEDULING, "PodGroup", "ElasticQuota")
    return cluster


def job_for(scheduler="second", group=None):
    metadata = {"labels": {LABEL: group}} if group else None
    return batch_job(pod=template(schedulerName=scheduler, metadata=metadata))


def elastic_quota(least=8, most=8, namespace="ml"):
    spec = {"min": amounts(64, 256, least), "max": amounts(64, 256, most)}
    return manifest(COSCHEDULING, "ElasticQuota", "team", namespace, spec=spec)


class Profiles(Scenario):
    def test_the_name_is_read_as_yaml(self):
        for config in (
            'profiles:\n- schedulerName: "second"\n',
            "profiles:\r\n- schedulerName: first\r\n- schedulerName:   'second' # ours\r\n",
            json.dumps({"profiles": [{"schedulerName": "second"}]}),
        ):
            self.predict(cluster_with(config=config), job_for(), "starts")

    def test_a_comment_or_the_deployment_names_no_profile(self):
        cluster = cluster_with(config="profiles:\n- schedulerName: a\n# schedulerName: second\n")
        for name in ("second", "plugins"):
            self.predict(cluster, job_for(name), "blocked", "scheduler-down")

    def test_an_unread_configuration_may_hold_any_name(self):
        cluster = cluster_with()
        cluster.remove("ConfigMap")
        self.predict(cluster, job_for(), "unknown", "scheduler-down")

    def test_without_coscheduling_a_group_is_ignored(self):
        job = mpijob(policy={"minAvailable": 3, "minResources": amounts(gpu=64)})
        self.predict(cluster_with(gang="second"), job, "blocked", "nodes-too-small")
        self.predict(cluster_with("{}", gang="second"), job, "starts")


class ElasticQuotas(Scenario):
    def test_it_applies_with_or_without_a_group(self):
        for gang, job in (("second", mpijob()), (None, job_for())):
            cluster = cluster_with(gang=gang)
            cluster.add(elastic_quota(2, 2))
            named = {"object": "ElasticQuota/team", "resource": GPU}
            answer = self.predict(cluster, job, "blocked", "namespace-quota", **named)
            self.assertIn("elasticquotas", checked_commands(answer)[0])

    def test_it_does_not_apply_where_its_plugin_is_off(self):
        for plugins in (
            "{multiPoint: {enabled: [{name: Coscheduling}]}}",
            BOTH[:-1] + ", preFilter: {disabled: [{name: CapacityScheduling}]}}",
        ):
            cluster = cluster_with(plugins, gang="second")
            cluster.add(elastic_quota(2, 2))
            self.predict(cluster, mpijob(), "starts")

    def test_the_default_scheduler_has_it_only_by_a_profile(self):
        for name, verdict, cause in (
            ("second", "starts", None),
            ("default-scheduler", "blocked", "namespace-quota"),
        ):
            cluster = cluster_with(name=name)
            cluster.add(elastic_quota(2, 2))
            self.predict(cluster, mpijob(), verdict, cause)

    def test_pods_of_any_scheduler_use_it(self):
        cluster = cluster_with("{preFilter: {enabled: [{name: CapacityScheduling}]}}")
        cluster.add(elastic_quota(4, 4))
        self.predict(cluster, job_for(), "starts")
        cluster.run(mpijob("other"))
        self.predict(cluster, job_for(), "waiting", "namespace-quota", holder="other")

    def test_only_what_some_min_holds_can_be_borrowed(self):
        cluster = cluster_with()
        cluster.add(elastic_quota(2, 8))
        job = self.predict(cluster, job_for(), "blocked", "namespace-quota")
        self.assertIn("mins", job["causes"][0]["message"])
        cluster.add(elastic_quota(2, 8, "default"))
        self.predict(cluster, job_for(), "starts")

    def test_a_max_that_omits_cpu_allows_none(self):
        cluster = cluster_with()
        del cluster.add(elastic_quota())["spec"]["max"]["cpu"]
        self.predict(cluster, job_for(), "blocked", "namespace-quota", resource="cpu")


class GroupLabel(Scenario):
    def group(self, name):
        return manifest(COSCHEDULING, "PodGroup", name, "ml", spec={"minMember": 2})

    def test_a_missing_group_refuses_the_pods(self):
        cluster, job = cluster_with(), job_for(group="gang")
        self.predict(cluster, job, "blocked", "gang-incomplete", object="PodGroup/gang")
        cluster.add(self.group("gang"))
        self.predict(cluster, job, "starts")

    def test_a_scheduler_without_the_plugin_ignores_the_label(self):
        self.predict(cluster_with("{}"), job_for(group="gang"), "starts")
        self.predict(cluster_with(), job_for("default-scheduler", "gang"), "starts")

    def test_lint_finds_a_misspelt_group(self):
        for label, rules in (("trainers", []), ("trainres", ["near-miss-reference"])):
            job = mpijob(worker=template(metadata={"labels": {LABEL: label}}))
            answer = self.document("lint", self.group("trainers"), job)
            found = [finding["rule"] for finding in answer["findings"]]
            self.assertEqual([rule for rule in found if "reference" in rule], rules)
