"""etcd and a real kube-apiserver on the loopback address, with no controllers."""

import base64
import contextlib
import http.client
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import certificates
import recordings
from kubelet import Kubelet

TOKENS = {"admin": "admin-token", "reader": "reader-token", "member": "member-token"}
PATIENCE_SECONDS = 120
WRITES_AT_ONCE = 100
# Of the API groups whose definitions are installed.
GROUP_ENDINGS = ("kubeflow.org", "batch.volcano.sh", "scheduling.volcano.sh", "x-k8s.io")
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def program(name):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folders = [os.environ.get("LAB_BIN"), cache / "kubectl-mpijob/lab/bin", os.environ["PATH"]]
    path = shutil.which(name, path=os.pathsep.join(str(folder) for folder in folders if folder))
    return path or sys.exit(f'error: cannot find "{name}"\nhint: run ./install.sh --deps lab')


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if condition():
                return
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting for {what}")


def storage_folder(item):
    group = item["apiVersion"].rpartition("/")[0]
    plural = "minions" if item["kind"] == "Node" else recordings.plural_of(item["kind"])
    return (
        f"/registry/{group}/{plural}/" if group.endswith(GROUP_ENDINGS) else f"/registry/{plural}/"
    )


def encoded(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def put(key, value):
    return {"request_put": {"key": encoded(key), "value": encoded(value)}}


class Lab:
    def __init__(self, stack, watch_cache, server_flags=None):
        """Everything is stopped and removed when the ExitStack closes."""
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.authority = certificates.issue(self.folder, "authority")
        self.kubelet = Kubelet(self.folder, self.authority)
        stack.callback(self.kubelet.stop)
        self.definitions, self.storage_folders = {}, set()
        self.etcd_port, peer_port, port = free_ports(3)
        self.address = f"https://127.0.0.1:{port}"
        self.tls = ssl.create_default_context(cafile=self.authority.certificate)
        self.tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.start_etcd(f"http://127.0.0.1:{peer_port}")
        self.start_server(port, {"watch-cache": watch_cache} | (server_flags or {}))
        wait_for(self.is_ready, "kube-apiserver")

    def start(self, name, flags, stack=None):
        stack = stack or self.stack
        log = stack.enter_context((self.folder / f"{name}.log").open("w"))
        command = [program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
        process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        stack.callback(process.kill)
        return process

    def start_component(self, name, flags=None, stack=None):
        """kube-scheduler or kube-controller-manager, listening on no port."""
        kubeconfig = self.kubeconfig(name, {"token": TOKENS["admin"]})
        common = {"kubeconfig": kubeconfig, "leader-elect": "false", "secure-port": 0}
        return self.start(name, common | (flags or {}), stack)

    def start_etcd(self, peer):
        client = f"http://127.0.0.1:{self.etcd_port}"
        flags = {"data-dir": self.folder / "etcd", "initial-cluster": f"default={peer}"}
        flags |= {"listen-client-urls": client, "advertise-client-urls": client}
        self.start("etcd", flags | {"listen-peer-urls": peer, "initial-advertise-peer-urls": peer})

    def start_server(self, port, more_flags):
        identity = certificates.issue(self.folder, "server", None, self.authority, "IP:127.0.0.1")
        groups = {"admin": ",system:masters"}
        lines = [f"{token},{name},{name}{groups.get(name, '')}\n" for name, token in TOKENS.items()]
        (self.folder / "tokens").write_text("".join(lines))
        signing_key = self.folder / "accounts.key"
        subprocess.run(
            ["openssl", "genrsa", "-out", signing_key, "2048"], capture_output=True, check=True
        )
        flags = {
            "etcd-servers": f"http://127.0.0.1:{self.etcd_port}",
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "tls-cert-file": identity.certificate,
            "tls-private-key-file": identity.key,
            "client-ca-file": self.authority.certificate,
            "token-auth-file": self.folder / "tokens",
            "authorization-mode": "RBAC",
            "service-account-key-file": signing_key,
            "service-account-signing-key-file": signing_key,
            "service-account-issuer": self.address,
            "service-cluster-ip-range": "10.0.0.0/24",
            "disable-admission-plugins": "TaintNodesByCondition,ServiceAccount",
            # A webhook's Service is then looked up in its endpoints, and never dialled blindly.
            "enable-aggregator-routing": "true",
        }
        self.server = self.start("kube-apiserver", flags | more_flags)

    def is_ready(self):
        if self.server.poll() is not None:
            raise RuntimeError((self.folder / "kube-apiserver.log").read_text()[-2000:])
        return self.request("GET", "/readyz")[0] == 200

    def request(self, method, path, body=None, form="application/json"):
        """As the administrator; returns the status and the body."""
        headers = {
            "Authorization": f"Bearer {TOKENS['admin']}",
            "Accept": form,
            "Content-Type": form,
        }
        connection = http.client.HTTPSConnection(urlsplit(self.address).netloc, context=self.tls)
        with contextlib.closing(connection):
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    def kubeconfig(self, name, user):
        cluster = {"server": self.address, "certificate-authority": str(self.authority.certificate)}
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(recordings.kubeconfig(cluster, user)))
        return path

    def is_discovered(self, spec):
        for version in spec["versions"]:
            code, body = self.request("GET", f"/apis/{spec['group']}/{version['name']}")
            names = (
                [entry["name"] for entry in json.loads(body)["resources"]] if code == 200 else []
            )
            if spec["names"]["plural"] in names:
                return True
        return False

    def define(self, items):
        """Leaves the recording's custom kinds installed, and no others. They have no schemas."""
        wanted = {
            item["metadata"]["name"]: item["spec"]
            for item in items
            if item["kind"] == "CustomResourceDefinition"
            and item["spec"]["group"].endswith(GROUP_ENDINGS)
        }
        for name, spec in self.definitions.items():
            if wanted.get(name) != spec:
                self.request("DELETE", f"{DEFINITIONS}/{name}")
        for name, spec in self.definitions.items():
            if wanted.get(name) != spec:
                wait_for(lambda spec=spec: not self.is_discovered(spec), f"the removal of {name}")
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        storage = {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
        added = {name: spec for name, spec in wanted.items() if self.definitions.get(name) != spec}
        for name, spec in added.items():
            versions = [version | storage for version in spec["versions"]]
            body = {"metadata": {"name": name}, "spec": spec | {"versions": versions}}
            wait_for(lambda body=body: self.request("POST", DEFINITIONS, body)[0] == 201, name)
        for name, spec in added.items():
            wait_for(lambda spec=spec: self.is_discovered(spec), name)
        self.definitions = wanted

    def write_to_etcd(self, operations):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.etcd_port)) as etcd:
            for start in range(0, len(operations), WRITES_AT_ONCE):
                batch = {"success": operations[start : start + WRITES_AT_ONCE]}
                etcd.request("POST", "/v3/kv/txn", json.dumps(batch))
                response = etcd.getresponse()
                body = response.read()
                if response.status != 200:
                    raise RuntimeError(f"etcd refused a write: {body!r}")

    def load(self, items):
        """Replaces the cluster's objects. Written straight to etcd, they keep UIDs and times."""
        stored = [
            item for item in items if item["kind"] not in ("CustomResourceDefinition", "Service")
        ]
        self.storage_folders |= {storage_folder(item) for item in stored}
        self.storage_folders |= {f"/registry/{s['group']}/" for s in self.definitions.values()}
        ranges = [{"key": encoded(f), "range_end": encoded(f + "~")} for f in self.storage_folders]
        self.write_to_etcd([{"request_delete_range": keys} for keys in ranges])
        self.define(items)
        writes = []
        for item in stored:
            metadata = item["metadata"] | {"resourceVersion": ""}
            name = f"{metadata.get('namespace', '')}/{metadata['name']}".lstrip("/")
            changes = {"metadata": metadata}
            if item["kind"] == "Pod":
                # With no kubelet to end it, a deleted pod would stay for ever.
                changes["spec"] = item["spec"] | {"terminationGracePeriodSeconds": 0}
            if item["kind"] == "Node":
                changes["status"] = item.get("status", {}) | self.kubelet.node_status()
            value = json.dumps(item | changes)
            writes.append(put(storage_folder(item) + name, value))
        self.write_to_etcd(writes)
