"""What the Python tests share: where the plugin is, and how to run it in isolation."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = Path(os.environ.get("PLUGIN", ROOT / "build/kubectl-mpijob")).resolve()
TIMEOUT_SECONDS = 300

# A sanitizer's own status is 1, which the plugin uses for bad news.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:halt_on_error=1:print_stacktrace=1",
}


def environment(extra=None):
    """A fixed environment with no kubeconfig, proxy or colour. None in `extra` unsets a name."""
    names = {
        "PATH": os.environ["PATH"],
        "HOME": "/nonexistent",
        "LC_ALL": "C",
        "TZ": "UTC",
        "PLUGIN": PLUGIN,
        **SANITIZER_OPTIONS,
        **(extra or {}),
    }
    return {name: str(value) for name, value in names.items() if value is not None}


def run(*args, input="", env=None, cwd=ROOT):
    """Runs the plugin. The output is text, unless the input is bytes."""
    return subprocess.run(
        [str(PLUGIN), *map(str, args)],
        input=input,
        env=environment(env),
        cwd=cwd,
        capture_output=True,
        encoding=None if isinstance(input, bytes) else "utf-8",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
