"""--save keeps only what is listed, and an answer shows no credential that a cluster quotes."""

import json
import re
import tempfile
from pathlib import Path

import yaml

import recordings
from harness import ROOT
from scenario import Scenario

RECORDING = "capability-held-by-running-job"
# It could pass for a name, a word or a number's unit, so only an allow-list stops it.
MARKER = "qzmarker"

# The fields whose text is kept by design, as docs/cluster.md lists them.
NAMES = """name generateName namespace uid apiVersion kind group scope nodeName image queue
    queueName clusterQueue cohort cohortName parent parentName priorityClass priorityClassName
    priorityClassSource schedulerName serviceAccount serviceAccountName claimName secretName
    controllerName hostname subdomain topologyName sshAuthMountPath finalizers apiGroup groupName
    managedBy"""
CODES = """type status reason phase state restartPolicy imagePullPolicy dnsPolicy preemptionPolicy
    terminationMessagePolicy completionMode podReplacementPolicy launcherCreationPolicy
    mpiImplementation cleanPodPolicy queueingStrategy stopPolicy dequeueStrategy nprocPerNode
    operator startupPolicyOrder"""
TIMES = """creationTimestamp lastTransitionTime lastTimestamp eventTime startTime startedAt
    completionTime finishedAt lastObservedTime"""
SUBTREES = """resources allocatable allocated hard used capability deserved guarantee minResources
    nodeSelector nodeLabels affinity tolerations taints selector namespaceSelector runPolicy
    resourceGroups preemption flavorFungibility flavorsReservation admission resourceRequests
    policies valueFrom configMap secret emptyDir ports capabilities volumeMounts
    persistentVolumeClaim topologyRequest minTaskMember resourcesPerNode targetReplicatedJobs"""
KEPT_FIELDS, KEPT_SUBTREES = f"{NAMES} {CODES} {TIMES}".split(), SUBTREES.split()
KEPT_ANNOTATIONS = {
    "scheduling.k8s.io/group-name",
    "scheduling.volcano.sh/queue-name",
    "volcano.sh/preemptable",
    "volcano.sh/queue-name",
    "volcano.sh/task-spec",
    "kueue.x-k8s.io/workload",
}
KEPT_LABELS = {f"kueue.x-k8s.io/{name}" for name in ("queue-name", "job-uid", "priority-class")}

CREDENTIALS = [
    "cannot pull https://me:{}@registry/image",
    "cannot pull https://me:a/b@{}@registry/image",
    "dial postgres://me:{}@db:5432 failed",
    "invalid reference me:{}@registry/image",
    "GET https://blob/x?sv=1&sig={}&a=b",
    "GET /blob?code={}",
    "rest &sig={}",
    "password: {}",
    "login with password '{}' failed",
    '{{"password":"{}"}}',
    '{{"api_key": "two {} words"}}',
    'body "{{\\"client_secret\\":\\"{}\\"}}"',
    "ran tool --token {}",
    "ran tool --db-password={}",
    'ran ["tool", "--key", "{}"]',
    "ran curl -u me:{} host",
    "DB_URL={} is not allowed",
    "Authorization: Basic {}",
    "sent Bearer {}",
    'EnvVar{{Name:"DB_PASS", Value:"{}"}}',
    '{{"name":"DB","value":"{}"}}',
    '{{Name:"DB", Value:"{}"}}',
    'spec.containers[0].env[0].value: Invalid value: "{}"',
    'Invalid value: core.PodTemplateSpec{{Command:[]string{{"{}"}}}}',
    "key -----BEGIN PRIVATE KEY-----\n{}",
    "got eyJhbGciOiJIUzI1NiJ9.{}.c2ln",
    "got hf_{}abcdefghijklmnop",
    "got A1b2C3d4E5f6G7h8{}",
]
HARMLESS = [
    'secret "keys" not found',
    "spec.volumes[0].secret: Forbidden: may not specify more than 1 volume type",
    'spec.nodeSelector: Invalid value: "gpu-1, gpu-2": a valid label must be an empty string',
    'admission webhook "policy.example.com" denied the request: label team=ml is required',
    'Post "https://hook.ns.svc:443/validate": dial tcp 10.0.0.1:443: connection refused',
    "rpc error: code = NotFound desc = registry:5000/a@sha256:" + "0f" * 32,
]


