#!/usr/bin/env python3
"""Replays the NASA and KTH job logs, and holds them against reference replays."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from harness import BUILD, Json, arguments, measure, verdict


def replay(log: Path, timeouts: str) -> Json:
    run = measure([BUILD / "evenkeel", "simulate", "--trace", log, "--idle-timeout", timeouts, "-o", "json"])
    result: Json = json.loads(run.output)
    print(f"{log.name}: {result['always_on_kwh']:,.0f} kWh always on; {run.cpu_seconds:.1f} CPU s")
    for own in result["runs"]:
        print(
            f"  idle for {own['idle_timeout_seconds']:.0f} s: {own['energy_saved_percent']:.1f}% saved, "
            f"{own['added_wait_seconds']:+.0f} s of waiting, {own['boots']:,} boots"
        )
    return result


def main() -> int:
    folder = arguments(__doc__, "the folder of .swf files").parse_args().data
    nasa = replay(folder / "NASA-iPSC-1993-3.1-cln.swf", "30m")
    # The timeouts beside 30 minutes show how much of the added wait is chance.
    kth = replay(next(folder.glob("KTH*.swf")), "0,5m,28m,29m,30m,31m,32m,1h")
    (saved,) = (own["energy_saved_percent"] for own in kth["runs"] if own["idle_timeout_seconds"] == 1800)
    met = [
        verdict("KTH, distance from 14.1% saved", abs(saved - 14.1), 0.3, " points"),
        verdict("distance from 39,462 kWh", 100 * abs(nasa["always_on_kwh"] / 39_462 - 1), 1, "%"),
        verdict("distance from 23.5% saved", abs(nasa["energy_saved_percent"] - 23.5), 1, " points"),
        verdict("distance from 27.5 s of added wait", abs(nasa["added_wait_seconds"] - 27.5), 7.5, " s"),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
