"""What diagnose says of an eviction, whichever system carries it out."""

from cluster_builder import Cluster
from cluster_objects import QUEUE_LABEL, cluster_queue, flavor, flavor_quota, local_queue, mpijob
from scenario import Scenario, evicted, ids


def job(name="train", workers=2, queue_name="team"):
    return mpijob(name, workers, labels={QUEUE_LABEL: queue_name})


def lent(workers=4):
    """`other` runs on 2 GPUs a worker, of which `peer` lent all but 2 and may take them back."""
    cluster = Cluster().mpi_operator().kueue()
    reclaims = {"reclaimWithinCohort": "Any"}
    cluster.add(
        flavor(),
        cluster_queue("research", flavor_quota(gpu=2), cohortName="lab"),
        cluster_queue("peer", flavor_quota(gpu=6), cohortName="lab", preemption=reclaims),
        local_queue(),
        local_queue("theirs", "peer"),
    )
    cluster.run(cluster.admit(job("other", workers)))
    return cluster


class Victims(Scenario):
    def text(self, cluster, *args):
        result = self.invoke("diagnose", *args, "--from", cluster.snapshot())
        return " ".join(result.stdout.split())

    def test_a_job_that_evicts_starts_and_names_who_loses_how_many_pods(self):
        answer = self.predict(lent(), job(queue_name="theirs"), "starts")
        self.assertEqual(evicted(answer), {"other": 5})
        (victim,) = answer["evicts"]
        self.assertEqual((victim["kind"], victim["namespace"]), ("MPIJob", "ml"))
        self.assertEqual((victim["by"], victim["rule"]), ("Kueue", "reclaimWithinCohort"))
        text = self.text(lent(), "-f", job(queue_name="theirs"))
        self.assertIn("would start, by evicting MPIJob ml/other (5 pods)", text)
        self.assertIn('ClusterQueue "research" uses', text)

    def test_a_job_that_evicts_nobody_has_an_empty_list(self):
        self.assertEqual(self.predict(lent(1), job(), "starts")["evicts"], [])

    def test_the_list_of_jobs_names_victims(self):
        cluster = lent()
        cluster.hold(job(queue_name="theirs"))
        self.assertIn("train: evicts MPIJob ml/other (5 pods)", self.text(cluster, "-A"))

    def test_the_victim_still_runs_and_is_warned(self):
        cluster = lent()
        cluster.hold(job(queue_name="theirs"))
        answer = self.judge(self.diagnose(cluster, target="other"), "running")
        self.assertEqual(ids(answer["warnings"]), ["eviction-ahead"])
        self.assertIn("for MPIJob ml/train", answer["warnings"][0]["message"])

    def test_an_eviction_that_is_overdue_is_not_promised(self):
        cluster = lent()
        cluster.hold(job(queue_name="theirs"))
        cluster.age = 3600
        self.assertEqual(self.judge(self.diagnose(cluster), "unknown")["evicts"], [])

    def test_a_fix_that_evicts_says_so_first_and_comes_last(self):
        answer = self.predict(lent(), job(), "waiting", "kueue-quota")
        costly = [bool(fix["evicts"]) for fix in answer["fixes"]]
        self.assertEqual(costly, sorted(costly))
        self.assertEqual((costly[0], costly[-1]), (False, True))
        last = answer["fixes"][-1]
        self.assertTrue(last["checked"])
        self.assertTrue(last["summary"].startswith("this evicts MPIJob ml/other (5 pods)"))
