"""Living with HA: its maintenance mode, and its balancer."""

import json
import time
import unittest

from cluster_state import GIB, Guest
from daemon_case import AUTO, DaemonCase, eventually
from ha_state import Ha

ROLL = ("--auto-approve", "--healthy-for", "0.2")


class HaCase(DaemonCase):
    def given_ha(self, nodes, homes, command=True, **guest):
        state = self.given(nodes, homes, ha="started", **guest)
        self.ha = Ha(state, self.folder)
        if command:
            self.source += ["--proxmox-ha-manager", self.ha.install()]
        return state

    def open_nodes(self):
        return "".join(node["name"] for node in self.as_json("status")["nodes"] if node["open"])


class Maintenance(HaCase):
    def test_a_drain_ends_in_ha_maintenance_and_opening_ends_that(self):
        state = self.given_ha("abc", "aab")
        self.apply("--drain", "a", "--goal", "mend")
        self.assertEqual((self.ha.orders, self.ha.moves, "a" in state.homes()), (["enable a"], [], False))
        self.assertIn("found a closed and in HA maintenance", self.evenkeel("recover"))
        self.apply("--open", "a", "--goal", "mend")
        self.assertEqual((self.ha.orders, self.open_nodes()), (["enable a", "disable a"], "abc"))
        self.assertEqual(self.as_json("recover")["recovered"], [])

    def test_maintenance_that_someone_else_began_is_not_ended(self):
        state = self.given_ha("abc", "b")
        state.nodes["a"].in_maintenance = True
        self.apply("--drain", "a")
        self.evenkeel("apply", "--auto-approve", "--open", "a", status=1)
        self.assertEqual((self.ha.orders, "not by evenkeel" in self.errors), ([], True))

    def test_recover_finishes_an_opening_that_was_killed(self):
        self.given_ha("abc", "b")
        self.apply("--drain", "a")
        self.ha.take_orders = lambda: None
        opening = self.start("apply", "--auto-approve", "--open", "a")
        next(line for line in opening.stderr if "waiting for HA" in line)
        opening.kill()
        opening.wait()
        del self.ha.take_orders
        eventually(lambda: "took a out of HA maintenance" in self.evenkeel("recover"), "recovery")
        self.assertEqual(self.ha.orders, ["enable a", "disable a"])

    def test_without_the_command_it_says_what_ha_may_undo(self):
        self.given_ha("abc", "b", command=False)
        self.ha.switch_balancer_on()
        self.apply("--drain", "a")
        self.assertRegex(self.errors, "a is not in HA maintenance.*its balancer.*node-maintenance enable a")

    def test_a_command_that_fails_is_a_shortfall(self):
        self.given_ha("abc", "b")
        self.save("ha-manager.broken", "")
        self.assertIn("exit 9", self.apply("--drain", "a", status=1)["shortfall"])

    def test_ha_is_not_set_on_a_guest_that_must_stay(self):
        for hold in ({"tags": "plb_ignore"}, {"tags": "plb_pin_a"}, {"config": {"hostpci0": "0000:01:00"}}):
            state = self.given_ha("abc", "a", **hold)
            self.apply("--drain", "a", status=1)
            self.assertEqual((self.ha.orders, state.homes()), ([], "a"))
            self.assertIn("a is not in HA maintenance", self.errors)

    def test_a_roll_gets_past_a_guest_that_fails_back_to_its_node(self):
        state = self.given_ha("abc", "a")
        state.rules = [{"rule": "r", "type": "node-affinity", "resources": "vm:100", "nodes": "a:2,b:1,c:1"}]
        words = (*ROLL, "--reboot", "--nodes", "a")
        self.evenkeel("roll", *words, "--dry-run")
        self.assertEqual(self.as_json("roll", *words)["done"], ["a"])
        self.assertEqual((self.ha.orders, state.powered_down_with_guests), (["enable a", "disable a"], []))

    def test_a_roll_drains_again_what_ha_has_put_there_during_the_command(self):
        state = self.given_ha("abc", "b", command=False)
        ran = self.folder / "ran"

        def recover_onto_a(_):
            if ran.exists():
                ran.unlink()
                state.guests[100].node = "a"

        self.server.before = recover_onto_a
        report = self.as_json("roll", *ROLL, "--reboot", "--nodes", "a", "--goal", "mend", "--", "touch", "ran")
        self.assertEqual((report["done"], report["moves"], state.powered_down_with_guests), (["a"], 1, []))

    def test_a_dry_run_of_a_roll_names_what_would_stay(self):
        state = self.given("abc", "ab")
        state.guests[101].config = {"hostpci0": "0000:01:00"}
        self.assertRegex(self.evenkeel("roll", "--reboot", "--dry-run", status=1), r"stop at b.*qemu/101.*hostpci0")
        self.assertNotIn("stop at a", self.output)
        self.assertEqual(state.started, [])

    def test_a_node_that_shows_as_in_maintenance_while_it_is_off_is_woken(self):
        state = self.given("abcde", "abcd", ha="started")
        pool = "{name: p, nodes: [e], idle-time: 0, power-off: true}"
        config = ("-c", self.save("c", f"format: evenkeel.config/1\npools: [{pool}]"))
        self.apply(*config, "--goal", "mend")
        state.nodes["e"].in_maintenance = not state.nodes["e"].online
        self.evenkeel("power", "reserve", "--nodes", "1", "--for", "1h", *config)
        kinds = [action["kind"] for action in self.as_json("plan", *config)["actions"]]
        self.assertEqual((state.nodes["e"].in_maintenance, kinds), (True, ["power-on"]))


