"""The runs to record: one fault each, or none, and the cause that a diagnosis should give."""

from dataclasses import dataclass

OPEN_MPI, HYDRA = ["ompi4", "ompi5"], ["mpich4", "mpich5", "intel"]
MPI, TORCH = OPEN_MPI + HYDRA, ["torch", "torch21"]
# Intel MPI keeps ssh from saying why it failed.
LOUD = OPEN_MPI + ["mpich4", "mpich5"]
LAST = "train-worker-1"


@dataclass
class Run:
    name: str
    stacks: list
    cause: str | None  # space-separated, if several are right
    mentions: str = ""  # what the answer must say
    command: str = "$RUN ./solver"
    # Shell lines that change an image: every pod's, the first's, the workers', the last one's.
    image: str = ""
    first: str = ""
    workers: str = ""
    last: str = ""
    event: str = ""  # what becomes of the last pod; see record.py
    worker_command: str = "/usr/sbin/sshd -De"
    hostfile: str = ""  # a line of it, if not the one that suits the stack
    workers_stack: str = ""
    log_of: int = 0  # which pod's log is kept
    seconds: int = 25


def mpi(name, cause, mentions="", stacks=MPI, **details):
    return Run(name, stacks, cause, mentions, **details)


def torch(name, cause, mentions, command, stacks=TORCH, seconds=90, **details):
    details.setdefault("worker_command", command)
    return Run(name, stacks, cause, mentions, command, seconds=seconds, **details)


def sshd_setting(line):
    return f"sed -i '1i {line}' /etc/ssh/sshd_config"


def ssh_setting(line):
    return f"sed -i '1i {line}' /etc/ssh/ssh_config"


def drop(rule):
    return f"iptables -A INPUT -i eth0 {rule} -j DROP"


def sshd_without(capability):
    return f"setpriv --bounding-set -{capability} /usr/sbin/sshd -De"


NO_PATH = "sed -i '/SetEnv/d' /etc/ssh/sshd_config; rm -f /usr/bin/{orted,hydra_pmi_proxy}"
OTHER_KEY = "ssh-keygen -qt ed25519 -N '' -f /tmp/k; cp /tmp/k.pub /root/.ssh/authorized_keys"
NEEDS_LIBRARY = "sed -i s/libc.so.6/libq.so.2/ solver"
RETRY = "until $RUN ./solver; do sleep 6; done"
SECOND_LINK = (
    "ip link add net1 type veth peer name p; ip link set p up; ip link set net1 up; "
    "ip address add 192.168.7.1/24 dev net1"
)
TCP = "--mca pml ob1 --mca btl tcp,self"
UNRESOLVED, UNREACHABLE, REFUSED = "worker-name-unresolved", "ssh-unreachable", "ssh-refused"
ERROR, MISSING, USAGE = "program-error", "program-missing", "mpirun-usage"
NETWORK, RENDEZVOUS, SLOTS = "network-interface", "rendezvous-timeout", "not-enough-slots"
ALONE = "torchrun --standalone --nproc-per-node 2"
PAIR = "torchrun --nnodes 2 --node-rank $NODE --master-addr train-worker-0"
ELASTIC = "torchrun --nnodes 2 --rdzv-backend c10d --rdzv-id 1 --rdzv-endpoint train-worker-0:29400"
BARE = "RANK=$NODE WORLD_SIZE=2 MASTER_ADDR=train-worker-0 MASTER_PORT=23456 python train.py"
DEEPSPEED = "deepspeed --hostfile /etc/mpi/hostfile --master_addr train-worker-0"
HOROVODRUN = "horovodrun -np 2 -H train-worker-0:1,train-worker-1:1"

