#!/usr/bin/env python3
"""Each reader at a size and at ten times that, also on lopsided input. Time and memory should grow in line."""

from __future__ import annotations

import gzip
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import BUILD, Json, arguments, measure, node, pod, verdict

SIZE = {"cpu": 64, "memory": 1 << 38, "pods": 110}
SMALL = {"cpu": 1, "memory": 1 << 30}
OWN = "format: evenkeel.config/1\n"


def cluster(pods: int, spec: Callable[[int], Json] = lambda _: {}, nodes: int = 0) -> list[Json]:
    nodes = nodes or pods // 30
    items = [node(f"n{at}", SIZE, {"rack": f"r{at}"}) for at in range(nodes)]
    return items + [pod(f"p{at}", f"n{at % nodes}", SMALL, spec=spec(at)) for at in range(pods)]


def apart_from(app: str) -> Json:
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


def huge_object(count: int) -> str:
    items = cluster(30)
    many = {f"key-{at}": "value" for at in range(count)}
    items[0]["metadata"]["labels"] |= many
    items[-1]["metadata"]["labels"] |= many
    items[-1]["spec"]["containers"] *= count // 10
    return json.dumps(items)


def huge_group(count: int) -> str:
    items = cluster(count, lambda _: apart_from("one"), count)
    for item in items[count:]:
        item["metadata"] |= {"labels": {"app": "one"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "one"}]}
    return json.dumps(items)


def guests(count: int, tags: str = "", stride: int = 1) -> str:
    use = {"maxcpu": 64, "cpu": 0.1, "mem": 1 << 30, "maxmem": 1 << 38}
    rows: list[Json] = [{"type": "node", "node": f"n{at}", "status": "online", **use} for at in range(count // 100)]
    guest = {"type": "qemu", "status": "running", **use, "cpu": 0.001, "mem": 1 << 20, "tags": tags}
    return json.dumps(rows + [{**guest, "vmid": at, "node": f"n{at * stride % len(rows)}"} for at in range(count)])


def snapshot(count: int) -> str:
    with tempfile.NamedTemporaryFile("w") as dump:
        json.dump(cluster(count), dump)
        dump.flush()
        return measure([BUILD / "evenkeel", "snapshot", "-f", dump.name]).output


def job_log(count: int) -> str:
    """All but the first job are too large to run, so that the replay costs nothing."""
    return "; MaxProcs: 1\n" + "".join(f"{at} {at} -1 60 {at + 1}{' -1' * 13}\n" for at in range(count))


PLAN = ("plan", "--threads", "1", "-f")
CASES: dict[str, tuple[tuple[str, ...], int, Callable[[int], str | bytes]]] = {
    "JSON, pods": (PLAN, 30_000, lambda n: json.dumps(cluster(n))),
    "YAML, pods": (PLAN, 30_000, lambda n: "".join(f"---\n{json.dumps(item)}\n" for item in cluster(n))),
    "gzip of UTF-16, pods": (PLAN, 30_000, lambda n: gzip.compress(json.dumps(cluster(n)).encode("utf-16"), 1)),
    "snapshot, pods": (PLAN, 30_000, snapshot),
    "Proxmox VE, guests": (PLAN, 10_000, guests),
    "job log, jobs": (("simulate", "--trace"), 100_000, job_log),
    "configuration, rules": (
        ("config", "check"),
        3000,
        lambda n: OWN + "rules:\n" + "".join(f"- {{kind: apart, names: [a{at}]}}\n" for at in range(n)),
    ),
    "one object, labels": (PLAN, 100_000, huge_object),
    "one anti-affinity group, pods and nodes": (PLAN, 5000, huge_group),
    "one tag, guests": (PLAN, 10_000, lambda n: guests(n, "plb_anti_affinity_all")),
    "one tag, unevenly spread": (PLAN, 10_000, lambda n: guests(n, "plb_anti_affinity_all", 2)),
    "distinct pod selectors": (PLAN, 3000, lambda n: json.dumps(cluster(n, lambda at: apart_from(f"p{at}"), 1000))),
    "distinct node selectors": (
        PLAN,
        3000,
        lambda n: json.dumps(cluster(n, lambda at: {"nodeSelector": {f"k{at}": "v"}}, 1000)),
    ),
}


def main() -> int:
    arguments(__doc__, None).parse_args()
    met = []
    for name, (words, count, make) in CASES.items():
        runs = []
        for size in (count, 10 * count):
            with tempfile.NamedTemporaryFile() as file:
                content = make(size)
                Path(file.name).write_bytes(content if isinstance(content, bytes) else content.encode())
                runs.append(measure([BUILD / "evenkeel", *words, file.name]))
        small, large = runs
        print(f"{name}: {10 * count:,} take {large.cpu_seconds:.2f} s and {large.peak_mib:.0f} MiB", flush=True)
        met.append(verdict("  time beside a tenth", large.cpu_seconds / small.cpu_seconds, 20, " x"))
        met.append(verdict("  memory beside a tenth", large.peak_mib / small.peak_mib, 12, " x"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
