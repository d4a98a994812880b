"""Stopping and waking Proxmox VE nodes, by its own API and by the other drivers."""

import base64
import json
import socket
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cluster_state import GIB, Guest
from proxmox_case import ProxmoxCase


class Bmc(BaseHTTPRequestHandler):
    """Stands in for the Redfish service of each node. The login names the node, and the one called b hangs."""

    def serve(self):
        state = self.server.state
        node = base64.b64decode(self.headers["Authorization"].split()[1]).decode().split(":")[0]
        if node == "b":
            self.server.released.wait()
            return
        if self.command == "POST":
            kind = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["ResetType"]
            {"ForceOn": state.power_up, "GracefulShutdown": state.power_down}[kind](node)
            self.server.switched.set()
        state.advance()
        on = state.nodes[node].online
        reset = {"target": "/reset", "ResetType@Redfish.AllowableValues": ["ForceOn", "GracefulShutdown"]}
        system = {"PowerState": "On" if on else "Off", "HostName": node, "Actions": {"#ComputerSystem.Reset": reset}}
        documents = {
            "/redfish/v1/Systems": {"Members": [{"@odata.id": "/system"}]},
            "/system": system | {"Links": {"Chassis": [{"@odata.id": "/chassis"}]}},
            "/chassis/Power": {"PowerControl": [{"PowerConsumedWatts": 120 if on else 8}]},
            "/reset": {},
        }
        body = json.dumps(documents[self.path]).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = serve  # noqa: N815

    def log_message(self, *_):
        pass


