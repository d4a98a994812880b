"""What a release has offered stays. With --record, what is new is added to saved/offered.txt."""

import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import unittest
import urllib.request

from program_case import EVENKEEL, ROOT, ProgramCase

SAVED = ROOT / "tests/end_to_end/saved"
RECORD = SAVED / "offered.txt"
DUMP = ("-f", ROOT / "examples/kubernetes.yaml")
ROUTES = ("/", "/healthz", "/readyz", "/metrics")
API = ("state", "plan", "history", "energy", "series", "explain?name=node-1")
TYPES = {str: "text", int: "number", float: "number", bool: "flag", list: "list", dict: "object"}


def fields(value, path):
    if value is not None:
        yield f"field {path} {TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    if isinstance(value, list):
        for element in value:
            yield from fields(element, path + "[]")


def keys(schema, path):
    for choice in schema.get("enum", []):
        yield f"key {path} {choice}"
    for name in [*schema.get("properties", {}), *schema.get("propertyNames", {}).get("enum", [])]:
        yield f"key {path}.{name}"
        yield from keys(schema.get("properties", {}).get(name, {}), f"{path}.{name}")
    for alternative in schema.get("anyOf", []):
        yield from (f"key {path} {choice}" for choice in alternative.get("enum", []))
    if "items" in schema:
        yield from keys(schema["items"], path + "[]")


