"""Devices and volumes under the real kube-scheduler and kube-controller-manager."""

import contextlib
import json
import time
import unittest

from claim_objects import (
    DRIVER,
    ZONE,
    attribute,
    claim_template,
    claiming,
    device_claim,
    device_class,
    device_slice,
    devices,
    memory_of_at_least,
    mounting,
    only_on,
    selectors,
    storage_class,
    taint_rule,
    volume,
    volume_claim,
    volume_request,
)
from cluster_objects import batch_job, manifest, node, template
from harness import run
from lab import TOKENS, Lab, wait_for
from scenario import decision, ids, listed
from test_scheduler import AT_ONCE, path_of

CONTROLLERS = "job,resource-claim-controller,ephemeral-volume,persistentvolume-binder"
QUIET_SECONDS = 1.5
GATES = {"feature-gates": "DRADeviceTaints=true,DRAExtendedResource=true"}
TOLERATION = {"key": "repair", "operator": "Exists", "effect": "NoSchedule"}
# It fails on the devices of the second host, which lack the attribute.
HAS_NVLINK = {"driver": DRIVER, "selectors": selectors(attribute("nvlink") + " == 'yes'")}
SAME_NUMA = [{"matchAttribute": f"{DRIVER}/numa"}]


def with_devices(*objects):
    slices = [device_slice("host-0", nvlink="yes"), device_slice("host-1", memory="40Gi")]
    return [device_class(), *slices, *objects]


def asking(*requests, **fields):
    return with_devices(claim_template(*requests, **fields))


def tainted(selector, **fields):
    return [*asking(devices(2, **fields)), taint_rule(selector)]


def local_volumes():
    return [storage_class(waits=True), *(volume(h, on=only_on(h)) for h in ("host-0", "host-1"))]


def static(mode="ReadWriteMany", **fields):
    return [storage_class(), volume("host-pv", mode=mode, **fields), volume_claim(mode=mode)]


# By namespace: the cause or None, the objects, the pod template, and how many pods there are.
CASES = {
    "fits": (None, asking(devices(2)), claiming(), 4),
    "too-many": ("nodes-too-small", asking(devices(3)), claiming(), 3),
    "unmatched": (
        "no-matching-device",
        asking(devices(1, memory_of_at_least("80Gi"))),
        claiming(),
        1,
    ),
    "selector-fails": (
        "no-matching-device",
        asking(devices(1, attribute("nvlink") + " == 'yes'")),
        claiming(),
        1,
    ),
    "no-template": ("claim-missing", with_devices(), claiming(), 1),
    "no-spare-class": (
        "claim-missing",
        asking([devices(), devices(deviceClassName="tpu")]),
        claiming(),
        1,
    ),
    "second-choice": (None, asking([devices(5), devices(4)]), claiming(), 2),
    "all": (None, asking(devices(None)), claiming(), 2),
    "overlap": (None, asking(devices(2), devices(2, attribute("numa") + " == 0")), claiming(), 2),
    "numa": (None, asking(constraints=SAME_NUMA), claiming(), 4),
    "numa-unmet": ("no-matching-device", asking(devices(3), constraints=SAME_NUMA), claiming(), 1),
    "shared": (None, with_devices(device_claim(devices(4))), claiming(shared=True), 3),
    "shared-apart": (
        "nodes-too-small",
        with_devices(device_claim()),
        claiming(shared=True, cpu=20),
        2,
    ),
    "tainted": ("no-matching-device", tainted({"driver": DRIVER}), claiming(), 1),
    "tainted-class": ("no-matching-device", tainted({"deviceClassName": DRIVER}), claiming(), 1),
    "taint-of-no-class": (None, tainted({"deviceClassName": "tpu"}), claiming(), 4),
    "tainted-pool": ("nodes-too-small", tainted({"pool": "host-1"}), claiming(), 3),
    "untainted-pool": (None, tainted({"pool": "host-1"}), claiming(), 2),
    "tainted-by-cel": ("nodes-too-small", tainted(HAS_NVLINK), claiming(), 3),
    "untainted-by-cel": (None, tainted(HAS_NVLINK), claiming(), 2),
    "tolerated": (None, tainted({"driver": DRIVER}, tolerations=[TOLERATION]), claiming(), 4),
    "static": (None, static(), mounting(), 4),
    "small-volume": ("volume-unbound", static(size="100Gi"), mounting(), 1),
    "no-class": ("volume-unbound", [volume_claim()], mounting(), 1),
    "class-by-name": (None, [volume("host-pv"), volume_claim()], mounting(), 1),
    "far-volume": ("volume-conflict", static(on=only_on("c", ZONE)), mounting(), 1),
    "zone-label": ("volume-conflict", static(labels={ZONE: "c"}), mounting(), 1),
    "small-zone": ("volume-conflict", static(on=only_on("a", ZONE)), mounting(), 3),
    "one-pod": ("volume-conflict", static("ReadWriteOncePod"), mounting(), 2),
    "first-consumer": (None, [*local_volumes(), volume_claim()], mounting(), 2),
    "pinned": ("volume-conflict", [*local_volumes(), volume_claim()], mounting(), 3),
    "ephemeral": (None, local_volumes(), mounting(volume_request()), 2),
    "ephemeral-short": ("volume-unbound", local_volumes(), mounting(volume_request()), 3),
}

