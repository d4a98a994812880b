"""Slips of the hand, which must never make it do more than was meant."""

import unittest

from program_case import ProgramCase

OWN = "format: evenkeel.config/1\n"
POOL = (
    "pools:\n- {name: p, keep-closed: 2, idle-time: 0, power-off: true, hooks: {before-close: touch ran},\n"
    "   driver: {type: command, start: touch ran, shut-down: touch ran}}\n"
)


class Slips(ProgramCase):
    def refusal(self, *words):
        return self.run_evenkeel(*words, status=1).stderr

    def test_an_empty_value_is_refused(self):
        for flag in ("--drain", "--relieve", "--selector", "--context", "--kubeconfig", "--proxmox"):
            self.assertIn(f"{flag}: it may not be empty", self.refusal("apply", "--demo", flag, ""))
        self.assertIn("--nodes: it may not be empty", self.refusal("roll", "--demo", "--nodes", ",", "--", "true"))

    def test_the_demo_runs_no_driver_and_no_hook(self):
        self.save("c", OWN + POOL)
        report = self.json_of("apply", "--demo", "--auto-approve", "-c", "c")
        self.assertIn(("power-off", "done"), [(entry["kind"], entry["outcome"]) for entry in report["actions"]])
        self.run_evenkeel("power", "on", "--all", "--demo", "-c", "c")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_that_asks_for_a_dry_run_holds_back_every_command_that_acts(self):
        self.save("c", OWN + "demo: true\ndry-run: true\n" + POOL)
        for words in ("run --once --mode auto", "power on --all", "power off node-6"):
            self.assertIn("c asks for a dry run", self.refusal(*words.split(), "-c", "c"))
        self.run_evenkeel("run", "--once", "-c", "c")

    def test_a_key_that_is_meant_for_one_command_breaks_no_other(self):
        self.save("c", OWN + "demo: true\noutput: markdown\nnodes: [node-1]\n" + POOL)
        self.assertIn("Paused", self.run_evenkeel("pause", "-c", "c", "--state-dir", "state").stdout)
        self.assertIn("Nothing has changed", self.run_evenkeel("pause", "-c", "c").stdout)
        self.assertIn("Told 6 nodes", self.run_evenkeel("power", "on", "--all", "-c", "c").stdout)

    def test_a_context_is_looked_up_in_the_kubeconfig_that_the_file_names(self):
        self.save("own-clusters", {"contexts": [{"name": "ours", "context": {}}]})
        self.save("c", OWN + "kubeconfig: own-clusters\n")
        self.assertIn("ours", self.refusal("status", "-c", "c", "--context", "x"))

    def test_a_plan_does_not_replace_the_configuration(self):
        config = self.save("c", OWN)
        self.assertIn("also an input", self.refusal("plan", "--demo", "-c", "c", "--out", "c"))
        self.assertEqual(config.read_text(), OWN)

    def test_a_time_of_the_week_needs_one_start_and_one_end(self):
        for when, status in (
            ("Mon", 0),
            ("Mon 08:00 for 2h", 0),
            ("Mon 08:00", 1),
            ("Mon 08:00-10:00 14:00-16:00", 1),
            ("Mon 08:00-10:00 for 1h", 1),
            ("Mon for 2h 08:00", 1),
        ):
            self.run_evenkeel("config", "check", self.save("c", OWN + f"act-window: {when}\n"), status=status)

    def test_a_key_that_the_descheduler_would_drop_gets_a_warning(self):
        policy = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "maxNoOfPodsToEvictTotl": 1}
        done = self.run_evenkeel("config", "check", self.save("c", policy | {"profiles": [{"pluginconfig": []}]}))
        self.assertRegex(done.stdout + done.stderr, "(?s)nearest is maxNoOfPodsToEvictTotal.*nearest is pluginConfig")


if __name__ == "__main__":
    unittest.main()
