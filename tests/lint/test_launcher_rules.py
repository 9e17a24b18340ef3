"""torchrun, deepspeed, typeset characters, Istio and DNS, in every kind of job."""

from manifests import (
    GPU,
    RuleTest,
    document,
    mpijob,
    namespace,
    pytorchjob,
    replica,
    role,
    template,
    tfjob,
)

HOSTFILE = "--hostfile /etc/mpi/hostfile"
MORE_NODES, FEWER_NODES = "launch more-nodes-than-pods", "launch fewer-nodes-than-pods"
MORE_PROCESSES = "warning launch more-processes-than-gpus"
INJECT = "sidecar.istio.io/inject"


def running(line, gpus=1, **env):
    """A container's fields. A list is the command itself, and a string a script."""
    command = line if isinstance(line, list) else ["bash", "-c", line]
    variables = [{"name": name, "value": value} for name, value in env.items()]
    limits = {GPU: gpus} if gpus else {}
    return {"command": command, "env": variables, "resources": {"limits": limits}}


def workers(container=None, pods=2, spec=None, **pod):
    return pytorchjob(Master=None, Worker=replica(pods, container=container, **pod), spec=spec)


def volcano(container=None, pods=2, plugins=("svc",), **pod):
    source = template(container=container, restartPolicy="Never", **pod)
    spec = {"tasks": [{"name": "worker", "replicas": pods, "template": source}]}
    spec["plugins"] = {name: [] for name in plugins}
    return document("batch.volcano.sh/v1alpha1", "Job", "train", spec, namespace="ml")


def batch(container=None, pods=2, **pod):
    source = template(container=container, restartPolicy="Never", **{"subdomain": "train", **pod})
    spec = {"parallelism": pods, "completions": pods, "template": source}
    return document("batch/v1", "Job", "train", spec, namespace="ml")


def launching(line, version="v2beta1", slots=1, **env):
    """An MPIJob whose two workers have one GPU each."""
    roles = {
        "Launcher": role(container=running(line, gpus=0, **env)),
        "Worker": role(2, limits={GPU: 1}, hostIPC=True),
    }
    return mpijob(version, roles=roles, slotsPerWorker=slots)


class Launch(RuleTest):
    ignored_stage = None


