"""Model-written reproductions of public bug reports, each beside its corrected twin."""

import json
import re
import unittest

import harness

CASES = harness.ROOT / "testdata/faults"


def loud_findings(text):
    result = harness.run("lint", "-o", "json", "-", input=text)
    return [f for f in json.loads(result.stdout)["findings"] if f["severity"] != "note"]


class Faults(unittest.TestCase):
    def test_each_fault_gives_one_finding_at_its_mark_and_its_twin_none(self):
        twins = sorted(CASES.glob("*.fixed.yaml"))
        self.assertTrue(twins)
        for twin in twins:
            with self.subTest(twin.name):
                text = twin.with_name(twin.name.replace(".fixed", "")).read_text()
                lines = enumerate(text.splitlines(), 1)
                marked = [number for number, line in lines if "# <- here" in line]
                found = loud_findings(re.sub(r" *# (<- here|fault:).*", "", text))
                self.assertEqual(len(found), 1, found)
                self.assertIn(found[0]["line"], marked)
                self.assertEqual(loud_findings(twin.read_text()), [])
