#!/usr/bin/env python3
"""Vector bin packing through `plan --goal pack`: the mean excess over the known optimum."""

from __future__ import annotations

import csv
import random
import statistics
import sys
import tarfile
from pathlib import Path

import harness

TARGETS = {"Panigrahy": 0.5, "New": 0.8, "Triplet": 3.0}
FLAGS = ["--goal", "pack", "--max-load", "100", "--allow", "downtime", "--max-moves", "100000"]


def read_set(folder: Path, name: str) -> list[tuple[str, int, list[int]]]:
    """Each instance that has a known optimum and no negative size."""
    with (folder / f"{name}_summary_known.csv").open() as summary:
        optimum = {row["instance_name"]: int(row["OPT"]) for row in csv.DictReader(summary, delimiter="\t")}
    instances = []
    with tarfile.open(folder / f"{name}_instances.tar.gz") as archive:
        for member in archive:
            stem = Path(member.name).stem
            if optimum.get(stem, -1) > 0 and (file := archive.extractfile(member)):
                numbers = [int(word) for word in file.read().split()]
                if min(numbers) >= 0:
                    instances.append((stem, optimum[stem], numbers))
    return sorted(instances)


def dump_of(numbers: list[int]) -> harness.Json:
    dimensions = numbers[0]
    resources = [f"bench.example/d{d}" for d in range(dimensions)]
    rows = [numbers[at : at + dimensions + 1] for at in range(dimensions + 2, len(numbers), dimensions + 1)]
    sizes = [row[:-1] for row in rows for _ in range(row[-1])]
    size = {"cpu": 1, "memory": 1 << 30, "pods": len(sizes), **dict(zip(resources, numbers[1:], strict=False))}
    items = []
    for number, item in enumerate(sizes):
        items.append(harness.node(f"n{number}", size))
        items.append(harness.pod(f"p{number}", f"n{number}", dict(zip(resources, item, strict=True))))
    return {"kind": "List", "items": items}


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with the *_instances.tar.gz files and their summaries")
    parser.add_argument("--seed", type=int, default=1, help="chooses the instances")
    parser.add_argument("--sets", nargs="+", default=list(TARGETS), choices=list(TARGETS))
    args = parser.parse_args()
    results = []
    for name in args.sets:
        excesses, seconds = [], []
        for stem, optimum, numbers in random.Random(args.seed).sample(read_set(args.data, name), 20):
            plan, run = harness.plan_dump(dump_of(numbers), FLAGS)
            used, bound = plan["summary"]["nodes_in_use_after"], plan["summary"]["fewest_nodes"]
            if not bound <= optimum <= used:
                sys.exit(f"{stem}: bound {bound} and result {used} do not enclose the optimum {optimum}")
            excesses.append(100 * (used - optimum) / optimum)
            seconds.append(run.cpu_seconds)
            print(f"  {stem:<20} {used:>4} nodes, optimum {optimum:>4}, bound {bound:>4}, {run.cpu_seconds:.2f} s")
        print(f"{name}: CPU seconds {statistics.mean(seconds):.2f} on average, {max(seconds):.2f} at most")
        results.append(harness.verdict(f"{name}: mean excess", statistics.mean(excesses), TARGETS[name], "%"))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
