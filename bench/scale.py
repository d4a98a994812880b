#!/usr/bin/env python3
"""Planning 5,000 nodes and 150,000 pods, beside md5sum of the same file."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import harness

REPEATS = 3
NO_LIMIT = ["--max-moves", "1000000"]


def generate(tools: Path, nodes: int, seed: str, folder: str) -> Path:
    path = Path(folder) / f"{nodes}.json"
    with path.open("w") as file:
        subprocess.run([sys.executable, tools / "big_cluster.py", str(nodes), seed], stdout=file, check=True)
    return path


def quickest(path: Path, flags: list[str]) -> tuple[harness.Json, harness.Run]:
    return min((harness.plan([path], flags) for _ in range(REPEATS)), key=lambda result: result[1].cpu_seconds)


def widest_spread(plan: harness.Json) -> float:
    return max(float(points) for pool in plan["pools"] for points in pool["spread_after"].values())


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with big_cluster.py")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        large, small = (generate(args.data, nodes, args.seed, folder) for nodes in (5000, 500))
        md5sum = min(harness.measure(["md5sum", large]).cpu_seconds for _ in range(REPEATS))
        _, default = quickest(large, [])
        _, tenth = quickest(small, [])
        by_pool, pooled = quickest(large, ["--group-by", "pool", *NO_LIMIT])
        across, whole = quickest(large, NO_LIMIT)
    moves, bound = by_pool["summary"]["moves"], by_pool["summary"]["fewest_moves"]
    print(f"md5sum took {md5sum:.2f} CPU s")
    print(f"by pool: {moves} moves, and no plan has fewer than {bound}; across pools: {across['summary']['moves']}")
    results = [
        harness.verdict("default flags, CPU time over md5sum's", default.cpu_seconds / md5sum, 1.5),
        harness.verdict("default flags, memory", default.peak_mib, 100, " MiB"),
        harness.verdict("default flags, CPU time over a tenth the size", default.cpu_seconds / tenth.cpu_seconds, 20),
        harness.verdict("by pool, widest spread", widest_spread(by_pool), 10, " points"),
        harness.verdict("by pool, moves over the bound", 100 * (moves - bound) / bound, 5, "%"),
        harness.verdict("by pool, CPU time over md5sum's", pooled.cpu_seconds / md5sum, 5),
        harness.verdict("by pool, memory", pooled.peak_mib, 300, " MiB"),
        harness.verdict("across pools, widest spread", widest_spread(across), 10, " points"),
        harness.verdict("across pools, CPU time over md5sum's", whole.cpu_seconds / md5sum, 10),
        harness.verdict("across pools, memory", whole.peak_mib, 300, " MiB"),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
