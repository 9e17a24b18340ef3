"""A small API server on the loopback address, which plays a recording and misbehaves on demand."""

import contextlib
import gzip
import json
import re
import socket
import ssl
import struct
import tempfile
import threading
import unittest
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Optional
from urllib.parse import parse_qsl, unquote, urlsplit

import certificates
import recordings
from harness import run
from pod_logs import PodLogs

TOKEN = "stub-token-4f1c"
RESOURCE_PATH = re.compile(
    r"/(?:api|apis/(?P<group>[^/]+))/(?P<version>[^/]+)"
    r"(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>[^/]+)(?:/(?P<name>[^/]+))?"
    r"(?:/(?P<part>log))?"
)


@dataclass
class Request:
    target: str
    path: str
    query: dict
    headers: Message
    certificate_name: Optional[str]
    group: str = ""
    version: str = ""
    namespace: str = ""
    plural: str = ""
    name: str = ""
    part: str = ""


def reply(code, body, headers=None):
    """An action: a function that answers a request, given its handler."""
    return lambda handler: handler.send(code, body, headers)


def status(code, reason="", message="", headers=None):
    body = {"kind": "Status", "code": code, "reason": reason, "message": message}
    return reply(code, body, headers)


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.close_connection = True


def stall(handler):
    handler.rfile.read()
    handler.close_connection = True


