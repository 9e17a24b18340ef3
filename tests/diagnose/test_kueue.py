"""Kueue's admission: queues, flavors, quota through cohorts, the line, checks and eviction."""

import json

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    KUEUE,
    QUEUE_LABEL,
    amounts,
    batch_job,
    cluster_queue,
    condition,
    flavor,
    flavor_quota,
    limit_range,
    local_queue,
    manifest,
    moment,
    mpijob,
    queue,
    resource_groups,
    resource_quota,
    template,
)
from kueue_builder import held, job, kueue_cluster, sized
from scenario import Scenario, checked_commands, ids

WORKER = "couldn't assign flavors to pod set worker: "
NOT_NOW = f"{WORKER}insufficient unused quota for {GPU} in flavor a100, 2 more needed"
NEVER = (
    f"{WORKER}insufficient quota for {GPU} in flavor a100, previously considered podsets requests"
    " (0) + current podset request (4) > maximum capacity (2)"
)
NOT_SELECTED = "workload namespace doesn't match ClusterQueue selector"
OWN = {"object": "ClusterQueue/research"}


def deactivate(item, reason):
    item["status"]["conditions"] = [condition("Active", "False", reason)]


class Queues(Scenario):
    def test_the_cluster_queue_is_missing(self):
        cluster = kueue_cluster(local_queue(target="gone"))
        deactivate(cluster.get("LocalQueue", "team"), "ClusterQueueDoesNotExist")
        held(cluster, "ClusterQueue gone doesn't exist", "Inadmissible")
        self.check(cluster, "blocked", "queue-missing", object="ClusterQueue/gone")

    def test_stopped_queues(self):
        for stopped in (local_queue(stopPolicy="Hold"), cluster_queue(stopPolicy="HoldAndDrain")):
            kind, name = stopped["kind"], stopped["metadata"]["name"]
            deactivate(stopped, "Stopped")
            cluster = held(kueue_cluster(stopped), f"{kind} {name} is inactive", "Inadmissible")
            self.check(cluster, "blocked", "queue-inactive", object=f"{kind}/{name}")

    def test_a_missing_admission_check(self):
        checked = cluster_queue(admissionChecksStrategy={"admissionChecks": [{"name": "gone"}]})
        deactivate(checked, "AdmissionCheckNotFound")
        cluster = held(kueue_cluster(checked), "ClusterQueue research is inactive", "Inadmissible")
        self.check(cluster, "blocked", "queue-inactive", **OWN)

    def test_a_cycle_of_cohorts(self):
        loop = [manifest(KUEUE, "Cohort", a, spec={"parentName": b}) for a, b in ("ab", "ba")]
        cluster = held(kueue_cluster(cluster_queue(cohortName="a"), *loop))
        self.check(cluster, "blocked", "queue-inactive")

    def test_an_absent_namespace_selector_matches_nothing(self):
        cluster = held(kueue_cluster(cluster_queue(namespaceSelector=None)), NOT_SELECTED)
        self.check(cluster, "blocked", "namespace-not-selected", stage="admission", **OWN)

    def test_a_namespace_selector(self):
        cluster = kueue_cluster(cluster_queue(namespaceSelector={"matchLabels": {"team": "ml"}}))
        self.check(held(cluster, NOT_SELECTED), "blocked", "namespace-not-selected", **OWN)
        cluster.get("Namespace", "ml")["metadata"]["labels"]["team"] = "ml"
        self.judge(self.diagnose(cluster), "starts")


