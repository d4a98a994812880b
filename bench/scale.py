#!/usr/bin/env python3
"""Planning 5,000 nodes and 150,000 pods, beside md5sum of the same file."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import harness

REPEATS = 3


def generate(tools: Path, nodes: int, seed: str, folder: str) -> Path:
    path = Path(folder) / f"{nodes}.json"
    with path.open("w") as file:
        subprocess.run([sys.executable, tools / "big_cluster.py", str(nodes), seed], stdout=file, check=True)
    return path


def quickest(path: Path, flags: list[str]) -> tuple[harness.Json, harness.Run]:
    return min((harness.plan([path], flags) for _ in range(REPEATS)), key=lambda result: result[1].cpu_seconds)


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with big_cluster.py")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        large, small = (generate(args.data, nodes, args.seed, folder) for nodes in (5000, 500))
        md5sum = min(harness.measure(["md5sum", large]).cpu_seconds for _ in range(REPEATS))
        _, default = quickest(large, [])
        _, tenth = quickest(small, [])
        plan, whole = quickest(large, ["--group-by", "pool", "--max-moves", "1000000"])
    print(f"md5sum took {md5sum:.2f} CPU s; no plan has fewer than {plan['summary']['fewest_moves']} moves")
    spread = max(points for pool in plan["pools"] for points in pool["spread_after"].values())
    results = [
        harness.verdict("default flags, CPU time over md5sum's", default.cpu_seconds / md5sum, 2),
        harness.verdict("default flags, memory", default.peak_mib, 150, " MiB"),
        harness.verdict("default flags, CPU time over a tenth the size", default.cpu_seconds / tenth.cpu_seconds, 20),
        harness.verdict("every pool, widest spread", spread, 10, " points"),
        harness.verdict("every pool, moves", plan["summary"]["moves"], 10_000),
        harness.verdict("every pool, CPU time over md5sum's", whole.cpu_seconds / md5sum, 8),
        harness.verdict("every pool, memory", whole.peak_mib, 300, " MiB"),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
