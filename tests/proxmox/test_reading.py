"""Logging in, and reading what decides whether a guest can move."""

import json
import socket
import sys
import unittest
from pathlib import Path

from cluster_state import GIB, VERSIONS, Guest
from proxmox_case import ProxmoxCase
from stand_in import PASSWORD, TOKEN


class Access(ProxmoxCase):
    def test_the_certificate_is_verified_unless_it_is_pinned(self):
        self.given()
        self.source = self.source[:2]
        self.evenkeel("status", "--proxmox-attempts", "1", status=1)
        self.assertIn("--proxmox-fingerprint", self.errors)
        wrong = ["--proxmox-fingerprint", "00" * 32, "--proxmox-attempts", "1"]
        self.evenkeel("status", *wrong, "--proxmox-insecure", status=1)
        self.assertEqual(self.server.calls, [])
        self.assertIn(
            "Status of lab", self.evenkeel("status", *wrong, "--proxmox-fingerprint", self.server.fingerprint)
        )
        self.assertIn("Status of lab", self.evenkeel("status", "--proxmox-insecure"))

    def test_a_dead_host_is_passed_over(self):
        self.given()
        with socket.socket() as bound:
            bound.bind(("127.0.0.1", 0))
            self.source[1] = f"127.0.0.1:{bound.getsockname()[1]},https://{self.server.address}/"
            self.assertIn("Status of lab", self.evenkeel("status"))

    def test_a_token_comes_from_a_file_and_a_wrong_one_is_named(self):
        self.given()
        self.environment["EVENKEEL_PROXMOX_TOKEN"] = "a@pve!b=wrong"
        self.evenkeel("status", status=1)
        self.assertRegex(self.errors, "HTTP 401.*Check the token")
        self.evenkeel("status", "--proxmox-token-file", self.save("token", TOKEN + "\r\n"))
        del self.environment["EVENKEEL_PROXMOX_TOKEN"]
        self.evenkeel("status", status=1)
        self.assertIn("USER@REALM!NAME=SECRET", self.errors)

    def test_an_expired_ticket_is_renewed_in_mid_run(self):
        self.given(homes="aa")
        self.environment["EVENKEEL_PROXMOX_PASSWORD"] = PASSWORD
        self.server.before = self.once("POST /migrate", self.server.tickets.clear)
        self.apply("--proxmox-user", "root@pam", "--drain", "a")
        self.assertEqual((self.server.logins, len(self.state.started)), (2, 2))

    def test_on_a_node_it_goes_through_pvesh(self):
        state = self.given(homes="aa")
        state.task_seconds, state.fates[101] = 4, "abort"
        script = self.save("pvesh", f'#!/bin/sh\nexec {sys.executable} -B {Path(__file__).parent}/pvesh.py "$@"\n')
        script.chmod(0o700)
        self.environment = {"HOME": str(self.folder), "PATH": str(self.folder)}
        self.environment |= {"PVESH_ADDRESS": self.server.address, "PVESH_CA": str(self.server.certificate)}
        self.source = ["--proxmox", "local", "--settle", "0.2"]
        summary = self.apply("--drain", "a", status=1)["summary"]
        self.assertEqual((summary["landed"], summary["failed"], len(state.started)), (1, 1, 2))

    def test_a_privilege_that_hides_rows_is_named(self):
        self.given(homes="a", pool="db")
        rule = self.save("c", "format: evenkeel.config/1\nrules: [{kind: apart, pools: db}]")
        for privilege in ("Sys.Audit", "VM.Audit", "Datastore.Audit", "Pool.Audit"):
            self.server.routes.privileges.remove(privilege)
            self.evenkeel("plan", "-c", rule, status=1)
            self.assertIn(f"lacks {privilege} on", self.errors)
            self.server.routes.privileges.add(privilege)
        self.assertIn("0 broken", self.evenkeel("doctor"))
        self.server.routes.privileges -= {"VM.Migrate", "SDN.Audit"}
        self.assertIn("lacks SDN.Audit on /sdn", self.evenkeel("plan"))
        self.assertRegex(
            self.evenkeel("doctor", status=1), "(?s)VM.Migrate on /vms.*pveum role add.*pveum user token add"
        )