class PickingUp(Scenario):
    ELSEWHERE = {"managedJobsNamespaceSelector": {"matchLabels": {"managed": "yes"}}}

    def test_an_unmanaged_namespace(self):
        cluster = kueue_cluster(**self.ELSEWHERE)
        cluster.suspend(job())
        self.check(cluster, "blocked", "namespace-not-selected", shown=False)

    def test_a_label_outranks_the_managed_namespaces_to_v0_14(self):
        old = kueue_cluster(release="v0.14.2", **self.ELSEWHERE)
        self.predict(old, job(workers=6), "blocked", "kueue-quota")

    def test_kueue_is_down(self):
        cluster = kueue_cluster()
        cluster.suspend(job())
        cluster.stop("kueue-controller-manager")
        self.check(
            cluster, "blocked", "operator-down", object="Deployment/kueue-controller-manager"
        )

    def test_the_integration_is_off(self):
        cluster = kueue_cluster(integrations={"frameworks": ["batch/job"]})
        self.predict(cluster, job(workers=6), "starts")
        cluster.suspend(job())
        self.check(cluster, "blocked", "operator-not-watching")

    def test_a_suspended_v1_job_waits_for_nobody(self):
        cluster = kueue_cluster(base=Cluster().training_operator())
        cluster.suspend(job(version="v1"))
        self.check(cluster, "blocked", "suspended")

    def test_an_unlabelled_job(self):
        large = mpijob(workers=6)
        self.predict(kueue_cluster(), large, "starts")
        self.predict(kueue_cluster(local_queue("default")), large, "blocked", "kueue-quota")
        cluster = kueue_cluster(manageJobsWithoutQueueName=True)
        cluster.hold(large, "LocalQueue  doesn't exist", "Inadmissible")
        self.check(cluster, "blocked", "queue-missing")

    def test_a_batch_job(self):
        cluster = kueue_cluster(sized("research", 2))
        cluster.hold(batch_job(labels={QUEUE_LABEL: "team"}), NEVER)
        self.check(cluster, "blocked", "kueue-quota", "job/train", resource=GPU)

    def test_a_job_that_runs_on_another_cluster(self):
        cluster = kueue_cluster()
        cluster.admit(job(run_policy={"managedBy": "kueue.x-k8s.io/multikueue"}))
        self.assertIn("MultiKueue", self.judge(self.diagnose(cluster), "unknown")["unread"][0])


class Flavors(Scenario):
    TAINT = {"key": "spot", "value": "yes", "effect": "NoSchedule"}

    def test_a_selector_against_the_flavors_labels(self):
        cluster = kueue_cluster(flavor(nodeLabels={"pool": "a100"}))
        message = f"{WORKER}flavor a100 doesn't match node affinity"
        held(cluster, message, worker=template(nodeSelector={"pool": "h100"}))
        self.check(cluster, "blocked", "flavor-mismatch", object="ResourceFlavor/a100")

    def test_a_selector_on_another_key_passes_kueue(self):
        picky = job(worker=template(nodeSelector={"disk": "ssd"}))
        self.predict(kueue_cluster(), picky, "blocked", "no-matching-node")

    def test_a_taint_of_the_flavor(self):
        cluster = kueue_cluster(flavor(nodeTaints=[self.TAINT]))
        held(cluster, f"{WORKER}untolerated taint {{spot yes NoSchedule <nil>}} in flavor a100")
        self.check(cluster, "blocked", "flavor-mismatch", object="ResourceFlavor/a100")
        tolerant = flavor(nodeTaints=[self.TAINT], tolerations=[self.TAINT])
        self.predict(kueue_cluster(tolerant), job(), "starts")

    def test_the_flavor_gives_the_pods_its_labels_and_tolerations(self):
        cluster = kueue_cluster(flavor(nodeLabels={"pool": "a100"}, tolerations=[self.TAINT]))
        self.predict(cluster, job(), "blocked", "no-matching-node")
        machine = cluster.get("Node", "gpu-0")
        machine["metadata"]["labels"]["pool"] = "a100"
        machine["spec"]["taints"] = [self.TAINT]
        self.predict(cluster, job(), "starts")

    def test_an_older_operator_leaves_the_launcher_without_them(self):
        base = Cluster().mpi_operator(tag="0.6.0")
        for machine in base.every("Node"):
            machine["spec"]["taints"] = [self.TAINT]
        cluster = kueue_cluster(flavor(tolerations=[self.TAINT]), base=base)
        self.predict(cluster, job(), "blocked", "no-matching-node")

    def test_the_next_flavor_is_tried_and_flavors_do_not_add_up(self):
        def cluster(second):
            quotas = flavor_quota("a100", 2), flavor_quota("h100", second)
            return kueue_cluster(flavor("h100"), cluster_queue("research", *quotas))

        self.predict(cluster(4), job(), "starts")
        self.predict(cluster(2), job(), "blocked", "kueue-quota", resource=GPU, **OWN)

    def test_a_limit_range_adds_a_resource_that_is_not_covered(self):
        storage = {"ephemeral-storage": "1Gi"}
        cluster = kueue_cluster(limit_range(defaultRequest=storage))
        held(cluster, f"{WORKER}resource ephemeral-storage unavailable in ClusterQueue")
        self.check(cluster, "blocked", "resource-not-covered", resource="ephemeral-storage", **OWN)

    def test_an_excluded_prefix_needs_no_quota(self):
        cluster = kueue_cluster(resources={"excludeResourcePrefixes": ["ephemeral-"]})
        self.predict(cluster, job(worker=template(more={"ephemeral-storage": "1Gi"})), "starts")

    def test_a_limit_range_that_the_pods_exceed(self):
        cluster = kueue_cluster(limit_range(max=amounts(2)))
        held(cluster, "resources didn't satisfy LimitRange constraints: must not be above the max")
        self.check(cluster, "blocked", "pod-rejected")

    def test_topology_as_the_workload_reports_it(self):
        rack = {"annotations": {"kueue.x-k8s.io/podset-required-topology": "rack"}}
        racked = flavor(nodeLabels={"pool": "a100"}, topologyName="racks")
        levels = {"levels": [{"nodeLabel": "rack"}]}
        cluster = kueue_cluster(racked, manifest(KUEUE, "Topology", "racks", spec=levels))
        for index, machine in enumerate(cluster.every("Node")):
            machine["metadata"]["labels"] |= {"pool": "a100", "rack": f"r{index}"}
        message = f'{WORKER}topology "racks" allows to fit only 2 out of 3 pod(s)'
        answer = self.diagnose(held(cluster, message, workers=3, worker=template(metadata=rack)))
        self.assertEqual(answer["verdict"], "blocked")
        self.assertEqual(ids(answer["causes"]), ["no-topology-domain"])
        self.assertIn("only 2 out of 3", json.dumps(answer["evidence"]))

    def test_a_flavor_without_the_topology_that_the_pods_require(self):
        rack = {"annotations": {"kueue.x-k8s.io/podset-required-topology": "rack"}}
        message = f'{WORKER}Flavor "a100" does not support TopologyAwareScheduling'
        cluster = held(kueue_cluster(), message, worker=template(metadata=rack))
        self.check(cluster, "blocked", "flavor-mismatch", object="ResourceFlavor/a100")


