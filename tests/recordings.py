"""The recorded clusters, and kubeconfigs for the servers that play them."""

import json
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "testdata/clusters"
NAMES = sorted(path.parent.name for path in FOLDER.glob("*/cluster.json"))


def path_of(name):
    return FOLDER / name / "cluster.json"


def items_of(name):
    return json.loads(path_of(name).read_text())["items"]


def question_of(name):
    """The arguments that ask about the recording's job."""
    truth = json.loads((FOLDER / name / "truth.json").read_text())
    return ["diagnose", truth["target"], "-n", truth["namespace"]]


def plural_of(kind):
    lower = kind.lower()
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


def gist(output):
    """Of a JSON answer: all but the messages, which give ages and may quote the API server."""

    def without_messages(fields):
        return {key: value for key, value in fields.items() if key not in ("message", "summary")}

    return json.loads(output, object_hook=without_messages)


def names_of(items, kind):
    return sorted(item["metadata"]["name"] for item in items if item["kind"] == kind)
