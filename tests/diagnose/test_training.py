"""PyTorchJobs and TFJobs in a cluster: their webhook, their additions, and other operators."""

import copy
import json

from cluster_builder import Cluster
from cluster_objects import (
    batch_job,
    cluster_queue,
    flavor,
    flavor_quota,
    limit_range,
    local_queue,
    template,
    training_job,
)
from scenario import Scenario, ids

NEWEST = "v1.9.4"


def pytorchjob(workers=2, container=None, **pod):
    job = training_job("PyTorchJob", workers=workers)
    source = template(gpu=1, container={"name": "pytorch", **(container or {})}, **pod)
    job["spec"]["pytorchReplicaSpecs"] = {
        "Master": {"replicas": 1, "template": source},
        "Worker": {"replicas": workers, "template": copy.deepcopy(source)},
    }
    return job


def with_lowercase_worker():
    job = pytorchjob()
    roles = job["spec"]["pytorchReplicaSpecs"]
    roles["worker"] = roles.pop("Worker")
    return job


def training(tag=NEWEST, nodes=4):
    return Cluster(nodes).training_operator(tag=tag)


class Training(Scenario):
    target = "pytorchjob/train"


class Validation(Training):
    def test_a_new_job_by_release(self):
        self.predict(training(), with_lowercase_worker(), "blocked", "invalid-job")
        self.predict(training("v1.7.0"), with_lowercase_worker(), "blocked", "invalid-job")
        self.predict(training("v1.5.0"), with_lowercase_worker(), "starts")

    def test_behind_a_webhook_the_controller_does_not_validate(self):
        for tag, refused in ((NEWEST, False), ("v1.7.0", True), ("latest", True)):
            cluster = training(tag)
            cluster.add(with_lowercase_worker())
            self.assertEqual("invalid-job" in ids(self.diagnose(cluster)["causes"]), refused, tag)

    def test_the_webhook_sees_a_strange_manager_first(self):
        job, cluster = pytorchjob(), training()
        job["spec"]["runPolicy"]["managedBy"] = "example.com/other"
        self.predict(cluster, job, "blocked", "invalid-job")
        cluster.add(job)
        self.check(cluster, "blocked", "operator-not-watching")


class Pods(Training):
    def tfjob_with_readers(self, count):
        job = training_job("TFJob", workers=2)
        roles = job["spec"]["tfReplicaSpecs"]
        roles["Reader"] = roles["Worker"] | {"replicas": count}
        return job

    def test_a_role_of_any_name_needs_room(self):
        self.predict(training(), self.tfjob_with_readers(6), "starts")
        self.predict(training(), self.tfjob_with_readers(7), "blocked", "nodes-too-small")

    def test_kueue_does_not_count_such_a_role(self):
        cluster = training().kueue(integrations={"frameworks": ["kubeflow.org/tfjob"]})
        cluster.add(flavor(), cluster_queue("research", flavor_quota(gpu=4)), local_queue())
        job = self.tfjob_with_readers(2)
        job["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": "team"}
        self.predict(cluster, job, "starts")

    def test_the_added_port_keeps_pods_on_separate_nodes(self):
        host = {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
        self.predict(training(nodes=2), pytorchjob(), "starts")
        self.predict(training(nodes=3), pytorchjob(**host), "starts")
        self.predict(training(nodes=2), pytorchjob(**host), "blocked", "nodes-too-small")

    def test_a_limit_range_refuses_the_added_container(self):
        cluster, job = training(), pytorchjob()
        cluster.add(limit_range(min={"cpu": "100m"}))
        answer = self.predict(cluster, job, "blocked", "pod-rejected")
        self.assertIn("init-pytorch", answer["causes"][0]["message"])
        cluster.submit(job, pods=1)
        self.check(cluster, "blocked", "pod-rejected")

    def test_an_operator_with_a_template_of_its_own(self):
        cluster = training()
        cluster.add(limit_range(min={"cpu": "100m"}))
        pod = cluster.get("Deployment", "training-operator")["spec"]["template"]["spec"]
        pod["containers"][0]["volumeMounts"] = [{"name": "init", "mountPath": "/etc/config"}]
        self.predict(cluster, pytorchjob(), "starts")


class Arena(Training):
    def arena(self):
        cluster = Cluster()
        cluster.serve("kubeflow.org/v1", "PyTorchJob", "TFJob")
        cluster.deploy("pytorch-operator", "arena-system", "acs/pytorch-operator:2845db5-aliyun")
        cluster.deploy("tf-job-operator", "arena-system", "acs/tf-operator:2cbb568")
        return cluster

    def test_what_its_operators_would_do_is_unknown(self):
        for job in (pytorchjob(), with_lowercase_worker(), training_job("TFJob")):
            answer = self.predict(self.arena(), job, "unknown")
            self.assertEqual(answer["causes"], [])
            self.assertIn("Arena", json.dumps(answer["unread"]))
        cluster = self.arena()
        cluster.add(pytorchjob())
        self.assertEqual(self.check(cluster, "unknown")["causes"], [])

    def test_its_pods_still_speak(self):
        cluster = self.arena()
        for pod in cluster.run(pytorchjob()):
            role = pod["metadata"]["labels"]["training.kubeflow.org/replica-type"]
            pod["metadata"]["labels"] = {"pytorch-replica-type": role}
        self.check(cluster, "running")

    def test_training_operator_beside_it_is_modelled(self):
        self.predict(self.arena().training_operator(), pytorchjob(), "starts")


class Warnings(Training):
    def warned(self, cluster, job):
        """The warnings before the job is submitted, and once it runs."""
        before = ids(self.predict(cluster, job, "starts")["warnings"])
        cluster.run(job)
        return before, ids(self.diagnose(cluster, target=job["kind"] + "/train")["warnings"])

    def test_a_sound_job_has_none(self):
        self.assertEqual(self.warned(training(), pytorchjob()), ([], []))

    def test_counts(self):
        job = pytorchjob(container={"command": ["torchrun", "--nnodes=4", "a.py"]})
        self.assertEqual(self.warned(training(), job), (["more-nodes-than-pods"],) * 2)

    def test_a_snapshot_does_not_judge_a_command_that_it_withholds(self):
        job = pytorchjob(container={"command": ["torchrun", "--nproc_per_node=1", "a.py"]})
        job["spec"]["nprocPerNode"] = "8"
        self.assertEqual(self.warned(training(), job), ([], []))

    def test_dns_unless_the_pods_were_mended(self):
        cluster = training()
        self.assertEqual(
            self.warned(cluster, pytorchjob(hostNetwork=True)), (["no-cluster-dns"],) * 2
        )
        for pod in cluster.every("Pod"):
            pod["spec"]["dnsPolicy"] = "ClusterFirstWithHostNet"
        self.assertEqual(self.diagnose(cluster)["warnings"], [])

    def test_a_sidecar_is_foreseen_and_then_looked_for(self):
        for job in (pytorchjob(), batch_job()):
            cluster = training()
            cluster.get("Namespace", "ml")["metadata"]["labels"]["istio-injection"] = "enabled"
            self.assertEqual(self.warned(cluster, job), (["sidecar-injected"], []))
            proxy = {"name": "istio-proxy", "image": "proxyv2"}
            cluster.every("Pod")[0]["spec"]["containers"].append(proxy)
            answer = self.diagnose(cluster, target=job["kind"] + "/train")
            self.assertEqual(ids(answer["warnings"]), ["sidecar-injected"])