class Conditions(ProxmoxCase):
    def with_config(self, config, *flags, **guest):
        self.state.add(Guest(100, "a", config=config, **guest))
        return self.possible(100, *flags)

    def test_what_ties_a_guest_to_its_host_keeps_it_there(self):
        self.given()
        for config, words in (
            ({"hostpci0": "0000:01:00.0,pcie=1"}, "hostpci0"),
            ({"usb1": "host=1234:5678"}, "usb1"),
            ({"serial0": "/dev/ttyS0"}, "serial0"),
            ({"parallel0": "/dev/parport0"}, "parallel0"),
            ({"ivshmem": "size=32"}, "ivshmem"),
            ({"scsi1": "/dev/disk/by-id/x,size=1T"}, "scsi1"),
            ({"ide2": "cdrom,media=cdrom"}, "ide2"),
            ({"ide2": "local:iso/debian.iso,media=cdrom"}, "ISO"),
            ({"scsi1": "local:base-9-disk-0/vm-100-disk-0,size=1G"}, "linked clone"),
            ({"scsi1": "local:vm-100-disk-1,size=1G", "parent": "before"}, "snapshots"),
            ({"scsi1": "gone:vm-100-disk-1,size=1G"}, "does not list"),
            ({"amd-sev": "type=std"}, "encrypted"),
            ({"vga": "std,clipboard=vnc", "machine": "pc-q35-9.2+pve1"}, "clipboard"),
            ({"hostpci0": "mapping=unknown"}, "Mapping.Audit"),
        ):
            self.assertIn(words, self.with_config(config, "--allow", "local-storage"))
        for config in ({"mp0": "/srv,mp=/srv"}, {"dev0": "/dev/dri/card0"}):
            self.assertIn("of its host", self.with_config(config, "--allow", "downtime", kind="lxc"))

    def test_what_looks_like_a_tie_and_is_none(self):
        self.given()
        harmless = {"usb0": "spice", "serial0": "socket", "ide2": "none,media=cdrom", "scsihw": "virtio-scsi-pci"}
        harmless |= {"ide0": "local:vm-100-cloudinit,media=cdrom", "vga": "clipboard=vnc", "machine": "pc-q35-10.1"}
        self.assertEqual(self.with_config(harmless | {"cpu": "x86-64-v3"}), "bc")
        self.assertEqual(self.with_config({"mp0": "/srv,mp=/srv,shared=1"}, "--allow", "downtime", kind="lxc"), "bc")
        offline = {"scsi1": "local:vm-100-disk-1,size=1G", "parent": "before", "amd-sev": "type=std"}
        self.assertEqual(self.with_config(offline, "--allow", "stopped,local-storage", running=False), "bc")

    def test_a_target_needs_the_storage_the_room_the_bridge_the_processor_and_the_mapping(self):
        state = self.given("abcdefg")
        state.nodes["b"].local_size, state.nodes["c"].local_size = 0, 50 * GIB
        state.nodes["d"].bridges, state.nodes["e"].model = ("vmbr1",), "Example CPU 2"
        state.mappings = {"gpu": ("abcdeg", True), "nic": ("abcdefg", False)}
        config = {"scsi1": "local:vm-100-disk-1,size=60G", "cpu": "host,flags=+aes", "hostpci0": "mapping=gpu"}
        self.assertIn("--allow local-storage", self.with_config(config))
        self.assertEqual(self.with_config(config, "--allow", "local-storage"), "g")
        self.assertIn("while it runs", self.with_config({"hostpci0": "mapping=nic"}))

    def test_local_disks_share_the_room_on_a_target(self):
        state = self.given("ab", "aa", config={"scsi1": "local:disk,size=300G"})
        state.nodes["a"].local_size *= 2
        self.assertEqual(len(self.moves("--drain", "a", "--allow", "local-storage")), 1)
        self.assertIn("not enough room on storage local", self.findings)

    def test_a_replicated_guest_goes_to_its_replica_without_a_flag(self):
        self.given().replication = [(100, "c")]
        self.assertEqual(self.with_config({"scsi1": "local:vm-100-disk-1,size=900G"}), "c")

    def test_a_running_vm_does_not_go_to_an_older_version(self):
        state = self.given(homes="ab")
        state.nodes["b"].version = "8.4"
        self.assertEqual((self.possible(100), self.possible(101)), ("c", "ac"))
        self.apply("--drain", "b")
        self.assertNotIn("with-conntrack-state", state.started[0][2])

    def test_a_candidate_that_is_ruled_out_gives_way_and_the_others_are_not_fetched(self):
        state = self.given("ab", "a" * 12, memory=GIB)
        state.add(Guest(200, "a", 20 * GIB, config={"hostpci0": "01:00"}), Guest(201, "a", 19 * GIB))
        flags = ("--resources", "memory", "--threshold", "25")
        self.assertEqual(self.moves(*flags), {201: "b"})
        self.assertLessEqual(sum(call.endswith("/config") for call in self.server.calls), 2)
        snapshot = self.save("snapshot", self.evenkeel("snapshot", *flags))
        self.source = ["-f", snapshot]
        self.assertEqual(self.moves(*flags), {201: "b"})


