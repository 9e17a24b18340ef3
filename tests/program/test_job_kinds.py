"""Only core/jobs/ and an operator's own file may tell one kind of job from another."""

import re
import unittest

from harness import ROOT

LAYERS = ("core", "rules", "lint", "kubectl-mpijob")
MAY_NAME_KINDS = ("core/jobs/", "rules/operator/training.c", "lint/convert/")
# These list projects, one of which is named after its kind.
MAY_NAME_KINDS += ("core/base/release.c", "kubectl-mpijob/cli/command.h")

STRING = r'"(?:\\.|[^"\\\n])*"'
TOKEN = re.compile(rf"/\*.*?\*/|'(?:\\.|[^'\\])+'|(?:{STRING}[\s\\]*)+|\w+", re.S)
# Their prose and examples name whatever they like, and so may an include.
EXEMPT = re.compile(r"^(?:static )?const struct rule \w+ = \{.*?^\};|^#include [^\n]*", re.S | re.M)
PRODUCT = re.compile(r"kubectl(?: |-|_complete-)mpijob|\.mpijob[.-]|mpijob:|mpijob-(?:read|config)")
PROSE = re.compile(r"\\n|\b(?:a|an|the|of|is|in|for|so|to|with|only)\b", re.I)
# A suffix or a word in a list, where no other kind's name gives it away.
PLAIN_JOB = re.compile(r'(?:text_equal|kind_named|job_type_named)\([^()]*"Job"')


def records():
    return "".join(path.read_text() for path in sorted((ROOT / "core/jobs").glob("*.[ch]")))


def kind_names():
    """Each kind's names, as a pattern. "Job" and "job" are ordinary words too."""
    words = re.findall(
        r'\.name = "(\w+Job\w*|Job\w+)"|\.aliases = "(\w+job\w*|job\w\w+)', records()
    )
    return {(name or alias).lower() for name, alias in words}


def own_words():
    """The other texts that belong to one kind."""
    return set(re.findall(r'\.(?:field|framework|container = \{\.name) = "([^"]+)"', records()))


def complaints(source):
    names, words = kind_names(), own_words()
    types = set(re.findall(r"struct job_type (\w+) =", records()))
    source = EXEMPT.sub(lambda match: "\n" * match.group().count("\n"), source)
    found = [match.start() for match in PLAIN_JOB.finditer(source)]
    for match in TOKEN.finditer(source):
        token = match.group()
        if token.startswith('"'):
            text = PRODUCT.sub("", token.replace("KUBECTL-MPIJOB", ""))
            named = {name for name in names if name in text.lower()}
            is_prose = PROSE.search(text) and len(named) < 3
            if (named or any(word in text for word in words)) and not is_prose:
                found.append(match.start())
        elif token.removesuffix("_number") in types:
            found.append(match.start())
    return sorted(source.count("\n", 0, start) + 1 for start in found)


class JobKinds(unittest.TestCase):
    def test_no_other_file_names_one(self):
        paths = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.[ch]"))]
        found = [
            f"{path.relative_to(ROOT)}:{line}"
            for path in paths
            if not str(path.relative_to(ROOT)).startswith(MAY_NAME_KINDS)
            for line in complaints(path.read_text())
        ]
        self.assertEqual(found, [], "ask the job's type for the property that this depends on")

    def test_every_listed_kind_but_the_plain_job_is_looked_for(self):
        listed = re.findall(r"(?m)^\tX\(\w+\)", records())
        self.assertEqual(len(kind_names()), len(listed) - 1)

    def test_each_way_to_name_one_is_found(self):
        for source in (
            "if (job->type == &tfjob_type)",
            "return kind == batch_job_type_number;",
            'text_equal(owner->kind, "PyTorchJob")',
            'text_equal(owner->kind, "Job")',
            'kind_typed("vcjob")',
            '#define KINDS "MPIJob TFJob"',
            'node_find(root, "spec.mpiReplicaSpecs")',
            'return "batch/job";',
            'text_equal(name, "init-pytorch")',
            '"# KIND is mpijob, " "vcjob or tfjob\\n"',
        ):
            self.assertEqual(complaints(f"\n{source}\n"), [2], source)

    def test_prose_and_examples_pass(self):
        for source in (
            '/* "MPIJob ml/train" */',
            'hint(review, "the launcher of an MPIJob needs it");',
            '#define EXAMPLE "kind: TFJob\\nspec:\\n"',
            'static const struct rule x = {\n\t.id = "bad-vcjob-count",\n};',
            '"kubectl mpijob lint"',
        ):
            self.assertEqual(complaints(source), [], source)
