"""What training-operator refuses of a PyTorchJob or TFJob, by release, and adds to its pods."""

from manifests import QUEUE_LABEL, RuleTest, document, kueue, namespace, pytorchjob, replica, tfjob

REFUSING = {"1.9": "error webhook", "1.8": "error webhook", "1.7": "error operator"}
REFUSING |= {"1.6": "error operator", "1.5": "warning operator"}


def limit_range(**limits):
    spec = {"limits": [{"type": "Container", **limits}]}
    return document("v1", "LimitRange", "sizes", spec, namespace="ml")


class Training(RuleTest):
    ignored_stage = None

    def at(self, release, expected, *objects):
        self.expect(expected, *objects, release=f"training-operator={release}")


class Refusals(Training):
    def test_the_sound_jobs_pass_every_release(self):
        for release in ("1.4", *REFUSING):
            self.at(release, "", pytorchjob(), tfjob("Chief", "PS", "Worker", "Evaluator"))

    def test_who_refuses_depends_on_the_release(self):
        for job, rule in (
            (pytorchjob(Worker=None, worker=replica(2)), "unknown-role"),
            (pytorchjob(Launcher=replica()), "unknown-role"),
            (pytorchjob(Master=replica(2)), "bad-replica-count"),
            (tfjob("Chief", "Master"), "rival-roles"),
        ):
            for release, refusal in REFUSING.items():
                self.at(release, f"{refusal} {rule}", job)

    def test_the_masters_count_must_be_written(self):
        job = pytorchjob(Master=replica(None))
        self.at("1.8", "error webhook bad-replica-count", job)
        self.at("1.7", "", job)
        self.silent(pytorchjob(Worker=replica(None)))

    def test_no_workers(self):
        job = pytorchjob(Worker=replica(0))
        self.at("1.9", "error webhook bad-replica-count", job)
        self.at("1.8", "", job)
        self.silent(pytorchjob(Worker=None))

    def test_a_tfjob_may_have_any_counts(self):
        for count in (None, 0, 2):
            self.silent(tfjob("Master", "Worker", replicas=count))

    def test_names(self):
        job = pytorchjob(name="7b")
        self.at("1.9", "error webhook bad-job-name", job)
        self.at("1.6", "error operator bad-job-name", job)
        self.at("1.5", "error pod bad-job-name", job)
        self.expect("error pod bad-job-name", pytorchjob(name="a" * 60))

    def test_containers(self):
        for container in ({"name": "main"}, {"image": ""}):
            job = pytorchjob(Worker=replica(container=container))
            self.at("1.9", "error webhook missing-container", job)
            self.at("1.4", "error operator missing-container", job)

    def test_no_roles(self):
        self.expect("warning operator missing-role", pytorchjob(Master=None, Worker=None))
        self.expect("error webhook missing-role", {**pytorchjob(), "spec": None})

    def test_processes_given_twice(self):
        old = {"elasticPolicy": {"nProcPerNode": 2}}
        job = pytorchjob(spec={**old, "nprocPerNode": "2"})
        self.at("1.8", "error webhook bad-elastic-policy", job)
        self.at("1.7", "error operator bad-elastic-policy", job)
        self.silent(pytorchjob(spec=old))

    def test_an_elastic_job_needs_a_worker(self):
        job = pytorchjob(Worker=None, spec={"elasticPolicy": {}})
        self.at("1.9", "error webhook bad-elastic-policy", job)
        self.at("1.8", "error operator bad-elastic-policy", job)
        job["spec"]["elasticPolicy"] = {"maxReplicas": 1, "rdzvPort": 29400}
        self.at("1.9", "error webhook bad-elastic-policy", job)
        self.at("1.8", "", job)

    def test_managed_by(self):
        for manager, expected in (
            ("kubeflow.org/training-operator", ""),
            ("kueue.x-k8s.io/multikueue", ""),
            ("kubeflow.org/mpi-operator", "error webhook unknown-managed-by"),
            ("", "error webhook unknown-managed-by"),
        ):
            for job in (pytorchjob(), tfjob("Worker")):
                job["spec"]["runPolicy"] = {"managedBy": manager}
                self.expect(expected, job)


