"""Asks both evenkeel and the real kube-scheduler whether a pod fits a node."""

import copy
import json
import os
import subprocess
import time
import unittest
from collections import Counter
from pathlib import Path

from control_plane import COLLECTIONS, ControlPlane, require_programs
from random_objects import NAMESPACES, NODES, Objects

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"
CLUSTERS = 60 if os.environ.get("EVENKEEL_FULL_TESTS") else 6
RESIDENTS, NEWCOMERS = 8, 8
DUMPED = ("Node", "Pod", "PersistentVolumeClaim", "PersistentVolume", "CSINode", "Namespace")


class Scheduler(unittest.TestCase):
    def setUp(self):
        self.plane = self.enterContext(ControlPlane())
        self.plane.start()
        self.plane.start_scheduler()
        for name, tier in NAMESPACES.items():
            self.plane.create({"kind": "Namespace", "metadata": {"name": name, "labels": {"tier": tier}}})
        heavy = {"handler": "heavy", "overhead": {"podFixed": {"cpu": "750m"}}}
        self.plane.create({"kind": "RuntimeClass", "metadata": {"name": "heavy"}} | heavy)

    def populate(self, seed):
        """Returns the newcomers, whose volumes exist already."""
        objects = Objects(seed)
        pods = [objects.pod(f"s{seed}-{n}", 0.08 if n < RESIDENTS else 0.2) for n in range(RESIDENTS + NEWCOMERS)]
        made = [make(name) for name in NODES for make in (objects.node, objects.csi_node)]
        made += [item for pod in pods if objects.random() < 0.25 for item in objects.storage_for(pod)]
        for pod in pods[:RESIDENTS]:
            pod["spec"]["nodeName"] = objects.choice(NODES)
        self.made = made + pods[:RESIDENTS]
        for item in self.made:
            self.plane.create(item)
        return pods[RESIDENTS:]

    def ask_evenkeel(self, pod):
        """For each node, why it refuses the pod, or None."""
        lists = [self.plane.request("GET", COLLECTIONS[kind].format("")) for kind in DUMPED]
        documents = [*lists, self.plane.create(pod, "?dryRun=All")]
        command = [EVENKEEL, "explain", "-f", "-", pod["metadata"]["name"], "--goal", "mend", "--max-load", "100"]
        command += ["--effort", "0.01", "-o", "json"]
        answer = json.loads(subprocess.check_output(command, input="".join(map(json.dumps, documents)), text=True))
        causes = {node: refusal["cause"] for refusal in answer["refusals"] for node in refusal["nodes"]}
        return causes | dict.fromkeys(answer["possible"])

    def ask_scheduler(self, pod, node):
        """Why the node refuses the pod, or None. A resource that only it has singles it out and changes no rule."""
        probe = copy.deepcopy(pod)
        probe["spec"]["containers"][0]["resources"]["limits"][f"probe.test/{node}"] = "1"
        self.plane.create(probe)
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            for condition in self.plane.request("GET", self.plane.path_of(probe))["status"].get("conditions", []):
                if condition["type"] == "PodScheduled":
                    self.plane.delete(probe)
                    return condition.get("message")
            time.sleep(0.003)
        raise TimeoutError("the scheduler gave no answer")

    def test_they_never_disagree(self):
        verdicts, disagreements = Counter(), []
        for seed in range(CLUSTERS):
            for pod in self.populate(seed):
                for node, ours in self.ask_evenkeel(pod).items():
                    theirs = self.ask_scheduler(pod, node)
                    # The scheduler learns of each kind through a watch of its own, and may be behind.
                    for pause in (0.2, 2):
                        if (ours is None) != (theirs is None):
                            time.sleep(pause)
                            theirs = self.ask_scheduler(pod, node)
                    if (ours is None) != (theirs is None):
                        disagreements.append(f"{pod['metadata']['name']} on {node}: {ours!r} against {theirs!r}")
                    verdicts[" ".join((ours or "fits").split()[: 3 if "enough" in str(ours) else 2])] += 1
            for item in self.made:
                self.plane.delete(item)
        print(verdicts.total(), "pairs:", dict(verdicts))
        self.assertEqual(disagreements, [], "\n".join(disagreements))
        self.assertGreater(verdicts["fits"], verdicts.total() / 10)
        self.assertGreater(len(verdicts), 8)


if __name__ == "__main__":
    require_programs()
    unittest.main()
