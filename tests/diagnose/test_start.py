"""After placement: containers that do not start, launchers that wait, and jobs that have ended."""

import json

from cluster_builder import Cluster, set_container_state, volcano_cluster
from cluster_objects import condition, mpijob, task, template, vcjob
from scenario import Scenario, ids

RUNNING = {"running": {}}


def waiting(reason, message=""):
    return {"waiting": {"reason": reason, "message": message}}


def terminated(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason}}


def placed(job=None, cluster=None, pods=None):
    """The job's pods on their nodes for ten minutes, and no Running condition."""
    cluster = cluster or Cluster().mpi_operator()
    cluster.age = 600
    for pod in cluster.submit(job or mpijob(), "Running", pods):
        cluster.bind(pod)
    return cluster


def stall(cluster, prefix, state):
    for pod in cluster.every("Pod", prefix):
        set_container_state(pod, state)
        pod["status"]["phase"] = "Pending"
    return cluster


def stall_init(pod, name, state):
    set_container_state(pod, waiting("PodInitializing"))
    pod["spec"]["initContainers"] = [{"name": name, "image": "registry.example.com/setup:1"}]
    pod["status"]["phase"] = "Pending"
    pod["status"]["initContainerStatuses"] = [{"name": name, "state": state, "ready": False}]


def inject_sidecar(pod):
    pod["spec"]["containers"].append({"name": "istio-proxy", "image": "docker.io/istio/proxyv2:1"})
    status = {"name": "istio-proxy", "ready": True, "state": RUNNING}
    pod["status"]["containerStatuses"].append(status)