def strings_of(node, path=()):
    if isinstance(node, (dict, list)):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from strings_of(node[key], (*path, key))
    elif isinstance(node, str):
        yield path, node


def planted(node, change):
    """Every string is changed, and every map gains a member, but kinds are left to be known."""
    if isinstance(node, list):
        return [planted(item, change) for item in node]
    if isinstance(node, dict):
        members = {
            k: v if k in ("kind", "apiVersion") else planted(v, change) for k, v in node.items()
        }
        return members | {"unheardOf": change("")}
    return change(node) if isinstance(node, str) else node


def is_kept_by_design(kind, path):
    keys = [key for key in path if isinstance(key, str)]
    if "labels" in keys:
        is_selectable = kind in ("Node", "Namespace", "Pod") or "template" in keys
        return is_selectable or keys[-1] in KEPT_LABELS
    if "annotations" in keys:
        return keys[-1] in KEPT_ANNOTATIONS
    return keys[-1] in KEPT_FIELDS or bool(set(keys) & set(KEPT_SUBTREES))


class Secrets(Scenario):
    def setUp(self):
        self.snapshot = json.loads(recordings.path_of(RECORDING).read_text())

    def of_kind(self, kind, name=None):
        items = (item for item in self.snapshot["items"] if item["kind"] == kind)
        return [item for item in items if name in (None, item["metadata"]["name"])]

    def save(self, snapshot=None):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "saved.json")
            self.document("diagnose", "-A", "--from", snapshot or self.snapshot, "--save", path)
            return json.loads(path.read_text())["items"]

    def saved(self, kind, name):
        return next(i for i in self.save() if (i["kind"], i["metadata"]["name"]) == (kind, name))

    def saved_messages(self, messages):
        event = self.of_kind("Event")[0]
        self.snapshot["items"] += [
            event | {"metadata": {"name": f"told-{index}", "namespace": "ml"}, "message": message}
            for index, message in enumerate(messages)
        ]
        return [i["message"] for i in self.save() if i["metadata"]["name"].startswith("told-")]


