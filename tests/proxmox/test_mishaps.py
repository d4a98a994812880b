"""A full disk, a journal that cannot be used, a closed pipe, a clock that jumps; and where secrets go."""

import contextlib
import glob
import json
import os
import resource
import sqlite3
import subprocess
import time
import unittest

from daemon_case import AUTO, DaemonCase, eventually
from proxmox_case import EVENKEEL, ROOT
from stand_in import PASSWORD, TOKEN

SAVED = ROOT / "tests/end_to_end/saved"


class Mishaps(DaemonCase):
    def setUp(self):
        self.given("abc", "aaa")
        self.journal = self.folder / ".local/state/evenkeel/journal.sqlite"

    def fail_with(self, *words, room=resource.RLIM_INFINITY, stdout=subprocess.PIPE):
        """`room` is how large a file may grow."""
        done = subprocess.run(
            [EVENKEEL, *words, *self.source],
            env=self.environment,
            cwd=self.folder,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr

    def test_a_full_disk_keeps_the_old_file_and_moves_nothing_unrecorded(self):
        old = self.save("plan.json", "old")
        self.assertRegex(self.fail_with("plan", "--out", old, room=99), "plan.json: cannot write it.*free space")
        self.assertEqual((old.read_text(), list(self.folder.glob("*.tmp"))), ("old", []))
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.fail_with("plan", stdout=full))
        self.apply("--max-moves", "1")
        history = self.as_json("history")
        self.assertRegex(self.fail_with("apply", "--auto-approve", room=999), "journal.sqlite: .*free space")
        self.assertEqual((self.as_json("history"), len(self.state.started)), (history, 1))

    def test_a_journal_that_cannot_be_used_is_named_and_left_as_it_is(self):
        self.apply("--max-moves", "1")
        sound = self.journal.read_bytes()
        # Permissions do not bind root. SQLite also only reads a file whose 19th byte is above 2.
        for cause, content in (
            ("readonly.*permissions", sound[:18] + b"\3" + sound[19:]),
            ("not a database.*move it aside", b"x" * 9999),
            ("malformed.*move it aside", sound[:4096] + b"\xff" * (len(sound) - 4096)),
            ("version 99, which needs a newer evenkeel", sound[:63] + bytes([99]) + sound[64:]),
        ):
            with self.subTest(cause):
                self.journal.write_bytes(content)
                self.assertRegex(self.fail_with("apply", "--auto-approve"), "journal.sqlite: .*" + cause)
                self.assertEqual((self.journal.read_bytes(), len(self.state.started)), (content, 1))

    def test_a_journal_of_version_1_opens_whole(self):
        self.journal.parent.mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(self.journal)) as database:
            database.executescript((SAVED / "journal-1.sql").read_text())
        then = json.loads((SAVED / "history-1.json").read_text())["actions"]
        for old, new in zip(then, self.as_json("history")["actions"], strict=True):
            self.assertEqual(new | old, new)
        self.assertEqual([node["name"] for node in self.as_json("history", "--energy")["nodes"]], ["c"])
        self.assertEqual([node["open"] for node in self.as_json("status")["nodes"]], [False, True, False])
        self.launch(*AUTO).await_role("paused")

    def test_a_journal_of_version_2_opens_whole(self):
        self.journal.parent.mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(self.journal)) as database:
            database.executescript((SAVED / "journal-2.sql").read_text())
            # The trends show only the last month.
            database.execute("UPDATE samples SET time = ? / step * step - 2 * step", (int(time.time()),))
            database.commit()
        then, now = json.loads((SAVED / "history-2.json").read_text()), self.as_json("history")
        for kind in ("actions", "decisions"):
            for old, new in zip(then[kind], now[kind], strict=True):
                self.assertEqual(new | old, new)
        held = self.as_json("approve", "--dry-run")
        self.assertEqual((held["id"], held["actions"][0]["workload"]), ("01bbd8451a3a6ef4", "qemu/200"))
        daemon = self.launch()
        daemon.await_rounds()
        (moves,) = (own["values"] for own in daemon.read("series")["series"] if own["name"] == "moves")
        self.assertEqual(sum(filter(None, moves)), 1)

    def test_a_closed_pipe_is_reported_and_the_saved_plan_is_whole(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertIn("pipe was closed", self.fail_with("plan", "--out", "plan.json", stdout=writer))
        self.assertIn("pipe was closed", self.fail_with("apply", "plan.json", "--auto-approve", stdout=writer))
        self.assertEqual(self.state.started, [])
        run = self.start("apply", "plan.json", "--auto-approve")
        self.server.before = self.once("POST /migrate", lambda: run.stdout.close() or run.stderr.close())
        run.wait(200)
        self.assertEqual([action["outcome"] for action in self.as_json("history")["actions"]], ["done", "done"])

    def fake_the_clock(self):
        (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self.environment |= {"LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(self.save("clock", "+0"))}
        self.environment |= {"FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}

    def jump(self, offset):
        self.save("draft", offset).rename(self.folder / "clock")

    def test_when_the_clock_jumps_schedules_follow_it_and_timers_do_not(self):
        self.fake_the_clock()
        later = time.strftime("%a UTC", time.gmtime(time.time() + 2 * 86400))
        daemon = self.launch(*AUTO, "--act-window", later, "--patience", "1h")
        daemon.await_role("waiting")
        self.jump("+2d")
        daemon.await_role("acting")
        eventually(lambda: any("clock has jumped ahead" in str(line) for line in daemon.log), "a warning")
        daemon.await_rounds()
        self.assertEqual(self.state.started, [])

    def test_a_run_starts_no_more_moves_once_its_window_has_closed(self):
        self.fake_the_clock()
        self.state.task_seconds = 5
        self.server.before = self.once("POST /migrate", lambda: self.jump("+2d"))
        today = ",".join(time.strftime("%a", time.gmtime(time.time() + ahead)) for ahead in (0, 86400))
        self.launch(*AUTO, "--act-window", today + " UTC", "--parallel", "1").await_role("waiting")
        self.assertEqual(len(self.state.started), 1)

    def test_no_secret_reaches_a_log_a_file_or_the_page(self):
        hidden = [TOKEN.split("=")[1], PASSWORD, "bmc-s3cret", "hook-s3cret", "url-s3cret"]
        del self.environment["EVENKEEL_PROXMOX_TOKEN"]
        driver = {"type": "redfish", "address": "https://127.0.0.1:1/{node}", "user": "u", "password": "bmc-s3cret"}
        config = {"format": "evenkeel.config/1", "proxmox-token": TOKEN, "proxmox-password": PASSWORD}
        config |= {"slack-url": "http://127.0.0.1:1/hook-s3cret", "webhook-url": "http://u:url-s3cret@127.0.0.1:1/"}
        config |= {"pools": [{"name": "p", "power-off": True, "driver": driver}]}
        self.source += ["-c", self.save("config", json.dumps(config))]
        seen = [self.evenkeel("plan")]
        for words in ("plan -o json", "plan -o html", "snapshot", "status", "explain a", "power status", "doctor"):
            seen += self.start(*words.split()).communicate(timeout=200)
        daemon = self.launch(*AUTO, "--log-level", "debug")
        eventually(lambda: sum("notice" in str(line) for line in daemon.log) >= 2, "both notices to fail")
        routes = ("state", "plan", "history", "energy", "explain?name=a")
        seen += [daemon.get(path)[1] for path in ("/", "/metrics", *(f"/api/v1/{route}" for route in routes))]
        seen += [str(daemon.log), self.journal.read_text("latin-1")]
        for mistake in (f"proxmox-token: [{hidden[0]}, x]", f"proxmox-tokn: {TOKEN}", f"slack-url: '{hidden[3]}"):
            self.evenkeel("config", "check", self.save("bad", "format: evenkeel.config/1\n" + mistake), status=1)
            seen.append(self.errors)
        self.assertTrue(self.state.started)
        self.assertEqual([secret for secret in hidden if secret in "".join(seen)], [])


if __name__ == "__main__":
    unittest.main()