class RolesOfATFJob(Training):
    def test_case_is_mended_after_the_webhook(self):
        self.silent(tfjob("chief", "Master", "ps", "WORKER"))

    def test_other_names(self):
        self.expect("note operator unknown-role", tfjob("Worker", "Reader"))
        self.expect("note operator unknown-role", tfjob("Worker", "Worker2"))
        self.expect("warning operator unknown-role", tfjob("Chief", "Workers"))
        self.expect("error pod bad-job-name, note operator unknown-role", tfjob("Data_Reader"))

    def test_they_count_as_pods(self):
        job = tfjob("Worker", "Reader")
        for gang, more in ((2, ""), (3, ", error scheduling min-available-above-pod-count")):
            job["spec"]["runPolicy"] = {"schedulingPolicy": {"minAvailable": gang}}
            self.expect("note operator unknown-role" + more, job, gang="volcano")

    def test_kueue_does_not_charge_for_them(self):
        quota = {"name": "standard", "resources": [{"name": "cpu", "nominalQuota": 1}]}
        groups = [{"coveredResources": ["cpu"], "flavors": [quota]}]
        queues = (
            kueue("ClusterQueue", "shared", namespaceSelector={}, resourceGroups=groups),
            kueue("LocalQueue", "team", {"namespace": "ml"}, clusterQueue="shared"),
        )
        for name, stages in (("Reader", []), ("PS", ["scheduling"])):
            job = tfjob("Worker", name, limits={"cpu": 1})
            job["metadata"]["labels"] = {QUEUE_LABEL: "team"}
            found = self.findings(*queues, job)
            self.assertEqual([f["stage"] for f in found if f["severity"] != "note"], stages)

    def test_they_are_validated(self):
        job = tfjob("Worker", "Reader")
        job["spec"]["tfReplicaSpecs"]["Reader"] = replica()
        self.expect("note operator unknown-role, error webhook missing-container", job)


class AddedPort(Training):
    def worker(self, *ports, **pod):
        return pytorchjob(Worker=replica(2, container={"ports": list(ports)}, **pod))

    def test_on_the_hosts_network(self):
        host = {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
        self.silent(self.worker(**host))
        self.silent(self.worker({"name": "pytorchjob-port", "containerPort": 23456}, **host))
        self.expect("error pod added-port-clash", self.worker({"containerPort": 23456}, **host))

    def test_in_the_service(self):
        refused = "error launch added-port-clash"
        own = {"name": "pytorchjob-port", "containerPort": 29500}
        self.expect(refused, self.worker({"name": "master", "containerPort": 23456}))
        self.expect(refused, self.worker({"containerPort": 6006}))
        self.expect(refused, self.worker(own, {"containerPort": 6006}))
        self.silent(self.worker({"name": "board", "containerPort": 6006}))
        self.silent(self.worker(own, {"name": "other", "containerPort": 23456}))

    def test_another_container_clashes_only_on_the_host(self):
        job = self.worker(dnsPolicy="ClusterFirstWithHostNet")
        pod = job["spec"]["pytorchReplicaSpecs"]["Worker"]["template"]["spec"]
        pod["containers"].append({"name": "b", "image": "b", "ports": [{"containerPort": 23456}]})
        self.silent(job)
        pod["hostNetwork"] = True
        self.expect("error pod added-port-clash", job)

    def test_a_tfjob_has_its_own(self):
        for number, expected in ((2222, "error launch added-port-clash"), (23456, "")):
            ports = [{"name": "grpc", "containerPort": number}]
            self.expect(expected, tfjob("Worker", container={"ports": ports}))


class AddedContainer(Training):
    def test_its_name_is_taken_only_beside_a_master(self):
        own = replica(2, initContainers=[{"name": "init-pytorch", "image": "busybox"}])
        self.expect("error pod reserved-name", pytorchjob(Worker=own))
        self.silent(pytorchjob(Worker=own, Master=None))
        self.silent(pytorchjob(Master={**own, "replicas": 1}))

    def test_a_limit_range_bounds_it(self):
        large = {"Master": replica(limits={"cpu": 1, "memory": "1Gi"})}
        large["Worker"] = large["Master"]
        for limits, expected in (
            ({"min": {"cpu": "100m"}}, "error pod outside-limit-range"),
            ({"min": {"memory": "11Mi"}}, "error pod outside-limit-range"),
            ({"maxLimitRequestRatio": {"cpu": "1500m"}}, "error pod outside-limit-range"),
            ({"min": {"cpu": "50m", "memory": "10Mi"}, "maxLimitRequestRatio": {"cpu": 2}}, ""),
        ):
            self.expect(expected, limit_range(**limits), pytorchjob(**large))
            self.silent(limit_range(**limits), pytorchjob(Master=None, Worker=large["Worker"]))

    def test_a_quota_is_charged_for_it_where_it_is_the_larger(self):
        tiny = replica(limits={"cpu": "10m"})
        for hard, expected in (("110m", ""), ("109m", "error pod job-exceeds-resource-quota")):
            spec = {"hard": {"limits.cpu": hard}}
            quota = document("v1", "ResourceQuota", "budget", spec, namespace="ml")
            self.expect(expected, quota, pytorchjob(Master=tiny, Worker=tiny))

    def test_the_restricted_level_refuses_it(self):
        context = {"allowPrivilegeEscalation": False, "runAsNonRoot": True}
        context |= {"capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}
        strict = replica(container={"securityContext": context})
        guarded = namespace(**{"pod-security.kubernetes.io/enforce": "restricted"})
        job = pytorchjob(Master=strict, Worker=strict)
        self.expect("error pod pod-security-violation", guarded, job)
        self.silent(guarded, pytorchjob(Master=None, Worker=strict))
