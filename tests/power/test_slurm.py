"""Idle nodes of a real Slurm go off and come back, through the real ipmitool and fence_ipmilan."""

import json
import time
import unittest

from slurm_case import SlurmCase
from slurm_stand import NODES, enter_namespaces, eventually, run


class Power(SlurmCase):
    def settle_on(self, nodes):
        eventually(
            lambda: self.evenkeel("apply", "--auto-approve") and self.stand.powered() == nodes, f"only {nodes} on"
        )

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


if __name__ == "__main__":
    enter_namespaces()
    unittest.main()
