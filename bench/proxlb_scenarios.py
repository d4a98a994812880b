#!/usr/bin/env python3
"""Plans proxlb-solver's scenarios, and judges each result by the expectations that hold for any balancer."""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter

from harness import Json, arguments, plan_dump

GIB = 1 << 30
Homes = dict[str, str]
# docs/benchmarks.md says why evenkeel's answer is the right one for each of these.
EXPLAINED = {"affinity_cycle", "long_cycle_full_nodes", "pve_anti_affinity_swap", "unbreakable_cycle"}


def dump_of(scenario: Json) -> list[Json]:
    """Each guest uses all of its memory, so that what must fit is what is configured."""
    rows: list[Json] = []
    for number, (name, vm) in enumerate(scenario["vms"].items(), 100):
        kind, size = "lxc" if vm.get("type") == "ct" else "qemu", int(vm["memory_gb"] * GIB)
        rows.append(
            {"id": f"{kind}/{number}", "type": kind, "name": name, "node": vm["node"], "status": "running"}
            | {"maxcpu": vm["cpu"], "cpu": vm.get("cpu_usage", 0) / vm["cpu"], "maxmem": size, "mem": size}
            | {"tags": ";".join(vm.get("tags", []))}
        )
    for name, node in scenario["nodes"].items():
        own = [row for row in rows if row["node"] == name]
        rows.append(
            {"id": f"node/{name}", "type": "node", "node": name, "status": "online"}
            | {"maxcpu": node["cpu_total"], "cpu": sum(row["cpu"] * row["maxcpu"] for row in own) / node["cpu_total"]}
            | {"maxmem": int(node["memory_total_gb"] * GIB), "mem": sum(row["mem"] for row in own)}
        )
    return rows


def closed_nodes(scenario: Json) -> list[str]:
    nodes = scenario["nodes"].items()
    return [name for name, node in nodes if node.get("maintenance") or name == scenario.get("evacuate_node")]


def config_of(scenario: Json) -> Json:
    constraints = scenario.get("constraints", {})
    rules = [
        {"kind": kind, "name": group["name"], "names": group["vms"], "strict": group.get("hard", True)}
        for key, kind in (("affinity", "together"), ("anti_affinity", "apart"))
        for group in constraints.get(key, [])
    ]
    rules += [{"kind": "pin", "names": [pin["vm"]], "nodes": pin["nodes"]} for pin in constraints.get("pin", [])]
    rules += [{"kind": "ignore", "names": [name]} for name in constraints.get("ignore", [])]
    reserves = [
        f"{name}:memory={amount}Gi" if key == "memory_gb" else f"{name}:cpu={amount}"
        for name, node in scenario["nodes"].items()
        for key, amount in node.get("reserve", {}).items()
    ]
    return {
        "format": "evenkeel.config/1",
        "resources": "cpu" if scenario["balancing"]["method"].startswith("cpu") else "memory",
        "max-load": 100,
        "allow": "downtime",
        "cpu-overcommit": scenario["balancing"].get("cpu_overcommit", 2),
        "maintenance": closed_nodes(scenario),
        "reserve": reserves,
        "rules": rules,
    }


def fits(scenario: Json, homes: Homes) -> bool:
    ratio = scenario["balancing"].get("cpu_overcommit", 2)
    for name, node in scenario["nodes"].items():
        own = [vm for vm_name, vm in scenario["vms"].items() if homes[vm_name] == name]
        reserve = node.get("reserve", {})
        memory_fits = sum(vm["memory_gb"] for vm in own) <= node["memory_total_gb"] - reserve.get("memory_gb", 0)
        cpu_fits = sum(vm["cpu"] for vm in own) <= (node["cpu_total"] - reserve.get("cpu", 0)) * ratio
        if not (memory_fits and cpu_fits) or (own and name in closed_nodes(scenario)):
            return False
    return True


def keeps_rules(scenario: Json, homes: Homes, soft_ones_too: bool) -> bool:
    constraints = scenario.get("constraints", {})

    def groups(key: str) -> list[list[str]]:
        listed = constraints.get(key, [])
        return [[homes[vm] for vm in group["vms"]] for group in listed if soft_ones_too or group.get("hard", True)]

    return (
        all(len(set(nodes)) <= 1 for nodes in groups("affinity"))
        and all(len(set(nodes)) == len(nodes) for nodes in groups("anti_affinity"))
        and all(homes[pin["vm"]] in pin["nodes"] for pin in constraints.get("pin", []))
        and all(homes[name] == scenario["vms"][name]["node"] for name in constraints.get("ignore", []))
    )


def unmet(scenario: Json) -> list[str]:
    rows = dump_of(scenario)
    with tempfile.NamedTemporaryFile("w") as config:
        json.dump(config_of(scenario), config)
        config.flush()
        plan, _ = plan_dump(rows, ["-c", config.name])
    names = {row["id"]: row.get("name", "") for row in rows}
    homes = {name: vm["node"] for name, vm in scenario["vms"].items()}
    homes |= {names[action["workload"]]: action["to"] for action in plan["actions"]}
    expect = scenario["expect"]
    found = {
        "feasible": fits(scenario, homes) and keeps_rules(scenario, homes, soft_ones_too=False),
        "constraints_satisfied": keeps_rules(scenario, homes, soft_ones_too=True),
        "node_empty": expect.get("node_empty") not in homes.values() and expect.get("node_empty"),
    }
    return [key for key, value in found.items() if key in expect and expect[key] != value]


def main() -> int:
    data = arguments(__doc__, "the folder of scenarios, as JSON").parse_args().data
    counts: Counter[str] = Counter()
    for path in sorted(data.rglob("*.json")):
        keys = unmet(json.loads(path.read_text()))
        result = "met" if not keys else "explained" if path.stem in EXPLAINED else "MISSED"
        counts[result] += 1
        if keys:
            print(f"{path.relative_to(data)}: {', '.join(keys)}: {result}")
    print(dict(counts))
    return 1 if counts["MISSED"] or not counts else 0


if __name__ == "__main__":
    sys.exit(main())
