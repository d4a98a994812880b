"""The program as a user runs it."""

import json
import os
import pty
import random
import select
import signal
import subprocess
import unittest

import yaml
from program_case import EVENKEEL, ROOT, ProgramCase

EXAMPLES = ROOT / "examples"


class Commands(ProgramCase):
    def setUp(self):
        super().setUp()
        self.dump = self.folder / "cluster.json"
        self.cluster = yaml.safe_load((EXAMPLES / "kubernetes.yaml").read_text())
        self.dump.write_text(json.dumps(self.cluster, indent=4))

    def test_the_demo_ends_with_an_empty_plan(self):
        first, second = self.run_evenkeel("demo").stdout.split("Planning again:")
        self.assertIn("mends", first)
        self.assertIn("no moves;", second)
        self.assertNotIn("\x1b", first)

    def test_every_command_has_examples_in_its_help(self):
        for command in ("demo", "status", "plan", "explain", "check", "snapshot"):
            self.assertIn(f"evenkeel {command}", self.run_evenkeel(command, "--help").stdout.split("Examples:")[1])

    def test_files_and_standard_input_are_merged(self):
        nodes, rest = ([item for item in self.cluster["items"] if (item["kind"] == "Node") == own] for own in (1, 0))
        merged = self.json_of("plan", "-f", self.save("rest", rest), "-f", "-", stdin=json.dumps(nodes))
        self.assertEqual(merged["actions"], self.json_of("plan", "-f", self.dump)["actions"])

    def test_the_detailed_exit_code_tells_whether_there_are_actions(self):
        self.run_evenkeel("plan", "--demo", "--detailed-exitcode", status=2)
        self.run_evenkeel("plan", "--demo", "--detailed-exitcode", "--goal", "mend", "--mend", "none")

    def test_usage_errors_exit_1_and_name_what_is_wrong(self):
        for named, words in {
            "--nope": ["--demo", "--nope"],
            "-f FILE": [],
            "follows -f": ["cluster.json"],
            "absent.json": ["-f", "absent.json"],
            "mend, balance, pack": ["--demo", "--goal", "tidy"],
            "--threshold": ["--demo", "--threshold", "nan"],
            "--max-moves": ["--demo", "--max-moves", "-1"],
            "--allow": ["--demo", "--allow", "never"],
            "node-1": ["--demo", "--drain", "nowhere"],
            "cpu and memory": ["--demo", "--resources", "gpu"],
            "metrics": ["--demo", "--usage", "actual"],
            "--group-by": ["--demo", "--group-by", "rack"],
            "no node matches": ["--demo", "-l", "zone=q"],
            "cannot write": ["--demo", "--out", "absent/plan.json"],
        }.items():
            done = self.run_evenkeel("plan", *words, status=1)
            self.assertIn(named, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_out_never_overwrites_an_input(self):
        before = self.dump.read_text()
        self.run_evenkeel("snapshot", "-f", self.dump, "--out", "./cluster.json", status=1)
        self.assertEqual(self.dump.read_text(), before)

    def test_a_saved_plan_passes_until_the_cluster_changes(self):
        self.run_evenkeel("plan", "-f", self.dump, "--drain", "a", "--allow", "local-storage", "--out", "plan.json")
        self.assertTrue(self.json_of("check", "-f", self.dump, "plan.json")["legal"])
        for item in self.cluster["items"]:
            if item["kind"] == "Node":
                item["spec"] = {"unschedulable": True}
        self.dump.write_text(json.dumps(self.cluster))
        self.assertIn("cordoned", self.run_evenkeel("check", "-f", self.dump, "plan.json", status=1).stdout)
        self.assertIn("there is no", self.run_evenkeel("check", "--demo", "plan.json", status=1).stdout)
        self.assertIn("not a plan", self.run_evenkeel("check", "--demo", self.dump, status=1).stderr)

    def test_a_snapshot_plans_like_its_source_and_holds_no_secret(self):
        snapshot = self.run_evenkeel("snapshot", "-f", self.dump).stdout
        self.assertIn("hunter2", self.dump.read_text())
        self.assertNotIn("hunter2", snapshot)
        self.assertEqual(self.json_of("plan", "-f", "-", stdin=snapshot), self.json_of("plan", "-f", self.dump))

    def test_an_anonymous_snapshot_holds_no_name_or_label_value(self):
        for source, words in (
            (self.dump, ("shop", "web", "east", "cluster.json", '"a"')),
            (EXAMPLES / "proxmox.json", ("pve", "mail", "ntp", "qemu/")),
        ):
            plain = self.run_evenkeel("snapshot", "-f", source).stdout
            anonymous = self.run_evenkeel("snapshot", "-f", source, "--anonymize").stdout
            for word in words:
                self.assertIn(word, plain)
                self.assertNotIn(word, anonymous)

    def test_status_shows_groups_and_takes_a_partial_dump(self):
        (group,) = self.json_of("status", "-f", EXAMPLES / "proxmox.json")["groups"]
        self.assertEqual((len(group["members"]), group["disk_bytes"], group["broken"]), (2, 16 << 30, True))
        for kind in ("Node", "Pod"):
            items = [item for item in self.cluster["items"] if item["kind"] == kind]
            self.assertIn("Status of", self.run_evenkeel("status", "-f", "-", stdin=json.dumps(items)).stdout)

    def test_explain_finds_a_guest_by_its_name(self):
        explanation = self.json_of("explain", "-f", EXAMPLES / "proxmox.json", "mail")
        self.assertIn("locked", explanation["verdict"][0])
        self.assertIn("shop/web-0", self.run_evenkeel("explain", "--demo", "web-", status=1).stderr)
        self.assertIn(
            "nearest name is shop/cache.", self.run_evenkeel("explain", "--demo", "shop/chace", status=1).stderr
        )

    def test_a_per_node_pod_could_go_nowhere(self):
        self.assertEqual(self.json_of("explain", "--demo", "monitoring/agent-0")["possible"], [])

    def endless_search(self):
        """A packing whose bound is out of reach, at an effort that would take hours."""
        rng = random.Random(1)
        rows = []
        for number in range(300):
            place = {"node": f"n{number}", "maxcpu": 100, "mem": rng.randint(20, 45), "cpu": rng.uniform(0.2, 0.45)}
            rows.append({"type": "node", "status": "online", "maxmem": 100, **place})
            rows.append({"type": "qemu", "vmid": number, "status": "running", "maxmem": place["mem"], **place})
        self.dump.write_text(json.dumps(rows))
        return ["plan", "-f", self.dump, "--goal", "pack", "--max-moves", "999", "--effort", "1000"]

    def test_a_time_limit_gives_the_best_plan_so_far(self):
        plan = self.json_of(*self.endless_search(), "--time-limit", "300ms")
        self.assertTrue(plan["summary"]["cut_short"])

    def test_a_terminal_shows_progress_and_ctrl_c_prints_the_plan(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = [EVENKEEL, *self.endless_search(), "-o", "json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
            shown = os.read(screen, 999) if select.select([screen], [], [], 60)[0] else b""
            process.send_signal(signal.SIGINT)
            plan = json.loads(process.communicate()[0])
        self.assertIn(b"Searching", shown)
        self.assertEqual(process.returncode, 0)
        self.assertTrue(plan["actions"])
        self.assertIn("stopped early", plan["findings"][0]["message"])

    def test_a_terminal_shows_progress_while_a_slow_input_is_read(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = [EVENKEEL, "plan", "-f", "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal) as process:
            shown = os.read(screen, 999) if select.select([screen], [], [], 60)[0] else b""
            process.communicate(b"")
        self.assertIn(b"Reading the cluster", shown)
        # The line is cleared before the error about the empty input.
        self.assertIn(b"\r\x1b[Kevenkeel: standard input", os.read(screen, 9999))


if __name__ == "__main__":
    unittest.main()
