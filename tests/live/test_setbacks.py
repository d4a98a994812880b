"""A run is killed, or the cluster turns against it."""

import itertools
import json
import shutil
import signal
import threading
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import eventually

LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/evenkeel"
CRASHING = {
    "phase": "Running",
    "containerStatuses": [{"name": "app", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}],
}


def once(action, when):
    """A hook for the relay that runs `action` at the first change whose path holds `when`."""
    pending = [action]
    return lambda _method, path: pending.pop()() if when in path and pending else None


class Setbacks(ActingCase):
    def given_an_administrators_marks(self, gate):
        self.given(4, gate)
        self.cluster.kubectl("cordon", "n02")
        self.cluster.kubectl("taint", "node", "n03", "team=a:NoExecute")
        eventually(lambda: self.cluster.marks()["n02"][1], "the cordon's taint")
        self.cluster.run_app("web", ["n00"] * 2)
        return self.cluster.marks()

    def assert_as_before(self, marks):
        self.assertEqual(self.cluster.leftovers(), [])
        self.cluster.await_replicas("web", 2)
        eventually(lambda: self.cluster.marks() == marks, "the marks to be as they were", 10)

    def end_at_each_step(self, how, *flags):
        """Sends a signal after the first change, then after the second, and so on until a run gets through."""
        marks = self.given_an_administrators_marks(gate="gate" in flags)
        relay = self.through_relay()
        for step in itertools.count(1):
            relay.changes.clear()
            relay.after = lambda *_, at=step: self.process.send_signal(how) if len(relay.changes) == at else None
            home = self.cluster.pods("web")[0]["spec"]["nodeName"]
            run = self.start(
                "apply", "--auto-approve", self.plan_moves("web", ["n01" if home == "n00" else "n00"]), *flags
            )
            output = run.communicate(timeout=120)
            relay.after = lambda *_: None
            if len(relay.changes) < step:
                self.assertEqual(run.returncode, 0, output)
                return step - 1
            if how == signal.SIGKILL:
                self.assertEqual(run.returncode, -how)
                shutil.rmtree(self.folder / ".local")
                self.cluster.request("PATCH", LEASE, {"spec": {"holderIdentity": ""}})
                self.evenkeel("recover")
            else:
                self.assertIn(run.returncode, (0, 1), output)
            with self.subTest(step=step, after=relay.changes[step - 1][:2]):
                self.assert_as_before(marks)
        return None

    def test_a_kill_at_each_step_is_recovered_without_a_journal(self):
        for method, surge in itertools.product(("gate", "taint", "cordon"), ((), ("--surge",))):
            with self.subTest(method=method, surge=surge):
                self.assertGreaterEqual(self.end_at_each_step(signal.SIGKILL, "--steer", method, *surge), 5)

    def test_a_polite_signal_at_each_step_leaves_nothing(self):
        self.assertGreaterEqual(self.end_at_each_step(signal.SIGTERM, "--steer", "gate"), 5)
        self.assertGreaterEqual(self.end_at_each_step(signal.SIGINT, "--steer", "taint", "--surge"), 5)

    def test_a_live_run_is_left_alone_and_a_dead_one_is_taken_over(self):
        marks = self.given_an_administrators_marks(gate=False)
        relay = self.through_relay()
        reached, released = threading.Event(), threading.Event()
        self.addCleanup(released.set)
        relay.after = once(lambda: (reached.set(), released.wait()), "/eviction")
        first = self.start("apply", "--auto-approve", self.plan_moves("web", ["n01"]))
        self.assertTrue(reached.wait(120))
        self.evenkeel("recover", status=1)
        self.assertIn(f"another run is acting on test: process {first.pid}", self.errors)
        self.assertNotEqual(self.cluster.marks(), marks)

        first.kill()
        self.assertEqual(self.cluster.request("GET", LEASE)["spec"]["leaseDurationSeconds"], 15)
        self.assertRegex(str(self.apply("--goal", "mend")["recovered"]), "passing marks.*as interrupted")
        self.assert_as_before(marks)
        self.assertEqual(self.cluster.request("GET", LEASE)["spec"].get("holderIdentity", ""), "")

    def test_a_run_that_loses_the_lease_stops_acting(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 3)
        relay = self.through_relay()
        relay.after = once(
            lambda: self.cluster.request("PATCH", LEASE, {"spec": {"holderIdentity": "x"}}) and None, "/events"
        )
        report = self.apply(self.plan_moves("web", ["n01"] * 3), "--settle", "8", status=1)
        self.assertIn("taken over", report["shortfall"])
        self.assertEqual(len(relay.evictions()), 1)

    def test_a_lost_reply_to_any_change_costs_no_second_eviction(self):
        for flags in (("--steer", "gate"), ("--steer", "taint", "--surge")):
            marks = self.given_an_administrators_marks(gate="gate" in flags)
            relay = self.through_relay()
            relay.after = lambda _m, path, seen=relay.changes: (
                sum(change[1] == path for change in seen) <= 2
            )  # A PATCH is sent twice.
            self.assertEqual(self.apply(self.plan_moves("web", ["n01"]), *flags)["summary"]["landed"], 1)
            self.assertEqual(self.cluster.homes(), ["n00", "n01"])
            (eviction,) = (body for _, path, _, body in relay.changes if path.endswith("/eviction"))
            self.assertTrue(json.loads(eviction)["deleteOptions"]["preconditions"]["uid"])
            self.assert_as_before(marks)

    def test_the_api_server_restarts_in_mid_move(self):
        marks = self.given_an_administrators_marks(gate=True)
        relay = self.through_relay()
        relay.after = once(lambda: self.cluster.api_server.kill(), "/eviction")
        run = self.start("apply", "--auto-approve", "-o", "json", "--drain", "n00")
        self.assertTrue(any("Waiting for the cluster" in line for line in run.stderr))
        self.cluster.restart_api_server()
        self.assertEqual(json.loads(self.finish(run))["summary"]["landed"], 2)
        self.assertEqual(self.cluster.homes(), ["n01", "n01"])
        self.apply("--open", "n00", "--goal", "mend")
        self.assert_as_before(marks)

    def test_a_target_that_fills_up_is_planned_around(self):
        self.given(3)
        self.cluster.run_app("web", ["n00"] * 3, {"cpu": "3"})
        self.cluster.run_app("ballast", ["n02"], {"cpu": "6"})
        relay = self.through_relay()
        relay.before = once(lambda: self.cluster.run_app("hog", ["n01"], {"cpu": "15"}), "/eviction")
        report = self.apply("--drain", "n00", "--goal", "mend")
        self.assertGreaterEqual(report["summary"]["replans"], 1)
        self.assertEqual((self.cluster.homes("web"), self.cluster.homes("hog")), (["n02"] * 3, ["n01"]))
        self.assertEqual(len(relay.evictions()), 3)

    def test_a_budgets_refusal_waits_and_retries(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 3)
        self.cluster.set_budget("web", maxUnavailable=1)
        relay = self.through_relay()
        relay.before = once(lambda: self.cluster.set_budget("web", maxUnavailable=0), "/eviction")
        run = self.start("apply", "--auto-approve", self.plan_moves("web", ["n01"] * 2))
        eventually(lambda: any(change[2] == 429 for change in relay.changes), "a refusal")
        eventually(lambda: not self.cluster.leftovers(), "the gate to be disarmed meanwhile")
        self.cluster.set_budget("web", maxUnavailable=1)
        self.assertIn("2 moves landed as planned", self.finish(run))

    def test_a_crashing_replacement_stops_its_owner_and_no_other(self):
        self.given(2)
        self.cluster.run_app("bad", ["n00"] * 3)
        self.cluster.run_app("web", ["n00"] * 3)
        healthy = self.cluster.kubelet.fate
        self.cluster.kubelet.fate = lambda pod: CRASHING if pod["metadata"]["labels"]["app"] == "bad" else healthy(pod)
        report = self.apply("--drain", "n00", status=1)
        self.assertEqual((report["summary"]["landed"], report["summary"]["failed"]), (3, 1))
        self.assertIn("CrashLoopBackOff", self.errors)
        self.assertEqual(self.cluster.homes("bad"), ["n00", "n00", "n01"])

    def test_a_surge_whose_replacement_stays_pending_is_undone(self):
        marks = self.given_an_administrators_marks(gate=True)
        before = {pod["metadata"]["uid"] for pod in self.cluster.pods()}
        relay = self.through_relay()
        relay.before = once(lambda: self.cluster.run_app("hog", ["n00", "n01"], {"cpu": "16"}), "evenkeel-steering")
        report = self.apply(self.plan_moves("web", ["n01"] * 2), "--surge", "--move-timeout", "3", status=1)
        self.assertIn("still Pending", report["shortfall"])
        self.assert_as_before(marks)
        self.assertEqual({pod["metadata"]["uid"] for pod in self.cluster.pods("web")}, before)


if __name__ == "__main__":
    require_programs()
    unittest.main()
