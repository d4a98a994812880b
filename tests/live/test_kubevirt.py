"""KubeVirt's machines migrate to their planned nodes, on a real control plane with a stand-in for KubeVirt."""

import json
import signal
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from kubevirt import MIGRATIONS, PROCESSOR, KubeVirt, definition
from running_cluster import eventually

LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/evenkeel"
KINDS = ("VirtualMachineInstance", "VirtualMachineInstanceMigration")


class Machines(ActingCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install(aims=True)

    @classmethod
    def install(cls, aims):
        definitions = "".join(json.dumps(definition(kind, aims)) for kind in KINDS)
        cls.cluster.kubectl("apply", "--server-side", "-f", "-", stdin=definitions)
        cls.cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")

        def is_published():
            try:
                schema = json.dumps(cls.cluster.request("GET", "/openapi/v3/apis/kubevirt.io/v1"))
            except (RuntimeError, ValueError):
                return False
            return "vmiName" in schema and ("addedNodeSelector" in schema) == aims

        eventually(is_published, "the schema")

    def given_hosts(self, count):
        """Their names differ from their hostname labels."""
        self.given(0, gate=False)
        for name in "abcd"[:count]:
            self.cluster.add_node(name, labels=PROCESSOR | {"kubernetes.io/hostname": "host-" + name})
        self.kubevirt = self.enterContext(KubeVirt(self.cluster))

    def start_machines(self, *names, node="a", **more):
        for name in names:
            self.kubevirt.start_machine(name, node, **more)
        eventually(lambda: all(self.cluster.kubelet.count_ready(name) == 1 for name in names), "the machines")

    def plan_migration(self, name, target):
        (pod,) = (pod for pod in self.cluster.pods(name) if pod["status"]["phase"] == "Running")
        move = {"wave": 1, "kind": "move", "workload": "default/" + pod["metadata"]["name"], "reason": "a test"}
        plan = {"format": "evenkeel.plan/1", "actions": [move | {"from": pod["spec"]["nodeName"], "to": target}]}
        (self.folder / "plan.json").write_text(json.dumps(plan))
        return self.folder / "plan.json"

    def outcomes(self):
        return [action["outcome"] for action in json.loads(self.evenkeel("history", "-o", "json"))["actions"]]

    def test_the_default_plan_migrates_those_that_can_and_settles(self):
        self.given_hosts(4)
        self.start_machines("p", "q", "r")
        self.start_machines("fixed", obstacle="DisksNotLiveMigratable")
        self.cluster.set_budget("p", minAvailable=1)
        self.assertRegex(self.evenkeel("explain", "fixed"), r"cannot\s+migrate\s+\(DisksNotLiveMigratable\)")
        self.assertIn("3 of 4 machines can migrate", self.evenkeel("doctor"))
        self.assertIn("0 broken, 0 warnings", self.output)

        kinds = "nodes,pods,pdb,pvc,pv,csinodes,namespaces,vmi,vmim"
        (self.folder / "dump").write_text(self.cluster.kubectl("get", kinds, "-A", "-o", "json"))
        planned = json.loads(self.evenkeel("plan", "-o", "json"))["actions"]
        self.assertEqual(
            json.loads(self.evenkeel("plan", "-o", "json", "-f", self.folder / "dump"))["actions"], planned
        )
        self.evenkeel("apply", "--dry-run")
        self.assertEqual(self.kubevirt.migrations(), [])

        relay = self.through_relay()
        self.assertEqual(self.apply()["summary"]["landed"], 3)
        targets = {action["workload"].split("-")[2]: action["to"] for action in planned}
        self.assertEqual(self.kubevirt.homes(), targets | {"fixed": "a"})
        self.assertEqual([path for _, path, _, _ in relay.changes if "/nodes" in path or "/pods" in path], [])
        self.assertEqual(json.loads(self.evenkeel("plan", "-o", "json"))["actions"], [])
        self.assertIn("cooldown", self.evenkeel("explain", "p", "--cooldown", "1h"))

    def test_it_lands_where_the_scheduler_would_not_put_it_and_can_move_again(self):
        self.given_hosts(3)
        self.cluster.run_app("ballast", ["b"], {"cpu": "8"})
        self.start_machines("p")
        for target in "ba":
            self.apply(self.plan_migration("p", target), "--steer", "gate")
            self.assertEqual(self.kubevirt.homes(), {"p": target})

    def test_a_failure_gives_its_reason_and_a_lost_reply_costs_no_second_migration(self):
        self.given_hosts(2)
        self.start_machines("p")
        self.through_relay().after = lambda _method, path: path.endswith("migrations")
        self.kubevirt.failure = "it does not converge"
        (action,) = self.apply(self.plan_migration("p", "b"), status=1)["actions"]
        self.assertEqual((action["outcome"], action["note"]), ("failed", "its migration failed: it does not converge"))
        self.assertEqual((self.kubevirt.homes(), self.kubevirt.phases()), ({"p": "a"}, ["Failed"]))

    def test_a_migration_whose_target_has_closed_is_withdrawn_in_time(self):
        self.given_hosts(2)
        self.start_machines("p")
        closure = {"spec": {"unschedulable": True}}
        self.through_relay().before = lambda *_: self.cluster.request("PATCH", "/api/v1/nodes/b", closure)
        (action,) = self.apply(self.plan_migration("p", "b"), "--move-timeout", "4", status=1)["actions"]
        self.assertRegex(action["note"], "still waiting for KubeVirt: .*unschedulable")
        self.assertEqual((self.kubevirt.homes(), self.kubevirt.migrations()), ({"p": "a"}, []))

    def test_a_migration_outlives_its_run_and_recover_follows_it(self):
        self.given_hosts(2)
        self.start_machines("p")
        for done, (how, target) in enumerate(((signal.SIGKILL, "b"), (signal.SIGTERM, "a"))):
            self.kubevirt.held_in = "Running"
            run = self.start("apply", "--auto-approve", self.plan_migration("p", target))
            eventually(lambda: "Running" in self.kubevirt.phases(), "the copy")
            run.send_signal(how)
            run.wait(60)
            self.assertEqual(sorted(self.outcomes()), ["done"] * done + ["under-way"])
            self.assertIn("is migrating", self.evenkeel("explain", "p"))
            self.cluster.request("PATCH", LEASE, {"spec": {"holderIdentity": ""}})
            self.kubevirt.held_in = None
            self.assertIn("as done", self.evenkeel("recover"))
            self.assertEqual(
                (self.kubevirt.homes(), self.kubevirt.phases()), ({"p": target}, ["Succeeded"] * (done + 1))
            )

    def test_a_run_that_is_killed_before_its_request_arrives_leaves_nothing_to_follow(self):
        self.given_hosts(2)
        self.start_machines("p")
        relay = self.through_relay()
        relay.refusal = lambda method, path: (
            (self.process.kill() or 503) if (method, path) == ("POST", MIGRATIONS) else None
        )
        self.finish(self.start("apply", "--auto-approve", self.plan_migration("p", "b")), -signal.SIGKILL)
        self.cluster.request("PATCH", LEASE, {"spec": {"holderIdentity": ""}})
        self.assertIn("as cancelled", self.evenkeel("recover"))
        self.assertEqual(self.kubevirt.migrations(), [])

    def test_without_the_right_to_read_them_machines_stay_and_pods_move(self):
        self.given_hosts(2)
        self.start_machines("p")
        self.cluster.run_app("web", ["a"] * 2, {"cpu": "2"})
        self.through_relay().refusal = lambda _method, path: 403 if "kubevirt.io" in path else None
        self.assertIn("vmi and vmim", self.evenkeel("apply", "--auto-approve"))
        self.assertEqual((self.kubevirt.homes(), self.cluster.homes("web")), ({"p": "a"}, ["b", "b"]))
        self.assertIn("its machines cannot be read", self.evenkeel("doctor"))

    def test_the_daemon_notices_the_first_machines(self):
        self.given_hosts(2)
        flags = ("--mode", "auto", "--listen", "127.0.0.1:0", "--interval", "0.3", "--patience", "0")
        daemon = self.start("run", *flags, "--log-level", "debug")
        self.assertTrue(any("moves=0" in line for line in daemon.stderr))
        self.start_machines("p", "q")
        eventually(lambda: sorted(self.kubevirt.homes().values()) == ["a", "b"], "a migration")

    def test_where_a_migration_cannot_name_its_target_only_a_drain_moves_machines(self):
        self.addCleanup(self.install, aims=True)
        self.install(aims=False)
        self.given_hosts(2)
        self.start_machines("p", "q")
        self.assertIn("KubeVirt before 1.6", self.evenkeel("explain", "p"))
        self.assertIn("Upgrade to KubeVirt 1.6", self.evenkeel("doctor"))
        self.apply("--drain", "a")
        self.assertEqual(self.kubevirt.homes(), {"p": "b", "q": "b"})

    def test_a_deschedulers_policy_evicts_no_machine(self):
        self.given_hosts(2)
        self.start_machines("p")
        self.cluster.run_app("web", ["a"])
        arguments = {"DefaultEvictor": {"evictLocalStoragePods": True}, "PodLifeTime": {"maxPodLifeTimeSeconds": 0}}
        profile = {"name": "p", "plugins": {"deschedule": {"enabled": ["PodLifeTime"]}}}
        profile["pluginConfig"] = [{"name": name, "args": args} for name, args in arguments.items()]
        policy = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]}
        (self.folder / "policy").write_text(json.dumps(policy))
        plan = lambda: json.loads(self.evenkeel("plan", "-o", "json", "-c", self.folder / "policy"))  # noqa: E731
        (eviction,) = eventually(lambda: plan()["actions"], "the pods to be old enough")
        self.assertTrue(eviction["workload"].startswith("default/web-"))


if __name__ == "__main__":
    require_programs()
    unittest.main()
