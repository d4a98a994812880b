"""A real Nomad with ACLs, one server and some clients, in namespaces that hold only loopback."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 4646
SEALED = ("unshare", "--net", "--pid", "--mount", "--mount-proc", "--kill-child")
POLICY = """
node { policy = "write" }
namespace "NAME" { capabilities = ["list-jobs", "read-job", "alloc-lifecycle"] }
"""
# A client is on while the first process of its own namespace lives, and takes its tasks along when that ends.
CHASSIS = """#!/bin/sh
cd "$(dirname "$0")"
case $1 in
on) test -e "$2.pid" && exit
  setsid unshare --pid --mount-proc --kill-child nomad agent -config "$2.json" </dev/null >>"$2.log" 2>&1 &
  echo $! >"$2.pid" ;;
off) kill -KILL "$(cat "$2.pid")"; rm "$2.pid" ;;
status) test -e "$2.pid" || exit 2 ;;
esac
"""


def enter_namespaces():
    """Runs this program again as the first process of new namespaces, so that everything ends with it."""
    if os.getpid() == 1:
        # Without the machine's control groups, the clients make none and cannot disturb each other's.
        subprocess.run("ip link set lo up && umount -R /sys/fs/cgroup", shell=True, check=True)
        # A node with two addresses can give one static port to two allocations.
        subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
        return
    if not shutil.which("nomad") or subprocess.run([*SEALED, "true"], check=False).returncode != 0:
        print("SKIPPED: ALL TESTS ON A REAL NOMAD. They need nomad, root and namespaces.", file=sys.stderr)
        sys.exit(77)
    sys.exit(subprocess.run([*SEALED, sys.executable, "-B", *sys.argv], check=False).returncode)


def eventually(probe, what):
    deadline = time.monotonic() + 120
    while not probe():
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting for {what}")
        time.sleep(0.1)


def request(method, path, body, token):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", PORT)) as connection:
        connection.request(method, path, body, {"X-Nomad-Token": token})
        reply = connection.getresponse()
        return reply.status, reply.read()


def job(name, count, cpu=100, memory=64, group=None, task=None, **more):
    own = {"Name": "t", "Driver": "raw_exec", "Config": {"command": "/bin/sleep", "args": ["9999"]}}
    own |= {"Resources": {"CPU": cpu, "MemoryMB": memory}, "LogConfig": {"Disabled": True}} | (task or {})
    quick = {"MinHealthyTime": 10**8, "MaxParallel": 3}
    pace = {"Migrate": quick, "Update": quick} if more.get("Type", "service") == "service" else {}
    return {"ID": name, "TaskGroups": [{"Name": "g", "Count": count, "Tasks": [own]} | pace | (group or {})]} | more


def constraint(left, operand, right=""):
    return {"LTarget": left, "Operand": operand, "RTarget": right}


class Relay(ThreadingHTTPServer):
    """Passes requests on, and calls `hook` before and after each one that changes something."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            goes_on = self.command == "GET" or self.server.hook()
            if not goes_on:
                return
            status, reply = request(self.command, self.path, body, self.headers["X-Nomad-Token"])
            if self.command == "GET" or self.server.hook():
                self.send_response(status)
                self.end_headers()
                self.wfile.write(reply)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    def __init__(self, hook):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.hook = hook
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class NomadStand(contextlib.ExitStack):
    token = ""

    def start(self, clients):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        (self.folder / "chassis").write_text(CHASSIS)
        (self.folder / "chassis").chmod(0o700)
        server = {"enabled": True, "bootstrap_expect": 1, "min_heartbeat_ttl": "2s", "heartbeat_grace": "8s"}
        self.start_agent("server", PORT, server=server)
        eventually(self.bootstrap, "a leader")
        for at, (name, meta) in enumerate(clients.items(), 1):
            client = {"enabled": True, "servers": [f"127.0.0.1:{PORT + 1}"], "network_interface": "lo", "meta": meta}
            client |= {
                "cpu_total_compute": 4000,
                "memory_total_mb": 4096,
                "gc_max_allocs": 500,
                "gc_disk_usage_threshold": 100,
            }
            unwanted = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
            client["options"] = {"fingerprint.denylist": unwanted, "driver.allowlist": "raw_exec"}
            self.start_agent(name, PORT + 3 * at, client=client, plugin=[{"raw_exec": {"config": {"enabled": True}}}])
        self.await_ready(clients)
        self.call("namespace", Name="other")
        self.tokens = {name: self.token_for(name) for name in ("*", "default")}

    def start_agent(self, name, port, **role):
        common = {"name": name, "data_dir": str(self.folder / name), "bind_addr": "127.0.0.1", "log_level": "WARN"}
        common |= {"disable_update_check": True, "acl": {"enabled": True}}
        common["ports"] = {"http": port, "rpc": port + 1, "serf": port + 2}
        common["advertise"] = dict.fromkeys(("http", "rpc", "serf"), "127.0.0.1")
        common["consul"] = dict.fromkeys(("auto_advertise", "server_auto_join", "client_auto_join"), False)
        (self.folder / f"{name}.json").write_text(json.dumps(common | role))
        self.switch("on", name)

    def bootstrap(self):
        with contextlib.suppress(OSError, AssertionError):
            self.token = self.call("acl/bootstrap", "POST")["SecretID"]
        return self.token

    def token_for(self, namespace):
        name = "all" if namespace == "*" else namespace
        self.call(f"acl/policy/{name}", Name=name, Rules=POLICY.replace("NAME", namespace))
        return self.call("acl/token", Type="client", Policies=[name])["SecretID"]

    def call(self, path, method=None, **body):
        status, reply = request(
            method or ("POST" if body else "GET"), f"/v1/{path}", json.dumps(body) if body else None, self.token
        )
        if status != 200:
            raise AssertionError(f"{path}: {status} {reply}")
        return json.loads(reply or "null")

    def switch(self, order, name):
        subprocess.run([self.folder / "chassis", order, name], check=True)

    def driver(self):
        orders = {"start": "on", "shut-down": "off", "status": "status"}
        return {"type": "command"} | {key: [f"{self.folder}/chassis", order, "{node}"] for key, order in orders.items()}

    def nodes(self):
        return {node["Name"]: node for node in self.call("nodes")}

    def await_ready(self, names):
        def is_ready(node):
            return node["Status"] == "ready" and node["Drivers"].get("raw_exec", {}).get("Healthy")

        eventually(lambda: {name for name, node in self.nodes().items() if is_ready(node)} >= set(names), "the clients")

    def closed(self):
        return sorted(name for name, node in self.nodes().items() if node["SchedulingEligibility"] != "eligible")

    def open_only(self, names):
        for name, node in self.nodes().items():
            self.call(f"node/{node['ID']}/eligibility", Eligibility="eligible" if name in names else "ineligible")

    def allocations(self):
        listed = self.call("allocations?namespace=*&task_states=false")
        return [own for own in listed if own["ClientStatus"] in ("pending", "running")]

    def homes(self):
        return {f"{own['Namespace']}/{own['Name']}": own["NodeName"] for own in self.allocations()}

    def settle(self, count):
        def is_settled(own):
            is_judged = own["JobType"] != "service" or (own["DeploymentStatus"] or {}).get("Healthy")
            return own["ClientStatus"] == "running" and own["DesiredStatus"] == "run" and is_judged

        eventually(lambda: [bool(is_settled(own)) for own in self.allocations()] == [True] * count, f"{count} to run")

    def run(self, *jobs, on=None, running=None):
        """Starts the jobs on these nodes, and opens all again."""
        before = len(self.allocations())
        if on:
            self.open_only(on)
        for own in jobs:
            self.call("jobs", Job=own)
        self.settle(before + sum(own["TaskGroups"][0]["Count"] for own in jobs) if running is None else running)
        if on:
            self.open_only(self.nodes())

    def clear(self):
        for own in self.call("jobs?namespace=*"):
            if not own["Stop"]:
                self.call(f"job/{own['ID']}?namespace={own['Namespace']}", "DELETE")
        self.settle(0)
        self.open_only(self.nodes())
