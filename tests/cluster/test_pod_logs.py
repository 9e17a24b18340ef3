"""A job is diagnosed through the pod log API, and its logs are joined with its objects."""

import json
from datetime import datetime

from cluster_builder import Cluster, set_container_state, volcano_cluster
from cluster_objects import condition, manifest, moment, mpijob, template, training_job
from pod_logs import recorded
from scenario import decision, ids
from stub_server import StubCase, status

LAUNCHER, WORKER = "train-launcher-x7k2p", "train-worker-1"


def ended(code, reason="Error", at=0):
    return {"terminated": {"exitCode": code, "reason": reason, "finishedAt": moment(at)}}


class LogCase(StubCase):
    def start(self, job=None, cluster=None):
        """The job has had all its pods up for ten minutes."""
        self.world = cluster or Cluster().mpi_operator()
        self.subject, self.world.age = job or mpijob(), 600
        self.world.add(manifest("v1", "Service", "train", "ml", spec={"clusterIP": "None"}))
        self.world.run(self.subject)

    def pod(self, name):
        return self.world.get("Pod", name)

    def end(self, name, state):
        set_container_state(self.pod(name), state)
        self.pod(name)["status"]["phase"] = "Failed"

    def fail_job(self, log, pod=LAUNCHER):
        self.end(pod, ended(1, at=5))
        self.subject["status"]["conditions"] = [condition("Failed", reason="BackoffLimitExceeded")]
        self.prints(pod, log)

    def prints(self, pod, log, at=0, previous=False):
        self.server.logs.put(pod, log, moment(at), previous)

    def publish(self):
        self.server.items = self.world.snapshot()["items"]
        self.server.time = datetime.strptime(
            moment(self.world.age), "%Y-%m-%dT%H:%M:%S%z"
        ).timestamp()

    def check(self, verdict, cause=None, *words):
        self.publish()
        job = self.job()
        self.assertEqual(
            (job["verdict"], ids(job["causes"])[:1]), (verdict, [cause] if cause else [])
        )
        for word in words:
            self.assertIn(word, json.dumps(job).replace('\\"', '"'))
        return job

    def logs_asked(self):
        return [request for request in self.server.requests if request.part]