class Quota(Scenario):
    def cohort(self, own=None, peer=None, **spec):
        research = sized("research", 2, own, cohortName="lab", **spec)
        peers = sized("peer", 8, peer, cohortName="lab"), local_queue("theirs", "peer")
        return kueue_cluster(research, *peers)

    def test_a_running_job_holds_it(self):
        cluster = kueue_cluster()
        cluster.run(cluster.admit(job("other", 3)))
        self.check(held(cluster, NOT_NOW), "waiting", "kueue-quota", holder="other", **OWN)

    def test_a_job_that_can_never_run_holds_it(self):
        cluster = kueue_cluster(release="v0.18.0")
        cluster.submit(cluster.admit(job("other", 1, worker=template(gpu=6))))
        self.check(held(cluster, NOT_NOW), "blocked", "kueue-quota", holder="other")

    def test_borrowing_and_lending_limits(self):
        self.predict(self.cohort(), job(), "starts")
        for limits in ({"own": {"borrowingLimit": "1"}}, {"peer": {"lendingLimit": "1"}}):
            cluster = held(self.cohort(**limits), NEVER)
            self.check(cluster, "blocked", "kueue-quota", resource=GPU, **OWN)

    def test_a_limit_on_a_cohort_in_a_tree(self):
        groups = resource_groups(flavor_quota(gpu=0, borrowingLimit="1"))
        cluster = kueue_cluster(
            manifest(KUEUE, "Cohort", "lab", spec={"parentName": "all", "resourceGroups": groups}),
            sized("research", 2, cohortName="lab"),
            sized("peer", 6, cohortName="all"),
        )
        self.predict(cluster, job(workers=3, worker=template(gpu=1)), "starts")
        self.check(held(cluster, NEVER), "blocked", "kueue-quota", resource=GPU, **OWN)

    def test_reclaiming_from_a_borrower(self):
        def cluster(policy):
            built = self.cohort()
            built.get("ClusterQueue", "peer")["spec"]["preemption"] = {
                "reclaimWithinCohort": policy
            }
            built.run(built.admit(job("other", 4)))
            return built

        self.predict(cluster("Never"), job(queue_name="theirs"), "waiting", "kueue-quota")
        answer = self.predict(cluster("Any"), job(queue_name="theirs"), "starts")
        self.assertEqual(
            [(warning["id"], warning["message"]) for warning in answer["warnings"]],
            [("preempts", "Kueue evicts MPIJob ml/other (5 pods) for it")],
        )

    def test_v1beta1_spells_the_cohort_differently(self):
        def cluster(**spec):
            queues = sized("research", 2, **spec), sized("peer", 1, **spec)
            built = kueue_cluster(*queues, release="v0.11.4", api="kueue.x-k8s.io/v1beta1")
            held(built, NEVER, workers=1, worker=template(gpu=3))
            for item in built.items:
                item["apiVersion"] = item["apiVersion"].replace("v1beta2", "v1beta1")
            return built

        self.check(cluster(), "blocked", "kueue-quota", resource=GPU, **OWN)
        self.judge(self.diagnose(cluster(cohort="lab")), "starts")

    def test_what_if_the_quota_were_raised(self):
        cluster = held(kueue_cluster(sized("research", 2)), NEVER)
        self.judge(self.diagnose(cluster, "--with", sized("research", 4)), "starts")

    def test_no_quota_fix_is_checked_when_the_nodes_are_too_small(self):
        cluster = held(kueue_cluster(sized("research", 2)), NEVER, workers=10)
        answer = self.diagnose(cluster)
        self.assertEqual(ids(answer["causes"]), ["kueue-quota", "nodes-too-small"])
        for fix in answer["fixes"]:
            self.assertFalse(fix["checked"] and all("clusterqueues" in c for c in fix["commands"]))


