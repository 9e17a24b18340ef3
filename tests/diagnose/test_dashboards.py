"""What a list gives to dashboards: numbers, metrics, filters and a fix for each group."""

import re

from cluster_builder import Cluster, volcano_cluster
from cluster_objects import (
    GPU,
    QUEUE_LABEL,
    TREE,
    amounts,
    batch_job,
    cluster_queue,
    condition,
    flavor,
    local_queue,
    mpijob,
    queue,
    template,
    vcjob,
)
from harness import ROOT
from scenario import Scenario, merged, queue_patches

LABEL = r'([a-z_]+)="((?:[^"\\\n]|\\["\\n])*)"'
SAMPLE = re.compile(rf"(?P<name>[a-z_]+)(?:\{{(?P<labels>{LABEL}(?:,{LABEL})*)\}})? (?P<value>\S+)")


def busy():
    lab = [queue("lab"), queue(parent="lab", capability=amounts(gpu=8)), queue("vision")]
    cluster = volcano_cluster(*lab, config=TREE)
    cluster.run(mpijob("other", 4, queue="research"))
    cluster.submit(mpijob("w1", queue="research", labels={"team": "a", "tier": "1"}))
    cluster.submit(mpijob("w2", queue="research", labels={"team": "b"}))
    cluster.submit(mpijob("lost", queue="absent"))
    cluster.age = 1800
    return cluster


def on_kueue():
    cluster = Cluster().mpi_operator().kueue()
    cluster.add(flavor(), cluster_queue(), local_queue())
    return cluster, cluster.hold(mpijob(workers=5, labels={QUEUE_LABEL: "team"}))


class Lists(Scenario):
    def listing(self, cluster, *args):
        return self.invoke("diagnose", "-A", "--from", cluster.snapshot(), *args)

    def listed(self, cluster, *args):
        return self.document("diagnose", "-A", "--from", cluster.snapshot(), *args)


class Fields(Lists):
    def test_a_job_has_its_queue_demand_and_wait(self):
        job = self.diagnose(busy(), target="w1")
        self.assertEqual(job["queue"], "research")
        self.assertEqual(job["requests"], {"cpu": 9, "memory": 33 * 2**30, GPU: 4})
        self.assertAlmostEqual(job["pendingSeconds"], 1800, delta=30)
        self.assertEqual(self.diagnose(busy(), target="other")["pendingSeconds"], 0)

    def test_kueue_has_two_queues_and_counts_from_an_eviction(self):
        cluster, workload = on_kueue()
        workload["status"]["conditions"].append(condition("Evicted", reason="Preempted"))
        cluster.add(*(flavor(f"later-{i}") for i in range(10)))
        cluster.age = 50
        job = self.diagnose(cluster)
        self.assertEqual((job["queue"], job["clusterQueue"]), ("team", "research"))
        self.assertEqual(job["pendingSeconds"], 50)

    def test_a_number_stands_beside_each_amount(self):
        cluster = volcano_cluster(queue(capability=amounts(memory=20)))
        cluster.submit(mpijob(queue="research"))
        (row,) = self.diagnose(cluster)["causes"][0]["numbers"]
        self.assertEqual((row["job"], row["jobValue"]), ("33Gi", 33 * 2**30))
        self.assertEqual((row["limit"], row["limitValue"]), ("20Gi", 20 * 2**30))
        (row,) = self.diagnose(on_kueue()[0])["causes"][0]["numbers"]
        self.assertEqual((row["inUseValue"], row["atMostValue"]), (0, 8))


class Filters(Lists):
    def chosen(self, *args, cluster=None):
        return sorted(job["name"] for job in self.listed(cluster or busy(), *args)["jobs"])

    def test_selectors_are_kubectls(self):
        for selector, expected in {
            "team=a": ["w1"],
            "team==b": ["w2"],
            "team!=a": ["lost", "w2"],
            "team": ["w1", "w2"],
            "!team": ["lost"],
            " team in (a, b) , tier ": ["w1"],
            "team notin (b),tier<2": ["w1"],
            "": ["lost", "w1", "w2"],
        }.items():
            self.assertEqual(self.chosen("-l", selector), expected, selector)

    def test_a_malformed_selector_is_refused(self):
        for selector in ("team in (a", "=a", "team=a,", "team a", "!team=a", "team in a"):
            result = self.listing(busy(), "-l", selector)
            self.assertEqual(result.returncode, 2, selector)
            self.assertIn("not a label selector", result.stderr)

    def test_a_queue_goes_by_any_of_its_names(self):
        for name, expected in {"research": 2, "lab": 2, "vision": 0, "absent": 1}.items():
            self.assertEqual(len(self.chosen("--queue", name)), expected, name)
        for name in ("team", "research"):
            self.assertEqual(self.chosen("--queue", name, cluster=on_kueue()[0]), ["train"])

    def test_jobs_that_are_not_shown_stay_in_line_and_set_no_status(self):
        (job,) = self.listed(busy(), "-l", "team=b")["jobs"]
        self.assertEqual([entry["name"] for entry in job["ahead"]], ["w1"])
        result = self.listing(busy(), "--queue", "vision")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn('No job is held up in queue "vision"', result.stdout)

    def test_a_name_that_is_nowhere_gets_a_warning(self):
        self.assertIn('no queue named "reserch"', self.listing(busy(), "--queue=reserch").stderr)
        self.assertIn('no job has the label "taem"', self.listing(busy(), "-l", "taem=a").stderr)

    def test_they_do_not_go_with_one_job(self):
        for flags in (["-l", "a"], ["--queue", "a"], ["-o", "prometheus"]):
            result = self.invoke("diagnose", "w1", "--from", busy().snapshot(), *flags)
            self.assertEqual((result.returncode, result.stdout), (2, ""))


