"""A control plane on which Deployments run: real controllers and scheduler, and a stand-in for the kubelets."""

import contextlib
import json
import os
import signal
import time
from collections import defaultdict
from pathlib import Path

from control_plane import COLLECTIONS, COMPONENT_FLAGS, ControlPlane, free_ports, kubeconfig
from kubelet import Kubelet, is_ready

ROOT = Path(__file__).resolve().parents[2]
EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release")) / "evenkeel"
CONTROLLERS = "deployment,replicaset,statefulset,disruption,garbagecollector,nodelifecycle,job,daemonset"
GATE = ROOT / "deploy/steering-gate.yaml"


def eventually(probe, what, seconds=120):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting for {what}")
        time.sleep(0.05)
    return answer


def stop(*processes):
    for process in processes:
        process.kill()
        process.wait()


def webhook_at(address):
    declared = (ROOT / "deploy/steering-webhook.yaml").read_text()
    return declared.replace("service: {name: evenkeel-steering, namespace: kube-system}", f"url: https://{address}/")


def node_name(number):
    return f"n{number:02}"


def controller(app, replicas, requests=None, kind="Deployment", pod=None, **spec):
    container = {"name": "app", "image": "app", "resources": {"requests": requests or {"cpu": "500m"}}}
    template = {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container]} | (pod or {})}
    spec |= {"replicas": replicas, "selector": {"matchLabels": {"app": app}}, "template": template}
    if kind == "StatefulSet":
        spec["podManagementPolicy"] = "Parallel"
    return {"kind": kind, "metadata": {"name": app, "namespace": "default"}, "spec": spec}