class Containers(Scenario):
    def test_every_way_that_a_pull_fails(self):
        for reason in ("ErrImagePull", "InvalidImageName", "ErrImageNeverPull"):
            cluster = stall(placed(), "train-launcher", waiting(reason))
            self.check(cluster, "blocked", "image-pull", stage="start")

    def test_the_image_of_an_init_container(self):
        cluster = placed()
        stall_init(cluster.get("Pod", "train-worker-1"), "setup", waiting("ImagePullBackOff"))
        self.check(cluster, "blocked", "image-pull")

    def test_a_pull_in_progress_is_no_fault(self):
        cluster = stall(placed(), "train-worker", waiting("ContainerCreating"))
        cluster.age = 5
        self.check(cluster, "starts")

    def test_a_missing_secret_in_the_environment(self):
        state = waiting("CreateContainerConfigError", 'secret "tokens" not found')
        job = self.check(stall(placed(), "train-worker", state), "blocked", "container-error")
        self.assertIn("tokens", json.dumps(job["causes"]))

    def test_a_missing_config_map_in_a_volume(self):
        cluster = stall(placed(), "train-worker", waiting("ContainerCreating"))
        message = 'MountVolume.SetUp failed for volume "v" : configmap "settings" not found'
        cluster.event(cluster.get("Pod", "train-worker-0"), "FailedMount", message)
        job = self.check(cluster, "blocked", "container-error", silent=False)
        self.assertIn("settings", json.dumps(job["causes"]))

    def test_a_mount_that_failed_once_is_no_fault(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.run(mpijob())
        cluster.event(pods[0], "FailedMount", 'secret "train-ssh" not found')
        self.check(cluster, "running")

    def test_a_crash_loop_under_a_running_condition(self):
        cluster = Cluster().mpi_operator()
        launcher = cluster.run(mpijob())[-1]
        last = {"restartCount": 4, "lastState": terminated(137, "OOMKilled")}
        set_container_state(launcher, waiting("CrashLoopBackOff"), **last)
        job = self.check(cluster, "blocked", "container-error")
        self.assertRegex(json.dumps(job["causes"]), "OOMKilled|memory")
        self.assertIn("kubectl logs", json.dumps(job["fixes"]))

    def test_one_restart_is_no_crash_loop(self):
        cluster = Cluster().mpi_operator()
        status = cluster.run(mpijob())[-1]["status"]["containerStatuses"][0]
        status |= {"restartCount": 1, "lastState": terminated(255)}
        self.check(cluster, "running")

    def test_the_workers_fault_comes_before_the_launchers_crash(self):
        cluster = stall(placed(), "train-worker", waiting("ImagePullBackOff"))
        launcher = cluster.every("Pod", "train-launcher")[0]
        set_container_state(launcher, waiting("CrashLoopBackOff"), lastState=terminated(255))
        self.check(cluster, "blocked", "image-pull")

    def test_a_worker_that_has_exited(self):
        for phase, state in (
            ("Failed", terminated(127)),
            ("Succeeded", terminated(0, "Completed")),
        ):
            with self.subTest(phase):
                cluster = placed()
                for pod in cluster.every("Pod", "train-worker"):
                    set_container_state(pod, state)
                    pod["status"]["phase"] = phase
                self.check(cluster, "blocked", "container-error")


class Launchers(Scenario):
    def test_workers_that_never_get_ready(self):
        cluster = placed(mpijob(launcherCreationPolicy="WaitForWorkersReady"), pods=2)
        set_container_state(cluster.get("Pod", "train-worker-1"), RUNNING)
        self.check(cluster, "blocked", "launcher-waiting", stage="start")

    def test_workers_that_have_just_become_ready(self):
        cluster = placed(mpijob(launcherCreationPolicy="WaitForWorkersReady"), pods=2)
        cluster.age = 0
        self.check(cluster, "starts")

    def delivering(self):
        cluster = placed(mpijob(version="v1"), Cluster().training_operator())
        stall_init(cluster.get("Pod", "train-launcher"), "kubectl-delivery", RUNNING)
        return cluster

    def test_kubectl_delivery_waits_for_an_unready_worker(self):
        cluster = self.delivering()
        set_container_state(cluster.get("Pod", "train-worker-0"), RUNNING)
        self.check(cluster, "blocked", "launcher-waiting")

    def test_a_sidecar_cuts_kubectl_delivery_off(self):
        cluster = self.delivering()
        for pod in cluster.every("Pod"):
            inject_sidecar(pod)
        job = self.check(cluster, "blocked", "launcher-waiting")
        self.assertIn("istio", json.dumps(job))

    def test_a_task_waits_for_an_unready_one(self):
        master = task("master", 1, template(gpu=0), dependsOn={"name": ["worker"]}, minAvailable=0)
        cluster = placed(vcjob(tasks=[task(), master]), volcano_cluster(), pods=2)
        set_container_state(cluster.get("Pod", "train-worker-0"), RUNNING)
        self.check(cluster, "blocked", "launcher-waiting", "vcjob/train")

    def test_a_sidecar_keeps_a_finished_launcher_alive(self):
        cluster = Cluster().mpi_operator()
        launcher = cluster.run(mpijob())[-1]
        inject_sidecar(launcher)
        self.check(cluster, "running")
        set_container_state(launcher, terminated(0, "Completed"))
        job = self.check(cluster, "blocked", "container-error")
        self.assertIn("istio-proxy", json.dumps(job["causes"]))

    def test_a_sidecar_is_named_when_ssh_keeps_failing(self):
        cluster = Cluster().mpi_operator()
        pods = cluster.run(mpijob())
        for pod in pods:
            inject_sidecar(pod)
        set_container_state(pods[-1], waiting("CrashLoopBackOff"), lastState=terminated(255))
        self.assertIn("istio", json.dumps(self.check(cluster, "blocked", "container-error")))


class Endings(Scenario):
    def ended(self, kind, reason="", **options):
        cluster, job = Cluster().mpi_operator(), mpijob(**options)
        launcher = cluster.run(job)[-1]
        job["status"]["conditions"][-1]["status"] = "False"
        job["status"]["conditions"].append(condition(kind, reason=reason))
        set_container_state(launcher, terminated(int(kind == "Failed")))
        launcher["status"]["phase"] = kind
        return cluster

    def test_a_failed_job_gets_its_reason_and_the_command_for_its_log(self):
        job = self.check(self.ended("Failed", "BackoffLimitExceeded"), "failed", "container-error")
        self.assertIn("BackoffLimitExceeded", json.dumps(job["causes"]))
        self.assertIn("kubectl logs", json.dumps(job["fixes"]))

    def test_a_failed_job_whose_pods_are_gone(self):
        cluster = self.ended("Failed", "DeadlineExceeded")
        cluster.remove("Pod")
        self.check(cluster, "failed", "container-error")

    def test_a_finished_job(self):
        self.check(self.ended("Succeeded"), "finished")

    def test_the_workers_of_a_finished_job_keep_their_gpus_for_ever(self):
        cluster = self.ended("Succeeded", name="other", workers=8)
        cluster.submit(mpijob())
        self.check(cluster, "blocked", "nodes-full", holder="other")

    def test_volcano_jobs(self):
        for phase, verdict in (("Completed", "finished"), ("Failed", "failed")):
            cluster = volcano_cluster()
            cluster.add(vcjob() | {"status": {"state": {"phase": phase}}})
            job = self.diagnose(cluster, target="vcjob/train")
            expected = verdict, ["container-error"] if verdict == "failed" else []
            self.assertEqual((job["verdict"], ids(job["causes"])), expected)
