"""Runs evenkeel against what `evenkeel doctor --record FILE` has saved: replay.py FILE plan --drain node1"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cluster_state import ClusterState, Refused
from proxmox_case import EVENKEEL
from stand_in import TOKEN, StandIn

TIMES = ("time", "starttime", "endtime", "next-run", "timestamp")


def later(value, seconds):
    """The value with each point in time moved on, so that histories and tasks are as recent as they were."""
    if isinstance(value, list):
        return [later(element, seconds) for element in value]
    if not isinstance(value, dict):
        return value
    return {
        key: member + seconds if key in TIMES and isinstance(member, int) else later(member, seconds)
        for key, member in value.items()
    }


class Replay(StandIn):
    """Answers each read as the cluster last did, and has no other route."""

    def __init__(self, file, folder):
        recording = json.loads(Path(file).read_text())
        self.age = int(time.time()) - recording["recorded_at"]
        self.replies = {(reply["path"], *sorted(reply["parameters"].items())): reply for reply in recording["replies"]}
        super().__init__(ClusterState(), folder)

    def answer(self, method, path, parameters, _):
        reply = self.replies.get((path, *sorted(parameters.items()))) if method == "GET" else None
        if not reply:
            raise Refused("not in the recording", 501)
        if reply["status"] != 200:
            raise Refused(reply["reason"], reply["status"] or 595)
        return later(reply.get("data"), self.age)


def main(file, *words):
    with tempfile.TemporaryDirectory() as folder, Replay(file, Path(folder)) as server:
        source = ["--proxmox", server.address, "--proxmox-ca", server.certificate, "--state-dir", folder]
        environment = os.environ | {"EVENKEEL_PROXMOX_TOKEN": TOKEN}
        return subprocess.run([EVENKEEL, *words, *source], env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