class Power(ProxmoxCase):
    def use(self, **pool):
        pool = {"name": "p", "idle-time": 0, "power-off": True} | {
            key.replace("_", "-"): value for key, value in pool.items()
        }
        self.source = [
            *self.source[:6],
            "-c",
            self.save("c.yaml", json.dumps({"format": "evenkeel.config/1", "pools": [pool]})),
        ]

    def online(self):
        with self.server.lock:
            self.state.advance()
            return "".join(name for name, node in self.state.nodes.items() if node.online)

    def why(self, node):
        return self.as_json("explain", node)["verdict"][0]

    def test_a_pool_is_packed_and_stopped_as_far_as_quorum_allows_and_woken_by_load(self):
        state = self.given("abcdefg", "abcdefg", memory=4 * GIB)
        self.use(shrink="move", band=[40, 60, 80])
        self.apply("--goal", "mend")
        self.assertEqual((len(self.online()), state.powered_down_with_guests), (5, []))
        self.assertEqual(self.apply("--goal", "mend")["actions"], [])
        self.assertTrue(any("quorum needs its vote" in self.why(node) for node in self.online()))

        state.add(*(Guest(200 + n, node, 48 * GIB) for n, node in enumerate(self.online())))
        self.apply("--goal", "mend")
        self.assertEqual(self.online(), "abcdefg")
        self.assertTrue(all(node["open"] for node in self.as_json("status")["nodes"]))

    def test_waiting_closes_a_node_and_stops_it_once_its_guest_has_gone(self):
        state = self.given("abcde", "aabbccdde")
        self.use(shrink="wait", band=[40, 60, 80], min=4)
        self.assertEqual([(a["kind"], a["node"]) for a in self.apply("--goal", "mend")["actions"]], [("close", "e")])
        del state.guests[108]
        self.apply("--goal", "mend")
        self.assertEqual(self.online(), "abcd")
        self.assertIn("and ready", self.evenkeel("power", "reserve", "--nodes", "1", "--for", "1h", "--wait"))
        self.assertNotIn("e", [action["node"] for action in self.apply("--goal", "mend")["actions"]])
        self.assertEqual(self.online(), "abcde")

    def test_a_roll_stops_no_idle_node_and_leaves_spare_and_listed_nodes_open(self):
        self.given("abcde", "aabb")
        self.use(nodes=["d", "e"], power_off=False, keep_closed=1)
        self.apply()
        self.use(nodes=["d", "e"])
        flags = ("--auto-approve", "--healthy-for", "0", "--maintenance", "c")
        self.assertEqual(self.as_json("roll", *flags, "--", "true")["done"], list("abcde"))
        self.assertEqual(self.online(), "abcde")
        self.assertTrue(all(node["open"] for node in self.as_json("status")["nodes"]))
        closed = [entry["node"] for entry in self.as_json("history")["actions"] if entry["kind"] == "close"]
        self.assertEqual(closed[1:], list("abcde"))

    def test_what_holds_data_or_cannot_be_woken_stays_on(self):
        state = self.given("abcdefghijk", "a", running=False)
        state.replication, state.ceph_hosts, state.nodes["e"].mac = [(100, "b")], ["c"], ""
        self.use(nodes=list("abcde"))
        self.source += ["--own-node", "d"]
        for node, words in zip("abcd", ("stopped guests", "replicas", "Ceph daemons", "hosts evenkeel"), strict=True):
            self.assertIn(words, self.why(node))
        self.assertIn("--wakeonlan MAC", self.apply(status=1)["shortfall"])
        self.evenkeel("power", "off", "c", status=1)
        self.assertEqual(len(self.online()), 11)
        self.use(nodes=list("abcde"), also_stop=["c"])
        self.evenkeel("power", "off", "c")
        self.assertNotIn("c", self.online())

    def test_hooks_run_around_each_transition_and_one_before_can_veto(self):
        self.given("abcde")
        hook = ["sh", "-c", 'echo "$0 $EVENKEEL_POOL/$1" >> log; ! test -e "veto-$0"']
        names = [f"{when}-{what}" for what in ("close", "off", "on", "open") for when in ("before", "after")]
        self.use(nodes=["e"], hooks={name: [*hook, name, "{node}"] for name in names})
        veto = self.save("veto-before-off", "")
        self.assertIn("vetoes", self.apply(status=1)["shortfall"])
        self.assertEqual(self.online(), "abcde")
        veto.unlink()
        self.evenkeel("power", "reset", "e")
        self.apply()
        self.evenkeel("power", "on", "e")
        self.assertEqual(
            (self.folder / "log").read_text().splitlines(), [f"{name} p/e" for name in names[:3] + names[2:]]
        )

    def test_redfish_measures_the_watts_and_one_slow_bmc_holds_up_no_other(self):
        bmcs = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Bmc))
        bmcs.state, bmcs.released, bmcs.switched = self.given("abcdefg"), threading.Event(), threading.Event()
        threading.Thread(target=bmcs.serve_forever, daemon=True).start()
        self.addCleanup(bmcs.shutdown)
        self.addCleanup(bmcs.released.set)
        address = f"http://127.0.0.1:{bmcs.server_port}"
        machines = {
            node: {"address": address.replace("127.0.0.1", host), "user": node}
            for node, host in (("b", "127.0.0.1"), ("c", "localhost"))
        }
        self.use(nodes=["b", "c"], driver={"type": "redfish"}, machines=machines, command_timeout="20m")
        run = self.start("apply", "--auto-approve")
        self.assertTrue(bmcs.switched.wait(60))
        bmcs.released.set()
        self.finish(run, status=1)
        self.assertEqual(self.online(), "abdefg")
        (line,) = self.as_json("power", "status", "c")["nodes"]
        self.assertEqual((line["power"], line["driver_says_on"], line["watts"]), ("off", False, 8))
        self.assertEqual([node["watts_from"] for node in self.as_json("history", "--energy")["nodes"]], ["measured"])
        self.evenkeel("power", "on", "c")
        self.assertEqual(self.online(), "abcdefg")

    def test_wake_on_lan_sends_the_magic_packet_even_with_the_cluster_down(self):
        self.given("a")
        listener = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(30)
        driver = {"type": "wake-on-lan", "address": "127.0.0.1", "port": listener.getsockname()[1], "shut-down": "true"}
        self.use(driver=driver, machines={"a": {"mac": "02:00:00:AA:bb:cc"}})
        self.server.before = lambda _: True
        self.evenkeel("power", "on", "--all", "--proxmox-attempts", "1")
        self.assertEqual(listener.recv(200), b"\xff" * 6 + bytes.fromhex("020000aabbcc") * 16)

    def test_two_nodes_behind_one_address_are_refused(self):
        self.given()
        for pool in (
            {"driver": {"type": "ipmi", "address": "bmc"}},
            {"driver": {"type": "fence", "agent": "fence_ipmilan", "options": {"ip": "bmc"}}},
            {"driver": {"type": "fence", "agent": "fence_aws", "options": {"plug": "i-1"}}},
            {
                "machines": {
                    node: {"type": "fence", "agent": "f", "options": {"ip": "bmc", "retry": node}} for node in "ab"
                }
            },
            {"machines": dict.fromkeys("ab", {"type": "ipmi", "address": "bmc"})},
        ):
            self.use(**pool)
            self.evenkeel("plan", status=1)
            self.assertRegex(self.errors, "c.yaml:1: .*(one|same) address")


if __name__ == "__main__":
    unittest.main()
