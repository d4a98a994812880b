"""A descheduler's policy, applied on a real control plane."""

import json
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import eventually


class Descheduling(ActingCase):
    def policy(self, point, plugins, **top):
        profile = {
            "pluginConfig": [{"name": name, "args": args} for name, args in plugins.items()],
            "plugins": {point: {"enabled": list(plugins)}},
        }
        path = self.folder / "policy.yaml"
        path.write_text(
            json.dumps({"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]} | top)
        )
        return path

    def test_old_pods_are_evicted_one_by_one_and_a_failed_one_is_removed(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 3)
        self.cluster.run_app("job", ["n01"])
        failed = self.cluster.pods("job")[0] | {"kind": "Pod"}
        self.cluster.request("PATCH", self.cluster.path_of(failed) + "/status", {"status": {"phase": "Failed"}})
        eventually(lambda: len(self.cluster.pods("job")) == 2, "a replacement")
        before = {pod["metadata"]["name"] for pod in self.cluster.pods("web")} | {failed["metadata"]["name"]}
        self.cluster.kubelet.guard("web")
        relay = self.through_relay()
        plugins = {"PodLifeTime": {"states": ["Running"], "labelSelector": {"matchLabels": {"app": "web"}}}}
        plugins["RemoveFailedPods"] = {"minPodLifetimeSeconds": 0}
        report = self.apply("-c", self.policy("deschedule", plugins, gracePeriodSeconds=7))
        self.assertEqual((report["summary"]["evicted"], self.cluster.kubelet.fewest_ready["web"]), (4, 2))
        self.assertEqual(before & {pod["metadata"]["name"] for pod in self.cluster.pods()}, set())
        graces = {
            json.loads(body)["deleteOptions"]["gracePeriodSeconds"]
            for _, path, _, body in relay.changes
            if path.endswith("/eviction")
        }
        self.assertEqual(graces, {7})
        self.assertIn("evict default/web-", self.evenkeel("history"))

    def test_a_snapshot_keeps_nothing_of_a_policy(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 2)
        policy = self.policy("balance", {"RemoveDuplicates": {}})
        self.assertEqual(self.evenkeel("snapshot", "-c", policy), self.evenkeel("snapshot"))

    def test_a_node_that_a_query_calls_overused_gives_one_pod_to_an_underused_one(self):
        self.given(3)
        self.cluster.run_app("web", ["n00"] * 4)
        loads = {"n00": 0.8, "n01": 0.4, "n02": 0.1}
        url = self.cluster.start_prometheus(
            {f'heat{{instance="{node}"}}': {119: load, 120: load} for node, load in loads.items()}
        )
        args = {"thresholds": {"MetricResource": 20}, "targetThresholds": {"MetricResource": 50}}
        args["metricsUtilization"] = {"source": "Prometheus", "prometheus": {"query": "heat"}}
        providers = [{"source": "Prometheus", "prometheus": {"url": url}}]
        self.apply("-c", self.policy("balance", {"LowNodeUtilization": args}, metricsProviders=providers))
        self.assertEqual(self.cluster.homes(), ["n00"] * 3 + ["n02"])


if __name__ == "__main__":
    require_programs()
    unittest.main()
