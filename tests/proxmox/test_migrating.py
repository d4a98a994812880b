"""Migrations, and all that can go wrong with them."""

import itertools
import signal
import unittest

from cluster_state import VERSIONS, Guest
from proxmox_case import ProxmoxCase

DRAIN = ("--drain", "a", "--goal", "mend")


class Migrating(ProxmoxCase):
    def outcomes(self, report):
        return {a["workload"]: (a["outcome"], a["note"]) for a in report["actions"] if a["kind"] == "move"}

    def test_each_kind_of_guest_moves_in_its_own_way_on_every_version(self):
        for version in VERSIONS:
            state = self.given("ab", "a", version)
            state.add(Guest(101, "a", kind="lxc"), Guest(102, "a", running=False), Guest(103, "a", ha="started"))
            state.add(Guest(104, "a", config={"scsi1": "local:disk,size=9G", "cpu": "host"}))
            self.apply(*DRAIN, "--allow", "stopped,local-storage", "--bandwidth", "100Mi")
            self.assertEqual((state.homes(), state.guests[103].ha), ("bbbbb", "started"))
            limit = {"bwlimit": "102400"}
            live = limit | {"online": "1"} | ({"with-conntrack-state": "1"} if version >= "9" else {})
            expected = [live, limit | {"restart": "1"}, limit, live, live | {"with-local-disks": "1"}]
            self.assertEqual([options for _, _, options in sorted(state.started)], expected)

    def test_lagging_figures_do_not_make_a_second_plan(self):
        state = self.given("abc", "a" * 6)
        state.lag_seconds, self.source[-1] = 1.5, "1.6"
        self.assertEqual(self.apply()["summary"]["landed"], 4)
        self.assertEqual(self.moves(), {})

    def test_no_more_run_at_once_than_allowed(self):
        for flags, most in (((), 2), (("--parallel", "9"), 3), (("--parallel", "4", "--parallel-per-node", "9"), 4)):
            state = self.given("abcd", "a" * 6)
            state.task_seconds = 0.8
            self.apply(*DRAIN, *flags)
            self.assertEqual(state.most_at_once, most)

    def test_progress_comes_from_the_tasks_log(self):
        self.given("ab", "a").task_seconds = 8
        self.apply(*DRAIN)
        self.assertIn("migrating: migration active, transferred 1.0 GiB", self.errors)

    def test_where_the_guest_ends_up_decides(self):
        state = self.given("abc", "aaaa")
        state.fates = {100: "abort", 101: "late", 102: "stops", 103: "warns"}
        outcomes = self.outcomes(self.apply(*DRAIN, "--parallel", "4", "--parallel-per-node", "4", status=1))
        self.assertEqual(
            outcomes["qemu/100"], ("failed", "migration aborted (ERROR: the target refused it); it is still on a")
        )
        self.assertEqual(
            outcomes["qemu/101"], ("failed", "it arrived and runs, but check what is left on a: migration problems")
        )
        self.assertRegex(str(outcomes["qemu/102"]), "failed.*not running")
        self.assertEqual(outcomes["qemu/103"], ("done", ""))
        self.assertEqual(len(state.started), 4)

    def test_a_lost_reply_starts_nothing_twice(self):
        for ha in ("", "started"):
            state = self.given("ab", "a", ha=ha)
            self.server.after = self.once("POST /migrate", lambda: True)
            self.assertEqual(self.apply(*DRAIN)["summary"]["landed"], 1)
            self.assertEqual((state.homes(), len(state.started)), ("b", 1))

    def test_a_lost_request_is_planned_again(self):
        state = self.given("ab", "a")
        self.server.before = self.once("POST /migrate", lambda: True)
        self.assertEqual(self.apply(*DRAIN)["summary"]["replans"], 1)
        self.assertEqual((state.homes(), len(state.started)), ("b", 1))

    def test_a_guest_is_locked_or_deleted_in_mid_run(self):
        for when in ("POST /migrate", "GET /100/migrate"):
            state = self.given("ab", "aaa")

            def interfere(state=state):
                state.guests[100].lock = "backup"
                del state.guests[101]

            self.server.before = self.once(when, interfere)
            report = self.apply(*DRAIN, status=1)
            self.assertIn("drain of a is incomplete", report["shortfall"])
            self.assertEqual((state.homes(), report["summary"]["failed"]), ("ab", 0))

    def test_a_lost_target_is_planned_around(self):
        state = self.given("abcd", "aaa")
        self.server.after = self.once(
            "POST /migrate", lambda: setattr(state.nodes[state.started[0][1]], "online", False)
        )
        self.assertEqual(self.apply(*DRAIN, status=1)["summary"]["failed"], 1)
        self.assertEqual(state.homes().count("a"), 1)
        self.assertTrue(all(state.nodes[home].online for home in state.homes()))

    def test_a_lost_source_fails_its_move(self):
        state = self.given("abc", "a")
        state.fates[100] = "hangs"
        self.server.after = self.once("POST /migrate", lambda: setattr(state.nodes["a"], "online", False))
        self.assertEqual(
            self.outcomes(self.apply(*DRAIN, status=1))["qemu/100"], ("failed", "a was lost; it is still on a")
        )

    def test_no_quorum_no_action(self):
        state = self.given("ab", "aa")
        state.has_quorum = False
        self.evenkeel("apply", "--auto-approve", *DRAIN, status=1)
        self.assertIn("no quorum", self.errors)
        self.assertEqual(self.as_json("history")["actions"], [])

        def lose_quorum():
            state.has_quorum = False
            state.after(2, lambda: setattr(state, "has_quorum", True))

        state.has_quorum = True
        self.server.after = self.once("POST /migrate", lose_quorum)
        self.assertEqual(self.apply(*DRAIN)["summary"]["landed"], 2)
        self.assertEqual(sum(call.startswith("POST") for call in self.server.calls), 2)

    def test_ha_takes_partners_along_and_may_drop_a_request(self):
        state = self.given("ab", "aaa", ha="started")
        state.rules = [{"rule": "r", "type": "resource-affinity", "affinity": "positive", "resources": "vm:100,vm:101"}]
        state.fates[102] = "dropped"
        report = self.apply(*DRAIN, "--move-timeout", "5", status=1)
        self.assertEqual(state.homes(), "bba")
        self.assertEqual(sum(task.kind == "qmigrate" for task in state.tasks), 2)
        self.assertIn("still waiting for HA", report["shortfall"])

    def test_a_failure_under_ha_is_seen_through_to_the_real_task(self):
        self.given("ab", "a", ha="started").fates[100] = "abort"
        self.assertRegex(str(self.outcomes(self.apply(*DRAIN, status=1))), "failed.*migration aborted")

    def test_a_kill_at_each_step_starts_nothing_twice(self):
        for ha in ("", "started"):
            for step in itertools.count(1):
                state = self.given("ab", "a", ha=ha)
                state.task_seconds = 0.3
                seen = []

                def kill_at_step(call, step=step, seen=seen):
                    # Polls repeat, so each different call counts once, from the checks before the request.
                    if (seen or call.endswith("/migrate")) and call not in seen:
                        seen.append(call)
                        if len(seen) == step:
                            self.process.kill()

                self.server.after = kill_at_step
                self.start("apply", "--auto-approve", "--maintenance", "a").wait()
                if len(seen) < step:
                    self.assertGreater(step, 5)
                    break
                self.server.after = lambda _: None
                with self.subTest(ha=ha, after=seen[-1]):
                    self.evenkeel("recover")
                    (entry,) = self.as_json("history")["actions"]
                    asked = any(call.startswith("POST") for call in seen)
                    self.assertEqual(len(state.started), int(asked))
                    self.assertEqual((state.homes(), entry["outcome"]), ("b", "done") if asked else ("a", "cancelled"))

    def test_recover_sees_that_a_guest_has_stopped_on_the_way(self):
        self.given("ab", "a").fates[100] = "stops"
        self.server.after = self.once("POST /migrate", lambda: self.process.kill())
        self.start("apply", "--auto-approve", *DRAIN).wait()
        self.assertIn("qemu/100 a → b as failed", self.evenkeel("recover"))

    def test_an_interrupted_run_leaves_its_task_to_recover_and_a_second_run_is_refused(self):
        state = self.given("ab", "aa")
        state.fates = {100: "hangs", 101: "hangs"}
        first = self.start("apply", "--auto-approve", *DRAIN)
        self.assertTrue(any("migrating" in line for line in first.stderr))
        self.evenkeel("apply", "--auto-approve", status=1)
        self.assertIn(f"another run is acting on proxmox/lab: process {first.pid}", self.errors)
        self.assertIn("evenkeel pause", self.errors)
        first.send_signal(signal.SIGTERM)
        self.finish(first, status=1)
        (task,) = state.tasks
        state.after(1, lambda: state.finish(task, state.guests[task.vmid], "b"))
        self.assertIn("as done", self.evenkeel("recover"))
        self.assertEqual(len(state.started), 1)

    def test_closures_and_cooldowns_live_in_the_journal(self):
        self.given("ab", "aa")
        self.apply(*DRAIN)
        self.assertEqual(self.moves(), {})
        self.assertEqual(len(self.moves("--state-dir", self.folder / "another")), 1)
        self.apply("--open", "a", "--goal", "mend")
        self.assertEqual((len(self.moves()), len(self.moves("--cooldown", "1h"))), (1, 0))

    def test_a_saved_plan_keeps_its_rules_and_meets_the_fresh_details(self):
        state = self.given("abc", "aa")
        rule = self.save("c", "format: evenkeel.config/1\nrules: [{kind: pin, names: 'g10*', nodes: [c]}]")
        self.evenkeel("plan", "-c", rule, "--out", "plan.json")
        self.assertIn("would take 2 of 2", self.evenkeel("apply", "--dry-run", "plan.json"))
        state.guests[100].config = {"hostpci0": "01:00"}
        self.assertIn("hostpci0", self.evenkeel("check", "plan.json", status=1))
        state.guests[100].config = {}
        self.server.before = self.once("POST /migrate", lambda: True)
        self.assertEqual((self.apply("plan.json")["summary"]["replans"], state.homes()), (1, "cc"))


if __name__ == "__main__":
    unittest.main()
