"""The operators' validation, gangs and quotas, with the lookalikes that must stay silent."""

from manifests import (
    GPU,
    QUEUE_ANNOTATION,
    QUEUE_LABEL,
    RuleTest,
    document,
    mpijob,
    queue,
    role,
    template,
)

OLD_TRAINING = "training-operator=v1.6.0"


def on_volcano(**parts):
    return {
        "Launcher": role(schedulerName="volcano", **parts),
        "Worker": role(2, schedulerName="volcano", **parts),
    }


def quota(hard, namespace="ml", **spec):
    return document("v1", "ResourceQuota", "budget", {"hard": hard, **spec}, namespace=namespace)


class Validation(RuleTest):
    def test_role_names(self):
        lowercase = {"Worker": None, "worker": role(2)}
        self.expect(
            "warning operator unknown-role", mpijob(roles=lowercase, policy={"minAvailable": 3})
        )
        self.expect("error operator unknown-role", mpijob("v1", roles=lowercase))
        self.expect(
            "error operator unknown-role", mpijob(roles={"Launcher": None, "Master": role()})
        )
        self.expect("error operator missing-role", mpijob(roles={"Launcher": None}))
        self.silent(mpijob(roles={"Worker": None}, runLauncherAsWorker=True))

    def test_missing_spec(self):
        job = mpijob()
        del job["spec"]
        self.expect("error operator missing-role", job)

    def test_replica_counts(self):
        refused = "error operator bad-replica-count"
        self.expect(refused, mpijob(roles={"Worker": role(0)}))
        self.expect(refused, mpijob(roles={"Worker": role(None)}))
        self.expect(
            "warning operator bad-replica-count", mpijob("v1", roles={"Worker": role(None)})
        )
        self.silent(mpijob("v1", roles={"Worker": role(0), "Launcher": role(None)}))
        self.expect(refused, mpijob("v1", roles={"Launcher": role(None)}), release=OLD_TRAINING)

    def test_a_misspelt_field_is_not_also_missing(self):
        worker = {"replica": 2, **role(None)}
        self.expect(
            "error apply unknown-field",
            mpijob(roles={"Worker": worker}, policy={"minAvailable": 3}),
        )

    def test_wrong_indentation_gives_one_finding(self):
        nested = {"Launcher": {**role(), "Worker": role(2)}, "Worker": None}
        for roles in (nested, {"runPolicy": {"cleanPodPolicy": "All"}}):
            found = self.findings(mpijob(roles=roles, policy={"minAvailable": 3}))
            self.assertEqual([f["stage"] for f in found], ["apply"])

    def test_names(self):
        refused = "error operator bad-job-name"
        self.silent(mpijob(name="a" * 54, roles={"Worker": role(10)}))
        self.expect(refused, mpijob(name="a" * 54, roles={"Worker": role(11)}))
        self.expect(refused, mpijob(name="", meta={"generateName": "a" * 50}))
        self.expect(refused, mpijob(name="7b-model"))
        self.silent(mpijob(name="7b-model"), release="mpi-operator=v0.3.0")
        self.silent(mpijob("v1", name="7b." + "a" * 60))
        self.expect(refused, mpijob("v1", name="a" * 64))

    def test_restart_policies(self):
        self.silent(mpijob("v1", roles={"Worker": role(2, "ExitCode")}))
        self.expect(
            "error pod bad-replica-restart-policy", mpijob("v1", roles={"Worker": role(2, "never")})
        )
        self.silent(mpijob(roles={"Launcher": role(restartPolicy="OnFailure")}))
        self.expect(
            "warning operator overridden-field",
            mpijob(roles={"Launcher": role(restartPolicy="Never")}),
        )

    def test_run_policy(self):
        self.expect("error operator bad-run-policy", mpijob(runPolicy={"backoffLimit": -1}))
        self.expect(
            "warning operator bad-run-policy", mpijob("v1", runPolicy={"cleanPodPolicy": "none"})
        )
        self.silent(mpijob(runPolicy={"managedBy": "kueue.x-k8s.io/multikueue"}))
        both = mpijob("v1", cleanPodPolicy="All", runPolicy={"cleanPodPolicy": "None"})
        self.expect("warning operator overridden-field", both)

    def test_reserved_names_depend_on_the_role(self):
        volumes = [{"name": "mpi-job-kubectl", "emptyDir": {}}]
        self.silent(mpijob("v1", roles={"Worker": role(2, volumes=volumes)}))
        self.expect(
            "error pod reserved-name", mpijob("v1", roles={"Launcher": role(volumes=volumes)})
        )

    def test_service_account_by_release(self):
        job = mpijob("v1", roles={"Launcher": role(serviceAccountName="editor")})
        self.silent(job)
        self.expect("warning operator overridden-field", job, release=OLD_TRAINING)


