"""An answer leads with the plain fact, gives each amount its unit, and has a fix that works."""

import re

from cluster_builder import volcano_cluster
from cluster_objects import GPU, mpijob, template, vcjob
from harness import ROOT
from scenario import Scenario, checked_commands

# A number that ends a clause, or is followed by a word that is no unit.
BARE = re.compile(
    r"\b(?:has|have|to|most|allows|is|uses|for) [\d.]+(?:$|[,;]| (?:free|left|in all))"
)


class PlainFacts(Scenario):
    def message(self, cluster, job):
        return self.ask(cluster.snapshot(), "-f", job)["causes"][0]["message"]

    def test_the_cluster_is_given_as_it_is(self):
        cluster = volcano_cluster()
        said = self.message(cluster, mpijob(workers=10, queue="research"))
        self.assertEqual(said, f"it needs 20 {GPU} and the cluster has 16 GPUs")
        cluster.run(mpijob("other", 7, queue="default"))
        said = self.message(cluster, mpijob(workers=4, queue="research"))
        self.assertEqual(said, f"it needs 8 {GPU} and the cluster has 2 GPUs free")

    def test_room_that_is_promised_is_called_so(self):
        cluster = volcano_cluster()
        lost = template(nodeSelector={"pool": "none"})
        cluster.submit(mpijob("other", 7, lost, queue="default"), "Inqueue")
        said = self.message(cluster, mpijob(workers=4, queue="research"))
        self.assertIn("has 16 GPUs free, but other jobs were promised 14 GPUs", said)

    def test_no_recording_gets_an_amount_without_a_unit(self):
        self.assertRegex('queue "research" has 2 free', BARE)
        for path in sorted((ROOT / "testdata/clusters").glob("*/cluster.json")):
            for job in self.document("diagnose", "-A", "--from", path)["jobs"]:
                for cause in (cause for cause in job["causes"] if cause["resource"]):
                    self.assertNotRegex(cause["message"], BARE, path.parent.name)


class OversizedPods(Scenario):
    def fixes(self, job, cluster=None):
        cluster = cluster or volcano_cluster()
        cluster.submit(job, "Inqueue")
        kind = "vcjob" if job["kind"] == "Job" else "mpijob"
        answer = self.diagnose(cluster, target=f"{kind}/train")
        self.assertEqual(answer["verdict"], "blocked")
        return answer

    def test_workers_are_split_and_keep_their_ranks(self):
        answer = self.fixes(mpijob(worker=template(gpu=8), queue="research", slotsPerWorker=8))
        split, less = answer["fixes"]
        self.assertIn(f"4 worker pods of 4 {GPU} each", split["summary"])
        self.assertTrue(split["checked"] and less["checked"])
        self.assertRegex(split["commands"][0], r'slotsPerWorker",\s*"value":4')

    def test_a_volcano_job_keeps_its_whole_gang(self):
        split = self.fixes(vcjob(replicas=1, pod=template(gpu=6)))["fixes"][0]
        self.assertTrue(split["checked"])
        self.assertIn(f"2 worker pods of 3 {GPU} each", split["summary"])
        self.assertRegex(split["commands"][0], r'tasks/0/minAvailable",\s*"value":2')

    def test_what_cannot_be_split_asks_for_less(self):
        for job in (
            mpijob(worker=template(gpu=1, memory=200), queue="research"),
            mpijob(launcher=template(gpu=0, cpu=64), queue="research"),
        ):
            (fix,) = self.fixes(job)["fixes"]
            self.assertTrue(fix["checked"])
            self.assertRegex(fix["summary"], "with (115Gi memory|28 cpu) for each")

    def test_on_full_nodes_the_fix_is_still_given(self):
        cluster = volcano_cluster()
        cluster.occupy(*(f"gpu-{i}" for i in range(4)), ends=True)
        answer = self.fixes(mpijob(workers=1, worker=template(gpu=8), queue="research"), cluster)
        self.assertEqual(checked_commands(answer), [])
        self.assertTrue(answer["fixes"][0]["commands"])
