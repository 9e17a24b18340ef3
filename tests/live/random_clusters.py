"""Seeded random nodes, pods, budgets and one batch Job, for kube-scheduler to decide on."""

import copy
import random
from dataclasses import dataclass

from cluster_objects import HOST, batch_job, manifest, node, present, priority_class, template

ZONE, RACK = "topology.kubernetes.io/zone", "example.com/rack"
NAMESPACES = ["ml", "serving"]
LABELS = {"app": ["train", "data", "cache"], "team": ["vision", "speech"]}
PRIORITIES = [-10, 10, 20, 30, 40, 50, 60, 70]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PORT = {"containerPort": 9400, "hostPort": 9400}
TAINT = {"key": "example.com/reserved", "effect": "NoSchedule"}


def class_name(priority):
    return f"p{priority}".replace("-", "minus")


def priority_classes():
    polite = priority_class("polite", 100) | {"preemptionPolicy": "Never"}
    return [polite, *(priority_class(class_name(value), value) for value in PRIORITIES)]


@dataclass
class Resident:
    pod: dict
    age: int
    replica_set: dict | None


@dataclass
class Case:
    nodes: list
    residents: list
    budgets: list
    job: dict


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def maybe(self, chance):
        return self.random.random() < chance

    def several(self, chance, make):
        return [make() for _ in range(self.pick([1, 1, 2]))] if self.maybe(chance) else []

    def labels(self):
        return {key: self.pick(values) for key, values in LABELS.items() if self.maybe(0.9)}

    def selector(self):
        key = self.pick(list(LABELS))
        value = self.pick(LABELS[key])
        exists = {"matchExpressions": [{"key": key, "operator": "Exists"}]}
        other = {"matchExpressions": [{"key": key, "operator": "NotIn", "values": [value]}]}
        return self.pick([{}, exists, exists, other, *[{"matchLabels": {key: value}}] * 3])

    def unselected_key(self, selector):
        return self.pick([key for key in LABELS if f"'{key}'" not in str(selector)])

    def term(self):
        term = {"labelSelector": self.selector(), "topologyKey": self.pick([HOST, ZONE, RACK])}
        if self.maybe(0.25):
            field = self.pick(["matchLabelKeys", "mismatchLabelKeys"])
            term[field] = [self.unselected_key(term["labelSelector"])]
        named = {"matchLabels": {"kubernetes.io/metadata.name": "serving"}}
        reaches = [{"namespaces": ["serving"]}, {"namespaceSelector": {}}]
        return term | self.pick([{}, {}, {}, *reaches, {"namespaceSelector": named}])

    def spread(self, key):
        spread = {"maxSkew": self.pick([1, 1, 2]), "topologyKey": key}
        spread |= {"whenUnsatisfiable": "DoNotSchedule", "labelSelector": self.selector()}
        keys = {"matchLabelKeys": [self.unselected_key(spread["labelSelector"])]}
        policies = [{"nodeAffinityPolicy": "Ignore"}, {"nodeTaintsPolicy": "Honor"}]
        return spread | self.pick([{}, {}, {"minDomains": 3}, keys, *policies])

    def template(self, gpu, constrained, port_odds=0.15):
        """`constrained` scales the chance of each rule about other pods."""
        source = template(gpu, self.pick([2, 2, 8]), 4, metadata={"labels": self.labels()})
        spec = source["spec"]
        if self.maybe(port_odds):
            spec["containers"][0]["ports"] = [PORT]
        elif self.maybe(port_odds):
            sidecar = {"name": "sidecar", "image": "exporter", "restartPolicy": "Always"}
            spec["initContainers"] = [sidecar | {"ports": [PORT]}]
        for kind in ("podAffinity", "podAntiAffinity"):
            if terms := self.several(0.35 * constrained, self.term):
                spec.setdefault("affinity", {})[kind] = {REQUIRED: terms}
        if self.maybe(0.4 * constrained):
            keys = self.random.sample([HOST, ZONE, RACK], self.pick([1, 2]))
            spec["topologySpreadConstraints"] = [self.spread(key) for key in keys]
        return source

    def node(self, index):
        places = {ZONE: "abc"[index // 2 % 3], RACK: f"r{index // 3}"}
        labels = {key: value for key, value in places.items() if self.maybe(0.9)}
        return node(f"gpu-{index}", labels=labels, taints=[TAINT] if self.maybe(0.1) else [])

    def resident(self, name, gpu, on, neighbours):
        # A kubelet refuses a second pod on one host port, so no real node has two.
        port_odds = 0 if any("hostPort" in str(each.pod) for each in neighbours) else 0.15
        source, namespace = self.template(gpu, 0.25, port_odds), self.pick(NAMESPACES)
        source["spec"] |= {"terminationGracePeriodSeconds": self.pick([0, 30])}
        if self.maybe(0.9):
            source["spec"]["priorityClassName"] = class_name(self.pick(PRIORITIES))
        labels, replica_set = source["metadata"]["labels"], None
        if self.maybe(0.15):
            labels["set"] = name
            spec = {"replicas": 1, "selector": {"matchLabels": {"set": name}}, "template": source}
            replica_set = manifest("apps/v1", "ReplicaSet", name, namespace, spec=spec)
        spec = copy.deepcopy(source["spec"]) | {"nodeName": on}
        pod = manifest("v1", "Pod", name, namespace, labels, spec=spec)
        return Resident(pod, 60 * self.random.randint(1, 20), replica_set)

    def residents(self, nodes):
        residents, fullness = [], self.pick([0.5, 0.85, 1, 1])
        for each in nodes:
            free, first = 4, len(residents)
            while free and self.maybe(fullness):
                gpu = self.pick([size for size in (1, 2, 2, 4) if size <= free])
                free -= gpu
                name = f"earlier-{len(residents)}"
                residents.append(
                    self.resident(name, gpu, each["metadata"]["name"], residents[first:])
                )
        return residents

    def budget(self, index):
        spec = {"selector": self.selector(), "minAvailable": self.pick([1, 2, 3, 20])}
        name = f"budget-{index}"
        return manifest("policy/v1", "PodDisruptionBudget", name, self.pick(NAMESPACES), spec=spec)

    def job(self):
        source = self.template(self.pick([0, 1, 1, 2, 2, 4]), self.pick([0.15, 0.5, 1]))
        classes = [None, "polite", *map(class_name, [20, 40, 50, 60, 60, 70, 70, 70])]
        source["spec"] |= present(
            priorityClassName=self.pick(classes),
            nodeSelector={ZONE: self.pick("ab")} if self.maybe(0.2) else None,
            tolerations=[{"operator": "Exists"}] if self.maybe(0.3) else None,
        )
        return batch_job("probe", self.pick([1, 1, 2, 3, 4]), source)

    def case(self):
        nodes = [self.node(index) for index in range(self.random.randint(3, 6))]
        budgets = [self.budget(index) for index in range(self.pick([0, 1, 2, 3]))]
        return Case(nodes, self.residents(nodes), budgets, self.job())
