"""The one part of a kubelet that the API server needs for pods/log, on the loopback address."""

import ssl
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import certificates
from pod_logs import PodLogs
from stub_server import LoopbackServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, _, _namespace, pod, _container = url.path.split("/")
        body = self.server.logs.tail(pod, dict(parse_qsl(url.query)))
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Kubelet(LoopbackServer):
    def __init__(self, folder, authority):
        identity = certificates.issue(folder, "kubelet", None, authority, "IP:127.0.0.1")
        self.tls, self.logs = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), PodLogs()
        self.tls.load_cert_chain(identity.certificate, identity.key)
        super().__init__(Handler)

    def finish_request(self, request, client_address):
        with self.tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)

    def node_status(self):
        """What makes the API server ask this kubelet for a node's logs."""
        return {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.server_port}},
        }
