"""The daemon under --mode approve, through its API and the commands."""

import json
import unittest

from cluster_state import GIB, Guest
from daemon_case import DaemonCase, eventually


class Approvals(DaemonCase):
    def homes(self):
        return sorted(guest.node for guest in self.state.guests.values())

    def test_a_held_plan_keeps_its_id_and_runs_once_when_it_is_approved(self):
        state = self.given("abc", "aaa")
        receiver = self.receiver()
        daemon = self.launch_asking("--webhook-url-file", self.save("w", f"http://127.0.0.1:{receiver.server_port}"))
        held = daemon.await_held_plan()
        state.guests[100].used = 7 * GIB
        daemon.await_rounds()
        self.assertEqual((daemon.read("plan")["id"], daemon.state()["role"]), (held, "awaiting-approval"))
        self.assertEqual(state.started, [])
        self.assertEqual(receiver.notices.get(timeout=60)[1]["id"], held)
        self.assertTrue(receiver.notices.empty())

        self.assertEqual(daemon.order("approve", id="another"), 409)
        self.assertEqual([daemon.order("approve", id=held, by="on call\x1b") for _ in range(2)], [202, 409])
        eventually(lambda: self.homes() == ["a", "b", "c"], "the moves")
        daemon.await_role("acting")
        (decision,) = self.as_json("history")["decisions"]
        self.assertEqual((decision["plan"], decision["decision"]), (held, "approved"))
        self.assertRegex(decision["by"], r"^on call[ -~]+ from 127.0.0.1$")
        self.assertIn("on call", self.evenkeel("history"))

        state.add(Guest(200, "a"), Guest(201, "a"))
        daemon.await_held_plan(other_than=held)
        daemon.await_rounds()
        self.assertEqual(len(state.started), 2)

    def test_an_approval_can_be_withdrawn_during_a_pause(self):
        state = self.given("ab", "aa")
        daemon = self.launch_asking()
        held = daemon.await_held_plan()
        self.assertEqual(daemon.order("pause"), 202)
        daemon.await_role("paused")
        orders = ("approve", "reject", "approve")
        self.assertEqual([daemon.order(order, id=held) for order in orders], [202, 202, 409])
        self.assertEqual(daemon.order("resume"), 202)
        daemon.await_held_plan(other_than=held)
        self.assertEqual(state.started, [])

    def test_what_is_rejected_is_not_proposed_again(self):
        state = self.given("ab", "aa")
        daemon = self.launch_asking()
        rejected = set()
        for _ in range(2):
            eventually(lambda: (daemon.state()["approval"] or {}).get("decision") == "", "a plan")
            plan = daemon.read("plan")
            self.assertNotIn(plan["actions"][0]["workload"], rejected)
            rejected.add(plan["actions"][0]["workload"])
            self.assertEqual(daemon.order("reject", id=plan["id"]), 202)
            daemon.await_rounds(2)
        self.assertEqual((daemon.read("plan")["actions"], state.started), ([], []))
        self.assertIn("was rejected", daemon.read("explain?name=100")["verdict"][0])
        self.assertIn("not proposed again until", daemon.state()["held"])

    def test_a_rejected_drain_is_not_proposed_again(self):
        self.given("ab", "a")
        daemon = self.launch_asking("--drain", "a")
        self.assertEqual(daemon.order("reject", id=daemon.await_held_plan()), 202)
        daemon.await_rounds()
        self.assertEqual((daemon.state()["approval"], daemon.read("plan")["actions"]), (None, []))

    def test_an_approval_does_not_outlive_the_need_for_its_plan(self):
        state = self.given("ab", "aa")
        daemon = self.launch_asking()
        held = daemon.await_held_plan()
        self.assertEqual([daemon.order("pause"), daemon.order("approve", id=held)], [202, 202])
        daemon.await_role("paused")
        state.add(Guest(200, "b"), Guest(201, "b"))
        self.assertEqual(daemon.order("resume"), 202)
        eventually(lambda: daemon.read("history")["decisions"], "the decision")
        self.assertIn("not run, because it was no longer useful", daemon.read("history")["decisions"][0]["note"])
        self.assertEqual((daemon.order("approve", id=held), state.started), (409, []))

    def test_a_standby_copy_shows_the_same_plan_and_takes_the_approval(self):
        state = self.given("ab", "aa")
        first = self.launch_asking("--interval", "1h")
        held = first.await_held_plan()
        second = self.launch_asking()
        self.assertEqual((second.await_held_plan(), second.state()["role"]), (held, "standing-by"))
        self.assertEqual(second.order("approve", id=held), 202)
        eventually(lambda: self.homes() == ["a", "b"], "the move")
        second.await_rounds()
        self.assertEqual(len(state.started), 1)

    def test_the_command_shows_the_plan_and_its_approval_outlasts_a_restart(self):
        state = self.given("ab", "aa")
        self.evenkeel("approve", status=1)
        self.assertIn("--mode approve", self.errors)
        daemon = self.launch_asking()
        held = daemon.await_held_plan()
        daemon.stop()
        self.assertEqual(self.as_json("approve", "--dry-run")["id"], held)
        self.assertIn("a → b", self.evenkeel("approve", status=1))
        self.assertIn("no terminal", self.errors)
        self.evenkeel("reject", "another", status=1)
        self.assertIn("a → b", self.evenkeel("approve", held))
        # A new process would otherwise wait out the imbalance again, and drop the plan meanwhile.
        daemon = self.launch_asking("--patience", "1h")
        eventually(lambda: self.homes() == ["a", "b"], "the move")
        daemon.await_rounds()
        daemon.stop()
        state.guests[100].node = state.guests[101].node = "a"
        self.launch_asking("--cooldown", "0").await_held_plan(other_than=held)
        self.assertEqual(len(state.started), 1)

    def test_only_the_token_for_approving_acts_and_no_other_site_is_answered(self):
        self.given("ab", "aa")
        reading = ("--listen-token-file", self.save("reading", "sesame"))
        self.evenkeel("run", "--listen", "127.0.0.1:0", *reading, "--approve-token-file", "reading", status=1)
        self.assertIn("must never act", self.errors)
        guarded, plain = self.launch_asking(*reading), self.launch("--mode", "approve")
        for route in ("approve", "reject", "pause", "resume"):
            refusals = [guarded.order(route, token, id="x") for token in ("", "sesame")] + [plain.order(route, id="x")]
            self.assertEqual(refusals, [401] * 3)
            self.assertEqual(guarded.get(f"/api/v1/{route}", Authorization="Bearer let-it-run")[0], 405)
        for foreign in ({"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}):
            self.assertEqual(guarded.order("pause", headers=foreign), 403)
            self.assertEqual(plain.get("/api/v1/state", **foreign)[0], 403)
        self.assertEqual([guarded.order("approve"), guarded.order("approve", id="x" * 5000)], [400, 413])
        plain.await_rounds()
        self.assertNotEqual(plain.state()["role"], "paused")


class Trends(DaemonCase):
    def total(self, daemon, name, span="day"):
        series = daemon.read(f"series?range={span}")["series"]
        return sum(value or 0 for own in series if own["name"] == name for value in own["values"])

    def test_they_outlast_a_restart(self):
        self.given("abc", "aaa")
        daemon = self.launch("--mode", "auto")
        eventually(lambda: self.total(daemon, "moves") == 2, "the moves")
        daemon.stop()
        daemon = self.launch()
        daemon.await_rounds()
        self.assertEqual([self.total(daemon, "moves", span) for span in ("day", "week", "month")], [2, 2, 2])
        trends = daemon.read("series")
        latest = {
            (own["name"], own["resource"]): [v for v in own["values"] if v is not None] for own in trends["series"]
        }
        self.assertEqual((latest["nodes_on", ""][-1], trends["simulated_periods"]), (3, 0))
        self.assertIn(("spread", "memory"), latest)
        self.assertIn("day, week or month", json.loads(daemon.get("/api/v1/series?range=year")[1])["error"])


if __name__ == "__main__":
    unittest.main()
