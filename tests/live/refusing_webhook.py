"""An admission webhook on the loopback address that refuses whatever it is asked about."""

import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import certificates


@contextlib.contextmanager
def refusing_webhook(lab, message):
    """Yields the clientConfig that reaches it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            response = {"uid": review.pop("request")["uid"], "allowed": False}
            body = json.dumps(review | {"response": response | {"status": {"message": message}}})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    identity = certificates.issue(lab.folder, "webhook", None, lab.authority, "IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(identity.certificate, identity.key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {
                "url": f"https://127.0.0.1:{server.server_port}",
                "caBundle": certificates.encoded(lab.authority.certificate),
            }
        finally:
            server.shutdown()
