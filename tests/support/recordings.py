"""The recorded clusters, and kubeconfigs for the servers that play them."""

import json
from datetime import datetime
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "testdata/clusters"
NAMES = sorted(path.parent.name for path in FOLDER.glob("*/cluster.json"))


def path_of(name):
    return FOLDER / name / "cluster.json"


def items_of(name):
    return json.loads(path_of(name).read_text())["items"]


def time_of(name):
    text = json.loads(path_of(name).read_text())["snapshot"]["time"]
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z").timestamp()


def question_of(name):
    """The arguments that ask about the recording's job."""
    truth = json.loads((FOLDER / name / "truth.json").read_text())
    return ["diagnose", truth["target"], "-n", truth["namespace"]]


def plural_of(kind):
    lower = kind.lower()
    if lower.endswith("policy"):
        return lower.removesuffix("y") + "ies"
    return lower + ("es" if lower.endswith("s") else "s")


def kubeconfig(cluster, user, name="test"):
    return {
        "current-context": name,
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": "ml"}}],
    }


def exec_user(command, status=None, **fields):
    """A kubeconfig user whose credential plugin is a shell command, given its reply as $REPLY."""
    version = "client.authentication.k8s.io/v1"
    reply = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
    plugin = {"apiVersion": version, "interactiveMode": "Never", "command": "sh"}
    plugin |= {"args": ["-c", command], "env": [{"name": "REPLY", "value": reply}]}
    return {"exec": plugin | fields}


PRINT_REPLY = 'printf %s "$REPLY"'


def names_of(items, kind):
    return sorted(item["metadata"]["name"] for item in items if item["kind"] == kind)
