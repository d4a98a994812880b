#!/usr/bin/env python3
"""Measures one live plan on 1,000 nodes and 30,000 pods, beside curl and md5sum on the same lists."""

from __future__ import annotations

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import BUILD, Json, arguments, measure, node, stand, verdict

NODES, PODS, REPLICAS = 1000, 30_000, 10
LISTS = ("api/v1/pods", "api/v1/nodes")


def fat_pod(number: int, home: str) -> Json:
    """About as large as a Deployment's pod is once the server has added its field managers."""
    app = f"app-{number // REPLICAS}"
    probe = {"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 10}
    container = {
        "name": "app",
        "image": f"images.example/{app}:1.2.3",
        "env": [{"name": f"SETTING_{n}", "value": f"value-of-setting-{n}"} for n in range(25)],
        "ports": [{"name": "http", "containerPort": 8080}],
        "resources": {"requests": {"cpu": f"{100 + 50 * (number // REPLICAS % 8)}m", "memory": "512Mi"}},
        "livenessProbe": probe,
        "readinessProbe": probe,
    }
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": app, "controller": True}
    metadata = {"name": f"{app}-{number}", "namespace": "default", "labels": {"app": app}, "ownerReferences": [owner]}
    return {"kind": "Pod", "metadata": metadata, "spec": {"nodeName": home, "containers": [container]}}


def populate(plane: Any) -> None:
    names = [f"node-{number}" for number in range(NODES)]
    homes = random.Random(1).choices(names, k=PODS)
    running = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}

    def start(number: int) -> None:
        pod = fat_pod(number, homes[number])
        plane.create(pod)
        plane.request("PATCH", plane.path_of(pod) + "/status", running)

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(plane.create, (node(name, {"cpu": 16, "memory": 64 << 30, "pods": 110}) for name in names)))
        list(workers.map(start, range(PODS)))


def main() -> int:
    arguments(__doc__, None).parse_args()
    with stand("control_plane").ControlPlane() as plane:
        plane.start()
        populate(plane)
        (plane.folder / "header").write_text(f"Authorization: Bearer {plane.admin_token}\n")
        urls = " ".join(f"{plane.url}/{path}" for path in LISTS)
        fetch = f"curl -sf --cacert {plane.folder}/ca.crt -H @{plane.folder}/header {urls}"
        size = int(measure(["sh", "-c", f"{fetch} | wc -c"]).output)
        yardstick = min(measure(["sh", "-c", f"{fetch} | md5sum"]).cpu_seconds for _ in range(3))
        runs = [measure([BUILD / "evenkeel", "plan", "--kubeconfig", plane.folder / "admin"]) for _ in range(3)]
    best = min(run.cpu_seconds for run in runs)
    print(runs[0].output.splitlines()[0])
    print(f"{size / 1e6:.0f} MB of lists; curl | md5sum {yardstick:.2f} CPU s; evenkeel {best:.2f} CPU s")
    met = [
        verdict("CPU time", best / yardstick, 2, " times"),
        verdict("memory", max(r.peak_mib for r in runs), 120, " MiB"),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
