#!/usr/bin/env python3
"""Making room and packing at full size: a production GPU cluster's shapes, and up to 5,000 nodes."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

UNLIMITED = ["--max-moves", "1000000"]
GPU_FLAGS = ["--allow", "downtime", "--max-load", "100", *UNLIMITED]


def generate(tool: Path, size: int, seed: int, folder: str) -> Path:
    path = Path(folder) / f"{tool.stem}-{size}.json"
    with path.open("w") as file:
        subprocess.run([sys.executable, tool, str(size), str(seed)], stdout=file, check=True)
    return path


def moves_in_second_plan(dump: Path, plan: harness.Json, flags: list[str]) -> int:
    cluster = json.loads(dump.read_text())
    homes = {action["workload"]: action["to"] for action in plan["actions"]}
    for item in cluster["items"]:
        if home := homes.get(f"{item['metadata'].get('namespace')}/{item['metadata']['name']}"):
            item["spec"]["nodeName"] = home
    return int(harness.plan_dump(cluster, flags)[0]["summary"]["moves"])


def nodes_needed(plan: harness.Json) -> int:
    return int(plan["summary"]["nodes_in_use_after"] + plan["summary"]["nodes_awaited"])


def over_bound(plan: harness.Json) -> float:
    return float(100 * (nodes_needed(plan) / plan["summary"]["fewest_nodes"] - 1))


def gpu_rows(tools: Path, seed: int, release: Path | None, folder: str) -> list[bool]:
    """The limits on moves and nodes are those of seed 1, where they are 5 to 10% above a reference plan's."""
    results = []
    dumps = {percent: generate(tools / "gpu_cluster.py", percent, seed, folder) for percent in (10, 100)}
    for percent, goal, most_moves in ((10, "mend", 30), (100, "mend", 220), (100, "pack", 2200)):
        name, flags = f"GPU {percent}, {goal}", ["--goal", goal, *GPU_FLAGS]
        repeats = 20 if percent == 10 else 1
        plan, run = min((harness.plan([dumps[percent]], flags) for _ in range(repeats)), key=lambda r: r[1].cpu_seconds)
        waiting = [finding["subject"] for finding in plan["findings"] if "Still waiting" in finding["message"]]
        print(f"{name}: {plan['summary']['moves']} moves, {run.cpu_seconds:.3f} CPU s, still waiting: {waiting}")
        results.append(harness.verdict(f"{name}, second plan", moves_in_second_plan(dumps[percent], plan, flags), 0))
        if seed == 1:
            results.append(harness.verdict(f"{name}, moves", plan["summary"]["moves"], most_moves))
        if goal == "pack":
            print(f"{name}: {nodes_needed(plan)} nodes with waiting work, bound {plan['summary']['fewest_nodes']}")
            results.append(harness.verdict(f"{name}, over its bound", over_bound(plan), 1.5, "%"))
        if release:
            command: list[str | Path] = [release, "plan", "-f", dumps[percent], *flags, "-o", "json"]
            before = min(harness.measure(command).cpu_seconds for _ in range(repeats))
            results.append(harness.verdict(f"{name}, CPU time over the release's", run.cpu_seconds / before, 0.25))
    return results


def large_rows(tools: Path, seed: int, folder: str) -> list[bool]:
    results = []
    for nodes, limit in ((1000, 0.7), (5000, 1.0)):
        dump = generate(tools / "big_cluster.py", nodes, seed, folder)
        md5sum = min(harness.measure(["md5sum", dump]).cpu_seconds for _ in range(3))
        plan, run = harness.plan([dump], ["--goal", "pack", *UNLIMITED])
        name, summary = f"{nodes:,} nodes, pack", plan["summary"]
        print(f"{name}: {nodes_needed(plan)} nodes, bound {summary['fewest_nodes']}, {summary['moves']} moves")
        results += [
            harness.verdict(f"{name}, over its bound", over_bound(plan), limit, "%"),
            harness.verdict(f"{name}, CPU time over md5sum's", run.cpu_seconds / md5sum, 10),
            harness.verdict(f"{name}, memory", run.peak_mib, 300, " MiB"),
        ]
    return results


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with gpu_cluster.py and big_cluster.py")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--release", type=Path, help="an earlier evenkeel, to compare the GPU plans' CPU time with")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = gpu_rows(args.data, args.seed, args.release, folder) + large_rows(args.data, args.seed, folder)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
