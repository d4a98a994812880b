"""A real Nomad. A stand ends only with its namespaces, so all tests share one."""

import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from nomad_stand import PORT, NomadStand, Relay, constraint, enter_namespaces, eventually, job

ROOT = Path(__file__).resolve().parents[2]
EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release")) / "evenkeel"
CLIENTS = {
    "n1": {"rack": "r1", "size": "9", "release": "1.2.3", "tags": "a, b"},
    "n2": {"rack": "r2", "size": "10", "release": "1.10.0-beta.2", "tags": "b,c"},
    "n3": {"rack": "r2", "size": "9.5", "release": "v2.0", "gpu": "yes"},
}
CONSTRAINTS = """${meta.rack} = r2; ${meta.rack} is r1; ${meta.gpu} != yes; ${meta.gpu} not no; ${meta.gpu} is_set
${meta.gpu} is_not_set; ${meta.size} > 9; ${meta.size} <= 9.5; ${meta.rack} < r2; ${meta.rack} >= ${meta.release}
${node.unique.name} regexp (?i)^N[12]$; ${meta.tags} regexp ^$; ${meta.tags} set_contains b,a
${meta.tags} set_contains_any c,d; ${meta.release} version >= 1.2; ${meta.release} semver >= 1.2.0
${meta.release} version ~> 1.2; ${meta.release} version ~> 1.2.0; ${meta.release} version > 1.10.0-beta.1
${meta.release} semver < 1.10.0; ${meta.release} version >= 1.0, != 2.0.0; ${meta.release} semver > 1.10.0-beta.10
${attr.kernel.name} = linux; ${attr.missing} = x; ${node.datacenter} != dc1; ${node.pool} == default"""


