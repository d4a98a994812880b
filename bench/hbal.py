#!/usr/bin/env python3
"""16 nodes and 400 guests, beside Ganeti's hbal on the same cluster."""

from __future__ import annotations

import random
import sys
import tempfile
from pathlib import Path

import harness

NODES, GUESTS, NODE_MIB, THREADS, DISK_MIB = 16, 400, 256 * 1024, 128, 10_000_000
THRESHOLD = 5  # evenkeel must reach this even where hbal does not.
GROUP = "00000000-0000-0000-0000-000000000001"
Guests = list[tuple[int, int]]  # Each one's node and MiB.


def generate(seed: int) -> Guests:
    rng = random.Random(seed)
    pull = [rng.uniform(0.1, 1) for _ in range(NODES)]
    guests: Guests = []
    while len(guests) < GUESTS:
        node, mib = rng.choices(range(NODES), pull)[0], 1024 * rng.choice([1, 2, 2, 4, 4, 8, 16])
        if used(guests, node) + mib <= 0.85 * NODE_MIB:
            guests.append((node, mib))
    return guests


def used(guests: Guests, node: int) -> int:
    return sum(mib for home, mib in guests if home == node)


def spread(guests: Guests) -> float:
    loads = [100 * used(guests, node) / NODE_MIB for node in range(NODES)]
    return max(loads) - min(loads)


def ganeti_text(guests: Guests) -> str:
    """Guests on shared storage, so that hbal is as free to migrate them as evenkeel is."""
    nodes = [
        f"n{n}|{NODE_MIB}|0|{NODE_MIB - used(guests, n)}|{DISK_MIB}|{DISK_MIB}|{THREADS}|N|{GROUP}|1"
        for n in range(NODES)
    ]
    instances = [
        f"g{i}|{mib}|{10 * mib}|{mib // 1024}|running|Y|n{node}||rbd||1" for i, (node, mib) in enumerate(guests)
    ]
    return "\n".join([f"default|{GROUP}|preferred||", "", *nodes, "", *instances, "", "", ""])


def find_hbal(folder: Path) -> Path:
    """Debian's ganeti-htools-3.0 has one program, which acts by the name that it is called by."""
    htools = Path("/usr/lib/ganeti/3.0/usr/bin/htools")
    if not htools.exists():
        sys.exit("hbal is missing: apt-get install ganeti-htools-3.0")
    (folder / "hbal").symlink_to(htools)
    return folder / "hbal"


def run_hbal(guests: Guests) -> tuple[Guests, harness.Run]:
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder) / "cluster"
        state.write_text(ganeti_text(guests))
        run = harness.measure([find_hbal(Path(folder)), "-t", state, "-S", state])
        rows = [line.split("|") for line in state.with_suffix(".balanced").read_text().split("\n\n")[2].splitlines()]
    homes = {row[0]: int(row[6][1:]) for row in rows}
    return [(homes[f"g{i}"], mib) for i, (_, mib) in enumerate(guests)], run


def run_evenkeel(guests: Guests, threshold: float) -> tuple[Guests, harness.Run]:
    rows: list[harness.Json] = [
        {"type": "node", "node": f"n{n}", "status": "online", "maxcpu": THREADS, "cpu": 0.1}
        | {"maxmem": NODE_MIB << 20, "mem": used(guests, n) << 20}
        for n in range(NODES)
    ]
    rows += [
        {"type": "qemu", "vmid": i, "node": f"n{node}", "status": "running", "maxcpu": mib // 1024, "cpu": 0.02}
        | {"maxmem": mib << 20, "mem": mib << 20}
        for i, (node, mib) in enumerate(guests)
    ]
    flags = ["--resources", "memory", "--threshold", f"{threshold + 0.0001:.4f}", "--max-moves", "1000"]
    plan, run = harness.plan_dump(rows, flags)
    homes = {action["workload"]: int(action["to"][1:]) for action in plan["actions"]}
    return [(homes.get(f"qemu/{i}", node), mib) for i, (node, mib) in enumerate(guests)], run


def main() -> int:
    parser = harness.arguments(__doc__, None)
    parser.add_argument("--seed", type=int, default=1)
    guests = generate(parser.parse_args().seed)
    theirs, hbal = run_hbal(guests)
    ours, evenkeel = run_evenkeel(guests, min(spread(theirs), THRESHOLD))
    for name, result, run in (("hbal", theirs, hbal), ("evenkeel", ours, evenkeel)):
        moves = sum(before != after for before, after in zip(guests, result, strict=True))
        print(f"{name}: {moves} guests moved, spread {spread(guests):.2f} to {spread(result):.2f}", end="")
        print(f", {run.cpu_seconds:.3f} CPU s")
    results = [
        harness.verdict("CPU time over hbal's", evenkeel.cpu_seconds / hbal.cpu_seconds, 0.01),
        harness.verdict("memory spread", spread(ours), spread(theirs), " points"),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
