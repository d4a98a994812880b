#!/usr/bin/env python3
"""Plans for clusters whose shortest known plan came from a MIP solver, and the CPU time of each."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

import harness


def main() -> int:
    parser = harness.arguments(__doc__, "the folder with the *.case.json files")
    parser.add_argument("--judge", type=Path, help="default: tools/judge, two folders above the cases")
    args = parser.parse_args()
    judge = args.judge or args.data.resolve().parent.parent / "tools" / "judge"
    excesses, seconds = [], []
    for path in sorted(args.data.glob("*.case.json")):
        case = json.loads(path.read_text())
        plan, run = harness.plan([args.data / name for name in case["files"]], case["args"])
        moves, best = plan["summary"]["moves"], case["known"]["best_moves"]
        excesses.append(moves - case["expect"]["max_moves"])
        seconds.append(run.cpu_seconds)
        print(f"  {path.name:<32} {moves:>4} moves, MIP {best:>4}, bound {plan['summary']['fewest_moves']}", end="")
        print(f", {run.cpu_seconds:.2f} s")
    results = [
        subprocess.run([sys.executable, judge, harness.BUILD / "evenkeel", args.data], check=False).returncode == 0,
        harness.verdict("cases beyond their limit of moves", sum(excess > 0 for excess in excesses), 0),
        harness.verdict("slowest plan", max(seconds), 2, " s"),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
