"""Seeded Kubernetes objects that between them use every hard rule of the scheduler."""

import random

NODES = ("a", "b", "c", "d", "e")
NAMESPACES = {"red": "gold", "blue": "tin"}
APPS = ("x", "y", "z")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ZONE = "topology.kubernetes.io/zone"
HOST = "kubernetes.io/hostname"


class Objects(random.Random):
    def sometimes(self, chance, **makers):
        """Each key with that chance."""
        return {key: make() for key, make in makers.items() if self.random() < chance}

    def some(self, make, most=2):
        return [make() for _ in range(self.randint(1, most))]

    def node(self, name):
        labels = {HOST: name} | self.sometimes(0.7, size=lambda: self.choice("148"), disk=lambda: self.choice("sh"))
        if self.random() < 0.85:
            labels[ZONE] = self.choice("pq")
        effect = self.choice(["NoSchedule", "NoExecute", "PreferNoSchedule"])
        spec = self.sometimes(0.2, taints=lambda: [{"key": "k", "value": self.choice("uv"), "effect": effect}])
        if self.random() < 0.05:
            # The node controller, which does not run here, adds this taint to a cordoned node.
            cordon = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
            spec = {"unschedulable": True, "taints": [*spec.get("taints", []), cordon]}
        size = {"cpu": self.choice("468"), "memory": "8Gi", "pods": self.choice("3999"), f"probe.test/{name}": "1"}
        size["vendor.test/gpu"] = self.choice("022")
        return {
            "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "spec": spec,
            "status": {"allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]},
        }

    def csi_node(self, name):
        driver = {"name": "disk.test", "nodeID": name, "allocatable": {"count": self.choice([0, 1, 1, 3])}}
        return {"kind": "CSINode", "metadata": {"name": name}, "spec": {"drivers": [driver]}}

    def node_expression(self):
        return self.choice(
            [
                {"key": ZONE, "operator": self.choice(["In", "NotIn"]), "values": [self.choice("pq")]},
                {"key": "disk", "operator": self.choice(["Exists", "DoesNotExist"])},
                {"key": "size", "operator": self.choice(["Gt", "Lt"]), "values": ["4"]},
            ]
        )

    def node_term(self):
        if self.random() < 0.8:
            return {"matchExpressions": self.some(self.node_expression)}
        name = {"key": "metadata.name", "operator": self.choice(["In", "NotIn"]), "values": [self.choice(NODES)]}
        return {"matchFields": [name]}

    def counted_pods(self):
        other = {"key": "app", "operator": "NotIn", "values": [self.choice(APPS)]}
        selectors = [{"matchLabels": {"app": self.choice(APPS)}}] * 4 + [{"matchExpressions": [other]}, {}]
        term = {"labelSelector": self.choice(selectors), "topologyKey": self.choice([HOST, ZONE])}
        return term | self.sometimes(0.15, matchLabelKeys=lambda: ["revision"])

    def pod_term(self):
        return self.counted_pods() | self.sometimes(
            0.15,
            namespaces=lambda: [self.choice(list(NAMESPACES))],
            namespaceSelector=lambda: self.choice([{}, {"matchLabels": {"tier": "gold"}}]),
        )

    def spread(self):
        options = self.sometimes(
            0.25, minDomains=lambda: 3, nodeAffinityPolicy=lambda: "Ignore", nodeTaintsPolicy=lambda: "Honor"
        )
        return self.counted_pods() | options | {"maxSkew": self.choice([1, 1, 2]), "whenUnsatisfiable": "DoNotSchedule"}

    def toleration(self):
        kind = self.choice([{"operator": "Exists"}, {"value": self.choice("uv")}])
        return {"key": "k"} | kind | self.sometimes(0.3, effect=lambda: "NoSchedule")

    def container(self, name):
        asked = {"cpu": self.choice(["0", "250m", "1", "1500m", "2"]), "memory": self.choice(["1Gi", "1e9", "2.5Gi"])}
        limits = {"vendor.test/gpu": "1"} if self.random() < 0.1 else {}
        return {"name": name, "image": "app", "resources": {"requests": asked, "limits": limits}}

    def port(self):
        return {"containerPort": 53, "hostPort": 53} | self.sometimes(
            0.3, protocol=lambda: "UDP", hostIP=lambda: self.choice(["127.0.0.1", "127.0.0.2"])
        )

    def pod(self, name, chance):
        """Each rule comes up with `chance`."""
        affinity = self.sometimes(
            chance,
            nodeAffinity=lambda: {REQUIRED: {"nodeSelectorTerms": self.some(self.node_term)}},
            podAffinity=lambda: {REQUIRED: self.some(self.pod_term)},
            podAntiAffinity=lambda: {REQUIRED: [self.pod_term()]},
        )
        sidecar = {"restartPolicy": "Always"}
        spec = self.sometimes(
            chance,
            nodeSelector=lambda: {"disk": "s"},
            tolerations=lambda: self.some(self.toleration),
            initContainers=lambda: self.sample([self.container("side") | sidecar, self.container("init")], 2),
        )
        spec |= self.sometimes(2 * chance, topologySpreadConstraints=lambda: [self.spread()])
        if "initContainers" not in spec:
            spec |= self.sometimes(chance / 2, resources=lambda: {"requests": {"cpu": "3"}})
        spec |= self.sometimes(chance / 2, runtimeClassName=lambda: "heavy")
        spec["containers"] = [self.container("app") | self.sometimes(0.2, ports=lambda: [self.port()])]
        labels = {"app": self.choice(APPS), "revision": self.choice("12")}
        metadata = {"name": name, "namespace": self.choice(["red", "red", "blue"]), "labels": labels}
        return {"kind": "Pod", "metadata": metadata, "spec": spec | {"affinity": affinity}}

    def storage_for(self, pod):
        """Gives the pod a claim, and returns it with its volume."""
        name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        pod["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
        modes, size = {"accessModes": ["ReadWriteOnce"]}, {"storage": "1Gi"}
        volume = {"capacity": size, "csi": {"driver": "disk.test", "volumeHandle": name}}
        terms = [{"matchExpressions": [self.node_expression()]}]
        volume |= self.sometimes(0.4, nodeAffinity=lambda: {"required": {"nodeSelectorTerms": terms}})
        labels = self.sometimes(0.3, labels=lambda: {ZONE: self.choice(["p", "q__r"])})
        bound = {"namespace": namespace, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        return [
            {"kind": "PersistentVolume", "metadata": {"name": name} | labels, "spec": modes | volume},
            {
                "kind": "PersistentVolumeClaim",
                "metadata": {"name": name} | bound,
                "spec": modes | {"volumeName": name, "resources": {"requests": size}},
            },
        ]
