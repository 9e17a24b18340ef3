"""--from reads what kubectl prints, and --save writes what replays."""

import json
import tempfile
import unittest
from pathlib import Path

import yaml

import recordings
from harness import run

RECORDING = "capability-held-by-running-job"
QUESTION = recordings.question_of(RECORDING)


def as_list(items, **more):
    return {"apiVersion": "v1", "items": items, "kind": "List", **more}


class FileCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.saved = self.folder / "saved.json"
        self.items = recordings.items_of(RECORDING)

    def diagnose(self, *contents):
        flags = []
        for index, content in enumerate(contents):
            text = json.dumps(content) if isinstance(content, dict) else content
            (self.folder / f"f{index}").write_bytes(
                text.encode() if isinstance(text, str) else text
            )
            flags += ["--from", f"f{index}"]
        return run(*QUESTION, *flags, "--save", self.saved, cwd=self.folder)

    def read(self, *contents):
        result = self.diagnose(*contents)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return json.loads(self.saved.read_text())

    def of_kind(self, *kinds):
        return [item for item in self.items if item["kind"] in kinds]


class FromTest(FileCase):
    def test_every_form_of_the_same_objects_reads_the_same(self):
        whole = as_list(self.items)
        pretty = json.dumps(whole, indent=4).replace("\n", "\r\n")
        bare = [
            {k: v for k, v in n.items() if k not in ("kind", "apiVersion")}
            for n in self.of_kind("Node")
        ]
        others = [item for item in self.items if item["kind"] != "Node"]
        expected = self.read(whole)
        for name, contents in {
            "BOM": [pretty.encode("utf-8-sig")],
            "UTF-16": [pretty.encode("utf-16")],
            "YAML list": [yaml.safe_dump(whole, sort_keys=False)],
            "YAML documents": [yaml.safe_dump_all(self.items, sort_keys=False)],
            "JSON stream": ["\n".join(map(json.dumps, self.items))],
            "nested lists": [as_list([whole])],
            "kind after items": [as_list(others), as_list(bare, kind="NodeList")],
            "an empty list too": [whole, as_list([])],
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(*contents), expected)

    def test_standard_input(self):
        path = recordings.path_of(RECORDING)
        piped = run(*QUESTION, "--from", "-", input=path.read_text())
        self.assertEqual(
            (piped.returncode, piped.stdout), (1, run(*QUESTION, "--from", path).stdout)
        )

    def test_a_kind_that_does_not_appear_is_unread_unless_a_typed_list_is_empty(self):
        key = self.read(as_list(self.of_kind("MPIJob")), as_list([], kind="PodList"))["snapshot"]
        read = {name for name, entry in key["kinds"].items() if entry["extent"] != "unread"}
        self.assertEqual((read, key["assembled"]), ({"mpijobs.kubeflow.org", "pods"}, True))

    def test_a_snapshot_of_one_namespace_covers_no_cluster_scoped_kind(self):
        file = as_list(self.of_kind("MPIJob"), snapshot={"version": 1, "namespace": "ml"})
        kinds = self.read(file)["snapshot"]["kinds"]
        self.assertEqual(
            (kinds["pods"]["extent"], kinds["nodes"]["extent"]), ("namespace", "unread")
        )

    def test_the_time_is_the_latest_in_the_objects(self):
        self.of_kind("Node")[0]["metadata"]["creationTimestamp"] = "2040-01-02T03:04:05Z"
        self.assertEqual(self.read(as_list(self.items))["snapshot"]["time"], "2040-01-02T03:04:05Z")

    def test_an_object_with_no_namespace_goes_in_the_one_asked_for(self):
        for job in self.of_kind("MPIJob"):
            del job["metadata"]["namespace"]
        saved = self.read(as_list(self.of_kind("MPIJob")))
        self.assertEqual({item["metadata"]["namespace"] for item in saved["items"]}, {"ml"})

    def test_bad_files_are_named(self):
        whole = as_list(self.items)
        for contents, cause in [
            ([""], "holds no Kubernetes objects"),
            (["NAME   AGE\ntrain  3h\n"], "holds no Kubernetes objects"),
            ([as_list([])], "holds no jobs"),
            ([json.dumps(whole)[:-2]], "is cut short"),
            ([yaml.safe_dump(whole).removesuffix("kind: List\n")], "is cut short"),
            (['{"kind": "List",\n "items": [1}]'], "f0:2"),
            (["# padding\n" * 2**21], "limit of 16 MiB"),
            ([whole | {"snapshot": {"version": 2}}], "is a version 2 snapshot"),
            ([whole | {"snapshot": {}}], "no valid version"),
            ([whole | {"snapshot": {"version": 1, "time": "noon"}}], "no valid time"),
            ([json.dumps(whole).replace('"Queue"', '"queue"')], 'unknown kind "queue"'),
            ([whole | {"snapshot": {"version": 1, "namespace": n}} for n in "ab"], "earlier file"),
        ]:
            with self.subTest(cause):
                result = self.diagnose(*contents)
                self.assertEqual(result.returncode, 2)
                self.assertRegex(" ".join(result.stderr.split()), f"^error: .*{cause}.* hint: .")


class SaveTest(FileCase):
    def assert_replays(self, question, path):
        for form in ([], ["-o", "json"]):
            first = run(*question, *form, "--from", path, "--save", self.saved)
            self.assertIn(first.returncode, (0, 1, 3), first.stderr)
            self.assertEqual(run(*question, *form, "--from", self.saved).stdout, first.stdout)

    def test_every_recording_replays(self):
        for name in recordings.NAMES:
            with self.subTest(name):
                self.assert_replays(recordings.question_of(name), recordings.path_of(name))
                self.assert_replays(["diagnose", "-A"], recordings.path_of(name))

    def test_saving_a_saved_snapshot_changes_nothing(self):
        saved = self.read(as_list(self.items))
        self.assertEqual(self.read(saved), saved)

    def test_it_never_replaces_an_input(self):
        original = recordings.path_of(RECORDING).read_text()
        self.saved.write_text(original)
        result = run(*QUESTION, "--from", self.saved, "--save", "saved.json", cwd=self.folder)
        self.assertEqual((result.returncode, self.saved.read_text()), (2, original))
        self.assertIn("would replace", result.stderr)
