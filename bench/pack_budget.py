#!/usr/bin/env python3
"""Small seeded clusters packed under --max-moves: the nodes in use against the fewest, as proved by CBC."""

from __future__ import annotations

import itertools
import random
import sys

import harness
from optimality import MAX_LOAD, Case, Workload, dump_of


def generate(seed: int) -> Case:
    """The nodes are 20 to 80% full, and no rule is broken."""
    rng = random.Random(seed)
    count = rng.randint(6, 14)
    sizes = [rng.choice([(100, 200), (100, 200), (160, 320), (160, 200)]) for _ in range(count)]
    case = Case(sizes, [rng.random() < 0.5 for _ in range(count)], [], None, 0, 0)
    for home, size in enumerate(sizes):
        fill, groups = rng.randint(20, 80), rng.sample("abc", 3)
        cpus = rng.choice([[2, 3, 5, 8], [5, 8, 10, 15], [2, 5, 10, 25], [15, 20, 30, 45]])
        for _ in range(12):
            cpu = rng.choice(cpus)
            demand = (cpu, cpu * rng.choice([1, 2, 3]))
            if any(100 * (case.start_load(home, r) + demand[r]) > fill * size[r] for r in range(2)):
                continue
            group = groups.pop() if groups and rng.random() < 0.08 else ""
            needs_ssd = case.ssd[home] and rng.random() < 0.15
            case.workloads.append(Workload(home, demand, group, needs_ssd, rng.random() < 0.015))
    return case


def program_of(case: Case, budget: int) -> str:
    """An integer program for the end state alone, so its optimum is never above that of a legal plan."""
    nodes = range(len(case.sizes))
    choices = [(i, w, n) for (i, w), n in itertools.product(enumerate(case.workloads), nodes) if case.allows(w, n)]
    rows = [" + ".join(f"x{i}_{n}" for i, _, n in choices if i == k) + " = 1" for k in range(len(case.workloads))]
    rows += [f"x{i}_{n} - y{n} <= 0" for i, w, n in choices if n == w.home]
    rows.append(" + ".join(f"x{i}_{n}" for i, w, n in choices if n != w.home) + f" <= {budget}")
    for node in nodes:
        here = [(w, f"x{i}_{n}") for i, w, n in choices if n == node]
        for group in "abc":
            if members := [x for w, x in here if w.group == group]:
                rows.append(" + ".join(members) + f" - y{node} <= 0")
        for r, size in enumerate(case.sizes[node]):
            rows.append(" + ".join(f"{w.demand[r]} {x}" for w, x in here) + f" - {MAX_LOAD * size // 100} y{node} <= 0")
    in_use = [f"y{n}" for n in nodes]
    binaries = [*in_use, *(f"x{i}_{n}" for i, _, n in choices)]
    return "\n".join(["Minimize", " + ".join(in_use), "Subject To", *rows, "Binaries", *binaries, "End", ""])


def fewest_nodes(case: Case, budget: int) -> int | None:
    """None if CBC proves nothing within 500 branches."""
    return harness.proven_optimum(program_of(case, budget), "cuts", "off", "maxNodes", "500")


def main() -> int:
    parser = harness.arguments(__doc__, None)
    parser.add_argument("--clusters", type=int, default=150)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--max-moves", type=int, default=25)
    args = parser.parse_args()
    judged = missed = bounds_too_high = skipped = 0
    for seed in itertools.count(args.first_seed):
        if judged == args.clusters:
            break
        case = generate(seed)
        optimum = fewest_nodes(case, args.max_moves)
        if optimum is None:
            skipped += 1
            continue
        flags = ["--goal", "pack", "--allow", "downtime", "--max-moves", str(args.max_moves)]
        summary = harness.plan_dump(dump_of(case), flags)[0]["summary"]
        used, bound = summary["nodes_in_use_after"], summary["fewest_nodes"]
        judged += 1
        missed += used > optimum
        bounds_too_high += bound > optimum
        if used != optimum or bound > optimum:
            print(f"  seed {seed}: {used} nodes in {summary['moves']} moves, bound {bound}, optimum {optimum}")
    print(f"{judged - missed} of {judged} optimal; {skipped} more had no proved optimum")
    results = [
        harness.verdict("not optimal", 100 * missed / judged, 1, "%"),
        harness.verdict("bounds above the optimum", bounds_too_high, 0),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