class Ha(ProxmoxCase):
    def test_groups_and_failback(self):
        for version in ("7.4", "8.4"):
            state = self.given("abcd", "a", version, ha="started", ha_resource={"group": "g"})
            for more, nodes in (({}, "b"), ({"nofailback": 1}, "bcd"), ({"nofailback": 1, "restricted": 1}, "bc")):
                state.groups = [{"group": "g", "nodes": "a:2,b:2,c"} | more]
                self.assertEqual(self.possible(), nodes)

    def test_rules(self):
        state = self.given("abcd", "ab", ha="started")
        nodes = {"rule": "n", "type": "node-affinity", "resources": "vm:100,vm:101", "nodes": "a,b,c"}
        apart = {"rule": "r", "type": "resource-affinity", "resources": "vm:100,vm:101", "affinity": "negative"}
        for rules, possible in (
            ([nodes], "bc"),
            ([nodes, apart], "c"),
            ([nodes | {"affinity": "negative", "nodes": "c"}], "bd"),
            ([nodes | {"disable": 1}, apart | {"errors": {"resources": "conflict"}}], "bcd"),
        ):
            state.rules = rules
            self.assertEqual(self.possible(), possible)

    def test_maintenance_drains_on_every_version(self):
        for version in VERSIONS:
            self.given("ab", "a", version).nodes["a"].in_maintenance = True
            self.assertEqual(self.moves(), {100: "b"})

    def test_the_built_in_balancer_keeps_its_guests(self):
        state = self.given("ab", "aaaa", ha="started")
        state.guests[102].ha_resource = {"auto-rebalance": 0}
        for crs in ("ha=dynamic,ha-auto-rebalance=1", {"ha": "static", "ha-auto-rebalance": 1}):
            state.options = {"crs": crs}
            self.assertEqual(self.moves(), {102: "b"})
            self.assertIn("built-in balancer is on", self.plan["notes"][0])
        state.guests[102].node = "b"
        self.assertEqual(self.moves("--goal", "pack"), {})


class Loads(ProxmoxCase):
    def test_a_spike_is_smoothed_away(self):
        state = self.given("ab", "aab", cpu=0.2, cores=8)
        state.guests[102].cpu = 0.4
        state.guests[100].cpu, state.guests[100].mean_cpu, state.nodes["a"].mean_cpu = 1, 0.2, 0.2
        self.assertEqual(self.moves("--resources", "cpu"), {})
        self.assertEqual(self.moves("--resources", "cpu", "--window", "1m"), {101: "b"})

    def test_disk_is_balanced(self):
        state = self.given("ab", "aaab")
        for vmid in (100, 102):
            state.guests[vmid].config = {"scsi1": "local:disk,size=200G"}
        for usage in ("actual", "requests"):
            moves = self.moves("--resources", "disk", "--usage", usage, "--allow", "local-storage")
            self.assertIn(moves, ({100: "b"}, {102: "b"}))

    def test_pressure_is_balanced_where_it_is_hot(self):
        state = self.given("ab", "aaab")
        state.nodes["a"].pressure, state.guests[100].pressure, state.guests[101].pressure = 30, 20, 20
        self.assertIn(self.moves("--resources", "memory-pressure"), ({100: "b"}, {101: "b"}))
        self.assertEqual(self.moves("--resources", "memory-pressure", "--hot-node", "40,40,50"), {})

    def test_reserves_and_overcommit_limits_narrow_the_choice(self):
        self.given("abc", "abbbb", used=GIB, cores=8)
        self.assertEqual(self.possible(), "bc")
        self.assertEqual(self.possible(100, "--cpu-overcommit", "2"), "c")
        self.assertEqual(self.possible(100, "--memory-overcommit", "0.6"), "c")
        self.assertEqual(self.possible(100, "--reserve", "memory=63.5Gi,b:memory=1Gi"), "b")

    def test_a_node_that_is_over_its_overcommit_limit_sheds_the_fewest_guests(self):
        state = self.given("ab", "aaaa", cores=4)
        state.guests[101].cores = state.guests[102].cores = 8
        state.guests[101].tags = "plb_pin_a"
        self.assertEqual(self.moves("--goal", "mend", "--cpu-overcommit", "1"), {102: "b"})

    def test_a_saved_cluster_status_names_the_cluster_and_its_quorum(self):
        self.given("ab", "a").has_quorum = False
        routes = self.server.routes
        members = self.save("members", json.dumps({"data": routes.cluster_status({})}))
        self.source = ["-f", members]
        self.assertRegex(self.evenkeel("status"), "(?s)Status of lab.*2 nodes.*no quorum")
        self.source += ["-f", self.save("rows", json.dumps(routes.resources({})))]
        self.assertEqual(self.moves("--drain", "a"), {100: "b"})

    def test_place_prints_the_emptiest_node_that_the_rules_allow(self):
        state = self.given("abcd", "aabbbc")
        state.guests[105].tags, state.guests[102].tags = "plb_anti_affinity_db", "plb_affinity_app"
        state.nodes["d"].in_maintenance = True
        place = ("place", "--cpus", "2", "--memory", "4096")
        self.assertEqual(self.evenkeel(*place), "c\n")
        self.assertEqual(self.evenkeel(*place, "--goal", "pack"), "b\n")
        self.assertEqual(self.evenkeel(*place, "--tags", "x;PLB_anti_affinity_db"), "a\n")
        self.assertEqual(
            json.loads(self.evenkeel(*place, "--tags", "plb_affinity_app", "-o", "json"))["possible"], ["b"]
        )
        self.assertEqual(self.evenkeel("place", "--cpus", "2", "--memory", "50Gi", status=1), "")
        self.assertIn("--max-load", self.errors)


if __name__ == "__main__":
    unittest.main()
