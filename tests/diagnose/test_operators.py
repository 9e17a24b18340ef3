"""What holds a job before its pods exist: its own faults, its operator, and the API server."""

import json

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    amounts,
    limit_range,
    mpijob,
    priority_class,
    queue,
    resource_quota,
    small_template,
    template,
    training_job,
    vcjob,
)
from scenario import Scenario, checked_commands, ids

GPU_REQUESTS = f"requests.{GPU}"


def untouched(cluster, job=None):
    """The job as the API server stored it, with no status and no children."""
    cluster.add(job or mpijob())
    return cluster


def refused(cluster, job, message):
    untouched(cluster, job).event(job, "MPIJobFailed", f"worker pod created failed: {message}")
    return cluster


def volcano_pods(**options):
    worker, launcher = (make(schedulerName="volcano") for make in (template, small_template))
    return mpijob(worker=worker, launcher=launcher, queue="production", **options)


class InvalidJobs(Scenario):
    def test_what_mpi_operator_refuses(self):
        always = mpijob()
        always["spec"]["mpiReplicaSpecs"]["Worker"]["restartPolicy"] = "Always"
        headless = mpijob()
        del headless["spec"]["mpiReplicaSpecs"]["Launcher"]
        clean = mpijob(run_policy={"cleanPodPolicy": "all"})
        for index, job in enumerate((always, headless, clean, mpijob(workers=0))):
            with self.subTest(index):
                cluster = untouched(Cluster().mpi_operator(), job)
                self.check(cluster, "blocked", "invalid-job", object="MPIJob/train", stage="job")

    def test_a_name_that_starts_with_a_digit_passes_only_v0_3(self):
        self.predict(Cluster().mpi_operator(), mpijob("7b"), "blocked", "invalid-job")
        self.predict(Cluster().mpi_operator(tag="0.3.0"), mpijob("7b"), "starts")

    def test_training_operator_refuses_an_unknown_role(self):
        job = mpijob(version="v1")
        roles = job["spec"]["mpiReplicaSpecs"]
        roles["worker"] = roles.pop("Worker")
        self.check(untouched(Cluster().training_operator(), job), "blocked", "invalid-job")

    def test_an_api_version_that_is_not_served(self):
        answer = self.ask(Cluster().mpi_operator().snapshot(), "-f", mpijob(version="v1"))
        self.judge(answer, "blocked", "invalid-job")

    def test_suspended_jobs_of_other_kinds(self):
        cluster = Cluster().training_operator()
        cluster.suspend(training_job("TFJob"))
        self.check(cluster, "blocked", "suspended", "tfjob/train", object="TFJob/train")

    def test_an_aborted_volcano_job(self):
        cluster = untouched(
            volcano_cluster(), vcjob() | {"status": {"state": {"phase": "Aborted"}}}
        )
        self.check(cluster, "blocked", "suspended", "vcjob/train")


