"""Recorded logs, and pods' logs as a kubelet serves them."""

from harness import ROOT

LAUNCHES = ROOT / "testdata/launches"


def recorded(name):
    return (LAUNCHES / f"{name}.log").read_bytes()


class PodLogs:
    """A pod that was given no log has an empty one."""

    def __init__(self):
        self.runs = {}

    def put(self, pod, text, time, previous=False):
        """Every line gets that timestamp."""
        self.runs[pod, previous] = (text.encode() if isinstance(text, str) else text), time

    def tail(self, pod, query):
        text, time = self.runs.get((pod, query.get("previous") == "true"), (b"", ""))
        stamp = f"{time} ".encode() if query.get("timestamps") == "true" else b""
        lines = text.removesuffix(b"\n").split(b"\n") if text else []
        lines = lines[-int(query.get("tailLines", 0)) :]
        body = b"".join(stamp + line + b"\n" for line in lines)
        return body[: int(query.get("limitBytes", len(body)))]
