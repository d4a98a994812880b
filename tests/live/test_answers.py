"""Holds the answers of fit, and the places that a plan gives to waiting pods, against the real kube-scheduler."""

import copy
import json
import os
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

from control_plane import COLLECTIONS, ControlPlane, require_programs
from random_objects import NAMESPACES, NODES, Objects

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"
CASES = int(os.environ.get("EVENKEEL_CASES", "200" if os.environ.get("EVENKEEL_FULL_TESTS") else "8"))
DUMPED = ("Node", "Pod", "Namespace")


def renamed(pod, name):
    return copy.deepcopy(pod) | {"metadata": pod["metadata"] | {"name": name}}


def order_can_matter(pod):
    """One rule alone leaves the count as it is, unless it lets the first replica choose a domain for all."""
    affinity = pod["spec"]["affinity"]
    return "podAffinity" in affinity or ("podAntiAffinity" in affinity and "topologySpreadConstraints" in pod["spec"])


class Answers(unittest.TestCase):
    def setUp(self):
        self.plane = self.enterContext(ControlPlane())
        self.plane.start()
        self.plane.start_scheduler()
        for name, tier in NAMESPACES.items():
            self.plane.create({"kind": "Namespace", "metadata": {"name": name, "labels": {"tier": tier}}})
        self.made = []

    def create(self, item):
        self.plane.create(item)
        self.made.append(item)

    def clear(self, kept=0):
        while len(self.made) > kept:
            self.plane.delete(self.made.pop())

    def new_pod(self, objects, name, chance):
        pod = objects.pod(name, chance)
        pod["spec"].pop("runtimeClassName", None)
        # An older API server drops the fields that it does not know, which a manifest cannot show.
        stored = self.plane.create(pod, "?dryRun=All")["spec"]
        if "LabelKeys" not in str(stored.get("affinity")):
            pod["spec"]["affinity"] = stored.get("affinity", {})
        if "resources" not in stored:
            pod["spec"].pop("resources", None)
        return pod

    def ask(self, command, flag, pods):
        dump = "".join(json.dumps(self.plane.request("GET", COLLECTIONS[kind].format(""))) for kind in DUMPED)
        with tempfile.NamedTemporaryFile("w") as manifest:
            json.dump({"kind": "List", "items": pods}, manifest)
            manifest.flush()
            words = [
                EVENKEEL,
                command,
                "-f",
                "-",
                flag,
                manifest.name,
                "--max-moves",
                "0",
                "--effort",
                "0.01",
                "-o",
                "json",
            ]
            return json.loads(subprocess.check_output(words, input=dump, text=True))

    def is_scheduled(self, pod, expected):
        """The pod stays only if it is scheduled. A surprise is tried again, since the scheduler may be behind."""
        for pause in (0, 0.3, 2):
            time.sleep(pause)
            self.plane.create(pod)
            deadline = time.monotonic() + 120
            while not (status := self.plane.request("GET", self.plane.path_of(pod))["status"].get("conditions")):
                self.assertLess(time.monotonic(), deadline, "the scheduler gave no answer")
                time.sleep(0.003)
            scheduled = status[0]["status"] == "True"
            if scheduled and (expected or pause == 2):
                self.made.append(pod)
                return True
            self.plane.delete(pod)
            if scheduled == expected:
                break
        return False

    def check_fit(self, seed, pod):
        now = self.ask("fit", "--manifest", [pod])["now"]
        placed = 0
        while placed <= now and self.is_scheduled(renamed(pod, f"s{seed}-fit-{placed}"), placed < now):
            placed += 1
        self.assertLessEqual(placed, now, f"seed {seed}")
        self.assertTrue(placed == now or order_can_matter(pod), f"seed {seed}: {placed} of {now}")
        return now

    def check_waiting(self, seed, pods):
        """A resource that only its node has sends each pod there. One may need another to be there first."""
        probes = []
        for fate in self.ask("plan", "--add-work", pods)["waiting"]:
            if fate["node"]:
                probe = copy.deepcopy(
                    next(pod for pod in pods if fate["workload"].endswith(f"/{pod['metadata']['name']}+1"))
                )
                probe["spec"]["containers"][0]["resources"]["limits"][f"probe.test/{fate['node']}"] = "1"
                probes.append(probe)
        self.assertTrue(self.schedules_all(probes), f"seed {seed}")
        return len(probes)

    def schedules_all(self, probes):
        kept = len(self.made)
        for first in probes:
            if self.is_scheduled(first, True) and self.schedules_all([other for other in probes if other is not first]):
                return True
            self.clear(kept)
        return not probes

    def test_the_scheduler_agrees(self):
        seen = Counter()
        for seed in range(CASES):
            objects = Objects(seed)
            for name in NODES:
                node = objects.node(name)
                node["status"]["allocatable"][f"probe.test/{name}"] = "9"
                self.create(node)
            for number in range(6):
                resident = self.new_pod(objects, f"s{seed}-{number}", 0.08)
                resident["spec"]["nodeName"] = objects.choice(NODES)
                self.create(resident)
            kept = len(self.made)
            seen["replicas"] += self.check_fit(seed, self.new_pod(objects, f"s{seed}-fit", 0.25))
            self.clear(kept)
            seen["places"] += self.check_waiting(
                seed, [self.new_pod(objects, f"s{seed}-new-{n}", 0.2) for n in range(4)]
            )
            self.clear()
        print(CASES, "cases:", dict(seen))
        self.assertGreater(min(seen.values()), CASES)


if __name__ == "__main__":
    require_programs()
    unittest.main()
