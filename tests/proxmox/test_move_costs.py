"""What each move copies and how long it takes."""

import time
import unittest

from cluster_state import GIB, Guest
from proxmox_case import ProxmoxCase

DRAIN = ("--drain", "a", "--goal", "mend", "--allow", "local-storage")


class MoveCosts(ProxmoxCase):
    def migrated(self, vmid, seconds, kind="qmigrate", status="OK"):
        task = self.state.new_task("a", kind, vmid)
        task.ended, task.exit_status = int(time.time()) - 7200, status
        task.started = task.ended - seconds

    def costs(self, *words):
        self.moves(*DRAIN, *words)
        return {int(a["workload"].split("/")[1]): a["cost"] for a in self.plan["actions"] if a["kind"] == "move"}

    def test_durations_come_from_past_migrations(self):
        state = self.given("abc", "abbb")
        state.add(Guest(110, "a", 4 * GIB, config={"scsi1": "local:d,size=20G"}), Guest(120, "a", kind="lxc"))
        self.assertIn("guess", self.evenkeel("plan", *DRAIN))
        # Beyond five seconds to set up, 8 GiB have mostly taken 16 s. Guest 100 is slower.
        for vmid, seconds in ((101, 21), (102, 21), (103, 21), (103, 2), (100, 105)):
            self.migrated(vmid, seconds)
        self.migrated(101, 900, status="migration aborted")
        self.migrated(120, 12, "vzmigrate")
        usual = {"memory_bytes": 0, "disk_bytes": 0, "downtime_seconds": 0, "is_guess": False}
        expected = {
            100: usual | {"memory_bytes": 8 * GIB, "seconds": 105},
            110: usual | {"memory_bytes": 4 * GIB, "disk_bytes": 20 * GIB, "seconds": 53},
            120: usual | {"seconds": 12, "downtime_seconds": 12},
        }
        self.assertEqual(self.costs(), expected)
        self.assertRegex(self.evenkeel("plan", *DRAIN), r"(?s)qemu/110.* 53 s.*12 GiB of memory and 20 GiB of disk")
        self.source = ["-f", self.save("snapshot", self.evenkeel("snapshot", *DRAIN))]
        self.assertEqual(self.costs(), expected)

    def test_a_nodes_own_list_serves_when_the_clusters_has_moved_on(self):
        state = self.given("ab", "ab")
        self.migrated(101, 13)
        for _ in range(100):
            state.end(state.new_task("b", "vncproxy", 101), "OK")
        self.assertEqual(self.costs()[100]["seconds"], 13)

    def test_of_equal_plans_the_one_with_less_to_copy_wins(self):
        for sizes, cheapest in (((90, 10, 50), 101), ((50, 90, 10), 102)):
            state = self.given("ab", "aaab")
            for vmid, size in enumerate(sizes, 100):
                state.guests[vmid].config = {"scsi1": f"local:d,size={size}G"}
            self.assertEqual(self.moves("--allow", "local-storage"), {cheapest: "b"})


if __name__ == "__main__":
    unittest.main()
