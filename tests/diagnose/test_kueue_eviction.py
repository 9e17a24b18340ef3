"""Whom Kueue evicts, what protects the others, and the order in which queues are served."""

from cluster_builder import Cluster
from cluster_objects import KUEUE, condition, flavor, flavor_quota, manifest, moment
from kueue_builder import gpu_job, kueue_cluster, occupy, priority_classes, team
from scenario import Scenario, evicted, ids

FINAL, INITIAL = "LessThanOrEqualToFinalShare", "LessThanInitialShare"
WITHIN = {"withinClusterQueue": "LowerPriority"}
RECLAIM = {"reclaimWithinCohort": "Any"}


def gpus(count, name="a100"):
    return flavor_quota(name, count)


def lab(*teams, more=(), **settings):
    objects = [item for pair in teams for item in pair]
    base = Cluster(nodes=8).mpi_operator()
    return kueue_cluster(*objects, *priority_classes(), *more, base=base, **settings)


def fair(*strategies):
    return {"fairSharing": {"preemptionStrategies": list(strategies)}}


class Case(Scenario):
    target = "job/train"

    def victims(self, cluster, job):
        answer = self.predict(cluster, job, "starts")
        return {victim["name"]: victim["rule"] for victim in answer["evicts"]}

    def text(self, cluster, *args):
        return " ".join(self.invoke(*args, "--from", cluster.snapshot()).stdout.split())

    def refusal(self, cluster, job):
        self.predict(cluster, job, "waiting", "kueue-quota")
        return self.text(cluster, "diagnose", "-f", job)


class WithinAQueue(Case):
    def cluster(self, *holders, **preemption):
        cluster = lab(team("ours", gpus(sum(h[1] for h in holders)), preemption=preemption))
        for name, count, priority in holders:
            occupy(cluster, name, "ours", count, priority)
        return cluster

    def test_the_lowest_priority_goes_first_and_then_the_newest(self):
        holders = ("least", 2, "low"), ("old", 2, "normal"), ("new", 2, "normal")
        victims = self.victims(self.cluster(*holders, **WITHIN), gpu_job("ours", 4, "high"))
        self.assertEqual(victims, dict.fromkeys(("least", "new"), "withinClusterQueue"))

    def test_a_victim_that_turns_out_needless_is_spared(self):
        cluster = self.cluster(("small", 1, "low"), ("large", 4, "normal"), **WITHIN)
        self.assertEqual(list(self.victims(cluster, gpu_job("ours", 4, "high"))), ["large"])

    def test_equal_priority_protects_and_the_least_class_that_evicts_is_offered(self):
        cluster = self.cluster(("peer", 4, "low"), **WITHIN)
        text = self.refusal(cluster, gpu_job("ours", 2, "low"))
        self.assertIn("Job ml/peer is protected: its priority, 10, is not below 10", text)
        self.assertIn(
            'evicts Job ml/peer (4 pods): submit it again with WorkloadPriorityClass "n', text
        )

    def test_the_policy_that_would_evict_is_offered(self):
        text = self.refusal(self.cluster(("peer", 4, "low")), gpu_job("ours", 2))
        self.assertIn('is protected: ClusterQueue "ours" has withinClusterQueue: Never', text)
        self.assertIn('{"preemption":{"withinClusterQueue":"LowerPriority"}}', text)

    def test_a_job_above_the_nominal_quota_evicts_nobody(self):
        cluster = lab(team("ours", gpus(2), preemption=WITHIN), team("theirs", gpus(2)))
        occupy(cluster, "peer", "ours", 4, "low")
        self.assertIn("a nominal quota of only 2", self.refusal(cluster, gpu_job("ours", 3)))


