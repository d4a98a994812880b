"""What the suites that act on a live cluster share. evenkeel runs under the shipped acting role."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from relay import Relay
from running_cluster import EVENKEEL, RunningCluster


class ActingCase(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(RunningCluster())
        cls.cluster.start()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.cluster.config

    def given(self, nodes, gate=True):
        self.cluster.reset(nodes)
        self.cluster.set_gate(gate)

    def through_relay(self):
        relay = self.enterContext(Relay(self.cluster))
        self.config = relay.config
        return relay

    def start(self, *words, stdin=subprocess.DEVNULL):
        environment = {"KUBECONFIG": str(self.config), "HOME": str(self.folder), "PATH": os.environ["PATH"]}
        environment["TSAN_OPTIONS"] = "halt_on_error=1"  # One that is killed has no exit code to show a race by.
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enterContext(subprocess.Popen([EVENKEEL, *words], env=environment, text=True, **pipes))
        self.addCleanup(process.kill)
        self.process = process
        return process

    def finish(self, process, status=0):
        self.output, self.errors = process.communicate(timeout=240)
        self.assertEqual(process.returncode, status, self.output + self.errors)
        self.assertNotIn(self.cluster.token, self.output + self.errors)
        return self.output

    def evenkeel(self, *words, status=0):
        return self.finish(self.start(*words), status)

    def apply(self, *words, status=0):
        return json.loads(self.evenkeel("apply", "--auto-approve", "-o", "json", *words, status=status))

    def plan_moves(self, app, targets, per_wave=1, **policy):
        """A plan that sends the app's pods to `targets`, whatever the scheduler or the planner would prefer."""
        actions = [
            {"wave": 1 + at // per_wave, "kind": "move", "to": target, "reason": "a test"}
            | {"workload": "default/" + pod["metadata"]["name"], "from": pod["spec"]["nodeName"]}
            for at, (pod, target) in enumerate(zip(self.cluster.pods(app), targets, strict=False))
        ]
        path = self.folder / "plan.json"
        path.write_text(
            json.dumps({"format": "evenkeel.plan/1", "actions": actions} | ({"policy": policy} if policy else {}))
        )
        return path
