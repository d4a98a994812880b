"""The simulator, on logs small enough to work out by hand."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"
BUSY, IDLE, OFF, BOOT, STOP = 190.74, 95, 9.75, (151.52, 125.17), (6.1, 101)


def job(submitted, seconds, processors):
    return f"1 {submitted} -1 {seconds} {processors}" + " -1" * 13 + "\n"


class Simulate(unittest.TestCase):
    def simulate(self, log, *flags, pool=None, output="json"):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "log").write_text(log)
        (folder / "c").write_text(json.dumps({"format": "evenkeel.config/1", "pools": [{"name": "p"} | (pool or {})]}))
        command = [EVENKEEL, "simulate", "--trace", "log", "-c", "c", "-o", output, *flags]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=100, check=False)
        return done.stderr or (json.loads(done.stdout) if output == "json" else done.stdout)

    def test_a_usage_trace_is_balanced_once_and_a_passing_spike_moves_nothing(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for number in range(60):
            (folder / f"vm-{number}").write_text("10\n" * 30 + ("60\n" if number == 0 else "10\n") + "10\n" * 9)

        def replay(*flags):
            command = [EVENKEEL, "simulate", "--trace", folder, "--nodes", "6", "-o", "json", *flags]
            done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
            return done.stderr or json.loads(done.stdout)

        whole = replay()
        self.assertLess(whole["balanced"]["mean_spread"], whole["left_alone"]["mean_spread"] / 2)
        self.assertEqual(whole["moves"], replay("--days", "0.1")["moves"])
        self.assertGreater(replay("--smoothing", "1", "--patience", "0")["moves"], whole["moves"])
        (folder / "vm-7").write_text("10\nbusy\n")
        self.assertIn("vm-7:2: this is no percentage", replay())

    def test_tuning_chooses_on_the_earlier_jobs_and_gives_figures_for_the_later(self):
        # Gaps of 20 minutes come first, and then gaps of nearly a day.
        early, late = [job(1500 * at, 300, 1) for at in range(40)], [job(86400 * at, 300, 1) for at in range(1, 21)]
        log = "; MaxProcs: 4\n" + "".join(early + late)
        tuned = self.simulate(log, "--tune")
        self.assertEqual((tuned["tuning"]["jobs"], tuned["jobs"], len(tuned["tuning"]["runs"])), (40, 20, 10))
        settings = [(run["idle_timeout_seconds"], run["spare_nodes"]) for run in tuned["runs"]]
        self.assertEqual(settings[-1], (120, 0))
        self.assertNotIn((7200, 0), settings)
        alone = self.simulate("; MaxProcs: 4\n" + "".join(late), "--idle-timeout", "2m")
        self.assertEqual(tuned["runs"][-1], alone["runs"][0])
        self.assertIn("2 min, 0 spares", self.simulate(log, "--tune", output="html"))
        self.assertIn("longer log", self.simulate("; MaxProcs: 4\n" + early[0], "--tune"))

    def test_no_node_is_woken_for_a_job_that_backfilling_holds_back(self):
        log = "; MaxProcs: 2\n" + job(0, 36000, 1) + job(7200, 60, 2) + job(7300, 72000, 1)
        held, alone = (self.simulate(text)["kwh"] for text in (log, log.replace(" 7300 ", " 36100 ")))
        self.assertAlmostEqual(held, alone, 2)

    def test_a_gap_is_slept_through_at_the_price_of_a_boot(self):
        result = self.simulate("; MaxProcs: 1\n" + job(0, 3600, 1) + job(5, 0, 1) + job(36000, 3600, 1))
        self.assertAlmostEqual(result["always_on_kwh"], (2 * BUSY + 9 * IDLE) / 1000)
        joules = 7200 * BUSY + 1800 * IDLE + STOP[0] * STOP[1] + (32400 - 1800 - STOP[0]) * OFF + BOOT[0] * BOOT[1]
        self.assertAlmostEqual(result["kwh"], joules / 3.6e6, 4)
        self.assertAlmostEqual(result["added_wait_seconds"], BOOT[0] / 2, 2)
        self.assertEqual((result["boots"], result["jobs"]), (1, 2))

    def test_backfilling_never_delays_the_first_job(self):
        log = job(0, 100, 1) + job(0, 100, 2) + job(0, 500, 1) + job(0, 50, 1)
        self.assertEqual(self.simulate(log, "--nodes", "2")["always_on_wait_seconds"], (100 + 200) / 4)

    def test_the_configuration_adds_spares_and_schedules(self):
        log = job(0, 60, 1) + job(36000, 60, 1)
        self.assertEqual(self.simulate(log, "--nodes", "4", pool={"spare-nodes": 1})["added_wait_seconds"], 0)
        mornings = {"schedules": [{"when": "Mon 09:00-12:00 UTC", "min": 3}]}
        result = self.simulate(log, "--nodes", "4", pool=mornings)
        self.assertEqual((result["added_wait_seconds"], result["boots"]), (0, 3))
        self.assertIn("Raise its max", self.simulate(job(0, 60, 1) + job(9000, 60, 2), "--nodes", "2", pool={"max": 1}))

    def test_several_timeouts_give_a_table_and_plots(self):
        flags = (job(0, 60, 1) + job(36000, 60, 1), "--nodes", "2", "--idle-timeout", "5m,1h")
        saved = [run["energy_saved_percent"] for run in self.simulate(*flags)["runs"]]
        self.assertGreater(saved[0], saved[1])
        self.assertEqual(self.simulate(*flags, output="html").count('<svg class="plot"'), 2)

    def test_accounting_logs_of_every_form_give_what_their_workload_log_gives(self):
        wanted = self.simulate(job(0, 3600, 2) + job(36000, 60, 1), "--nodes", "2")
        day = "2026-01-05T"
        rows = [
            ("AllocCPUS", "End", "JobID", "Start", "Submit"),
            ("2", day + "01:00:00", "1", day + "00:00:00", day + "00:00:00"),
            ("2", day + "01:00:00", "1.batch", day + "00:00:00", day + "00:00:00"),
            ("1", day + "10:31:00", "2_7", day + "10:30:00", day + "10:00:00"),
            ("1", "Unknown", "3", "None", day + "11:00:00"),
        ]
        logs = [
            "".join(gap.join(row) + end for row in rows) for gap, end in (("|", "|\n"), ("\t", "\r\n"), ("::", "\n"))
        ]
        logs.append("\ufeff" + "".join('"' + '";"'.join(row) + '"\r\n' for row in rows))
        logs.append("Jobs from the start of January\nsep=|\n\n" + logs[0])
        ruled = [rows[0], ["-" * 19] * 5, *rows[1:]]
        logs.append("".join("".join(f"{cell:>19} " for cell in row) + "\n" for row in ruled))
        line = "all.q:n1:g:u:job:1:sge:0:{0}:{0}:{1}" + ":0" * 23 + ":{2}" + ":0" * 6 + ":{3}:0:0:0\n"
        ended = ((1000, 4600, 2, "NONE"), (1000, 4600, 1, "1.n1"), (37000, 37060, 1, "NONE"), (0, 0, 1, "NONE"))
        logs.append("# Version: 8.1.9\n" + "".join(line.format(*fields) for fields in ended))
        for log in logs:
            result = self.simulate(log, "--nodes", "2")
            self.assertIsInstance(result, dict, log)
            for key in ("jobs", "boots", "kwh", "added_wait_seconds"):
                self.assertAlmostEqual(result[key], wanted[key], 3, log)
        self.assertIn("log:1: columns are missing. Run: sacct", self.simulate("JobID|State\n1|FAILED\n"))
        self.assertIn('log:2: "May" is not a time', self.simulate("Submit|NCPUS|Elapsed\nMay|1|00:01\n"))

    def test_sizes_come_from_the_cluster_and_jobs_share_a_node(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        nodes = [{"name": name, "cpus": 8, "up": True, "busy": False} for name in "ab"]
        listing = json.dumps({"format": "evenkeel.batch/1", "name": "c", "nodes": nodes, "jobs": []})
        (folder / "c").write_text(json.dumps({"format": "evenkeel.config/1", "batch": {"read": ["echo", listing]}}))
        command = [EVENKEEL, "snapshot", "-c", folder / "c", "--state-dir", folder]
        (folder / "snapshot").write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
        log = "Submit|NCPUS|Elapsed\n" + "2026-01-05T00:00:00|2|01:00:00\n" * 2
        result = self.simulate(log, "-f", folder / "snapshot", "--idle-timeout", "0")
        self.assertAlmostEqual(result["always_on_kwh"], ((BUSY + IDLE) / 2 + IDLE) / 1000)
        joules = 3600 * (BUSY + IDLE) / 2 + STOP[0] * STOP[1] + (3600 - STOP[0]) * OFF
        self.assertAlmostEqual(result["kwh"], joules / 3.6e6, 4)

    def test_a_bad_line_is_named(self):
        self.assertIn("log:2: a job has 18 fields", self.simulate(job(0, 1, 1) + "2 3 4\n", "--nodes", "1"))
        self.assertIn("--nodes", self.simulate(job(0, 1, 1)))


if __name__ == "__main__":
    unittest.main()