class Groups(Lists):
    def test_a_group_has_one_fix_which_starts_its_first_job(self):
        cluster = busy()
        answer = self.listed(cluster, "--queue", "research")
        (group,) = answer["groups"]
        self.assertEqual(group["members"], ["MPIJob ml/w1", "MPIJob ml/w2"])
        self.assertEqual([job["fixes"] for job in answer["jobs"]], [[group["fix"]], []])
        text = self.listing(cluster).stdout
        self.assertEqual(text.count(group["fix"]["commands"][0].split(" -p ")[0]), 1)
        self.assertIn("checked for ml/w1", text)
        ((name, patch),) = queue_patches(answer["jobs"][0])[0]
        cluster.get("Queue", name).update(merged(cluster.get("Queue", name), patch))
        cluster.age = 0
        self.assertEqual(self.diagnose(cluster, target="w1")["verdict"], "starts")

    def test_groups_past_the_limit_get_general_advice(self):
        cluster = volcano_cluster()
        for index in range(31):
            cluster.submit(mpijob(f"j{index}", 1, queue=f"absent-{index}"))
        fixes = [group["fix"] for group in self.listed(cluster)["groups"]]
        self.assertEqual([fix["checked"] for fix in fixes], [True] * 30 + [False])
        self.assertTrue(fixes[-1]["summary"])


class Metrics(Lists):
    def samples(self, cluster, *args):
        """By name and labels. It requires the text exposition format, with no series twice."""
        text = self.listing(cluster, "-o", "prometheus", *args).stdout
        self.assertTrue(text.endswith("\n"))
        samples, families = {}, []
        for family in text.split("# HELP ")[1:]:
            help_line, type_line, *lines = family.splitlines()
            families.append(help_line.split()[0])
            self.assertEqual(type_line, f"# TYPE {families[-1]} gauge")
            for line in lines:
                found = SAMPLE.fullmatch(line)
                self.assertEqual(found and found["name"], families[-1], line)
                key = (found["name"], frozenset(re.findall(LABEL, found["labels"] or "")))
                self.assertNotIn(key, samples)
                samples[key] = float(found["value"])
        self.assertTrue(text.startswith("# HELP "))
        self.assertEqual(len(families), len(set(families)))
        return samples

    def values(self, samples, metric, **labels):
        wanted = set(labels.items())
        return [value for (name, has), value in samples.items() if name == metric and wanted <= has]

    def test_the_metrics_say_what_the_json_says(self):
        samples = self.samples(busy())
        for job in self.listed(busy())["jobs"]:
            labels = {"name": job["name"], "queue": job["queue"]}
            state = {"verdict": job["verdict"], "cause": job["causes"][0]["id"]}
            self.assertEqual(self.values(samples, "training_job_verdict", **labels, **state), [1])
            pending = self.values(samples, "training_job_pending_seconds", **labels)
            self.assertEqual(pending, [job["pendingSeconds"]])
            memory = self.values(samples, "training_job_requests", **labels, resource="memory")
            self.assertEqual(memory, [job["requests"]["memory"]])
        self.assertEqual(self.values(samples, "training_jobs_ahead"), [0, 1])
        self.assertEqual(self.values(samples, "training_jobs", verdict="waiting"), [2])

    def test_an_idle_cluster_gives_zeros_and_a_stopped_scheduler_shows(self):
        cluster = volcano_cluster()
        cluster.stop("volcano-scheduler")
        samples = self.samples(cluster)
        self.assertEqual(set(self.values(samples, "training_jobs")), {0})
        self.assertEqual(self.values(samples, "training_scheduler_faults"), [1])

    def test_namesakes_and_odd_text_keep_to_the_format(self):
        cluster = volcano_cluster()
        cluster.submit(vcjob("twin", pod=template(gpu=9), queue='a"b\\c\nd\x1b'))
        cluster.submit(batch_job("twin", pod=template(gpu=9)))
        samples = self.samples(cluster)
        self.assertEqual(
            self.values(samples, "training_job_verdict", kind="Job", name="twin"), [1, 1]
        )

    def test_the_documented_metrics_are_those_printed(self):
        documented = re.findall(r"\btraining_[a-z_]+", (ROOT / "docs/dashboards.md").read_text())
        self.assertEqual(set(documented), {name for name, _ in self.samples(busy())})