class Markers(Secrets):
    def leaks(self, snapshot, change):
        items = self.save(snapshot | {"items": planted(snapshot["items"], change)})
        return {
            (item["kind"], path): text
            for item in items
            for path, text in strings_of(item)
            if MARKER in text
        }

    def test_a_marker_in_every_string_is_left_only_in_names_codes_and_placement_rules(self):
        for name in recordings.NAMES:
            snapshot = json.loads(recordings.path_of(name).read_text())
            for change in (lambda text: MARKER + text, lambda text: f"{text} {MARKER}"):
                with self.subTest(name):
                    leaks = self.leaks(snapshot, change)
                    self.assertTrue(leaks)
                    self.assertEqual([at for at in leaks if not is_kept_by_design(*at)], [])

    def test_a_credential_in_every_string_is_left_nowhere(self):
        for name in recordings.NAMES:
            snapshot = json.loads(recordings.path_of(name).read_text())
            for form in (f"https://me:{MARKER}@host/{{}}", f"password: {MARKER} {{}}"):
                with self.subTest(name):
                    self.assertEqual(self.leaks(snapshot, form.format), {})

    def test_fields_that_no_recording_has(self):
        action = {"exec": {"command": [MARKER]}}
        header = {"name": "Authorization", "value": MARKER}
        roles = self.of_kind("MPIJob")[0]["spec"]["mpiReplicaSpecs"].values()
        for template in [role["template"] for role in roles] + self.of_kind("Pod"):
            keys = ["volcano.sh/x", "notvolcano.sh/queue-name", f"example.com/{MARKER}"]
            template.setdefault("metadata", {})["annotations"] = dict.fromkeys(keys, MARKER)
            spec = template["spec"]
            spec["volumes"] = [{"name": "v", "csi": {"volumeAttributes": {"key": MARKER}}}]
            spec["containers"][0] |= {
                "env": [{"name": "KEY", "value": MARKER}],
                "livenessProbe": action,
                "readinessProbe": {"httpGet": {"path": f"/{MARKER}", "httpHeaders": [header]}},
                "lifecycle": {"preStop": action},
                "securityContext": {"windowsOptions": {"gmsaCredentialSpec": MARKER}},
            }
            ended = {"terminated": {"exitCode": 1, "message": MARKER}}
            template["status"] = {"containerStatuses": [{"name": "main", "state": ended}]}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": MARKER}}
        self.snapshot["items"].append(secret)
        self.assertNotIn(MARKER, json.dumps(self.save()))

    def test_a_webhook_keeps_what_it_matches_and_a_job_the_labels_that_it_selects(self):
        job = self.of_kind("MPIJob", "train")[0]
        job["metadata"]["labels"] = {"checked": "yes", "owner": MARKER}
        hook = {"name": "a.example.com", "objectSelector": {"matchLabels": {"checked": "no"}}}
        hook["clientConfig"] = {"url": f"https://host/{MARKER}", "caBundle": MARKER}
        hook["matchConditions"] = [{"name": "a", "expression": MARKER}]
        self.snapshot["items"].append(
            {
                "apiVersion": "admissionregistration.k8s.io/v1",
                "kind": "ValidatingWebhookConfiguration",
                "metadata": {"name": "policy"},
                "webhooks": [hook],
            }
        )
        self.assertEqual(self.saved("MPIJob", "train")["metadata"]["labels"], {"checked": "yes"})
        self.assertNotIn(MARKER, json.dumps(self.save()))


class Components(Secrets):
    def test_words_keep_their_places_and_only_what_is_read(self):
        words = {
            f"--master=https://me:{MARKER}@host": "--redacted=redacted",
            f"--namespace=https://me:{MARKER}@host": "--namespace=redacted",
            f"-p{MARKER}": "--redacted",
            "-x=$(A)": "--redacted=redacted",
            "--gang-scheduling": "--gang-scheduling",
            "$(B)": "$(B)",
            "--alsologtostderr": "--alsologtostderr",
            MARKER: "redacted",
            "$(UNSET)": "$(redacted)",
        }
        operator = self.of_kind("Deployment", "mpi-operator")[0]
        operator["spec"]["template"]["spec"]["containers"][0] |= {
            "command": [f"/{MARKER}"],
            "args": list(words),
            "env": [{"name": "A", "value": MARKER}, {"name": "B", "value": "volcano"}],
        }
        kept = self.saved("Deployment", "mpi-operator")["spec"]["template"]["spec"]["containers"][0]
        self.assertEqual(kept["command"] + kept["args"], ["redacted", *words.values()])
        self.assertEqual(kept["env"], [{"name": "B", "value": "volcano"}])

    def saved_config(self, text):
        (config,) = self.of_kind("ConfigMap", "volcano-scheduler-configmap")
        config["data"] = {"volcano-scheduler.conf": text, "other": MARKER}
        (kept,) = self.saved("ConfigMap", config["metadata"]["name"])["data"].values()
        self.assertNotIn(MARKER, kept)
        return kept

    def test_a_configuration_keeps_what_is_read_and_the_types_of_the_rest(self):
        kept = self.saved_config(
            f"actions: 'enqueue, allocate' # {MARKER}\n"
            f"{MARKER}: {MARKER}\n"
            f"metrics: {{password: 8675309, address: {MARKER}}}\n"
            "tiers:\n"
            "- plugins:\n"
            "  - {name: overcommit, enableJobEnqueued: false,\n"
            "     arguments: {overcommit-factor: 2.0}}\n"
            f"  - {{name: extender, arguments: {{url: '//h/{MARKER}', a: 0.25, b: [], c: }}}}\n"
        )
        plugins = [
            {
                "name": "overcommit",
                "enableJobEnqueued": False,
                "arguments": {"overcommit-factor": 2},
            },
            {"name": "extender", "arguments": {"url": "redacted", "a": 1.5, "b": [], "c": None}},
        ]
        self.assertEqual(
            yaml.safe_load(kept),
            {
                "actions": "enqueue, allocate",
                "metrics": {"password": 1, "address": "redacted"},
                "tiers": [{"plugins": plugins}],
            },
        )
        self.assertIn("overcommit-factor: 2.0\n", kept)

    def test_a_configuration_that_does_not_parse_still_does_not(self):
        self.assertRaises(yaml.YAMLError, yaml.safe_load, self.saved_config(f"a: [{MARKER}"))

    def test_a_managed_schedulers_configuration_is_saved(self):
        self.snapshot["items"].remove(self.of_kind("Deployment", "volcano-scheduler")[0])
        self.assertEqual(self.saved_config("actions: allocate"), "actions: allocate\n")