class Reading(LogCase):
    def test_a_failed_job_end_to_end_and_again_from_its_snapshot(self):
        self.start()
        self.fail_job(recorded("ompi4-no-module"))
        job = self.check("failed", "program-missing", "No module named")
        (asked,) = self.logs_asked()
        self.assertEqual((asked.name, asked.query["tailLines"]), (LAUNCHER, "2000"))
        self.assertIn("limitBytes", asked.query)
        self.assertNotIn("No module named", json.dumps(self.saved()))
        (replayed,) = json.loads(self.diagnose("--from", "saved.json", "-n", "ml").stdout)["jobs"]
        self.assertEqual(decision(replayed)["causes"], decision(job)["causes"])

    def test_a_crash_loop_is_read_from_the_previous_run(self):
        self.start()
        waits = {"waiting": {"reason": "CrashLoopBackOff"}}
        set_container_state(self.pod(LAUNCHER), waits, restartCount=3, lastState=ended(1))
        self.prints(LAUNCHER, recorded("ompi4-root"), previous=True)
        self.check("blocked", "mpi-as-root")

    def test_a_job_that_trains_is_running_whatever_came_before(self):
        self.start()
        self.pod(LAUNCHER)["status"]["containerStatuses"][0] |= {
            "restartCount": 1,
            "lastState": ended(255, at=590),
        }
        self.prints(LAUNCHER, recorded("ompi4-name-unknown"), at=590, previous=True)
        self.prints(LAUNCHER, recorded("ompi4-healthy"), at=595)
        self.assertEqual(self.check("running")["warnings"], [])

    def test_a_launcher_that_hangs_is_blocked_only_after_a_while(self):
        self.start()
        self.prints(LAUNCHER, recorded("mpich4-name-unknown"), at=590)
        self.check("running", None, "launch-in-doubt")
        self.prints(LAUNCHER, recorded("mpich4-name-unknown"))
        self.check("blocked", "worker-name-unresolved")

    def test_without_permission_the_objects_still_speak(self):
        self.start()
        self.fail_job(recorded("ompi4-killed"))
        self.end(WORKER, ended(137, "OOMKilled"))
        self.server.interfere = lambda request: request.part and status(403, "Forbidden")
        self.check("failed", "container-error", "pods/log is forbidden", "OOMKilled")

    def test_the_pods_of_a_job_that_cannot_be_read(self):
        self.start(cluster=volcano_cluster())
        for pod in self.world.every("Pod"):
            self.prints(pod["metadata"]["name"], recorded("mpich4-name-unknown"))
        self.server.interfere = lambda request: request.plural == "mpijobs" and status(403)
        self.check("blocked", "worker-name-unresolved")

    def test_a_node_that_does_not_answer_is_asked_once(self):
        self.start()
        self.server.interfere = lambda request: request.part and status(500)
        self.check("running", None, "its node does not answer")
        self.assertEqual(len(self.logs_asked()), 1)

    def test_an_unknown_error_is_quoted(self):
        self.start()
        self.fail_job("reading\nFATAL: the mesh is inside out\n")
        self.check("failed", "container-error", "inside out", "no fault that is recognised")

    def test_few_pods_of_a_large_job_are_read_and_the_first_to_end_is_blamed(self):
        job = training_job("PyTorchJob", workers=20)
        self.start(job, Cluster(nodes=10).training_operator())
        for index in range(20):
            self.fail_job(recorded("torch-peer-deleted"), f"train-worker-{index}")
        self.end("train-worker-17", ended(1))
        self.prints("train-worker-17", recorded("torch-loader-shm"))
        self.check("failed", "shared-memory")
        self.assertLessEqual(len(self.logs_asked()), 8)

    def test_watching_goes_on_until_the_log_shows_steps(self):
        self.start()
        self.publish()

        def train_at_second_look(request):
            if request.part and len(self.logs_asked()) == 2:
                self.prints(LAUNCHER, recorded("ompi4-healthy"))

        self.server.interfere = train_at_second_look
        result = self.plugin(
            "diagnose", "train", "--watch", "--until", "training", "--interval", "1s"
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("shows steps", result.stdout)


class Joining(LogCase):
    def hang(self, log="mpich4-name-unknown"):
        self.start()
        self.prints(LAUNCHER, recorded(log))

    def test_a_name_whose_service_is_missing(self):
        self.hang()
        self.world.remove("Service")
        self.check("blocked", "worker-name-unresolved", 'Service "train"')

    def test_a_name_whose_pod_is_unready(self):
        self.start()
        self.fail_job(recorded("ompi4-name-unknown"))
        self.pod(WORKER)["status"]["conditions"] = [condition("Ready", "False")]
        self.check("failed", "worker-name-unresolved", f"{WORKER} runs, and is not Ready")

    def test_a_name_whose_pod_is_pending_leads_with_what_holds_that_pod(self):
        self.start()
        del self.pod(WORKER)["spec"]["nodeName"]
        self.pod(WORKER)["spec"]["nodeSelector"] = {"pool": "absent"}
        self.pod(WORKER)["status"] = {"phase": "Pending"}
        waits = {"waiting": {"reason": "CrashLoopBackOff"}}
        set_container_state(self.pod(LAUNCHER), waits, restartCount=3, lastState=ended(255))
        self.prints(LAUNCHER, recorded("ompi4-name-unknown"), previous=True)
        self.check("blocked", "no-matching-node", "Could not resolve", f"{WORKER} is Pending")

    def test_a_name_asked_from_the_hosts_network(self):
        self.hang()
        self.pod(LAUNCHER)["spec"]["hostNetwork"] = True
        self.check("blocked", "worker-name-unresolved", "ClusterFirstWithHostNet")

    def test_a_port_that_a_policy_blocks_unless_another_opens_it(self):
        def policy(name, **rules):
            spec = {"podSelector": {}, "policyTypes": ["Ingress"], **rules}
            return manifest("networking.k8s.io/v1", "NetworkPolicy", name, "ml", spec=spec)

        self.start()
        self.fail_job(recorded("ompi4-port-dropped"))
        self.world.add(policy("deny-all"))
        self.check(
            "failed", "ssh-unreachable", 'NetworkPolicy "deny-all"', "port 2222", "is Ready now"
        )
        self.world.add(policy("ssh", ingress=[{"ports": [{"port": 2222}]}]))
        self.assertNotIn("deny-all", json.dumps(self.check("failed", "ssh-unreachable")))

    def test_a_mesh_proxy(self):
        self.start()
        self.fail_job(recorded("ompi4-proxy-closes"))
        for pod in self.world.every("Pod"):
            pod["spec"]["containers"].append({"name": "istio-proxy", "image": "istio/proxyv2:1"})
        self.check("failed", "ssh-unreachable", "sidecar istio-proxy")

    def test_a_refused_key_is_explained_by_the_workers_sshd(self):
        self.start()
        self.fail_job(recorded("ompi4-strict-modes"))
        for worker in ("train-worker-0", WORKER):
            self.prints(worker, recorded("ompi4-sshd-strict-modes"))
        self.check("failed", "ssh-refused", "StrictModes", "mounted at /root/.ssh")

    def test_signal_9_at_a_memory_limit(self):
        self.start(mpijob(worker=template(container={"resources": {"limits": {"memory": "16Gi"}}})))
        self.fail_job(recorded("ompi4-killed"))
        self.end(WORKER, ended(137, "OOMKilled"))
        self.check("failed", "rank-killed", "OOMKilled, at its memory limit of 16Gi", "32Gi")

    def test_a_worker_that_was_taken_away(self):
        reasons = {
            "EvictionByEvictionAPI": "was evicted",
            "PreemptionByScheduler": "was preempted",
            "DeletionByTaintManager": "was lost",
        }
        for reason, words in reasons.items():
            self.start()
            self.fail_job(recorded("ompi4-worker-deleted"))
            self.pod(WORKER)["status"]["conditions"].append(
                condition("DisruptionTarget", reason=reason)
            )
            self.check("failed", "worker-lost", words)
