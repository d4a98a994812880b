"""A cluster shaped like real charts and operators, just after a node was added to each of its three zones."""

from running_cluster import eventually

ZONE, OS, ARCH = "topology.kubernetes.io/zone", "kubernetes.io/os", "kubernetes.io/arch"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
DRIVER = "disk.example.com"
OLD = ["old-a", "old-b", "old-c"]
WORKERS = [*OLD, "new-a", "new-b", "new-c", "arm-a", "arm-b"]
WINDOWS = ["windows-a", "windows-b"]
ANYWHERE = {"tolerations": [{"operator": "Exists"}]}
TMP = {"volumes": [{"name": "tmp", "emptyDir": {}}]}
# An image's tag lists the platforms that it was built for. No pod says so where the scheduler would look.
AMD, BOTH, WIN = "linux.amd64", "linux.amd64-linux.arm64", "windows.amd64"


def platform_of(node):
    return {"arm": "linux.arm64", "windows": WIN}.get(node.split("-")[0], AMD)


def fate(pod):
    """What a kubelet makes of the pod."""
    if platform_of(pod["spec"]["nodeName"]) in pod["spec"]["containers"][0]["image"].split(":")[1].split("-"):
        return {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    waiting = {"name": "app", "state": {"waiting": {"reason": "ImagePullBackOff"}}}
    return {"containerStatuses": [waiting | {"image": "app", "imageID": "", "ready": False, "restartCount": 0}]}


def template(app, millicores, platforms=AMD, **spec):
    requests = {"cpu": f"{millicores}m", "memory": f"{millicores * 4}Mi"}
    container = {"name": "app", "image": f"{app}:{platforms}", "resources": {"requests": requests}}
    return {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container]} | spec}


def selector(app):
    return {"matchLabels": {"app": app}}


def apart(app):
    return {"podAntiAffinity": {REQUIRED: [{"labelSelector": selector(app), "topologyKey": "kubernetes.io/hostname"}]}}


