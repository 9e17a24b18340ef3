"""Times diagnose on large clusters, beside its yardsticks: diagnose.py [file|backlog|live].

Each time is the least of several runs, taken in turn so that a busy moment favours no one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import backlog
from big_cluster import GROUPS, Size, make, objects, write

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = Path(os.environ.get("PLUGIN", ROOT / "build/kubectl-mpijob")).resolve()
RUNS = 3
MEGABYTE = 1_000_000
LIVE_SIZE = Size(nodes=1_000, pods=20_000, queues=100, pending_jobs=400)
LONG_LINES = [
    backlog.Backlog("Volcano", 10_000, nodes=200),
    backlog.Backlog("Volcano", 10_000, nodes=2_000, queues=20),
    backlog.Backlog("Kueue", 10_000, nodes=200),
    backlog.Backlog("kube-scheduler", 10_000, nodes=20, limit_on_queues=False),
    *(
        backlog.Backlog(system, 5_000, nodes=2_000, queues=4, limit_on_queues=False, spreads=True)
        for system in backlog.RECORDINGS
    ),
    backlog.Backlog("Volcano", 10_000, nodes=500, limit_on_queues=False, preempts=True),
    backlog.Backlog("kube-scheduler", 10_000, nodes=20, limit_on_queues=False, preempts=True),
    backlog.Backlog("kube-scheduler", 10_000, nodes=500, limit_on_queues=False, preempts=True),
    backlog.Backlog("Kueue", 10_000, nodes=500, limit_on_queues=False, preempts=True),
    backlog.Backlog("Kueue", 10_000, 500, 20, limit_on_queues=False, preempts=True, shares=True),
    backlog.Backlog("Kueue", 10_000, nodes=500, limit_on_queues=False, racks=True),
    backlog.Backlog("Kueue", 10_000, nodes=500, limit_on_queues=False, preempts=True, racks=True),
]
LIVE_LISTS = {
    "pods": "/api/v1",
    "nodes": "/api/v1",
    "namespaces": "/api/v1",
    "resourcequotas": "/api/v1",
    "deployments": "/apis/apps/v1",
    "priorityclasses": "/apis/scheduling.k8s.io/v1",
    "mpijobs": "/apis/kubeflow.org/v2beta1",
    "podgroups": "/apis/scheduling.volcano.sh/v1beta1",
    "queues": "/apis/scheduling.volcano.sh/v1beta1",
}


@dataclass
class Contender:
    name: str
    command: Sequence[object]
    status: int = 0
    seconds: float = float("inf")
    megabytes: float = 0

    def run(self) -> None:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, self.command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, self.status):
            sys.exit(f"error: {self.name} exited with status {process.returncode}")
        self.seconds = min(self.seconds, time.perf_counter() - started)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        self.megabytes = max(self.megabytes, peak / MEGABYTE)


def race(title: str, *contenders: Contender) -> None:
    print(title, flush=True)
    for _ in range(RUNS):
        for contender in contenders:
            contender.run()
    for each in contenders:
        print(f"  {each.name:<46}{each.seconds:7.2f} s {each.megabytes:6.0f} MB")


def judge(what: str, figure: float, limit: float) -> bool:
    print(
        f"  {what:<46}{figure:7.2f}   at most {limit:.3g}: {'met' if figure <= limit else 'MISSED'}"
    )
    return figure <= limit


def describe(size: Size) -> str:
    return "{:,} nodes, {:,} pods, {:,} queues, {:,} pending jobs".format(*vars(size).values())


def from_file(folder: Path) -> list[bool]:
    full, tenth = folder / "full.json", folder / "tenth.json"
    write(full, objects(Size()))
    write(tenth, objects(Size().scaled(0.1)))
    file_megabytes = full.stat().st_size / MEGABYTE
    ours = Contender("diagnose -A", [PLUGIN, "diagnose", "-A", "--from", full], 1)
    small = Contender("diagnose -A, a tenth", [PLUGIN, "diagnose", "-A", "--from", tenth], 1)
    bare = Contender("cJSON alone", [PLUGIN.parent / "bench/bare_json", full])
    lower = folder / "lower.json"
    spec = {"weight": 1, "capability": {"nvidia.com/gpu": 4}}
    lower.write_text(json.dumps(make(GROUPS, "Queue", "team-1", None, spec=spec)))
    questions = [
        Contender("explain capacity", [PLUGIN, "explain", "capacity", "--from", full]),
        Contender("diagnose -A --with", [*ours.command, "--with", lower], 1),
        Contender("diagnose -A --drain", [*ours.command, "--drain", "node-1"], 1),
    ]
    title = f"From a file of {file_megabytes:.0f} MB: {describe(Size())}"
    race(title, ours, small, bare, *questions)
    return [
        judge("time, against cJSON's", ours.seconds / bare.seconds, 3),
        judge("time, against a tenth's", ours.seconds / small.seconds, 15),
        judge("MB beyond the file", ours.megabytes - file_megabytes, 200),
        *(judge(f"{q.name}, against -A", q.seconds / ours.seconds, 2) for q in questions),
    ]


def long_line(folder: Path, line: backlog.Backlog) -> list[bool]:
    """The job that is asked about is the last in line."""
    contenders = []
    for jobs in (line.jobs, line.jobs // 10):
        path = folder / f"{jobs}.json"
        write(path, backlog.objects(replace(line, jobs=jobs)))
        last = [f"pending-{jobs - 1}", "-n", f"team-{(jobs - 1) % line.queues}"]
        for name, words in (("-A", ["-A"]), ("NAME", last)):
            command = [PLUGIN, "diagnose", *words, "--from", path]
            contenders.append(Contender(f"diagnose {name}, {jobs:,} jobs", command, 1))
    spread = ", spread over the hosts" if line.spreads else ""
    preempts = ", with preemption" if line.preempts else ""
    preempts += ", fair sharing" * line.shares + ", in racks" * line.racks
    queues = f", {line.queues} queues" if line.queues > 1 else ""
    race(f"{line.system}: {line.nodes:,} nodes{queues}{spread}{preempts}", *contenders)
    every, one, every_of_tenth, one_of_tenth = contenders
    file_megabytes = (folder / f"{line.jobs}.json").stat().st_size / MEGABYTE
    return [
        judge("time of -A, against a tenth's", every.seconds / every_of_tenth.seconds, 15),
        judge("time of NAME, against a tenth's", one.seconds / one_of_tenth.seconds, 15),
        judge("MB beyond the file", max(every.megabytes, one.megabytes) - file_megabytes, 300),
    ]


def long_lines(folder: Path) -> list[bool]:
    return [met for line in LONG_LINES for met in long_line(folder, line)]


def curl_command(kubeconfig: Path) -> list[str]:
    """Every list whole, compressed and at once."""
    config = json.loads(kubeconfig.read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    command = ["curl", "--no-progress-meter", "--fail", "--compressed", "--parallel"]
    command += ["--noproxy", "*", "--cacert", cluster["certificate-authority"]]
    command += ["--header", f"Authorization: Bearer {user['token']}"]
    return command + [f"{cluster['server']}{path}/{name}" for name, path in LIVE_LISTS.items()]


def live(folder: Path) -> list[bool]:
    snapshot = folder / "live.json"
    write(snapshot, objects(LIVE_SIZE))
    serve = [sys.executable, str(ROOT / "tests/live/serve.py"), str(snapshot)]
    with subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as lab:
        assert lab.stdout
        kubectl_path, kubeconfig = (lab.stdout.readline().strip() for _ in range(2))
        if not kubeconfig:
            sys.exit("error: the API server did not start")
        flags = ["--kubeconfig", kubeconfig, "--cache-dir", str(folder)]
        ours = Contender("diagnose NAME", [PLUGIN, "diagnose", "pending-0", "-nteam-0", *flags], 1)
        curl = Contender("curl", curl_command(Path(kubeconfig)))
        get = [kubectl_path, "get", ",".join(LIVE_LISTS), "-A", "-o", "json", *flags]
        kubectl = Contender("kubectl get -o json", get)
        race(f"Live: {describe(LIVE_SIZE)}", ours, curl, kubectl)
    return [
        judge("time, against curl's", ours.seconds / curl.seconds, 1.5),
        judge("time, against kubectl's", ours.seconds / kubectl.seconds, 1 / 3),
        judge("MB", ours.megabytes, 100),
    ]


def main() -> int:
    benchmarks = {"file": from_file, "backlog": long_lines, "live": live}
    chosen = sys.argv[1:] or list(benchmarks)
    if not set(chosen) <= set(benchmarks):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        met = [figure for name in chosen for figure in benchmarks[name](Path(folder))]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
