"""The adapters for OpenPBS and HTCondor, against stand-ins for those systems' tools."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
from slurm_case import EVENKEEL

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# Prints the file named after the tool and its first argument, and logs the call.
TOOL = '#!/bin/sh\necho "${0##*/} $*" >>"${0%/*}/calls"; cat "$0$1" 2>/dev/null; true\n'


class Adapters(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for tool in ("qstat", "pbsnodes", "condor_q", "condor_status", "condor_off", "condor_on"):
            (self.folder / tool).write_text(TOOL)
            (self.folder / tool).chmod(0o700)

    def run_with_tools(self, *words):
        env = {"PATH": f"{self.folder}:{os.environ['PATH']}", "EVENKEEL_HTCONDOR_STATE": f"{self.folder}/known.json"}
        return subprocess.run(words, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout

    def read(self, adapter):
        listing = json.loads(self.run_with_tools(adapter, "read"))
        jsonschema.validate(listing, json.loads((EXAMPLES / "batch.schema.json").read_text()))
        return {node["name"]: node for node in listing["nodes"]}

    def opened(self, adapter):
        config = {"format": "evenkeel.config/1", "state-dir": "state", "batch": {"read": [str(adapter), "read"]}}
        (self.folder / "c").write_text(json.dumps(config | {"pools": [{"name": "all", "power-off": True}]}))
        plan = json.loads(self.run_with_tools(EVENKEEL, "plan", "-c", self.folder / "c", "-o", "json"))
        return sorted(action["node"] for action in plan["actions"] if action["kind"] == "open")

    def test_pbs_chunks_choose_their_hosts(self):
        adapter = EXAMPLES / "adapters/evenkeel-pbs"

        def vnode(host, state="offline", comment="evenkeel: spare", **more):
            available = {"host": host, "ncpus": 4, "mem": "8388608kb"} | more
            return {"state": state, "comment": comment, "resources_available": available, "resources_assigned": {}}

        vnodes = {"a": vnode("a"), "b[0]": vnode("b", ngpus=1), "b[1]": vnode("b", ngpus=1), "c": vnode("c", rack="R2")}
        vnodes |= {"d": vnode("d", "down,offline", "bad fan"), "e": vnode("e", "job-exclusive") | {"jobs": ["1.s"]}}
        (self.folder / "pbsnodes-av").write_text(json.dumps({"pbs_server": "s", "nodes": vnodes}))
        for select, place, state, hosts in (
            ("2:ncpus=2:mpiprocs=2", "free", "Q", ["a"]),
            ("2:ncpus=2", "scatter", "Q", ["a", "b"]),
            ("1:ncpus=4+1:ncpus=1:ngpus=2:mem=9gb", "pack", "Q", ["b"]),
            ("1:ncpus=1:rack=r2", "free", "Q", ["c"]),
            ("1:ncpus=1", "free", "H", []),
        ):
            job = {"job_state": state, "queue": "workq", "schedselect": select, "Resource_List": {"place": place}}
            (self.folder / "qstat-f").write_text(json.dumps({"Jobs": {"2.s": job}}))
            self.assertEqual(self.opened(adapter), hosts, select)
        nodes = self.read(adapter)
        self.assertEqual((nodes["d"]["up"], nodes["d"]["closed"], nodes["e"]["busy"]), (False, "bad fan", True))

    def test_htcondor_remembers_a_machine_that_the_collector_has_forgotten(self):
        adapter = EXAMPLES / "adapters/evenkeel-htcondor"
        (self.folder / "condor_status-master").write_text("a\t100\nb\t100\n")
        busy = "a\tClaimed\t4\t1024\tundefined\t4\t8000\tundefined\tX86_64\tLINUX\n"
        (self.folder / "condor_status-startd").write_text(
            busy + "b\tUnclaimed\t4\t8000\t1\t4\t8000\t1\tX86_64\tLINUX\n"
        )
        self.assertEqual([node["busy"] for node in self.read(adapter).values()], [True, False])
        self.run_with_tools(adapter, "close", "b", "evenkeel: spare")
        self.assertIn("condor_off -peaceful -name b", (self.folder / "calls").read_text())
        (self.folder / "condor_status-startd").write_text(busy)
        self.assertEqual(self.opened(adapter), [])
        (self.folder / "condor_q-global").write_text("s#1.0#1\t1\t5\tundefined\t1\t128\t1\t1\n")
        self.assertEqual(self.opened(adapter), ["b"])
        (self.folder / "condor_status-master").write_text("a\t100\n")
        machine = self.read(adapter)["b"]
        self.assertEqual((machine["up"], machine["cpus"], machine["closed"]), (False, 4, "evenkeel: spare"))


if __name__ == "__main__":
    unittest.main()
