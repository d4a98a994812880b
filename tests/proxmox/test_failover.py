"""What HA would restart after a failure, and starting a guest where there is room."""

import unittest

from cluster_state import GIB, Guest, Refused
from proxmox_case import ProxmoxCase

LOCAL_DISK = {"scsi0": "local:vm-100-disk-0,size=10G"}


def node_rule(nodes, **more):
    return {"rule": "r", "type": "node-affinity", "resources": "vm:100", "nodes": nodes} | more


class Failover(ProxmoxCase):
    def down(self, *words):
        """By guest, the failure that would leave it down, and why."""
        self.status = self.as_json("status", *words)
        return {
            int(guest.split("/")[1]): f"{''.join(entry['after_losing'])}: {entry['cause']}"
            for entry in self.status["stay_down"]
            for guest in entry["workloads"]
        }

    def test_a_guest_without_ha_stays_down_and_needs_no_room(self):
        state = self.given("abc", "abc", memory=40 * GIB)
        state.add(Guest(110, "a", ha="started"))
        self.assertEqual(self.down(), dict.fromkeys((100, 101, 102), ": HA does not manage it"))
        self.assertEqual(self.status["irreplaceable_nodes"], [])
        state.guests[101].ha = "started"
        self.assertRegex(self.down()[101], "^b: no node that is left has room")
        self.moves("--survive", "node", "--goal", "mend", "--max-moves", "0")
        self.assertRegex(self.findings, r"qemu/101 \(g101\) would stay down.*HA does not manage it")

    def test_disks_and_devices_must_exist_on_the_other_node(self):
        state = self.given("abc", "ab", ha="started")
        state.guests[100].config, state.guests[101].config = LOCAL_DISK, {"hostpci0": "0000:01:00"}
        down = self.down()
        self.assertRegex(down[100] + down[101], "^a: .*disk on local storage localb: .*hostpci0")
        state.replication = [(100, "c")]
        self.assertEqual(list(self.down("--survive", "node")), [101])
        self.assertIn("HA may send qemu/100", " ".join(self.status["notes"]))
        state.rules = [node_rule("a:3,b:2,c:1")]
        self.assertRegex(self.down()[100], "HA rule r, at priority 2")
        state.rules = [node_rule("a:3,b:1,c:2")]
        self.assertEqual((list(self.down("--survive", "node")), self.status["notes"]), ([101], []))

    def test_room_is_made_on_the_node_that_the_rule_names_next(self):
        state = self.given("abc", "ab", memory=40 * GIB)
        state.guests[100].ha, state.guests[100].tags = "started", "plb_pin_a"
        state.rules = [node_rule("a:3,b:2,c:1")]
        self.assertEqual(self.moves("--survive", "node", "--goal", "mend"), {101: "c"})

    def test_two_failures_must_leave_quorum(self):
        self.given("abcd", "ab", ha="started")
        self.assertEqual(self.down("--survive", "2"), dict.fromkeys((100, 101), "ab: the cluster loses quorum"))
        self.given("abcde", "ab", ha="started")
        self.assertEqual(self.down("--survive", "2"), {})

    def test_a_large_cluster_is_read_only_on_demand(self):
        self.given("abc", "abc" * 40, memory=GIB // 2, ha="started").guests[100].config = LOCAL_DISK
        self.assertIn("leaves out the local disks and devices of 120", " ".join(self.evenkeel("status").split()))
        self.assertLess(len(self.server.calls), 30)
        self.assertEqual((list(self.down("--survive", "node")), self.status["unexamined"]), ([100], 0))

    def test_a_snapshot_keeps_what_would_stay_down(self):
        state = self.given("abcde", "ab", ha="started")
        state.replication, state.rules, state.guests[100].config = [(100, "c")], [node_rule("a:2,b:1")], LOCAL_DISK
        live = self.down("--survive", "3"), self.down("--survive", "node")
        self.evenkeel("snapshot", "--survive", "node", "--goal", "mend", "--out", "saved.json")
        self.source = ["-f", "saved.json"]
        self.assertEqual((self.down("--survive", "3"), self.down("--survive", "node")), live)
        self.assertEqual([sorted(down) for down in live], [[100, 101], [100]])


class Start(ProxmoxCase):
    def given_stopped(self, nodes, homes, *sizes):
        state = self.given(nodes, homes, memory=20 * GIB)
        self.server.routes.privileges.add("VM.PowerMgmt")
        # Like a real one, each has touched little of its memory when it has just started.
        return state.add(*(Guest(200 + at, "a", size * GIB, GIB, running=False) for at, size in enumerate(sizes)))

    def test_two_placements_in_a_row_do_not_count_the_same_room(self):
        state = self.given_stopped("abc", "aac", 35, 35, 35)
        self.assertEqual((self.evenkeel("place", "200"), state.started), ("b\n", []))
        self.evenkeel("place", "--start", "200")
        self.evenkeel("place", "--start", "g201")
        self.evenkeel("place", "--start", "qemu/202", status=1)
        self.assertIn("no node takes qemu/202", self.errors)
        self.assertEqual(
            (state.homes(), [g.running for g in state.guests.values()][3:]), ("aacbca", [True, True, False])
        )
        history = [(action["kind"], action["outcome"]) for action in self.as_json("history")["actions"]]
        self.assertEqual(history, [("move", "done"), ("start", "done")] * 2)

    def test_rules_and_protections_hold_for_the_guest_as_it_will_run(self):
        state = self.given_stopped("abc", "aabcc", 4)
        state.guests[102].tags = state.guests[200].tags = "plb_anti_affinity_db"
        self.assertEqual(self.as_json("place", "200")["possible"], ["a", "c"])
        state.guests[200].tags, state.guests[200].config = "", {"scsi0": "local:vm-200-disk-0,size=10G"}
        self.assertEqual(self.evenkeel("place", "200", "--allow", "local-storage"), "b\n")
        self.evenkeel("place", "--start", "200")
        self.assertEqual((state.started, state.guests[200].running), ([], True))

    def test_what_cannot_be_started_is_not_moved(self):
        state = self.given_stopped("ab", "a", 4)
        for guest, words in (("100", "qemu/100 is running"), ("7", 'no guest "7"')):
            self.evenkeel("place", "--start", guest, status=1)
            self.assertIn(words, self.errors)
        self.server.routes.privileges.remove("VM.PowerMgmt")
        self.evenkeel("place", "--start", "200", status=1)
        self.assertEqual(("VM.PowerMgmt" in self.errors, state.started), (True, []))

    def test_a_start_that_fails_books_no_room(self):
        self.given_stopped("ab", "a", 50)
        self.server.odd = lambda call: Refused("no such bridge") if call.endswith("/status/start") else None
        self.assertIn("no such bridge", self.as_json("place", "--start", "200", status=1)["shortfall"])
        self.assertEqual(self.evenkeel("place", "--cpus", "1", "--memory", "50Gi"), "b\n")


if __name__ == "__main__":
    unittest.main()