class TheLine(Scenario):
    def cluster(self, strategy, priority=0):
        cluster = kueue_cluster(cluster_queue(queueingStrategy=strategy))
        cluster.run(cluster.admit(job("running")))
        cluster.hold(job("other", 3), NOT_NOW)
        cluster.hold(job(workers=1), priority=priority)
        return cluster

    def test_strict_order_behind_a_job_that_will_fit(self):
        self.check(self.cluster("StrictFIFO"), "waiting", "head-of-line", holder="other", **OWN)

    def test_best_effort_goes_round_it(self):
        self.check(self.cluster("BestEffortFIFO"), "starts")

    def test_priority_goes_first(self):
        self.check(self.cluster("StrictFIFO", priority=10), "starts")

    def test_a_job_that_is_not_ready_blocks_all_admission(self):
        cluster = kueue_cluster(waitForPodsReady={"timeout": "10m", "blockAdmission": True})
        cluster.submit(cluster.admit(job("other", 1, worker=template(gpu=5))))
        waiting = condition("PodsReady", "False", "WaitForStart")
        cluster.every("Workload")[0]["status"]["conditions"].append(waiting)
        message = "waiting for all admitted workloads to be in PodsReady condition"
        held(cluster, message, "Waiting", workers=1)
        self.check(cluster, "blocked", "head-of-line", holder="other")


class AfterReservation(Scenario):
    def test_a_pending_admission_check(self):
        check = manifest(
            KUEUE, "AdmissionCheck", "budget", spec={"controllerName": "example.com/b"}
        )
        check["status"] = {"conditions": [condition("Active")]}
        strategy = {"admissionChecks": [{"name": "budget"}]}
        cluster = kueue_cluster(check, cluster_queue(admissionChecksStrategy=strategy))
        self.predict(cluster, job(), "blocked", "admission-check")
        states = [{"name": "budget", "state": "Pending", "message": ""}]
        cluster.reserve(job())["status"]["admissionChecks"] = states
        self.check(cluster, "blocked", "admission-check", object="AdmissionCheck/budget")

    def test_a_deactivated_workload(self):
        cluster = kueue_cluster()
        workload = cluster.hold(job(), "The workload is deactivated")
        workload["spec"]["active"] = False
        workload["status"]["conditions"].append(condition("Evicted", reason="Deactivated"))
        answer = self.check(cluster, "blocked", "evicted", object="Workload/mpijob-train-1a2b3")
        self.assertIn('"active":true', "".join(checked_commands(answer)))

    def copied_job(self):
        marks = {"annotations": {"kueue.x-k8s.io/workload": "mpijob-train-0ld00"}}
        return job(worker=template(metadata=marks))

    def test_a_copy_of_an_admitted_job_would_not_start(self):
        self.predict(kueue_cluster(), self.copied_job(), "blocked", "invalid-job")
        self.predict(kueue_cluster(release="v0.13.0"), self.copied_job(), "starts")

    def test_a_copy_that_kueue_has_given_up_on(self):
        cluster = kueue_cluster()
        conflict = "conflict for annotations: conflict for key=kueue.x-k8s.io/workload"
        finished = condition("Finished", reason="FailedToStart") | {"message": conflict}
        cluster.hold(self.copied_job(), "")["status"]["conditions"] = [finished]
        answer = self.judge(self.diagnose(cluster), "blocked", "invalid-job")
        self.assertIn('"kueue.x-k8s.io/workload":null', "".join(checked_commands(answer)))

    def timed_out(self, **options):
        cluster = kueue_cluster()
        status = cluster.hold(job(**options), "Exceeded the PodsReady timeout")["status"]
        status["conditions"].append(condition("Evicted", reason="PodsReadyTimeout"))
        status["conditions"].append(condition("Requeued", "False", "PodsReadyTimeout"))
        status["requeueState"] = {"count": 3, "requeueAt": moment(240)}
        return cluster

    def test_a_requeue_delay_ends(self):
        self.check(self.timed_out(), "waiting", "evicted")

    def test_a_job_that_times_out_again_and_again(self):
        answer = self.check(self.timed_out(workers=1, worker=template(gpu=8)), "blocked", "evicted")
        self.assertIn("nodes-too-small", ids(answer["causes"]))

    def test_a_preempted_job_waits_for_quota(self):
        cluster = kueue_cluster()
        cluster.run(cluster.admit(job("other", 3)))
        conditions = cluster.hold(job(), NOT_NOW)["status"]["conditions"]
        conditions += [condition("Evicted", reason="Preempted"), condition("Requeued")]
        self.check(cluster, "waiting", "kueue-quota", holder="other")

    def test_a_resource_quota_bites_after_admission(self):
        cluster = kueue_cluster(resource_quota({f"requests.{GPU}": "0"}))
        cluster.admit(job())
        self.check(cluster, "blocked", "namespace-quota", object="ResourceQuota/team")

    def test_volcano_holds_what_kueue_admitted(self):
        cluster = kueue_cluster(base=volcano_cluster(queue(capability=amounts(gpu=2))))
        volcano = {"object": "Queue/research", "stage": "enqueue"}
        self.predict(cluster, job(queue="research"), "blocked", "queue-capability", **volcano)
        cluster.submit(cluster.admit(job(queue="research")))
        self.check(cluster, "blocked", "queue-capability", **volcano)

    def test_both_gates_are_closed(self):
        base = volcano_cluster(queue(capability=amounts(gpu=2)))
        cluster = held(kueue_cluster(sized("research", 2), base=base), NEVER, queue="research")
        answer = self.check(cluster, "blocked", "kueue-quota")
        self.assertIn("queue-capability", ids(answer["causes"]))


