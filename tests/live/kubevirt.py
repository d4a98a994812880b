"""Stands in for KubeVirt's controller and handlers. The API server and the scheduler that they use are real."""

import contextlib
import os
import re
import threading
import time
from pathlib import Path

import yaml
from kubelet import LOST, is_ready

API = "/apis/kubevirt.io/v1/namespaces/default/"
MACHINES, MIGRATIONS = API + "virtualmachineinstances", API + "virtualmachineinstancemigrations"
PODS = "/api/v1/namespaces/default/pods"
JOB = "kubevirt.io/migrationJobUID"
PROCESSOR = {
    f"{prefix}.node.kubevirt.io/{name}": "true"
    for prefix, name in (("cpu-vendor", "Intel"), ("host-model-cpu", "Skylake"), ("cpu-model-migration", "Skylake"))
}


def schema_of(kind, aims):
    """EVENKEEL_KUBEVIRT may name a checkout of KubeVirt, whose own schemas then replace these small ones."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    if checkout := os.environ.get("EVENKEEL_KUBEVIRT"):
        source = Path(checkout, "pkg/virt-operator/resource/generate/components/validations_generated.go").read_text()
        schema = yaml.safe_load(re.search(rf'"{kind.lower()}": `(.*?)`', source, re.DOTALL)[1])["openAPIV3Schema"]
    elif kind.endswith("Migration"):
        selector = {"type": "object", "additionalProperties": {"type": "string"}}
        spec = {"type": "object", "properties": {"vmiName": {"type": "string"}, "addedNodeSelector": selector}}
        schema = {"type": "object", "properties": {"spec": spec, "status": anything}}
    else:
        schema = {"type": "object", "properties": {"spec": anything, "status": anything}}
    if kind.endswith("Migration") and not aims:
        del schema["properties"]["spec"]["properties"]["addedNodeSelector"]
    return schema


def definition(kind, aims=True):
    """Without `aims`, a migration cannot name its target, as before KubeVirt 1.6."""
    plural = kind.lower() + "s"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema_of(kind, aims)}}
    if kind.endswith("Migration"):
        version["subresources"] = {"status": {}}
    names = {"kind": kind, "plural": plural, "shortNames": ["vmim" if kind.endswith("Migration") else "vmi"]}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": plural + ".kubevirt.io"},
        "spec": {"group": "kubevirt.io", "scope": "Namespaced", "names": names, "versions": [version]},
    }


def launcher_of(machine):
    metadata = machine["metadata"]
    owner = {"apiVersion": "kubevirt.io/v1", "kind": machine["kind"], "controller": True}
    labels = {"app": metadata["name"], "kubevirt.io": "virt-launcher", "kubevirt.io/created-by": metadata["uid"]}
    return {
        "metadata": {
            "generateName": f"virt-launcher-{metadata['name']}-",
            "labels": labels,
            "ownerReferences": [owner | {"name": metadata["name"], "uid": metadata["uid"]}],
        },
        "spec": {
            "restartPolicy": "Never",
            "containers": [
                {"name": "compute", "image": "launcher", "resources": machine["spec"]["domain"]["resources"]}
            ],
            "volumes": [{"name": name, "emptyDir": {}} for name in ("private", "sockets")],
        },
    }


class KubeVirt(contextlib.AbstractContextManager):
    """A migration stays in the phase `held_in`, and fails where it would succeed if `failure` is set."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.held_in = self.failure = None
        self.running = True
        self.thread = threading.Thread(target=self.reconcile)
        self.thread.start()

    def __exit__(self, *_):
        self.running = False
        self.thread.join()
        for path in (MIGRATIONS, MACHINES):
            self.cluster.request("DELETE", path)

    def start_machine(self, name, node, cpu="4", obstacle=None):
        condition = {"type": "LiveMigratable", "status": "False" if obstacle else "True", "reason": obstacle or ""}
        domain = {"devices": {}, "cpu": {"model": "host-model"}, "resources": {"requests": {"cpu": cpu}}}
        machine = {"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachineInstance", "metadata": {"name": name}}
        machine |= {
            "spec": {"domain": domain},
            "status": {"phase": "Running", "nodeName": node, "conditions": [condition]},
        }
        pod = launcher_of(self.cluster.request("POST", MACHINES + "?fieldValidation=Strict", machine))
        pod["spec"]["nodeName"] = node
        self.cluster.request("POST", PODS, pod)

    def homes(self):
        return {m["metadata"]["name"]: m["status"]["nodeName"] for m in self.cluster.request("GET", MACHINES)["items"]}

    def migrations(self):
        return self.cluster.request("GET", MIGRATIONS)["items"]

    def phases(self):
        return [migration.get("status", {}).get("phase") for migration in self.migrations()]

    def reconcile(self):
        while self.running:
            with contextlib.suppress(*LOST):
                for migration in self.migrations():
                    phase = migration.get("status", {}).get("phase", "")
                    if phase not in (self.held_in, "Succeeded", "Failed"):
                        self.advance(migration, phase)
            time.sleep(0.05)

    def patch(self, path, status):
        self.cluster.request("PATCH", path + "?fieldValidation=Strict", {"status": status})

    def advance(self, migration, phase):
        own = f"{MIGRATIONS}/{migration['metadata']['name']}/status"
        machine_path = f"{MACHINES}/{migration['spec']['vmiName']}"
        machine = self.cluster.request("GET", machine_path)
        pods = [
            pod
            for pod in self.cluster.pods(machine["metadata"]["name"])
            if pod["status"]["phase"] in ("Pending", "Running")
        ]
        target = next((pod for pod in pods if pod["metadata"]["labels"].get(JOB) == migration["metadata"]["uid"]), None)
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        if not phase:
            self.patch(own, {"phase": "Pending"})
        elif phase == "Pending":
            self.cluster.request("POST", PODS, self.target_for(machine, migration))
            self.patch(own, {"phase": "Scheduling"})
        elif phase == "Scheduling" and is_ready(target):
            self.patch(machine_path, {"migrationState": {"startTimestamp": now, "endTimestamp": None}})
            self.patch(own, {"phase": "Running"})
        elif phase == "Running":
            (source,) = (pod for pod in pods if pod is not target)
            home, ended = (source, target) if self.failure else (target, source)
            self.patch(machine_path, {"nodeName": home["spec"]["nodeName"], "migrationState": {"endTimestamp": now}})
            failed = {"phase": "Failed", "migrationState": {"failed": True, "failureReason": self.failure}}
            self.patch(own, failed if self.failure else {"phase": "Succeeded"})
            time.sleep(0.2)
            self.patch(f"{PODS}/{ended['metadata']['name']}/status", {"phase": "Succeeded", "conditions": []})

    @staticmethod
    def target_for(machine, migration):
        pod = launcher_of(machine)
        own = {"matchLabels": {"kubevirt.io/created-by": machine["metadata"]["uid"]}}
        term = {"labelSelector": own, "topologyKey": "kubernetes.io/hostname"}
        pod["metadata"]["labels"][JOB] = migration["metadata"]["uid"]
        pod["spec"]["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        needs = {key: value for key, value in PROCESSOR.items() if not key.startswith("host-model")}
        pod["spec"]["nodeSelector"] = migration["spec"].get("addedNodeSelector", {}) | needs
        return pod