class Torchrun(Launch):
    def test_every_spelling(self):
        for line in (
            "torchrun --nnodes=3 a.py",
            "/opt/bin/torchrun --nnodes 3:4 a.py",
            "torchrun --nnode=3 -r 3 --max-restarts 2 -m a",
            "python3 -u -m torch.distributed.run --nnodes 3 a.py",
            "python -m torch.distributed.launch --use_env --novel=1 --nnodes=3 a.py",
            "pip install x && export A=$(hostname -i)\nB=1 exec torchrun \\\n --nnodes=3 $SCRIPT",
            "if [ -f a ]; then rm a; fi; uv run torchrun --nnodes '3' a.py 2>&1 | tee log",
            "torchrun --nnodes=${COUNT} a.py",
            ["torchrun", "--nnodes=$(COUNT)", "a.py"],
        ):
            self.expect("error " + MORE_NODES, workers(running(line, COUNT="3")))

    def test_what_cannot_be_known_or_is_right(self):
        for line in (
            "torchrun a.py",
            "torchrun --nnodes=2 a.py --nnodes=3 --nproc_per_node=8",
            "torchrun --nnodes=1:8 --nproc-per-node=gpu a.py",
            "torchrun --nnodes=3 --nnodes=2 a.py",
            "torchrun --nnodes=$OTHER --nproc_per_node=$(nvidia-smi -L | wc -l) a.py",
            "COUNT=2; torchrun --nnodes=$COUNT a.py",
            "torchrun --novel --nnodes=3 a.py",
            "# torchrun --nnodes=3 a.py\necho torchrun --nnodes=3",
            "if [ $BIG ]; then torchrun --nnodes=3 a.py; fi",
            "[ $BIG ] && torchrun --nnodes=3 a.py",
            "cat <<EOF\ntorchrun --nnodes=3 a.py\nEOF",
            "torchrun --standalone prepare.py; torchrun a.py",
            ["torchrun", "--nnodes=$COUNT", "a.py"],
        ):
            self.silent(workers(running(line, COUNT="3")))

    def test_every_kind(self):
        for make in (volcano, batch):
            self.silent(make(running("torchrun --nnodes=2 --nproc_per_node=1 a")))
            self.expect("warning " + MORE_NODES, make(running("torchrun --nnodes=3 a")))
            self.expect("warning " + MORE_NODES, make(running("torchrun a", PET_NNODES="3")))
            self.expect("warning " + FEWER_NODES, make(running("torchrun --nnodes=2 a"), pods=3))
            self.expect("note " + FEWER_NODES, make(running("torchrun a")))
            self.expect(MORE_PROCESSES, make(running("torchrun a", PET_NPROC_PER_NODE="2"), pods=1))

    def test_under_mpirun(self):
        line = "mpirun -np 2 torchrun --nnodes={} --nproc_per_node={} a"
        self.silent(launching(line.format(2, 1)))
        self.expect("warning " + MORE_NODES, launching(line.format(3, 1)))
        self.expect(MORE_PROCESSES, launching(line.format(2, 2)))

    def test_pods_that_train_alone(self):
        alone = running("torchrun --standalone a")
        self.expect("warning " + FEWER_NODES, workers(alone))
        self.silent(workers(alone, pods=1))
        self.silent(batch(alone, subdomain=None))
        self.silent(batch(running("torchrun --nnodes=2 --master_addr=lead a"), pods=1))

    def test_processes(self):
        self.expect(MORE_PROCESSES, workers(running("torchrun --nproc-per-node 2 a")))
        self.expect(MORE_PROCESSES, workers(running("torchrun --nproc_per_node=gpu a", gpus=0)))
        self.silent(workers(running("torchrun --nproc_per_node=8 a", gpus=0)))
        self.expect(
            "note launch fewer-processes-than-gpus",
            workers(running("torchrun --nproc=2 a", gpus=4)),
        )

    def test_counts_in_a_pytorchjobs_spec(self):
        hidden, own = running(["./run.sh"]), running("torchrun --nproc_per_node=1 a")
        both = {"Master": replica(container=hidden), "Worker": replica(container=hidden)}
        self.expect(MORE_PROCESSES, pytorchjob(spec={"nprocPerNode": "2"}, **both))
        self.expect(MORE_PROCESSES, workers(hidden, spec={"elasticPolicy": {"nProcPerNode": 2}}))
        self.silent(workers(own, spec={"nprocPerNode": "2"}))
        for policy, expected in (
            ({"minReplicas": 1, "maxReplicas": 4}, ""),
            ({"minReplicas": 3, "maxReplicas": 4}, "warning " + MORE_NODES),
            ({"maxReplicas": 3}, "warning " + MORE_NODES),
            ({"minReplicas": 3, "metrics": []}, ""),
            ({"maxReplicas": 1}, "note " + FEWER_NODES),
            ({"minReplicas": 2, "maxReplicas": 1}, "error launch unusable-launcher-count"),
        ):
            self.expect(expected, workers(hidden, spec={"elasticPolicy": policy}))

    def test_world_size_counts_processes(self):
        main = running("torchrun --nnodes=$WORLD_SIZE a", gpus=2)
        roles = {"Master": replica(container=main), "Worker": replica(container=main)}
        self.silent(pytorchjob(**roles))
        twice = f"error {MORE_NODES}, error {MORE_NODES}"
        self.expect(twice, pytorchjob(spec={"nprocPerNode": "2"}, **roles))

    def test_the_operators_variables_win_from_1_7(self):
        job = workers(running("torchrun a", PET_NNODES="3"))
        self.expect("warning launch unusable-launcher-count", job)
        self.expect("warning " + MORE_NODES, job, release="training-operator=1.6")
        self.silent(workers(running("torchrun a", PET_NNODES="2", PET_NPROC_PER_NODE="1")))


