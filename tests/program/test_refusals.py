"""The models decide, and diagnose only puts their refusals into words."""

import re
import unittest

from harness import ROOT


def matches(folder, pattern):
    sources = sorted((ROOT / folder).rglob("*.c"))
    assert sources, folder
    return [
        f"{path.relative_to(ROOT)}: {found.group()}"
        for path in sources
        for found in re.finditer(pattern, path.read_text())
    ]


class Stages(unittest.TestCase):
    def test_no_stage_writes_a_refusal_or_its_outlook(self):
        written = r"struct refusal(\)| \w+ = )\{|outlook = (?!refusal->outlook)|permanent_if"
        self.assertEqual(matches("kubectl-mpijob/diagnose", written), [])
        self.assertTrue(matches("rules", written))

    def test_no_stage_moves_a_pod(self):
        moves = r"\b(world_(un)?bind|world_free_room|place_together|place_one|evict_(pod|job))\("
        self.assertEqual(matches("kubectl-mpijob/diagnose", moves), [])
        self.assertTrue(matches("rules", moves))

    def test_messages_are_read_only_by_the_models_and_in_whole_words(self):
        by_words = r"\b(message_says|find_report|word_after)\("
        self.assertEqual(matches("kubectl-mpijob/diagnose", by_words), [])
        self.assertTrue(matches("rules", by_words))
        by_letters = r'(text_(contains|starts|ends)|strstr)\([^"();]*(message|report),\s*"'
        for folder in ("kubectl-mpijob/diagnose", "rules"):
            self.assertEqual(matches(folder, by_letters), [])
