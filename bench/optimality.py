#!/usr/bin/env python3
"""Small seeded clusters with rules: evenkeel's moves against the fewest, as proved by CBC."""

from __future__ import annotations

import itertools
import random
import sys
from dataclasses import dataclass

import harness

RESOURCES = ("cpu", "memory")
MAX_LOAD = 90


@dataclass(frozen=True)
class Workload:
    home: int
    demand: tuple[int, int]
    group: str  # Members of one group must be on different nodes.
    needs_ssd: bool
    fixed: bool


@dataclass(frozen=True)
class Case:
    sizes: list[tuple[int, int]]
    ssd: list[bool]
    workloads: list[Workload]
    drained: int | None
    balanced: int  # How many of the resources.
    threshold: int

    def allows(self, workload: Workload, node: int) -> bool:
        if workload.fixed:
            return node == workload.home
        return node != self.drained and (self.ssd[node] or not workload.needs_ssd)

    def start_load(self, node: int, resource: int) -> int:
        return sum(w.demand[resource] for w in self.workloads if w.home == node)


def generate(seed: int) -> Case:
    """No node starts above the load limit, but rules may start broken."""
    rng = random.Random(seed)
    count = rng.randint(3, 6)
    sizes = [rng.choice([(100, 200), (100, 200), (160, 320), (160, 200)]) for _ in range(count)]
    ssd = [node < 2 or rng.random() < 0.5 for node in range(count)]
    drained = rng.randrange(count) if rng.random() < 0.25 else None
    case = Case(sizes, ssd, [], drained, rng.choice([1, 1, 2]), rng.choice([5, 10, 10, 15]))
    pull = [rng.random() ** 2 + 0.05 for _ in range(count)]
    for _ in range(rng.randint(3 * count, min(30, 7 * count))):
        cpu = rng.choice([2, 3, 5, 5, 8, 10, 12, 15, 20, 25])
        demand = (cpu, max(1, round(cpu * rng.uniform(1, 3))))
        home = rng.choices(range(count), pull)[0]
        if any(100 * (case.start_load(home, r) + demand[r]) > MAX_LOAD * sizes[home][r] for r in range(2)):
            continue
        fixed = home != drained and rng.random() < 0.1
        group = rng.choice("abc") if not fixed and rng.random() < 0.3 else ""
        if sum(w.group == group for w in case.workloads) >= count - 1:
            group = ""
        case.workloads.append(Workload(home, demand, group, not fixed and rng.random() < 0.15, fixed))
    return case


def dump_of(case: Case) -> harness.Json:
    items = [
        harness.node(f"n{n}", {"cpu": cpu, "memory": memory, "pods": 110}, {"ssd": str(case.ssd[n])})
        for n, (cpu, memory) in enumerate(case.sizes)
    ]
    for number, workload in enumerate(case.workloads):
        spec: harness.Json = {"nodeSelector": {"ssd": "True"}} if workload.needs_ssd else {}
        if workload.group:
            term = {"labelSelector": {"matchLabels": {"app": workload.group}}, "topologyKey": "kubernetes.io/hostname"}
            spec["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        requests = dict(zip(RESOURCES, workload.demand, strict=True))
        items.append(harness.pod(f"p{number}", f"n{workload.home}", requests, workload.group, spec))
        if workload.fixed:
            items[-1]["metadata"]["annotations"] = {"evenkeel.io/move": "never"}
    return {"kind": "List", "items": items}


def program_of(case: Case) -> str:
    """An integer program for the end state alone, so its optimum is never above that of a legal plan."""
    nodes = [n for n in range(len(case.sizes)) if n != case.drained]
    choices = [(i, w, n) for (i, w), n in itertools.product(enumerate(case.workloads), nodes) if case.allows(w, n)]
    rows = [" + ".join(f"x{i}_{n}" for i, _, n in choices if i == k) + " = 1" for k in range(len(case.workloads))]
    for node in nodes:
        here = [(w, f"x{i}_{n}") for i, w, n in choices if n == node]
        for group in "abc":
            if members := [x for w, x in here if w.group == group]:
                rows.append(" + ".join(members) + " <= 1")
        for r, size in enumerate(case.sizes[node]):
            load = " + ".join(f"{100 * w.demand[r]} {x}" for w, x in here)
            rows.append(f"{load} <= {MAX_LOAD * size}")
            if r < case.balanced:
                rows += [f"{load} - {size} low{r} >= 0", f"{load} - {size} low{r} <= {case.threshold * size}"]
    moves = " + ".join(f"x{i}_{n}" for i, w, n in choices if n != w.home)
    binaries = [f"x{i}_{n}" for i, _, n in choices]
    return "\n".join(["Minimize", moves, "Subject To", *rows, "Binaries", *binaries, "End", ""])


def fewest_moves(case: Case) -> int | None:
    """None if the goal is out of reach, or if CBC proves nothing within a minute."""
    return harness.proven_optimum(program_of(case), "sec", "60")


def main() -> int:
    parser = harness.arguments(__doc__, None)
    parser.add_argument("--clusters", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=1)
    args = parser.parse_args()
    judged = missed = bounds_too_high = skipped = 0
    for seed in itertools.count(args.first_seed):
        if judged == args.clusters:
            break
        case = generate(seed)
        optimum = fewest_moves(case) if case.workloads else None
        if not optimum:
            skipped += 1
            continue
        flags = ["--allow", "downtime", "--max-moves", "1000", "--threshold", str(case.threshold)]
        flags += ["--resources", ",".join(RESOURCES[: case.balanced])]
        flags += [] if case.drained is None else ["--drain", f"n{case.drained}"]
        plan, _ = harness.plan_dump(dump_of(case), flags)
        moves, bound = plan["summary"]["moves"], plan["summary"]["fewest_moves"] or 0
        judged += 1
        bounds_too_high += bound > optimum
        if plan["findings"] or moves != optimum or bound > optimum:
            missed += 1
            print(f"  seed {seed}: {moves} moves, {len(plan['findings'])} findings, bound {bound}, optimum {optimum}")
    print(f"{judged - missed} of {judged} optimal; {skipped} more had nothing to do or no proved optimum")
    results = [
        harness.verdict("not optimal", 100 * missed / judged, 5, "%"),
        harness.verdict("bounds above the optimum", bounds_too_high, 0),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