class Fights(HaCase):
    def bring_back(self, node):
        def hook(_):
            for guest in self.state.guests.values():
                if guest.vmid == 100 and guest.node != node and time.time() > self.state.tasks[-1].ended + 0.6:
                    guest.node = node

        self.server.before = lambda call: self.state.tasks and self.state.tasks[-1].ended and hook(call)

    def findings(self, daemon):
        return json.dumps(json.loads(daemon.get("/api/v1/plan")[1]).get("findings"))

    def test_a_drain_sends_a_guest_away_twice_at_most_even_across_a_restart(self):
        state = self.given("abc", "a")
        self.bring_back("a")
        daemon = self.launch(*AUTO, "--drain", "a")
        eventually(lambda: "keeps bringing it back" in self.findings(daemon), "the limit")
        daemon.process.kill()
        daemon.process.wait()
        self.launch(*AUTO).await_rounds()
        self.assertEqual(len(state.started), 2)
        self.evenkeel("resume")
        eventually(lambda: len(state.started) > 2, "another try")

    def test_maintenance_ends_a_fight_with_the_balancer(self):
        state = self.given_ha("abc", "aabc")
        self.ha.switch_balancer_on()
        self.ha.balances = False
        refills = []

        def refill(_):
            if len(state.started) == 2 and not refills:
                refills.append(state.started[0][0])
                state.guests[refills[0]].node = "a"

        self.server.before = refill
        self.apply("--drain", "a", "--parallel", "1")
        self.assertEqual((self.ha.orders, "a" in state.homes()), (["enable a"], False))
        self.assertEqual([vmid for vmid, *_ in self.ha.moves], refills)

    def test_a_guest_that_cannot_migrate_is_set_aside_and_others_go(self):
        state = self.given("ab", "aaaa", memory=6 * GIB)
        state.add(Guest(110, "a", 24 * GIB))
        self.server.before = lambda _: state.fates.update({110: "abort"})
        daemon = self.launch(*AUTO, "--resources", "memory")
        eventually(lambda: state.homes() == "bbbba", "the others to move")
        daemon.await_rounds()
        self.assertEqual(([vmid for vmid, *_ in state.started].count(110), daemon.state()["role"]), (1, "acting"))


if __name__ == "__main__":
    unittest.main()