class Controllers(Scenario):
    def test_scaled_to_zero(self):
        cluster = untouched(Cluster().training_operator(), mpijob(version="v1"))
        cluster.get("Deployment", "training-operator")["spec"]["replicas"] = 0
        cluster.get("Deployment", "training-operator")["status"] = {}
        self.check(cluster, "blocked", "operator-down", object="Deployment/training-operator")

    def test_not_installed(self):
        cluster = untouched(Cluster().mpi_operator())
        cluster.remove("Deployment")
        cluster.age = 600
        self.check(cluster, "blocked", "operator-down")

    def test_a_running_job_does_not_need_its_operator(self):
        cluster = Cluster().mpi_operator()
        cluster.run(mpijob())
        cluster.stop("mpi-operator")
        self.check(cluster, "running")

    def test_an_operator_under_a_private_image_name_is_seen_by_its_work(self):
        cluster = Cluster().mpi_operator()
        cluster.remove("Deployment")
        cluster.submit(mpijob(worker=template(gpu=8)))
        self.check(cluster, "blocked", "nodes-too-small")

    def test_the_watched_namespace(self):
        for flags in (["--namespace", "other"], ["-namespace=ml", "-namespace=other"]):
            cluster = untouched(Cluster().mpi_operator(*flags))
            self.check(
                cluster, "blocked", "operator-not-watching", object="Deployment/mpi-operator"
            )
        self.predict(Cluster().mpi_operator("--namespace=ml"), mpijob(), "starts")

    def test_the_watched_namespace_comes_from_the_environment(self):
        own = {"valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}
        for name, verdict, cause in (
            ("KUBEFLOW_NAMESPACE", "blocked", "operator-not-watching"),
            ("MY_POD_NAMESPACE", "starts", None),
        ):
            cluster = Cluster().training_operator()
            pod = cluster.get("Deployment", "training-operator")["spec"]["template"]["spec"]
            pod["containers"][0]["env"] = [{"name": name} | own]
            self.predict(cluster, mpijob(version="v1"), verdict, cause)

    def test_one_operator_a_namespace(self):
        cluster = Cluster().mpi_operator("--namespace=other")
        cluster.deploy("mpi-operator", "ml", "mpioperator/mpi-operator:0.8.0", ["--namespace=ml"])
        self.predict(cluster, mpijob(), "starts")

    def test_enable_scheme_leaves_the_kind_out(self):
        cluster = Cluster().training_operator("--enable-scheme=tfjob")
        self.predict(cluster, training_job("TFJob"), "starts")
        self.check(untouched(cluster, mpijob(version="v1")), "blocked", "operator-not-watching")

    def test_managed_by(self):
        def job(controller):
            return mpijob(run_policy={"managedBy": controller})

        self.predict(Cluster().mpi_operator(), job("kubeflow.org/mpi-operator"), "starts")
        cluster = untouched(Cluster().mpi_operator(), job("kubeflow.org/mpi-opertor"))
        self.check(cluster, "blocked", "operator-not-watching", object="MPIJob/train")

    def test_the_pod_group_api_is_not_served(self):
        for gang in ("volcano", "Volcano"):
            with self.subTest(gang):
                cluster = untouched(Cluster().mpi_operator(gang=gang))
                self.check(cluster, "blocked", "operator-down", object="Deployment/mpi-operator")

    def test_both_operators_claim_the_crd(self):
        cluster = Cluster().mpi_operator().training_operator()
        cluster.run(mpijob())
        self.assertIn("operators-clash", ids(self.check(cluster, "running")["warnings"]))

    def test_the_operators_share_a_cluster_by_enable_scheme(self):
        cluster = Cluster().mpi_operator().training_operator("--enable-scheme=pytorchjob")
        cluster.run(mpijob())
        self.assertEqual(self.check(cluster, "running")["warnings"], [])

    def test_only_the_other_operator_runs(self):
        cluster = Cluster().mpi_operator().training_operator()
        cluster.remove("Deployment", "mpi-operator")
        cluster.age = 600
        self.check(untouched(cluster), "blocked", "operator-down")


class RefusedPods(Scenario):
    def test_the_operator_is_forbidden(self):
        account = "system:serviceaccount:mpi-operator:mpi-operator"
        message = f'pods is forbidden: User "{account}" cannot create resource "pods"'
        cluster = refused(Cluster().mpi_operator(), mpijob(), message)
        self.check(cluster, "blocked", "pod-rejected", silent=False)

    def test_a_webhook_refuses_the_launcher(self):
        cluster = Cluster().mpi_operator()
        *workers, launcher = cluster.submit(mpijob())
        cluster.items.remove(launcher)
        for pod in workers:
            cluster.bind(pod)
        message = 'Error creating: admission webhook "policy.example.com" denied the request'
        cluster.event(cluster.get("Job", "train-launcher"), "FailedCreate", message)
        self.check(cluster, "blocked", "pod-rejected", silent=False)

    def test_a_refusal_that_has_passed_is_no_cause(self):
        cluster, job = Cluster().mpi_operator(), mpijob()
        refused(cluster, job, "the webhook did not answer").run(job)
        self.check(cluster, "running")

    def test_a_request_above_its_limit(self):
        resources = {"requests": amounts(8), "limits": amounts(4)}
        job = mpijob(worker=template(container={"resources": resources}))
        self.check(untouched(Cluster().mpi_operator(), job), "blocked", "pod-rejected")

    def test_a_volume_name_that_the_operator_uses(self):
        job = mpijob(worker=template(volumes=[{"name": "ssh-auth", "emptyDir": {}}]))
        self.check(untouched(Cluster().mpi_operator(), job), "blocked", "pod-rejected")

    def test_pod_security(self):
        def cluster(mode):
            built = Cluster().mpi_operator()
            labels = built.get("Namespace", "ml")["metadata"]["labels"]
            labels[f"pod-security.kubernetes.io/{mode}"] = "baseline"
            return built

        job = mpijob(worker=template(hostIPC=True))
        self.predict(cluster("warn"), job, "starts")
        message = 'pods "train-worker-0" is forbidden: violates PodSecurity "baseline:latest"'
        self.check(refused(cluster("enforce"), job, message), "blocked", "pod-rejected")

    def test_a_limit_range(self):
        cluster = Cluster().mpi_operator()
        cluster.add(limit_range(max=amounts(2), default=amounts(2), defaultRequest=amounts(2)))
        self.check(untouched(cluster), "blocked", "pod-rejected")

    def test_a_missing_priority_class(self):
        cluster, job = Cluster().mpi_operator(), mpijob(worker=template(priorityClassName="high"))
        cluster.add(priority_class("low", 1))
        message = 'pods "train-worker-0" is forbidden: no PriorityClass with name high was found'
        missing = {"object": "PriorityClass/high", "stage": "job"}
        self.check(refused(cluster, job, message), "blocked", "priority-class-missing", **missing)

    def test_a_missing_class_of_the_group_alone_stops_nothing(self):
        job = mpijob(policy={"priorityClass": "high"})
        self.predict(volcano_cluster(), job, "starts")


class Quotas(Scenario):
    def cluster(self, *quota, **spec):
        cluster = Cluster().mpi_operator()
        cluster.add(resource_quota(*quota, **spec))
        return cluster

    def test_a_running_job_holds_the_quota(self):
        cluster = self.cluster({GPU_REQUESTS: "4"}, {GPU_REQUESTS: "4"})
        cluster.run(mpijob("other"))
        fields = {"object": "ResourceQuota/team", "resource": GPU, "holder": "other"}
        self.check(untouched(cluster), "waiting", "namespace-quota", **fields)

    def test_the_jobs_own_pods_are_not_counted_twice(self):
        cluster = self.cluster({GPU_REQUESTS: "4"}, {GPU_REQUESTS: "4"})
        cluster.submit(mpijob())
        self.check(cluster, "starts")

    def test_a_quota_on_limits_needs_them_stated(self):
        cluster = untouched(self.cluster({"limits.cpu": "100"}))
        self.check(cluster, "blocked", "namespace-quota", object="ResourceQuota/team")

    def test_a_limit_range_states_them(self):
        cluster = self.cluster({"limits.cpu": "100"})
        cluster.add(limit_range(default=amounts(8), defaultRequest=amounts(1)))
        self.predict(cluster, mpijob(), "starts")

    def test_the_pod_count_leaves_no_launcher(self):
        cluster = self.cluster({"pods": "2"}, {"pods": "2"})
        *workers, launcher = cluster.submit(mpijob())
        cluster.items.remove(launcher)
        for pod in workers:
            cluster.bind(pod)
        self.check(cluster, "blocked", "namespace-quota", resource="pods")

    def test_a_quota_on_the_operators_other_children(self):
        for name in ("services", "secrets", "configmaps", "count/jobs.batch"):
            with self.subTest(name):
                self.predict(self.cluster({name: "0"}), mpijob(), "blocked", "namespace-quota")

    def test_a_scope_that_leaves_the_pods_out(self):
        self.predict(self.cluster({"pods": "0"}, scopes=["BestEffort"]), mpijob(), "starts")

    def test_the_init_container_that_training_operator_adds(self):
        cluster = Cluster().training_operator()
        cluster.add(resource_quota({"requests.ephemeral-storage": "1Gi"}))
        fields = {"resource": "ephemeral-storage"}
        self.predict(cluster, mpijob(version="v1"), "blocked", "namespace-quota", **fields)


class GangFlag(Scenario):
    def warning(self, cluster, job):
        cluster.add(queue("production"))
        cluster.adopt(job, cluster.run(job), "Running")
        warnings = self.check(cluster, "running")["warnings"]
        self.assertIn("gang-scheduling-off", ids(warnings))
        return json.dumps(warnings)

    def test_the_flag_suits_the_release(self):
        for tag, flag in (
            ("v1-e1434f6", "--enable-gang-scheduling"),
            ("v1-5a5f92d", "--gang-scheduler-name=volcano"),
            ("v1-5170a36", "--gang-scheduler-name=volcano"),
        ):
            cluster = Cluster().volcano().training_operator(tag=tag)
            warning = self.warning(cluster, volcano_pods(version="v1"))
            self.assertIn(flag, warning)
            self.assertIn("scheduling.volcano.sh/queue-name", warning)
        warning = self.warning(Cluster().volcano().mpi_operator(), volcano_pods())
        self.assertIn("--gang-scheduling=volcano", warning)

    def test_v1_5_ignores_the_newer_flag(self):
        cluster = Cluster().volcano()
        cluster.training_operator("--gang-scheduler-name=volcano", tag="v1-e1434f6")
        self.assertIn("--enable-gang-scheduling", self.warning(cluster, volcano_pods(version="v1")))

    def test_a_job_made_before_the_flag_was_set(self):
        cluster = Cluster().volcano().training_operator("--gang-scheduler-name=volcano")
        self.warning(cluster, volcano_pods(version="v1"))

    def test_no_policy_no_warning(self):
        cluster = Cluster().volcano().mpi_operator()
        cluster.run(mpijob())
        self.assertEqual(self.check(cluster, "running")["warnings"], [])

    def test_held_in_a_queue_that_it_did_not_name(self):
        cluster, job = Cluster().volcano().mpi_operator(), volcano_pods()
        cluster.add(queue("production"))
        cluster.get("Queue", "default")["spec"]["capability"] = amounts(gpu=0)
        self.predict(cluster, job, "blocked", "gang-scheduling-off")
        *workers, launcher = cluster.submit(job)
        cluster.adopt(job, workers, "Pending")
        cluster.adopt(cluster.get("Job", "train-launcher"), [launcher], "Running")
        cluster.bind(launcher)
        answer = self.check(
            cluster, "blocked", "gang-scheduling-off", object="Deployment/mpi-operator"
        )
        self.assertTrue(checked_commands(answer))

    def test_the_flag_is_not_blamed_for_a_missing_node(self):
        cluster = Cluster().mpi_operator()
        cluster.submit(mpijob(worker=template(nodeSelector={"pool": "none"}), queue="production"))
        job = self.check(cluster, "blocked", "no-matching-node")
        self.assertIn("gang-scheduling-off", ids(job["warnings"]))

    def test_pods_that_name_no_group_need_volcanos_controller(self):
        cluster = Cluster().volcano().training_operator()
        cluster.stop("volcano-controllers")
        job = volcano_pods(version="v1")
        job["spec"]["runPolicy"] = {}
        for pod in cluster.submit(job):
            pod["status"] = {"phase": "Pending"}
        self.check(cluster, "blocked", "operator-down", object="Deployment/volcano-controllers")

    def test_only_mpi_operator_reads_the_queue_annotation(self):
        def job(version):
            annotated = mpijob(version=version)
            annotated["metadata"]["annotations"] = {"scheduling.volcano.sh/queue-name": "gone"}
            return annotated

        self.predict(volcano_cluster(), job("v2beta1"), "blocked", "queue-missing")
        self.predict(Cluster().volcano().training_operator(gang="volcano"), job("v1"), "starts")

    def test_kueue_does_not_know_v1(self):
        cluster = Cluster().training_operator().kueue()
        cluster.run(mpijob(version="v1", labels={QUEUE_LABEL: "team"}))
        self.assertIn("kueue-bypassed", ids(self.check(cluster, "running")["warnings"]))
