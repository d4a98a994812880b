"""What the Slurm suites share. A stand ends only with its namespaces, so each suite has one test."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from slurm_stand import NODES, PASSWORD, SlurmStand, bmc_port, run

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"


class SlurmCase(unittest.TestCase):
    def setUp(self):
        self.stand = self.enterContext(SlurmStand())
        self.stand.start()
        machines = {node: {"port": bmc_port(node)} for node in NODES}
        machines["n4"] |= {"type": "fence", "agent": "fence_ipmilan", "options": {"lanplus": 1, "cipher": 3}}
        driver = {"type": "ipmi", "address": "127.0.0.1", "user": "admin", "password": PASSWORD, "idle-watts": 95}
        pool = {
            "name": "all",
            "idle-time": 2,
            "power-off": True,
            "force-off": True,
            "driver": driver,
            "machines": machines,
        }
        self.config = self.stand.folder / "evenkeel.yaml"
        self.config.write_text(
            json.dumps({"format": "evenkeel.config/1", "slurm": True, "state-dir": "state", "pools": [pool]})
        )

    def evenkeel(self, *words, status=0):
        done = subprocess.run(
            [EVENKEEL, *words, "-c", self.config], capture_output=True, text=True, timeout=200, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn(PASSWORD, done.stdout + done.stderr)
        return done.stdout

    def submit(self, name, *flags):
        run("sbatch", "-o", "/dev/null", "--wrap", f"touch {self.stand.folder}/{name}", *flags)
        return self.stand.folder / name