class Nomad(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.stand = cls.enterClassContext(NomadStand())
        cls.stand.start(CLIENTS)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.token = self.stand.tokens["*"]
        self.addCleanup(self.stand.clear)

    def start(self, *words, port=PORT):
        environment = {"HOME": str(self.folder), "PATH": os.environ["PATH"], "KUBECONFIG": str(self.folder / "none")}
        environment |= {"NOMAD_ADDR": f"http://127.0.0.1:{port}", "NOMAD_TOKEN": self.token}
        source = () if "-f" in words else ("--nomad", "local")
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([EVENKEEL, *words, *source], env=environment, cwd=self.folder, text=True, **pipes)

    def evenkeel(self, *words, status=0):
        with self.start(*words) as process:
            output, self.errors = process.communicate(timeout=400)
        self.assertEqual(process.returncode, status, output + self.errors)
        self.assertFalse(self.token and self.token in output + self.errors)
        return output

    def json_of(self, *words, status=0):
        return json.loads(self.evenkeel(*words, "-o", "json", status=status))

    def apply_as_planned(self, *flags):
        """Returns how many moves have landed."""
        plan = self.json_of("plan", *flags, "--out", "plan.json")
        moves = {action["workload"]: action["to"] for action in plan["actions"] if action["kind"] == "move"}
        wanted = self.stand.homes() | moves
        run = self.json_of("apply", "plan.json", "--auto-approve")
        self.assertEqual((self.stand.homes(), run["summary"]["replans"]), (wanted, 0))
        self.assertEqual(self.json_of("plan", *flags)["actions"], [])
        return run["summary"]["landed"]

    def pools(self, **more):
        pool = {"name": "p", "idle-time": 0, "power-off": True, "survive": "none", "driver": self.stand.driver()}
        (self.folder / "pools").write_text(json.dumps({"format": "evenkeel.config/1", "pools": [pool | more]}))
        return "-c", "pools"

    def test_fifty_moves_land_where_planned_and_a_second_plan_is_empty(self):
        on_r2 = {"Constraints": [constraint("${meta.rack}", "=", "r2")]}
        self.stand.run(job("web", 9, 200), job("api", 6, 100, 200, Namespace="other"), job("db", 2, **on_r2), on=["n2"])
        self.stand.run(job("agent", 1, Type="system"), running=20)
        self.stand.run(job("apart", 2, Constraints=[constraint("", "distinct_hosts")]))
        landed = 0
        for goal in itertools.cycle(("balance", "pack")):
            moves = self.apply_as_planned("--goal", goal)
            self.assertGreater(moves, 0)
            if (landed := landed + moves) >= 50:
                break
        self.assertEqual(self.stand.closed(), [])

    def test_it_judges_constraints_and_sizes_as_the_scheduler_does(self):
        jobs = {}
        for at, text in enumerate(CONSTRAINTS.replace("\n", "; ").split("; ")):
            jobs[text] = job(
                f"j{at}", 3, Constraints=[constraint(*text.split(" ", 2)), constraint("", "distinct_hosts")]
            )
        jobs["driver"] = job("driver", 3, task={"Driver": "docker"})
        jobs["datacenter"] = job("datacenter", 3, Datacenters=["eu-*"])
        jobs["property"] = job("property", 3, Constraints=[constraint("${meta.rack}", "distinct_property")])
        jobs["phases"] = job("phases", 9, 1000)
        (tasks := jobs["phases"]["TaskGroups"][0]["Tasks"]).append(
            tasks[0] | {"Name": "init", "Lifecycle": {"Hook": "prestart"}}
        )
        for text, own in jobs.items():
            with self.subTest(text):
                verdict = self.stand.call(f"job/{own['ID']}/plan", Job=own)["FailedTGAllocs"]
                count = own["TaskGroups"][0]["Count"]
                placed = count - (verdict["g"]["CoalescedFailures"] + 1 if verdict else 0)
                self.stand.open_only([])
                self.stand.call("jobs", Job=own)
                eventually(
                    lambda own=own: self.stand.call(f"job/{own['ID']}/summary")["Summary"]["g"]["Queued"], "a queue"
                )
                dump = self.dump(lambda node: node | {"SchedulingEligibility": "eligible"})
                fates = self.json_of("plan", "-f", dump, "--max-load", "100")["waiting"]
                self.stand.call(f"job/{own['ID']}?purge=true", "DELETE")
                self.stand.open_only(CLIENTS)
                self.assertEqual((len(fates), sum(fate["node"] is not None for fate in fates)), (count, placed))

    def test_allocations_that_share_a_static_port_on_two_addresses_are_left_alone(self):
        port = {"Networks": [{"ReservedPorts": [{"Label": "a", "Value": 8080}]}]}
        self.stand.run(job("pair", 2, group=port), on=["n1"])
        self.stand.run(job("single", 1, group=port), on=["n2"])
        plan = self.json_of("plan", "--goal", "mend")
        self.assertEqual((plan["actions"], plan["findings"]), ([], []))
        actions = self.json_of("plan", "--drain", "n1", "--goal", "mend")["actions"]
        self.assertEqual({action["to"] for action in actions if action["kind"] == "move"}, {"n3"})

    def dump(self, edit=lambda node: node):
        listed = [own for own in self.stand.call("jobs?namespace=*") if not own["Stop"]]
        parts = [edit(self.stand.call(f"node/{node['ID']}")) for node in self.stand.nodes().values()]
        parts += [listed, self.stand.call("allocations?namespace=*&resources=true")]
        parts += [self.stand.call(f"job/{own['ID']}?namespace={own['Namespace']}") for own in listed]
        (self.folder / "dump.json").write_text("\n".join(map(json.dumps, parts)))
        return "dump.json"

    def test_a_dump_and_a_snapshot_give_the_live_plan_and_protections_hold(self):
        sticky = {"EphemeralDisk": {"Sticky": True, "SizeMB": 300}}
        kept = job("kept", 2, 300, Meta={"evenkeel.move": "never"})
        self.stand.run(job("web", 4, 400), job("one", 1, 300), job("crunch", 2, 300, Type="batch"), on=["n1"])
        self.stand.run(job("cache", 2, group=sticky), kept, on=["n1"])
        live = self.json_of("plan")
        self.assertEqual({action["owner"] for action in live["actions"]}, {"default/web"})
        self.evenkeel("snapshot", "--out", "snapshot.json")
        for saved in (self.dump(), "snapshot.json"):
            self.assertEqual(self.json_of("plan", "-f", saved)["actions"], live["actions"])
        lifted = self.json_of("plan", "--drain", "n1", "--allow", "jobs,downtime,local-storage")
        self.assertEqual(lifted["summary"]["moves"], 9)
        self.assertEqual(self.json_of("fit", "--like", "web")["now"], 21)
        self.assertEqual(len(self.json_of("plan", "--lose", "rack=r1")["waiting"]), 11)
        self.assertTrue(self.json_of("doctor")["healthy"])
        self.assertEqual(self.json_of("status", "--usage", "actual")["usage"], "actual")

    def test_a_drain_is_lifted_only_while_it_is_ours(self):
        self.stand.run(job("web", 3), job("crunch", 1, Type="batch"), on=["n1"])
        self.evenkeel("drain", "n1", "--auto-approve")
        self.assertEqual((self.stand.closed(), "n1" in self.stand.homes().values()), (["n1"], False))
        self.evenkeel("apply", "--open", "n1", "--goal", "mend", "--auto-approve")
        self.assertEqual(self.stand.closed(), [])
        self.evenkeel("drain", "n1", "--auto-approve")
        self.stand.open_only(CLIENTS)
        self.stand.open_only(["n2", "n3"])
        self.evenkeel("apply", "--open", "n1", "--goal", "mend", "--auto-approve", status=1)
        self.evenkeel("apply", "--auto-approve")
        self.assertEqual(self.stand.closed(), ["n1"])

    def test_a_kill_at_any_step_leaves_no_node_closed_after_recover(self):
        self.stand.run(job("web", 2), on=["n1"])
        for fatal in itertools.count(1):
            home = self.stand.homes()["default/web.g[0]"]
            move = {"wave": 1, "kind": "move", "workload": "default/web.g[0]", "from": home}
            plan = {"format": "evenkeel.plan/1", "actions": [move | {"to": "n3" if home == "n2" else "n2"}]}
            (self.folder / "plan.json").write_text(json.dumps(plan))
            steps = itertools.count(1)
            relay = self.enterContext(Relay(lambda steps=steps, fatal=fatal: next(steps) != fatal or self.run_.kill()))
            with self.start("apply", "plan.json", "--auto-approve", port=relay.server_port) as self.run_:
                self.run_.communicate(timeout=200)
            relay.shutdown()
            self.evenkeel("recover")
            self.assertEqual(self.stand.closed(), [], fatal)
            self.stand.settle(2)
            if self.run_.returncode == 0:
                break
        # Two nodes are closed, the allocation is stopped, and they are opened. Each has a before and an after.
        self.assertEqual(fatal, 11)

    def test_a_node_that_nomad_has_forgotten_is_woken_for_the_job_that_needs_it(self):
        pools = self.pools(nodes=["n2", "n3"])
        self.stand.run(job("agent", 1, 1000, Type="system"), running=3)
        for _ in range(2):
            self.evenkeel("apply", *pools, "--auto-approve")
        eventually(lambda: self.stand.call("system/gc", "PUT") or list(self.stand.nodes()) == ["n1"], "the collection")
        self.addCleanup(self.stand.await_ready, CLIENTS)
        self.addCleanup(self.stand.switch, "on", "n2")
        needs_gpu = [constraint("${meta.gpu}", "=", "yes")]
        self.stand.call("jobs", Job=job("too-large", 1, 3500))
        self.stand.call("jobs", Job=job("train", 1, 2500, Constraints=needs_gpu))
        eventually(lambda: len(self.json_of("status", *pools)["waiting"]) == 2, "the jobs to wait")
        fates = {fate["workload"]: fate["node"] for fate in self.json_of("plan", *pools)["waiting"]}
        self.assertEqual(fates, {"default/too-large.g+1": None, "default/train.g+1": "n3"})
        # Nomad could start this job on the woken node ahead of the system job.
        self.stand.call("job/too-large?purge=true", "DELETE")
        self.evenkeel("run", "--once", "--mode", "auto", *pools)
        eventually(lambda: self.stand.homes().get("default/train.g[0]") == "n3", "the job to start")
        self.assertEqual(sorted(self.stand.nodes()), ["n1", "n3"])

    def test_a_node_stays_on_for_work_that_the_token_cannot_see(self):
        self.stand.run(job("hidden", 1, Type="batch", Namespace="other"), on=["n3"])
        self.token = self.stand.tokens["default"]
        self.assertIn("namespaces that the token lacks", self.evenkeel("status"))
        self.evenkeel("power", "off", "n3", *self.pools(nodes=["n3"]), status=1)
        self.assertIn("cannot see", self.errors)
        self.assertEqual(self.stand.homes(), {"other/hidden.g[0]": "n3"})
        self.assertFalse(self.stand.nodes()["n3"]["Drain"])
        self.token = ""
        self.evenkeel("plan", status=1)
        self.assertIn("NOMAD_TOKEN", self.errors)


if __name__ == "__main__":
    enter_namespaces()
    unittest.main()
