#!/usr/bin/env python3
"""Creates the clusters of some cases on a real control plane, applies each case's goal, and counts evictions."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from harness import BUILD, Json, arguments, measure, stand, verdict


def create(cluster: Any, items: list[Json]) -> None:
    """Each owner in the dump becomes a Deployment whose pods are where the dump has them."""
    cluster.reset(0)
    replicas: dict[str, list[Json]] = defaultdict(list)
    for item in items:
        if item["kind"] == "Node":
            cluster.add_node(item["metadata"]["name"], item["status"]["allocatable"])
        elif item["kind"] == "Pod":
            replicas[item["metadata"]["ownerReferences"][0]["name"]].append(item["spec"])
    controller = stand("running_cluster").controller
    cluster.deploy(
        *(
            (
                controller(app, len(pods), pods[0]["containers"][0]["resources"]["requests"]),
                [p["nodeName"] for p in pods],
            )
            for app, pods in replicas.items()
        )
    )


def run_case(cluster: Any, path: Path, method: str) -> bool:
    case = json.loads(path.read_text())
    create(cluster, [item for file in case["files"] for item in json.loads((path.parent / file).read_text())["items"]])
    before = {pod["metadata"]["uid"] for pod in cluster.pods()}
    with stand("relay").Relay(cluster) as relay:
        flags = ["--kubeconfig", relay.config, "--state-dir", cluster.folder, "-o", "json", *case["args"]]
        report = json.loads(measure([BUILD / "evenkeel", "apply", "--auto-approve", "--steer", method, *flags]).output)
        again = json.loads(measure([BUILD / "evenkeel", "plan", *flags]).output)
        evictions = len(relay.evictions())
    replaced = len(before - {pod["metadata"]["uid"] for pod in cluster.pods()})
    spread = again["pools"][0]["spread_before"]
    empty = len(cluster.items("Node")) - len(set(cluster.homes()))
    print(f"{path.name}, {method}: {report['summary']}; {replaced} pods replaced; spread {spread}; {empty} nodes empty")
    expect = case["expect"]
    return all(
        [
            verdict("evictions", evictions, 1.1 * report["summary"]["planned"]),
            verdict("moves in a second plan", again["summary"]["moves"], 0),
            verdict("nodes that should be empty and are not", max(0, expect.get("min_empty_nodes", 0) - empty), 0),
            *(verdict(f"{name} spread", spread[name], most) for name, most in expect.get("max_spread", {}).items()),
        ]
    )


def main() -> int:
    parser = arguments(__doc__, None)
    parser.add_argument("cases", type=Path, nargs="+", help="*.case.json files")
    parser.add_argument("--steer", default="gate")
    options = parser.parse_args()
    with stand("running_cluster").RunningCluster() as cluster:
        cluster.start()
        cluster.set_gate(options.steer == "gate")
        met = [run_case(cluster, path, options.steer) for path in options.cases]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
