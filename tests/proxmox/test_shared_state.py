"""A daemon on each node, with a folder in place of /etc/pve, and pauses while the API is down."""

import json
import shutil
import unittest

from daemon_case import AUTO, DaemonCase, eventually
from ha_state import ClusterFiles


class SharedState(DaemonCase):
    def on(self, node):
        return "--proxmox-cluster-dir", self.files.root, "--state-dir", self.folder / node

    def given_nodes(self, *words, name="lab"):
        state = self.given(*words)
        self.files = ClusterFiles(self.folder, name)
        return state

    def closed(self, *flags):
        return [node["name"] for node in self.as_json("status", *flags)["nodes"] if not node["open"]]

    def test_one_copy_acts_and_the_next_takes_over_its_closures_once_the_lock_lapses(self):
        state = self.given_nodes("abc", "a")
        first = self.launch(*AUTO, *self.on("a"), "--drain", "a")
        eventually(lambda: state.homes() != "a", "the drain")
        second = self.launch(*AUTO, *self.on("b"))
        second.await_role("standing-by")
        self.assertIn(f"process {first.process.pid} ", second.state()["why"])
        first.process.kill()
        with self.server.lock:
            state.guests[100].node = "a"
        eventually(self.files.is_release_requested, "a request to free the lock")
        second.await_rounds()
        self.assertEqual((second.state()["role"], len(state.started)), ("standing-by", 1))
        self.files.lock.rmdir()
        eventually(lambda: state.homes() != "a", "the second copy to drain a")
        second.process.terminate()
        self.assertEqual((second.process.wait(60), self.files.lock.exists()), (0, False))

    def test_a_copy_that_was_killed_takes_its_own_lock_again_and_one_that_has_lost_it_stops(self):
        self.given_nodes("ab")
        first = self.launch(*AUTO, *self.on("a"))
        first.await_role("acting")
        first.process.kill()
        first.process.wait()
        again = self.launch(*AUTO, *self.on("a"))
        again.await_role("acting")
        (self.files.root / "priv/evenkeel.holder").write_text("b /var/lib/evenkeel\nprocess 7 on b")
        again.await_role("standing-by")
        self.assertTrue(self.files.lock.exists())

    def test_a_state_folder_from_before_is_taken_over_whole(self):
        self.given_nodes("abcde")
        pool = "{name: p, nodes: [d, e], idle-time: 0, power-off: true}"
        config = ("-c", self.save("config", f"format: evenkeel.config/1\npools: [{pool}]"))
        alone = ("--state-dir", self.folder / "a")
        self.evenkeel("power", "disable", "d", *config, *alone)
        self.apply("--drain", "b", *config, *alone)
        self.evenkeel("pause", *alone)

        def seen(*flags):
            nodes = self.as_json("power", "status", *config, *flags)["nodes"]
            # The numbers are timers, which go on.
            return self.closed(*flags), [[value for value in n.values() if type(value) is not int] for n in nodes]

        before = seen(*alone)
        self.assertEqual(before[0], ["b", "e"])
        self.assertEqual(seen(*self.on("a")), before)
        self.assertFalse((self.files.root / "priv/evenkeel").exists())
        self.launch(*AUTO, *config, *self.on("a")).await_role("paused")
        self.assertEqual(seen(*self.on("c")), before)
        other = self.launch(*AUTO, *config, *self.on("c"))
        other.await_role("paused")
        self.evenkeel("resume", *self.on("d"))
        eventually(lambda: other.state()["role"] != "paused", "the end of the pause")

    def test_another_cluster_keeps_its_notes_in_the_journal(self):
        self.given_nodes("ab", name="other")
        self.apply("--drain", "a", *self.on("a"))
        self.assertEqual((self.closed(*self.on("a")), self.closed(*self.on("b"))), (["a"], []))

    def test_nothing_is_planned_while_the_notes_are_out_of_reach(self):
        self.given_nodes("ab")
        self.apply("--drain", "a", *self.on("a"))
        self.assertEqual(json.loads((self.files.root / "priv/evenkeel/closed.json").read_text()), {"a": "maintenance"})
        shutil.rmtree(self.files.root)
        self.evenkeel("plan", *self.on("a"), status=1)
        self.assertIn("pve-cluster", self.errors)

    def test_a_pause_that_is_given_while_the_api_is_down_holds_when_it_is_back(self):
        for shared in (False, True):
            state = self.given_nodes("ab", "aa")
            here, there = (self.on("a"), self.on("b")) if shared else ((), ())
            self.server.before = lambda _: True
            daemon = self.launch(*AUTO, *there, "--proxmox-attempts", "1")
            self.assertIn("could not be told", self.evenkeel("pause", *here, "--proxmox-attempts", "1"))
            self.server.before = lambda _: None
            daemon.await_role("paused")
            daemon.await_rounds()
            self.assertEqual(state.started, [])
            self.evenkeel("resume", *here)
            eventually(lambda state=state: state.started, "a move")
            daemon.process.kill()


if __name__ == "__main__":
    unittest.main()
