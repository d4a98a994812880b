"""No node is rebooted or stopped while Ceph, the quorum or an unseen guest may need it."""

import json
import unittest

from cluster_state import Guest, Refused
from proxmox_case import ProxmoxCase


class NeededNodes(ProxmoxCase):
    def obstacle(self, node="c"):
        """What a roll of the node waits for, or an empty text if its command is run."""
        marker = self.folder / "patched"
        marker.unlink(missing_ok=True)
        words = ("--auto-approve", "--healthy-for", "0", "--node-timeout", "0.3", "--restart", "--nodes", node)
        output, _ = self.start("roll", "-o", "json", *words, "--", "touch", marker).communicate(timeout=200)
        shortfall = json.loads(output)["shortfall"] or ""
        self.assertEqual(marker.exists(), not shortfall, shortfall)
        return shortfall

    def stopped(self, **pool):
        """The nodes that a pool without any work would switch off."""
        pool |= {"name": "all", "idle-time": 0, "power-off": True}
        config = self.save("pool", json.dumps({"format": "evenkeel.config/1", "pools": [pool]}))
        actions = self.as_json("plan", "-c", config)["actions"]
        return "".join(sorted(action["node"] for action in actions if action["kind"] == "power-off"))

    def test_ceph_is_asked_through_a_node_that_has_it(self):
        state = self.given("abcde")
        self.source[1] = self.server.address_of("a")
        state.ceph_hosts, state.ceph = ["b", "c"], ["PG_DEGRADED"]
        self.assertIn("Ceph reports PG_DEGRADED", self.obstacle())
        self.server.odd = lambda call: Refused("got timeout") if call.endswith("/b/ceph/status") else None
        state.nodes["c"].online = False
        self.assertIn("Ceph cannot be asked", self.obstacle("d"))
        state.nodes["c"].online, state.ceph = True, []
        self.assertEqual(self.obstacle(), "")

    def test_only_harmless_warnings_and_flags_pass(self):
        state = self.given()
        state.ceph_hosts = list("abc")
        for checks, flags, muted, words in (
            (["OSDMAP_FLAGS"], "noout,noup", ["OSDMAP_FLAGS"], "the flag noup"),
            (["PG_DEGRADED"], "", ["PG_DEGRADED"], "PG_DEGRADED."),
            (["POOL_NO_REDUNDANCY"], "", [], "ceph health mute"),
        ):
            state.ceph, state.ceph_flags, state.ceph_muted = checks, flags, muted
            self.assertIn(words, self.obstacle())
        state.ceph = ["OSDMAP_FLAGS", "PG_NOT_DEEP_SCRUBBED", "RECENT_CRASH", "POOL_NO_REDUNDANCY"]
        state.ceph_flags, state.ceph_muted = "noout,noscrub", ["POOL_NO_REDUNDANCY"]
        self.assertEqual(self.obstacle(), "")

    def test_a_healthy_ceph_may_still_need_a_monitor_or_an_osd(self):
        state = self.given()
        state.ceph_hosts, state.ceph_monitors = list("abc"), ["b", "c"]
        self.assertIn("monitors would lose quorum without c", self.obstacle())
        state.ceph_monitors, state.ceph_needs = list("abc"), ["c"]
        self.assertIn("osd.2 on c is not safe to stop", self.obstacle())
        self.assertEqual(self.obstacle("b"), "")

    def test_a_host_of_ceph_is_not_stopped_whichever_node_is_asked(self):
        state = self.given("abcdefg")
        self.source[1] = self.server.address_of("a")
        state.ceph_hosts = ["b", "c"]
        self.assertEqual(self.stopped(nodes=list("bcd")), "d")
        self.assertEqual(self.stopped(nodes=list("bcd"), **{"also-stop": ["b"]}), "bd")
        state.ceph = ["OSD_DOWN"]
        self.assertEqual(self.stopped(nodes=list("bcd"), **{"also-stop": ["b"]}), "d")

    def test_a_quorum_device_on_an_odd_number_of_nodes_holds_nearly_half_the_votes(self):
        state = self.given("abcde")
        self.assertEqual(self.stopped(nodes=["e"]), "e")
        state.qdevice = {"Algorithm": "LMS", "State": "Connect failed"}
        self.assertIn("quorum device is not known to be connected", self.obstacle())
        state.qdevice["State"] = "Connected"
        self.assertEqual(self.stopped(nodes=["e"]), "")
        state.nodes["d"].online = state.nodes["e"].online = False
        self.assertEqual(self.obstacle(), "")
        self.server.odd = lambda call: Refused("got timeout") if call.endswith("/qdevice") else None
        self.assertIn("would lose quorum", self.obstacle())

    def test_a_hidden_guest_that_ha_lists_keeps_its_node_alone(self):
        state = self.given("abcde").add(Guest(300, "c", ha="started", hidden=True))
        self.assertEqual(self.stopped(nodes=["c", "d"]), "d")
        self.assertEqual(self.obstacle("b"), "")
        self.assertIn("c still runs qemu/300", self.obstacle())
        self.assertEqual((self.moves(), state.started), ({}, []))
        self.assertIn("hidden from this account", self.findings)

    def test_a_hidden_guest_that_could_be_anywhere_keeps_every_node(self):
        self.given("abcde").add(Guest(300, "a", hidden=True))
        self.assertIn("NoAccess hides /vms/300", self.obstacle())
        self.assertEqual(self.stopped(nodes=["c", "d"]), "")
        self.assertRegex(self.evenkeel("doctor"), "hidden guests.*/vms/300")

    def test_a_running_task_holds_a_roll_unless_its_node_is_lost(self):
        state = self.given("abcde")
        migration = state.new_task("a", "qmigrate", 100)
        self.assertIn("a guest is migrating from a", self.obstacle())
        state.end(migration, "OK")
        state.new_task("e", "vzdump", "")
        self.assertEqual(self.stopped(nodes=["e"]), "")
        state.nodes["e"].online = False
        self.assertEqual(self.obstacle(), "")


if __name__ == "__main__":
    unittest.main()
