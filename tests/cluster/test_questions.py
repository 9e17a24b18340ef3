"""explain capacity and a change report read from a server all that a file gives them."""

import json

from harness import ROOT
from stub_server import StubCase


class UnderVolcano(StubCase):
    def answers(self, *args):
        """From the server, and from the file that it plays."""
        path = ROOT / "testdata/clusters" / self.recording / "cluster.json"
        results = [self.plugin(*args, "-o", "json", *more) for more in ([], ["--from", path])]
        self.assertEqual(results[0].returncode, results[1].returncode, results[0].stderr)
        return [json.loads(result.stdout) for result in results]

    def test_capacity(self):
        live, saved = self.answers("explain", "capacity", "-n", "ml")
        self.assertEqual(live, saved)
        self.assertIn(2, [entry["workers"] for entry in live["queues"]])

    def test_a_drain(self):
        live, saved = self.answers("diagnose", "-A", "--drain", "gpu-1")
        self.assertEqual(live["changes"], saved["changes"])
        self.assertIn("evicted", [change["effect"] for change in live["changes"]])


class UnderKueue(UnderVolcano):
    recording = "kueue-quota-borrowed-by-peer"
