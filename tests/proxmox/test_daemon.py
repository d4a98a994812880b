"""The daemon and its server, on the stand-in for Proxmox VE."""

import json
import re
import shutil
import signal
import socket
import ssl
import subprocess
import time
import unittest

from cluster_state import GIB
from daemon_case import AUTO, DaemonCase, eventually
from proxmox_case import ROOT


class Daemon(DaemonCase):
    def test_it_observes_until_a_reload_lets_it_act_and_a_bad_file_changes_nothing(self):
        state = self.given("ab", "aa")
        supervisor = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        supervisor.bind(str(self.folder / "notify"))
        supervisor.settimeout(60)
        self.environment["NOTIFY_SOCKET"] = supervisor.getsockname()
        daemon = self.launch("-c", self.save("c", "format: evenkeel.config/1"))
        self.assertEqual({supervisor.recv(99) for _ in range(2)}, {b"READY=1", b"WATCHDOG=1"})
        self.save("c", "format: evenkeel.config/1\nmode: auto\nmax-move: 3")
        daemon.process.send_signal(signal.SIGHUP)
        eventually(lambda: any("max-moves" in line.get("cause", "") for line in daemon.log), "a complaint")
        daemon.await_rounds()
        self.assertEqual((state.started, json.loads(daemon.get("/api/v1/plan")[1])["summary"]["moves"]), ([], 1))
        self.save("c", "format: evenkeel.config/1\nmode: auto")
        daemon.process.send_signal(signal.SIGHUP)
        eventually(lambda: state.started, "a move")
        daemon.await_rounds()
        self.assertEqual((sorted(state.homes()), len(state.started)), (["a", "b"], 1))
        daemon.process.terminate()
        self.assertEqual(daemon.process.wait(60), 0)

    def test_pause_a_window_and_the_ha_master_each_stop_all_action(self):
        state = self.given("ab", "aa")
        other_day = time.strftime("%a", time.localtime(time.time() + 3 * 86400))
        for role, *flags in (
            ("waiting", "--act-window", other_day),
            ("standing-by", "--only-on-ha-master", "--own-node", "b"),
        ):
            self.launch(*AUTO, *flags).await_role(role)
        self.evenkeel("pause")
        daemon = self.launch(*AUTO, "--only-on-ha-master", "--own-node", "a")
        daemon.await_role("paused")
        daemon.await_rounds()
        self.assertEqual(state.started, [])
        self.evenkeel("resume")
        eventually(lambda: state.started, "a move")

    def test_failures_that_spread_pause_it_for_good_only_if_they_stop_guests(self):
        for fate, tries, words in (("abort", 5, "paused itself for 60 min,"), ("stops", 3, "paused itself,")):
            state = self.given("ab", "a" * 12, memory=4 * GIB)
            state.fates = dict.fromkeys(state.guests, fate)
            daemon = self.launch(*AUTO, "--max-moves", "1")
            daemon.await_role("paused")
            self.assertIn(words, daemon.state()["why"])
            self.assertEqual((len(state.started), len({vmid for vmid, *_ in state.started})), (tries, tries))
            daemon.process.kill()

    def test_patience_does_not_cost_a_long_interval(self):
        state = self.given("ab", "aa")
        self.launch(*AUTO, "--interval", "12h", "--patience", "1s")
        eventually(lambda: state.started, "a move")

    def test_a_second_copy_stands_by_and_takes_over_a_killed_ones_migration(self):
        state = self.given("ab", "aa")
        state.task_seconds = 3
        first = self.launch(*AUTO)
        eventually(lambda: state.started, "a move")
        second = self.launch(*AUTO)
        second.await_role("standing-by")
        first.process.kill()
        second.await_role("acting")
        second.await_rounds()
        (entry,) = json.loads(second.get("/api/v1/history")[1])["actions"]
        self.assertEqual((entry["outcome"], len(state.started)), ("done", 1))

    def test_a_boot_that_lingers_holds_up_no_round(self):
        state = self.given("abcde")
        state.boot_seconds = 4
        config = self.save(
            "c", "format: evenkeel.config/1\npools: [{name: p, nodes: [e], idle-time: 0, power-off: true}]"
        )
        daemon = self.launch(*AUTO, "-c", config)
        eventually(
            lambda: "power-off" in daemon.get("/api/v1/history")[1] and not state.nodes["e"].online, "e to go off"
        )
        self.evenkeel("power", "reserve", "--nodes", "5", "--for", "1h", "-c", config)
        eventually(lambda: 'evenkeel_nodes{power="booting"} 1' in daemon.get("/metrics")[1], "a round during the boot")
        eventually(lambda: 'kind="power-on",outcome="done"} 1' in daemon.get("/metrics")[1], "the boot")
        self.assertEqual(sum(call.endswith("/wakeonlan") for call in self.server.calls), 1)

    def test_a_pause_holds_back_the_rest_of_a_boot_that_lingers(self):
        state = self.given("abcde")
        pool = "{name: p, nodes: [e], idle-time: 0, power-off: true, hooks: {after-on: touch woken}}"
        config = self.save("c", f"format: evenkeel.config/1\npools: [{pool}]")
        self.apply("-c", config)
        self.evenkeel("power", "reserve", "--nodes", "5", "--for", "1h", "-c", config)
        state.boot_seconds = 6
        self.launch("--mode", "auto", "--interval", "1h", "-c", config)
        eventually(lambda: any(call.endswith("/wakeonlan") for call in self.server.calls), "the order")
        self.evenkeel("pause")
        eventually(lambda: self.as_json("status") and state.nodes["e"].online, "the boot")
        time.sleep(4)
        self.assertFalse((self.folder / "woken").exists())
        self.evenkeel("resume")
        eventually((self.folder / "woken").exists, "the hook")

    def test_each_round_that_changes_something_sends_one_notice_and_a_dead_receiver_delays_none(self):
        state = self.given("abc", "aaa")
        receiver = self.receiver()
        mute = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        slack = self.save("slack", f"http://127.0.0.1:{receiver.server_port}/T0/s3cret\n")
        daemon = self.launch(
            *AUTO,
            "--slack-url-file",
            slack,
            "--webhook-url-file",
            self.save("w", f"http://127.0.0.1:{mute.getsockname()[1]}"),
        )
        path, notice = receiver.notices.get(timeout=60)
        self.assertEqual((path, notice["text"].count(": done"), len(state.started)), ("/T0/s3cret", 2, 2))
        daemon.await_rounds()
        self.assertTrue(receiver.notices.empty())
        self.assertNotIn("s3cret", str(daemon.log))

    def test_the_server_guards_all_but_health_and_metrics(self):
        self.given("ab", "a")
        self.evenkeel("run", "--listen", "0.0.0.0:0", status=1)
        self.assertIn("--listen-token-file", self.errors)
        daemon = self.launch()
        daemon.await_role("observing")
        self.assertEqual([daemon.get("/", *rest)[0] for rest in ((), ("POST", "x"), ("GET", "x"))], [200, 405, 413])
        self.assertEqual(
            (daemon.get("/", Host="evil.example")[0], daemon.get("/", Padding="x" * 40_000)[0]), (403, 431)
        )
        promtool = shutil.which("promtool")
        subprocess.run([promtool, "check", "metrics"], input=daemon.get("/metrics")[1], text=True, check=True)
        subprocess.run([promtool, "check", "rules", ROOT / "deploy/alerts.yaml"], check=True, capture_output=True)
        for name in re.findall(
            r"evenkeel_\w+", (ROOT / "deploy/alerts.yaml").read_text() + (ROOT / "deploy/grafana.json").read_text()
        ):
            self.assertIn(f"# TYPE {name} ", daemon.get("/metrics")[1])

        tls = ("--tls-cert", self.server.certificate, "--tls-key", self.folder / "pve.key")
        guarded = self.launch("--listen-token-file", self.save("token", "sesame\n"), *tls)
        trust = ssl.create_default_context(cafile=self.server.certificate)
        paths = ("/healthz", "/metrics", "/", "/api/v1/state")
        self.assertEqual(
            [guarded.get(path, trust=trust, Authorization="Bearer sesam")[0] for path in paths], [200, 200, 401, 401]
        )
        self.assertEqual(guarded.get("/", trust=trust, Authorization="Bearer sesame")[0], 200)


if __name__ == "__main__":
    unittest.main()
