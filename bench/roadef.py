#!/usr/bin/env python3
"""ROADEF/EURO 2012 set B: the mean gap to the best known costs."""

from __future__ import annotations

import csv
import statistics
import sys
import tempfile
from pathlib import Path

import harness


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with model_*.txt, assignment_*.txt and reference.csv")
    parser.add_argument("--checker", type=Path, help="default: tools/roadef_check.py, two folders above the data")
    parser.add_argument("--seconds", default="5")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    checker = args.checker or args.data.resolve().parent.parent / "tools" / "roadef_check.py"
    with (args.data / "reference.csv").open() as reference:
        rows = [row for row in csv.DictReader(reference) if row["instance"].startswith("b_")]
    gaps, scores = [], []
    for row in rows:
        model, original = (args.data / f"{kind}_{row['instance']}.txt" for kind in ("model", "assignment"))
        with tempfile.NamedTemporaryFile() as result:
            solver = [harness.BUILD / "evenkeel-roadef", "-t", args.seconds, "-s", args.seed]
            run = harness.measure([*solver, "-p", model, "-i", original, "-o", result.name])
            cost = int(harness.measure([sys.executable, checker, model, original, result.name]).output)
        if cost != int(run.output):
            sys.exit(f"{row['instance']}: the solver says {run.output.strip()}, the checker {cost}")
        best = int(row["best_known"])
        gaps.append(100 * (cost - best) / best)
        scores.append(100 * (cost - best) / int(row["initial_cost"]))
        print(f"  {row['instance']}  {cost:>14,}  gap {gaps[-1]:5.2f}%  {run.cpu_seconds:.2f} s", flush=True)
    print(f"contest score, summed: {sum(scores):.2f}")
    return 0 if harness.verdict("mean gap", statistics.mean(gaps), 1.5, "%") else 1


if __name__ == "__main__":
    sys.exit(main())
