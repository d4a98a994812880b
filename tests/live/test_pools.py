"""A pool of a real control plane is packed, stopped, woken and grown. Commands stand in for the machines."""

import json
import unittest

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import ROOT, controller, eventually

BIG = {"cpu": "10"}


class Pools(ActingCase):
    def as_admin(self, *words):
        folder = self.cluster.folder
        return ["kubectl", "--kubeconfig", str(folder / "admin"), "--cache-dir", str(folder / "cache"), *words]

    def use(self, **pool):
        def set_ready(status):
            patch = {"status": {"conditions": [{"type": "Ready", "status": status}]}}
            return self.as_admin("patch", "node", "{node}", "--subresource=status", "-p", json.dumps(patch))

        pool = {"name": "p", "idle-time": 0, "power-off": True} | pool
        pool |= {} if "grow" in pool else {"driver": {"start": set_ready("True"), "shut-down": set_ready("False")}}
        (self.folder / "c.yaml").write_text(
            json.dumps({"format": "evenkeel.config/1", "goal": "mend", "pools": [pool]})
        )
        return "-c", self.folder / "c.yaml"

    def ready(self):
        return [
            n["metadata"]["name"]
            for n in self.cluster.items("Node")
            if n["status"]["conditions"][0]["status"] == "True"
        ]

    def demand(self, replicas):
        self.cluster.create(controller("big", replicas, BIG))
        eventually(lambda: len(self.cluster.pods("big")) == replicas, "the pods")

    def add_failed_pod(self, name, labels):
        pod = {"kind": "Pod", "metadata": {"name": name, "namespace": "evenkeel-prepull", "labels": labels}}
        confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
        confined["seccompProfile"] = {"type": "RuntimeDefault"}
        container = {"name": "app", "image": "app", "securityContext": confined}
        self.cluster.create(pod | {"spec": {"schedulerName": "none", "containers": [container]}})
        self.cluster.request("PATCH", self.cluster.path_of(pod) + "/status", {"status": {"phase": "Failed"}})
        return pod

    def test_moving_packs_and_stops_and_pending_pods_wake_just_enough(self):
        self.given(5)
        self.cluster.run_app("web", ["n00", "n01", "n02", "n03"], {"cpu": "2"})
        self.cluster.kubectl("label", "node", "n04", "node-role.kubernetes.io/control-plane=")
        self.cluster.kubectl("taint", "node", "n04", "node-role.kubernetes.io/control-plane:NoSchedule")
        self.cluster.kubectl("apply", "-f", ROOT / "deploy/prepull.yaml")
        config = self.use(shrink="move")
        self.assertEqual(self.apply(*config)["summary"]["landed"], 2)
        self.assertEqual(self.ready(), [*sorted(set(self.cluster.homes())), "n04"])
        self.evenkeel("plan", *config, "--detailed-exitcode")

        self.demand(3)
        self.add_failed_pod("earlier", {"evenkeel.io/prepull": ""})
        foreign = self.add_failed_pod("foreign", {})
        self.apply(*config, "--prepull", "most-used,extra:1")
        self.cluster.delete(foreign)  # It fails if evenkeel has cleared that one away with its own.
        self.cluster.await_replicas("big", 3)
        self.assertEqual(len(self.ready()), 4)
        (puller,) = (pod for pod in self.cluster.pods() if pod["metadata"]["namespace"] == "evenkeel-prepull")
        self.assertEqual([container["image"] for container in puller["spec"]["containers"]], ["app", "extra:1"])
        self.cluster.delete(puller | {"kind": "Pod"})

    def test_waiting_closes_the_emptiest_and_stops_it_once_its_work_has_ended(self):
        self.given(3)
        self.cluster.run_app("web", ["n00", "n00", "n01", "n01"], {"cpu": "2"})
        self.cluster.run_app("notebook", ["n02"])
        config = self.use(band=[30, 40, 95], min=2)
        self.assertEqual([(a["kind"], a["node"]) for a in self.apply(*config)["actions"]], [("close", "n02")])
        self.cluster.kubectl("delete", "deployment", "notebook")
        eventually(lambda: not self.cluster.pods("notebook"), "the notebook to end")
        self.apply(*config)
        self.assertEqual(self.ready(), ["n00", "n01"])
        self.demand(3)
        self.apply(*config)
        self.cluster.await_replicas("big", 3)

    def test_a_cloud_pool_grows_for_pending_pods_and_loses_its_empty_nodes(self):
        self.given(1)
        (node,) = self.cluster.items("Node")
        for number in (2, 3):
            twin = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"new-{number}"}, "status": node["status"]}
            with (self.folder / "size-3.json").open("a") as file:
                json.dump(twin, file)
        grow = self.as_admin("create", "--validate=false", "-f", f"{self.folder}/size-{{size}}.json")
        config = self.use(max=5, survive="none", grow=grow, remove=self.as_admin("delete", "node", "{node}"))
        self.demand(3)
        self.assertEqual([(a["kind"], a["count"]) for a in self.apply(*config)["actions"]], [("grow", 2)])
        self.cluster.await_replicas("big", 3)
        self.cluster.kubectl("scale", "deployment", "big", "--replicas=1")
        self.cluster.await_replicas("big", 1)
        self.apply(*config)
        self.assertEqual(self.ready(), self.cluster.homes())


if __name__ == "__main__":
    require_programs()
    unittest.main()
