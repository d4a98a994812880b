"""A guest goes wherever it can run and is backed up, and nowhere else."""

import time
import unittest

from cluster_state import FLAGS, Guest
from proxmox_case import ProxmoxCase

DRAIN = ("--drain", "a", "--goal", "mend")
ALLOW = ("--allow", "downtime,local-storage,stopped")


class NeedsCase(ProxmoxCase):
    def with_config(self, config, **guest):
        self.state.add(Guest(100, "a", config=config, **guest))
        return self.possible(100, *ALLOW)


class Hosts(NeedsCase):
    def test_a_containers_raw_lines_may_tie_it_to_its_host(self):
        self.given()
        for line in (
            ["lxc.mount.entry", "/dev/dri dev/dri none bind,optional,create=dir"],
            ["lxc.hook.pre-start", "/root/prepare"],
            ["lxc.idmap", "u 1005 1005 1"],
            ["lxc.net.1.link", "eno2"],
            ["lxc.apparmor.profile", "my-own"],
        ):
            self.assertIn(line[0], self.with_config({"lxc": [line]}, kind="lxc"))
        harmless = [
            ["lxc.cgroup2.devices.allow", "c 10:200 rwm"],
            ["lxc.mount.entry", "/dev/net/tun dev/net/tun none bind,create=file"],
            ["lxc.mount.entry", "tmpfs tmp tmpfs defaults"],
            ["lxc.idmap", "u 0 100000 65536"],
            ["lxc.apparmor.profile", "unconfined"],
        ]
        self.assertEqual(self.with_config({"lxc": harmless, "dev0": "/dev/fuse"}, kind="lxc"), "bc")

    def test_a_hook_script_must_be_on_the_target(self):
        state = self.given()
        state.nodes["a"].snippets = state.nodes["c"].snippets = ("local:snippets/up.sh",)
        self.assertEqual(self.with_config({"hookscript": "shared:snippets/up.sh"}, kind="lxc"), "bc")
        self.assertIn("Datastore.Allocate", self.with_config({"hookscript": "local:snippets/up.sh"}, kind="lxc"))
        self.server.routes.privileges.add("Datastore.Allocate")
        self.apply(*DRAIN)
        self.assertEqual((state.homes(), state.left_down), ("c", []))

    def test_a_guest_keeps_its_architecture_and_needs_a_thread_for_each_core(self):
        state = self.given("abcd")
        state.nodes["b"].arch, state.nodes["c"].threads = "aarch64", 4
        self.assertEqual(self.with_config({}, kind="lxc"), "cd")
        self.assertEqual(self.with_config({"sockets": 4, "vcpus": 2}), "d")

    def test_a_bridge_that_is_not_up_does_not_count(self):
        node = self.given().nodes["b"]
        node.bridges, node.pending_bridges = ("vmbr1",), ("vmbr0",)
        self.assertEqual(self.with_config({}, kind="lxc"), "c")

    def test_a_processor_may_have_more_flags_and_may_lack_those_of_the_kernel(self):
        state = self.given("abcdef")
        state.nodes["a"].flags = FLAGS + " ibpb_exit_to_user"
        state.nodes["c"].flags = FLAGS + " md_clear"
        state.nodes["d"].flags = FLAGS.replace(" fma", "")
        state.nodes["e"].model = state.nodes["f"].model = "Example CPU 2"
        state.nodes["f"].vendor = "AuthenticAMD"
        for cpu, nodes in (("host", "bc"), ("Broadwell", "bce"), ("x86-64-v3", "bcef"), ("x86-64-v2-AES", "bcdef")):
            self.assertEqual(self.with_config({"cpu": cpu}), nodes, cpu)

    def test_a_paused_vm_and_a_stopped_one_with_a_mapped_device_move(self):
        state = self.given("ab", "a", paused=True)
        state.add(Guest(101, "a", running=False, config={"usb0": "mapping=key"}))
        mappings = b'{"data": [{"id": "key", "map": ["node=a,id=1:2", "node=b,id=1:2"]}]}'
        self.server.odd = lambda call: mappings if call.endswith("/mapping/usb") else None
        self.apply(*DRAIN, *ALLOW)
        self.assertEqual((state.homes(), sorted(state.started)[0][2]["online"]), ("bb", "1"))

    def test_a_device_that_is_added_after_the_plan_stops_the_move(self):
        state = self.given("ab", "a", kind="lxc")
        self.server.after = self.once("GET /100/config", lambda: state.guests[100].config.update(dev0="/dev/ttyUSB0"))
        self.assertIn("drain of a is incomplete", self.apply(*DRAIN, status=1)["shortfall"])
        self.assertEqual(state.started, [])


