"""Serves a snapshot from a real API server until standard input ends: serve.py FILE.

Once it is ready, it prints two lines: the paths of kubectl and of the administrator's kubeconfig.
"""

import contextlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab import TOKENS, Lab, path_of, program, wait_for

WRITERS = 4


def rewrite(lab, paths):
    """An empty patch makes the server store an object as protobuf, as real clusters do."""
    with contextlib.closing(lab.connect()) as connection:
        for path in paths:
            wait_for(lambda path=path: lab.request("PATCH", path, {}, connection)[0] == 200, path)


def main(snapshot):
    with contextlib.ExitStack() as stack:
        lab = Lab(stack, watch_cache=True)
        items = json.loads(Path(snapshot).read_text())["items"]
        lab.load(items)
        paths = [path_of(item) for item in items if item["kind"] in ("Pod", "Node")]
        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(lambda first: rewrite(lab, paths[first::WRITERS]), range(WRITERS)))
        print(program("kubectl"))
        print(lab.kubeconfig("admin", {"token": TOKENS["admin"]}), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
