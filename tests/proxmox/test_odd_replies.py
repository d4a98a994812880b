"""No single odd reply, guest or host stops the work."""

import unittest

from cluster_state import Guest, Refused
from proxmox_case import ProxmoxCase

DRAIN = ("--drain", "a", "--goal", "mend", "--proxmox-retry-wait", "0")


class OddReplies(ProxmoxCase):
    def test_a_restarted_container_has_no_cpu_reading_and_moves_only_for_a_drain(self):
        state = self.given("ab", "aa")
        state.add(Guest(200, "a", kind="lxc"))
        state.restart(state.guests[200], 600)
        self.assertIn("without a CPU reading", self.possible(200, "--allow", "downtime"))
        self.apply(*DRAIN)
        self.assertEqual(state.homes(), "bbb")

    def test_a_row_that_makes_no_sense_holds_only_its_own_guest(self):
        state = self.given("ab", "aaa")
        state.guests[100].odd_fields, state.guests[101].odd_fields = {"memhost": -4096}, {"maxcpu": "many"}
        self.assertEqual(self.moves(*DRAIN), {102: "b"})
        self.assertRegex(" ".join(self.plan["notes"]), "qemu/101.*maxcpu.*qemu/100.*mem")

    def test_any_one_read_may_fail_once_in_any_way(self):
        for odd in (Refused("Connection timed out", 596), b'{"data": [{"ty', b'{"data": null}'):
            state = self.given("ab", "a", ha="started")
            seen = set()

            def first_of_its_kind(call, odd=odd, seen=seen):
                is_new = call.startswith("GET") and call not in seen
                seen.add(call)
                return odd if is_new else None

            self.server.odd = first_of_its_kind
            self.assertEqual(self.apply(*DRAIN)["summary"]["replans"], 0)
            self.assertEqual((state.homes(), len(state.started)), ("b", 1))

    def test_a_list_that_never_comes_is_not_taken_for_an_empty_one(self):
        self.given("ab", "a")
        self.server.odd = lambda call: b'{"data": null}' if call.endswith("/ha/resources") else None
        self.evenkeel("plan", *DRAIN, status=1)
        self.assertRegex(self.errors, "/cluster/ha/resources.*no data")

    def test_a_guest_that_may_not_be_read_or_moved_leaves_the_others_free(self):
        state = self.given("ab", "aaa")
        barred = ("GET /nodes/a/qemu/100/config", "POST /nodes/a/qemu/101/migrate")
        self.server.odd = lambda call: Refused("Permission check failed", 403) if call in barred else None
        self.apply(*DRAIN, status=1)
        self.assertEqual(state.homes(), "aab")

    def test_a_node_that_does_not_answer_is_not_asked_about_each_guest(self):
        self.given("abc", "aaaaab")
        self.server.odd = lambda call: Refused("Connection timed out", 596) if "/nodes/a/" in call else None
        self.assertEqual(self.moves(*DRAIN, "--drain", "b"), {105: "c"})
        self.assertEqual(len({call for call in self.server.calls if call.endswith("/config")}), 3)

    def test_a_garbled_answer_to_the_request_starts_nothing_twice(self):
        state = self.given("ab", "a")
        self.server.odd = lambda call: b"<html>" if call.startswith("POST") else None
        self.assertEqual((self.apply(*DRAIN)["summary"]["landed"], len(state.started)), (1, 1))

    def test_recover_finds_the_guest_when_its_task_is_forgotten(self):
        for listed in (True, False):
            state = self.given("ab", "a")
            state.fates[100] = "hangs"
            self.server.after = self.once("GET /tasks/UPID /status", lambda: self.process.kill())
            self.start("apply", "--auto-approve", *DRAIN).wait()
            state.finish(state.tasks[0], state.guests[100], "b")
            state.tasks[0].forgotten = True
            state.tasks = state.tasks if listed else []
            self.assertIn("a → b as done", self.evenkeel("recover"))


class Failover(ProxmoxCase):
    def through(self, nodes):
        self.source[1] = ",".join(map(self.server.address_of, nodes))

    def test_hosts_that_are_off_sick_or_cut_off_are_passed_over_in_any_order(self):
        state = self.given("abcdefg", "ee")
        state.nodes["a"].online, state.nodes["b"].sick, state.nodes["c"].cut_off = False, True, True
        for order in ("abcd", "cabd", "bacd"):
            self.through(order)
            self.assertEqual(len(self.moves("--drain", "e")), 2, order)
            self.assertNotIn("no quorum", str(self.plan["notes"]))
        self.through("bc")
        self.assertIn("no quorum", self.evenkeel("status"))
        self.through("b")
        self.evenkeel("status", "--proxmox-retry-wait", "0", status=1)
        self.assertIn("ipcc_send_rec", self.errors)

    def test_a_host_may_fail_while_a_guest_migrates(self):
        for trouble in ("sick", "cut_off"):
            state = self.given("abcde", "aa")
            state.nodes["e"].in_maintenance = True
            self.through("eb")
            self.server.after = self.once("POST /migrate", lambda s=state, t=trouble: setattr(s.nodes["e"], t, True))
            summary = self.apply(*DRAIN)["summary"]
            self.assertEqual((summary["landed"], summary["failed"], len(state.started)), (2, 0, 2), trouble)


if __name__ == "__main__":
    unittest.main()
