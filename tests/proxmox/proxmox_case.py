"""What the suites on the stand-in share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster_state import ClusterState, Guest, Node
from stand_in import PASSWORD, TOKEN, StandIn

ROOT = Path(__file__).resolve().parents[2]
EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release")) / "evenkeel"


class ProxmoxCase(unittest.TestCase):
    maxDiff = None

    def given(self, nodes="abc", homes="", version="9.1", **guest):
        """Nodes with 64 GiB, and a guest with 8 GiB on each letter of `homes`, numbered from 100."""
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.state = ClusterState(version).add(*map(Node, nodes))
        self.state.add(*(Guest(100 + at, home, **guest) for at, home in enumerate(homes)))
        self.server = self.enterContext(StandIn(self.state, self.folder))
        self.environment = {"HOME": str(self.folder), "PATH": os.environ["PATH"], "EVENKEEL_PROXMOX_TOKEN": TOKEN}
        self.environment["TSAN_OPTIONS"] = "halt_on_error=1"  # One that is killed has no exit code to show a race by.
        self.source = ["--proxmox", self.server.address, "--proxmox-ca", self.server.certificate, "--settle", "0.2"]
        return self.state

    def start(self, command, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        line = [EVENKEEL, command, *([] if command in ("history", "config") else self.source), *words]
        self.process = self.enterContext(
            subprocess.Popen(line, env=self.environment, cwd=self.folder, text=True, **pipes)
        )
        self.addCleanup(self.process.kill)
        return self.process

    def finish(self, process, status=0):
        self.output, self.errors = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, self.output + self.errors)
        for secret in (TOKEN.split("=")[1], PASSWORD):
            self.assertNotIn(secret, self.output + self.errors)
        return self.output

    def evenkeel(self, *words, status=0):
        return self.finish(self.start(*words), status)

    def as_json(self, command, *words, status=0):
        return json.loads(self.evenkeel(command, "-o", "json", *words, status=status))

    def apply(self, *words, status=0):
        return self.as_json("apply", "--auto-approve", *words, status=status)

    def moves(self, *words):
        """By guest, where the plan sends it."""
        self.plan = self.as_json("plan", *words)
        self.findings = " ".join(finding["message"] for finding in self.plan["findings"])
        return {int(a["workload"].split("/")[1]): a["to"] for a in self.plan["actions"] if a["kind"] == "move"}

    def possible(self, guest=100, *words):
        """Where it could go, or else why it stays."""
        answer = self.as_json("explain", str(guest), "--goal", "mend", *words)
        held = "could move" not in answer["verdict"][0] and "no other node" not in answer["verdict"][0]
        return answer["verdict"][0] if held else "".join(answer["possible"])

    def once(self, when, action):
        """A hook that runs `action` at the first call that matches."""
        pending = [action]
        return lambda call: pending.pop()() if pending and all(part in call for part in when.split()) else None

    def save(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name