class Volumes(NeedsCase):
    def test_what_a_snapshot_names_counts(self):
        self.given()
        config = {"parent": "fresh", "ide2": "none,media=cdrom"}
        self.assertIn("in a snapshot", self.with_config(config, snapshot={"ide2": "local:iso/a.iso,media=cdrom"}))
        config |= {"ide0": "local:vm-100-cloudinit,media=cdrom"}
        self.assertEqual(self.with_config(config, snapshot={"vmstate": "local:vm-100-state-fresh"}), "bc")
        self.assertIn("--allow local-storage", self.possible())
        self.apply(*DRAIN, *ALLOW)
        self.assertEqual((self.state.homes() != "a", self.state.refused), (True, []))

    def test_a_disk_that_only_the_last_look_shows_is_planned_for(self):
        state = self.given("ab", "a", snapshot={"scsi1": "local:vm-100-disk-1,size=9G"})
        self.apply(*DRAIN, status=1)
        self.assertEqual(state.started, [])
        self.assertEqual((self.apply(*DRAIN, *ALLOW)["summary"]["replans"], state.homes()), (1, "b"))

    def test_a_volume_is_known_by_its_whole_name(self):
        self.given()
        self.assertIn("ISO", self.with_config({"ide2": "local:iso/cloudinit-seed.iso,media=cdrom"}))
        self.assertIn("another guest", self.with_config({"scsi1": "local:vm-200-disk-0,size=1G,shared=1"}))

    def test_a_running_vm_follows_its_replication_jobs_in_any_state(self):
        state = self.given("abcd")
        state.replication = [(100, "b", {"disable": 1}), (100, "c", {"remove_job": "full"})]
        self.assertEqual(self.with_config({}), "b")
        self.assertEqual(self.with_config({}, running=False), "bcd")
        state.replication.pop(0)
        self.assertEqual(self.with_config({}), "")


class Backups(ProxmoxCase):
    def test_balancing_leaves_the_guests_of_a_running_job(self):
        state = self.given("ab", "aaaa")
        task = state.new_task("a", "vzdump", "")
        self.assertEqual(self.moves(), {})
        self.assertIn("A backup is running on a", self.plan["notes"][0])
        task.vmid = 100
        moves = self.moves()
        self.assertEqual((len(moves), 100 in moves), (2, False))

    def test_a_job_that_begins_in_mid_run_loses_no_guest(self):
        state = self.given("ab", "aaaa")
        self.server.after = self.once("GET /migrate", lambda: state.start_backup("a", 0.5) and None)
        self.start("apply", "--auto-approve").wait(200)
        while len(state.backed_up + state.missed_backups) < 4:
            time.sleep(0.05)
            with self.server.lock:
                state.advance()
        self.assertEqual(state.missed_backups, [])

    def test_a_drain_waits_for_the_job_and_then_takes_every_guest(self):
        state = self.given("ab", "aaa")
        self.server.before = self.once("GET /cluster/tasks", lambda: state.start_backup("a", 1) and None)
        self.apply(*DRAIN)
        self.assertEqual((state.homes(), state.backed_up), ("bbb", [100, 101, 102]))

    def test_a_guest_stays_where_and_when_its_job_will_find_it(self):
        state = self.given(homes="a")
        soon = int(time.time()) + 120
        for jobs, expected in (
            ([{"all": 1, "next-run": soon + 3600}, {"vmid": "100", "node": "a"}], "^bc$"),
            ([{"all": 1, "next-run": soon}], "about to be backed up"),
            ([{"all": 1, "exclude": "100", "next-run": soon}, {"vmid": "100", "node": "a", "enabled": 0}], "^bc$"),
            ([{"all": 1, "node": "a"}, {"vmid": "99,100", "node": "c"}], "^c$"),
            ([{"vmid": "100", "node": "a"}], "backed up only on its present node"),
        ):
            state.backup_jobs = jobs
            self.assertRegex(self.possible(), expected)
        self.assertEqual(len(self.moves(*DRAIN)), 1)
        self.assertIn("gets no backup", self.plan["notes"][0])


if __name__ == "__main__":
    unittest.main()
