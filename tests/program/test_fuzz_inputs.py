"""Each fuzz target still passes on its seeds, and on every input that once made it fail."""

import subprocess
import unittest

from harness import PLUGIN, ROOT, TIMEOUT_SECONDS, environment


class FuzzInputs(unittest.TestCase):
    def test_every_target_passes_on_its_inputs(self):
        for source in sorted(ROOT.glob("fuzz/targets/*.c")):
            with self.subTest(source.stem):
                inputs = sorted(ROOT.glob(f"fuzz/inputs/{source.stem}/*"))
                self.assertTrue(inputs)
                result = subprocess.run(
                    [PLUGIN.parent / "replay" / source.stem, *inputs],
                    cwd=ROOT,
                    env=environment(),
                    capture_output=True,
                    timeout=TIMEOUT_SECONDS,
                    check=False,
                )
                self.assertEqual(result.returncode, 0, result.stderr.decode(errors="replace"))
