"""The daemon on a real control plane."""

import signal
import threading
import unittest

from acting_case import ActingCase
from control_plane import free_ports, require_programs
from running_cluster import controller, eventually, stop, webhook_at

RUN = (
    "run",
    "--listen",
    "127.0.0.1:0",
    "--interval",
    "0.5",
    "--patience",
    "1",
    "--log-level",
    "debug",
    "--mode",
    "auto",
)
OURS = {"schedulerName": "evenkeel"}


class Unattended(ActingCase):
    def await_line(self, daemon, words):
        self.assertTrue(any(words in line for line in daemon.stderr), words)

    def test_it_rebalances_after_nodes_are_added_survives_a_restart_and_then_stays_still(self):
        self.given(2)
        self.cluster.run_app("web", ["n00", "n01"] * 4, {"cpu": "2"})
        relay = self.through_relay()
        daemon = self.start(*RUN)
        self.await_line(daemon, "planned")
        self.cluster.api_server.kill()
        self.await_line(daemon, 'level="error"')
        self.cluster.restart_api_server()
        self.await_line(daemon, "planned")
        self.cluster.await_gate(True)
        for name in ("n02", "n03"):
            self.cluster.add_node(name)
        eventually(lambda: self.cluster.homes() == sorted(["n00", "n01", "n02", "n03"] * 2), "balance")
        for _ in range(3):
            self.await_line(daemon, "actions=0")
        self.assertEqual(len(relay.evictions()), 4)
        self.evenkeel("pause")
        self.await_line(daemon, "now paused")
        daemon.send_signal(signal.SIGTERM)
        self.finish(daemon)

    def test_it_goes_on_to_move_work_after_the_api_server_alone_restarts(self):
        self.given(2)
        self.cluster.run_app("old", ["n00", "n01"])
        relay = self.through_relay()
        daemon = self.start(*RUN)
        self.await_line(daemon, "planned")
        # The scheduler and the controllers stay up, and so back off. The next test needs ones that do not.
        self.addCleanup(self.cluster.restart_components)
        stop(self.cluster.api_server)
        self.await_line(daemon, 'level="error"')
        self.cluster.start_api_server()
        self.cluster.await_gate(True)
        # A daemon whose log fills the pipe stands still.
        threading.Thread(target=daemon.stderr.read, daemon=True).start()
        self.cluster.run_app("web", ["n00"] * 2, {"cpu": "4"})
        eventually(lambda: self.cluster.homes("web") == ["n00", "n01"], "a move", 240)
        self.cluster.await_replicas("web", 2)
        self.assertEqual((len(relay.evictions()), self.cluster.homes("old")), (1, ["n00", "n01"]))
        self.assertIsNone(daemon.poll())

    def test_it_follows_watches_and_lists_again_only_when_one_has_expired(self):
        self.given(1)
        self.cluster.run_app("web", ["n00"] * 2, {"cpu": "4"})
        # A server that has just started remembers no earlier change.
        self.cluster.restart_api_server()
        relay = self.through_relay()
        relay.expired = True
        daemon = self.start(*RUN, "--mode", "observe")
        eventually(lambda: relay.expiries > 0 and relay.listings > 1, "a second listing")
        relay.expired = False
        eventually(lambda: self.await_line(daemon, "planned") or relay.watching > 0, "a watch that lasts")
        listings = relay.listings
        self.cluster.add_node("n01")
        self.await_line(daemon, "moves=1")
        self.cluster.request("DELETE", "/api/v1/nodes/n01")
        self.await_line(daemon, "moves=0")
        self.assertEqual(relay.listings, listings)

    def test_a_burst_for_its_scheduler_is_booked_until_metrics_show_it(self):
        self.given(8)
        relay = self.through_relay()
        use = {f"n{number:02}": number % 4 * 1.5 for number in range(8)}
        relay.node_use = {name: {"cpu": cores, "memory": "1Gi"} for name, cores in use.items()}
        daemon = self.start(*RUN, "--goal", "mend", "--interval", "1h", "--log-level", "error")
        self.cluster.create(controller("burst", 200, {"cpu": "250m"}, pod=OURS))
        self.cluster.create(controller("huge", 1, {"cpu": "99"}, pod=OURS))
        eventually(lambda: self.cluster.kubelet.count_ready("burst") == 200, "the burst")
        loads = [100 * (cores + 0.25 * self.cluster.homes("burst").count(name)) / 16 for name, cores in use.items()]
        print(f"the burst ends {max(loads) - min(loads):.1f} points apart, at most {max(loads):.1f}% full")
        self.assertLessEqual(max(loads) - min(loads), 10)
        condition = eventually(lambda: self.cluster.pods("huge")[0]["status"].get("conditions"), "a condition")[0]
        self.assertEqual((condition["reason"], "not enough cpu" in condition["message"]), ("Unschedulable", True))
        eventually(lambda: "FailedScheduling" in self.cluster.kubectl("get", "events"), "an Event")
        self.cluster.add_node("big", {"cpu": "128", "memory": "64Gi", "pods": "9"})
        relay.node_use["big"] = {"cpu": 0, "memory": 0}
        eventually(lambda: self.cluster.homes("huge") == ["big"], "another try")
        daemon.send_signal(signal.SIGTERM)
        self.finish(daemon)

    def test_a_pod_of_its_scheduler_moves_like_any_other(self):
        self.given(3)
        self.cluster.run_app("web", ["n00"] * 2, pod=OURS)
        self.apply(self.plan_moves("web", ["n02", "n02"]))
        self.assertEqual(self.cluster.homes(), ["n02", "n02"])

    def test_such_a_pod_is_not_bound_to_a_target_that_has_been_closed_meanwhile(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2, pod=OURS)
        closure = {"spec": {"unschedulable": True}}
        self.through_relay().before = lambda *_: self.cluster.request("PATCH", "/api/v1/nodes/n01", closure)
        self.assertIn("cordoned", self.apply(self.plan_moves("web", ["n01"]), status=1)["actions"][0]["note"])
        self.assertNotIn("n01", self.cluster.homes())

    def test_a_binding_that_is_refused_or_lost_holds_up_no_pod_for_long(self):
        self.given(2)
        relay = self.through_relay()
        fates = {}

        def spoil(_method, path):
            if path.endswith("/binding") and fates.setdefault(path, len(fates)) == 0:
                return 403
            return 503 if path.endswith("/binding") and fates[path] == 1 and outage else None

        outage = True
        relay.refusal = spoil
        self.cluster.create(controller("web", 3, pod=OURS))
        daemon = self.start(*RUN, "--goal", "mend", "--interval", "1h")
        self.await_line(daemon, "placing new work has failed")
        outage = False
        eventually(lambda: self.cluster.kubelet.count_ready("web") == 2, "the other two", 60)
        (refused,) = (pod for pod in self.cluster.pods() if "nodeName" not in pod["spec"])
        self.assertIn("403", refused["status"]["conditions"][0]["message"])

    def test_its_webhook_steers_without_a_policy_and_holds_nothing_up_when_it_is_down(self):
        self.given(3, gate=False)
        self.cluster.run_app("web", ["n00"] * 3)
        address = f"127.0.0.1:{free_ports(1)[0]}"
        declared = webhook_at(address)
        self.cluster.kubectl("apply", "-f", "-", stdin=declared)
        self.addCleanup(self.cluster.kubectl, "delete", "-f", "-", stdin=declared)
        for _ in range(2):
            daemon = self.start(*RUN, "--mode", "observe", "--gate-webhook", address)
            self.await_line(daemon, "listening")
            self.cluster.await_gate(True)
            self.apply(
                self.plan_moves("web", [target := "n01" if "n01" not in self.cluster.homes() else "n02"] * 3),
                "--steer",
                "gate",
            )
            self.assertEqual((self.cluster.homes(), self.cluster.leftovers()), ([target] * 3, []))
            daemon.kill()
            self.cluster.await_gate(False)

    def test_when_the_leader_is_killed_in_mid_move_the_other_cleans_up_and_goes_on(self):
        self.given(3, gate=False)
        self.cluster.run_app("web", ["n00"] * 3, {"cpu": "4"})
        marks = self.cluster.marks()
        self.evenkeel("pause")
        relay = self.through_relay()
        leader = self.start(*RUN)
        self.config = self.cluster.config
        others = []

        def kill_the_leader(_method, path):
            if path.endswith("/eviction"):
                others.append(self.start(*RUN, "--state-dir", self.folder / "other"))
                self.await_line(others[0], "now standing-by")
                leader.kill()

        relay.after = kill_the_leader
        self.evenkeel("resume")
        leader.wait(120)
        self.await_line(others[0], "recovery removed our passing marks")
        eventually(lambda: self.cluster.homes() == ["n00", "n01", "n02"] and self.cluster.marks() == marks, "balance")


if __name__ == "__main__":
    require_programs()
    unittest.main()
