"""Runs the suites on the stand-in, and holds each request and reply against Proxmox VE's published API schemas."""

import argparse
import json
import re
import sys
import unittest
from collections import defaultdict
from pathlib import Path

from cluster_state import VERSIONS
from stand_in import EXCHANGES

SUITS = {
    "boolean": lambda value: value in (0, 1, "0", "1"),
    "integer": lambda value: re.fullmatch(r"-?\d+", str(value)),
    "number": lambda value: re.fullmatch(r"-?[\d.]+(e-?\d+)?", str(value)),
    "string": lambda value: isinstance(value, str),
    "array": lambda value: isinstance(value, list),
    "object": lambda value: isinstance(value, dict),
    "null": lambda value: value is None,
}


def faults(value, schema, place, closed=False):
    """A request may hold only what is listed. A reply may hold more, as real ones do."""
    if "type" in schema and not SUITS[schema["type"]](value):
        yield f"{place} is no {schema['type']}: {value!r}"
        return
    if "enum" in schema and value not in schema["enum"]:
        yield f"{place} may not be {value!r}"
    if (
        not float(schema.get("minimum", "-inf"))
        <= (float(value) if "minimum" in schema else 0)
        <= float(schema.get("maximum", "inf"))
    ):
        yield f"{place} is out of range: {value!r}"
    for element in value if isinstance(value, list) else ():
        yield from faults(element, schema.get("items", {}), place + "[]")
    if not isinstance(value, dict):
        return
    known = schema.get("properties", {})
    # A key in braces stands for any.
    required = (key for key, own in known.items() if not own.get("optional") and not key.startswith("{"))
    yield from (f"{place} lacks {key}" for key in required if key not in value)
    for key, member in value.items():
        own = known.get(key) or known.get(re.sub(r"\d+$", "[n]", key))
        if own:
            yield from faults(member, own, f"{place}.{key}")
        elif closed:
            yield f"{place} has no parameter {key}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds api-schema-pve7.4.json and the like")
    folder = parser.parse_args().folder
    schemas = {version: json.loads((folder / f"api-schema-pve{version}.json").read_text()) for version in VERSIONS}
    passed = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover(Path(__file__).parent)).wasSuccessful()

    problems, checked, unlisted = set(), defaultdict(list), set()
    for exchange in EXCHANGES:
        schema, place = schemas[exchange.version], f"{exchange.version} {exchange.route}"
        if exchange.route in schema["absent"]:
            problems.add(f"{place} does not exist in this version")
        elif route := schema["routes"].get(exchange.route):
            checked[exchange.version].append(exchange.route)
            problems.update(faults(exchange.parameters, route["parameters"], place + " request", closed=True))
            if exchange.status == 200:
                problems.update(faults(exchange.data, route["returns"], place + " reply"))
        else:
            unlisted.add(exchange.route)
    for version in VERSIONS:
        print(f"{version}: {len(checked[version]):,} exchanges on {len(set(checked[version]))} routes")
    print("Not in these schemas, so unchecked:", ", ".join(sorted(unlisted)) or "none")
    print("\n".join(sorted(problems)) or "No request or reply breaks its schema.")
    return 0 if passed and not problems else 1


if __name__ == "__main__":
    sys.exit(main())
