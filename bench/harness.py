"""What the benchmarks share: running a program under measurement, and writing dumps."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release"))
Json = dict[str, Any]


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float
    peak_mib: float


def arguments(description: str | None, data: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help=data)
    return parser


def stand(module: str) -> Any:
    """One of the tests' modules that start real servers. They need the programs that scripts/test installs."""
    sys.path[:0] = [str(folder) for folder in (ROOT / "tests").iterdir()]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evenkeel"
    os.environ["PATH"] += f":{cache}/conda/bin:{cache}/debian/usr/bin"
    return importlib.import_module(module)


def measure(command: Sequence[str | Path]) -> Run:
    """Runs a command to its end. Exits if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("w+") as peak:
        # A child's peak memory starts at its parent's, so GNU time, which is small, is the parent.
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        process = subprocess.Popen(timed, stdout=output, stdin=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"exit {process.returncode} from: {' '.join(map(str, command))}")
        output.seek(0)
        return Run(output.read(), usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def plan(files: Sequence[Path], flags: Sequence[str]) -> tuple[Json, Run]:
    sources = [word for file in files for word in ("-f", str(file))]
    run = measure([BUILD / "evenkeel", "plan", *sources, *flags, "-o", "json"])
    return json.loads(run.output), run


def plan_dump(dump: object, flags: Sequence[str]) -> tuple[Json, Run]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(dump, file)
        file.flush()
        return plan([Path(file.name)], flags)


def node(name: str, allocatable: dict[str, int], labels: dict[str, str] | None = None) -> Json:
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "status": {"allocatable": allocatable},
    }


def pod(name: str, on: str, requests: dict[str, int], app: str = "", spec: Json | None = None) -> Json:
    """A pod that is its owner's only replica, so that no pace applies."""
    return {
        "kind": "Pod",
        "metadata": {
            "name": name,
            "labels": {"app": app or name},
            "ownerReferences": [{"kind": "ReplicaSet", "name": name}],
        },
        "spec": {"nodeName": on, "containers": [{"resources": {"requests": requests}}], **(spec or {})},
    }


def verdict(what: str, measured: float, limit: float, unit: str = "") -> bool:
    met = measured <= limit
    print(f"{what}: {measured:,.5g}{unit}, target at most {limit:,g}{unit}: {'met' if met else 'MISSED'}")
    return met


def proven_optimum(program: str, *options: str) -> int | None:
    """Solves an integer programme in LP format with CBC. Returns None unless CBC proves an optimum."""
    with tempfile.TemporaryDirectory() as folder:
        model, solution = Path(folder) / "model.lp", Path(folder) / "solution"
        model.write_text(program)
        subprocess.run(["cbc", model, *options, "solve", "solu", solution], check=True, capture_output=True)
        headline = solution.read_text().splitlines()[0]
    return round(float(headline.split()[-1])) if headline.startswith("Optimal") else None
