#!/usr/bin/env python3
"""Planning for 10,000 Slurm nodes and 100,000 waiting jobs, beside only reading their listings."""

from __future__ import annotations

import json
import os
import random
import sys
import tempfile
from pathlib import Path

import harness

NODES, JOBS = 10_000, 100_000
TOOL = """#!/bin/sh
for word; do case $word in config|partitions|reservations|jobs|nodes) exec cat "$(dirname "$0")/$word" ;; esac; done
exec cat "$(dirname "$0")/queue"
"""


def node_line(number: int) -> str:
    """Half of the nodes are idle, and the rest are closed as spares."""
    cpus, state = (32, 64, 128)[number % 3], "IDLE+DRAIN Reason=evenkeel: spare" if number % 2 else "IDLE"
    return (
        f"NodeName=n{number:05} CPUAlloc=0 CPUTot={cpus} RealMemory={4000 * cpus} AvailableFeatures=rack{number % 40} "
        f"Gres={'gpu:4' if number % 10 == 0 else '(null)'} Partitions=p{number % 4} State={state}\n"
    )


def job_lines(number: int, chance: random.Random) -> tuple[str, str]:
    tasks, memory = chance.choice([1, 1, 1, 2, 4, 8, 16, 32, 128]), chance.choice(["1G", "2G", "3G"])
    features = f"rack{chance.randrange(40)}" if chance.random() < 0.1 else "(null)"
    gres = "gres:gpu:1" if chance.random() < 0.05 else "N/A"
    return (
        f"{number}|PENDING|p{number % 4}|1|{tasks}|{memory}|{features}|{gres}||{JOBS - number}||Priority\n",
        f"JobId={number} JobName=job UserId=u(1) TimeLimit=01:00:00 NumNodes=1 NumCPUs={tasks} NumTasks={tasks} "
        f"CPUs/Task=1 TRES=cpu={tasks},node=1 MinMemoryCPU={memory}\n",
    )


def write_tools(folder: Path) -> None:
    chance = random.Random(1)
    queue, jobs = zip(*(job_lines(number, chance) for number in range(1, JOBS + 1)), strict=True)
    files = {
        "config": "ClusterName = bench\nSelectTypeParameters = CR_CORE_MEMORY\n",
        "partitions": "".join(f"PartitionName=p{number} State=UP\n" for number in range(4)),
        "reservations": "",
        "nodes": "".join(map(node_line, range(NODES))),
        "queue": "".join(queue),
        "jobs": "".join(jobs),
        "pools": json.dumps({"format": "evenkeel.config/1", "pools": [{"name": "all"}]}),
        "scontrol": TOOL,
        "squeue": TOOL,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o700)


def main() -> int:
    harness.arguments(__doc__, None).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_tools(Path(folder))
        os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
        source = ["--slurm", "--state-dir", folder, "-o", "json"]
        # The command doctor reads the listings into the model, and plans nothing.
        reading = harness.measure([harness.BUILD / "evenkeel", "doctor", *source])
        planning = harness.measure([harness.BUILD / "evenkeel", "plan", *source, "-c", f"{folder}/pools"])
    actions = len(json.loads(planning.output)["actions"])
    print(f"reading: {reading.cpu_seconds:.2f} CPU s; plan: {actions:,} actions, {planning.peak_mib:.0f} MiB")
    return (
        0 if harness.verdict("the plan's CPU time over reading's", planning.cpu_seconds / reading.cpu_seconds, 3) else 1
    )


if __name__ == "__main__":
    sys.exit(main())
