"""Serves a snapshot from a real API server until standard input ends: serve.py FILE.

Once it is ready, it prints two lines: the paths of kubectl and of the administrator's kubeconfig.
"""

import contextlib
import json
import sys
from pathlib import Path
from urllib.parse import quote

from lab import TOKENS, Lab, program, put, storage_folder

MAGIC = b"k8s\0"


def read_number(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def fields_of(message):
    """The values in a protobuf message of numbers and byte strings, as lists by field number."""
    fields, at = {}, 0
    while at < len(message):
        tag, at = read_number(message, at)
        value, at = read_number(message, at)
        if tag & 7:
            value, at = message[at : at + value], at + value
        fields.setdefault(tag >> 3, []).append(value)
    return fields


def field(number, value):
    head, length = [number << 3 | 2], len(value)
    while length >= 0x80:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + value


def store_pods_as_protobuf(lab):
    """Real clusters do; with JSON in etcd the server would be slow, and flatter every client."""
    envelope = MAGIC + field(1, field(1, b"v1") + field(2, b"Pod"))
    folder, token = storage_folder({"apiVersion": "v1", "kind": "Pod"}), b""
    while True:
        path = f"/api/v1/pods?limit=1000&continue={quote(token)}"
        _, body = lab.request("GET", path, form="application/vnd.kubernetes.protobuf")
        page = fields_of(fields_of(body.removeprefix(MAGIC))[2][0])
        writes = []
        for pod in page.get(2, []):
            metadata = fields_of(fields_of(pod)[1][0])
            key = f"{folder}{metadata[3][0].decode()}/{metadata[1][0].decode()}"
            writes.append(put(key, envelope + field(2, pod)))
        lab.write_to_etcd(writes)
        if not (token := fields_of(page[1][0])[3][0]):
            return


def main(snapshot):
    with contextlib.ExitStack() as stack:
        lab = Lab(stack, watch_cache=True)
        lab.load(json.loads(Path(snapshot).read_text())["items"])
        store_pods_as_protobuf(lab)
        print(program("kubectl"))
        print(lab.kubeconfig("admin", {"token": TOKENS["admin"]}), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
