"""Any batch system, through three commands. Here the system is a JSON file."""

import copy
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
from slurm_case import EVENKEEL

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "examples/batch.schema.json").read_text())
CHANGE = """#!/usr/bin/python3
import json, pathlib, sys, time
path = pathlib.Path(sys.argv[0]).with_name("cluster.json")
listing = json.loads(path.read_text())
node = next(node for node in listing["nodes"] if node["name"] == sys.argv[2])
node |= {"close": {"closed": sys.argv[-1]}, "open": {"closed": None}, "off": {"up": False},
         "on": {} if node["up"] else {"up": True, "boot_id": str(time.time())}}[sys.argv[1]]
path.with_suffix(".new").write_text(json.dumps(listing))
path.with_suffix(".new").replace(path)
"""
LISTING = {
    "format": "evenkeel.batch/1",
    "name": "shop",
    "nodes": [
        {"name": name, "cpus": 4, "memory": 2**33, "up": True, "busy": False, "boot_id": "1"} | more
        for name, more in {
            "busy": {"busy": True},
            "gpu": {"resources": {"gpu": 2}, "labels": {"queue": "long"}},
            "plain": {},
            "theirs": {"closed": "bad fan"},
        }.items()
    ],
    "jobs": [{"id": 1, "state": "running", "nodes": ["busy"]}, {"id": 2, "state": "held", "reason": "its input"}],
}


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.listing = self.folder / "cluster.json"
        self.listing.write_text(json.dumps(LISTING))
        self.change = str(self.folder / "change")
        Path(self.change).write_text(CHANGE)
        Path(self.change).chmod(0o700)

    def evenkeel(self, *words, status=0, limits=None, **commands):
        batch = {"read": ["cat", str(self.listing)], "close": ["./change", "close", "{node}", "{reason}"]}
        batch |= {"open": "./change open {node}"} | commands
        locked = ["flock", self.change, self.change]
        driver = {"type": "command", "start": [*locked, "on", "{node}"], "shut-down": [*locked, "off", "{node}"]}
        pool = {"name": "all", "idle-time": 0, "power-off": True, "boot-timeout": 30, "driver": driver}
        pool |= limits or {}
        config = self.folder / "evenkeel.yaml"
        config.write_text(
            json.dumps({"format": "evenkeel.config/1", "state-dir": "state", "batch": batch, "pools": [pool]})
        )
        done = subprocess.run(
            [EVENKEEL, *words, "-c", config], capture_output=True, text=True, timeout=100, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def open_and_up(self):
        nodes = json.loads(self.listing.read_text())["nodes"]
        return [node["name"] for node in nodes if not node.get("closed")], [
            node["name"] for node in nodes if node["up"]
        ]

    def test_idle_nodes_go_off_and_a_job_wakes_the_one_that_suits_it(self):
        self.assertIn("0 broken", self.evenkeel("doctor"))
        self.evenkeel("apply", "--auto-approve")
        self.assertEqual(self.open_and_up(), (["busy"], ["busy", "theirs"]))
        listing = json.loads(self.listing.read_text())
        part = {"tasks": 2, "resources": {"gpu": 1}, "selector": "queue=long", "only_on": ["gpu", "plain"]}
        listing["jobs"].append({"id": "3", "state": "waiting", "parts": [part]})
        jsonschema.validate(listing, SCHEMA)
        self.listing.write_text(json.dumps(listing))
        self.evenkeel("apply", "--auto-approve")
        self.assertEqual(self.open_and_up(), (["busy", "gpu"], ["busy", "gpu", "theirs"]))

    def test_a_node_that_comes_up_by_itself_at_any_moment_does_not_fail_power_on(self):
        reads = self.folder / "reads"
        for moment in range(1, 6):
            listing = copy.deepcopy(LISTING)
            for node in listing["nodes"][1:3]:
                node["up"] = False
            self.listing.write_text(json.dumps(listing))
            reads.write_text("")
            boot = f"[ $(wc -l <{reads}) != {moment} ] || flock {self.change} {self.change} on gpu"
            read = ["sh", "-c", f"cat {self.listing}; echo >>{reads}; {boot}"]
            self.evenkeel("power", "on", "gpu", "plain", read=read)
            self.assertEqual(self.open_and_up(), (["busy", "gpu", "plain"], ["busy", "gpu", "plain", "theirs"]))

    def submit(self, part):
        listing = json.loads(self.listing.read_text())
        listing["jobs"][2:] = [{"id": "3", "state": "waiting", "parts": [part]}]
        self.listing.write_text(json.dumps(listing))

    def test_a_node_that_cannot_be_opened_gives_way_to_another(self):
        self.evenkeel("apply", "--auto-approve")
        self.submit({})
        refusing = ["sh", "-c", f"[ $0 != gpu ] && flock {self.change} {self.change} open $0", "{node}"]
        self.assertIn("batch.open (sh) ended with", self.evenkeel("apply", "--auto-approve", status=1, open=refusing))
        self.assertEqual(self.open_and_up()[0], ["busy", "plain"])
        self.assertIn("Opening it has failed. It is left alone until", self.evenkeel("plan"))
        self.evenkeel("power", "reset", "gpu")
        self.assertNotIn("Opening it", self.evenkeel("plan"))

    def test_memory_is_remembered_while_a_node_is_off_and_is_no_limit_where_it_is_never_listed(self):
        listing = copy.deepcopy(LISTING)
        del listing["nodes"][2]["memory"]
        self.listing.write_text(json.dumps(listing))
        self.evenkeel("apply", "--auto-approve")
        listing = json.loads(self.listing.read_text())
        del listing["nodes"][1]["memory"]
        self.listing.write_text(json.dumps(listing))
        for memory, woken in ((2**33, "gpu"), (2**34, "plain")):
            self.submit({"memory": memory})
            plan = json.loads(self.evenkeel("plan", "-o", "json"))
            self.assertEqual([action["node"] for action in plan["actions"]], [woken])

    def test_a_job_that_wakes_nothing_is_told_why(self):
        self.evenkeel("apply", "--auto-approve")
        self.submit({"tasks": 8})
        self.assertIn("pool all may have only 2 nodes open", self.evenkeel("plan", limits={"max": 2}))
        self.evenkeel("power", "disable", "plain")
        self.assertIn("plain and theirs cannot be brought in now", self.evenkeel("plan"))
        self.submit({"resources": {"fpga": 1}})
        self.assertIn("no node has any fpga", self.evenkeel("plan"))

    def test_the_schema_and_the_program_refuse_the_same_mistakes(self):
        for change, complaint in (
            (lambda listing: listing.update(format="evenkeel.batch/2"), "this evenkeel reads evenkeel.batch/1"),
            (lambda listing: listing.pop("jobs"), "jobs"),
            (lambda listing: listing.update(nodes=[]), "it lists no node"),
            (lambda listing: listing["nodes"][0].pop("busy"), "busy"),
            (lambda listing: listing["nodes"][0].update(clossed="x"), "The nearest is closed"),
            (lambda listing: listing["nodes"][1].update(name="--all"), "cannot start with a dash"),
            (lambda listing: listing["nodes"][1].update(cpus=-1), "cpus"),
            (lambda listing: listing["jobs"][1].update(state="queued"), "give running, waiting or held"),
        ):
            listing = copy.deepcopy(LISTING)
            change(listing)
            self.assertRaises(jsonschema.ValidationError, jsonschema.validate, listing, SCHEMA)
            self.listing.write_text(json.dumps(listing))
            said = self.evenkeel("status", status=1)
            self.assertIn("the output of batch.read", said)
            self.assertIn(complaint, said)

    def test_commands_that_do_not_work_are_named_and_stop_no_node(self):
        self.assertIn("missing cannot be run", self.evenkeel("doctor", status=1, open=["./missing", "{node}"]))
        self.assertIn("batch.read (false) ended with", self.evenkeel("doctor", status=1, read="false"))
        self.assertIn("give both close and open", self.evenkeel("status", status=1, open=None))
        self.assertIn("does not list", self.evenkeel("apply", "--auto-approve", status=1, close="true"))
        self.assertEqual(json.loads(self.listing.read_text()), LISTING)

    def test_a_flag_for_another_cluster_beats_the_key(self):
        self.assertIn("Status of demo", self.evenkeel("status", "--demo", read="false"))


if __name__ == "__main__":
    unittest.main()