class InACohort(Case):
    def test_borrowers_go_before_the_queues_own_jobs(self):
        cluster = lab(team("ours", gpus(4), preemption=WITHIN | RECLAIM), team("theirs", gpus(0)))
        occupy(cluster, "own", "ours", 2, "low")
        occupy(cluster, "borrower", "theirs", 2, "high")
        victims = self.victims(cluster, gpu_job("ours", 2))
        self.assertEqual(victims, {"borrower": "reclaimWithinCohort"})

    def test_evicting_in_order_to_borrow(self):
        def cluster(**borrow):
            policy = RECLAIM | {"borrowWithinCohort": borrow}
            ours = team("ours", gpus(2), preemption=policy)
            built = lab(ours, team("theirs", gpus(0)), team("idle", gpus(4)))
            occupy(built, "own", "ours", 2)
            occupy(built, "borrower", "theirs", 4, "normal")
            return built

        job = gpu_job("ours", 2, "high")
        victims = self.victims(cluster(policy="LowerPriority"), job)
        self.assertEqual(victims, {"borrower": "borrowWithinCohort"})
        self.assertIn("has borrowWithinCohort: Never", self.refusal(cluster(policy="Never"), job))
        capped = cluster(policy="LowerPriority", maxPriorityThreshold=99)
        self.assertIn("has maxPriorityThreshold: 99", self.refusal(capped, job))

    def test_a_cohort_that_does_not_borrow_shields_its_queues_from_v0_12(self):
        def cluster(release):
            branch = manifest(KUEUE, "Cohort", "branch", spec={"parentName": "lab"})
            inner = [team(n, gpus(g), cohortName="branch") for n, g in (("a", 0), ("b", 4))]
            outer = team("ours", gpus(4), preemption=RECLAIM), team("theirs", gpus(0))
            built = lab(*inner, *outer, more=[branch], release=release)
            occupy(built, "shielded", "a", 4, "low")
            occupy(built, "borrower", "theirs", 4)
            return built

        self.assertEqual(list(self.victims(cluster("v0.19.2"), gpu_job("ours", 4))), ["borrower"])
        self.assertEqual(list(self.victims(cluster("v0.11.9"), gpu_job("ours", 4))), ["shielded"])

    def test_flavor_fungibility_chooses_between_evicting_and_borrowing(self):
        def victims(**fungibility):
            spec = {"preemption": WITHIN, "flavorFungibility": fungibility}
            ours = team("ours", gpus(2), gpus(0, "h100"), **spec)
            cluster = lab(ours, team("theirs", gpus(2, "h100")), more=[flavor("h100")])
            occupy(cluster, "peer", "ours", 2, "low")
            return list(self.victims(cluster, gpu_job("ours", 2)))

        self.assertEqual(victims(), [])
        self.assertEqual(victims(whenCanPreempt="MayStopSearch"), ["peer"])
        self.assertEqual(victims(whenCanBorrow="TryNextFlavor"), [])
        ranked = victims(whenCanBorrow="TryNextFlavor", preference="PreemptionOverBorrowing")
        self.assertEqual(ranked, ["peer"])

    def test_a_strict_lenders_stuck_head_keeps_its_quota_from_borrowers(self):
        def cluster(strategy):
            built = lab(team("ours", gpus(0)), team("lender", gpus(4), queueingStrategy=strategy))
            occupy(built, "borrower", "ours", 2)
            built.hold(gpu_job("lender", 4, name="head"), "insufficient unused quota")
            return built

        job, lender = gpu_job("ours", 1), {"object": "ClusterQueue/lender", "holder": "head"}
        answer = self.predict(cluster("StrictFIFO"), job, "waiting", "head-of-line", **lender)
        self.assertTrue(any(fix["checked"] for fix in answer["fixes"]))
        self.predict(cluster("BestEffortFIFO"), job, "starts")

    def test_a_head_that_need_not_borrow_goes_before_a_higher_priority(self):
        cluster = lab(team("ours", gpus(0)), team("theirs", gpus(4)))
        cluster.hold(gpu_job("theirs", 4, "low", "owner"), priority=10)
        self.predict(cluster, gpu_job("ours", 4, "high"), "waiting", "kueue-quota", holder="owner")