class Gangs(RuleTest):
    def test_size_follows_the_gang_flag(self):
        job = mpijob(policy={"minAvailable": 4})
        self.expect("warning scheduling min-available-above-pod-count", job)
        self.expect("error scheduling min-available-above-pod-count", job, gang="volcano")
        self.expect("warning operator ignored-scheduling-policy", job, gang="none")

    def test_size_is_judged_beside_nested_min_resources(self):
        job = mpijob(policy={"minAvailable": 4, "minResources": {"reuests": {GPU: 3}}})
        self.expect(
            "warning scheduling min-available-above-pod-count, error apply nested-min-resources",
            job,
        )

    def test_elastic_jobs_get_only_a_note(self):
        for command, severity in (("horovodrun", "note"), ("mpirun", "warning")):
            job = mpijob(
                roles={"Launcher": role(container={"command": [command]})},
                policy={"minAvailable": 2},
            )
            self.expect(f"{severity} scheduling partial-gang", job)

    def test_waiting_launcher(self):
        waits = {"launcherCreationPolicy": "WaitForWorkersReady"}
        self.silent(mpijob(**waits))
        self.expect("error scheduling launcher-waits-for-own-gang", mpijob(**waits), gang="volcano")
        self.silent(mpijob(**waits, meta={"labels": {QUEUE_LABEL: "runs"}}), gang="volcano")

    def test_min_resources(self):
        workers = {"Worker": role(2, limits={"cpu": 4, GPU: 1})}
        for amounts, expected in (
            ({"cpu": 8, GPU: 2, "pods": 3, "requests.cpu": 8}, ""),
            ({GPU: 0}, ""),
            ({GPU: 3}, "warning scheduling min-resources-above-demand"),
            ({"cpu": 9}, "note scheduling min-resources-above-demand"),
            ({"cpu": 4}, "warning scheduling min-resources-below-demand"),
            ({"gpu": 2}, "warning scheduling unknown-quota-resource"),
            ({"limits." + GPU: 2}, "warning scheduling unknown-quota-resource"),
        ):
            self.expect(expected, mpijob(roles=workers, policy={"minResources": amounts}))


class Queues(RuleTest):
    def test_queue_that_needs_the_gang_flag(self):
        policy = {"queue": "production", "minAvailable": 3}
        job = mpijob("v1", roles=on_volcano(), policy=policy)
        self.expect("warning scheduling queue-needs-gang-flag", job)
        self.assertIn("--gang-scheduler-name=volcano", self.findings(job)[0]["message"])
        self.silent(job, gang="volcano")
        annotated = on_volcano(metadata={"annotations": {QUEUE_ANNOTATION: "production"}})
        self.silent(mpijob("v1", roles=annotated, policy=policy))
        newer = mpijob(roles=on_volcano(), policy=policy)
        self.expect("note scheduling queue-needs-gang-flag", newer, queue("production"))

    def test_the_operators_deployment_tells_whether_it_has_the_flag(self):
        job = mpijob("v1", roles=on_volcano(), policy={"queue": "production"})
        for args, expected in (
            (["--gang-scheduler-name=volcano"], ""),
            ([], "warning scheduling queue-needs-gang-flag"),
        ):
            pod = template(container={"image": "kubeflow/training-operator:v1.9.0", "args": args})
            self.expect(
                expected,
                document("apps/v1", "Deployment", "training-operator", {"template": pod}),
                job,
            )

    def test_annotation_places(self):
        ignored = "warning operator ignored-queue-annotation"
        metadata = {"annotations": {QUEUE_ANNOTATION: "research"}}
        self.silent(mpijob(meta=metadata))
        self.expect(ignored, mpijob("v1", meta=metadata))
        self.expect(ignored, mpijob(meta=metadata, policy={"queue": "other"}))
        self.silent(mpijob(roles=on_volcano(metadata=metadata)))
        self.expect(ignored, mpijob(roles=on_volcano(metadata=metadata)), gang="volcano")

    def test_scheduler_names(self):
        for name in ("volcano2", "yunikorn", "kai-scheduler", "default-scheduler"):
            self.silent(mpijob(roles={"Worker": role(2, schedulerName=name)}))
        misspelt = mpijob(roles={"Worker": role(2, schedulerName="Volcano")})
        self.expect("warning scheduling wrong-scheduler-name", misspelt)
        self.silent(misspelt, gang="volcano")


class Quotas(RuleTest):
    job = mpijob(roles={"Worker": role(2, limits={"cpu": 4, GPU: 1})}, meta={"namespace": "ml"})

    def test_only_the_jobs_own_namespace_and_scope_count(self):
        hard = {"requests." + GPU: 1}
        self.expect("error pod job-exceeds-resource-quota", quota(hard), self.job)
        self.silent(quota(hard, namespace="other"), self.job)
        self.silent(quota(hard, scopes=["Terminating"]), self.job)
        self.silent(quota(hard), quota({"requests." + GPU: 2}), self.job)

    def test_a_limit_range_states_what_the_launcher_omits(self):
        defaults = {"limits": [{"type": "Container", "default": {"cpu": 1}}]}
        limits = document("v1", "LimitRange", "defaults", defaults, namespace="ml")
        self.expect("warning pod resource-quota-needs-amount", quota({"limits.cpu": 9}), self.job)
        self.silent(quota({"limits.cpu": 9}), limits, self.job)
        self.expect(
            "error pod job-exceeds-resource-quota", quota({"limits.cpu": 8}), limits, self.job
        )

    def test_names(self):
        self.expect("warning scheduling unknown-quota-resource", quota({GPU: 8}))
        storage = "fast.storageclass.storage.k8s.io/requests.storage"
        self.silent(quota({"count/mpijobs.kubeflow.org": 4, storage: "1Ti", "secrets": 9}))
