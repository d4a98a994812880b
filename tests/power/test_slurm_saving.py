"""A real Slurm with its own power saving calls evenkeel as its SuspendProgram and ResumeProgram."""

import json
import os
import subprocess
import unittest

from slurm_case import EVENKEEL
from slurm_stand import PLAIN_NODES, SlurmStand, enter_namespaces, eventually, run

SITE = """SlurmdTimeout=60
SuspendProgram={folder}/suspend
ResumeProgram={folder}/resume
SuspendTime=100000
SuspendTimeout=4
ResumeTimeout=100
PartitionName=main Nodes=ALL Default=YES
"""


class Saving(unittest.TestCase):
    def setUp(self):
        self.stand = self.enterContext(SlurmStand())
        self.stand.start(PLAIN_NODES, SITE, bmcs=False, scripts=self.scripts)

    def scripts(self, folder):
        driver = self.stand.command_driver() | {"idle-watts": 95}
        # The first order to start each node is lost.
        driver["start"] = ["sh", "-c", 'mkdir "$0.lost" && exit 1; exec "$0" "$@"', *driver["start"]]
        # Slurm accepts only a boot that follows its order, and this chassis dates each one three seconds back.
        pool = {"name": "all", "power-off": True, "driver": driver, "hooks": {"before-on": ["sleep", "3"]}}
        self.config = folder / "evenkeel.yaml"
        self.config.write_text(
            json.dumps({"format": "evenkeel.config/1", "slurm": True, "state-dir": "state", "pools": [pool]})
        )
        command = f'PATH={os.environ["PATH"]} exec {EVENKEEL} power "${{0##*/}}" -c {self.config} "$1"'
        return dict.fromkeys(("suspend", "resume"), f"#!/bin/sh\n{command}\n")

    def evenkeel(self, *words):
        return subprocess.run([EVENKEEL, *words, "-c", self.config], capture_output=True, text=True, check=False)

    def test_slurm_stops_and_wakes_nodes_through_the_drivers(self):
        refused = self.evenkeel("power", "suspend", "n[1-2]")
        self.assertEqual((refused.returncode, len(self.stand.powered())), (1, 4))
        self.assertIn("its scheduler is not powering it down", " ".join(refused.stdout.split()))

        run("scontrol", "update", "NodeName=n[1-4]", "State=POWER_DOWN")
        eventually(lambda: not self.stand.powered(), "all nodes off")
        done = self.stand.folder / "done"
        run("sbatch", "-o", "/dev/null", "-N2", "--wrap", f"touch {done}")
        eventually(done.exists, "the job")
        self.assertEqual(len(self.stand.powered()), 2)
        energy = json.loads(self.evenkeel("history", "--energy", "-o", "json").stdout)["nodes"]
        self.assertEqual(sorted(node["boots"] for node in energy), [0, 0, 1, 1])
        self.assertEqual({node["watts_from"] for node in energy}, {"configured"})
        self.assertNotIn("did not stop it", self.evenkeel("plan").stdout)


if __name__ == "__main__":
    enter_namespaces()
    unittest.main()
