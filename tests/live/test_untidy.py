"""An operator's first day with evenkeel, on an untidy cluster with a real control plane."""

import json
import unittest
from collections import Counter

from acting_case import ActingCase
from control_plane import require_programs
from kubelet import is_ready
from untidy_cluster import WINDOWS, WORKERS, UntidyCluster

JOBS_AND_DATABASES = ("backup", "report", "orders", "cache", "metrics")


class Untidy(ActingCase):
    def uids(self, *apps):
        return {pod["metadata"]["uid"] for app in apps for pod in self.cluster.pods(app)}

    def spread(self, nodes):
        """In points, from the pods themselves. Their memory is in proportion to their processors."""
        load = Counter()
        for pod in self.cluster.pods():
            cores = pod["spec"]["containers"][0]["resources"]["requests"]["cpu"]
            load[pod["spec"]["nodeName"]] += int(cores[:-1]) if cores.endswith("m") else 1000 * int(cores)
        return (max(load[node] for node in nodes) - min(load[node] for node in nodes)) / 120

    def apps_on(self, node):
        return [pod["metadata"]["labels"]["app"] for pod in self.cluster.pods() if pod["spec"]["nodeName"] == node]

    def assert_lands(self, *words):
        """Returns the moves, which have all ended where they were planned to, with every pod serving."""
        report = json.loads(self.evenkeel(*words, "-o", "json"))
        moves = [action for action in report["actions"] if action["kind"] == "move"]
        self.assertEqual({action["outcome"] for action in moves}, {"done"})
        self.assertEqual(len(moves), report["summary"]["planned"])
        self.assertEqual([pod["metadata"]["name"] for pod in self.cluster.pods() if not is_ready(pod)], [])
        self.assertEqual(self.cluster.leftovers(), [])
        self.untidy.await_budgets()
        return moves

    def assert_settled(self, *flags):
        self.assertEqual(json.loads(self.evenkeel("plan", "-o", "json", *flags))["actions"], [])

    def test_from_the_first_plan_to_a_drain(self):
        self.untidy = UntidyCluster(self.cluster)
        self.cluster.set_gate(self.cluster.has_policies)
        untouchable = self.uids(*JOBS_AND_DATABASES, "dns", "serverless", "dashboards", "operator")
        for app in ("front", "cart", "cache"):
            self.cluster.kubelet.guard(app)
        start = self.spread(WORKERS)

        config = self.folder / "evenkeel.yaml"
        self.evenkeel("init", config)
        self.assertIn("with 0 warnings", self.evenkeel("config", "check", config))
        words = " ".join(config.read_text().replace("# ", "").split())
        self.assertIn("With --allow scratch", words)
        self.assertIn("#group-by: eks.amazonaws.com/nodegroup", words)
        self.assertIn("gate is installed" if self.cluster.has_policies else "#gate-webhook", words)
        self.assertEqual(self.evenkeel("plan", "-c", config), self.evenkeel("plan"))

        scratch = self.uids("front", "checkout", "repo-server", "server")
        moves = self.assert_lands("apply", "--auto-approve")
        self.assert_settled()
        self.assertLessEqual(scratch | untouchable, self.uids(None))
        self.assertEqual(self.spread(WINDOWS), 0)
        self.assertLess(self.spread(WORKERS), start)
        print(f"by default: {len(moves)} moves, spread {start:.0f} to {self.spread(WORKERS):.0f}")

        moves = self.assert_lands("apply", "--auto-approve", "--allow", "scratch")
        self.assert_settled("--allow", "scratch")
        self.assertLessEqual(untouchable, self.uids(None))
        self.assertLessEqual(self.spread(WORKERS), 10)
        print(f"with --allow scratch: {len(moves)} moves, spread {self.spread(WORKERS):.0f}")

        everyone = self.uids(None)
        self.evenkeel("drain", "old-b", "--auto-approve", status=1)
        self.assertRegex(self.output + self.errors, r"(?s)--allow\s+scratch.*would stay")
        self.assertEqual((self.uids(None), self.cluster.marks()["old-b"][0]), (everyone, False))
        for node, flags, left in (("windows-b", (), []), ("old-b", ("--allow", "scratch"), ["node-exporter"])):
            moves = self.assert_lands("drain", node, "--auto-approve", *flags)
            self.assertEqual(({move["from"] for move in moves}, self.apps_on(node)), ({node}, left))
        self.assertEqual(self.cluster.kubelet.fewest_ready, {"front": 5, "cart": 2, "cache": 2})


if __name__ == "__main__":
    require_programs()
    unittest.main()
