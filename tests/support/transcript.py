"""Transcripts: shell commands, each followed by its output. docs/development.md has the format."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import PLUGIN, ROOT, TIMEOUT_SECONDS, environment

MARK = "--- end of command, status"
STEP = re.compile(r"^(\$ .*\n(?:>(?: .*)?\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
CONSOLE_BLOCK = re.compile(r"^(```console\n)(.*?)(?=^```$)", re.MULTILINE | re.DOTALL)


class TranscriptError(Exception):
    pass


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def is_manual(path):
    return path.suffix == ".md"


def rewrite_steps(path, text, replace):
    """Calls `replace` for each command and its output, and leaves all other text as it is."""
    if is_manual(path):
        return CONSOLE_BLOCK.sub(lambda block: block[1] + STEP.sub(replace, block[2]), text)
    return STEP.sub(replace, text if text.endswith("\n") else text + "\n")


def commands(path):
    found = []

    def collect(step):
        found.append(re.sub(r"^[$>] ?", "", step[1], flags=re.MULTILINE))
        return ""

    rewrite_steps(path, read(path), collect)
    return found


def execute(path):
    """Each command's output and status. One shell runs them all, so `cd` and variables last."""
    steps = commands(path)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve() / "scratch"
        if is_manual(path):
            scratch.mkdir()
        else:
            shutil.copytree(path.parent, scratch, symlinks=True)
        (scratch / "testdata").symlink_to(ROOT / "testdata")
        script = scratch.parent / "script"
        script.write_bytes(
            "".join(f'{step}echo "{MARK} $?"\n' for step in steps).encode(errors="surrogateescape")
        )
        names = environment({"HOME": scratch})
        names["PATH"] = f"{ROOT / 'tests/support/bin'}:{PLUGIN.parent}:{names['PATH']}"
        output = subprocess.run(
            ["bash", "-o", "pipefail", script],
            cwd=scratch,
            env=names,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT_SECONDS,
            check=False,
        ).stdout.decode(errors="surrogateescape")
    output = output.replace(str(scratch), "/scratch")
    results = re.findall(rf"(.*?){MARK} (\d+)\n", output, re.DOTALL)
    if not steps or len(results) != len(steps):
        raise TranscriptError(f"{len(results)} of {len(steps)} commands ran:\n{output}")
    return results


def replay(path):
    """The file's text, with the output that its commands give today."""
    results = iter(execute(path))

    def fill(step):
        output, status = next(results)
        if re.search(r"\A>( |$)|^\$ ", output, re.MULTILINE):
            raise TranscriptError(f"this output would be read as a command:\n{output}")
        lines = output.rstrip("\n") + "\n" if output.strip("\n") else ""
        if status != "0":
            lines += f"[exit {status}]\n"
        blank_lines_after = re.search(r"(?:\A|(?<=\n))\n*\Z", step[2])[0]
        return step[1] + lines + blank_lines_after

    return rewrite_steps(path, read(path), fill)


def find_all():
    manuals = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    cases = sorted(ROOT.glob("testdata/commands/*/*.txt"))
    return cases + [path for path in manuals if commands(path)]
