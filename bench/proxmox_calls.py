#!/usr/bin/env python3
"""Plans and applies a case through the stand-in for Proxmox VE, and counts the API calls that planning takes."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from pathlib import Path

from harness import BUILD, Json, arguments, measure, stand, verdict


def run_case(path: Path, folder: Path) -> bool:
    case = json.loads(path.read_text())
    rows = json.loads((path.parent / case["files"][0]).read_text())
    state = stand("cluster_state").ClusterState()
    state.load(rows["data"] if isinstance(rows, dict) else rows)
    with stand("stand_in").StandIn(state, folder) as server:

        def evenkeel(*words: str) -> Json:
            source = ["--proxmox", server.address, "--proxmox-fingerprint", server.fingerprint, "--settle", "0.2"]
            flags = [*source, "--state-dir", str(folder), "-o", "json", *case["args"]]
            return dict(json.loads(measure([BUILD / "evenkeel", *words, *flags]).output))

        moves = evenkeel("plan")["summary"]["moves"]
        calls = len(server.calls)
        applied = evenkeel("apply", "--auto-approve", "--parallel", "16", "--parallel-per-node", "4")["summary"]
        again = evenkeel("plan")["summary"]["moves"]
    print(f"{path.name}: {len(state.guests):,} guests, {moves} moves planned; applied: {applied}")
    return all([verdict("API calls", calls, 300), verdict("moves in a second plan", again, 0)])


def main() -> int:
    parser = arguments(__doc__, None)
    parser.add_argument("cases", type=Path, nargs="+", help="*.case.json files")
    os.environ["EVENKEEL_PROXMOX_TOKEN"] = stand("stand_in").TOKEN
    met = []
    for path in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as folder:
            met.append(run_case(path, Path(folder)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
