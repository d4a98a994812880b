"""A real Grid Engine with hosts of mixed kinds. A stand ends only with its namespaces, so all tests share one.

EVENKEEL_REQUESTS says how many seeded random requests to try, and EVENKEEL_SEED which.
"""

import json
import os
import random
import subprocess
import sys
import time
import unittest
import xml.etree.ElementTree as ET

from gridengine_stand import PROGRAMS, GridEngineStand, eventually, run
from slurm_case import EVENKEEL
from slurm_stand import enter_namespaces

HOSTS = {
    "n1": "rack=r1,scratch=10G",
    "n2": "rack=r2,scratch=10G,whole=true",
    "n3": "rack=r2,scratch=100G,gpu=2,slots=6",
    "n4": "rack=r3,gpu=4,whole=true,seat=1",
    "n5": "rack=r1,paid=true",
}
COMPLEXES = """rack rack RESTRING == YES NO NONE 0
scratch scratch MEMORY <= YES YES 0 0
gpu gpu INT <= YES YES 0 0
seat seat INT <= YES JOB 0 0
licence licence INT <= YES JOB 0 0
whole whole BOOL EXCL YES YES 0 0
paid paid BOOL == FORCED NO 0 0
"""
SIZES = """; ; -t 1-3; -t 1-9:2; -pe smp 3; -pe smp 6; -pe smp 8; -pe mpi 3; -pe mpi 10; -pe mpi 20; -pe pairs 4;
-pe pairs 6; -pe spread 2; -pe *p* 5"""
OPTIONS = (
    "-l gpu=1; -l gpu=3; -l gpu=0; -l scratch=3G; -l scratch=40G; -l seat=1; -l licence=1; -l mem_free=100M",
    "-l rack=r2; -l rack=r1|r3; -l rack=!r1; -l h=n4; -l h=n2|n3; -l paid; -l whole; -l arch=lx-*",
    "-q short.q; -q all.q; -q *@@big; -q all.q@n2,short.q@n3; -l h_rt=300; -l h_rt=2:0:0; -masterq all.q@n3",
)


def random_request(chance):
    picked = [SIZES, *(options for options in OPTIONS if chance.random() < 0.45)]
    return " ".join(chance.choice(options.split(";")).strip() for options in picked).strip()


def submit(request):
    words = ["qsub", "-b", "y", "-o", "/dev/null", "-j", "y", *request.split(), "sleep", "900"]
    return subprocess.run(words, check=False, capture_output=True).returncode == 0


def hosts_in_use():
    """Empty until everything in the queue runs."""
    listing = ET.fromstring(run("qstat", "-f", "-xml"))
    if listing.find("job_info/job_list") is not None:
        return set()
    queues = listing.iter("Queue-List")
    return {queue.findtext("name").partition("@")[2] for queue in queues if queue.findtext("slots_used") != "0"}


def cancel():
    def is_empty():
        subprocess.run(["qdel", "-u", "root"], check=False, capture_output=True)
        return not run("qstat")

    eventually(is_empty, "an empty queue")


def wait_for_start(seconds, meanwhile=lambda: None):
    deadline = time.monotonic() + seconds
    while not (used := hosts_in_use()) and time.monotonic() < deadline:
        meanwhile()
        time.sleep(1)
    return used


class GridEngine(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stand = cls.stand = cls.enterClassContext(GridEngineStand())
        stand.start(list(HOSTS))
        stand.load("-Mc", run("qconf", "-sc") + COMPLEXES)
        stand.load("-Ahgrp", "group_name @big\nhostlist n3 n4\n")
        for name, rule in {"smp": "$pe_slots", "mpi": "$fill_up", "spread": "$round_robin", "pairs": "2"}.items():
            stand.add_environment(name, rule)
        stand.add_queue("all.q", hostlist=" ".join(HOSTS), slots="4,[@big=8]", pe_list="smp mpi spread pairs,[n1=smp]")
        stand.add_queue("short.q", hostlist="n1 n3", slots=2, pe_list="mpi", h_rt="0:10:0")
        for host, values in (HOSTS | {"global": "licence=4"}).items():
            run("qconf", "-aattr", "exechost", "complex_values", values, host)

    def setUp(self):
        cancel()
        run("qmod", "-e", "*")
        self.evenkeel("power", "on", *HOSTS)
        eventually(lambda: not self.stand.unheard(), "all hosts")

    def evenkeel(self, *words, idle_time="1h"):
        pool = {"name": "all", "idle-time": idle_time, "power-off": True, "driver": self.stand.driver()}
        config = self.stand.folder / "evenkeel.yaml"
        config.write_text(
            json.dumps({"format": "evenkeel.config/1", "gridengine": True, "state-dir": "state", "pools": [pool]})
        )
        self.said = run(EVENKEEL, *words, "-c", config)
        return self.said

    def settle_on(self, hosts):
        eventually(
            lambda: self.evenkeel("apply", "--auto-approve", idle_time=0) and self.stand.powered() == hosts,
            f"only {hosts} on",
        )
        eventually(lambda: self.stand.unheard() == set(HOSTS) - set(hosts), "the master to miss the others")

    def test_holds_wake_nothing_and_the_administrators_closures_and_reservations_stand(self):
        self.assertIn("0 broken", self.evenkeel("doctor"))
        run("qmod", "-d", "*@n1")
        run("qrsub", "-a", time.strftime("%Y%m%d%H%M", time.localtime(time.time() + 900)), "-d", "60", "-l", "h=n4")
        self.settle_on(["n1", "n4"])
        run("qrdel", "-u", "root")
        self.settle_on(["n1"])

        run("qmod", "-d", "*@n2")
        for request in ("-h", "-a 209901010000", "-pe smp 99", "-l licence=5", "-l h=n1|n2"):
            self.assertTrue(submit(request), request)
        self.evenkeel("plan", "--detailed-exitcode")
        self.assertTrue(submit("-t 1-40 -tc 2"))
        snapshot = self.stand.folder / "snapshot.json"
        snapshot.write_text(self.evenkeel("snapshot"))
        self.assertEqual(len(json.loads(self.evenkeel("plan", "-f", snapshot, "-o", "json"))["actions"]), 1)
        self.evenkeel("apply", "--auto-approve")
        self.assertEqual(self.stand.powered(), ["n1", "n3"])
        self.assertEqual(sorted(run("qselect", "-qs", "d").split()), ["all.q@n1", "all.q@n2", "short.q@n1"])

    def test_what_starts_with_all_hosts_on_starts_from_all_hosts_off(self):
        count = int(os.environ.get("EVENKEEL_REQUESTS", "3"))
        chance = random.Random(int(os.environ.get("EVENKEEL_SEED", "1")))
        requests, stranded, wasteful = [], [], []
        while len(requests) < count:
            request = random_request(chance)
            if request not in requests and submit(request) and wait_for_start(3):
                requests.append(request)
            cancel()
        for request in requests:
            self.settle_on([])
            self.assertTrue(submit(request), request)
            used = wait_for_start(100, lambda: self.evenkeel("apply", "--auto-approve"))
            woken = self.stand.powered()
            print(f"{request}: woke {len(woken)}, used {len(used)}", file=sys.stderr)
            if not used:
                stranded.append(f"{request}: woke {woken}\n{self.said}")
            elif len(woken) > len(used) + 1:
                wasteful.append(request)
            cancel()
        self.settle_on([])
        self.assertEqual(stranded, [])
        self.assertLessEqual(len(wasteful), count // 10, wasteful)


if __name__ == "__main__":
    enter_namespaces(PROGRAMS, "GRID ENGINE")
    unittest.main()
