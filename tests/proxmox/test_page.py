"""The daemon's page, as a browser shows it."""

import contextlib
import re
import sqlite3
import subprocess
import unittest

from daemon_case import DaemonCase

WORDS = {
    "move": "shop/web here → there",
    "evict": "evict shop/web from here",
    "grow": "grow there by 3",
    "close": "close there (spare)",
    "open": "open there",
    "power-on": "power-on there",
    "power-off": "power-off there",
}


class Page(DaemonCase):
    def shown_by(self, daemon):
        flags = ["--headless", "--disable-gpu", "--no-sandbox", "--no-first-run", "--disable-background-networking"]
        flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        flags += ["--no-proxy-server", f"--user-data-dir={self.folder}/browser", "--virtual-time-budget=1500"]
        command = ["chromium", *flags, "--dump-dom", f"http://127.0.0.1:{daemon.port}/"]
        return subprocess.run(command, capture_output=True, text=True, timeout=200, check=True).stdout

    def test_it_has_words_for_every_kind_of_action(self):
        self.given("ab", "aa")
        self.apply("--state-dir", "state")
        with contextlib.closing(sqlite3.connect(self.folder / "state/journal.sqlite")) as journal, journal:
            journal.executemany(
                "INSERT INTO steps (run, wave, kind, workload, source, node, reason, outcome, begun, spare, count) "
                "VALUES (1, 1, ?, 'shop/web', 'here', 'there', 'why', 'done', 1, ?, 3)",
                [(kind, kind == "close") for kind in WORDS],
            )
        daemon = self.launch("--state-dir", "state")
        daemon.await_rounds(1)
        # The metrics list every kind that the program knows, so a new one fails here until it has words.
        kinds = re.findall(r'evenkeel_actions_total\{kind="([^"]+)"', daemon.get("/metrics")[1])
        self.assertEqual(set(kinds), set(WORDS))
        page = self.shown_by(daemon)
        for words in WORDS.values():
            self.assertIn(f"<td>{words}: why</td>", page)
        self.assertNotRegex(page, r"undefined|null|NaN|Invalid Date")


if __name__ == "__main__":
    unittest.main()