class Deepspeed(Launch):
    def test_with_the_operators_hostfile(self):
        for options, slots, expected in (
            ("", 1, ""),
            ("--num_nodes 2 --num_gpus=1", 8, ""),
            ("--num_nodes 3", 1, "warning " + MORE_NODES),
            ("--num_nodes 1", 1, "warning " + FEWER_NODES),
            ("--num_gpus 2", 1, MORE_PROCESSES),
            ("--num_accelerators 2", 1, MORE_PROCESSES),
            ("", 2, MORE_PROCESSES),
            ("-i a:0", 2, ""),
            ("--num_gpus 1 -e a", 1, "error launch unusable-launcher-count"),
        ):
            self.expect(expected, launching(f"deepspeed {HOSTFILE} {options} a.py", slots=slots))

    def test_with_none(self):
        line = "deepspeed --num_nodes=2 a.py"
        self.expect("warning launch unusable-launcher-count", launching(line))
        self.silent(launching("cp /etc/mpi/hostfile /job/; " + line))

    def test_in_other_kinds(self):
        for make in (workers, volcano, batch):
            self.silent(make(running("deepspeed -H hosts --num_nodes=2 --num_gpus=1 a")))
            self.expect("warning " + MORE_NODES, make(running("deepspeed -H h --num_nodes=3 a")))
            self.expect(MORE_PROCESSES, make(running("deepspeed --num_gpus=2 a")))
            self.silent(make(running("deepspeed a --num_gpus=2")))


class Typography(Launch):
    def test_in_the_launchers_own_options(self):
        for line in (
            "mpirun -np “8” a",
            ["mpirun", "-np", "“2”", "a"],
            "mpirun –np 2 a",
            "mpirun —allow-run-as-root a",
            "mpirun --allow–run-as-root a",
            "source env.sh; mpirun -np ‘2’ a",
            "mpirun\u00a0-np 2 a",
            "torchrun –nnodes=2 a",
            "python –m torch.distributed.run a",
            "deepspeed --num_gpus=“1” a",
        ):
            self.expect("error launch typographic-character", launching(line))

    def test_elsewhere_on_its_line(self):
        for line in ("mpirun -x “A=b” a", "mpirun a –lr 1", "horovodrun –np 2 a"):
            self.expect("warning launch typographic-character", launching(line))
        for make in (workers, volcano, batch):
            line = "torchrun --nnodes=2 a --name=“b”"
            self.expect("warning launch typographic-character", make(running(line)))

    def test_text_that_is_meant(self):
        for line in (
            "mpirun a --title '“A” – b' --years=2020–2024 it’s",
            ["mpirun", "a", "--title", "A “b” – c", "–"],
            "echo “ready” –n; mpirun a # –np",
        ):
            self.silent(launching(line))


class Kubexec(Launch):
    def test_only_v1_has_it(self):
        agent, refused = "/etc/mpi/kubexec.sh", "error launch kubexec-in-v2beta1"
        for line, env in (
            (f"mpirun -mca plm_rsh_agent {agent} a", {}),
            (f"export I_MPI_HYDRA_BOOTSTRAP_EXEC={agent}; mpirun a", {}),
            ("mpirun a", {"OMPI_MCA_plm_rsh_agent": agent}),
        ):
            self.expect(refused, launching(line, **env))
            self.silent(launching(line, "v1", **env))
        self.expect("warning launch kubexec-in-v2beta1", launching("/opt/kube/kubectl get pods"))
        self.silent(launching(f"# not {agent}\nmpirun a"))
        self.silent(launching(f"if [ -f {agent} ]; then export A={agent}; fi; mpirun a"))


