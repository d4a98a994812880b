"""The daemon on a real control plane."""

import signal
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import eventually

RUN = (
    "run",
    "--mode",
    "auto",
    "--listen",
    "127.0.0.1:0",
    "--interval",
    "0.5",
    "--patience",
    "1",
    "--log-level",
    "debug",
)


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
        self.cluster.start_api_server()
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
