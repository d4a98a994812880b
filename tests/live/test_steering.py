"""Moves land where they were planned, on a real control plane."""

import json
import os
import pty
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import controller, eventually, node_name

# The scheduler would choose an empty node for each, never one of these two.
BUSY = ["n01"] * 10 + ["n02"] * 10


class Steering(ActingCase):
    def assert_twenty_land(self, nodes, method, gate):
        self.given(nodes, gate)
        self.cluster.run_app("ballast", ["n01", "n02"], {"cpu": "6"})
        self.cluster.run_app("web", ["n00"] * 20)
        self.cluster.set_budget("web", maxUnavailable=5)
        self.cluster.kubelet.guard("web")
        marks = self.cluster.marks()
        report = self.apply(self.plan_moves("web", BUSY[::2] + BUSY[1::2], per_wave=5), "--steer", method)
        self.assertEqual(
            {key: count for key, count in report["summary"].items() if count}, {"planned": 20, "landed": 20}
        )
        self.assertEqual(self.cluster.homes("web"), BUSY)
        self.assertGreaterEqual(self.cluster.kubelet.fewest_ready["web"], 15)
        self.assertEqual((self.cluster.marks(), self.cluster.leftovers()), (marks, []))

    def test_the_gate_lands_twenty_of_twenty(self):
        self.assert_twenty_land(12, "auto", gate=True)
        self.assertIn("Steering by gate", self.errors)
        events = self.cluster.request("GET", "/api/v1/events?fieldSelector=source%3Devenkeel")["items"]
        self.assertEqual(sorted(e["message"] for e in events), [f"From n00 to {node}: a test" for node in BUSY])
        history = json.loads(self.evenkeel("history", "-o", "json"))["actions"]
        self.assertEqual(sorted((a["to"], a["outcome"]) for a in history), [(node, "done") for node in BUSY])

    def test_taints_land_twenty_of_twenty(self):
        self.assert_twenty_land(12, "auto", gate=False)
        self.assertIn("Steering by taint", self.errors)

    def test_cordons_land_twenty_of_twenty(self):
        self.assert_twenty_land(12, "cordon", gate=False)

    def test_five_hundred_nodes_need_the_gate(self):
        self.assert_twenty_land(500, "gate", gate=True)
        self.cluster.set_gate(False)
        self.evenkeel("apply", "--auto-approve", "--drain", "n01", status=1)
        self.assertRegex(self.errors, "100 nodes or more.*kubectl apply -f deploy/steering-gate.yaml")
        self.assertFalse(self.cluster.marks()["n01"][0])

    def test_unsteered_moves_miss_and_the_run_stops(self):
        self.given(6)
        self.cluster.run_app("ballast", ["n01"], {"cpu": "6"})
        self.cluster.run_app("web", ["n00"] * 4)
        report = self.apply(self.plan_moves("web", ["n01"] * 4), "--steer", "none", status=1)
        self.assertEqual([action["outcome"] for action in report["actions"]], ["missed"])

    def test_a_gate_that_keeps_missing_gives_way_to_taints(self):
        self.given(8)
        relay = self.through_relay()

        def sabotage(_method, path):
            if "configmaps/evenkeel-steering" in path:
                self.cluster.request("DELETE", "/api/v1/namespaces/default/configmaps")

        relay.after = sabotage
        self.cluster.run_app("ballast", ["n01"], {"cpu": "6"})
        self.cluster.run_app("web", ["n00"] * 2 + ["n02"] * 2)
        report = self.apply("--goal", "pack", "--max-moves", "100")
        self.assertIn("Steering by taint from here on", self.errors)
        self.assertEqual(report["summary"]["missed"], 2)
        self.assertEqual(len(set(self.cluster.homes())), 1)

    def test_a_stateful_pod_lands_under_its_own_name(self):
        for method in ("gate", "taint"):
            self.given(4, gate=method == "gate")
            self.cluster.run_app("db", ["n00"] * 3, kind="StatefulSet")
            self.cluster.set_budget("db", maxUnavailable=3)
            self.apply(
                self.plan_moves("db", ["n03", "n01", "n03"], per_wave=3), "--allow", "stateful", "--steer", method
            )
            self.assertEqual([pod["spec"]["nodeName"] for pod in self.cluster.pods("db")], ["n03", "n01", "n03"])

    def test_a_grown_cluster_is_balanced_and_then_packed(self):
        self.given(6)
        homes = [node_name(number % 3) for number in range(6)]
        self.cluster.deploy(*((controller(f"app{n}", 6, {"cpu": f"{500 + 250 * n}m"}), homes) for n in range(4)))
        for goal in ("balance", "pack"):
            relay = self.through_relay()
            report = self.apply("--goal", goal)
            self.assertGreater(report["summary"]["planned"], 4)
            self.assertEqual(len(relay.evictions()), report["summary"]["planned"])
            self.evenkeel("plan", "--goal", goal, "--detailed-exitcode")
        self.assertEqual(len(set(self.cluster.homes())), 2)

    def test_surge_never_lowers_the_count_of_ready_replicas(self):
        for method, limit in (("gate", {"minAvailable": 1}), ("taint", {"maxUnavailable": 0})):
            self.given(3, gate=method == "gate")
            self.cluster.run_app("only", ["n00"])
            self.cluster.run_app("web", ["n00"] * 3)
            self.cluster.set_budget("only", **limit)
            self.cluster.kubelet.guard("only")
            self.cluster.kubelet.guard("web")
            self.assertEqual(self.apply("--surge", "--drain", "n00")["summary"]["landed"], 4)
            self.assertEqual(self.cluster.kubelet.fewest_ready, {"only": 1, "web": 3})
            self.cluster.await_replicas("only", 1)
            self.assertNotIn("n00", self.cluster.homes())

    def test_surge_is_refused_with_the_reason(self):
        self.given(2)
        self.cluster.run_app("db", ["n00"], kind="StatefulSet")
        self.cluster.run_app("editor", ["n00"], strategy={"type": "Recreate"})
        report = self.apply("--surge", "--drain", "n00", status=1)
        self.assertIn("drain of n00 is incomplete", report["shortfall"])
        self.assertRegex(" ".join(self.errors.split()), "(?=.*strategy is Recreate)(?=.*has the same name)")
        self.assertEqual(self.cluster.homes(), ["n00", "n00"])

    def test_a_drain_lasts_until_it_is_opened_and_a_later_cordon_is_not_ours(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2)
        marks = self.cluster.marks()
        self.apply("--drain", "n00")
        self.evenkeel("recover")
        self.assertEqual(self.cluster.marks()["n00"][::2], (True, {"evenkeel.io/closed": "maintenance"}))
        self.apply("--open", "n00")
        eventually(lambda: self.cluster.marks() == marks, "the marks to go")

        self.apply("--drain", "n00")
        self.cluster.kubectl("uncordon", "n00")
        self.cluster.kubectl("cordon", "n00")
        self.evenkeel("apply", "--auto-approve", "--open", "n00", status=1)
        self.assertIn("not by evenkeel", self.errors)
        self.evenkeel("recover")
        self.assertEqual(self.cluster.marks()["n00"][::2], (True, {}))

    def test_the_cooldown_outlasts_the_journal(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2)
        self.apply(self.plan_moves("web", ["n01"]))
        (moved,) = (pod["metadata"]["name"] for pod in self.cluster.pods() if pod["spec"]["nodeName"] == "n01")
        explain = ("explain", moved, "--state-dir", self.folder / "another")
        self.assertIn("moved within the --cooldown", self.evenkeel(*explain, "--cooldown", "30m"))
        self.assertNotIn("cooldown", self.evenkeel(*explain))

    def test_nothing_moves_without_a_yes(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2, {"cpu": "4"})
        relay = self.through_relay()
        self.assertIn("1 move in 1 wave", self.evenkeel("apply", status=1))
        self.assertIn("--auto-approve", self.errors)
        self.assertIn("would take 3 of 3", self.evenkeel("apply", "--dry-run", "--drain", "n00"))
        for answer, status, homes in ((b"\n", 1, ["n00", "n00"]), (b"yes\n", 0, ["n00", "n01"])):
            self.assertEqual(relay.changes, [])
            keyboard, terminal = pty.openpty()
            os.write(keyboard, answer)
            self.finish(self.start("apply", stdin=terminal), status)
            os.close(keyboard)
            os.close(terminal)
            self.assertEqual(self.cluster.homes(), homes)

    def test_a_saved_plan_is_refused_for_another_cluster_or_once_illegal(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2, {"cpu": "4"})
        saved = self.folder / "saved.json"
        self.evenkeel("plan", "--out", saved)
        foreign = self.folder / "foreign.json"
        foreign.write_text(json.dumps(json.loads(saved.read_text()) | {"cluster_identity": "another"}))
        self.evenkeel("apply", "--auto-approve", foreign, status=1)
        self.assertIn("made for another cluster", self.errors)
        self.cluster.kubectl("taint", "node", "n01", "team=a:NoSchedule")
        self.evenkeel("apply", "--auto-approve", saved, status=1)
        self.assertIn("taint team=a:NoSchedule", self.errors)
        self.cluster.kubectl("taint", "node", "n01", "team-")
        self.assertEqual(self.apply(saved)["summary"]["landed"], 1)

    def test_roll_patches_each_node_while_it_is_empty_and_keeps_an_administrators_cordon(self):
        self.given(3)
        self.cluster.run_app("web", ["n00", "n01", "n02"], {"cpu": "4"})
        self.cluster.kubectl("cordon", "n01")
        listing = ("kubectl", "--cache-dir", self.folder, "get", "pods", "--field-selector", "spec.nodeName={node}")
        report = json.loads(self.evenkeel("roll", "--auto-approve", "--healthy-for", "0", "-o", "json", "--", *listing))
        self.assertEqual((report["done"], self.errors.count("No resources found")), (["n00", "n01", "n02"], 3))
        self.assertEqual([marks[0] for marks in self.cluster.marks().values()], [False, True, False])
        self.assertEqual(set(self.cluster.homes()), {"n00", "n02"})

    def test_place_follows_taints_and_other_pods_anti_affinity(self):
        self.given(3)
        term = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "kubernetes.io/hostname"}
        apart = {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}
        self.cluster.run_app("db", ["n01"], pod=apart)
        self.cluster.run_app("ballast", ["n02"], {"cpu": "8"})
        self.cluster.kubectl("taint", "node", "n00", "team=a:NoSchedule")
        size = ("place", "--cpus", "500m", "--memory", "1Gi")
        self.assertEqual((self.evenkeel(*size), self.evenkeel(*size, "--tags", "app=web")), ("n01\n", "n02\n"))

    def test_the_doctor_names_what_is_missing(self):
        self.given(2)
        self.assertIn("0 broken, 0 warnings", self.evenkeel("doctor"))
        self.assertIn("metrics", self.evenkeel("doctor", "--usage", "actual", status=1))
        self.cluster.run_app("descheduler", ["n00"])
        self.cluster.set_gate(False)
        report = self.evenkeel("doctor", "--steer", "gate", status=1)
        self.assertRegex(report, "(?s)descheduler also evicts.*deploy/steering-gate.yaml.*Suspend its CronJob")
        reader = self.cluster.kubectl("create", "token", "-n", "kube-system", "evenkeel-reader").strip()
        self.config = self.cluster.save_config("reader", reader)
        self.assertRegex(
            self.evenkeel("doctor", status=1), "(?s)ok +rights for reading.*create pods/eviction.*acting.yaml"
        )

    def test_the_acting_role_cannot_change_an_image(self):
        self.given(1)
        self.cluster.run_app("web", ["n00"])
        pod = "pod/" + self.cluster.pods()[0]["metadata"]["name"]
        with self.assertRaisesRegex(RuntimeError, "may not change a pod's containers"):
            self.cluster.kubectl("set", "image", pod, "app=other", "--token", self.cluster.token)


if __name__ == "__main__":
    require_programs()
    unittest.main()
