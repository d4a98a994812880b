"""The daemon, left alone with a cluster for days of virtual time.

The suite runs three days. EVENKEEL_SOAK_DAYS=30 runs a month, and EVENKEEL_SOAK_SEED chooses another history. The seed
decides the loads and the incidents, but not how they interleave with the daemon's calls.
"""

import glob
import json
import os
import signal
import sys
import time
import unittest
from collections import Counter
from unittest import mock

import stand_in
from daemon_case import AUTO, DaemonCase, Running
from soak_world import HOUR, NODES, STUBBORN, World

DAYS = int(os.environ.get("EVENKEEL_SOAK_DAYS", "3"))
SEED = int(os.environ.get("EVENKEEL_SOAK_SEED", "1"))
POOL = {"name": "p", "idle-time": "1h", "power-off": True, "also-stop": ["e", "f"], "shrink": "move"}
POOL |= {"band": [25, 32, 45], "min": 5}


class Soak(DaemonCase):
    def fake_the_clocks(self):
        """The daemon and the stand-in both run at the real pace, and both skip ahead together."""
        (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self.environment |= {"LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(self.save("clock", "+0"))}
        self.environment["FAKETIME_NO_CACHE"] = "1"
        self.skipped, real_time, new_task = 0, time.time, self.state.new_task
        self.enterContext(mock.patch("time.time", lambda: real_time() + self.skipped))

        def dated_task(*words):
            task = new_task(*words)
            task.started = time.time()
            return task

        self.state.new_task = dated_task

    def skip(self, seconds):
        with self.server.lock:
            self.skipped += seconds
            self.save("draft", f"+{self.skipped}").rename(self.folder / "clock")

    def configure(self, world):
        """Returns whether that has changed the file."""
        text = json.dumps({"format": "evenkeel.config/1", "pools": [POOL]} | world.orders)
        path = self.folder / "config"
        return (not path.exists() or path.read_text() != text) and bool(path.write_text(text))

    def start_daemon(self):
        flags = ("-c", "config", "--interval", "59m", "--smoothing", "0.5", "--log-format", "json", "--effort", "0.05")
        return Running(self.start("run", "--listen", "127.0.0.1:0", *AUTO, *flags))

    def await_round(self, daemon, rounds):
        """A round that waits for something is helped along, in ever longer steps."""
        deadline, calls, step = time.monotonic() + 300, 0, 1
        while (state := daemon.state())["rounds"] <= rounds:
            self.assertLess(time.monotonic(), deadline, f"the round does not end: {daemon.log[-5:]}")
            time.sleep(0.05)
            if calls == (calls := len(self.server.calls)):
                step = min(1.2 * step, 50)
                self.skip(round(step))
        return state

    def test_it_does_no_harm_and_needs_nobody(self):
        state = self.given(NODES)
        hosts = ",".join(self.server.address_of(node) for node in "ba")
        self.source = ["--proxmox", hosts, "--proxmox-fingerprint", self.server.fingerprint, "--settle", "0"]
        self.source += ["--proxmox-retry-wait", "0"]
        self.fake_the_clocks()
        with self.server.lock:
            world = World(state, self.server, self.folder, SEED)
            world.pass_hour(0)
        self.source += ["--proxmox-ha-manager", world.ha.install()]
        self.configure(world)
        daemon = self.start_daemon()
        shown = self.await_round(daemon, 0)
        for hour in range(1, 24 * DAYS + 6):
            with self.server.lock:
                state.advance()
                world.pass_hour(hour, calm=hour >= 24 * DAYS)
                stand_in.EXCHANGES.clear()
                rounds = daemon.state()["rounds"]
            reloads = self.configure(world)
            self.skip(HOUR)
            if hour % 31 == 0:
                daemon.process.kill()
                daemon.process.wait()
                daemon, rounds = self.start_daemon(), 0
            elif reloads:
                daemon.process.send_signal(signal.SIGHUP)
            shown = self.await_round(daemon, rounds)
            self.assertNotIn("paused itself,", shown["why"])
            self.assertEqual(world.faults, [], f"in hour {hour}")

        print(
            f"{DAYS} days: {len(world.seen)} incidents, {len(world.requests)} migrations asked for, "
            f"{len(world.ha.moves)} by HA, {len(world.stops)} nodes stopped, {len(self.server.calls)} calls",
            file=sys.stderr,
        )
        self.assertEqual(shown["role"], "acting")
        self.assertEqual([guest.vmid for guest in state.guests.values() if not guest.running], [])
        self.assertEqual([guest.vmid for guest in state.guests.values() if not state.nodes[guest.node].online], [])
        self.assertEqual((state.left_down, state.powered_down_with_guests), ([], []))
        self.assertLessEqual(max(self.counts(world, 24, lambda request: request[1]).values()), 12)
        # No drain lasts half a day, and the next one of that node is further off than that.
        drains = self.counts(world, 10, lambda request: request[3] and request[1] != STUBBORN and request[1:3])
        self.assertEqual(max(count for key, count in drains.items() if key), 2)
        self.assertEqual(len(set(world.seen)), 6)
        self.assertGreater(min(len(world.stops), len(world.ha.moves), len(world.ha.orders)), 0)

    @staticmethod
    def counts(world, hours, key):
        """By key, the most requests for a migration within so many hours."""
        most = Counter()
        for first, *_ in world.requests:
            most |= Counter(key(request) for request in world.requests if 0 <= request[0] - first < hours)
        return most


if __name__ == "__main__":
    unittest.main()