def cut_connection(handler):
    handler.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{"kind":"PodList"')
    handler.close_connection = True


def cut_body(handler):
    handler.send(200, json.dumps(handler.server.answer(handler.seen)).encode()[:-3])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def parse_request(self):
        parsed = super().parse_request()
        self.server.methods.add(self.command)
        return parsed

    def do_GET(self):
        url = urlsplit(self.path)
        path = url.path.removeprefix(self.server.prefix)
        peer = self.connection.getpeercert() if self.server.tls else None
        match = RESOURCE_PATH.fullmatch(path)
        parts = {key: unquote(text) for key, text in match.groupdict("").items()} if match else {}
        name = peer["subject"][0][0][1] if peer else None
        self.seen = Request(
            self.path, path, dict(parse_qsl(url.query)), self.headers, name, **parts
        )
        with self.server.lock:
            self.server.requests.append(self.seen)
            action = self.server.interfere(self.seen)
        if not action and self.seen.part:
            action = reply(200, self.server.logs.tail(self.seen.name, self.seen.query))
        if not action:
            body = self.server.answer(self.seen)
            action = reply(200, body) if body else status(404, "NotFound")
        action(self)

    def send(self, code, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            content = gzip.compress(content, 1)
            self.send_header("Content-Encoding", "gzip")
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.time)

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class StubServer(LoopbackServer):
    """`interfere` sees each request, and may return an action to take the place of the answer."""

    def __init__(self, recording, tls):
        self.play(recording)
        self.tls, self.logs = tls, PodLogs()
        self.methods, self.lock = set(), threading.Lock()
        self.prefix, self.page_size = "", 500
        self.interfere = lambda request: None
        super().__init__(Handler)

    def play(self, recording):
        self.items, self.time = recordings.items_of(recording), recordings.time_of(recording)

    def finish_request(self, request, client_address):
        # The client hangs up on a certificate that it refuses, and on a request that it drops.
        with contextlib.suppress(OSError):
            request = self.tls.wrap_socket(request, server_side=True) if self.tls else request
            with request:
                super().finish_request(request, client_address)

    def served(self):
        """The custom resources, by group and then version."""
        groups = {}
        for spec in (i["spec"] for i in self.items if i["kind"] == "CustomResourceDefinition"):
            for version in (entry["name"] for entry in spec["versions"] if entry["served"]):
                versions = groups.setdefault(spec["group"], {})
                versions.setdefault(version, []).append(spec["names"]["plural"])
        return groups

    def answer(self, request):
        served = self.served()
        if request.path == "/apis":
            groups = [
                {"name": name, "versions": [{"version": version} for version in versions]}
                for name, versions in served.items()
            ]
            return {"kind": "APIGroupList", "groups": groups}
        if not request.plural:
            group, version = request.path.split("/")[2:]
            resources = [{"name": name} for name in served[group][version]]
            return {"kind": "APIResourceList", "resources": resources}
        is_custom = "." in request.group and not request.group.endswith(".k8s.io")
        if is_custom and request.plural not in served.get(request.group, {}).get(
            request.version, []
        ):
            return None
        found = [item for item in self.items if self.matches(item, request)]
        if request.name:
            return found[0] if found else None
        return self.page(found, request, is_custom)

    @staticmethod
    def matches(item, request):
        metadata = item["metadata"]
        return (
            recordings.plural_of(item["kind"]) == request.plural
            and item["apiVersion"].rpartition("/")[0] == request.group
            and request.namespace in ("", metadata.get("namespace"))
            and request.name in ("", metadata["name"])
            and request.query.get("fieldSelector")
            != f"metadata.namespace!={metadata.get('namespace')}"
        )

    def page(self, found, request, is_custom):
        # The token holds characters that mean something in a query.
        start = int(request.query.get("continue", "0").removesuffix("+&= /"))
        end = start + min(self.page_size, int(request.query["limit"]))
        metadata = {"continue": f"{end}+&= /"} if end < len(found) else {}
        kind = found[0]["kind"] + "List" if found else "List"
        version = f"{request.group}/{request.version}".lstrip("/")
        if is_custom:
            return {
                "apiVersion": version,
                "items": found[start:end],
                "kind": kind,
                "metadata": metadata,
            }
        items = [
            {key: value for key, value in item.items() if key not in ("kind", "apiVersion")}
            for item in found[start:end]
        ]
        return {"kind": kind, "apiVersion": version, "metadata": metadata, "items": items}


class StubCase(unittest.TestCase):
    """Each test gets a server that plays `recording`, and must send it nothing but GETs."""

    recording = "capability-held-by-running-job"

    @classmethod
    def setUpClass(cls):
        keys = tempfile.TemporaryDirectory()
        cls.addClassCleanup(keys.cleanup)
        cls.keys = Path(keys.name)
        cls.authority = certificates.issue(cls.keys, "authority")

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.serve()

    def serve(self, hosts="IP:127.0.0.1"):
        """With no hosts, it speaks plain HTTP."""
        tls = None
        if hosts:
            identity = certificates.issue(self.folder, "server", None, self.authority, hosts)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(identity.certificate, identity.key)
            tls.load_verify_locations(self.authority.certificate)
            tls.verify_mode = ssl.CERT_OPTIONAL
        server = self.server = StubServer(self.recording, tls)
        self.addCleanup(server.stop)
        self.addCleanup(lambda: self.assertLessEqual(server.methods, {"GET"}))
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        self.cluster = {
            "server": self.address,
            "certificate-authority-data": certificates.encoded(self.authority.certificate),
        }
        self.user = {"token": TOKEN}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def plugin(self, *args, env=None):
        config = self.write("config", recordings.kubeconfig(self.cluster, self.user))
        self.server.requests.clear()
        result = run(*args, env={"KUBECONFIG": config, **(env or {})}, cwd=self.folder)
        self.assertNotIn(TOKEN, result.stdout + result.stderr)
        return result

    def diagnose(self, *args, env=None):
        return self.plugin("diagnose", "train", "-o", "json", *args, env=env)

    def job(self, *args, env=None):
        result = self.diagnose(*args, env=env)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return json.loads(result.stdout)["jobs"][0]

    def saved(self, *args):
        self.job("--save", "saved.json", *args)
        return json.loads((self.folder / "saved.json").read_text())

    def assert_connects(self, *args, env=None):
        """Returns the last request."""
        self.assertEqual(self.job(*args, env=env)["verdict"], "waiting")
        return self.server.requests[-1]

    def assert_refused(self, cause, *args, env=None):
        """Returns the message, unwrapped."""
        result = self.diagnose(*args, env=env)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        message = " ".join(result.stderr.split())
        self.assertRegex(message, f"error: .*{re.escape(cause)}.* hint: .")
        return message