class Messages(Secrets):
    def test_only_known_phrases_are_saved(self):
        messages = {
            f"the word is {MARKER}": "redacted",
            "the code is 8675309": "redacted",
            f"2 Insufficient nvidia.com/gpu{MARKER}.": "redacted Insufficient redacted.",
            f"2 Insufficient nvidia.com/gpu. {MARKER}": "2 Insufficient nvidia.com/gpu. redacted",
            f'admission webhook "a.example.com" denied the request: {MARKER}': (
                'admission webhook "a.example.com" denied the request: redacted'
            ),
            f'"{MARKER}"not found': "redacted not found",
            f"Readiness probe failed: {MARKER}\n": "Readiness probe failed: redacted\n",
        }
        self.assertEqual(self.saved_messages(messages), list(messages.values()))

    def test_no_credential_is_saved(self):
        saved = self.saved_messages(form.format(MARKER) for form in CREDENTIALS)
        self.assertEqual(len(saved), len(CREDENTIALS))
        self.assertNotIn(MARKER, str(saved))

    def test_each_phrase_that_a_model_looks_for_survives_saving(self):
        sought = re.compile(r'(?:\.phrase =|message_says\([^"();]*,)\s*"([^"]+)"')
        sources = ROOT.glob("rules/**/*.c")
        phrases = sorted({text for path in sources for text in sought.findall(path.read_text())})
        self.assertGreater(len(phrases), 40)
        saved = self.saved_messages(f"{MARKER} {phrase.strip()} {MARKER}" for phrase in phrases)
        self.assertEqual([p for p, kept in zip(phrases, saved) if p not in kept], [])

    def shown(self, message):
        snapshot = json.loads(recordings.path_of("worker-image-missing").read_text())
        for pod in (item for item in snapshot["items"] if item["kind"] == "Pod"):
            for status in pod["status"].get("containerStatuses", []):
                status["state"] = {
                    "waiting": {"reason": "CreateContainerConfigError", "message": message}
                }
        (cause,) = self.ask(snapshot, "train", "-n", "ml")["causes"]
        return cause["message"].partition("cannot start: ")[2]

    def test_an_answer_shows_a_message_without_its_credentials(self):
        for form in CREDENTIALS:
            with self.subTest(form):
                shown = self.shown(form.format(MARKER))
                self.assertIn("redacted", shown)
                self.assertNotIn(MARKER, shown)

    def test_an_answer_shows_other_messages_whole(self):
        for message in HARMLESS:
            self.assertEqual(self.shown(message), message)

    def test_no_answer_shows_the_password_in_a_message_an_image_or_a_flag(self):
        address = f"me:{MARKER}@host/"
        for name in recordings.NAMES:
            snapshot = json.loads(recordings.path_of(name).read_text())
            text = re.sub(r'"(message|image)": "', rf"\g<0>{address}", json.dumps(snapshot))
            snapshot = json.loads(text.replace('"args": [', f'"args": ["--master={address}", '))
            for words in (recordings.question_of(name), ["diagnose", "-A"]):
                with self.subTest(name):
                    self.assertNotIn(MARKER, str(self.document(*words, "--from", snapshot)))