SELECTORS = [
    memory_of_at_least("40Gi"),
    f"device.capacity['{DRIVER}'].memory >= 40Gi",
    f"device.capacity['{DRIVER}'].memory >= quantity('40Gi')",
    f"device.capacity['{DRIVER}'].memory > 40",
    f"device.capacity['{DRIVER}'].memory == quantity('40Gi')",
    attribute("numa") + " > 0",
    attribute("model") + " = 'H100'",
    attribute("model") + ".lowerAscii().matches('^h1')",
    f"attributes['{DRIVER}'].model == 'H100'",
    f"device.attribute['{DRIVER}'].model == 'H100'",
    f"cel.bind(all, device.attributes, all['{DRIVER}'].numa == 0)",
]


def set_apart(case, item):
    """With names of its own, so that all the cases can share one cluster."""
    text = json.dumps(item).replace('"ml"', f'"{case}"').replace('"fast"', f'"{case}"')
    return json.loads(text.replace("host-", f"{case}-").replace(DRIVER, f"{case}.example.com"))


def job_of(case, name="train"):
    _, _, pod, count = CASES[case]
    job = set_apart(case, batch_job(name, count, pod))
    job["spec"]["template"]["spec"]["nodeSelector"] = {"case": case}
    return job


class Claims(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.lab = Lab(stack, True, GATES | {"runtime-config": "resource.k8s.io/v1alpha3=true"})
        cls.kubeconfig = cls.lab.kubeconfig("admin", {"token": TOKENS["admin"]})
        unhurried = {"kube-api-qps": 1000, "kube-api-burst": 1000}
        cls.lab.start_component("kube-controller-manager", {"controllers": CONTROLLERS} | unhurried)
        cls.lab.start_component("kube-scheduler", unhurried | GATES)

    def post(self, item, query=""):
        path = path_of(item["apiVersion"], item["kind"], item["metadata"].get("namespace"))
        return self.lab.request("POST", path + query, item)

    def create(self, item):
        code, reply = self.post(item)
        self.assertEqual(code, 201, reply)

    def pods(self, case=None):
        return json.loads(self.lab.request("GET", path_of("v1", "Pod", case))[1])["items"]

    def placed(self):
        namespaces = [p["metadata"]["namespace"] for p in self.pods() if "nodeName" in p["spec"]]
        return {case for case, (*_, count) in CASES.items() if namespaces.count(case) >= count}

    def ask(self, case, *args):
        args = ["diagnose", "-n", case, "-o", "json", *args]
        result = run(*args, env={"KUBECONFIG": self.kubeconfig}, cwd=self.lab.folder)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return json.loads(result.stdout)["jobs"][0]

    def predict(self, case, name="train"):
        (self.lab.folder / "job.json").write_text(json.dumps(job_of(case, name)))
        return self.ask(case, "-f", "job.json")

    def assert_cause(self, job, cause):
        self.assertEqual(ids(job["causes"])[:1], [cause] if cause else [], job)
        self.assertEqual(job["verdict"] == "starts", not cause, job)

    def test_the_model_and_the_scheduler_agree(self):
        for case, (_, objects, *_) in CASES.items():
            self.create(manifest("v1", "Namespace", case))
            nodes = [node(f"host-{i}", labels={"case": case, ZONE: "ab"[i]}) for i in range(2)]
            for item in [*nodes, *objects]:
                self.create(set_apart(case, item))
        for case, (cause, *_) in CASES.items():
            with self.subTest(case, when="before"):
                self.assert_cause(self.predict(case), cause)
            self.create(job_of(case))
        starting = {case for case, (cause, *_) in CASES.items() if not cause}
        total = sum(count for *_, count in CASES.values())
        wait_for(lambda: len(self.pods()) >= total and self.placed() >= starting, "the pods")
        time.sleep(QUIET_SECONDS)
        self.assertEqual(self.placed(), starting)
        for case, (cause, *_) in CASES.items():
            with self.subTest(case, when="after"):
                job = self.ask(case, "job/train", "--save", "saved.json")
                self.assert_cause(job, cause)
                replayed = self.ask(case, "job/train", "--from", "saved.json")
                self.assertEqual(decision(replayed), decision(job))
        self.check_waiting_for_devices("fits")

    def check_waiting_for_devices(self, case):
        job = self.predict(case, "second")
        self.assert_cause(job, "devices-taken")
        self.assertEqual(job["verdict"], "waiting")
        self.assertEqual([holder["name"] for holder in job["causes"][0]["holders"]], ["train"])
        holders = self.pods(case)
        self.create(job_of(case, "second"))
        self.lab.request("DELETE", path_of("batch/v1", "Job", case) + "/train", AT_ONCE)
        for pod in holders:
            path = f"{path_of('v1', 'Pod', case)}/{pod['metadata']['name']}"
            self.lab.request("DELETE", path, AT_ONCE)

        def second_is_placed():
            own = [p for p in self.pods(case) if p["metadata"]["name"].startswith("second")]
            return sum("nodeName" in pod["spec"] for pod in own) == len(holders)

        wait_for(second_is_placed, "the freed devices to be given out")

    def test_what_a_class_supplies_is_placed_and_so_not_called_blocked(self):
        case, resource = "extended", "example.com/accelerator"
        self.create(manifest("v1", "Namespace", case))
        backing = device_class(extendedResourceName=resource)
        for item in (node("host-0"), backing, device_slice("host-0")):
            self.create(set_apart(case, item))
        job = set_apart(case, batch_job("train", 1, template(0, more={resource: "2"})))
        (self.lab.folder / "job.json").write_text(json.dumps(job))
        answer = self.ask(case, "-f", "job.json")
        self.assertEqual((answer["verdict"], answer["causes"]), ("unknown", []))
        self.create(job)
        wait_for(lambda: any("nodeName" in pod["spec"] for pod in self.pods(case)), "the pod")

    def test_lint_refuses_the_selectors_that_the_server_does(self):
        for expression in SELECTORS:
            item = set_apart("default", claim_template(devices(1, expression)))
            code, reply = self.post(item, "?dryRun=All")
            result = run("lint", self.write(item))
            self.assertEqual(result.returncode, int(code != 201), f"{reply}\n{result.stdout}")

    def write(self, item):
        path = self.lab.folder / "template.json"
        path.write_text(json.dumps(listed(item)))
        return path
