"""A clues2.cfg with its conf.d and host file is read as one power pool."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from slurm_case import EVENKEEL

MAIN = """[general]
CONFIG_DIR=conf.d
CLUES_SECRET_TOKEN=s3cret-token
DISABLED_HOSTS=n3
LRMS_CLASS=cluesplugins.{manager}
POWERMANAGER_CLASS=cluesplugins.ipmi
[monitoring]
MAX_WAIT_POWERON=420
[scheduling]
PERIOD_SCHEDULE=5
MAX_BOOTING_NODES=0
SCHEDULER_CLASSES=clueslib.schedulers.CLUES_Scheduler_PowOff_IDLE,
  clueslib.schedulers.CLUES_Scheduler_PowOn_Free
IDLE_TIME=1800
EXTRA_NODES_FREE = 2
RETRIES_POWER_ON=7
"""
PLUGIN = """[scheduling]
idle_time={idle}
[IPMI]
IPMI_CMDLINE_POWON=./bmc '%%a' %%h power on
IPMI_CMDLINE_POWOFF=./bmc '%%a' %%h power soft ; true
[hooks]
WORKING_FOLDER={folder}
PRE_POWERON=bmc
"""
BMC = '#!/bin/sh\necho "$*" >>calls; echo "Chassis Power is off"; test $# != 1\n'


class Clues(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "conf.d").mkdir()
        (self.folder / "conf.d/unused.cfg-example").write_text("not read")
        (self.folder / "ipmi.hosts").write_text("# BMCs\n192.0.2.1 n1\n192.0.2.2\tn2 # new\n192.0.2.3 n3\n")
        (self.folder / "bmc").write_text(BMC)
        (self.folder / "bmc").chmod(0o700)

    def convert(self, manager="slurm", idle="900", status=0, saved=lambda text: text):
        (self.folder / "clues2.cfg").write_bytes(saved(MAIN.format(manager=manager)).encode())
        (self.folder / "conf.d/ipmi.cfg").write_text(PLUGIN.format(idle=idle, folder=self.folder))
        return self.evenkeel("config", "import", "clues2.cfg", status=status)

    def evenkeel(self, *words, status=0):
        words = [os.path.abspath(EVENKEEL), *words]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("s3cret", done.stdout + done.stderr)
        return done.stdout, " ".join(done.stderr.split())

    def test_keys_are_honoured_or_named(self):
        text, warnings = self.convert()
        config = yaml.safe_load(text)
        (pool,) = config["pools"]
        self.assertEqual((config["slurm"], config["interval"], pool["nodes"]), (True, 5, ["n1", "n2"]))
        keys = ("power-off", "idle-time", "spare-nodes", "boot-timeout", "max-booting")
        self.assertEqual([pool.get(key) for key in keys], [True, 900, 2, 420, None])
        self.assertIn("clues2.cfg:3: CLUES_SECRET_TOKEN is left out", warnings)
        self.assertIn("RETRIES_POWER_ON is left out: a node is tried three times", warnings)
        (self.folder / "evenkeel.yaml").write_text(text)
        self.assertIn("with 0 warnings", self.evenkeel("config", "check", "evenkeel.yaml")[0])
        self.assertEqual(self.convert(saved=lambda text: "\ufeff" + text.replace("\n", "\r\n"))[0], text)

        hook = [word.replace("{node}", "n2") for word in pool["hooks"]["before-on"]]
        commands = [*(pool["machines"]["n2"][key] for key in ("start", "shut-down", "status")), hook]
        ends = [subprocess.run(words, cwd=self.folder, capture_output=True, check=False) for words in commands]
        self.assertEqual([end.returncode for end in ends], [0, 0, 2, 0])
        calls = [f"192.0.2.2 n2 power {order}" for order in ("on", "soft", "status")]
        self.assertEqual((self.folder / "calls").read_text().splitlines(), [*calls, "n2"])

    def test_each_manager_is_chosen_or_refused(self):
        self.assertTrue(yaml.safe_load(self.convert("sge")[0])["gridengine"])
        self.assertEqual(yaml.safe_load(self.convert("pbs")[0])["batch"]["read"], ["evenkeel-pbs", "read"])
        nomad = '\n[NOMAD]\nNOMAD_SERVER="http://127.0.0.1:1"\nNOMAD_ACL_TOKEN=s3cret\n'
        converted, warnings = self.convert("nomad", saved=lambda text: text + nomad * ("[general]" in text))
        self.assertEqual(yaml.safe_load(converted)["nomad"], "http://127.0.0.1:1")
        self.assertIn("NOMAD_ACL_TOKEN is left out", warnings)
        self.assertIn("clues2.cfg:5: LRMS_CLASS: evenkeel has no counterpart", self.convert("mesos", status=1)[1])

    def test_mistakes_are_named_where_they_stand(self):
        self.assertIn("ipmi.cfg:2: idle_time", self.convert(idle="soon", status=1)[1])
        self.assertIn("clues2.cfg:17: write each line", self.convert(status=1, saved=lambda text: text + "oops\n")[1])
        (self.folder / "ipmi.hosts").write_text("192.0.2.1 n1;true\n")
        self.assertIn("is not an address and a host name", self.convert(status=1)[1])


if __name__ == "__main__":
    unittest.main()