def holds(new, old):
    """Whether `new` has all of `old`. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], member) for key, member in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


class Promises(ProgramCase):
    def command_line(self):
        for command in re.findall(r"^  (\w+) ", self.run_evenkeel("--help").stdout, re.M):
            text = self.run_evenkeel(command, "--help").stdout.split("Examples:")[0]
            flags = re.findall(r"^  (-[\w,-]+)(?: (\S+))?", text, re.M)
            arguments = re.findall(r"^  ([A-Z]+)(?: REQUIRED)? +(\S+)", text, re.M)
            for name, takes in flags + arguments:
                for spelling in name.split(","):
                    yield f"command {command} {spelling}"
                yield from (f"command {command} {name} {choice}" for choice in takes.split("|") if "|" in takes)
        yield from keys(json.loads(self.run_evenkeel("config", "schema").stdout), "config")

    def outputs(self):
        driver = {"type": "command", "start": "/bin/true", "shut-down": "/bin/true", "idle-watts": 90, "off-watts": 9}
        pool = {"name": "p", "idle-time": 0, "power-off": True, "survive": "none", "driver": driver}
        pools = ("-c", self.save("pools", {"format": "evenkeel.config/1", "pools": [pool]}))
        demo = ("--demo", "--state-dir", "state")
        with contextlib.closing(sqlite3.connect(self.save("state/journal.sqlite", ""))) as journal:
            journal.executescript((SAVED / "journal-1.sql").read_text())
        for number in range(9):
            self.save(f"trace/{number}", "10\n20\n")
        waiting = {"kind": "Pod", "metadata": {"name": "new"}, "spec": {"containers": [{}]}}
        stray = {"wave": 1, "kind": "move", "workload": "shop/web-0", "from": "a", "to": "a"}
        yield self.json_of("check", *DUMP, self.save("p", {"format": "evenkeel.plan/1", "actions": [stray]}), status=1)
        for words in (
            ("plan", *DUMP, "--drain", "a", "-l", "zone", "--group-by", "zone", "--allow", "jobs"),
            ("plan", "-f", ROOT / "examples/proxmox.json", "-c", SAVED / "config-1.yaml"),
            ("plan", "--demo", "--goal", "pack"),
            ("plan", "--demo"),
            ("plan", *demo, *pools),
            ("plan", "--demo", "--lose", "node-1", "--scale", "shop/db=9"),
            ("fit", "--demo", "--like", "shop/web"),
            ("size", "--demo"),
            ("status", "--demo"),
            ("status", *DUMP, "-f", self.save("more", waiting)),
            ("status", "-f", ROOT / "examples/proxmox.json"),
            ("explain", "--demo", "shop/cache-0"),
            ("place", *DUMP, "--cpus", "3", "--memory", "1Gi"),
            ("apply", *demo, "--dry-run"),
            ("apply", *demo, "--auto-approve", "--drain", "node-1"),
            ("history", *demo[1:]),
            ("history", *demo[1:], "--energy", "--price", "1"),
            ("power", "status", *demo, *pools),
            ("roll", *demo, "--auto-approve", "--", "/bin/true"),
            ("recover", *demo),
            ("doctor", *demo),
            ("pause", *demo),
            ("simulate", "--nodes", "2", "--trace", self.save("log", "1 0 -1 60 1" + " -1" * 13)),
            ("simulate", "--nodes", "2", "--trace", "trace"),
        ):
            yield self.json_of(*words)

    def served(self):
        command = [EVENKEEL, "run", "--demo", "--listen", "127.0.0.1:0", "--log-format", "json"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
            try:
                url = json.loads(daemon.stderr.readline())["url"].rstrip("/")
                # By its second plan, the first is on show.
                for _ in range(2):
                    next(line for line in daemon.stderr if "planned" in line)
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                routes = [*ROUTES, *(f"/api/v1/{route}" for route in API)]
                return {route: direct.open(url + route).read().decode() for route in routes}
            finally:
                daemon.kill()

    def offered(self):
        yield from self.command_line()
        for output in self.outputs():
            yield from fields(output, output["format"])
        for route, text in self.served().items():
            yield f"route {route} {json.loads(text)['format'] if route.startswith('/api') else 'text'}"
            if route.endswith(("state", "series")):
                yield from fields(json.loads(text), json.loads(text)["format"])
            yield from (f"metric {name} {kind}" for name, kind in re.findall(r"^# TYPE (\S+) (\S+)", text, re.M))
            for name, labels in re.findall(r"^(evenkeel_\w+)\{(.*)\}", text, re.M):
                yield f"metric {name} by " + ",".join(sorted(re.findall(r'(\w+)="', labels)))

    def test_every_command_flag_key_field_route_and_metric_is_still_offered(self):
        now, promised = set(self.offered()), set(RECORD.read_text().splitlines())
        self.assertEqual(sorted(promised - now), [], "a release has offered these")
        if RECORDING:
            RECORD.write_text("".join(line + "\n" for line in sorted(now)))
        else:
            self.assertEqual(sorted(now - promised), [], "run this file with --record")

    def test_a_snapshot_and_a_plan_of_version_1_open_whole(self):
        snapshot, plan = SAVED / "snapshot-1.json", SAVED / "plan-1.json"
        self.assertTrue(
            holds(self.json_of("snapshot", "-f", snapshot)["items"], json.loads(snapshot.read_text())["items"])
        )
        self.assertTrue(self.json_of("check", "-f", snapshot, plan)["legal"])

    def test_a_configuration_of_version_1_keeps_its_meaning(self):
        plan = self.json_of("plan", "-f", ROOT / "examples/proxmox.json", "-c", SAVED / "config-1.yaml")
        self.assertTrue(holds(plan["policy"], json.loads((SAVED / "config-1-policy.json").read_text())))
        self.assertIn("is valid", self.run_evenkeel("config", "check", SAVED / "config-1-descheduling.yaml").stdout)

    def test_a_file_from_a_newer_version_is_refused_by_name_and_untouched(self):
        for name, words in (
            ("snapshot-1.json", ("plan", "-f")),
            ("plan-1.json", ("check", "--demo")),
            ("config-1.yaml", ("plan", "--demo", "-c")),
        ):
            text = re.sub(r"(evenkeel\.\w+)/1", r"\1/2", (SAVED / name).read_text())
            error = self.run_evenkeel(*words, self.save(name, text), status=1).stderr
            self.assertRegex(error, rf"{name}:\d+: .*/2, which needs a newer evenkeel")
            self.assertEqual((self.folder / name).read_text(), text)


RECORDING = "--record" in sys.argv
if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--record"])
