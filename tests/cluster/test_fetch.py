"""What diagnose asks of an API server, and what it makes of the replies."""

import contextlib
import json
import os
import pty
import subprocess

import yaml

import recordings
from claim_objects import claim_template, claiming, device_class, device_slice, mounting
from cluster_builder import Cluster
from cluster_objects import (
    KUEUE,
    condition,
    flavor,
    manifest,
    moment,
    mpijob,
    priority_class,
    webhook,
)
from harness import PLUGIN, ROOT, environment, run
from pod_logs import recorded
from recordings import names_of
from stub_server import StubCase, stall, status

FORBIDDEN = status(403, "Forbidden")


def definition(group, plural, *versions):
    versions = [{"name": name, "served": True} for name in versions]
    spec = {"group": group, "names": {"plural": plural}, "versions": versions}
    metadata = {"name": f"{plural}.{group}"}
    kind = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    return {**kind, "metadata": metadata, "spec": spec}


class FetchTest(StubCase):
    def serve_versions(self, group, plural, *versions):
        new = definition(group, plural, *versions)
        others = [i for i in self.server.items if i["metadata"]["name"] != new["metadata"]["name"]]
        self.server.items = [*others, new]

    def test_every_recording_gives_the_answer_of_its_file(self):
        for name in recordings.NAMES:
            with self.subTest(name):
                self.server.play(name)
                question = [*recordings.question_of(name), "-o", "json"]
                live, file = (
                    self.plugin(*question),
                    run(*question, "--from", recordings.path_of(name)),
                )
                self.assertEqual(live.stderr, "")
                self.assertEqual(live.stdout, file.stdout)

    def test_pages_are_followed_to_the_end(self):
        self.server.page_size = 1
        items = self.saved()["items"]
        for kind in ("Pod", "Queue", "Node", "MPIJob"):
            self.assertEqual(names_of(items, kind), names_of(self.server.items, kind))

    def test_nothing_is_asked_for_twice(self):
        self.job()
        targets = [request.target for request in self.server.requests]
        self.assertEqual(len(targets), len(set(targets)))
        wide = [r for r in self.server.requests if r.plural == "mpijobs" and not r.namespace]
        self.assertEqual([r.query["fieldSelector"] for r in wide], ["metadata.namespace!=ml"])

    def test_a_running_job_needs_no_other_namespace(self):
        self.server.play("healthy-gang-job")
        self.assertEqual(self.job()["verdict"], "running")
        wide = {r.plural for r in self.server.requests if r.plural and not r.namespace}
        self.assertEqual(wide, {"deployments", "statefulsets"})

    def test_a_scheduler_may_be_a_stateful_set(self):
        expected = self.job()
        for item in self.server.items:
            if item["kind"] == "Deployment" and item["metadata"]["name"] == "volcano-scheduler":
                item["kind"] = "StatefulSet"
        self.assertEqual(self.job(), expected)
        saved = self.saved()["items"]
        self.assertIn("StatefulSet", [item["kind"] for item in saved])
        self.assertIn("ConfigMap", [item["kind"] for item in saved])

    def test_a_system_that_is_not_installed_is_empty_and_not_asked_for(self):
        kinds = self.saved()["snapshot"]["kinds"]
        self.assertEqual(kinds["workloads.kueue.x-k8s.io"], {"extent": "all", "served": []})
        self.assertEqual([r.target for r in self.server.requests if "kueue" in r.target], [])

    def test_of_one_group_only_the_kinds_that_are_served_are_asked_for(self):
        def asked():
            self.job()
            return {
                r.plural for r in self.server.requests if r.group == "kubeflow.org" and r.plural
            }

        self.assertEqual(asked(), {"mpijobs"})
        self.serve_versions("kubeflow.org", "jaxjobs", "v1")
        self.assertEqual(asked(), {"mpijobs", "jaxjobs"})

    def test_without_discovery_the_lists_tell_what_is_installed(self):
        self.server.interfere = lambda request: request.path == "/apis" and FORBIDDEN
        kinds = self.saved()["snapshot"]["kinds"]
        self.assertEqual(kinds["workloads.kueue.x-k8s.io"], {"extent": "all", "served": []})
        self.assertEqual(kinds["mpijobs.kubeflow.org"], {"extent": "all"})

    def test_a_version_that_is_not_understood_is_unread(self):
        self.serve_versions("kueue.x-k8s.io", "workloads", "v9")
        entry = self.saved()["snapshot"]["kinds"]["workloads.kueue.x-k8s.io"]
        self.assertEqual((entry["extent"], entry["reason"]), ("unread", "served only as v9"))

    def test_an_older_version_stands_in_while_conversion_fails(self):
        self.serve_versions("kueue.x-k8s.io", "clusterqueues", "v1beta1", "v1beta2")
        self.server.interfere = lambda request: request.version == "v1beta2" and status(500)
        kinds = self.saved()["snapshot"]["kinds"]
        self.assertEqual(kinds["clusterqueues.kueue.x-k8s.io"]["extent"], "all")

    def test_a_namespace_user_gets_the_namespace_and_objects_by_name(self):
        self.server.interfere = lambda r: (
            r.plural and r.namespace != "ml" and not r.name and FORBIDDEN
        )
        saved = self.saved()
        kinds = saved["snapshot"]["kinds"]
        self.assertEqual(kinds["pods"], {"extent": "namespace", "reason": "forbidden"})
        self.assertEqual(kinds["queues.scheduling.volcano.sh"]["extent"], "unread")
        self.assertEqual(names_of(saved["items"], "Queue"), ["default", "research"])
        self.assertEqual(names_of(saved["items"], "Namespace"), ["ml"])
        self.assertEqual(names_of(saved["items"], "ConfigMap"), ["volcano-scheduler-configmap"])

    def test_names_from_the_cluster_stay_in_their_place_in_a_url(self):
        groups = [item for item in self.server.items if item["kind"] == "PodGroup"]
        for group, name in zip(groups, ["a b?watch=1#c", "../../../../api/v1/secrets"]):
            group["spec"]["queue"] = name
        self.server.interfere = lambda request: request.plural == "queues" and FORBIDDEN
        self.job()
        targets = " ".join(request.target for request in self.server.requests)
        self.assertIn("/queues/a%20b%3Fwatch%3D1%23c", targets)
        self.assertNotIn("secrets", targets)

    def test_a_namespace_that_would_change_the_path_is_refused(self):
        for namespace in ("..", "ml/secrets/x", "ml%2Fsecrets"):
            self.assert_refused("is not the name of a namespace", "-n", namespace)
            self.assertEqual(self.server.requests, [])

    def requests_for_a_launch(self, log):
        cluster = Cluster().mpi_operator()
        worker, _, launcher = cluster.run(mpijob())
        worker["status"]["conditions"] = [condition("Ready", "False")]
        cluster.get("MPIJob", "train")["status"]["conditions"] = [condition("Failed")]
        self.server.items = cluster.snapshot()["items"]
        self.server.logs.put(launcher["metadata"]["name"], recorded(log), moment())
        self.diagnose()
        return self.server.requests

    def requests_beside_claims(self, name):
        cluster = Cluster().mpi_operator()
        for job, worker in (("plain", None), ("volumes", mounting()), ("devices", claiming())):
            cluster.submit(mpijob(job, worker=worker))
        self.server.items = cluster.snapshot()["items"]
        self.plugin("diagnose", name)
        return list(self.server.requests)

    def test_volumes_and_devices_are_read_only_for_a_job_that_uses_them(self):
        plain, volumes, devices = (
            {request.plural for request in self.requests_beside_claims(name)}
            for name in ("plain", "volumes", "devices")
        )
        self.assertEqual(volumes - plain, {"persistentvolumes", "storageclasses", "csidrivers"})
        claims = {"resourceclaims", "resourceclaimtemplates"}
        self.assertEqual(devices - plain, claims | {"devicetaintrules", "resourceslices"})
        self.assertIn("deviceclasses", plain, "a class may supply the GPUs that it asks for")

    def test_taint_rules_that_are_not_served_are_none_and_forbidden_ones_unknown(self):
        cluster = Cluster().mpi_operator()
        cluster.add(device_class(), device_slice("gpu-0"), claim_template())
        self.server.items = cluster.snapshot()["items"]
        self.write("job.json", json.dumps(mpijob(worker=claiming())))
        for refusal, exit_status in ((status(404, "NotFound"), 0), (FORBIDDEN, 3)):
            self.server.interfere = lambda r, refusal=refusal: (
                r.plural == "devicetaintrules" and refusal
            )
            result = self.plugin("diagnose", "-f", "job.json")
            self.assertEqual(result.returncode, exit_status, result.stdout)
            self.assertEqual("devicetaintrules" in result.stdout, bool(exit_status))

    def test_the_cluster_role_grants_exactly_what_is_requested(self):
        role = yaml.safe_load((ROOT / "deploy/rbac.yaml").read_text())
        granted = {
            (group, resource, verb)
            for rule in role["rules"]
            for group in rule["apiGroups"]
            for resource in rule["resources"]
            for verb in rule["verbs"]
        }
        self.server.play("kueue-quota-borrowed-by-peer")
        # Without discovery every kind is tried, and without lists every name.
        self.server.interfere = lambda r: not r.name and r.namespace != "ml" and FORBIDDEN
        self.diagnose("--save", "saved.json")
        requests = list(self.server.requests)
        self.server.play(self.recording)
        self.diagnose("--save", "saved.json")
        unchecked = {"admissionChecks": [{"name": "nodes", "state": "Pending"}]}
        more = [webhook(), priority_class("high", 10), flavor(topologyName="racks")]
        more += [manifest(KUEUE, "Workload", "other", "ml", status=unchecked)]
        more += [definition("autoscaling.x-k8s.io", "provisioningrequests", "v1")]
        for plural in ("resourceflavors", "topologies", "workloads"):
            more += [definition("kueue.x-k8s.io", plural, "v1beta2")]
        self.server.items, self.server.interfere = [*self.server.items, *more], lambda _: None
        self.diagnose("--save", "saved.json")
        requests += self.server.requests
        requests += self.requests_beside_claims("volumes") + self.requests_beside_claims("devices")
        self.server.play("trainjob-initializer-still-running")
        self.diagnose()
        requests += self.server.requests
        requests += self.requests_for_a_launch("ompi4-port-dropped")
        requests += self.requests_for_a_launch("ompi4-worker-deleted")
        requested = {
            (r.group, f"{r.plural}/{r.part}".rstrip("/"), "get" if r.name else "list")
            for r in requests
            if r.plural
        }
        self.assertEqual(requested, granted)

    def test_disruption_budgets_are_read_only_where_a_pod_could_be_preempted(self):
        def asked():
            self.diagnose()
            return "poddisruptionbudgets" in [request.plural for request in self.server.requests]

        self.assertFalse(asked())
        self.server.items = [*self.server.items, priority_class("high", 10)]
        self.assertTrue(asked())

    def test_a_warning_header_is_shown_once_and_as_text(self):
        header = {"Warning": '299 - "v1 is \\"old\\" \x1b[2J"'}
        self.server.interfere = lambda request: (
            lambda handler: handler.send(200, self.server.answer(request), header)
        )
        errors = self.diagnose().stderr
        self.assertRegex(errors, r'\Awarning: v1 is "old" [^\x1b\n]*\n\Z')

    def test_progress_shows_on_a_terminal_and_is_erased(self):
        self.server.interfere = lambda request: request.plural == "priorityclasses" and stall
        config = self.write("config", recordings.kubeconfig(self.cluster, self.user))
        screen, terminal = pty.openpty()
        command = [PLUGIN, "diagnose", "train", "-ojson", "--request-timeout=700ms"]
        env = environment({"KUBECONFIG": config, "TERM": "xterm"})
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=terminal) as process:
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):
                while more := os.read(screen, 4096):
                    shown += more
            os.close(screen)
            self.assertIn("jobs", json.load(process.stdout))
        self.assertRegex(shown, rb"reading the cluster: \d+ objects, \d+s\r\x1b\[K\Z")
