#!/usr/bin/env python3
"""Replays days of PlanetLab on 32 nodes: left alone, under the NodeBalancer's loop, and under evenkeel."""

from __future__ import annotations

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from harness import BUILD, Json, Run, arguments, measure, verdict

NODES = 32


def simulate(day: Path, *flags: str | Path) -> tuple[Json, Run]:
    run = measure([BUILD / "evenkeel", "simulate", "--trace", day, "--nodes", str(NODES), *flags, "-o", "json"])
    return json.loads(run.output), run


def node_balancer(day: Path, start: list[int], size: float) -> tuple[int, int]:
    """At each sample, up to 25 times: the largest workload of the highest node goes to the lowest."""
    series = [[float(word) for word in file.read_text().split()] for file in sorted(day.iterdir(), key=str)]
    homes, moves, hot_minutes = list(start), 0, 0
    for use in zip(*series, strict=True):
        loads = [0.0] * NODES
        for home, amount in zip(homes, use, strict=True):
            loads[home] += amount
        hot_minutes += 5 * sum(load > 0.9 * size for load in loads)
        for _ in range(25):
            high, low = loads.index(max(loads)), loads.index(min(loads))
            if loads[high] - loads[low] <= 0.1 * size:
                break
            mover = max((at for at, home in enumerate(homes) if home == high), key=use.__getitem__)
            homes[mover] = low
            loads[high] -= use[mover]
            loads[low] += use[mover]
            moves += 1
    return moves, hot_minutes


def compare(day: Path, flags: list[str]) -> tuple[float, float]:
    """In percent: evenkeel's moves beside the loop's, and its hot minutes beside the better rival's."""
    result, _ = simulate(day, *flags)
    loop_moves, loop_hot = node_balancer(day, result["start"], result["node_size_percent"])
    alone, ours = (result[key]["node_minutes_above_90"] for key in ("left_alone", "balanced"))
    moves, hot = 100 * result["moves"] / loop_moves, 100 * ours / min(alone, loop_hot)
    print(
        f"{day.name}: node-minutes above 90%: alone {alone:,.0f}; the loop {loop_hot:,} in {loop_moves:,} moves; "
        f"evenkeel {ours:,.0f} ({hot:.0f}%) in {result['moves']} ({moves:.2f}%)"
    )
    return moves, hot


def endure(day: Path, folder: Path) -> bool:
    peaks = []
    for days in ("3", "30"):
        # Damped as usual, a repeated day soon needs no moves, and would leave nothing to remember.
        result, run = simulate(
            day, "--smoothing", "0.3", "--patience", "0", "--days", days, "--journal-dir", folder / days
        )
        size = sum(file.stat().st_size for file in (folder / days).iterdir())
        print(
            f"{days} days: {result['moves']:,} moves, {run.peak_mib:.1f} MiB, "
            f"a journal of {size / 1024:,.0f} KiB, {run.cpu_seconds:.0f} CPU s"
        )
        peaks.append(run.peak_mib)
    return verdict("memory at 30 days beside 3", peaks[1] / peaks[0], 1.1, " x")


def main() -> int:
    parser = arguments(__doc__, "planetlab-2011.tar.gz")
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name, tarfile.open(options.data) as archive:
        folder = Path(name)
        for member in archive:
            if (source := archive.extractfile(member)) and Path(member.name).parent.name.isdigit():
                target = folder.joinpath(*Path(member.name).parts[-2:])
                target.parent.mkdir(exist_ok=True)
                target.write_bytes(source.read())
        days = sorted(folder.iterdir())
        shares = [compare(day, flags) for day in days]
        within = sum(moves <= 1 and hot <= 75 for moves, hot in shares)
        print(f"{within} of {len(days)} days meet both targets.")
        met = [
            verdict("first day's moves beside the loop's", shares[0][0], 1, "%"),
            verdict("first day's node-minutes beside the better rival's", shares[0][1], 75, "%"),
            endure(days[0], folder),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
