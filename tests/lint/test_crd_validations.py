"""A CRD's rules in CEL: those of the built-in tables, and those that --crd brings."""

import yaml

from lint_case import LintTest

FLAVOR = """\
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: a100}
spec:
  tolerations:
  - {key: a, operator: Equal, value: x}
  - key: b
    operator: Exists
    value: x
"""


def definition(*rules, root=()):
    properties = {"min": {"type": "integer", "default": 2}, "max": {"type": "integer"}}
    properties["until"] = {"type": "string", "format": "duration"}
    spec = {"type": "object", "properties": properties, "x-kubernetes-validations": list(rules)}
    schema = {
        "type": "object",
        "properties": {"spec": spec},
        "x-kubernetes-validations": list(root),
    }
    version = {"name": "v1", "served": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Sweep", "plural": "sweeps"}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    return yaml.safe_dump(
        crd | {"spec": {"group": "example.com", "names": names, "versions": [version]}}
    )


class Validations(LintTest):
    def sweep(self, crd, spec, metadata="name: grid"):
        text = f"apiVersion: example.com/v1\nkind: Sweep\nmetadata: {{{metadata}}}\nspec:\n{spec}"
        found = self.findings("--crd", self.write(crd, "crd.yaml"), self.write(text))
        return [(f["rule"], f["line"], f["message"], f["hint"]) for f in found]

    def test_a_built_in_rule_points_at_the_value_in_the_item_that_breaks_it(self):
        (finding,) = self.findings(self.write(FLAVOR))
        self.assertEqual(
            (finding["line"], finding["message"]), (9, "operator Exists takes no value")
        )

    def test_a_rule_sees_defaults_and_gives_its_own_message(self):
        crd = definition({"rule": "self.min <= self.max", "message": "100% wrong way round"})
        ((rule, line, message, hint),) = self.sweep(crd, "  max: 1\n")
        self.assertEqual((rule, line, message), ("crd-validation", 5, "100% wrong way round"))
        self.assertIn("requires that self.min <= self.max", hint)
        self.assertEqual(self.sweep(crd, "  max: 2\n"), [])

    def test_reading_an_absent_field_is_a_refusal(self):
        ((_, _, _, hint),) = self.sweep(definition({"rule": "self.max > 0"}), "  min: 1\n")
        self.assertIn("no such key: max", hint)

    def test_a_generated_name_counts(self):
        crd = definition(root=[{"rule": "size(self.metadata.name) <= 8"}])
        self.assertEqual(self.sweep(crd, "  max: 1\n", "generateName: ab-"), [])
        self.assertEqual(len(self.sweep(crd, "  max: 1\n", "generateName: abc-")), 1)

    def test_what_cannot_be_judged_is_silent(self):
        for rule in ("self == oldSelf", "self.until < duration('1h')", "isURL('x')", "self.("):
            with self.subTest(rule):
                self.assertEqual(self.sweep(definition({"rule": rule}), "  until: 2h\n"), [])

    def test_a_value_of_the_wrong_type_is_reported_once(self):
        found = self.sweep(definition({"rule": "self.max > 0"}), "  max: many\n")
        self.assertEqual([finding[0] for finding in found], ["wrong-type"])
