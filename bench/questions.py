#!/usr/bin/env python3
"""The fleets of `size` beside their bounds, and the cost of `--lose` and `fit` beside the default plan's."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

# The pattern programme's bounds for seed 1 with the general catalogue, from an outside solver.
REFERENCE_BOUNDS = {40: 13.353, 300: 99.097}


def generate(tool: Path, size: int, seed: int, folder: str) -> Path:
    path = Path(folder) / "dump.json"
    with path.open("w") as file:
        subprocess.run([sys.executable, tool, str(size), str(seed)], stdout=file, check=True)
    return path


def ask(*words: str | Path) -> tuple[harness.Json, float]:
    run = harness.measure([harness.BUILD / "evenkeel", *words, "-o", "json"])
    return json.loads(run.output), run.cpu_seconds


def fleets(data: Path, seeds: int, folder: str) -> list[bool]:
    results = []
    for deployments, reference in REFERENCE_BOUNDS.items():
        for seed in range(1, seeds + 1):
            dump = generate(data / "tools/cloud_cluster.py", deployments, seed, folder)
            for catalog in ("ec2-general", "ec2-us-east-1")[: 2 if seed == 1 else 1]:
                flags = ("--catalog", data / f"data/catalogs/{catalog}.csv", "--max-load", "100")
                size, seconds = ask("size", "-f", dump, *flags)
                name = f"{deployments} deployments, seed {seed}, {catalog}"
                over = 100 * (size["price"] / size["lowest_price"] - 1)
                results.append(harness.verdict(f"{name}, {size['price']} over its bound", over, 3, "%"))
                results.append(harness.verdict(f"{name}, CPU time", seconds, 10, " s"))
                if (seed, catalog) == (1, "ec2-general"):
                    under = 100 * abs(1 - size["lowest_price"] / reference)
                    results.append(harness.verdict(f"{name}, bound against the reference", under, 1, "%"))
    return results


def at_scale(data: Path, folder: str) -> list[bool]:
    dump = generate(data / "tools/big_cluster.py", 5000, 1, folder)
    _, default = ask("plan", "-f", dump)
    _, lose = ask("plan", "-f", dump, "--lose", "topology.kubernetes.io/zone=a")
    _, fit = ask("fit", "-f", dump, "--cpus", "2", "--memory", "4Gi")
    return [
        harness.verdict("5,000 nodes, --lose of a zone over the default plan", lose / default, 3),
        harness.verdict("5,000 nodes, fit over the default plan", fit / default, 3),
    ]


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with tools/ and data/catalogs/")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return 0 if all(fleets(args.data, args.seeds, folder) + at_scale(args.data, folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