class UntidyCluster:
    def __init__(self, cluster):
        self.cluster = cluster
        self.homes = {}
        cluster.reset(0)
        cluster.kubelet.fate = fate
        for name in ("shop", "monitoring", "gitops", "batch", "legacy"):
            cluster.create({"kind": "Namespace", "metadata": {"name": name}})
        self.add_nodes()
        with cluster.scheduler_paused():
            self.add_system()
            self.add_shop()
            self.add_tools()
            for app, homes in self.homes.items():
                self.bind(app, homes)
        wanted = {app: len(homes) for app, homes in self.homes.items()} | {"node-exporter": len(WORKERS) + 1}
        eventually(lambda: all(cluster.kubelet.count_ready(app) == count for app, count in wanted.items()), "Ready")
        self.await_budgets()

    def await_budgets(self):
        def have_room():
            return all(budget["status"]["disruptionsAllowed"] for budget in self.cluster.items("PodDisruptionBudget"))

        eventually(have_room, "the budgets")

    def bind(self, app, homes):
        pods = eventually(lambda: len(found := self.cluster.pods(app)) == len(homes) and found, "the pods of " + app)
        for pod, home in zip(pods, homes, strict=True):
            binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": home}}
            self.cluster.request("POST", self.cluster.path_of(pod | {"kind": "Pod"}) + "/binding", binding)

    def add_nodes(self):
        for name in [*WORKERS, *WINDOWS, "control-a", "fargate-a"]:
            pool, zone = name.split("-")
            system, architecture = platform_of(name).split(".")
            labels = {ZONE: zone, OS: system, ARCH: architecture, "eks.amazonaws.com/nodegroup": pool}
            labels |= {"node-role.kubernetes.io/control-plane": ""} if pool == "control" else {}
            labels |= {"eks.amazonaws.com/compute-type": "fargate"} if pool == "fargate" else {}
            self.cluster.add_node(name, {"cpu": "12", "memory": "48Gi", "pods": "110"}, labels)
            drivers = [{"name": DRIVER, "nodeID": name, "allocatable": {"count": 4}}] * (name in WORKERS)
            self.cluster.create({"kind": "CSINode", "metadata": {"name": name}, "spec": {"drivers": drivers}})
        for name, key in (("control-a", "node-role.kubernetes.io/control-plane"), ("fargate-a", "fargate")):
            taints = [{"key": key, "effect": "NoSchedule"}]
            self.cluster.request("PATCH", "/api/v1/nodes/" + name, {"spec": {"taints": taints}})

    def run(self, kind, key, homes, millicores, platforms=AMD, **pod):
        space, app = key.split("/")
        spec = {"template": template(app, millicores, platforms, **pod)}
        if kind != "Job":
            spec["selector"] = selector(app)
        if kind in ("Deployment", "StatefulSet"):
            spec["replicas"] = len(homes)
        if kind == "StatefulSet":
            claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
            spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
            spec["podManagementPolicy"] = "Parallel"
            for number, home in enumerate(homes):
                self.add_disk(space, f"data-{app}-{number}", home)
        self.cluster.create({"kind": kind, "metadata": {"name": app, "namespace": space}, "spec": spec})
        if homes:
            self.homes[app] = homes

    def run_for_operator(self, owner_kind, key, homes, millicores, with_disks=False, **spec):
        """The operator itself is not there, so nothing would replace such a pod."""
        space, app = key.split("/")
        owner = {"apiVersion": "example.com/v1", "kind": owner_kind, "name": app, "uid": app, "controller": True}
        for number, home in enumerate(homes):
            name = f"{app}-{number}"
            pod = template(app, millicores, **spec) | {"kind": "Pod"}
            pod["metadata"] |= {"name": name, "namespace": space, "ownerReferences": [owner]}
            if with_disks:
                self.add_disk(space, name, home)
                pod["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
            self.cluster.create(pod)
        self.homes[app] = homes

    def add_disk(self, space, name, node):
        size, modes = {"storage": "1Gi"}, {"accessModes": ["ReadWriteOnce"]}
        term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [node[-1]]}]}
        volume = modes | {"capacity": size, "csi": {"driver": DRIVER, "volumeHandle": name}}
        volume |= {
            "claimRef": {"namespace": space, "name": name},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        }
        self.cluster.create({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": volume})
        metadata = {"name": name, "namespace": space, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        claim = modes | {"volumeName": name, "resources": {"requests": size}}
        self.cluster.create({"kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim})

    def add_budget(self, key):
        space, app = key.split("/")
        spec = {"selector": selector(app), "minAvailable": len(self.homes[app]) - 1}
        self.cluster.create(
            {"kind": "PodDisruptionBudget", "metadata": {"name": app, "namespace": space}, "spec": spec}
        )

    def add_system(self):
        critical = {"priorityClassName": "system-cluster-critical"} | ANYWHERE
        self.run("Deployment", "kube-system/dns", ["control-a"] * 2, 100, BOTH, **critical)
        host = {"volumes": [{"name": "proc", "hostPath": {"path": "/proc"}}], "nodeSelector": {OS: "linux"}}
        control = {"tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}]}
        self.run("DaemonSet", "monitoring/node-exporter", [], 100, BOTH, **host, **control)
        self.run("Deployment", "batch/serverless", ["fargate-a"], 250, **ANYWHERE)
        self.run("Deployment", "legacy/intranet", ["windows-a"] * 4, 1500, WIN)

    def add_shop(self):
        zones = {"labelSelector": selector("front"), "topologyKey": ZONE, "maxSkew": 1}
        spread = [zones | {"whenUnsatisfiable": "DoNotSchedule"}]
        self.run("Deployment", "shop/front", OLD * 2, 600, topologySpreadConstraints=spread, **TMP)
        self.run("Deployment", "shop/checkout", OLD * 3, 900, **TMP)
        self.run("Deployment", "shop/cart", OLD, 700, affinity=apart("cart"))
        self.run("Deployment", "shop/search", ["arm-a"] * 6 + ["arm-b", "old-a"], 900, BOTH)
        self.run("StatefulSet", "shop/cache", OLD, 500, affinity=apart("cache"))
        self.run_for_operator("Database", "shop/orders", ["old-a", "new-b", "old-c"], 1000, with_disks=True)
        for app in ("front", "cache", "orders"):
            self.add_budget("shop/" + app)

    def add_tools(self):
        self.run("StatefulSet", "monitoring/metrics", OLD[:2], 1000, **TMP)
        self.run("Deployment", "monitoring/dashboards", ["old-c"], 200, **TMP)
        self.run("Deployment", "monitoring/operator", ["old-a"], 100)
        self.run("Deployment", "gitops/repo-server", OLD[:2], 250, **TMP)
        self.run("Deployment", "gitops/server", OLD[1:], 250, **TMP)
        self.run("Job", "batch/backup", ["old-b"], 500, restartPolicy="OnFailure")
        self.run_for_operator("Workflow", "batch/report", ["old-c"] * 2, 500, restartPolicy="Never")
