"""The pod rules against what kube-apiserver 1.34 said; record_pod_verdicts.py records it."""

import json
import unittest

from pod_cases import VERDICTS, Case, lint_errors


class PodVerdicts(unittest.TestCase):
    def test_lint_refuses_exactly_the_pods_that_the_server_refused(self):
        rows = [json.loads(line) for line in VERDICTS.read_text().splitlines()]
        self.assertEqual({row[0] for row in rows}, {True, False})
        errors = lint_errors([Case(*row[1:]) for row in rows])
        wrong = [(row, found) for row, found in zip(rows, errors) if row[0] == bool(found)]
        self.assertEqual(wrong, [])