class FairSharing(Case):
    def cluster(self, *sizes, weight=1, **settings):
        """`theirs` borrows all of the 8 idle GPUs."""
        theirs = team("theirs", gpus(0), fairSharing={"weight": weight})
        ours = team("ours", gpus(0), preemption=RECLAIM)
        cluster = lab(ours, theirs, team("idle", gpus(8)), **settings)
        for index, size in enumerate(sizes):
            occupy(cluster, f"borrower-{index}", "theirs", size)
        return cluster

    def test_a_borrower_evicts_only_under_fair_sharing(self):
        self.refusal(self.cluster(4, 4), gpu_job("ours", 4))
        victims = self.victims(self.cluster(4, 4, **fair(FINAL)), gpu_job("ours", 4))
        self.assertEqual(victims, {"borrower-1": "fair sharing"})

    def test_the_strategies_differ_over_a_victim_that_is_left_with_less(self):
        job = gpu_job("ours", 4)
        text = self.refusal(self.cluster(8, **fair(FINAL)), job)
        self.assertIn("a share of 0 without it, below the job's 500", text)
        for strategies in ([INITIAL], [FINAL, INITIAL]):
            self.assertEqual(len(self.victims(self.cluster(8, **fair(*strategies)), job)), 1)

    def test_weight_protects(self):
        text = self.refusal(self.cluster(4, 4, weight=4, **fair(INITIAL)), gpu_job("ours", 4))
        self.assertIn('ClusterQueue "theirs" has a share of 250, not above 500', text)

    def test_the_smaller_share_is_admitted_first(self):
        for settings, verdict in (({}, "waiting"), (fair(FINAL), "starts")):
            cluster = self.cluster(6, **settings)
            del cluster.get("ClusterQueue", "ours")["spec"]["preemption"]
            cluster.hold(gpu_job("theirs", 2, "high", "rival"), priority=1000)
            self.assertEqual(
                self.ask(cluster.snapshot(), "-f", gpu_job("ours", 2))["verdict"], verdict
            )

    def test_explain_shows_the_share(self):
        cluster = self.cluster(6, weight=2, **fair(FINAL))
        words = ("explain", "clusterqueue/theirs")
        self.assertIn("theirs 6 8 nvidia.com/gpu 2 375", self.text(cluster, *words))
        (queue,) = self.document(*words, "--from", cluster.snapshot())["clusterQueues"]
        self.assertEqual(
            queue["fairSharing"], {"weight": 2, "share": 375, "resource": "nvidia.com/gpu"}
        )

    def test_what_is_not_modelled_is_unknown(self):
        for settings, named in (
            ({"release": "v0.10.6"}, "fair sharing before"),
            ({"featureGates": {"PriorityBoost": True}}, "PriorityBoost=true"),
        ):
            cluster = self.cluster(4, 4, **fair(FINAL), **settings)
            answer = self.predict(cluster, gpu_job("ours", 4), "unknown")
            self.assertIn(named, str(answer["unread"]))

    def test_the_victims_are_unknown_without_the_configuration(self):
        cluster = lab(team("ours", gpus(4), preemption=RECLAIM), team("theirs", gpus(0)))
        occupy(cluster, "borrower", "theirs", 4)
        cluster.remove("ConfigMap")
        self.assertIn(
            "fair sharing", str(self.predict(cluster, gpu_job("ours", 4), "unknown")["unread"])
        )


