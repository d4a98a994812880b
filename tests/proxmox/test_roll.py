"""Patching a cluster one node at a time."""

import unittest

from proxmox_case import ProxmoxCase

ROLL = ("--auto-approve", "--healthy-for", "0.3")
PATCH = ("--", "sh", "-c", 'echo "$0 $EVENKEEL_NODE" >> patched; ! test -e "fail-$0"', "{node}")


class Roll(ProxmoxCase):
    def patched(self):
        return (self.folder / "patched").read_text().split()[::2] if (self.folder / "patched").exists() else []

    def reboots(self):
        return [
            call.split("/")[2] for call in self.server.calls if call.startswith("POST") and call.endswith("/status")
        ]

    def test_each_node_is_patched_and_rebooted_while_empty_and_our_own_comes_last(self):
        state = self.given("abc", "aabbcc")
        report = self.as_json("roll", *ROLL, "--reboot", "--own-node", "a.lab.example", *PATCH)
        self.assertEqual([report["done"], self.patched(), self.reboots()], [list("bca")] * 3)
        self.assertEqual(state.powered_down_with_guests, [])
        self.assertEqual(sorted(state.homes()), list("aabbcc"))
        self.assertEqual(self.moves(), {})

    def test_a_node_that_still_has_work_is_left_alone(self):
        self.given("abc", "ab").guests[101].tags = "plb_ignore"
        self.assertRegex(
            self.as_json("roll", *ROLL, "--reboot", *PATCH, status=1)["shortfall"], "b still runs qemu/101"
        )
        self.assertEqual((self.patched(), self.reboots()), (["a"], ["a"]))

    def test_it_goes_on_after_a_failed_command_and_after_a_kill(self):
        state = self.given("abc", "abc")
        failure = self.save("fail-b", "")
        self.assertIn("exit 1", self.as_json("roll", *ROLL, "--reboot", *PATCH, status=1)["shortfall"])
        self.evenkeel("roll", *ROLL, "--", "true", status=1)
        self.assertIn("--restart", self.errors)
        failure.unlink()
        self.server.after = self.once("POST /b/status", lambda: self.process.kill())
        self.start("roll", *ROLL, "--reboot", *PATCH).wait()
        state.after(0, lambda: setattr(state.nodes["b"], "online", False))
        self.assertEqual(self.as_json("roll", *ROLL, "--reboot", *PATCH)["done"], list("abc"))
        self.assertEqual((self.patched(), self.reboots()), (list("abbc"), list("abc")))
        self.assertTrue(all(node["open"] for node in self.as_json("status")["nodes"]))

    def test_a_command_that_is_still_running_is_not_started_again(self):
        self.given("abc")
        slow = ("--nodes", "a", "--", "sh", "-c", "echo start x >> patched; sleep 2; echo end x >> patched")
        self.evenkeel("roll", *ROLL, "--dry-run", *slow)
        first = self.start("roll", *ROLL, "--node-timeout", "0.3", *slow)
        self.assertEqual(first.wait(), 1)
        self.evenkeel("roll", *ROLL, *slow)
        self.assertEqual(self.patched(), ["start", "end", "start", "end"])

    def test_a_missing_right_to_reboot_is_found_before_anything_is_drained(self):
        self.given("abc", "a")
        self.server.routes.privileges.remove("Sys.PowerMgmt")
        self.evenkeel("roll", *ROLL, "--reboot", status=1)
        self.assertEqual((self.state.started, "Sys.PowerMgmt" in self.errors), ([], True))

    def test_it_waits_for_quorum_ceph_backups_and_the_check(self):
        state = self.given("abc", "a")
        impatient = (*ROLL, "--node-timeout", "0.5", "--nodes", "a", "--check", "test ! -e 'stop {node}'", *PATCH)

        def assert_waits(words):
            self.assertIn(words, self.as_json("roll", *impatient, status=1)["shortfall"])
            self.assertEqual((self.patched(), state.started), ([], []))

        state.nodes["c"].online = False
        assert_waits("would lose quorum without a")
        state.nodes["c"].online, state.ceph = True, ["OSDMAP_FLAGS", "PG_DEGRADED"]
        assert_waits("Ceph reports PG_DEGRADED.")
        state.ceph.pop()
        backup = state.new_task("b", "vzdump", 0)
        assert_waits("a backup is running on b")
        state.end(backup, "OK")
        stop = self.save("stop a", "")
        assert_waits("--check fails")
        stop.unlink()
        self.assertEqual(self.as_json("roll", "--node-timeout", "60", *ROLL, "--nodes", "a", *PATCH)["done"], ["a"])


if __name__ == "__main__":
    unittest.main()
