"""Idle nodes of a real Slurm go off and come back, through the real ipmitool and fence_ipmilan."""

import json
import os
import subprocess
import time
import unittest
from pathlib import Path

from slurm_stand import NODES, PASSWORD, SlurmStand, bmc_port, enter_namespaces, eventually, run

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"


class Slurm(unittest.TestCase):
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

    def settle_on(self, nodes):
        eventually(
            lambda: self.evenkeel("apply", "--auto-approve") and self.stand.powered() == nodes, f"only {nodes} on"
        )

    def submit(self, name, *flags):
        run("sbatch", "-o", "/dev/null", "--wrap", f"touch {self.stand.folder}/{name}", *flags)
        return self.stand.folder / name

    def test_idle_nodes_go_off_and_jobs_wake_just_enough(self):
        run("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=admin: bad disk")
        self.assertIn("drained (admin: bad disk)", self.evenkeel("status"))
        self.assertIn("0 broken", self.evenkeel("doctor"))
        self.settle_on(["n1"])
        orders = [(self.stand.folder / node / "orders").read_text().strip() for node in NODES[1:]]
        self.assertEqual(orders, ["set shutdown 1", "set shutdown 1", "set power 0"])

        self.submit("held", "--hold")
        self.submit("too-wide", "-N9")
        time.sleep(2)
        self.evenkeel("plan", "--detailed-exitcode")
        jobs = [self.submit(f"small-{number}", "-c2", "-Csmall") for number in range(2)]
        self.evenkeel("apply", "--auto-approve")
        self.assertEqual(self.stand.powered(), ["n1", "n2"])
        eventually(lambda: all(job.exists() for job in jobs), "the jobs")
        self.settle_on(["n1"])

        job = self.submit("wide", "-N3")
        self.evenkeel("apply", "--auto-approve")
        eventually(job.exists, "the wide job")
        self.assertEqual(run("sinfo", "-h", "-n", "n1", "-o", "%T %E").strip(), "drained admin: bad disk")
        energy = json.loads(self.evenkeel("history", "--energy", "-o", "json"))
        self.assertEqual(
            [(node["boots"], node["watts_from"]) for node in energy["nodes"]], [(n, "configured") for n in (2, 1, 1)]
        )

        self.evenkeel("power", "disable", "n3")
        self.settle_on(["n1", "n3"])
        run("scontrol", "shutdown", "slurmctld")
        self.evenkeel("power", "on", "--all", "--request-timeout", "2")
        self.assertEqual(self.stand.powered(), list(NODES))

    def test_a_drain_for_maintenance_outlasts_demand_and_a_dry_run_foresees_a_refusal(self):
        self.config.write_text(json.dumps(json.loads(self.config.read_text()) | {"pools": [{"name": "all", "min": 4}]}))
        self.evenkeel("apply", "--auto-approve", "--drain", "n2")
        self.submit("wide", "-N4")
        self.evenkeel("apply", "--auto-approve")
        self.evenkeel("apply", "--dry-run", "--open", "n2")
        self.assertEqual(run("sinfo", "-h", "-n", "n2", "-o", "%T %E").strip(), "drained evenkeel: maintenance")

        run(self.stand.folder / "n2/chassis", "set", "power", "0")
        eventually(lambda: "NOT_RESPONDING" in run("scontrol", "show", "node", "n2"), "its silence")
        self.assertIn("does not respond", self.evenkeel("apply", "--dry-run", "--open", "n2", status=1))


if __name__ == "__main__":
    enter_namespaces()
    unittest.main()