class RunningCluster(ControlPlane):
    def start(self):
        super().start()
        self.start_components()
        self.kubelet = Kubelet(self)
        self.callback(self.kubelet.stop)
        self.kubectl("apply", "-f", ROOT / "deploy/read-only.yaml", "-f", ROOT / "deploy/acting.yaml")
        self.token = self.kubectl("create", "token", "-n", "kube-system", "evenkeel").strip()
        self.config = self.save_config("evenkeel", self.token)
        self.has_gate = False
        if self.has_policies:
            self.add_idle_policy()

    def add_idle_policy(self):
        # When the last policy that reads ConfigMaps goes, 1.34 stops watching them for good. This one gates nothing.
        idle = GATE.read_text().replace("\n  name: evenkeel-steering", "\n  name: idle")
        self.kubectl(
            "apply",
            "-f",
            "-",
            stdin=idle.replace("Name: evenkeel-steering", "Name: idle").replace("evenkeel-steering", "absent"),
        )

    def start_components(self):
        self.start_scheduler()
        patience = {"node-monitor-grace-period": "10h", "node-startup-grace-period": "10h"}
        own = {"controllers": CONTROLLERS, "flex-volume-plugin-dir": "flex"}
        self.controller_manager = self.spawn("kube-controller-manager", COMPONENT_FLAGS | patience | own)

    def restart_api_server(self):
        """With its clients, as when they lose their leases. Left running, they would back off for up to a minute,
        each watch by itself, and the scheduler would place pods without knowing of new nodes."""
        stop(self.api_server, self.scheduler, self.controller_manager)
        self.start_api_server()
        self.start_components()

    def restart_components(self):
        stop(self.scheduler, self.controller_manager)
        self.start_components()

    def save_config(self, name, token):
        path = self.folder / name
        path.write_text(
            json.dumps(kubeconfig({"server": self.url, "certificate-authority": "ca.crt"}, {"token": token}))
        )
        return path

    def items(self, kind):
        return self.request("GET", COLLECTIONS[kind].format(""))["items"]

    def set_gate(self, wanted):
        if wanted == self.has_gate:
            return
        if self.has_policies:
            self.kubectl("apply" if wanted else "delete", "-f", GATE)
        elif wanted:
            self.serve_gate()
        else:
            stop(self.gatekeeper)
            self.kubectl("delete", "-f", ROOT / "deploy/steering-webhook.yaml")
        self.has_gate = wanted
        self.await_gate(wanted)

    def serve_gate(self):
        """As users do where there are no admission policies: with the webhook of a daemon that only observes."""
        address = f"127.0.0.1:{free_ports(1)[0]}"
        self.kubectl("apply", "-f", "-", stdin=webhook_at(address))
        flags = {"kubeconfig": self.config, "state-dir": "gatekeeper", "listen": "127.0.0.1:0", "interval": "1h"}
        self.gatekeeper = self.spawn(EVENKEEL, flags | {"gate-webhook": address}, "run")

    def await_gate(self, wanted):
        """The server takes a second or two to start or stop enforcing it."""
        maps = "/api/v1/namespaces/default/configmaps"
        self.request("POST", maps, {"metadata": {"name": "evenkeel-steering"}, "data": {"probe": ""}})
        owner = {"apiVersion": "v1", "kind": "Probe", "name": "probe", "uid": "probe"}
        probe = {"kind": "Pod", "metadata": {"name": "probe", "namespace": "default", "ownerReferences": [owner]}}
        probe["spec"] = {"containers": [{"name": "app", "image": "app"}]}
        eventually(lambda: ("schedulingGates" in self.create(probe, "?dryRun=All")["spec"]) == wanted, "the gate")
        self.request("DELETE", maps + "/evenkeel-steering")

    def add_node(self, name, size=None, labels=None):
        size = size or {"cpu": "16", "memory": "64Gi", "pods": "110"}
        metadata = {"name": name, "labels": {"kubernetes.io/hostname": name} | (labels or {})}
        status = {"allocatable": size, "capacity": size, "conditions": [{"type": "Ready", "status": "True"}]}
        self.create({"kind": "Node", "metadata": metadata, "status": status})

    def reset(self, nodes):
        """Leaves so many fresh nodes and nothing else."""
        self.kubelet.reset()
        apps = "/apis/apps/v1/namespaces/default/"
        core = "/api/v1/namespaces/default/"
        for path in (apps + "deployments", apps + "statefulsets", core + "events", core + "configmaps"):
            self.request("DELETE", path)
        self.request("DELETE", "/apis/policy/v1/namespaces/default/poddisruptionbudgets")
        with contextlib.suppress(RuntimeError):
            self.request("DELETE", "/api/v1/namespaces/kube-system/configmaps/evenkeel")
        with contextlib.suppress(RuntimeError):
            self.request("DELETE", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/evenkeel")

        def emptied():
            self.request("DELETE", apps + "replicasets")
            return not self.request("DELETE", core + "pods?gracePeriodSeconds=0")["items"]

        eventually(emptied, "an empty namespace")
        self.request("DELETE", "/api/v1/nodes")
        for number in range(nodes):
            self.add_node(node_name(number))

    def pods(self, app=None):
        return [pod for pod in self.items("Pod") if app in (None, pod["metadata"].get("labels", {}).get("app"))]

    def homes(self, app=None):
        return sorted(pod["spec"].get("nodeName", "") for pod in self.pods(app))

    @contextlib.contextmanager
    def scheduler_paused(self):
        self.scheduler.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.scheduler.pid, os.WSTOPPED)
        try:
            yield
        finally:
            self.scheduler.send_signal(signal.SIGCONT)

    def deploy(self, *apps):
        """Each app is a controller and the nodes of its pods. The scheduler is paused, so that it has no say."""
        with self.scheduler_paused():
            for item, _ in apps:
                self.create(item)
            wanted = {item["metadata"]["name"]: homes for item, homes in apps}

            def created():
                found = defaultdict(list)
                for pod in self.pods():
                    found[pod["metadata"].get("labels", {}).get("app")].append(pod["metadata"]["name"])
                return all(len(found[app]) == len(homes) for app, homes in wanted.items()) and found

            names = eventually(created, "the pods")
            for app, homes in wanted.items():
                for name, home in zip(names[app], homes, strict=True):
                    binding = {"metadata": {"name": name}, "target": {"name": home}}
                    self.request("POST", f"/api/v1/namespaces/default/pods/{name}/binding", binding)
        eventually(lambda: all(self.kubelet.count_ready(app) == len(homes) for app, homes in wanted.items()), "Ready")

    def run_app(self, app, homes, requests=None, **more):
        self.deploy((controller(app, len(homes), requests, **more), homes))

    def set_budget(self, app, **limit):
        item = {"kind": "PodDisruptionBudget", "metadata": {"name": app, "namespace": "default"}}
        item["spec"] = {"selector": {"matchLabels": {"app": app}}} | limit
        with contextlib.suppress(RuntimeError):
            self.create(item)
        generation = self.request("PATCH", self.path_of(item), item)["metadata"]["generation"]
        status = lambda: self.request("GET", self.path_of(item))["status"]  # noqa: E731
        eventually(lambda: status().get("observedGeneration") == generation, "the budget")

    def marks(self):
        """Everything on the nodes that a run might change."""
        return {
            node["metadata"]["name"]: (
                node["spec"].get("unschedulable", False),
                node["spec"].get("taints", []),
                {key: value for key, value in node["metadata"].get("annotations", {}).items() if "evenkeel" in key},
            )
            for node in self.items("Node")
        }

    def leftovers(self):
        found = [
            pod["metadata"]["name"]
            for pod in self.pods()
            if "deletionTimestamp" not in pod["metadata"]
            and (pod["spec"].get("schedulingGates") or "evenkeel.io/surge" in pod["metadata"]["labels"])
        ]
        maps = self.request("GET", "/api/v1/configmaps?fieldSelector=metadata.name%3Devenkeel-steering")["items"]
        return found + ["armed"] * len(maps)

    def await_replicas(self, app, count):
        def settled():
            pods = self.pods(app)
            return len(pods) == count and all(is_ready(p) and p["metadata"].get("ownerReferences") for p in pods)

        eventually(settled, f"{count} owned and Ready pods of {app}")
