"""A node of a real Slurm is drained for maintenance."""

import json
import unittest

from slurm_case import SlurmCase
from slurm_stand import enter_namespaces, eventually, run


class Drain(SlurmCase):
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
