"""Cuts a snapshot down to what a user who can read one namespace would have saved."""

import json
import sys

snapshot = json.load(sys.stdin)
snapshot["snapshot"]["namespace"] = sys.argv[1]
snapshot["items"] = [i for i in snapshot["items"] if i["metadata"].get("namespace") == sys.argv[1]]
json.dump(snapshot, sys.stdout)