# fmt: off
RUNS = [
    mpi("healthy", None),
    mpi("late-sshd", UNREACHABLE, LAST, ["ompi5", "mpich5"], event="late"),
    mpi("healthy-second-try", None, command=RETRY, event="late-name", stacks=OPEN_MPI + ["intel"]),
    mpi("healthy-waits-for-ssh", None, event="late",
        command=f"until ssh -o ConnectionAttempts=1 {LAST} true; do sleep 2; done; $RUN ./solver"),
    mpi("healthy-bad-profile", None, workers="echo 'module load cuda' >/root/.bashrc"),
    mpi("healthy-bad-preload", None, command="LD_PRELOAD=libtcmalloc.so.4 $RUN ./solver"),
    mpi("healthy-unset-variable", None, stacks=OPEN_MPI, command="$RUN -x NCCL_DEBUG ./solver"),
    mpi("healthy-tiny-shm", None, stacks=OPEN_MPI, workers="mount -o remount,size=1m /dev/shm"),
    mpi("healthy-second-key", None, first="cp ~/.ssh/id_{rsa,ecdsa}; chmod 644 ~/.ssh/id_rsa"),
    mpi("name-unknown", UNRESOLVED, LAST, LOUD, event="no-name"),
    mpi("name-unknown", UNREACHABLE, "hides", ["intel"], event="no-name"),
    mpi("dns-down", UNRESOLVED, "train-worker-", LOUD,
        first="echo 'hosts: dns' >/etc/nsswitch.conf; "
        "echo 'nameserver 127.0.0.1' >/etc/resolv.conf"),
    mpi("launcher-name-unknown", UNRESOLVED, "train-launcher", HYDRA, event="no-first-name"),
    mpi("no-sshd", UNREACHABLE, LAST, last="rm /usr/sbin/sshd"),
    mpi("port-dropped", UNREACHABLE, LAST, last=drop("-p tcp --dport 2222"),
        first=ssh_setting("ConnectTimeout 1"), seconds=40),
    mpi("proxy-closes", UNREACHABLE, worker_command="python3 -c \"import socket\ns = socket."
        "create_server(('', 2222))\nwhile True: s.accept()[0].close()\""),
    mpi("no-ssh-client", "mpi-missing ssh-unreachable", "ssh", first="rm -f /usr/bin/{ssh,rsh}"),
    mpi("wrong-key", REFUSED, LAST, LOUD, last=OTHER_KEY),
    mpi("strict-modes", REFUSED, "train-worker-", LOUD, workers=sshd_setting("StrictModes yes")),
    mpi("key-too-open", REFUSED, "id_rsa", LOUD, first="chmod 644 /root/.ssh/id_rsa"),
    mpi("host-key", REFUSED, "Host key", LOUD, first=ssh_setting("StrictHostKeyChecking ask")),
    mpi("config-owner", REFUSED, "/root/.ssh/config", LOUD,
        first="install -m 666 /dev/null ~/.ssh/config"),
    mpi("no-chroot", f"{REFUSED} {UNREACHABLE}", worker_command=sshd_without("sys_chroot")),
    mpi("pam-denies", f"{REFUSED} {UNREACHABLE}",
        workers="echo 'account required pam_deny.so' >/etc/pam.d/sshd"),
    mpi("unknown-user", REFUSED, "1234",
        command="HOME=/tmp setpriv --reuid 1234 --regid 1234 --clear-groups $RUN ./solver"),
    mpi("no-daemon", "mpi-missing", workers=NO_PATH + "; rm -f $PREFIX/bin/{prted,hydra_*proxy}"),
    mpi("no-mpirun", "mpi-missing", "mpiexec", command="sh -c 'mpiexec.hydra3 ./solver'",
        stacks=["ompi4"]),
    mpi("daemon-lacks-library", "library-missing mpi-missing", "libhwloc", ["ompi4", "mpich4"],
        workers="rm /usr/lib/*/libhwloc.so*"),
    mpi("workers-ompi4", "mpi-mismatch mpi-missing", stacks=["ompi5"], workers_stack="ompi4",
        workers="rm $LAUNCHERS/ompi5/bin/prted"),
    mpi("workers-ompi5", "mpi-mismatch mpi-missing", stacks=["ompi4"], workers_stack="ompi5",
        workers="rm /usr/bin/orted"),
    mpi("workers-mpich5", "mpi-mismatch", stacks=["mpich4"],
        workers="ln -sf $LAUNCHERS/mpich5/bin/hydra_pmi_proxy /usr/bin/"),
    mpi("bad-hostfile", "mpi-mismatch", stacks=OPEN_MPI, hostfile="{} slots=$(GPUS)"),
    mpi("ompi-hostfile", "mpi-mismatch", stacks=HYDRA, hostfile="{} slots=2"),
    mpi("no-hostfile", USAGE, "/job/hosts", command="$RUN -hostfile /job/hosts ./solver"),
    mpi("root", "mpi-as-root", "--allow-run-as-root", OPEN_MPI, command="mpirun -np 4 ./solver"),
    mpi("slots", SLOTS, "4", OPEN_MPI, hostfile="{} slots=1"),
    mpi("per-node", SLOTS, "", OPEN_MPI, command="$BARE_RUN -N 4 ./solver"),
    mpi("ppr", SLOTS, "", OPEN_MPI, command="$BARE_RUN -np 8 --map-by ppr:2:node ./solver"),
    mpi("few-cores", f"{SLOTS} {USAGE}", "", ["ompi5"], hostfile="{} slots=8",
        command="$BARE_RUN -np 16 --bind-to core ./solver"),
    mpi("wide-ranks", f"{SLOTS} {USAGE}", "", ["ompi5"],
        command="$BARE_RUN -np 4 --map-by slot:pe=8 ./solver"),
    mpi("ignores-hostfile", f"{SLOTS} mpi-mismatch", "PRTE_MCA_prte_default_hostfile", ["ompi5"],
        command="unset ${!PRTE@}; $RUN ./solver"),
    mpi("hydra-flag", USAGE, "", OPEN_MPI, command="$RUN -genv A 1 ./solver"),
    mpi("long-flag", USAGE, "nodes", command="$RUN --nodes 2 ./solver"),
    mpi("ompi-flag", USAGE, "", HYDRA, command="$RUN -x PATH ./solver"),
    mpi("bad-binding", USAGE, "", OPEN_MPI, command="$BARE_RUN -np 4 --bind-to gpus ./solver"),
    mpi("bad-count", USAGE, "", ["ompi4", "intel"], command="$BARE_RUN -np '$(RANKS)' ./solver"),
    mpi("no-program", USAGE, "", [*OPEN_MPI, "mpich5", "intel"], command="$RUN"),
    mpi("repeated-parameter", USAGE, "btl", OPEN_MPI,
        command="$RUN --mca btl self,tcp --mca btl ^openib ./solver"),
    mpi("no-component", f"{USAGE} {NETWORK}", "efa", OPEN_MPI,
        command="$RUN --mca pml efa ./solver"),
    mpi("no-executable", MISSING, "solver", workers="rm solver"),
    mpi("not-on-path", MISSING, "python2", command="$RUN python2 train.py"),
    mpi("not-executable", MISSING, "solver", workers="chmod -x solver"),
    mpi("no-script", MISSING, "fit.py", command="$RUN python3 fit.py"),
    mpi("no-folder", MISSING, "/data", ["ompi4", "mpich4"], command="$RUN -wdir /data ./solver"),
    mpi("no-module", MISSING, "tokenizers", command="$RUN python3 -c 'import tokenizers'"),
    mpi("no-library", "library-missing", "libq.so.2", workers=NEEDS_LIBRARY),
    mpi("old-library", "library-missing", "GLIBC_9", ["ompi4"],
        workers="sed -i s/GLIBC_2.34/GLIBC_9.34/ solver"),
    mpi("no-symbol", "library-missing mpi-mismatch", "MPI_Inat", ["ompi4"],
        workers="sed -i s/MPI_Init/MPI_Inat/ solver"),
    mpi("other-architecture", MISSING, "solver", OPEN_MPI,
        workers="printf '\\267' | dd of=solver bs=1 seek=18 conv=notrunc status=none"),
    mpi("no-interpreter", MISSING, "run.sh", ["ompi4"], command="$RUN ./run.sh",
        image="printf '#!/bin/bash\\r\\n' >run.sh; chmod +x run.sh"),
    mpi("script-lacks-program", MISSING, "python", ["ompi4", "mpich4"],
        command="$RUN sh -c 'python2 a'"),
    mpi("no-libmpi", "library-missing mpi-mismatch mpi-missing", "libmpi", ["ompi4"],
        workers="rm /usr/lib/*/libmpi.so.40*"),
    mpi("read-only-tmp", USAGE, "/proc/x", OPEN_MPI, command="TMPDIR=/proc/x $RUN ./solver"),
    mpi("small-shm", "shared-memory", command="$RUN ./solver window"),
    mpi("wrong-interface", NETWORK, "ens5", OPEN_MPI,
        command=f"$RUN {TCP} --mca btl_tcp_if_include ens5 ./solver"),
    mpi("wrong-daemon-interface", NETWORK, "", OPEN_MPI, command="PRTE_MCA_prte_if_include=ens5 "
        "$RUN --mca oob_tcp_if_include ens5 ./solver"),
    mpi("wrong-interface", NETWORK, "ens5", HYDRA, command="$RUN -iface ens5 ./solver"),
    mpi("wrong-device", NETWORK, "", HYDRA,
        command="UCX_NET_DEVICES=mlx5_0:1 FI_PROVIDER=verbs $RUN ./solver"),
    mpi("second-network", NETWORK, "", ["ompi4"], workers=SECOND_LINK,
        command=f"$RUN {TCP} --mca btl_tcp_if_include net1 ./solver"),
    mpi("ranks-blocked", NETWORK, "", OPEN_MPI, command=f"$RUN {TCP} ./solver",
        workers="iptables -A INPUT -i eth0 -p tcp --syn ! --dport 2222 -j REJECT"),
    mpi("callback-blocked", f"{NETWORK} {UNREACHABLE}", seconds=40,
        first="iptables -A INPUT -i eth0 -p tcp --syn -j REJECT"),
    mpi("killed", "rank-killed", LAST, command="$RUN ./solver kill"),
    mpi("killed-in-script", "rank-killed", command="$RUN bash -c './solver kill; exit $?'"),
    mpi("segfault", ERROR, LAST, command="$RUN ./solver crash"),
    mpi("assert", ERROR, command="$RUN ./solver assert"),
    mpi("exit", ERROR, "", ["ompi4"], command="$RUN ./solver exit"),
    mpi("no-finalize", ERROR, "", OPEN_MPI, command="$RUN ./solver leave"),
    mpi("abort", ERROR, "mesh.dat", command="$RUN ./solver abort"),
    mpi("misuse", ERROR, "invalid rank", command="$RUN ./solver misuse"),
    mpi("tagged", ERROR, "ZeroDivisionError", OPEN_MPI,
        command="$RUN --tag-output --timestamp-output python3 -c 1/0"),
    mpi("tagged", ERROR, "ZeroDivisionError", HYDRA, command="$RUN -prepend-rank python3 -c 1/0"),
    mpi("worker-deleted", "worker-lost", command="$RUN ./solver long", event="delete"),
    mpi("worker-terminated", "worker-lost", LAST, command="$RUN ./solver long", event="terminate"),
    mpi("node-lost", "worker-lost", LAST, LOUD, command="$RUN ./solver long", event="cut-off",
        first=ssh_setting("ServerAliveInterval 2")),
    mpi("daemon-killed", "worker-lost rank-killed", command="$RUN ./solver long",
        event="kill-daemon"),
    mpi("time-limit", "collective-timeout", "", command="MPIEXEC_TIMEOUT=3 $RUN ./solver long"),

    mpi("sshd-strict-modes", REFUSED, "/root/.ssh", ["ompi4"], log_of=2,
        workers=sshd_setting("StrictModes yes")),
    mpi("sshd-no-chroot", REFUSED, "SYS_CHROOT", ["ompi4"], log_of=2,
        worker_command=sshd_without("sys_chroot")),
    mpi("sshd-no-setgid", REFUSED, "SETGID", ["ompi4"], log_of=2,
        worker_command=sshd_without("setgid")),
    mpi("sshd-pam", REFUSED, "PAM", ["ompi4"], log_of=2,
        workers="echo 'account required pam_deny.so' >/etc/pam.d/sshd"),
    mpi("sshd-locked", REFUSED, "locked", ["ompi4"], log_of=2,
        workers=sshd_setting("UsePAM no") + "; usermod -p '!' root"),
    mpi("sshd-no-host-key", UNREACHABLE, "ssh-keygen", ["ompi4"], log_of=2,
        workers="rm /etc/ssh/host_key"),
    mpi("sshd-no-folder", UNREACHABLE, "/run/sshd", ["ompi4"], log_of=2, workers="rmdir /run/sshd"),
    mpi("sshd-port-taken", UNREACHABLE, "2222", ["ompi4"], log_of=2,
        worker_command="/usr/sbin/sshd; sleep 1; /usr/sbin/sshd -De"),
    mpi("sshd-healthy", None, "", ["ompi4"], log_of=2),

    torch("healthy", None, "", f"{PAIR} train.py"),
    torch("healthy-elastic", None, "", f"{ELASTIC} train.py", log_of=1),
    torch("healthy-late-master", None, "", f"sleep $((12 - 12 * NODE)); {PAIR} train.py", log_of=1),
    torch("healthy-late-name", None, "", f"{PAIR} train.py", event="late-first-name", log_of=1),
    torch("healthy-restart", None, "", f"{ALONE} --max-restarts 2 train.py once",
          worker_command=""),
    torch("healthy-caught", None, "", f"{ALONE} train.py caught", worker_command=""),
    torch("healthy-no-own-name", None, "", f"PATIENCE=10 {PAIR} train.py",
          event="no-name", log_of=1),
    torch("master-unknown", f"{UNRESOLVED} {RENDEZVOUS}", "train-worker-0", "",
          worker_command=f"PATIENCE=4 {BARE}", event="no-first-name", log_of=1),
    torch("master-absent", RENDEZVOUS, "train-worker-0", "", worker_command=f"PATIENCE=4 {BARE}",
          log_of=1),
    torch("endpoint-absent", RENDEZVOUS, "", "", log_of=1,
          worker_command=f"{ELASTIC} --rdzv-conf read_timeout=4 train.py"),
    torch("peer-absent", RENDEZVOUS, "", f"PATIENCE=4 {BARE}", worker_command=""),
    torch("node-absent", RENDEZVOUS, "", f"{PAIR} --rdzv-conf timeout=4 train.py", ["torch"],
          worker_command=""),
    torch("node-absent-elastic", RENDEZVOUS, "", f"{ELASTIC} --rdzv-conf join_timeout=4 train.py",
          worker_command=""),
    torch("port-taken", f"{RENDEZVOUS} {NETWORK}", "29500", worker_command="",
          command="python -m http.server 29500 -b :: &>/dev/null & sleep 2; "
                  "torchrun --master-port 29500 train.py"),
    torch("wrong-interface", NETWORK, "ens5", f"GLOO_SOCKET_IFNAME=ens5 {ALONE} train.py",
          worker_command=""),
    torch("loopback", NETWORK, "", f"PATIENCE=10 GLOO_SOCKET_IFNAME=lo {PAIR} train.py"),
    torch("loopback-peer", NETWORK, "", f"PATIENCE=10 GLOO_SOCKET_IFNAME=lo {PAIR} train.py",
          log_of=1),
    torch("no-nccl", "gpu-unavailable", "NCCL", f"{ALONE} train.py nccl", worker_command=""),
    torch("no-cuda", "gpu-unavailable", "CUDA", f"{ALONE} train.py cuda", worker_command=""),
    torch("no-device", "gpu-unavailable", "", f"{ALONE} train.py device", worker_command=""),
    torch("count-gpus", "gpu-unavailable", "", "torchrun --nproc-per-node gpu train.py",
          worker_command=""),
    torch("bad-count", USAGE, "", "torchrun --nproc-per-node '$(GPUS)' train.py",
          worker_command=""),
    torch("bad-flag", USAGE, "gpus", "torchrun --gpus=2 train.py", worker_command=""),
    torch("no-launcher", f"{USAGE} {ERROR}", "RANK", "python train.py", worker_command=""),
    torch("no-script", MISSING, "fit.py", f"{ALONE} fit.py", worker_command=""),
    torch("no-module", MISSING, "trainer", f"{ALONE} -m trainer.main", worker_command=""),
    torch("no-library", "library-missing", "libshm", "python train.py", worker_command="",
          first="rm -f $PREFIX/lib/libshm.so "
                "$PREFIX/lib/python3*/site-packages/torch/lib/libshm.so"),
    torch("loader-shm", "shared-memory", "/dev/shm", f"{ALONE} train.py loader", worker_command=""),
    torch("loader-killed", "rank-killed", "", f"{ALONE} train.py loader-kill", worker_command=""),
    torch("killed", "rank-killed", "SIGKILL", f"{ALONE} train.py kill", worker_command=""),
    torch("segfault", ERROR, "SIGSEGV", f"{ALONE} train.py crash", worker_command=""),
    torch("exception", ERROR, "17 labels", f"{ALONE} --tee 3 train.py raise", worker_command=""),
    torch("exception-restarts", ERROR, "17 labels",
          f"PATIENCE=10 {ALONE} --max-restarts 1 train.py raise",
          worker_command=""),
    torch("exit", ERROR, "", f"{ALONE} train.py exit", worker_command=""),
    torch("allocation", ERROR, "allocate", f"{ALONE} train.py memory", worker_command=""),
    torch("hang", "collective-timeout", "", f"PATIENCE=10 {ALONE} train.py hang",
          worker_command=""),
    torch("barrier", "collective-timeout", "", f"{ALONE} train.py barrier", worker_command=""),
    torch("peer-deleted", "worker-lost", "", f"{PAIR} train.py long", event="delete"),
    torch("peer-deleted-elastic", "worker-lost", "", f"{ELASTIC} train.py long", event="delete"),
    torch("master-deleted", "worker-lost", "", f"{ELASTIC} train.py long", event="delete-first",
          log_of=1),
    torch("terminated", "worker-lost", "", f"{PAIR} train.py long", event="terminate", log_of=1),

    mpi("healthy", None, "", ["deepspeed"], command=f"{DEEPSPEED} train.py", seconds=200),
    mpi("no-pdsh", "mpi-missing", "pdsh", ["deepspeed"], command=f"{DEEPSPEED} train.py",
        first="rm /usr/bin/pdsh", seconds=120),
    mpi("wrong-key", f"{REFUSED} {UNREACHABLE}", "ssh", ["deepspeed"],
        command=f"{DEEPSPEED} train.py", workers=OTHER_KEY, seconds=120),
    mpi("name-unknown", UNRESOLVED, LAST, ["deepspeed"], command=f"{DEEPSPEED} train.py",
        event="no-name", seconds=120),
    mpi("hydra-hostfile", "mpi-mismatch", "", ["deepspeed"], command=f"{DEEPSPEED} train.py",
        hostfile="{}:2", seconds=120),
    mpi("killed", "rank-killed", LAST, ["deepspeed"], command=f"{DEEPSPEED} train.py kill",
        seconds=200),
    mpi("exception", ERROR, "17 labels", ["deepspeed"], command=f"{DEEPSPEED} train.py raise",
        seconds=200),
    mpi("no-sshd", UNREACHABLE, "train-worker-", ["horovod"], command=f"{HOROVODRUN} true",
        worker_command="", seconds=120),
    mpi("no-ssh-client", "mpi-missing ssh-unreachable", "ssh", ["horovod"],
        command=f"{HOROVODRUN} true",
        first="rm /usr/bin/ssh", seconds=120),
]
# fmt: on

RUNS_BY_NAME = {f"{stack}-{run.name}": (stack, run) for run in RUNS for stack in run.stacks}
