#!/usr/bin/env python3
"""Records the runs of faults.py with the real launchers. It needs root; see docs/development.md.

usage: LAUNCHERS=DIR record.py FOLDER REGEX...
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from faults import HYDRA, RUNS_BY_NAME, TORCH
from pods import ISOLATED, Network, Pod, shell

HERE = Path(__file__).resolve().parent
LAUNCHERS = Path(os.environ["LAUNCHERS"])
DOMAIN = "train.ml.svc"
HOSTFILE, SSH_OPTIONS = "/etc/mpi/hostfile", "-o ConnectionAttempts=10"
DEBIAN_SUFFIXES = {"ompi4": "openmpi", "mpich4": "mpich"}

# What mpi-operator sets on a launcher, and what Open MPI 5 needs besides.
OPEN_MPI_ENV = {
    "OMPI_MCA_orte_default_hostfile": HOSTFILE,
    "OMPI_MCA_orte_keep_fqdn_hostnames": "true",
    "OMPI_MCA_orte_set_default_slots": "2",
    "OMPI_MCA_plm_rsh_args": SSH_OPTIONS,
    "PRTE_MCA_prte_default_hostfile": HOSTFILE,
    "PRTE_MCA_prte_keep_fqdn_hostnames": "true",
    "BARE_RUN": "mpirun --allow-run-as-root",
    "RUN": "mpirun --allow-run-as-root -np 4 --bind-to none",
}
HYDRA_ENV = {
    "HYDRA_HOST_FILE": HOSTFILE,
    "HYDRA_LAUNCH_EXTRA_ARGS": SSH_OPTIONS,
    "I_MPI_HYDRA_HOST_FILE": HOSTFILE,
    "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS": SSH_OPTIONS,
    "I_MPI_PERHOST": "2",
    "BARE_RUN": "mpirun",
    "RUN": "mpirun -n 4",
}


def prefix_of(stack):
    return LAUNCHERS / {"deepspeed": "torch", "horovod": "torch21"}.get(stack, stack)


def new_pod(network, name, stack, image, has_name=True):
    lines = [f"LAUNCHERS={LAUNCHERS}; PREFIX={prefix_of(stack)}; cd /workspace"]
    if stack in DEBIAN_SUFFIXES:
        lines.append(f"ln -sf mpirun.{DEBIAN_SUFFIXES[stack]} /usr/bin/mpirun")
    lines += [f"cp solver-{stack} solver 2>/dev/null || true", *image]
    return Pod(network, name, DOMAIN, prefix_of(stack) / "bin", "\n".join(lines), has_name)


def build_solvers():
    for stack in ("ompi4", "ompi5", *HYDRA):
        suffix, prefix = DEBIAN_SUFFIXES.get(stack), prefix_of(stack)
        compiler = f"mpicc.{suffix}" if suffix else f"gcc -I{prefix}/include -L{prefix}/lib"
        libraries = "" if suffix else f"-lmpi -Wl,-rpath,{prefix}/lib"
        if not (LAUNCHERS / f"solver-{stack}").exists():
            shell(f"{compiler} -o {LAUNCHERS}/solver-{stack} {HERE}/solver.c {libraries}")


def start_pods(network, stack, run):
    for path in [*LAUNCHERS.glob("solver-*"), HERE / "train.py"]:
        shutil.copy(path, network.shared / "workspace")
    workers = ["train-worker-0", "train-worker-1"]
    names = workers if stack in TORCH else ["train-launcher", *workers]
    line = run.hostfile or ("{}:2" if stack in HYDRA else "{} slots=2")
    hostfile = "".join(line.format(f"{name}.{DOMAIN}") + "\n" for name in workers)
    image = [f"printf '{hostfile}' >{HOSTFILE}", run.image]
    first_named = run.event not in ("no-first-name", "late-first-name")
    pods = [new_pod(network, names[0], stack, [*image, run.first], first_named)]
    for name in names[1:]:
        is_last = name == names[-1]
        has_name = not (is_last and run.event in ("no-name", "late-name"))
        changes = [*image, run.workers, run.last if is_last else ""]
        pods.append(new_pod(network, name, run.workers_stack or stack, changes, has_name))
    return pods


def play_event(event, pods, log, deadline):
    last = pods[-1]
    if event.startswith("late-"):
        time.sleep(15 if "first" in event else 3)
        pods[0 if "first" in event else -1].publish()
    in_mid_run = {
        "delete": last.delete,
        "delete-first": pods[0].delete,
        "cut-off": last.cut_off,
        "terminate": lambda: last.start("kill -TERM -1; sleep 2").wait() * 0 or last.delete(),
        "kill-daemon": lambda: last.do("kill -KILL $(pgrep -x 'orted|prted|hydra_pmi_proxy')"),
    }
    if event in in_mid_run:
        while "step 3" not in log.read_text(errors="replace") and time.time() < deadline:
            time.sleep(0.1)
        in_mid_run[event]()


def play(stack, run, scratch):
    """Returns the log, and how the first command ended: an exit status, or None if it hangs."""
    pods = start_pods(Network(scratch), stack, run)
    logs = [Path(scratch, f"{pod.name}.log") for pod in pods]
    processes = {}
    for index in reversed(range(len(pods))):
        command = run.worker_command if index else run.command
        if run.event == "late" and index == len(pods) - 1:
            command = f"sleep 5; {command}"
        env = {"NODE": str(index), "OMP_NUM_THREADS": "1", "PDSH_RCMD_TYPE": "ssh"}
        if not index:
            env |= HYDRA_ENV if stack in HYDRA else OPEN_MPI_ENV
            time.sleep(0.5)
        with logs[index].open("ab") as log:
            processes[index] = pods[index].start(command, env, stdout=log, stderr=log)
    deadline = time.time() + run.seconds
    play_event(run.event, pods, logs[run.log_of if stack in TORCH else 0], deadline)
    try:
        status = processes[run.log_of if stack in TORCH else 0].wait(deadline - time.time())
    except subprocess.TimeoutExpired:
        status = None
    time.sleep(0.3)
    text = logs[run.log_of].read_bytes().decode(errors="surrogateescape")
    return re.sub(rf"{re.escape(str(LAUNCHERS))}/[\w-]+", "/opt/conda", text), status


def record(folder, name):
    with tempfile.TemporaryDirectory() as scratch:
        text, status = play(*RUNS_BY_NAME[name], scratch)
        shell(f"umount -l {scratch}")
    Path(folder, f"{name}.log").write_bytes(text.encode(errors="surrogateescape"))
    print(name, "hangs" if status is None else f"exit {status}", flush=True)


def main(folder, *patterns):
    if os.getpid() == 1:
        return record(folder, *patterns)
    build_solvers()
    for name in RUNS_BY_NAME:
        if any(re.search(pattern, name) for pattern in patterns):
            subprocess.run([*ISOLATED, sys.executable, __file__, folder, name], check=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
