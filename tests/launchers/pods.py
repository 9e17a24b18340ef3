"""Stand-ins for pods: each has its own network, host name, processes and copy-on-write root.

Use it as root, inside `isolated`, whose network reaches nothing outside it.
"""

import subprocess
import time
from pathlib import Path

ISOLATED = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
SYSTEM_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# What mpi-operator's base image and its Secret give a pod.
BASE_IMAGE = """
mkdir -p /run/sshd /workspace /etc/mpi /root/.ssh
cp /shared/key /root/.ssh/id_rsa; cp /shared/key.pub /root/.ssh/authorized_keys
cp /shared/key /etc/ssh/host_key; cp -r /shared/workspace/. /workspace
chmod 600 /root/.ssh/*; chmod 1777 /root/.ssh
echo 'hosts: files' >/etc/nsswitch.conf
printf 'Port 2222\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n' >/etc/ssh/ssh_config
printf 'Port 2222\nHostKey /etc/ssh/host_key\nStrictModes no\nUsePAM yes\n' >/etc/ssh/sshd_config
printf 'KbdInteractiveAuthentication no\nSetEnv PATH=%s\n' "$PATH" >>/etc/ssh/sshd_config
"""


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


class Network:
    """A bridge, and a hosts file that every pod reads in the place of DNS."""

    def __init__(self, scratch):
        self.scratch, self.shared = Path(scratch), Path(scratch, "shared")
        self.pods, self.names = [], {}
        shell(f"""
            mount -t tmpfs tmpfs {scratch}; mkdir -p {self.shared}/workspace
            ssh-keygen -q -t ecdsa -N '' -C '' -f {self.shared}/key
            ip link add cni0 type bridge; ip link set cni0 up""")
        self.publish()

    def publish(self):
        lines = [f"{address} {names}\n" for address, names in self.names.items()]
        (self.shared / "hosts").write_text("127.0.0.1 localhost\n" + "".join(lines))


class Pod:
    def __init__(self, network, name, domain, path, image="", has_name=True):
        self.network, self.name, self.domain, self.path = network, name, domain, path
        number = len(network.pods) + 1
        network.pods.append(self)
        self.address = f"10.244.{number}.{10 + number}"
        layer = network.scratch / name
        root = self.root = layer / "root"
        setup = f"""
            mkdir -p {layer}/upper {layer}/work {root}
            mount -t overlay root -o lowerdir=/,upperdir={layer}/upper,workdir={layer}/work {root}
            cd {root}; mkdir shared; mount --bind ../../shared shared
            mount --bind shared/hosts etc/hosts; mount -t proc proc proc; mount -t sysfs sys sys
            mount --rbind /dev dev; mount -t tmpfs -o size=64m shm dev/shm
            mount -t tmpfs -o mode=700 home root
            hostname {name}; touch ../ready; exec sleep infinity"""
        self.holder = subprocess.Popen([*ISOLATED, "--uts", "--ipc", "sh", "-ec", setup])
        while not (layer / "ready").exists():
            assert self.holder.poll() is None, f"cannot set up pod {name}"
            time.sleep(0.02)
        self.pid = Path(f"/proc/{self.holder.pid}/task/{self.holder.pid}/children").read_text()
        self.pid = self.pid.strip()
        self.link = f"veth{number}"
        shell(f"""
            ip link add {self.link} type veth peer name eth0 netns {self.pid}
            ip link set {self.link} master cni0 up""")
        self.do(f"""
            ip link set lo up; ip address add {self.address}/16 dev eth0; ip link set eth0 up
            {BASE_IMAGE}
            {image}""")
        if has_name:
            self.publish()

    def publish(self):
        self.network.names[self.address] = f"{self.name}.{self.domain} {self.name}"
        self.network.publish()

    def start(self, script, env=None, **streams):
        names = {"PATH": f"{self.path}:{SYSTEM_PATH}", "HOME": "/root", "HOSTNAME": self.name}
        enter = ["nsenter", "-t", self.pid, "-n", "-m", "-p", "-u", "-i", "chroot", self.root]
        return subprocess.Popen(
            [*enter, "bash", "-c", f"cd /workspace 2>/dev/null; {script}"],
            env={**names, **(env or {})},
            stdin=subprocess.DEVNULL,
            **streams,
        )

    def do(self, script):
        assert self.start(f"set -e; {script}").wait() == 0, f"{script} failed in {self.name}"

    def delete(self):
        """Its processes die and close their connections, as when the kubelet ends a pod."""
        shell(f"kill -KILL {self.pid}")

    def cut_off(self):
        """No packet passes, as when its node is lost."""
        shell(f"ip link set {self.link} nomaster")
