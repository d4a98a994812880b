"""Kubernetes objects for small dumps."""

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
TYPE, ARCH = "node.kubernetes.io/instance-type", "kubernetes.io/arch"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def node(name, labels=None, taint="", **allocatable):
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOST: name} | (labels or {})},
        "spec": {"taints": [{"key": taint, "effect": "NoSchedule"}] if taint else []},
        "status": {
            "allocatable": {"cpu": "10", "memory": "64Gi", "pods": "110"} | allocatable,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def pods(owner, homes, requests=None, kind="ReplicaSet", **spec):
    """The replicas of a Deployment, one on each node of `homes`."""
    space, name = owner.split("/")
    made_by = {"kind": kind, "name": f"{name}-7d9f", "uid": owner, "controller": True}
    container = {"resources": {"requests": requests or {"cpu": "1"}}}
    return [
        {
            "kind": "Pod",
            "metadata": {
                "name": f"{name}-7d9f-{at}",
                "namespace": space,
                "labels": {"app": name, "pod-template-hash": "7d9f"},
                "ownerReferences": [made_by],
            },
            "spec": {"nodeName": home, "containers": [container]} | spec,
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        }
        for at, home in enumerate(homes)
    ]


def term(app, key):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def apart(app, key=HOST):
    return {"affinity": {"podAntiAffinity": {REQUIRED: [term(app, key)]}}}


def near(app, key=HOST):
    return {"affinity": {"podAffinity": {REQUIRED: [term(app, key)]}}}


def spread(app, key=ZONE):
    return {"topologySpreadConstraints": [term(app, key) | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}


def claim(name, mode, zone=None):
    """A claim in the namespace shop. With a zone it is bound, and its volume follows it."""
    spec = {"accessModes": [mode]}
    own = {"kind": "PersistentVolumeClaim", "metadata": {"name": name, "namespace": "shop"}, "spec": spec}
    if zone is None:
        return [own]
    terms = [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]
    reach = {"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}
    volume = {"kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec | reach}
    return [own | {"spec": spec | {"volumeName": name}}, volume]


def mounts(name):
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]}


def creator(kind, name, cpu, replicas=1, **spec):
    """An object of a manifest, in the namespace shop."""
    template = {"spec": {"containers": [{"resources": {"requests": {"cpu": cpu}}}]} | spec}
    metadata = {"name": name, "namespace": "shop"}
    return {"kind": kind, "metadata": metadata, "spec": {"replicas": replicas, "template": template}}
