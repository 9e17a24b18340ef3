"""Times diagnose --log on logs of 1 GB. Exits 1 if a target is missed.

usage: logs.py PLUGIN
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENDING = ROOT / "testdata/launches/ompi4-killed.log"
SIZE = 10**9
ROUNDS = 2
LEAST_MEGABYTES_A_SECOND, MOST_MEGABYTES = 200, 30


def step(number: int) -> str:
    return f"epoch 3 | step {number} | loss 0.{number % 9973:04} | lr 3.0e-04 | 1834.2 tokens/s\n"


def tagged(number: int) -> str:
    source = f"[pod/train-worker-{number % 64}/main] 2026-12-25T12:00:00.{number:09}Z"
    return f"{source} [1,{number % 64}]<stdout>:\x1b[32m{step(number // 64)[:-1]}\x1b[0m\n"


def progress_bar(number: int) -> str:
    return f"\r 42%|████▏     | {number}/90000 [12:01<16:40, 52.10it/s, loss=0.{number % 997}]"


def nccl_debug(number: int) -> str:
    if number % 1000 == 0:
        return "train-worker-0:41:57 [0] NCCL WARN NET/IB : Got async event : port error\n"
    if number % 10 == 0:
        return step(number)
    return f"train-worker-0:41:57 [0] NCCL INFO AllReduce: opCount {number:x} count 4096 root 0\n"


def write_log(path: Path, line: Callable[[int], str]) -> None:
    block = "".join(map(line, range(10_000))).encode()
    with path.open("wb") as file:
        while file.tell() < SIZE:
            file.write(block)
        file.write(b"\n" + ENDING.read_bytes())


def measure(plugin: str, path: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and an upper bound in MB, since a child starts from Python's peak."""
    started = time.perf_counter()
    command = [plugin, "diagnose", "--log", str(path), "-o", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        (job,) = json.load(process.stdout)["jobs"]
        usage = os.wait4(process.pid, 0)[2]
    if [cause["id"] for cause in job["causes"]] != ["rank-killed"]:
        sys.exit(f"the fault at the log's end was missed: {job}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def main() -> int:
    missed = False
    for line in (step, tagged, progress_bar, nccl_debug):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "job.log")
            write_log(path, line)
            wall, cpu, peak = min(measure(sys.argv[1], path) for _ in range(ROUNDS))
        speed = SIZE / 1e6 / wall
        is_met = speed >= LEAST_MEGABYTES_A_SECOND and peak < MOST_MEGABYTES
        missed |= not is_met
        print(
            f"{line.__name__:14}{speed:5.0f} MB/s ({SIZE / 1e6 / cpu:.0f} by CPU time),"
            f" at most {peak:.0f} MB: {'met' if is_met else 'MISSED'}"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
