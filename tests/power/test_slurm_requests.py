"""Seeded random requests on a real Slurm with nodes of mixed kinds.

Every job that starts while all nodes are on must also start once all are off. EVENKEEL_REQUESTS says how many such
jobs to try, and EVENKEEL_SEED which.
"""

import json
import os
import random
import subprocess
import sys
import time
import unittest

from slurm_case import EVENKEEL
from slurm_stand import SlurmStand, enter_namespaces, eventually, run

NODES = {
    "n1": "CPUs=4 RealMemory=4000 TmpDisk=100 Features=old,rack1",
    "n2": "CPUs=4 RealMemory=4000 TmpDisk=100 Features=old,rack2",
    "n3": "CPUs=4 RealMemory=16000 TmpDisk=90000 Features=old,rack2 Gres=scratch:1T",
    "n4": "Sockets=2 CoresPerSocket=4 RealMemory=16000 Features=new,rack1 Gres=gpu:t4:2",
    "n5": "Sockets=2 CoresPerSocket=4 RealMemory=32000 TmpDisk=90000 Features=new,rack2 Gres=gpu:a100:4,scratch:200G",
    "n6": "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 Features=new,rack3",
}
GPUS = [("n4", "t4", 2), ("n5", "a100", 4)]
SITE = """SlurmdTimeout=15
GresTypes=gpu,scratch
PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=n[1-2,4] MaxTime=10
PartitionName=long Nodes=n[3,5-6] MaxTime=600 MaxNodes=2
"""
SIZES = """-n1; -n3; -n10; -n24; -n36; -c6; -n3 -c4; -n5 -c3; -N2; -N3; -N2 -n20; -N3 -n14; -N1 -n12; -N2-4 -n18;
-N2 --ntasks-per-node=6; -n12 --ntasks-per-node=4; --mincpus=8; -N2 --mincpus=6; -n6 --hint=nomultithread;
-n12 --ntasks-per-core=1; -N1 -n40 --overcommit; --array=1-3 -c4"""
# A request has a size, and may take one option from each of these.
OPTIONS = (
    "--mem=10G; --mem=40G; --mem=0; --mem-per-cpu=2G; --mem-per-cpu=3900M",
    """--gpus=0; --gpus=1; --gpus=3; --gpus=6; --gpus=a100:2; --gres=gpu:0; --gres=gpu:2; --gres=gpu:t4:1;
    --gpus-per-task=1; --gpus-per-node=3; --gres=scratch:100G; --gres=scratch:500G; --gpus=5 --mem-per-gpu=7G""",
    "-C new; -C old&rack2; -C rack1|rack3; -C [rack1|rack2]; -C new&[rack1|rack3]; -C [old*1&new*1]; -C rack3*1",
    "-p short,long -t 60; -p short,long -t 5; -p long; -p short,main -t 30",
    "--tmp=50000; --exclusive; -w n3; -x n[1,6]; --cores-per-socket=4; --threads-per-core=2; --contiguous",
)


def random_request(chance):
    def component():
        picked = [SIZES, *(options for options in OPTIONS if chance.random() < 0.3)]
        return " ".join(chance.choice(options.split(";")).strip() for options in picked)

    return f"{component()} : {component()}" if chance.random() < 0.15 else component()


def queue():
    return [line.split("|") for line in run("squeue", "-hr", "-o", "%T|%N|%r").splitlines()]


def nodes_in_use():
    """Empty until everything in the queue runs."""
    jobs = queue()
    if not jobs or any(state != "RUNNING" for state, _, _ in jobs):
        return set()
    return set(run("scontrol", "show", "hostnames", ",".join(nodes for _, nodes, _ in jobs)).split())


def submit(request):
    words = ["sbatch", "-o", "/dev/null", *request.split(), "--wrap", "exec sleep 600"]
    return subprocess.run(words, check=False, capture_output=True).returncode == 0


def cancel():
    # A job that is cancelled while it is being launched can linger.
    eventually(lambda: run("scancel", "--user=root") == "" and not queue(), "an empty queue")


def wait_for_start(seconds, meanwhile=lambda: None):
    deadline = time.monotonic() + seconds
    while not (used := nodes_in_use()) and time.monotonic() < deadline:
        meanwhile()
        time.sleep(1)
    return used


class Requests(unittest.TestCase):
    def setUp(self):
        self.stand = self.enterContext(SlurmStand())
        self.stand.start(NODES, SITE, GPUS, bmcs=False)

    def apply(self, idle_time):
        pool = {"name": "all", "idle-time": idle_time, "power-off": True, "driver": self.stand.command_driver()}
        config = self.stand.folder / "evenkeel.yaml"
        config.write_text(
            json.dumps({"format": "evenkeel.config/1", "slurm": True, "state-dir": "state", "pools": [pool]})
        )
        self.said = run(EVENKEEL, "apply", "-c", config, "--auto-approve")
        return True

    def stop_all(self):
        eventually(lambda: self.apply(0) and not self.stand.powered(), "all nodes off")

    @staticmethod
    def requests_that_start(count, chance):
        found = []
        while len(found) < count:
            request = random_request(chance)
            if request in found or not submit(request):
                continue
            if wait_for_start(6):
                found.append(request)
            cancel()
        return found

    def test_what_starts_with_all_nodes_on_starts_from_all_nodes_off(self):
        count = int(os.environ.get("EVENKEEL_REQUESTS", "4"))
        requests = self.requests_that_start(count, random.Random(int(os.environ.get("EVENKEEL_SEED", "1"))))
        stranded, wasteful = [], []
        for request in requests:
            self.stop_all()
            self.assertTrue(submit(request), request)
            used = wait_for_start(240, lambda: self.apply("1h"))
            woken = self.stand.powered()
            print(f"{request}: woke {len(woken)}, used {len(used)}", file=sys.stderr)
            if not used:
                stranded.append(f"{request}: woke {woken}, {queue()}\n{self.said}")
            elif len(woken) > len(used) + 1:
                wasteful.append(request)
            cancel()
        self.stop_all()
        self.assertEqual(stranded, [])
        self.assertLessEqual(len(wasteful), count // 10, wasteful)


if __name__ == "__main__":
    enter_namespaces()
    unittest.main()