class HiddenReasons(Scenario):
    def lint(self, cluster, *more):
        kinds = ("ClusterQueue", "LocalQueue", "ResourceFlavor", "LimitRange")
        written = [item for kind in kinds for item in cluster.every(kind)]
        findings = self.document("lint", *written, *more)["findings"]
        return " ".join(f"{finding['message']} {finding['hint']}" for finding in findings)

    def test_the_limit_range_that_adds_an_uncovered_resource_is_named(self):
        cluster = kueue_cluster(limit_range(defaultRequest={"ephemeral-storage": "1Gi"}))
        uncovered = {"resource": "ephemeral-storage", **OWN}
        answer = self.predict(cluster, job(), "blocked", "resource-not-covered", **uncovered)
        self.assertIn('LimitRange "limits"', answer["causes"][0]["message"])
        self.assertIn('LimitRange "limits"', self.lint(cluster, job()))
        answer = self.diagnose(held(cluster))
        self.assertIn('LimitRange "limits"', answer["causes"][0]["message"])

    def test_a_request_of_the_job_s_own_blames_no_limit_range(self):
        storage = {"ephemeral-storage": "1Gi"}
        cluster = kueue_cluster(limit_range(defaultRequest=storage))
        own = job(worker=template(more=storage), launcher=template(gpu=0, more=storage))
        answer = self.predict(cluster, own, "blocked", "resource-not-covered")
        self.assertNotIn("LimitRange", json.dumps(answer))

    def cohort(self):
        lender = cluster_queue("lender", flavor_quota("h100", gpu=8), cohortName="lab")
        return kueue_cluster(sized("research", 2, cohortName="lab"), lender, flavor("h100"))

    def test_idle_quota_in_a_flavor_that_the_queue_does_not_list(self):
        answer = self.predict(self.cohort(), job(), "blocked", "kueue-quota", **OWN)
        said = f'has 8 {GPU} idle in flavor "h100", as in ClusterQueue lender'
        self.assertIn(said, answer["causes"][0]["details"][0])
        self.assertTrue(any('"h100"' in command for command in checked_commands(answer)))
        self.assertIn('list flavor "h100"', self.lint(self.cohort(), job()))

    def test_quota_in_such_a_flavor_that_is_in_use_is_not_mentioned(self):
        cluster = self.cohort()
        cluster.add(local_queue("theirs", "lender"))
        cluster.run(cluster.admit(job("other", 4, "theirs"), "lender", "h100"))
        answer = self.predict(cluster, job(), "blocked", "kueue-quota", **OWN)
        self.assertNotIn("h100", json.dumps(answer))