class RunningAndEvicted(Case):
    def exposure(self, cluster, name):
        words = ("explain", f"job/{name}", "-n", "ml", "--from", cluster.snapshot())
        (job,) = self.document(*words)["jobs"]
        return next(entry for entry in job["exposure"] if entry["by"] == "Kueue")

    def test_who_could_take_a_running_jobs_place(self):
        ours = team("ours", gpus(2), preemption=WITHIN)
        cluster = lab(ours, team("lender", gpus(4), preemption=RECLAIM), team("safe", gpus(2)))
        occupy(cluster, "borrower", "ours", 4)
        occupy(cluster, "owner", "safe", 2)
        borrower, owner = self.exposure(cluster, "borrower"), self.exposure(cluster, "owner")
        self.assertEqual((borrower["borrowing"], borrower["evictable"]), (True, True))
        self.assertEqual(
            borrower["details"][1:],
            [
                'a job in ClusterQueue "ours" with a priority of 101 or more, as in class "high",'
                " can evict it (withinClusterQueue)",
                'a job in ClusterQueue "lender" can evict it (reclaimWithinCohort)',
            ],
        )
        self.assertEqual((owner["borrowing"], owner["evictable"]), (False, False))

    def test_an_evicted_job_is_told_by_whom_and_under_which_rule(self):
        cluster = lab(team("ours", gpus(0)), team("theirs", gpus(4)))
        winner = occupy(cluster, "winner", "theirs", 4)
        uid = winner["metadata"]["uid"] = "5233b585-a26d-49c2-8a0f-b1405f04f9dd"
        message = f"Preempted to accommodate a workload (UID: {uid}, JobUID: UNKNOWN) due to x"
        conditions = cluster.hold(gpu_job("ours", 4), "insufficient")["status"]["conditions"]
        conditions.append(condition("Preempted", reason="InCohortReclamation", message=message))
        answer = self.diagnose(cluster)
        self.assertEqual(ids(answer["warnings"]), ["evicted"])
        self.assertIn("for Job ml/winner (reclaimWithinCohort)", answer["warnings"][0]["message"])

    def test_an_eviction_that_is_under_way(self):
        cluster = lab(team("ours", gpus(4), preemption=WITHIN))
        occupy(cluster, "peer", "ours", 2)
        leaving = occupy(cluster, "leaving", "ours", 2, "low")
        leaving["status"]["conditions"].append(condition("Evicted", reason="Preempted"))
        cluster.get("Job", "leaving")["spec"]["suspend"] = True
        for pod in cluster.every("Pod", "leaving"):
            pod["metadata"]["deletionTimestamp"] = moment(30)
        cluster.hold(gpu_job("ours", 2, "high"), priority=1000)
        self.assertEqual(evicted(self.judge(self.diagnose(cluster), "starts")), {})
        self.judge(self.diagnose(cluster, target="job/leaving"), "waiting", "kueue-quota")
        cluster.age = 3600
        self.judge(self.diagnose(cluster), "unknown")

    def test_a_workload_with_no_owner(self):
        cluster = lab(team("ours", gpus(4), preemption=WITHIN))
        occupy(cluster, "peer", "ours", 4, "low")
        workload = cluster.hold(gpu_job("ours", 2), priority=100)
        cluster.remove("Job", "train")
        del workload["metadata"]["ownerReferences"]
        answer = self.diagnose(cluster, target=f"workload/{workload['metadata']['name']}")
        self.assertEqual((answer["verdict"], evicted(answer)), ("starts", {"peer": 4}))

    def test_partial_admission_is_unknown(self):
        job = gpu_job("ours", 6)
        job["metadata"]["annotations"] = {"kueue.x-k8s.io/job-min-parallelism": "2"}
        self.predict(lab(team("ours", gpus(4))), job, "unknown")

    def test_admission_fair_sharing_between_local_queues_is_unknown(self):
        scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
        settings = {"admissionFairSharing": {"usageHalfLifeTime": "1h"}}
        cluster = lab(team("ours", gpus(4), admissionScope=scope), **settings)
        cluster.get("LocalQueue", "team")["spec"]["clusterQueue"] = "ours"
        self.predict(cluster, gpu_job("ours", 4), "starts")
        rival = gpu_job("team", 4, name="rival")
        cluster.hold(rival, priority=100)
        self.predict(cluster, gpu_job("ours", 4), "unknown")