class Network(Launch):
    def kinds(self, **pod):
        return [workers(**pod), tfjob("Worker", replicas=2, **pod), volcano(**pod), batch(**pod)]

    def test_istio(self):
        enabled, revision = {"istio-injection": "enabled"}, {"istio.io/rev": "stable"}
        for labels, metadata, injected in (
            (enabled, {}, True),
            (revision, {}, True),
            ({}, {"labels": {INJECT: "true"}}, True),
            ({}, {"labels": revision}, True),
            (enabled, {"labels": {INJECT: "true"}, "annotations": {INJECT: "false"}}, True),
            ({}, {"annotations": {INJECT: "true"}}, False),
            (enabled, {"labels": {INJECT: "false"}}, False),
            (enabled, {"annotations": {INJECT: "false"}}, False),
            ({"istio-injection": "disabled", **revision}, {"labels": {INJECT: "true"}}, False),
        ):
            for job in self.kinds(metadata=metadata):
                self.expect("warning launch istio-sidecar" * injected, namespace(**labels), job)
        on_host = workers(hostNetwork=True, dnsPolicy="ClusterFirstWithHostNet")
        self.silent(namespace(**enabled), on_host)

    def test_a_lone_pod_need_only_stop_its_proxy(self):
        injecting = namespace(**{"istio-injection": "enabled"})
        native = {"annotations": {"sidecar.istio.io/nativeSidecar": "true"}}
        self.expect("warning launch istio-sidecar", injecting, batch(pods=1))
        self.silent(injecting, batch(pods=1, metadata=native))
        self.silent(injecting, batch(running("a; curl -XPOST localhost:15020/quitquitquit"), 1))

    def test_dns(self):
        lacking = "warning launch no-cluster-dns"
        for pod, expected in (
            ({"hostNetwork": True, "dnsPolicy": "ClusterFirst"}, lacking),
            ({"dnsPolicy": "Default"}, lacking),
            ({"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}, ""),
            ({"dnsPolicy": "None", "dnsConfig": {"nameservers": ["10.0.0.10"]}}, ""),
        ):
            for job in self.kinds(**pod):
                self.expect(expected, job)
        self.expect(lacking, batch(hostNetwork=True))
        self.expect(lacking, batch(running("a", URL="db.ml.svc"), 1, hostNetwork=True))

    def test_dns_that_is_mended_or_not_needed(self):
        self.silent(volcano(hostNetwork=True))
        self.silent(volcano(plugins=(), hostNetwork=True, dnsPolicy="ClusterFirst"))
        self.silent(batch(hostNetwork=True, subdomain=None))
        self.silent(workers(pods=1, hostNetwork=True))
        roles = {"Launcher": role(hostNetwork=True)}
        self.silent(mpijob("v1", roles=roles), mpijob(name="other", roles=roles))
        self.expect(
            "warning launch no-cluster-dns", mpijob(roles=roles), release="mpi-operator=0.3"
        )


class OpenMpi5(Launch):
    def with_image(self, image, line="mpirun ./train", **env):
        job = launching(line, **env)
        launcher = job["spec"]["mpiReplicaSpecs"]["Launcher"]["template"]["spec"]["containers"][0]
        launcher["image"] = image
        return job

    def test_it_must_be_told_of_the_hostfile(self):
        unread = "warning launch hostfile-not-read"
        for image in ("openmpi:5.0.7", "lab/train:ompi5-cuda12", "open-mpi-v5"):
            self.expect(unread, self.with_image(image))
        self.expect(unread, launching("mpirun ./train", PRTE_MCA_prte_keep_fqdn_hostnames="1"))
        self.silent(self.with_image("openmpi:5", f"mpirun {HOSTFILE} ./train"))
        for image in ("openmpi:4.1.5", "train:openmpi-5f3a9c1", "train:5"):
            self.silent(self.with_image(image))

    def test_once_told_it_has_the_operators_slots(self):
        told = {"PRTE_MCA_prte_default_hostfile": "/etc/mpi/hostfile"}
        self.silent(launching("mpirun -np 2 ./train", **told))
        self.expect("error launch too-many-ranks", launching("mpirun -np 3 ./train", **told))
